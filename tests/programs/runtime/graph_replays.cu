// A graph is launched many times between changes to it, in two streams, and is destroyed while it runs.
#include <cstdio>

__device__ unsigned state[32];

__global__ void step(unsigned factor, char shift) {
  extern __shared__ unsigned seen[];
  seen[threadIdx.x] = state[threadIdx.x] * factor + threadIdx.x + 1;
  __syncthreads();
  state[threadIdx.x] = seen[(threadIdx.x + shift) % 32] ^ seen[threadIdx.x] >> 7;
}
__global__ void tell() { printf("%08x\n", state[5]); }

cudaGraph_t capture(cudaStream_t stream, unsigned factor) {
  cudaGraph_t graph;
  unsigned *words;
  cudaGetSymbolAddress((void **)&words, state);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int n = 0; n < 4; n++) step<<<1, 32, 128, stream>>>(factor + 2 * n, n);
  cudaMemsetAsync(words + 3, 7, 4, stream);
  for (int n = 0; n < 2; n++) step<<<1, 32, 128, stream>>>(factor * 5, 9 + n);
  tell<<<1, 1, 0, stream>>>();
  cudaStreamEndCapture(stream, &graph);
  return graph;
}

int main() {
  cudaStream_t streams[2];
  for (auto &stream : streams) cudaStreamCreate(&stream);
  cudaGraph_t graph = capture(streams[0], 3);
  cudaGraphExec_t executable;
  cudaGraphInstantiateWithFlags(&executable, graph, 0);
  auto launch = [&](const char *title) {
    puts(title);
    for (int n = 0; n < 5; n++) {
      cudaGraphLaunch(executable, streams[n % 2]);
      cudaStreamSynchronize(streams[n % 2]);
    }
  };
  launch("as captured");

  cudaGraphNode_t first;
  size_t count = 1;
  cudaGraphGetRootNodes(graph, &first, &count);
  unsigned factor = 101;
  char shift = 17;
  void *arguments[] = {&factor, &shift};
  cudaKernelNodeParams parameters = {(void *)step, 1, 32, 128, arguments};
  cudaGraphExecKernelNodeSetParams(executable, first, &parameters);
  factor = 0;
  launch("with other arguments");

  cudaGraphNodeSetEnabled(executable, first, 0);
  launch("without its first kernel");

  cudaGraphExecUpdateResultInfo result;
  cudaGraphExecUpdate(executable, capture(streams[0], 11), &result);
  launch("updated");

  for (int n = 0; n < 3; n++) cudaGraphLaunch(executable, 0);
  cudaGraphExecDestroy(executable);
  cudaError_t status = cudaDeviceSynchronize();
  puts(cudaGetErrorName(status));
}
