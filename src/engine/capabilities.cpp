#include "engine/capabilities.hpp"

#include "model/facts/all.hpp"
#include "util/lists.hpp"

namespace doctor::engine {
namespace {

using checks::Scope;

Scope scope_of(Capability capability) { return decisive_check(capability).scope; }

// Where a search did not finish, there may be one.
bool user_has_toolkit(const Request& request, const Facts& facts) {
  const auto* toolkits = facts.find<Toolkits>();
  if (toolkits == nullptr || !request.cuda_home.empty() || !request.ccbin.empty()) return true;
  const auto is_on_path = [](const Toolkit& toolkit) {
    return toolkit.found_through(FoundBy::path);
  };
  const auto names_one = [](const ToolkitSetting& setting) { return !setting.root.empty(); };
  return std::ranges::any_of(toolkits->all, is_on_path) ||
         std::ranges::any_of(toolkits->settings, names_one);
}

bool user_has_gpu_packages(const Request& request, const Facts& facts) {
  const auto packages = facts.get<PythonPackages>();
  if (packages) return !packages->gpu_packages.empty();
  const auto* python = facts.find<Interpreter>();
  const bool search_unfinished = (packages.is_unknown() && !packages.is(Reason::not_requested)) ||
                                 (python != nullptr && python->query.timed_out);
  return search_unfinished || !request.python.empty() || request.import_packages;
}

bool takes_away(const RootCause& cause, Scope scope, const Needs& needs) {
  if (cause.finding.severity != Severity::error) return false;
  // What is built here and does not run counts against running, for a user who needs both.
  if (scope == Scope::run && has(cause.scopes, Scope::both) && needs.includes(Scope::both)) {
    return true;
  }
  if (scope != Scope::python) return has(cause.scopes, scope);
  if (!needs.includes(Scope::python)) {
    return has(cause.scopes, scope) && !cause.finding.only_if_needed;
  }
  // Python packages can't use a GPU that nothing can.
  return has(cause.scopes, scope) || has(cause.scopes, Scope::run);
}

// "It ran" needs no more. But "the files look right" holds only where all that could stop it was
// read.
bool has_open_question(Scope scope, const Diagnosis& diagnosis) {
  return std::ranges::any_of(checks::all_checks(), [&](const checks::Check& check) {
    return check.scope == scope && diagnosis.status_of(check.id) == CheckStatus::error;
  });
}

bool was_done(Capability capability, const Facts& facts) {
  if (capability == Capability::build) return facts.find<NvccBuild>() != nullptr;
  if (capability == Capability::python) {
    const auto* imports = facts.find<PythonImports>();
    return imports != nullptr && !imports->runs.empty();
  }
  // A driver that refuses to start was tried too.
  const auto* driver = facts.find<DriverApi>();
  return facts.find<PtxRuns>() != nullptr || (driver != nullptr && driver->failure);
}

}  // namespace

Needs::Needs(const Request& request, const Facts& facts, const CheckList& selected)
    : asked_for_(request.need.has_value()) {
  if (request.need) {
    needed_ = *request.need;
    return;
  }
  const auto has_checks = [&](Scope scope) {
    return std::ranges::count(selected, scope, &checks::Check::scope) > 0;
  };
  const bool only_joint_checks =
      !has_checks(Scope::run) && !has_checks(Scope::build) && has_checks(Scope::both);
  if (has_checks(Scope::run) || only_joint_checks) needed_.push_back(Capability::run);
  if ((has_checks(Scope::build) || only_joint_checks) && user_has_toolkit(request, facts)) {
    needed_.push_back(Capability::build);
  }
  if (has_checks(Scope::python) && user_has_gpu_packages(request, facts)) {
    needed_.push_back(Capability::python);
  }
}

bool Needs::includes(Capability capability) const { return has(needed_, capability); }

bool Needs::includes(Scope scope) const {
  switch (scope) {
    case Scope::run: return includes(Capability::run);
    case Scope::build: return includes(Capability::build);
    case Scope::python: return includes(Capability::python);
    default: return includes(Capability::run) && includes(Capability::build);
  }
}

bool Needs::is_harmed_by(const RootCause& cause) const {
  return std::ranges::any_of(cause.scopes, [&](Scope scope) {
    return includes(scope) || (scope == Scope::run && includes(Scope::python));
  });
}

const checks::Check& decisive_check(Capability capability) {
  using checks::CheckId;
  if (capability == Capability::run) return checks::check_with_id(CheckId::kernel_run_ptx);
  if (capability == Capability::build) return checks::check_with_id(CheckId::kernel_compile_nvcc);
  return checks::check_with_id(CheckId::python_packages);
}

CapabilityResult judge_capability(Capability capability, const Facts& facts,
                                  const Diagnosis& diagnosis, const Needs& needs) {
  const Scope scope = scope_of(capability);
  CapabilityResult result{.needed = needs.includes(capability),
                          .basis = was_done(capability, facts) ? Basis::ran : Basis::inspected};
  const CheckStatus decisive = diagnosis.status_of(decisive_check(capability).id);
  const bool passed = decisive == CheckStatus::pass || decisive == CheckStatus::warn;
  const auto breaks_it = [&](const RootCause& cause) { return takes_away(cause, scope, needs); };
  if (std::ranges::any_of(diagnosis.causes, breaks_it)) {
    result.works = Works::no;
  } else if (passed && (scope != Scope::python || !has_open_question(scope, diagnosis))) {
    result.works = Works::yes;
  }
  return result;
}

}  // namespace doctor::engine
