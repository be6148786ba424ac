// Asynchronous copies into shared memory, and the matrix instructions. Layouts are from the PTX manual.
#ifdef __CUDA_ARCH__
#define ON_DEVICE(...) __VA_ARGS__
#define ON_HOST(...)
#else
#define ON_DEVICE(...)
#define ON_HOST(...) __VA_ARGS__
#endif
#define SHARED_ADDRESS(pointer) "r"((u32)__cvta_generic_to_shared(pointer))

// Reads `read` bytes and fills the rest with zeros. The host copies at once, which no race-free program can tell.
template <int BYTES> INLINE void copy_async(u32* to, const u32* from, u32 read) {
    ON_DEVICE(asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;"
                           :: SHARED_ADDRESS(to), "l"(from), "n"(BYTES), "r"(read) : "memory"));
    ON_HOST(memset(to, 0, BYTES), memcpy(to, from, read));
}
INLINE void commit_copies() { ON_DEVICE(asm volatile("cp.async.commit_group;" ::: "memory")); }
template <int PENDING> INLINE void wait_for_copies() {
    ON_DEVICE(asm volatile("cp.async.wait_group %0;" :: "n"(PENDING) : "memory"));
}

// A lane's share of a matrix. Smaller shapes use the first words.
struct Fragment { u32 word[4]; };

enum Element { HALF, BFLOAT, TF32, SINGLE, S8, U8, S32 };

namespace host {
static Fragment load_matrices(const u32* row, u32 count, bool transposed) {
    const u64* rows = meet(~0u, (u64)row);
    u32 group = LANE / 4, member = LANE % 4;
    Fragment loaded = {};
    for (u32 i = 0; i < 2 * count; i++) {
        u32 along = 2 * member + i % 2;
        u16 element;
        memcpy(&element, (const u16*)rows[i / 2 * 8 + (transposed ? along : group)] + (transposed ? group : along), 2);
        loaded.word[i / 2] |= (u32)element << i % 2 * 16;
    }
    return loaded;
}

static u32 per_word(Element type) { return type == S8 || type == U8 ? 4 : type == HALF || type == BFLOAT ? 2 : 1; }

static f64 element(Element type, u32 word, u32 index) {
    word >>= 32 / per_word(type) * index;
    switch (type) {
        case HALF: return decode(F16, word);
        case BFLOAT: return decode(BF16, word);
        case S8: return (i8)word;
        case U8: return (u8)word;
        case S32: return (i32)word;
        default: return reinterpret<f32>(word);
    }
}

// 16 rows by 8 columns. Each of the `depth` words of b meets two words of a, one for each half of the rows.
static Fragment multiply(Element a_type, Element b_type, Element sum_type, u32 depth, Fragment a, Fragment b, Fragment c) {
    f64 sums[4];
    for (u32 i = 0; i < 4; i++) sums[i] = element(sum_type, c.word[i / per_word(sum_type)], i % per_word(sum_type));
    for (u32 step = 0; step < 2 * depth; step++) {
        const u64* words = meet(~0u, (u64)b.word[step / 2] << 32 | a.word[step]);
        for (u32 side = 0; side < 2; side++) {
            const u64 *row = words + LANE / 4 * 4, *column = words + (LANE % 4 * 2 + side) * 4;
            for (u32 k = 0, n = per_word(a_type); k < 4 * n; k++)
                sums[step % 2 * 2 + side] += element(a_type, row[k / n], k % n) * element(b_type, column[k / n] >> 32, k % n);
        }
    }
    Fragment d = {};
    for (u32 i = 0; i < 4; i++) {
        if (sum_type == HALF) d.word[i / 2] |= (u32)encode(F16, sums[i]) << i % 2 * 16;
        else d.word[i] = sum_type == S32 ? (u32)(i64)sums[i] : reinterpret<u32>((f32)sums[i]);
    }
    return d;
}
} // namespace host

#define WORDS(constraint, f) constraint(f.word[0]), constraint(f.word[1]), constraint(f.word[2]), constraint(f.word[3])

#define LOAD_MATRICES(name, count, transposed, text) \
    INLINE Fragment name(const u32* row) { \
        Fragment d = {}; \
        ON_DEVICE(asm volatile("ldmatrix.sync.aligned.m8n8." text ", [%4];" : WORDS("+r", d) : SHARED_ADDRESS(row) : "memory")); \
        ON_HOST(d = host::load_matrices(row, count, transposed)); \
        return d; \
    }
LOAD_MATRICES(load_x1, 1, false, "x1.shared.b16 {%0}")
LOAD_MATRICES(load_x2, 2, false, "x2.shared.b16 {%0, %1}")
LOAD_MATRICES(load_x4, 4, false, "x4.shared.b16 {%0, %1, %2, %3}")
LOAD_MATRICES(load_x1_transposed, 1, true, "x1.trans.shared.b16 {%0}")
LOAD_MATRICES(load_x2_transposed, 2, true, "x2.trans.shared.b16 {%0, %1}")
LOAD_MATRICES(load_x4_transposed, 4, true, "x4.trans.shared.b16 {%0, %1, %2, %3}")

#define SUMS_2 "{%0, %1}"
#define SUMS_4 "{%0, %1, %2, %3}"
#define FACTORS_1 "{%4, %5}, {%8}"
#define FACTORS_2 "{%4, %5, %6, %7}, {%8, %9}"
#define PRODUCT(name, a_type, b_type, sum_type, depth, sums, text) \
    INLINE Fragment name(Fragment a, Fragment b, Fragment c) { \
        ON_DEVICE(asm volatile("mma.sync.aligned." text " " sums ", " FACTORS_##depth ", " sums ";" \
                               : WORDS("+r", c) : WORDS("r", a), WORDS("r", b))); \
        ON_HOST(c = host::multiply(a_type, b_type, sum_type, depth, a, b, c)); \
        return c; \
    }
PRODUCT(mma_f16_k16, HALF, HALF, SINGLE, 2, SUMS_4, "m16n8k16.row.col.f32.f16.f16.f32")
PRODUCT(mma_f16_k8, HALF, HALF, SINGLE, 1, SUMS_4, "m16n8k8.row.col.f32.f16.f16.f32")
PRODUCT(mma_f16_to_f16, HALF, HALF, HALF, 2, SUMS_2, "m16n8k16.row.col.f16.f16.f16.f16")
PRODUCT(mma_bf16, BFLOAT, BFLOAT, SINGLE, 2, SUMS_4, "m16n8k16.row.col.f32.bf16.bf16.f32")
PRODUCT(mma_tf32, TF32, TF32, SINGLE, 1, SUMS_4, "m16n8k4.row.col.f32.tf32.tf32.f32")
PRODUCT(mma_s8, S8, S8, S32, 2, SUMS_4, "m16n8k32.row.col.s32.s8.s8.s32")
PRODUCT(mma_u8_s8, U8, S8, S32, 1, SUMS_4, "m16n8k16.row.col.s32.u8.s8.s32")
