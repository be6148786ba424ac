// The functions on half and bfloat16, which HIP has in part and with other meanings.
// min-arch: 80
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "table.cuh"

__device__ u64 result(__half x) { return (bits<u32>(x) & 0x7fff) > 0x7c00 ? 1 : bits<u64>(x); }
__device__ u64 result(__nv_bfloat16 x) { return (bits<u32>(x) & 0x7fff) > 0x7f80 ? 1 : bits<u64>(x); }
__device__ u64 result(__half2 x) { return result(__low2half(x)) << 16 | result(__high2half(x)); }
__device__ u64 result(__nv_bfloat162 x) { return result(__low2bfloat16(x)) << 16 | result(__high2bfloat16(x)); }

#define MODES(R, name, ...) R(name##_rn(__VA_ARGS__)) R(name##_rz(__VA_ARGS__)) R(name##_ru(__VA_ARGS__)) R(name##_rd(__VA_ARGS__))
#define TESTS(R, name) R(__h##name(A, B)) R(__h##name##2(P, Q)) R(__hb##name##2(P, Q)) R(__h##name##2_mask(P, Q))
#define ALL(R, format) \
  R(__hadd(A, B)) R(__hsub(A, B)) R(__hmul(A, B)) R(__hfma(A, B, C)) R(__hadd_rn(__hmul_rn(A, B), C)) R(__hadd_sat(A, B)) \
  R(__hfma_sat(A, B, C)) R(__hfma_relu(A, B, C)) R(__hmax(A, B)) R(__hmin_nan(A, B)) R(__hneg(A)) R(__habs(A)) R(__hisinf(A)) \
  R(__hadd2(P, Q)) R(__hmul2_rn(P, Q)) R(__hfma2(P, Q, P)) R(__hsub2_sat(P, Q)) R(__hmin2(P, Q)) R(__hmax2_nan(P, Q)) R(__hisnan2(P)) \
  R(__lowhigh2highlow(P)) R(__##format##_as_ushort(A)) R(result(__ushort_as_##format(h))) R(__floats2##format##2_rn(x, y)) \
  TESTS(R, eq) TESTS(R, ne) TESTS(R, neu) TESTS(R, gt) TESTS(R, leu) \
  MODES(R, __##format##2int, A) MODES(R, __##format##2ushort, A) MODES(R, __##format##2ll, A) MODES(R, __float2##format, x) \
  MODES(R, __int2##format, a) MODES(R, __ull2##format, l) MODES(R, __short2##format, h) R(__double2##format(p))
#define A bits<T>(h)
#define B bits<T>(k)
#define C bits<T>(j)
#define P bits<Pair>(h | u32(j) << 16)
#define Q bits<Pair>(k | u32(h) << 16)
#define HALVES(R) ALL(R, half) R(__hadd(int(a), int(b)))
#define BFLOATS(R) ALL(R, bfloat16)
namespace halves {
using T = __half;
using Pair = __half2;
ROWS(all, HALVES)
}
namespace bfloats {
using T = __nv_bfloat16;
using Pair = __nv_bfloat162;
ROWS(all, BFLOATS)
}

int main() { RUN(halves::all) RUN(bfloats::all) }
