#pragma once

#include <string>
#include <string_view>

/// Paths as text. A report's paths belong to the machine that made it, so std::filesystem does not
/// apply.
namespace doctor::path {

/// Told by its spelling: a drive, or backslashes. Such a path takes either separator, and ignores
/// case.
bool is_windows(std::string_view path);
std::string join(std::string_view folder, std::string_view name);
std::string parent(std::string_view path);
std::string name(std::string_view path);
/// Resolves "." and ".." by spelling alone, and drops doubled and trailing separators.
std::string tidy(std::string_view path);
bool is_absolute(std::string_view path);
bool same(std::string_view a, std::string_view b);
bool is_inside(std::string_view path, std::string_view folder);

/// Stands between an archive's path and a member's name, as in Java's URLs.
inline constexpr std::string_view member_mark = "!/";
std::string of_member(std::string_view archive, std::string_view name);
/// The member's name, or the whole path where it is not in that archive.
std::string name_in_archive(std::string_view path, std::string_view archive);

}  // namespace doctor::path
