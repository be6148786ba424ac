// The calls whose parameters or structures later releases changed under the same names.
#include <cuda.h>
#include <cstdio>
#include <cstring>

#define SHOW(call) (printf("%s: %s\n", #call, cudaGetErrorName(call)), cudaGetLastError())

// Nothing may be written past the end of an old structure, and nothing read from there.
template <class T> struct Fenced {
  T value;
  unsigned char fence[512];
  Fenced() { memset(&value, 0, sizeof value), memset(fence, 0xa5, sizeof fence); }
  int intact() const {
    for (unsigned char byte : fence)
      if (byte != 0xa5) return 0;
    return 1;
  }
};

__global__ void add(int* sum, int by) { *sum += by; }
__global__ void look(int* out, cudaTextureObject_t object) { *out = tex1Dfetch<int>(object, 0) + 1000; }

static cudaGraph_t capture(cudaStream_t stream, int* sum, int by, int launches) {
  cudaGraph_t graph;
  cudaStreamCaptureStatus status;
  unsigned long long id;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int i = 0; i < launches; i++) add<<<1, 1, 0, stream>>>(sum, by);
  SHOW(cudaStreamGetCaptureInfo(stream, &status, &id));
  printf("status %d\n", status);
  return cudaStreamEndCapture(stream, &graph), graph;
}

int main() {
  int version = 0, *sum;
  cudaRuntimeGetVersion(&version), printf("version %d\n", version);
  Fenced<cudaDeviceProp> properties;
  SHOW(cudaGetDeviceProperties(&properties.value, 0));
  printf("%d %d %d %d\n", properties.intact(), properties.value.warpSize, properties.value.maxGridSize[1], properties.value.managedMemory);
  Fenced<cudaFuncAttributes> attributes;
  SHOW(cudaFuncGetAttributes(&attributes.value, add));
  printf("%d %d\n", attributes.intact(), attributes.value.maxThreadsPerBlock);
  cudaMallocManaged(&sum, 512), *sum = 0;
  Fenced<cudaPointerAttributes> pointer;
  SHOW(cudaPointerGetAttributes(&pointer.value, sum));
  printf("%d %d\n", pointer.intact(), pointer.value.type);
  SHOW(cudaMemAdvise(sum, 4, cudaMemAdviseSetReadMostly, 0));
  SHOW(cudaMemPrefetchAsync(sum, 4, 0));
  add<<<1, 2048>>>(sum, 1);
  SHOW(cudaGetLastError());

  cudaStream_t stream;
  cudaGraphExec_t executable;
  cudaGraphNode_t failed = nullptr;
  cudaGraphExecUpdateResult result;
  char log[64] = "";
  cudaStreamCreate(&stream);
  SHOW(cudaGraphInstantiate(&executable, capture(stream, sum, 3, 2), &failed, log, sizeof log));
  cudaGraphLaunch(executable, stream);
  SHOW(cudaGraphExecUpdate(executable, capture(stream, sum, 50, 2), &failed, &result));
  cudaGraphLaunch(executable, stream), cudaDeviceSynchronize(), printf("result %d, sum %d\n", result, *sum);
  SHOW(cudaGraphExecUpdate(executable, capture(stream, sum, 50, 3), &failed, &result));
  printf("updated: %d\n", result == cudaGraphExecUpdateSuccess);

  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear, resource.res.linear = {sum, cudaCreateChannelDesc<int>(), 4};
  Fenced<cudaTextureDesc> settings;
  cudaTextureObject_t object;
  SHOW(cudaCreateTextureObject(&object, &resource, &settings.value, nullptr));
  look<<<1, 1>>>(sum + 1, object), cudaDeviceSynchronize();
  SHOW(cudaGetTextureObjectTextureDesc(&settings.value, object));
  printf("%d %d\n", settings.intact(), sum[1]);

  CUresult (*count_devices)(int*) = nullptr;
  int count = 0;
  SHOW(cudaGetDriverEntryPoint("cuDeviceGetCount", (void**)&count_devices, cudaEnableDefault));
  printf("%d\n", count_devices(&count) == CUDA_SUCCESS && count > 0);
  SHOW(cudaGetDriverEntryPoint("cuNothing", (void**)&count_devices, cudaEnableDefault));
}
