#include "checks/python_world.hpp"

namespace doctor::testing {
namespace {

void gpu_is(World& w, int sm) {
  w.no_toolkit();
  w.edit<DriverApi>().devices[0].sm = sm;
}

void cudnn_hidden_by(World& w, const std::string& version) {
  w.set("LD_LIBRARY_PATH", "/old:/keep");
  add_distribution(w, "nvidia-cudnn-cu13", "9.19.0");
  install_torch(w).linkage.libraries = {
      {"libcudnn.so.9",
       "libtorch_cuda.so",
       LibraryFile{
           .path = "/old/libcudnn.so.9", .origin = LibraryOrigin::library_path, .version = version},
       {{.path = site_packages + "/nvidia/cudnn/lib/libcudnn.so.9"}}}};
}

}  // namespace

std::vector<Case> python_cases() {
  return {
      {"a healthy torch", "",
       [](World& w) {
         install_torch(w).code = {{{{.sm = 80}, {.sm = 90}}, 444}};
       }},
      {"a CPU torch",
       "framework-cpu-build",
       [](World& w) { install_cpu_torch(w); },
       {"/env/python -m pip install", "torch==2.11.0+cu130", "whl/cu130"}},
      {"a CPU torch on a V100",
       "framework-cpu-build",
       [](World& w) {
         install_cpu_torch(w);
         gpu_is(w, 70);
       },
       {"whl/cu126"}},
      {"a CPU torch in uv's venv",
       "framework-cpu-build",
       [](World& w) {
         install_cpu_torch(w);
         w.edit<Interpreter>().made_by_uv = true;
       },
       {"uv pip install --python /env/python"}},
      {"a CPU torch from conda",
       "framework-cpu-build",
       [](World& w) { install_cpu_torch(w).distribution.installer = "conda"; },
       {"pytorch-gpu cuda-version=13"}},
      {"a CPU torch without a GPU", "no-gpu",
       [](World& w) {
         install_cpu_torch(w);
         w.no_gpu();
       }},
      {"a CPU onnxruntime beside torch is a note",
       "",
       [](World& w) {
         install_torch(w);
         install_package(w, "onnxruntime", "onnxruntime", "1.30.0", {});
       },
       {"onnxruntime-gpu[cuda,cudnn]==1.3"}},
      {"JAX without its plugin",
       "framework-cpu-build",
       [](World& w) {
         install_package(w, "jax", "jax", "0.7", {});
         gpu_is(w, 70);
       },
       {"jax[cuda12]"}},
      {"two CuPys",
       "framework-packages-conflict",
       [](World& w) {
         install_package(w, "cupy", "cupy-cuda12x", "13.6", Version{12, 0});
         add_distribution(w, "cupy", "13.6");
       },
       {"uninstall -y cupy cupy-cuda12x && ", "cupy-cuda12x==13.6"}},
      {"two cuDNN wheels",
       "framework-packages-conflict",
       [](World& w) {
         install_torch(w);
         add_distribution(w, "nvidia-cudnn-cu12", "9.1");
         add_distribution(w, "nvidia-cudnn-cu13", "9.19");
       },
       {"nvidia-cudnn-cu13==9.19"}},
      {"cuBLAS for two majors", "",
       [](World& w) {
         install_torch(w);
         add_distribution(w, "nvidia-cublas-cu11", "11.1");
         add_distribution(w, "nvidia-cublas-cu12", "12.1");
       }},
      {"torchvision for CUDA 12",
       "framework-packages-conflict",
       [](World& w) {
         install_torch(w);
         add_distribution(w, "torchvision", "0.26.0+cu126");
       },
       {"torchvision==0.26.0+cu130 torch==2.11.0 --index-url"}},
      {"a wheel newer than the driver",
       "driver-too-old",
       [](World& w) {
         install_torch(w);
         w.no_toolkit();
         w.edit<DriverApi>().cuda_version = Version{12, 4};
       },
       {"whl/cu126"}},
      {"a wheel older than the GPU",
       "no-kernel-image",
       [](World& w) {
         install_torch(w).code = {{{{.sm = 90}}, 444}, {{{.sm = 120}}, 1}};
         gpu_is(w, 120);
       },
       {"only 1 of its 445"}},
      {"CuPy for CUDA 13 on a V100",
       "no-kernel-image",
       [](World& w) {
         install_package(w, "cupy", "cupy-cuda13x", "14.0", Version{13, 0});
         gpu_is(w, 70);
       },
       {"cupy-cuda12x"}},
      {"PTX newer than the driver",
       "ptx-too-new",
       [](World& w) {
         install_torch(w).code = {{{{true, 80, "", {9, 2}}}, 9}};
       },
       {"9.2"}},
      {"an older cuDNN in front",
       "library-version-conflict",
       [](World& w) { cudnn_hidden_by(w, "9.1.0"); },
       {"/old/libcudnn.so.9", "export LD_LIBRARY_PATH=/keep"}},
      {"a newer cuDNN in front", "", [](World& w) { cudnn_hidden_by(w, "9.20.0"); }},
      {"no Boost",
       "library-not-found",
       [](World& w) {
         install_pycuda(w).linkage.libraries = {{"libboost_python312.so.1.88.0",
                                                 "_driver.so",
                                                 {},
                                                 {{.path = "/b/libboost_python312.so.1.88.0"}}}};
       },
       {"export LD_LIBRARY_PATH=/b"}},
      {"an old libstdc++",
       "cxx-abi-mismatch",
       [](World& w) {
         install_pycuda(w).linkage.libraries = {
             {.name = "libstdc++.so.6",
              .picked = LibraryFile{.path = "/usr/libstdc++.so.6"},
              .missing_versions = {"GLIBCXX_3.4.32"}}};
       },
       {"GLIBCXX_3.4.32"}},
      {"never linked to the driver",
       "driver-symbol-missing",
       [](World& w) { install_pycuda(w).linkage.unlinked_driver_calls = {"cuMemAllocPitch_v2"}; },
       {"cuMemAllocPitch_v2", "-lcuda"}},
      {"another Python's extension",
       "python-binding-mismatch",
       [](World& w) { install_pycuda(w).extension = "/p/_driver.cpython-310-x86_64-linux-gnu.so"; },
       {"cpython-310"}},
      {"another Python's Boost",
       "python-binding-mismatch",
       [](World& w) {
         install_pycuda(w).linkage.libraries = {
             {.name = "libboost_python310.so.1", .picked = LibraryFile{}}};
       },
       {"libboost_python310"}},
      {"a 32-bit extension",
       "bitness-mismatch",
       [](World& w) {
         install_pycuda(w).extension_kind = {32, "x86"};
       },
       {"32-bit"}},
      {"no pytools",
       "python-module-missing",
       [](World& w) { install_pycuda(w).missing_modules = {"pytools"}; },
       {"/env/python -m pip install pytools"}},
      {"PyCUDA without nvcc",
       "nvcc-not-found",
       [](World& w) {
         install_pycuda(w);
         w.no_toolkit();
       },
       {"cuda-version=13.0"}},
      {"a damaged kernel cache",
       "stale-cache",
       [](World& w) {
         GpuPackage& pycuda = install_pycuda(w);
         pycuda.cache_folder = "/c";
         pycuda.damaged_cache_files = {"/c/1.cubin"};
       },
       {"rm -r /c"}},
      {"another toolkit than torch's is a note",
       "",
       [](World& w) {
         install_torch(w);
         w.toolkit_is({12, 4});
       },
       {"framework-toolkit-mismatch"}},
      {"a JAX plugin of another version",
       "framework-packages-conflict",
       [](World& w) {
         install_package(w, "jax", "jax", "0.7", Version{13, 0});
         add_distribution(w, "jaxlib", "0.7");
         add_distribution(w, "jax-cuda13-plugin", "0.6");
       },
       {"jaxlib and its CUDA plugin", "jax[cuda13]==0."}},
      {"flash-attn for another torch",
       "python-binding-mismatch",
       [](World& w) {
         install_torch(w).broken_extensions = {
             {site_packages + "/flash_attn_2_cuda.abi3.so", false, {"_ZN3c10a"}}};
       },
       {"--no-build-isolation flash-attn"}},
      {"bitsandbytes without a library for torch's CUDA",
       "package-lacks-cuda-version",
       [](World& w) {
         install_torch(w);
         install_package(w, "bitsandbytes", "bitsandbytes", "0.45.2", Version{}).missing_variant =
             "libbitsandbytes_cuda130.so";
         w.edit<PythonPackages>().gpu_packages.back().cuda.reset();
       },
       {"libbitsandbytes_cuda130.so", "bitsandbytes==0.48.2 torch==2.11.0"}},
      {"DeepSpeed with an nvcc of another major version",
       "framework-toolkit-mismatch",
       [](World& w) {
         install_package(w, "torch", "torch", "2.8.0+cu128", Version{12, 8});
         install_package(w, "deepspeed", "deepspeed", "0.18.9", Version{12, 8});
       },
       {"DeepSpeed refuses", "cuda-version=12.8"}},
      {"Triton without a C compiler",
       "host-compiler-missing",
       [](World& w) {
         install_package(w, "triton", "triton", "3.4.0", Version{13, 0}).c_compiler.emplace();
       },
       {"no gcc or clang on PATH", "install gcc"}},
      {"building beside torch needs torch's toolkit",
       "nvcc-not-found",
       [](World& w) {
         install_package(w, "torch", "torch", "2.8.0+cu128", Version{12, 8});
         w.no_toolkit();
         w.edit<Request>().need = {{Capability::build}};
       },
       {"cuda-version=12.8"}},
      {"a CPU onnxruntime that another package requires", "",
       [](World& w) {
         install_package(w, "onnxruntime", "onnxruntime", "1.23.2", {});
         add_distribution(w, "faster-whisper", "1.2.1", {"onnxruntime>=1.14"});
       }},
      {"a package that needs the driver's video library",
       "driver-library-missing",
       [](World& w) {
         install_package(w, "", "codec", "1.0", Version{13, 0}).linkage.libraries = {
             {"libnvidia-encode.so.1", "codec.so"}};
       },
       {"video libraries"}},
      {"no Mako",
       "python-module-missing",
       [](World& w) { install_pycuda(w).missing_modules = {"mako"}; },
       {"pip install mako"}},
      {"a NumPy too new",
       "python-binding-mismatch",
       [](World& w) {
         install_torch(w);
         add_distribution(w, "numpy", "2.5.2");
         w.edit<PythonImports>().runs = {
             {.framework = "torch",
              .error = "AttributeError: module 'numpy' has no attribute 'gone'"}};
       },
       {"'numpy<2.5'"}},
      {"an error that nothing explains",
       "package-error-unknown",
       [](World& w) {
         install_torch(w);
         w.edit<PythonImports>().runs = {
             {.framework = "torch", .imported = true, .error = "RuntimeError: out of tune"}};
       },
       {"bug tracker"}},
      {"no interface for NCCL",
       "nccl-network-failed",
       [](World& w) {
         install_torch(w);
         w.edit<PythonImports>().runs = {{.framework = "torch",
                                          .imported = true,
                                          .error = "Bootstrap : no socket interface found"}};
       },
       {"NCCL_SOCKET_IFNAME"}},
      {"an option that XLA has dropped",
       "setting-invalid",
       [](World& w) {
         install_torch(w);
         w.edit<PythonImports>().runs = {{.framework = "torch",
                                          .imported = true,
                                          .error = "Unknown flag in XLA_FLAGS: --gone"}};
       },
       {"XLA_FLAGS"}},
      {"a failed import",
       "python-module-missing",
       [](World& w) {
         install_torch(w);
         w.edit<PythonImports>().runs = {
             {.framework = "torch",
              .error = "  File \"/env/site-packages/torch/__init__.py\", line "
                       "3\nModuleNotFoundError: No module named 'typing_extensions'"}};
       },
       {"typing_extensions"}},
  };
}

}  // namespace doctor::testing
