#include "output/format.hpp"

#include <utility>

namespace doctor::output {

Format format_of_file(std::string_view path) {
  constexpr std::pair<std::string_view, Format> extensions[] = {
      {".json", Format::json},       {".md", Format::markdown}, {".markdown", Format::markdown},
      {".prom", Format::prometheus}, {".xml", Format::junit},   {".html", Format::html},
      {".csv", Format::csv}};
  for (const auto& [extension, format] : extensions) {
    if (lowercase(path).ends_with(extension)) return format;
  }
  return Format::text;
}

}  // namespace doctor::output
