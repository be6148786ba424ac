// == calls: those of HIP's runtime that are two of CUDA's, or one under another name
// Serves: hipMemcpyWithStream hipExtGetLastError
#define hipExtGetLastError cudaGetLastError
static inline cudaError_t hipMemcpyWithStream(void* to, const void* from, size_t bytes, enum cudaMemcpyKind kind, cudaStream_t stream) {
  cudaError_t status = cudaMemcpyAsync(to, from, bytes, kind, stream);
  return status == cudaSuccess ? cudaStreamSynchronize(stream) : status;
}
