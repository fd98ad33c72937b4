#pragma once

#include <map>
#include <string>
#include <string_view>

namespace doctor {

/// The text with passwords, tokens and keys replaced by "[secret]": in URLs, after telling names,
/// and by their form.
std::string without_credentials(std::string_view text);
/// The same for the values of those variables whose names say that they are secret.
std::string without_secret_values(std::string text,
                                  const std::map<std::string, std::string>& variables);

}  // namespace doctor
