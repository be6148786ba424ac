// What every random program stands on. Each helper means the same on the host and on the device, so
// one __host__ __device__ function is both the kernel and its reference. On the host the threads of
// a block are coroutines that meet at barriers and warp operations.
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;
typedef short i16;
typedef unsigned u32;
typedef int i32;
typedef unsigned long long u64;
typedef long long i64;
typedef float f32;
typedef double f64;

enum { MAX_THREADS = 128, MAX_BLOCKS = 3, INPUTS = 64, RESULTS = 16, COUNTERS = 8 };

struct Inputs {
    u8 of_u8[INPUTS]; i8 of_i8[INPUTS]; u16 of_u16[INPUTS]; i16 of_i16[INPUTS];
    u32 of_u32[INPUTS]; i32 of_i32[INPUTS]; u64 of_u64[INPUTS]; i64 of_i64[INPUTS];
    f32 of_f32[INPUTS]; f64 of_f64[INPUTS];
    // Pairs of 16-bit floats of every kind.
    u32 of_f16[INPUTS], of_bf16[INPUTS];
    // Small whole numbers, whose sums of products are exact in any order.
    u32 whole_f16[INPUTS], whole_bf16[INPUTS], whole_tf32[INPUTS];
    u32 zero;
};

struct Outputs {
    u64 results[MAX_BLOCKS * MAX_THREADS][RESULTS];
    u32 slots[MAX_BLOCKS * MAX_THREADS];
    u32 sums[COUNTERS], maxima[COUNTERS];
    u64 wide_sums[COUNTERS];
};

struct Uniforms { u32 a; i32 b; u64 c; f32 d; f64 e; };

typedef void Body(const Inputs*, Outputs*, Uniforms);

#define TABLE {7, 0xffffffff, 40503, 0x80000000, 12, 0x9e3779b9, 255, 65536}
static __constant__ u32 device_table[8] = TABLE;

namespace host {
static const u32 table[8] = TABLE;

struct Thread {
    ucontext_t context;
    bool finished;
    u32 barriers;  // How many it has arrived at.
    u32 waits_for; // The mask of the warp operation that it is waiting in, or 0.
    u64 offered, received[32];
    char stack[1 << 16];
};
static Thread threads[MAX_THREADS];
static ucontext_t scheduler;
static u32 thread, block, block_size;
static struct { Body* body; const Inputs* in; Outputs* out; Uniforms uniforms; } launch;

static void yield() { swapcontext(&threads[thread].context, &scheduler); }

static void barrier() {
    u32 mine = ++threads[thread].barriers;
    for (u32 other = 0; other < block_size; other++)
        while (threads[other].barriers < mine) yield();
}

// Waits for the lanes of `mask`, and returns what each of them offered.
static const u64* meet(u32 mask, u64 value) {
    Thread *me = &threads[thread], *warp = &threads[thread & ~31u];
    me->waits_for = mask;
    me->offered = value;
    bool last = true;
    for (u32 lane = 0; lane < 32; lane++) last &= !(mask >> lane & 1) || warp[lane].waits_for == mask;
    for (u32 lane = 0; last && lane < 32; lane++) {
        if (!(mask >> lane & 1)) continue;
        for (u32 from = 0; from < 32; from++) warp[lane].received[from] = warp[from].offered;
        warp[lane].waits_for = 0;
    }
    while (me->waits_for) yield();
    return me->received;
}

static u32 lanes_offering(u32 mask, u64 mine, u64 wanted) {
    const u64* offers = meet(mask, mine);
    u32 lanes = 0;
    for (u32 lane = 0; lane < 32; lane++) lanes |= (u32)(offers[lane] == wanted) << lane;
    return lanes & mask;
}

static u32 sum(u32 mask, u32 mine) {
    const u64* offers = meet(mask, mine);
    u32 total = 0;
    for (u32 lane = 0; lane < 32; lane++) total += mask >> lane & 1 ? (u32)offers[lane] : 0;
    return total;
}

static u32 barrier_count(bool vote) {
    threads[thread].offered = vote;
    barrier();
    u32 count = 0;
    for (u32 other = 0; other < block_size; other++) count += threads[other].offered;
    barrier();
    return count;
}

static void enter() {
    launch.body(launch.in, launch.out, launch.uniforms);
    threads[thread].finished = true;
}

static void run_block() {
    for (thread = 0; thread < block_size; thread++) {
        Thread* t = &threads[thread];
        t->finished = t->barriers = t->waits_for = 0;
        getcontext(&t->context);
        t->context.uc_stack.ss_sp = t->stack;
        t->context.uc_stack.ss_size = sizeof t->stack;
        t->context.uc_link = &scheduler;
        makecontext(&t->context, enter, 0);
    }
    for (bool running = true; running;) {
        running = false;
        for (thread = 0; thread < block_size; thread++) {
            if (threads[thread].finished) continue;
            running = true;
            swapcontext(&scheduler, &threads[thread].context);
        }
    }
}

static u32 reverse(u32 x) {
    u32 reversed = 0;
    for (u32 bit = 0; bit < 32; bit++) reversed |= (x >> bit & 1) << (31 - bit);
    return reversed;
}

static u32 permute(u32 a, u32 b, u32 selector) {
    u32 result = 0;
    for (u32 i = 0; i < 4; i++) result |= (u32)(u8)(((u64)b << 32 | a) >> 8 * (selector >> 4 * i & 7)) << 8 * i;
    return result;
}

// PTX's prmt, in which the high bit of a selector's digit asks for the byte's sign.
static u32 permute_with_signs(u32 a, u32 b, u32 selector) {
    u32 result = permute(a, b, selector);
    for (u32 i = 0; i < 4; i++) {
        if (!(selector >> 4 * i & 8)) continue;
        u32 byte = 0xffu << 8 * i;
        result = result >> 8 * i & 0x80 ? result | byte : result & ~byte;
    }
    return result;
}

static f32 flush(f32 x) { return fabsf(x) < 0x1p-126f ? copysignf(0, x) : x; }

template <class T> static T saturate(f64 x, T lowest, T highest) {
    return x <= (f64)lowest ? lowest : x >= (f64)highest ? highest : (T)x;
}
} // namespace host

#define INLINE static __host__ __device__ __forceinline__
#define CALLED static __host__ __device__ __noinline__
#ifdef __CUDA_ARCH__
#define EITHER(on_device, on_host) (on_device)
#define SHARED __shared__
#else
#define EITHER(on_device, on_host) (on_host)
#define SHARED static
#endif
#define TID EITHER(threadIdx.x, host::thread)
#define BLOCK EITHER(blockIdx.x, host::block)
#define LANE (TID & 31)

// One PTX instruction, whose result is %0.
#define PTX(Result, constraint, text, ...) ({ Result r; asm(text : constraint(r) : __VA_ARGS__); r; })

// Under -ftz the device flushes by itself, unless nvcc folds the operation away, as it may x * 1 or - -x.
#ifdef FLUSH_TO_ZERO
INLINE f32 flushed(f32 x) { return EITHER(PTX(f32, "=f", "mov.b32 %0, %1;", "f"(x)), host::flush(x)); }
#define FLUSHED(...) flushed(__VA_ARGS__)
#else
#define FLUSHED(...) (__VA_ARGS__)
#endif

template <class To, class From> INLINE To reinterpret(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}
// Which NaN an operation returns differs from one machine to the next.
INLINE u32 bits(f32 x) { return x != x ? 0x7fc00000u : reinterpret<u32>(x); }
INLINE u64 bits(f64 x) { return x != x ? 0x7ff8ull << 48 : reinterpret<u64>(x); }
INLINE u32 mix(u32 hash, u32 x) { return (hash ^ x ^ hash >> 15) * 0x9e3779b1u; }
INLINE u32 fold(u64 x) { return (u32)x + 3 * (u32)(x >> 32); }
INLINE u32 lookup(u32 i) { return EITHER(device_table, host::table)[i & 7]; }

// Division without its undefined cases.
template <class T> INLINE bool divisible(T b) { return b != 0 && ((T)-1 > 0 || b != (T)-1); }
template <class T> INLINE T quotient(T a, T b) { return divisible(b) ? (T)(a / b) : a; }
template <class T> INLINE T modulo(T a, T b) { return divisible(b) ? (T)(a % b) : a; }
template <class T> INLINE T least(T a, T b) { return a < b ? a : b; }
template <class T> INLINE T most(T a, T b) { return a > b ? a : b; }

INLINE u32 high(u32 a, u32 b) { return EITHER(__umulhi(a, b), (u64)a * b >> 32); }
INLINE i32 high(i32 a, i32 b) { return EITHER(__mulhi(a, b), (i64)a * b >> 32); }
INLINE u64 high(u64 a, u64 b) { return EITHER(__umul64hi(a, b), (unsigned __int128)a * b >> 64); }
INLINE i64 high(i64 a, i64 b) { return EITHER(__mul64hi(a, b), (__int128)a * b >> 64); }
INLINE u32 ones(u32 x) { return EITHER(__popc(x), __builtin_popcount(x)); }
INLINE u32 ones(u64 x) { return EITHER(__popcll(x), __builtin_popcountll(x)); }
INLINE u32 leading(u32 x) { return EITHER(__clz(x), x ? __builtin_clz(x) : 32); }
INLINE u32 leading(u64 x) { return EITHER(__clzll(x), x ? __builtin_clzll(x) : 64); }
INLINE u32 first(u32 x) { return EITHER(__ffs(x), __builtin_ffs(x)); }
INLINE u32 first(u64 x) { return EITHER(__ffsll(x), __builtin_ffsll(x)); }
INLINE u32 reverse(u32 x) { return EITHER(__brev(x), host::reverse(x)); }
INLINE u32 permute(u32 a, u32 b, u32 s) { return EITHER(__byte_perm(a, b, s & 0x7777), host::permute(a, b, s)); }
INLINE u32 funnel(u32 a, u32 b, u32 n) { return EITHER(__funnelshift_r(a, b, n), ((u64)b << 32 | a) >> (n & 31)); }

#define PERMUTE(name, mode, selector) \
    INLINE u32 name(u32 a, u32 b, u32 s) { \
        return EITHER(PTX(u32, "=r", "prmt.b32" mode " %0, %1, %2, %3;", "r"(a), "r"(b), "r"(s)), \
                      host::permute_with_signs(a, b, selector)); \
    }
PERMUTE(prmt, "", s)
// In a mode, two bits choose among four selectors.
PERMUTE(prmt_f4e, ".f4e", 0x6543543243213210ull >> s % 4 * 16)
PERMUTE(prmt_b4e, ".b4e", 0x0123701267015670ull >> s % 4 * 16)
PERMUTE(prmt_rc8, ".rc8", 0x3333222211110000ull >> s % 4 * 16)
PERMUTE(prmt_ecl, ".ecl", 0x3333322232113210ull >> s % 4 * 16)
PERMUTE(prmt_ecr, ".ecr", 0x3210221011100000ull >> s % 4 * 16)
PERMUTE(prmt_rc16, ".rc16", 0x3232101032321010ull >> s % 4 * 16)

// An operation in a directed rounding mode. Volatile operands keep it between the mode changes.
#define ROUNDED(To, From, name, intrinsic, mode, operation) \
    INLINE To name(From x, From y = 0, From z = 0) { \
        return EITHER(intrinsic, ({ \
            volatile From a = x, b = y, c = z; \
            fesetround(mode); \
            volatile To result = operation; \
            fesetround(FE_TONEAREST); \
            (To) result; \
        })); \
    }
ROUNDED(f32, f32, add_down, __fadd_rd(x, y), FE_DOWNWARD, a + b)
ROUNDED(f64, f64, add_down, __dadd_rd(x, y), FE_DOWNWARD, a + b)
ROUNDED(f32, f32, multiply_up, __fmul_ru(x, y), FE_UPWARD, a * b)
ROUNDED(f64, f64, multiply_up, __dmul_ru(x, y), FE_UPWARD, a * b)
ROUNDED(f32, f32, fma_to_zero, __fmaf_rz(x, y, z), FE_TOWARDZERO, fmaf(a, b, c))
ROUNDED(f64, f64, fma_to_zero, __fma_rz(x, y, z), FE_TOWARDZERO, fma(a, b, c))
ROUNDED(f32, f64, narrow_down, __double2float_rd(x), FE_DOWNWARD, (f32)a)
ROUNDED(f32, i32, convert_up, __int2float_ru(x), FE_UPWARD, (f32)a)

// The host's fmin and fmax may return either of two zeros; the device orders them.
template <class T> INLINE T minimum(T a, T b) { return EITHER(fmin(a, b), a == b ? (signbit(a) ? a : b) : fmin(a, b)); }
template <class T> INLINE T maximum(T a, T b) { return EITHER(fmax(a, b), a == b ? (signbit(a) ? b : a) : fmax(a, b)); }

#define TRUNCATE(To, from_f32, from_f64, lowest, highest) \
    INLINE To to_##To(f32 x) { return x != x ? 1 : EITHER(from_f32(x), host::saturate<To>(x, lowest, highest)); } \
    INLINE To to_##To(f64 x) { return x != x ? 1 : EITHER(from_f64(x), host::saturate<To>(x, lowest, highest)); }
TRUNCATE(i32, __float2int_rz, __double2int_rz, 1u << 31, ~0u >> 1)
TRUNCATE(u32, __float2uint_rz, __double2uint_rz, 0, ~0u)
TRUNCATE(i64, __float2ll_rz, __double2ll_rz, 1ull << 63, ~0ull >> 1)
TRUNCATE(u64, __float2ull_rz, __double2ull_rz, 0, ~0ull)

template <class T> INLINE void atomic_add(T* p, T x) { EITHER(atomicAdd(p, x), *p += x); }
template <class T> INLINE void atomic_xor(T* p, T x) { EITHER(atomicXor(p, x), *p ^= x); }
template <class T> INLINE void atomic_max(T* p, T x) { EITHER(atomicMax(p, x), *p = most(*p, x)); }
template <class T> INLINE void atomic_min(T* p, T x) { EITHER(atomicMin(p, x), *p = least(*p, x)); }

INLINE void barrier() { EITHER(__syncthreads(), host::barrier()); }
INLINE u32 barrier_count(bool p) { return EITHER(__syncthreads_count(p), host::barrier_count(p)); }
INLINE u32 barrier_or(bool p) { return EITHER(__syncthreads_or(p), host::barrier_count(p)) != 0; }
INLINE void warp_barrier(u32 m) { EITHER(__syncwarp(m), host::meet(m, 0)); }
INLINE u32 ballot(u32 m, bool p) { return EITHER(__ballot_sync(m, p), host::lanes_offering(m, p, true)); }
INLINE u32 vote_any(u32 m, bool p) { return EITHER(__any_sync(m, p), ballot(m, p)) != 0; }
INLINE u32 vote_all(u32 m, bool p) { return EITHER(__all_sync(m, p), ballot(m, p) == m) != 0; }
INLINE u32 match(u32 m, u32 x) { return EITHER(__match_any_sync(m, x), host::lanes_offering(m, x, x)); }
#if defined __CUDA_ARCH__ && __CUDA_ARCH__ < 800
INLINE u32 warp_sum(u32 m, u32 x) {
    u32 total = 0;
    for (u32 rest = m; rest; rest &= rest - 1) total += __shfl_sync(m, x, __ffs(rest) - 1);
    return total;
}
#else
INLINE u32 warp_sum(u32 m, u32 x) { return EITHER(__reduce_add_sync(m, x), host::sum(m, x)); }
#endif

// What a shuffle reads from a lane outside the mask is undefined, so such a lane keeps its own value.
#define SHUFFLE(name, intrinsic, source) \
    template <class T> INLINE T name(u32 m, T x, u32 n, u32 width) { \
        u32 at = LANE & (width - 1), from = LANE - at + (source); \
        T got = EITHER(intrinsic(m, x, n, width), (T)host::meet(m, x)[from]); \
        return m >> from & 1 ? got : x; \
    }
SHUFFLE(shuffle, __shfl_sync, n & (width - 1))
SHUFFLE(shuffle_up, __shfl_up_sync, at >= n ? at - n : at)
SHUFFLE(shuffle_down, __shfl_down_sync, at + n < width ? at + n : at)
SHUFFLE(shuffle_xor, __shfl_xor_sync, at ^ n)
