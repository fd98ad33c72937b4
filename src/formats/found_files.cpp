#include "formats/found_files.hpp"

#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::formats {

void FileSum::add(const FoundFile& file) {
  ++count_;
  for (const auto& [targets, count] : file.binary.code) code_.add(targets, count);
  for (const auto& [targets, count] : file.binary.self_loaded_code) {
    self_loaded_code_.add(targets, count);
  }
  for (const std::string& need : file.binary.needs) {
    if (matters_(need) && needs_.size() < most_listed_files) add_once(needs_, need);
  }
  const auto keep = [&](const FoundFile& member) {
    const bool has_kernels = !member.binary.code.empty() && members_.size() < most_listed_files;
    // Those that were not read have room of their own.
    if (has_kernels || (!member.unread.empty() && members_.size() < 2 * most_listed_files)) {
      members_.push_back(member);
    }
  };
  if (file.members.empty()) keep(file);
  std::ranges::for_each(file.members, keep);
}

void FileSum::bring(const std::string& name) {
  if (matters_(name) && brought_.size() < most_listed_files) brought_.insert(name);
}

FoundFile FileSum::result(const std::string& path, const std::string& format) const {
  Binary whole{.format = format,
               .code = code_.code(),
               .self_loaded_code = self_loaded_code_.code(),
               .needs = needs_};
  std::erase_if(whole.needs, [&](const std::string& need) { return brought_.contains(need); });
  return {.path = path, .binary = whole, .members = members_};
}

void FileList::add(FoundFile file) {
  if (!file.unread.empty()) {
    if (unread_.size() < most_listed_files) return unread_.push_back(std::move(file));
    ++unnamed_;
    return;
  }
  // Some packages hold thousands of these, which must not take the libraries' room.
  const bool is_loose = is_one_of(file.binary.format, {"cubin", "fatbin", "PTX"});
  if (read_.size() == most_listed_files || (is_loose && ++loose_kernels_ > most_listed_files / 4)) {
    return rest_.add(file);
  }
  read_.push_back(std::move(file));
}

std::vector<FoundFile> FileList::take(const std::string& archive) {
  std::vector<FoundFile> all = std::exchange(read_, {});
  const std::string others = path::of_member(archive, "...");
  if (rest_.count() > 0) all.push_back(rest_.result(others, counted(rest_.count(), "more file")));
  for (FoundFile& file : std::exchange(unread_, {})) all.push_back(std::move(file));
  if (unnamed_ > 0) {
    all.push_back({.path = others, .unread = counted(unnamed_, "more part") + " went unread"});
  }
  return all;
}

}  // namespace doctor::formats
