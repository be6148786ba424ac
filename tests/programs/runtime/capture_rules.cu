// What may not happen during stream capture, and the shape of graphs that are captured, edited, cloned and nested.
#include <cstdio>

#define SAY(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__global__ void step(unsigned* value, unsigned digit) { *value = *value * 10 + digit; }

static void show_shape(const char* name, cudaGraph_t graph) {
  size_t nodes, roots, edges;
  cudaGraphGetNodes(graph, nullptr, &nodes), cudaGraphGetRootNodes(graph, nullptr, &roots);
#if CUDART_VERSION >= 13000
  cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges);
#else
  cudaGraphGetEdges(graph, nullptr, nullptr, &edges);
#endif
  printf("%s: %zu nodes, %zu roots, %zu edges\n", name, nodes, roots, edges);
}

static void show_run(const char* name, cudaGraphExec_t executable, unsigned* value) {
  unsigned result;
  cudaMemset(value, 0, 4), cudaGraphLaunch(executable, 0), cudaMemcpy(&result, value, 4, cudaMemcpyDeviceToHost);
  printf("%s: %u\n", name, result);
}

int main() {
  const auto mode = cudaStreamCaptureModeRelaxed;
  unsigned* value;
  cudaStream_t origin, side;
  cudaEvent_t event, earlier;
  cudaGraph_t graph, clone, outer;
  cudaStreamCaptureStatus status;
  cudaMalloc(&value, 4), cudaStreamCreate(&origin), cudaStreamCreate(&side);
  cudaEventCreate(&event), cudaEventCreate(&earlier), cudaEventRecord(earlier, side);

  SAY(cudaStreamBeginCapture(cudaStreamLegacy, mode));
  SAY(cudaStreamEndCapture(origin, &graph));
  cudaStreamBeginCapture(origin, mode);
  SAY(cudaStreamBeginCapture(origin, mode));
  SAY(cudaStreamSynchronize(origin));
  cudaStreamIsCapturing(origin, &status);
  printf("status %d\n", status);
  SAY(cudaMemsetAsync(value, 0, 4, origin));
  SAY(cudaStreamEndCapture(origin, &graph));

  cudaStreamBeginCapture(origin, mode);
  SAY(cudaMemsetAsync(value, 0, 4, cudaStreamLegacy));
  SAY(cudaStreamEndCapture(origin, &graph));

  cudaStreamBeginCapture(origin, mode);
  SAY(cudaDeviceSynchronize());
  SAY(cudaStreamEndCapture(origin, &graph));

  cudaStreamBeginCapture(origin, mode);
  SAY(cudaStreamWaitEvent(origin, earlier));
  SAY(cudaStreamEndCapture(origin, &graph));

  cudaStreamBeginCapture(origin, mode);
  cudaEventRecord(event, origin), cudaStreamWaitEvent(side, event), step<<<1, 1, 0, side>>>(value, 1);
  SAY(cudaStreamEndCapture(origin, &graph));

  cudaStreamBeginCapture(origin, mode);
  cudaEventRecord(event, origin);
  SAY(cudaEventQuery(event));
  SAY(cudaStreamEndCapture(origin, &graph));

  cudaStreamBeginCapture(origin, mode);
  step<<<1, 1, 0, origin>>>(value, 1);
  cudaEventRecord(event, origin), cudaStreamWaitEvent(side, event), step<<<1, 1, 0, side>>>(value, 2);
  cudaEventRecord(event, side), cudaStreamWaitEvent(origin, event), step<<<1, 1, 0, origin>>>(value, 3);
  SAY(cudaStreamEndCapture(origin, &graph));
  SAY(cudaStreamWaitEvent(side, event));
  SAY(cudaEventSynchronize(event));
  show_shape("captured", graph);

  cudaGraphExec_t executable;
  cudaGraphNode_t root, twin, first, second;
  cudaKernelNodeParams parameters;
  size_t one = 1;
  cudaGraphInstantiate(&executable, graph);
  show_run("captured", executable, value);
  cudaGraphGetRootNodes(graph, &root, &one);
  SAY(cudaGraphNodeSetEnabled(executable, root, 0));
  show_run("first node off", executable, value);

  cudaGraphClone(&clone, graph), cudaGraphNodeFindInClone(&twin, root, clone);
  SAY(cudaGraphKernelNodeGetParams(twin, &parameters));
  printf("same function %d, digit %u\n", parameters.func == (void*)step, *(unsigned*)parameters.kernelParams[1]);
  unsigned digit = 7;
  void* arguments[] = {&value, &digit};
  parameters.kernelParams = arguments;
  SAY(cudaGraphKernelNodeSetParams(twin, &parameters));
  cudaGraphCreate(&outer, 0);
  cudaGraphAddChildGraphNode(&first, outer, nullptr, 0, clone);
  cudaGraphAddChildGraphNode(&second, outer, &first, 1, graph);
  SAY(cudaGraphDestroyNode(twin));
  show_shape("clone without its root", clone);

  cudaGraphExecUpdateResultInfo update;
  SAY(cudaGraphExecUpdate(executable, clone, &update));
  printf("update result %d\n", update.result);
  cudaGraphInstantiate(&executable, outer);
  cudaGraphDestroy(outer), cudaGraphDestroy(clone), cudaGraphDestroy(graph);
  show_run("nested", executable, value);
}
