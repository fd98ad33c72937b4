#include "support/support.hpp"
#include "util/toml.hpp"

/// Inputs that `./dev fuzz` found, made short.
namespace doctor::testing {
namespace {

TEST_CASE("TOML that toml++ takes to be impossible is an error like any other") {
  for (const char* text : {"[\x10]\n", "[[=]]\n", "a = [}]\n", "a = [1, }\n", "a = 1 \u00e9\n"}) {
    CHECK_THROWS_AS(parse_toml(text), InputError);
  }
  CHECK(parse_toml("a = \"\"\"\\\n  \u00e9\"\"\"")["a"].value_or(std::string()) == "\u00e9");
}

}  // namespace
}  // namespace doctor::testing
