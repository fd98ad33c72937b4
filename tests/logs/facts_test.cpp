#include "logs/samples.hpp"
#include "output/exit_code.hpp"
#include "support/support.hpp"

// What a log tells of its machine, and the verdicts and fixes that follow from it.
namespace doctor::testing {
namespace {

std::string collect_env(const std::string& torch, const std::string& cuda, const std::string& gpu,
                        const std::string& driver, const std::string& works) {
  return formatted(
      "Collecting environment information...\nPyTorch version: {}\n"
      "CUDA used to build PyTorch: {}\nOS: Ubuntu 24.04.1 LTS (x86_64)\n"
      "Python version: 3.12.3 (main)\nIs CUDA available: {}\n"
      "GPU models and configuration: GPU 0: {}\nNvidia driver version: {}\n",
      torch, cuda, works, gpu, driver);
}

std::string first_finding(const std::string& log) {
  return all_text(explained(log).findings.at(0));
}

TEST_CASE("a dump without an error line gets its cause from the checks") {
  const std::map<std::string, std::string> causes{
      {collect_env("2.8.0+cu128", "12.8", "NVIDIA L4", "570.86.15", "True"), "none"},
      {collect_env("2.8.0+cpu", "None", "NVIDIA L4", "570.86.15", "False"), "framework-cpu-build"},
      {collect_env("2.9.0+cu130", "13.0", "NVIDIA L4", "550.54.15", "False"), "driver-too-old"},
      {collect_env("2.6.0+cu124", "12.4", "NVIDIA GeForce RTX 5080", "575.57.08", "True"),
       "no-kernel-image"},
      {"Package      Version\n-----------  ------\ncupy-cuda11x 13.3.0\ncupy-cuda12x 13.3.0\n",
       "framework-packages-conflict"},
      {"# packages in environment at /opt/conda:\n"
       "torch          2.6.0+cu124    pypi_0    pypi\n"
       "torchvision    0.21.0+cu118   pypi_0    pypi\n",
       "framework-packages-conflict"},
      {"__CUDA Information__\nCUDA Driver Version       : 11.4\nCUDA Runtime Version      : 12.2\n"
       "id 0    b'Tesla T4'      [SUPPORTED]\n",
       "driver-too-old"}};
  for (const auto& each : causes) CHECK_MESSAGE(first_cause(each.first) == each.second, each.first);
}

TEST_CASE("a dump that says CUDA does not work, and shows no reason, is no pass") {
  const Report report =
      explained(collect_env("2.8.0+cu128", "12.8", "NVIDIA L4", "570.86.15", "False"));
  CHECK(output::exit_code_of(report) == output::exit_no_verdict);
}

TEST_CASE("the wheel in a fix fits the log's GPU and driver") {
  const auto fix_for = [](const std::string& gpu, const std::string& driver) {
    return first_finding(collect_env("2.8.0+cpu", "None", gpu, driver, "False"));
  };
  CHECK_CONTAINS(fix_for("Tesla T4", "470.256.02"), "/cu118");
  CHECK_CONTAINS(fix_for("Tesla P100-PCIE-16GB", "580.65.06"), "/cu126");
  CHECK_CONTAINS(fix_for("NVIDIA GeForce RTX 5080", "580.65.06"), "/cu129");
}

TEST_CASE("a fix fits the log's Python, shell, board and GPU") {
  const std::string error = "\nAssertionError: Torch not compiled with CUDA enabled\n";
  CHECK_CONTAINS(first_finding(R"(File "C:\Python38\lib\site-packages\torch\a.py")" + error),
                 R"(C:\Python38\python.exe -m pip install torch==2.4.1+cu124)");
  const std::string on_jetson = first_finding("# R36 (release), REVISION: 4.3" + error);
  CHECK_CONTAINS(on_jetson, "JetPack");
  CHECK_LACKS(on_jetson, "--index-url");
  const std::string too_old = "nvcc fatal   : Unsupported gpu architecture 'compute_70'\n";
  CHECK_CONTAINS(first_finding("GPU 0: Tesla V100-PCIE-16GB\n" + too_old), "an older toolkit");
  CHECK_CONTAINS(first_finding("GPU 0: NVIDIA L4\n" + too_old), "Remove compute_70");
}

TEST_CASE("a dump without a driver gets the usual build, and says that it is a guess") {
  const std::string fix = first_finding(
      "Package  Version\n-------  -----\nonnxruntime 1.19.2\nonnxruntime-gpu 1.19.2\n");
  CHECK_CONTAINS(fix, "install onnxruntime-gpu==1.19.2 ");
  CHECK_CONTAINS(fix, "does not show the driver");
}

TEST_CASE("a line without a time does not take that of another host's line") {
  const Report report = explained(
      "node1: [rank0]:[E1201 10:10:05.000 a.cpp:6] Watchdog caught collective operation timeout\n"
      "node2: [rank9]:[E1201 10:00:01.000 a.cpp:9] CUDA error: uncorrectable ECC error "
      "encountered\n"
      "node1: [rank1]: NCCL error in: a.hpp:268, remote process exited or there was a network "
      "error");
  const auto failures = report.log.value().failures;
  REQUIRE(failures.size() == 3);
  CHECK(failures[0].time == "10:00:01.000");
  CHECK(failures[2].time.empty());
}

TEST_CASE("an error's words in the name of a test that passed are no error") {
  CHECK(
      explained("test_gpu.py::test_raises[CUDA driver is a stub library] PASSED").findings.empty());
}

TEST_CASE("a fix uses the interpreter of the traceback, and says which fact it lacks") {
  const std::string error = "\nAssertionError: Torch not compiled with CUDA enabled\n";
  const std::string on_linux = first_finding(
      R"(  File "/srv/e/lib/python3.12/site-packages/torch/cuda/__init__.py", line 3)" + error);
  CHECK_CONTAINS(on_linux, "/srv/e/bin/python -m pip install");
  CHECK_CONTAINS(on_linux, "does not show the driver");
  CHECK_CONTAINS(
      first_finding(R"(  File "D:\ai\venv\Lib\site-packages\torch\cuda\__init__.py", line 3)" +
                    error),
      R"(D:\ai\venv\Scripts\python.exe)");
}

TEST_CASE("a Mac's dump is never told to install a CUDA build") {
  const std::string finding = first_finding(
      "PyTorch version: 2.8.0\nCUDA used to build PyTorch: None\nOS: macOS 15.1 (arm64)\n"
      "Is CUDA available: False\n");
  CHECK_CONTAINS(finding, "Mac");
  CHECK_LACKS(finding, "pip");
}

TEST_CASE("an unknown failure is quoted, with what to do next") {
  const Report report = explained("step 1\nsolver: error: the GPU back end gave up\nbye\n");
  CHECK(output::exit_code_of(report) == output::exit_no_verdict);
  CHECK_CONTAINS(remarks_of(report), "line 2: solver: error: the GPU back end gave up");
  CHECK_CONTAINS(remarks_of(report), "cuda-doctor run --");
}

TEST_CASE("a full GPU explains the failures that follow, but not one long before") {
  const std::string unknown = "solver: error: the GPU back end gave up\n";
  const std::string full = "CUDA out of memory\n";
  std::string steps;
  for (int step = 0; step < 500; ++step) steps += formatted("step {}\n", step);
  CHECK(output::exit_code_of(explained(full + steps + unknown)) == output::exit_ok);
  CHECK(output::exit_code_of(explained(unknown + steps + full)) == output::exit_no_verdict);
}

TEST_CASE("PyCUDA's bare compile error on Windows has two candidates") {
  const Report report = explained(R"(CompileError: nvcc compilation of C:\Temp\kernel.cu failed)");
  CHECK(output::exit_code_of(report) == output::exit_broken);
  REQUIRE(report.findings.size() >= 2);
  CHECK(report.findings[0].cause == "host-compiler-missing");
  CHECK_CONTAINS(all_text(report.findings[0]), "cl.exe");
  CHECK(report.findings[1].cause == "bitness-mismatch");
  CHECK_CONTAINS(all_text(report.findings[1]), "x64");
}

TEST_CASE("an extension that was never linked to the driver is one fault") {
  const Report report = explained(
      "/usr/bin/ld: cannot find -lcuda\n"
      "ImportError: /e/lib/python3.9/site-packages/pycuda/_driver.so: undefined symbol: "
      "cuMemAllocPitch_v2\n");
  REQUIRE(faults(report) == "driver-link-library-missing");
  CHECK_CONTAINS(join(report.findings[0].evidence, "\n"), "cuMemAllocPitch_v2");
}

}  // namespace
}  // namespace doctor::testing
