// Hopper's tensor cores reach their full rate only through wgmma. Each warpgroup multiplies 64 x 64
// by 64 x 256.
#include <cuda_bf16.h>

#include "common.cuh"

constexpr unsigned rows = 64;
constexpr unsigned columns = 256;
constexpr unsigned depth = 64;
constexpr unsigned accumulators = rows * columns / 128;

// clang-format off
#define DOCTOR_ACCUMULATOR_NAMES \
  "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, " \
  "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, " \
  "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, " \
  "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, " \
  "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, " \
  "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, " \
  "%96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, " \
  "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"
// clang-format on
#define DOCTOR_4(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define DOCTOR_16(i) DOCTOR_4(i), DOCTOR_4(i + 4), DOCTOR_4(i + 8), DOCTOR_4(i + 12)
#define DOCTOR_64(i) DOCTOR_16(i), DOCTOR_16(i + 16), DOCTOR_16(i + 32), DOCTOR_16(i + 48)

// A row is 128 bytes, and its eight 16-byte pieces are permuted by the row's number: the 128-byte
// swizzle.
__device__ inline unsigned place(unsigned row, unsigned k) {
  return row * depth + (k ^ (row % 8 * 8));
}

__device__ inline unsigned long long descriptor(const void* matrix) {
  constexpr unsigned long long eight_rows = 8 * depth * sizeof(__nv_bfloat16) / 16;
  constexpr unsigned long long swizzle_128 = 1ULL << 62;
  return (__cvta_generic_to_shared(matrix) & 0x3FFFF) / 16 | 1ULL << 16 | eight_rows << 32 |
         swizzle_128;
}

template <int Sign>
__device__ inline void accumulate(float (&d)[accumulators], unsigned long long a,
                                  unsigned long long b) {
#pragma unroll
  for (unsigned step = 0; step < depth / 16; ++step) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 {" DOCTOR_ACCUMULATOR_NAMES
                 "}, %128, %129, 1, %130, 1, 0, 0;"
                 : DOCTOR_64(0), DOCTOR_64(64)
                 : "l"(a + 2 * step), "l"(b + 2 * step), "n"(Sign));
  }
}

// Rounds add and subtract the product in turn, so the sums stay small and an error is not rounded
// away.
extern "C" __global__ void __launch_bounds__(kernel_threads, 1)
    tensor(BlockResult* results, unsigned rounds, unsigned faulty_block) {
  __shared__ __align__(1024) __nv_bfloat16 matrices[(rows + columns) * depth];
  for (unsigned i = threadIdx.x; i < (rows + columns) * depth; i += kernel_threads)
    matrices[i] = __float2bfloat16(random_value(i));
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  const __nv_bfloat16* right = matrices + rows * depth;
  const unsigned long long a = descriptor(matrices);
  const unsigned long long b = descriptor(right);

  float d[accumulators] = {blockIdx.x == faulty_block && threadIdx.x == 0 ? 0x1p-8F : 0.0F};
  asm volatile("wgmma.fence.sync.aligned;" : DOCTOR_64(0), DOCTOR_64(64)::"memory");
  accumulate<1>(d, a, b);
  asm volatile("wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0;"
               : DOCTOR_64(0), DOCTOR_64(64)::"memory");
#pragma unroll 1
  for (unsigned round = 1; round < rounds; round += 2) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    accumulate<-1>(d, a, b);
    accumulate<1>(d, a, b);
    asm volatile("wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0;"
                 : DOCTOR_64(0), DOCTOR_64(64)::"memory");
  }

  // Indexed at run time below, which the accumulators' registers must not be.
  float product[accumulators];
#pragma unroll
  for (unsigned i = 0; i < accumulators; ++i) product[i] = d[i];
  unsigned hash = 0;
  unsigned mismatches = 0;
#pragma unroll 1
  for (unsigned i = 0; i < accumulators; ++i) {
    hash = fold(hash, __float_as_uint(product[i]));
    if (rounds != 1) continue;
    const unsigned row = threadIdx.x % 128 / 32 * 16 + threadIdx.x % 32 / 4 + i / 2 % 2 * 8;
    const unsigned column = i / 4 * 8 + threadIdx.x % 4 * 2 + i % 2;
    float expected = 0;
#pragma unroll 1
    for (unsigned k = 0; k < depth; ++k)
      expected += float(matrices[place(row, k)]) * float(right[place(column, k)]);
    mismatches += fabsf(product[i] - expected) < 1e-3F ? 0 : 1;
  }
  report(results, hash, mismatches);
}
