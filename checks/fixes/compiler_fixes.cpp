#include "checks/fixes/toolkit_fixes.hpp"
#include "knowledge/releases.hpp"

namespace doctor::checks {
namespace {

std::string without_ccbin(const std::string& flags) {
  Strings kept;
  const Strings words = words_of(flags);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (!is_one_of(before(words[i], "="), {"-ccbin", "--compiler-bindir"})) {
      kept.push_back(contains(words[i], " ") ? "\"" + words[i] + "\"" : words[i]);
    } else if (!contains(words[i], "=")) {
      ++i;
    }
  }
  return join(kept, " ");
}

// The trial takes the variables that the script was seen to set; the user runs the script itself.
Fix set_up_shell(const Machine& machine, const Compiler& compiler) {
  const auto& session = machine.or_empty<Session>();
  if (compiler.variables.empty())
    return put_first(session, formatted("Put {} on PATH.", compiler_name(compiler)), "PATH",
                     path::parent(compiler.path));
  Strings words;
  for (const std::string& each : compiler.setup) words.push_back(word(machine, each));
  const std::string call = "call " + join(words, " ");
  // A batch file can't set PowerShell's variables, so they are copied over.
  return {.description =
              formatted("Set this shell up for {}, which is installed.", compiler_name(compiler)),
          .commands = {session.shell == Shell::cmd
                           ? call
                           : formatted("cmd /c {} '>nul' '&&' set | foreach {{ $n, $v = $_ -split "
                                       "'=', 2; Set-Item \"env:$n\" $v }}",
                                       call)},
          .environment = compiler.variables};
}

// Changes the setting that chose the present compiler, since any other could be outranked by it.
Fix choose_compiler(const Machine& machine, const Nvcc& nvcc, const HostCompiler& host,
                    const std::string& path, const std::string& description) {
  if (host.named_by == "--ccbin")
    return advise(description, {"cuda-doctor --ccbin " + word(machine, path)});
  const bool by_flags = host.named_by.ends_with("_FLAGS");
  if (!by_flags && host.named_by != "nvcc.profile" &&
      nvcc.version >= first_nvcc_with_ccbin_variable) {
    return set_variable(description, "NVCC_CCBIN", path);
  }
  const std::string variable = by_flags ? host.named_by : "NVCC_PREPEND_FLAGS";
  const std::string rest = without_ccbin(machine.or_empty<Session>().value(variable));
  return set_variable(description, variable,
                      formatted("{}{}-ccbin={}", rest, rest.empty() ? "" : " ",
                                contains(path, " ") ? "\"" + path + "\"" : path));
}

}  // namespace

std::string compiler_name(const Compiler& compiler) {
  if (compiler.family == CompilerFamily::msvc)
    return formatted("MSVC {}.{:02}", compiler.version.major, compiler.version.minor);
  if (compiler.family == CompilerFamily::gcc) return formatted("g++ {}", compiler.version);
  return compiler.family == CompilerFamily::clang ? formatted("clang {}", compiler.version)
                                                  : path::name(compiler.path);
}

std::optional<int> newest_accepted(const Nvcc& nvcc, CompilerFamily family) {
  if (family != CompilerFamily::gcc && family != CompilerFamily::clang) return std::nullopt;
  const bool gcc = family == CompilerFamily::gcc;
  if (const auto own = gcc ? nvcc.newest_gcc : nvcc.newest_clang) return own;
  const auto* release = nvcc.version ? knowledge::toolkit_release(*nvcc.version) : nullptr;
  return release != nullptr ? std::optional(gcc ? release->newest_gcc : release->newest_clang)
                            : std::nullopt;
}

std::vector<Fix> use_other_compiler(const Machine& machine, const Nvcc& nvcc,
                                    const HostCompiler& host, const OtherCompilers& others,
                                    const std::function<bool(const Compiler&)>& fits) {
  std::vector<Compiler> usable = others.all;
  std::erase_if(usable, [&](const Compiler& other) {
    return other.version.major >
               newest_accepted(nvcc, other.family).value_or(other.version.major) ||
           other.target.differs_from(machine.or_empty<Platform>().native) || (fits && !fits(other));
  });
  std::stable_sort(usable.begin(), usable.end(), [](const Compiler& a, const Compiler& b) {
    return a.family != b.family ? a.family == CompilerFamily::gcc : a.version > b.version;
  });
  std::vector<Fix> fixes;
  // Each costs a build.
  constexpr std::size_t most_to_try = 3;
  for (std::size_t i = 0; i < std::min(usable.size(), most_to_try); ++i) {
    fixes.push_back(on_windows(machine) && host.named_by == "PATH"
                        ? set_up_shell(machine, usable[i])
                        : choose_compiler(machine, nvcc, host, usable[i].path,
                                          formatted("Have nvcc use {}, which is installed.",
                                                    compiler_name(usable[i]))));
  }
  return fixes;
}

std::vector<Fix> install_compiler(const Machine& machine, const Nvcc& nvcc,
                                  const HostCompiler& host, bool versioned) {
  const auto newest = newest_accepted(nvcc, CompilerFamily::gcc);
  const std::string conda_package = formatted(
      "gxx_linux-{}{}", machine.or_empty<Platform>().native.cpu == "aarch64" ? "aarch64" : "64",
      newest ? formatted("={}", *newest) : "");
  const Fix conda = conda_install(
      machine, "Install a compiler with conda, which needs no root. Then run cuda-doctor again.",
      conda_package);
  if (nvcc.toolkit.source == ToolkitSource::conda) return {conda};
  const Family family = family_of(machine);
  const bool apt = family == Family::debian || family == Family::ubuntu;
  if (!versioned || !newest) {
    return {install_packages(machine, "Install the C++ compiler.",
                             apt ? "g++" : (family == Family::arch ? "gcc" : "gcc-c++")),
            conda};
  }
  std::string package = apt ? formatted("g++-{}", *newest)
                            : formatted("gcc{}{}", *newest, family == Family::arch ? "" : "-c++");
  std::string path = formatted("/usr/bin/g++-{}", *newest);
  if (family == Family::rhel) {
    package = formatted("gcc-toolset-{}-gcc-c++", *newest);
    path = formatted("/opt/rh/gcc-toolset-{}/root/usr/bin/g++", *newest);
  }
  Fix system = install_packages(
      machine, formatted("Install g++ {} beside your compiler, and have nvcc use it.", *newest),
      package);
  for (const auto& [name, value] : choose_compiler(machine, nvcc, host, path, "").environment) {
    system.commands.push_back(set_variable_command(machine.or_empty<Session>().shell, name, value));
  }
  return {system, conda};
}

void blame_compiler_setting(Finding& finding, const HostCompiler& host) {
  if (host.named_by == "PATH") return;
  finding.because(formatted("{} tells nvcc to use {}", host.named_by, host.named));
  if (host.named_by.starts_with("NVCC_")) finding.about(SubjectKind::variable, host.named_by);
}

}  // namespace doctor::checks
