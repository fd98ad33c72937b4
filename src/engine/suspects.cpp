#include "engine/suspects.hpp"

#include <set>

#include "knowledge/package_values.hpp"
#include "knowledge/variables.hpp"
#include "os/system.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::engine {
namespace {

using knowledge::has_role;
using knowledge::VariableRole;

enum Rank { gpu_choice = -3, other_path, library_path, plain, gpu_related, of_family, mentioned };
static_assert(of_family == telling_rank);

// Where the text stands in the error, and `ends_well` takes what follows it.
template <class Test>
bool mentions(std::string_view error, std::string_view text, Test ends_well) {
  for (auto at = error.find(text); at != error.npos; at = error.find(text, at + 1)) {
    const bool starts_word = at == 0 || !is_word_char(error[at - 1]);
    if (starts_word && ends_well(error.substr(at + text.size()))) return true;
  }
  return false;
}

bool mentions_word(std::string_view error, std::string_view word) {
  return word.size() > 2 && mentions(error, word, [](std::string_view rest) {
           return rest.empty() || (!is_word_char(rest[0]) && rest[0] != '/');
         });
}

// A traceback goes through many folders, so only a file right in this one counts.
bool mentions_file_in(std::string_view error, const std::string& folder) {
  return folder.size() > 2 && mentions(error, path::join(folder, ""), [](std::string_view rest) {
           return !contains(rest.substr(0, rest.find_first_of(" :\n\"'")), '/');
         });
}

int rank_of(const Setting& setting, const std::string& error, const std::string& lower_error) {
  const std::string& name = setting.variable;
  if (mentions_word(error, name) && name != "PATH") return mentioned;
  if (has_role(name, VariableRole::gpu_choice)) return gpu_choice;
  // A plain word, such as "true", is in many an error by chance.
  const bool value_tells = !std::ranges::all_of(setting.value, is_letter);
  if ((value_tells && mentions_word(error, setting.value)) ||
      mentions_file_in(error, setting.value)) {
    return mentioned;
  }
  if (has_role(name, VariableRole::suspect)) {
    const std::string family = lowercase(before(name, "_"));
    return family != "cuda" && contains(name, '_') && contains(lower_error, family) ? of_family
                                                                                    : gpu_related;
  }
  if (name == "LD_LIBRARY_PATH") return library_path;
  return has_role(name, VariableRole::path) ? other_path : plain;
}

bool may_change(const std::string& name, const SuspectTerms& terms) {
  return !has_role(name, VariableRole::fixed) && !knowledge::fits_any(name, terms.keep) &&
         !(terms.in_scheduled_job && has_role(name, VariableRole::scheduler));
}

bool stays_on_path(const std::string& entry, const os::Environment& environment,
                   const SuspectTerms& terms) {
  if (os::on_windows && path::is_inside(path::join(entry, "x"), environment.value("SYSTEMROOT"))) {
    return true;
  }
  const auto is_entry = [&](const std::string& folder) { return path::same(folder, entry); };
  return is_one_of(path::tidy(entry), {"/usr/bin", "/bin", "/usr/sbin", "/sbin"}) ||
         std::ranges::any_of(terms.needed_folders, is_entry);
}

std::vector<Setting> settings_in(const os::Environment& environment, const SuspectTerms& terms) {
  std::vector<Setting> settings;
  for (const auto& [name, value] : environment.variables) {
    if (!may_change(name, terms)) continue;
    const Strings parts = knowledge::parts_of(name, value, os::on_windows).parts;
    const bool is_library_path = name == "LD_LIBRARY_PATH" && !terms.driver_folder.empty();
    const auto holds_driver = [&](const std::string& folder) {
      return is_library_path && path::same(folder, terms.driver_folder);
    };
    if (holds_driver(value)) continue;
    if (parts.size() < 2 && name != "PATH") {
      settings.push_back({name, SettingKind::variable, value});
      continue;
    }
    std::set<std::string> taken;
    for (const std::string& part : parts) {
      if (name == "PATH" && stays_on_path(part, environment, terms)) continue;
      if (holds_driver(part)) continue;
      if (taken.insert(part).second) settings.push_back({name, SettingKind::entry, part});
    }
  }
  const bool lacks_system = !has(environment.entries("PATH"), "/usr/bin");
  if (!os::on_windows && lacks_system && may_change("PATH", terms)) {
    settings.push_back({"PATH", SettingKind::lacking, "/usr/bin"});
  }
  return settings;
}

}  // namespace

std::vector<SuspectSetting> suspects_in(const os::Environment& environment,
                                        const SuspectTerms& terms) {
  const std::string lower_error = lowercase(terms.error);
  std::vector<SuspectSetting> suspects;
  for (const Setting& setting : settings_in(environment, terms)) {
    suspects.push_back({setting, rank_of(setting, terms.error, lower_error)});
    // To add a folder does no harm, so it can be tried early.
    if (setting.kind == SettingKind::lacking) suspects.back().rank = of_family;
  }
  if (!terms.usable_home.empty() && !knowledge::fits_any("HOME", terms.keep)) {
    suspects.push_back({{"HOME", SettingKind::variable, environment.value("HOME")},
                        of_family,
                        {{{"HOME", terms.usable_home}}}});
  }
  std::ranges::stable_sort(suspects, std::greater{}, &SuspectSetting::rank);
  return suspects;
}

std::vector<SuspectSetting> suspects_fixed_by(const EnvironmentChange& fix,
                                              const os::Environment& environment) {
  std::vector<SuspectSetting> suspects;
  for (const auto& [name, value] : fix.variables) {
    suspects.push_back(
        {{name, SettingKind::known, environment.value(name)}, other_path, {{{name, value}}}});
  }
  if (fix.lift_address_limit) {
    suspects.push_back({{"", SettingKind::known}, other_path, {.lift_address_limit = true}});
  }
  return suspects;
}

EnvironmentChange removal_of(const Removal& removal, const std::vector<SuspectSetting>& suspects,
                             const os::Environment& environment) {
  EnvironmentChange change;
  std::map<std::string, knowledge::ValueParts> lists;
  for (const std::size_t number : removal) {
    const auto& [setting, rank, remedy] = suspects.at(number);
    const std::string& name = setting.variable;
    if (!remedy.empty()) {
      change = change.followed_by(remedy);
    } else if (setting.kind == SettingKind::variable) {
      change.variables[name] = std::nullopt;
    } else {
      if (!lists.contains(name)) {
        lists[name] = knowledge::parts_of(name, environment.value(name), os::on_windows);
      }
      std::erase(lists[name].parts, setting.value);
      if (setting.kind == SettingKind::lacking) lists[name].parts.push_back(setting.value);
    }
  }
  for (const auto& [name, list] : lists) {
    change.variables[name] = join(list.parts, list.separator);
    if (join(list.parts, "").empty()) change.variables[name] = std::nullopt;
  }
  return change;
}

os::Environment changed(os::Environment environment, const EnvironmentChange& change) {
  for (const auto& [name, value] : change.variables) environment.set(name, value);
  environment.lift_address_limit |= change.lift_address_limit;
  return environment;
}

}  // namespace doctor::engine
