#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "util/reflect.hpp"
#include "util/text.hpp"
#include "util/version.hpp"

/// The small language of package files: patterns, values, and conditions on them.
namespace doctor::knowledge {

/// By name. What is not known has no entry.
using PackageValues = std::map<std::string, std::string>;

/// Adds cuda, cuda_major and cuda_minor, each behind the prefix.
void set_cuda(PackageValues& values, Version cuda, const std::string& prefix = {});

/// Puts its value in place of each {name}. None where a name has no value.
std::optional<std::string> with_values(std::string_view text, const PackageValues& values);
/// Leaves out the texts for which a value is missing.
Strings each_with_values(const Strings& texts, const PackageValues& values);

/// The pattern may hold one '*'.
bool fits_pattern(std::string_view name, std::string_view pattern);
bool fits_any(std::string_view name, const Strings& patterns);
/// What the first group of a regular expression takes from the text.
std::optional<std::string> captured(const std::string& text, const std::string& expression);

/// Holds where all its parts do.
struct PackageCondition {
  std::string installer;
  Strings has;
  std::map<std::string, Version> at_least;
  std::map<std::string, Version> below;

  bool holds(const PackageValues& values) const;
};
BOOST_DESCRIBE_STRUCT(PackageCondition, (), (installer, has, at_least, below))

}  // namespace doctor::knowledge
