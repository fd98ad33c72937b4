#include "checks/check.hpp"
#include "checks/node/node.hpp"
#include "checks/rules.hpp"
#include "util/lists.hpp"

namespace doctor::checks {
namespace {

Check for_validate(Level level, std::string_view id, std::string_view question, Rule rule) {
  return {.id = id,
          .question = question,
          .rule = std::move(rule),
          .after = level == Level::passive ? "gpu.present" : "driver.init",
          .level = level,
          .only_in_validate = true};
}

// A waived fault stays in the report, as a note with its reason.
Verdict with_waivers(const Verdict& verdict, std::string_view check, const Request* request) {
  if (request == nullptr || !request->validation || verdict.findings.empty()) return verdict;
  Verdict waived = pass("waived: {}", verdict.summary);
  bool any = false;
  for (Finding finding : verdict.findings) {
    const auto* waiver = first_where(request->validation->expect.waivers, [&](const Waiver& each) {
      return each.check == check &&
             (each.gpu.empty() || has(finding.subjects, Subject{SubjectKind::gpu, each.gpu}));
    });
    any |= waiver != nullptr;
    waived.with(waiver != nullptr ? finding.as(Severity::note).because("waived: " + waiver->reason)
                                  : finding);
  }
  return any ? waived : verdict;
}

}  // namespace

std::span<const Check> all_checks() {
  // clang-format off
  static const std::vector<Check> checks{
      {.id = "gpu.present", .question = "Is there an NVIDIA GPU?", .rule = gpu_present,
       .explained_by = "environment.visible-devices device.available health.faults", .provides = "a GPU", .level = Level::passive},
      {.id = "driver.library", .question = "Does the real driver library load, and which file is it?",
       .rule = driver_library, .explained_by = "gpu.present module.loaded container.gpu-access environment.limits",
       .provides = "the driver", .level = Level::passive},
      {.id = "driver.init", .question = "Does the driver initialise?", .rule = driver_init, .after = "driver.library",
       .explained_by = "health.faults module.loaded module.version-match container.gpu-access module.device-nodes "
                       "module.fabric-manager environment.limits environment.visible-devices device.available "
                       "gpu.present",
       .provides = "the driver", .level = Level::passive},
      {.id = "driver.toolkit-match", .question = "Can this driver run what the active toolkit builds?",
       .rule = driver_toolkit_match, .scope = Scope::both, .after = "driver.library"},
      {.id = "device.attributes", .question = "Does each device answer every attribute its driver should know?",
       .rule = device_attributes, .after = "driver.init", .explained_by = "health.faults"},
      {.id = "compiler.supported", .question = "Is there a host compiler that this toolkit accepts?",
       .rule = compiler_supported, .scope = Scope::build, .explained_by = "compiler.bitness",
       .provides = "a host compiler"},
      {.id = "compiler.bitness", .question = "Do compiler, toolkit, driver library and Python agree on bitness and CPU?",
       .rule = compiler_bitness, .scope = Scope::build},
      {.id = "toolkit.nvcc-on-path", .question = "Is nvcc on PATH, and is it the toolkit's that other settings point to?",
       .rule = toolkit_nvcc_on_path, .scope = Scope::build, .explained_by = "environment.cuda-home", .provides = "nvcc"},
      {.id = "kernel.compile-nvrtc", .question = "Does the test kernel compile with NVRTC?",
       .rule = kernel_compile_nvrtc, .scope = Scope::build, .explained_by = "environment.limits compiler.bitness",
       .provides = "the kernel compiled"},
      {.id = "kernel.compile-nvcc", .question = "Does the test kernel compile and link with nvcc?",
       .rule = kernel_compile_nvcc, .scope = Scope::build,
       .explained_by = "environment.temp-dir compiler.bitness toolkit.complete toolkit.consistent compiler.supported "
                       "compiler.libc toolkit.architectures",
       .provides = "the kernel compiled"},
      {.id = "kernel.run-ptx", .question = "Does the embedded kernel run on every GPU and give the right answer?",
       .rule = kernel_run_ptx, .after = "driver.init",
       .explained_by = "health.faults module.fabric-manager module.device-nodes environment.limits environment.ptx-jit "
                       "device.available",
       .provides = "a GPU that runs kernels", .level = Level::quick},
      {.id = "kernel.run-nvrtc", .question = "Does NVRTC's kernel run on every GPU and give the right answer?",
       .rule = kernel_run_nvrtc, .scope = Scope::both, .after = "driver.init kernel.compile-nvrtc",
       .explained_by = "driver.toolkit-match environment.ptx-jit"},
      {.id = "kernel.run-nvcc", .question = "Does nvcc's program run on every GPU and give the right answer?",
       .rule = kernel_run_nvcc, .scope = Scope::both, .after = "driver.init kernel.compile-nvcc",
       .explained_by = "driver.toolkit-match environment.ptx-jit"},

      {.id = "module.loaded", .question = "Is NVIDIA's kernel module loaded, and does it hold the GPU?",
       .rule = module_loaded, .provides = "the kernel module"},
      {.id = "module.version-match", .question = "Do the driver library and the kernel module belong together?",
       .rule = module_version_match, .after = "module.loaded driver.library", .provides = "a matching driver",
       .only_on = "linux"},
      {.id = "module.device-nodes", .question = "Are the GPU's device files there, and open to this user?",
       .rule = module_device_nodes, .after = "module.version-match container.gpu-access"},
      {.id = "module.fabric-manager", .question = "On an NVSwitch machine, is the fabric manager ready?",
       .rule = module_fabric_manager, .only_on = "linux"},
      {.id = "container.gpu-access", .question = "In a container, was it given the GPUs, and does it still have them?",
       .rule = container_gpu_access, .after = "module.loaded", .provides = "a GPU in this container",
       .only_on = "linux"},
      {.id = "container.shared-memory", .question = "In a container, is /dev/shm large enough for GPU programs?",
       .rule = container_shared_memory},
      {.id = "device.available", .question = "Is each GPU free to take a new program?", .rule = device_available,
       .provides = "a free GPU"},
      {.id = "device.driver-model", .question = "On Windows, is each GPU in TCC or WDDM mode, and does a watchdog end long kernels?",
       .rule = device_driver_model, .after = "driver.init", .only_on = "windows"},
      {.id = "health.faults", .question = "Where a GPU fails, has it reported a hardware fault?", .rule = health_faults},
      {.id = "environment.visible-devices", .question = "Does CUDA_VISIBLE_DEVICES leave a GPU to use?",
       .rule = environment_visible_devices, .provides = "a visible GPU"},
      {.id = "environment.limits", .question = "Can the driver reserve the address space it needs?",
       .rule = environment_limits, .provides = "the driver", .only_on = "linux"},
      {.id = "environment.ptx-jit", .question = "Can the driver compile PTX?", .rule = environment_ptx_jit},
      {.id = "environment.search-paths", .question = "Is LD_LIBRARY_PATH free of files that would stall a program?",
       .rule = environment_search_paths, .after = "driver.library", .only_on = "linux"},
      {.id = "environment.temp-dir", .question = "Can compilers use the temporary folder?",
       .rule = environment_temp_dir, .scope = Scope::build,
       .explained_by = "compiler.bitness compiler.supported toolkit.complete", .provides = "a temporary folder"},
      {.id = "environment.cuda-home", .question = "Do CUDA_HOME, CUDA_PATH and CUDA_ROOT name a toolkit?",
       .rule = environment_cuda_home, .scope = Scope::build},
      {.id = "toolkit.complete", .question = "Does the toolkit have all the parts that a build needs?",
       .rule = toolkit_complete, .scope = Scope::build},
      {.id = "toolkit.consistent", .question = "Do nvcc, its tools, headers and runtime come from one toolkit?",
       .rule = toolkit_consistent, .scope = Scope::build},
      {.id = "toolkit.architectures", .question = "Can the toolkit compile for these GPUs, and for what the settings name?",
       .rule = toolkit_architectures, .scope = Scope::build},
      {.id = "toolkit.msbuild", .question = "On Windows, can Visual Studio's projects use the toolkit?",
       .rule = toolkit_msbuild, .scope = Scope::build, .only_on = "windows"},
      {.id = "compiler.libc", .question = "Do the C library's headers get on with the toolkit's?",
       .rule = compiler_libc, .scope = Scope::build, .after = "compiler.supported", .only_on = "linux"},
      {.id = "libraries.link-driver", .question = "Can a program be linked with -lcuda?", .rule = libraries_link_driver,
       .scope = Scope::build, .after = "compiler.supported compiler.bitness"},

      {.id = "python.interpreter", .question = "Which Python is active, and is it of this machine's bitness and CPU?",
       .rule = python_interpreter, .scope = Scope::python, .provides = "a Python that runs"},
      {.id = "python.packages", .question = "Are its GPU packages builds for CUDA, and do they get on together?",
       .rule = python_packages, .scope = Scope::python, .after = "python.interpreter"},
      {.id = "python.bindings", .question = "Is each GPU package whole, and built for this Python?",
       .rule = python_bindings, .scope = Scope::python, .after = "python.interpreter",
       .provides = "packages for this Python"},
      {.id = "python.libraries", .question = "Would the loader give each package the libraries it was built for?",
       .rule = python_libraries, .scope = Scope::python, .after = "python.interpreter"},
      {.id = "python.gpu-support", .question = "Can this driver and GPU run each package's build?",
       .rule = python_gpu_support, .scope = Scope::python, .after = "python.interpreter"},
      {.id = "python.toolkit", .question = "Do the packages that compile with nvcc find the right one?",
       .rule = python_toolkit, .scope = Scope::python, .after = "python.interpreter"},
      {.id = "python.import", .question = "With --import: does each package import, and run a kernel correctly?",
       .rule = python_import, .scope = Scope::python, .after = "python.interpreter",
       .explained_by = "python.packages python.bindings python.libraries python.gpu-support python.toolkit "
                       "driver.library compiler.supported"},

      for_validate(Level::passive, "health.gpu-count", "Does NVML list every GPU that is on the bus, and as many as expected?", health_gpu_count),
      for_validate(Level::passive, "health.memory", "Is each GPU free of uncorrected ECC errors and of rows to retire?", health_memory),
      for_validate(Level::passive, "health.xids", "Is the kernel log free of Xids that need an admin?", health_xids),
      for_validate(Level::passive, "health.pcie", "Is each PCIe link at its full width and speed, and clean?", health_pcie),
      for_validate(Level::passive, "health.nvlink", "Are the NVLinks up, and is the fabric ready?", health_nvlink),
      for_validate(Level::passive, "health.throttling", "Is each GPU cool enough, and not slowed by heat or power?", health_throttling),
      for_validate(Level::passive, "health.modes", "Are model, driver and the persistence, ECC, compute and MIG modes as expected?", health_modes),
      for_validate(Level::passive, "health.processes", "Is each GPU free of other processes?", health_processes),
      for_validate(Level::passive, "health.uniformity", "Do the GPUs of one model agree with each other?", health_uniformity),
      for_validate(Level::quick, "stress.memory-bandwidth", "Does each GPU copy its memory correctly, at its model's rate?", stress_memory_bandwidth),
      for_validate(Level::quick, "stress.host-copy", "Do copies to and from the host arrive whole, at the link's rate?", stress_host_copy),
      for_validate(Level::quick, "stress.tensor", "Do the tensor cores of every SM compute correctly, at the model's rate?", stress_tensor),
      for_validate(Level::standard, "stress.memory", "Does nearly all free memory hold each pattern?", stress_memory),
      for_validate(Level::standard, "stress.compute", "Does every SM compute correctly in fp32 and fp64?", stress_compute),
      for_validate(Level::standard, "stress.peer-copy", "Do copies between each pair of GPUs arrive whole?", stress_peer_copy),
      for_validate(Level::burn, "stress.burn", "Does each GPU stay right and fast under sustained load?", stress_burn),
  };
  // clang-format on
  return checks;
}

const Check* check_with_id(std::string_view id) {
  const auto checks = all_checks();
  return first_where(checks, [&](const Check& check) { return check.id == id; });
}

Verdict Check::judge(const Facts& facts) const {
  const Platform* platform = facts.find<Platform>();
  if (!only_on.empty() && platform != nullptr && name_of(platform->os) != only_on)
    return skip("not checked: only on {}", only_on == "linux" ? "Linux" : "Windows");
  const Missing* why = first_missing(facts, rule.inputs.required);
  if (why == nullptr) return with_waivers(rule.judge(facts), id, facts.find<Request>());
  switch (why->reason) {
    case Reason::timed_out:
    case Reason::crashed:
    case Reason::failed: return cannot_tell("{}", why->detail);
    case Reason::not_requested:
      return skip("not checked: this report does not hold the facts for it");
    default: return skip("not checked: {}", why->detail);
  }
}

}  // namespace doctor::checks
