#pragma once

#include <string_view>

/// What the text on both sides of a word says of it.
namespace doctor::output {

bool stands_for_user(std::string_view left, std::string_view right);
bool stands_for_host(std::string_view left, std::string_view right);
/// Whether the word is in a path such as /opt/... or /dev/...
bool is_in_path_of_software(std::string_view left);

}  // namespace doctor::output
