#include <span>

#include "model/verdict.hpp"

#include "support/support.hpp"

namespace doctor::testing {
namespace {

TEST_CASE("a verdict is no pass until something passed") {
  CHECK(Verdict().status() == CheckStatus::skip);
  CHECK(Verdict().summed_up("all is well").status() == CheckStatus::skip);
  CHECK(found(Finding(Cause::no_gpu, "a remark").as(Severity::note)).status() == CheckStatus::skip);
  CHECK(pass("fine").rests_on(Observed<int>(Missing{Reason::denied, "closed"})).status() ==
        CheckStatus::skip);
  CHECK(pass("fine").rests_on(Observed<int>(Missing{Reason::timed_out, "slow"})).status() ==
        CheckStatus::error);
  CHECK(pass("fine").rests_on(Observed<int>(Missing{Reason::absent, "not there"})).status() ==
        CheckStatus::pass);
}

TEST_CASE("the gravest subject gives the status, in whatever order they come") {
  const std::vector<Verdict> mildest_first{
      doctor::skip("a"), pass("b"), found(Finding(Cause::gpu_degraded, "c").as(Severity::warning)),
      cannot_tell("d"), found(Finding(Cause::gpu_hardware_fault, "e"))};
  for (std::size_t grave = 0; grave < mildest_first.size(); ++grave) {
    const Verdict& graver = mildest_first[grave];
    for (Verdict milder : std::span(mildest_first).first(grave)) {
      CHECK(Verdict(graver).add(milder).status() == graver.status());
      CHECK(milder.add(graver).status() == graver.status());
      CHECK(milder.summary().starts_with(graver.summary()));
    }
  }
}

TEST_CASE("merging two findings of one fault loses no words and no fix") {
  Finding first = Finding(Cause::library_not_found, "one lacks it")
                      .as(Severity::warning)
                      .because("x")
                      .fix(Fix{"Shared."})
                      .fix(Fix{"For one."});
  first.merge(Finding(Cause::library_not_found, "two lacks it")
                  .because("y")
                  .fix(Fix{"For two."})
                  .fix(Fix{"Shared."}));
  CHECK(first.severity == Severity::error);
  CHECK(first.summary == "two lacks it");
  CHECK(join(first.evidence, "|") == "y|also: one lacks it|x");
  REQUIRE(first.fixes.size() == 2);
  CHECK(first.fixes[0].description == "For two. Also: For one.");
  CHECK(first.fixes[1].description == "Shared.");
}

TEST_CASE("a GPU is the same under each of its names") {
  const GpuId gpu("0000:3b:00.0", 2);
  for (const char* name : {"00000000:3B:00.0", "0000:3b:00", "3b:00.0", "2"}) {
    CHECK(gpu.is_same_gpu(GpuId::from_text(name)));
  }
  for (const char* name : {"0001:3b:00.0", "0000:3b:00.1", "3", ""}) {
    CHECK(!gpu.is_same_gpu(GpuId::from_text(name)));
  }
  CHECK(!gpu.is_same_gpu(GpuId("0000:5e:00.0", 2)));
  CHECK(GpuId("00000000:3B:00").str() == "0000:3b:00.0");
}

}  // namespace
}  // namespace doctor::testing
