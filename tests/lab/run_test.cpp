#include "os/files.hpp"
#include "support/support.hpp"

/// Real programs and the real loader, under `run`. The driver is the fake.
namespace doctor::testing {
namespace {

std::string compiled(const TempDir& dir, const std::string& name, const std::string& source,
                     const Strings& options) {
  std::string output = dir.file(name, "");
  Strings command{program_path("gcc"), "-x", "c", "-", "-o", output};
  append(command, options);
  REQUIRE(run_program(command, {{"PATH", "/usr/bin"}}, source).code == 0);
  return output;
}

// Like the CUDA runtime, it says "insufficient" whatever cuInit returned.
constexpr const char* opens_driver = R"(
#include <dlfcn.h>
#include <stdio.h>
int main(void) {
  int (*init)(int) = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuInit");
  if (init && init(0) == 0) return 0;
  puts("CUDA error 35: CUDA driver version is insufficient for CUDA runtime version");
  return 1;
})";

TEST_CASE("a stub on the program's own search path, which check can't see") {
  const TempDir dir;
  const std::string stubs = dir.link("stubs", build_path("tests/fakes/stubs"));
  const std::string program =
      compiled(dir, "app", opens_driver, {"-Wl,--disable-new-dtags,-rpath,$ORIGIN/stubs"});
  CHECK(checked({"--quick"}, fake_gpu()).status == ReportStatus::healthy);
  const Report once = watched({"--quick", program}, fake_gpu());
  REQUIRE(faults(once) == "driver-stub-loaded");
  CHECK_CONTAINS(all_text(once.findings[0]), "the RPATH of " + program);
  CHECK(!once.findings[0].fixes.at(0).verified);
  CHECK(has(once.command->libraries, stubs + "/libcuda.so.1"));
  const Report proven = watched({"--quick", "--retry", program}, fake_gpu());
  REQUIRE(faults(proven) == "driver-stub-loaded");
  CHECK(proven.findings[0].fixes.at(0).proof == "the command then succeeds");
}

TEST_CASE("an 803 that the program reports as 35") {
  const TempDir dir;
  compiled(dir, "compat/libcuda.so.1", R"(
#include <stdio.h>
#include <stdlib.h>
int cuInit(int flags) {
  FILE* log = fopen(getenv("CUDA_LOG_FILE"), "a");
  fputs("[1][2][CUDA][E] Returning 803 (CUDA_ERROR_SYSTEM_DRIVER_MISMATCH) from cuInit\n", log);
  return 803;
})",
           {"-shared", "-fPIC"});
  const std::string program =
      compiled(dir, "app", opens_driver, {"-Wl,--disable-new-dtags,-rpath,$ORIGIN/compat"});
  CHECK(faults(watched({"--quick", program}, fake_gpu())) == "driver-kernel-mismatch");
  const Variables own_log = fake_gpu() + Variables{{"CUDA_LOG_FILE", dir.file("own.log", "old\n")}};
  CHECK(faults(watched({"--quick", program}, own_log)) == "driver-kernel-mismatch");
  CHECK(file_text(dir.path() + "/own.log").starts_with("old\n[1]"));
}

TEST_CASE(
    "a program that hides the GPUs from itself, and an error that the machine does not share") {
  const TempDir dir;
  const std::string program = compiled(
      dir, "app",
      replace_all(opens_driver, "35: CUDA driver version is insufficient for CUDA runtime version",
                  "100: no CUDA-capable device is detected"),
      {});
  const Report hides = watched({"--quick", "env", "CUDA_VISIBLE_DEVICES=", program}, fake_gpu());
  REQUIRE(faults(hides) == "devices-hidden");
  CHECK_CONTAINS(hides.findings[0].summary, "from itself");
  const Report vague =
      watched({"--quick", "sh", "-c", "echo CUDA error: unknown error; exit 1"}, fake_gpu());
  CHECK(vague.findings.empty());
  CHECK(vague.status == ReportStatus::incomplete);
}

TEST_CASE("a failed build is joined with the test kernel's, and needs no GPU") {
  const TempDir dir;
  const Variables sound{{"PATH", real_toolkit() + "/bin:/usr/bin"}};
  const Strings build{"nvcc", "-c", dir.file("typo.cu", "int a = ;"), "-o", dir.path() + "/a.o"};
  CHECK(watched(build, sound).remarks->at(0).starts_with("not the installation"));
  dir.file("include/stdlib.h", "#error made for another compiler\n");
  const Report report = watched(build, sound + Variables{{"CPATH", dir.path() + "/include"}});
  REQUIRE(faults(report) == "setting-invalid");
  CHECK(report.findings[0].fixes.at(0).commands == Strings{"unset CPATH"});
}

TEST_CASE("to take the driver away is no fix, though the program then passes on the CPU") {
  const TempDir dir;
  const std::string program =
      compiled(dir, "app",
               "#include <dlfcn.h>\n"
               "int main(void) { return dlopen(\"libcuda.so.1\", RTLD_NOW) != 0; }",
               {});
  CHECK(watched({"--quick", "--retry", program}, fake_gpu()).findings.empty());
}

TEST_CASE("a second cuDNN counts only where the failure may be its doing") {
  const TempDir dir;
  Strings command{"--quick", program_path("python3"), "-c",
                  "import ctypes, sys; [ctypes.CDLL(x) for x in sys.argv[2:]]; exec(sys.argv[1])",
                  "exit('CUDNN_STATUS_EXECUTION_FAILED')"};
  for (const char* name : {"a/libcudnn.so.9", "b/libcudnn_graph.so.9"}) {
    command.push_back(compiled(dir, name, "", {"-shared"}));
  }
  const Report report = watched(command, fake_gpu());
  REQUIRE(faults(report) == "library-version-conflict");
  CHECK_CONTAINS(all_text(report.findings[0]), "b/libcudnn_graph.so.9");
  for (const char* harmless : {"pass", "1 / 0"}) {
    command[4] = harmless;
    CHECK(watched(command, fake_gpu()).findings.empty());
  }
}

/// A CuPy that computes with the real NumPy, and fails as the real one does on a bad cache folder.
class StandInCupy {
 public:
  StandInCupy() : python(lab_path("cupy/bin/python")) {
    dir.folder("site/cupy_cuda12x-13.6.0.dist-info");
    const std::string library =
        compiled(dir, "site/cupy_backends/cuda/api/runtime.so", "", {"-shared"});
    dir.file("site/cupy/__init__.py", formatted(R"(
import ctypes, os, numpy
ctypes.CDLL('{}')
cache = os.environ.get('CUPY_CACHE_DIR', os.path.expanduser('~/.cupy/kernel_cache'))
os.makedirs(cache, exist_ok=True)
open(cache + '/kernel', 'w').close()
class ndarray(numpy.ndarray):
    def get(self): return numpy.asarray(self)
    def sum(self): return asarray(self.get().sum())
def asarray(values):
    if 'SITE_TUNING' in os.environ: raise RuntimeError('CUDA is out of tune')
    return numpy.asarray(values).view(ndarray)
def RawKernel(source, name):
    return lambda grid, block, arguments: numpy.multiply(*arguments)
)",
                                                library));
    variables =
        fake_gpu() + Variables{{"PYTHONPATH", dir.path() + "/site"}, {"HOME", dir.folder("home")}};
  }

  Report imported(const Variables& more) const {
    return checked({"--only", "python.import", "--import", "--python", python}, variables + more);
  }
  Report ran(const std::string& code, const Variables& more = {}) const {
    return watched({"--skip", "kernel.compile-nvcc,kernel.run-nvcc", python, "-B", "-c",
                    "import cupy\n" + code},
                   variables + more);
  }

  TempDir dir;
  std::string python;
  Variables variables;
};

TEST_CASE("an exercise sees the user's settings, and writes to none of the user's caches") {
  const StandInCupy cupy;
  const std::string own_cache = cupy.dir.path() + "/home/own";
  for (const Variables& sound : {Variables{}, Variables{{"CUPY_CACHE_DIR", own_cache}}}) {
    CHECK(status_of(cupy.imported(sound), "python.import") == CheckStatus::pass);
  }
  const Report cache = cupy.imported({{"CUPY_CACHE_DIR", "/proc/cache"}});
  REQUIRE(cache.findings.size() == 1);
  CHECK(cache.findings[0].fixes.at(0).commands == Strings{"unset CUPY_CACHE_DIR"});
  CHECK(faults(cupy.imported({{"SITE_TUNING", "1"}})) == "setting-invalid");
  const Report kept = cupy.imported({{"SITE_TUNING", "1"}, {"CUDA_DOCTOR_KEEP", "SITE_*"}});
  REQUIRE(faults(kept) == "package-error-unknown");
  CHECK_LACKS(lowercase(all_text(kept.findings[0])), "reinstall");
  CHECK(os::real_files().list(cupy.dir.path() + "/home")->empty());
}

TEST_CASE("run joins a failure with the exercises of the package that was loaded") {
  const StandInCupy cupy;
  const Variables broken{{"SITE_TUNING", "1"}};
  const Report report = cupy.ran("cupy.asarray([1])", broken);
  REQUIRE(faults(report) == "setting-invalid");
  CHECK(report.findings[0].fixes.at(0).commands == Strings{"unset SITE_TUNING"});
  CHECK(report.command->runs == 1);
  // Neither that fault nor a missing driver is why this one fails.
  for (const Variables& machine : {broken, Variables{{"LD_LIBRARY_PATH", ""}}}) {
    for (const char* bug : {"{}['a']", "import json; json.loads('x')"}) {
      const Report own_bug = cupy.ran(bug, machine);
      CHECK(own_bug.findings.empty());
      CHECK(own_bug.remarks->at(0).starts_with("not the installation"));
    }
  }
}

TEST_CASE("a program that stays on the CPU gets a warning with the reason, beside a GPU only") {
  const StandInCupy cupy;
  const Report idle = cupy.ran("");
  CHECK(faults(idle) == "gpu-not-used");
  CHECK(idle.status == ReportStatus::warnings);
  CHECK(faults(cupy.ran("", {{"CUDA_VISIBLE_DEVICES", "7"}})) == "devices-hidden");
  CHECK(cupy.ran("", {{"LD_LIBRARY_PATH", ""}}).findings.empty());
}

}  // namespace
}  // namespace doctor::testing
