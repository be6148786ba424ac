// The arithmetic of NVIDIA's texture filter. It works in integers throughout, on four texels at a time.
#pragma once

#include "services.h"

typedef struct {
  u32 kind, bytes;
} Format;

// Upper left, upper right, lower left, lower right.
typedef u32 Quad __attribute__((ext_vector_type(4)));

// A running weighted sum. For floats it is a fixed-point number whose scale follows the largest texel so far.
typedef struct {
  i64 sum;
  i32 exponent;
  u32 seen;
} Blend;

enum { SEEN_NOT_MINUS_ZERO = 1, SEEN_PLUS_INFINITY = 2, SEEN_MINUS_INFINITY = 4, SEEN_NAN = 6 };

// Bits below a texel's last that survive alignment, bits of weight, and bits that the running sum adds.
enum { GUARD_BITS = 4, WEIGHT_BITS = 8, SUM_BITS = 3 };

INLINE i32 sign_extend(Format format, u32 texel) {
  u32 spare = 32 - 8 * format.bytes;
  return (i32)(texel << spare) >> spare;
}

INLINE u32 ratio(i32 numerator, i32 denominator) {
  return __builtin_bit_cast(u32, (float)MAX(numerator, -denominator) / (float)denominator);
}

// Exact, and unlike a conversion instruction it leaves a NaN's bits alone.
INLINE u32 widen_half(u32 half) {
  u32 sign = half >> 15 << 31, rest = half & 0x7fff;
  if (rest < 0x400) return sign | __builtin_bit_cast(u32, (float)rest * 0x1p-24f);
  return sign | ((rest << 13) + (rest < 0x7c00 ? 112 << 23 : 224 << 23));
}

// A texel that is read without filtering.
INLINE u32 convert(Format format, u32 texel) {
  if (format.bytes == 4 || format.kind == KIND_UNSIGNED) return texel;
  if (format.kind == KIND_SIGNED) return sign_extend(format, texel);
  if (format.kind == KIND_FLOAT) return widen_half(texel);
  bool is_signed = format.kind == KIND_SNORM;
  return ratio(is_signed ? sign_extend(format, texel) : texel, (1 << (8 * format.bytes - is_signed)) - 1);
}

// Divides a weight among four texels, first along x and then along y, so that no 256th is lost.
INLINE Quad split(u32 share, u32 x_weight, u32 y_weight) {
  u32 right = (share * x_weight + 128) / 256, left = share - right;
  u32 lower_right = (right * y_weight + 128) / 256, lower_left = (left * y_weight + 127) / 256;
  return (Quad){left - lower_left, right - lower_right, lower_left, lower_right};
}

INLINE void add_floats(Blend* blend, Format format, Quad texels, Quad weights) {
  bool half = format.bytes == 2;
  u32 fraction_bits = half ? 10 : 23, top = half ? 31 : 255;
  i32 largest = 1;
#pragma unroll
  for (int i = 0; i < 4; i++)
    if (weights[i]) largest = MAX(largest, (i32)(texels[i] >> fraction_bits & top));
  i64 sum = 0;
#pragma unroll
  for (int i = 0; i < 4; i++) {
    u32 exponent = texels[i] >> fraction_bits & top, fraction = texels[i] & ((1 << fraction_bits) - 1);
    bool negative = texels[i] >> (half ? 15 : 31);
    if (exponent == top) blend->seen |= fraction ? SEEN_NAN : negative ? SEEN_MINUS_INFINITY : SEEN_PLUS_INFINITY;
    u32 significand = exponent ? fraction | 1 << fraction_bits : half ? fraction : 0;
    if (!negative || significand) blend->seen |= SEEN_NOT_MINUS_ZERO;
    i32 aligned = significand << GUARD_BITS >> MIN(largest - MAX(exponent, 1u), 31u);
    sum += (i64)(negative ? -aligned : aligned) * (i32)weights[i];
  }
  // The running sum's scale moves four bits at a time.
  i32 exponent = MAX(blend->exponent, largest | 3);
  blend->sum >>= MIN(exponent - blend->exponent, 63);
  blend->sum += sum * (1 << SUM_BITS) >> MIN(exponent - largest, 63);
  blend->exponent = exponent;
}

INLINE void add_quad(Blend* blend, Format format, Quad texels, Quad weights) {
  if (format.kind == KIND_FLOAT) return add_floats(blend, format, texels, weights);
  i32 sum = 0;
#pragma unroll
  for (int i = 0; i < 4; i++) sum += (format.kind == KIND_SNORM ? sign_extend(format, texels[i]) : texels[i]) * weights[i];
  blend->sum += sum;
}

// Rounds to the texels' own format, with ties away from zero.
INLINE u32 finish_floats(const Blend* blend, Format format) {
  bool half = format.bytes == 2;
  if ((blend->seen & SEEN_NAN) == SEEN_NAN) return half ? 0x7fffe000 : 0x7fffffff;
  if (blend->seen & SEEN_NAN) return blend->seen & SEEN_PLUS_INFINITY ? 0x7f800000 : 0xff800000;
  u32 negative = blend->sum < 0 || !(blend->seen & SEEN_NOT_MINUS_ZERO), bits = 0;
  if (blend->sum) {
    u64 magnitude = blend->sum < 0 ? -blend->sum : blend->sum;
    i32 fraction_bits = half ? 10 : 23, spare_bits = GUARD_BITS + WEIGHT_BITS + SUM_BITS;
    i32 exponent = blend->exponent + 63 - __builtin_clzll(magnitude) - fraction_bits - spare_bits;
    if (half) exponent = MAX(exponent, 1);
    i32 shift = exponent - blend->exponent + spare_bits;
    u32 rounded = shift > 0 ? ((magnitude >> (shift - 1)) + 1) >> 1 : magnitude << -shift;
    i32 packed = (exponent - 1) * (1 << fraction_bits) + rounded;
    bits = half ? widen_half(packed) : packed < 1 << 23 ? 0 : packed;
  }
  return negative << 31 | bits;
}

// Integers are rounded to sixteen bits, whatever their own size.
INLINE u32 finish(const Blend* blend, Format format) {
  if (format.kind == KIND_FLOAT) return finish_floats(blend, format);
  i32 sum = blend->sum;
  bool is_signed = format.kind == KIND_SNORM;
  i32 wide = format.bytes == 2 ? (sum + 128) >> 8
             : is_signed       ? sum + (((sum >> 4) + (sum >> 12) + 4) >> 3)
                               : (sum * 257 + 128) >> 8;
  return ratio(wide, is_signed ? 32767 : 65535);
}
