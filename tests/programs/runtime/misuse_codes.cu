// The codes that careless calls get: copies and fills out of range, wrong frees, unready events and odd arguments.
#include <cstdlib>
#include <cstdio>

#define SAY(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__device__ int table[4];
__global__ void nothing() {}
__global__ void __launch_bounds__(64) bounded() {}

int main() {
  static char host[4096];
  char *device, *pinned, *managed, *other = host;
  cudaMalloc(&device, 1000), cudaMallocHost(&pinned, 1000), cudaMallocManaged(&managed, 1000);

  SAY(cudaMemcpy(device, host, 1001, cudaMemcpyHostToDevice));
  SAY(cudaMemcpy(host, device + 1, 1000, cudaMemcpyDeviceToHost));
  SAY(cudaMemcpy(device, pinned, 1000, cudaMemcpyDeviceToHost));
  SAY(cudaMemcpy(host, device, 8, cudaMemcpyHostToDevice));
  SAY(cudaMemcpy(device, host, 8, cudaMemcpyDeviceToHost));
  SAY(cudaMemcpy(device, device + 8, 8, cudaMemcpyHostToDevice));
  SAY(cudaMemcpy(host, host + 8, 8, cudaMemcpyDeviceToDevice));
  SAY(cudaMemcpy(host, host + 8, 8, cudaMemcpyHostToHost));
  SAY(cudaMemcpy(nullptr, host, 8, cudaMemcpyHostToDevice));
  SAY(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  SAY(cudaMemset(device, 0, 1001));
  SAY(cudaMemset(host, 0, 8));
  SAY(cudaMemset(pinned, 0, 8));
  SAY(cudaMemset(nullptr, 0, 0));
  SAY(cudaMemset2D(device, 8, 0, 16, 2));
  SAY(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
  SAY(cudaMemcpyToSymbol(table, host, 4, 16));
  SAY(cudaMemcpyToSymbol(host, host, 4));

  SAY(cudaMalloc(&other, 0));
  printf("an empty allocation is null: %d\n", other == nullptr);
  SAY(cudaMalloc((void**)nullptr, 8));
  SAY(cudaMallocManaged(&other, 0));
  SAY(cudaMallocHost(&other, 0));
  SAY(cudaFree(device + 8));
  SAY(cudaFree(pinned));
  SAY(cudaFreeHost(device));
  SAY(cudaFreeHost(nullptr));
  SAY(cudaHostUnregister(host));
  SAY(cudaHostRegister(host, sizeof host, 0));
  SAY(cudaHostRegister(host, sizeof host, 0));
  SAY(cudaHostUnregister(host));
  SAY(cudaHostGetDevicePointer((void**)&other, host, 0));
  SAY(cudaFree(managed));
  SAY(cudaFree(managed));

  cudaEvent_t fresh, untimed, timed;
  cudaStream_t stream;
  float milliseconds;
  cudaEventCreate(&fresh), cudaEventCreate(&timed), cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  cudaEventRecord(timed), cudaEventRecord(untimed), cudaDeviceSynchronize();
  SAY(cudaEventQuery(fresh));
  SAY(cudaEventSynchronize(fresh));
  SAY(cudaStreamWaitEvent(0, fresh));
  SAY(cudaEventElapsedTime(&milliseconds, fresh, timed));
  SAY(cudaEventElapsedTime(&milliseconds, timed, untimed));
  SAY(cudaEventRecord(nullptr));
  SAY(cudaEventCreateWithFlags(&fresh, 64));
  SAY(cudaStreamCreateWithFlags(&stream, 64));
  SAY(cudaStreamDestroy(nullptr));

  int value;
  size_t limit;
  cudaFuncAttributes attributes;
  SAY(cudaDeviceGetAttribute(&value, cudaDeviceAttr(9999), 0));
  SAY(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99));
  SAY(cudaDeviceGetLimit(&limit, cudaLimit(77)));
  SAY(cudaFuncGetAttributes(&attributes, (void*)host));
  SAY(cudaLaunchKernel((void*)host, 1, 1, nullptr));
  SAY(cudaLaunchKernel((void*)nothing, dim3(1, 65536), 1, nullptr));
  SAY(cudaLaunchKernel((void*)nothing, 1, dim3(1, 1, 65), nullptr));
  SAY(cudaLaunchKernel((void*)nothing, 1, 1, nullptr, 49153));
  SAY(cudaLaunchKernel((void*)nothing, 1, 1, nullptr, 49152));
  SAY(cudaLaunchKernel((void*)bounded, 1, 65, nullptr));
  SAY(cudaLaunchCooperativeKernel((void*)nothing, 1 << 20, 32, nullptr));
  SAY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, nothing, 0, 0));
  SAY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, nothing, 2048, 0));
  printf("blocks of 2048 threads: %d\n", value);
  SAY(cudaDeviceSynchronize());
}
