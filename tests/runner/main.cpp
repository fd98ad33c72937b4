// Runs the test cases so that nothing passes unless it ran and checked something.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>

#include "support/test_case.hpp"

namespace doctor::testing {
namespace {

// cmake/ListTests.cmake tells ctest of it.
constexpr int exit_skipped = 77;

// Not a std::exception, so that the code under test does not catch it.
struct Skipped {};

struct Progress {
  int ran = 0;
  int skipped = 0;
  int refused = 0;
  bool only_listed = false;
  std::string name;
  std::string skip_reason;
};
Progress progress;

// "lab.cluster" for tests/lab/cluster_test.cpp.
std::string group_of(const doctest::TestCaseData& test) {
  const std::filesystem::path file = test.m_file.c_str();
  const std::string stem = file.stem().string();
  return file.parent_path().filename().string() + "." + stem.substr(0, stem.rfind("_test"));
}

// Where DOCTOR_ALLOWED_SKIPS names a file, the reason must start with one of its lines.
bool is_allowed(const std::string& reason) {
  const char* list = std::getenv("DOCTOR_ALLOWED_SKIPS");
  if (list == nullptr) return true;
  std::ifstream lines(list);
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty() && reason.starts_with(line)) return true;
  }
  return false;
}

void refuse(const std::string& why) {
  std::cout << "FAILED " << progress.name << ": " << why << '\n';
  ++progress.refused;
}

struct SilentReporter : doctest::IReporter {
  explicit SilentReporter(const doctest::ContextOptions&) {}
  void report_query(const doctest::QueryData&) override {}
  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats&) override {}
  void test_case_start(const doctest::TestCaseData&) override {}
  void test_case_reenter(const doctest::TestCaseData&) override {}
  void test_case_end(const doctest::CurrentTestCaseStats&) override {}
  void test_case_exception(const doctest::TestCaseException&) override {}
  void subcase_start(const doctest::SubcaseSignature&) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData&) override {}
  void log_message(const doctest::MessageData&) override {}
  void test_case_skipped(const doctest::TestCaseData&) override {}
};

struct ProgressListener : SilentReporter {
  using SilentReporter::SilentReporter;

  void report_query(const doctest::QueryData&) override { progress.only_listed = true; }

  void test_case_start(const doctest::TestCaseData& test) override {
    ++progress.ran;
    progress.name = group_of(test) + ": " + test.m_name;
    progress.skip_reason.clear();
    if (test.m_skip) progress.skip_reason = "is switched off with doctest::skip";
  }

  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    if (!stats.testCaseSuccess) return;
    const std::string& reason = progress.skip_reason;
    if (reason.empty()) {
      if (stats.numAssertsCurrentTest == 0) refuse("it asserts nothing");
    } else if (is_allowed(reason)) {
      std::cout << "SKIPPED " << progress.name << ": " << reason << '\n';
      ++progress.skipped;
    } else {
      refuse("it " + reason + ", and this machine may not skip for that reason");
    }
  }
};

// Lists the cases as calls of a function in cmake/ListTests.cmake.
struct CtestReporter : SilentReporter {
  using SilentReporter::SilentReporter;

  void report_query(const doctest::QueryData& list) override {
    for (unsigned i = 0; i < list.num_data; ++i) {
      const doctest::TestCaseData& test = *list.data[i];
      std::cout << "add_case(" << i + 1 << ' ' << group_of(test) << " [==[" << test.m_name
                << "]==])\n";
    }
  }
};

REGISTER_LISTENER("progress", 1, ProgressListener);
REGISTER_REPORTER("ctest", 1, CtestReporter);

}  // namespace

void skip(const std::string& reason) {
  progress.skip_reason = reason;
  throw Skipped{};
}

void run_until_skipped(void (*body)()) {
  if (!progress.skip_reason.empty()) return;
  try {
    body();
  } catch (const Skipped&) {
    // The listener reports it, when it knows that nothing failed before.
    return;
  }
}

}  // namespace doctor::testing

int main(int count, char** arguments) {
  using doctor::testing::progress;
  doctest::Context context(count, arguments);
  // A case that is switched off must be listed and reported too.
  context.setOption("no-skip", true);
  // Its own summary would count a skipped case as passed.
  context.setOption("minimal", true);
  if (context.run() != 0 || progress.refused > 0) return EXIT_FAILURE;
  if (progress.only_listed) return EXIT_SUCCESS;
  std::cout << progress.ran - progress.skipped << " passed, " << progress.skipped << " skipped\n";
  if (progress.skipped > 0) return doctor::testing::exit_skipped;
  return progress.ran > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
