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
  // The greatest bits among the texels, with the sign bit set on the positive ones, and as they are. These
  // tell whether there was an infinity or a NaN, and whether all were -0.
  u32 most_positive, most_negative;
} Blend;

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

// Of a texel that is not flushed to zero.
INLINE u32 least_magnitude(Format format) { return format.bytes == 2 ? 1 : 1 << 23; }

INLINE void add_floats(Blend* blend, Format format, Quad texels, Quad weights) {
  u32 fraction_bits = format.bytes == 2 ? 10 : 23, sign = 1 << (8 * format.bytes - 1);
  u32 least = least_magnitude(format);
  i32 largest = 1;
#pragma unroll
  for (int i = 0; i < 4; i++) {
    largest = MAX(largest, pick(weights[i], (texels[i] & ~sign) >> fraction_bits, 0));
    blend->most_positive = MAX(blend->most_positive, texels[i] ^ sign);
    blend->most_negative = MAX(blend->most_negative, texels[i]);
  }
  i64 sum = 0;
#pragma unroll
  for (int i = 0; i < 4; i++) {
    u32 magnitude = texels[i] & ~sign, exponent = MAX(magnitude >> fraction_bits, 1u);
    u32 significand = pick(magnitude < least, 0, magnitude - ((exponent - 1) << fraction_bits));
    i32 aligned = significand << GUARD_BITS >> MIN(largest - exponent, 31u);
    sum += (i64)pick(texels[i] & sign, -aligned, aligned) * (i32)weights[i];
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
  for (int i = 0; i < 4; i++)
    sum += pick(format.kind == KIND_SNORM, sign_extend(format, texels[i]), texels[i]) * weights[i];
  blend->sum += sum;
}

// Rounds to the texels' own format, with ties away from zero.
INLINE u32 finish_floats(const Blend* blend, Format format) {
  bool half = format.bytes == 2;
  u32 infinite = half ? 0xfc00 : 0xff800000, most = MAX(blend->most_positive, blend->most_negative);
  if (most >= infinite) {
    bool is_nan = most > infinite || blend->most_positive == blend->most_negative;
    return pick(is_nan, half ? 0x7fffe000 : 0x7fffffff, blend->most_positive == infinite ? 0x7f800000 : 0xff800000);
  }
  u32 negative = (blend->sum < 0) | (blend->most_positive < least_magnitude(format)), bits = 0;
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
