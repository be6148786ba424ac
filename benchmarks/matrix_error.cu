// How far a tensor-core product of halves lies from the true one: for integers from -8 to 8, and for normal deviates.
#include <cuda_fp16.h>
#include <mma.h>

#include <cmath>
#include <cstdio>
#include <random>

using namespace nvcuda::wmma;
constexpr int kTiles = 64, kDepth = 256, kFactor = 16 * kDepth;

__global__ void multiply(const half* a, const half* b, float* c) {
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(sums, 0);
  for (int k = 0; k < kDepth; k += 16) {
    load_matrix_sync(left, a + blockIdx.x * kFactor + k, kDepth);
    load_matrix_sync(right, b + blockIdx.x * kFactor + k, kDepth);
    mma_sync(sums, left, right, sums);
  }
  store_matrix_sync(c + blockIdx.x * 256, sums, 16, mem_row_major);
}

int main() {
  half *a, *b;
  float* c;
  cudaMallocManaged(&a, 4 * kTiles * kFactor), cudaMallocManaged(&c, 4 * kTiles * 256), b = a + kTiles * kFactor;
  std::mt19937 random;
  std::normal_distribution<float> normal;
  for (bool integers : {true, false}) {
    for (int i = 0; i < 2 * kTiles * kFactor; i++) a[i] = integers ? float(random() % 17) - 8 : normal(random);
    multiply<<<kTiles, 32>>>(a, b, c);
    if (cudaDeviceSynchronize()) return 1;
    double inexact = 0, worst = 0, squares = 0;
    for (int i = 0; i < kTiles * 256; i++) {
      const half *row = a + i / 16 * kDepth, *column = b + (i / 256 * 16 + i % 16) * kDepth;
      double sum = 0;
      for (int k = 0; k < kDepth; k++) sum += double(float(row[k])) * float(column[k]);
      double error = std::abs(c[i] - sum);
      inexact += error != 0, worst = std::max(worst, error), squares += error * error;
    }
    printf("%s: %.0f%% inexact, root mean square error %.1e, largest %.1e\n", integers ? "integers" : "deviates",
           100 * inexact / (kTiles * 256), std::sqrt(squares / (kTiles * 256)), worst);
  }
}
