#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "util/observed.hpp"
#include "util/text.hpp"

/// Windows's registry, for reading only. Keys lie under HKEY_LOCAL_MACHINE, in the 64-bit view.
/// Elsewhere it is empty.
namespace doctor::os::registry {

Observed<Strings> subkeys(const std::string& key);
/// Empty where there is no such value. A list has an entry on each line.
std::string text(const std::string& key, const std::string& value);
std::optional<std::uint32_t> number(const std::string& key, const std::string& value);
/// Whether Plug and Play says that a device which the registry remembers is no longer in the
/// machine.
bool device_is_gone(const std::string& instance_id);

}  // namespace doctor::os::registry
