// == first_cublas: the interface of <cublas.h>, with no handle, scalars by value and letters for options
// Serves: redden::without_handle cublas{Init,Shutdown,Alloc,Free,GetError,SetKernelStream} cublasStatus
#if defined(__cplusplus) && defined(REDDEN_FOR_HIP)
#define HIPBLAS_V2 1
#define HIPBLAS_USE_HIP_HALF 1
#include <hipblas/hipblas.h>
#include <tuple>
#include <type_traits>
namespace redden {
struct Blas { hipblasHandle_t handle; hipblasStatus_t status; };
inline Blas& blas() { static Blas state = {}; return state; }
// A scalar lives here until the call returns. An option that is no letter of BLAS's becomes one that hipBLAS rejects.
template <class P> struct Passed { P value; template <class A> Passed(A a) : value(a) {} P get() const { return value; } };
template <class T> struct Passed<const T*> {
  T value; const T* pointer; bool is_scalar;
  Passed(const T* pointer) : value(), pointer(pointer), is_scalar(false) {}
  template <class A, std::enable_if_t<!std::is_pointer<A>::value, int> = 0> Passed(A a) : value(a), pointer(), is_scalar(true) {}
  const T* get() const { return is_scalar ? &value : pointer; }
};
#define REDDEN_OPTION(T, a, first, b, second, c, third) \
  template <> struct Passed<T> { \
    char letter; \
    Passed(char letter) : letter(letter & ~32) {} \
    T get() const { return letter == a ? first : letter == b ? second : letter == c ? third : T(0); } \
  };
REDDEN_OPTION(hipblasOperation_t, 'N', HIPBLAS_OP_N, 'T', HIPBLAS_OP_T, 'C', HIPBLAS_OP_C)
REDDEN_OPTION(hipblasFillMode_t, 'U', HIPBLAS_FILL_MODE_UPPER, 'L', HIPBLAS_FILL_MODE_LOWER, 'L', HIPBLAS_FILL_MODE_LOWER)
REDDEN_OPTION(hipblasDiagType_t, 'N', HIPBLAS_DIAG_NON_UNIT, 'U', HIPBLAS_DIAG_UNIT, 'U', HIPBLAS_DIAG_UNIT)
REDDEN_OPTION(hipblasSideMode_t, 'L', HIPBLAS_SIDE_LEFT, 'R', HIPBLAS_SIDE_RIGHT, 'R', HIPBLAS_SIDE_RIGHT)
template <class... P, class... A, std::enable_if_t<sizeof...(P) == sizeof...(A), int> = 0>
void without_handle(hipblasStatus_t (*routine)(hipblasHandle_t, P...), A... arguments) {
  if (!blas().handle && (blas().status = hipblasCreate(&blas().handle))) return;
  blas().status = routine(blas().handle, Passed<P>(arguments).get()...);
}
// Those that return a number.
template <class... P, class... A, std::enable_if_t<sizeof...(P) == sizeof...(A) + 1, int> = 0>
auto without_handle(hipblasStatus_t (*routine)(hipblasHandle_t, P...), A... arguments) {
  std::remove_pointer_t<std::tuple_element_t<sizeof...(A), std::tuple<P...>>> result = {};
  without_handle(routine, arguments..., &result);
  return result;
}
}
using cublasStatus = hipblasStatus_t;
inline hipblasStatus_t cublasInit() { return redden::blas().handle ? HIPBLAS_STATUS_SUCCESS : hipblasCreate(&redden::blas().handle); }
inline hipblasStatus_t cublasShutdown() {
  hipblasHandle_t handle = redden::blas().handle;
  redden::blas() = {};
  return handle ? hipblasDestroy(handle) : HIPBLAS_STATUS_SUCCESS;
}
inline hipblasStatus_t cublasGetError() {
  hipblasStatus_t status = redden::blas().status;
  redden::blas().status = HIPBLAS_STATUS_SUCCESS;
  return status;
}
inline hipblasStatus_t cublasAlloc(int count, int size, void** pointer) {
  if (count <= 0 || size <= 0) return HIPBLAS_STATUS_INVALID_VALUE;
  return hipMalloc(pointer, size_t(count) * size) ? HIPBLAS_STATUS_ALLOC_FAILED : HIPBLAS_STATUS_SUCCESS;
}
inline hipblasStatus_t cublasFree(void* pointer) { return hipFree(pointer) ? HIPBLAS_STATUS_INTERNAL_ERROR : HIPBLAS_STATUS_SUCCESS; }
inline hipblasStatus_t cublasSetKernelStream(hipStream_t stream) {
  hipblasStatus_t status = cublasInit();
  return status ? status : hipblasSetStream(redden::blas().handle, stream);
}
#endif
