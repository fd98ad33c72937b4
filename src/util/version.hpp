#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace doctor {

/// A release, as "major.minor". Patch levels decide nothing in CUDA's compatibility rules.
struct Version {
  int major = 0;
  int minor = 0;

  /// Reads the version that the text starts with: "12", "12.4", "12.4.131".
  static std::optional<Version> parse(std::string_view text);
  /// From the form that CUDA's headers and calls use: 12040 is 12.4.
  static constexpr Version from_cuda(int number) { return {number / 1000, number % 1000 / 10}; }

  std::string str() const;
  auto operator<=>(const Version&) const = default;
};

/// The first run of dotted numbers in a text, as written: "580.95.05".
std::string dotted_number_in(std::string_view text);
/// Compares the numbers in two dotted versions of any length, one by one.
std::strong_ordering compare_dotted(std::string_view a, std::string_view b);

}  // namespace doctor
