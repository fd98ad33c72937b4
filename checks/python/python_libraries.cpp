#include "checks/binary/linkage.hpp"
#include "checks/install/library_fixes.hpp"
#include "checks/python/gpu_support.hpp"
#include "checks/python/requirements.hpp"
#include "knowledge/frameworks.hpp"

namespace doctor::checks {
namespace {

// Empty where the file is not from the wheel of NVIDIA's that the package uses.
std::string wheel_version(const PythonFacts& facts, const GpuPackage& package,
                          const LibraryFile& file) {
  const knowledge::NvidiaLibrary* library = knowledge::nvidia_library(path::name(file.path));
  if (library == nullptr) return {};
  const std::string stem = "nvidia-" + library->wheel;
  const Distribution* wheel = nullptr;
  if (package.cuda) wheel = facts.packages.named(formatted("{}-cu{}", stem, package.cuda->major));
  if (wheel == nullptr) wheel = facts.packages.named(stem);
  if (wheel == nullptr || !path::is_inside(file.path, wheel->folder)) return {};
  return wheel->version;
}

bool is_in_environment(const GpuPackage& package, const LinkedLibrary& library) {
  return std::ranges::any_of(library.others, [&](const LibraryFile& file) {
    return path::is_inside(file.path, package.distribution.folder);
  });
}

bool has_all_it_lacks(const GpuPackage& package) {
  return std::ranges::all_of(package.linkage.libraries, [&](const LinkedLibrary& library) {
    return library.picked || knowledge::is_driver_library(library.name) ||
           is_in_environment(package, library);
  });
}

// A library that is there for another package, or that only some programs need, may never be
// missed.
bool may_do_without(const GpuPackage& package) {
  return std::ranges::all_of(package.linkage.libraries, [&](const LinkedLibrary& library) {
    if (library.picked || knowledge::is_driver_library(library.name)) return true;

    return has(package.gpu_only_libraries, library.name) ||
           package.needed_for.contains(library.name) ||
           (package.framework.empty() && package.need != PartNeed::certain &&
            is_in_environment(package, library));
  });
}

void say_what_it_costs(const PythonFacts& facts, const GpuPackage& package, Finding& finding) {
  const std::string& first = finding.subjects.front().id;
  const std::string work = value_in(package.needed_for, first);
  finding.as(Severity::warning);
  if (has(package.gpu_only_libraries, first)) {
    finding.because(
        "it opens that once a program asks for the GPU, and works on the CPU without it");
  } else if (work.empty()) {
    finding.because(
        "it works only where the program has loaded that before, as `import torch` does");
  } else {
    finding.because("without that, these fail: " + work);
    // A package that brought it along may well use none of that.
    const Distribution* listed = facts.packages.named(package.distribution.name);
    const auto brought_it = [&](const Distribution& other) {
      return std::ranges::count(other.required(), package.distribution.name, &Requirement::name) >
             0;
    };
    if (listed != nullptr && !listed->requested &&
        std::ranges::any_of(facts.packages.distributions, brought_it)) {
      finding.as(Severity::note);
    }
  }
}

// One that is built here may not be for the CUDA version that its runtime shows.
bool driver_is_newer(const PythonFacts& facts, const GpuPackage& package) {
  if (file_of(package).compiles == knowledge::Compiles::kernels) return false;
  return package.linkage.unlinked_driver_calls.empty() && package.cuda && facts.driver &&
         facts.driver->cuda_version.value_or(Version{}).major > package.cuda->major;
}

std::vector<Finding> library_faults(const PythonFacts& facts, const GpuPackage& package) {
  const LinkSubject subject{
      .name = package_name(package),
      .install = [&](const std::string& library) { return get_libraries(facts, package, library); },
      .own_version = [&](const LibraryFile& file) { return wheel_version(facts, package, file); },
      .package = package.distribution.name};
  std::vector<Finding> findings = linkage_faults(facts, package.linkage, subject);
  const std::vector<UnmetRequirement> unmet = unmet_requirements(facts, package);
  for (Finding& finding : findings) {
    finding.as_warning_if(package.need == PartNeed::optional);
    if (finding.is(Cause::library_not_found) && may_do_without(package)) {
      say_what_it_costs(facts, package, finding);
    }
    if (finding.is(Cause::driver_symbol_missing) && driver_is_newer(facts, package)) {
      finding.as(Severity::note).fixes.clear();
      finding.because("a driver this new has them, so this library may pass calls on to another");
    }
    if (finding.fixes.empty() || finding.fixes.back().wishes.empty()) continue;
    blame_requirements(finding, unmet);
    // To bring back what it requires lasts, and a search path would only hide that.
    if (!unmet.empty() && finding.is(Cause::library_not_found)) {
      finding.fixes = {finding.fixes.back()};
    }
    if (finding.is(Cause::library_not_found) && finding.fixes.size() > 1 && unmet.empty() &&
        has_all_it_lacks(package)) {
      finding.fixes.pop_back();
    }
    if (finding.is(Cause::library_version_conflict)) {
      finding.about(SubjectKind::package, package.distribution.name);
    }
  }
  return findings;
}

Finding undefined_symbols(const GpuPackage& package) {
  const Strings& symbols = package.linkage.undefined_symbols;
  const std::string summary =
      formatted("{} needs {}{}, which none of its libraries has", package_name(package),
                symbols.front(), and_more(symbols.size() - 1));
  return about_package(Cause::library_version_conflict, package, summary)
      .as(Confidence::likely)
      .as_warning_if(package.need == PartNeed::optional)
      .about(SubjectKind::file, package.extension)
      .because(formatted("{} was built against other libraries than it finds", package.extension))
      .fix(advise("Install the versions that it was built against, or build it again here."));
}

Verdict judge_preload_call(const GpuPackage& package) {
  const auto& call = file_of(package).preload_call;
  if (!package.needs_preload_call || !call) return {};
  const std::string summary =
      formatted("{} finds NVIDIA's wheels only if your program calls {} first",
                package.distribution.name, call->text);
  return found(
      about_package(Cause::library_not_found, package, summary)
          .as(Severity::note)
          .because("the wheels are installed, but not on the loader's path")
          .fix(advise(formatted(
              "Put {} at the start of your program. Else it fails, or quietly uses the CPU.",
              call->text))));
}

// They are the driver's, but come in packages of their own, and into a container only on request.
Verdict judge_video_support(const PythonFacts& facts, const GpuPackage& package) {
  const auto* missing = first_where(package.linkage.libraries, [](const LinkedLibrary& library) {
    return !library.picked &&
           starts_with_any(library.name, {"libnvidia-encode", "libnvidia-opticalflow"});
  });
  if (missing == nullptr) return {};
  if (facts.driver.is_unknown()) return not_read(facts.driver.why());
  if (!facts.driver || facts.driver->devices.empty()) return {};
  const char* how =
      facts.in_container()
          ? "Start the container with NVIDIA_DRIVER_CAPABILITIES=compute,utility,video."
          : "Install the driver's video libraries, in the driver's own version.";
  return found(
      about_package(Cause::driver_library_missing, package,
                    formatted("{} needs {}, one of the driver's video libraries",
                              package_name(package), missing->name))
          .as_warning_if(package.need == PartNeed::optional)
          .about(SubjectKind::file, missing->name)
          .because(formatted("{} needs it, and the loader can't find it", missing->needed_by))
          .fix(advise(how)));
}

// Only a run could tell whether it needs them.
Verdict judge_names_it_holds(const GpuPackage& package) {
  if (package.may_open.empty() || package.need == PartNeed::optional) return {};
  const std::string summary =
      formatted("{} may open {}{} when it runs, which the loader can't find", package_name(package),
                package.may_open.front(), and_more(package.may_open.size() - 1));
  return found(about_package(Cause::library_not_found, package, summary)
                   .as(Severity::note)
                   .as(Confidence::possible)
                   .because("its main binary holds these names: " + join(package.may_open, ", "))
                   .fix(advise("If your program fails, this says whether that is why.",
                               {"cuda-doctor run -- python PROGRAM"})));
}

// What it lacks follows from torch's fault, and comes back with torch's fix.
bool torch_is_at_fault(const PythonFacts& facts, const GpuPackage& package) {
  const GpuPackage* torch = facts.packages.gpu_package("torch");
  if (!package.links_torch || torch == nullptr) return false;
  return !torch->gpu_build ||
         std::ranges::any_of(torch->linkage.libraries, [](const LinkedLibrary& library) {
           return !library.picked && !knowledge::is_driver_library(library.name);
         });
}

Verdict judge_package_libraries(const PythonFacts& facts, const GpuPackage& package) {
  if (torch_is_at_fault(facts, package)) return not_judged(package, "it needs a torch that works");
  Verdict verdict = unread_files(package, package.linkage.unread);
  verdict.findings = library_faults(facts, package);
  if (!verdict.findings.empty() && facts.driver) {
    // To find libraries for a build that can't run here would help nobody.
    const Verdict support = judge_package_support(facts, package);
    if (support.status() == CheckStatus::fail) return support;
  }
  if (verdict.findings.empty()) verdict.add(judge_video_support(facts, package));
  if (!package.linkage.undefined_symbols.empty()) verdict.with(undefined_symbols(package));
  if (verdict.findings.empty()) {
    verdict.add(judge_requirements(facts, package)).add(judge_preload_call(package));
    verdict.add(judge_names_it_holds(package));
  }
  if (package.linkage.libraries.empty() && !(package.gpu_build && package.libraries_followed)) {
    return verdict.add(not_judged(package, "it is not known to link a CUDA library"));
  }
  return verdict.add(pass("it finds its libraries"));
}

Verdict judge_python_libraries(const PythonFacts& facts) {
  return judge_each_package(facts, judge_package_libraries,
                            "each package finds the libraries that it was built for");
}

}  // namespace

Check python_libraries() {
  return {.question = "Would the loader give each package the libraries it was built for?",
          .rule = judge_python_libraries,
          .scope = Scope::python,
          .after = {CheckId::python_interpreter}};
}

}  // namespace doctor::checks
