#include "logs/cuda_errors.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <string>
#include <vector>

#include "knowledge/causes/store.hpp"
#include "knowledge/error_codes.hpp"
#include "util/text.hpp"

namespace doctor::logs {
namespace {

using namespace knowledge::causes;
using Identifiers = std::vector<std::string_view>;

bool starts_capitalised_word(std::string_view text) {
  return text.size() > 2 && text[0] >= 'A' && text[0] <= 'Z' && text[1] >= 'a' && text[1] <= 'z';
}

/// "CUresult.CUDA_ERROR_X" has two.
Identifiers identifiers_in(std::string_view text) {
  Identifiers words;
  for (std::size_t at = 0, start = 0; at <= text.size(); ++at) {
    if (at < text.size() && is_word_char(text[at])) continue;
    if (at > start) words.push_back(text.substr(start, at - start));
    start = at + 1;
  }
  return words;
}

std::optional<int> code_by_message(const MatchText& line,
                                   const std::vector<ErrorMessage>& messages) {
  for (const ErrorMessage& message : messages) {
    if (line.has(message.phrases)) return message.code;
  }
  return std::nullopt;
}

std::optional<int> code_of_name(std::string_view word) {
  if (!starts_with_any(word, {"cuda", "CUDA"})) return std::nullopt;
  const std::string lower = lowercase(word);
  const bool of_driver = lower.starts_with("cuda_error_");
  if (!of_driver && !lower.starts_with("cudaerror")) return std::nullopt;
  const std::string_view name = word.substr(of_driver ? 11 : 9);
  for (const auto& entry : knowledge::cuda_error_codes()) {
    const std::string_view known = of_driver ? entry.driver_name : entry.runtime_name;
    if (!name.empty() && known.size() == name.size() && boost::iequals(known, name)) {
      return entry.code;
    }
  }
  if (contains_any(lower, {"check", "string", "enum", "handl", "name"})) return std::nullopt;
  if (word.starts_with("CUDA_ERROR_")) return unlisted_error_name;
  if (word.starts_with("cudaError") && starts_capitalised_word(name)) return unlisted_error_name;
  return std::nullopt;
}

/// A listed name comes before an unlisted one.
std::optional<int> code_by_name(const Identifiers& words) {
  std::optional<int> found;
  for (const std::string_view word : words) {
    if (const auto code = code_of_name(word)) found = code;
    if (found && found != unlisted_error_name) break;
  }
  return found;
}

/// Whether the word at the index stands where a code does: "error 100", "cuInit(0) = 3".
bool stands_as_code(const Identifiers& words, std::size_t index) {
  const auto word = [&](std::size_t at) { return at < words.size() ? lowercase(words[at]) : ""; };
  const std::string next = word(index + 1);
  const std::string previous = word(index - 1);
  if (is_one_of(next, {"ms", "us", "s", "bytes", "mb", "mib", "gb", "gib"})) return false;
  if (is_one_of(next, {"device", "devices", "gpus"})) return false;
  if (previous == "0" && word(index - 2) == "cuinit") return true;
  if (is_driver_call(words[index - 1]) && !contains_any(previous, {"get", "mem"})) {
    // "cuCtxCreate: 100" and nothing more. A profile goes on with other figures.
    if (previous == "cuinit" || next.empty()) return true;
  }
  // TensorRT numbers its own kinds of error, and gives CUDA's code later in the line.
  const bool of_tensorrt =
      is_one_of(next, {"internal", "cuda", "cudnn", "cublas", "myelin", "api"});
  if (previous == "code" && of_tensorrt) return false;
  if (is_one_of(previous, {"with", "no", "number"})) {
    return is_one_of(word(index - 2), {"failed", "error"});
  }
  if (previous.starts_with("cu") && previous.ends_with("error")) return true;
  if (previous.ends_with("code") || previous.ends_with("result")) return true;
  return is_one_of(previous, {"error", "err", "status", "returned", "returns", "return", "failed",
                              "failure", "rc", "ret", "cudaerror_t"});
}

/// Whether the text starts as the rest of a date or a time does: "-25", ":07".
bool continues_a_date(std::string_view text) {
  return text.size() > 1 && contains("-/:", text.substr(0, 1)) && is_digit(text[1]);
}

std::optional<int> code_by_number(const MatchText& line, const Identifiers& words) {
  if (line.has(cuda_error_words().other_numbers)) return std::nullopt;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i].size() > 4 || !all_digits(words[i])) continue;
    const int number = leading_int(words[i]).value_or(0);
    const auto begin = static_cast<std::size_t>(words[i].data() - line.text().data());
    const std::string_view rest = line.text().substr(begin + words[i].size());
    if (number == 0 || continues_a_date(rest) || !stands_as_code(words, i)) continue;
    for (const RetiredNumber& retired : cuda_error_words().retired_numbers) {
      if (retired.then == number) return retired.now;
    }
    return number;
  }
  return std::nullopt;
}

}  // namespace

const CudaErrorWords& cuda_error_words() { return log_table("log-cuda-errors").cuda_errors; }

bool is_driver_call(std::string_view name) {
  if (!name.starts_with("cu") || !starts_capitalised_word(name.substr(2))) return false;
  return !starts_with_any(
      name, {"cuBlas", "cuDnn", "cuSparse", "cuSolver", "cuRand", "cuTensorNet", "cuQuantum"});
}

std::string_view cuda_call_in(std::string_view line) {
  for (const std::string_view word : identifiers_in(line)) {
    if (is_driver_call(word)) return word;
    if (starts_with_any(word, {"cudaError", "cudaSuccess"})) continue;
    if (word.starts_with("cuda") && starts_capitalised_word(word.substr(4))) return word;
  }
  return {};
}

std::optional<int> cuda_error_in(const MatchText& line) {
  const CudaErrorWords& table = cuda_error_words();
  if (const auto code = code_by_message(line, table.messages)) return code;
  // Source that a traceback or a compiler echoes names codes without having met them.
  if (contains_any(line.text(), {"== cudaError", "!= cudaError", "== CUDA_ERROR", "!= CUDA_ERROR",
                                 "case cudaError", "case CUDA_ERROR", "return cudaError"})) {
    return std::nullopt;
  }
  const Identifiers words = identifiers_in(line.text());
  const auto named = code_by_name(words);
  if (named && named != unlisted_error_name) return named;
  if (cuda_call_in(line.text()).empty() && !line.has(table.reports_failure)) return named;
  const auto worded = code_by_message(line, table.everyday_messages);
  // A driver that is absent or a stub can't name its errors, so programs print "unknown error" and
  // the real number. "Launch failed" may be the program's own words before a number too.
  constexpr int launch_failed = 719;
  if (worded && *worded != knowledge::unknown_error && *worded != launch_failed) return worded;
  if (const auto numbered = code_by_number(line, words)) return numbered;
  if (worded) return worded;
  return named;
}

}  // namespace doctor::logs
