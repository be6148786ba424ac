// Control flow with over a hundred edges past one point: a switch, early exits, and shuffles whose partners may be elsewhere.
#include <cstdio>
#include <initializer_list>

constexpr int THREADS = 96;

#define TEN(STEP, N) STEP(N##0) STEP(N##1) STEP(N##2) STEP(N##3) STEP(N##4) STEP(N##5) STEP(N##6) STEP(N##7) STEP(N##8) STEP(N##9)
#define FORTY(STEP) TEN(STEP, 1) TEN(STEP, 2) TEN(STEP, 3) TEN(STEP, 4)
#define MANY(STEP) FORTY(STEP) TEN(STEP, 5) TEN(STEP, 6) TEN(STEP, 7) TEN(STEP, 8) TEN(STEP, 9) TEN(STEP, 10) TEN(STEP, 11) TEN(STEP, 12)

__global__ void wide_switch(unsigned *out) {
  unsigned v = threadIdx.x * 2654435761u, extra = 1;
#pragma unroll 1
  for (int round = 0; round < 20; round++) {
    switch (v >> 9 & 127) {
#define CASE(N) \
  case N: \
    v = v * (2 * N + 1) + (v >> N % 20); \
    if (N % 7 == 0) extra += v; \
    if (N % 41 == 0) goto done; \
    if (N % 3) break;
      MANY(CASE)
      default: v = v * 69069 + round;
    }
  }
done:
  out[threadIdx.x] = v ^ __shfl_xor_sync(~0u, extra, 1);
}

__global__ void early_exits(unsigned *out) {
  unsigned v = threadIdx.x * 40503;
#define LEAVE(N) \
  v = v * 69069 + N; \
  if (v >> 20 < N / 2) { \
    for (unsigned left = v & 3; left < 4; left++) atomicAdd(out + threadIdx.x, v * N); \
    return; \
  }
  MANY(LEAVE)
  out[threadIdx.x] = v;
}

__global__ void partners_apart(unsigned *out) {
  unsigned v = threadIdx.x * 2654435761u;
#define EXCHANGE(N) \
  if (v >> N % 29 & 1) v += __shfl_xor_sync(~0u, v, N % 31 + 1); \
  else v = v * 33 ^ __shfl_xor_sync(~0u, v + N, N % 31 + 1);
  FORTY(EXCHANGE)
  out[threadIdx.x] = v;
}

int main() {
  unsigned *out;
  cudaMallocManaged(&out, THREADS * sizeof *out);
  for (auto kernel : {wide_switch, early_exits, partners_apart}) {
    cudaMemset(out, 0, THREADS * sizeof *out);
    kernel<<<1, THREADS>>>(out);
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
    for (int n = 0; n < THREADS; n++) printf("%08x%c", out[n], n % 12 == 11 ? '\n' : ' ');
  }
}
