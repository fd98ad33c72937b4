// A stand-in for libcudart on top of the fake driver, so that the real nvcc's program can run
// without a GPU.
#include <dlfcn.h>

#include <cstddef>

namespace {

struct Dim3 {
  unsigned x, y, z;
};

Dim3 pushed_grid;
Dim3 pushed_block;
int last_error = 0;

template <class... Args>
int driver(const char* name, Args... arguments) {
  static void* const library = ::dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) return 35;
  return reinterpret_cast<int (*)(Args...)>(::dlsym(library, name))(arguments...);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): nvcc's generated code calls these names.
extern "C" {
void** __cudaRegisterFatBinary(void*) { return nullptr; }
void __cudaRegisterFatBinaryEnd() {}
void __cudaUnregisterFatBinary() {}
void __cudaRegisterFunction() {}
char __cudaInitModule() { return 1; }
int __cudaGetKernel() { return 0; }

unsigned __cudaPushCallConfiguration(Dim3 grid, Dim3 block) {
  pushed_grid = grid;
  pushed_block = block;
  return 0;
}

int __cudaPopCallConfiguration(Dim3* grid, Dim3* block) {
  *grid = pushed_grid;
  *block = pushed_block;
  return 0;
}

int cudaLaunchKernel(void*, Dim3 grid, Dim3 block, void** arguments) {
  last_error = driver("cuLaunchKernel", "multiply", grid.x, 1U, 1U, block.x, 1U, 1U, 0U, nullptr,
                      arguments, nullptr);
  return last_error;
}
int __cudaLaunchKernel(void* kernel, Dim3 grid, Dim3 block, void** arguments) {
  return cudaLaunchKernel(kernel, grid, block, arguments);
}

int cudaSetDevice(int device) {
  void* context = nullptr;
  if (const int code = driver("cuInit", 0U); code != 0) return code;
  return driver("cuDevicePrimaryCtxRetain", &context, device);
}

int cudaMalloc(void** memory, std::size_t bytes) { return driver("cuMemAlloc_v2", memory, bytes); }
int cudaMemcpy(void* to, const void* from, std::size_t bytes) {
  return driver("cuMemcpyHtoD_v2", to, from, bytes);
}
int cudaDeviceSynchronize() { return driver("cuCtxSynchronize"); }
int cudaGetLastError() { return last_error; }
}
// NOLINTEND(bugprone-reserved-identifier)
