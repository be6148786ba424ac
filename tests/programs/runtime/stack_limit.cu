// The limit on the stack takes effect between launches of one kernel, for recursion and for alloca.
#include <cstdio>

__host__ __device__ __noinline__ unsigned descend(int depth, unsigned seed) {
  volatile unsigned frame[60];
  for (int i = 0; i < 60; ++i) frame[i] = seed + i;
  return (depth ? descend(depth - 1, frame[seed % 60] * 5) : 0) * 3 + frame[depth % 60];
}

__global__ void recurse(unsigned* out, int depth) { *out = descend(depth, 1); }

__global__ void reserve(unsigned* out, int words) {
  volatile unsigned* frame = (unsigned*)alloca(4 * words);
  for (int i = 0; i < words; i += 100) frame[i] = i;
  *out = 0;
  for (int i = 0; i < words; i += 100) *out += frame[i];
}

int main() {
  unsigned *device, found[2];
  cudaMalloc(&device, sizeof found);
  for (int kibibytes : {2, 20, 4, 100}) {
    int set = cudaDeviceSetLimit(cudaLimitStackSize, kibibytes << 10), depth = 2 * kibibytes;
    recurse<<<1, 1>>>(device, depth), reserve<<<1, 1>>>(device + 1, 200 * kibibytes);
    int status = cudaMemcpy(found, device, sizeof found, cudaMemcpyDeviceToHost);
    printf("%d KiB: status %d %d, %s, %u\n", kibibytes, set, status, found[0] == descend(depth, 1) ? "right" : "wrong", found[1]);
  }
}
