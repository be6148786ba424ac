// The 16-bit float formats on the host, from IEEE 754's definitions.
enum Format { F16, BF16 };

namespace host {
static int fraction_bits(Format format) { return format == F16 ? 10 : 7; }
static int bias(Format format) { return format == F16 ? 15 : 127; }
static u32 infinity(Format format) { return format == F16 ? 0x7c00 : 0x7f80; }

static f64 decode(Format format, u16 bits) {
    int width = fraction_bits(format), exponent = (bits & 0x7fff) >> width, fraction = bits & ((1 << width) - 1);
    f64 size = (bits & 0x7fffu) >= infinity(format) ? (fraction ? NAN : INFINITY)
               : exponent ? ldexp(fraction + (1 << width), exponent - bias(format) - width)
                          : ldexp(fraction, 1 - bias(format) - width);
    return bits >> 15 ? -size : size;
}

// Rounds to nearest, and ties to even.
static u16 encode(Format format, f64 x) {
    if (x != x) return 0x7fff;
    u32 sign = signbit(x) ? 0x8000 : 0;
    if (isinf(x)) return sign | infinity(format);
    int width = fraction_bits(format), lowest = 1 - bias(format);
    int exponent = x == 0 ? lowest : most(ilogb(x), lowest);
    u32 size = ((exponent - lowest) << width) + (u32)rint(ldexp(fabs(x), width - exponent));
    return sign | least(size, infinity(format));
}

// A double holds the product exactly. The sum is rounded to odd, so that rounding it again is harmless.
static f64 fused(f64 a, f64 b, f64 c) {
    f64 product = a * b, sum = product + c;
    f64 from_c = sum - product, error = (product - (sum - from_c)) + (c - from_c);
    bool stays = !isfinite(sum) || error == 0 || reinterpret<u64>(sum) & 1;
    return stays ? sum : nextafter(sum, error * INFINITY);
}
} // namespace host
