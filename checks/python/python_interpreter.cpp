#include "checks/fixes/fixes.hpp"

namespace doctor::checks {
namespace {

std::string_view why_it_was_chosen(const Interpreter& python) {
  switch (python.chosen_by) {
    case ChosenBy::option: return "it was asked for";
    case ChosenBy::caller: return "it started the doctor, or CUDA_DOCTOR_PYTHON names it";
    case ChosenBy::notebook: return "it is the kernel of this notebook";
    case ChosenBy::activation: return "its environment is activated";
    case ChosenBy::project: return "it is this project's, though not activated";
    default: return "it is the first on PATH";
  }
}

Verdict judge_passed_over(const Machine& machine, const Interpreter& python) {
  if (!python.passed_over) return {};
  const std::string& other = *python.passed_over;
  return found(Finding(Cause::python_module_missing,
                       formatted("{} was not judged, as it belongs to another user", other))
                   .as(Severity::note)
                   .about(SubjectKind::file, other)
                   .because("to judge a Python, the doctor has to start it")
                   .fix(advise("If you trust it, name it.",
                               {"cuda-doctor --python " + word(machine, other)})));
}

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
  if (python.query.succeeded) {
    return pass("Python {}, {}: {}", python.version, python.path, why_it_was_chosen(python))
        .add(judge_passed_over(machine, python));
  }
  std::string answer = python.query.output;
  if (answer.empty()) answer = python.query.ending;
  const std::string why = formatted("{} does not run as Python 3: {}", python.path, answer);
  if (request.python.empty() && python.chosen_by != ChosenBy::caller) {
    return skip("not checked: {}", shortened(why, 200));
  }
  return cannot_tell("{}", shortened(why, 300));
}

}  // namespace

Check python_interpreter() {
  return {.question = "Which Python is meant, and is it of this machine's bitness and CPU?",
          .rule = judge_python_interpreter,
          .scope = Scope::python,
          .provides = "a Python that runs"};
}

}  // namespace doctor::checks
