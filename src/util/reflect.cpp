#include "util/reflect.hpp"

#include <map>
#include <mutex>

namespace doctor::reflect_detail {
namespace {

// The names from newer releases that were read so far. All enums share them.
std::mutex newer_names_lock;
Strings newer_names;
std::map<std::string, int> newer_name_places;

}  // namespace

std::string name_at(const Strings& names, int index) {
  const auto place = static_cast<std::size_t>(index);
  if (place < names.size()) return names[place];
  const std::scoped_lock lock(newer_names_lock);
  return newer_names.at(place - names.size());
}

int index_of(const Strings& names, std::string_view name) {
  const auto known = static_cast<int>(std::ranges::find(names, name) - names.begin());
  if (known < std::ssize(names)) return known;
  const std::scoped_lock lock(newer_names_lock);
  const auto [entry, is_new] = newer_name_places.emplace(name, newer_names.size());
  if (is_new) newer_names.emplace_back(name);
  return known + entry->second;
}

}  // namespace doctor::reflect_detail
