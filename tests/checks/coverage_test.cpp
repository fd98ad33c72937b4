#include "checks/binary/coverage.hpp"

#include "support/support.hpp"

namespace doctor::testing {
namespace {

// "80 90a p120" is a fatbin with two cubins and PTX.
FatbinGroup built_for(std::string_view targets, int count = 1) {
  FatbinGroup group{.count = count};
  for (const std::string& word : words_of(targets)) {
    group.targets.push_back({word[0] == 'p',
                             leading_int(trim(word, "p")).value(),
                             is_digit(word.back()) ? "" : word.substr(word.size() - 1),
                             {9, 0}});
  }
  return group;
}

std::string verdicts(const GpuCode& code, const std::vector<int>& gpus) {
  Strings all;
  for (const int sm : gpus) {
    all.push_back(name_of(checks::coverage_of(code, sm, std::nullopt).verdict));
  }
  return join(all, " ");
}

TEST_CASE("what each kind of target runs on") {
  CHECK(verdicts({built_for("86")}, {80, 86, 89, 90}) == "none native native none");
  CHECK(verdicts({built_for("p80")}, {75, 80, 120}) == "none jit jit");
  CHECK(verdicts({built_for("100a p100a")}, {100, 103, 120}) == "native none none");
  CHECK(verdicts({built_for("100f")}, {100, 103, 120}) == "native native none");
  CHECK(verdicts({built_for("p100f")}, {103, 120}) == "jit none");
  CHECK(checks::coverage_of({built_for("p80")}, 90, Version{12, 9}).refused_ptx == Version{9, 0});
}

TEST_CASE("neither one matching cubin nor one gap decides") {
  CHECK(verdicts({built_for("75 80", 400), built_for("90", 1)}, {80, 90}) == "native none");
  CHECK(verdicts({built_for("80", 400), built_for("80 90", 15)}, {90}) == "none");
  CHECK(verdicts({built_for("80 90", 9), built_for("80", 1)}, {90}) == "native");
  CHECK(verdicts({built_for("80 90"), built_for("80")}, {90}) == "partial");
}

TEST_CASE("a tuned library supports what its broadest fatbins are built for") {
  const GpuCode like_cublas{built_for("90a 120f", 864), built_for("100", 780),
                            built_for("90a", 273), built_for("75 80 90 100 120", 99),
                            built_for("75", 34)};
  CHECK(verdicts(like_cublas, {70, 75, 86, 90, 110}) == "none native native native none");
  CHECK(verdicts({built_for("80", 30), built_for("90", 40), built_for("100", 1)}, {80, 90, 100}) ==
        "native native none");
}

}  // namespace
}  // namespace doctor::testing
