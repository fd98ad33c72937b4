#include "knowledge/causes.hpp"

#include "knowledge/causes/catalogue.hpp"

namespace doctor::knowledge {

std::optional<ManualPage> manual_page(std::string_view cause) {
  const auto known = enum_named<Cause>(cause);
  if (!known) return std::nullopt;
  const checks::CausePage& page = *checks::page_of(*known);
  return ManualPage{std::string(cause), std::string(page.title), std::string(page.explanation),
                    std::string(page.remedy), split(page.commands, '\n')};
}

std::vector<CauseChapter> cause_chapters() {
  std::vector<CauseChapter> chapters;
  for (const checks::CauseGroup& group : checks::cause_groups()) {
    chapters.push_back({std::string(group.title)});
    for (const checks::CausePage& page : group.pages) {
      if (auto found = manual_page(name_of(page.cause))) chapters.back().pages.push_back(*found);
    }
  }
  return chapters;
}

Strings cause_ids() { return all_names_of<Cause>(); }

int fix_order(std::string_view cause) {
  return static_cast<int>(enum_named<Cause>(cause).value_or(Cause::no_gpu));
}

void add_site_cause(const std::string&, std::string_view) {}
void put_site_fixes_first(std::vector<Finding>&) {}

}  // namespace doctor::knowledge
