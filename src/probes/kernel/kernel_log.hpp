#pragma once

#include <string_view>

#include "model/facts/kernel.hpp"

namespace doctor::probes {

/// The part of the kernel's messages that a report keeps.
KernelLog gpu_messages(std::string_view messages);

}  // namespace doctor::probes
