#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "util/text.hpp"

namespace doctor::knowledge::causes {

/// What was taken from a log, by name.
using Values = std::map<std::string, std::string>;

/// A regular expression in Perl's syntax. It is compiled when it is first used.
class Regex {
 public:
  Regex() = default;
  Regex(std::string text, std::size_t line);

  /// Of its groups `(?<name>...)`.
  const Strings& names() const { return names_; }
  /// Throws InputError, which names the line, where it does not compile.
  void check() const;
  /// Whether it matches. Each named group that took some text is added, unless `values` has that
  /// name. An expression that needs too many steps for a text is given up, and never matches again.
  bool search(std::string_view text, Values& values) const;
  /// The expressions that were given up so far.
  static Strings given_up();

 private:
  struct Compiled;
  Compiled& compiled() const;

  std::string text_;
  std::size_t line_ = 0;
  Strings names_;
  mutable std::shared_ptr<Compiled> compiled_;
};

}  // namespace doctor::knowledge::causes
