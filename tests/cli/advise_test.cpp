#include "support/support.hpp"

namespace doctor::testing {
namespace {

TEST_CASE("advise exits as the interface says") {
  const Outcome here = run_doctor({"advise", "--json"}, fake_gpu());
  CHECK(here.code == 0);
  CHECK(here.report().recommendations.value().size() > 4);
  CHECK(run_doctor({"advise", "vllm", "--arch", "sm_52", "--driver", "535.104.05"}).code == 1);
  const Outcome unknown = run_doctor({"advise", "torhc"});
  CHECK(unknown.code == 2);
  CHECK_CONTAINS(unknown.errors, "did you mean torch?");
  CHECK(run_doctor({"advise", "--driver", "new"}).code == 2);
  CHECK(run_doctor({"advise", "--python-version", "312"}).code == 2);
  CHECK(run_doctor({"advise"}, fake_gpu() + Variables{{"FAKE_DEVICES", "0"}}).code == 3);
}

TEST_CASE("the last line speaks only of what is needed, and a quiet ticket is short") {
  const Variables no_toolkit = fake_gpu();
  const std::string text = run_doctor({"--need", "run"}, no_toolkit).output;
  CHECK_CONTAINS(text, "Run CUDA programs: yes.");
  CHECK_LACKS(text, "Build them");
  const std::string ticket =
      run_doctor({"--quick", "--format", "markdown", "-q"}, no_toolkit).output;
  CHECK_CONTAINS(ticket, "Driver");
  CHECK(ticket.size() < 2000);
}

}  // namespace
}  // namespace doctor::testing
