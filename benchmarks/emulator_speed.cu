// One loop of dependent integer and float arithmetic, timed on the device and on the host.
#include <chrono>
#include <cstdio>

constexpr int kThreads = 4096, kRounds = 50000;

__host__ __device__ unsigned churn(unsigned state) {
  float level = 1;
  for (int round = 0; round < kRounds; ++round) {
    state = state * 1664525 + 1013904223;
    state ^= state >> 13;
    level = (level + float(int(state >> 8))) * 0.5f;
  }
  return state + unsigned(level);
}

__global__ void churn_all(unsigned* out) {
  unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  out[thread] = churn(thread);
}

template <class Work> double seconds(Work work) {
  auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int main() {
  unsigned *out, wrong = 0;
  cudaMallocManaged(&out, kThreads * sizeof *out);
  // The first launch translates the kernel.
  churn_all<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  double device = seconds([&] { churn_all<<<kThreads / 128, 128>>>(out), cudaDeviceSynchronize(); });
  double host = seconds([&] {
    for (unsigned thread = 0; thread < kThreads; ++thread) wrong += out[thread] != churn(thread);
  });
  printf("%f %f\n", device, host);
  return wrong != 0;
}
