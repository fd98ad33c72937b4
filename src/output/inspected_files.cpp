#include <algorithm>

#include "output/text.hpp"
#include "util/format.hpp"
#include "util/path.hpp"

namespace doctor::output {
namespace {

CheckStatus mark_for(const InspectedFile& file) {
  if (!file.verdict) return file.unread.empty() ? CheckStatus::skip : CheckStatus::error;
  switch (*file.verdict) {
    case CodeVerdict::native:
    case CodeVerdict::jit: return CheckStatus::pass;
    case CodeVerdict::partial: return CheckStatus::warn;
    case CodeVerdict::none: return CheckStatus::fail;
    case CodeVerdict::no_gpu_code: return CheckStatus::skip;
    default: return CheckStatus::error;
  }
}

std::string with_counts(const InspectedFile& file, Strings targets) {
  if (targets.empty()) return "none";
  const auto is_many = [](const TargetCount& each) { return each.count > 1; };
  if (std::ranges::none_of(file.counts, is_many)) return join(targets, " ");
  for (std::string& target : targets) {
    const auto entry =
        std::ranges::find(file.counts, std::string_view(target), &TargetCount::target);
    if (entry != file.counts.end()) target += formatted("({})", entry->count);
  }
  return join(targets, " ");
}

std::string first_names(const Strings& names, const TextStyle& style) {
  constexpr std::size_t most = 5;
  if (style.verbose || names.size() <= most) return join(names, " ");
  return formatted("{} and {} more (-v lists them)",
                   join({names.begin(), names.begin() + most}, " "), names.size() - most);
}

void write_file(Page& page, const InspectedFile& file) {
  const auto row = [&](std::string_view label, const std::string& value) {
    page.paragraph(formatted("    {:<14}", label), Color::plain, value, 18);
  };
  page.gap();
  // Such an entry stands for something that was not read at all.
  if (file.format.empty() && !file.unread.empty()) {
    page.verbatim(file.path, 0, Color::bold);
    page.status_line(CheckStatus::error, "verdict", 13, file.reason);
    return;
  }
  page.verbatim(formatted("{} ({})", file.path, file.format), 0, Color::bold);
  if (file.verdict != CodeVerdict::no_gpu_code) {
    row("machine code", with_counts(file, file.cubins));
    std::string ptx = with_counts(file, file.ptx);
    if (!file.ptx_versions.empty()) ptx += ", version " + join(file.ptx_versions, ", ");
    row("PTX", ptx);
  }
  std::string_view label = "needs";
  for (const NeededLibrary& library : file.libraries) {
    const std::string place = library.path.empty() ? "not found" : library.path;
    row(label, library.name + ": " + place);
    label = "";
  }
  if (file.libraries.empty() && !file.needs.empty()) row(label, join(file.needs, " "));
  if (!file.members_without_code.empty()) {
    row("no " + file.judged_for + " in", first_names(file.members_without_code, page.style()));
  }
  label = "not read";
  for (const UnreadPart& part : file.unread) {
    row(label, path::name_in_archive(part.path, file.path) + ": " + part.reason);
    label = "";
  }
  const std::string name = file.judged_for.empty() ? "verdict" : "on " + file.judged_for;
  page.status_line(mark_for(file), name, 13, file.reason);
}

}  // namespace

std::string files_as_text(const std::vector<InspectedFile>& files, const TextStyle& style) {
  Page page(style);
  for (const InspectedFile& file : files) write_file(page, file);
  return page.text();
}

}  // namespace doctor::output
