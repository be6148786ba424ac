// Device malloc and free: every lane at once, blocks that outlive a kernel, reuse of a small heap, and exhaustion.
#include <cstdio>
#include <cstdlib>

#define CHECK(call) \
  do { if (cudaError_t e_ = (call)) { printf("line %d: %s\n", __LINE__, cudaGetErrorName(e_)); exit(1); } } while (0)

constexpr int kThreads = 192;
constexpr size_t kMiB = 1 << 20;
__device__ unsigned* blocks[kThreads];
__device__ unsigned damaged, refused, misaligned;

__device__ unsigned words(unsigned thread, unsigned round) { return 1 + (thread * 2654435761u + round * 40503u) % (thread % 8 ? 60 : 9000); }

// Each round frees a block that another thread made in the round before.
__global__ void churn(unsigned round) {
  unsigned slot = (blockIdx.x * blockDim.x + threadIdx.x + 37 * round) % kThreads;
  if (unsigned* old = blocks[slot]) {
    for (unsigned n = words(slot, round - 1), i = (n - 1) % 4; i < n; i += 4 + n / 16 * 4) damaged += old[i] != slot + i;
    free(old);
  }
  unsigned n = words(slot, round), *block = (unsigned*)malloc(4 * n);
  if (!block) atomicAdd(&refused, 1);
  if ((size_t)block % 16) atomicAdd(&misaligned, 1);
  for (unsigned i = (n - 1) % 4; block && i < n; i += 4 + n / 16 * 4) block[i] = slot + i;
  blocks[slot] = block;
}
__global__ void release() { free(blocks[threadIdx.x]), free(nullptr); }
__global__ void large(size_t bytes, int times) {
  int given = 0;
  for (int i = 0; i < times; i++) {
    volatile char* block = (char*)malloc(bytes);
    if (block) block[0] = block[bytes - 1] = 1, given += block[0];
    free((void*)block);
  }
  printf("%llu bytes: %d of %d\n", (unsigned long long)bytes, given, times);
}
__global__ void summary() { printf("damaged %u, refused %u, misaligned %u\n", damaged, refused, misaligned); }

int main() {
  size_t limit;
  CHECK(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
  printf("default heap %zu MiB\n", limit / kMiB);
  CHECK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 * kMiB));
  CHECK(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
  printf("heap %zu MiB\n", limit / kMiB);
  for (unsigned round = 0; round < 100; round++) churn<<<3, kThreads / 3>>>(round);
  release<<<1, kThreads>>>();
  summary<<<1, 1>>>();
  large<<<1, 1>>>(3 * kMiB + 5, 14);
  large<<<1, 1>>>(10 * kMiB, 4);
  large<<<1, 1>>>(64 * kMiB, 1);
  CHECK(cudaDeviceSynchronize());
}
