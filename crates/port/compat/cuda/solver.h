// == solver: the routines of hipSOLVER that take other arguments than cuSOLVER's. Most add a workspace, which goes unused.
// Serves: hipsolver{S,D,C,Z}{getrf,getrs,potrs,potrfBatched,potrsBatched}
// Serves: hipsolver{S,D,C,Z}{gesvd,getrs,potrs,potrfBatched,potrsBatched}_bufferSize hipsolver{SS,DD,CC,ZZ}{gels,gesv}_bufferSize
#if defined(__cplusplus) && __has_include(<cusolverDn.h>)
#include <cusolverDn.h>
#define REDDEN_ROUTINE(name, ...) inline cusolverStatus_t hipsolver##name(cusolverDnHandle_t handle, __VA_ARGS__)
#define REDDEN_NO_WORKSPACE { return *size = 0, (void)handle, CUSOLVER_STATUS_SUCCESS; }
#define REDDEN_SOLVER(X, T) \
  REDDEN_ROUTINE(X##getrf, int m, int n, T* a, int lda, T* work, int, int* pivots, int* info) { \
    return cusolverDn##X##getrf(handle, m, n, a, lda, work, pivots, info); \
  } \
  REDDEN_ROUTINE(X##getrs, cublasOperation_t op, int n, int sides, T* a, int lda, int* pivots, T* b, int ldb, T*, int, int* info) { \
    return cusolverDn##X##getrs(handle, op, n, sides, a, lda, pivots, b, ldb, info); \
  } \
  REDDEN_ROUTINE(X##potrs, cublasFillMode_t fill, int n, int sides, T* a, int lda, T* b, int ldb, T*, int, int* info) { \
    return cusolverDn##X##potrs(handle, fill, n, sides, a, lda, b, ldb, info); \
  } \
  REDDEN_ROUTINE(X##potrfBatched, cublasFillMode_t fill, int n, T** a, int lda, T*, int, int* info, int count) { \
    return cusolverDn##X##potrfBatched(handle, fill, n, a, lda, info, count); \
  } \
  REDDEN_ROUTINE(X##potrsBatched, cublasFillMode_t fill, int n, int sides, T** a, int lda, T** b, int ldb, T*, int, int* info, int count) { \
    return cusolverDn##X##potrsBatched(handle, fill, n, sides, a, lda, b, ldb, info, count); \
  } \
  REDDEN_ROUTINE(X##getrs_bufferSize, cublasOperation_t, int, int, T*, int, int*, T*, int, int* size) REDDEN_NO_WORKSPACE \
  REDDEN_ROUTINE(X##potrs_bufferSize, cublasFillMode_t, int, int, T*, int, T*, int, int* size) REDDEN_NO_WORKSPACE \
  REDDEN_ROUTINE(X##potrfBatched_bufferSize, cublasFillMode_t, int, T**, int, int* size, int) REDDEN_NO_WORKSPACE \
  REDDEN_ROUTINE(X##potrsBatched_bufferSize, cublasFillMode_t, int, int, T**, int, T**, int, int* size, int) REDDEN_NO_WORKSPACE \
  REDDEN_ROUTINE(X##gesvd_bufferSize, signed char, signed char, int m, int n, int* size) { \
    return cusolverDn##X##gesvd_bufferSize(handle, m, n, size); \
  } \
  REDDEN_ROUTINE(X##X##gels_bufferSize, int m, int n, int sides, T* a, int lda, T* b, int ldb, T* x, int ldx, size_t* bytes) { \
    return cusolverDn##X##X##gels_bufferSize(handle, m, n, sides, a, lda, b, ldb, x, ldx, nullptr, bytes); \
  } \
  REDDEN_ROUTINE(X##X##gesv_bufferSize, int n, int sides, T* a, int lda, int* pivots, T* b, int ldb, T* x, int ldx, size_t* bytes) { \
    return cusolverDn##X##X##gesv_bufferSize(handle, n, sides, a, lda, pivots, b, ldb, x, ldx, nullptr, bytes); \
  }
REDDEN_SOLVER(S, float) REDDEN_SOLVER(D, double) REDDEN_SOLVER(C, cuComplex) REDDEN_SOLVER(Z, cuDoubleComplex)
#endif
