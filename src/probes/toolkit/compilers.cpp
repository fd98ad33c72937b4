#include "probes/toolkit/compilers.hpp"

#include "formats/toolkit_text.hpp"
#include "probes/children.hpp"
#include "probes/linker.hpp"
#include "probes/probes.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

BinaryKind target_in(std::string_view macros) {
  const int bits = 8 * formats::defined_number(macros, "__SIZEOF_POINTER__").value_or(0);
  const std::map<std::string, std::string> cpus{
      {"__x86_64__", "x86_64"}, {"__i386__", "x86"},        {"__aarch64__", "aarch64"},
      {"__arm__", "arm"},       {"__powerpc64__", "ppc64"}, {"__riscv", "riscv"},
  };
  for (const auto& [macro, cpu] : cpus) {
    if (formats::defined_number(macros, macro)) return {bits, cpu};
  }
  return {};
}

bool is_compiler_name(std::string_view name) {
  // Not the cross compilers of other targets, and not tools such as clang++-format.
  if (name.ends_with("-conda-linux-gnu-g++")) return true;
  const std::string_view version = after(name, "++");
  return starts_with_any(name, {"g++", "clang++"}) &&
         version.find_first_not_of("-.0123456789") == std::string_view::npos;
}

}  // namespace

// Preprocessing as C++ shows version, target and C library at once, and fails where cc1plus is
// missing.
Compiler query_compiler(const Context& context, const std::string& path,
                        const os::Environment& environment) {
  constexpr std::string_view source =
      "#ifdef __has_include\n#if __has_include(<features.h>)\n#include "
      "<features.h>\n#endif\n#endif\n";
  const auto answer =
      os::run({{path, "-x", "c++", "-E", "-dM", "-"}, environment}, context.deadline, source);
  const auto macro = [&](const char* name) { return formats::defined_number(answer.output, name); };
  Compiler compiler{
      .path = path, .kind = kind_of_file(context.files, path), .target = target_in(answer.output)};
  compiler.query = {path + " -x c++ -E -dM -", answer.exit.succeeded(), answer.exit.timed_out,
                    answer.exit.str(), shortened(trim(answer.errors), 1000)};
  if (macro("__NVCOMPILER") || macro("__INTEL_COMPILER") || macro("__INTEL_LLVM_COMPILER")) {
    compiler.family = CompilerFamily::other;
  } else if (const auto clang = macro("__clang_major__")) {
    compiler.family = CompilerFamily::clang;
    compiler.version = {*clang, macro("__clang_minor__").value_or(0)};
  } else if (const auto gcc = macro("__GNUC__")) {
    compiler.family = CompilerFamily::gcc;
    compiler.version = {*gcc, macro("__GNUC_MINOR__").value_or(0)};
  }
  if (const auto glibc = macro("__GLIBC__")) {
    compiler.glibc = Version{*glibc, macro("__GLIBC_MINOR__").value_or(0)};
  }
  return compiler;
}

// nvcc takes the last -ccbin of its command line, which is the prepended flags, its arguments, then
// the appended.
HostCompiler named_compiler(const os::Environment& environment, const Request& request,
                            const Nvcc& nvcc, const std::string& usual) {
  const auto in_flags = [&](const char* variable) {
    return formats::ccbin_in(words_of(environment.value(variable)));
  };
  const std::string ccbin = environment.value("NVCC_CCBIN");
  bool reads_ccbin = nvcc.version >= first_nvcc_with_ccbin_variable;
  if (!nvcc.compiler_in_dry_run.empty()) {
    reads_ccbin = contains(nvcc.compiler_in_dry_run, path::name(ccbin));
  }
  for (const auto& [named_by, named] :
       {std::pair{"NVCC_APPEND_FLAGS", in_flags("NVCC_APPEND_FLAGS")},
        {"--ccbin", request.ccbin},
        {"NVCC_PREPEND_FLAGS", in_flags("NVCC_PREPEND_FLAGS")},
        {"NVCC_CCBIN", reads_ccbin ? ccbin : ""},
        {"nvcc.profile", nvcc.compiler_in_profile}}) {
    if (!named.empty()) return {named, named_by};
  }
  return {usual, "PATH"};
}

Observed<HostCompiler> host_compiler(const Context& context, const Request& request,
                                     const Nvcc& nvcc, const SearchPaths& paths,
                                     const TempFolder& temp) {
  const os::Environment environment = compiler_environment(context, paths, temp);
  Strings folders = nvcc.program_folders;
  if (folders.empty()) folders = environment.entries("PATH");
  HostCompiler host = named_compiler(environment, request, nvcc, "gcc");
  const bool is_folder = host.named_by != "PATH" && context.files.is_folder(host.named);
  std::string program = host.named;
  std::string linker = "g++";
  if (is_folder) {
    program = path::join(host.named, "gcc");
    linker = path::join(host.named, "g++");
  }
  if (!nvcc.compiler_in_dry_run.empty()) program = nvcc.compiler_in_dry_run;
  if (const std::string found = context.files.find_program(program, folders); !found.empty()) {
    host.compiler = query_compiler(context, found, environment);
  }
  if (host.named_by == "PATH" || is_folder) {
    if (context.files.find_program(linker, folders).empty()) host.missing_linker = linker;
  }
  for (const char* variable : {"CUDAHOSTCXX", "CUDACXX"}) {
    // CMake allows options after the program's name.
    const std::string value = environment.value(variable);
    if (value.empty() || context.files.exists(value)) continue;
    if (context.files.find_program(std::string(before(value, " ")), folders).empty()) {
      host.dangling_variables.emplace_back(variable);
    }
  }
  return host;
}

Observed<OtherCompilers> other_compilers(const Context& context, const Session& session,
                                         const Nvcc& nvcc, const NvccBuild& build,
                                         const SearchPaths& paths, const TempFolder& temp) {
  if (!build.result.failed()) {
    return Missing{Reason::not_applicable, "looked for only where the build fails"};
  }
  const os::Environment environment = compiler_environment(context, paths, temp);
  const Strings on_path = environment.entries("PATH");
  Strings folders = on_path;
  append(folders, {"/usr/bin", "/usr/local/bin", nvcc.toolkit.root + "/bin"});
  append(folders, context.files.matching("/opt", "rh/*/root/usr/bin"));
  append(folders, context.files.matching("/opt", "gcc*/bin"));

  OtherCompilers others;
  Strings seen;
  for (const std::string& folder : folders) {
    for (const auto& entry : context.files.list(folder).value_or({})) {
      const std::string path = path::join(folder, entry.name);
      if (!is_compiler_name(entry.name) || !context.files.is_program(path)) continue;
      const bool chosen_by_user = has(on_path, folder) || folder == nvcc.toolkit.root + "/bin";
      if (session.root && !chosen_by_user && !context.files.only_root_can_change(path)) continue;
      const std::string real = context.files.real_path(path);
      if (has(seen, real) || contains(path::name(real), "cache")) continue;
      seen.push_back(real);
      const Compiler compiler = query_compiler(context, path, environment);
      if (compiler.query.timed_out) {
        return Missing{Reason::timed_out, path + " did not answer in time"};
      }
      if (compiler.query.succeeded) others.all.push_back(compiler);
    }
  }
  return others;
}

Observed<DriverLink> driver_link(const Context& context, const HostCompiler& compiler,
                                 const SearchPaths& paths, const TempFolder& temp) {
  if (!compiler.compiler || !compiler.compiler->query.succeeded) {
    return Missing{Reason::blocked, "needs a host compiler"};
  }
  if (temp.scratch.empty()) return Missing{Reason::blocked, "needs a temporary folder"};
  const Strings arguments{compiler.compiler->path,        "-shared", "-nostdlib", "-o",
                          temp.scratch + "/link-test.so", "-lcuda"};
  return DriverLink{run_program({arguments, compiler_environment(context, paths, temp)},
                                context.deadline, temp.scratch)};
}

}  // namespace doctor::probes
