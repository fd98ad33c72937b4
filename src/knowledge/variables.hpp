#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "util/reflect.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

/// The tables variables, variable-causes and setting-files, which explain these members.
namespace doctor::knowledge {

BOOST_DEFINE_ENUM_CLASS(VariableRole, fixed, scheduler, gpu_choice, suspect, path, options,
                        compared)

bool has_role(std::string_view variable, VariableRole role);

/// The parts of a list, of which a single one can be at fault.
struct ValueParts {
  Strings parts;  ///< None where the variable is no list.
  std::string separator;
};
ValueParts parts_of(std::string_view variable, const std::string& value, bool on_windows);

struct VariableCauses {
  Strings names;
  Strings causes;
  std::string always;
};
BOOST_DESCRIBE_STRUCT(VariableCauses, (), (names, causes, always))

std::span<const VariableCauses> variable_causes();

struct SettingFiles {
  Strings files;
  std::vector<Shell> shells;
  std::string keep;
};
BOOST_DESCRIBE_STRUCT(SettingFiles, (), (files, shells, keep))

std::span<const SettingFiles> setting_files();

}  // namespace doctor::knowledge
