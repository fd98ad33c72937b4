#include "checks/cases.hpp"

namespace doctor::testing {
namespace {

const std::string site = "/env/site-packages";

void add_distribution(World& w, const std::string& name, const std::string& version) {
  w.edit<PythonPackages>().distributions.push_back({name, version, site, "pip"});
}

GpuPackage& install(World& w, Framework framework, const std::string& name,
                    const std::string& version, std::optional<Version> cuda) {
  w.edit<Interpreter>() = {.path = "/env/python",
                           .kind = {64, "x86_64"},
                           .query = {.succeeded = true},
                           .version = {3, 12},
                           .extension_suffix = ".cpython-312-x86_64-linux-gnu.so",
                           .has_headers = true};
  add_distribution(w, name, version);
  return w.edit<PythonPackages>().gpu_packages.emplace_back(
      GpuPackage{framework, {name, version, site, "pip"}, cuda.has_value(), cuda});
}

GpuPackage& torch(World& w) {
  return install(w, Framework::torch, "torch", "2.11.0+cu130", Version{13, 0});
}
GpuPackage& cpu_torch(World& w) { return install(w, Framework::torch, "torch", "2.11.0+cpu", {}); }
GpuPackage& pycuda(World& w) {
  return install(w, Framework::pycuda, "pycuda", "2025.1", Version{13, 0});
}

void gpu_is(World& w, int sm) {
  w.no_toolkit();
  w.edit<DriverApi>().devices[0].sm = sm;
}

void cudnn_hidden_by(World& w, const std::string& version) {
  w.set("LD_LIBRARY_PATH", "/old:/keep");
  add_distribution(w, "nvidia-cudnn-cu13", "9.19.0");
  torch(w).linkage.libraries = {
      {"libcudnn.so.9",
       "libtorch_cuda.so",
       LibraryFile{
           .path = "/old/libcudnn.so.9", .origin = LibraryOrigin::library_path, .version = version},
       {{.path = site + "/nvidia/cudnn/lib/libcudnn.so.9"}}}};
}

}  // namespace

std::vector<Case> python_cases() {
  // clang-format off
  return {
    {"a healthy torch", "", [](World& w) { torch(w).code = {{{{.sm = 80}, {.sm = 90}}, 444}}; }},
    {"a CPU torch", "framework-cpu-build", [](World& w) { cpu_torch(w); }, {"/env/python -m pip install", "torch==2.11.*", "whl/cu130"}},
    {"a CPU torch on a V100", "framework-cpu-build", [](World& w) { cpu_torch(w); gpu_is(w, 70); }, {"whl/cu126"}},
    {"a CPU torch in uv's venv", "framework-cpu-build", [](World& w) { cpu_torch(w); w.edit<Interpreter>().made_by_uv = true; }, {"uv pip install --python /env/python"}},
    {"a CPU torch from conda", "framework-cpu-build", [](World& w) { cpu_torch(w).distribution.installer = "conda"; }, {"pytorch-gpu cuda-version=13"}},
    {"a CPU torch without a GPU", "no-gpu", [](World& w) { cpu_torch(w); w.no_gpu(); }},
    {"a CPU onnxruntime beside torch is a note", "", [](World& w) { torch(w); install(w, Framework::onnxruntime, "onnxruntime", "1.30.0", {}); }, {"onnxruntime-gpu>=1.27"}},
    {"JAX without its plugin", "framework-cpu-build", [](World& w) { install(w, Framework::jax, "jax", "0.7", {}); gpu_is(w, 70); }, {"jax[cuda12]"}},
    {"two CuPys", "framework-packages-conflict", [](World& w) { install(w, Framework::cupy, "cupy-cuda12x", "13.6", Version{12, 0}); add_distribution(w, "cupy", "13.6"); },
     {"uninstall -y cupy-cuda12x cupy", "cupy-cuda13x"}},
    {"two cuDNN wheels", "framework-packages-conflict", [](World& w) { torch(w); add_distribution(w, "nvidia-cudnn-cu12", "9.1"); add_distribution(w, "nvidia-cudnn-cu13", "9.19"); },
     {"nvidia-cudnn-cu13==9.19"}},
    {"cuBLAS for two majors", "", [](World& w) { torch(w); add_distribution(w, "nvidia-cublas-cu11", "11.1"); add_distribution(w, "nvidia-cublas-cu12", "12.1"); }},
    {"torchvision for CUDA 12", "framework-packages-conflict", [](World& w) { torch(w); add_distribution(w, "torchvision", "0.26.0+cu126"); }, {"torchvision --index-url"}},
    {"a wheel newer than the driver", "driver-too-old", [](World& w) { torch(w); w.no_toolkit(); w.edit<DriverApi>().cuda_version = Version{12, 4}; }, {"whl/cu126"}},
    {"a wheel older than the GPU", "no-kernel-image", [](World& w) { torch(w).code = {{{{.sm = 90}}, 444}, {{{.sm = 120}}, 1}}; gpu_is(w, 120); }, {"only 1 of its 445"}},
    {"CuPy for CUDA 13 on a V100", "no-kernel-image", [](World& w) { install(w, Framework::cupy, "cupy-cuda13x", "14.0", Version{13, 0}); gpu_is(w, 70); }, {"cupy-cuda12x"}},
    {"PTX newer than the driver", "ptx-too-new", [](World& w) { torch(w).code = {{{{true, 80, "", {9, 2}}}, 9}}; }, {"9.2"}},
    {"an older cuDNN in front", "library-version-conflict", [](World& w) { cudnn_hidden_by(w, "9.1.0"); }, {"/old/libcudnn.so.9", "export LD_LIBRARY_PATH=/keep"}},
    {"a newer cuDNN in front", "", [](World& w) { cudnn_hidden_by(w, "9.20.0"); }},
    {"no Boost", "library-not-found", [](World& w) {
       pycuda(w).linkage.libraries = {{"libboost_python312.so.1.88.0", "_driver.so", {}, {{.path = "/b/libboost_python312.so.1.88.0"}}}}; }, {"export LD_LIBRARY_PATH=/b"}},
    {"an old libstdc++", "cxx-abi-mismatch", [](World& w) {
       pycuda(w).linkage.libraries = {{.name = "libstdc++.so.6", .picked = LibraryFile{.path = "/usr/libstdc++.so.6"}, .missing_versions = {"GLIBCXX_3.4.32"}}}; }, {"GLIBCXX_3.4.32"}},
    {"never linked to the driver", "driver-symbol-missing", [](World& w) { pycuda(w).linkage.unlinked_driver_calls = {"cuMemAllocPitch_v2"}; }, {"cuMemAllocPitch_v2", "-lcuda"}},
    {"another Python's extension", "python-binding-mismatch", [](World& w) { pycuda(w).extension = "/p/_driver.cpython-310-x86_64-linux-gnu.so"; }, {"cpython-310"}},
    {"another Python's Boost", "python-binding-mismatch", [](World& w) {
       pycuda(w).linkage.libraries = {{.name = "libboost_python310.so.1", .picked = LibraryFile{}}}; }, {"libboost_python310"}},
    {"a 32-bit extension", "bitness-mismatch", [](World& w) { pycuda(w).extension_kind = {32, "x86"}; }, {"32-bit"}},
    {"no pytools", "python-module-missing", [](World& w) { pycuda(w).missing_modules = {"pytools"}; }, {"/env/python -m pip install pytools"}},
    {"PyCUDA without nvcc", "nvcc-not-found", [](World& w) { pycuda(w); w.no_toolkit(); }, {"cuda-version=13.0"}},
    {"a damaged kernel cache", "stale-cache", [](World& w) { auto& p = pycuda(w); p.cache_folder = "/c"; p.damaged_cache_files = {"/c/1.cubin"}; }, {"rm -r /c"}},
    {"another toolkit than torch's is a note", "", [](World& w) { torch(w); w.toolkit_is({12, 4}); }, {"framework-toolkit-mismatch"}},
    {"a NumPy too new", "python-binding-mismatch", [](World& w) {
       torch(w); add_distribution(w, "numpy", "2.5.2"); w.edit<PythonImports>().runs = {{.error = "AttributeError: module 'numpy' has no attribute 'gone'"}}; },
     {"'numpy<2.5'"}},
    {"a failed import", "python-module-missing", [](World& w) {
       torch(w); w.edit<PythonImports>().runs = {{.error = "  File \"/env/site-packages/torch/__init__.py\", line 3\nModuleNotFoundError: No module named 'typing_extensions'"}}; },
     {"typing_extensions"}},
  };
  // clang-format on
}

}  // namespace doctor::testing
