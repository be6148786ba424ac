// What C++ leaves undefined and NVIDIA's GPUs define: casts that are out of range, and long shifts.
#include <cuComplex.h>
#include <cuda_fp16.h>
#include "table.cuh"

template <class T> __device__ int to_int(T x) { return (int)x; }
template <class T> __device__ unsigned to_unsigned(T x) { return static_cast<unsigned>(x); }
template <class T> __device__ long long to_long(T x) { return (long long)x; }
template <class T> __device__ u64 to_size(T x) { return (size_t)x; }
template <class T> __device__ short to_short(T x) { return (short)x; }
template <class T> __device__ unsigned short to_ushort(T x) { return (unsigned short)x; }
template <class T> __device__ signed char to_char(T x) { return (signed char)x; }
template <class T> __device__ unsigned char to_uchar(T x) { return (unsigned char)x; }
__device__ long long initialised(float real) { long long whole = real * 2.f; return whole; }
__device__ long long functional(double wide) { return long(wide + 0.5); }
#define CASTS(R, v) R(to_int(v)) R(to_unsigned(v)) R(to_long(v)) R(to_size(v)) R(to_short(v)) R(to_ushort(v)) R(to_char(v)) R(to_uchar(v))
#define CONVERSIONS(R) \
  CASTS(R, x) CASTS(R, p) R(initialised(x)) R(functional(p)) R(to_int(l)) \
  R(lrintf(x)) R(llrintf(x)) R(lrint(p)) R(llrint(p)) R(lroundf(x)) R(llroundf(x)) R(lround(p)) R(llround(p))
ROWS(conversions, CONVERSIONS)

template <class T, class N> __device__ auto left(T value, N by) { return value << by; }
template <class T, class N> __device__ auto right(T value, N by) { return value >> by; }
template <class T, class N> __device__ T in_place(T value, N by) { value >>= by; value <<= by / 2; return value; }
#define ROTATE(value, by) ((value) << (by) | (value) >> (32 - (by)))
__device__ u32 rotated(u32 value, u32 by) { return ROTATE(value, by); }
#define SHIFTS(R) \
  R(left(a, b)) R(right(a, b)) R(right(int(a), b)) R(left(l, b)) R(right(l, b)) R(right(bits<long long>(l), b)) R(left(a, int(b))) \
  R(left(a, l)) R(right(l, m)) R(left(h, b)) R(right(h, b)) R(in_place(a, b)) R(in_place(l, b)) R(rotated(a, b))
ROWS(shifts, SHIFTS)

// Far from 1, the plain formulas overflow or vanish. The exponent of the result tells that, and rounding does not change it.
__device__ int scale(double real) { return real != real ? 9999 : real == 0 ? -9999 : ilogb(real * 1.03) / 4; }
__device__ float big(float real) { return fabsf(real) > 1e-3f && fabsf(real) < 1e5f ? real * 1e28f : 3e30f; }
__device__ cuComplex pair(float re, float im) { return make_cuComplex(re, im); }
__device__ cuDoubleComplex wide_pair(double re, double im) { return make_cuDoubleComplex(re, im); }
__device__ float absolute(cuComplex v) { return cuCabsf(v); }
__device__ double absolute(cuDoubleComplex v) { return cuCabs(v); }
__device__ cuComplex quotient(cuComplex v, cuComplex w) { return cuCdivf(v, w); }
__device__ cuDoubleComplex quotient(cuDoubleComplex v, cuDoubleComplex w) { return cuCdiv(v, w); }
#define COMPLEX(R) \
  R(scale(absolute(pair(big(x), big(y))))) R(scale(absolute(wide_pair(big(x) * 1e200, big(y) * 1e200)))) \
  R(scale(absolute(quotient(pair(big(x), 0), pair(big(y), big(z)))))) \
  R(scale(absolute(quotient(wide_pair(big(x) * 1e200, 0), wide_pair(big(y) * 1e200, big(z) * 1e200)))))
ROWS(complex, COMPLEX)

#define OTHERS(R) \
  R(fminf(x, y)) R(fmaxf(x, y)) R(fmin(p, q)) R(fmax(p, q)) R(min(x, y)) R(max(p, q)) R(abs(int(a))) R(__clz(a)) R(__clzll(l)) \
  R(__brev(a)) R(__mulhi(a, b)) R(__umulhi(a, b)) R(__mul64hi(l, m)) R(__umul64hi(l, m)) R(__hadd(int(a), int(b))) \
  R(__funnelshift_l(a, b, c)) R(__funnelshift_lc(a, b, c)) R(__funnelshift_r(a, b, c)) R(__funnelshift_rc(a, b, c)) \
  R(rintf(x)) R(roundf(x)) R(nearbyint(p)) R(ilogbf(x)) R(ldexpf(x, int(a))) R(copysignf(1, x)) R(fdimf(x, y)) R(nextafterf(x, y)) \
  R(__double2hiint(p)) R(__hiloint2double(a, b)) R(__fdividef(1.f, x) == 0) R(bool(signbit(x))) R(bool(isinf(p))) \
  R(__syncthreads_count(a & 1)) R(__syncthreads_and(a) != 0) R(__syncthreads_or(a & b & 1) != 0) \
  R(to_int(bits<__half>(h))) R(to_long(bits<__half>(h))) R(to_unsigned(bits<__half>(h))) R(to_uchar(bits<__half>(h)))
ROWS(others, OTHERS)

int main() {
  RUN(conversions) RUN(shifts) RUN(complex) RUN(others)
}
