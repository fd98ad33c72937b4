#include "knowledge/variables.hpp"

#include "knowledge/package_values.hpp"
#include "knowledge/table.hpp"

namespace doctor::knowledge {

struct VariableRow {
  VariableRole role = VariableRole::suspect;
  Strings names;
};
BOOST_DESCRIBE_STRUCT(VariableRow, (), (role, names))

bool has_role(std::string_view variable, VariableRole role) {
  return std::ranges::any_of(rows_of<VariableRow>("variables"), [&](const VariableRow& row) {
    return row.role == role && fits_any(variable, row.names);
  });
}

ValueParts parts_of(std::string_view variable, const std::string& value, bool on_windows) {
  if (has_role(variable, VariableRole::options)) {
    // An option whose value is a word of its own can't be taken out alone.
    const Strings words = words_of(value);
    const auto is_option = [](const std::string& word) { return word.starts_with('-'); };
    if (contains_any(value, {"\"", "'"}) || !std::ranges::all_of(words, is_option)) return {};
    return {words, " "};
  }
  if (!has_role(variable, VariableRole::path)) return {};
  if (on_windows) return {split(value, ';'), ";"};
  if (variable == "LD_PRELOAD") return {words_of(replace_all(value, ":", " ")), ":"};
  return {split(value, ':'), ":"};
}

std::span<const VariableCauses> variable_causes() {
  return rows_of<VariableCauses>("variable-causes");
}

std::span<const SettingFiles> setting_files() { return rows_of<SettingFiles>("setting-files"); }

}  // namespace doctor::knowledge
