#pragma once

#include <map>
#include <string>
#include <string_view>

#include "util/text.hpp"

namespace doctor::knowledge {

inline constexpr std::string_view secret_mark = "[secret]";

/// The text with passwords, tokens and keys replaced by the mark: in URLs, after telling names and
/// options, and by their form. The `known` ones are replaced wherever they stand.
std::string without_credentials(std::string_view text, const Strings& known = {});
/// Those in the text that can't be mistaken for other text, and so may be looked for elsewhere.
Strings credentials_in(std::string_view text);
/// The values of the variables whose names say that they are secret, and the credentials in the
/// others and in the arguments. A program may print them again, with nothing around them.
Strings credentials_given(const std::map<std::string, std::string>& variables,
                          const Strings& arguments = {});

}  // namespace doctor::knowledge
