#pragma once

#include <map>
#include <optional>
#include <string>

#include "util/text.hpp"

namespace doctor::os {

/// What a child process inherits. Trials change a copy; the doctor's own is never touched.
struct Environment {
  std::map<std::string, std::string> variables;
  bool lift_address_limit = false;

  static Environment of_this_process();

  bool is_set(const std::string& name) const { return variables.contains(name); }
  std::string value(const std::string& name) const { return value_in(variables, name); }
  void set(const std::string& name, const std::optional<std::string>& new_value) {
    if (new_value) {
      variables[name] = *new_value;
    } else {
      variables.erase(name);
    }
  }
  /// The entries of a variable such as PATH. An empty one means the current folder.
  Strings entries(const std::string& name) const;
};

}  // namespace doctor::os
