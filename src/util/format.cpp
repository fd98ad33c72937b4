// Only this file has the code of {fmt}, which would add seconds to the compile of every other.
#define FMT_HEADER_ONLY
#include "util/format.hpp"

namespace doctor::format_detail {

std::string render(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace doctor::format_detail
