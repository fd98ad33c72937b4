#include "gpu/test_kernel.hpp"
#include "knowledge/targets.hpp"
#include "os/streams.hpp"
#include "os/system.hpp"
#include "probes/children.hpp"
#include "probes/loader.hpp"
#include "probes/probes.hpp"
#include "probes/worker_client.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

// Where the driver is slow to say what the GPUs are, the compilers go ahead without knowing.
std::vector<int> gpu_architectures(const Context& context, const Eventually<DriverApi>& driver) {
  std::vector<int> sms;
  const DriverApi api = driver.wait(context.deadline.allowed() / 4).value_or({});
  for (const Device& device : api.devices) {
    if (device.sm != 0) add_once(sms, device.sm);
  }
  return sms;
}

// The active toolkit's own; where there is no toolkit, the newest that the loader knows.
std::string nvrtc_library(const Context& context, const Platform& platform,
                          const Observed<Nvcc>& nvcc) {
  if (nvcc) {
    for (const std::string& folder : nvcc->library_folders) {
      const Strings found =
          context.files.matching(folder, os::on_windows ? "nvrtc64_*_0.dll" : "libnvrtc.so.*");
      if (!found.empty() && path::name(folder) != "stubs") return found.front();
    }
    return {};
  }
  if (os::on_windows) return {};
  const Loader loader(context, platform);
  for (const std::string& name : loader.cached_names("libnvrtc.so.")) {
    std::string found = usable_path(loader.search(name));
    if (!found.empty()) return found;
  }
  return {};
}

}  // namespace

Observed<NvrtcBuild> nvrtc_build(const Context& context, const Platform& platform,
                                 const Observed<Nvcc>& nvcc, const SearchPaths& paths,
                                 const Eventually<DriverApi>& driver) {
  const std::string library = nvrtc_library(context, platform, nvcc);
  if (library.empty() && !nvcc && !nvcc.is(Reason::absent)) return nvcc.why();
  if (library.empty()) return Missing{Reason::absent, "NVRTC is not installed"};
  os::Environment environment = child_environment(context, paths);
  // Older releases find their builtins only through the search path, which the loader's cache
  // normally covers.
  const auto [variable, separator] =
      os::on_windows ? std::pair{"PATH", ";"} : std::pair{"LD_LIBRARY_PATH", ":"};
  const std::string folders = environment.value(variable) + separator + path::parent(library);
  environment.set(variable, std::string(trim(folders, separator)));
  const worker::Job job{.task = worker::Task::compile_nvrtc,
                        .library = library,
                        .gpu_sms = gpu_architectures(context, driver)};
  WorkerClient client(environment, context.deadline);
  auto [build, images] = client.ask<worker::NvrtcOutput>(job).value_or(worker::NvrtcOutput{});
  build.library = library;
  build.log = shortened(trim(build.log), 4000);
  if (client.loss()) build.failure = client.loss();
  for (std::size_t i = 0; i < images.size(); ++i) build.images[build.targets.at(i)] = images[i];
  return build;
}

Observed<NvccBuild> nvcc_build(const Context& context, const Request& request, const Nvcc& nvcc,
                               const SearchPaths& paths, const TempFolder& temp,
                               const Eventually<DriverApi>& driver) {
  if (temp.scratch.empty()) return Missing{Reason::blocked, "needs a temporary folder"};
  if (!nvcc.version_query.succeeded) return NvccBuild{.result = nvcc.version_query};
  if (context.deadline.passed()) {
    return Missing{Reason::timed_out, "the deadline came before nvcc could build the kernel"};
  }
  NvccBuild build{.executable = path::join(temp.scratch, os::program_file("multiply"))};
  build.targets =
      knowledge::choose_targets(gpu_architectures(context, driver),
                                knowledge::supported_targets(nvcc.architectures, nvcc.version));
  Strings arguments{nvcc.toolkit.nvcc};
  if (!request.ccbin.empty()) append(arguments, {"-ccbin", request.ccbin});
  // Machine code only: PTX from a toolkit newer than the driver would be refused, which is no
  // fault.
  for (const int sm : build.targets) {
    arguments.push_back(formatted("-gencode=arch=compute_{0},code=sm_{0}", sm));
  }

  os::Environment environment = compiler_environment(context, paths, temp);
  // So that the build meets the same fault as the user's builds do.
  if (has(std::array{FolderFault::missing, FolderFault::read_only, FolderFault::odd_characters},
          temp.fault)) {
    set_temp_folder(environment, temp.path);
  }
  build.settings = join(arguments, " ");
  for (const char* name : {"PATH", "NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",
                           "TMPDIR", "TEMP", "INCLUDE", "LIB"}) {
    build.settings += "\n" + context.variable(name);
  }
  auto earlier = context.earlier.get<NvccBuild>();
  if (earlier && earlier->result.succeeded && earlier->settings == build.settings) return earlier;

  const std::string source = path::join(temp.scratch, "multiply.cu");
  os::replace_file(source, gpu::test_program_source(), os::Durability::none);
  append(arguments, {"-o", build.executable, source});
  // In the scratch folder, where flags such as --keep can leave nothing behind; unless a path is
  // relative.
  const bool can_move =
      path::is_absolute(nvcc.toolkit.nvcc) &&
      (path::name(request.ccbin) == request.ccbin || path::is_absolute(request.ccbin));
  os::Command command{arguments, environment};
  if (can_move) command.folder = temp.scratch;
  build.result = run_program(command, context.deadline, temp.scratch);
  return build;
}

}  // namespace doctor::probes
