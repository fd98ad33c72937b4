#pragma once

#include <optional>
#include <string>

#include "util/version.hpp"

namespace doctor::knowledge {

/// Every device is asked for attributes 1 to this, which leaves room for those of later toolkits.
inline constexpr int attributes_to_ask = 192;

/// "CU_DEVICE_ATTRIBUTE_WARP_SIZE (10)"
std::string attribute_name(int id);
/// A release whose driver is sure to know the attribute. None for retired ids and for those newer
/// than the table.
std::optional<Version> attribute_known_since(int id);

}  // namespace doctor::knowledge
