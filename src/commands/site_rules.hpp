#pragma once

#include <string>

namespace doctor::commands {

/// Adds the causes in the folder that --rules names, or else in that of CUDA_DOCTOR_RULES. Throws
/// InputError.
void load_site_rules(const std::string& option);

}  // namespace doctor::commands
