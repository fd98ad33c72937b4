#include <filesystem>

#include "engine/selection.hpp"
#include "support/support.hpp"

namespace doctor::testing {
namespace {

// What each folder may include besides itself and util.
const std::map<std::string, Strings> allowed_includes{
    {"src/util", {}},
    {"src/os", {}},
    {"src/formats", {}},
    {"src/model", {}},
    {"src/knowledge", {"model"}},
    {"src/gpu", {"model/facts", "os", "knowledge"}},
    {"src/probes", {"model/facts", "os", "knowledge", "gpu", "formats"}},
    {"src/logs", {"model", "knowledge"}},
    {"checks", {"model", "knowledge", "logs"}},
    {"src/engine", {"model", "os", "knowledge", "checks", "probes"}},

    {"src/output", {"model", "knowledge"}},
    {"src/fleet", {"model", "os", "knowledge", "output"}},
    {"src/commands",
     {"model", "os", "knowledge", "checks", "gpu", "probes", "engine", "logs", "output", "fleet",
      "formats"}},
    {"tools", {"model", "os", "knowledge", "checks", "commands"}},
};

// The only places that may include these.
const std::map<std::string, Strings> confined_headers{
    {"<unistd", {"src/os/posix/"}},
    {"<sys/", {"src/os/posix/"}},
    {"<dlfcn", {"src/os/posix/"}},
    {"<windows.h", {"src/os/windows/"}},
    {"<boost/process", {"src/os/posix/spawn.cpp"}},
    {"<CLI/", {"src/commands/options.cpp"}},
    {"<rapidjson/reader", {"src/fleet/", "src/formats/notebook.cpp"}},
    {"<archive", {"src/formats/libarchive.hpp"}},
};

void check_includes(const std::string& path, const std::string& folder, Strings allowed) {
  INFO(path);
  append(allowed, {"util", path::name(folder)});
  const std::string text = file_text(path);
  const auto holds_file = [&](const std::string& place) { return contains(path, place); };
  for (const auto line : lines_of(text)) {
    INFO(std::string(line));
    const std::string_view header = after(line, "#include ");
    const auto holds_header = [&](const std::string& other) {
      return header.substr(1).starts_with(other + "/");
    };
    if (header.starts_with('"') && contains(header, "/")) {
      CHECK(std::ranges::any_of(allowed, holds_header));
    }
    for (const auto& [start, places] : confined_headers) {
      if (header.starts_with(start)) CHECK(std::ranges::any_of(places, holds_file));
    }
    if (folder == "checks") CHECK(!line.starts_with("#if"));
  }
}

TEST_CASE("folders include only what the architecture allows") {
  for (const auto& [folder, allowed] : allowed_includes) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path(folder))) {
      if (entry.path().string().ends_with("pp")) check_includes(entry.path(), folder, allowed);
    }
  }
  for (const auto& entry : std::filesystem::directory_iterator(source_path("src"))) {
    const std::string folder = "src/" + entry.path().filename().string();
    CHECK_MESSAGE((!entry.is_directory() || allowed_includes.contains(folder)), folder);
  }
}

TEST_CASE("the docs list every variable that a report can hold") {
  const std::string source = file_text(source_path("src/probes/machine/session.cpp"));
  const Strings names =
      words_of(replace_all(before(after(source, "recorded_variables ="), ";"), "\"", " "));
  REQUIRE(has(names, "PATH"));
  const std::string page = file_text(source_path("docs/privacy.md"));
  for (const std::string& name : names) CHECK_MESSAGE(contains(page, "`" + name + "`"), name);
}

TEST_CASE("the core checks keep their order") {
  Strings ids;
  for (const checks::Check& check : checks::all_checks()) {
    ids.emplace_back(check.id);
  }
  CHECK(join(ids, " ").starts_with(
      "gpu.present driver.library driver.init driver.toolkit-match device.attributes "
      "compiler.supported compiler.bitness toolkit.nvcc-on-path kernel.compile-nvrtc "
      "kernel.compile-nvcc kernel.run-ptx kernel.run-nvrtc kernel.run-nvcc"));
}

}  // namespace
}  // namespace doctor::testing
