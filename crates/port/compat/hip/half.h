// == half: the functions on half and bfloat16 that HIP lacks, or that treat NaNs, fusion or bits otherwise there
// Replaces: __h{add,fma,fma2,isinf,isnan2} __h{add,sub,mul}{,2}_{rn,sat} __hfma{,2}_{sat,relu} __h{max,min}{2,_nan,2_nan}
// Replaces: __hne __h{eq,ne,lt,le,gt,ge}{,u}2{,_mask} __hb{eq,ne,lt,le,gt,ge}{,u}2 h2rcp make_bfloat162
// Replaces: __{half,bfloat16}_as_{short,ushort} __{short,ushort}_as_{half,bfloat16} __low2bfloat16{,2}
// Replaces: __float2bfloat162_rn __floats2bfloat162_rn
// Serves: <cuda_bf16.h>
// Needs: basics
#ifdef __HIPCC__
// That header calls a constructor of float2, which CUDA's does not have.
#pragma push_macro("ret")
#define ret(...) ret{__VA_ARGS__}
#include <hip/hip_bf16.h>
#pragma pop_macro("ret")
#include <hip/hip_fp16.h>
namespace redden {
using Bfloat = __hip_bfloat16;
using Bfloat2 = __hip_bfloat162;
REDDEN_BOTH float wide(__half x) { return as<_Float16>(x); }
REDDEN_BOTH float wide(Bfloat x) { return as<float>(uint32_t(as<uint16_t>(x)) << 16); }
REDDEN_BOTH __half like(__half, float x) { return as<__half>(_Float16(x)); }
REDDEN_BOTH Bfloat like(Bfloat, float x) {
  uint32_t bits = as<uint32_t>(x);
  return as<Bfloat>(uint16_t(x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16));
}
REDDEN_BOTH __half low(__half2 x) { return as<__half>(uint16_t(as<uint32_t>(x))); }
REDDEN_BOTH __half high(__half2 x) { return as<__half>(uint16_t(as<uint32_t>(x) >> 16)); }
REDDEN_BOTH Bfloat low(Bfloat2 x) { return x.x; }
REDDEN_BOTH Bfloat high(Bfloat2 x) { return x.y; }
template <class Pair, class T> REDDEN_BOTH Pair pair(T low, T high) {
  return as<Pair>(as<uint16_t>(low) | uint32_t(as<uint16_t>(high)) << 16);
}
template <class T> REDDEN_BOTH T saturated(T x) { return wide(x) > 1 ? like(x, 1) : wide(x) > 0 ? x : like(x, 0); }
template <class T> REDDEN_BOTH T rectified(T x) { return wide(x) <= 0 ? like(x, 0) : x; }
}
REDDEN_DEVICE int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
REDDEN_DEVICE __half __hfma(__half a, __half b, __half c) {
  using redden::as;
  return as<__half>(_Float16(__builtin_fmaf16(as<_Float16>(a), as<_Float16>(b), as<_Float16>(c))));
}
// The float is rounded to odd, so that rounding it again is as good as rounding once.
REDDEN_DEVICE redden::Bfloat __hfma(redden::Bfloat a, redden::Bfloat b, redden::Bfloat c) {
#pragma clang fp contract(off)
  using namespace redden;
  float product = wide(a) * wide(b), sum = fmaf(wide(a), wide(b), wide(c)), part = sum - product;
  int excess = compare(0.f, (product - (sum - part)) + (wide(c) - part));
  return like(a, as<float>(directed(as<uint32_t>(sum), excess, rz) | (excess != 0)));
}
#define REDDEN_ON_PAIRS(name2, name, T, Pair) \
  REDDEN_DEVICE Pair name2(Pair a, Pair b) { \
    using namespace redden; \
    return redden::pair<Pair, T>(name(low(a), low(b)), name(high(a), high(b))); \
  }
#define REDDEN_ARITHMETIC(name, op, T, Pair) \
  REDDEN_BOTH T __h##name##_rn(T a, T b) { \
    _Pragma("clang fp contract(off)") return redden::like(a, redden::wide(a) op redden::wide(b)); \
  } \
  REDDEN_BOTH T __h##name##_sat(T a, T b) { return redden::saturated(__h##name##_rn(a, b)); } \
  REDDEN_ON_PAIRS(__h##name##2_rn, __h##name##_rn, T, Pair) REDDEN_ON_PAIRS(__h##name##2_sat, __h##name##_sat, T, Pair)
#define REDDEN_FUSED(suffix, finish, T, Pair) \
  REDDEN_DEVICE Pair __hfma2##suffix(Pair a, Pair b, Pair c) { \
    using namespace redden; \
    return redden::pair<Pair, T>(finish(__hfma(low(a), low(b), low(c))), finish(__hfma(high(a), high(b), high(c)))); \
  }
#define REDDEN_HALF_EXTREME(name, T, Pair) \
  REDDEN_DEVICE T __h##name##_nan(T a, T b) { \
    return __hisnan(a) || __hisnan(b) ? redden::as<T>(uint16_t(0x7fff)) : __h##name(a, b); \
  } \
  REDDEN_ON_PAIRS(__h##name##2, __h##name, T, Pair) REDDEN_ON_PAIRS(__h##name##2_nan, __h##name##_nan, T, Pair)
#define REDDEN_TEST(name, test, T, Pair) \
  REDDEN_BOTH unsigned __h##name##2_mask(Pair x, Pair y) { \
    using namespace redden; \
    auto holds = [](float a, float b) { return test; }; \
    return 0xffffu * holds(wide(low(x)), wide(low(y))) | 0xffff0000u * holds(wide(high(x)), wide(high(y))); \
  } \
  REDDEN_BOTH bool __hb##name##2(Pair a, Pair b) { return __h##name##2_mask(a, b) == ~0u; } \
  REDDEN_BOTH Pair __h##name##2(Pair a, Pair b) { \
    return redden::as<Pair>(__h##name##2_mask(a, b) & 0x10001u * redden::as<uint16_t>(redden::like(T(), 1))); \
  }
#define REDDEN_TESTS(name, test, ...) REDDEN_TEST(name, test, __VA_ARGS__) REDDEN_TEST(name##u, test || a != a || b != b, __VA_ARGS__)
#define REDDEN_FORMAT(format, T, Pair) \
  REDDEN_ARITHMETIC(add, +, T, Pair) REDDEN_ARITHMETIC(sub, -, T, Pair) REDDEN_ARITHMETIC(mul, *, T, Pair) \
  REDDEN_HALF_EXTREME(max, T, Pair) REDDEN_HALF_EXTREME(min, T, Pair) \
  REDDEN_TESTS(eq, a == b, T, Pair) REDDEN_TESTS(ne, a < b || a > b, T, Pair) REDDEN_TESTS(lt, a < b, T, Pair) \
  REDDEN_TESTS(le, a <= b, T, Pair) REDDEN_TESTS(gt, a > b, T, Pair) REDDEN_TESTS(ge, a >= b, T, Pair) \
  REDDEN_FUSED(, T, T, Pair) REDDEN_FUSED(_sat, saturated, T, Pair) REDDEN_FUSED(_relu, rectified, T, Pair) \
  REDDEN_DEVICE T __hfma_sat(T a, T b, T c) { return redden::saturated(__hfma(a, b, c)); } \
  REDDEN_DEVICE T __hfma_relu(T a, T b, T c) { return redden::rectified(__hfma(a, b, c)); } \
  REDDEN_BOTH T __hadd(T a, T b) { return redden::like(a, redden::wide(a) + redden::wide(b)); } \
  REDDEN_BOTH bool __hne(T a, T b) { return redden::compare(redden::wide(a), redden::wide(b)) != 0; } \
  REDDEN_BOTH int __hisinf(T a) { return __builtin_isinf_sign(redden::wide(a)); } \
  REDDEN_BOTH Pair __hisnan2(Pair a) { return __hneu2(a, a); } \
  REDDEN_DEVICE Pair h2rcp(Pair a) { return redden::pair<Pair, T>(hrcp(redden::low(a)), hrcp(redden::high(a))); } \
  REDDEN_BOTH short __##format##_as_short(T a) { return redden::as<short>(a); } \
  REDDEN_BOTH unsigned short __##format##_as_ushort(T a) { return redden::as<unsigned short>(a); } \
  REDDEN_BOTH T __short_as_##format(short a) { return redden::as<T>(a); } \
  REDDEN_BOTH T __ushort_as_##format(unsigned short a) { return redden::as<T>(a); }
REDDEN_FORMAT(half, __half, __half2)
REDDEN_FORMAT(bfloat16, redden::Bfloat, redden::Bfloat2)
REDDEN_BOTH redden::Bfloat2 make_bfloat162(redden::Bfloat x, redden::Bfloat y) { return {x, y}; }
REDDEN_BOTH redden::Bfloat __low2bfloat16(redden::Bfloat2 a) { return a.x; }
REDDEN_BOTH redden::Bfloat2 __low2bfloat162(redden::Bfloat2 a) { return {a.x, a.x}; }
REDDEN_BOTH redden::Bfloat2 __floats2bfloat162_rn(float x, float y) { return {__float2bfloat16(x), __float2bfloat16(y)}; }
REDDEN_BOTH redden::Bfloat2 __float2bfloat162_rn(float x) { return __floats2bfloat162_rn(x, x); }
#endif
