// A kernel that waits for a number of cycles takes as long as the reported clock rate says.
#include <cstdio>

__device__ long long nanoseconds() {
  long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void wait(long long cycles, long long* taken) {
  long long start = nanoseconds(), first = clock64();
  while (clock64() - first < cycles) {}
  taken[0] = clock64() - first, taken[1] = nanoseconds() - start;
}

int main() {
  int kilohertz;
  long long *device, taken[2];
  cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0);
  cudaMalloc(&device, sizeof taken);
  wait<<<1, 1>>>(200LL * kilohertz, device);
  int status = cudaMemcpy(taken, device, sizeof taken, cudaMemcpyDeviceToHost);
  double ratio = 1e6 * taken[0] / taken[1] / kilohertz;
  // A GPU that is idle or hot runs below its rate.
  printf("status %d, the clock %s\n", status, ratio > 0.7 && ratio < 1.1 ? "agrees" : "disagrees");
}
