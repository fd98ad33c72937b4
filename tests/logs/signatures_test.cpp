#include "knowledge/error_codes.hpp"
#include "logs/samples.hpp"
#include "logs/signatures/cuda_errors.hpp"
#include "support/support.hpp"
#include "util/json.hpp"

namespace doctor::testing {
namespace {

TEST_CASE("every cause is put first for the logs that show it") {
  Strings shown;
  for (const auto logs : {driver_logs(), toolkit_logs(), program_logs()}) {
    for (const SampleLog& log : logs) {
      CHECK_MESSAGE(first_cause(log.text) == log.cause, std::string(log.text));
      add_once(shown, std::string(log.cause));
    }
  }
  for (const std::string& id : all_names_of<Cause>()) CHECK_MESSAGE(has(shown, id), id);
}

TEST_CASE("harmless logs raise no error") {
  for (const SampleLog& log : harmless_logs())
    CHECK_MESSAGE(exit_code_of(explained(log.text).status, false) == exit_ok,
                  std::string(log.text));
}

TEST_CASE("the shared logs get an accepted cause first") {
  const std::string path = shared_path("logs/cases.jsonl");
  if (path.empty()) return;
  const std::string cases = file_text(path);
  for (const auto line : lines_of(cases)) {
    const Json entry = parse_json(line);
    auto accepted = entry["also_acceptable"].get<Strings>();
    accepted.push_back(entry["cause"]);
    CHECK_MESSAGE(has(accepted, first_cause(entry["log"].get<std::string>())),
                  json_text(entry["id"]));
  }
}

TEST_CASE("every CUDA error is known by its number and by its names") {
  const auto code_in = [](const std::string& line) {
    return logs::signatures::cuda_error_in(logs::signatures::MatchText(line)).value_or(0);
  };
  for (const knowledge::ErrorCode& error : knowledge::cuda_error_codes()) {
    CHECK(code_in(formatted("a.cu:35: cudaMalloc(&p, 100) returned {}", error.code)) == error.code);
    if (!error.driver_name.empty())
      CHECK(code_in(formatted("<CUresult.CUDA_ERROR_{}>", error.driver_name)) == error.code);
    if (!error.runtime_name.empty())
      CHECK(code_in(formatted("got cudaError{}.", error.runtime_name)) == error.code);
  }
}

TEST_CASE("the libraries' errors are known by number") {
  CHECK(first_cause("nvmlInit failed with error 18") == "driver-kernel-mismatch");
  CHECK(first_cause("cuBLAS error 8 at gemm.cu:12") == "no-kernel-image");
  CHECK(first_cause("cuDNN status 1002") == "library-version-conflict");
  CHECK(first_cause("NVRTC error 6") == "none");
}

TEST_CASE("a CUDA error without a known cause leaves no verdict") {
  for (const char* log :
       {"CUDA error 987", "cuFoo: CUDA_ERROR_FROM_THE_FUTURE", "CUBLAS_STATUS_EXECUTION_FAILED",
        "NVRM: Xid (PCI:0000:01:00): 555, pid=1"}) {
    CHECK_MESSAGE(explained(log).status == ReportStatus::incomplete, std::string(log));
  }
}

TEST_CASE("source that a notebook shows is not taken for the error") {
  const Report report = explained(
      "    283 if _is_in_bad_fork():\n"
      "    284     raise RuntimeError(\n"
      "    285         \"Cannot re-initialize CUDA in forked subprocess. To use CUDA with \"\n"
      "    289     raise AssertionError(\"Torch not compiled with CUDA enabled\")\n"
      "--> 298 torch._C._cuda_init()\n\n"
      "RuntimeError: No CUDA GPUs are available\n");
  CHECK(faults(report) == "devices-hidden");
}

TEST_CASE("versions, paths and architectures go into the finding") {
  const auto words = [](std::string_view log) { return all_text(explained(log).findings.at(0)); };
  CHECK_CONTAINS(words("unsupported GNU version! gcc versions later than 11 are not supported!"),
                 "-ccbin g++-11");
  CHECK_CONTAINS(words("nvcc fatal : Unsupported gpu architecture 'compute_61'"),
                 "CUDA 8.0 to 12.9");
  CHECK_CONTAINS(words("sh: /opt/cuda/bin/bin/nvcc: not found"), "export CUDA_HOME=/opt/cuda");
  CHECK_CONTAINS(words("The NVIDIA driver on your system is too old (found version 11040)."),
                 "CUDA 11.4 or older");
  CHECK_CONTAINS(words("ModuleNotFoundError: No module named 'mako'"), "pip install mako");
}

TEST_CASE("text from a log can't put shell syntax into a command") {
  for (const char* log :
       {"sh: /opt/$(id);`id`/bin/bin/nvcc: not found",
        "libcudnn$(id).so.8: cannot open shared object file libcudnn';id;'.so",
        "modprobe: FATAL: Module nvidia not found in directory /lib/modules/6.8;id"}) {
    for (const Finding& finding : explained(log).findings) {
      for (const Fix& fix : finding.fixes)
        CHECK(!contains_any(join(fix.commands, " "), {"$(id", "`id", ";id"}));
    }
  }
}

}  // namespace
}  // namespace doctor::testing
