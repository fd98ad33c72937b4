#include "probes/driver/driver_library.hpp"

#include "formats/elf.hpp"
#include "probes/loader.hpp"
#include "probes/probes.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

// A stub is told by what its cuInit does, which is to return 34 at once; sizes and folders vary.
bool is_stub(const os::Files& files, const LibraryFile& file) {
  using namespace std::string_view_literals;
  constexpr std::uint64_t longest_stub_function = 32;
  constexpr auto x86_load_34 = "\xb8\x22\0\0\0"sv;
  constexpr auto arm_load_34 = "\x40\x04\x80\x52"sv;
  const auto mapped = files.map(file.path);
  if (!mapped) return false;
  bool returns_34 = false;
  bool imports_anything = false;
  try {
    const formats::Elf elf(mapped->bytes);
    elf.each_dynamic_symbol(formats::SymbolKind::undefined, [&](const formats::ElfSymbol& symbol) {
      imports_anything |= !symbol.weak;
    });
    elf.each_dynamic_symbol(formats::SymbolKind::defined, [&](const formats::ElfSymbol& symbol) {
      if (symbol.name == "cuInit" && symbol.size <= longest_stub_function) {
        returns_34 =
            contains_any(elf.bytes_at(symbol.address, symbol.size), {x86_load_34, arm_load_34});
      }
    });
  } catch (const FormatError&) {
    return false;
  }
  // Stubs from before CUDA 11.1 return another code. No driver can work without calling the C
  // library.
  return returns_34 || (!imports_anything && path::name(path::parent(file.real_path)) == "stubs");
}

Strings driver_folders(const os::Files& files, const std::string& cpu) {
  const std::string multiarch = "/usr/lib/" + cpu + "-linux-gnu";
  Strings folders{
      "/usr/local/nvidia/lib64",
      "/usr/local/nvidia/lib",
      "/usr/lib/wsl/lib",
      "/run/opengl-driver/lib",
      "/.singularity.d/libs",
      "/usr/lib64",
      "/usr/lib64/nvidia",
      "/usr/lib64-nvidia",
      "/usr/lib",
      multiarch + "/nvidia/current",
      multiarch + "/nvidia",
      multiarch + "/tegra",
      "/opt/nvidia/l4t-gpu-libs/openrm",
      "/usr/lib/i386-linux-gnu",
      "/usr/lib32",
  };
  append(folders, files.matching("/usr/lib", "nvidia-*"));
  append(folders, files.matching("/usr/local", "cuda*/compat"));
  return folders;
}

}  // namespace

void classify_driver_file(const os::Files& files, LibraryFile& file) {
  if (!contains(file.version, ".")) file.version.clear();
  const std::string folder = path::name(path::parent(file.real_path));
  file.compat = contains(folder, "compat") || contains(file.real_path, "/compat/");
  file.stub = file.state == LibraryState::usable && is_stub(files, file);
}

Observed<DriverLibrary> driver_library(const Context& context, const Platform& platform) {
  const Loader loader(context, platform);
  DriverLibrary library{loader.search("libcuda.so.1"), loader.search("libcuda.so"),
                        loader.search("libnvidia-ptxjitcompiler.so.1"),
                        loader.search("libnvidia-ml.so.1")};
  Strings folders = driver_folders(context.files, platform.native.cpu);
  loader.add_elsewhere(library.versioned, "libcuda.so.1", folders);
  for (const LibraryFile& file : library.versioned.files) {
    folders.push_back(path::parent(file.real_path));
  }
  loader.add_elsewhere(library.jit, "libnvidia-ptxjitcompiler.so.1", folders);
  for (LibrarySearch* search : {&library.versioned, &library.unversioned}) {
    for (LibraryFile& file : search->files) classify_driver_file(context.files, file);
  }
  return library;
}

}  // namespace doctor::probes
