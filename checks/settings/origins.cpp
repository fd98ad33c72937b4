#include "checks/settings/origins.hpp"

#include "checks/facts.hpp"
#include "knowledge/variables.hpp"

namespace doctor::checks {
namespace {

bool changes_environment(const Fix& fix) { return !fix.environment.empty(); }

std::vector<TracedSetting> blamed_by_rule(const Finding& finding, const std::string& variable,
                                          const Facts& facts) {
  const Session session = facts.get<Session>().value_or({});
  if (!session.is_set(variable)) return {};
  const bool windows = facts.get<Platform>().value_or({}).os == System::windows;
  const Strings parts = knowledge::parts_of(variable, session.value(variable), windows).parts;
  if (parts.empty()) return {{variable}};
  // Of a list, only what the fix takes out is at fault.
  const Fix* fix = first_where(finding.fixes, changes_environment);
  if (fix == nullptr || !fix->environment.contains(variable)) return {};
  const Strings kept =
      knowledge::parts_of(variable, fix->environment.at(variable).value_or(""), windows).parts;
  std::vector<TracedSetting> blamed;
  for (const std::string& part : parts) {
    if (!has(kept, part)) blamed.push_back({variable, part});
  }
  return blamed;
}

std::string place_of(const Origin& origin) {
  return origin.line > 0 ? formatted("{}:{}", origin.file, origin.line) : origin.file;
}

std::string lasting_remedy(const TracedSetting& setting, const Origin& origin, bool corrects) {
  switch (origin.kind) {
    case OriginKind::conda_setting:
      return formatted("run 'conda env config vars unset {}'", setting.variable);
    case OriginKind::module:
      return formatted("stop loading the module {0} ('module unload {0}')", origin.module);
    case OriginKind::registry:
      return formatted("change {} under 'Edit the system environment variables'", setting.variable);
    default: break;
  }
  const std::string line = formatted("line {} of {}", origin.line, origin.file);
  if (!setting.entry.empty()) return formatted("take {} out of {}", setting.entry, line);
  return formatted("{} {} in {}", corrects ? "correct" : "remove", setting.variable, line);
}

std::string where_to_keep(const Facts& facts) {
  const Shell shell = facts.get<Session>().value_or({}).shell;
  for (const knowledge::SettingFiles& row : knowledge::setting_files()) {
    if (has(row.shells, shell) && !row.keep.empty()) return "add that line to " + row.keep;
  }
  return "set the same under 'Edit environment variables for your account'";
}

}  // namespace

std::vector<TracedSetting> blamed_settings(const Finding& finding, const Facts& facts) {
  std::vector<TracedSetting> blamed;
  for (const Setting& culprit : finding.culprits) {
    if (culprit.kind == SettingKind::variable) blamed.push_back({culprit.variable});
    if (culprit.kind == SettingKind::entry) blamed.push_back({culprit.variable, culprit.value});
  }
  if (!finding.culprits.empty()) return blamed;
  Strings variables;
  for (const Subject& subject : finding.subjects) {
    if (subject.kind == SubjectKind::variable) variables.push_back(subject.id);
  }
  if (const Fix* fix = first_where(finding.fixes, changes_environment)) {
    for (const auto& [name, value] : fix->environment) add_once(variables, name);
  }
  for (const std::string& name : variables) append(blamed, blamed_by_rule(finding, name, facts));
  return blamed;
}

void add_origins(Finding& finding, const Facts& facts) {
  const auto* traced = facts.find<SettingOrigins>();
  if (traced == nullptr) return;
  Fix* fix = first_where(finding.fixes, changes_environment);
  Strings remedies;
  Strings untraced;
  for (const TracedSetting& blamed : blamed_settings(finding, facts)) {
    const auto* setting = first_where(traced->settings, [&](const TracedSetting& each) {
      return each.variable == blamed.variable && each.entry == blamed.entry;
    });
    if (setting == nullptr) continue;
    const std::string& name = setting->variable;
    const bool corrects =
        fix != nullptr && fix->environment.contains(name) && fix->environment.at(name).has_value();
    for (const Origin& origin : setting->origins) {
      const char* verb = setting->entry.empty() ? "set" : "given that entry";
      finding.because(formatted("{} {} {} in {}", name, origin.certain ? "is" : "may be", verb,
                                place_of(origin)));
      add_once(remedies, lasting_remedy(*setting, origin, corrects));
    }
    if (setting->origins.empty()) add_once(untraced, name);
  }
  if (!untraced.empty()) {
    remedies.push_back(
        formatted("find what sets {}. It is in no start-up file that was read, so look in the job "
                  "script or the container image",
                  join(untraced, " and ")));
  }
  if (fix == nullptr || fix->lasting) return;
  if (remedies.empty()) remedies.push_back(where_to_keep(facts));
  fix->lasting = formatted("To make it last, {}.", join(remedies, ", and "));
}

}  // namespace doctor::checks
