// A generated program whose third kernel leaves nested loops early. LLVM 19 loses a value on that path.
constexpr unsigned BLOCKS = 2, INPUTS = 64;

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

using i8 = int8_t;
using u8 = uint8_t;
using i16 = int16_t;
using u16 = uint16_t;
using i32 = int32_t;
using u32 = uint32_t;
using i64 = int64_t;
using u64 = uint64_t;
using f32 = float;
using f64 = double;

#define BOTH static __host__ __device__
#ifdef __CUDA_ARCH__
#define EITHER(device, host) (device)
#else
#define EITHER(device, host) (host)
#endif

// A value that the device compiler's optimiser knows nothing about.
BOTH u32 opaque(u32 x) {
#ifdef __CUDA_ARCH__
  asm("" : "+r"(x));
#endif
  return x;
}

// Neither the intrinsics nor a volatile result can be contracted into an fma.
template <class T> static T rounded(T x) { volatile T kept = x; return kept; }
BOTH f32 add(f32 a, f32 b) { return EITHER(__fadd_rn(a, b), rounded(a + b)); }
BOTH f64 add(f64 a, f64 b) { return EITHER(__dadd_rn(a, b), rounded(a + b)); }
BOTH f32 mul(f32 a, f32 b) { return EITHER(__fmul_rn(a, b), rounded(a * b)); }
BOTH f64 mul(f64 a, f64 b) { return EITHER(__dmul_rn(a, b), rounded(a * b)); }
BOTH f32 fused(f32 a, f32 b, f32 c) { return EITHER(__fmaf_rn(a, b, c), fmaf(a, b, c)); }
BOTH f64 fused(f64 a, f64 b, f64 c) { return EITHER(__fma_rn(a, b, c), fma(a, b, c)); }
BOTH f32 ratio(f32 a, f32 b) { return b == 0 ? a : EITHER(__fdiv_rn(a, b), rounded(a / b)); }
BOTH f64 ratio(f64 a, f64 b) { return b == 0 ? a : EITHER(__ddiv_rn(a, b), rounded(a / b)); }
BOTH f32 root(f32 a) { return EITHER(__fsqrt_rn(fabsf(a)), sqrtf(fabsf(a))); }
BOTH f64 root(f64 a) { return EITHER(__dsqrt_rn(fabs(a)), sqrt(fabs(a))); }

template <class T> BOTH bool divisible(T a, T b) { return b != 0 && !(T(-1) < 0 && b == T(-1)); }
template <class T> BOTH T quotient(T a, T b) { return divisible(a, b) ? T(a / b) : a; }
template <class T> BOTH T modulo(T a, T b) { return divisible(a, b) ? T(a % b) : a; }
template <class T> BOTH T lesser(T a, T b) { return a < b ? a : b; }
template <class T> BOTH T greater(T a, T b) { return a > b ? a : b; }
template <class T> BOTH T rotate(T a, u32 n) { return a << n % (8 * sizeof a) | a >> (0 - n) % (8 * sizeof a); }
template <class T, class F> BOTH T within(F x, F low, F high, T otherwise) { return x > low && x < high ? T(x) : otherwise; }
BOTH u32 count_ones(u64 a) { return EITHER(__popcll(a), __builtin_popcountll(a)); }
BOTH u32 leading_zeros(u32 a) { return EITHER(__clz(a), a ? __builtin_clz(a) : 32); }
BOTH u64 high_product(u64 a, u64 b) { return EITHER(__umul64hi(a, b), u64((unsigned __int128)a * b >> 64)); }

// The bits of a float, with every NaN the same.
BOTH u32 bits(f32 x) { u32 b; memcpy(&b, &x, 4); return x != x ? 1 : b; }
BOTH u64 bits(f64 x) { u64 b; memcpy(&b, &x, 8); return x != x ? 1 : b; }
BOTH u32 mix(u32 h, u64 x) { return opaque(rotate(h ^ u32(x), 13) * 0x9e3779b1u + u32(x >> 32)); }

// What a thread carries from one phase to the next.
struct State { u32 hash; u32 word[4]; i64 wide; f64 real; f32 single; i16 small; u8 byte; };
BOTH State initial(const u64 *in, u32 id) {
  u64 x = in[id % INPUTS], y = in[(id / 3 + 17) % INPUTS];
  return {id, {u32(x), u32(y), u32(x >> 32), id * 37}, i64(y), mul(f64(i32(x)), 0.125), f32(i16(y)), i16(x), u8(y >> 8)};
}
BOTH u32 digest(const State &s) {
  u32 h = mix(mix(mix(s.hash, s.wide), bits(s.real)), bits(s.single));
  return mix(mix(mix(h, u64(s.word[0]) << 32 | s.word[1]), u64(s.word[2]) << 32 | s.word[3]), s.small * 256 + s.byte);
}

BOTH __noinline__ i8 kernel0_f0(State &s, u16 p0, i32 p1) {
  i32 v0 = quotient<i32>(p1, i32(s.byte));
  i64 v1 = i64(s.word[opaque(s.byte) % 4]);
  i32 v2 = i32(i32(s.small) >> 29);
  i64 v3 = i64(p0);
  u8 v4 = s.byte;
  u64 v5 = u64(u64(u64(v3)) + u64(u64(v3)));
  u32 a0[8] = {u32(v4), u32(v0), s.word[opaque(p1) % 4], u32(0x8u), s.word[opaque(v1) % 4], s.word[3], s.word[opaque(s.byte) % 4], s.word[1]};
  u32 n0 = 0;
  v2 = i32(u32(v2) ^ i32(u32(v0) | u32(p1)));
  n0 = 0;
  for (n0 = 0; n0 < opaque(4); ++n0) {
    v3 = i64(u64(i64(u64(s.wide) & u64(i64(0xe428f9609c193d04u)))) + (!(ratio(s.single, f32(s.word[opaque(v4) % 4])) >= f32(-2.0))));
    label1:
    s.single = f32(i64(within<i64, f32>(s.single, -0x1p63, 0x1p63, i64(0xe27d81001bed9397u)) >> (s.word[opaque(n0) % 4] & 63)));
  }
  s.hash = mix(s.hash, v0);
  s.hash = mix(s.hash, v1);
  s.hash = mix(s.hash, v2);
  s.hash = mix(s.hash, v3);
  s.hash = mix(s.hash, v4);
  s.hash = mix(s.hash, v5);
  s.hash = mix(s.hash, a0[opaque(s.small) % 8]);
  return i8(opaque(u32(i8(i32(v3))) - u32(i8(0xfeu))));
}

BOTH u8 kernel0_f1(State &s, f32 p0, u32 p1, i16 p2, f32 p3) {
  i64 v0 = i64(u64(i64(s.byte)) + (!(f32(-0.9964849948883057) <= f32(-2.5))));
  u64 v1 = u64(u64(u64(s.byte)) * u64(within<u64, f32>(p3, -1, 0x1p64, u64(0x0u))));
  i32 v2 = i32(u32(i32(v0)) | u32(within<i32, f32>(s.single, -0x1p31, 0x1p31, i32(0xbb1f2a4fu))));
  f32 v3 = mul(s.single, f32(12.964786529541016));
  f64 v4 = floor(f64(s.single));
  i8 v5 = i8(opaque(u32(i8(v2)) * u32(i8(0xaeu))));
  u16 v6 = u16(opaque(u32(u16(v1)) + ((v5 < i8(0xb4u)))));
  u32 n0 = 0;
  { i8 got = kernel0_f0(s, v6, i32(u32(i32(v6)) | u32(v2))); v4 = f64(got); }
  for (n0 = 0; n0 < opaque(7); ++n0) {
    if ((u32(u32(s.word[opaque(s.wide) % 4]) << 27) == u32(u32(p1) + (!(f32(p1) >= s.single))))) continue;
    s.real = add(s.real, f64(-3.5));
    if (!(((!(s.real > f64(0.3742539882659912))) ? v3 : p3) >= add(within<f32, f64>(v4, -3e38, 3e38, f32(-2.2246551513671875)), f32(v1)))) continue;
    p0 = (((s.small < i16(0xbdceu))) ? p0 : p3);
  }
  p1 = u32(((((s.word[opaque(s.wide) % 4] < u32(s.wide))) || ((v1 == v1))) ? u32(-u32(u32(p2))) : quotient<u32>(s.word[opaque(p1) % 4], p1)) >> 0);
  s.hash = mix(s.hash, p2);
  s.real = fused(fused(f64(p0), f64(-2.0), v4), ((!(within<u64, f64>(v4, -1, 0x1p64, u64(0xfffffffffffffff9u)) > v1)) ? f64(v2) : f64(2.5)), s.real);
  s.hash = mix(s.hash, v0);
  s.hash = mix(s.hash, v1);
  s.hash = mix(s.hash, v2);
  s.hash = mix(s.hash, bits(v3));
  s.hash = mix(s.hash, bits(v4));
  s.hash = mix(s.hash, v5);
  s.hash = mix(s.hash, v6);
  return (((i32(v2 >> (s.word[2] & 31)) < i32(v2 >> (p1 & 31)))) ? s.byte : u8(opaque(u32(u8(0x0u)) << (u32(0x80u) & 7))));
}

BOTH __noinline__ i16 kernel0_f2(State &s, u32 p0, i32 p1) {
  u8 v0 = s.byte;
  u16 v1 = u16(opaque(u32(u16(s.word[opaque(p1) % 4])) - u32(u16(s.word[opaque(p1) % 4]))));
  i64 v2 = (((p0 >> 5 & 1) == 0) ? i64(s.byte) : s.wide);
  u64 v3 = u64(u64(within<u64, f64>(s.real, -1, 0x1p64, u64(0x5u))) + u64(u64(s.wide)));
  f32 v4 = fused(s.single, s.single, f32(v2));
  u32 n0 = 0, n1 = 0, n2 = 0, n3 = 0;
  { i8 got = kernel0_f0(s, within<u16, f32>(f32(p0), -1, 0x1p16, u16(0xffffu)), i32(s.word[opaque(p1) % 4])); v1 = u16(got); }
  v0 = u8(opaque(u32(v0) + u8(opaque(u8(0xfeu) >> 1))));
  { i8 got = kernel0_f0(s, within<u16, f64>(s.real, -1, 0x1p16, u16(0x101u)), i32(u32(i32(0xefcb07dcu)) * u32(i32(0x3f60c995u)))); s.small = i16(got); }
  for (n0 = 0; n0 < opaque(1 + u32(u32(s.word[1]) - u32(p0)) % 5); ++n0) {
    n1 = 0;
    for (n1 = 0; n1 < opaque(8); ++n1) {
      if ((u32(i8(v2)) > u32(rotate<u32>(p0, s.word[opaque(p1) % 4])))) break;
      v0 = u8(opaque(v0 >> (u32(p1) & 7)));
      label1:
      s.byte = u8(opaque(u32(u8(opaque(u32(s.byte) ^ u32(s.byte)))) + u32(u8(i8(0x4u)))));
    }
    {
      s.single = mul(ratio(v4, s.single), mul(s.single, s.single));
    }
    label2:;
    s.single = fused(fused(f32(n0), v4, f32(-0.005709175020456314)), fused(v4, within<f32, f64>(s.real, -3e38, 3e38, f32(-0.5)), f32(0.01092907041311264)), f32(-2.337263584136963));
  }
  v1 = u16(opaque(u32(v1) - u16(p1)));
  n2 = 0;
  for (n2 = 0; n2 < opaque(3); ++n2) {
    for (n3 = 0; n3 < opaque(3); ++n3) {
      v4 = mul(s.single, v4);
      s.hash = mix(s.hash, v1);
      s.byte = greater<u8>(u8(s.word[opaque(v3) % 4]), s.byte);
    }
    v1 = (((v4 >= v4)) ? v1 : v1);
    label3:
    v2 = i64(u64(v2) ^ i64(s.byte));
  }
  v2 = i64(u64(v2) ^ i64(count_ones(i64(0xfffffffffffffffdu))));
  s.wide = i64(u64(s.wide) ^ i64(u64(i64(-u64(i64(0xfffffffffffffffdu)))) + u64(i64(-u64(i64(0x8f08f57f19b2ddaeu))))));
  s.hash = mix(s.hash, v0);
  s.hash = mix(s.hash, v1);
  s.hash = mix(s.hash, v2);
  s.hash = mix(s.hash, v3);
  s.hash = mix(s.hash, bits(v4));
  return i16(opaque(~u32(within<i16, f64>(f64(s.byte), -0x1p15, 0x1p15, i16(0x1332u)))));
}

BOTH __noinline__ u8 kernel0_f3(State &s, u32 p0) {
  f32 v0 = mul(f32(s.wide), s.single);
  u8 v1 = (((f64(-1.0) == s.real)) ? s.byte : u8(bits(s.single)));
  i32 v2 = i32(u32(i32(bits(s.real))) * u32(i32(0x26a4143au)));
  i32 v3 = v2;
  f32 v4 = ratio(f32(0.06355664134025574), f32(p0));
  i32 v5 = lesser<i32>(within<i32, f32>(v0, -0x1p31, 0x1p31, i32(0xffffefffu)), i32(0x2u));
  i64 v6 = i64(count_ones(s.wide));
  u32 a0[4] = {s.word[0], s.word[opaque(s.wide) % 4], s.word[opaque(s.byte) % 4], u32(0x29e3a930u)};
  if ((within<u32, f32>(mul(v0, v0), -1, 0x1p32, u32(0x10000001u)) >= u32(u64(u32(rotate<u32>(p0, u32(0xfffu)))) * u64(u32(u32(u32(0xa65910a6u)) ^ u32(p0))) >> 32))) {
    v2 = i32(u32(v2) + i32(u32(i32(u32(v3) | u32(i32(0x1u)))) & u32(i32(0xae361f0du))));
    if ((u16(opaque(u32(u16(v3)) + u32(u16(opaque(~u32(u16(v5))))))) > within<u16, f64>(ratio(s.real, s.real), -1, 0x1p16, u16(0xa41du)))) {
      s.wide = i64(u64(s.wide) - i64(u64(i64(u64(i64(v3)) * u64(i64(0x5ad4ee452f760fb6u)))) | u64((((s.single > v0)) ? v6 : s.wide))));
      if ((s.hash >> 2 & 3) == 0 && (!(u64(0xffffffffffffffu) < u64(0x3u)))) return u8(opaque(u32(v1) << 0));
    }
  } else {
    s.small = i16(opaque(u32(s.small) ^ i16(opaque(u32(s.small) << (a0[opaque(p0) % 4] & 15)))));
    switch (u32(u32(s.word[3]) + ((f32(1.5) != v4))) % 4) {
      default:
        v0 = v4;
        v4 = ratio(f32(p0), f32(v6));
        break;
      case 0:
        s.real = s.real;
        v4 = f32(s.small);
        break;
      case 3:
        s.wide = v6;
        v1 = u8(opaque(u32(v1) ^ greater<u8>(u8(opaque(u32(v1) & u32(s.byte))), u8(opaque(u32(s.byte) - u32(u8(s.word[opaque(s.small) % 4])))))));
        break;
    }
  }
  s.hash = mix(s.hash, bits(v0));
  s.hash = mix(s.hash, v1);
  s.hash = mix(s.hash, v2);
  s.hash = mix(s.hash, v3);
  s.hash = mix(s.hash, bits(v4));
  s.hash = mix(s.hash, v5);
  s.hash = mix(s.hash, v6);
  s.hash = mix(s.hash, a0[opaque(s.byte) % 4]);
  return u8(opaque(u32((((u32(0xff23ed8au) < s.word[opaque(v6) % 4])) ? v1 : s.byte)) * u32(u8(opaque(u32(u8(p0)) ^ u32(u8(0x1fu)))))));
}

BOTH __noinline__ u8 kernel0_f4(State &s, u64 p0, f64 p1, f32 p2) {
  f32 v0 = fused(p2, f32(-3.0), f32(0.0));
  u32 v1 = u32(u32(s.word[opaque(p0) % 4]) + u32(u32(bits(s.single))));
  i32 v2 = greater<i32>(i32(bits(s.real)), i32(s.byte));
  i8 v3 = i8(opaque(u32(i8(v2)) - u32(i8(v2))));
  u16 v4 = u16(opaque(-u32(within<u16, f32>(s.single, -1, 0x1p16, u16(0x6c1au)))));
  u8 v5 = (((v1 >> 3 & 3) == 0) ? u8(0x3u) : s.byte);
  u32 n0 = 0, n1 = 0;
  p2 = fused(add(mul(f32(-4.0), f32(3.4081034660339355)), mul(s.single, p2)), add(mul(f32(v4), s.single), root(f32(s.small))), fused(fused(f32(3.5), p2, f32(-2.5)), f32(-13.904563903808594), f32(3.5)));
  s.byte = u8(opaque(u32(s.byte) + u32(u8(0xc1u))));
  for (n0 = 0; n0 < opaque(1 + u32(u32(s.word[opaque(v2) % 4]) | u32(u32(s.small))) % 9); ++n0) {
    s.small = i16(opaque(u32(s.small) - greater<i16>(i16(opaque(u32(s.small) ^ u32(i16(0xbu)))), i16(bits(f32(v3))))));
    s.single = lesser<f32>(s.single, f32(-3.0));
  }
  switch (u32(u32(bits(p2)) >> (u32(s.small) & 31)) % 23) {
    case 6:
      p2 = floorf(ceilf(p2));
      if (((f64(v4) < f64(-0.5))) && (!(u64(u64(p0) ^ u64(p0)) != u64(0x68a2c525a4bff42fu)))) {
        s.wide = i64(u64(s.wide) ^ s.wide);
        s.hash = mix(s.hash, s.wide);
        if ((s.hash >> 15 & 3) == 0 && ((add(f64(s.byte), p1) < s.real))) return u8(v2);
      } else {
        p2 = add(fused(p2, v0, f32(-1.0464472770690918)), rintf(p2));
        s.hash = mix(s.hash, bits(v0));
        s.hash = mix(s.hash, bits(v0));
      }
      break;
    case 9:
      p2 = fused(f32(v2), add(within<f32, f64>(s.real, -3e38, 3e38, f32(3.5)), s.single), fused(v0, v0, f32(0.5)));
      switch (u32(u32(u32(bits(v0))) * u32(u32(bits(p2)))) % 6) {
        case 0:
          s.hash = mix(s.hash, s.byte);
          v0 = f32(v1);
          break;
        case 2:
          v4 = u16(opaque(u32(v4) - u16(opaque(u32(u16(opaque(v4 >> 10))) | u32(u16(0x0u))))));
        case 3:
          s.hash = mix(s.hash, bits(p2));
          if ((s.hash >> 13 & 3) == 0 && (!(u32(s.wide) >= u32(u32(s.word[opaque(n0) % 4]) + u32(n0))))) return u8(opaque(u32(v5) ^ u32(v5)));
          break;
        case 5:
          v1 = u32(u32(v1) + u32(u32(n0) ^ u32(u32(0xa7521cfu))));
          v3 = quotient<i8>(v3, i8(0x59u));
        default:
          s.byte = u8(opaque(u32(s.byte) - (((s.word[opaque(v5) % 4] < u32(0xe58576fcu))) ? s.byte : u8(0xebu))));
      }
      break;
    case 21:
      if ((s.hash >> 19 & 3) == 0 && ((v1 >> 2 & 1) == 0)) return s.byte;
      if ((s.hash >> 24 & 3) == 0 && ((i64(rotate<u64>(s.wide, within<u32, f64>(s.real, -1, 0x1p32, u32(0x94e19eceu)))) >= i64(u64(i64(0x4e884befddec46b2u)) << (within<u32, f32>(s.single, -1, 0x1p32, u32(0xd9384bb3u)) & 63))))) return u8(opaque(rotate<u32>(s.byte, u32(0x8d7e078au))));
      s.hash = mix(s.hash, v3);
      if ((s.hash >> 5 & 3) == 0 && ((lesser<u32>(u32(0xb4bbb8f7u), n0) > (((p2 >= f32(2.938661575317383))) ? v1 : s.word[opaque(s.byte) % 4])))) return u8(opaque(u32(within<u8, f64>(p1, -1, 0x1p8, u8(0x92u))) << (u32(v3) & 7)));
      break;
    case 22:
      if ((s.hash >> 4 & 3) == 0 && (((v2 > v2)) && ((v5 > v5)))) return u8(opaque(u32(v5) + ((within<u8, f32>(s.single, -1, 0x1p8, u8(0xe0u)) > s.byte))));
      s.single = root(v0);
      if ((s.hash >> 16 & 3) == 0 && ((u32(u32(n0) << (s.word[opaque(v3) % 4] & 31)) >> 1 & 1) == 0)) return greater<u8>(within<u8, f32>(s.single, -1, 0x1p8, u8(0x69u)), s.byte);
      break;
  }
  s.small = i16(opaque(u32(s.small) ^ i16(i32(v2 >> 24))));
  n1 = opaque(1 + u32(u32(v1) + u32(u32(0xbu))) % 4);
  while (n1-- > 0) {
    s.hash = mix(s.hash, s.wide);
    s.hash = mix(s.hash, s.byte);
  }
  p2 = rintf(p2);
  if ((((n0 >> 2 & 3) == 0) != ((v1 < u32(0xb3939c2fu)))) != (((u32(v4) >> 5 & 1) == 0) != ((v4 != u16(0x8977u))))) {
    if ((s.hash >> 3 & 3) == 0 && ((u32(u32(s.word[opaque(s.byte) % 4]) - u32(n0)) >> 2 & 3) == 0)) return lesser<u8>(u8(v3), u8(n0));
    if ((s.hash >> 28 & 3) == 0 && (((i32(0x6ca399cbu) == i32(s.byte))) && ((n1 > u32(0x4eab14d8u))))) return s.byte;
    if ((s.hash >> 28 & 3) == 0 && (((i16(v1) == i16(0x400u))) || ((v1 >> 2 & 1) == 0))) return u8(u16(0xfff9u));
    if ((s.hash >> 24 & 3) == 0 && ((v5 == u8(0x58u)))) return v5;
  }
  p0 = u64(rotate<u64>(p0, n0));
  s.hash = mix(s.hash, bits(v0));
  s.hash = mix(s.hash, v1);
  s.hash = mix(s.hash, v2);
  s.hash = mix(s.hash, v3);
  s.hash = mix(s.hash, v4);
  s.hash = mix(s.hash, v5);
  return u8(opaque(leading_zeros(u8(opaque(~u32(s.byte))))));
}

BOTH __noinline__ i32 kernel0_f5(State &s, u64 p0) {
  f64 v0 = add(f64(s.byte), s.real);
  f32 v1 = ((!(s.single <= s.single)) ? s.single : s.single);
  u64 v2 = u64(s.word[opaque(s.byte) % 4]);
  i32 v3 = i32(u32(i32(0xe1ca1b7fu)) | u32(within<i32, f64>(v0, -0x1p31, 0x1p31, i32(0xaf8a8979u))));
  i8 a0[3] = {i8(p0), i8(bits(v1)), i8(s.word[opaque(v3) % 4])};
  u64 a1[5] = {u64(s.small), p0, p0, p0, u64(0x5u)};
  u32 n0 = 0, n1 = 0;
  for (n0 = 0; n0 < opaque(1 + u32(u32(s.word[2]) + u32(s.word[opaque(v3) % 4])) % 4); ++n0) {
    { i8 got = kernel0_f0(s, u16(opaque(u16(0x1fecu) >> (s.word[opaque(s.byte) % 4] & 15))), i32(u32(i32(bits(s.single))) + u32(v3))); s.wide = i64(got); }
    if (((s.single != s.single)) && ((n0 <= u32(0xfffffffcu)))) continue;
    if (!(mul(f64(u64(s.word[opaque(s.wide) % 4])), add(f64(n0), s.real)) <= fused(fused(s.real, f64(-1.016007661819458), f64(0.0049289520829916)), (-f64(s.word[opaque(s.wide) % 4])), fused(f64(s.byte), f64(1.5), v0)))) {
      s.word[opaque(v2) % 4] = u32(u32(s.word[opaque(v2) % 4]) ^ u32(u32(u32(u32(n0) * u32(u32(0xau)))) * u32(lesser<u32>(n0, n0))));
      s.hash = mix(s.hash, a0[opaque(s.wide) % 3]);
      s.word[0] = u32(s.byte);
      v1 = fabsf(mul(s.single, v1));
    } else {
      v1 = add(s.single, s.single);
      v3 = i32(u32(v3) ^ modulo<i32>(v3, i32(0x2u)));
      p0 = u64(u64(p0) ^ ((!(v3 <= i32(0xfd9c5226u))) ? a1[2] : a1[opaque(s.byte) % 5]));
    }
  }
  {
    { u8 got = kernel0_f3(s, u32(s.byte)); s.word[opaque(n0) % 4] = u32(got); }
    v3 = i32(u32(v3) ^ i32(u32(i32(bits(v0))) - u32(i32(v2))));
  }
  label1:;
  v0 = s.real;
  {
    n1 = 0;
    do {
      if ((fused(s.real, v0, s.real) <= (((within<i32, f64>(v0, -0x1p31, 0x1p31, i32(0x90de1561u)) > i32(0xf328cfb6u))) ? v0 : v0))) goto label2;
      if ((u32(s.small) >> 4 & 3) == 0) goto label2;
      v2 = v2;
      s.single = mul(truncf(v1), root(s.single));
    } while (++n1 < opaque(1 + u32(u32(s.word[opaque(s.byte) % 4]) ^ u32(n0)) % 5));
  }
  label2:;
  {
    s.real = mul(f64(a1[opaque(n0) % 5]), f64(v3));
    v0 = f64(u16(opaque(-u32(u16(opaque(u32(within<u16, f64>(v0, -1, 0x1p16, u16(0x5u))) ^ u32(u16(s.small))))))));
    if ((u32(u32(-u32(n1)) >> 7) >= u32(0x80000000u))) {
      if (((s.word[opaque(p0) % 4] >> 0 & 1) == 0) && ((u32(v3) >> 4 & 1) == 0)) goto label3;
      v2 = u64(0x3u);
    } else {
      v3 = i32(u32(v3) + i32(v3 >> (within<u32, f32>(s.single, -1, 0x1p32, u32(0xee1a71d5u)) & 31)));
      s.word[opaque(s.small) % 4] = u32(u32(s.word[opaque(s.small) % 4]) ^ within<u32, f64>(s.real, -1, 0x1p32, u32(0x5u)));
    }
  }
  label3:;
  p0 = p0;
  s.real = fused(greater<f64>(add(v0, s.real), mul(v0, f64(v2))), (-root(f64(p0))), mul(f64(v2), f64(-0.0017775092273950577)));
  s.hash = mix(s.hash, bits(v0));
  s.hash = mix(s.hash, bits(v1));
  s.hash = mix(s.hash, v2);
  s.hash = mix(s.hash, v3);
  s.hash = mix(s.hash, a0[opaque(n1) % 3]);
  s.hash = mix(s.hash, a1[opaque(n0) % 5]);
  return i32(i32(u32(v3) & u32(i32(0xefbe030bu))) >> (u32(s.wide) & 31));
}

BOTH u64 kernel0_f6(State &s, i64 p0, u8 p1, f32 p2) {
  i64 v0 = i64(u64(i64(0x8bd5f349cb091098u)) + u64(i64(s.small)));
  u32 v1 = u32(u32(s.word[opaque(p0) % 4]) * u32(u32(s.small)));
  i16 v2 = (((s.wide != i64(0x1b4e482ab7b9394au))) ? s.small : i16(s.word[opaque(s.wide) % 4]));
  i64 v3 = i64(u64(i64(s.byte)) ^ u64(v0));
  u32 n0 = 0, n1 = 0;
  n0 = 0;
  do {
    for (n1 = 0; n1 < opaque(1 + u32(i8(p1)) % 4); ++n1) {
      if ((u32(s.small) >> 1 & 1) == 0) continue;
      s.word[3] = u32(within<i32, f32>(f32(v1), -0x1p31, 0x1p31, i32(0x1u)));
      s.single = fused(f32(u64(0xad87b30f717cc384u)), add(s.single, f32(v0)), f32(-4.0));
    }
    p1 = u8(opaque(u32(p1) + s.byte));
  } while (++n0 < opaque(1 + u32(u32(u32(s.byte)) ^ u32(u32(p1))) % 3));
  s.byte = u8(opaque(u32(s.byte) ^ u8(opaque(u32(u8(opaque(u32(u8(0xdcu)) ^ u32(u8(v0))))) * u32(u8(opaque(u64(p1) * u64(s.byte) >> 8)))))));
  {
    if (((i32(0x916a85d3u) < i32(s.word[opaque(s.byte) % 4]))) && ((u32(0x5edce379u) >> 0 & 1) == 0)) goto label1;
    if ((u32(u32(u32(0xd686fb7bu)) << 26) > quotient<u32>(s.word[1], n1))) goto label1;
  }
  label1:;
  { u8 got = kernel0_f3(s, u32(u32(s.word[opaque(s.wide) % 4]) ^ u32(u32(0x39502386u)))); p1 = got; }
  s.wide = i64(u64(s.wide) ^ i64(u64(p0) - u64(v3)));
  p2 = add(ratio(fused(p2, f32(n1), f32(p1)), ceilf(p2)), f32(i32(u32(i32(bits(s.single))) + ((u32(v0) >> 1 & 1) == 0))));
  s.hash = mix(s.hash, v0);
  s.hash = mix(s.hash, v1);
  s.hash = mix(s.hash, v2);
  s.hash = mix(s.hash, v3);
  return u64(i64(u64(i64(0x10000u)) ^ u64(v0)));
}

BOTH __noinline__ i32 kernel0_f7(State &s, i8 p0) {
  i32 v0 = i32(u32(i32(0x87452624u)) + u32(i32(s.wide)));
  i64 v1 = (((v0 <= v0)) ? i64(0x400000000000000u) : i64(p0));
  u32 v2 = u32(u32(s.word[opaque(p0) % 4]) << (s.word[opaque(v0) % 4] & 31));
  u16 v3 = quotient<u16>(u16(s.word[opaque(s.byte) % 4]), u16(0xffe0u));
  i32 a0[8] = {i32(s.byte), i32(v2), i32(v3), i32(s.byte), v0, i32(0x400u), v0, v0};
  f32 a1[5] = {s.single, f32(v1), f32(v0), f32(0.10161614418029785), f32(-0.018725618720054626)};
  u32 n0 = 0, n1 = 0, n2 = 0, n3 = 0, n4 = 0;
  s.real = fused(mul(f64(a0[6]), f64(s.wide)), (((v2 > u32(0x0u))) ? s.real : s.real), f64(2.0));
  for (n0 = 0; n0 < opaque(1 + u32(rotate<u32>(u32(v0), s.word[opaque(s.byte) % 4])) % 6); ++n0) {
    if ((u32(u32((((v2 >> 1 & 1) == 0) ? n0 : u32(0x182a2111u))) ^ u32(v2)) != u32(i32(u32(a0[0]) ^ u32(i32(0x711fcf59u)))))) {
      v3 = u16(opaque(u32(v3) + u16(opaque(u32(u16(s.wide)) << 6))));
      v1 = lesser<i64>(s.wide, v1);
      v1 = i64(u64(v1) ^ s.wide);
    }
    if ((((s.small > i16(0x1u))) != ((u32(0x335fc417u) >> 2 & 3) == 0)) || ((i16(opaque(u32(s.small) << 9)) != i16(0xc50u)))) {
      s.hash = mix(s.hash, v0);
      if (!(f64(a0[opaque(s.small) % 8]) >= mul(s.real, s.real))) continue;
    }
    s.single = root(fabsf(s.single));
    {
      n1 = opaque(2);
      while (n1-- > 0) {
        a0[2] = i32(u32(a0[2]) - modulo<i32>(i32(u32(((!(f32(v3) >= f32(2.0))) ? i32(p0) : a0[opaque(n0) % 8])) & u32(i32(0x61480bf2u))), ((((v2 >> 0 & 1) == 0) != ((i16(a0[7]) < s.small))) ? greater<i32>(i32(0x7ffffu), i32(0x40000u)) : i32(u32(i32(s.small)) + u32(v0)))));
      }
      {
        p0 = i8(opaque(u32(p0) ^ i8(opaque(u32(i8(0x5du)) << 4))));
        s.byte = u8(opaque(u32(s.byte) + ((!(s.word[opaque(s.byte) % 4] == u32(0xffffe001u))) ? s.byte : u8(s.word[opaque(v2) % 4]))));
        if ((i32(i64(i32(s.small)) * i64(i32(s.small)) >> 32) >= i32(u32(a0[opaque(s.wide) % 8]) + u32(v0)))) break;
      }
      label2:;
      s.single = mul(s.single, s.single);
    }
    label1:;
  }
  s.byte = within<u8, f32>(s.single, -1, 0x1p8, u8(0x95u));
  s.word[opaque(v3) % 4] = greater<u32>(u32(u32(v2) | u32(u32(0x200000u))), u32(u32(u32(v3)) + ((u32(a0[opaque(v2) % 8]) >> 4 & 1) == 0)));
  if ((lesser<i32>(i32(p0), i32(u32(i32(v2)) - u32(i32(0x4u)))) >= i32(0x22600782u))) {
    { i8 got = kernel0_f0(s, u16(bits(f64(-0.46459370851516724))), i32(u32(v0) << (n0 & 31))); a1[opaque(s.small) % 5] = f32(got); }
    s.wide = i64(u64(s.wide) - i64(u64(v1) - u64(s.wide)));
    s.real = add(fused(f64(3.1000561714172363), s.real, f64(-13.99887466430664)), add(f64(0.5), f64(-0.0033720731735229492)));
    v2 = u32(u32(v2) + u32(v3));
  }
  switch (u32(u32(n0) - u32(u32(0x558856d5u))) % 23) {
    case 1:
      v3 = u16(opaque(leading_zeros((((u32(v0) >> 4 & 3) == 0) ? u16(0x7fffu) : v3))));
      s.hash = mix(s.hash, p0);
      s.hash = mix(s.hash, bits(s.single));
      {
        v2 = v2;
        a1[opaque(n0) % 5] = add(f32(s.word[opaque(s.wide) % 4]), root(a1[opaque(v1) % 5]));
      }
      label3:;
      break;
    case 3:
      if ((s.hash >> 0 & 3) == 0 && ((v3 > u16(0x6u)))) return i32(0x1000001u);
      s.wide = i64(u64(i64(rotate<u64>(i64(bits(a1[opaque(v0) % 5])), v2))) | u64(i64(u64(i64(s.word[opaque(v1) % 4])) - u64(v1))));
      break;
    case 6:
      v3 = u16(opaque(u32(v3) ^ u16(opaque(~u32(u16(opaque(u32(within<u16, f32>(a1[opaque(v2) % 5], -1, 0x1p16, u16(0x4b03u))) - u32(u16(0x8000u)))))))));
      if ((s.hash >> 27 & 3) == 0 && (((i64(0x9c63709650c4f0b0u) != i64(a0[opaque(v3) % 8]))) || ((i8(s.small) <= p0)))) return i32(v3);
      if ((s.hash >> 17 & 3) == 0 && ((f32(p0) > add(a1[opaque(v1) % 5], f32(-0.029421336948871613))))) return a0[opaque(v0) % 8];
      p0 = i8(opaque(count_ones(i8(0x2fu))));
      break;
    case 7:
      s.real = greater<f64>(s.real, s.real);
      s.hash = mix(s.hash, v1);
      break;
    case 17:
      s.single = mul(fused(ratio(f32(1.233079173108564e-19), s.single), f32(v0), (((s.word[opaque(s.wide) % 4] >> 2 & 3) == 0) ? f32(-0.018385838717222214) : a1[opaque(v2) % 5])), s.single);
      if ((s.hash >> 9 & 3) == 0 && ((greater<u8>(s.byte, u8(p0)) == u8(0x2u)))) return i32(n1);
      break;
    case 18:
      if ((i8(opaque(u32(i8(opaque(rotate<u32>(p0, s.word[opaque(n1) % 4])))) * u32(p0))) <= i8(opaque(u32(i8(opaque(i64(p0) * i64(p0) >> 8))) + u32(i8(opaque(p0 >> 2))))))) {
        s.hash = mix(s.hash, v0);
        s.byte = u8(opaque(u32(s.byte) - u8(opaque(u32(u8(opaque(u32(s.byte) ^ u32(s.byte)))) - u32(u8(0x9u))))));
      } else {
        s.small = i16(opaque(u32(s.small) + i16(opaque(u32(greater<i16>(i16(0xffc0u), i16(0x445du))) ^ u32(i16(opaque(u32(s.small) << (n0 & 15))))))));
        if ((s.hash >> 4 & 3) == 0 && ((i64(u64(v1) + u64(i64(0x9db0b7b1faaab627u))) > i64(n1)))) return i32(count_ones(i32(n1)));
      }
      a0[5] = i32(u32(a0[5]) ^ i32(u32(i32(u32(a0[opaque(s.byte) % 8]) | u32(i32(0x90a75d42u)))) | u32(i32(0x8u))));
    case 22:
      s.real = add(mul(f64(2.5), s.real), f64(s.byte));
      switch (u32(u32(n0) & u32(n1)) % 6) {
        case 0:
          a1[opaque(v0) % 5] = s.single;
        case 1:
          p0 = i8(s.small);
          s.word[opaque(v0) % 4] = u32(u32(u32(u32(s.word[opaque(n0) % 4]) - u32(n1))) - u32(u32(0x168b0bb4u)));
          break;
        case 2:
          v1 = greater<i64>(i64(leading_zeros(i64(0x8u))), v1);
          break;
        default:
          s.hash = mix(s.hash, v1);
          if ((s.hash >> 1 & 3) == 0 && (((v3 < v3)) || ((v3 >= v3)))) return i32(u32(v0) << (u32(bits(a1[opaque(v3) % 5])) & 31));
          break;
        case 4:
          if ((s.hash >> 2 & 3) == 0 && (((s.word[opaque(p0) % 4] >> 3 & 3) == 0) || ((n1 >> 4 & 1) == 0))) return i32(-u32(i32(s.wide)));
          break;
        case 5:
          s.word[opaque(v0) % 4] = u32(u32(n0) ^ u32(u32(0xd124069bu)));
          break;
      }
      break;
  }
  n2 = opaque(1 + lesser<u32>(within<u32, f32>(a1[4], -1, 0x1p32, u32(0x8d276657u)), n1) % 3);
  while (n2-- > 0) {
    if (((n0 >> 5 & 1) == 0) || ((u32(s.byte) >> 0 & 1) == 0)) continue;
    for (n3 = 0; n3 < opaque(2); ++n3) {
      if (((u32(0x2d7ff3b8u) >> 1 & 1) == 0) || ((within<u64, f32>(a1[opaque(p0) % 5], -1, 0x1p64, u64(0xebfd5f003775213bu)) < u64(v3)))) continue;
      s.byte = u8(opaque(u32(s.byte) ^ quotient<u8>(u8(opaque(u32(s.byte) - u32(u8(n3)))), u8(0xfbu))));
    }
    v0 = within<i32, f64>(floor(s.real), -0x1p31, 0x1p31, i32(0x2u));
  }
  s.byte = u8(opaque(u32(s.byte) - u8(opaque(u32(u8(u32(s.small))) | u32(u8(0xb6u))))));
  s.single = add(add(mul(s.single, f32(s.word[opaque(n2) % 4])), add(s.single, f32(s.wide))), add(mul(a1[3], a1[opaque(n0) % 5]), add(s.single, s.single)));
  n4 = opaque(3);
  while (n4-- > 0) {
    if (((a0[0] >= i32(0x52a7c930u))) && ((n2 >> 3 & 1) == 0)) continue;
    p0 = i8(opaque(u32(p0) - i8(s.byte)));
    s.real = (((u16(bits(f32(v1))) < u16(0xfffdu))) ? (-s.real) : mul(f64(0.21999448537826538), f64(s.single)));
  }
  {
    if ((s.hash >> 24 & 3) == 0 && (!(u8(opaque(within<u8, f64>(s.real, -1, 0x1p8, u8(0x1u)) >> 2)) > u8(opaque(u32(u8(a0[opaque(n4) % 8])) + u32(s.byte)))))) return i32(u32(0xfffff800u));
    s.real = mul(fused(f64(s.wide), f64(-0.05880916118621826), f64(0.10013237595558167)), mul(s.real, s.real));
    if ((s.hash >> 25 & 3) == 0 && ((i16(opaque(u32(s.small) - u32(s.small))) > within<i16, f64>(s.real, -0x1p15, 0x1p15, i16(0xbu))))) return (((f32(v3) < f32(-2.58551025390625))) ? v0 : a0[opaque(v0) % 8]);
  }
  label4:;
  s.wide = i64(u64(v1) - u64(i64(0x3ffffffu)));
  s.hash = mix(s.hash, v0);
  s.hash = mix(s.hash, v1);
  s.hash = mix(s.hash, v2);
  s.hash = mix(s.hash, v3);
  s.hash = mix(s.hash, a0[opaque(v0) % 8]);
  s.hash = mix(s.hash, bits(a1[opaque(v3) % 5]));
  return i32(i32(u32(a0[2]) - u32(a0[opaque(n1) % 8])) >> 6);
}

__global__ void kernel0(const u64 *in, u32 *out, u32 rounds) {
  const u32 block = blockIdx.x, t = threadIdx.x;
  State s = initial(in, block * 32 + t);
  for (u32 round = 0; round < rounds; ++round) {
    // phase 0: call kernel0_f2
    {
      { u64 got = kernel0_f2(s, u32(s.wide), i32(-u32(i32(s.wide)))); s.hash = mix(s.hash, got); s.word[3] += u32(got); }
      out[(round * 5 + 0) * 64 + block * 32 + t] = digest(s);
    }
    // phase 1: atomicAdd in shared memory
    {
      __shared__ u32 bins[3];
      if (t < 3) bins[t] = 0;
      __syncthreads();
      u32 *bin = &bins[s.hash % 3], value = u32(u32(u32(u32(s.word[opaque(s.byte) % 4]) * u32(s.hash))) << (u32(u32(u32(s.wide)) * u32(s.hash)) & 31));
      atomicAdd(bin, value);
      __syncthreads();
      { u64 got = bins[t % 3]; s.hash = mix(s.hash, got); s.word[3] += u32(got); }
      __syncthreads();
      out[(round * 5 + 1) * 64 + block * 32 + t] = digest(s);
    }
    // phase 2: __shfl_down_sync
    {
      u32 lane = u32(u32(s.word[opaque(s.wide) % 4]) - u32(u32(bits(s.single)))) % 32;
      f64 received = __shfl_down_sync(~0u, add(add(s.real, s.real), f64(-0.4202423095703125)), lane, 32);
      { u64 got = bits(received); s.hash = mix(s.hash, got); s.word[1] += u32(got); }
      out[(round * 5 + 2) * 64 + block * 32 + t] = digest(s);
    }
    // phase 3: call kernel0_f5
    {
      { u64 got = kernel0_f5(s, u64(u64(within<u64, f32>(s.single, -1, 0x1p64, u64(0x0u))) & u64(u64(0xb2e4c588d5d1241cu)))); s.hash = mix(s.hash, got); s.word[3] += u32(got); }
      out[(round * 5 + 3) * 64 + block * 32 + t] = digest(s);
    }
    // phase 4: call kernel0_f7
    {
      { u64 got = kernel0_f7(s, i8(opaque(u32(i8(bits(s.single))) | u32(i8(t))))); s.hash = mix(s.hash, got); s.word[2] += u32(got); }
      out[(round * 5 + 4) * 64 + block * 32 + t] = digest(s);
    }
  }
}

static void kernel0_model(const u64 *in, u32 *out, u32 rounds) {
  for (u32 block = 0; block < BLOCKS; ++block) {
    State states[32];
    for (u32 t = 0; t < 32; ++t) { State &s = states[t]; s = initial(in, block * 32 + t); }
    for (u32 round = 0; round < rounds; ++round) {
      // phase 0: call kernel0_f2
      {
        for (u32 t = 0; t < 32; ++t) { State &s = states[t]; { u64 got = kernel0_f2(s, u32(s.wide), i32(-u32(i32(s.wide)))); s.hash = mix(s.hash, got); s.word[3] += u32(got); } }
        for (u32 t = 0; t < 32; ++t) { State &s = states[t]; out[(round * 5 + 0) * 64 + block * 32 + t] = digest(s); }
      }
      // phase 1: atomicAdd in shared memory
      {
        u32 bins[3] = {};
        for (u32 t = 0; t < 32; ++t) { State &s = states[t]; u32 *bin = &bins[s.hash % 3], value = u32(u32(u32(u32(s.word[opaque(s.byte) % 4]) * u32(s.hash))) << (u32(u32(u32(s.wide)) * u32(s.hash)) & 31)); *bin = *bin + value; }
        for (u32 t = 0; t < 32; ++t) { State &s = states[t]; { u64 got = bins[t % 3]; s.hash = mix(s.hash, got); s.word[3] += u32(got); } }
        for (u32 t = 0; t < 32; ++t) { State &s = states[t]; out[(round * 5 + 1) * 64 + block * 32 + t] = digest(s); }
      }
      // phase 2: __shfl_down_sync
      {
        f64 sent[32];
        for (u32 t = 0; t < 32; ++t) { State &s = states[t]; sent[t] = add(add(s.real, s.real), f64(-0.4202423095703125)); }
        for (u32 t = 0; t < 32; ++t) { State &s = states[t]; u32 lane = u32(u32(s.word[opaque(s.wide) % 4]) - u32(u32(bits(s.single)))) % 32; f64 received = sent[t % 32 + lane < 32 ? t + lane : t]; { u64 got = bits(received); s.hash = mix(s.hash, got); s.word[1] += u32(got); } }
        for (u32 t = 0; t < 32; ++t) { State &s = states[t]; out[(round * 5 + 2) * 64 + block * 32 + t] = digest(s); }
      }
      // phase 3: call kernel0_f5
      {
        for (u32 t = 0; t < 32; ++t) { State &s = states[t]; { u64 got = kernel0_f5(s, u64(u64(within<u64, f32>(s.single, -1, 0x1p64, u64(0x0u))) & u64(u64(0xb2e4c588d5d1241cu)))); s.hash = mix(s.hash, got); s.word[3] += u32(got); } }
        for (u32 t = 0; t < 32; ++t) { State &s = states[t]; out[(round * 5 + 3) * 64 + block * 32 + t] = digest(s); }
      }
      // phase 4: call kernel0_f7
      {
        for (u32 t = 0; t < 32; ++t) { State &s = states[t]; { u64 got = kernel0_f7(s, i8(opaque(u32(i8(bits(s.single))) | u32(i8(t))))); s.hash = mix(s.hash, got); s.word[2] += u32(got); } }
        for (u32 t = 0; t < 32; ++t) { State &s = states[t]; out[(round * 5 + 4) * 64 + block * 32 + t] = digest(s); }
      }
    }
  }
}

BOTH __noinline__ u16 kernel1_f0(State &s, i32 p0, u8 p1, u16 p2) {
  u16 v0 = lesser<u16>(p2, p2);
  i32 v1 = i32(u32(i32(v0)) + u32(i32(0xf56ecafu)));
  i8 v2 = i8(opaque(u32(i8(bits(s.real))) + ((u32(p2) >> 0 & 3) == 0)));
  u32 v3 = u32(0x4bb95242u);
  i32 a0[8] = {i32(0x1ffu), v1, v1, p0, v1, v1, i32(s.byte), v1};
  s.single = fused(f32(i32(0xc8352646u)), ratio(s.single, s.single), mul(s.single, s.single));
  s.hash = mix(s.hash, p1);
  switch (u32(rotate<u32>(v3, s.word[opaque(p1) % 4])) % 6) {
    case 0:
      v2 = i8(opaque(u32(v2) + (((u32(0xfffbffffu) >> 4 & 3) == 0) ? v2 : i8(s.word[opaque(v1) % 4]))));
      s.hash = mix(s.hash, bits(s.real));
    case 3:
      s.hash = mix(s.hash, v1);
      v0 = (((i32(~u32(p0)) >= i32(u32(i32(0x495e1d51u)) * u32(i32(0xau))))) ? u16(bits(s.real)) : u16(opaque(u32(u16(0x24cbu)) + u32(u16(v1)))));
      break;
  }
  s.hash = mix(s.hash, bits(s.real));
  s.hash = mix(s.hash, v0);
  s.hash = mix(s.hash, v1);
  s.hash = mix(s.hash, v2);
  s.hash = mix(s.hash, v3);
  s.hash = mix(s.hash, a0[opaque(v1) % 8]);
  return quotient<u16>(u16(opaque(v0 >> (u32(0xffffffc1u) & 15))), u16(i32(0x81459a95u)));
}

BOTH __noinline__ u64 kernel1_f1(State &s, i32 p0) {
  f32 v0 = ratio(f32(s.byte), f32(-1.5));
  i16 v1 = i16(opaque(s.small >> (s.word[opaque(s.small) % 4] & 15)));
  i64 v2 = s.wide;
  u32 n0 = 0, n1 = 0;
  for (n0 = 0; n0 < opaque(1 + s.word[opaque(s.small) % 4] % 4); ++n0) {
    if ((u32(u32(n0) - u32(u32(0x1u))) == u32(u32(u32(0x6c5444fdu)) ^ u32(u32(0x20000001u))))) break;
    if ((s.word[opaque(p0) % 4] >> 1 & 1) == 0) break;
  }
  for (n1 = 0; n1 < opaque(1 + u32(n0 >> (n0 & 31)) % 5); ++n1) {
    if ((!(s.single < f32(-1.0))) && ((f64(v0) == s.real))) break;
    v0 = v0;
    v2 = quotient<i64>(i64(count_ones(v2)), i64(u64(v2) - u64(within<i64, f32>(v0, -0x1p63, 0x1p63, i64(0xcde712be4a6f9d0u)))));
  }
  s.hash = mix(s.hash, bits(v0));
  s.hash = mix(s.hash, v1);
  s.hash = mix(s.hash, v2);
  return within<u64, f32>(s.single, -1, 0x1p64, u64(0x42d6d08bdfb7157eu));
}

BOTH __noinline__ i16 kernel1_f2(State &s, i16 p0, i16 p1) {
  i32 v0 = i32(s.wide);
  i32 v1 = i32(i64(v0) * i64(i32(0xffffffc0u)) >> 32);
  u16 v2 = u16(opaque(u64(u16(s.byte)) * u64(u16(p1)) >> 16));
  u32 n0 = 0, n1 = 0;
  s.single = mul(s.single, s.single);
  s.single = add(f32(u32(u32(0xfffffffdu) >> 20)), mul(f32(i32(p1)), root(s.single)));
  p1 = i16(opaque(u32(p1) | u32(s.small)));
  { u64 got = kernel1_f1(s, i32(bits(s.single))); p0 = i16(got); }
  if (((greater<u32>(u32(0x9dca8cafu), s.word[opaque(p1) % 4]) >> 4 & 1) == 0) != ((i16(opaque(p1 >> 11)) <= i16(0x11u)))) {
    s.wide = i64(u64(i64(high_product(i64(v2), i64(0x22e9187abdd62e32u)))) ^ u64(i64(u64(s.wide) * u64(s.wide))));
    { u16 got = kernel1_f0(s, i32(-u32(v0)), u8(opaque(u64(s.byte) * u64(s.byte) >> 8)), u16(opaque(u32(v2) | u32(v2)))); s.byte = u8(got); }
    v1 = v0;
    s.small = i16(opaque(i64(i16(opaque(i16(v1) >> 5))) * i64(quotient<i16>(p1, i16(v0))) >> 16));
  } else {
    if ((s.hash >> 17 & 3) == 0 && ((i16(opaque(p1 >> 4)) > i16(0x2001u)))) return i16(opaque(u32(p1) + u32(s.small)));
    for (n0 = 0; n0 < opaque(6); ++n0) {
      if ((u32(within<u32, f64>(s.real, -1, 0x1p32, u32(0xa0674165u)) >> (s.word[0] & 31)) >> 1 & 1) == 0) break;
      s.hash = mix(s.hash, p1);
      p1 = i16(opaque(u32(p1) + (((within<u32, f64>(s.real, -1, 0x1p32, u32(0x436d6da0u)) >> 2 & 1) == 0) ? i16(n0) : (((v1 == i32(0x8000000u))) ? s.small : s.small))));
    }
  }
  for (n1 = 0; n1 < opaque(1 + modulo<u32>(s.word[opaque(p1) % 4], u32(0x84f26236u)) % 2); ++n1) {
    if ((s.byte <= u8(opaque(u32(u8(opaque(u32(s.byte) | u32(u8(0xd9u))))) ^ u32(u8(0x41u)))))) {
      p1 = i16(opaque(u32(p1) ^ i16(opaque(~u32(i16(i8(v0)))))));
      if (((u32(v2) >> 3 & 1) == 0) || ((n1 >> 0 & 1) == 0)) break;
      s.wide = i64(u64(s.wide) - i64(u64(i64(0x6ab1beac3ff9733au)) ^ u64(within<i64, f32>(s.single, -0x1p63, 0x1p63, i64(0x21101dc104891be3u)))));
    } else {
      if (!((((v0 < v0)) ? u64(s.wide) : u64(p0)) != quotient<u64>(u64(s.word[opaque(s.byte) % 4]), u64(0xe90875a7107d9b96u)))) continue;
    }
  }
  s.hash = mix(s.hash, v0);
  s.hash = mix(s.hash, v1);
  s.hash = mix(s.hash, v2);
  return i16(opaque(u32(i16(opaque(i64(s.small) * i64(s.small) >> 16))) << (u32(u32(s.word[opaque(p0) % 4]) ^ u32(u32(0xe381deffu))) & 15)));
}

BOTH i16 kernel1_f3(State &s, u16 p0) {
  i32 v0 = i32(-u32(i32(0x7c08cac2u)));
  f32 v1 = mul(s.single, f32(0.11573648452758789));
  f64 v2 = f64(s.wide);
  i64 v3 = lesser<i64>(within<i64, f64>(s.real, -0x1p63, 0x1p63, i64(0x9u)), s.wide);
  u32 v4 = within<u32, f32>(v1, -1, 0x1p32, u32(0xdd40b504u));
  f64 v5 = greater<f64>(f64(2.1303367614746094), v2);
  u32 a0[4] = {v4, u32(0xfe7ab44cu), s.word[opaque(v0) % 4], v4};
  u16 a1[4] = {u16(0xd40fu), p0, u16(0xbd8au), p0};
  {
    if ((mul(f32(a0[opaque(v0) % 4]), f32(13.953437805175781)) <= f32(7.803739547729492))) goto label1;
    s.real = fused(v2, v5, f64(a0[opaque(v3) % 4]));
  }
  label1:;
  v1 = add(v1, (-v1));
  s.small = i16(opaque(u32(s.small) - i16(opaque(u32(i16(opaque(i64(i16(v0)) * i64(s.small) >> 16))) ^ u32(i16(0xf661u))))));
  switch (u32(u32(a0[opaque(v0) % 4]) << 20) % 6) {
    case 3:
      if ((s.hash >> 3 & 3) == 0 && ((u8(opaque(u32(u8(0xb0u)) + u32(s.byte))) > u8(opaque(u32(s.byte) + u32(u8(0xaau))))))) return i16(v4);
      s.hash = mix(s.hash, a1[1]);
      if ((u32(u32(u32(~u32(within<u32, f64>(v5, -1, 0x1p32, u32(0x270fcc48u))))) ^ u32((((s.wide < i64(0x6u))) ? a0[2] : a0[opaque(v0) % 4]))) > u32(-u32(greater<u32>(a0[opaque(p0) % 4], a0[3]))))) {
        a1[opaque(v0) % 4] = greater<u16>(u16(opaque(u32(a1[opaque(p0) % 4]) ^ u32(u16(0xe588u)))), within<u16, f32>(s.single, -1, 0x1p16, u16(0xf959u)));
      } else {
        v5 = f64(add(s.single, s.single));
        if ((s.hash >> 25 & 3) == 0 && ((greater<u32>(v4, s.word[opaque(p0) % 4]) >> 1 & 3) == 0)) return within<i16, f32>(v1, -0x1p15, 0x1p15, i16(0xbu));
      }
      break;
    case 5:
      switch (u32(0x0u) % 4) {
        default:
          if ((s.hash >> 9 & 3) == 0 && (((s.byte > u8(0x14u))) != ((s.byte < s.byte)))) return i16(opaque(leading_zeros(s.small)));
          break;
        case 1:
          if ((s.hash >> 28 & 3) == 0 && ((greater<i32>(v0, i32(0xbfffffffu)) > i32(0x3fffffu)))) return i16(opaque(-u32(within<i16, f64>(s.real, -0x1p15, 0x1p15, i16(0xe6cdu)))));
        case 2:
          p0 = u16(opaque(u32(p0) ^ u16(opaque(-u32(u16(v4))))));
          if ((s.hash >> 25 & 3) == 0 && ((u16(opaque(u32(u16(0x1dfbu)) - u32(p0))) < u16(0x1u)))) return i16(opaque(u32(s.small) - u32(s.small)));
          break;
        case 3:
          s.small = i16(opaque(u32(s.small) + i16(i8(bits(s.real)))));
          s.byte = u8(opaque(u32(u8(v0)) << 3));
          break;
      }
      v4 = u32(u32(u32(0x8e583c6u)) - u32(within<u32, f64>(v5, -1, 0x1p32, u32(0x7fffu))));
      s.small = i16(opaque(u32(s.small) - i16(opaque(i64((((v0 >= v0)) ? i16(s.wide) : s.small)) * i64(i16(opaque(i64(i16(0x18dfu)) * i64(s.small) >> 16))) >> 16))));
      break;
  }
  switch ((((u32(0x1fc7d5b7u) >> 2 & 3) == 0) ? s.word[opaque(s.byte) % 4] : u32(0x169195cdu)) % 23) {
    case 14:
      v5 = v2;
      v5 = mul(mul(f64(-1.0726492404937744), f64(-1.5)), f64(-15.628335952758789));
      s.single = v1;
      break;
    case 19:
      s.single = add(ratio(s.single, f32(-1.8213329315185547)), mul(within<f32, f64>(s.real, -3e38, 3e38, f32(-4.0)), f32(-0.008423279970884323)));
    default:
      s.wide = i64(u32(u32(s.word[opaque(v0) % 4]) + u32(a0[opaque(s.wide) % 4])));
      s.wide = i64(u64(s.wide) ^ i64(modulo<u64>(u64(0xb94f4c8d61820122u), u64(v4))));
      break;
  }
  s.hash = mix(s.hash, v0);
  s.hash = mix(s.hash, bits(v1));
  s.hash = mix(s.hash, bits(v2));
  s.hash = mix(s.hash, v3);
  s.hash = mix(s.hash, v4);
  s.hash = mix(s.hash, bits(v5));
  s.hash = mix(s.hash, a0[opaque(s.small) % 4]);
  s.hash = mix(s.hash, a1[opaque(v4) % 4]);
  return modulo<i16>(i16(opaque(u32(s.small) ^ u32(i16(0x2aeau)))), i16(opaque(rotate<u32>(s.small, v4))));
}

BOTH i16 kernel1_f4(State &s, u64 p0, u16 p1, i8 p2, f32 p3) {
  i64 v0 = (((i32(s.word[2]) < within<i32, f64>(s.real, -0x1p31, 0x1p31, i32(0x545d5762u)))) ? s.wide : s.wide);
  f64 v1 = (((u16(s.small) > u16(0xfe50u))) ? s.real : s.real);
  i16 v2 = i16(opaque(u32(i16(0xffffu)) * u32(s.small)));
  f32 v3 = mul(s.single, p3);
  u32 n0 = 0, n1 = 0;
  s.word[opaque(v2) % 4] = u32(u32(u32(u32(within<u32, f64>(v1, -1, 0x1p32, u32(0x247e145bu))) - u32(u32(0xdf2e2fe7u)))) << 12);
  p2 = quotient<i8>(i8(within<i32, f64>(s.real, -0x1p31, 0x1p31, i32(0x9u))), i8(opaque(within<i8, f64>(s.real, -0x1p7, 0x1p7, i8(0x28u)) >> (u32(p1) & 7))));
  n0 = 0;
  do {
    for (n1 = 0; n1 < opaque(1 + u32(u32(within<u32, f64>(s.real, -1, 0x1p32, u32(0xba925905u))) + u32(s.word[opaque(s.small) % 4])) % 2); ++n1) {
      {
        s.real = fused(s.real, s.real, v1);
        s.word[3] = u32(u32(s.word[3]) - u32(u32(u32(0xffe00001u)) | u32(n0)));
        if ((u32(u32(s.word[opaque(v2) % 4]) * u32(u32(0xcddcbc64u))) >> 3 & 1) == 0) break;
        s.single = lesser<f32>(f32(v2), f32(-11.550178527832031));
      }
      label1:;
      s.hash = mix(s.hash, bits(s.real));
      s.wide = i64(u64(i64(u64(v0) + ((u32(v2) >> 0 & 1) == 0))) * u64(s.wide));
    }
    if (!(greater<f32>(add(f32(-0.18156886100769043), f32(-3.0)), f32(u8(s.word[0]))) > add((-p3), fabsf(s.single)))) {
      s.byte = u8(opaque(u32(s.byte) + u8(opaque(u32(u8(opaque(u32(s.byte) - u32(u8(0x5u))))) + u32(u8(0xf0u))))));
      p1 = u16(opaque(u16(opaque(u32(u16(p0)) ^ u32(p1))) >> (u32(u32(n0) - u32(n0)) & 15)));
    } else {
      if ((u32(u32(n0) * u32(n0)) >> 5 & 3) == 0) break;
      p1 = p1;
      v1 = add(add(v1, f64(2.5)), s.real);
      p3 = f32(u32(u32(within<u32, f32>(s.single, -1, 0x1p32, u32(0x7u))) * u32(within<u32, f32>(v3, -1, 0x1p32, u32(0x80001u)))));
    }
  } while (++n0 < opaque(6));
  p3 = p3;
  { u16 got = kernel1_f0(s, (((i64(0x968d074c56128cf3u) < i64(0x4892ac796b5dd921u))) ? i32(s.small) : i32(0xbu)), u8(opaque(u32(s.byte) - u32(u8(v2)))), lesser<u16>(u16(p2), u16(0xbfffu))); p1 = got; }
  s.small = i16(opaque(u32(v2) | u32(i16(0x41u))));
  if ((u64(u64(u64(s.word[opaque(s.small) % 4])) << (u32(u32(s.word[0]) + u32(u32(p2))) & 63)) > u64(u64(u64(u64(0xf44fd3fc02d26f4cu)) << (n0 & 63)) >> 29))) {
    if ((s.hash >> 28 & 3) == 0 && (((p2 <= i8(s.wide))) != ((p2 >= i8(p1))))) return i16(0x7a4u);
    s.word[3] = u32(u32(s.word[3]) ^ u32(u32(n1) << 3));
  }
  v0 = i64(rotate<u64>(i64(rotate<u64>(s.wide, u32(0x7ffffu))), u32(u32(s.word[2]) + u32(u32(0xfff7ffffu)))));
  if ((u8(opaque(rotate<u32>(quotient<u8>(s.byte, within<u8, f32>(p3, -1, 0x1p8, u8(0x2u))), u32(0xf24346fau)))) > u8(opaque(u8(opaque(u32(u8(n0)) - u32(s.byte))) >> (lesser<u32>(n0, u32(0xff7fffffu)) & 7))))) {
    s.hash = mix(s.hash, p0);
    if ((s.hash >> 23 & 3) == 0 && ((u32(u32(n0) ^ u32(u32(bits(s.real)))) >> 5 & 3) == 0)) return (((i32(0x4a7a1ed3u) < i32(0x2000000u))) ? i16(0xfff5u) : v2);
  }
  s.hash = mix(s.hash, v0);
  s.hash = mix(s.hash, bits(v1));
  s.hash = mix(s.hash, v2);
  s.hash = mix(s.hash, bits(v3));
  return modulo<i16>(i16(opaque(u32(i16(s.byte)) + u32(i16(s.wide)))), i16(opaque(u32(i16(s.byte)) - u32(i16(0x5115u)))));
}

BOTH u16 kernel1_f5(State &s, u32 p0, f32 p1, i32 p2) {
  i32 v0 = i32(u32(i32(0xb88df3e6u)) - u32(p2));
  i32 v1 = i32(u32(v0) * u32(p2));
  i8 v2 = i8(opaque(-u32(i8(v0))));
  u32 a0[4] = {p0, p0, u32(bits(s.real)), s.word[opaque(s.byte) % 4]};
  i32 a1[4] = {v1, v0, p2, v1};
  s.real = fused((-s.real), root(s.real), f64(-0.2473059892654419));
  s.single = f32(i8(opaque((((u64(s.byte) == u64(s.small))) ? i8(a0[opaque(s.byte) % 4]) : v2) >> (u32(u32(p0) + u32(u32(0xa664801fu))) & 7))));
  s.word[opaque(v2) % 4] = u32(u32(u32(u32(p0) ^ u32(p0))) << (a0[opaque(s.byte) % 4] & 31));
  s.hash = mix(s.hash, p0);
  a0[opaque(v1) % 4] = u32(u32(a0[opaque(v1) % 4]) + u32(u32(0x2f468b99u) >> (u32(v2) & 31)));
  p2 = i32(u32(p2) ^ i32(u64(u64(u64(s.word[opaque(p2) % 4])) ^ u64(u64(v1)))));
  s.hash = mix(s.hash, v0);
  s.hash = mix(s.hash, v1);
  s.hash = mix(s.hash, v2);
  s.hash = mix(s.hash, a0[opaque(p2) % 4]);
  s.hash = mix(s.hash, a1[0]);
  return u16(opaque(-u32(greater<u16>(within<u16, f64>(s.real, -1, 0x1p16, u16(0x40u)), u16(s.word[0])))));
}

BOTH __noinline__ u32 kernel1_f6(State &s, u16 p0, i8 p1) {
  u16 v0 = u16(opaque(u32(u16(0x32b7u)) - u32(p0)));
  u32 v1 = u32(rotate<u32>(s.word[opaque(v0) % 4], within<u32, f64>(s.real, -1, 0x1p32, u32(0x6dcd2076u))));
  u64 v2 = u64(s.wide);
  f32 v3 = greater<f32>(f32(s.word[opaque(s.small) % 4]), s.single);
  f32 v4 = ratio(f32(s.wide), s.single);
  u32 v5 = u32(u32(s.word[opaque(p1) % 4]) + u32(s.word[2]));
  i32 a0[4] = {i32(v1), i32(s.wide), i32(p0), i32(v1)};
  u8 a1[8] = {s.byte, u8(a0[opaque(p0) % 4]), s.byte, u8(p0), u8(p1), s.byte, u8(0xf6u), u8(v2)};
  u32 n0 = 0;
  for (n0 = 0; n0 < opaque(1 + u32(s.byte) % 6); ++n0) {
    s.real = (-f64(s.byte));
    if (((p1 >= i8(v2))) != ((i32(0x8e8d86a5u) >= i32(a1[opaque(n0) % 8])))) continue;
    s.hash = mix(s.hash, a0[opaque(s.byte) % 4]);
    v1 = v1;
  }
  a0[opaque(p1) % 4] = i32(u32(a0[opaque(p1) % 4]) + i32(bits(fused((((v1 >> 5 & 3) == 0) ? f64(a1[2]) : f64(v1)), mul(f64(s.byte), f64(-3.5)), f64(-0.7665327787399292)))));
  v5 = u32(u32(u32(u32(within<u32, f32>(v4, -1, 0x1p32, u32(0xed4421fau))) << (s.word[0] & 31))) * u32(u32(u32(v5) | u32(u32(0xau)))));
  v3 = add(root(v3), f32(1.5));
  s.hash = mix(s.hash, v0);
  s.hash = mix(s.hash, v1);
  s.hash = mix(s.hash, v2);
  s.hash = mix(s.hash, bits(v3));
  s.hash = mix(s.hash, bits(v4));
  s.hash = mix(s.hash, v5);
  s.hash = mix(s.hash, a0[opaque(s.byte) % 4]);
  s.hash = mix(s.hash, a1[opaque(p0) % 8]);
  return quotient<u32>(u32(u32(v1) & u32(u32(0xb0e989b3u))), u32(0xfffffff0u));
}

BOTH i32 kernel1_f7(State &s, u16 p0, f32 p1, u32 p2) {
  i32 v0 = i32(s.word[opaque(p0) % 4]);
  i64 v1 = lesser<i64>(s.wide, s.wide);
  f64 v2 = f64(i8(p0));
  i8 v3 = i8(opaque(u32(i8(v0)) + u32(i8(0x60u))));
  u32 n0 = 0, n1 = 0, n2 = 0;
  p1 = f32(-3.5);
  { i16 got = kernel1_f3(s, u16(opaque(~u32(u16(s.wide))))); s.single = f32(got); }
  s.byte = u8(opaque(~u32(u8(opaque(s.byte >> 5)))));
  for (n0 = 0; n0 < opaque(6); ++n0) {
    n1 = 0;
    do {
      if ((s.hash >> 3 & 3) == 0 && ((v3 <= i8(opaque(u32(v3) + u32(v3)))))) return i32(u32(i32(p0)) << (n0 & 31));
      s.hash = mix(s.hash, v0);
    } while (++n1 < opaque(1 + u32(-u32(u32(v1))) % 3));
    p2 = u32(u32(p2) - u32(~u32(s.word[opaque(s.wide) % 4])));
    p2 = modulo<u32>(p2, u32(0x7543c1c7u));
    if ((greater<f32>(p1, f32(s.small)) >= mul(p1, f32(v3)))) continue;
  }
  {
    v3 = i8(opaque(u32(v3) ^ modulo<i8>(i8(opaque(u32(within<i8, f32>(p1, -0x1p7, 0x1p7, i8(0x83u))) * u32(i8(p2)))), i8(0xf7u))));
    {
      for (n2 = 0; n2 < opaque(1 + lesser<u32>(n0, u32(0xfffffffeu)) % 3); ++n2) {
        p1 = p1;
        s.hash = mix(s.hash, p0);
        s.wide = i64(u64(v1) << 9);
        if ((u8(opaque(u32(s.byte) & u32(u8(0x5u)))) < u8(0xcbu))) goto label2;
      }
      s.hash = mix(s.hash, v3);
    }
    label2:;
    v2 = ratio(mul(v2, f64(p0)), f64(3.5));
    s.small = i16(opaque(u32(i16(opaque(u32(i16(opaque(s.small >> (n1 & 15)))) ^ u32(i16(opaque(u32(within<i16, f32>(s.single, -0x1p15, 0x1p15, i16(0x7u))) * u32(i16(v3)))))))) ^ u32(i16(0x1u))));
  }
  label1:;
  v2 = mul(mul(fused(f64(s.single), f64(53.53346252441406), s.real), v2), v2);
  if (((u32(u32(p2) ^ u32(n1)) >> 4 & 1) == 0) && ((u32(u32(u32(s.small)) << 9) >> 2 & 1) == 0)) {
    if (((v0 > i32(0xffffe000u))) || (((i16(0xau) > i16(0x9608u))) || ((within<i32, f32>(p1, -0x1p31, 0x1p31, i32(0xf21cb4deu)) <= v0)))) {
      s.small = i16(opaque(u32(s.small) - i16(opaque(u32(i16(opaque(u32(within<i16, f32>(p1, -0x1p15, 0x1p15, i16(0x1u))) ^ u32(within<i16, f32>(p1, -0x1p15, 0x1p15, i16(0x31aau)))))) ^ u32(i16(opaque(u32(i16(0x9u)) + u32(s.small))))))));
    }
    if ((s.hash >> 18 & 3) == 0 && (((u64(n2) > u64(p0))) || ((within<i64, f32>(p1, -0x1p63, 0x1p63, i64(0xfffffffffffffffdu)) > i64(0x2b3df94b35a038f5u))))) return i32(u32(v0) ^ u32(i32(p0)));
  }
  s.wide = i64(~u64(i64(0x79079febb7ea99f3u)));
  s.hash = mix(s.hash, v0);
  s.hash = mix(s.hash, v1);
  s.hash = mix(s.hash, bits(v2));
  s.hash = mix(s.hash, v3);
  return greater<i32>((((u32(0xffffffu) >> 4 & 1) == 0) ? i32(v3) : v0), i32(v0 >> (n2 & 31)));
}

__global__ void kernel1(const u64 *in, u32 *out, u32 rounds) {
  const u32 block = blockIdx.x, t = threadIdx.x;
  State s = initial(in, block * 64 + t);
  for (u32 round = 0; round < rounds; ++round) {
    // phase 0: call kernel1_f2
    {
      { u64 got = kernel1_f2(s, i16(opaque(u32(within<i16, f32>(s.single, -0x1p15, 0x1p15, i16(0x8001u))) * u32(s.small))), i16(opaque(u32(s.small) << (s.hash & 15)))); s.hash = mix(s.hash, got); s.word[0] += u32(got); }
      out[(round * 3 + 0) * 128 + block * 64 + t] = digest(s);
    }
    // phase 1: call kernel1_f4
    {
      { u64 got = kernel1_f4(s, u64(s.small), u16(opaque(u16(t) >> (s.hash & 15))), i8(opaque(u32(within<i8, f64>(s.real, -0x1p7, 0x1p7, i8(0xc4u))) | u32(i8(0x2bu)))), mul(s.single, f32(-3.436432361602783))); s.hash = mix(s.hash, got); s.word[3] += u32(got); }
      out[(round * 3 + 1) * 128 + block * 64 + t] = digest(s);
    }
    // phase 2: call kernel1_f7
    {
      { u64 got = kernel1_f7(s, u16(opaque(u32(u16(s.wide)) << 9)), add(s.single, f32(0.3959556818008423)), u32(u64(s.hash) * u64(u32(0x3fffffu)) >> 32)); s.hash = mix(s.hash, got); s.word[1] += u32(got); }
      out[(round * 3 + 2) * 128 + block * 64 + t] = digest(s);
    }
  }
}

static void kernel1_model(const u64 *in, u32 *out, u32 rounds) {
  for (u32 block = 0; block < BLOCKS; ++block) {
    State states[64];
    for (u32 t = 0; t < 64; ++t) { State &s = states[t]; s = initial(in, block * 64 + t); }
    for (u32 round = 0; round < rounds; ++round) {
      // phase 0: call kernel1_f2
      {
        for (u32 t = 0; t < 64; ++t) { State &s = states[t]; { u64 got = kernel1_f2(s, i16(opaque(u32(within<i16, f32>(s.single, -0x1p15, 0x1p15, i16(0x8001u))) * u32(s.small))), i16(opaque(u32(s.small) << (s.hash & 15)))); s.hash = mix(s.hash, got); s.word[0] += u32(got); } }
        for (u32 t = 0; t < 64; ++t) { State &s = states[t]; out[(round * 3 + 0) * 128 + block * 64 + t] = digest(s); }
      }
      // phase 1: call kernel1_f4
      {
        for (u32 t = 0; t < 64; ++t) { State &s = states[t]; { u64 got = kernel1_f4(s, u64(s.small), u16(opaque(u16(t) >> (s.hash & 15))), i8(opaque(u32(within<i8, f64>(s.real, -0x1p7, 0x1p7, i8(0xc4u))) | u32(i8(0x2bu)))), mul(s.single, f32(-3.436432361602783))); s.hash = mix(s.hash, got); s.word[3] += u32(got); } }
        for (u32 t = 0; t < 64; ++t) { State &s = states[t]; out[(round * 3 + 1) * 128 + block * 64 + t] = digest(s); }
      }
      // phase 2: call kernel1_f7
      {
        for (u32 t = 0; t < 64; ++t) { State &s = states[t]; { u64 got = kernel1_f7(s, u16(opaque(u32(u16(s.wide)) << 9)), add(s.single, f32(0.3959556818008423)), u32(u64(s.hash) * u64(u32(0x3fffffu)) >> 32)); s.hash = mix(s.hash, got); s.word[1] += u32(got); } }
        for (u32 t = 0; t < 64; ++t) { State &s = states[t]; out[(round * 3 + 2) * 128 + block * 64 + t] = digest(s); }
      }
    }
  }
}

BOTH __noinline__ u32 kernel2_f0(State &s, u8 p0, i8 p1, u32 p2) {
  i64 v0 = i64(u64(s.wide) + u64(i64(0x763177acdae09ba6u)));
  f64 v1 = ratio(f64(p0), f64(-2.5));
  i32 v2 = i32(-u32(i32(p0)));
  i64 v3 = i64(u64(i64(0xffc0000000000000u)) - u64(i64(0x5d5430752d0d02e1u)));
  f32 a0[3] = {s.single, s.single, s.single};
  u32 a1[4] = {p2, p2, s.word[1], s.word[opaque(p2) % 4]};
  if ((i32(i64(modulo<i32>(v2, v2)) * i64(i32(u32(i32(0xe14d70ccu)) << 0)) >> 32) != i32(0xfffffdffu))) {
    a0[2] = mul(fused(s.single, f32(v2), a0[opaque(v2) % 3]), (((p2 >> 1 & 1) == 0) ? f32(p2) : s.single));
    if (!(i64(i64(u64(s.wide) - u64(s.wide)) >> (u32(u32(a1[opaque(p2) % 4]) + u32(u32(0x1ffffffu))) & 63)) != i64(0x800000000u))) {
      s.hash = mix(s.hash, a1[opaque(p0) % 4]);
      s.wide = greater<i64>(i64(0x1d1e15051a84670eu), v0);
    }
    if ((u64(u64(u64(bits(a0[opaque(s.byte) % 3]))) | u64((((p1 < p1)) ? u64(bits(a0[opaque(s.byte) % 3])) : u64(p1)))) <= u64(0xf85546f37740849eu))) {
      s.hash = mix(s.hash, s.byte);
      s.real = root(v1);
    } else {
      p1 = i8(opaque(count_ones(((!(p1 > i8(0x1bu))) ? p1 : i8(s.byte)))));
      s.single = f32(u16(v3));
    }
  }
  p2 = u32(u32(p2) - u32(u32(u32(leading_zeros(u32(u32(p2) ^ u32(u32(0xde39ff4cu)))))) * u32((((i32(s.small) >= i32(u32(v2) * u32(v2)))) ? u32(u32(p2) | u32(u32(0xaaba3e59u))) : u32(i64(0xffffffffffffffffu))))));
  s.small = i16(opaque(u32(quotient<i16>(s.small, s.small)) + u32(i16(opaque(u32(s.small) << (s.word[opaque(v2) % 4] & 15))))));
  s.small = i16(opaque(u32(s.small) ^ i16(opaque(i16(0x3577u) >> (s.word[3] & 15)))));
  p0 = u8(opaque(u32(p0) + u8(opaque(u32(u8(opaque(count_ones(u8(a1[opaque(v2) % 4]))))) ^ u32(u8(opaque(u32(p0) + (!(s.small != within<i16, f64>(s.real, -0x1p15, 0x1p15, i16(0x7827u)))))))))));
  if (((!(v2 > v2)) && ((p2 >> 4 & 3) == 0)) != ((u32(u32(bits(s.real)) >> 13) >> 0 & 3) == 0)) {
    s.wide = quotient<i64>(v0, s.wide);
  } else {
    a0[opaque(v2) % 3] = ratio(s.single, a0[opaque(v2) % 3]);
  }
  s.hash = mix(s.hash, v0);
  s.hash = mix(s.hash, bits(v1));
  s.hash = mix(s.hash, v2);
  s.hash = mix(s.hash, v3);
  s.hash = mix(s.hash, bits(a0[opaque(p2) % 3]));
  s.hash = mix(s.hash, a1[opaque(p0) % 4]);
  return u32(lesser<u8>(u8(s.wide), u8(0xffu)));
}

BOTH u32 kernel2_f1(State &s, i8 p0, f32 p1, i32 p2) {
  u8 v0 = s.byte;
  f64 v1 = lesser<f64>(s.real, f64(3.0));
  u32 v2 = u32(u32(s.word[opaque(s.wide) % 4]) * u32(u32(0x800u)));
  i32 v3 = modulo<i32>(p2, p2);
  u32 v4 = v2;
  i8 v5 = i8(opaque(u32(p0) - u32(i8(0x2u))));
  i32 v6 = i32(u32(v3) << 18);
  u32 n0 = 0, n1 = 0, n2 = 0, n3 = 0, n4 = 0;
  v6 = i32(u32(v6) + u32(i32(0xfffffffeu)));
  v3 = i32(u32(v3) ^ modulo<i32>(i32(p2 >> (v4 & 31)), i32(u32(p2) + ((p2 > i32(0x7e41043au))))));
  v2 = u32(u32(v2) + u32(u32(u32(u32(v2) << 26)) + u32(u32(-u32(v4)))));
  switch (u32(u64(v4) * u64(u32(0x298fe15fu)) >> 32) % 8) {
    case 2:
      switch (u32(u32(s.word[opaque(v2) % 4]) + u32(u32(0x8u))) % 8) {
        case 0:
          v6 = i32(u32(v6) + v3);
          p0 = i8(opaque(u32(lesser<i8>(i8(v4), p0)) ^ u32(i8(opaque(u32(v5) << (s.word[opaque(v5) % 4] & 7))))));
          break;
        default:
          s.byte = u8(opaque(u32(s.byte) ^ u8(opaque(u64(u8(opaque(u32(s.byte) << (v2 & 7)))) * u64(u8(opaque(u32(s.byte) & u32(u8(s.wide))))) >> 8))));
        case 1:
          p0 = i8(opaque(i8(s.small) >> 0));
          v5 = lesser<i8>(within<i8, f32>(s.single, -0x1p7, 0x1p7, i8(0xau)), v5);
          break;
        case 3:
          s.hash = mix(s.hash, bits(s.single));
          v2 = u32(u32(v2) + u32(u32(u32(u32(v2) * u32(u32(0x7fu)))) << 6));
          break;
        case 4:
          s.hash = mix(s.hash, bits(v1));
          s.word[opaque(s.small) % 4] = u32(u32(s.word[opaque(s.small) % 4]) ^ (((add(s.real, f64(4.0)) <= fused(s.real, v1, v1))) ? (((s.word[0] >= s.word[opaque(v2) % 4])) ? v2 : u32(v0)) : u32(s.wide)));
          break;
        case 5:
          p1 = add(f32(v3), root(s.single));
          break;
        case 6:
          v5 = i8(opaque(u32(v5) + i8(0x4u)));
          p0 = i8(opaque(u32(p0) ^ i8(opaque(leading_zeros(v5)))));
          break;
        case 7:
          v3 = i32(u32(v3) - i32(u32(v6) & u32(v6)));
          v5 = greater<i8>(within<i8, f64>(s.real, -0x1p7, 0x1p7, i8(0xbdu)), i8(0x78u));
      }
      break;
    case 3:
      s.hash = mix(s.hash, v2);
      v3 = i32(u8(opaque(u32(u8(opaque(u32(v0) + u32(u8(v6))))) & u32(u8(opaque(u32(u8(s.small)) - u32(v0)))))));
      break;
    case 4:
      for (n0 = 0; n0 < opaque(1 + (((v2 >> 3 & 3) == 0) ? v4 : v4) % 2); ++n0) {
        if (((v4 >> 5 & 1) == 0) && ((within<u16, f64>(s.real, -1, 0x1p16, u16(0xd50eu)) < u16(v4)))) continue;
        v4 = u32(u32(u32(n0 >> 3)) | u32(u32(0xd1e6f305u)));
        if ((u32(leading_zeros(v2)) >> 0 & 3) == 0) continue;
      }
      if (((!(s.byte > s.byte)) != ((p0 == i8(s.byte)))) || ((u32(bits(p1)) >> 3 & 1) == 0)) {
        s.hash = mix(s.hash, p2);
        s.real = s.real;
        s.hash = mix(s.hash, v4);
        s.hash = mix(s.hash, v3);
      } else {
        if ((s.hash >> 9 & 3) == 0 && (!(u64(rotate<u64>(u64(0xbu), u32(v6))) <= u64(u16(s.wide))))) return u32(u32(u32(0x8u)) * u32(u32(0xfffffff9u)));
        s.wide = i64(u64(s.wide) + ((n0 >> 5 & 3) == 0));
        s.hash = mix(s.hash, v2);
      }
      s.small = i16(u32(p2));
    case 5:
      for (n1 = 0; n1 < opaque(2); ++n1) {
        v5 = i8(opaque(u32(v5) - lesser<i8>(v5, i8(0xf7u))));
        v6 = i32(within<i8, f32>(s.single, -0x1p7, 0x1p7, i8(0x30u)));
      }
      v0 = u8(u16(v3));
      p0 = p0;
      s.hash = mix(s.hash, v5);
  }
  s.byte = u8(opaque(u8(opaque(u32(v0) * u32(s.byte))) >> (u32(u32(v4) - u32(n1)) & 7)));
  n2 = opaque(1 + u32(u32(s.word[opaque(p2) % 4]) + ((v0 <= v0))) % 9);
  while (n2-- > 0) {
    if ((mul(f32(0.4354183077812195), f32(v6)) <= f32(2.5))) break;
    s.byte = u8(opaque(u64(u8(v5)) * u64(u8(0x12u)) >> 8));
  }
  switch (u32(u32(s.word[opaque(v0) % 4]) | u32(u32(0x6f4fd0d7u))) % 8) {
    case 0:
      s.wide = i64(u64(i64(-u64(s.wide))) << (u32(u32(v4) * u32(n2)) & 63));
      s.hash = mix(s.hash, v3);
      v0 = u8(opaque(u8(0x4cu) >> (n1 & 7)));
      if ((s.hash >> 21 & 3) == 0 && ((u32(u32(v2) ^ u32(u32(v6))) >> 5 & 3) == 0)) return modulo<u32>(n1, n0);
      break;
    case 1:
      if ((s.hash >> 9 & 3) == 0 && ((v2 >> 4 & 3) == 0)) return u32(-u32(v2));
      if ((s.hash >> 8 & 3) == 0 && ((lesser<i32>(v3, p2) < v6))) return u32(u32(s.word[opaque(v2) % 4]) ^ u32(n0));
    case 3:
      if ((s.hash >> 20 & 3) == 0 && ((s.word[opaque(v0) % 4] >> 0 & 3) == 0)) return u32(u32(n1) * u32(s.word[1]));
      v6 = i32(u32(v6) - i32(u32(p2) ^ u32(v3)));
      break;
    case 4:
      s.real = add(f64(within<u16, f64>(s.real, -1, 0x1p16, u16(0xfffu))), lesser<f64>(v1, s.real));
      p0 = i8(opaque(modulo<i8>(p0, i8(s.small)) >> 7));
    case 5:
      s.real = mul(v1, f64(p1));
      v3 = i32(u32(v3) + i32(u32((((u32(bits(s.real)) >> 1 & 1) == 0) ? v3 : v3)) + u32(i32(u32(i32(n0)) << 9))));
    case 6:
      s.hash = mix(s.hash, v0);
      s.single = floorf(f32(1.0));
      s.single = add(s.single, f32(4.0));
      s.single = fused(p1, f32(v3), mul(s.single, p1));
      break;
    case 7:
      s.small = modulo<i16>(s.small, s.small);
      v3 = i32(u32(v3) ^ i32(u32(i32(u32(v3) << (v4 & 31))) << 7));
      if ((s.hash >> 20 & 3) == 0 && (((((u16(0x562bu) <= u16(v3))) ? i32(0x80c722a0u) : v6) >= (((n0 >> 4 & 1) == 0) ? v3 : v3)))) return u32(rotate<u32>(u32(s.small), u32(0xca38a20cu)));
  }
  {
    v5 = i8(opaque(u32(v5) - v5));
    s.hash = mix(s.hash, s.byte);
    if ((u32(u32(n0) * u32(u32(0x3ffffu))) >> 5 & 1) == 0) goto label1;
    for (n3 = 0; n3 < opaque(1 + u32(u32(n1) << (n1 & 31)) % 5); ++n3) {
      s.hash = mix(s.hash, bits(s.single));
      if ((((!(u16(p2) == u16(0x1u))) ? u64(s.word[opaque(p2) % 4]) : u64(n3)) <= u64(s.small))) continue;
    }
  }
  label1:;
  for (n4 = 0; n4 < opaque(1 + u32(-u32(v4)) % 3); ++n4) {
    if ((u32(i32(p0)) >> 2 & 3) == 0) break;
    if ((within<u32, f32>(f32(-0.017499595880508423), -1, 0x1p32, u32(0xff000000u)) >= u32(u64(n2) * u64(u32(v5)) >> 32))) break;
    v6 = i32(u32(v6) ^ i32(u32(p2) | u32(v6)));
    v1 = (((u32(u32(u32(p2)) << (v4 & 31)) >> 5 & 1) == 0) ? fabs(f64(p1)) : f64(v0));
  }
  if ((root(s.single) > fused(mul(p1, f32(-3.0)), add(f32(n0), p1), f32(-19.644084930419922)))) {
    v5 = i8(opaque(p0 >> (within<u32, f64>(v1, -1, 0x1p32, u32(0x1u)) & 7)));
    if ((s.hash >> 3 & 3) == 0 && (((f64(v4) == f64(2.5))) || ((u32(p2) >> 4 & 1) == 0))) return lesser<u32>(n2, v2);
  }
  s.hash = mix(s.hash, v0);
  s.hash = mix(s.hash, bits(v1));
  s.hash = mix(s.hash, v2);
  s.hash = mix(s.hash, v3);
  s.hash = mix(s.hash, v4);
  s.hash = mix(s.hash, v5);
  s.hash = mix(s.hash, v6);
  return n2;
}

BOTH __noinline__ u32 kernel2_f2(State &s, f64 p0) {
  i16 v0 = i16(opaque(~u32(s.small)));
  f32 v1 = mul(s.single, s.single);
  u32 v2 = u32(u32(u32(v0)) - u32(s.word[opaque(v0) % 4]));
  u16 v3 = modulo<u16>(within<u16, f32>(s.single, -1, 0x1p16, u16(0x92dcu)), u16(s.small));
  i64 v4 = i64(u64(i64(v2)) + u64(s.wide));
  i64 v5 = i64(u64(v4) * u64(i64(0xbu)));
  u32 a0[5] = {u32(bits(s.single)), v2, u32(v0), u32(v5), u32(s.byte)};
  f32 a1[8] = {v1, f32(0.23996666073799133), s.single, f32(v4), v1, v1, s.single, s.single};
  u32 n0 = 0, n1 = 0, n2 = 0, n3 = 0, n4 = 0, n5 = 0, n6 = 0, n7 = 0;
  s.wide = lesser<i64>(i64(s.byte), s.wide);
  v0 = i16(i32(bits(a1[opaque(v5) % 8])));
  s.small = i16(opaque(u32(within<i16, f64>(s.real, -0x1p15, 0x1p15, i16(0x4ff3u))) * u32(s.small)));
  n0 = opaque(1 + u32(i32(s.word[opaque(s.small) % 4])) % 2);
  while (n0-- > 0) {
    s.hash = mix(s.hash, s.word[opaque(s.wide) % 4]);
    {
      if ((i8(opaque((((a0[opaque(s.wide) % 5] >> 0 & 1) == 0) ? i8(v0) : i8(0xf8u)) >> (u32(count_ones(n0)) & 7))) >= i8(0xf9u))) {
        switch (u32(u32(a0[opaque(s.wide) % 5]) ^ u32(v2)) % 4) {
          case 0:
            v5 = i64(u64(v5) ^ (((s.word[opaque(v2) % 4] >> 0 & 3) == 0) ? v5 : v4));
            if (((u64(0x200000000000u) != u64(0x400u))) != (!(p0 <= p0))) goto label1;
            break;
          case 1:
            if ((s.single > f32(-0.008458271622657776))) break;
            v1 = ratio(f32(s.byte), a1[opaque(s.wide) % 8]);
            break;
          default:
            v1 = (-ratio(f32(-0.032456278800964355), f32(s.small)));
            break;
          case 2:
            s.word[opaque(s.small) % 4] = u32(u32(s.word[opaque(s.small) % 4]) ^ u32(u32(a0[1]) + u32(s.word[opaque(v0) % 4])));
            if ((u32(v3) >> 0 & 1) == 0) continue;
            if (((s.real < f64(s.wide))) || ((i8(v5) <= i8(v3)))) continue;
            break;
          case 3:
            if ((v1 > f32(1.5))) continue;
            s.hash = mix(s.hash, v2);
            break;
        }
        n1 = 0;
        label2: {
          if (!(f32(v0) > f32(5.8560943603515625))) break;
          v3 = u16(opaque(u32(v3) + u16(opaque(u32(modulo<u16>(v3, u16(0x81u))) + u32(u16(0x9u))))));
        }
        if (++n1 < opaque(1 + u32(u32(a0[opaque(v4) % 5]) * u32(s.word[1])) % 4)) goto label2;
      }
      if ((((v4 >= v5)) && ((a0[opaque(v4) % 5] >> 0 & 1) == 0)) != (!(f32(i32(s.wide)) >= f32(-2.2975406646728516)))) {
        v2 = u32(u32(u32(bits((((s.single <= s.single)) ? v1 : v1)))) * u32(u32(u32(u32(u32(u32(s.wide)) << 16)) * u32(u32(0x20000u)))));
        v0 = i16(opaque(u32(v0) + i16(opaque(u32(v0) & u32(i16(v4))))));
        switch (u32(u8(0x9u)) % 4) {
          case 0:
            if ((fused(s.real, f64(1.0), f64(3.5)) > rint(s.real))) continue;
            s.word[3] = u32(u32(s.word[3]) ^ (((s.single >= fused(v1, s.single, v1))) ? n1 : u32(u32(v5) >> 12)));
            break;
          case 1:
            v5 = i64(u64(s.wide) ^ u64(i64(bits(s.real))));
            s.byte = u8(opaque(u32(u8(opaque(u32(s.byte) << 5))) + ((u16(opaque(u32(v3) << (u32(0x252bc04u) & 15))) < greater<u16>(u16(0xc2adu), u16(v4))))));
            break;
          case 2:
            if ((s.hash >> 16 & 3) == 0 && ((u16(opaque(u32(v3) ^ u32(u16(0xfffeu)))) <= u16(opaque(~u32(within<u16, f32>(s.single, -1, 0x1p16, u16(0x3ff1u)))))))) return n0;
            if ((mul(s.single, v1) != f32(0.09131762385368347))) continue;
            if ((fused(p0, p0, f64(-0.02872471883893013)) <= greater<f64>(p0, p0))) continue;
            break;
          case 3:
            v2 = u32(u32(v2) + u32(u32((((i32(a0[opaque(s.small) % 5]) == i32(0x1000001u))) ? s.word[opaque(v4) % 4] : a0[3])) * u32(u32(bits(s.single)))));
            break;
        }
      } else {
        switch (u32(v5) % 8) {
          case 1:
            v5 = i64(u64(v4) + u64(i64(0xd1be22f1cf064238u)));
            p0 = mul(s.real, f64(s.byte));
            v1 = add(f32(-1.0), f32(-3.0));
          case 2:
            if ((u32(u32(n1) | u32(n1)) >> 2 & 1) == 0) continue;
            s.hash = mix(s.hash, bits(s.real));
          case 3:
            v3 = u16(opaque(-u32(v3)));
            if ((lesser<u16>(v3, u16(n1)) > u16(0x6954u))) continue;
            break;
          case 6:
            if ((u16(opaque(u32(u16(0xfff8u)) - u32(v3))) > v3)) break;
            s.hash = mix(s.hash, bits(s.real));
            break;
          case 7:
            a0[1] = u32(u32(u32(0x915be4edu)) & u32(u32(0xd8c8117cu)));
            s.real = add(f64(s.byte), f64(3.0));
            if ((u64(u64(u64(0x248005d5719e523cu)) - u64(u64(s.small))) < u64(u64(u64(v4)) * u64(u64(v2))))) continue;
            break;
          default:
            if ((u64(u64(within<u64, f32>(a1[opaque(s.wide) % 8], -1, 0x1p64, u64(0x78c61904d50459e6u))) + u64(u64(a0[opaque(v4) % 5]))) > u64(u64(u64(0x7u)) ^ u64(within<u64, f32>(s.single, -1, 0x1p64, u64(0xbu)))))) continue;
            break;
        }
        if ((i32(bits(mul(a1[opaque(s.byte) % 8], f32(0.007101476192474365)))) < i32(0x1ea067cbu))) {
          s.byte = ((((s.byte <= u8(0x5fu))) || ((i32(n1) < within<i32, f32>(a1[opaque(s.small) % 8], -0x1p31, 0x1p31, i32(0x8000001u))))) ? u8(opaque(~u32(s.byte))) : u8(opaque(s.byte >> 5)));
          v5 = i64(u64(v5) - i64(u8(v0)));
        } else {
          if ((u32(u32(s.word[3]) ^ u32(s.word[opaque(s.small) % 4])) >> 3 & 3) == 0) goto label1;
          s.hash = mix(s.hash, v0);
          s.hash = mix(s.hash, s.wide);
        }
        v2 = u32(u32(s.word[opaque(s.small) % 4]) | u32(u32(s.byte)));
        v5 = i64(u64(v5) ^ quotient<i64>(s.wide, i64(bits(v1))));
      }
      s.hash = mix(s.hash, v2);
      n2 = 0;
      for (n2 = 0; n2 < opaque(1 + n0 % 3); ++n2) {
        s.single = root(f32(-0.06582561135292053));
        label3:
        a1[opaque(s.wide) % 8] = f32(quotient<i8>(within<i8, f32>(s.single, -0x1p7, 0x1p7, i8(0x83u)), i8(0x40u)));
      }
    }
    label1:;
    switch (u32(u32(u32(v3)) | u32(n1)) % 8) {
      case 1:
        if ((i32(u32(i32(bits(v1))) - u32(i32(i8(s.wide)))) < i32(i64(i32(u32(i32(0x1b90db71u)) ^ u32(i32(s.small)))) * i64(i32(s.wide)) >> 32))) {
          v2 = u32(u32(v2) + u32(u32(a0[opaque(n1) % 5]) * u32(u32(0xc68886a7u))));
          if ((u32(u32(n2) - u32(u32(0x85b05414u))) != ((!(within<i8, f64>(s.real, -0x1p7, 0x1p7, i8(0xecu)) == i8(v2))) ? u32(0x1fu) : u32(0xfc7050f9u)))) break;
        } else {
          if ((i32(u32(i32(n1)) << 17) < i32(0x100001u))) continue;
          if (((u32(0x7f28aa72u) >= u32(0x84d90f84u))) != ((i32(s.byte) != i32(s.word[opaque(v3) % 4])))) break;
        }
        break;
      default:
        a0[opaque(n1) % 5] = u32(u16(opaque(u32(u16(opaque(u32(v3) + u32(v3)))) << (lesser<u32>(s.word[0], u32(0x9ee1cf2cu)) & 15))));
        v0 = i16(opaque(u32(i16(v2)) | u32(i16(opaque(u32(v0) * u32(v0))))));
        break;
      case 5:
        if ((s.hash >> 19 & 3) == 0 && (((v2 >> 1 & 1) == 0) && ((v0 >= v0)))) return u32(u32(u32(v4)) << 28);
        v4 = i64(u64(v4) + i64(u64(i64(v4 >> (u32(v3) & 63))) + u64(i64(0x6446609418899f31u))));
        break;
      case 6:
        v0 = i16(opaque(u32(v0) - i16(opaque(u32((((greater<f64>(p0, f64(0.19275176525115967)) > add(p0, f64(-2.5)))) ? v0 : i16(opaque(u32(s.small) + u32(i16(0x409du)))))) + u32(i16(opaque(u32(i16(opaque(i64(within<i16, f64>(p0, -0x1p15, 0x1p15, i16(0x1fffu))) * i64(i16(v5)) >> 16))) & u32(i16(opaque(leading_zeros(i16(0x20u))))))))))));
        p0 = f64(modulo<i16>(i16(v5), i16(0xb618u)));
        break;
      case 7:
        switch (u32(v0) % 23) {
          case 5:
            if ((u32(u32(s.word[opaque(v4) % 4]) - u32(u32(0x3e44c063u))) >> 4 & 1) == 0) break;
            break;
          case 7:
            if (((i32(bits(s.single)) > i32(n2))) || ((u32(v3) >> 4 & 1) == 0)) continue;
            break;
          case 9:
            p0 = (-ratio(f64(-4.835556983947754), f64(-2.5)));
            break;
          case 12:
            s.hash = mix(s.hash, v3);
            break;
          case 14:
            v4 = i64(u64(v4) + i64(n1));
          case 18:
            a1[opaque(v3) % 8] = fused(v1, v1, f32(3.0));
            break;
          default:
            v4 = i64(u64(v4) - i64(u64(i64(u64(s.wide) + u64(s.wide))) << (u32(u32(s.word[2]) * u32(v2)) & 63)));
            break;
        }
        break;
    }
  }
  for (n3 = 0; n3 < opaque(7); ++n3) {
    s.hash = mix(s.hash, bits(s.real));
    s.wide = i64(u64(s.wide) ^ (((lesser<u32>(n2, u32(bits(a1[opaque(v5) % 8]))) >> 3 & 1) == 0) ? i64(0x76027dbc8e674ee2u) : i64(u64(v4) << (a0[3] & 63))));
    v5 = v5;
  }
  for (n4 = 0; n4 < opaque(2); ++n4) {
    for (n5 = 0; n5 < opaque(1 + u32(u32(n2) ^ u32(u32(0xad6798deu))) % 2); ++n5) {
      s.word[opaque(n4) % 4] = u32(u32(s.word[opaque(n4) % 4]) + within<u32, f32>(add(ratio(v1, v1), f32(-1.0)), -1, 0x1p32, u32(0x3ffffu)));
      if (((u64(s.word[opaque(n1) % 4]) >= u64(v4))) && ((n2 >> 3 & 1) == 0)) break;
      v4 = i64(u64(v4) ^ i64(rotate<u64>(i64(0xfffffffff0000001u), v2)));
      v2 = n0;
    }
    n6 = opaque(1 + u32(n2 >> 8) % 7);
    while (n6-- > 0) {
      s.small = i16(opaque(u32(s.small) + i16(opaque(u32(i16(opaque(u32(i16(n5)) << (v2 & 15)))) + (((n0 >= n4)) != (!(s.byte < s.byte)))))));
      if (((i32(0x9d51f57u) > i32(a0[1]))) || ((u32(s.byte) >> 2 & 1) == 0)) continue;
    }
    n7 = opaque(1 + u32(u32(n4) ^ u32(v2)) % 2);
    while (n7-- > 0) {
      v1 = f32(n1);
      if ((u32(u32(n3) + u32(n6)) >> 3 & 3) == 0) continue;
      s.real = add((((v2 >> 2 & 1) == 0) ? f64(0.5) : s.real), p0);
    }
    v5 = i64(u64(v5) - i64(u64(i64(u64(v5) << (within<u32, f32>(v1, -1, 0x1p32, u32(0x8u)) & 63))) ^ u64(i64(u64(s.wide) * u64(s.wide)))));
  }
  { u32 got = kernel2_f0(s, u8(opaque(u32(s.byte) & u32(s.byte))), i8(v3), v2); s.word[opaque(v0) % 4] = got; }
  s.hash = mix(s.hash, v0);
  s.hash = mix(s.hash, bits(v1));
  s.hash = mix(s.hash, v2);
  s.hash = mix(s.hash, v3);
  s.hash = mix(s.hash, v4);
  s.hash = mix(s.hash, v5);
  s.hash = mix(s.hash, a0[4]);
  s.hash = mix(s.hash, bits(a1[2]));
  return u32(u32(u32(s.byte)) + (((u8(0xfdu) >= s.byte)) || ((f32(n6) < f32(-20.149185180664062)))));
}

BOTH u32 kernel2_f3(State &s, i32 p0, i32 p1, i32 p2, u8 p3) {
  i8 v0 = lesser<i8>(within<i8, f32>(s.single, -0x1p7, 0x1p7, i8(0x30u)), i8(p2));
  f32 v1 = fused(s.single, s.single, s.single);
  u32 v2 = u32(u32(s.word[opaque(p2) % 4]) ^ u32(u32(0x8a818b7u)));
  u8 v3 = u8(opaque(within<u8, f32>(s.single, -1, 0x1p8, u8(0xb0u)) >> 2));
  u32 v4 = u32(u32(v2) << 24);
  i32 a0[8] = {i32(s.word[opaque(s.byte) % 4]), p0, i32(bits(s.single)), p2, p1, p0, p0, p1};
  u32 n0 = 0;
  switch (u32(0x8000000u) % 6) {
    case 0:
      if ((mul(f32(1.5), f32(-2.5)) == root(add(f32(v2), f32(0.5))))) {
        v3 = u8(opaque(u32(s.byte) + ((p2 > i32(0xf8cf1d06u)))));
        s.small = i16(opaque(u32(s.small) << (u32(0x90aaa347u) & 15)));
        s.byte = u8(opaque(-u32(u8(s.word[0]))));
      }
      break;
    default:
      s.word[opaque(v2) % 4] = u32(u32(s.word[opaque(v2) % 4]) + u32((((s.word[0] >> 1 & 1) == 0) ? v4 : u32(s.small)) >> 7));
      v3 = u8(opaque(u32(v3) ^ u8(opaque(u32(within<u8, f32>(s.single, -1, 0x1p8, u8(0xe2u))) * u32(u8(0xau))))));
      if ((s.hash >> 16 & 3) == 0 && ((i16(opaque(u32(s.small) + ((s.small >= i16(p3))))) >= i16(0x8u)))) return ((!(v0 >= i8(p0))) ? u32(0x1u) : s.word[opaque(v4) % 4]);
      s.real = (-f64(0.0));
      break;
    case 2:
      if ((s.hash >> 18 & 3) == 0 && ((u32(within<i32, f32>(v1, -0x1p31, 0x1p31, i32(0x2u))) > lesser<u32>(s.word[1], u32(0x5u))))) return u32(-u32(s.word[opaque(p1) % 4]));
      v3 = s.byte;
      v2 = u32(u32(v2) ^ u32(u32(u32(u32(v4) + ((p3 < u8(0x7u))))) + (((u8(v4) < v3)) != ((u32(s.byte) <= v4)))));
      break;
  }
  n0 = opaque(1 + within<u32, f64>(s.real, -1, 0x1p32, u32(0xef13c8d2u)) % 4);
  while (n0-- > 0) {
    p2 = i32(u32(p2) ^ i32(u32(i32(s.small)) ^ u32(p0)));
    v3 = u8(opaque(u32(v3) - (((u32(p2) > u32(0xa96dd612u))) ? p3 : within<u8, f64>(s.real, -1, 0x1p8, u8(0x1fu)))));
    p0 = i32(u32(i32(u32(a0[opaque(n0) % 8]) * u32(i32(0xffffe000u)))) * u32(i32(0x6u)));
  }
  p0 = i32(u32(p0) ^ i32(i32(u32(a0[opaque(n0) % 8]) & u32(p0)) >> (u32(s.word[opaque(v3) % 4] >> (within<u32, f64>(s.real, -1, 0x1p32, u32(0xfffe0000u)) & 31)) & 31)));
  switch (v2 % 23) {
    default:
      s.wide = i64(u64(s.wide) & u64(s.wide));
      s.single = greater<f32>(v1, v1);
      break;
    case 5:
      s.byte = u8(opaque(u32(s.byte) - v3));
      s.real = mul(s.real, s.real);
      s.small = i16(u64(p0));
      break;
    case 8:
      p2 = i32(leading_zeros(p1));
      p2 = i32(u32(p2) + greater<i32>(p2, p1));
      break;
    case 10:
      v4 = u32(u32(v4) - u32(u32(u32(u32(v4) + u32(n0))) + (((f32(-0.6845932006835938) > f32(-3.0))) != ((n0 >> 1 & 1) == 0))));
      break;
  }
  s.wide = (((u8(s.small) < within<u8, f64>(s.real, -1, 0x1p8, u8(0x0u)))) ? s.wide : s.wide);
  p3 = u8(opaque(u32(v3) - u32(u8(s.wide))));
  p1 = a0[opaque(v2) % 8];
  v3 = u8(opaque(u32(v3) ^ u8(bits((-s.real)))));
  s.hash = mix(s.hash, v0);
  s.hash = mix(s.hash, bits(v1));
  s.hash = mix(s.hash, v2);
  s.hash = mix(s.hash, v3);
  s.hash = mix(s.hash, v4);
  s.hash = mix(s.hash, a0[2]);
  return u32(-u32(greater<u32>(u32(0x50dc2761u), v2)));
}

BOTH __noinline__ f32 kernel2_f4(State &s, f64 p0) {
  u8 v0 = u8(opaque(u32(s.byte) << 5));
  i32 v1 = i32(u32(i32(0x1u)) + ((u16(s.byte) > u16(0x78ccu))));
  u8 v2 = u8(opaque(u32(s.byte) ^ u32(u8(0x61u))));
  f64 v3 = lesser<f64>(p0, f64(s.word[opaque(s.byte) % 4]));
  i64 v4 = greater<i64>(s.wide, i64(0x4e34c83dbaf54cacu));
  i16 v5 = s.small;
  u32 v6 = u32(u32(u32(0xdccfdebeu)) + u32(s.word[opaque(s.byte) % 4]));
  i32 a0[5] = {v1, i32(0x800u), i32(s.wide), i32(0xbfffffffu), v1};
  u32 n0 = 0, n1 = 0, n2 = 0, n3 = 0;
  n0 = opaque(1 + u32(u32(u32(v4)) & u32(u32(0x0u))) % 4);
  while (n0-- > 0) {
    s.hash = mix(s.hash, s.byte);
    for (n1 = 0; n1 < opaque(1 + u32(u32(s.word[opaque(v0) % 4]) & u32(u32(a0[opaque(v0) % 5]))) % 4); ++n1) {
      s.real = fused(p0, f64(s.byte), f64(v6));
      if ((i32(u32(i32(0xbu)) << 24) != i32(a0[opaque(v2) % 5] >> (within<u32, f64>(s.real, -1, 0x1p32, u32(0x7dcb51d8u)) & 31)))) break;
      p0 = add(f64(-2.5), v3);
    }
    if ((u32(count_ones(u32(0xb83bc57u))) >> 3 & 1) == 0) break;
    s.real = fused(s.real, f64(s.single), f64(1.9527559280395508));
  }
  for (n2 = 0; n2 < opaque(1 + u32(u32(u32(0x45ce3ee7u)) ^ u32(u32(0x3855e3a4u))) % 6); ++n2) {
    if ((s.hash >> 5 & 3) == 0 && ((u32(s.small) >> 3 & 1) == 0)) return lesser<f32>(s.single, f32(0.0));
    if ((((((s.word[opaque(n2) % 4] >> 0 & 1) == 0) && ((n1 >> 5 & 1) == 0)) ? u32(u32(u32(s.byte)) * u32(n2)) : u32(u32(n2) * u32(v6))) >> 4 & 1) == 0) {
      s.small = i16(opaque(u32(s.small) - i16(opaque(u32(lesser<i16>(i16(s.wide), i16(v6))) + ((within<i16, f64>(f64(n0), -0x1p15, 0x1p15, i16(0x801u)) < i16(opaque(u32(v5) * u32(i16(0xeb9du))))))))));
    } else {
      v5 = i16(opaque(u32(v5) + i16(opaque(u32(v5) * u32(i16(opaque(v5 >> (u32(0x8u) & 15))))))));
      p0 = trunc(s.real);
    }
  }
  for (n3 = 0; n3 < opaque(1 + within<u32, f32>(s.single, -1, 0x1p32, u32(0xfffffff7u)) % 2); ++n3) {
    if ((u32(u32(u32(a0[opaque(v2) % 5])) * u32(s.word[opaque(s.wide) % 4])) >> 4 & 1) == 0) break;
    s.single = mul(f32(s.byte), s.single);
    s.hash = mix(s.hash, s.word[0]);
    v1 = i32(u32(v1) - i32(u32(a0[opaque(n2) % 5]) * u32(v1)));
  }
  v4 = i64(~u64(i64(v5)));
  v4 = i64(u64(v4) ^ (((u32(0xfffffffbu) >> 5 & 1) == 0) ? i64(v5) : i64(v0)));
  s.byte = u8(opaque(u32(s.byte) + within<u8, f64>(fused(v3, s.real, s.real), -1, 0x1p8, u8(0x81u))));
  s.hash = mix(s.hash, v0);
  s.hash = mix(s.hash, v1);
  s.hash = mix(s.hash, v2);
  s.hash = mix(s.hash, bits(v3));
  s.hash = mix(s.hash, v4);
  s.hash = mix(s.hash, v5);
  s.hash = mix(s.hash, v6);
  s.hash = mix(s.hash, a0[opaque(v6) % 5]);
  return (((fused(p0, p0, s.real) > f64(1.0))) ? add(f32(v2), s.single) : fused(f32(v4), f32(-0.5), f32(3.0)));
}

BOTH __noinline__ i64 kernel2_f5(State &s, i16 p0, f32 p1) {
  i16 v0 = i16(opaque(u32(s.small) | u32(p0)));
  i64 v1 = i64(leading_zeros(s.wide));
  i16 v2 = i16(opaque(u32(s.small) << (u32(0xbe3818b0u) & 15)));
  i32 v3 = i32(p0);
  u8 a0[3] = {s.byte, u8(v3), u8(0x6fu)};
  u32 n0 = 0, n1 = 0, n2 = 0, n3 = 0, n4 = 0, n5 = 0, n6 = 0, n7 = 0;
  { u32 got = kernel2_f3(s, i32(u32(i32(s.wide)) - u32(i32(v1))), modulo<i32>(i32(bits(s.real)), i32(0xefc98098u)), v3, within<u8, f64>(s.real, -1, 0x1p8, u8(0x97u))); s.single = f32(got); }
  if ((u32(u32(u32(u32(u32(0x7d9ada22u)) + u32(u32(0x3a7084d0u)))) | u32(u32(u32(u32(0x85d797d9u)) | u32(u32(bits(s.real)))))) >> 0 & 1) == 0) {
    switch (u32(s.word[opaque(s.wide) % 4] >> 3) % 4) {
      case 0:
        n0 = opaque(3);
        while (n0-- > 0) {
          a0[opaque(s.small) % 3] = u8(opaque(u32(u8(s.wide)) - u32(u8(s.word[opaque(p0) % 4]))));
          v3 = i32(u32(v3) - i32(v3 >> 26));
        }
        {
          if (((u64(s.small) <= u64(0xfffffffffe000001u))) || ((u16(0x3u) == u16(0xd98au)))) goto label1;
          s.hash = mix(s.hash, bits(s.real));
        }
        label1:;
        v3 = i32(u32(i32(u32(v3) & u32(v3))) ^ u32(i32(0xcd7dc586u)));
      default:
        s.hash = mix(s.hash, bits(p1));
        if ((quotient<u32>(modulo<u32>(u32(v1), within<u32, f32>(s.single, -1, 0x1p32, u32(0x5u))), u32(0x486a5adu)) >> 5 & 3) == 0) {
          s.hash = mix(s.hash, v2);
          s.real = f64(a0[opaque(s.small) % 3]);
        }
        {
          s.single = greater<f32>(floorf(f32(s.byte)), add(s.single, f32(-2.8908729553222656)));
          {
            s.word[opaque(s.small) % 4] = u32(u32(s.word[opaque(s.small) % 4]) ^ ((!(i16(opaque(u32(p0) | u32(v0))) > i16(0x100u))) ? u32(u32(s.word[opaque(s.byte) % 4]) ^ u32(n0)) : u32(u32(s.word[opaque(v1) % 4]) * u32(u32(0x7fe3503bu)))));
          }
          label3:;
          v1 = i64(u64(v1) + s.wide);
        }
        label2:;
        s.single = f32(v3);
        break;
      case 1:
        s.single = (-(((p0 != i16(0x4u))) ? p1 : p1));
        s.single = add((-mul(p1, f32(-2.5))), f32(u32(n0 >> 0)));
        break;
      case 2:
        if ((i8(0x5au) < i8(0x5u))) {
          {
            if ((u32(~u32(u32(v1))) >> 0 & 3) == 0) goto label4;
            p0 = i16(opaque(u32(p0) - i16(opaque(u32(i16(0x1fu)) + u32(v0)))));
            s.single = fused(p1, s.single, s.single);
            if ((s.hash >> 20 & 3) == 0 && ((u8(opaque(u32(s.byte) * u32(a0[opaque(s.wide) % 3]))) < u8(opaque(u32(s.byte) + ((v3 < v3))))))) return i64(0x26633832daa6327u);
          }
          label4:;
          if ((s.hash >> 24 & 3) == 0 && ((i32(u32(v3) - u32(i32(0x91c631bbu))) >= i32(u32(v3) + u32(i32(s.byte)))))) return i64(u64(s.wide) + u64(s.wide));
          s.wide = i64(u64(s.wide) - u64(s.wide));
        } else {
          if ((s.hash >> 24 & 3) == 0 && ((!(p1 >= p1)) != ((u16(p0) == u16(bits(s.single)))))) return within<i64, f32>(p1, -0x1p63, 0x1p63, i64(0x7fffffffffu));
          s.hash = mix(s.hash, p0);
          a0[1] = u8(opaque(u32(a0[1]) ^ u8(opaque(a0[2] >> 0))));
        }
        if ((s.hash >> 1 & 3) == 0 && ((u32(-u32(u32(v0))) >> 5 & 3) == 0)) return (((s.word[opaque(v1) % 4] >> 0 & 1) == 0) ? s.wide : v1);
        s.word[opaque(s.byte) % 4] = u32(u32(s.word[opaque(s.byte) % 4]) + u32(u32(n0) - u32(s.word[opaque(v2) % 4])));
        v3 = i32(u32(u32(n0) * u32(u32(0x849d54cdu))));
        break;
      case 3:
        if ((s.hash >> 21 & 3) == 0 && (((i8(s.wide) < i8(v2))) || ((a0[0] >= s.byte)))) return i64(u64(i64(bits(p1))) + u64(s.wide));
        switch (u32(n0 >> 1) % 6) {
          case 0:
            p1 = add(s.single, f32(v2));
            v3 = ((((s.word[opaque(v2) % 4] >= s.word[opaque(s.small) % 4])) && ((s.word[opaque(s.wide) % 4] >> 4 & 1) == 0)) ? i32(u32(within<i32, f64>(s.real, -0x1p31, 0x1p31, i32(0x1u))) ^ u32(i32(0x80001u))) : i32(u32(v3) + u32(i32(0x3u))));
            break;
          case 1:
            v3 = i32(u32(v3) - greater<i32>(i32(v1), v3));
            if ((s.hash >> 9 & 3) == 0 && ((u8(opaque(u32(s.byte) - u32(u8(0x2u)))) >= a0[1]))) return i64(u64(s.wide) << 37);
            break;
          case 2:
            s.byte = modulo<u8>(u8(opaque(u32(s.byte) + u32(u8(0x4fu)))), u8(0x75u));
            break;
          case 3:
            s.hash = mix(s.hash, s.word[opaque(s.wide) % 4]);
            break;
          case 4:
            p1 = f32(v2);
            v2 = i16(opaque(u32(v2) - i16(opaque(u32(i16(0xfff6u)) * u32(i16(opaque(~u32(v0))))))));
            break;
          case 5:
            a0[opaque(v2) % 3] = a0[opaque(v0) % 3];
            break;
          default:
            s.word[opaque(v3) % 4] = u32(u32(u32(bits(s.single))) | u32(u32(0xffffff01u)));
        }
        break;
    }
    { u32 got = kernel2_f3(s, (((n0 >> 4 & 1) == 0) ? v3 : v3), v3, modulo<i32>(v3, i32(s.wide)), greater<u8>(a0[opaque(s.byte) % 3], s.byte)); s.byte = u8(got); }
    if ((within<u64, f32>(ratio(s.single, f32(1.903578758239746)), -1, 0x1p64, u64(0x48b824ca4d1102c4u)) == u64(u64(u64(u64(u64(v3)) + u64(within<u64, f32>(p1, -1, 0x1p64, u64(0xc8eedf7acf19c8f4u))))) + u64((((within<u32, f32>(s.single, -1, 0x1p32, u32(0x84d9228au)) >> 4 & 1) == 0) ? u64(v3) : u64(bits(s.single))))))) {
      s.wide = i64(u64(greater<i64>(v1, i64(bits(s.real)))) ^ u64(i64(u64(v1) - u64(v1))));
      if ((s.hash >> 5 & 3) == 0 && ((i16(opaque(u32(within<i16, f32>(s.single, -0x1p15, 0x1p15, i16(0x38bdu))) * u32(i16(0x6eccu)))) > i16(0xfc48u)))) return lesser<i64>(s.wide, s.wide);
    }
  }
  switch (modulo<u32>(u32(0x3fef517eu), u32(0xea7d2023u)) % 6) {
    case 0:
      a0[opaque(v3) % 3] = u8(0x2cu);
      if ((u32(u32(greater<u32>(s.word[opaque(v1) % 4], s.word[2])) * u32(u32(u32(n0) | u32(n0)))) >> 0 & 1) == 0) {
        v1 = i64(u64(v1) + ((p1 < f32(4.0))));
        s.wide = i64(u64(s.wide) - s.wide);
        v2 = i16(opaque(u32(v2) - i16(opaque(rotate<u32>(p0, s.word[3])))));
      } else {
        s.byte = modulo<u8>(u8(0xffu), a0[opaque(s.byte) % 3]);
        switch ((((v3 != v3)) ? n0 : n0) % 6) {
          case 0:
            v3 = i32(u32(v3) ^ ((((((n0 >> 0 & 1) == 0) ? u32(p0) : s.word[opaque(v1) % 4]) >> 5 & 1) == 0) ? i32(within<u16, f32>(s.single, -1, 0x1p16, u16(0x1fffu))) : v3));
          case 1:
            s.wide = modulo<i64>(i64(p0), s.wide);
          case 2:
            v1 = i64(u64(v1) ^ i64(i64(rotate<u64>(i64(s.byte), u32(0x330d75aau))) >> (u32(u32(n0) * u32(u32(0xd4f7ddf6u))) & 63)));
            break;
          case 5:
            s.hash = mix(s.hash, v2);
            s.real = mul(floor(s.real), f64(-1.0));
            break;
          default:
            s.hash = mix(s.hash, p0);
            v3 = i32(u32(v3) - i32(u32(i32(u32(v3) + u32(i32(0x9u)))) + (((u16(v0) >= u16(0x1234u))) && ((u64(p0) == u64(0x5u))))));
            break;
        }
      }
      break;
    case 1:
      if (((s.word[opaque(v3) % 4] >> 1 & 1) == 0) || (!(u32(u32(u32(a0[opaque(v2) % 3])) - u32(s.word[opaque(p0) % 4])) <= u32(u32(s.word[opaque(v0) % 4]) | u32(n0))))) {
        a0[opaque(v0) % 3] = u8(opaque(u32(a0[opaque(v0) % 3]) - u8(p0)));
        if ((f32(4.0) < f32(-2.5))) {
          if ((s.hash >> 10 & 3) == 0 && ((u32(leading_zeros(n0)) >> 2 & 1) == 0)) return greater<i64>(s.wide, i64(0xc9e1d029e9206a71u));
          s.hash = mix(s.hash, p0);
        }
      } else {
        for (n1 = 0; n1 < opaque(2); ++n1) {
          if ((s.hash >> 12 & 3) == 0 && ((u16(opaque(u32(u16(p0)) << 15)) <= u16(opaque(u32(u16(v0)) + u32(u16(0x7u))))))) return i64(u64(i64(0xe46e985973761245u)) << (s.word[opaque(v2) % 4] & 63));
          s.wide = i64(u64(s.wide) + greater<i64>(v1, i64(v0)));
          s.word[opaque(v3) % 4] = u32(u32(s.word[opaque(v3) % 4]) + s.word[opaque(v3) % 4]);
        }
        if ((s.hash >> 1 & 3) == 0 && ((u32(0xfffffffbu) >> 1 & 3) == 0)) return i64(u8(s.small));
      }
      for (n2 = 0; n2 < opaque(1 + u32(u32(n1) - u32(n1)) % 2); ++n2) {
        if ((u8(opaque(u32(u8(0x85u)) - u32(a0[opaque(v2) % 3]))) > u8(opaque(u32(within<u8, f32>(s.single, -1, 0x1p8, u8(0x1u))) | u32(s.byte))))) continue;
        s.real = add(f64(s.byte), s.real);
        if (((a0[opaque(v3) % 3] == s.byte)) && ((n1 >> 3 & 1) == 0)) break;
      }
      break;
    case 2:
      for (n3 = 0; n3 < opaque(1 + u32(u32(n1) + u32(n0)) % 3); ++n3) {
        s.small = i16(opaque(i64(s.small) * i64(s.small) >> 16));
        if ((((u64(v3) < u64(n1))) && ((s.byte == s.byte))) || (((u32(s.byte) >> 1 & 3) == 0) || ((u16(s.word[3]) < u16(0xbu))))) {
          s.real = f64(i64(u64(s.wide) & u64(i64(0x7513276b56b045f5u))));
          p1 = mul(ratio(p1, s.single), mul(f32(v3), f32(-0.029517583549022675)));
        } else {
          if ((u32(u64(u32(0x527cc220u)) * u64(u32(0x0u)) >> 32) >> 3 & 3) == 0) break;
          if (((s.word[opaque(p0) % 4] >> 0 & 1) == 0) != ((u16(s.small) != u16(s.word[opaque(n1) % 4])))) continue;
        }
      }
    case 3:
      if ((u32(u32(within<u32, f32>(p1, -1, 0x1p32, u32(0x6u)) >> 14) >> 24) >> 5 & 3) == 0) {
        n4 = 0;
        for (n4 = 0; n4 < opaque(1 + u32(s.word[2] >> (n1 & 31)) % 2); ++n4) {
          v0 = i16(opaque(u32(v0) - i16(opaque(u32(v2) << 8))));
          if ((s.hash >> 20 & 3) == 0 && (((s.word[opaque(n3) % 4] <= u32(0x0u))) || (!(i32(n1) > v3)))) return i64(u64(v1) << 12);
          label5:
          a0[opaque(n2) % 3] = u8(opaque(u32(u8(u16(0x540bu))) | u32(u8(opaque(~u32(u8(s.small)))))));
        }
      }
      p0 = i16(opaque(u32(p0) - i16(opaque(u32(i16(a0[1])) | u32(i16(v3))))));
    case 4:
      for (n5 = 0; n5 < opaque(3); ++n5) {
        if (!(lesser<i8>(i8(n5), i8(opaque(i8(s.word[opaque(n0) % 4]) >> 2))) == greater<i8>(i8(opaque(u32(i8(n4)) | u32(i8(s.byte)))), i8(0xbu)))) {
          p0 = i16(opaque(u32(i16(opaque(u32(i16(n1)) & u32(v2)))) * u32(i16(opaque(u32(v0) + ((s.byte == u8(0x8u))))))));
          p1 = fused(p1, f32(-22.036945343017578), p1);
          p1 = f32(v1);
        }
        s.small = i16(opaque(u32(lesser<i16>(i16(bits(p1)), within<i16, f32>(s.single, -0x1p15, 0x1p15, i16(0x7fffu)))) - u32(i16(opaque(u32(s.small) - u32(i16(0xfc93u)))))));
      }
      if ((s.hash >> 2 & 3) == 0 && ((u64(u64(n0) >> 46) != u64(u64(u64(p0)) + u64(u64(0xffffffffffu)))))) return i64(u64(v1) << (n2 & 63));
      if ((s.hash >> 22 & 3) == 0 && ((u32(~u32(s.word[opaque(n4) % 4])) >> 1 & 1) == 0)) return within<i64, f32>(s.single, -0x1p63, 0x1p63, i64(0xff5df644535ff855u));
      if ((s.hash >> 3 & 3) == 0 && ((u32(u32(n2) - u32(u32(bits(s.real)))) >> 5 & 1) == 0)) return i64(u64(s.wide) << (n1 & 63));
      break;
    case 5:
      switch (((!(v1 >= i64(n0))) ? n1 : n1) % 6) {
        case 0:
          p0 = i16(opaque(u32(p0) ^ i16(opaque(u32(p0) - u32(v0)))));
          s.hash = mix(s.hash, v0);
          s.word[opaque(p0) % 4] = u32(u32(s.word[opaque(p0) % 4]) ^ u32(~u32(n1)));
          if ((s.hash >> 6 & 3) == 0 && (((((u32(0x5b0361d2u) >> 2 & 1) == 0) ? n3 : s.word[3]) == u32(u32(n1) * u32(u32(v0)))))) return i64(u64(s.wide) + u64(s.wide));
          break;
        case 1:
          s.real = ratio(f64(s.small), f64(15.380332946777344));
          break;
        case 2:
          p1 = add(p1, f32(v0));
          s.wide = s.wide;
          v3 = i32(u32(v3) ^ i32(u32(i32(-u32(i32(0xfffc0000u)))) << (u32(u32(n4) - u32(u32(0x9db5399bu))) & 31)));
          if ((s.hash >> 5 & 3) == 0 && ((!(within<i64, f32>(p1, -0x1p63, 0x1p63, i64(0xau)) > i64(0xdfd55e81d7ac14feu))) != ((u16(n1) != u16(v2))))) return i64(~u64(s.wide));
          break;
        case 3:
          if ((s.hash >> 27 & 3) == 0 && ((u32(0x9be2976cu) >> 4 & 1) == 0)) return lesser<i64>(i64(s.small), i64(0x8986e22b10db5737u));
          if ((s.hash >> 18 & 3) == 0 && ((i16(opaque(i16(n1) >> 9)) <= i16(0x89e0u)))) return i64(u64(v1) + u64(i64(0x0u)));
        case 4:
          s.wide = i64(u64(i64(s.wide >> (n4 & 63))) << (u32(u32(n5) | u32(n5)) & 63));
          if ((s.hash >> 26 & 3) == 0 && ((s.wide == i64(0x8e9d0a2290e17b93u)))) return i64(-u64(i64(n3)));
          if ((s.hash >> 5 & 3) == 0 && (((s.word[opaque(s.small) % 4] >> 5 & 1) == 0) || ((u64(0x131d734a6065b875u) < u64(0x5e3391180d2490b9u))))) return i64(u64(s.wide) - u64(s.wide));
          break;
        case 5:
          s.single = ratio(p1, s.single);
          break;
        default:
          s.hash = mix(s.hash, bits(s.single));
          v0 = i16(u8(opaque(u32(u8(0x8u)) & u32(s.byte))));
          s.wide = i64(u64(i64(s.wide >> (u32(s.byte) & 63))) * u64(i64(0x5612ba2d871470a7u)));
      }
      if ((s.hash >> 0 & 3) == 0 && (((v3 > i32(0x100u))) != ((n0 >> 5 & 3) == 0))) return (((u16(0xfu) < u16(p0))) ? i64(0xcbe5c7c55a74ffc4u) : s.wide);
      break;
  }
  n6 = 0;
  do {
    for (n7 = 0; n7 < opaque(1 + (((n6 >> 0 & 3) == 0) ? u32(0x5b1d7f89u) : u32(s.small)) % 4); ++n7) {
      if ((u32(rotate<u32>(u32(0xfffffffcu), s.word[opaque(v0) % 4])) >> 0 & 1) == 0) continue;
      v0 = i16(opaque(u32(v0) - v0));
      s.word[3] = u32(u32(u32(u32(s.word[opaque(n6) % 4]) + u32(u32(0x1497582u)))) - u32((((f32(-4.0) > f32(1.5))) ? u32(v0) : n4)));
    }
  } while (++n6 < opaque(1 + u32(v1) % 8));
  if (((((((!(s.single > s.single)) ? n6 : u32(0xb6d4636fu)) >> 4 & 1) == 0) ? greater<u8>(a0[opaque(n4) % 3], a0[opaque(v0) % 3]) : u8(opaque(rotate<u32>(a0[opaque(s.byte) % 3], u32(0x1ffffu))))) < u8(opaque(u32(u8(opaque(leading_zeros(s.byte)))) - u32(greater<u8>(u8(0x7fu), a0[0])))))) {
    {
      v1 = i64(u64(v1) + i64(~u64(s.wide)));
      if ((u32(u8(opaque(a0[2] >> 5))) >> 3 & 3) == 0) {
        if ((s.byte <= u8(opaque(u32(u8(0xfcu)) + u32(u8(0x95u)))))) goto label6;
        v0 = i16(opaque(rotate<u32>(greater<i16>(i16(0x4001u), i16(0xfbffu)), u32(u32(u32(a0[opaque(n5) % 3])) & u32(u32(0xffffffffu))))));
      }
      v0 = modulo<i16>(i16(0x8fdau), i16(0xau));
    }
    label6:;
    s.byte = u8(opaque(u32(s.byte) ^ u8(opaque(u32(a0[opaque(s.byte) % 3]) * u32(u8(0x3u))))));
  } else {
    if (!(greater<i8>(i8(opaque(i8(a0[opaque(v0) % 3]) >> 4)), i8(bits(s.real))) < i8(0x37u))) {
      if ((s.hash >> 6 & 3) == 0 && (!(i8(opaque(u32(i8(n4)) | u32(i8(0x3u)))) <= i8(u64(v1))))) return v1;
      v2 = i16(opaque(u32(v2) ^ i16(opaque(v0 >> (n4 & 15)))));
      s.small = p0;
      if ((s.hash >> 0 & 3) == 0 && ((v3 < i32(u32(v3) + u32(i32(p0)))))) return quotient<i64>(s.wide, v1);
    }
  }
  s.hash = mix(s.hash, v0);
  s.hash = mix(s.hash, v1);
  s.hash = mix(s.hash, v2);
  s.hash = mix(s.hash, v3);
  s.hash = mix(s.hash, a0[opaque(v0) % 3]);
  return lesser<i64>(i64(within<u16, f32>(p1, -1, 0x1p16, u16(0xffefu))), i64(u64(i64(s.word[opaque(p0) % 4])) - u64(i64(0xfffffffffffffff6u))));
}

__global__ void kernel2(const u64 *in, u32 *out, u32 rounds) {
  const u32 block = blockIdx.x, t = threadIdx.x;
  State s = initial(in, block * 32 + t);
  for (u32 round = 0; round < rounds; ++round) {
    // phase 0: call kernel2_f2
    {
      { u64 got = kernel2_f2(s, root(f64(4.0))); s.hash = mix(s.hash, got); s.word[0] += u32(got); }
      out[(round * 3 + 0) * 64 + block * 32 + t] = digest(s);
    }
    // phase 1: __shfl_xor_sync
    {
      u32 lane = u32(u32(s.small) >> 30) % 32;
      u64 received = __shfl_xor_sync(~0u, u64(i8(opaque(i64(i8(s.word[opaque(s.wide) % 4])) * i64(i8(s.small)) >> 8))), lane, 32);
      { u64 got = received; s.hash = mix(s.hash, got); s.word[3] += u32(got); }
      out[(round * 3 + 1) * 64 + block * 32 + t] = digest(s);
    }
    // phase 2: call kernel2_f5
    {
      { u64 got = kernel2_f5(s, i16(opaque(u32(i16(bits(s.real))) ^ u32(i16(0x8741u)))), f32(4.0)); s.hash = mix(s.hash, got); s.word[1] += u32(got); }
      out[(round * 3 + 2) * 64 + block * 32 + t] = digest(s);
    }
  }
}

static void kernel2_model(const u64 *in, u32 *out, u32 rounds) {
  for (u32 block = 0; block < BLOCKS; ++block) {
    State states[32];
    for (u32 t = 0; t < 32; ++t) { State &s = states[t]; s = initial(in, block * 32 + t); }
    for (u32 round = 0; round < rounds; ++round) {
      // phase 0: call kernel2_f2
      {
        for (u32 t = 0; t < 32; ++t) { State &s = states[t]; { u64 got = kernel2_f2(s, root(f64(4.0))); s.hash = mix(s.hash, got); s.word[0] += u32(got); } }
        for (u32 t = 0; t < 32; ++t) { State &s = states[t]; out[(round * 3 + 0) * 64 + block * 32 + t] = digest(s); }
      }
      // phase 1: __shfl_xor_sync
      {
        u64 sent[32];
        for (u32 t = 0; t < 32; ++t) { State &s = states[t]; sent[t] = u64(i8(opaque(i64(i8(s.word[opaque(s.wide) % 4])) * i64(i8(s.small)) >> 8))); }
        for (u32 t = 0; t < 32; ++t) { State &s = states[t]; u32 lane = u32(u32(s.small) >> 30) % 32; u64 received = sent[t ^ lane]; { u64 got = received; s.hash = mix(s.hash, got); s.word[3] += u32(got); } }
        for (u32 t = 0; t < 32; ++t) { State &s = states[t]; out[(round * 3 + 1) * 64 + block * 32 + t] = digest(s); }
      }
      // phase 2: call kernel2_f5
      {
        for (u32 t = 0; t < 32; ++t) { State &s = states[t]; { u64 got = kernel2_f5(s, i16(opaque(u32(i16(bits(s.real))) ^ u32(i16(0x8741u)))), f32(4.0)); s.hash = mix(s.hash, got); s.word[1] += u32(got); } }
        for (u32 t = 0; t < 32; ++t) { State &s = states[t]; out[(round * 3 + 2) * 64 + block * 32 + t] = digest(s); }
      }
    }
  }
}

static const u64 input[INPUTS] = {
  0x0001000000000000, 0xa0d55d6447867434, 0x026f6a7a6276848d, 0x0000800000000000,
  0x0000000000000006, 0xffffffff7fffffff, 0xc2910ea84b6383c3, 0x75202eca631c7afd,
  0x0000000000000007, 0xd128edbd705cbd3c, 0x0000000000000009, 0xfffffffffffffffc,
  0x0000000000000003, 0x0000000000000006, 0xcd729a729c77849d, 0x0000000000080000,
  0x14da89dd39f1f2ed, 0x000000001fffffff, 0xbd2ca41bea37b47e, 0x51207dda9099259b,
  0x72a3c66b4af7b45e, 0xffffffffffffff81, 0x0000000000020001, 0x007fffffffffffff,
  0x0dba74a3e8e456c9, 0x0000000100000001, 0xf9410e420e4db8ac, 0x4ad074c8fe2e14aa,
  0x982d21ba51b6415c, 0x0000000000000005, 0x5b23dfa68921a626, 0xd69741f9c55f3197,
  0xe0cfa10f3d513d39, 0xe5a2d2f1867f7595, 0x0000000000000003, 0x0000000000000005,
  0x3f996e0c07a0b31b, 0x210d6f762595851b, 0x00000fffffffffff, 0xa8408e090ada7b20,
  0x0000000000000008, 0x0fffffffffffffff, 0x87d5b2b9f0da5db8, 0xf800000000000001,
  0xfffffffffc000000, 0x0001ffffffffffff, 0xc310f0308b3df6fa, 0x0000000000000008,
  0xe725e5fdadad1844, 0x3835f07a095df508, 0xffffffffffffff81, 0x0000000000000009,
  0x843cf8ff2bf256a5, 0xa4c56b7759ad014b, 0xffefffffffffffff, 0xffffffffffffffff,
  0x0000000000000000, 0x003cdd4b54a25709, 0xa450569810293174, 0xffffffffffffffff,
  0xec388c48c860dafb, 0x2ce3f02f6819e83b, 0x0000000000400001, 0x0000000000004000,
};

static void check(cudaError_t status, const char *kernel) {
  if (status == cudaSuccess) return;
  printf("%s: %s\n", kernel, cudaGetErrorName(status));
  exit(1);
}

using Side = void(const u64 *in, u32 *out, u32 rounds);
static void compare(const char *name, Side *kernel, Side *model, u32 threads, u32 rounds, u32 phases) {
  std::vector<u32> want(rounds * phases * BLOCKS * threads), got(want.size());
  u64 *in;
  u32 *out;
  check(cudaMalloc(&in, sizeof input), name);
  check(cudaMalloc(&out, 4 * got.size()), name);
  check(cudaMemcpy(in, input, sizeof input, cudaMemcpyHostToDevice), name);
  check(cudaMemset(out, 0, 4 * got.size()), name);
  kernel<<<BLOCKS, threads>>>(in, out, rounds);
  check(cudaGetLastError(), name);
  check(cudaMemcpy(got.data(), out, 4 * got.size(), cudaMemcpyDeviceToHost), name);
  check(cudaFree(in), name);
  check(cudaFree(out), name);
  model(input, want.data(), rounds);
  for (u32 i = 0; i < want.size(); ++i) {
    if (got[i] == want[i]) continue;
    u32 step = i / (BLOCKS * threads);
    printf("%s round %u phase %u block %u thread %u: device %08x, host %08x\n", name, step / phases, step % phases,
           i / threads % BLOCKS, i % threads, got[i], want[i]);
    exit(1);
  }
}

int main() {
  compare("kernel0", kernel0, kernel0_model, 32, 1, 5);
  compare("kernel1", kernel1, kernel1_model, 64, 1, 3);
  compare("kernel2", kernel2, kernel2_model, 32, 1, 3);
  puts("ok");
}
