// Misuse of surfaces and of the heap, each in a process of its own, and the error that it gives.
// faults: yes
#include <cstdio>
#include <cstdlib>
#include <sys/wait.h>
#include <unistd.h>

__global__ void load(cudaSurfaceObject_t surface, int x, int y, int* out) { *out = surf2Dread<int>(surface, x, y); }
__global__ void store(cudaSurfaceObject_t surface, int x) { surf2Dwrite(7, surface, x, 0, cudaBoundaryModeZero); }
__global__ void release(int times) {
  void* volatile block = malloc(10);
  for (int i = 0; i < times; i++) free(block);
}

static cudaError_t attempt(int which) {
  cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaResourceDesc resource = {};
  cudaSurfaceObject_t surface;
  int* out;
  cudaMalloc(&out, sizeof *out);
  cudaMallocArray(&resource.res.array.array, &format, 5, 3, cudaArraySurfaceLoadStore);
  cudaCreateSurfaceObject(&surface, &resource);
  if (which == 0) load<<<1, 1>>>(surface, 16, 2, out);
  if (which == 1) load<<<1, 1>>>(surface, 20, 2, out);
  if (which == 2) load<<<1, 1>>>(surface, 0, -1, out);
  if (which == 3) store<<<1, 1>>>(surface, 6);
  if (which >= 4) release<<<1, 1>>>(which == 4 ? 2 : 1);
  cudaError_t status = cudaDeviceSynchronize();
  return which == 5 ? cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20) : status;
}

int main() {
  const char* names[] = {"last texel", "past the row", "above the first row", "misaligned", "freed twice", "heap resized after use"};
  for (int which = 0; which < 6; which++) {
    if (fork() == 0) return printf("%s: %s\n", names[which], cudaGetErrorName(attempt(which))), 0;
    wait(nullptr);
  }
}
