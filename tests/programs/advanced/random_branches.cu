// Four generated programs. LLVM 22 miscompiles the branches of two, and the others need so many registers that scalars spill.
// nvcc: -fmad=false -Xcompiler=-ffp-contract=off -Xptxas=-O1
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

struct Program { u32 seed, blocks, threads; Body *kernel, *reference; };

static u64 next_random(u64* state) {
    u64 z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

// Any bits, or a small number, or one beside a power of two.
static u64 edgy_integer(u64* state) {
    u64 x = next_random(state), kind = next_random(state) % 4;
    return kind == 0 ? x % 41 - 8 : kind == 1 ? (1ull << (x % 8 * 8 + 7)) - (x >> 8) % 3 : x;
}

static f64 edgy_float(u64* state) {
    static const f64 edges[] = {0.0, -0.0, 1, -1, 0.5, 2.5, 1e-40, 1e-310, 3e38, 1e300, 0x1p31, INFINITY, NAN};
    u64 x = next_random(state);
    return x % 8 ? ldexp((f64)(i64)x, (int)(x >> 3 & 15) - 68) : edges[(x >> 3) % (sizeof edges / sizeof *edges)];
}

// Runs one program on both sides and prints the outcome. An error from the device ends the process.
static bool check(const Program& program) {
    static Inputs in;
    static Outputs expected, got;
    u64 state = program.seed, *s = &state;
    for (int i = 0; i < INPUTS; i++) {
        in.of_u8[i] = edgy_integer(s), in.of_i8[i] = edgy_integer(s);
        in.of_u16[i] = edgy_integer(s), in.of_i16[i] = edgy_integer(s);
        in.of_u32[i] = edgy_integer(s), in.of_i32[i] = edgy_integer(s);
        in.of_u64[i] = edgy_integer(s), in.of_i64[i] = edgy_integer(s);
        in.of_f32[i] = edgy_float(s), in.of_f64[i] = edgy_float(s);
    }
    Uniforms uniforms = {(u32)next_random(s), (i32)edgy_integer(s), next_random(s), (f32)edgy_float(s), edgy_float(s)};

    memset(&expected, 0, sizeof expected);
    host::launch = {program.reference, &in, &expected, uniforms};
    host::block_size = program.threads;
    for (host::block = 0; host::block < program.blocks; host::block++) host::run_block();

    Inputs* device_in;
    Outputs* device_out;
    void* arguments[] = {&device_in, &device_out, &uniforms};
    cudaError_t error;
    if ((error = cudaMalloc(&device_in, sizeof in)) || (error = cudaMalloc(&device_out, sizeof got)) ||
        (error = cudaMemcpy(device_in, &in, sizeof in, cudaMemcpyHostToDevice)) ||
        (error = cudaMemset(device_out, 0, sizeof got)) ||
        (error = cudaLaunchKernel((void*)program.kernel, program.blocks, program.threads, arguments, 0, 0)) ||
        (error = cudaMemcpy(&got, device_out, sizeof got, cudaMemcpyDeviceToHost)) ||
        (error = cudaFree(device_in)) || (error = cudaFree(device_out))) {
        printf("%u failed: %s\n", program.seed, cudaGetErrorName(error));
        exit(1);
    }

    u32 wrong = 0, first_wrong = 0, digest = 0, want[sizeof got / 4], have[sizeof got / 4];
    memcpy(want, &expected, sizeof want);
    memcpy(have, &got, sizeof have);
    for (u32 i = 0; i < sizeof got / 4; i++) {
        digest = mix(digest, have[i]);
        if (want[i] != have[i] && !wrong++) first_wrong = i;
    }
    if (wrong)
        printf("%u wrong: %u words, first word %u is %08x for %08x, digest %08x\n", program.seed, wrong,
               first_wrong, have[first_wrong], want[first_wrong], digest);
    else
        printf("%u right\n", program.seed);
    fflush(stdout);
    return !wrong;
}

// Checks the programs whose seeds are named on the command line, or all of them.
static int check_all(const Program* programs, int count, int argc, char** argv) {
    bool right = true;
    for (int i = 0; i < count; i++) {
        bool chosen = argc == 1;
        for (int arg = 1; arg < argc; arg++) chosen |= strtoul(argv[arg], 0, 10) == programs[i].seed;
        if (chosen) right &= check(programs[i]);
    }
    return !right;
}

namespace seed_73 {
INLINE void body(const Inputs* in, Outputs* out, Uniforms uniforms) {
    SHARED u32 own[64];
    u32 id = BLOCK * 64 + TID;
    own[TID] = id;
    u32 hash = mix(868152291, id);
    i32 v1 = in->of_i32[hash >> 26 & 63];
    u64 v2 = in->of_u64[hash >> 23 & 63];
    u16 v3 = in->of_u16[hash >> 20 & 63];
    i32 v4 = in->of_i32[hash >> 17 & 63];
    u32 v5 = in->of_u32[hash >> 14 & 63];
    u64 v6 = in->of_u64[hash >> 11 & 63];
    i8 v7 = in->of_i8[hash >> 8 & 63];
    i32 v8 = in->of_i32[hash >> 5 & 63];
    u32 a9[2];
    for (u32 i = 0; i < 2; i++) a9[i] = in->of_u32[(hash + i) & 63];
    #pragma unroll 1
    for (u32 n10 = 0, m11 = 0xffffffffu; n10 < 4; n10++) {
        a9[0] = (u32)(permute((u32)(least<u32>(v5, (u32)v7)), (u32)(leading((u32)v5)), (u32)((u32)(u32)v4 - (u32)(u32)0xeull)));
        switch ((u32)(bits((f32)0.0)) % (5 + in->zero) * 1) {
            case 0: {
                v5 = (u32)v5 ^ (u32)(u32)v4;
            } break;
            case 1: {
                if ((!((u64)v3 <= (u64)(v6 >> ((u32)v8 & 63))))) {
                    atomic_max<u32>(&out->maxima[7], (u32)((u32)(u32)((u32)v7 >> 4) + (u32)(((u32)v8 % 2 == 1) ? (u32)v6 : (u32)v4)));
                    v3 = (u32)v3 + (u32)(u16)(((u16)v7 & (u16)v5) | ~(u16)hash);
                    hash = mix(hash, (u32)v3);
                    if (((u32)v4 % 3 == 1)) {
                        v5 = (u32)v5 + (u32)a9[1];
                        v7 = (u32)v7 - (u32)(i8)((u32)(i8)((u32)(i8)((u32)(i8)v1 + (u32)(i8)uniforms.c) + (u32)(i8)((u32)(i8)v4 * (u32)(i8)id)) * (u32)(i8)(most<i8>((i8)(modulo<i8>((i8)v1, (i8)v5)), (i8)(leading((u32)(i8)in->of_u16[27])))));
                    }
                    else {
                        hash = (u32)hash - (u32)(u32)(reverse(v5));
                        hash = mix(hash, (u32)hash);
                        if ((((u32)v6 % 5 != 1) != (v5 % 5 == 1))) break;
                    }
                }
            } break;
            case 2: {
                hash = (u32)hash - (u32)(u32)((u32)(u32)v6 * (u32)n10 + (u32)(u32)v6);
                if (((id < (u32)((u32)(u32)v7 + (u32)(u32)v8)))) {
                    hash = (u32)hash + (u32)(u32)(most<u32>((u32)v4, (u32)v4));
                    hash = mix(hash, (u32)hash);
                    v8 = (u32)v8 - (u32)(i32)((u32)(i32)(high((i32)(most<i32>((i32)v5, v4)), (i32)v6)) ^ (u32)(i32)((u32)(i32)v7 << ((u32)(((u32)v4 >> 1) & 255) & 31)));
                    hash = mix(hash, (u32)v8);
                    a9[(u32)v8 % 2] = (u32)(first((u32)(u32)(permute((u32)v8, n10, in->of_u32[38]))));
                }
            } break;
            case 3: {
                v2 = (u64)v2 + (u64)(u64)(most<u64>((u64)v8, uniforms.c));
            }
            default: {
                v7 = (u32)v7 + (u32)(i8)((u32)(i8)(quotient<i8>((i8)hash, (i8)id)) - (u32)(i8)((u32)(i8)uniforms.c << ((u32)v2 & 31)));
                hash = mix(hash, (u32)v7);
            } break;
        }
        bool c12 = ((v5 % 2 != 1) && ((u32)v6 % 3 == 1));
        m11 = ballot(m11, c12);
        if (!c12) break;
    }
    v4 = (u32)v4 ^ (u32)(i32)((u32)(i32)(lookup((i32)((u32)(i32)a9[(u32)v3 % 2] ^ (u32)(i32)uniforms.c))) + (u32)(i32)to_i32((f32)(- uniforms.d)));
    hash = mix(hash, (u32)v4);
    v5 = (u32)v5 ^ (u32)(u32)((u32)(u32)((u32)(((u32)v4 % 3 != 1) ? (u32)v2 : (u32)v8) ^ (u32)(u32)(((u32)v1 & (u32)0x400000ull) | ~(u32)uniforms.c)) - (u32)(u32)(bits((f32)((f32)(i16)v4 / 64))));
    v6 = (u64)v6 + (u64)(u64)v7;
    v2 = (u64)v2 ^ (u64)(u64)((u64)(u64)((u64)(u64)0xcull << ((u32)((u32)(u32)v4 << (v5 & 31)) & 63)) & (u64)((((u64)v7 == (u64)((u64)(u64)v3 + (u64)(u64)v8))) ? (u64)((u64)(u32)v8 << 32 | (u32)v6) : ((v5 % 4 == 1) ? (u64)TID : (u64)0xfull)));
    v4 = (u32)v4 ^ (u32)(i32)((u32)(i32)v7 ^ (u32)(i32)(most<i32>((i32)((u32)(i32)v5 ^ (u32)v8), (i32)((u32)v8 * (u32)(i32)uniforms.c))));
    hash = mix(hash, (u32)v4);
    switch ((u32)((id & a9[TID % 2]) ^ ~v5) % (4 + in->zero) * 7) {
        case 0: {
            v3 = (u32)v3 + (u32)(u16)((u32)(u16)(((u32)(u16)to_i32(in->of_f64[9]) << 13) + (u32)(u16)0x4616ull) << ((u32)((u32)v5 | (u32)hash) & 31));
        }
        case 7: {
            v1 = (u32)v1 - (u32)(i32)(high((i32)(leading((u32)(i32)(((i32)0x0ull >> 23) & 15))), (i32)to_i32((f32)((f32)(i16)hash / 64))));
            hash = mix(hash, (u32)v1);
        } break;
        case 14: {
            v3 = (u32)v3 + (u32)(u16)((u32)(u16)(((u16)0x8000ull >> 10) & 1023) + (u32)(u16)(most<u16>((u16)v5, (u16)v2)));
        }
        default: {
            #pragma unroll 1
            for (u32 n13 = 0; n13 < 4; n13++) {
                if (((u32)v8 % 4 != 1)) break;
                if (((u32)v4 % 4 == 1)) break;
                if (((((u32)v8 < (u32)v7)) != ((u32)v7 % 4 != 1))) break;
            }
            a9[(u32)v6 % 2] = (u32)((u32)(u32)((u32)(u32)v2 * (u32)(u32)v4) << (((!((u16)hash < (u16)0xbull)) ? (u32)v8 : (u32)v8) & 31));
            {
                u32 n14 = 0;
                do {
                    {
                        u32 n15 = 0;
                        do {
                            v8 = (u32)v8 ^ (u32)(i32)(bits((f32)(fma((f32)(u32)v8, (f32)((f32)0.001 + uniforms.d), (f32)(ceil((f32)v2))))));
                            if (((uniforms.d > (f32)(maximum<f32>(uniforms.d, (f32)a9[(u32)v3 % 2]))))) break;
                            v6 = (u64)v6 + (u64)(u64)((u64)(u64)v4 | (u64)(u64)0x5ull);
                        } while (++n15 < 3 && (((i16)v5 < (i16)((u32)(i16)v6 + (u32)(i16)v4))));
                    }
                    if (((!((i8)v3 < v7)) && (!((u32)v1 >= n14)))) continue;
                } while (++n14 < 5 && (((u32)v6 >= (u32)((u32)a9[hash % 2] ^ (u32)(u32)v4))));
            }
        } break;
    }
    v5 = (u32)v5 ^ (u32)(((uniforms.d != (f32)(uniforms.d * uniforms.d))) ? (u32)(permute((u32)v6, (u32)v3, (u32)0xf95c1e27ull)) : (u32)((u32)(u32)0x80000000ull ^ (u32)(u32)v1));
    hash = mix(hash, (u32)v5);
    v7 = (u32)v7 - (u32)(i8)((u32)(i8)to_i32((f32)((f32)a9[(u32)v6 % 2] + uniforms.d)) ^ (u32)(i8)(least<i8>((i8)((u32)(i8)v4 + (u32)(i8)v6), (i8)v1)));
    for (u32 i = 0; i < 2; i++) hash = mix(hash, (u32)a9[i]);
    out->results[id][0] = v1;
    out->results[id][1] = v2;
    out->results[id][2] = v3;
    out->results[id][3] = v4;
    out->results[id][4] = v5;
    out->results[id][5] = v6;
    out->results[id][6] = v7;
    out->results[id][7] = v8;
    out->results[id][8] = hash;
    out->results[id][9] = own[TID];
}
__global__ void kernel(const Inputs* in, Outputs* out, Uniforms uniforms) { body(in, out, uniforms); }
const Program program = {73, 2, 64, kernel, body};
}

namespace seed_93 {
CALLED u32 function4(const Inputs* in, u32* word, u32 mask, f64 p1, i8 p2, i8 p3) {
    u32 hash = mix(1691891115, fold(bits(p1)));
    u32 v5 = in->of_u32[hash >> 26 & 63];
    i8 v6 = in->of_i8[hash >> 23 & 63];
    u32 a7[11];
    for (u32 i = 0; i < 11; i++) a7[i] = in->of_u32[(hash + i) & 63];
    hash = (u32)hash ^ (u32)(u32)(least<u32>((u32)(i64)((u64)(i64)0xfe00000000000000ull + (u64)(i64)hash), (u32)(high((u32)(v5 % 7), (u32)((u32)(u32)0x19c381f0ull + (u32)(u32)0xfffc0000ull)))));
    p1 = (f64)(u32)p2;
    hash = mix(hash, fold(bits(p1)));
    p1 = (f64)(maximum<f64>((f64)(p1 - (f64)0.5), (f64)(sqrt(fabs(p1)))));
    v6 = (u32)v6 ^ (u32)((!((u64)p3 == (u64)TID)) ? (i8)a7[(u32)p3 % 11] : (i8)hash);
    hash = mix(hash, (u32)v6);
    a7[10] = (u32)((u32)((hash % 2 == 1) ? hash : (u32)to_u32(p1)) - (u32)(u32)((u32)TID | (u32)(u32)v6));
    if ((hash % 3 == 0 && ((u32)p2 % 5 != 1))) { *word ^= hash; return (u32)(i8)(((u32)(i8)hash << 7) + (u32)v6); }
    p3 = (u32)p3 - (u32)((hash % 2 != 1) ? (i8)v5 : (i8)(i64)p3);
    hash = mix(hash, (u32)v5);
    hash = mix(hash, (u32)v6);
    hash = mix(hash, fold(bits(p1)));
    hash = mix(hash, (u32)p2);
    hash = mix(hash, (u32)p3);
    for (u32 i = 0; i < 11; i++) hash = mix(hash, (u32)a7[i]);
    { *word ^= hash; return (u32)(((u32)(u32)(u64)hash << 27) + (u32)(u32)((v5 & (u32)p3) ^ ~hash)); }
}
INLINE u32 function12(const Inputs* in, u32* word, u8 p8, i16 p9, u32 p10, u64 p11) {
    u32 hash = mix(824393017, (u32)p8);
    i16 v13 = in->of_i16[hash >> 26 & 63];
    u64 v14 = in->of_u64[hash >> 23 & 63];
    u32 a15[6];
    for (u32 i = 0; i < 6; i++) a15[i] = in->of_u32[(hash + i) & 63];
    if ((hash % 3 == 0 && (!((u64)p10 > (u64)p9)))) { *word ^= hash; return (u32)(least<u32>((u32)((u32)a15[0] ^ (u32)(u32)v13), ((hash % 3 == 1) ? (u32)0x54456f37ull : p10))); }
    if ((hash % 3 == 0 && (((u16)p11 < (u16)p8)))) { *word ^= hash; return (u32)(least<u32>((u32)((u32)a15[0] ^ (u32)(u32)v13), ((hash % 3 == 1) ? (u32)0x54456f37ull : p10))); }
    p9 = (u32)p9 + (u32)(i16)((u32)(i16)to_i32((f64)in->of_i32[p10 % 64]) ^ (u32)(i16)((i16)v14 >> ((u32)v13 & 31)));
    a15[(u32)p8 % 6] = (u32)((u32)(((u32)p8 % 5 == 1) ? (u32)to_u32(in->of_f64[(u32)p9 % 64]) : p10) ^ (u32)(u32)(((u32)0x350f4c30ull & p10) | ~(u32)v13));
    hash = mix(hash, (u32)v13);
    hash = mix(hash, fold(v14));
    hash = mix(hash, (u32)p8);
    hash = mix(hash, (u32)p9);
    hash = mix(hash, (u32)p10);
    hash = mix(hash, fold(p11));
    for (u32 i = 0; i < 6; i++) hash = mix(hash, (u32)a15[i]);
    { *word ^= hash; return (u32)(reverse((u32)((p10 & (u32)v13) | ~hash))); }
}
INLINE i8 function17(const Inputs* in, u32* word, f32 p16) {
    u32 hash = mix(13174160, (u32)bits(p16));
    i32 v18 = in->of_i32[hash >> 26 & 63];
    f32 v19 = in->of_f32[hash >> 23 & 63];
    f32 a20[9];
    for (u32 i = 0; i < 9; i++) a20[i] = in->of_f32[(hash + i) & 63];
    u32 a21[4];
    for (u32 i = 0; i < 4; i++) a21[i] = in->of_u32[(hash + i) & 63];
    hash = (u32)hash - (u32)(((u32)v18 % 2 == 1) ? (u32)((u32)(u32)(least<u32>(hash, a21[TID % 4])) + (u32)(u32)v18) : (u32)(permute((u32)((u32)(u32)to_u32(v19) + (u32)(u32)v18), (u32)((u32)hash * (u32)(u32)0x8000ull), (u32)((u32)(u32)v18 ^ (u32)hash))));
    for (u32 n22 = 0; n22 < (u32)(modulo<u32>((u32)0x10ull, hash)) % 5; n22++) {
        hash = (u32)hash ^ (u32)(u32)(hash >> ((u32)(u8)v18 & 31));
    }
    { u32 t23 = function12(in, word, (u8)((u32)(u8)to_i32(a20[hash % 9]) ^ (u32)(u8)hash), (i16)((u32)(i16)in->of_u16[hash % 64] ^ (u32)(i16)hash), (u32)(reverse(hash)), (u64)((u64)hash >> (hash & 63))); hash = mix(hash, (u32)t23); v19 = (f32)t23; }
    v19 = (f32)(reinterpret<f32>((u32)((u32)to_u32(a20[1]) >> (hash & 31))));
    hash = mix(hash, (u32)v18);
    hash = mix(hash, (u32)bits(v19));
    hash = mix(hash, (u32)bits(p16));
    for (u32 i = 0; i < 9; i++) hash = mix(hash, (u32)bits(a20[i]));
    for (u32 i = 0; i < 4; i++) hash = mix(hash, (u32)a21[i]);
    { *word ^= hash; return ((((f32)v18 > (f32)(p16 + v19))) ? (i8)((u32)(i8)hash - (u32)(i8)v18) : (i8)(((i8)hash >> 1) & 1023)); }
}
INLINE void body(const Inputs* in, Outputs* out, Uniforms uniforms) {
    SHARED u32 own[77];
    u32 id = BLOCK * 77 + TID;
    own[TID] = id;
    u32 present = TID < 64 ? 0xffffffffu : 0x1fffu;
    u32 hash = mix(1793951179, id);
    i8 v24 = in->of_i8[hash >> 26 & 63];
    i16 v25 = in->of_i16[hash >> 23 & 63];
    i64 v26 = in->of_i64[hash >> 20 & 63];
    f32 v27 = in->of_f32[hash >> 17 & 63];
    i64 v28 = in->of_i64[hash >> 14 & 63];
    i16 v29 = in->of_i16[hash >> 11 & 63];
    i16 v30 = in->of_i16[hash >> 8 & 63];
    f64 v31 = in->of_f64[hash >> 5 & 63];
    i8 a32[7];
    for (u32 i = 0; i < 7; i++) a32[i] = in->of_i8[(hash + i) & 63];
    u32 a33[2];
    for (u32 i = 0; i < 2; i++) a33[i] = in->of_u32[(hash + i) & 63];
    v28 = (u64)v28 + (u64)(i64)(((i64)((u64)(i64)((u64)(u32)a32[id % 7] * id) | (u64)(i64)((i64)hash >> 42)) & (i64)(((u64)(i64)0xffffffffffffffull << 55) + (u64)(i64)v30)) | ~(i64)to_i64((f64)v28));
    hash = mix(hash, fold(v28));
    own[TID] ^= (u32)((u32)(u32)v28 & (u32)(u32)v26);
    warp_barrier(present);
    { u32 t34 = own[TID - LANE + first(present) - 1]; hash = mix(hash, (u32)t34); v28 = (i64)t34; }
    warp_barrier(present);
    #pragma unroll 1
    for (u32 n35 = 0; n35 < (u32)(u64)0x800000000000ull % 7; n35++) {
        if (((((i32)TID <= (i32)v30)) || (n35 % 3 != 1))) break;
        v27 = (f32)(trunc((f32)(narrow_down((f64)v30))));
        hash = mix(hash, (u32)bits(v27));
        *&a33[hash % 2] += (u32)to_u32((f32)(minimum<f32>((f32)v31, (f32)v31)));
    }
    v24 = (u32)v24 ^ (u32)(i8)((u32)(i8)v26 * (u32)(i8)(-(u32)a32[(u32)v26 % 7]));
    v24 = (u32)v24 - (u32)(i8)(i32)(quotient<i32>((i32)v29, (i32)a32[(u32)v26 % 7]));
    hash = mix(hash, (u32)v24);
    { u32 t36 = function12(in, &a33[(u32)v28 % 2], (u8)(quotient<u8>((u8)uniforms.c, (u8)v25)), (i16)((v30 >> 9) & 255), (u32)uniforms.c, (u64)v28); hash = mix(hash, (u32)t36); v28 = (i64)t36; }
    v29 = (u32)v29 + (u32)(i16)(i32)v29;
    { u32 t37 = vote_any(present, ((u32)v24 % 4 == 1)); hash = mix(hash, (u32)t37); v24 = (i8)t37; }
    v25 = (u32)v25 - (u32)(i16)(i32)(((i32)v30 >> 2) & 1023);
    *&out->slots[id] += (u32)(high((u32)(((u32)hash << 17) + (u32)(u32)v30), (u32)(((u32)hash << 25) + (u32)(u32)to_u32(v31))));
    #pragma unroll 1
    for (u32 n38 = 0; n38 < (u32)(u64)v28 % 6; n38++) {
        v29 = (u32)v29 ^ (u32)(i16)((i16)v28 % 5);
        hash = mix(hash, (u32)v29);
    }
    { u32 t39 = shuffle_down<u32>(present, (u32)((u32)(u32)v26 + (u32)(u32)a32[id % 7]), id % 32, 32); hash = mix(hash, (u32)t39); v26 = (i64)t39; }
    {
        SHARED u32 s40[77];
        s40[(TID + 49) % 77] = (u32)(u64)((u64)(u64)v28 * (u64)(u64)a33[(u32)v24 % 2]);
        barrier();
        if ((((i32)v30 > (i32)(((u32)(i32)0xffff0000ull << 17) + (u32)(i32)v25)))) atomic_min<u32>(&s40[(u32)uniforms.c % 77], (u32)((u32)(u32)v26 ^ (u32)(u32)v25));
        barrier();
        { u32 t41 = s40[(u32)v25 % 77]; hash = mix(hash, (u32)t41); v24 = (i8)t41; }
        barrier();
    }
    switch ((u32)(modulo<u32>((u32)v26, hash)) % (8 + in->zero) * 1) {
        case 0: {
            v24 = (u32)v24 + (u32)(i8)((u32)(i8)hash * (u32)(i8)TID);
        } break;
        case 1: {
            v25 = (u32)v25 - (u32)(i16)(((i16)(v30 >> ((u32)0x20000ull & 31)) & (i16)(((u32)(i16)hash << 2) + (u32)(i16)id)) | ~(i16)(u32)v24);
        } break;
        case 2: {
            v24 = (u32)v24 ^ (u32)(i8)((i8)TID >> 3);
        } break;
        case 3: {
            switch ((u32)((u32)hash * (u32)(u32)v29 + (u32)(u32)0x1ull) % 14 * 1) {
                case 0: {
                    v29 = (u32)v29 - (u32)(i16)((u32)(i16)(quotient<i16>((i16)((u32)(i16)v28 - (u32)(i16)0xf800ull), (i16)(i32)a33[1])) + (u32)(i16)((u32)(i16)(modulo<i16>(v25, (i16)v28)) + (u32)(i16)((u32)(i16)v26 << (id & 31))));
                } break;
                case 1: {
                    hash = (u32)hash - (u32)(u32)((u32)(u32)(bits(v27)) << ((u32)((u32)((u32)(u32)v25 ^ (u32)(u32)v28) >> 12) & 31));
                } break;
                case 2: {
                    v27 = (f32)(i8)(least<i8>(v24, (i8)uniforms.c));
                } break;
                case 3: {
                    v26 = (u64)v26 + (u64)(i64)(-(u64)(i64)a33[(u32)v25 % 2]);
                } break;
                case 4: {
                    if ((((i16)v28 < (i16)((u32)v30 + (u32)v25)))) break;
                    v25 = (u32)v25 + (u32)(i16)((i16)0x818cull >> 14);
                    hash = mix(hash, (u32)v25);
                }
                case 5: {
                    v27 = (f32)((f32)v31 / v27);
                    hash = mix(hash, (u32)bits(v27));
                    { i8 t42 = function17(in, &a33[(u32)uniforms.c % 2], (f32)(v27 + v27)); hash = mix(hash, (u32)t42); v26 = (i64)t42; }
                } break;
                case 6: {
                    v25 = (u32)v25 + (u32)(i16)to_i32(v27);
                } break;
                case 7: {
                    v26 = (u64)v26 ^ (u64)(i64)((u64)(i64)(((i64)((u64)v26 & (u64)(i64)hash) >> 29) & 1023) * (u64)(i64)(quotient<i64>((i64)((u64)(i64)0xffffffffull + (u64)(i64)v30), (i64)(bits(v31)))));
                    hash = mix(hash, fold(v26));
                } break;
                case 8: {
                    v31 = (f64)(i32)0x3ffffffull;
                    hash = mix(hash, fold(bits(v31)));
                } break;
                case 9: {
                    v31 = (f64)((f64)(sqrt(fabs((f64)((f64)uniforms.d + v31)))) + (f64)v27);
                } break;
                case 10: {
                    v30 = (u32)v30 + (u32)(i16)((i16)(u64)v26 >> 7);
                } break;
                case 11: {
                    v31 = ((id % 2 != 1) ? (f64)a33[1] : v31);
                    hash = mix(hash, fold(bits(v31)));
                } break;
                case 12: {
                    v27 = (f32)(fabs(v27));
                    hash = mix(hash, (u32)bits(v27));
                }
                default: {
                    v30 = (u32)v30 - (u32)v30;
                    hash = mix(hash, (u32)v30);
                } break;
            }
            if (((((f32)v26 <= (f32)v31)) != ((u32)v24 % 2 == 1))) break;
        } break;
        case 4: {
            *&out->slots[id] += id;
        } break;
        case 5: {
            hash = (u32)hash - (u32)(u32)((u32)to_u32((f32)(v27 - v27)) >> 2);
        } break;
        case 6: {
            v28 = (u64)v28 - (u64)(i64)((u64)(i64)a33[hash % 2] | (u64)(i64)v25);
        } break;
        default: {
            v31 = (f64)((f64)v27 * v31);
        } break;
    }
    v28 = (u64)v28 + (u64)(i64)(quotient<i64>((i64)((i64)(i32)uniforms.c * (i32)a33[TID % 2]), (i64)v30));
    hash = mix(hash, fold(v28));
    if ((((i8)v25 > (i8)(u32)v26))) {
        v29 = (u32)v29 + (u32)(i16)(((u32)(i16)((u32)(i16)v26 - (u32)v29) << 7) + (u32)(i16)((u32)(i16)v26 + (u32)(i16)to_i32(in->of_f32[(u32)v30 % 64])));
        v26 = (u64)v26 + (u64)(i64)v29;
        hash = mix(hash, fold(v26));
        atomic_max<u32>(&out->maxima[(u32)v28 % 8], (u32)((u32)(((u32)v29 >> 31) & 1) >> 31));
    }
    else {
        v28 = (u64)v28 ^ (u64)(i64)((((u32)v24 % 3 != 1) ? (i64)v25 : (i64)hash) >> ((u32)(((u32)v25 >> 26) & 1023) & 63));
        v31 = (f64)(i16)((u32)(i16)((u32)(i16)uniforms.c + (u32)v30) * (u32)(i16)(((i16)v24 >> 12) & 1023) + (u32)(i16)((u32)(i16)a32[1] * (u32)(i16)v24 + (u32)v30));
        hash = mix(hash, fold(bits(v31)));
    }
    { u32 t43 = function12(in, ((((u64)to_u64(v31) < (u64)TID)) ? &own[TID] : &a33[id % 2]), (u8)(i16)v28, (i16)hash, (u32)((u32)to_u32(in->of_f32[34]) % 2), (u64)((u64)(u32)in->of_u8[(u32)v26 % 64] * (u32)uniforms.c)); hash = mix(hash, (u32)t43); }
    for (u32 i = 0; i < 7; i++) hash = mix(hash, (u32)a32[i]);
    for (u32 i = 0; i < 2; i++) hash = mix(hash, (u32)a33[i]);
    out->results[id][0] = v24;
    out->results[id][1] = v25;
    out->results[id][2] = v26;
    out->results[id][3] = bits(v27);
    out->results[id][4] = v28;
    out->results[id][5] = v29;
    out->results[id][6] = v30;
    out->results[id][7] = bits(v31);
    out->results[id][8] = hash;
    out->results[id][9] = own[TID];
}
__global__ void kernel(const Inputs* in, Outputs* out, Uniforms uniforms) { body(in, out, uniforms); }
const Program program = {93, 3, 77, kernel, body};
}

namespace seed_105 {
INLINE u32 function2(const Inputs* in, u32* word, u8 p1) {
    u32 hash = mix(628641015, (u32)p1);
    u64 v3 = in->of_u64[hash >> 26 & 63];
    u32 v4 = in->of_u32[hash >> 23 & 63];
    f32 a5[4];
    for (u32 i = 0; i < 4; i++) a5[i] = in->of_f32[(hash + i) & 63];
    v3 = (u64)v3 - (u64)(u64)((u64)(u64)to_u64((f32)p1) + (u64)(u64)((u64)v3 | (u64)(u64)0x4000ull));
    v4 = (u32)v4 + (u32)(u32)to_u32(a5[(u32)v3 % 4]);
    p1 = (u32)p1 ^ (u32)(u8)((u32)(u8)(ones((u32)(u8)(((u32)(u8)v3 << 1) + (u32)(u8)0x4ull))) + (u32)(u8)(((u8)((u8)hash / 100) >> 6) & 15));
    hash = mix(hash, (u32)p1);
    #pragma unroll 1
    for (u32 n6 = 0; n6 < (u32)(leading((u32)TID)) % 7; n6++) {
        v3 = (u64)v3 + (u64)(u64)((u64)(u64)(((u64)n6 & (u64)p1) ^ ~(u64)0xf000000000000000ull) - (u64)(u64)(high((u64)n6, (u64)to_u64(a5[(u32)p1 % 4]))));
        p1 = (u32)p1 ^ (u32)(u8)(i64)p1;
    }
    hash = (u32)hash ^ (u32)(u32)(lookup((u32)((u32)(u32)to_u32(in->of_f32[49]) * (u32)(u32)to_u32(in->of_f64[(u32)v3 % 64]) + (u32)v4)));
    v3 = (u64)v3 ^ (u64)(u64)(u32)(least<u32>((u32)((u32)(u32)p1 & (u32)(u32)p1), (u32)(((u32)v4 << 7) + (u32)hash)));
    v4 = (u32)v4 ^ (u32)(u32)((u32)(u32)(permute((((u32)p1 % 5 == 1) ? in->of_u32[v4 % 64] : (u32)to_u32(in->of_f32[(u32)v3 % 64])), (u32)(i64)p1, (u32)(funnel((u32)v3, v4, hash)))) * (u32)(u32)((u32)(u32)((u32)(u32)v3 - (u32)hash) * (u32)(u32)(high(v4, hash)) + (u32)(u32)((u32)(u32)v3 - (u32)v4)));
    hash = mix(hash, fold(v3));
    hash = mix(hash, (u32)v4);
    hash = mix(hash, (u32)p1);
    for (u32 i = 0; i < 4; i++) hash = mix(hash, (u32)bits(a5[i]));
    { *word ^= hash; return (u32)((u32)(u32)((u32)hash + (u32)hash) ^ (u32)(u32)to_u32((f64)a5[(u32)p1 % 4])); }
}
CALLED i32 function10(const Inputs* in, u32* word, u32 mask, i8 p7, f32 p8, i64 p9) {
    u32 hash = mix(2037506331, (u32)p7);
    u32 v11 = in->of_u32[hash >> 26 & 63];
    i8 v12 = in->of_i8[hash >> 23 & 63];
    *word += (u32)((u32)(u32)((u32)(u32)0xfe000000ull + (u32)(u32)v12) << ((u32)(lookup((u32)0x248f40e9ull)) & 31));
    #pragma unroll 1
    for (u32 n13 = 0, m14 = mask; n13 < 4; n13++) {
        { u32 t16 = shuffle_up<u32>(m14, (u32)((u32)(u32)0x54fcc5afull * (u32)(u32)v12), 18, 32); hash = mix(hash, (u32)t16); v12 = (i8)t16; }
        p8 = p8;
        bool c15 = ((u32)p9 % 4 != 1);
        m14 = ballot(m14, c15);
        if (!c15) break;
    }
    {
        bool c17 = (((f64)p8 < (f64)((f64)-1.0 * (f64)p8)));
        u32 m18 = ballot(mask, c17);
        if (c17) {
            v11 = (u32)v11 + (u32)(u32)((u32)in->of_i16[62] / 7);
            hash = mix(hash, (u32)v11);
        }
        else {
            { u32 t19 = function2(in, word, (u8)((in->of_u8[5] >> 6) & 1023)); hash = mix(hash, (u32)t19); v11 = t19; }
        }
    }
    hash = mix(hash, (u32)v11);
    hash = mix(hash, (u32)v12);
    hash = mix(hash, (u32)p7);
    hash = mix(hash, (u32)bits(p8));
    hash = mix(hash, fold(p9));
    { *word ^= hash; return (i32)(modulo<i32>((((u32)p9 % 4 == 1) ? (i32)v12 : (i32)0x8ull), (i32)((i32)in->of_i8[(u32)p7 % 64] >> 18))); }
}
INLINE void body(const Inputs* in, Outputs* out, Uniforms uniforms) {
    SHARED u32 own[128];
    u32 id = BLOCK * 128 + TID;
    own[TID] = id;
    u32 hash = mix(468883940, id);
    u32 v20 = in->of_u32[hash >> 26 & 63];
    u64 v21 = in->of_u64[hash >> 23 & 63];
    u8 v22 = in->of_u8[hash >> 20 & 63];
    f32 v23 = in->of_f32[hash >> 17 & 63];
    i32 v24 = in->of_i32[hash >> 14 & 63];
    i8 v25 = in->of_i8[hash >> 11 & 63];
    if (((u32)v24 % 4 != 1)) {
        v24 = (u32)v24 + (u32)(i32)((u32)v24 | (u32)(i32)v21);
        switch ((u32)(i32)hash % (14 + in->zero) * 1) {
            case 0: {
                if (((u32)v24 % 2 != 1)) break;
            } break;
            case 1: {
                v20 = (u32)v20 ^ (u32)(u32)((u32)(u32)0xfull | (u32)(u32)v24);
            } break;
            case 2: {
                hash = (u32)hash + (u32)(u32)((u32)(u32)(quotient<u32>((u32)(reverse((u32)v22)), (u32)(((u32)(u32)v25 << 17) + (u32)(u32)v25))) - (u32)((((uniforms.d != uniforms.d)) && (((u64)v22 <= (u64)v24))) ? (u32)to_u32((f64)v22) : (u32)((u32)v25 >> 7)));
            }
            case 3: {
                v24 = (u32)v24 - (u32)(i32)((u32)(i32)(i8)((u32)(i8)TID + (u32)(i8)to_i32(in->of_f32[(u32)uniforms.b % 64])) + (u32)(i32)((u32)(i32)(quotient<i32>((i32)v20, (i32)v20)) ^ (u32)(i32)((u32)(i32)to_i32(in->of_f32[(u32)v21 % 64]) & (u32)(i32)0x996851ffull)));
            } break;
            case 4: {
                v22 = (u32)v22 + (u32)(u8)v20;
            } break;
            case 5: {
                v24 = (u32)v24 - (u32)(i32)(((i32)TID & (i32)((u32)(i32)(((i32)0xffffffc0ull >> 6) & 1) ^ (u32)((TID % 5 != 1) ? (i32)0x3full : v24))) | ~(i32)((u32)(((hash < (u32)v25)) ? (i32)v22 : (i32)v20) << ((u32)((u32)(u32)v21 * (u32)(u32)v22 + (u32)v20) & 31)));
                hash = mix(hash, (u32)v24);
            } break;
            case 6: {
                hash = (u32)hash + (u32)(u32)((u32)(u32)in->of_i32[(u32)v25 % 64] << ((u32)v22 & 31));
                hash = mix(hash, (u32)hash);
            } break;
            case 7: {
                v22 = (u32)v22 ^ (u32)((((u16)v25 < (u16)TID)) ? (((uniforms.d == in->of_f32[44])) ? (u8)id : (u8)v20) : (u8)((u32)(u8)v25 + (u32)(u8)v21));
            } break;
            case 8: {
                v22 = (u32)v22 ^ (u32)(((u32)v24 % 2 != 1) ? (u8)((u32)(u8)hash - (u32)(u8)uniforms.b) : ((((u32)v25 <= (u32)v25)) ? (u8)hash : (u8)v21));
                hash = mix(hash, (u32)v22);
            } break;
            case 9: {
                v25 = (u32)v25 - (u32)(i8)(modulo<i8>((i8)to_i32((f64)in->of_i64[(u32)v22 % 64]), (i8)(((i8)v24 & (i8)v22) ^ ~(i8)v20)));
                hash = mix(hash, (u32)v25);
            } break;
            case 10: {
                v20 = (u32)v20 + (u32)(u32)(in->of_u32[v20 % 64] >> 31);
            } break;
            case 11: {
                if (((((i16)v20 < (i16)uniforms.b)) && ((u32)v22 % 4 != 1))) break;
            } break;
            case 12: {
                v23 = v23;
            } break;
            default: {
                v21 = (u64)v21 + (u64)(u64)(((u64)(u64)v20 << 16) + (u64)(u64)0xfffffffffffff000ull);
            } break;
        }
        { u32 t26 = function2(in, ((((u8)v21 == v22)) ? &out->slots[id] : &own[TID]), (u8)(u32)in->of_u16[id % 64]); hash = mix(hash, (u32)t26); v21 = (u64)t26; }
    }
    hash = (u32)hash + (u32)(u32)((u32)hash + (u32)(u32)0x200000ull);
    hash = mix(hash, (u32)hash);
    #pragma unroll 1
    for (u32 n27 = 0, m28 = 0xffffffffu; n27 < 4; n27++) {
        switch ((u32)((u32)(u32)v24 + (u32)(u32)to_u32(in->of_f32[id % 64])) % (4 + in->zero) * 7) {
            case 0: {
                v25 = (u32)v25 ^ (u32)(i8)(-(u32)(i8)TID);
                hash = mix(hash, (u32)v25);
            } break;
            case 7: {
                v23 = (f32)in->of_u32[62];
            } break;
            case 14: {
                v25 = (u32)v25 ^ (u32)(i8)((u32)(i8)v20 << ((u32)((u32)(u32)in->of_i32[TID % 64] - (u32)(u32)v21) & 31));
            } break;
            default: {
                hash = (u32)hash - (u32)(u32)((u32)(u32)uniforms.b - (u32)v20);
                hash = mix(hash, (u32)hash);
            } break;
        }
        {
            bool c30 = (v20 % 2 != 1);
            u32 m31 = ballot(m28, c30);
            if (c30) {
                v25 = (u32)v25 - (u32)(i8)((u32)((((u64)v24 != (u64)((u64)v24 >> 58))) ? (i8)(most<i8>(v25, (i8)id)) : (i8)((u32)(i8)v24 - (u32)(i8)v21)) << ((((hash < (u32)v21)) ? (u32)(v20 >> ((u32)v24 & 31)) : (u32)(permute((u32)v22, v20, (u32)in->of_u8[(u32)v22 % 64]))) & 31));
                *(((u32)v24 % 4 != 1) ? &own[TID] : &out->slots[id]) += (u32)(most<u32>((u32)(lookup(TID)), (u32)((u32)v20 * (u32)v20)));
                #pragma unroll 1
                for (u32 n32 = 0; n32 < (u32)(bits(v23)) % 6; n32++) {
                    v24 = (u32)v24 - (u32)(i32)hash;
                    hash = mix(hash, (u32)v24);
                    v20 = (u32)v20 ^ (u32)(u32)v24;
                }
            }
            else {
                switch ((u32)(id >> (hash & 31)) % (5 + in->zero) * 1) {
                    case 0: {
                        if ((((hash > (u32)v25)) != (!((i64)v20 != (i64)uniforms.b)))) break;
                        if ((!((i16)v22 > (i16)(i8)0x1full))) break;
                        v25 = (u32)v25 ^ (u32)(i8)((i8)v20 % 10);
                        hash = mix(hash, (u32)v25);
                    } break;
                    case 1: {
                        v23 = (f32)(maximum<f32>((f32)((f32)(sqrt(fabs((f32)in->of_u16[(u32)v24 % 64]))) / (f32)((f32)(i16)n27 / 64)), (f32)(floor((f32)(v23 - uniforms.d)))));
                        hash = mix(hash, (u32)bits(v23));
                    } break;
                    case 2: {
                        v21 = (u64)v21 ^ (u64)(u64)(ones((u64)(((u32)v25 % 3 != 1) ? (u64)((u64)(u64)in->of_u16[id % 64] - (u64)(u64)in->of_i64[36]) : v21)));
                    }
                    case 3: {
                        hash = (u32)hash ^ (u32)(u32)0x7ull;
                    } break;
                    default: {
                        if ((((f64)uniforms.d == (f64)((f64)in->of_u8[(u32)v25 % 64] * (f64)3.0)))) break;
                    }
                }
                { i32 t33 = function10(in, &out->slots[id], (m28 & ~m31), (i8)(((u32)(i8)in->of_u8[id % 64] << 4) + (u32)(i8)v21), (f32)(v23 + uniforms.d), (i64)((u64)(i64)TID & (u64)(i64)hash)); hash = mix(hash, (u32)t33); v22 = (u8)t33; }
            }
        }
        v22 = (u32)v22 - (u32)(u8)((u32)(u8)id - (u32)(u8)in->of_i32[(u32)v24 % 64]);
        bool c29 = (((u32)v22 % 3 == 1) && ((u32)v24 % 3 == 1));
        m28 = ballot(m28, c29);
        if (!c29) break;
    }
    v20 = (u32)v20 ^ (u32)v20;
    if (((u32)v25 % 3 == 1)) {
        *&out->slots[id] += (u32)(((u32)((u32)(u32)v22 - (u32)hash) >> 16) & 1);
        if (((u32)v24 % 3 == 1)) {
            v22 = (u32)v22 + (u32)(u8)to_i32((f64)v23);
        }
        else {
            v25 = (u32)v25 ^ (u32)(i8)((u32)(i8)((u32)(i8)((u32)(i8)id * (u32)(i8)v22) * (u32)(i8)((u32)(i8)v22 ^ (u32)(i8)v21) + (u32)(i8)(v25 >> 3)) | (u32)(i8)((u32)(i8)(u64)v20 | (u32)(((u32)v25 % 2 == 1) ? v25 : (i8)TID)));
            *&own[TID] += (u32)0x75617728ull;
        }
    }
    { u32 t34 = function2(in, (((u32)v24 % 5 == 1) ? &out->slots[id] : &own[TID]), (u8)(-(u32)(u8)0x8ull)); hash = mix(hash, (u32)t34); v20 = t34; }
    if ((hash % 3 == 0 && ((u32)to_u32(v23) % 3 == 1))) { out->results[id][15] = hash; return; }
    atomic_add<u32>(&out->sums[(u32)v22 % 8], (u32)(most<u32>((u32)((u32)id - (u32)(u32)uniforms.b), (u32)(first((u32)(u32)v25)))));
    if ((hash % 3 == 0 && (id % 4 != 1))) { out->results[id][15] = hash; return; }
    v24 = (u32)v24 + (u32)(i32)((i32)0xff000000ull / 100);
    out->results[id][0] = v20;
    out->results[id][1] = v21;
    out->results[id][2] = v22;
    out->results[id][3] = bits(v23);
    out->results[id][4] = v24;
    out->results[id][5] = v25;
    out->results[id][6] = hash;
    out->results[id][7] = own[TID];
}
__global__ void kernel(const Inputs* in, Outputs* out, Uniforms uniforms) { body(in, out, uniforms); }
const Program program = {105, 2, 128, kernel, body};
}

namespace seed_940 {
CALLED u64 function2(const Inputs* in, u32* word, i8 p1) {
    u32 hash = mix(1547632109, (u32)p1);
    i64 v3 = in->of_i64[hash >> 26 & 63];
    u64 v4 = in->of_u64[hash >> 23 & 63];
    *word += (u32)(-(u32)(u32)(((u32)0x10000ull & TID) | ~hash));
    *word += (u32)((u32)((u32)(u32)p1 << ((u32)p1 & 31)) >> ((u32)0x1fffull & 31));
    if (((u32)v4 % 3 != 1)) {
        {
            v4 = (u64)v4 ^ (u64)(u64)((u64)(u32)(in->of_u32[50] >> ((u32)p1 & 31)) * (u32)(((u32)p1 & (u32)0x20000000ull) | ~(u32)p1));
            hash = mix(hash, fold(v4));
            v4 = (u64)v4 ^ (u64)(u64)((i64)(i32)v3 * (i32)hash);
            p1 = (u32)p1 - (u32)(i8)((u32)(i8)hash * (u32)(i8)v4);
        }
        past5:;
    }
    else {
        p1 = (u32)p1 + (u32)(i8)((u32)(i8)0xe0ull ^ (u32)(i8)hash);
    }
    hash = mix(hash, fold(v3));
    hash = mix(hash, fold(v4));
    hash = mix(hash, (u32)p1);
    { *word ^= hash; return (u64)((u64)(u64)to_u64((f32)hash) * (u64)(u64)(i8)v4); }
}
CALLED u32 function9(const Inputs* in, u32* word, i32 p6, i32 p7, u32 p8) {
    u32 hash = mix(1275153062, (u32)p6);
    i32 v10 = in->of_i32[hash >> 26 & 63];
    u64 v11 = in->of_u64[hash >> 23 & 63];
    u32 a12[9];
    for (u32 i = 0; i < 9; i++) a12[i] = in->of_u32[(hash + i) & 63];
    { u64 t13 = function2(in, (((u32)p7 % 2 == 1) ? word : &a12[7]), (i8)((i8)v10 >> 3)); hash = mix(hash, fold(t13)); p6 = (i32)t13; }
    if ((((f32)v10 == (f32)(rint((f32)a12[(u32)p7 % 9]))))) {
        if ((hash % 3 == 0 && (!(p7 == (i32)TID)))) { *word ^= hash; return (u32)((u32)(u32)(((u32)0xebed3b77ull >> 8) & 1023) - (u32)(u32)(high(p8, (u32)in->of_u64[p8 % 64]))); }
        if ((hash % 3 == 0 && ((u32)p7 % 5 != 1))) { *word ^= hash; return (u32)((u32)(u32)(((u32)0xebed3b77ull >> 8) & 1023) - (u32)(u32)(high(p8, (u32)in->of_u64[p8 % 64]))); }
    }
    hash = mix(hash, (u32)v10);
    hash = mix(hash, fold(v11));
    hash = mix(hash, (u32)p6);
    hash = mix(hash, (u32)p7);
    hash = mix(hash, (u32)p8);
    for (u32 i = 0; i < 9; i++) hash = mix(hash, (u32)a12[i]);
    { *word ^= hash; return (u32)((u32)(u32)(u64)v10 + (u32)(u32)((u32)(u32)p6 - (u32)(u32)p7)); }
}
INLINE void body(const Inputs* in, Outputs* out, Uniforms uniforms) {
    SHARED u32 own[64];
    u32 id = BLOCK * 64 + TID;
    own[TID] = id;
    u32 hash = mix(1672524117, id);
    f64 v14 = in->of_f64[hash >> 26 & 63];
    i8 v15 = in->of_i8[hash >> 23 & 63];
    f64 v16 = in->of_f64[hash >> 20 & 63];
    f32 v17 = in->of_f32[hash >> 17 & 63];
    i64 v18 = in->of_i64[hash >> 14 & 63];
    #pragma unroll 1
    for (u32 n19 = 0, m20 = 0xffffffffu; n19 < 4; n19++) {
        switch ((u32)((u32)v18 >> 18) % 14 * 1) {
            case 0: {
                { u32 t22 = function9(in, &out->slots[id], (i32)(high((i32)0x7fffffffull, (i32)uniforms.a)), (i32)((u32)(i32)uniforms.a * (u32)(i32)TID), (u32)(-(u32)(u32)v18)); hash = mix(hash, (u32)t22); v18 = (i64)t22; }
                hash = (u32)hash + (u32)(u32)((u32)((u32)uniforms.a - (u32)(u32)in->of_u8[n19 % 64]) >> 10);
            } break;
            case 1: {
                v16 = (f64)(maximum<f64>(v14, (f64)v17));
                hash = mix(hash, fold(bits(v16)));
            } break;
            case 2: {
                hash = (u32)hash + (u32)(u32)(high((u32)(reverse((u32)((u32)v15 >> 29))), (u32)((u32)(u32)(uniforms.a >> (TID & 31)) & (u32)(u32)((u32)(u32)v15 ^ (u32)(u32)uniforms.c))));
                hash = mix(hash, (u32)hash);
            }
            case 3: {
                v15 = (u32)v15 - (u32)(i8)(u32)v15;
            } break;
            case 4: {
                v15 = (u32)v15 ^ (u32)(i8)((u32)((((f32)v14 < (f32)v14)) ? v15 : (i8)TID) - (u32)(i8)(-(u32)(i8)to_i32(v16)));
            } break;
            case 5: {
                v18 = (u64)v18 ^ (u64)(i64)((u64)(i64)((u64)(u32)uniforms.c << 32 | (u32)0x1full) - (u64)(i64)(((u64)v18 << 21) + (u64)(i64)0x7full));
                hash = mix(hash, fold(v18));
            } break;
            case 6: {
                v15 = (u32)v15 ^ (u32)(i8)(((i8)TID >> 6) & 1023);
                hash = mix(hash, (u32)v15);
            }
            case 7: {
                hash = (u32)hash - (u32)(u32)(u64)in->of_i64[(u32)uniforms.c % 64];
                hash = mix(hash, (u32)hash);
            } break;
            case 8: {
                v17 = (f32)(maximum<f32>(v17, (f32)((f32)(i16)v15 / 64)));
            }
            case 9: {
                v17 = (((u32)uniforms.c % 5 != 1) ? (f32)((f32)(maximum<f32>((f32)v16, (f32)v16)) - (f32)v14) : (f32)(f64)((f64)v17 * v14));
            } break;
            case 10: {
                hash = (u32)hash + (u32)((TID % 2 != 1) ? (((hash % 3 != 1) || (n19 % 3 != 1)) ? uniforms.a : (u32)((u32)(u32)v15 - (u32)hash)) : (u32)((u32)(u32)v18 & (u32)(u32)((uniforms.a >> 27) & 1023)));
                hash = mix(hash, (u32)hash);
            }
            case 11: {
                v15 = (u32)v15 + (u32)(i8)((i8)(((i8)((u32)(i8)id - (u32)(i8)id) & (((u32)v15 % 3 == 1) ? (i8)v18 : (i8)in->of_u16[n19 % 64])) ^ ~(i8)(((i8)uniforms.c & (i8)uniforms.c) ^ ~(i8)hash)) >> ((u32)(modulo<u32>(hash, (u32)((u32)(u32)in->of_u16[TID % 64] - (u32)(u32)in->of_u16[(u32)v15 % 64]))) & 31));
            } break;
            case 12: {
                v17 = (f32)(fma((f32)((f32)v16 + (f32)(narrow_down((f64)10000000000.0))), (f32)(narrow_down((f64)(i32)uniforms.c)), (f32)((f32)(trunc((f32)v14)) * (f32)(v17 + (f32)hash))));
            } break;
            default: {
                v16 = (f64)(in->of_f64[(u32)v18 % 64] + v14);
                hash = mix(hash, fold(bits(v16)));
                if ((hash % 5 != 1)) break;
            } break;
        }
        bool c21 = (id % 3 != 1);
        m20 = ballot(m20, c21);
        if (!c21) break;
        #pragma unroll 1
        for (u32 n23 = 0, m24 = m20; n23 < 4; n23++) {
            {
                bool c26 = (((v14 >= (f64)10000000000.0)) != (((i32)n19 < (i32)TID)));
                u32 m27 = ballot(m24, c26);
                if (c26) {
                    hash = (u32)hash + (u32)(u32)v15;
                }
                else {
                    { u32 t28 = shuffle<u32>((m24 & ~m27), (u32)((u32)(u32)0xf7ac9801ull + (u32)n19), (u32)v15 % 32, 32); hash = mix(hash, (u32)t28); v18 = (i64)t28; }
                }
            }
            v17 = (f32)((f32)v16 + (f32)in->of_u16[48]);
            hash = mix(hash, (u32)bits(v17));
            {
                bool c29 = (((i32)TID >= (i32)v15));
                u32 m30 = ballot(m24, c29);
                if (c29) {
                    if ((((u64)v18 == (u64)(-(u64)(u64)v15)))) {
                        v14 = (f64)((f64)(- ((n23 % 5 != 1) ? (f64)in->of_u32[27] : (f64)in->of_u32[n19 % 64])) / (f64)(add_down((f64)((f64)-1.0 * (f64)v17), (f64)((f64)hash - (f64)v17))));
                        hash = mix(hash, fold(bits(v14)));
                        hash = (u32)hash ^ (u32)(u32)((u32)0xffffffe0ull >> 9);
                    }
                    else {
                        v16 = (f64)(- (f64)(- (f64)v17));
                        v14 = (f64)((f64)v17 * v14);
                    }
                    v16 = (f64)(f32)(v17 * v17);
                    hash = mix(hash, fold(bits(v16)));
                    hash = (u32)hash + (u32)(u32)(high((u32)(reverse((u32)0x2ed352c8ull)), (u32)(-(u32)hash)));
                }
                else {
                    v16 = (f64)(v14 * (f64)hash);
                    hash = mix(hash, fold(bits(v16)));
                    switch ((u32)((u32)(u32)0xd2859439ull * (u32)(u32)v15) % 5 * 1) {
                        case 0: {
                            v14 = (f64)(fma((f64)((f64)(i16)((u32)(i16)in->of_u8[27] + (u32)(i16)uniforms.a) / 64), (f64)((f64)(i16)((u32)(i16)n19 + (u32)(i16)0xfull) / 64), (f64)(sqrt(fabs((f64)((f64)v15 * v14))))));
                            hash = mix(hash, fold(bits(v14)));
                        } break;
                        case 1: {
                            v14 = (f64)(i32)((i32)to_i32(v16) >> 25);
                        } break;
                        case 2: {
                            v15 = (u32)v15 + (u32)v15;
                            v15 = (u32)v15 ^ (u32)(i8)n19;
                            hash = mix(hash, (u32)v15);
                            v15 = (u32)v15 - (u32)(i8)((u32)(i8)(modulo<i8>((i8)0xeull, (i8)(i64)hash)) - (u32)(i8)((u32)(i8)((i8)n19 >> 1) + (u32)(i8)(((u32)(i8)to_i32(in->of_f32[hash % 64]) << 3) + (u32)(i8)id)));
                        }
                        case 3: {
                            v15 = (u32)v15 - (u32)(i8)(most<i8>((i8)0xfull, v15));
                            hash = mix(hash, (u32)v15);
                        } break;
                        default: {
                            v14 = (f64)((f64)(v14 - (f64)in->of_u32[TID % 64]) * (((u32)v18 % 2 != 1) ? v16 : v16));
                            hash = mix(hash, fold(bits(v14)));
                            atomic_add<u32>(&out->sums[hash % 8], (u32)(reverse((u32)(lookup(hash)))));
                            hash = (u32)hash + (u32)(u32)((u32)n19 ^ (u32)(u32)to_u32(in->of_f64[(u32)v15 % 64]));
                        } break;
                    }
                }
            }
            bool c25 = (((i64)n23 != (i64)(high((i64)uniforms.a, (i64)v15))));
            m24 = ballot(m24, c25);
            if (!c25) break;
        }
        v14 = (f64)(- (f64)v18);
        { u32 t31 = warp_sum(m20, (u32)(((u32)(u32)v18 << 12) + (u32)(u32)v15)); hash = mix(hash, (u32)t31); v17 = (f32)t31; }
    }
    v16 = (f64)((f64)((f64)(sqrt(fabs((f64)v17))) - (f64)(add_down(v14, v14))) + (f64)0.1);
    out->results[id][0] = bits(v14);
    out->results[id][1] = v15;
    out->results[id][2] = bits(v16);
    out->results[id][3] = bits(v17);
    out->results[id][4] = v18;
    out->results[id][5] = hash;
    out->results[id][6] = own[TID];
}
__global__ void kernel(const Inputs* in, Outputs* out, Uniforms uniforms) { body(in, out, uniforms); }
const Program program = {940, 1, 64, kernel, body};
}

int main(int argc, char** argv) {
    const Program programs[] = {seed_73::program, seed_93::program, seed_105::program, seed_940::program};
    return check_all(programs, 4, argc, argv);
}
