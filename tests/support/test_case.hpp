#pragma once

#include <doctest/doctest.h>

#include <string>

namespace doctor::testing {

/// Ends the test case as skipped. The reason reads like "needs root". In CI the case fails instead,
/// unless .ci/allowed-skips has the reason.
[[noreturn]] void skip(const std::string& reason);

void run_until_skipped(void (*body)());

}  // namespace doctor::testing

// doctest has no way to skip a case that has started, so each body runs inside a catch.
#define DOCTOR_TEST_CASE(name, body)                                      \
  static void body();                                                     \
  DOCTEST_TEST_CASE(name) { ::doctor::testing::run_until_skipped(body); } \
  static void body()
#undef TEST_CASE
#define TEST_CASE(name) DOCTOR_TEST_CASE(name, DOCTEST_ANONYMOUS(test_body_))
