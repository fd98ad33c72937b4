#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

/// Reads what a shell's start-up file or a module file sets, without running it.
namespace doctor::formats {

/// Stands in a value for a part that only running the file could tell.
inline constexpr char unknown_part = '\x01';

struct Assignment {
  int line = 0;
  std::string variable;  ///< Empty where the line reads in another file, which is the value.
  std::string value;     ///< Without the variable's own earlier value.
};

/// Knows the forms of sh, csh, fish, PowerShell, cmd, Tcl and Lua. Conditions are taken to hold.
/// `folder` is the file's own. `known` has the values of the variables that the file does not set
/// itself.
std::vector<Assignment> assignments_in(std::string_view text, const std::string& folder,
                                       std::map<std::string, std::string> known);

}  // namespace doctor::formats
