// A pool keeps freed memory across a wait only if its release threshold allows that.
#include <cstdint>
#include <cstdio>

static void report(const char* when, cudaMemPool_t pool) {
  uint64_t used, reserved;
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used);
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &reserved);
  printf("%s: %llu MiB used, 64 MiB reserved: %d\n", when, (unsigned long long)used >> 20, reserved >= 64 << 20);
}

int main() {
  cudaMemPool_t pool;
  cudaDeviceGetDefaultMemPool(&pool, 0);
  for (uint64_t threshold : {uint64_t(0), uint64_t(1) << 20, UINT64_MAX}) {
    void* block;
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold);
    cudaMallocAsync(&block, 64 << 20, 0);
    report("allocated", pool);
    cudaFreeAsync(block, 0);
    cudaDeviceSynchronize();
    report("freed", pool);
  }
  cudaMemPoolTrimTo(pool, 0);
  report("trimmed", pool);
  printf("%s\n", cudaGetErrorName(cudaGetLastError()));
}
