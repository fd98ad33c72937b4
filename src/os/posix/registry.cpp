#include "os/registry.hpp"

namespace doctor::os::registry {

Observed<Strings> subkeys(const std::string&) {
  return Missing{Reason::not_applicable, "only Windows has a registry"};
}
std::string text(const std::string&, const std::string&) { return {}; }
std::optional<std::uint32_t> number(const std::string&, const std::string&) { return std::nullopt; }
bool device_is_gone(const std::string&) { return true; }

}  // namespace doctor::os::registry
