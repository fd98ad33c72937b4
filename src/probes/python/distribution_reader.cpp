#include "probes/python/distribution_reader.hpp"

#include "os/system.hpp"
#include "probes/python/opened_names.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

formats::MarkerValues marker_values(const Interpreter& python) {
  std::string machine = python.kind.cpu;
  if (os::on_windows) machine = machine == "x86_64" ? "AMD64" : "ARM64";
  return {{"python_version", python.version.str()},
          {"python_full_version", python.version.str()},
          {"os_name", os::on_windows ? "nt" : "posix"},
          {"sys_platform", os::on_windows ? "win32" : "linux"},
          {"platform_system", os::on_windows ? "Windows" : "Linux"},
          {"platform_machine", machine},
          {"implementation_name", "cpython"},
          {"platform_python_implementation", "CPython"}};
}

class DistributionReader {
 public:
  DistributionReader(const os::Files& files, const Interpreter& python, const std::string& info)
      : files_(files), python_(python), info_(info) {}

  InstalledPackage run(const Distribution& named) {
    Distribution& distribution = package_.distribution = named;
    distribution.installer = trim(own_text("INSTALLER"));
    if (distribution.installer.empty() && python_.conda && path::is_inside(info_, python_.prefix)) {
      distribution.installer = "conda";
    }
    if (contains(distribution.version, '+')) distribution.tagged = true;
    if (python_.project && python_.project->listed.contains(distribution.name)) {
      distribution.section = python_.project->listed.at(distribution.name);
    }
    // uv writes this file for every package.
    if (distribution.installer == "pip" && files_.exists(path::join(info_, "REQUESTED"))) {
      distribution.requested = true;
    }
    package_.is_published_wheel = contains(own_text("WHEEL"), "-manylinux");
    package_.requirements =
        formats::read_requirements(own_text("METADATA"), marker_values(python_));
    const formats::PackageRecord record = formats::read_package_record(own_text("RECORD"));
    for (const std::string& folder : record.packages) {
      package_.folders.push_back(path::join(distribution.folder, folder));
    }
    for (const auto& [file, size] : record.binaries) {
      add_binary(path::tidy(path::join(distribution.folder, file)), size);
    }
    if (record.is_editable || !files_.exists(path::join(info_, "RECORD"))) find_unlisted_files();
    if (distribution.installer == "conda") find_condas_libraries();
    if (!package_.uses_cuda() && !package_.binaries.empty()) {
      PackageBinary& largest =
          *std::ranges::max_element(package_.binaries, {}, &PackageBinary::size);
      largest.names_cuda = !cuda_names_in(files_, largest.path).empty();
    }
    return package_;
  }

 private:
  std::string own_text(const char* name) {
    constexpr std::size_t longest = 16U << 20;
    const std::string file = path::join(info_, name);
    const auto text = files_.read(file, longest);
    if (text.is_unknown()) package_.unread.push_back(file);
    return text.value_or("");
  }

  void add_binary(const std::string& file, std::uint64_t recorded_size) {
    if (const auto binary = read_package_binary(files_, file)) {
      package_.binaries.push_back(*binary);
      return;
    }
    const auto info = files_.info(file);
    if (info.is(Reason::absent)) {
      package_.lost.push_back(file);
    } else if (files_.read(file, 1).is_unknown()) {
      package_.unread.push_back(file);
    } else if (info && info->size < recorded_size) {
      package_.damaged.push_back(file);
      // The names of a file's libraries lie near its start.
      package_.damaged_uses_cuda |=
          contains_any(files_.text(file), {"libcudart", "libcublas", "libcuda.so"});
    }
  }

  // conda puts a package's libraries outside its Python folders, and lists them in a file of its
  // own.
  void find_condas_libraries() {
    const Distribution& named = package_.distribution;
    const std::string pattern = formatted("conda-meta/{}-{}-*.json", named.name, named.version);
    for (const std::string& list : files_.matching(python_.prefix, pattern)) {
      const std::string text = files_.text(list);
      if (!contains(before(after(text, "\"depends\""), "]"), "cuda")) continue;
      for (const std::string& word : split(before(after(text, "\"files\""), "]"), '"')) {
        if (contains(word, "site-packages/") || !formats::is_binary_name(word)) continue;
        add_binary(path::join(python_.prefix, word), 0);
      }
    }
  }

  // An editable install lists no files, and nor does one from a system's packages.
  void find_unlisted_files() {
    Strings places = python_.module_folders;
    const std::string origin = own_text("direct_url.json");
    if (contains(origin, "\"editable\"")) {
      std::string source = replace_all(before(after(origin, "file://"), "\""), "%20", " ");
      if (os::on_windows) source = after(source, "/");
      append(places, {source, source + "/src", source + "/python"});
    }
    Strings modules = words_of(own_text("top_level.txt"));
    if (modules.empty()) modules = {replace_all(package_.distribution.name, "-", "_")};
    for (const std::string& module : modules) {
      for (const std::string& place : places) {
        if (find_module_files(place, module)) break;
      }
    }
  }

  bool find_module_files(const std::string& place, const std::string& module) {
    const std::string folder = path::join(place, module);
    if (files_.is_folder(folder)) {
      package_.folders.push_back(folder);
      walk(folder, 0);
      return true;
    }
    const std::string file = folder + python_.extension_suffix;
    if (!files_.regular_file(file)) return false;
    add_binary(file, 0);
    return true;
  }

  void walk(const std::string& folder, int depth) {
    constexpr int deepest = 4;
    for (const auto& [name, type] : files_.list(folder).value_or({})) {
      if (type != os::FileType::folder) {
        if (formats::is_binary_name(name)) add_binary(path::join(folder, name), 0);
      } else if (depth < deepest && !is_one_of(name, {"include", "__pycache__", "tests", "test"})) {
        walk(path::join(folder, name), depth + 1);
      }
    }
  }

  const os::Files& files_;
  const Interpreter& python_;
  std::string info_;
  InstalledPackage package_;
};

}  // namespace

InstalledPackage read_distribution(const os::Files& files, const Interpreter& python,
                                   const std::string& info_folder, const Distribution& named) {
  return DistributionReader(files, python, info_folder).run(named);
}

}  // namespace doctor::probes
