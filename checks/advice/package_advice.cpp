#include "checks/advice/package_advice.hpp"

#include "checks/fixes/fixes.hpp"
#include "checks/install/install_commands.hpp"
#include "checks/install/install_fixes.hpp"
#include "checks/python/gpu_support.hpp"
#include "knowledge/releases.hpp"

namespace doctor::checks {
namespace {

std::string after_new_venv(const Machine& machine, const std::string& python,
                           const std::string& folder, const std::string& command) {
  const std::string create = formatted("{} -m venv {}", program_word(machine, python), folder);
  return one_after_another(machine, {create, command});
}

class PackageAdviser {
 public:
  PackageAdviser(const PythonFacts& facts, std::string base_python)
      : facts_(facts),
        base_python_(std::move(base_python)),
        target_(install_target(facts, facts.driver, facts.python.version)) {}

  PackageAdvice run(const Strings& targets, bool share_environment) {
    for (const std::string& each : targets) {
      const std::string name = installed_name(each);
      if (has_table(name)) wishes_.push_back({PackageWish::Kind::newest_build, name});
    }
    choices_ = choose(share_environment);
    PackageAdvice advice{.torch_cuda = choices_.torch_cuda};
    for (const std::string& each : targets) advice.recommendations.push_back(recommend(each));
    return advice;
  }

 private:
  // "cupy" stands for the cupy-cuda12x that is there.
  std::string installed_name(const std::string& target) const {
    if (facts_.packages.named(target) != nullptr) return target;
    const auto* package = first_where(facts_.packages.gpu_packages, [&](const GpuPackage& each) {
      return each.framework == target;
    });
    return package != nullptr ? package->distribution.name : target;
  }

  bool has_table(const std::string& name) const {
    const Distribution* installed = facts_.packages.named(name);
    if (installed != nullptr && installed->installer == "conda") return false;
    return !knowledge::builds_for(name).empty();
  }

  static std::optional<int> major_of(const BuildChoice& choice) {
    if (!choice.build || !choice.build->cuda) return std::nullopt;
    return choice.build->cuda->major;
  }

  BuildChoices choose(bool share_environment) const {
    BuildChoices newest = choose_builds(facts_.packages, target_, wishes_);
    if (wishes_.size() < 2) return newest;
    if (!share_environment) {
      if (!newest.torch_cuda) return newest;
      return choose_builds(facts_.packages, target_, wishes_, newest.torch_cuda->major);
    }
    // To go back further would cost more than an environment of its own.
    constexpr int oldest_major = 12;
    for (int major = knowledge::toolkit_releases().back().cuda.major; major >= oldest_major;
         --major) {
      BuildChoices alike = choose_builds(facts_.packages, target_, wishes_, major);
      const auto has_major = [&](const BuildChoice& each) {
        return major_of(each).value_or(major) == major;
      };
      if (alike.stuck == newest.stuck && std::ranges::all_of(alike.changes, has_major)) {
        return alike;
      }
    }
    return newest;
  }

  // torch and the packages that are built for it go into one command.
  BuildChoices choices_for(const BuildChoice& own) const {
    const auto is_of_torch = [](const BuildChoice& each) {
      return each.replaces == "torch" || !each.was_wished || each.build->needs_torch();
    };
    BuildChoices some{.torch_cuda = choices_.torch_cuda};
    for (const BuildChoice& each : choices_.changes) {
      const bool is_its_doing = !each.was_wished && !own.build->clashes.empty();
      if (&each == &own || is_its_doing || (is_of_torch(own) && is_of_torch(each))) {
        some.changes.push_back(each);
      }
    }
    return some;
  }

  // The tables may lag behind.
  bool is_there_and_newer(const std::string& name, const knowledge::Build& build) const {
    const GpuPackage* package = facts_.packages.gpu_package(name);
    return package != nullptr && package->gpu_build &&
           std::is_gt(compare_releases(package->distribution.version, build.version)) &&
           judge_package_support(facts_, *package).status() == CheckStatus::pass;
  }

  // NVIDIA's wheels for two CUDA versions overwrite each other.
  bool clashes_with_torch(const BuildChoice& choice) const {
    const auto cuda = choices_.torch_cuda;
    return cuda && major_of(choice).value_or(cuda->major) != cuda->major;
  }

  Fix in_own_environment(const std::string& target, const BuildChoice& choice) const {
    const std::string folder = target + "-env";
    const Interpreter python{.path = python_of_venv(facts_, folder),
                             .version = facts_.python.version};
    const PythonPackages none;
    const PythonFacts apart{facts_, python, none, facts_.driver};
    Fix fix = fix_without_names(apart, plan_of_choices(apart, {.changes = {choice}}));
    fix.commands.at(0) = after_new_venv(facts_, base_python_, folder, fix.commands.at(0));
    return fix;
  }

  Fix in_this_environment(const BuildChoice& choice) const {
    InstallPlan plan = plan_of_choices(facts_, choices_for(choice));
    // Another command of this advice may have changed its version by then.
    for (std::string& held : plan.held) {
      const std::string name = Requirement(held).name;
      if (std::ranges::count(choices_.changes, name, &BuildChoice::replaces) > 0) held = name;
    }
    Fix fix = fix_without_names(facts_, plan);
    if (facts_.python.path != base_python_) {
      fix.commands.at(0) = after_new_venv(facts_, base_python_, ".venv", fix.commands.at(0));
    }
    return fix;
  }

  // The reason names the builds already.
  static Fix fix_without_names(const PythonFacts& facts, InstallPlan plan) {
    std::erase_if(plan.sentences, [](const std::string& sentence) {
      return sentence.starts_with("Install ") || contains(sentence, "must go with it");
    });
    return fix_of_plan(facts, plan);
  }

  std::string reason_for(const std::string& name, const BuildChoice& choice) const {
    const knowledge::Build& build = *choice.build;
    const BuildChoices alone = choose_builds(facts_.packages, target_,
                                             {{PackageWish::Kind::newest_build, choice.replaces}});
    const bool is_held_back = std::ranges::any_of(alone.changes, [&](const BuildChoice& each) {
      return each.was_wished && each.build->version != build.version;
    });
    std::string reason = formatted("{} is the newest build that fits{}.", build_in_words(build),
                                   is_held_back ? " beside the other packages" : "");
    const auto torch_cuda = choices_.torch_cuda;
    if (build.needs_torch() && torch_cuda) reason += " The command keeps torch in step with it.";
    if (torch_cuda && clashes_with_torch(choice)) {
      reason += formatted(" torch is for CUDA {}, so {} gets an environment of its own.",
                          torch_cuda->major, name);
    }
    return reason;
  }

  Recommendation without_table(const std::string& target, const std::string& name) const {
    Fix fix = grant_wishes(facts_, {{PackageWish::Kind::newest_build, name}});
    if (!fix.commands.empty() && facts_.python.path != base_python_) {
      fix.commands[0] = after_new_venv(facts_, base_python_, ".venv", fix.commands[0]);
    }
    return {target, !fix.commands.empty(), fix.commands, fix.description};
  }

  Recommendation recommend(const std::string& target) const {
    const std::string name = installed_name(target);
    if (!has_table(name)) return without_table(target, name);
    const auto* choice = first_where(choices_.changes, [&](const BuildChoice& each) {
      return each.replaces == name && each.build;
    });
    if (choice == nullptr) return {target, false, {}, why_nothing_fits(name, target_)};
    if (is_there_and_newer(name, *choice->build)) {
      return {target,
              true,
              {},
              formatted("{} is installed, and fits.",
                        package_name(*facts_.packages.gpu_package(name)))};
    }
    const Fix fix = clashes_with_torch(*choice) ? in_own_environment(target, *choice)
                                                : in_this_environment(*choice);
    return {target, true, fix.commands,
            std::string(trim(reason_for(target, *choice) + " " + fix.description))};
  }

  const PythonFacts& facts_;
  std::string base_python_;
  knowledge::InstallTarget target_;
  std::vector<PackageWish> wishes_;
  BuildChoices choices_;
};

}  // namespace

std::string python_of_venv(const Machine& machine, const std::string& folder) {
  return folder + (machine.on_windows() ? "\\Scripts\\python.exe" : "/bin/python");
}

PackageAdvice advise_on_packages(const PythonFacts& facts, const Strings& targets,
                                 bool share_environment, const std::string& base_python) {
  return PackageAdviser(facts, base_python).run(targets, share_environment);
}

}  // namespace doctor::checks
