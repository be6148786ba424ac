// == calls: the forms of CUDA's calls that HIP lacks
// Serves: cudaFuncSet{Attribute,CacheConfig,SharedMemConfig} cudaFuncGetAttributes cudaLaunchKernel cudaEventCreate/2
// Serves: cudaGraphInstantiate/{2,3} cudaGraphExecUpdate/3 cudaGraphExecUpdateResultInfo cudaLaunch{KernelEx,Config_t}
// Serves: cudaLaunchCooperativeKernel/{4,5} cudaMemcpy{To,From}SymbolAsync/{3,4} cudaHostGetDevicePointer
// Serves: cudaOccupancyMaxPotentialBlockSize/{3,4} cudaMalloc3DArray/3 cudaMemPrefetchAsync/5
// Serves: redden::{KernelNodeParams,MemsetParams,allocate}
#ifdef __cplusplus
#include <hip/hip_runtime_api.h>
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
  return hipMemcpyToSymbolAsync(symbol, from, bytes, offset, hipMemcpyHostToDevice);
}
template <class T> inline hipError_t hipMemcpyFromSymbolAsync(void* to, const T& symbol, size_t bytes, size_t offset = 0) {
  return hipMemcpyFromSymbolAsync(to, symbol, bytes, offset, hipMemcpyDeviceToHost);
}
template <class T> inline hipError_t hipHostGetDevicePointer(T** alias, void* host, unsigned flags) {
  return hipHostGetDevicePointer((void**)alias, host, flags);
}
namespace redden {
// cuMemAlloc refuses a size of 0.
inline hipError_t allocate(hipDeviceptr_t* pointer, size_t bytes) { return bytes ? hipMalloc(pointer, bytes) : hipErrorInvalidValue; }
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
inline hipError_t hipMalloc3DArray(hipArray_t* array, const hipChannelFormatDesc* format, hipExtent extent) {
  return hipMalloc3DArray(array, format, extent, 0);
}
inline hipError_t hipMemPrefetchAsync(const void* start, size_t bytes, hipMemLocation to, unsigned, hipStream_t stream) {
  return hipMemPrefetchAsync(start, bytes, to.type == hipMemLocationTypeDevice ? to.id : hipCpuDeviceId, stream);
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
