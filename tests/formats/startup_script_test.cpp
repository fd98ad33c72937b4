#include "formats/startup_script.hpp"

#include "support/support.hpp"

namespace doctor::testing {
namespace {

// What the text gives X, with '?' for what is not known.
std::string values_of_x(const std::string& text) {
  Strings values;
  for (const formats::Assignment& each :
       formats::assignments_in(text, "/opt", {{"HOME", "/home/me"}, {"X", "old"}})) {
    if (each.variable == "X") values.push_back(each.value);
  }
  return replace_all(join(values, "|"), std::string{formats::unknown_part}, "?");
}

TEST_CASE("each shell's and module system's way to set a variable is read") {
  for (const char* text : {
           "export X=/opt/a",
           "  export A=1 X='/opt/a' # why\r\n",
           "X=\"/opt/a\"; export X",
           "[ -d /opt/a ] && export X=/opt/a",
           "if true; then declare -x X=/opt/a; fi",
           "root=/opt\nexport X=${root}/a",
           "export X=\\\n/opt/a",
           "export X=${X:-/opt/a}",
           "export X=/opt/a${X:+:${X}}",
           "setenv X /opt/a",
           "if ($?prompt) setenv X /opt/a",
           "gpu*) export X=/opt/a ;;",
           ": ${X:=/opt/a}",
           R"-(export X="$(dirname "${BASH_SOURCE[0]}")/a")-",
           R"(SETUVAR --export X:/opt\x2fa)",
           "cat <<'END'\nexport X=1\nEND\nexport X=/opt/a",
           "set -gx X /opt/a",
           "X DEFAULT=/opt/a",
           "set root /opt\nprepend-path X $root/a",
           R"(setenv("X", "/opt/a"))",
           "local root = \"/opt\"\nprepend_path(\"X\", pathJoin(root, \"a\"))",
           "$env:X = \"/opt/a\"",
           "@set \"X=/opt/a\"",
       }) {
    CHECK_MESSAGE(values_of_x(text) == "/opt/a", std::string(text));
  }
  CHECK(values_of_x("export X=~/lib:$HOME/b:$X") == "/home/me/lib:/home/me/b:");
  CHECK(values_of_x("export X='$HOME'") == "$HOME");
  CHECK(values_of_x("export X=\"$(dirname $(which a))/lib\"\nX=`a`") == "?/lib|?");
}

TEST_CASE("a line that only mentions a variable does not set it") {
  for (const char* text : {"# export X=1", "X=1 program", "alias a='X=1 program'", "echo X=1",
                           "export XX=1", "unset X", "[ \"$X\" = 1 ] && a", "\"${", "$(", "'"}) {
    CHECK_MESSAGE(values_of_x(text).empty(), std::string(text));
  }
}

}  // namespace
}  // namespace doctor::testing
