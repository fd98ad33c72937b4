#include "support/support.hpp"

namespace doctor::testing {
namespace {

TEST_CASE("lint refuses a long line and a nested conditional, and nothing like them") {
  const TempDir dir;
  const auto lint = [&](const std::string& code) {
    return run_program(
        {"/usr/bin/python3", source_path("scripts/plain_code.py"), dir.file("a.cpp", code)});
  };
  CHECK(lint("f(a ? 1'0 : 2, b ? '?' : \"? ?\");  // ? ?\nx = c ? 1 : 2;\n" + std::string(100, 'x'))
            .code == 0);
  CHECK(lint(std::string(101, 'x')).code == 1);
  CHECK_CONTAINS(lint("\nx = a ? 1\n  : b ? 2 : 3;").errors, "a.cpp:3: a ?: inside another");
  CHECK(lint("x = a ? f(1, b ? 2 : 3) : 4;").code == 1);
}

}  // namespace
}  // namespace doctor::testing
