#pragma once

#include <string>
#include <string_view>

#include "util/text.hpp"

namespace doctor {

/// "gpu[001-003,007],login" as its names, each once, in order. Throws InputError.
Strings expand_node_set(std::string_view set);
/// The reverse, folding the last number of each name.
std::string fold_node_set(const Strings& names);
/// Whether the name is safe as a file's name and as a word of a command.
bool is_node_name(std::string_view name);

}  // namespace doctor
