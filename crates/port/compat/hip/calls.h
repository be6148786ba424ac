// == calls: the forms of CUDA's calls that HIP lacks
// Serves: cudaFuncSet{Attribute,CacheConfig,SharedMemConfig} cudaFuncGetAttributes cudaLaunchKernel cudaEventCreate/2
// Serves: cudaGraphInstantiate/{2,3} cudaGraphExecUpdate/3 cudaGraphExecUpdateResultInfo cudaLaunch{KernelEx,Config_t}
// Serves: cudaLaunchCooperativeKernel/{4,5} cudaMemcpy{To,From}SymbolAsync/{3,4} cudaHostGetDevicePointer
// Serves: cudaOccupancyMaxPotentialBlockSize/{3,4} cudaMalloc3DArray/3 cudaMemPrefetchAsync/5
// Serves: cudaMallocPitch cudaMemcpy2DArrayToArray/8 cudaGraphInstantiateWithFlags/2 cudaMemLocation{,TypeDevice,TypeHost}
// Serves: cuda{Signal,Wait}ExternalSemaphoresAsync/3 cudaGraphAddMemcpyNode{To,From}Symbol
// Serves: redden::{KernelNodeParams,MemsetParams,allocate,copy}
#if defined(__cplusplus) && defined(REDDEN_FOR_HIP)
#include <hip/hip_runtime_api.h>
// Where a later HIP has the same form, its own is preferred to a template, or to a more general one.
#define REDDEN_FORM template <class = void> inline hipError_t
#define REDDEN_KERNEL template <class... Parameters> inline hipError_t
REDDEN_KERNEL hipFuncSetAttribute(void (*kernel)(Parameters...), hipFuncAttribute attribute, int value) {
  return hipFuncSetAttribute((const void*)kernel, attribute, value);
}
REDDEN_KERNEL hipFuncSetCacheConfig(void (*kernel)(Parameters...), hipFuncCache_t config) {
  return hipFuncSetCacheConfig((const void*)kernel, config);
}
REDDEN_KERNEL hipFuncSetSharedMemConfig(void (*kernel)(Parameters...), hipSharedMemConfig config) {
  return hipFuncSetSharedMemConfig((const void*)kernel, config);
}
REDDEN_KERNEL hipFuncGetAttributes(hipFuncAttributes* attributes, void (*kernel)(Parameters...)) {
  return hipFuncGetAttributes(attributes, (const void*)kernel);
}
REDDEN_KERNEL hipLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void** arguments, size_t bytes = 0,
                              hipStream_t stream = nullptr) {
  return hipLaunchKernel((const void*)kernel, grid, block, arguments, bytes, stream);
}
template <class Kernel>
inline hipError_t hipLaunchCooperativeKernel(Kernel kernel, dim3 grid, dim3 block, void** arguments, size_t bytes = 0) {
  return hipLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, unsigned(bytes), nullptr);
}
REDDEN_KERNEL hipOccupancyMaxPotentialBlockSize(int* grid, int* block, void (*kernel)(Parameters...), size_t bytes = 0) {
  return hipOccupancyMaxPotentialBlockSize(grid, block, (const void*)kernel, bytes, 0);
}
// There are no launch attributes to give it.
struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  hipStream_t stream;
  decltype(nullptr) attrs;
  unsigned numAttrs;
};
template <class... Parameters, class... Arguments>
inline hipError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...), Arguments&&... arguments) {
  return [&](Parameters... values) {
    void* places[] = {(void*)&values..., nullptr};
    return hipLaunchKernel(kernel, config->gridDim, config->blockDim, places, config->dynamicSmemBytes, config->stream);
  }(static_cast<Arguments&&>(arguments)...);
}
template <class T> inline hipError_t hipMemcpyToSymbolAsync(const T& symbol, const void* from, size_t bytes, size_t offset = 0) {
  return hipMemcpyToSymbolAsync((const void*)&symbol, from, bytes, offset, hipMemcpyHostToDevice, nullptr);
}
template <class T> inline hipError_t hipMemcpyFromSymbolAsync(void* to, const T& symbol, size_t bytes, size_t offset = 0) {
  return hipMemcpyFromSymbolAsync(to, (const void*)&symbol, bytes, offset, hipMemcpyDeviceToHost, nullptr);
}
template <class T> inline hipError_t hipHostGetDevicePointer(T** alias, void* host, unsigned flags) {
  return hipHostGetDevicePointer((void**)alias, host, flags);
}
template <class Pointer> inline hipError_t hipMallocPitch(Pointer* pointer, size_t* pitch, size_t width, size_t height) {
  return hipMallocPitch((void**)pointer, pitch, width, height);
}
#define REDDEN_NODE(...) (hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count, __VA_ARGS__)
template <class T> inline hipError_t hipGraphAddMemcpyNodeToSymbol
REDDEN_NODE(const T& symbol, const void* from, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return hipGraphAddMemcpyNodeToSymbol(node, graph, after, count, (const void*)&symbol, from, bytes, offset, kind);
}
template <class T> inline hipError_t hipGraphAddMemcpyNodeFromSymbol
REDDEN_NODE(void* to, const T& symbol, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return hipGraphAddMemcpyNodeFromSymbol(node, graph, after, count, to, (const void*)&symbol, bytes, offset, kind);
}
namespace redden {
// cuMemAlloc refuses a size of 0.
inline hipError_t allocate(hipDeviceptr_t* pointer, size_t bytes) { return bytes ? hipMalloc(pointer, bytes) : hipErrorInvalidValue; }
inline hipError_t copy(void* to, const void* from, size_t bytes) { return hipMemcpy(to, from, bytes, hipMemcpyDefault); }
inline hipError_t copy(void* to, const void* from, size_t bytes, hipStream_t stream) {
  return hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, stream);
}
// With CUDA's order of fields, for initialisers that go by position.
struct KernelNodeParams {
  void* func;
  dim3 gridDim, blockDim;
  unsigned sharedMemBytes;
  void **kernelParams, **extra;
  operator hipKernelNodeParams() const { return {blockDim, extra, func, gridDim, kernelParams, sharedMemBytes}; }
};
struct MemsetParams {
  void* dst;
  size_t pitch;
  unsigned value, elementSize;
  size_t width, height;
  operator hipMemsetParams() const { return {dst, elementSize, height, pitch, value, width}; }
};
}
REDDEN_FORM hipMalloc3DArray(hipArray_t* array, const hipChannelFormatDesc* format, hipExtent extent) {
  return hipMalloc3DArray(array, format, extent, 0);
}
REDDEN_FORM hipMemcpy2DArrayToArray(hipArray_t to, size_t to_x, size_t to_y, hipArray_const_t from, size_t x, size_t y,
                                    size_t width, size_t height) {
  return hipMemcpy2DArrayToArray(to, to_x, to_y, from, x, y, width, height, hipMemcpyDeviceToDevice);
}
#define cudaMemLocationTypeHost hipMemLocationType(0)
REDDEN_FORM hipMemPrefetchAsync(const void* start, size_t bytes, hipMemLocation to, unsigned, hipStream_t stream = nullptr) {
  return hipMemPrefetchAsync(start, bytes, to.type == hipMemLocationTypeDevice ? to.id : hipCpuDeviceId, stream);
}
REDDEN_FORM hipMemAdvise(const void* start, size_t bytes, hipMemoryAdvise advice, hipMemLocation at) {
  return hipMemAdvise(start, bytes, advice, at.type == hipMemLocationTypeDevice ? at.id : hipCpuDeviceId);
}
REDDEN_FORM hipSignalExternalSemaphoresAsync(const hipExternalSemaphore_t* all, const hipExternalSemaphoreSignalParams* how, unsigned count) {
  return hipSignalExternalSemaphoresAsync(all, how, count, nullptr);
}
REDDEN_FORM hipWaitExternalSemaphoresAsync(const hipExternalSemaphore_t* all, const hipExternalSemaphoreWaitParams* how, unsigned count) {
  return hipWaitExternalSemaphoresAsync(all, how, count, nullptr);
}
REDDEN_FORM hipGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t graph) {
  return hipGraphInstantiateWithFlags(executable, graph, 0);
}
inline hipError_t hipEventCreate(hipEvent_t* event, unsigned flags) { return hipEventCreateWithFlags(event, flags); }
inline hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph, unsigned long long flags = 0) {
  return hipGraphInstantiateWithFlags(executable, graph, flags);
}
struct cudaGraphExecUpdateResultInfo {
  hipGraphExecUpdateResult result;
  hipGraphNode_t errorNode, errorFromNode;
};
inline hipError_t hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph, cudaGraphExecUpdateResultInfo* info) {
  *info = {};
  return hipGraphExecUpdate(executable, graph, &info->errorNode, &info->result);
}
#endif
