#include "checks/install/install_fixes.hpp"
#include "checks/python_world.hpp"
#include "os/files.hpp"
#include "probes/python/exercises.hpp"
#include "probes/python/packages.hpp"

/// Package files against made-up folders of packages.
namespace doctor::testing {
namespace {

class MadeUpSite {
 public:
  MadeUpSite() {
    world.edit<Interpreter>() = {.path = "/env/python",
                                 .query = {.succeeded = true},
                                 .version = {3, 12},
                                 .module_folders = {dir.path()}};
  }

  /// Runs the probe, and gives its facts to the world.
  const PythonPackages& read(knowledge::PackageFiles known = knowledge::package_files()) {
    const probes::Context context{
        os::real_files(), {{{"HOME", dir.path()}}}, Deadline(Milliseconds(60000))};
    return world.edit<PythonPackages>() = probes::find_packages(
               context, *world.facts.get<Platform>(), *world.facts.get<Interpreter>(), {}, known);
  }

  TempDir dir;
  World world;
};

// docs/packages.md opens with a whole package file.
knowledge::PackageFile example_package() {
  const std::string page = file_text(source_path("docs/packages.md"));
  return knowledge::read_package_file("gridkit", before(after(page, "```toml\n"), "```"));
}

TEST_CASE("a package that only a TOML text describes is found, judged and given a fix") {
  const std::vector known{example_package()};
  MadeUpSite site;
  site.world.no_toolkit();
  site.dir.folder("gridkit-1.4.dist-info");
  site.dir.file("gridkit/_build.py", "CUDA = None\n");
  site.read(known);
  CHECK(faults(judged(site.world)) == "framework-cpu-build");

  site.dir.file("gridkit/_build.py", "CUDA = '14.0'\n");
  site.dir.file("gridkit/_core.so", file_text(build_path("tests/fakes/driver/libcuda.so.1")));
  const GpuPackage package = site.read(known).gpu_packages.at(0);
  const Report report = judged(site.world);
  REQUIRE(faults(report) == "driver-too-old");
  CHECK(package.linkage.libraries.back().name == "libnvrtc.so.14");

  const auto facts = Parameter<checks::PythonFacts>::from(site.world.facts);
  CHECK(
      join(checks::install_fitting_build(facts, package.distribution.name, known).commands, "; ") ==
      "/env/python -m pip install gridkit-cu13 && "
      "/env/python -m pip uninstall -y gridkit gridkit-cu13 && "
      "/env/python -m pip install gridkit-cu13");
}

TEST_CASE("the exercise of a package that only a TOML text describes is run and compared") {
  const knowledge::PackageFile file = example_package();
  const TempDir dir;
  const std::string script = dir.file("exercise.py", probes::exercise_script(file.exercise.at(0)));
  const auto run_with = [&](const std::string& operation, const std::string& device) {
    dir.file("gridkit.py",
             formatted("import types\n"
                       "def multiply(a, b, device):\n"
                       "    values = [x {} y for x, y in zip(a, b)]\n"
                       "    return types.SimpleNamespace(values=values, device='{}')\n",
                       operation, device));
    return run_program({program_path("python3"), "-B", script, file.module, "run"}).output;
  };
  CHECK_CONTAINS(run_with("*", "cuda"), "\"kernel_right\":true");
  CHECK_CONTAINS(run_with("*", "cpu"), "a kernel ran on the CPU");
  CHECK_CONTAINS(run_with("+", "cuda"), "\"kernel_wrong\":true");
}

TEST_CASE("each package's exercise is Python that compiles") {
  const TempDir dir;
  Strings command{program_path("python3"), "-m", "py_compile"};
  for (const knowledge::PackageFile& file : knowledge::package_files()) {
    for (const knowledge::Exercise& each : file.exercise) {
      command.push_back(dir.file(file.id + each.name + ".py", probes::exercise_script(each)));
    }
  }
  const Outcome outcome = run_program(command);
  CHECK_MESSAGE(outcome.code == 0, outcome.errors);
}

TEST_CASE("each package's build and CUDA version are read from its own files") {
  struct Build {
    Strings distributions;
    std::string file;
    std::string text;
    std::string expected;
  };
  const std::string build_info = "tensorflow/python/platform/build_info.py";
  const std::vector<Build> builds{
      {{"torch-2.5.1"}, "torch/version.py", "cuda: Optional[str] = '12.4'\n", "12.4"},
      {{"torch-2.5.1"}, "torch/version.py", "cuda = None\ngit_version = '1a'\n", "CPU"},
      {{"cupy_cuda12x-13.6"}, "", "", "12.0"},
      {{"cupy_cuda118-10.6"}, "", "", "11.0"},
      {{"jax-0.7", "jax_cuda13_plugin-0.7"}, "", "", "13.0"},
      {{"jax-0.4", "jaxlib-0.4+cuda12.cudnn89"}, "", "", "GPU"},
      {{"jax-0.7", "jaxlib-0.7"}, "", "", "CPU"},
      {{"tensorflow-2.18"},
       build_info,
       "[('cuda_version', '12.5.1'), ('is_cuda_build', True)]",
       "12.5"},
      {{"tensorflow-2.20"},
       build_info,
       R"({"cuda_version": "12.5", "is_cuda_build": False})",
       "CPU"},
      {{"tensorflow-2.10"},
       build_info,
       "[('cuda_version', '64_112'), ('is_cuda_build', True)]",
       "GPU"},
      {{"onnxruntime_gpu-1.20"}, "", "", "GPU"},
      {{"onnxruntime-1.20"}, "", "", "CPU"},
  };
  for (const Build& build : builds) {
    INFO(build.distributions.back(), " ", build.text);
    MadeUpSite site;
    for (const std::string& name : build.distributions) site.dir.folder(name + ".dist-info");
    if (!build.file.empty()) site.dir.file(build.file, build.text);
    const GpuPackage package = site.read().gpu_packages.at(0);
    std::string kind = package.gpu_build ? "GPU" : "CPU";
    if (package.cuda) kind = package.cuda->str();
    CHECK(kind == build.expected);
  }
}

// A loop of links can't be read even by root.
TEST_CASE("what can't be read is not recorded as absent") {
  MadeUpSite site;
  site.dir.folder("torch-2.5.1.dist-info");
  site.dir.folder("pycuda-2025.1.dist-info");
  const std::string version = site.dir.link("torch/version.py", "version.py");
  site.dir.link("pycuda", "pycuda");
  site.dir.link(".cache", ".cache");
  site.world.edit<Interpreter>().module_folders.push_back(site.dir.link("closed", "closed"));

  const PythonPackages packages = site.read();
  CHECK(packages.unread == Strings{site.dir.path() + "/closed"});
  CHECK(packages.gpu_packages.at(0).unread == Strings{version});
  CHECK(packages.gpu_packages.at(1).unread_caches.size() == 1);
  const Report report = judged(site.world);
  CHECK(faults(report).empty());
  CHECK(report.status == ReportStatus::incomplete);
}

TEST_CASE("the cached kernels that are not examined are counted") {
  MadeUpSite site;
  site.dir.folder("pycuda-2025.1.dist-info");
  for (int i = 0; i < 2003; ++i) {
    site.dir.file(formatted(".cache/pycuda/compiler-cache-v1/{}.cubin", i), "");
  }
  const GpuPackage pycuda = site.read().gpu_packages.at(0);
  CHECK(pycuda.damaged_cache_files.size() == 2000);
  CHECK(pycuda.unexamined_cache_files == 3);
}

}  // namespace
}  // namespace doctor::testing
