#include "probes/toolkit/layout.hpp"

#include "formats/toolkit_text.hpp"
#include "os/system.hpp"
#include "probes/linker.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

constexpr std::string_view debian_toolkit = "/usr/lib/nvidia-cuda-toolkit";

std::string through_wrappers(const os::Files& files, const std::string& nvcc) {
  std::string real = files.real_path(nvcc);
  Strings scripts;
  while (files.text(real, 2) == "#!" && !has(scripts, real)) {
    scripts.push_back(real);
    const std::string script = files.text(real);
    const Strings words = words_of(replace_all(script, "'", "\""));
    const auto* target = first_where(words, [&](const std::string& word) {
      return path::is_absolute(word) && path::name(word) == "nvcc" && files.exists(word);
    });
    if (target == nullptr) break;
    real = files.real_path(*target);
  }
  return real;
}

ToolkitSource source_of(const os::Files& files, const std::string& root) {
  if (contains_any(root, {"site-packages", "dist-packages"})) return ToolkitSource::pip;
  // On Windows, conda keeps a toolkit in the environment's Library folder.
  const std::string prefix = path::name(root) == "Library" ? path::parent(root) : root;
  if (files.is_folder(path::join(prefix, "conda-meta"))) return ToolkitSource::conda;
  if (contains(root, "/hpc_sdk/")) return ToolkitSource::hpc_sdk;
  if (root == debian_toolkit || root == "/usr") return ToolkitSource::distribution;
  return ToolkitSource::nvidia;
}

}  // namespace

Strings include_folders_of(const os::Files& files, const std::string& root) {
  Strings folders = files.matching(root, "targets/*/include");
  folders.push_back(root == debian_toolkit ? "/usr/include" : path::join(root, "include"));
  return folders;
}

Strings library_folders_of(const os::Files& files, const std::string& root) {
  if (root == debian_toolkit || root == "/usr") return files.matching("/usr/lib", "*-linux-gnu");
  if (os::on_windows) {
    Strings folders;
    for (const char* folder : {"lib/x64", "lib", "bin", "bin/x64", "bin/x86_64"}) {
      append(folders, files.matching(root, folder));
    }
    return folders;
  }
  Strings folders{root + "/lib64"};
  append(folders, files.matching(root, "targets/*/lib"));
  folders.push_back(root + "/lib");
  return folders;
}

std::string first_existing(const os::Files& files, const Strings& folders,
                           const std::string& name) {
  for (const std::string& folder : folders) {
    if (files.exists(path::join(folder, name))) return path::join(folder, name);
  }
  return {};
}

std::optional<Version> version_of_headers(const os::Files& files,
                                          const std::string& runtime_api_header) {
  const auto number = formats::defined_number(files.text(runtime_api_header), "CUDART_VERSION");
  if (!number) return std::nullopt;
  return Version::from_cuda(*number);
}

std::optional<Toolkit> toolkit_behind(const os::Files& files, const std::string& nvcc) {
  const std::string real = through_wrappers(files, nvcc);
  if (contains(path::name(real), "cache")) return std::nullopt;
  const std::string folder = path::parent(real);
  Toolkit toolkit{.root = path::name(folder) == "bin" ? path::parent(folder) : folder,
                  .nvcc = nvcc};
  toolkit.source = source_of(files, toolkit.root);
  toolkit.kind = kind_of_file(files, real);
  toolkit.version = version_of_headers(
      files, first_existing(files, include_folders_of(files, toolkit.root), "cuda_runtime_api.h"));
  if (!toolkit.version) {
    toolkit.version =
        Version::parse(dotted_number_in(files.text(toolkit.root + "/version.json", 4096)));
  }
  return toolkit;
}

}  // namespace doctor::probes
