#include "util/path.hpp"

#include "util/text.hpp"

namespace doctor::path {
namespace {

bool has_drive(std::string_view path) {
  return path.size() >= 3 && is_letter(path[0]) && path[1] == ':' && contains("\\/", path[2]);
}

std::string_view separators_of(std::string_view path) { return is_windows(path) ? "\\/" : "/"; }

// "/", "C:\", or the two backslashes before a server's name.
std::size_t root_length(std::string_view path) {
  if (has_drive(path)) return 3;
  if (path.starts_with("\\\\")) return 2;
  return path.starts_with('/') ? 1 : 0;
}

std::string_view without_trailing_slash(std::string_view path) {
  const std::size_t last = path.find_last_not_of(separators_of(path));
  return path.substr(0, std::max(last + 1, root_length(path)));
}

std::string comparable(std::string_view path) {
  if (!is_windows(path)) return std::string(path);
  return lowercase(replace_all(path, "\\", "/"));
}

}  // namespace

bool is_windows(std::string_view path) {
  return has_drive(path) || (!path.starts_with('/') && contains(path, "\\"));
}

std::string join(std::string_view folder, std::string_view name) {
  if (folder.empty() || name.starts_with('/')) return std::string(name);
  if (is_windows(folder) && is_absolute(name)) return std::string(name);
  const std::string_view separators = separators_of(folder);
  std::string joined(folder);
  if (!contains(separators, folder.back())) joined += separators[0];
  return joined + replace_all(name, "/", separators.substr(0, 1));
}

std::string parent(std::string_view path) {
  path = without_trailing_slash(path);
  const auto slash = path.find_last_of(separators_of(path));
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, std::max(slash, root_length(path))));
}

std::string name(std::string_view path) {
  path = without_trailing_slash(path);
  return std::string(path.substr(path.find_last_of(separators_of(path)) + 1));
}

std::string tidy(std::string_view path) {
  const std::string_view separator = separators_of(path).substr(0, 1);
  const std::string spelled = replace_all(path, "/", separator);
  const std::string root = spelled.substr(0, root_length(path));
  Strings kept;
  for (auto& part : split(spelled.substr(root.size()), separator[0])) {
    if (part == ".." && !kept.empty() && kept.back() != "..") {
      kept.pop_back();
    } else if (!part.empty() && part != ".") {
      kept.push_back(std::move(part));
    }
  }
  return or_else(root + doctor::join(kept, separator), ".");
}

bool is_absolute(std::string_view path) { return root_length(path) != 0; }

bool same(std::string_view a, std::string_view b) {
  return comparable(tidy(a)) == comparable(tidy(b));
}

bool is_inside(std::string_view path, std::string_view folder) {
  const std::string inner = comparable(path);
  const std::string outer = comparable(without_trailing_slash(folder));
  if (outer.empty() || !inner.starts_with(outer)) return false;
  return inner.size() == outer.size() || outer.ends_with('/') || inner[outer.size()] == '/';
}

std::string of_member(std::string_view archive, std::string_view name) {
  return std::string(archive).append(member_mark).append(name);
}

std::string name_in_archive(std::string_view path, std::string_view archive) {
  return or_else(after(path, of_member(archive, "")), path);
}

}  // namespace doctor::path
