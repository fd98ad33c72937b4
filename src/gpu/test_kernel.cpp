#include "gpu/test_kernel.hpp"

#include <limits>
#include <vector>

#include "gpu/runtime.hpp"

namespace doctor::gpu {

// ISA 6.0 and sm_30 are read by every driver from CUDA 9 on, which compiles them for any GPU since
// Kepler.
std::string test_kernel_ptx() {
  return R"(.version 6.0
.target sm_30
.address_size 64
.visible .entry multiply(.param .u64 a, .param .u64 b, .param .u64 product, .param .u32 count) {
  .reg .pred %past_end;
  .reg .u32 %index, %block, %width, %thread, %count;
  .reg .u64 %offset, %address;
  .reg .f32 %x, %y;
  mov.u32 %block, %ctaid.x;
  mov.u32 %width, %ntid.x;
  mov.u32 %thread, %tid.x;
  mad.lo.u32 %index, %block, %width, %thread;
  ld.param.u32 %count, [count];
  setp.ge.u32 %past_end, %index, %count;
  @%past_end ret;
  mul.wide.u32 %offset, %index, 4;
  ld.param.u64 %address, [a];
  add.u64 %address, %address, %offset;
  ld.f32 %x, [%address];
  ld.param.u64 %address, [b];
  add.u64 %address, %address, %offset;
  ld.f32 %y, [%address];
  mul.rn.f32 %x, %x, %y;
  ld.param.u64 %address, [product];
  add.u64 %address, %address, %offset;
  st.f32 [%address], %x;
  ret;
}
)";
}

std::string test_kernel_source() {
  return R"(extern "C" __global__
void multiply(const float* a, const float* b, float* product, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) product[i] = a[i] * b[i];
}
)";
}

std::string test_program_source() {
  return "#include <stdio.h>\n#include <stdlib.h>\n" + test_kernel_source() + R"(
static void announce(const char* call) { printf("{\"calling\":\"%s\"}\n", call); fflush(stdout); }
static void require(const char* call, cudaError_t code) {
  if (code == cudaSuccess) return;
  printf("{\"result\":{\"failure\":{\"call\":\"%s\",\"code\":%d}}}\n", call, (int)code);
  exit(0);
}
#define CALL(function, arguments) (announce(#function), require(#function, function arguments))
enum { count = 10007 };
static float a[count], b[count], product[count];
int main(int argc, char** argv) {
  for (int i = 0; i < count; ++i) { a[i] = i % 1021 + 1; b[i] = i % 509 - 254.5f; }
  float* gpu = 0;
  CALL(cudaSetDevice, (argc > 1 ? atoi(argv[1]) : 0));
  CALL(cudaMalloc, ((void**)&gpu, 3 * sizeof a));
  CALL(cudaMemcpy, (gpu, a, sizeof a, cudaMemcpyHostToDevice));
  CALL(cudaMemcpy, (gpu + count, b, sizeof a, cudaMemcpyHostToDevice));
  CALL(cudaMemcpy, (gpu + 2 * count, product, sizeof a, cudaMemcpyHostToDevice));
  announce("cudaLaunchKernel");
  multiply<<<(count + 255) / 256, 256>>>(gpu, gpu + count, gpu + 2 * count, count);
  require("cudaLaunchKernel", cudaGetLastError());
  CALL(cudaDeviceSynchronize, ());
  CALL(cudaMemcpy, (product, gpu + 2 * count, sizeof a, cudaMemcpyDeviceToHost));
  int wrong = 0, first = 0;
  for (int i = count - 1; i >= 0; --i) if (product[i] != a[i] * b[i]) { ++wrong; first = i; }
  printf("{\"result\":{\"elements\":%d,\"wrong\":%d,\"first_wrong\":%d}}\n",
         (int)count, wrong, first);
  return 0;
}
)";
}

void run_test_kernel(const Driver& driver, const std::string& image, KernelRun& run) {
  // A prime count leaves a partial block. Every product is exact in a float, so equality is the
  // right test.
  constexpr unsigned count = 10007;
  constexpr unsigned threads = 256;
  std::vector<float> a(count);
  std::vector<float> b(count);
  std::vector<float> product(count, std::numeric_limits<float>::quiet_NaN());
  for (unsigned i = 0; i < count; ++i) {
    a[i] = static_cast<float>(i % 1021 + 1);
    b[i] = static_cast<float>(i % 509) - 254.5F;
  }

  const Module module(driver, image);
  const Buffer gpu_a(driver, count * sizeof(float));
  const Buffer gpu_b(driver, count * sizeof(float));
  const Buffer gpu_product(driver, count * sizeof(float));
  gpu_a.upload(a);
  gpu_b.upload(b);
  gpu_product.upload(product);
  module.launch("multiply", (count + threads - 1) / threads, threads, gpu_a.address(),
                gpu_b.address(), gpu_product.address(), count);
  driver.synchronize();
  gpu_product.download(product);

  run.elements = count;
  for (unsigned i = 0; i < count; ++i) {
    if (product[i] == a[i] * b[i]) continue;
    if (++run.wrong == 1) run.first_wrong = static_cast<int>(i);
  }
}

}  // namespace doctor::gpu
