#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "knowledge/causes/signature.hpp"
#include "model/finding.hpp"
#include "util/text.hpp"

/// Text in which {name} stands for a captured value. The shell's ${name} is left alone.
namespace doctor::knowledge::causes {

Strings names_in(std::string_view text);
Strings names_in(const FixTemplate& fix);
bool has_all(const Values& values, const Strings& names);

/// A name that has no value stays as it is written.
std::string filled(std::string_view text, const Values& values);
/// Each value in a command is quoted for the shell.
Fix filled(const FixTemplate& fix, const Values& values);

}  // namespace doctor::knowledge::causes
