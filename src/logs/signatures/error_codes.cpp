#include "knowledge/error_codes.hpp"

#include "logs/signatures/cuda_errors.hpp"
#include "logs/signatures/signature.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor::logs::signatures {
namespace {

constexpr std::string_view starting_cuda =
    "cuInit|GetDeviceCount|cuDeviceGetCount|initialize CUDA|initializing CUDA|init CUDA|CUDA "
    "initialization|driver "
    "init|library init|ensure_cuda_initialized";
constexpr std::string_view making_context =
    "cuCtxCreate|PrimaryCtxRetain|cudaSetDevice|primary context|make_context";

/// What a code means. Of the rows for one code, the first whose words are there holds.
struct CodeMeaning {
  int code;
  Weight weight;
  Causes causes;
  std::string_view summary;
  std::string_view with;
  std::string_view nearby;
  Severity severity = Severity::error;
};

std::span<const CodeMeaning> code_meanings() {
  using enum Cause;
  using enum Weight;
  // clang-format off
  static constexpr CodeMeaning meanings[] = {
      {1, telling, {driver_symbol_missing, driver_too_old}, "the driver does not know an attribute that the program asks for", "DeviceGetAttribute"},
      {1, symptom, {context_misuse}, "a context was used outside its thread or its life", "cuCtxPush|cuCtxPop|cuCtxDetach|cuCtxDestroy|cuCtxSetCurrent"},
      {1, symptom, {invalid_copy_argument}, "a copy was given a wrong size or pointer", "memcpy|memset"},
      {1, harmless, {}, "the program passed CUDA a wrong argument"},
      {2, telling, {address_space_limited, device_busy}, "CUDA ran out of memory while starting, before any allocation", starting_cuda},
      {2, symptom, {address_space_limited}, "CUDA found too little address space", "", "ulimit -v|AddressSanitizer|fsanitize=address|ASAN_OPTIONS"},
      {2, symptom, {device_busy, address_space_limited}, "the GPU has no memory left even for a new context", making_context},
      {2, harmless, {}, "the program asked for more GPU memory than was free"},
      {3, telling, {init_before_fork}, "CUDA can't start in a child of a process that had started it", "", " fork |forked|ForkPool|ForkProcess|DataLoader worker|multiprocessing|Process Process-"},
      {3, symptom, {init_before_fork, driver_error_unknown, kernel_module_not_loaded}, "CUDA could not be initialised in this process", starting_cuda},
      {3, consequence, {init_before_fork, context_misuse}, "the driver was called before cuInit, or after a fork", "not initialized", "", Severity::warning},
      {3, symptom, {init_before_fork, driver_error_unknown, kernel_module_not_loaded}, "CUDA could not be initialised in this process"},
      {4, noise, {}, "CUDA was called while the process was ending"},
      {34, decisive, {driver_stub_loaded}, "the program loaded a link-time stub, not the driver"},
      {35, symptom, {driver_too_old, driver_library_missing, container_no_gpu}, "the driver is older than the program's CUDA runtime, or there is none"},
      {36, telling, {driver_too_old, driver_symbol_missing}, "the program uses a call that this driver is too old for"},
      {46, telling, {device_busy}, "the GPU takes no further program"},
      {49, symptom, {context_misuse}, "the current context does not suit the runtime"},
      {98, symptom, {no_kernel_image}, "the program has no code for this GPU"},
      {100, symptom, {devices_hidden, no_gpu, container_no_gpu, kernel_module_not_loaded}, "the driver shows this program no GPU"},
      {101, symptom, {devices_hidden, device_busy}, "the GPU takes no context, or is not among the visible ones", making_context},
      {101, symptom, {devices_hidden}, "a GPU number is repeated, or is not among the visible GPUs"},
      {102, telling, {driver_error_unknown}, "the virtual GPU has no licence"},
      {200, symptom, {driver_too_old, stale_cache, toolkit_mixed}, "the driver can't load what Triton's ptxas made", "Triton Error"},
      {200, symptom, {stale_cache, no_kernel_image, driver_too_old, bitness_mismatch}, "the driver refuses a compiled kernel"},
      {201, consequence, {context_misuse}, "no valid context is current in the calling thread"},
      {202, consequence, {context_misuse}, "the context is already current"},
      {209, telling, {no_kernel_image}, "the program has no code for this GPU"},
      {214, decisive, {gpu_hardware_fault}, "the GPU's memory has an uncorrectable error"},
      {216, telling, {device_busy}, "another thread holds the GPU exclusively"},
      {218, consequence, {ptx_too_new, no_kernel_image}, "the driver could not compile the program's PTX"},
      {220, decisive, {gpu_hardware_fault}, "an NVLink has an uncorrectable error"},
      {221, decisive, {ptx_jit_unavailable}, "the driver's PTX compiler library is missing"},
      {222, decisive, {ptx_too_new}, "the program's PTX is newer than the driver"},
      {223, decisive, {ptx_jit_unavailable}, "the driver's PTX compiler is switched off"},
      {226, symptom, {gpu_hardware_fault}, "the GPU contained a hardware error, or a bad access over NVLink"},
      {300, symptom, {stale_cache, no_kernel_image, bitness_mismatch}, "the driver refuses a compiled kernel"},
      {301, harmless, {}, "the program named a module file that is not there"},
      {302, symptom, {driver_symbol_missing, driver_library_missing}, "a function of the driver could not be found"},
      {303, symptom, {driver_library_missing, container_no_gpu, no_gpu}, "the driver library could not be loaded"},
      {304, symptom, {device_permission_denied, uvm_unavailable, driver_error_unknown}, "the system refused the driver a call", starting_cuda},
      {400, consequence, {context_misuse}, "a handle was used outside the context that made it"},
      {500, telling, {driver_symbol_missing, driver_too_old}, "the driver lacks something that the program asks it for", "DeviceGetAttribute|GetProcAddress|GetDriverEntryPoint|GetDeviceCount|cuInit"},
      {500, telling, {kernel_name_mangled}, "the module has no kernel of that name", "GetFunction|GetKernel|GetGlobal|GetTexRef"},
      {500, symptom, {kernel_name_mangled, no_kernel_image}, "the module has no kernel of that name", "", "CUDA_ERROR_NOT_FOUND|get_function|GetFunction"},
      {500, symptom, {no_kernel_image, kernel_name_mangled}, "a kernel or variable was not found in the code for this GPU"},
      {702, harmless, {}, "a kernel ran longer than the display's watchdog allows"},
      {708, consequence, {context_misuse}, "flags were set on a context that is already active"},
      {709, symptom, {context_misuse}, "a context was used after its end"},
      {710, harmless, {}, "an assertion failed in the program's own kernel, often over an index out of range"},
      {800, symptom, {device_permission_denied, container_lost_gpu}, "the program may not use the GPU", starting_cuda},
      {801, symptom, {driver_error_unknown, driver_too_old}, "the driver does not support CUDA on this setup", starting_cuda},
      {802, telling, {fabric_manager_down}, "the NVSwitch fabric is not ready"},
      {803, decisive, {driver_kernel_mismatch}, "the driver library and the kernel module are of different versions"},
      {804, decisive, {forward_compat_unsupported, driver_kernel_mismatch}, "compat libraries are loaded on a GPU that can't use them"},
      {999, symptom, {uvm_unavailable, driver_error_unknown, gpu_hardware_fault}, "the driver fails to start and does not say why", starting_cuda},
      {999, consequence, {uvm_unavailable, driver_error_unknown, gpu_hardware_fault}, "the driver fails and does not say why"},
  };
  // clang-format on
  return meanings;
}

void read_code_without_row(int code, Match& match) {
  constexpr int says_nothing[] = {13, 103, 127, 205, 304, 401, 800, 801, 909, 911, 916};
  constexpr int kernel_faults[] = {700, 714, 715, 716, 717, 718, 719};
  if (code >= knowledge::first_mps_error && code <= knowledge::last_mps_error) {
    match.means(Weight::telling, {Cause::device_busy}, "the MPS server does not take the program");
  } else if (has(kernel_faults, code)) {
    match.means(Weight::harmless, {},
                "a kernel of the program crashed; compute-sanitizer finds the place");
  } else if (knowledge::cuda_error(code) == nullptr || has(says_nothing, code)) {
    match.means(Weight::unexplained, {}, "CUDA reported an error");
  } else {
    match.means(Weight::harmless, {}, "the program used CUDA in a way that it does not allow");
  }
}

// An exception from a Cython binding does not name the call that failed. The last frames of its
// traceback do.
std::string line_with_last_frames(const LogLine& log) {
  constexpr int most_frames = 4;
  const std::string_view around = log.surroundings.text();
  const auto at = around.find(trim(log.line.text()));
  std::string text(log.line.text());
  const auto above = lines_of(trim(around.substr(0, at == std::string_view::npos ? 0 : at)));
  int frames = 0;
  for (auto line = above.rbegin();
       line != above.rend() && frames++ < most_frames && contains_any(*line, {".pyx", ".pxd"});
       ++line) {
    text.append("\n").append(after(*line, ", in "));
  }
  return text;
}

bool read_error_code(const LogLine& log, Match& match) {
  const auto code = cuda_error_in(log.line);
  if (!code) {
    match.means(Weight::unexplained, {}, "CUDA reported an error");
    const bool reports = contains_any(
        log.line.text(), {"CUDA error:", "CUDA Error:", "Cuda failure", "CUDA failure"});
    return reports && !log.line.has("no error|success|printf|cerr|cout");
  }
  const auto meanings = code_meanings();
  const std::string failed_call = line_with_last_frames(log);
  const CodeMeaning* meaning = first_where(meanings, [&](const CodeMeaning& row) {
    return row.code == *code && MatchText(failed_call).has_each(row.with) &&
           log.surroundings.has_each(row.nearby);
  });
  if (meaning != nullptr) {
    match.means(meaning->weight, meaning->causes, std::string(meaning->summary)).severity =
        meaning->severity;
  } else {
    read_code_without_row(*code, match);
  }
  if (*code == unlisted_error_name) return true;
  const std::string_view call = cuda_call_in(log.line);
  match.summary += formatted(": {} {}", call.empty() ? "error" : formatted("{} gave", call),
                             knowledge::describe_cuda_error(*code));
  if (*code == knowledge::jit_disabled)
    match.about(SubjectKind::variable, "CUDA_DISABLE_PTX_JIT")
        .fix("Switch it on.", {"unset CUDA_DISABLE_PTX_JIT"});
  return true;
}

}  // namespace

std::span<const Signature> error_code_signatures() {
  static const Signature signatures[] = {
      {.says = cuda_error_phrases(),
       .unless = "Compile with TORCH_USE_CUDA_DSA",
       .read = read_error_code},
  };
  return signatures;
}

}  // namespace doctor::logs::signatures
