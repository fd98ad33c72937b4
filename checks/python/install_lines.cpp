#include "checks/fixes/distribution.hpp"
#include "checks/python/python_facts.hpp"

namespace doctor::checks {
namespace {

Fix nothing_fits(const GpuPackage& package) {
  return advise(
      formatted("No known build of {} fits this driver, GPU and Python together. A newer driver is "
                "the usual way out; a GPU that is too old needs an older Python and release.",
                package.framework));
}

std::string installed_among(const PythonFacts& facts,
                            std::initializer_list<std::string_view> beginnings) {
  Strings names;
  for (const Distribution& each : facts.packages.distributions) {
    if (starts_with_any(each.name, beginnings)) names.push_back(word(facts, each.name));
  }
  return join(names, " ");
}

Fix torch_line(const PythonFacts& facts, const GpuPackage& package) {
  const auto build = knowledge::fitting_torch_build(install_target(facts),
                                                    Version::parse(package.distribution.version));
  if (!build) return nothing_fits(package);
  const std::string companions = installed_among(facts, {"torchvision", "torchaudio"});
  return advise(
      formatted("Install torch {} for CUDA {}, which fits this driver and GPU.", build->torch,
                build->cuda),
      {pip_command(
          facts, "install",
          formatted("--force-reinstall {}{}{} --index-url https://download.pytorch.org/whl/cu{}{}",
                    word(facts, formatted("torch=={}.*", build->torch)),
                    companions.empty() ? "" : " ", companions, build->cuda.major,
                    build->cuda.minor))});
}

// The requirement that names the framework's build for a major version of CUDA; empty where there
// is none.
std::string requirement_for(Framework framework, int major) {
  switch (framework) {
    case Framework::cupy: return formatted("cupy-cuda{}x", major);
    case Framework::jax: return major >= 12 ? formatted("jax[cuda{}]", major) : "";
    case Framework::numba: return major >= 12 ? formatted("numba-cuda[cu{}]", major) : "";
    case Framework::tensorflow:
      return major >= 12 ? "tensorflow[and-cuda]" : "tensorflow[and-cuda]==2.14.*";
    case Framework::onnxruntime:
      return major >= 13 ? "onnxruntime-gpu>=1.27"
                         : (major == 12 ? "onnxruntime-gpu>=1.19,<1.27" : "onnxruntime-gpu<1.19");
    default: return name_of(framework);
  }
}

Fix conda_line(const PythonFacts& facts, const GpuPackage& package, int major) {
  constexpr std::string_view names[] = {"pytorch-gpu",
                                        "cupy",
                                        "jax 'jaxlib=*=*cuda*'",
                                        "tensorflow-gpu",
                                        "'onnxruntime=*=*cuda*'",
                                        "numba-cuda",
                                        "triton",
                                        "pycuda"};
  return conda_install(
      facts, formatted("Install its build for CUDA {}, which fits this driver and GPU.", major),
      formatted("{} cuda-version={}", names[static_cast<std::size_t>(package.framework)], major),
      facts.python.prefix);
}

}  // namespace

std::string package_name(const GpuPackage& package) {
  return package.distribution.name + " " + package.distribution.version;
}

knowledge::InstallTarget install_target(const PythonFacts& facts) {
  const DriverApi driver = facts.driver.value_or({});
  knowledge::InstallTarget target{.driver = driver.cuda_version, .python = facts.python.version};
  for (const Device& device : driver.devices) {
    if (device.sm == 0) continue;
    target.oldest_sm = std::min(device.sm, target.oldest_sm.value_or(device.sm));
    target.newest_sm = std::max(device.sm, target.newest_sm.value_or(device.sm));
  }
  return target;
}

std::string pip_command(const PythonFacts& facts, const std::string& verb,
                        const std::string& arguments) {
  const auto& python = facts.python;
  if (python.made_by_uv) {
    return formatted("uv pip {} --python {} {}", verb, word(facts, python.path), arguments);
  }
  return formatted("{} -m pip {}{} {}", program_word(facts, python.path), verb,
                   verb == "uninstall" ? " -y" : "", arguments);
}

Fix install_modules(const PythonFacts& facts, const std::string& description,
                    const std::string& packages) {
  return advise(description, {pip_command(facts, "install", packages)});
}

Fix install_fitting_build(const PythonFacts& facts, const GpuPackage& package) {
  const auto major = knowledge::fitting_cuda_major(install_target(facts), 11);
  if (major && package.distribution.installer == "conda") return conda_line(facts, package, *major);
  if (package.framework == Framework::torch) return torch_line(facts, package);
  const std::string requirement = major ? requirement_for(package.framework, *major) : "";
  if (requirement.empty()) return nothing_fits(package);
  // These own the files of the build that replaces them.
  std::string rivals;
  if (package.framework == Framework::cupy) rivals = installed_among(facts, {"cupy"});
  if (package.framework == Framework::jax) rivals = installed_among(facts, {"jax-cuda"});
  if (package.framework == Framework::onnxruntime) rivals = installed_among(facts, {"onnxruntime"});
  if (package.framework == Framework::tensorflow) rivals = installed_among(facts, {"tensorflow-"});
  Fix fix = install_modules(facts, "Install the build that fits this driver and GPU.",
                            "--upgrade " + word(facts, requirement));
  if (!rivals.empty()) {
    fix.commands.insert(fix.commands.begin(), pip_command(facts, "uninstall", rivals));
  }
  return fix;
}

Fix reinstall(const PythonFacts& facts, const Distribution& distribution) {
  const std::string description =
      formatted("Reinstall {} for this interpreter.", distribution.name);
  if (distribution.installer == "conda") {
    return conda_install(
        facts, description,
        "--force-reinstall " +
            word(facts, distribution.name == "torch" ? "pytorch" : distribution.name),
        facts.python.prefix);
  }
  return install_modules(
      facts, description,
      "--force-reinstall --no-cache-dir --no-deps " + word(facts, distribution.name));
}

}  // namespace doctor::checks
