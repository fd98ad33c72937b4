#include "logs/signatures/cuda_errors.hpp"

#include "knowledge/error_codes.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace doctor::logs::signatures {
namespace {

struct ErrorMessage {
  int code;
  std::string_view phrases;
};

// What cudaGetErrorString and cuGetErrorString give, now and in older releases, and PyCUDA's own
// words.
constexpr ErrorMessage messages_only_cuda_has[] = {
    {9, "invalid configuration argument"},
    {12, "invalid pitch argument"},
    {13, "invalid device symbol"},
    {17, "invalid device pointer"},
    {18, "invalid texture reference"},
    {21, "invalid copy direction for memcpy"},
    {34, "driver is a stub library"},
    {35, "driver version is insufficient"},
    {36, "API call is not supported in the installed CUDA driver"},
    {46,
     "device(s) is/are busy or unavailable|devices are busy or unavailable|device is busy or "
     "unavailable"},
    {49, "incompatible driver context"},
    {52, "__global__ function call is not configured"},
    {98, "invalid device function"},
    {100, "no CUDA-capable device"},
    {101, "invalid device ordinal"},
    {102, "have valid Grid license"},
    {127, "startup failure in cuda runtime"},
    {200, "device kernel image is invalid"},
    {201, "invalid device context"},
    {205, "mapping of buffer object failed"},
    {209, "no kernel image is available|no binary for gpu"},
    {214, "uncorrectable ECC error encountered"},
    {215, "limit is not supported on this architecture"},
    {216, "exclusive-thread device already in use"},
    {217, "peer access is not supported between"},
    {218, "PTX JIT compilation failed"},
    {219, "invalid OpenGL or DirectX context"},
    {220, "uncorrectable NVLink error"},
    {221, "PTX JIT compiler library not found"},
    {222, "PTX was compiled with an unsupported toolchain"},
    {223, "PTX JIT compilation was disabled"},
    {226, "Invalid access of peer GPU memory over nvlink"},
    {302, "shared object symbol not found"},
    {303, "shared object initialization failed"},
    {304, "OS call failed or operation not supported on this OS"},
    {400, "invalid resource handle"},
    {401, "operation cannot be performed in the present state"},
    {500, "named symbol not found"},
    {700, "illegal memory access"},
    {701, "too many resources requested for launch|launch out of resources"},
    {702, "launch timed out and was terminated"},
    {704, "peer access is already enabled"},
    {705, "peer access has not been enabled"},
    {708, "cannot set while device is active in this process"},
    {710, "device-side assert triggered"},
    {711, "peer mapping resources exhausted"},
    {712, "requested memory range is already mapped"},
    {713, "does not correspond to a registered memory region"},
    {714, "hardware stack error"},
    {715, "illegal instruction was encountered"},
    {717, "not supported on global/shared address space"},
    {718, "invalid program counter"},
    {719, "unspecified launch failure"},
    {720, "too many blocks in cooperative launch"},
    {802, "system not yet initialized"},
    {803, "unsupported display driver / cuda driver combination"},
    {804, "forward compatibility was attempted"},
    {805, "MPS client failed to connect"},
    {806, "between the MPS server and the MPS client failed"},
    {807, "MPS server is not ready"},
    {808, "required to create MPS client have been exhausted"},
    {809, "required to support device connections have been exhausted"},
    {810, "MPS client has been terminated"},
    {900, "not permitted when stream is capturing"},
    {901, "due to a previous error during capture"},
    {904, "capturing stream has unjoined work"},
    {906, "legacy stream depend on a capturing"},
    {912, "due to cluster misconfiguration"},
};

// Any program may say these, so they count only where the line reports a CUDA call's failure.
constexpr ErrorMessage everyday_messages[] = {
    {1, " invalid argument| invalid value"},
    {2, "out of memory"},
    {4, "driver shutting down|deinitialized"},
    {3, "initialization error| not initialized"},
    {100, "failed: no device "},
    {101, "failed: invalid device "},
    {200, "invalid image"},
    {201, "invalid context"},
    {214, "ECC uncorrectable"},
    {300, "invalid source"},
    {301, "file not found"},
    {400, "invalid handle"},
    {500, "failed: not found|error: not found"},
    {600, "device not ready"},
    {702, "launch timeout"},
    {709, "context is destroyed"},
    {716, "misaligned address"},
    {719, "launch failed"},
    {800, "operation not permitted"},
    {801, "operation not supported"},
    {999, "unknown error|failed: unknown "},
};

// The runtime's own numbers before CUDA 10.1, where they stand for nothing else today.
constexpr std::pair<int, int> retired_numbers[] = {{10, 101}, {11, 1},   {30, 999}, {33, 400},
                                                   {38, 100}, {39, 214}, {48, 209}, {59, 710},
                                                   {74, 716}, {77, 700}};

constexpr std::string_view failure_wrappings =
    "cuda error|cuda err |cuda failure|cuda failed|cuda runtime error|cuda driver error|cuda "
    "runtime api error|"
    "cuda driver api error|cuda api error|cuda call|cuda status|cuda result|CUresult|cuda "
    "exception|cuda assert|"
    "CudaAPIError|GPUassert|initialize CUDA|init CUDA|cuda init|error [CUDA]|cuda returned|cudart "
    "error|initializing "
    "CUDA|cudart init|cuda driver init|cuda driver library init|cuda_safe_call|kernel launch "
    "failed|checkCuda";

constexpr std::string_view call_families =
    "cuInit|cuCtx|cuMemcpy|cuMemset|cuMemAlloc|cuMemFree|cuMemHost|cuMemGet|cuMemCreate|cuMemMap|"
    "cuModule|cuDevice|"
    "cuLaunch|cuStream|cuEvent|cuLink|cuLibrary|cuFunc|cuGetProc|cuDriver|"
    "cuTexRef|cuParam|cuGraph|cudaGet|cudaSet|cudaMalloc|cudaFree|cudaMem|cudaDevice|cudaStream|"
    "cudaEvent|cudaLaunch|"
    "cudaHost|cudaFunc|cudaPeek|cudaRuntimeGet|cudaDriverGet|cudaThread|cudaGraph";

bool starts_capitalised_word(std::string_view text) {
  return text.size() > 2 && is_letter(text[0]) && text[0] != to_lower(text[0]) && text[1] >= 'a' &&
         text[1] <= 'z';
}

std::optional<int> code_by_message(const MatchText& line, std::span<const ErrorMessage> messages) {
  const auto* message =
      first_where(messages, [&](const ErrorMessage& entry) { return line.has(entry.phrases); });
  return message == nullptr ? std::nullopt : std::optional(message->code);
}

std::optional<int> code_by_name(std::string_view word) {
  const std::string lower = lowercase(word);
  if (!starts_with_any(lower, {"cuda_error_", "cudaerror"})) return std::nullopt;
  const std::string_view name = word.substr(lower[4] == '_' ? 11 : 9);
  for (const knowledge::ErrorCode& entry : knowledge::cuda_error_codes()) {
    const std::string_view known = lower[4] == '_' ? entry.driver_name : entry.runtime_name;
    if (!name.empty() && known.size() == name.size() && lowercase(known) == lowercase(name))
      return entry.code;
  }
  const bool has_form = word.starts_with("CUDA_ERROR_") ||
                        (word.starts_with("cudaError") && starts_capitalised_word(name));
  const bool is_helper = contains_any(lower, {"check", "string", "enum", "handl", "name"});
  return has_form && !is_helper ? std::optional(unlisted_error_name) : std::nullopt;
}

/// The identifiers in a text, with "CUresult.CUDA_ERROR_X" as two.
std::vector<std::string_view> identifiers_in(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::size_t at = 0, start = 0; at <= text.size(); ++at) {
    if (at < text.size() && is_word_char(text[at])) continue;
    if (at > start) words.push_back(text.substr(start, at - start));
    start = at + 1;
  }
  return words;
}

/// Whether the word at the index stands where a code does: "error 100", "returned 35", "cuInit(0) =
/// 3".
bool stands_as_code(const std::vector<std::string_view>& words, std::size_t index) {
  const auto word = [&](std::size_t at) {
    return at < words.size() ? lowercase(words[at]) : std::string();
  };
  if (is_one_of(word(index + 1),
                {"ms", "us", "s", "bytes", "mb", "mib", "gb", "gib", "device", "devices", "gpus"}))
    return false;
  const std::string previous = word(index - 1);
  if (previous == "0" && word(index - 2) == "cuinit") return true;
  // "cuInit: 100" and nothing more; a profile goes on with other figures.
  if (is_driver_call(words[index - 1]) && (previous == "cuinit" || index + 1 == words.size()) &&
      !contains_any(previous, {"get", "mem"}))
    return true;
  // TensorRT numbers its own kinds of error, and gives CUDA's code later in the line.
  if (previous == "code" &&
      is_one_of(word(index + 1), {"internal", "cuda", "cudnn", "cublas", "myelin", "api"}))
    return false;
  if (is_one_of(previous, {"with", "no", "number"}))
    return is_one_of(word(index - 2), {"failed", "error"});
  return previous == "error" || (previous.starts_with("cu") && previous.ends_with("error")) ||
         previous.ends_with("code") || previous.ends_with("result") ||
         is_one_of(previous, {"err", "status", "returned", "returns", "return", "failed", "failure",
                              "rc", "ret", "cudaerror_t"});
}

std::optional<int> code_by_number(const MatchText& line) {
  if (line.has("exit code|exit status|errno|WinError| make: | gmake|ninja:|GetVersion"))
    return std::nullopt;
  const auto words = identifiers_in(line.text());
  for (std::size_t i = 1; i < words.size(); ++i) {
    const int number =
        words[i].size() <= 4 && all_digits(words[i]) ? leading_int(words[i]).value_or(0) : 0;
    const auto end =
        static_cast<std::size_t>(words[i].data() - line.text().data()) + words[i].size();
    if (number == 0 || continues_a_date(line.text().substr(end)) || !stands_as_code(words, i))
      continue;
    const auto* retired =
        first_where(retired_numbers, [&](const auto& pair) { return pair.first == number; });
    return retired == nullptr ? number : retired->second;
  }
  return std::nullopt;
}

}  // namespace

bool is_driver_call(std::string_view name) {
  return name.starts_with("cu") && starts_capitalised_word(name.substr(2)) &&
         !starts_with_any(name, {"cuBlas", "cuDnn", "cuSparse", "cuSolver", "cuRand", "cuTensorNet",
                                 "cuQuantum"});
}

std::string_view cuda_call_in(const MatchText& line) {
  for (const std::string_view word : identifiers_in(line.text())) {
    const bool of_runtime = word.starts_with("cuda") && starts_capitalised_word(word.substr(4)) &&
                            !starts_with_any(word, {"cudaError", "cudaSuccess"});
    if (of_runtime || is_driver_call(word)) return word;
  }
  return {};
}

std::optional<int> cuda_error_in(const MatchText& line) {
  // Source that a traceback or a compiler echoes names codes without having met them.
  const bool is_source =
      contains_any(line.text(), {"== cudaError", "!= cudaError", "== CUDA_ERROR", "!= CUDA_ERROR",
                                 "case cudaError", "case CUDA_ERROR", "return cudaError"});
  if (const auto code = code_by_message(line, messages_only_cuda_has)) return code;
  if (is_source) return std::nullopt;
  std::optional<int> named;
  for (const std::string_view word : identifiers_in(line.text())) {
    const auto code =
        word.starts_with("cuda") || word.starts_with("CUDA") ? code_by_name(word) : std::nullopt;
    if (code && *code != unlisted_error_name) return code;
    if (code) named = code;
  }
  if (cuda_call_in(line).empty() && !line.has(failure_wrappings)) return named;
  const auto worded = code_by_message(line, everyday_messages);
  // A driver that is absent or a stub can't name its errors, so programs print "unknown error" and
  // the real number. "Launch failed" may be the program's own preamble to a number too.
  constexpr int launch_failed = 719;
  if (worded && *worded != knowledge::unknown_error && *worded != launch_failed) return worded;
  if (const auto numbered = code_by_number(line)) return numbered;
  return worded ? worded : named;
}

const std::string& cuda_error_phrases() {
  static const std::string phrases = [] {
    std::string all = formatted("{}|{}", failure_wrappings, call_families);
    for (const ErrorMessage& message : messages_only_cuda_has)
      all += formatted("|{}", message.phrases);
    return all;
  }();
  return phrases;
}

}  // namespace doctor::logs::signatures
