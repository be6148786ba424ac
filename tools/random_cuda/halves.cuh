// Arithmetic on half and bfloat16, single (u16) and packed (u32). It is PTX because nvcc takes long to read
// cuda_fp16.h.
#define HALF_OPERATION(name, format, suffix, text, reference) \
    INLINE u16 name##_##suffix(u16 x, u16 y = 0, u16 z = 0) { \
        return EITHER(PTX(u16, "=h", text(#suffix), "h"(x), "h"(y), "h"(z)), ({ \
            f64 a = host::decode(format, x), b = host::decode(format, y), c = host::decode(format, z); \
            host::encode(format, reference); \
        })); \
    } \
    INLINE u32 name##_##suffix##x2(u32 x, u32 y = 0, u32 z = 0) { \
        return EITHER(PTX(u32, "=r", text(#suffix "x2"), "r"(x), "r"(y), "r"(z)), \
                      name##_##suffix(x, y, z) | (u32)name##_##suffix(x >> 16, y >> 16, z >> 16) << 16); \
    }
#define ADD(type) "add.rn." type " %0, %1, %2;"
#define SUB(type) "sub.rn." type " %0, %1, %2;"
#define MUL(type) "mul.rn." type " %0, %1, %2;"
#define FMA(type) "fma.rn." type " %0, %1, %2, %3;"
#define MIN(type) "min." type " %0, %1, %2;"
#define MAX(type) "max." type " %0, %1, %2;"
#define NEG(type) "neg." type " %0, %1;"
#define ABS(type) "abs." type " %0, %1;"
HALF_OPERATION(add, F16, f16, ADD, a + b)
HALF_OPERATION(sub, F16, f16, SUB, a - b)
HALF_OPERATION(mul, F16, f16, MUL, a * b)

#define HALF_FORMAT(format, suffix, widening) \
    HALF_OPERATION(fma, format, suffix, FMA, host::fused(a, b, c)) \
    HALF_OPERATION(min, format, suffix, MIN, minimum(a, b)) \
    HALF_OPERATION(max, format, suffix, MAX, maximum(a, b)) \
    HALF_OPERATION(neg, format, suffix, NEG, -a) \
    HALF_OPERATION(abs, format, suffix, ABS, fabs(a)) \
    INLINE f32 widen_##suffix(u16 x) { return EITHER(PTX(f32, "=f", widening, "h"(x)), (f32)host::decode(format, x)); } \
    INLINE u16 narrow_##suffix(f32 x) { \
        return EITHER(PTX(u16, "=h", "cvt.rn." #suffix ".f32 %0, %1;", "f"(x)), host::encode(format, x)); \
    } \
    INLINE u32 narrow_##suffix##x2(f32 high, f32 low) { \
        return EITHER(PTX(u32, "=r", "cvt.rn." #suffix "x2.f32 %0, %1, %2;", "f"(high), "f"(low)), \
                      (u32)narrow_##suffix(high) << 16 | narrow_##suffix(low)); \
    } \
    /* Which NaN an operation returns is not promised. */ \
    INLINE u32 bits_##suffix(u16 x) { return (x & 0x7fff) > (format == F16 ? 0x7c00 : 0x7f80) ? 0x7fff : x; } \
    INLINE u32 bits_##suffix##x2(u32 x) { return bits_##suffix(x) | bits_##suffix(x >> 16) << 16; }
HALF_FORMAT(F16, f16, "cvt.f32.f16 %0, %1;")
HALF_FORMAT(BF16, bf16, "mov.b32 %0, {0, %1};")

// Before sm_90, PTX has these only as fma.
INLINE u16 add_bf16(u16 x, u16 y) { return fma_bf16(x, 0x3f80, y); }
INLINE u16 sub_bf16(u16 x, u16 y) { return fma_bf16(y, 0xbf80, x); }
INLINE u16 mul_bf16(u16 x, u16 y) { return fma_bf16(x, y, 0x8000); }
INLINE u32 add_bf16x2(u32 x, u32 y) { return fma_bf16x2(x, 0x3f803f80, y); }
INLINE u32 sub_bf16x2(u32 x, u32 y) { return fma_bf16x2(y, 0xbf80bf80, x); }
INLINE u32 mul_bf16x2(u32 x, u32 y) { return fma_bf16x2(x, y, 0x80008000); }
