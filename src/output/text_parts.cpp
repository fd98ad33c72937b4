#include "output/text.hpp"
#include "util/lists.hpp"

namespace doctor::output {
namespace {

CheckStatus mark_for(const InspectedFile& file) {
  if (file.verdict == CodeVerdict::none) return CheckStatus::fail;
  if (file.verdict == CodeVerdict::partial) return CheckStatus::warn;
  return file.verdict == CodeVerdict::native || file.verdict == CodeVerdict::jit
             ? CheckStatus::pass
             : CheckStatus::skip;
}

std::string with_counts(const InspectedFile& file, const Strings& targets) {
  const bool any_many =
      std::ranges::any_of(file.counts, [](const TargetCount& each) { return each.count > 1; });
  Strings parts;
  for (const TargetCount& each : file.counts) {
    if (has(targets, each.target))
      parts.push_back(any_many ? formatted("{}({})", each.target, each.count)
                               : std::string(each.target));
  }
  return parts.empty() ? "none" : join(parts, " ");
}

}  // namespace

std::string files_as_text(const std::vector<InspectedFile>& files, const TextStyle& style) {
  constexpr std::size_t value_column = 18;
  Page page(style);
  const auto row = [&](std::string_view label, const std::string& value) {
    page.paragraph(formatted("    {:<14}", label), Color::plain, value, value_column);
  };
  for (const InspectedFile& file : files) {
    page.gap();
    page.verbatim(formatted("{} ({})", file.path, file.format), 0, Color::bold);
    if (file.verdict != CodeVerdict::no_gpu_code) {
      row("machine code", with_counts(file, file.cubins));
      row("PTX",
          with_counts(file, file.ptx) +
              (file.ptx_versions.empty() ? "" : ", version " + join(file.ptx_versions, ", ")));
    }
    for (const NeededLibrary& library : file.libraries) {
      row(&library == file.libraries.data() ? "needs" : "",
          library.name + (library.path.empty() ? ": not found" : ": " + library.path));
    }
    if (file.libraries.empty() && !file.needs.empty()) row("needs", join(file.needs, " "));
    page.status_line(mark_for(file), file.judged_for.empty() ? "verdict" : "on " + file.judged_for,
                     13, file.reason);
  }
  return page.text();
}

std::string differences_as_text(const std::vector<Difference>& differences,
                                const TextStyle& style) {
  Page page(style);
  for (const Difference& difference : differences) {
    if (style.quiet) break;
    page.verbatim(difference.what + (difference.likely_culprit ? "  <- likely culprit" : ""), 0,
                  difference.likely_culprit ? Color::red : Color::bold);
    page.paragraph("  A: ", Color::plain, difference.a.empty() ? "(none)" : difference.a, 5);
    page.paragraph("  B: ", Color::plain, difference.b.empty() ? "(none)" : difference.b, 5);
  }
  page.gap();
  page.verbatim(differences.empty() ? "Nothing that matters differs."
                                    : counted(differences.size(), "difference") + ".",
                0, Color::bold);
  return page.text();
}

}  // namespace doctor::output
