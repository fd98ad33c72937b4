#pragma once

#include <string_view>

/// checks/data/tables/command-words.toml
namespace doctor::knowledge {

bool is_own_bug(std::string_view exception);
bool has_gpu_word(std::string_view text);
bool rules_out_logs(std::string_view command);

}  // namespace doctor::knowledge
