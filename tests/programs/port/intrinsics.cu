// The integer, float and warp intrinsics that HIP lacks or defines otherwise.
// min-arch: 80
#include "table.cuh"

#define WIDTHS(R, name, ...) R(__v##name##2(__VA_ARGS__)) R(__v##name##4(__VA_ARGS__))
#define SIGNS(R, name) WIDTHS(R, name##s, a, b) WIDTHS(R, name##u, a, b)
#define INTEGERS(R) \
  R(__popc(a) - 16 < 0) R(__popcll(l)) R(__ffs(a) - 1 >= 0) R(__ffsll(l)) R(__rhadd(a, b)) R(__uhadd(a, b)) R(__urhadd(a, b)) \
  R(__sad(a, b, c)) R(__usad(a, b, c)) R(u64(__umul24(a, b))) R(__mul24(a, b)) R(__byte_perm(a, b, c)) R(__fns(a, b % 32, int(c % 9) - 4)) \
  R(__dp4a(a, b, c)) R(__dp4a(int(a), int(b), int(c))) R(__dp2a_lo(a, b, c)) R(__dp2a_hi(int(a), int(b), int(c))) \
  R(min(a, int(b))) R(max(int(a), b)) R(min(l, u64(m))) R(max((long long)l, m)) R(umin(a, b)) R(llmax(l, m)) \
  WIDTHS(R, abs, a) WIDTHS(R, absss, a) WIDTHS(R, neg, a) WIDTHS(R, negss, a) WIDTHS(R, add, a, b) WIDTHS(R, sub, a, b) \
  WIDTHS(R, addss, a, b) WIDTHS(R, addus, a, b) WIDTHS(R, subss, a, b) WIDTHS(R, subus, a, b) WIDTHS(R, haddu, a, b) \
  WIDTHS(R, cmpeq, a, b) WIDTHS(R, setne, a, b) SIGNS(R, avg) SIGNS(R, absdiff) SIGNS(R, max) SIGNS(R, min) SIGNS(R, sad) \
  SIGNS(R, cmpge) SIGNS(R, cmplt) SIGNS(R, setgt) SIGNS(R, setle)
ROWS(integers, INTEGERS)

#define MODES(R, name, ...) R(name##_rn(__VA_ARGS__)) R(name##_rz(__VA_ARGS__)) R(name##_ru(__VA_ARGS__)) R(name##_rd(__VA_ARGS__))
#define FLOATS(R) \
  MODES(R, __fadd, x, y) MODES(R, __fsub, x, y) MODES(R, __fmul, x, y) MODES(R, __fdiv, x, y) MODES(R, __frcp, x) MODES(R, __fsqrt, x) \
  MODES(R, __fmaf, x, y, z) MODES(R, __dadd, p, q) MODES(R, __dmul, p, q) MODES(R, __ddiv, p, q) MODES(R, __drcp, p) MODES(R, __dsqrt, p) \
  MODES(R, __fma, p, q, r) R(__fadd_rn(__fmul_rn(x, y), z)) R(__dadd_rn(__dmul_rn(p, q), r)) R(__frsqrt_rn(x)) R(__saturatef(x)) \
  MODES(R, __float2int, x) MODES(R, __float2uint, x) MODES(R, __float2ll, x) MODES(R, __float2ull, x) \
  MODES(R, __double2int, p) MODES(R, __double2uint, p) MODES(R, __double2ll, p) MODES(R, __double2ull, p) \
  MODES(R, __double2float, p) MODES(R, __int2float, a) MODES(R, __ull2float, l) MODES(R, __ll2double, l)
ROWS(floats, FLOATS)

__device__ u64 all_match(u32 key) {
  int same;
  u64 lanes = __match_all_sync(~0u, key, &same);
  return lanes * 2 + same;
}
#define WARPS(R) \
  R(__shfl_sync(~0u, a, b)) R(__shfl_sync(~0u, l, b, 8)) R(__shfl_up_sync(~0u, x, b % 32, 8)) R(__shfl_down_sync(~0u, p, b % 32, 16)) \
  R(__shfl_xor_sync(~0u, a, b % 32, 8)) R(__ballot_sync(~0u, a & 1)) R(__any_sync(~0u, b > 99)) R(__all_sync(~0u, b > 99)) \
  R(__uni_sync(~0u, b & 2)) R(__match_any_sync(~0u, a % 5)) R(__match_any_sync(~0u, l >> 62 << 40)) R(all_match(b)) \
  R(__reduce_add_sync(~0u, a)) R(__reduce_min_sync(~0u, int(a))) R(__reduce_max_sync(__match_any_sync(~0u, c % 3), a))
ROWS(warps, WARPS)

// The last bits of these functions differ between GPUs. The precision that they work in must not.
__device__ float half_turn(float turns) {
  float sine, cosine;
  sincospi(turns, &sine, &cosine);
  sincos(cosine, &sine, &cosine);
  return sine;
}
#define SIZES(R, name, ...) R(10 * sizeof(name(__VA_ARGS__ x)) + sizeof(name(__VA_ARGS__ p)))
#define OVERLOADS(R) \
  R(sizeof(pow(x, 2))) R(sizeof(std::pow(x, int(a)))) R(sizeof(pow(x, y))) R(sizeof(pow(p, 2))) R(pow(x, 2) < 1e300) R(std::pow(x, 3) > 0) \
  SIZES(R, rsqrt) SIZES(R, rcbrt) SIZES(R, exp10) SIZES(R, sinpi) SIZES(R, cospi) SIZES(R, erfinv) SIZES(R, erfcinv) SIZES(R, erfcx) \
  SIZES(R, normcdf) SIZES(R, normcdfinv) SIZES(R, cyl_bessel_i0) SIZES(R, cyl_bessel_i1) \
  SIZES(R, j0) SIZES(R, j1) SIZES(R, y0) SIZES(R, y1) SIZES(R, jn, 2,) SIZES(R, yn, 2,) R(half_turn(a % 8) > 0)
ROWS(overloads, OVERLOADS)

int main() { RUN(integers) RUN(floats) RUN(warps) RUN(overloads) }
