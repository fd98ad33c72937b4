#include "checks/python/python_facts.hpp"

namespace doctor::checks {

const knowledge::PackageFile& file_of(const GpuPackage& package) {
  return knowledge::package_file(package.framework);
}

std::string package_name(const GpuPackage& package) {
  return package.distribution.name + " " + package.distribution.version;
}

std::string listed_in_words(Strings names) {
  if (names.size() < 2) return join(names, "");
  const std::string last = names.back();
  names.pop_back();
  return join(names, ", ") + " and " + last;
}

Finding about_package(Cause cause, const GpuPackage& package, std::string summary) {
  return Finding(cause, std::move(summary)).about(SubjectKind::package, package.distribution.name);
}

Verdict not_judged(const GpuPackage& package, std::string_view why) {
  return skip("not checked for {}: {}", package.distribution.name, why);
}

Verdict unread_files(const GpuPackage& package, const Strings& files) {
  Verdict verdict;
  for (const std::string& file : files) {
    verdict.add(cannot_tell("{}: {} can't be read", package.distribution.name, file));
  }
  return verdict;
}

void say_which_python(std::vector<Finding>& findings, const Facts& facts) {
  const auto* python = facts.find<Interpreter>();
  Finding* first = first_where(findings, [](const Finding& each) {
    return !each.checks.empty() && each.checks.front().starts_with("python.");
  });
  if (python == nullptr || first == nullptr) return;
  if (python->chosen_by == ChosenBy::notebook) {
    first->because("the Python that was judged is this notebook's kernel: " + python->path);
  } else if (python->chosen_by == ChosenBy::project) {
    first->because("the Python that was judged is this project's, though not activated: " +
                   python->path);
  }
}

Verdict judge_each_package(const PythonFacts& facts, PackageRule rule,
                           const std::string& sentence) {
  const std::vector<GpuPackage>& packages = facts.packages.gpu_packages;
  if (packages.empty()) return skip("not checked: no GPU package");
  Verdict all;
  Strings passed;
  for (const GpuPackage& package : packages) {
    const Verdict one = rule(facts, package).add(unread_files(package, package.unread));
    if (!one.passes.empty()) passed.push_back(package.distribution.name);
    all.add(one);
  }
  if (passed.size() == packages.size()) return all.summed_up(sentence);
  return all.summed_up(formatted("{} ({})", sentence, join(passed, ", ")));
}

}  // namespace doctor::checks
