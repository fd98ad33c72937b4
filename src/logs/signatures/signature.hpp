#pragma once

#include <array>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "logs/signatures/match_text.hpp"
#include "model/finding.hpp"

/// Pure rules that say what a line of a log means.
namespace doctor::logs::signatures {

/// How much a line tells, from least to most. The weightiest line of a log gives the verdict.
enum class Weight {
  noise,        ///< Looks alarming, and is printed on healthy machines too.
  unexplained,  ///< A CUDA error that points to no cause.
  consequence,  ///< Follows from many faults, the program's own among them.
  harmless,     ///< The program's own fault, or proof that the GPU works.
  symptom,      ///< An installation fault, which another line may explain.
  telling,      ///< Points to a cause.
  decisive,     ///< States the cause.
};

/// The causes that fit a line, the likeliest first.
class Causes {
 public:
  constexpr Causes() = default;
  constexpr Causes(std::initializer_list<Cause> causes) {
    for (const Cause cause : causes) causes_.at(count_++) = cause;
  }
  std::vector<Cause> list() const { return {causes_.data(), causes_.data() + count_}; }

 private:
  std::array<Cause, 4> causes_{};
  std::size_t count_ = 0;
};

struct LogLine {
  MatchText line;
  MatchText surroundings;  ///< The line and some twenty to either side.
};

/// What one line means.
struct Match {
  std::vector<Cause> causes;
  Weight weight = Weight::telling;
  Severity severity = Severity::error;
  std::string summary;
  std::vector<Subject> subjects;
  std::vector<Fix>
      fixes;  ///< For the first cause, where the line allows better than the manual's remedy.
  std::size_t place = 0;  ///< Where in the line the telling words are.

  Match& means(Weight how_much, const Causes& which, std::string what);
  Match& about(SubjectKind kind, std::string_view id);
  Match& fix(std::string description, std::vector<std::string> commands = {});
};

/// Fills a reading in from the names and numbers in the line. False where the line turns out to
/// mean nothing.
using Reader = bool (*)(const LogLine&, Match&);

/// One kind of message. Phrases are written as for MatchText.
struct Signature {
  std::string_view says;           ///< The scanner looks for these, so rare phrases keep it fast.
  std::string_view with;           ///< The line also has one of each '&' list.
  std::string_view unless;         ///< The line has none of these.
  std::string_view nearby;         ///< The surroundings have one of each '&' list.
  std::string_view unless_nearby;  ///< The surroundings have none of these.
  Causes causes;
  Weight weight = Weight::telling;
  Severity severity = Severity::error;
  std::string_view summary;
  std::string_view fix;
  std::string_view command;
  Reader read = nullptr;
};

/// Not ".dylib" or a wheel's tag alone: logs from other systems list those among what they looked
/// for.
inline constexpr std::string_view signs_of_macos =
    "Library not loaded: @rpath|dyld: Library|Reason: image not "
    "found|/opt/homebrew/|/Library/Frameworks/Python|Darwin Kernel|OS: "
    "macOS|build/temp.macosx|Undefined symbols for architecture";
/// The summary of a line that shows the log to be a Mac's.
inline constexpr std::string_view from_macos = "this log comes from macOS";

std::span<const Signature> health_signatures();
std::span<const Signature> kernel_module_signatures();
std::span<const Signature> driver_signatures();
std::span<const Signature> container_signatures();
std::span<const Signature> compiler_signatures();
std::span<const Signature> toolkit_signatures();
std::span<const Signature> python_signatures();
std::span<const Signature> library_signatures();
std::span<const Signature> symbol_signatures();
std::span<const Signature> error_code_signatures();
std::span<const Signature> library_code_signatures();
std::span<const Signature> build_signatures();
std::span<const Signature> harmless_signatures();

/// Of two that weigh the same on one line, the earlier holds.
std::vector<const Signature*> all_signatures();

/// The weightiest meaning that any of the signatures gives the line.
std::optional<Match> read_line(const LogLine& log, std::span<const Signature* const> signatures);

}  // namespace doctor::logs::signatures
