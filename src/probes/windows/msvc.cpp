#include "formats/toolkit_text.hpp"
#include "os/streams.hpp"
#include "os/system.hpp"
#include "probes/children.hpp"
#include "probes/parallel.hpp"
#include "probes/probes.hpp"
#include "probes/toolkit/compilers.hpp"
#include "probes/windows/dll_search.hpp"
#include "probes/worker_client.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

// Without arguments, cl.exe prints its banner.
Compiler query_cl(const Context& context, const std::string& cl,
                  const os::Environment& environment) {
  Compiler compiler{
      .path = cl, .family = CompilerFamily::msvc, .kind = kind_of_file(context.files, cl)};
  compiler.query = run_program({{cl}, environment}, context.deadline);
  const auto banner = formats::cl_banner(compiler.query.output);
  compiler.query.succeeded = banner.has_value();
  if (banner) std::tie(compiler.version, compiler.target) = *banner;
  return compiler;
}

// A worker tells the variables: cmd's own listing would be in the console's code page.
VariableChanges variables_after(const Strings& setup, const Context& context,
                                os::Environment environment, const std::string& scratch) {
  environment.set("PATH", context.variable("PATH"));
  environment.set("DOCTOR_SETUP", setup.front());
  environment.set("DOCTOR_SETUP_OPTION", setup.size() > 1 ? setup.back() : " ");
  environment.set("DOCTOR_PROGRAM", os::own_executable());
  const Strings arguments{windows_folder(context, "System32/cmd.exe"), "/d", "/c", ".\\setup.bat"};
  WorkerClient client({arguments, environment, scratch},
                      context.deadline.at_most(context.deadline.left() / 2));
  const auto told = client.ask<worker::Variables>({.task = worker::Task::tell_variables});
  if (!told) return {};
  const os::Environment after_setup{told->values};
  VariableChanges changes;
  for (const char* name : {"PATH", "INCLUDE", "LIB", "VCTOOLSVERSION"}) {
    if (after_setup.is_set(name) && after_setup.value(name) != context.variable(name)) {
      changes[name] = after_setup.value(name);
    }
  }
  return changes;
}

}  // namespace

Observed<HostCompiler> windows_host_compiler(const Context& context, const Request& request,
                                             const Nvcc& nvcc, const SearchPaths& paths,
                                             const TempFolder& temp) {
  const os::Environment environment = compiler_environment(context, paths, temp);
  HostCompiler host = named_compiler(environment, request, nvcc, "cl.exe");
  std::string program = host.named;
  if (host.named_by != "PATH" && context.files.is_folder(program)) {
    program = path::join(program, "cl.exe");
  }
  const std::string found = context.files.find_program(program, environment.entries("PATH"));
  if (lowercase(path::name(found)) == "cl.exe") {
    host.compiler = query_cl(context, found, environment);
  } else if (!found.empty()) {
    host.compiler = query_compiler(context, found, environment);
  }
  return host;
}

Observed<OtherCompilers> windows_other_compilers(const Context& context, const Platform& platform,
                                                 const VisualStudios& studios,
                                                 const NvccBuild& build, const SearchPaths& paths,
                                                 const TempFolder& temp) {
  if (!build.result.failed()) {
    return Missing{Reason::not_applicable, "looked for only where the build fails"};
  }
  const os::Environment environment = compiler_environment(context, paths, temp);
  std::vector<Compiler> fitting;
  for (const VisualStudio& studio : studios.all) {
    for (const Compiler& compiler : studio.compilers) {
      const bool runs_here =
          !compiler.kind.differs_from(platform.native) || compiler.kind.cpu == "x86";
      if (runs_here && !compiler.target.differs_from(platform.native)) fitting.push_back(compiler);
    }
  }
  // The newest first; of one toolset's two, the 64-bit program.
  std::ranges::stable_sort(fitting, std::greater{},
                           [](const Compiler& c) { return std::pair(c.version, c.kind.bits); });
  const auto same = [](const Compiler& a, const Compiler& b) { return a.version == b.version; };
  fitting.erase(std::unique(fitting.begin(), fitting.end(), same), fitting.end());

  os::replace_file(
      path::join(temp.scratch, "setup.bat"),
      formatted("@echo off\r\ncall \"%DOCTOR_SETUP%\" %DOCTOR_SETUP_OPTION% <nul >nul\r\n"
                "if errorlevel 1 exit /b 1\r\n\"%DOCTOR_PROGRAM%\" {}\r\n",
                worker::command_word),
      os::Durability::none);
  fitting = in_parallel(fitting, [&](Compiler compiler) {
    if (compiler.setup.empty()) return compiler;
    compiler.variables = variables_after(compiler.setup, context, environment, temp.scratch);
    return compiler;
  });

  for (const char* name : {"g++", "gcc"}) {
    const std::string found = context.files.find_program(name, environment.entries("PATH"));
    if (found.empty()) continue;
    fitting.push_back({.path = found, .family = CompilerFamily::gcc});
    break;
  }
  return OtherCompilers{fitting};
}

}  // namespace doctor::probes
