#include "knowledge/packages.hpp"
#include "tools/pages.hpp"
#include "util/format.hpp"

namespace doctor::manual {

std::string packages_page() {
  std::string page = formatted(
      "<!-- {} -->\n# Python packages\n\n"
      "Each has a [file](../packages.md) in `checks/data/packages`.\n\n"
      "| Package | ID | Distributions | `--import` imports |\n| --- | --- | --- | --- |\n",
      generated_notice);
  for (const knowledge::PackageFile& file : knowledge::package_files()) {
    page += formatted("| {} | `{}` | `{}` | `{}` |\n", file.name, file.id,
                      join(file.distributions, "`, `"), file.exercise.module);
  }
  return page;
}

}  // namespace doctor::manual
