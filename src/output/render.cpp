#include "output/render.hpp"

#include "output/markdown.hpp"
#include "output/monitoring.hpp"
#include "output/report_json.hpp"
#include "output/text.hpp"

namespace doctor::output {

std::string render(const Report& report, Format format, const TextStyle& style) {
  switch (format) {
    case Format::json: return report_to_json(report);
    case Format::markdown: return style.brief ? as_short_markdown(report) : as_markdown(report);
    case Format::nagios: return as_nagios(report);
    case Format::npd: return as_npd(report);
    case Format::prometheus: return as_prometheus(report);
    case Format::junit: return as_junit(report);
    default: return as_text(report, style);
  }
}

}  // namespace doctor::output
