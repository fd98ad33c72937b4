#include "checks/python/python_facts.hpp"

namespace doctor::checks {
namespace {

Finding clash(const std::vector<const Distribution*>& rivals, const std::string& summary) {
  Finding finding(Cause::framework_packages_conflict, summary);
  for (const Distribution* each : rivals) {
    finding.about(SubjectKind::package, each->name)
        .because(formatted("{} {} is in {}", each->name, each->version, each->folder));
  }
  return finding;
}

// Distributions with the same key install the same files.
std::string files_key(const std::string& name) {
  if (name.starts_with("cupy")) return "CuPy";
  if (name.starts_with("onnxruntime")) return "ONNX Runtime";
  if (name.starts_with("jax-cuda") && name.ends_with("-plugin")) return "JAX's CUDA plugin";
  const bool per_major =
      name.starts_with("nvidia-") && name.size() > 5 && name.substr(name.size() - 5, 4) == "-cu1";
  return per_major ? name.substr(0, name.size() - 5) : "";
}

void judge_shared_files(const PythonFacts& facts, const PythonPackages& packages,
                        Verdict& verdict) {
  std::map<std::string, std::vector<const Distribution*>> owners;
  for (const Distribution& each : packages.distributions) {
    owners[files_key(each.name)].push_back(&each);
  }
  for (const auto& [key, rivals] : owners) {
    const bool is_wheel = key.starts_with("nvidia-");
    // Most of NVIDIA's libraries carry CUDA's major version in their names, and so lie side by side
    // in peace.
    if (key.empty() || rivals.size() < 2 ||
        (is_wheel && !contains_any(key, {"cudnn", "nccl", "cusparselt", "nvshmem"}))) {
      continue;
    }
    Finding finding = clash(
        rivals, formatted("{} is installed {} times over the same files", key, rivals.size()));
    const auto* user = first_where(packages.gpu_packages, [&](const GpuPackage& package) {
      return is_wheel ? package.cuda.has_value()
                      : lowercase(replace_all(finding.summary, " ", ""))
                            .starts_with(name_of(package.framework));
    });
    if (user != nullptr && !is_wheel) {
      verdict.with(finding.fix(install_fitting_build(facts, *user)));
      continue;
    }
    Strings names;
    for (const Distribution* each : rivals) names.push_back(word(facts, each->name));
    const std::string ending =
        formatted("-cu{}", user != nullptr ? user->cuda.value_or(Version{}).major : 0);
    const auto* wanted =
        first_where(rivals, [&](const Distribution* each) { return each->name.ends_with(ending); });
    const Distribution& kept = wanted != nullptr ? **wanted : *rivals.back();
    verdict.with(
        finding.as(Severity::warning)
            .fix(advise(
                "Remove all of them, then install one again: removing only one damages the other.",
                {pip_command(facts, "uninstall", join(names, " ")),
                 pip_command(facts, "install", word(facts, kept.name + "==" + kept.version))})));
  }
}

void judge_companions(const PythonFacts& facts, const PythonPackages& packages,
                      const GpuPackage& package, Verdict& verdict) {
  for (const Distribution& other : packages.distributions) {
    const auto tag = leading_int(after(other.version, "+cu"));
    const bool other_cuda = package.framework == Framework::torch && package.cuda &&
                            is_one_of(other.name, {"torchvision", "torchaudio"}) &&
                            ((tag && *tag / 10 != package.cuda->major) ||
                             (other.name == "torchvision" && other.version.ends_with("+cpu")));
    const Distribution* jaxlib = packages.named("jaxlib");
    const bool other_jaxlib = package.framework == Framework::jax && jaxlib != nullptr &&
                              other.name.starts_with("jax-cuda") &&
                              other.version != jaxlib->version;
    if (other_cuda) {
      verdict.with(
          clash({&package.distribution, &other},
                formatted("torch and {} are built for different CUDA versions", other.name))
              .fix(install_fitting_build(facts, package)));
    }
    if (other_jaxlib && other.name.ends_with("-plugin")) {
      verdict.with(clash({jaxlib, &other}, "jaxlib and its CUDA plugin are of different versions")
                       .fix(install_fitting_build(facts, package)));
    }
  }
}

Finding cpu_build(const PythonFacts& facts, const PythonPackages& packages,
                  const GpuPackage& package) {
  const auto* user = first_where(packages.gpu_packages, [](const GpuPackage& other) {
    return other.gpu_build && other.framework != Framework::triton;
  });
  return Finding(
             Cause::framework_cpu_build,
             formatted("{} is a build without CUDA, and can't use the GPU", package_name(package)))
      .as(user != nullptr ? Severity::note : Severity::error)
      .about(SubjectKind::package, package.distribution.name)
      .because(formatted("{} is in {}", package_name(package), package.distribution.folder))
      .because(user != nullptr ? package_name(*user) + " beside it does use the GPU" : "")
      .fix(install_fitting_build(facts, package));
}

Verdict judge_python_interpreter(const Machine& machine, const Request& request,
                                 const Interpreter& python) {
  if (python.query.timed_out) {
    return cannot_tell("{} did not answer before the deadline", python.path);
  }
  if (python.kind.differs_from(machine.platform.native)) {
    Finding finding(Cause::bitness_mismatch, formatted("Python is {}, and CUDA here is {}",
                                                       python.kind, machine.platform.native));
    return found(
        finding.about(SubjectKind::file, python.path)
            .because(formatted("{} is a {} program", python.path, python.kind))
            .fix(advise(
                "Install a 64-bit Python for this machine's CPU, and the packages again in it.")));
  }
  if (python.query.succeeded) return pass("Python {}, {}", python.version, python.path);
  const std::string why =
      formatted("{} does not run as Python 3: {}", python.path,
                python.query.output.empty() ? python.query.ending : python.query.output);
  return request.python.empty() ? skip("not checked: {}", shortened(why, 200))
                                : cannot_tell("{}", shortened(why, 300));
}

Verdict judge_python_packages(const PythonFacts& facts, const Interpreter& python,
                              const PythonPackages& packages) {
  if (packages.gpu_packages.empty()) {
    Finding finding(Cause::python_module_missing,
                    formatted("Python {} has no GPU package", python.version));
    finding.only_if_needed = true;
    return found(
        finding.about(SubjectKind::file, python.path)
            .because(formatted("{} has none of torch, CuPy, JAX, TensorFlow, ONNX Runtime, "
                               "numba-cuda, Triton and PyCUDA",
                               python.path))
            .fix(advise("If they are in another environment, activate it or name its interpreter.",
                        {"cuda-doctor --python PATH"})));
  }
  Strings names;
  for (const GpuPackage& package : packages.gpu_packages) {
    names.push_back(package_name(package) + (package.gpu_build ? "" : " (CPU only)"));
  }
  Verdict verdict = pass("{}: {}", python.version, join(names, ", "));
  judge_shared_files(facts, packages, verdict);
  for (const GpuPackage& package : packages.gpu_packages) {
    judge_companions(facts, packages, package, verdict);
    const bool overwritten =
        package.framework == Framework::onnxruntime && packages.named("onnxruntime-gpu") != nullptr;
    if (!package.gpu_build) verdict.rests_on(facts.driver);
    if (!package.gpu_build && !overwritten && !facts.driver.value_or({}).devices.empty()) {
      verdict.with(cpu_build(facts, packages, package));
    }
  }
  return verdict;
}

}  // namespace

Check python_interpreter() {
  return {.question = "Which Python is active, and is it of this machine's bitness and CPU?",
          .rule = judge_python_interpreter,
          .scope = Scope::python,
          .provides = "a Python that runs"};
}

Check python_packages() {
  return {.question = "Are its GPU packages builds for CUDA, and do they get on together?",
          .rule = judge_python_packages,
          .scope = Scope::python,
          .after = {CheckId::python_interpreter}};
}

}  // namespace doctor::checks
