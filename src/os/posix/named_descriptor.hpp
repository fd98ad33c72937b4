#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "util/text.hpp"

/// The descriptors that the caller has opened, and the paths that name them.
namespace doctor::os {

std::string real_folder_of(const std::string& path);
/// The path, and then what each link leads to. The last need not exist.
Strings chain_of_links(const std::string& path);
/// The N of /proc/PID/fd/N, where the path leads through such a link, as /dev/fd/3 does.
std::optional<int> descriptor_named_by(const std::string& path);
bool is_open_as(const std::string& path, int fd);
/// As `write_all`, and also for a descriptor that the caller has made non-blocking.
bool write_to_caller(int fd, std::string_view bytes);

}  // namespace doctor::os
