#include "os/files.hpp"

#include "os/system.hpp"
#include "util/path.hpp"

namespace doctor::os {

bool Files::is_folder(const std::string& path) const {
  const auto found = info(path);
  return found && found->type == FileType::folder;
}

bool Files::is_program(const std::string& path) const {
  return regular_file(path) && permission(path, Access::execute) == Permission::granted;
}

Observed<FileInfo> Files::regular_file(const std::string& path) const {
  auto found = info(path);
  if (found && found->type != FileType::regular) {
    return Missing{Reason::failed, "not a regular file"};
  }
  return found;
}

std::string Files::text(const std::string& path, std::size_t limit) const {
  return read(path, limit).value_or("");
}

Strings Files::matching(const std::string& folder, std::string_view pattern) const {
  Strings paths{folder};
  for (const std::string& part : split(pattern, '/')) {
    const std::string_view head = before(part, "*");
    const std::string_view tail = after(part, "*");
    Strings deeper;
    for (const std::string& parent : paths) {
      if (!contains(part, "*")) {
        if (exists(path::join(parent, part))) deeper.push_back(path::join(parent, part));
      } else if (const auto entries = list(parent)) {
        for (const auto& [name, type] : *entries) {
          const bool fits = name.size() >= head.size() + tail.size() && name.starts_with(head) &&
                            name.ends_with(tail);
          if (fits) deeper.push_back(path::join(parent, name));
        }
      }
    }
    paths = std::move(deeper);
  }
  return paths;
}

std::string Files::find_program(const std::string& name, const Strings& folders) const {
  const std::string file = program_file(name);
  if (path::name(file) != file) return is_program(file) ? file : "";
  for (const std::string& folder : folders) {
    std::string candidate = path::join(or_else(folder, "."), file);
    if (is_program(candidate)) return candidate;
  }
  return {};
}

bool Files::only_root_can_change(const std::string& path) const {
  constexpr unsigned group_write = 020;
  constexpr unsigned other_write = 02;
  constexpr unsigned sticky = 01000;
  for (const std::string& start : {path, real_path(path)}) {
    if (!path::is_absolute(start)) return false;
    for (std::string step = start; step != "/"; step = path::parent(step)) {
      const auto found = info(step);
      if (!found || found->owner != 0) return false;
      const bool group_may_write = (found->mode & group_write) != 0 && found->group != 0;
      const bool shared = group_may_write || (found->mode & other_write) != 0;
      if (shared && (step == start || (found->mode & sticky) == 0)) return false;
    }
  }
  return true;
}

}  // namespace doctor::os
