// == streams: with a default stream for each thread, HIP's calls lose their default arguments and their templates
// Serves: cudaMemcpyAsync/4 cudaMemsetAsync/3 cudaMemset2DAsync/5 cudaMemset3DAsync/3 cudaMemcpy2DAsync/7 cudaMemcpy3DAsync/1
// Serves: cudaMemcpy2D{To,From}ArrayAsync/8 cudaMemcpy{To,From}Symbol{,Async}/per-thread
#if defined(__cplusplus) && defined(REDDEN_FOR_HIP)
#include <hip/hip_runtime_api.h>
#ifdef HIP_API_PER_THREAD_DEFAULT_STREAM
#define REDDEN_ON_DEFAULT(name, parameters, ...) \
  template <class = void> inline hipError_t name parameters { return name(__VA_ARGS__, nullptr); }
REDDEN_ON_DEFAULT(hipMemcpyAsync, (void* to, const void* from, size_t bytes, hipMemcpyKind kind), to, from, bytes, kind)
REDDEN_ON_DEFAULT(hipMemsetAsync, (void* to, int value, size_t bytes), to, value, bytes)
REDDEN_ON_DEFAULT(hipMemset2DAsync, (void* to, size_t pitch, int value, size_t width, size_t height), to, pitch, value, width, height)
REDDEN_ON_DEFAULT(hipMemset3DAsync, (hipPitchedPtr to, int value, hipExtent extent), to, value, extent)
REDDEN_ON_DEFAULT(hipMemcpy3DAsync, (const hipMemcpy3DParms* copy), copy)
REDDEN_ON_DEFAULT(hipMemcpy2DAsync, (void* to, size_t to_pitch, const void* from, size_t pitch, size_t width, size_t height, hipMemcpyKind kind),
                  to, to_pitch, from, pitch, width, height, kind)
REDDEN_ON_DEFAULT(hipMemcpy2DToArrayAsync,
                  (hipArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width, size_t height, hipMemcpyKind kind),
                  to, x, y, from, pitch, width, height, kind)
REDDEN_ON_DEFAULT(hipMemcpy2DFromArrayAsync,
                  (void* to, size_t pitch, hipArray_const_t from, size_t x, size_t y, size_t width, size_t height, hipMemcpyKind kind),
                  to, pitch, from, x, y, width, height, kind)
template <class T>
inline hipError_t hipMemcpyToSymbol(const T& symbol, const void* from, size_t bytes, size_t offset = 0, hipMemcpyKind kind = hipMemcpyHostToDevice) {
  return hipMemcpyToSymbol((const void*)&symbol, from, bytes, offset, kind);
}
template <class T>
inline hipError_t hipMemcpyFromSymbol(void* to, const T& symbol, size_t bytes, size_t offset = 0, hipMemcpyKind kind = hipMemcpyDeviceToHost) {
  return hipMemcpyFromSymbol(to, (const void*)&symbol, bytes, offset, kind);
}
template <class T>
inline hipError_t hipMemcpyToSymbolAsync(const T& symbol, const void* from, size_t bytes, size_t offset, hipMemcpyKind kind, hipStream_t stream = nullptr) {
  return hipMemcpyToSymbolAsync((const void*)&symbol, from, bytes, offset, kind, stream);
}
template <class T>
inline hipError_t hipMemcpyFromSymbolAsync(void* to, const T& symbol, size_t bytes, size_t offset, hipMemcpyKind kind, hipStream_t stream = nullptr) {
  return hipMemcpyFromSymbolAsync(to, (const void*)&symbol, bytes, offset, kind, stream);
}
#endif
#endif
