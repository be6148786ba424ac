// == light: what cuBLASLt has and hipBLASLt lacks
// Serves: <cublasLt.h> CUBLASLT_MATMUL_DESC_SCALE_TYPE
// Needs: half
#ifdef __HIPCC__
// This header, which hipBLASLt's needs, calls constructors that CUDA's vector types do not have.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++11-narrowing"
#define REDDEN_LIST() ()
#define REDDEN_LIST_OF(...) {__VA_ARGS__}
#define float2(...) float2 REDDEN_LIST##__VA_OPT__(_OF)(__VA_ARGS__)
#define float4(...) float4 REDDEN_LIST##__VA_OPT__(_OF)(__VA_ARGS__)
#include <hip/hip_fp8.h>
#undef float2
#undef float4
#pragma clang diagnostic pop
#endif
#if defined(__cplusplus) && defined(REDDEN_FOR_HIP)
#define HIPBLAS_V2 1
#define HIPBLAS_USE_HIP_HALF 1
#include <hipblaslt/hipblaslt.h>
// hipBLASLt takes the type of alpha and beta from the precision of the product, so there is nothing to set.
enum redden_scale_type { CUBLASLT_MATMUL_DESC_SCALE_TYPE };
inline hipblasStatus_t hipblasLtMatmulDescSetAttribute(hipblasLtMatmulDesc_t, redden_scale_type, const void* type, size_t) {
  return *static_cast<const hipDataType*>(type) == HIP_R_32F ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_NOT_SUPPORTED;
}
#endif
