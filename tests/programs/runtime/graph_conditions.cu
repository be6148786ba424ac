// Conditional nodes of each kind, nested ones, and a user object that lives as long as its graphs.
#include <unistd.h>
#include <atomic>
#include <cstdio>

#define SHOW(call) (printf("%s: %s\n", #call, cudaGetErrorName(call)), cudaGetLastError())

__device__ unsigned trail;
__global__ void mark(unsigned digit) { trail = trail * 10 + digit; }
__global__ void choose(cudaGraphConditionalHandle condition, const int* value) { cudaGraphSetConditional(condition, *value); }
__global__ void count_down(cudaGraphConditionalHandle condition, int* left) { cudaGraphSetConditional(condition, --*left > 0); }

static cudaGraphNode_t add(cudaGraph_t graph, cudaGraphNode_t after, cudaGraphNodeParams& parameters) {
  cudaGraphNode_t node = nullptr;
#if CUDART_VERSION >= 13000
  cudaError_t status = cudaGraphAddNode(&node, graph, &after, nullptr, after != nullptr, &parameters);
#else
  cudaError_t status = cudaGraphAddNode(&node, graph, &after, after != nullptr, &parameters);
#endif
  if (status) printf("adding: %s\n", cudaGetErrorName(status)), cudaGetLastError();
  return node;
}

template <class... Arguments>
static cudaGraphNode_t kernel(cudaGraph_t graph, cudaGraphNode_t after, void (*function)(Arguments...), Arguments... arguments) {
  void* pointers[] = {&arguments...};
  cudaGraphNodeParams parameters = {cudaGraphNodeTypeKernel};
  parameters.kernel.func = (void*)function, parameters.kernel.kernelParams = pointers;
  parameters.kernel.gridDim = parameters.kernel.blockDim = dim3(1);
  return add(graph, after, parameters);
}

static cudaGraph_t* branch(cudaGraph_t graph, cudaGraphNode_t& last, cudaGraphConditionalHandle condition, int kind, unsigned count) {
  cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
  parameters.conditional.handle = condition, parameters.conditional.size = count;
  parameters.conditional.type = cudaGraphConditionalNodeType(kind);
  last = add(graph, last, parameters);
  return parameters.conditional.phGraph_out;
}

static void run(const char* name, cudaGraph_t graph, int* value) {
  cudaGraphExec_t executable;
  printf("%s, %s:", name, cudaGetErrorName(cudaGraphInstantiate(&executable, graph)));
  for (int given : {0, 1, 2, 3}) {
    unsigned seen = 0;
    cudaMemcpyToSymbol(trail, &seen, 4), cudaMemcpy(value, &given, 4, cudaMemcpyHostToDevice);
    cudaGraphLaunch(executable, 0), cudaMemcpyFromSymbol(&seen, trail, 4);
    printf(" %u", seen);
  }
  printf(", %s\n", cudaGetErrorName(cudaGetLastError()));
  cudaGraphExecDestroy(executable), cudaGraphDestroy(graph);
}

static std::atomic<int> destroyed;
static int after_a_while() {
  for (int i = 0; i < 300 && !destroyed; i++) usleep(1000);
  return destroyed;
}

int main() {
  int* value;
  cudaMalloc(&value, 4);
  cudaGraph_t graph;
  cudaGraphConditionalHandle outer, inner;
  const int IF = 0, WHILE = 1, SWITCH = 2;
  for (auto [kind, count] : {int2{IF, 1}, int2{IF, 2}, int2{SWITCH, 3}}) {
    cudaGraphCreate(&graph, 0), cudaGraphConditionalHandleCreate(&outer, graph);
    cudaGraphNode_t last = kernel(graph, nullptr, choose, outer, (const int*)value);
    cudaGraph_t* bodies = branch(graph, last, outer, kind, count);
    for (int i = 0; i < count; i++) kernel(bodies[i], nullptr, mark, i + 1u);
    kernel(graph, last, mark, 9u);
    run(kind == IF ? "if" : "switch", graph, value);
  }

  // The inner condition is cleared in each round, which shows when its default is applied again.
  int* zero;
  cudaMalloc(&zero, 4), cudaMemset(zero, 0, 4);
  for (bool belongs_to_body : {false, true}) {
    cudaGraphCreate(&graph, 0), cudaGraphConditionalHandleCreate(&outer, graph, 1, cudaGraphCondAssignDefault);
    cudaGraphNode_t last = nullptr, within = nullptr;
    cudaGraph_t body = branch(graph, last, outer, WHILE, 1)[0];
    cudaGraphConditionalHandleCreate(&inner, belongs_to_body ? body : graph, 1, cudaGraphCondAssignDefault);
    kernel(branch(body, within, inner, IF, 1)[0], nullptr, mark, 5u);
    within = kernel(body, kernel(body, within, mark, 1u), choose, inner, (const int*)zero);
    kernel(body, within, count_down, outer, value);
    run("while", graph, value);
  }

  cudaUserObject_t object;
  cudaGraph_t copy;
  cudaGraphExec_t executable;
  auto destructor = [](void* count) { ++*(std::atomic<int>*)count; };
  cudaGraphCreate(&graph, 0), kernel(graph, nullptr, mark, 1u);
  SHOW(cudaUserObjectCreate(&object, &destroyed, destructor, 2, cudaUserObjectNoDestructorSync));
  SHOW(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  SHOW(cudaUserObjectRelease(object));
  cudaGraphClone(&copy, graph), cudaGraphInstantiate(&executable, copy);
  SHOW(cudaGraphReleaseUserObject(graph, object));
  cudaGraphDestroy(copy), cudaGraphLaunch(executable, 0), cudaDeviceSynchronize();
  printf("destroyed while an executable graph has it: %d\n", after_a_while());
  cudaGraphExecDestroy(executable), cudaDeviceSynchronize();
  for (int i = 0; i < 30; i++) after_a_while();
  printf("and afterwards: %d\n", destroyed.load());
}
