// write-manual [--check] ROOT
// Writes the generated files of the source tree. With --check, fails where one is out of date.

#include <map>

#include "os/files.hpp"
#include "os/streams.hpp"
#include "os/system.hpp"
#include "tools/pages.hpp"
#include "util/format.hpp"
#include "util/path.hpp"

int main(int argc, char** argv) {
  using namespace doctor;
  const Strings arguments = os::command_line(argc, argv);
  if (arguments.empty()) return 2;
  const std::map<std::string, std::string> files{
      {"packaging/man/cuda-doctor.1", manual::man_page()},
      {"packaging/completions/cuda-doctor.bash", manual::bash_completion()},
      {"packaging/completions/cuda-doctor.zsh", manual::zsh_completion()},
      {"packaging/completions/cuda-doctor.fish", manual::fish_completion()},
      {"docs/reference/commands.md", manual::commands_page()},
      {"docs/reference/checks.md", manual::checks_page()},
      {"docs/reference/packages.md", manual::packages_page()},
      {"docs/reference/causes.md", manual::causes_page()}};
  int code = 0;
  for (const auto& [name, text] : files) {
    const std::string file = path::join(arguments.back(), name);
    if (os::real_files().text(file) == text) continue;
    if (arguments.front() == "--check") {
      os::write_errors(formatted("{} is out of date; run ./dev docs\n", name));
      code = 1;
    } else {
      os::replace_file(file, text);
    }
  }
  return code;
}
