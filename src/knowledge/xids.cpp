#include "knowledge/xids.hpp"

#include <algorithm>

#include "knowledge/table.hpp"
#include "util/text.hpp"

namespace doctor::knowledge {

bool Xid::disables_gpu() const {
  return !gpu_stays_usable && action != XidAction::none && action != XidAction::restart_program;
}

const Xid* xid(int code) { return row_with(rows_of<Xid>("xids"), &Xid::code, code); }

std::optional<XidLine> parse_xid_line(std::string_view line) {
  const std::string lower = lowercase(line);
  for (auto at = lower.find("xid"); at != std::string::npos; at = lower.find("xid", at + 1)) {
    if (at > 0 && is_word_char(lower[at - 1])) continue;
    std::string_view rest = trim(std::string_view(lower).substr(at + 3));
    XidLine parsed;
    if (rest.starts_with('(')) {
      std::string_view inside = before(rest.substr(1, 64), ")");
      rest.remove_prefix(std::min(rest.size(), inside.size() + 2));
      if (inside.starts_with("pci:")) inside = after(inside, ":");
      parsed.pci = before(inside, " ");
    }
    for (const std::string_view word : {"error", "code"}) {
      if (rest.starts_with(word)) rest = trim(rest.substr(word.size()));
    }
    const auto code = leading_int(trim(rest, " :=#"));
    if (!code || *code <= 0) continue;
    parsed.code = *code;
    return parsed;
  }
  return std::nullopt;
}

}  // namespace doctor::knowledge
