#include "probes/python/frameworks.hpp"

#include "formats/elf.hpp"
#include "os/system.hpp"
#include "probes/windows/dll_search.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

class Describer {
 public:
  Describer(const PythonEnvironment& environment, Framework framework,
            const Distribution& distribution)
      : site_(environment),
        files_(environment.context.files),
        package_{.framework = framework, .distribution = distribution},
        plan_{.executable = environment.python.executable,
              .fallback_folders = environment.wheel_libraries,
              .other_folders = environment.toolkit_libraries} {}

  GpuPackage run() {
    switch (package_.framework) {
      case Framework::torch: torch(); break;
      case Framework::cupy: cupy(); break;
      case Framework::jax: jax(); break;
      case Framework::tensorflow: tensorflow(); break;
      case Framework::onnxruntime: onnxruntime(); break;
      case Framework::numba: require_modules({"numba", "llvmlite"}); break;
      case Framework::triton: find_extension("triton/_C/libtriton*.so"); break;
      case Framework::pycuda: pycuda(); break;
    }
    if (!package_.extension_kind.differs_from(site_.python.kind)) package_.linkage = linkage();
    for (const LinkedLibrary& library : package_.linkage.libraries) {
      // These libraries' sonames follow CUDA's major version.
      if (!package_.cuda && starts_with_any(library.name, {"libcudart.so.", "libcublas.so."}))
        package_.cuda = Version::parse(after(library.name, ".so."));
    }
    return package_;
  }

 private:
  Linkage linkage() {
    if (!os::on_windows) return resolve_linkage(files_, site_.loader, plan_);
    plan_.fallback_folders =
        folders_added_by(site_.context, package_.distribution.folder, name_of(package_.framework));
    plan_.other_folders = site_.toolkit_libraries;
    return resolve_imports(site_.context, plan_, site_.python.version);
  }

  // Patterns name compiled modules as Linux does.
  Strings own_files(std::string_view pattern) const {
    return files_.matching(package_.distribution.folder, os::on_windows
                                                             ? replace_all(pattern, "*.so", "*.pyd")
                                                             : std::string(pattern));
  }
  std::string own_text(const std::string& file) const {
    return files_.text(path::join(package_.distribution.folder, file));
  }

  std::string cache_home() const {
    const auto& environment = site_.context.environment;
    return environment.value("XDG_CACHE_HOME").empty() ? environment.value("HOME") + "/.cache"
                                                       : environment.value("XDG_CACHE_HOME");
  }

  // Of several builds that lie side by side, Python takes its own.
  void find_extension(std::string_view pattern) {
    const Strings found = own_files(pattern);
    if (found.empty()) return;
    const auto* own = first_where(found, [&](const std::string& file) {
      return file.ends_with(site_.python.extension_suffix);
    });
    package_.extension = own != nullptr ? *own : found.front();
    package_.extension_kind = kind_of_file(files_, package_.extension);
  }

  void load_extension(std::string_view pattern) {
    find_extension(pattern);
    if (!package_.extension.empty()) plan_.roots.push_back(package_.extension);
  }

  void require_modules(const Strings& names) {
    for (const std::string& name : names) {
      if (!site_.has_module(name)) package_.missing_modules.push_back(name);
    }
  }

  void read_code(const Strings& candidates) {
    const auto mapped = files_.map(candidates.empty() ? "" : candidates.front());
    if (!mapped) return;
    try {
      package_.code = read_mapped_binary(*mapped).code;
      package_.code_file = candidates.front();
    } catch (const FormatError&) {
      package_.missing_files.push_back(candidates.front());
    }
  }

  void torch() {
    const std::string version_py = own_text("torch/version.py");
    for (const auto line : lines_of(version_py)) {
      if (starts_with_any(line, {"cuda ", "cuda:", "cuda="}))
        package_.cuda = Version::parse(trim(after(line, "="), " '\""));
    }
    package_.gpu_build = package_.cuda.has_value();
    plan_.roots = own_files("torch/lib/libtorch_global_deps.so");
    load_extension("torch/_C.*.so");
    if (plan_.roots.empty() || !package_.gpu_build) return;
    append(plan_.roots, own_files("torch/lib/libtorch_cuda.so"));
    // Releases with this workaround load their own copies by path, whatever LD_LIBRARY_PATH says.
    const std::string init_py = own_text("torch/__init__.py");
    if (contains(init_py, "/proc/self/maps") && contains(init_py, "nvjitlink"))
      plan_.preloaded = {"libnvJitLink", "libnvrtc"};
    Strings libraries =
        own_files(os::on_windows ? "torch/lib/torch_cuda.dll" : "torch/lib/libtorch_cuda.so");
    append(libraries, files_.matching(site_.python.prefix, "lib/libtorch_cuda.so"));
    read_code(libraries);
    torch_extensions();
  }

  void torch_extensions() {
    Strings libraries;
    for (const char* name : {"c10", "c10_cuda", "torch_cuda", "torch_python", "torch_cpu"})
      append(libraries, own_files(formatted("torch/lib/lib{}.so", name)));
    const auto examine = [&](const Strings& extensions, bool cached) {
      for (const std::string& file : extensions) {
        Strings missing = unresolved_symbols(files_, file, libraries, [](std::string_view symbol) {
          return starts_with_any(symbol, {"_ZN3c10", "_ZNK3c10", "_ZN2at", "_ZNK2at"});
        });
        if (!missing.empty())
          package_.broken_extensions.push_back({file, cached, std::move(missing)});
      }
    };
    if (libraries.size() < 5 || !package_.cuda) return;
    for (const char* pattern :
         {"torchvision/_C*.so", "flash_attn_2_cuda*.so", "xformers/_C*.so", "vllm/_C.*so"})
      examine(own_files(pattern), false);
    const Version python = site_.python.version;
    examine(files_.matching(cache_home(),
                            formatted("torch_extensions/py{}{}_cu{}{}/*/*.so", python.major,
                                      python.minor, package_.cuda->major, package_.cuda->minor)),
            true);
  }

  void cupy() {
    if (const auto major = leading_int(after(package_.distribution.name, "-cuda")))
      package_.cuda = Version{*major >= 100 ? *major / 10 : *major, 0};
    load_extension("cupy_backends/cuda/api/runtime.*.so");
    if (plan_.roots.empty()) return;
    if (package_.cuda && package_.cuda->major >= 12)
      plan_.opened_by_name = {formatted("libnvrtc.so.{}", package_.cuda->major)};
    // From 14 on it searches by itself: NVIDIA's wheels first, and the toolkits last.
    if (Version::parse(package_.distribution.version) >= Version{14, 0}) {
      append(plan_.fallback_folders, site_.toolkit_libraries);
      plan_.preloaded = {"libnvrtc"};
    }
  }

  void jax() {
    const auto* plugin = first_where(site_.packages.distributions, [](const Distribution& each) {
      return each.name.starts_with("jax-cuda") && each.name.ends_with("-plugin");
    });
    const Distribution* jaxlib = site_.packages.named("jaxlib");
    package_.gpu_build =
        plugin != nullptr || (jaxlib != nullptr && contains(jaxlib->version, "cuda"));
    require_modules({"jaxlib"});
    if (plugin == nullptr) return;
    const int major = leading_int(after(plugin->name, "cuda")).value_or(0);
    package_.cuda = Version{major, 0};
    load_extension(formatted("jax_cuda{}_plugin/_versions*.so", major));
    append(plan_.roots, own_files(formatted("jax_plugins/xla_cuda{}/xla_cuda_plugin.so", major)));
    plan_.opened_by_name = {formatted("libcublas.so.{}", major), "libcudnn.so.9"};
    if (Version::parse(plugin->version) < Version{0, 5}) plan_.opened_by_name.pop_back();
  }

  void tensorflow() {
    const std::string build_info =
        replace_all(own_text("tensorflow/python/platform/build_info.py"), "\"", "'");
    const auto setting = [&](const char* key) {
      return trim(after(build_info, formatted("'{}'", key)).substr(0, 20), ",: '");
    };
    package_.gpu_build = setting("is_cuda_build").starts_with("True");
    if (!package_.gpu_build) return;
    package_.cuda = Version::parse(setting("cuda_version"));
    plan_.roots = own_files("tensorflow/libtensorflow_framework.so.2");
    const auto cudnn = leading_int(setting("cudnn_version"));
    if (!package_.cuda || !cudnn) return;
    const int major = package_.cuda->major;
    plan_.opened_by_name = {formatted("libcudart.so.{}{}", major, major == 11 ? ".0" : ""),
                            formatted("libcublas.so.{}", major),
                            formatted("libcudnn.so.{}", *cudnn)};
  }

  void onnxruntime() {
    find_extension("onnxruntime/capi/onnxruntime_pybind11_state*.so");
    const Strings provider = own_files("onnxruntime/capi/libonnxruntime_providers_cuda.so");
    package_.gpu_build = !provider.empty() || package_.distribution.name == "onnxruntime-gpu";
    if (provider.empty()) return;
    plan_.roots = own_files("onnxruntime/capi/libonnxruntime_providers_shared.so");
    append(plan_.roots, provider);
  }

  void pycuda() {
    plan_.other_folders = site_.wheel_libraries;
    append(plan_.other_folders, site_.toolkit_libraries);
    append(plan_.other_folders, {site_.python.prefix + "/lib", "/usr/local/lib",
                                 site_.context.environment.value("HOME") + "/.local/lib"});
    plan_.fallback_folders.clear();
    load_extension("pycuda/_driver*.so");
    require_modules({"numpy", "pytools", "mako"});
    for (const char* part :
         {"pycuda/_driver*.so", "pycuda/compyte/array.py", "pycuda/cuda/pycuda-complex.hpp"}) {
      if (own_files(part).empty())
        package_.missing_files.push_back(
            path::join(package_.distribution.folder, before(part, "*")));
    }
    const auto& environment = site_.context.environment;
    if (environment.is_set("PYCUDA_DISABLE_CACHE")) return;
    package_.cache_folder = environment.is_set("PYCUDA_CACHE_DIR")
                                ? environment.value("PYCUDA_CACHE_DIR")
                                : cache_home() + "/pycuda/compiler-cache-v1";
    package_.cache_writable =
        !files_.exists(package_.cache_folder) ||
        files_.permission(package_.cache_folder, os::Access::read_write) == os::Permission::granted;
    constexpr std::size_t most_examined = 2000;
    Strings cubins = files_.matching(package_.cache_folder, "*.cubin");
    cubins.resize(std::min(cubins.size(), most_examined));
    for (const std::string& file : cubins) {
      const auto header = files_.read(file, 64);
      if (header && formats::elf_kind(*header).bits != 64)
        package_.damaged_cache_files.push_back(file);
    }
  }

  const PythonEnvironment& site_;
  const os::Files& files_;
  GpuPackage package_;
  LinkPlan plan_;
};

}  // namespace

bool PythonEnvironment::has_module(const std::string& name) const {
  return std::ranges::any_of(python.module_folders, [&](const std::string& folder) {
    return context.files.is_folder(path::join(folder, name)) ||
           context.files.exists(path::join(folder, name + ".py")) ||
           !context.files.matching(folder, "__editable__." + name + "*").empty();
  });
}

GpuPackage describe_package(const PythonEnvironment& environment, Framework framework,
                            const Distribution& distribution) {
  return Describer(environment, framework, distribution).run();
}

}  // namespace doctor::probes
