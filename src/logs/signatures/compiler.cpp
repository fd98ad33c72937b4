#include "logs/signatures/signature.hpp"
#include "util/format.hpp"

namespace doctor::logs::signatures {
namespace {

// A build that fails for want of a compiler is a CUDA matter only where something of CUDA's is
// being built.
constexpr std::string_view cuda_build = "nvcc|cuda| .cu |triton|torch|cupy|numba|nvidia|gpu|vllm";

bool read_newest_compiler(const LogLine& log, Match& match) {
  const auto gcc = log.line.number_after("gcc versions later than");
  const auto clang_limit = leading_int(log.line.number_after("clang version must be less than"));
  if (gcc.empty() && !clang_limit) return true;
  const std::string compiler =
      clang_limit ? formatted("clang++-{}", *clang_limit - 1) : formatted("g++-{}", gcc);
  match.summary += formatted(": the newest that it takes is {}", compiler);
  match.fix(formatted("Install {} and have nvcc use it, or move to a newer toolkit.", compiler),
            {formatted("export NVCC_PREPEND_FLAGS='-ccbin {}'", compiler)});
  return true;
}

/// Tells "gcc-12: not found" from "gcc: error: main.c: No such file or directory".
bool read_missing_compiler(const LogLine& log, Match& match) {
  constexpr std::string_view missing =
      "No such file or directory|command not found|not found|is not recognized|Permission denied";
  for (const std::string_view path : {log.line.name_before(missing), log.line.name_after(missing),
                                      log.line.name_before("failed: No such")}) {
    std::string_view name = file_name(path);
    name = name.substr(0, name.find_last_not_of("0123456789.-") + 1);
    const bool cross = name.ends_with("-gcc") || name.ends_with("-g++") || name.ends_with("-c++") ||
                       name.ends_with("-cc");
    if (!cross && !is_one_of(name, {"gcc", "g++", "cc", "c++", "clang", "clang++", "cl", "cl.exe"}))
      continue;
    match.summary = formatted("the host compiler {} was not found", path);
    match.about(SubjectKind::file, path);
    return true;
  }
  return false;
}

/// Linkers skip libraries of the other bitness all the time; it matters only where no other one is
/// found.
bool read_skipped_library(const LogLine& log, Match& /*match*/) {
  const std::string_view name = log.line.name_after("when searching for -l");
  return !name.empty() && log.surroundings.has(formatted("cannot find -l{} ", name));
}

}  // namespace

std::span<const Signature> compiler_signatures() {
  using enum Cause;
  using enum Weight;
  static constexpr Signature signatures[] = {
      {.says =
           "unsupported GNU version|unsupported clang version|unsupported Microsoft Visual Studio "
           "version|nvcc cannot find a supported version of Microsoft Visual|nvcc cannot find a "
           "supported cl version|of the host compiler ('clang') is not supported|of the host "
           "compiler ('Apple clang') is not supported|Host compiler targets unsupported "
           "OS|unsupported ICC configuration|unsupported pgc++|unsupported NVC++|unsupported "
           "option '-dumpspecs'|is greater than the maximum required version by CUDA|is less than "
           "the minimum required version by CUDA|STL1002|STL1001|Unsupported host compiler|no "
           "longer supported as a host compiler|libc++ is not supported on x86 system|build "
           "PyTorch with a too old version of GCC",
       .causes = {host_compiler_unsupported},
       .weight = decisive,
       .summary = "the toolkit does not support this host compiler",
       .read = read_newest_compiler},
      {.says = "parameter packs not expanded with|identifier \"__builtin_|identifier "
               "\"__is_|\"__type_pack_element\"|identifier \"__reference_|identifier "
               "\"__remove_|user-defined literal operator not found|identifier \"__bf16",
       .with = "include/c++|lib/gcc|lib/clang",
       .nearby = "nvcc|cuda| .cu |std_function.h|): error",
       .causes = {host_compiler_unsupported},
       .summary = "nvcc can't parse this host compiler's own headers"},
      {.says = "mingw|gcc: error: /EHsc",
       .with = "not supported|unsupported|EHsc",
       .nearby = "nvcc|cuda",
       .causes = {host_compiler_unsupported},
       .summary = "on Windows, nvcc needs Visual Studio's compiler"},
      {.says = "exception specification is incompatible with that of previous|has a different "
               "exception specifier|exception specification in declaration does not match",
       .nearby = "mathcalls|math_functions|cospi|sinpi|rsqrt",
       .causes = {host_libc_unsupported},
       .weight = decisive,
       .summary = "glibc's math headers clash with this toolkit's"},
      {.says =
           "identifier \"_Float|identifier \"__float128|invalid combination of type "
           "specifiers|identifier \"__Float32x4_t|identifier \"__SVFloat|unknown type name '_Float",
       .nearby = "bits/floatn|bits/math|include/stdlib.h|include/wchar.h|include/math.h",
       .causes = {host_libc_unsupported, host_compiler_unsupported},
       .summary = "glibc's headers use types that this toolkit does not know"},
      {.says = "configuration file 'vcvars64.bat' could not be found|configuration file "
               "'vcvarsamd64.bat'|configuration file '(null)' could not be found|configuration "
               "file 'vcvarsx86_amd64.bat'",
       .causes = {bitness_mismatch, host_compiler_missing},
       .weight = decisive,
       .summary = "this Visual Studio has no 64-bit tools",
       .fix = "Add the x64 C++ build tools in the Visual Studio installer, and work in its x64 "
              "Native Tools prompt."},
      {.says = "Cannot find compiler 'cl|Could not set up the environment for Microsoft Visual "
               "Studio|Unable to find vcvarsall.bat|Failed to run cl.exe|'cl.exe' died with "
               "status|or greater is required. Get it with|Command '['where', 'cl']'|Error "
               "checking compiler version for cl| mspdb|cl.exe' failed: None|cl.exe' failed: No "
               "such|configuration file 'vsvars32.bat'|configuration file 'vcvars32.bat'",
       .causes = {host_compiler_missing},
       .summary = "Visual Studio's compiler is missing, or its environment is not set up",
       .fix = "Install the C++ build tools of Visual Studio, and work in its x64 Native Tools "
              "prompt, or run vcvars64.bat first."},
      {.says = "cannot execute 'cc1plus'|error trying to exec 'cc1plus'|cc1plus: No such "
               "file|cc1plus: not found",
       .causes = {host_compiler_missing},
       .weight = decisive,
       .summary = "gcc is installed without its C++ part",
       .fix = "Install the g++ package of the same version as this gcc.",
       .command = "gcc --version"},
      {.says = "No such file or directory|not found|is not recognized",
       .with = "gcc| g |cc |clang| cl | c ",
       .nearby = cuda_build,
       .causes = {host_compiler_missing},
       .read = read_missing_compiler},
      {.says =
           "environment variable CUDAHOSTCXX|No CMAKE_CXX_COMPILER could be found|No "
           "CMAKE_C_COMPILER could be found|Cannot find compiler|environment variable CXX|Cannot "
           "find host compiler|invalid active developer path|no acceptable C compiler|unable to "
           "execute 'gcc'|unable to execute 'x86_64-linux-gnu-g|'which', 'c++'|'which', 'g++'",
       .unless = "Tell CMake",
       .nearby = cuda_build,
       .causes = {host_compiler_missing},
       .summary = "no host compiler was found"},
      {.says = "Failed to preprocess host compiler properties",
       .causes = {host_compiler_missing, host_compiler_unsupported},
       .weight = symptom,
       .summary = "nvcc could not run the host compiler"},
      {.says = "wrong ELF class|not a valid Win32 application|WinError 193|but wrong "
               "architecture|is an incompatible architecture|conflicts with target machine type|no "
               "matching architecture in|32 bit compilation is|32-bit compilation is|Unknown "
               "option '-m32'|'32' is not defined for option 'machine'|is incompatible with "
               "i386|which is not the architecture being linked|not of required "
               "architecture|missing required architecture|does not match the target "
               "architecture|32-Bit ABI is not supported|32-bit cubin|64-bit cubin|ABI is not "
               "supported for 32|0xc000007b|requires a 64-bit Python|requires 64-bit Python",
       .unless = "from LD_PRELOAD cannot be preloaded",
       .causes = {bitness_mismatch},
       .weight = decisive,
       .summary = "parts of different bitness or CPU are used together"},
      {.says = "skipping incompatible",
       .causes = {bitness_mismatch},
       .weight = decisive,
       .summary = "the library is there, but of another bitness or CPU than the build",
       .read = read_skipped_library},
      {.says = "Exec format error|cannot execute binary file|file in wrong "
               "format|gnu/stubs-32.h|'cudafe++' died with status 0xC0000005|incompatible "
               "target|Bad CPU type in executable",
       .unless = "modprobe|insmod",
       .nearby = cuda_build,
       .causes = {bitness_mismatch},
       .summary = "a tool or library is of another bitness or CPU than the rest"},
      {.says = "tmpxft_",
       .with = "Could not open output|Cannot open output|No space left|Permission denied|Read-only "
               "file system|error writing|Disk quota exceeded|could not open|can't create",
       .causes = {temp_dir_unusable},
       .weight = decisive,
       .summary = "nvcc can't write to its temporary folder",
       .fix = "Point TMPDIR at a folder that exists and has room.",
       .command = "mkdir -p ~/tmp && export TMPDIR=~/tmp"},
      {.says = "No usable temporary directory|Cannot create temporary file|unable to make "
               "temporary file|Could not create temporary",
       .nearby = cuda_build,
       .causes = {temp_dir_unusable},
       .summary = "the temporary folder can't be used"},
      {.says =
           "No space left on device|Read-only file system|Permission denied|Disk quota exceeded",
       .with = "/tmp|.cache|.triton|.cupy|.nv/|torch_extensions|torchinductor|compiler-cache|Local/"
               "Temp",
       .unless = "huggingface|cache/pip|docker",
       .nearby = " .cu |nvcc|ptxas|triton|cupy|pycuda|torch_extensions|inductor|numba|fatbinary",
       .causes = {temp_dir_unusable},
       .summary = "the folder for temporary files or compiled kernels can't be written"},
      {.says = "[Errno 2] No such file|[Errno 13] Permission|[Errno 20] Not a directory|[Errno 28] "
               "No space|[Errno 30] Read-only",
       .nearby = "in makedirs|in "
                 "mkdtemp&triton/runtime/cache|cupy/cuda/compiler|pycuda/"
                 "compiler|cpp_extension.py|_inductor/",
       .causes = {temp_dir_unusable},
       .summary = "the folder for compiled kernels can't be made"},
      {.says = "failed to map segment from shared object",
       .with = "tmp|cache|.triton|scratch|/dev/shm|temp",
       .causes = {temp_dir_unusable},
       .summary =
           "code can't be loaded from the temporary folder, which is probably mounted noexec",
       .fix = "Point TMPDIR, and the program's cache, at a folder that allows running code.",
       .command = "mkdir -p ~/tmp && export TMPDIR=~/tmp"},
      {.says = "failed to map segment from shared object",
       .nearby = cuda_build,
       .causes = {address_space_limited, temp_dir_unusable},
       .weight = symptom,
       .summary = "a library could not be mapped into memory"},
      {.says = "nvcc preprocessing of",
       .causes = {host_compiler_missing, bitness_mismatch, compile_failed},
       .weight = consequence,
       .summary = "nvcc could not even preprocess the kernel"},
      {.says = "'-shared', '-fPIC'|'-O3', '-shared'",
       .with = "-lcuda|libcuda.so&non-zero exit",
       .causes = {python_module_missing, driver_link_library_missing},
       .weight = consequence,
       .summary = "Triton could not compile its helper, which needs Python.h and libcuda.so"},
      {.says = "nvcc fatal",
       .with = "host compiler|Visual Studio|cl.exe|compiler-bindir",
       .unless = "Unknown option|redefinition",
       .causes = {host_compiler_missing, host_compiler_unsupported},
       .weight = symptom,
       .summary = "nvcc can't use the host compiler"},
      {.says = "Failed to find C compiler. Please specify|No working C++ compiler found",
       .causes = {host_compiler_missing},
       .summary = "no host compiler was found"},
  };
  return signatures;
}

}  // namespace doctor::logs::signatures
