#include "checks/install/build_choice.hpp"

#include "checks/install/candidates.hpp"
#include "knowledge/packages.hpp"
#include "knowledge/releases.hpp"

namespace doctor::checks {
namespace {

using knowledge::Build;
using knowledge::Obstacle;

struct Slot {
  std::string name;
  bool was_wished = false;
  std::vector<Candidate> candidates;  ///< The best first.
};

bool suits_new_torch(const Candidate& kept, const Candidate& torch) {
  if (!kept.torch_cuda.empty()) return has(kept.torch_cuda, torch.cuda);
  if (!kept.links_torch) return true;
  if (!kept.cuda || kept.cuda->major != torch.cuda.value_or(Version{}).major) return false;
  return kept.names_its_torch || torch.keeps_release;
}

bool suits_torch(const Candidate& other, const Candidate& torch) {
  if (!other.build) return suits_new_torch(other, torch);
  if (!other.links_torch) return true;
  if (!torch.cuda) return false;
  if (!other.torch_cuda.empty()) return has(other.torch_cuda, torch.cuda);
  // PyPI's torchvision is built for PyPI's torch.
  if (!other.cuda) return other.from_torch_index || !torch.from_torch_index;
  return other.from_torch_index ? other.cuda == torch.cuda : other.cuda->major == torch.cuda->major;
}

bool accepts(const Candidate& user, const Candidate& other) {
  if (user.is_loose || other.is_loose || (!user.build && !other.build)) return true;
  for (const Requirement& need : user.needs) {
    if (need.name == other.name && !need.allows(other.version)) return false;
  }
  for (const std::string& text : user.build ? user.build->clashes : Strings{}) {
    const Requirement clash(text);
    if (clash.name == other.name && clash.allows(other.version)) return false;
  }
  return other.name != "torch" || suits_torch(user, other);
}

bool is_needed_by(const Candidate& user, const std::string& name) {
  return std::ranges::count(user.needs, name, &Requirement::name) > 0;
}

class Chooser {
 public:
  Chooser(const PythonPackages& installed, const CandidateTerms& terms)
      : installed_(installed), terms_(terms) {}

  BuildChoices run(const std::vector<PackageWish>& wishes) {
    BuildChoices choices{.torch_cuda = installed_.torch_cuda()};
    for (const PackageWish& wish : wishes) {
      if (slot_named(wish.package) != nullptr) continue;
      Slot slot{wish.package, true, new_candidates(wish.package, wish.kind, installed_, terms_)};
      if (slot.candidates.empty()) {
        choices.stuck.push_back(wish.package);
      } else {
        slots_.push_back(std::move(slot));
      }
    }
    add_torch();
    add_dependents();
    order_slots();
    if (!assign(0, false) && !assign(0, true)) {
      for (const Slot& slot : slots_) {
        if (slot.was_wished) choices.stuck.push_back(slot.name);
      }
      return choices;
    }
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      const Candidate& one = *chosen_[i];
      if (one.name == "torch") choices.torch_cuda = one.cuda;
      if (!one.build && (!one.is_loose || comes_with_another(one.name, chosen_.size()))) continue;
      choices.changes.push_back(
          {slots_[i].name, one.build, one.from_torch_index, slots_[i].was_wished});
    }
    return choices;
  }

 private:
  const Slot* slot_named(const std::string& name) const {
    return first_where(slots_, [&](const Slot& slot) { return slot.name == name; });
  }

  Slot slot_that_may_stay(const Distribution& distribution) const {
    Slot slot{distribution.name};
    if (!distribution.version.empty()) slot.candidates = {as_installed(distribution, installed_)};
    // pip must not replace what conda installed, nor a build that no table knows.
    const bool is_known = distribution.name != "torch" || is_in_table(distribution);
    if (distribution.installer != "conda" && is_known) {
      append(slot.candidates,
             new_candidates(distribution.name, PackageWish::Kind::other_build, installed_, terms_));
    }
    if (distribution.name != "torch") {
      slot.candidates.push_back({.name = distribution.name, .is_loose = true});
    }
    return slot;
  }

  void add_torch() {
    const auto needs_torch = [&](const Slot& slot) {
      const Candidate& best = slot.candidates.front();
      return best.links_torch ||
             (!best.build->clashes.empty() && installed_.named("torch") != nullptr);
    };
    if (slot_named("torch") != nullptr || std::ranges::none_of(slots_, needs_torch)) return;
    if (const Distribution* torch = installed_.named("torch")) {
      slots_.push_back(slot_that_may_stay(*torch));
      return;
    }
    const auto kind = PackageWish::Kind::newest_build;
    slots_.push_back({"torch", false, new_candidates("torch", kind, installed_, terms_)});
  }

  // Each package that has a say in the version of one that may change.
  void add_dependents() {
    for (std::size_t next = 0; next < slots_.size(); ++next) {
      const std::string name = slots_[next].name;
      for (const Distribution& each : installed_.distributions) {
        if (slot_named(each.name) != nullptr || is_part_of(each.name, name)) continue;
        const Candidate kept = as_installed(each, installed_);
        const bool is_tied = name == "torch" && (kept.links_torch || !kept.torch_cuda.empty());
        if (is_tied || is_needed_by(kept, name)) slots_.push_back(slot_that_may_stay(each));
      }
    }
  }

  // JAX's plugin comes with JAX. torchvision, which has a table, does not come with torch.
  static bool is_part_of(const std::string& part, const std::string& package) {
    return std::ranges::any_of(knowledge::package_files(), [&](const knowledge::PackageFile& file) {
      return file.names(package) && file.names(part) && knowledge::builds_in(part).empty();
    });
  }

  // A package comes before those that it needs, as its choice narrows theirs. torch narrows all.
  void order_slots() {
    const auto rank = [](const Slot& slot) {
      std::size_t needs = 0;
      for (const Candidate& each : slot.candidates) {
        if (each.build) needs = std::max(needs, each.needs.size());
      }
      return std::tuple(slot.name == "torch", needs, slot.was_wished);
    };
    std::stable_sort(slots_.begin(), slots_.end(),
                     [&](const Slot& a, const Slot& b) { return rank(a) > rank(b); });
    chosen_.resize(slots_.size());
  }

  bool comes_with_another(const std::string& name, std::size_t count) const {
    return std::any_of(
        chosen_.begin(), chosen_.begin() + static_cast<std::ptrdiff_t>(count),
        [&](const Candidate* one) { return one->build && is_needed_by(*one, name); });
  }

  // Depth first. With `may_guess`, a package that no table can place is left to the installer.
  bool assign(std::size_t index, bool may_guess) {
    constexpr int most_steps = 20000;
    if (index == 0) steps_ = 0;
    if (index == slots_.size()) return true;
    for (const Candidate& one : slots_[index].candidates) {
      if (one.is_loose && !may_guess && !comes_with_another(one.name, index)) continue;
      const auto gets_on = [&](const Candidate* other) {
        return accepts(one, *other) && accepts(*other, one);
      };
      const auto end = chosen_.begin() + static_cast<std::ptrdiff_t>(index);
      if (!std::all_of(chosen_.begin(), end, gets_on)) continue;
      chosen_[index] = &one;
      if (++steps_ > most_steps) return false;
      if (assign(index + 1, may_guess)) return true;
    }
    return false;
  }

  const PythonPackages& installed_;
  const CandidateTerms& terms_;
  std::vector<Slot> slots_;
  std::vector<const Candidate*> chosen_;
  int steps_ = 0;
};

std::string python_range(const Build& build) {
  if (build.python.size() < 2) return formatted("{} or later", build.python.at(0));
  if (build.python.front() == build.python.back()) return build.python.front().str();
  return formatted("{} to {}", build.python.front(), build.python.back());
}

std::string change_that_helps(const Build& build, Obstacle obstacle,
                              const knowledge::InstallTarget& target) {
  if (obstacle == Obstacle::python) return "Python " + python_range(build);
  if (obstacle == Obstacle::glibc) {
    return formatted("a system with glibc {} or later", build.glibc.value_or(Version{}));
  }
  const Version cuda = build.cuda.value_or(Version{});
  // Its PTX needs a driver of its own release.
  const bool needs_ptx = target.driver && knowledge::driver_runs(*target.driver, cuda);
  const auto branch =
      needs_ptx ? knowledge::driver_branch_of_cuda(cuda) : knowledge::oldest_driver_branch(cuda);
  return branch ? formatted("driver {} or later", *branch) : "a newer driver";
}

}  // namespace

BuildChoices choose_builds(const PythonPackages& installed, const knowledge::InstallTarget& target,
                           const std::vector<PackageWish>& wishes, std::optional<int> cuda_major) {
  if (const auto cuda = installed.torch_cuda(); cuda && !cuda_major) cuda_major = cuda->major;
  if (!cuda_major && target.driver) cuda_major = target.driver->major;
  const CandidateTerms terms{target, cuda_major};
  return Chooser(installed, terms).run(wishes);
}

std::string why_nothing_fits(const std::string& package, const knowledge::InstallTarget& target) {
  if (target.system == "jetson") {
    return formatted("On a Jetson, take {} from NVIDIA's builds for your JetPack.", package);
  }
  const Build* closest = nullptr;
  std::vector<Obstacle> fewest;
  bool is_for_system = false;
  const std::vector<Build> builds = knowledge::builds_for(package);
  for (const Build& build : builds) {
    const std::vector<Obstacle> found = knowledge::obstacles(build, target);
    is_for_system |= !has(found, Obstacle::system);
    if (has(found, Obstacle::system) || has(found, Obstacle::gpu)) continue;
    // Of equals the oldest asks for least, unless this Python is too new for it.
    const bool is_outgrown =
        closest != nullptr && closest->python.size() > 1 && target.python > closest->python.back();
    if (closest != nullptr && found.size() + (is_outgrown ? 0 : 1) > fewest.size()) continue;
    closest = &build;
    fewest = found;
  }
  if (!is_for_system && target.system == "windows") {
    return formatted("No CUDA build of {} is known for Windows. Use Linux, or WSL 2.", package);
  }
  if (!is_for_system) {
    return formatted("No CUDA build of {} is known for {}. Build it from its source.", package,
                     target.system);
  }
  if (closest == nullptr) {
    return formatted(
        "No known build of {} has code for this GPU. It would take another GPU, or a "
        "build from its source.",
        package);
  }
  if (fewest.empty()) {
    if (!builds.back().needs_torch()) return formatted("No other build of {} is known.", package);
    return formatted(
        "No known build of {} suits a torch that fits here. {}", package,
        "A newer driver, another Python or an environment of its own may change that.");
  }
  Strings changes;
  for (const Obstacle each : fewest) changes.push_back(change_that_helps(*closest, each, target));
  return formatted("No known build of {} fits. {} {} would, with {}.", package, closest->name,
                   closest->version, join(changes, " and "));
}

}  // namespace doctor::checks
