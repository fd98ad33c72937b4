// One case for each way to end. tests/project/runner_test.cpp runs them, in a program of their own.
#include "support/test_case.hpp"

namespace doctor::testing {
namespace {

TEST_CASE("passes; with [any] \"name\", ${too}") { CHECK(true); }

TEST_CASE("skips") {
  CHECK(true);
  skip("needs a unicorn");
}

bool find_unicorn() { skip("needs a unicorn"); }

TEST_CASE("lacks something inside a check") { CHECK(find_unicorn()); }

TEST_CASE("throws inside a check") { CHECK(std::stoi("no number") == 0); }

TEST_CASE("fails and skips") {
  CHECK(false);
  skip("needs a unicorn");
}

TEST_CASE("asserts nothing") {}

TEST_CASE("is switched off" * doctest::skip()) { CHECK(false); }

}  // namespace
}  // namespace doctor::testing
