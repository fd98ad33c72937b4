#pragma once

#include <string>
#include <string_view>

namespace doctor {

/// The text with passwords, tokens and keys replaced by "[secret]": in URLs, after telling names,
/// and by their form.
std::string without_credentials(std::string_view text);

}  // namespace doctor
