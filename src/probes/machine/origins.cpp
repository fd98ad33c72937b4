#include "probes/machine/origins.hpp"

#include <set>

#include "formats/startup_script.hpp"
#include "knowledge/package_values.hpp"
#include "knowledge/variables.hpp"
#include "os/registry.hpp"
#include "util/encoding.hpp"
#include "util/json.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

using formats::Assignment;
using formats::unknown_part;

enum class Fit { none, possible, certain };

// Only the text before the first unknown part, and after the last, is compared.
Fit fit_of(std::string_view written, const std::string& value) {
  const auto first = written.find(unknown_part);
  if (first == written.npos) {
    const bool same =
        trim(written) == trim(value) || (!written.empty() && path::same(written, value));
    return same ? Fit::certain : Fit::none;
  }
  const bool fits = value.starts_with(written.substr(0, first)) &&
                    value.ends_with(written.substr(written.rfind(unknown_part) + 1));
  return fits ? Fit::possible : Fit::none;
}

Fit fit_of(const Assignment& assignment, const TracedSetting& setting, const std::string& value) {
  if (assignment.variable != setting.variable) return Fit::none;
  const std::string wanted = or_else(setting.entry, value);
  Fit best = Fit::none;
  if (setting.entry.empty()) best = fit_of(assignment.value, wanted);
  for (const char separator : {':', ';', ' '}) {
    for (const std::string& part : split(assignment.value, separator)) {
      // An entry of which nothing is known could be any.
      const bool is_blank = part.empty() || part == std::string{unknown_part};
      if (!is_blank && !knowledge::parts_of(setting.variable, value, false).parts.empty()) {
        best = std::max(best, fit_of(part, wanted));
      }
    }
  }
  return best;
}

// conda keeps these as JSON, which has no lines once it is parsed.
std::vector<Assignment> assignments_in_json(const std::string& text) {
  std::map<std::string, std::string> values;
  try {
    const Json json = parse_json(text);
    read_json(json.contains("env_vars") ? json.at("env_vars") : json, values);
  } catch (const std::exception&) {
    return {};
  }
  std::vector<Assignment> found;
  for (const auto& [name, value] : values) {
    const auto breaks = std::ranges::count(before(text, '"' + name + '"'), '\n');
    found.push_back({static_cast<int>(breaks) + 1, name, value});
  }
  return found;
}

class Tracer {
 public:
  Tracer(const Context& context, std::vector<TracedSetting>& settings)
      : context_(context), settings_(settings) {}

  void read_all(const std::string& pattern) {
    const auto filled = knowledge::with_values(pattern, context_.environment.variables);
    if (!filled) return;
    const std::string folder = path::parent(std::string(before(*filled, "*")) + "x");
    if (!contains(*filled, '*')) return read({*filled});
    for (const std::string& file :
         context_.files.matching(folder, filled->substr(folder.size() + 1))) {
      read({file});
    }
  }

  void read_modules() {
    const Strings files = split(context_.variable("_LMFILES_"), ':');
    const Strings names = split(context_.variable("LOADEDMODULES"), ':');
    for (std::size_t i = 0; i < std::min(files.size(), names.size()); ++i) {
      read({.file = files[i], .kind = OriginKind::module, .module = names[i]});
    }
  }

  void read_registry() {
    const std::string key = R"(SYSTEM\CurrentControlSet\Control\Session Manager\Environment)";
    for (const TracedSetting& setting : settings_) {
      const std::string value = os::registry::text(key, setting.variable);
      if (value.empty()) continue;
      note({0, setting.variable, value}, {"HKLM\\" + key, 0, OriginKind::registry});
    }
  }

 private:
  void read(Origin origin) {
    constexpr std::size_t most_files = 2000;
    if (context_.deadline.passed() || seen_.size() >= most_files) return;
    if (!seen_.insert(context_.files.real_path(origin.file)).second) return;
    const std::string text = decoded_text(context_.files.text(origin.file));
    const bool is_state = origin.file.ends_with("state") && contains(origin.file, "conda-meta");
    if (is_state) origin.kind = OriginKind::conda_setting;
    const bool is_json = is_state || origin.file.ends_with(".json");
    for (const Assignment& assignment :
         is_json ? assignments_in_json(text)
                 : formats::assignments_in(text, path::parent(origin.file),
                                           context_.environment.variables)) {
      if (!assignment.variable.empty()) {
        note(assignment, origin);
      } else if (!contains(assignment.value, unknown_part)) {
        // A shell starts in the home folder.
        const bool is_whole = path::is_absolute(assignment.value);
        read({is_whole ? assignment.value : path::join(context_.variable("HOME"), assignment.value),
              0, origin.kind, origin.module});
      }
    }
  }

  void note(const Assignment& assignment, Origin origin) {
    for (TracedSetting& setting : settings_) {
      const Fit fit = fit_of(assignment, setting, context_.variable(setting.variable));
      origin.line = assignment.line;
      origin.certain = fit == Fit::certain;
      if (fit != Fit::none) setting.origins.push_back(origin);
    }
  }

  const Context& context_;
  std::vector<TracedSetting>& settings_;
  std::set<std::string> seen_;
};

}  // namespace

SettingOrigins trace_settings(const Context& context, Shell shell,
                              std::vector<TracedSetting> wanted) {
  if (wanted.empty()) return {};
  Tracer tracer(context, wanted);
  const auto read_files = [&](bool of_this_shell) {
    for (const knowledge::SettingFiles& row : knowledge::setting_files()) {
      if ((row.shells.empty() || has(row.shells, shell)) != of_this_shell) continue;
      for (const std::string& pattern : row.files) tracer.read_all(pattern);
    }
  };
  read_files(true);
  tracer.read_modules();
  tracer.read_registry();
  // This shell may have been started from another.
  std::vector<TracedSetting> traced = wanted;
  read_files(false);
  for (std::size_t i = 0; i < traced.size(); ++i) {
    std::vector<Origin>& origins = traced[i].origins;
    if (origins.empty()) origins = wanted[i].origins;
    if (std::ranges::any_of(origins, &Origin::certain)) {
      std::erase_if(origins, [](const Origin& origin) { return !origin.certain; });
    }
  }
  return {traced};
}

}  // namespace doctor::probes
