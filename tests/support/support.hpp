#pragma once

#include <map>
#include <ostream>
#include <string>

#include "model/facts/all.hpp"
#include "model/report.hpp"
#include "support/test_case.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"
#include "util/text.hpp"

namespace doctor {

template <NamedEnum E>
std::ostream& operator<<(std::ostream& out, E value) {
  return out << name_of(value);
}

}  // namespace doctor

namespace doctor::testing {

/// Under Wine, the path that Windows programs have for one of the machine's.
std::string whole_path(const std::string& path);
std::string source_path(const std::string& relative);
std::string build_path(const std::string& relative);
std::string doctor_path();
std::string lab_folder();

/// These end the test case as skipped where the thing is absent.
std::string shared_path(const std::string& relative);
/// In the real packages that `./dev lab` installs.
std::string lab_path(const std::string& relative);
std::string program_path(const std::string& name);
/// The root of a real toolkit: the one on PATH, or else the lab's.
std::string real_toolkit();

/// The root of its toolkit, as nvcc itself says: the file may be a script that starts the real one.
std::string toolkit_of(const std::string& nvcc);

std::string file_text(const std::string& path);
std::string many_times(std::string_view piece, std::size_t times);

class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const std::string& path() const { return path_; }
  /// Each makes the folders above, and returns the whole path.
  std::string folder(const std::string& relative) const;
  std::string file(const std::string& relative, std::string_view bytes) const;
  std::string script(const std::string& relative, const std::string& shell_code) const;
  std::string link(const std::string& relative, const std::string& target) const;

 private:
  std::string path_;
};

using Variables = std::map<std::string, std::string>;
/// The right side wins.
Variables operator+(Variables base, const Variables& more);

struct Outcome {
  int code = 0;
  std::string output;
  std::string errors;

  Report report() const;
};

/// With exactly these variables.
Outcome run_program(const Strings& arguments,
                    const Variables& variables = {{"PATH", "/usr/bin:/bin"}},
                    std::string_view input = {});
Outcome run_doctor(const Strings& arguments,
                   const Variables& variables = {{"PATH", "/usr/bin:/bin"}},
                   std::string_view input = {});
/// Runs bash code in which `doctor` names the doctor.
Outcome run_in_bash(const std::string& code, const Variables& variables);
/// With the lab's PowerShell.
Outcome run_powershell(const std::string& script);
/// The report of a check, unredacted.
Report checked(const Strings& arguments, const Variables& variables);
/// The report of `run` with these options and command, unredacted.
Report watched(const Strings& arguments, const Variables& variables);
/// Runs the commands of each finding's first fix, and then the doctor in the same shell.
Report checked_after_fixes(const Report& report, const Strings& arguments,
                           const Variables& variables);

/// A machine with the fake driver and no toolkit on PATH. tests/fakes/driver.cpp lists its
/// switches, which no search changes: they stand for the hardware.
Variables fake_gpu();
/// The same with a real toolkit, whose programs are linked to the fake runtime.
Variables fake_gpu_with(const std::string& toolkit);

/// The causes of the errors and warnings, in order, separated by spaces.
std::string faults(const Report& report);
CheckStatus status_of(const Report& report, std::string_view check);
/// All the words of a finding, to look for a file, a variable or a command in.
std::string all_text(const Finding& finding);

/// A function, since clang before 16 can't take a structured binding into doctest's message
/// lambdas.
void check_containment(std::string_view text, std::string_view part, bool expected,
                       const char* file, int line);

}  // namespace doctor::testing

#define CHECK_CONTAINS(text, part) \
  ::doctor::testing::check_containment(text, part, true, __FILE__, __LINE__)
#define CHECK_LACKS(text, part) \
  ::doctor::testing::check_containment(text, part, false, __FILE__, __LINE__)
