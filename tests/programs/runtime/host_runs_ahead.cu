// The host goes on while a kernel waits for it; callbacks, pools and graph allocations keep their order.
#include <cstdint>
#include <cstdio>

#define SAY(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__global__ void wait_for_host(volatile int* flags) {
  while (flags[0] == 0) {}
  flags[1] = flags[0] + 1;
}
__global__ void triple(int* to, const int* from) { *to = *from * 3; }

static void on_arrival(cudaStream_t, cudaError_t status, void* flags) {
  printf("callback: %s, flag %d\n", cudaGetErrorName(status), ((int*)flags)[1]);
}

int main() {
  int *flags, *scratch;
  cudaStream_t stream;
  cudaEvent_t done;
  cudaHostAlloc(&flags, 16, cudaHostAllocMapped);
  flags[0] = flags[1] = 0;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaEventCreate(&done);
  wait_for_host<<<1, 1, 0, stream>>>(flags);
  cudaEventRecord(done, stream);
  SAY(cudaStreamQuery(stream));
  SAY(cudaEventQuery(done));
  SAY(cudaGetLastError());
  *(volatile int*)flags = 6;
  cudaStreamAddCallback(stream, on_arrival, flags, 0);
  cudaError_t drained = cudaStreamSynchronize(stream);
  SAY(drained);

  cudaMemPool_t pool;
  cudaMemPoolProps properties = {};
  uint64_t used;
  properties.allocType = cudaMemAllocationTypePinned, properties.location.type = cudaMemLocationTypeDevice;
  SAY(cudaMemPoolCreate(&pool, &properties));
  for (int round = 0; round < 3; round++) {
    cudaMallocFromPoolAsync(&scratch, 4096, pool, stream);
    triple<<<1, 1, 0, stream>>>(scratch, flags + 1);
    cudaMemcpyAsync(flags + 1, scratch, 4, cudaMemcpyDeviceToHost, stream);
    if (round < 2) cudaFreeAsync(scratch, stream);
  }
  cudaStreamSynchronize(stream), cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used);
  printf("value %d, bytes in use %lu\n", flags[1], used);
  SAY(cudaFree(scratch));
  SAY(cudaMemPoolDestroy(pool));

  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&scratch, 4, stream);
  triple<<<1, 1, 0, stream>>>(scratch, flags + 1);
  cudaStreamEndCapture(stream, &graph), cudaGraphInstantiate(&executable, graph);
  for (int round = 0; round < 2; round++) {
    cudaGraphLaunch(executable, stream);
    cudaMemcpyAsync(flags + 1, scratch, 4, cudaMemcpyDeviceToHost, stream);
    SAY(cudaFreeAsync(scratch, stream));
  }
  cudaStreamSynchronize(stream);
  printf("value %d\n", flags[1]);
}
