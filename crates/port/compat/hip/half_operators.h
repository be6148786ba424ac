// == half_operators: arithmetic on halves in host code, which HIP 6.2 has only for the device
// Serves: <cuda_fp16.h>
// Needs: basics
#ifdef __HIPCC__
#include <hip/hip_fp16.h>
#ifndef __HIP_NO_HALF_OPERATORS__
// As templates, they give way to any that HIP or the program has. A float holds each result closely enough to round once more.
namespace redden {
template <class A, class B, class Result>
using IfHalves = std::enable_if_t<std::is_same<A, __half>::value && std::is_same<B, __half>::value, Result>;
}
#define REDDEN_ON_HOST(sign) \
  template <class A, class B> __host__ redden::IfHalves<A, B, __half> operator sign(const A& a, const B& b) { \
    return __float2half(__half2float(a) sign __half2float(b)); \
  } \
  template <class A> __host__ redden::IfHalves<A, A, __half&> operator sign##=(A& a, const __half& b) { return a = a sign b; }
REDDEN_ON_HOST(+) REDDEN_ON_HOST(-) REDDEN_ON_HOST(*) REDDEN_ON_HOST(/)
#define REDDEN_TEST_ON_HOST(sign) \
  template <class A, class B> __host__ redden::IfHalves<A, B, bool> operator sign(const A& a, const B& b) { \
    return __half2float(a) sign __half2float(b); \
  }
REDDEN_TEST_ON_HOST(==) REDDEN_TEST_ON_HOST(!=) REDDEN_TEST_ON_HOST(<) REDDEN_TEST_ON_HOST(>) REDDEN_TEST_ON_HOST(<=) REDDEN_TEST_ON_HOST(>=)
template <class A> __host__ redden::IfHalves<A, A, __half> operator-(const A& a) { return __float2half(-__half2float(a)); }
#endif
#endif
