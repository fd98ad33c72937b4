#pragma once

#include <map>
#include <optional>
#include <string>

#include "util/reflect.hpp"

namespace doctor {

using VariableChanges =
    std::map<std::string, std::optional<std::string>>;  ///< No value means unset.

/// A change that a shell can make for itself, and that the doctor can therefore try.
struct EnvironmentChange {
  VariableChanges variables;
  bool lift_address_limit = false;

  bool empty() const { return variables.empty() && !lift_address_limit; }
  bool operator==(const EnvironmentChange&) const = default;

  EnvironmentChange followed_by(const EnvironmentChange& next) const {
    EnvironmentChange both = *this;
    for (const auto& [name, value] : next.variables) both.variables[name] = value;
    both.lift_address_limit |= next.lift_address_limit;
    return both;
  }
};
BOOST_DESCRIBE_STRUCT(EnvironmentChange, (), (variables, lift_address_limit))

}  // namespace doctor
