#include "formats/toolkit_text.hpp"
#include "os/system.hpp"
#include "probes/children.hpp"
#include "probes/evidence.hpp"
#include "probes/loader.hpp"
#include "probes/probes.hpp"
#include "probes/toolkit/layout.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

// Other paths stay as the user's settings spell them, so that a fix can find them there.
std::string without_dots(const os::Files& files, const std::string& path) {
  if (!contains(path, "/../")) return path;
  return files.real_path(path);
}

// nvcc's own plan is the truth. Without a host compiler it prints none, and the usual layout stands
// in.
formats::DryRun plan_or_layout(const os::Files& files, formats::DryRun plan,
                               const std::string& root) {
  append(plan.include_folders, include_folders_of(files, root));
  append(plan.library_folders, library_folders_of(files, root));
  if (plan.program_folders.empty()) {
    plan.program_folders = {path::join(root, "bin"), path::join(root, "nvvm/bin")};
  }
  if (plan.libdevice_folder.empty()) plan.libdevice_folder = path::join(root, "nvvm/libdevice");
  for (Strings* folders : {&plan.include_folders, &plan.library_folders}) {
    for (std::string& folder : *folders) folder = without_dots(files, folder);
  }
  return plan;
}

std::vector<ToolkitPart> find_parts(const os::Files& files, const formats::DryRun& plan,
                                    const std::string& root) {
  const auto part = [&](const char* name, const Strings& folders, const std::string& file,
                        const char* usual_folder) {
    const std::string found = first_existing(files, folders, file);
    if (!found.empty()) return ToolkitPart{name, without_dots(files, found), true};
    return ToolkitPart{name, path::join(path::join(root, usual_folder), file), false};
  };
  const auto program = [&](const char* name) {
    return part(name, plan.program_folders, os::program_file(name), "bin");
  };
  const auto library = [&](const char* name, const std::string& stem) {
    if (os::on_windows) return part(name, plan.library_folders, stem + ".lib", "lib/x64");
    return part(name, plan.library_folders, "lib" + stem + ".a", "lib64");
  };
  Strings cicc_folders = plan.program_folders;
  if (!plan.cicc_folder.empty()) cicc_folders = {plan.cicc_folder};
  return {part("runtime headers", plan.include_folders, "cuda_runtime.h", "include"),
          part("compiler headers", plan.include_folders, "crt/host_config.h", "include"),
          program("cudafe++"),
          part("cicc", cicc_folders, os::program_file("cicc"), "nvvm/bin"),
          program("ptxas"),
          program("fatbinary"),
          program("nvlink"),
          part("libdevice", {plan.libdevice_folder, root + "/nvvm/libdevice", root + "/libdevice"},
               "libdevice.10.bc", "nvvm/libdevice"),
          library("static runtime", "cudart_static"),
          library("device runtime", "cudadevrt")};
}

}  // namespace

Observed<DeclaredAttributes> declared_attributes(const Context& context, const Toolkits& toolkits) {
  if (toolkits.active() == nullptr) return Missing{Reason::absent, "no CUDA toolkit is installed"};
  DeclaredAttributes declared{first_existing(
      context.files, include_folders_of(context.files, toolkits.active()->root), "cuda.h")};
  // Every driver since CUDA 10 knows the first hundred, so a report need not list them.
  constexpr int first_worth_recording = 102;
  const auto header = context.files.map(declared.header);
  if (!header) throw CannotLook("the toolkit's cuda.h", header.why());
  for (auto& [id, name] : formats::declared_attributes(header->bytes)) {
    if (id >= first_worth_recording) declared.attributes.push_back({id, std::move(name)});
  }
  return declared;
}

Observed<Nvcc> nvcc(const Context& context, const Request& request, const Platform& platform,
                    const Toolkits& toolkits, const SearchPaths& paths, const TempFolder& temp) {
  if (toolkits.active() == nullptr) return Missing{Reason::absent, "no CUDA toolkit is installed"};
  const os::Files& files = context.files;
  const os::Environment environment = compiler_environment(context, paths, temp);
  Nvcc nvcc{.toolkit = *toolkits.active()};
  const std::string& root = nvcc.toolkit.root;
  nvcc.version_query =
      run_program({{nvcc.toolkit.nvcc, "--version"}, environment}, context.deadline);
  nvcc.version = formats::release_in(nvcc.version_query.output);

  formats::DryRun dry_run;
  if (nvcc.version_query.succeeded) {
    const auto listed =
        os::run({{nvcc.toolkit.nvcc, "--list-gpu-arch"}, environment}, context.deadline);
    if (listed.exit.succeeded()) nvcc.architectures = formats::listed_architectures(listed.output);
  }
  // On Windows a dry run takes seconds, as it runs vcvars64.bat, and toolkits there have one
  // layout.
  if (nvcc.version_query.succeeded && !os::on_windows) {
    Strings arguments{nvcc.toolkit.nvcc, "--dryrun", "-c", "multiply.cu"};
    if (!request.ccbin.empty()) append(arguments, {"-ccbin", request.ccbin});
    const auto planned = os::run({arguments, environment}, context.deadline);
    dry_run = formats::parse_dry_run(planned.output + planned.errors);
  }
  nvcc.compiler_in_dry_run = dry_run.compiler;
  nvcc.compiler_in_profile =
      value_of_key(files.text(root + "/bin/nvcc.profile"), "compiler-bindir", '=');
  nvcc.program_folders = dry_run.program_folders;
  const formats::DryRun plan = plan_or_layout(files, dry_run, root);
  nvcc.library_folders = plan.library_folders;
  nvcc.parts = find_parts(files, plan, root);
  for (ToolkitPart& part : nvcc.parts) {
    if (part.present && part.name == "runtime headers") {
      part.version = version_of_headers(files, path::parent(part.path) + "/cuda_runtime_api.h");
    } else if (part.present && part.name == "ptxas") {
      part.version = formats::release_in(
          os::run({{part.path, "--version"}, environment}, context.deadline).output);
    }
  }
  const auto limits = formats::compiler_limits(
      files.text(first_existing(files, plan.include_folders, "crt/host_config.h")));
  nvcc.newest_gcc = limits.newest_gcc;
  nvcc.newest_clang = limits.newest_clang;
  nvcc.oldest_msvc = limits.oldest_msvc;
  nvcc.newest_msvc = limits.newest_msvc;
  if (os::on_windows) return nvcc;

  const std::string stub =
      first_existing(files, library_folders_of(files, root), "stubs/libcuda.so");
  if (!stub.empty()) nvcc.stubs_folder = path::parent(stub);
  if (nvcc.version) {
    const auto search =
        Loader(context, platform).search(formatted("libcudart.so.{}", nvcc.version->major));
    if (search.picked() != nullptr) nvcc.loaded_runtime = *search.picked();
  }
  return nvcc;
}

}  // namespace doctor::probes
