#include "checks/install/install_plan.hpp"

#include "knowledge/frameworks.hpp"
#include "knowledge/releases.hpp"

namespace doctor::checks {
namespace {

using Wish = PackageWish::Kind;

bool is_wish_for_build(const PackageWish& wish) {
  return wish.kind == Wish::other_build || wish.kind == Wish::one_build ||
         wish.kind == Wish::newest_build;
}

// One requirement for each name, with the extras of all.
void add_requirement(Strings& list, const std::string& text) {
  const Requirement added(text);
  for (std::string& each : list) {
    Requirement merged(each);
    if (merged.name != added.name) continue;
    for (const std::string& extra : added.extras) add_once(merged.extras, extra);
    merged.versions = or_else(merged.versions, added.versions);
    each = merged.str();
    return;
  }
  list.push_back(text);
}

class Planner {
 public:
  Planner(const PythonFacts& facts, knowledge::PackageFiles known)
      : facts_(facts),
        installed_(facts.packages),
        known_(known),
        target_(install_target(facts, facts.driver, facts.python.version)) {}

  InstallPlan run(const std::vector<PackageWish>& wishes) {
    std::vector<PackageWish> from_tables;
    for (const PackageWish& wish : wishes) {
      if (!is_wish_for_build(wish)) continue;
      if (!is_condas(wish.package) && !knowledge::builds_for(wish.package).empty()) {
        from_tables.push_back(wish);
      } else if (!has(replaced_, wish.package)) {
        replace_without_table(wish.package);
      }
    }
    take(choose_builds(installed_, target_, from_tables));
    for (const PackageWish& wish : wishes) {
      // A new build brings all that it needs.
      if (!is_wish_for_build(wish) && !has(replaced_, wish.package)) complete(wish);
    }
    return finished();
  }

  void take(const BuildChoices& choices) {
    Strings followers;
    for (const BuildChoice& choice : choices.changes) {
      replaced_.push_back(choice.replaces);
      if (!choice.build) {
        leave_to_installer(choice.replaces);
        continue;
      }
      if (choice.was_wished) {
        say("Install {}, which fits this driver and GPU.", build_in_words(*choice.build));
      } else {
        followers.push_back(choice.build->name + " " + choice.build->version);
      }
      install_build(choice, *choice.build, choices.torch_cuda.value_or(Version{}));
    }
    if (!followers.empty()) {
      say("{} must go with it, as such packages are built for one release of torch.",
          listed_in_words(followers));
    }
    for (const std::string& name : choices.stuck) say("{}", why_nothing_fits(name, target_));
  }

  InstallPlan finished() {
    if (!plan_.install.empty() || !plan_.restore.empty()) hold_pins();
    return plan_;
  }

 private:
  template <class... Args>
  void say(Pattern<Args...> pattern, const Args&... arguments) {
    add_once(plan_.sentences, formatted(pattern, arguments...));
  }

  Distribution distribution(const std::string& name) const {
    const Distribution* listed = installed_.named(name);
    return listed != nullptr ? *listed : Distribution{name};
  }

  bool is_condas(const std::string& name) const {
    const GpuPackage* package = installed_.gpu_package(name);
    return (package != nullptr ? package->distribution : distribution(name)).installer == "conda";
  }

  const knowledge::PackageFile& file_for(const std::string& name) const {
    const auto* file = first_where(known_, [&](const knowledge::PackageFile& each) {
      return each.id == name || knowledge::fits_any(name, each.distributions);
    });
    return file != nullptr ? *file : knowledge::package_file("");
  }

  std::string pinned(const std::string& name) const {
    const std::string version = public_version(distribution(name).version);
    return version.empty() ? name : name + "==" + version;
  }

  void install_build(const BuildChoice& choice, const knowledge::Build& build, Version torch_cuda) {
    Requirement requirement(build.name);
    requirement.extras = build.extras;
    requirement.versions = "==" + build.version;
    if (choice.from_torch_index) {
      plan_.torch_index = torch_cuda;
      plan_.from_torch_index.push_back(build.name);
      if (!build.untagged) {
        requirement.versions += formatted("+cu{}{}", torch_cuda.major, torch_cuda.minor);
      }
      // Nothing would tell it from the build that is there.
      if (build.untagged && pinned(build.name) == requirement.str()) {
        plan_.reinstall.push_back(requirement.str());
      }
    }
    add_requirement(plan_.install, requirement.str());
    for (const std::string& more : build.also) add_requirement(plan_.install, more);
    if (!build.python.empty()) plan_.oldest_python = std::max(plan_.oldest_python, build.python[0]);
    if (!build.remark.empty()) say("{}", build.remark);
    if (!build.cuda) return;
    const knowledge::PackageFile& file = file_for(choice.replaces);
    if (Version::parse(build.version) < file.numpy2_since) {
      add_requirement(plan_.install, "numpy<2");
    }
    remove_rivals(file, choice.replaces, build);
    tell_how_it_finds_wheels(file, build);
    if (file.libraries_from == knowledge::LibrariesFrom::dependencies) {
      remove_wheels_of_other_cuda(choice.replaces, build.cuda->major);
    }
  }

  void remove_rivals(const knowledge::PackageFile& file, const std::string& old,
                     const knowledge::Build& build) {
    const int major = build.cuda.value_or(Version{}).major;
    const Strings& shared = file.shared_files.distributions;
    for (const Distribution& each : installed_.distributions) {
      const auto its_major = cuda_major_in_name(each.name);
      const bool is_for_other_cuda = its_major && its_major != major && file.names(each.name);
      const bool shares_files =
          knowledge::fits_any(each.name, shared) && knowledge::fits_any(build.name, shared);
      const bool is_replaced = each.name == old && !knowledge::fits_any(old, file.parts);
      if (each.name == build.name || !(is_for_other_cuda || shares_files || is_replaced)) {
        continue;
      }
      add_once(plan_.remove, each.name);
      add_once(plan_.overwritten, is_for_other_cuda ? name_for_cuda(each.name, major) : build.name);
    }
  }

  // NVIDIA's cuDNN and NCCL for two CUDA versions have the same files.
  void remove_wheels_of_other_cuda(const std::string& package, int major) {
    const auto* other = first_where(installed_.gpu_packages, [&](const GpuPackage& each) {
      const bool brings_wheels =
          file_of(each).libraries_from == knowledge::LibrariesFrom::dependencies;
      return brings_wheels && each.cuda && each.cuda->major != major &&
             each.distribution.name != package &&
             knowledge::cuda_major_fits(each.cuda->major, target_);
    });
    if (other != nullptr) {
      say("{} is for another CUDA, and their cuDNN wheels overwrite each other. To be safe, give "
          "one of them an environment of its own.",
          other->distribution.name);
      return;
    }
    for (const Distribution& each : installed_.distributions) {
      const knowledge::NvidiaLibrary* library = knowledge::library_in_wheel(each.name);
      if (library == nullptr || !library->own_releases) continue;
      if (cuda_major_in_name(each.name).value_or(major) == major) continue;
      add_once(plan_.remove, each.name);
      add_once(plan_.overwritten, name_for_cuda(each.name, major));
    }
  }

  void tell_how_it_finds_wheels(const knowledge::PackageFile& file, const knowledge::Build& build) {
    if (file.preload_call && file.preload_call->when.holds({{"version", build.version}})) {
      say("Your program must then call {} first.", file.preload_call->text);
      return;
    }
    const Strings& folders = facts_.python.module_folders;
    if (file.finds_wheels({{"version", build.version}})) return;
    const auto* site = first_where(folders, [&](const std::string& folder) {
      return folder.ends_with("-packages") && path::is_inside(folder, facts_.python.prefix);
    });
    if (site == nullptr && !build.also.empty()) {
      say("It does not look for NVIDIA's wheels by itself. Run cuda-doctor afterwards, for the "
          "line that shows it where they are.");
    }
    for (const std::string& more : site != nullptr ? build.also : Strings{}) {
      append(plan_.library_folders, wheel_folders(*site, more, build.cuda->major));
    }
  }

  // A package that has to follow torch, and has no table.
  void leave_to_installer(const std::string& name) {
    const std::vector<Requirement> needs = distribution(name).required();
    const auto is_pin = [&](const Requirement& need) {
      const bool is_unmet = !need.allows(distribution(need.name).version);
      return !need.versions.empty() && (is_unmet || has(replaced_, need.name));
    };
    const GpuPackage* package = installed_.gpu_package(name);
    const bool pins_loosely = package != nullptr && package->links_torch &&
                              std::ranges::none_of(needs, &Requirement::is_exact);
    const Requirement* pin = first_where(needs, is_pin);
    if (pin == nullptr || pins_loosely) return rebuild(name);
    add_requirement(plan_.install, name);
    say("{} requires {}, so the installer picks another release of it.", name, pin->str());
  }

  void rebuild(const std::string& name) {
    const GpuPackage* package = installed_.gpu_package(name);
    if (package != nullptr && package->is_published_wheel && file_of(*package).install.empty()) {
      return say(
          "Install the release of {} that its maker lists for this torch and GPU, or build it from "
          "its source. No table here knows that package.",
          name);
    }
    plan_.from_source.push_back({.requirement = pinned(name), .is_isolated = false});
    say("Build {} again, against this torch.", name);
  }

  // The one in use comes first, and then the newest.
  std::vector<int> cuda_majors() const {
    constexpr int oldest = 11;
    std::vector<int> majors;
    if (const auto cuda = installed_.torch_cuda()) majors.push_back(cuda->major);
    for (int major = knowledge::toolkit_releases().back().cuda.major; major >= oldest; --major) {
      add_once(majors, major);
    }
    std::erase_if(majors, [&](int major) { return !knowledge::cuda_major_fits(major, target_); });
    return majors;
  }

  bool follow_recipe(const std::string& name) {
    const bool by_conda = is_condas(name);
    for (const int major : cuda_majors()) {
      const knowledge::PackageValues values{{"version", distribution(name).version},
                                            {"installer", by_conda ? "conda" : "pip"},
                                            {"cuda_major", std::to_string(major)}};
      for (const knowledge::InstallRecipe& recipe : file_for(name).install) {
        if ((recipe.when.installer == "conda") != by_conda || !recipe.when.holds(values)) continue;
        take_recipe(name, recipe, values);
        return true;
      }
    }
    return false;
  }

  void take_recipe(const std::string& name, const knowledge::InstallRecipe& recipe,
                   const knowledge::PackageValues& values) {
    const Strings specs = knowledge::each_with_values(recipe.specs, values);
    std::string text =
        formatted("Install {} for CUDA {{cuda_major}}, which fits this driver and GPU.", name);
    if (recipe.from_source) {
      const char* needs = recipe.no_build_isolation ? "torch and the toolkit" : "the toolkit";
      text = formatted("Build {} for this machine. That needs {} to be installed.", name, needs);
    }
    say("{}", knowledge::with_values(or_else(recipe.text, text), values).value_or(text));
    for (const std::string& spec : specs) {
      if (recipe.when.installer == "conda") {
        add_once(plan_.conda_install, spec);
      } else if (recipe.from_source) {
        plan_.from_source.push_back({spec == name ? pinned(name) : spec, recipe.variables,
                                     !recipe.no_build_isolation,
                                     installed_.named(name) == nullptr});
      } else {
        add_requirement(plan_.install, spec == name ? other_release(name) : spec);
      }
    }
    for (const Distribution& each : installed_.distributions) {
      if (!knowledge::fits_any(each.name, recipe.remove) || has(specs, each.name)) continue;
      add_once(plan_.remove, each.name);
      for (const std::string& spec : specs) add_once(plan_.overwritten, Requirement(spec).name);
    }
  }

  std::string other_release(const std::string& name) const {
    return replace_all(pinned(name), "==", "!=");
  }

  // Its name shows that its maker has one build for each CUDA version.
  bool rename_for_cuda(const std::string& name) {
    const auto old_major = cuda_major_in_name(name);
    const std::vector<int> majors = cuda_majors();
    if (!old_major || majors.empty() || has(majors, *old_major) || is_condas(name)) return false;
    const std::string renamed = name_for_cuda(name, majors.front());
    add_requirement(plan_.install, renamed);
    add_once(plan_.remove, name);
    add_once(plan_.overwritten, renamed);
    say("Install a build of {} for CUDA {}. If its maker has none of this name, nothing changes.",
        name, majors.front());
    return true;
  }

  std::optional<int> floor_above_gpus(const std::string& name) const {
    const knowledge::PackageValues newest{{"version", "9999"}};
    for (const knowledge::GpuFloor& floor : file_for(name).oldest_sm) {
      const auto is_below = [&](int sm) { return sm < floor.sm; };
      if (floor.when.holds(newest) && std::ranges::any_of(target_.sms, is_below)) return floor.sm;
    }
    return std::nullopt;
  }

  void replace_without_table(const std::string& name) {
    const GpuPackage* package = installed_.gpu_package(name);
    replaced_.push_back(name);
    if (const auto floor = floor_above_gpus(name)) {
      return say("{} needs a GPU of sm_{} or later. No build of it runs on this one.", name,
                 *floor);
    }
    if (follow_recipe(name) || rename_for_cuda(name)) return;
    // One that is not listed was found as an extension of torch.
    const bool is_extension = package == nullptr ? file_for(name).id.empty() : package->links_torch;
    if (is_extension) return leave_to_installer(name);
    say("Install a build of {} that fits this driver and GPU. If its maker has none, build it from "
        "its source on this machine.",
        name);
  }

  void install_again(const PackageWish& wish) {
    const Distribution old = distribution(wish.package);
    if (is_condas(old.name)) {
      add_once(plan_.conda_reinstall, or_else(file_for(old.name).conda_name, old.name));
    } else if (!wish.rivals.empty()) {
      add_requirement(plan_.restore, pinned(old.name));
      for (const std::string& rival : wish.rivals) add_once(plan_.remove, rival);
      add_once(plan_.overwritten, old.name);
    } else if (const auto tag = leading_int(after(old.version, "+cu")); tag && old.tagged) {
      plan_.torch_index = Version{*tag / 10, *tag % 10};
      plan_.from_torch_index.push_back(old.name);
      add_once(plan_.reinstall, old.name + "==" + old.version);
    } else {
      add_once(plan_.reinstall, pinned(old.name));
    }
  }

  void complete(const PackageWish& wish) {
    if (!wish.sentence.empty()) say("{}", wish.sentence);
    if (wish.kind == Wish::same_again) return install_again(wish);
    if (wish.kind == Wish::own_requirements) add_requirement(plan_.restore, pinned(wish.package));
    for (const std::string& each : wish.requirements) {
      if (is_condas(wish.package)) {
        add_once(plan_.conda_install, each);
      } else {
        add_requirement(wish.kind == Wish::own_requirements ? plan_.restore : plan_.install, each);
      }
    }
    for (const std::string& folder : wish.library_folders) add_once(plan_.library_folders, folder);
  }

  void hold_pins() {
    const auto names = [](const Strings& list, const std::string& name) {
      return std::ranges::any_of(list,
                                 [&](const auto& each) { return Requirement(each).name == name; });
    };
    const auto is_met = [&](const Requirement& need) {
      const Distribution* other = installed_.named(need.name);
      return other != nullptr && need.allows(other->version) && !has(replaced_, need.name);
    };
    for (const GpuPackage& package : installed_.gpu_packages) {
      const std::string& name = package.distribution.name;
      if (names(plan_.install, name) || names(plan_.restore, name)) continue;
      if (has(replaced_, name) || has(plan_.remove, name) || is_condas(name)) continue;
      const std::vector<Requirement> needs = distribution(name).required();
      const auto could_move = [&](const Requirement& need) {
        const bool is_limited = need.is_exact() || contains(need.versions, '<');
        return is_limited && !knowledge::libraries_required(need.str()).empty();
      };
      const bool has_pins = name == "torch" || std::ranges::any_of(needs, could_move);
      if (has_pins && std::ranges::all_of(needs, is_met)) plan_.held.push_back(pinned(name));
    }
  }

  const PythonFacts& facts_;
  const PythonPackages& installed_;
  knowledge::PackageFiles known_;
  knowledge::InstallTarget target_;
  Strings replaced_;
  InstallPlan plan_;
};

}  // namespace

knowledge::InstallTarget install_target(const Machine& machine, const Observed<DriverApi>& driver,
                                        Version python) {
  knowledge::InstallTarget target{.python = python, .glibc = machine.platform.glibc};
  target.system = or_else(machine.platform.native.cpu, target.system);
  if (machine.on_windows()) target.system = "windows";
  if (machine.platform.tegra) target.system = "jetson";
  if (!driver) return target;
  target.driver = driver->cuda_version;
  for (const Device& device : driver->devices) {
    if (device.sm != 0) add_once(target.sms, device.sm);
  }
  return target;
}

InstallPlan plan_install(const PythonFacts& facts, std::vector<PackageWish> wishes,
                         knowledge::PackageFiles known) {
  // A build that must go outranks one that may stay.
  std::stable_sort(wishes.begin(), wishes.end(),
                   [](const PackageWish& a, const PackageWish& b) { return a.kind < b.kind; });
  return Planner(facts, known).run(wishes);
}

InstallPlan plan_of_choices(const PythonFacts& facts, const BuildChoices& choices) {
  Planner planner(facts, knowledge::package_files());
  planner.take(choices);
  return planner.finished();
}

std::string build_in_words(const knowledge::Build& build) {
  std::string text = build.name + " " + build.version;
  if (!build.cuda) return text;
  // Where any minor version serves, the tables have only the major one.
  if (build.cuda->minor == 0 && build.name != "torch") {
    return formatted("{} for CUDA {}", text, build.cuda->major);
  }
  return formatted("{} for CUDA {}", text, *build.cuda);
}

Strings wheel_folders(const std::string& site, const std::string& requirement, int cuda_major) {
  Strings folders;
  for (const knowledge::NvidiaLibrary* library : knowledge::libraries_required(requirement)) {
    std::string folder = replace_all(library->wheel, "-", "_");
    // From CUDA 13 on, the toolkit's own libraries share one folder.
    if (cuda_major >= 13 && !library->own_releases) folder = formatted("cu{}", cuda_major);
    add_once(folders, path::join(site, formatted("nvidia/{}/lib", folder)));
  }
  return folders;
}

}  // namespace doctor::checks
