#include "support/support.hpp"

namespace doctor::testing {
namespace {

TEST_CASE("only a notebook's outputs count, however it was saved") {
  const TempDir dir;
  const std::string error = "RuntimeError: CUDA error: no kernel image is available for execution";
  for (const std::string& output : {std::string("fine"), error}) {
    const std::string cells = formatted(
        R"("cells": [{{"source": ["{}"], "outputs": [{{"text": ["{}"]}}]}}])", error, output);
    std::string utf16 = "\xff\xfe";
    for (const char c : "{" + cells + "}") utf16 += {c, '\0'};
    const std::string widgets = formatted(R"("metadata": {{"widgets": "{:w<100000}"}})", "");
    for (const std::string& saved :
         {formatted("\uFEFF{{{}}}", cells), utf16, formatted("{{{},\n{}}}", widgets, cells),
          formatted("{{\"from_some_tool\": 1,\n{}}}", cells)}) {
      INFO(saved.substr(0, 30));
      const Outcome outcome = run_doctor({"explain", "--offline", dir.file("a.ipynb", saved)});
      CHECK(outcome.code == (output == error ? 1 : 0));
    }
  }
}

}  // namespace
}  // namespace doctor::testing
