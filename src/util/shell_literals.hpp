#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "util/shell.hpp"

namespace doctor {

/// Gets a text without its quotes, and the command before it. Gives the parts that are to take its
/// place, or none to leave it.
using LiteralRewrite =
    std::function<std::vector<WordPart>(const std::string& literal, std::string_view before)>;

/// Changes the texts in a command, and quotes them anew. It reads the quotes that `shell_word`
/// writes, and double quotes.
std::string with_literals_rewritten(Shell shell, std::string_view command,
                                    const LiteralRewrite& rewrite);

}  // namespace doctor
