#include "checks/fixes/fixes.hpp"
#include "checks/install/install_fixes.hpp"
#include "knowledge/builds.hpp"
#include "knowledge/frameworks.hpp"

namespace doctor::checks {
namespace {

using Rivals = std::vector<const Distribution*>;

Finding clash(const Rivals& rivals, const std::string& summary) {
  Finding finding(Cause::framework_packages_conflict, summary);
  for (const Distribution* each : rivals) {
    finding.about(SubjectKind::package, each->name)
        .because(formatted("{} {} is in {}", each->name, each->version, each->folder));
  }
  return finding;
}

Rivals rivals_among(const PythonPackages& packages, const Strings& patterns) {
  Rivals rivals;
  for (const Distribution& each : packages.distributions) {
    if (knowledge::fits_any(each.name, patterns)) rivals.push_back(&each);
  }
  return rivals;
}

Finding same_files(const std::string& name, const Rivals& rivals) {
  return clash(rivals,
               formatted("{} is installed {} times over the same files", name, rivals.size()));
}

// For distributions that no package's recipe replaces.
Verdict keep_one(const PythonFacts& facts, const std::string& name, const Rivals& rivals) {
  if (rivals.size() < 2) return {};
  const auto* user = first_where(facts.packages.gpu_packages, [](const GpuPackage& package) {
    return package.cuda.has_value();
  });
  const Distribution* kept = rivals.back();
  for (const Distribution* each : rivals) {
    if (user != nullptr && user->cuda && cuda_major_in_name(each->name) == user->cuda->major) {
      kept = each;
    }
  }
  PackageWish wish{.kind = PackageWish::Kind::same_again,
                   .package = kept->name,
                   .sentence = formatted("Keep only {}.", kept->name)};
  for (const Distribution* each : rivals) {
    if (each != kept) wish.rivals.push_back(each->name);
  }
  const Fix fix = grant_wishes(facts, {wish});
  return found(same_files(name, rivals).as(Severity::warning).fix(fix));
}

Fix keep_one_build(const PythonFacts& facts, const GpuPackage& package, const Rivals& rivals) {
  std::string kept = package.distribution.name;
  // Of a CPU and a GPU build, the tables have the second.
  for (const knowledge::Build& build : knowledge::builds_for(kept)) {
    const auto is_it = [&](const Distribution* each) { return each->name == build.name; };
    if (std::ranges::any_of(rivals, is_it)) kept = build.name;
  }
  return grant_wishes(facts, {{PackageWish::Kind::one_build, kept}});
}

Verdict judge_shared_files(const PythonFacts& facts) {
  Verdict verdict;
  for (const knowledge::PackageFile& file : knowledge::package_files()) {
    const Rivals rivals = rivals_among(facts.packages, file.shared_files.distributions);
    if (rivals.size() < 2) continue;
    const auto* user = first_where(facts.packages.gpu_packages, [&](const GpuPackage& package) {
      return package.framework == file.id;
    });
    if (user == nullptr) {
      verdict.add(keep_one(facts, file.shared_files.name, rivals));
    } else {
      verdict.with(
          same_files(file.shared_files.name, rivals).fix(keep_one_build(facts, *user, rivals)));
    }
  }
  for (const knowledge::NvidiaLibrary& library : knowledge::nvidia_libraries()) {
    // The toolkit's own libraries carry CUDA's major version in their names, and so can lie side by
    // side.
    if (!library.own_releases) continue;
    const std::string wheel = "nvidia-" + library.wheel;
    verdict.add(keep_one(facts, wheel, rivals_among(facts.packages, {wheel + "-cu*"})));
  }
  return verdict;
}

// A version such as 0.26.0+cu126 or 0.26.0+cpu names its build.
bool is_for_other_cuda(const GpuPackage& package, const Distribution& other,
                       const knowledge::Companion& rule) {
  if (!package.cuda) return false;
  if (rule.needs_cuda && other.version.ends_with("+cpu")) return true;
  const auto tag = leading_int(after(other.version, "+cu"));
  return rule.same_cuda && tag && *tag / 10 != package.cuda->major;
}

Verdict judge_companion(const PythonFacts& facts, const GpuPackage& package,
                        const Distribution& other) {
  const knowledge::Companion* rule = file_of(package).companion_for(other.name);
  if (rule == nullptr) return {};
  const std::string& name = rule->name.empty() ? other.name : rule->name;
  Verdict verdict;
  if (is_for_other_cuda(package, other, *rule)) {
    const std::string summary =
        formatted("{} and {} are built for different CUDA versions", file_of(package).name, name);
    verdict.with(clash({&package.distribution, &other}, summary)
                     .fix(install_fitting_build(facts, other.name)));
  }
  const Distribution* twin = facts.packages.named(rule->same_version_as);
  if (!rule->same_version_as.empty() && twin != nullptr && twin->version != other.version) {
    verdict.with(
        clash({twin, &other}, formatted("{} and {} are of different versions", twin->name, name))
            .fix(keep_one_build(facts, package, {})));
  }
  return verdict;
}

// A package that requires the CPU's distribution by name would bring it back with its next upgrade.
const Distribution* user_of_cpu_build(const PythonFacts& facts, const GpuPackage& package) {
  const std::string& name = package.distribution.name;
  if (package.distribution.requested || package.distribution.section) return nullptr;
  const std::vector<knowledge::Build> builds = knowledge::builds_for(name);
  if (builds.empty() || builds.back().name == name) return nullptr;
  return first_where(facts.packages.distributions, [&](const Distribution& other) {
    return std::ranges::count(other.required(), name, &Requirement::name) > 0;
  });
}

Verdict judge_build(const PythonFacts& facts, const GpuPackage& package) {
  if (package.gpu_build) return pass("{}", package_name(package));
  Verdict verdict = pass("{} (CPU only)", package_name(package)).rests_on(facts.driver);
  if (!facts.driver || facts.driver->devices.empty()) return verdict;
  // One build was written over another, which is a finding already.
  if (rivals_among(facts.packages, file_of(package).shared_files.distributions).size() > 1) {
    return verdict;
  }
  if (const Distribution* user = user_of_cpu_build(facts, package)) {
    return pass("{} (CPU only, for {})", package_name(package), user->name);
  }
  Finding finding = about_package(
      Cause::framework_cpu_build, package,
      formatted("{} is a build without CUDA, and can't use the GPU", package_name(package)));
  finding.because(formatted("{} is in {}", package_name(package), package.distribution.folder));
  const auto* user = first_where(facts.packages.gpu_packages, [](const GpuPackage& other) {
    return other.gpu_build && !other.framework.empty() && !file_of(other).serves_others;
  });
  if (file_of(package).cpu_is_usual) finding.as(Severity::note);
  if (user != nullptr) {
    finding.as(Severity::note).because(package_name(*user) + " beside it does use the GPU");
  }
  return verdict.with(finding.fix(install_fitting_build(facts, package.distribution.name)));
}

// The short report has one line for Python, which must say so where it is not the one on PATH.
std::string place_of(const Interpreter& python) {
  if (python.chosen_by == ChosenBy::notebook) return " of this notebook";
  if (python.chosen_by != ChosenBy::project) return {};
  const std::string_view of_pixi = after(python.prefix, ".pixi");
  if (!of_pixi.empty()) return formatted(" in this project's .pixi{}", of_pixi);
  return " in this project's " + path::name(python.prefix);
}

Finding no_gpu_package(const Interpreter& python) {
  Finding finding(Cause::python_module_missing,
                  formatted("Python {}{} has no GPU package", python.version, place_of(python)));
  finding.only_if_needed = true;
  return finding.about(SubjectKind::file, python.path)
      .because(formatted("no package of {} links or loads CUDA", python.path))
      .fix(advise("If they are in another environment, activate it or name it.",
                  {"cuda-doctor --python PATH"}))
      .fix(advise("See what suits this machine.", {"cuda-doctor advise"}));
}

Verdict judge_python_packages(const PythonFacts& facts) {
  const PythonPackages& packages = facts.packages;
  const std::string unread = listed_in_words(packages.unread);
  if (packages.gpu_packages.empty()) {
    if (unread.empty()) return found(no_gpu_package(facts.python));
    return cannot_tell("no GPU package was found, but {} can't be read", unread);
  }
  Verdict verdict = judge_shared_files(facts);
  for (const GpuPackage& package : packages.gpu_packages) {
    for (const Distribution& other : packages.distributions) {
      verdict.add(judge_companion(facts, package, other));
    }
    verdict.add(judge_build(facts, package)).add(unread_files(package, package.unread));
  }
  if (!unread.empty()) verdict.add(skip("not checked: {}, which can't be read", unread));
  return verdict.summed_up(formatted("{}{}: {}", facts.python.version, place_of(facts.python),
                                     join(verdict.passes, ", ")));
}

}  // namespace

Check python_packages() {
  return {.question = "Are its GPU packages builds for CUDA, and do they get on together?",
          .rule = judge_python_packages,
          .scope = Scope::python,
          .after = {CheckId::python_interpreter}};
}

}  // namespace doctor::checks
