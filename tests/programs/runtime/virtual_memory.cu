// nvcc: -lcuda
// Virtual memory: a buffer that grows in place, one block at two addresses, a block that is exported, and misuse.
#include <cuda.h>
#include <unistd.h>
#include <cstdint>
#include <cstdio>

static void show(const char* what, CUresult status) {
  const char* name = "?";
  cuGetErrorName(status, &name);
  printf("%s: %s\n", what, name);
}
#define SHOW(call) show(#call, call)

__global__ void count(int* p, int from) { p[threadIdx.x] = from + threadIdx.x; }
__global__ void through_both(volatile int* one, volatile int* other) {
  one[0] = 1234;
  asm volatile("fence.proxy.alias;" ::: "memory");
  one[1] = other[0] + 1;
}

static int sum(CUdeviceptr at) {
  int words[64] = {}, total = 0;
  cudaError_t status = cudaMemcpy(words, (void*)at, sizeof words, cudaMemcpyDeviceToHost);
  for (int word : words) total += word;
  return status ? -status : total;
}

int main() {
  cudaFree(0);
  CUmemAllocationProp kind = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  size_t grain;
  CUdeviceptr at, odd;
  CUmemGenericAllocationHandle first, second, again;
  SHOW(cuMemGetAllocationGranularity(&grain, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  SHOW(cuMemAddressReserve(&at, 8 * grain, 4 * grain, 0, 0));
  printf("granule %zu, aligned %d\n", grain, at % (4 * grain) == 0);
  SHOW(cuMemAddressReserve(&odd, 1000, 0, 0, 0));
  SHOW(cuMemCreate(&first, 1000, &kind, 0));
  SHOW(cuMemCreate(&first, grain, &kind, 0));
  SHOW(cuMemCreate(&second, grain, &kind, 0));
  SHOW(cuMemMap(at, grain, 0, first, 0));
  SHOW(cuMemMap(at, grain, 0, second, 0));
  SHOW(cuMemMap(at + grain, 2 * grain, 0, second, 0));
  SHOW(cuMemMap(at + grain, grain, 0, second, 0));
  SHOW(cuMemSetAccess(at, 3 * grain, &access, 1));
  SHOW(cuMemSetAccess(at, 2 * grain, &access, 1));
  unsigned long long flags = 0;
  SHOW(cuMemGetAccess(&flags, &kind.location, at + grain));
  cudaPointerAttributes attributes;
  cudaPointerGetAttributes(&attributes, (void*)(at + grain + 8));
  printf("access %llu, type %d, device %d\n", flags, attributes.type, attributes.device);

  CUdeviceptr seam = at + grain - 128;
  count<<<1, 64>>>((int*)seam, 10);
  printf("across the seam: %d\n", sum(seam));
  SHOW(cuMemsetD32(seam, 3, 64));
  printf("filled: %d\n", sum(seam));

  CUdeviceptr twin = at + 4 * grain;
  SHOW(cuMemMap(twin, grain, 0, first, 0));
  SHOW(cuMemSetAccess(twin, grain, &access, 1));
  count<<<1, 64>>>((int*)at, 100);
  printf("at its other address: %d\n", sum(twin));
  through_both<<<1, 1>>>((int*)at, (int*)twin);
  printf("within one kernel: %d\n", sum(twin));
  SHOW(cuMemRetainAllocationHandle(&again, (void*)(twin + 16)));
  printf("the same handle: %d\n", again == first);
  SHOW(cuMemRelease(again));
  SHOW(cuMemRelease(first));
  SHOW(cuMemUnmap(at, grain));
  printf("it outlives its handle: %d\n", sum(twin));
  SHOW(cuMemMap(at, grain, 0, second, 0));
  SHOW(cuMemSetAccess(at, grain, &access, 1));
  count<<<1, 64>>>((int*)(at + grain), 1000);
  printf("another block in its place: %d\n", sum(at));
  SHOW(cuMemAddressFree(at, 8 * grain));

  int file = -1;
  CUmemGenericAllocationHandle exportable, imported;
  SHOW(cuMemExportToShareableHandle(&file, second, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
  kind.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  SHOW(cuMemCreate(&exportable, grain, &kind, 0));
  SHOW(cuMemExportToShareableHandle(&file, exportable, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
  SHOW(cuMemImportFromShareableHandle(&imported, (void*)(uintptr_t)file, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR));
  close(file);
  SHOW(cuMemMap(at + 2 * grain, grain, 0, exportable, 0));
  SHOW(cuMemMap(at + 3 * grain, grain, 0, imported, 0));
  SHOW(cuMemSetAccess(at + 2 * grain, 2 * grain, &access, 1));
  count<<<1, 64>>>((int*)(at + 2 * grain), 5);
  printf("imported: %d\n", sum(at + 3 * grain));

  SHOW(cuMemUnmap(at, 5 * grain));
  for (auto block : {second, exportable, imported}) SHOW(cuMemRelease(block));
  SHOW(cuMemAddressFree(at, 4 * grain));
  SHOW(cuMemAddressFree(at, 8 * grain));
}
