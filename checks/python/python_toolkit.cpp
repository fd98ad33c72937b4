#include "checks/fixes/toolkit_fixes.hpp"
#include "checks/python/python_facts.hpp"

namespace doctor::checks {
namespace {

Verdict judge_kernel_compiler(const PythonFacts& facts, const GpuPackage& package,
                              const Toolkits& toolkits) {
  const std::string& name = file_of(package).name;
  for (const Toolkit& toolkit : toolkits.all) {
    if (toolkit.found_through(FoundBy::path)) {
      return pass("{} compiles with {}", name, toolkit.nvcc);
    }
  }
  // The same subjects as toolkit.nvcc-on-path gives, so that the two are one finding.
  Finding finding(Cause::nvcc_not_found,
                  name + " compiles every kernel with nvcc, which is not on PATH");
  finding.about(SubjectKind::variable, "PATH").because("no folder on PATH holds nvcc");
  const Toolkit* active = toolkits.active();
  if (active == nullptr) {
    return found(
        finding.fix(install_toolkit(facts, fitting_release(facts.driver), toolkits.modules)));
  }
  return found(finding.about(SubjectKind::file, active->nvcc)
                   .because("it is here: " + active->nvcc)
                   .fix(put_first(facts.session, "Put its folder on PATH.", "PATH",
                                  path::parent(active->nvcc))));
}

Verdict judge_extension_compiler(const PythonFacts& facts, const GpuPackage& package,
                                 const Toolkits& toolkits) {
  // Builds of extensions ask CUDA_HOME first.
  const Toolkit* used = first_where(toolkits.all, [](const Toolkit& toolkit) {
    return toolkit.version && toolkit.found_through(FoundBy::cuda_home);
  });
  if (used == nullptr) used = toolkits.active();
  if (!package.cuda || used == nullptr || !used->version) return {};
  const std::string& name = file_of(package).name;
  Verdict verdict = pass("{} is built for CUDA {}, and builds extensions with {}", name,
                         *package.cuda, toolkit_name(*used));
  const auto fits = [major = package.cuda->major](Version other) { return other.major == major; };
  if (fits(*used->version)) return verdict;
  const std::string summary =
      formatted("{} runs, but can't build extensions: it is for CUDA {}, and nvcc is {}", name,
                *package.cuda, *used->version);
  return verdict.with(about_package(Cause::framework_toolkit_mismatch, package, summary)
                          .as(Severity::note)
                          .about(SubjectKind::file, used->nvcc)
                          .because(formatted("{} would use {}", package_name(package), used->nvcc))
                          .fix(use_other_toolkit(facts, toolkits, fits))
                          .fix(install_toolkit(facts, package.cuda, toolkits.modules)));
}

Verdict judge_python_toolkit(const PythonFacts& facts, const Toolkits& toolkits) {
  Verdict verdict;
  for (const GpuPackage& package : facts.packages.gpu_packages) {
    const knowledge::Compiles compiles = file_of(package).compiles;
    if (compiles == knowledge::Compiles::kernels) {
      verdict.add(judge_kernel_compiler(facts, package, toolkits));
    } else if (compiles == knowledge::Compiles::extensions) {
      verdict.add(judge_extension_compiler(facts, package, toolkits));
    }
  }
  if (verdict.status() != CheckStatus::skip) return verdict;
  return skip("not needed: no package here compiles with nvcc");
}

}  // namespace

Check python_toolkit() {
  return {.question = "Do the packages that compile with nvcc find the right one?",
          .rule = judge_python_toolkit,
          .scope = Scope::python,
          .after = {CheckId::python_interpreter}};
}

}  // namespace doctor::checks
