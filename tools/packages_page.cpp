#include "knowledge/packages.hpp"
#include "tools/pages.hpp"
#include "util/format.hpp"

namespace doctor::manual {

std::string packages_page() {
  std::string page = formatted(
      "<!-- {} -->\n# Python packages\n\n"
      "Each has a [file](../packages.md) in `checks/data/packages`.\n\n"
      "| Package | ID | Distributions | Exercises |\n| --- | --- | --- | --- |\n",
      generated_notice);
  for (const knowledge::PackageFile& file : knowledge::package_files()) {
    Strings exercises;
    for (const knowledge::Exercise& each : file.exercise) exercises.push_back(each.name);
    page += formatted("| {} | `{}` | `{}` | `{}` |\n", file.name, file.id,
                      join(file.distributions, "`, `"), join(exercises, "`, `"));
  }
  return page;
}

}  // namespace doctor::manual
