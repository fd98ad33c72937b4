#include "util/format.hpp"

namespace doctor::format_detail {

std::string render(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace doctor::format_detail
