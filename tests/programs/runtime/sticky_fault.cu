// After a kernel faults, which calls go on failing, and how often the last error tells of it.
// faults: yes
#include <cstdio>

#define SAY(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__global__ void store(int* where) { *where = 1; }

int main() {
  int *device, host, count;
  cudaStream_t stream;
  cudaEvent_t event;
  cudaDeviceProp properties;
  cudaMalloc(&device, 4), cudaStreamCreate(&stream), cudaEventCreate(&event);
  store<<<1, 1>>>(nullptr);
  SAY(cudaGetLastError());
  SAY(cudaDeviceSynchronize());
  SAY(cudaPeekAtLastError());
  SAY(cudaGetLastError());
  SAY(cudaGetLastError());
  SAY(cudaPeekAtLastError());
  SAY(cudaMemcpy(&host, device, 4, cudaMemcpyDeviceToHost));
  SAY(cudaMemset(device, 0, 4));
  SAY(cudaMalloc(&device, 4));
  SAY(cudaStreamQuery(stream));
  SAY(cudaEventRecord(event));
  SAY(cudaGetDevice(&count));
  SAY(cudaGetDeviceCount(&count));
  SAY(cudaGetDeviceProperties(&properties, 0));
  SAY(cudaSetDevice(0));
  SAY(cudaGetLastError());
  store<<<1, 1>>>(device);
  SAY(cudaGetLastError());
  SAY(cudaEventDestroy(event));
  SAY(cudaStreamDestroy(stream));
  SAY(cudaFree(nullptr));
  SAY(cudaDeviceReset());
}
