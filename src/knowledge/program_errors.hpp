#pragma once

#include <string_view>

/// checks/data/tables/program-errors.toml
namespace doctor::knowledge {

bool is_own_bug(std::string_view exception);
bool has_gpu_word(std::string_view text);

}  // namespace doctor::knowledge
