#include "checks/check.hpp"
#include "logs/confirmation.hpp"
#include "logs/samples.hpp"
#include "support/support.hpp"

namespace doctor::testing {
namespace {

Report explained_on(const Report& machine, std::string_view log) {
  return logs::report_against(logs::rank(logs::match_groups_in(log)), machine);
}

Report machine_that_passes() {
  Report machine;
  for (const checks::Check& check : checks::all_checks()) {
    machine.checks.push_back({.id = std::string(check.id), .status = CheckStatus::pass});
  }
  return machine;
}

TEST_CASE("a cause outranks its consequences, wherever it stands") {
  const std::string cause = "NVRM: API mismatch: the client has the version 570.1\n";
  const std::string consequence = "RuntimeError: No CUDA GPUs are available\n";
  CHECK(faults(explained(cause + consequence)) == "driver-kernel-mismatch");
  CHECK(faults(explained(consequence + cause)) == "driver-kernel-mismatch");
}

TEST_CASE("separate faults are separate findings") {
  CHECK(faults(explained("sh: nvcc: not found\nlibcudnn.so.9: cannot open shared object file\n")) ==
        "nvcc-not-found library-not-found");
  CHECK(faults(explained(
            "NVRM: Xid (PCI:0000:01:00): 79, pid=1\nNVRM: Xid (PCI:0000:02:00): 48, pid=1\n")) ==
        "gpu-hardware-fault gpu-hardware-fault");
}

TEST_CASE("one extension or GPU does not hide another") {
  const Report files = explained(
      "ImportError: /a/one.so: undefined symbol: _ZN3c104cuda9SetDeviceEi\nImportError: /b/two.so: "
      "undefined symbol: _ZN2at4_ops5zeros4callE\n");
  CHECK(faults(files) == "python-binding-mismatch python-binding-mismatch");
  const Report gpus = explained(
      "NVRM: Xid (PCI:0000:3b:00): 79, pid=1, GPU has fallen off the bus.\nNVRM: Xid "
      "(PCI:0000:3c:00): 999, pid=2\n");
  CHECK(faults(gpus) == "gpu-hardware-fault");
  CHECK_CONTAINS(remarks_of(gpus), "0000:3c:00");
}

TEST_CASE("a line that fits several causes names each, and what would decide") {
  const Report report = explained("CUDA error 35");
  CHECK(faults(report) == "driver-too-old");
  REQUIRE(report.findings.size() > 1);
  for (const Finding& finding : report.findings) CHECK_CONTAINS(all_text(finding), "It is this if");
}

TEST_CASE("the machine confirms a candidate, and its other faults stay out") {
  Report machine = machine_that_passes();
  machine.findings = {
      Finding(Cause::nvcc_not_found, "no nvcc"),
      Finding(Cause::driver_library_missing, "no libcuda").because("looked in /usr/lib")};
  const Report report = explained_on(machine, "CUDA error 35");
  REQUIRE(report.findings.size() == 1);
  CHECK(report.findings[0].is(Cause::driver_library_missing));
  CHECK(report.findings[0].confidence == Confidence::confirmed);
  CHECK(report.findings[0].evidence == Strings{"line 1: CUDA error 35", "looked in /usr/lib"});
}

TEST_CASE("another missing library confirms nothing") {
  Report machine = machine_that_passes();
  machine.findings = {Finding(Cause::library_not_found, "libnccl.so.2 is missing")};
  const auto confidence_for = [&](const std::string& library) {
    return explained_on(machine, library + ": cannot open shared object file")
        .findings.at(0)
        .confidence;
  };
  CHECK(confidence_for("libcudnn.so.9") == Confidence::likely);
  CHECK(confidence_for("libnccl.so.2") == Confidence::confirmed);
}

TEST_CASE("a sound machine rules candidates out, and the log keeps its cause") {
  const Report report = explained_on(machine_that_passes(), "CUDA error 34");
  CHECK(faults(report) == "driver-stub-loaded");
  CHECK_CONTAINS(join(report.remarks.value_or(Strings{}), " "), "another machine");
  CHECK(faults(explained_on(machine_that_passes(), "cuModuleGetFunction failed: not found")) ==
        "kernel-name-mangled");
}

TEST_CASE("one fault of the machine that confirms two lines is one finding with both") {
  Report machine = machine_that_passes();
  machine.findings = {Finding(Cause::driver_library_missing, "no libcuda")};
  const Report report = explained_on(machine,
                                     "libcuda.so.1: cannot open shared object file\n"
                                     "libnvidia-ml.so.1: cannot open shared object file\n");
  REQUIRE(report.findings.size() == 1);
  CHECK(report.findings[0].evidence.size() == 2);
}

TEST_CASE("a fault of one GPU here does not take the place of another's in the log") {
  Report machine = machine_that_passes();
  machine.findings = {Finding(Cause::gpu_hardware_fault, "lost").about(GpuId("0000:02:00.0"))};
  const Report report = explained_on(
      machine, "NVRM: Xid (PCI:0000:01:00): 79, pid=1\nNVRM: Xid (PCI:0000:02:00): 79, pid=1\n");
  REQUIRE(report.findings.size() == 2);
  CHECK(report.findings[0].is_about(GpuId("0000:01:00.0")));
  CHECK(report.findings[0].confidence == Confidence::likely);
  CHECK(report.findings[1].confidence == Confidence::confirmed);
}

}  // namespace
}  // namespace doctor::testing
