#pragma once

#include "gpu/driver.hpp"
#include "model/facts/driver.hpp"

namespace doctor::gpu {

/// Asks the initialised driver all that it knows of one device. Creates no context.
Device query_device(const Driver& driver, int ordinal);

}  // namespace doctor::gpu
