#include "checks/install/install_fixes.hpp"

#include "checks/install/install_commands.hpp"

namespace doctor::checks {

Fix grant_wishes(const PythonFacts& facts, const std::vector<PackageWish>& wishes,
                 knowledge::PackageFiles known) {
  Fix fix = fix_of_plan(facts, plan_install(facts, wishes, known));
  fix.wishes = wishes;
  return fix;
}

Fix install_modules(const PythonFacts& facts, const std::string& description,
                    const Strings& requirements) {
  return grant_wishes(facts, {{.kind = PackageWish::Kind::more_packages,
                               .requirements = requirements,
                               .sentence = description}});
}

Fix install_fitting_build(const PythonFacts& facts, const std::string& distribution,
                          knowledge::PackageFiles known) {
  return grant_wishes(facts, {{PackageWish::Kind::other_build, distribution}}, known);
}

Fix reinstall(const PythonFacts& facts, const std::string& distribution) {
  return grant_wishes(
      facts, {{.kind = PackageWish::Kind::same_again,
               .package = distribution,
               .sentence = formatted("Reinstall {} for this interpreter.", distribution)}});
}

void unite_package_fixes(std::vector<Finding>& findings, const Facts& facts) {
  std::vector<Fix*> fixes;
  std::vector<PackageWish> wishes;
  for (Finding& finding : findings) {
    if (finding.severity == Severity::note || finding.fixes.empty()) continue;
    if (finding.fixes.front().wishes.empty() || finding.fixes.front().commands.empty()) continue;
    fixes.push_back(finding.fixes.data());
    for (const PackageWish& wish : fixes.back()->wishes) add_once(wishes, wish);
  }
  if (wishes.size() < 2 || facts.find<Interpreter>() == nullptr) return;
  if (facts.find<PythonPackages>() == nullptr) return;
  const Fix united = grant_wishes(Parameter<PythonFacts>::from(facts), wishes);
  for (Fix* fix : fixes) *fix = united;
}

}  // namespace doctor::checks
