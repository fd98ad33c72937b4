#include "os/registry.hpp"
#include "probes/children.hpp"
#include "probes/probes.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

BinaryKind kind_in_folder_name(std::string_view name) {
  if (name == "x64") return {64, "x86_64"};
  if (name == "arm64") return {64, "aarch64"};
  return {32, std::string(name)};
}

// "vcvars64.bat" for x64 on x64, "vcvarsx86_amd64.bat" for x64 on x86.
std::string setup_script(const std::string& host, const std::string& target) {
  if (host != target) {
    return replace_all(formatted("vcvars{}_{}.bat", host, target), "x64", "amd64");
  }
  if (host == "x64") return "vcvars64.bat";
  return host == "x86" ? "vcvars32.bat" : "vcvarsarm64.bat";
}

// Toolset 14.38 has compiler 19.38, in VC\Tools\MSVC\14.38.33130\bin\Hostx64\x64.
std::vector<Compiler> compilers_of(const os::Files& files, const std::string& root) {
  std::vector<Compiler> compilers;
  const Strings toolsets = files.matching(root, "VC/Tools/MSVC/14.*");
  for (const std::string& toolset : toolsets) {
    const Version version = Version::parse(path::name(toolset)).value_or(Version{});
    for (const std::string& cl : files.matching(toolset, "bin/Host*/*/cl.exe")) {
      const std::string target = lowercase(path::name(path::parent(cl)));
      const std::string host(after(lowercase(path::name(path::parent(path::parent(cl)))), "host"));
      Compiler compiler{
          .path = cl,
          .family = CompilerFamily::msvc,
          .version = {19, version.minor},
          .kind = kind_in_folder_name(host),
          .target = kind_in_folder_name(target),
          .setup = files.matching(root, "VC/Auxiliary/Build/" + setup_script(host, target))};
      if (!compiler.setup.empty() && toolsets.size() > 1) {
        compiler.setup.push_back(formatted("-vcvars_ver={}", version));
      }
      compilers.push_back(std::move(compiler));
    }
  }
  return compilers;
}

void describe_studio(const os::Files& files, VisualStudio& studio) {
  studio.compilers = compilers_of(files, studio.root);
  Strings folders = files.matching(studio.root, "Common7/IDE/VC/VCTargets/BuildCustomizations");
  append(folders, files.matching(studio.root, "MSBuild/Microsoft/VC/v*/BuildCustomizations"));
  for (const std::string& folder : folders) {
    studio.msbuild_extensions = folder;
    for (const std::string& file : files.matching(folder, "CUDA *.targets")) {
      if (const auto cuda = Version::parse(after(path::name(file), " "))) {
        add_once(studio.cuda_integrations, *cuda);
      }
    }
  }
}

Strings windows_sdks(const Context& context) {
  std::string root = os::registry::text(
      R"(SOFTWARE\WOW6432Node\Microsoft\Windows Kits\Installed Roots)", "KitsRoot10");
  if (root.empty()) root = path::join(context.variable("PROGRAMFILES(X86)"), "Windows Kits/10");
  Strings versions;
  for (const std::string& header : context.files.matching(root, "Include/*/ucrt/corecrt.h")) {
    versions.push_back(path::name(path::parent(path::parent(header))));
  }
  return versions;
}

}  // namespace

Observed<VisualStudios> visual_studios(const Context& context, const SearchPaths& paths) {
  const auto under = [&](const char* variable) {
    return path::join(context.variable(variable), "Microsoft Visual Studio");
  };
  VisualStudios studios{.installer = path::join(under("PROGRAMFILES(X86)"), "Installer/setup.exe"),
                        .sdks = windows_sdks(context)};
  const std::string vswhere = path::join(path::parent(studios.installer), "vswhere.exe");
  if (path::is_absolute(vswhere)) {
    const auto answer =
        os::run({{vswhere, "-products", "*", "-prerelease", "-utf8", "-nologo", "-format", "text"},
                 child_environment(context, paths)},
                context.deadline.at_most(Milliseconds(10'000)));
    if (answer.exit.timed_out) return Missing{Reason::timed_out, "vswhere did not answer in time"};
    for (const std::string& instance : split(replace_all(answer.output, "\n\n", "\f"), '\f')) {
      VisualStudio studio{value_of_key(instance, "displayName", ':'),
                          value_of_key(instance, "installationPath", ':')};
      if (!studio.root.empty()) studios.all.push_back(std::move(studio));
    }
  }
  // vswhere leaves out an installation that was copied here, or that waits for a reboot.
  for (const char* variable : {"PROGRAMFILES", "PROGRAMFILES(X86)"}) {
    for (const std::string& tools : context.files.matching(under(variable), "*/*/VC")) {
      const std::string root = path::parent(tools);
      const auto is_there = [&](const VisualStudio& known) { return path::same(known.root, root); };
      if (!path::is_absolute(root) || std::ranges::any_of(studios.all, is_there)) continue;
      const std::string year = path::name(path::parent(root));
      studios.all.push_back({formatted("Visual Studio {} {}", year, path::name(root)), root});
    }
  }
  for (VisualStudio& studio : studios.all) describe_studio(context.files, studio);
  return studios;
}

}  // namespace doctor::probes
