#include "checks/settings/culprits.hpp"

#include "checks/python/python_facts.hpp"
#include "knowledge/variables.hpp"
#include "logs/failure.hpp"
#include "util/error_line.hpp"

namespace doctor::checks {
namespace {

struct Words {
  std::string subject;  ///< "X breaks ..."
  std::string proof;
};

Words words_for(const Facts& facts, const Keyword& experiment) {
  if (experiment == command_experiment) return {"the command", "the command then succeeds"};
  const PythonImports imports = facts.get<PythonImports>().value_or({});
  if (const ImportRun* run = imports.run_of(experiment)) {
    const std::string name = or_else(knowledge::package_file(run->framework).name, run->framework);
    if (run->step.empty()) return {"the import of " + name, name + " then works"};
    return {formatted("{} in {}", run->step, name), name + " then works"};
  }
  const auto is = [&](CheckId id) { return check_with_id(id).id == experiment; };
  if (is(CheckId::compiler_cmake)) return {"CUDA builds with CMake", "CMake then enables CUDA"};
  if (is(CheckId::kernel_compile_nvcc)) return {"builds with nvcc", "the test kernel then builds"};
  if (is(CheckId::kernel_compile_nvrtc)) return {"NVRTC", "the test kernel then compiles"};
  if (experiment.starts_with("driver.")) return {"the driver", "the driver then starts"};
  return {"the test kernel", "the test kernel then runs"};
}

std::string name_of_setting(const Setting& setting) {
  if (setting.kind == SettingKind::lacking) {
    return formatted("a {} without {}", setting.variable, setting.value);
  }
  if (setting.kind != SettingKind::entry) return setting.variable;
  return formatted("{} in {}", or_else(setting.value, "the empty entry"), setting.variable);
}

std::string state_of(const Setting& setting) {
  if (setting.kind == SettingKind::lacking) {
    return formatted("{} lacks {}", setting.variable, setting.value);
  }
  const char* verb = setting.kind == SettingKind::entry ? "holds" : "is";
  return formatted("{} {} '{}'", setting.variable, verb, shortened(setting.value, 400));
}

std::string remedy_for(const Setting& setting, const EnvironmentChange& fix) {
  if (setting.kind == SettingKind::lacking) {
    return formatted("Add {} to {}.", setting.value, setting.variable);
  }
  if (setting.kind == SettingKind::entry) {
    return formatted("Take {} out of {}.", or_else(setting.value, "the empty entry"),
                     setting.variable);
  }
  const auto change = fix.variables.find(setting.variable);
  const bool gets_value = change != fix.variables.end() && change->second;
  return formatted("{} {}.", gets_value ? "Correct" : "Unset", setting.variable);
}

// The narrowest that fits: one that this variable can bring about, and that the error shows.
Keyword cause_of(const Setting& setting, const Keywords& shown) {
  for (const knowledge::VariableCauses& row : knowledge::variable_causes()) {
    if (!knowledge::fits_any(setting.variable, row.names)) continue;
    for (const Keyword& cause : shown) {
      if (has(row.causes, cause)) return cause;
    }
    if (!row.always.empty()) return row.always;
    break;
  }
  const auto is_of_driver = [](const std::string& name) {
    return starts_with_any(name, {"libcuda.", "libnvidia-"});
  };
  if (!std::ranges::all_of(setting.libraries, is_of_driver)) {
    return name_of(Cause::library_version_conflict);
  }
  return name_of(Cause::setting_invalid);
}

Keyword cause_of(const Search& search, const Finding& symptom, const Keyword& in_log) {
  // A rule that named this cause had evidence of its own for it.
  if (!symptom.symptom) return symptom.cause;
  Keywords causes;
  for (const Setting& culprit : search.culprits) {
    add_once(causes, cause_of(culprit, {in_log, symptom.cause}));
  }
  return causes.size() == 1 ? causes.front() : Keyword(name_of(Cause::setting_invalid));
}

void name_culprit(Finding& finding, const Setting& culprit, const std::string& error) {
  finding.about(SubjectKind::variable, culprit.variable).because(state_of(culprit));
  if (culprit.kind == SettingKind::entry && path::is_absolute(culprit.value)) {
    finding.about(SubjectKind::file, culprit.value);
  }
  if (culprit.libraries.empty()) return;
  const auto* named = first_where(culprit.libraries,
                                  [&](const std::string& name) { return contains(error, name); });
  const std::string& library = named != nullptr ? *named : culprit.libraries.front();
  if (named != nullptr) finding.about(SubjectKind::file, path::join(culprit.value, library));
  finding.because(
      formatted("that folder has {}{}", library, and_more(culprit.libraries.size() - 1)));
}

}  // namespace

Finding blame_settings(const Facts& facts, const Search& search, const Finding& symptom) {
  const Words words = words_for(facts, search.experiment);
  const auto known = logs::known_failure_in(search.error).value_or(logs::KnownFailure{});
  Strings names;
  Strings remedies;
  for (const Setting& culprit : search.culprits) {
    names.push_back(name_of_setting(culprit));
    remedies.push_back(remedy_for(culprit, search.fix));
  }
  const char* verb = names.size() == 1 ? "breaks" : "each break";
  Finding finding(cause_of(search, symptom, known.cause),
                  formatted("{} {} {}", listed_in_words(names), verb, words.subject));
  for (const Setting& culprit : search.culprits) name_culprit(finding, culprit, search.error);
  for (const Setting& partner : search.partners) {
    finding.about(SubjectKind::variable, partner.variable)
        .because("it does harm only because " + state_of(partner));
  }
  for (const Subject& subject : symptom.subjects) {
    if (subject.kind == SubjectKind::package || !symptom.symptom) {
      add_once(finding.subjects, subject);
    }
  }
  if (!symptom.symptom) finding.because(symptom.summary);
  const std::string line = error_line(search.error);
  finding.because("the error: " + line);
  if (!contains(line, known.line)) finding.because(known.line);
  finding.because(formatted("found among {} in {}; it failed {} with that, and passed {} without",
                            counted(static_cast<std::size_t>(search.settings), "setting"),
                            counted(search.runs.size(), "run"),
                            counted(static_cast<std::size_t>(search.confirmations), "time"),
                            counted(static_cast<std::size_t>(search.confirmations), "time")));
  if (search.confirmations < 2) finding.as(Confidence::likely);
  finding.severity = symptom.severity;
  finding.checks = symptom.checks;
  finding.experiments = symptom.experiments;
  finding.culprits = search.culprits;
  return finding.fix(Fix{.description = join(remedies, " "),
                         .environment = search.fix.variables,
                         .verified = true,
                         .proof = words.proof});
}

std::string search_in_vain(const Search& search) {
  const std::string runs = counted(search.runs.size(), "run");
  if (search.end == SearchEnd::not_environment) {
    return formatted("no variable was found to blame: it fails without them too ({})", runs);
  }
  if (search.end == SearchEnd::not_repeatable) {
    return formatted("it fails only now and then, so no variable can be blamed ({})", runs);
  }
  return formatted("the search for a variable did not finish ({}); a longer --timeout may help",
                   runs);
}

}  // namespace doctor::checks
