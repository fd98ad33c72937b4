#include "knowledge/causes.hpp"

#include <algorithm>
#include <utility>

#include "knowledge/causes/store.hpp"
#include "knowledge/causes/validation.hpp"
#include "knowledge/data_files.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor::knowledge {
namespace {

ManualPage page_from(const causes::CauseFile& file) {
  ManualPage page{.cause = file.id, .title = file.title, .explanation = file.explanation};
  Strings remedies;
  for (const Fix& fix : causes::general_fixes(causes::files_about(file.id))) {
    remedies.push_back(fix.description);
    append(page.commands, fix.commands);
  }
  page.remedy = join(remedies, " ");
  return page;
}

}  // namespace

std::optional<ManualPage> manual_page(std::string_view cause) {
  const causes::CauseFile* file = causes::cause_file(cause);
  if (file == nullptr) return std::nullopt;
  return page_from(*file);
}

std::vector<CauseChapter> cause_chapters() {
  std::vector<const causes::CauseFile*> files;
  for (const std::string& id : cause_ids()) files.push_back(causes::cause_file(id));
  std::ranges::stable_sort(files, {}, &causes::CauseFile::page_order);
  // In the order of causes::Chapter.
  std::vector<CauseChapter> chapters{{"Driver and devices"},
                                     {"Toolkit and compiler"},
                                     {"Programs and Python"},
                                     {"Faults that only a log shows"}};
  for (const causes::CauseFile* file : files) {
    chapters.at(static_cast<std::size_t>(file->chapter)).pages.push_back(page_from(*file));
  }
  return chapters;
}

Strings cause_ids() {
  Strings ids;
  for (const DataFile& file : data_files("causes")) ids.emplace_back(file.name);
  for (const causes::CauseFile* file : causes::site_files()) add_once(ids, file->id);
  return ids;
}

bool stops_driver(std::string_view cause) {
  const causes::CauseFile* file = causes::cause_file(cause);
  return file != nullptr && file->stops_driver;
}

bool is_beyond_settings(std::string_view cause) {
  const causes::CauseFile* file = causes::cause_file(cause);
  return file != nullptr && file->beyond_settings;
}

int fix_order(std::string_view cause) {
  const causes::CauseFile* file = causes::cause_file(cause);
  if (file == nullptr) return causes::late_place;
  return file->fix_order;
}

void add_site_cause(const std::string& path, std::string_view text) {
  causes::CauseFile file = causes::read_cause_file(path, text, true);
  try {
    causes::validate(file);
  } catch (const InputError& error) {
    throw InputError(formatted("can't read {}: {}", path, error.what()));
  }
  causes::add_site_file(std::move(file));
}

void put_site_fixes_first(std::vector<Finding>& findings) {
  for (Finding& finding : findings) {
    const std::vector<Fix> own = causes::general_fixes(causes::site_files_about(finding.cause));
    // A finding from a log may have them already.
    for (const Fix& fix : own) {
      std::erase_if(finding.fixes, [&](const Fix& other) {
        return other.description == fix.description && !other.verified;
      });
    }
    finding.fixes.insert(finding.fixes.begin(), own.begin(), own.end());
  }
}

}  // namespace doctor::knowledge
