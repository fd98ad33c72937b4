#include "checks/python_world.hpp"
#include "engine/assessment.hpp"
#include "output/report_json.hpp"

namespace doctor::testing {
namespace {

std::string summary_of_check(const Report& report, std::string_view id) {
  const auto* check = first_where(report.checks, [&](const auto& each) { return each.id == id; });
  REQUIRE(check != nullptr);
  return check->summary;
}

TEST_CASE("PyCUDA's verdict on nvcc does not erase torch's") {
  World world;
  install_package(world, "torch", "torch", "2.11.0+cu128", Version{12, 8});
  install_pycuda(world);
  const Report report = judged(world);
  REQUIRE(report.findings.size() == 1);
  CHECK(report.findings[0].cause == "framework-toolkit-mismatch");
  CHECK_CONTAINS(summary_of_check(report, "python.toolkit"), "PyCUDA compiles with");
}

TEST_CASE("two packages that lack the same library each get a finding, and one fix") {
  World world;
  install_torch(world).linkage.libraries = {{"libcurand.so.10", "libtorch_cuda.so"}};
  install_pycuda(world).linkage.libraries = {{"libcurand.so.10", "_driver.so"}};
  const Report report = judged(world);
  REQUIRE(faults(report) == "library-not-found library-not-found");
  CHECK_CONTAINS(report.findings[0].summary, "torch 2.11.0+cu130 needs libcurand");
  CHECK_CONTAINS(all_text(report.findings[0]), "pip install torch==2.11.0 && ");
  CHECK_CONTAINS(report.findings[1].summary, "pycuda 2025.1 needs libcurand");
  CHECK_CONTAINS(all_text(report.findings[1]), "--no-deps pycuda==2025.1");
  CHECK(report.findings[0].fixes.at(0).commands == report.findings[1].fixes.at(0).commands);
}

TEST_CASE("a fault says so where its Python is not the one on PATH") {
  World world;
  install_cpu_torch(world);
  CHECK_LACKS(all_text(judged(world).findings.at(0)), "was judged");
  world.edit<Interpreter>().chosen_by = ChosenBy::project;
  CHECK_CONTAINS(all_text(judged(world).findings.at(0)), "this project's, though not activated");
}

TEST_CASE("a package is judged on each GPU") {
  World world;
  world.no_toolkit();
  install_torch(world).code = {{{{.sm = 90}}, 444}};
  std::vector<Device>& devices = world.edit<DriverApi>().devices;
  for (const int sm : {70, 70, 120}) {
    Device device = devices.front();
    device.index = static_cast<int>(devices.size());
    device.pci = formatted("0000:0{}:00.0", device.index);
    device.sm = sm;
    devices.push_back(device);
  }
  const Report report = judged(world);
  REQUIRE(faults(report) == "no-kernel-image no-kernel-image");
  CHECK_CONTAINS(report.findings[0].summary, "sm_70");
  CHECK(!report.findings[0].is_about(devices[0].id()));
  CHECK(report.findings[0].is_about(devices[1].id()));
  CHECK(report.findings[0].is_about(devices[2].id()));
  CHECK_CONTAINS(report.findings[1].summary, "sm_120");
  CHECK(report.findings[1].is_about(devices[3].id()));
}

TEST_CASE("a package can run only where its build and the GPU are known") {
  World world;
  const auto support = [&] { return status_of(judged(world), "python.gpu-support"); };
  GpuPackage& cupy = install_package(world, "cupy", "cupy", "14.0", Version{13, 0});
  CHECK(support() == CheckStatus::pass);
  cupy.cuda.reset();
  CHECK(support() == CheckStatus::skip);

  install_torch(world);
  const std::string summary = summary_of_check(judged(world), "python.gpu-support");
  CHECK_CONTAINS(summary, "build (torch); not checked for cupy");
  world.edit<DriverApi>().devices[0].sm = 200;
  CHECK(support() == CheckStatus::skip);
  world.edit<DriverApi>().devices[0].sm = 0;
  CHECK(support() == CheckStatus::error);
  world.edit<DriverApi>().devices.clear();
  CHECK(support() == CheckStatus::skip);
}

TEST_CASE("a package's file that can't be read is neither fine nor broken") {
  World linked("healthy-python");
  linked.edit<PythonPackages>().gpu_packages[0].linkage.unread = {"/closed/libcudnn.so.9"};
  World own("healthy-python");
  own.edit<PythonPackages>().gpu_packages[0].unread = {"/closed/version.py"};
  for (const World& world : {linked, own}) {
    const Report report = judged(world);
    CHECK(report.status == ReportStatus::incomplete);
    CHECK(faults(report).empty());
    CHECK_CONTAINS(summary_of_check(report, "python.libraries"), "torch: /closed/");
  }
}

TEST_CASE("a folder that can't be listed is not said to hold no package") {
  World world("healthy-python");
  world.edit<PythonPackages>() = {.unread = {"/closed"}};
  const Report report = judged(world);
  CHECK(faults(report).empty());
  CHECK(status_of(report, "python.packages") == CheckStatus::error);
}

TEST_CASE("what was left out of a cache is counted") {
  World world;
  GpuPackage& pycuda = install_pycuda(world);
  pycuda.cache_folder = "/c";
  pycuda.unexamined_cache_files = 17;
  CHECK_CONTAINS(summary_of_check(judged(world), "python.bindings"), "17 of the files in /c");
}

TEST_CASE("an import that gave no result does not pass") {
  World world;
  install_torch(world);
  world.edit<PythonImports>().runs = {{.framework = "torch"}};
  CHECK(status_of(judged(world), "python.import") == CheckStatus::error);
}

TEST_CASE("a saved package that has no file here is judged by the general rules") {
  World world;
  GpuPackage& package = install_package(world, "later", "later-cu14", "1.0", Version{14, 0});
  package.linkage.libraries = {{"libcublas.so.14", "later.so"}};
  package.missing_modules = {"helper"};
  const std::string saved = output::report_to_json(judged(world));
  const Report report = engine::assess(output::report_from_json(saved).record);
  CHECK(report.record.facts.get<PythonPackages>()->gpu_packages.at(0).framework == "later");
  std::string text;
  for (const Finding& finding : report.findings) text += all_text(finding);
  CHECK_CONTAINS(text, "the driver is too old for later-cu14 1.0");
  CHECK_CONTAINS(text, "pip install later-cu13 helper");
  // The libraries of a build that can't run are not worth a fix.
  CHECK_LACKS(text, "libcublas");
}

}  // namespace
}  // namespace doctor::testing
