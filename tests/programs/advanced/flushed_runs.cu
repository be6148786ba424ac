// Runs of products that flush, whose results lie about the smallest normal number in some warps and nowhere near it in others.
#include <cstdio>

constexpr int THREADS = 256, ROUNDS = 6, WORDS = 24;

__device__ float fma_ftz(float a, float b, float c) {
  asm("fma.rn.ftz.f32 %0, %1, %2, %0;" : "+f"(c) : "f"(a), "f"(b));
  return c;
}

__device__ float mul_ftz(float a, float b) {
  asm("mul.rn.ftz.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}

__device__ unsigned fold(unsigned hash, float x) { return (hash ^ hash >> 15) * 0x2c1b3c6d + __float_as_uint(x); }

// With KEEPS, one addition must keep its denormals, so that the kernel as a whole cannot flush.
template <bool KEEPS> __device__ void finish(unsigned *out, unsigned hash, const float *in) {
  out[threadIdx.x] = KEEPS ? fold(hash, __fadd_rn(in[0], in[1])) : hash;
}

template <bool KEEPS> __global__ void outer_products(unsigned *out, const float *in) {
  unsigned hash = 0;
#pragma unroll 1
  for (int round = 0; round < ROUNDS; round++) {
    const float *own = in + (round * THREADS + threadIdx.x) * WORDS;
    float sums[4][4];
    for (int n = 0; n < 16; n++) sums[n / 4][n % 4] = own[16 + n % 8];
    for (int step = 0; step < 16; step += 8)
      for (int n = 0; n < 16; n++) sums[n / 4][n % 4] = fma_ftz(own[step + n / 4], own[step + 4 + n % 4], sums[n / 4][n % 4]);
    for (int n = 0; n < 16; n++) hash = fold(hash, sums[n / 4][n % 4]);
  }
  finish<KEEPS>(out, hash, in);
}

template <bool KEEPS> __global__ void chains(unsigned *out, const float *in) {
  unsigned hash = 0;
#pragma unroll 1
  for (int round = threadIdx.x % 3; round < ROUNDS; round++) {
    const float *own = in + (round * THREADS + threadIdx.x) * WORDS;
    // What went wrong near zero is scaled up, and no longer looks it.
    for (int n = 0; n < 4; n++) {
      hash = fold(hash, mul_ftz(mul_ftz(own[n], own[4 + n]), 0x1p100f));
      hash = fold(hash, fma_ftz(-fma_ftz(own[8 + n], own[12 + n], own[16 + n]), 0x1p126f, 3.0f));
    }
  }
  finish<KEEPS>(out, hash, in);
}

unsigned next() {
  static unsigned long long state = 1;
  return (state = state * 6364136223846793005 + 1442695040888963407) >> 33;
}

// Factors a few steps from a power of two. Products of those near 2^-63 lie about the smallest normal number.
unsigned factor(int warp, int lane) {
  const int exponents[] = {0, -63, -26, -27, -50, -51, -75};
  const int exponent = warp == 7 ? (lane == 9 ? -63 : 0) : exponents[warp];
  return next() % 16 == 0 ? next() % 2 * (warp == 1) : (next() << 31) + ((127 + exponent) << 23) + next() % 7 - 3;
}

// Addends that cancel most of such a product, or that it moves just below the smallest normal number.
unsigned addend(int warp) {
  const int exponents[] = {0, -126, -52, -54, -100, -102, -126, -126};
  return next() % 2 && warp % 6 == 1 ? 0 : (next() << 31) + ((127 + exponents[warp]) << 23) + next() % 3;
}

int main() {
  unsigned *out, *in;
  cudaMallocManaged(&out, THREADS * sizeof *out);
  cudaMallocManaged(&in, ROUNDS * THREADS * WORDS * sizeof *in);
  for (int n = 0; n < ROUNDS * THREADS * WORDS; n++) {
    const int thread = n / WORDS % THREADS;
    in[n] = n % WORDS < 16 ? factor(thread / 32, thread % 32) : addend(thread / 32);
  }
  for (auto kernel : {outer_products<false>, outer_products<true>, chains<false>, chains<true>}) {
    kernel<<<1, THREADS>>>(out, reinterpret_cast<float *>(in));
    printf("%s", cudaGetErrorName(cudaDeviceSynchronize()));
    for (int warp = 0; warp < THREADS / 32; warp++) {
      unsigned hash = 0;
      for (int lane = 0; lane < 32; lane++) hash = (hash ^ hash >> 15) * 0x2c1b3c6d + out[warp * 32 + lane];
      printf(" %08x", hash);
    }
    puts("");
  }
}
