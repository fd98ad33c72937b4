#include "formats/archive.hpp"

#include <algorithm>

#include "formats/bytes.hpp"
#include "util/text.hpp"

namespace doctor::formats {

bool is_static_library(std::string_view bytes) { return bytes.starts_with("!<arch>\n"); }

void each_archive_member(std::string_view bytes, const Peek& peek,
                         const std::function<void(std::string_view)>& visit) {
  constexpr std::uint64_t header_size = 60;
  for (Bytes rest = Bytes(bytes, "static library").from(8); rest.size() > 0;) {
    const std::string header = peek(rest.slice(0, header_size).view());
    const auto size = leading_number(header.substr(48, 10));
    if (!header.ends_with("`\n") || !size || *size < 0) {
      rest.fail("is damaged: a member has no valid header");
    }
    const auto length = static_cast<std::uint64_t>(*size);
    const std::string_view member = rest.slice(header_size, length).view();
    if (!starts_with_any(header, {"/ ", "// ", "/SYM64/"})) visit(member);
    rest = rest.from(std::min(rest.size(), header_size + length + length % 2));
  }
}

}  // namespace doctor::formats
