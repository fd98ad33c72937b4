#pragma once

#include <string>

#include "os/files.hpp"
#include "util/text.hpp"

namespace doctor::probes {

/// The name for an id in /etc/passwd or /etc/group, or empty. The C library's own lookup could ask
/// a server.
inline std::string account_name(const os::Files& files, const std::string& database, unsigned id) {
  const std::string text = files.text(database, std::string::npos);
  for (const auto line : lines_of(text)) {
    if (leading_number(after(after(line, ":"), ":")) == id) return std::string(before(line, ":"));
  }
  return {};
}

/// Empty where /etc/passwd does not have the user.
inline std::string account_home(const os::Files& files, unsigned id) {
  const std::string text = files.text("/etc/passwd", std::string::npos);
  for (const auto line : lines_of(text)) {
    const Strings fields = split(line, ':');
    if (fields.size() > 5 && leading_number(fields[2]) == id) return fields[5];
  }
  return {};
}

/// The number, where the group has no name.
inline std::string group_name(const os::Files& files, unsigned id) {
  return or_else(account_name(files, "/etc/group", id), std::to_string(id));
}

}  // namespace doctor::probes
