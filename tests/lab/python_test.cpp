#include "os/files.hpp"
#include "support/support.hpp"
#include "util/path.hpp"

namespace doctor::testing {
namespace {

/// A twin of a lab environment to break: a venv of its interpreter, with links to its packages.
class Twin {
 public:
  explicit Twin(const std::string& name) {
    const std::string script = formatted(
        "{0}/bin/python -m venv --without-pip {1} && cp -rs $(ls -d "
        "{0}/lib/python3.*/site-packages | tail -n 1)/. {1}/lib/python3.*/site-packages",
        lab_path(name), dir.path());
    REQUIRE(run_in_bash(script, {{"PATH", "/usr/bin"}}).code == 0);
    site = os::real_files().matching(dir.path(), "lib/python3.*/site-packages").at(0);
    variables = fake_gpu() +
                Variables{{"PATH", dir.path() + "/bin:/usr/bin"}, {"HOME", dir.folder("home")}};
  }

  void change(const std::string& commands) const {
    REQUIRE(run_in_bash("cd " + site + " && " + commands, {{"PATH", "/usr/bin"}}).code == 0);
  }
  Report check() const { return checked({"--only", "python"}, variables); }

  TempDir dir;
  std::string site;
  Variables variables;
};

TEST_CASE("PyCUDA from conda-forge") {
  Twin env("pycuda");
  const std::string toolkit = real_toolkit();
  const std::string driver = lab_path("driver-575/cuda-compat");
  // Its symbols are held against a real driver library, which must not see the real /dev.
  env.variables["LD_LIBRARY_PATH"] = driver + ":" + lab_path("pycuda/lib");
  const Strings options{"--only",
                        "python.packages,python.bindings,python.libraries,python.toolkit"};

  const auto check = [&] {
    Strings command{program_path("bwrap"),
                    "--bind",
                    "/",
                    "/",
                    "--dev",
                    "/dev",
                    "--unshare-user",
                    "--uid",
                    "1000",
                    build_path("cuda-doctor"),
                    "--json",
                    "--no-redact"};
    append(command, options);
    return run_program(command, env.variables).report();
  };
  const Strings sandbox{program_path("bwrap"), "--bind", "/", "/", "--unshare-user", "/bin/true"};
  if (run_program(sandbox).code != 0) skip("needs user namespaces");
  env.variables["CUDA_HOME"] = toolkit;
  const Report without_nvcc = check();
  REQUIRE(faults(without_nvcc) == "nvcc-not-found");
  REQUIRE(without_nvcc.findings[0].fixes.at(0).verified);
  env.variables["PATH"] = without_nvcc.findings[0].fixes[0].environment.at("PATH").value();
  CHECK(faults(check()).empty());

  env.change("mv pytools hidden");
  CHECK(faults(check()) == "python-module-missing");
  env.change("mv hidden pytools");
  env.dir.file("home/.cache/pycuda/compiler-cache-v1/0.cubin", "");
  CHECK(faults(check()) == "stale-cache");
  env.change("rm -r ../../../home/.cache");

  env.variables["LD_LIBRARY_PATH"] =
      build_path("tests/fakes/driver") + ":" + lab_path("pycuda/lib");
  CHECK(faults(check()) == "driver-symbol-missing");

  env.variables["LD_LIBRARY_PATH"] = driver + ":" + lab_path("pycuda/lib");
  env.change("mv pycuda/_driver.* pycuda/_driver.cpython-39-x86_64-linux-gnu.so");
  CHECK(faults(check()) == "python-binding-mismatch");
}

TEST_CASE("two CuPy packages from PyPI") {
  const Twin env("cupy");
  // With NVRTC alone it compiles kernels, but multiplies no matrices.
  const Report partial = env.check();
  CHECK(partial.status == ReportStatus::warnings);
  CHECK_CONTAINS(all_text(partial.findings.at(0)), "cupy-cuda12x[ctk]");
  const std::string other = lab_path("cupy-other");
  env.change("cp -rsf " + other + "/lib/python3.*/site-packages/cupy* .");
  CHECK(faults(env.check()).starts_with("framework-packages-conflict"));
}

TEST_CASE("nothing is imported unless --import says so, and then a failure is diagnosed") {
  const TempDir dir;
  dir.folder("site/cupy_cuda12x-13.6.0.dist-info");
  dir.file(
      "site/cupy/__init__.py",
      "open('" + dir.path() + "/ran', 'w')\nimport ctypes\nctypes.CDLL('libcutensor.so.99')\n");
  const Variables variables = fake_gpu() + Variables{{"PYTHONPATH", dir.path() + "/site"}};
  CHECK(checked({"--only", "python"}, variables).status == ReportStatus::healthy);
  CHECK(!os::real_files().exists(dir.path() + "/ran"));
  CHECK(faults(checked({"--only", "python", "--import"}, variables)) == "library-not-found");
  dir.file("site/cupy/__init__.py", "import time\ntime.sleep(600)\n");
  CHECK(checked({"--only", "python", "--import", "--timeout", "3"}, variables).status ==
        ReportStatus::incomplete);
  CHECK(!os::real_files().exists(dir.path() + "/site/cupy/__pycache__"));
}

TEST_CASE("a CPU-only torch from conda-forge") {
  const std::string python = lab_path("torch-cpu/bin/python");
  const Report report = checked({"--only", "python", "--python", python}, fake_gpu());
  REQUIRE(faults(report) == "framework-cpu-build");
  CHECK_CONTAINS(all_text(report.findings[0]), "pytorch-gpu");
}

TEST_CASE("torch from PyPI, with its nvJitLink hidden by an older one") {
  const std::string python = lab_path("torch-cu12/bin/python");
  const std::string old = lab_path("old-libraries");
  const Strings options{"--only", "python", "--python", python};
  CHECK(faults(checked(options, fake_gpu())).empty());
  CHECK(faults(checked(options, fake_gpu() + Variables{{"FAKE_SM", "120"}})) == "no-kernel-image");
  const std::string folder =
      os::real_files().matching(old, "lib/python3.*/site-packages/nvidia/nvjitlink/lib").at(0);
  const Variables hidden =
      fake_gpu() + Variables{{"LD_LIBRARY_PATH", folder + ":" + build_path("tests/fakes/driver")}};
  CHECK_CONTAINS(run_program({python, "-B", "-c", "import torch"}, hidden).errors, "__nvJitLink");
  const Report report = checked(options, hidden);
  REQUIRE(faults(report) == "library-version-conflict");
  CHECK(checked_after_fixes(report, options, hidden).status == ReportStatus::healthy);
}

}  // namespace
}  // namespace doctor::testing
