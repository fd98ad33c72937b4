#include "checks/fixes/toolkit_fixes.hpp"

namespace doctor::checks {
namespace {

Verdict judge_libraries_link_driver(const Machine& machine, const Nvcc& nvcc,
                                    const DriverLink& link) {
  if (link.result.succeeded) return pass("the host compiler links with -lcuda");
  if (!contains(link.result.output, "-lcuda")) return skip("not checked: the linker does not run");
  Finding finding(
      Cause::driver_link_library_missing,
      "the linker can't find -lcuda, which programs that call the driver directly need");
  finding.about(SubjectKind::file, "libcuda.so")
      .about(SubjectKind::variable, "LIBRARY_PATH")
      .because(first_error(link.result));
  if (nvcc.stubs_folder.empty()) {
    return found(finding.as(Severity::warning)
                     .because("it comes with the driver, and this toolkit has no stub in its place")
                     .fix(install_component(machine, nvcc.toolkit, nvcc.version, "driver-dev")));
  }
  // nvcc adds the stubs by itself, so most builds never notice.
  return pass("nvcc links with -lcuda, through its stubs")
      .with(finding.as(Severity::note)
                .because("nvcc finds the toolkit's stub by itself; gcc and pip builds do not")
                .fix(put_last(machine.session,
                              "Offer the stub for linking only. Never put it on LD_LIBRARY_PATH.",
                              "LIBRARY_PATH", nvcc.stubs_folder)));
}

}  // namespace

Check libraries_link_driver() {
  return {.question = "Can a program be linked with -lcuda?",
          .rule = judge_libraries_link_driver,
          .scope = Scope::build,
          .after = {CheckId::compiler_supported, CheckId::compiler_bitness}};
}

}  // namespace doctor::checks
