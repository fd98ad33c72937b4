#include "knowledge/packages.hpp"

#include "knowledge/builds.hpp"
#include "knowledge/data_files.hpp"
#include "support/support.hpp"
#include "util/error.hpp"

namespace doctor::testing {
namespace {

using knowledge::PackageFile;
using knowledge::PackageValues;

PackageValues values_named(const Strings& names) {
  PackageValues values;
  for (const std::string& name : names) values[name] = "1";
  return values;
}

void check_placeholders(const std::vector<Strings>& lists, const PackageValues& known) {
  for (const Strings& texts : lists) {
    for (const std::string& text : texts) CHECK_MESSAGE(knowledge::with_values(text, known), text);
  }
}

void check_condition(const knowledge::PackageCondition& when, const PackageValues& known) {
  Strings names = when.has;
  for (const auto& entry : when.at_least) names.push_back(entry.first);
  for (const auto& entry : when.below) names.push_back(entry.first);
  for (const std::string& name : names) CHECK_MESSAGE(known.contains(name), name);
}

void check_file_patterns(const Strings& patterns) {
  for (const std::string& pattern : patterns) {
    for (const std::string& part : split(pattern, '/')) {
      CHECK_MESSAGE(std::ranges::count(part, '*') <= 1, pattern);
    }
  }
}

TEST_CASE("each package file has its names, a source and a way to install it") {
  REQUIRE(knowledge::package_files().size() == knowledge::data_files("packages").size());
  REQUIRE(knowledge::package_files().size() >= 8);
  for (const PackageFile& file : knowledge::package_files()) {
    INFO(file.id);
    CHECK(!file.name.empty());
    CHECK(!file.sources.empty());
    CHECK(!file.distributions.empty());
    CHECK((!file.install.empty() || !knowledge::builds_in(file.id).empty()));
    CHECK(!file.module.empty());
    CHECK((file.exercise.empty() || !file.loaded_files.empty()));
    for (const knowledge::Exercise& exercise : file.exercise) {
      CHECK_CONTAINS(exercise.code, "def run(");
      CHECK_CONTAINS(exercise.code, "expect(");
      CHECK(exercise.signs.empty() == (&exercise == file.exercise.data()));
    }
    CHECK(file.shared_files.name.empty() == file.shared_files.distributions.empty());
    for (const std::string& name : file.distributions) {
      CHECK(name == replace_all(lowercase(name), "_", "-"));
      const auto claims_it = [&](const PackageFile& other) {
        return knowledge::fits_any(name, other.distributions);
      };
      CHECK(std::ranges::count_if(knowledge::package_files(), claims_it) == 1);
    }
  }
}

TEST_CASE("a package's files are found through known values only") {
  for (const PackageFile& file : knowledge::package_files()) {
    INFO(file.id);
    PackageValues known = values_named(
        {"version", "installer", "python_tag", "prefix", "home", "cache_home", "gpu_code"});
    knowledge::set_cuda(known, {13, 0}, "torch_");
    for (const auto& entry : file.values) {
      const knowledge::ValueSource& source = entry.second;
      INFO(entry.first);
      CHECK((source.file.empty() || source.distribution.empty()));
      check_placeholders({{source.file}}, known);
      if ((source.file + source.variable).empty() || !source.capture.empty()) {
        CHECK_CONTAINS(source.capture, "(");
      }
      CHECK_NOTHROW(knowledge::captured("text", source.capture));
      known[entry.first] = "1";
    }
    check_condition({.has = file.gpu_build_has}, known);
    knowledge::set_cuda(known, {13, 0});
    check_placeholders({{file.extension}}, known);
    if (!file.extension.empty()) known["extension"] = "1";

    Strings patterns = file.code_files;
    append(patterns, file.required_files);
    for (const knowledge::LoadStep& step : file.load) {
      check_condition(step.when, known);
      check_placeholders({step.opens}, known);
      append(patterns, step.files);
    }
    append(patterns, file.optional_files);
    for (const knowledge::CudaVariant& variant : file.per_cuda) {
      check_condition(variant.when, known);
      patterns.push_back(variant.file);
    }
    for (const knowledge::GpuFloor& floor : file.oldest_sm) check_condition(floor.when, known);
    if (file.extensions) {
      append(patterns, file.extensions->libraries);
      append(patterns, file.extensions->cached);
      for (const auto& module : file.extensions->modules) patterns.push_back(module.file);
    }
    if (file.kernel_cache) patterns.push_back(file.kernel_cache->folder);
    check_placeholders({patterns, file.library_hints, file.libraries_in, {file.module}}, known);
    check_file_patterns(patterns);
  }
}

TEST_CASE("a package's install recipes use known values only") {
  for (const PackageFile& file : knowledge::package_files()) {
    INFO(file.id);
    for (const knowledge::InstallRecipe& recipe : file.install) {
      const Strings names{"version", "installer", "cuda_major"};
      CHECK(!recipe.specs.empty());
      check_condition(recipe.when, values_named(names));
      check_placeholders({recipe.specs, {recipe.text}}, values_named(names));
    }
  }
}

TEST_CASE("the page on package files names every key") {
  const std::string page = file_text(source_path("docs/packages.md"));
  const auto check_keys = [&](const auto& table) {
    for_each_field(table, [&](const std::string& key, const auto&) {
      CHECK_MESSAGE((contains(page, "`" + key + "`") || contains(page, "[" + key + "]")), key);
    });
  };
  std::apply(
      [&](const auto&... tables) { (check_keys(tables), ...); },
      std::tuple<PackageFile, knowledge::Companion, knowledge::ValueSource, knowledge::LoadStep,
                 knowledge::Extensions, knowledge::KernelCache, knowledge::InstallRecipe,
                 knowledge::Exercise, knowledge::PackageCondition, knowledge::Build>());
}

TEST_CASE("a mistake in a package file is refused with its line") {
  CHECK_THROWS_WITH_AS(knowledge::read_package_file("new", "name = 'New'\nextention = 'a.so'"),
                       "can't read new: line 2: unknown key 'extention'; did you mean extension?",
                       InputError);
}

TEST_CASE("patterns, values and conditions in package files") {
  CHECK(knowledge::fits_pattern("jax-cuda12-plugin", "jax-cuda*-plugin"));
  CHECK(!knowledge::fits_pattern("jax-cuda12-pjrt", "jax-cuda*-plugin"));
  CHECK(!knowledge::fits_pattern("aba", "ab*ba"));
  CHECK(!knowledge::fits_pattern("jaxlib", "jax"));

  const PackageValues values{{"cuda", "12.4"}, {"odd", "{cuda}"}};
  CHECK(knowledge::with_values("a{odd}b{cuda}", values) == "a{cuda}b12.4");
  CHECK(knowledge::each_with_values({"{cudnn}", "{cuda}"}, values) == Strings{"12.4"});
  CHECK(knowledge::PackageCondition{.at_least = {{"cuda", {12, 4}}}}.holds(values));
  CHECK(!knowledge::PackageCondition{.below = {{"cuda", {12, 4}}}}.holds(values));
  CHECK(!knowledge::PackageCondition{.below = {{"cudnn", {9, 0}}}}.holds(values));
  CHECK(!knowledge::PackageCondition{.installer = "conda"}.holds(values));
}

}  // namespace
}  // namespace doctor::testing
