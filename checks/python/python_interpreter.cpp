#include "checks/fixes/fixes.hpp"

namespace doctor::checks {
namespace {

Verdict judge_python_interpreter(const Machine& machine, const Request& request,
                                 const Interpreter& python) {
  if (python.query.timed_out) {
    return cannot_tell("{} did not answer before the deadline", python.path);
  }
  if (python.kind.differs_from(machine.platform.native)) {
    Finding finding(Cause::bitness_mismatch, formatted("Python is {}, and CUDA here is {}",
                                                       python.kind, machine.platform.native));
    return found(
        finding.about(SubjectKind::file, python.path)
            .because(formatted("{} is a {} program", python.path, python.kind))
            .fix(advise(
                "Install a 64-bit Python for this machine's CPU, and the packages again in it.")));
  }
  if (python.query.succeeded) return pass("Python {}, {}", python.version, python.path);
  std::string answer = python.query.output;
  if (answer.empty()) answer = python.query.ending;
  const std::string why = formatted("{} does not run as Python 3: {}", python.path, answer);
  if (request.python.empty()) return skip("not checked: {}", shortened(why, 200));
  return cannot_tell("{}", shortened(why, 300));
}

}  // namespace

Check python_interpreter() {
  return {.question = "Which Python is active, and is it of this machine's bitness and CPU?",
          .rule = judge_python_interpreter,
          .scope = Scope::python,
          .provides = "a Python that runs"};
}

}  // namespace doctor::checks
