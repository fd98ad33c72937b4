#include "os/registry.hpp"
#include "os/system.hpp"
#include "probes/probes.hpp"
#include "probes/toolkit/layout.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

class ToolkitFinder {
 public:
  explicit ToolkitFinder(const os::Files& files) : files_(files) {}

  /// Returns the root of the toolkit behind this nvcc; empty where there is none.
  std::string add(const std::string& program, const ToolkitLead& found_by) {
    const std::string nvcc = os::program_file(program);
    if (!files_.is_program(nvcc)) return {};
    const auto toolkit = toolkit_behind(files_, nvcc);
    if (!toolkit) return {};
    Toolkit* known =
        first_where(found.all, [&](const Toolkit& other) { return other.root == toolkit->root; });
    if (known == nullptr) known = &found.all.emplace_back(*toolkit);
    add_once(known->found_by, found_by);
    return known->root;
  }

  void add_setting(const ToolkitLead& lead, const std::string& value) {
    if (value.empty()) return;
    ToolkitSetting setting{
        .name = lead.str(), .value = value, .root = add(path::join(value, "bin/nvcc"), lead)};
    if (setting.root.empty()) classify_wrong_value(setting, lead);
    found.settings.push_back(std::move(setting));
  }

  Toolkits found;

 private:
  bool holds_runtime(const std::string& root) const {
    if (files_.exists(root + "/include/cuda_runtime.h")) return true;
    for (const std::string& folder : library_folders_of(files_, root)) {
      for (const char* pattern :
           {os::on_windows ? "cudart64_*.dll" : "libcudart.so*", "libnvrtc.so*"}) {
        if (!files_.matching(folder, pattern).empty()) return true;
      }
    }
    return false;
  }

  void classify_wrong_value(ToolkitSetting& setting, const ToolkitLead& lead) {
    const std::string& value = setting.value;
    const auto info = files_.info(value);
    const char list_separator = os::on_windows ? ';' : ':';
    if (info.is(Reason::denied) || files_.info(path::join(value, "bin/nvcc")).is(Reason::denied)) {
      setting.target = HomeTarget::unreadable;
    } else if (!info && contains(value, list_separator)) {
      setting.target = HomeTarget::list;
      for (const std::string& entry : split(value, list_separator)) {
        if (setting.root.empty() && !entry.empty()) {
          setting.root = add(path::join(entry, "bin/nvcc"), lead);
        }
      }
    } else if (!info) {
      setting.target = HomeTarget::missing;
    } else if (holds_runtime(value)) {
      setting.target = HomeTarget::runtime;
    } else {
      const std::string beside = path::join(path::parent(value), "bin/nvcc");
      const bool is_part = is_one_of(path::name(value), {"bin", "lib", "lib64", "include"});
      if (is_part) setting.root = add(beside, lead);
      if (path::name(value) == os::program_file("nvcc")) setting.root = add(value, lead);
      setting.target = setting.root.empty() ? HomeTarget::other : HomeTarget::inside_toolkit;
    }
  }

  const os::Files& files_;
};

void sort_newest_first(Strings& paths) {
  std::ranges::stable_sort(paths, [](const std::string& newer, const std::string& older) {
    return std::is_gt(compare_dotted(dotted_number_in(newer), dotted_number_in(older)));
  });
}

struct Place {
  std::string folder;
  std::string pattern;
  bool named_by_user = false;
};

std::vector<Place> windows_places(const Context& context) {
  Strings roots = context.files.matching(context.variable("PROGRAMFILES"), windows_toolkits);
  for (const auto& [name, value] : context.environment.variables) {
    if (name.starts_with("CUDA_PATH_V")) roots.push_back(value);
  }
  const std::string key = R"(SOFTWARE\NVIDIA Corporation\GPU Computing Toolkit\CUDA)";
  for (const std::string& release : os::registry::subkeys(key).value_or({})) {
    roots.push_back(os::registry::text(formatted("{}\\{}", key, release), "InstallDir"));
  }
  std::erase_if(roots, [](const std::string& root) { return !path::is_absolute(root); });
  sort_newest_first(roots);
  std::vector<Place> places{{context.variable("CONDA_PREFIX"), "Library/bin/nvcc.exe"}};
  for (const std::string& root : roots) places.push_back({root, "bin/nvcc.exe"});
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    places.push_back({context.variable(name), "Lib/site-packages/nvidia/*/bin/nvcc.exe"});
  }
  return places;
}

std::vector<Place> usual_places(const Context& context) {
  const auto variable = [&](const char* name) { return context.variable(name); };
  const std::string wheels = "lib/python3*/site-packages/nvidia/*/bin/nvcc";
  return {{variable("CONDA_PREFIX"), "bin/nvcc", true},
          {"/usr/local", "cuda/bin/nvcc"},
          {"/opt", "cuda/bin/nvcc"},
          {"/usr/local", "cuda-*/bin/nvcc"},
          {"/opt", "cuda-*/bin/nvcc"},
          {"/opt", "cuda/*/bin/nvcc"},
          {"/usr", "bin/nvcc"},
          {"/usr", "lib/nvidia-cuda-toolkit/bin/nvcc"},
          {"/opt/nvidia/hpc_sdk", "Linux_*/*/cuda/*/bin/nvcc"},
          {variable("NVHPC_ROOT"), "cuda/*/bin/nvcc", true},
          {variable("VIRTUAL_ENV"), wheels, true},
          {variable("CONDA_PREFIX"), wheels, true},
          {variable("HOME"), ".local/lib/python3*/site-packages/nvidia/*/bin/nvcc"},
          {variable("HOME"), "cuda*/bin/nvcc"}};
}

Strings cuda_modules(const Context& context) {
  Strings modules;
  for (const std::string& folder : context.environment.entries("MODULEPATH")) {
    for (const char* pattern : {"cuda/*", "CUDA/*", "cudatoolkit/*"}) {
      for (const std::string& file : context.files.matching(folder, pattern)) {
        const std::string version(before(path::name(file), ".lua"));
        if (Version::parse(version)) {
          add_once(modules, formatted("{}/{}", before(pattern, "/"), version));
        }
      }
    }
  }
  return modules;
}

}  // namespace

Observed<Toolkits> toolkits(const Context& context, const Request& request,
                            const Session& session) {
  ToolkitFinder finder(context.files);
  finder.add_setting({FoundBy::option}, request.cuda_home);
  if (!request.cuda_home.empty() && finder.found.all.empty()) return finder.found;
  for (const std::string& folder : context.environment.entries("PATH")) {
    finder.add(path::join(or_else(folder, "."), "nvcc"), {FoundBy::path});
  }
  for (const FoundBy way : {FoundBy::cuda_home, FoundBy::cuda_path, FoundBy::cuda_root}) {
    const ToolkitLead variable{way};
    finder.add_setting(variable, context.variable(variable.str()));
  }

  for (const Place& place : os::on_windows ? windows_places(context) : usual_places(context)) {
    if (place.folder.empty()) continue;
    Strings found = context.files.matching(place.folder, place.pattern);
    sort_newest_first(found);
    for (const std::string& nvcc : found) {
      // Root must not run what another user could have put there.
      if (!session.root || place.named_by_user || context.files.only_root_can_change(nvcc)) {
        finder.add(nvcc, {FoundBy::search, place.folder});
      }
    }
  }
  finder.found.modules = cuda_modules(context);
  return finder.found;
}

}  // namespace doctor::probes
