#include "os/system.hpp"

#include <fmt/chrono.h>

#include "util/format.hpp"

namespace doctor::os {

std::string utc_now() {
  return formatted("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
}

}  // namespace doctor::os
