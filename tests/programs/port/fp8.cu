// The formats of eight bits, to and from everything else.
// min-arch: 89
#include <cuda_fp8.h>
#include "table.cuh"

using RawBfloat = __nv_bfloat16_raw;
template <class T> __device__ T byte(u32 word) { return bits<T>(word); }
#define ENCODINGS(R, mode, format) \
  R(__nv_cvt_float_to_fp8(x, mode, format)) R(__nv_cvt_double_to_fp8(p, mode, format)) \
  R(__nv_cvt_halfraw_to_fp8(bits<__half_raw>(h), mode, format)) R(__nv_cvt_bfloat16raw_to_fp8(bits<RawBfloat>(h), mode, format)) \
  R(__nv_cvt_float2_to_fp8x2(make_float2(x, y * 1e-3f), mode, format))
#define FORMAT(R, name, format) \
  ENCODINGS(R, __NV_NOSAT, format) ENCODINGS(R, __NV_SATFINITE, format) R(__nv_cvt_fp8_to_halfraw(a, format).x) \
  R(__nv_fp8_##name(x).__x) R(__nv_fp8_##name(int(a) >> 20).__x) R(float(byte<__nv_fp8_##name>(a))) R(int(byte<__nv_fp8_##name>(a))) \
  R(short(byte<__nv_fp8_##name>(a))) R(unsigned(byte<__nv_fp8_##name>(a))) \
  R(float2(byte<__nv_fp8x2_##name>(a)).y) R(__nv_fp8x4_##name(make_float4(x, y, z, 1)).__x) R(float4(byte<__nv_fp8x4_##name>(a)).z)
#define FORMATS(R) FORMAT(R, e4m3, __NV_E4M3) FORMAT(R, e5m2, __NV_E5M2)
ROWS(formats, FORMATS)

int main() { RUN(formats) }
