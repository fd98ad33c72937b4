// The tensor cores of any GPU since Volta: bf16 from Ampere on, and fp16 before.
#include <mma.h>

#include "common.cuh"

using namespace nvcuda::wmma;
#if __CUDA_ARCH__ >= 800
using Element = __nv_bfloat16;
#else
using Element = __half;
#endif

constexpr unsigned side = 16;
constexpr unsigned tile = side * side;

// Rounds add and subtract the product in turn, so the sums stay small and an error is not rounded
// away.
extern "C" __global__ void __launch_bounds__(kernel_threads)
    tensor(BlockResult* results, unsigned rounds, unsigned faulty_block) {
  __shared__ __align__(32) Element plus[tile], minus[tile], right[tiles_per_warp * tile];
  __shared__ __align__(32) float products[kernel_threads / 32][tile];
  plus[threadIdx.x] = Element(random_value(threadIdx.x));
  minus[threadIdx.x] = Element(-random_value(threadIdx.x));
  for (unsigned i = threadIdx.x; i < tiles_per_warp * tile; i += kernel_threads)
    right[i] = Element(random_value(tile + i));
  __syncthreads();

  fragment<matrix_a, side, side, side, Element, row_major> a_plus, a_minus;
  fragment<matrix_b, side, side, side, Element, col_major> b[tiles_per_warp];
  fragment<accumulator, side, side, side, float> sum[tiles_per_warp];
  load_matrix_sync(a_plus, plus, side);
  load_matrix_sync(a_minus, minus, side);
  for (unsigned t = 0; t < tiles_per_warp; ++t) {
    load_matrix_sync(b[t], right + t * tile, side);
    fill_fragment(sum[t], 0.0F);
  }
  if (blockIdx.x == faulty_block && threadIdx.x == 0) sum[0].x[0] = 0x1p-8F;
  for (unsigned t = 0; t < tiles_per_warp; ++t) mma_sync(sum[t], a_plus, b[t], sum[t]);
#pragma unroll 1
  for (unsigned round = 1; round < rounds; round += 2) {
    for (unsigned t = 0; t < tiles_per_warp; ++t) mma_sync(sum[t], a_minus, b[t], sum[t]);
    for (unsigned t = 0; t < tiles_per_warp; ++t) mma_sync(sum[t], a_plus, b[t], sum[t]);
  }

  unsigned hash = 0;
  unsigned mismatches = 0;
  float* product = products[threadIdx.x / 32];
#pragma unroll
  for (unsigned t = 0; t < tiles_per_warp; ++t) {
    store_matrix_sync(product, sum[t], side, mem_row_major);
    __syncwarp();
#pragma unroll 1
    for (unsigned i = threadIdx.x % 32; i < tile; i += 32) {
      hash = fold(hash, __float_as_uint(product[i]));
      if (rounds != 1) continue;
      float expected = 0;
#pragma unroll 1
      for (unsigned k = 0; k < side; ++k)
        expected += float(plus[i / side * side + k]) * float(right[t * tile + i % side * side + k]);
      mismatches += fabsf(product[i] - expected) < 1e-3F ? 0 : 1;
    }
    __syncwarp();
  }
  report(results, hash, mismatches);
}
