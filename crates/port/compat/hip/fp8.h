// == fp8: NVIDIA's formats of eight bits. Those of HIP 6.2 have another bias, and no negative zero
// Serves: <cuda_fp8.h> __nv_fp8{,x2,x4}_{e4m3,e5m2,storage_t} __nv_{saturation,fp8_interpretation}_t
// Serves: __nv_cvt_{float,double,halfraw,bfloat16raw}_to_fp8 __nv_cvt_{float2,double2,halfraw2,bfloat16raw2}_to_fp8x2
// Serves: __nv_cvt_fp8_to_halfraw __nv_cvt_fp8x2_to_halfraw2
// Needs: half
#ifdef __HIPCC__
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };
using __nv_fp8_storage_t = unsigned char;
using __nv_fp8x2_storage_t = unsigned short;
using __nv_fp8x4_storage_t = unsigned;
REDDEN_BOTH __nv_fp8_storage_t __nv_cvt_double_to_fp8(double x, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {
  const int fraction = format == __NV_E4M3 ? 3 : 2, least = format == __NV_E4M3 ? -6 : -14, largest = format == __NV_E4M3 ? 0x7e : 0x7b;
  const uint64_t bits = redden::as<uint64_t>(x);
  const int sign = bits >> 56 & 0x80, exponent = int(bits >> 52 & 0x7ff) - 1023, scale = exponent < least ? least : exponent;
  if (x != x) return sign | (format == __NV_E4M3 ? 0x7f : 0x7e | (bits >> 50 & 1));
  const double step = redden::as<double>(uint64_t(1023 + fraction - (exponent > 16 ? 16 : scale)) << 52);
  const int code = exponent > 16 ? 0xff : ((scale - least) << fraction) + int(__builtin_rint(__builtin_fabs(x) * step));
  return sign | (code <= largest ? code : saturation == __NV_SATFINITE ? largest : largest + 1);
}
REDDEN_BOTH __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t format) {
  if ((x & 0x7f) > (format == __NV_E4M3 ? 0x7e : 0x7c)) return redden::as<__half_raw>(uint16_t(0x7fff));
  if (format == __NV_E5M2) return redden::as<__half_raw>(uint16_t(x << 8));
  return redden::as<__half_raw>(_Float16(redden::as<_Float16>(uint16_t((x & 0x80) << 8 | (x & 0x7f) << 7)) * 256.f));
}
REDDEN_BOTH __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x, __nv_fp8_interpretation_t format) {
  return redden::pair<__half2_raw>(__nv_cvt_fp8_to_halfraw(x, format), __nv_cvt_fp8_to_halfraw(x >> 8, format));
}
namespace redden {
// Only a double's NaN keeps its sign and payload.
template <class T> REDDEN_BOTH __nv_fp8_storage_t to_fp8(T x, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {
  return sizeof x < 8 && x != x ? 0x7f : __nv_cvt_double_to_fp8(x, saturation, format);
}
}
#define REDDEN_TO_FP8(name, T, Pair, value, first, second) \
  REDDEN_BOTH __nv_fp8x2_storage_t __nv_cvt_##name##2_to_fp8x2(Pair x, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) { \
    return redden::to_fp8(first, saturation, format) | redden::to_fp8(second, saturation, format) << 8; \
  } \
  template <int = 0> \
  REDDEN_BOTH __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(T x, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) { \
    return redden::to_fp8(value, saturation, format); \
  }
#define REDDEN_RAW_TO_FP8(name, T, Pair) \
  REDDEN_TO_FP8(name, T##_raw, Pair##_raw, redden::wide(redden::as<T>(x)), redden::wide(redden::low(redden::as<Pair>(x))), \
                redden::wide(redden::high(redden::as<Pair>(x))))
REDDEN_TO_FP8(float, float, float2, x, x.x, x.y) REDDEN_TO_FP8(double, double, double2, x, x.x, x.y)
REDDEN_RAW_TO_FP8(halfraw, __half, __half2) REDDEN_RAW_TO_FP8(bfloat16raw, __hip_bfloat16, __hip_bfloat162)
namespace redden {
template <__nv_fp8_interpretation_t Format> struct Fp8 {
  __nv_fp8_storage_t __x;
  Fp8() = default;
  template <class T, std::enable_if_t<std::is_arithmetic<T>::value, int> = 0>
  __host__ __device__ explicit Fp8(T x) : __x(to_fp8(x, __NV_SATFINITE, Format)) {}
  __host__ __device__ explicit Fp8(__half x) : Fp8(wide(x)) {}
  __host__ __device__ explicit Fp8(Bfloat x) : Fp8(wide(x)) {}
  __host__ __device__ explicit operator __half() const { return as<__half>(__nv_cvt_fp8_to_halfraw(__x, Format)); }
  __host__ __device__ explicit operator float() const { return wide(operator __half()); }
  __host__ __device__ explicit operator double() const { return operator float(); }
  __host__ __device__ explicit operator Bfloat() const { return like(Bfloat(), operator float()); }
  __host__ __device__ explicit operator bool() const { return __x & 0x7f; }
  template <class T, std::enable_if_t<std::is_integral<T>::value, int> = 0> __host__ __device__ explicit operator T() const {
    return clamped<T>(operator float());
  }
};
template <__nv_fp8_interpretation_t Format> struct Fp8x2 {
  __nv_fp8x2_storage_t __x;
  Fp8x2() = default;
  __host__ __device__ explicit Fp8x2(float2 x) : __x(__nv_cvt_float2_to_fp8x2(x, __NV_SATFINITE, Format)) {}
  __host__ __device__ explicit Fp8x2(double2 x) : __x(__nv_cvt_double2_to_fp8x2(x, __NV_SATFINITE, Format)) {}
  __host__ __device__ explicit Fp8x2(__half2 x) : Fp8x2(make_float2(wide(low(x)), wide(high(x)))) {}
  __host__ __device__ explicit Fp8x2(Bfloat2 x) : Fp8x2(make_float2(wide(low(x)), wide(high(x)))) {}
  __host__ __device__ explicit operator __half2() const { return as<__half2>(__nv_cvt_fp8x2_to_halfraw2(__x, Format)); }
  __host__ __device__ explicit operator float2() const { return make_float2(wide(low(operator __half2())), wide(high(operator __half2()))); }
};
template <__nv_fp8_interpretation_t Format> struct Fp8x4 {
  __nv_fp8x4_storage_t __x;
  Fp8x4() = default;
  template <class Pair> __host__ __device__ explicit Fp8x4(Pair low, Pair high) : __x(Fp8x2<Format>(low).__x | unsigned(Fp8x2<Format>(high).__x) << 16) {}
  __host__ __device__ explicit Fp8x4(float4 x) : Fp8x4(make_float2(x.x, x.y), make_float2(x.z, x.w)) {}
  __host__ __device__ explicit Fp8x4(double4 x) : Fp8x4(make_double2(x.x, x.y), make_double2(x.z, x.w)) {}
  __host__ __device__ explicit operator float4() const {
    const float2 low = as<Fp8x2<Format>>(uint16_t(__x)).operator float2(), high = as<Fp8x2<Format>>(uint16_t(__x >> 16)).operator float2();
    return make_float4(low.x, low.y, high.x, high.y);
  }
};
}
using __nv_fp8_e4m3 = redden::Fp8<__NV_E4M3>;
using __nv_fp8_e5m2 = redden::Fp8<__NV_E5M2>;
using __nv_fp8x2_e4m3 = redden::Fp8x2<__NV_E4M3>;
using __nv_fp8x2_e5m2 = redden::Fp8x2<__NV_E5M2>;
using __nv_fp8x4_e4m3 = redden::Fp8x4<__NV_E4M3>;
using __nv_fp8x4_e5m2 = redden::Fp8x4<__NV_E5M2>;
#endif
