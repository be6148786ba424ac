// Functions of three operands, compiled for the host and for the device. Each X is a name, a type and a body.

#define VECTOR(name, type, count) typedef type name __attribute__((ext_vector_type(count)))
VECTOR(u16x2, u16, 2);
VECTOR(i16x2, i16, 2);
VECTOR(f16x2, f16, 2);
VECTOR(u8x4, u8, 4);

#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define FMA __builtin_elementwise_fma
#define BITS(x) (8 * sizeof(x))
#define ORDER (a < b) | (a <= b) << 1 | (a == c) << 2 | (b != c) << 3 | (b > c) << 4 | (a >= c) << 5

#define INTEGER(X, t)                                                                      \
    X(arithmetic_##t, t, (t)(a * b + c) ^ (t)(a - c))                                      \
    X(divide_##t, t, b == 0 || b == (t)-1 ? c : a / b + a % b * 3)                         \
    X(by_constant_##t, t, a / 7 + b % 10)                                                  \
    X(shifts_##t, t, (a << (c & BITS(a) - 1)) + (b >> (c & BITS(a) - 1)))                  \
    X(logic_##t, t, ((a & b) | (~a & c)) + (a ^ b ^ c) + (a | ~b) + ~(b ^ c))              \
    X(extremes_##t, t, MIN(MAX(a, b), c) + MIN(a, MIN(b, c)) * 3 + MAX(MIN(a, b), MIN(MAX(a, b), c))) \
    X(order_##t, t, ORDER)
#define WIDE_INTEGER(X, t)                                                                 \
    INTEGER(X, t)                                                                          \
    X(saturating_##t, t, __builtin_elementwise_add_sat(a, b) ^ __builtin_elementwise_sub_sat(b, c)) \
    X(overflow_##t, t, ({ t r; __builtin_mul_overflow(a, b, &r) + 2 * __builtin_add_overflow(a, c, &r); })) \
    X(fields_##t, t, (a >> 5 & 127) + ((t)(b << 7) >> 19) + (i8)c + (i16)(c >> 3))

// NaNs count as one value, and minimum and maximum may give either zero.
#define REAL(X, t)                                                                         \
    X(sum_##t, t, ONE_NAN((t)(a + b) - c))                                                 \
    X(product_##t, t, ONE_NAN(-a * __builtin_elementwise_abs(b)))                          \
    X(quotient_##t, t, ONE_NAN(a / b))                                                     \
    X(reciprocal_##t, t, ONE_NAN((t)1 / a))                                                \
    X(root_##t, t, ONE_NAN(__builtin_elementwise_sqrt(a)))                                 \
    X(extremes_##t, t, a != a || b != b || c != c ? 0 : MAX(MIN(a, b), c) + (t)0)          \
    X(clamp_##t, t, a != a ? 0 : MIN(MAX(a * (t)0.5, (t)0), (t)1) + (t)0)                  \
    X(order_##t, t, ORDER | !(a < c) << 6 | __builtin_isunordered(a, b) << 7)              \
    X(classes_##t, t, __builtin_isnormal(a) + 2 * !!__builtin_isinf(b) + 4 * __builtin_isfpclass(c, 0x130)) \
    X(floor_##t, t, ONE_NAN(__builtin_elementwise_floor(a) + __builtin_elementwise_ceil(b))) \
    X(nearest_##t, t, ONE_NAN(__builtin_elementwise_rint(a) - __builtin_elementwise_trunc(b)))
#define ONE_NAN(x) ({ __auto_type value = (x); value != value ? 123 : value; })
#define AS(type, x) ({ type value; __builtin_memcpy(&value, &(x), sizeof value); value; })
#define RAW(x) ({ __auto_type result = (x); u64 raw = 0; __builtin_memcpy(&raw, &result, sizeof result); raw; })

#define EXPRESSIONS(X)                                                                     \
    INTEGER(X, u8) INTEGER(X, i16) INTEGER(X, u16)                                         \
    WIDE_INTEGER(X, u32) WIDE_INTEGER(X, i32) WIDE_INTEGER(X, u64) WIDE_INTEGER(X, i64)    \
    REAL(X, f16) REAL(X, f32) REAL(X, f64)                                                 \
    X(fused_f32, f32, ONE_NAN(FMA(a, -b, c)))                                              \
    X(fused_literals, f32, ONE_NAN(FMA(FMA(a, 1.7f, b), c, 0.3f)))                         \
    X(fused_f64, f64, ONE_NAN(FMA(a, 1024.5, c)))                                          \
    X(mixed, u64, RAW(ONE_NAN(FMA((f32)AS(f16x2, a).y, -(f32)AS(f16, b), AS(f32, c)))))    \
    X(scale_f32, u64, RAW(ONE_NAN(__builtin_ldexpf(AS(f32, a), (i8)b * 2))))               \
    X(scale_f64, u64, RAW(ONE_NAN(__builtin_ldexp(AS(f64, a), (i8)b * 17))))               \
    X(split_f32, f32, ({ int e; f32 m = __builtin_frexpf(a, &e); __builtin_isfinite(a) ? m + e : 0; })) \
    X(split_f64, f64, ({ int e; f64 m = __builtin_frexp(a, &e); __builtin_isfinite(a) ? m + e : 0; })) \
    X(narrow, u64, RAW(ONE_NAN((f32)AS(f64, a))) | RAW(ONE_NAN((f16)AS(f32, b))) << 32)    \
    X(widen, u64, RAW(ONE_NAN((f64)AS(f32, a) + (f32)AS(f16, b))))                         \
    X(from_32, u64, RAW((f32)(i32)a) ^ RAW((f32)(u32)b) << 32 ^ RAW((f64)(i32)c + (u32)a + (f32)(u8)(b >> 8))) \
    X(from_64, u64, RAW((f32)(i64)a) ^ RAW((f32)b) << 32 ^ RAW((f64)(i64)c + (f64)a))      \
    X(from_16, u64, RAW((f16)(i16)a) | RAW((f16)(u16)b) << 16)                             \
    X(to_integers, u64, ({ f32 x = AS(f32, a); f64 y = AS(f64, b);                         \
        (x > -2e9f && x < 2e9f ? (i32)x : 0) + (x >= 0 && x < 1e19f ? (u64)x : 0)          \
        + (y > -9e18 && y < 9e18 ? (i64)y : 0) + (y >= 0 && y < 4e9 ? (u32)y : 0); }))     \
    X(counts, u64, __builtin_popcountl(a) | __builtin_clzg(b, 64) << 8 | __builtin_ctzg((u32)c, 32) << 16 \
        | __builtin_clrsb(a) << 24)                                                        \
    X(reversals, u64, __builtin_bitreverse64(a) ^ __builtin_bswap64(b) ^ __builtin_rotateright32(a, c)) \
    X(narrow_products, u64, (a & 0xffffff) * (b & 0xffffff) ^ (i64)((i32)b >> 8) * ((i32)c >> 8)) \
    X(narrow_quotients, u32, (a >> 9) / (b >> 9 | 1) + ((i32)a >> 9) / ((i32)c >> 20 & ~3 | 1)) \
    X(wide_products, u64, ((unsigned __int128)a * b >> 64) + (i64)(i32)a * (i32)b + c)     \
    X(bytes, u8x4, __builtin_shufflevector(a, b, 5, 0, 7, 2) + c)                          \
    X(packed_unsigned, u16x2, MAX(a * b + c.yx, __builtin_elementwise_sub_sat(a, c)) + (b >> (c & (u16)15)) + (u16)3) \
    X(packed_signed, i16x2, MIN(a - b.xx, __builtin_elementwise_add_sat(a, c)) ^ (b >> (c & (i16)15)) ^ (a << (i16)2)) \
    X(packed_halves, f16x2, ({ f16x2 p = a * -b.yx; f16x2 s = p + c; s = s + (f16)2; (f16x2){ONE_NAN(s.x), ONE_NAN(s.y)}; })) \
    X(local_array, u32, ({ u16 table[40]; for (int i = 0; i < 40; i++) table[i] = a * i + b; \
        ((u8 *)table)[b % 80] = 1; table[c % 40] + ((i8 *)table)[a % 80]; }))              \
    X(register_array, u32, ({ VECTOR(row, u32, 16); row r = a; r.s3 = b; r.sc = c; r[b % 16] = 9; r[c % 16]; })) \
    X(loop, u32, ({ u32 n = 0; while (n < 40 && a > 1) { a = a & 1 ? 3 * a + 1 : a / 2; if (a % 11 == b % 11) break; n++; } n; })) \
    X(recursion, u32, fibonacci(a % 7) + functions[b % 2](c % 5))                          \
    X(table, u32, squares[a % 5] + "constant"[b % 8])

static __attribute__((noinline)) u32 fibonacci(u32 n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static u32 triple(u32 n) { return 3 * n; }
static u32 (*const functions[])(u32) = {fibonacci, triple};
static const u16 squares[] = {0, 1, 4, 9, 16};

// A case is four words: the operands, then the result.
#define EVALUATE(type, body, at)                                                           \
    {                                                                                      \
        u64 x = (at)[0], y = (at)[1], z = (at)[2], bits = 0;                               \
        type a = AS(type, x), b = AS(type, y), c = AS(type, z), answer = body;             \
        __builtin_memcpy(&bits, &answer, sizeof answer);                                   \
        (at)[3] = bits;                                                                    \
    }

#ifdef __AMDGPU__
// With a case for each work-group, the compiler uses the scalar unit.
#define DEFINE(name, type, body)                                                           \
    KERNEL vector_##name(GLOBAL u64 *cases) EVALUATE(type, body, cases + 4 * (GROUP * 48 + THREAD)) \
    KERNEL scalar_##name(GLOBAL u64 *cases) EVALUATE(type, body, cases + 4 * GROUP)
EXPRESSIONS(DEFINE)
#else
#include <stdio.h>

// Prints each function's name, and then its results for the cases in a file.
int main(void) {
    static u64 cases[1 << 16][4];
    u64 count = fread(cases, sizeof *cases, 1 << 16, fopen("cases", "rb"));
#define PRINT(name, type, body)                                                            \
    printf("\n" #name);                                                                    \
    for (u64 n = 0; n < count; n++) {                                                      \
        EVALUATE(type, body, cases[n])                                                     \
        printf(" %lu", cases[n][3]);                                                       \
    }
    EXPRESSIONS(PRINT)
}
#endif
