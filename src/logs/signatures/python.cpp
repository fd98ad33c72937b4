#include "logs/signatures/signature.hpp"
#include "util/format.hpp"

namespace doctor::logs::signatures {
namespace {

bool read_missing_module(const LogLine& log, Match& match) {
  const std::string_view module_name = log.line.name_after("No module named");
  const std::string_view package = before(module_name, ".");
  const bool for_gpus = is_one_of(
      package, {"pycuda",        "_driver",     "pytools",    "compyte", "cupy",     "cupyx",
                "torch",         "torchvision", "torchaudio", "triton",  "numba",    "numba_cuda",
                "jax",           "jaxlib",      "tensorflow", "cuda",    "nvidia",   "pynvml",
                "tensorrt",      "onnxruntime", "flash_attn", "vllm",    "xformers", "bitsandbytes",
                "cudf",          "skcuda",      "fastrlock",  "mako",    "Mako",     "setuptools",
                "pkg_resources", "distutils"});
  const bool for_builds = is_one_of(
      package, {"numpy", "wheel", "packaging", "Cython", "pybind11", "ninja", "llvmlite"});
  // Any other missing module is a CUDA matter only where a GPU package is what imports it.
  const bool wanted_by_gpu_package =
      log.surroundings.has(
          "packages/pycuda|import "
          "pycuda|/pycuda/compiler|/pycuda/tools|/pycuda/driver|/pytools/__init__|packages/"
          "cupy|packages/triton|packages/numba") ||
      (for_builds && log.surroundings.has("cuda|torch|cupy|triton|numba"));
  if (module_name.empty() || (!for_gpus && !wanted_by_gpu_package)) return false;
  // Python names the first part that it lacks, so with a dot the package is there, and the rest
  // likely misspelt.
  if (package != module_name && !contains_any(module_name, {"._", "compyte"}) &&
      !is_one_of(package, {"cuda", "nvidia", "pycuda", "mako"}))
    return false;
  match.summary = formatted("this Python has no module {}", module_name);
  match.about(SubjectKind::package, package);
  if (log.line.has("warning| INFO |falling back|optional|skipping") &&
      !log.surroundings.has("Traceback")) {
    match.weight = Weight::consequence;
    match.severity = Severity::warning;
  }
  if (contains(module_name, "._") || package == "_driver")
    match.causes.push_back(Cause::python_binding_mismatch);
  if (package == "torch" && log.surroundings.has("pip-build-env|get_requires_for_build")) {
    match.fix(
        "pip builds in a bare environment that has no torch. Install torch first, and build "
        "without that.",
        {"python -m pip install --no-build-isolation PACKAGE"});
  } else if (contains(module_name, "compyte")) {
    match.fix("compyte is a submodule of PyCUDA's source. Fetch it, and install again.",
              {"git submodule update --init"});
  } else if (!is_one_of(package, {"cupy", "cupyx", "nvidia", "skcuda", "_driver"})) {
    const std::string_view name = is_one_of(package, {"pkg_resources", "distutils"})
                                      ? "setuptools"
                                      : (package == "cuda" ? "cuda-python" : package);
    // A name that only the log vouches for is not put into a command that installs it.
    if (for_gpus || for_builds)
      match.fix("Install it with this very interpreter's pip.",
                {formatted("python -m pip install {}", name)});
  }
  return true;
}

bool read_cuda_versions(const LogLine& log, Match& match) {
  const auto toolkit =
      log.surroundings.number_after("detected CUDA version|Installed CUDA version");
  const auto framework =
      log.surroundings.number_after("compile PyTorch| PyTorch|torch was compiled with");
  if (toolkit.empty() || framework.empty()) return true;
  match.summary =
      formatted("nvcc is of CUDA {}, but PyTorch was built with {}", toolkit, framework);
  match.fix(
      formatted("Install the CUDA {} toolkit and point CUDA_HOME at it, or install PyTorch built "
                "for CUDA {}.",
                framework, toolkit));
  return true;
}

}  // namespace

std::span<const Signature> python_signatures() {
  using enum Cause;
  using enum Weight;
  static constexpr Signature signatures[] = {
      {.says = "not compiled with CUDA|not linked with support for cuda|not built with CUDA|built "
               "without CUDA|compiled without CUDA|not compiled with GPU|compiled without GPU|not "
               "compiled with NVIDIA|not built with GPU|has no attribute '_cuda_|Cannot initialize "
               "CUDA without ATen_cuda|No CUDA support|CPU-only version|not enabled in this "
               "build|GPU support is not enabled|but CUDA is not enabled|doesn't have NCCL built "
               "in|is_built_with_cuda() False|built without GPU",
       .unless = "kernel binaries|CUDA-aware| MPI ",
       .nearby = "cuda|gpu|nccl",
       .causes = {framework_cpu_build},
       .summary = "the package was built without CUDA"},
      {.says = "is not in available provider names|but the available execution providers are",
       .with = "CUDAExecutionProvider|TensorrtExecutionProvider",
       .causes = {framework_cpu_build, framework_packages_conflict},
       .summary = "this ONNX Runtime was built without CUDA",
       .fix = "Replace the CPU package by the GPU one.",
       .command = "python -m pip uninstall onnxruntime onnxruntime-gpu\npython -m pip install "
                  "onnxruntime-gpu"},
      // JAX ends with these after a driver fault too, so any other line outranks them.
      {.says = "CUDA-enabled jaxlib is not installed|no platforms that are instances of "
               "gpu|Unknown backend cuda|Backend 'cuda' is not in the list of known backends|No "
               "GPU/TPU found|has no attribute 'GpuAllocatorConfig'",
       .unless = "rocm",
       .causes = {framework_cpu_build},
       .weight = consequence,
       .summary = "JAX has no working CUDA plugin",
       .fix = "Install JAX with its CUDA plugin.",
       .command = "python -m pip install --upgrade 'jax[cuda12]'"},
      {.says = "with arguments from the 'CUDA' backend",
       .unless = "quantized::|aten::",
       .causes = {framework_cpu_build, framework_packages_conflict},
       .summary = "the package that holds this operator was built without CUDA"},
      {.says =
           "but torch.cuda.is_available() is False|Failed to infer device type|0 active drivers",
       .causes = {framework_cpu_build, no_gpu, devices_hidden, driver_library_missing},
       .weight = consequence,
       .summary = "the framework can't use any GPU"},
      {.says = "multiple CuPy packages|compiled with different CUDA|multiple onnxruntime "
               "packages|PJRT_Api already exists for device type cuda|module 'onnxruntime' has no "
               "attribute 'InferenceSession'|module 'onnxruntime' has no attribute 'get_",
       .causes = {framework_packages_conflict},
       .weight = decisive,
       .summary = "GPU packages that do not belong together are installed"},
      {.says = "operator torchvision::nms does not exist|Couldn't load custom C++ ops|it is not "
               "compatible with the installed jaxlib|but this version of jax requires",
       .causes = {framework_packages_conflict, python_binding_mismatch},
       .summary = "a package was built for another version of its framework"},
      {.says = "mismatches the version that was used to compile|does not match the version torch "
               "was compiled with|does not match the version used to compile Pytorch",
       .causes = {framework_toolkit_mismatch},
       .weight = decisive,
       .summary = "nvcc is not of the CUDA version that PyTorch was built with",
       .read = read_cuda_versions},
      {.says = "compiled using NumPy 1.x cannot be run|module compiled against API version|module "
               "compiled against ABI version|numpy.dtype size changed|numpy.ndarray size "
               "changed|multiarray failed to import|_ARRAY_API not found|Numba needs NumPy",
       .unless = "RuntimeWarning",
       .causes = {python_binding_mismatch},
       .summary = "an extension was built for another NumPy"},
      {.says = "module 'numpy' has no attribute|was removed in the NumPy",
       .nearby = "packages/numba|packages/pycuda|packages/cupy|packages/triton",
       .causes = {python_binding_mismatch},
       .summary = "a GPU package uses something that this NumPy has dropped",
       .fix = "Upgrade the package, or go back to an earlier NumPy."},
      {.says = "does not define module export function|does not define init function|Python "
               "version mismatch|Module use of python|Python C API version "
               "mismatch|PyThreadState_Get: no current thread|Interpreter not initialized (version "
               "mismatch|No to_python (by-value) converter|No registered converter was "
               "able|xFormers can't load C++/CUDA extensions|xFormers was built for|Failed to load "
               "PyTorch C extensions|extension class wrapper for base class",
       .causes = {python_binding_mismatch},
       .summary = "an extension was built for another Python, Boost.Python or torch"},
      {.says = "did not match C++ signature",
       .causes = {python_binding_mismatch},
       .weight = consequence,
       .severity = Severity::warning,
       .summary = "Boost.Python refuses the arguments: of a wrong type, or the extension is of "
                  "another version"},
      {.says = "is not a supported wheel on this platform",
       .with = "cuda|torch|cupy|gpu|flash_attn",
       .causes = {python_binding_mismatch, bitness_mismatch},
       .weight = symptom,
       .summary = "the wheel was built for another Python or CPU"},
      {.says = "which is incompatible",
       .with = "requires nvidia-|requires torch|requires cupy|requires cuda-",
       .causes = {framework_packages_conflict, library_version_conflict},
       .weight = consequence,
       .severity = Severity::warning,
       .summary = "pip installed GPU packages that ask for different versions of each other"},
      {.says = "No module named",
       .causes = {python_module_missing},
       .weight = symptom,
       .read = read_missing_module},
      {.says = "DistributionNotFound|Ninja is required to load C++ extensions|Mako templating "
               "engine is required|cannot import name 'compyte|cannot import name compyte|from "
               "'pycuda.compyte'|invalid command 'bdist_wheel'|No package metadata was found for",
       .nearby = "cuda|pytools|torch",
       .causes = {python_module_missing},
       .summary = "a package that the GPU package needs is not installed"},
  };
  return signatures;
}

}  // namespace doctor::logs::signatures
