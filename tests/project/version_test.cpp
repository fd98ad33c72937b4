#include <filesystem>

#include "os/files.hpp"
#include "support/support.hpp"

namespace doctor::testing {
namespace {

/// The versions in the names of images and packages, as in cuda-doctor:1.2.3.
Strings versions_named_in(const std::string& text) {
  Strings versions;
  for (const char* start : {"cuda-doctor:", "cuda-doctor-", "cuda_doctor-"}) {
    for (std::string_view rest = after(text, start); !rest.empty(); rest = after(rest, start)) {
      std::string_view version = rest.substr(0, rest.find_first_not_of("0123456789."));
      if (version.ends_with('.')) version.remove_suffix(1);
      if (contains(version, ".")) versions.emplace_back(version);
    }
  }
  return versions;
}

TEST_CASE("the recipe, the manifests and the docs name the version that is built") {
  CHECK_CONTAINS(file_text(source_path("packaging/conda/recipe.yaml")),
                 "  version: " DOCTOR_VERSION "\n");
  Strings files{source_path("README.md")};
  for (const char* folder : {"docs", "packaging"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path(folder))) {
      if (entry.is_regular_file()) files.push_back(entry.path());
    }
  }
  int names = 0;
  for (const std::string& file : files) {
    for (const std::string& version : versions_named_in(file_text(file))) {
      CHECK_MESSAGE(version == DOCTOR_VERSION, file);
      ++names;
    }
  }
  CHECK(names > 0);
}

TEST_CASE("the changelog has this version, and ./dev freeze has saved each release in it") {
  const std::string changelog = file_text(source_path("CHANGELOG.md"));
  CHECK_CONTAINS(changelog, "\n## " DOCTOR_VERSION);
  for (const auto line : lines_of(changelog)) {
    if (!line.starts_with("## ") || line == "## Unreleased") continue;
    const std::string folder = "tests/scenarios/release-" + words_of(line).at(1);
    CHECK_MESSAGE(os::real_files().exists(source_path(folder + "/commands.json")), folder);
  }
}

}  // namespace
}  // namespace doctor::testing
