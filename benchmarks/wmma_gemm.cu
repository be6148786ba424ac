// A half-precision GEMM on tensor cores, with sums in single precision. A block has 64 by 64 of C, and each of its four
// warps a quarter of that. Built as HIP it uses RDNA3's WMMA directly, as one would write it for that GPU.
#include <cmath>
#include <cstdio>
#include <cuda_fp16.h>
#ifndef __HIP__
#include <mma.h>
#endif

constexpr int N = 128, K = 512, STEP = 32, PITCH = STEP + 8;

// A is by rows, B by columns and C by rows.
__global__ void gemm(const __half *a, const __half *b, float *c, int depth) {
  __shared__ __attribute__((aligned(32))) __half rows[64][PITCH], columns[64][PITCH];
  const int top = threadIdx.x / 64 * 32, left = threadIdx.x / 32 % 2 * 32;
  c += (blockIdx.y * 64 + top) * N + blockIdx.x * 64 + left;
#ifdef __HIP__
  using Row = _Float16 __attribute__((ext_vector_type(16), aligned(16)));
  using Sums = float __attribute__((ext_vector_type(8)));
  const int own = threadIdx.x % 16, odd = threadIdx.x / 16 % 2;
  Sums sums[4] = {};
#else
  using namespace nvcuda::wmma;
  fragment<accumulator, 16, 16, 16, float> sums[4];
  for (auto &sum : sums) fill_fragment(sum, 0);
#endif
  for (int start = 0; start < depth; start += STEP) {
    for (int half = 0; half < 2; half++) {
      const int line = 32 * half + threadIdx.x / 4, k = threadIdx.x % 4 * 8;
      *(uint4 *)&rows[line][k] = *(const uint4 *)&a[(blockIdx.y * 64 + line) * depth + start + k];
      *(uint4 *)&columns[line][k] = *(const uint4 *)&b[(blockIdx.x * 64 + line) * depth + start + k];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < STEP; k += 16) {
#ifdef __HIP__
      Row x[2], y[2];
      for (int i = 0; i < 2; i++) {
        x[i] = *(const Row *)&rows[top + 16 * i + own][k];
        y[i] = *(const Row *)&columns[left + 16 * i + own][k];
      }
      for (int i = 0; i < 4; i++) sums[i] = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(x[i / 2], y[i % 2], sums[i]);
#else
      fragment<matrix_a, 16, 16, 16, __half, row_major> x[2];
      fragment<matrix_b, 16, 16, 16, __half, col_major> y[2];
      for (int i = 0; i < 2; i++) {
        load_matrix_sync(x[i], &rows[top + 16 * i][k], PITCH);
        load_matrix_sync(y[i], &columns[left + 16 * i][k], PITCH);
      }
      for (int i = 0; i < 4; i++) mma_sync(sums[i], x[i / 2], y[i % 2], sums[i]);
#endif
    }
    __syncthreads();
  }
  for (int i = 0; i < 4; i++) {
    float *tile = c + i / 2 * 16 * N + i % 2 * 16;
#ifdef __HIP__
    for (int r = 0; r < 8; r++) tile[(2 * r + odd) * N + own] = sums[i][r];
#else
    store_matrix_sync(tile, sums[i], N, mem_row_major);
#endif
  }
}

int main() {
  __half *a, *b;
  float *c;
  cudaMallocManaged(&a, N * K * sizeof *a);
  cudaMallocManaged(&b, N * K * sizeof *b);
  cudaMallocManaged(&c, N * N * sizeof *c);
  // Small integers, whose sums even RDNA3's matrix unit gets nearly right.
  for (int i = 0; i < N * K; i++) a[i] = __float2half(i * 7 % 13 - 6), b[i] = __float2half(i * 5 % 11 - 5);
  gemm<<<dim3(N / 64, N / 64), 128>>>(a, b, c, K);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  int wrong = 0;
  for (int i = 0; i < N * N; i++) {
    float sum = 0;
    for (int k = 0; k < K; k++) sum += __half2float(a[i / N * K + k]) * __half2float(b[i % N * K + k]);
    wrong += sum != rintf(c[i]);
  }
  printf("%d wrong\n", wrong);
  return wrong != 0;
}
