#include "os/environment.hpp"

#include <unistd.h>

namespace doctor::os {

Environment Environment::of_this_process() {
  Environment environment;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (contains(*entry, "=")) {
      environment.variables.emplace(before(*entry, "="), after(*entry, "="));
    }
  }
  return environment;
}

Strings Environment::entries(const std::string& name) const { return split(value(name), ':'); }

}  // namespace doctor::os
