// The kernels of the full self-test. Each thread has three operands, and gives one result.
//
// To remake wide.sass:
//   nvcc -arch=sm_89 -cubin wide.cu && nvdisasm wide.cubin | sed -E 's/[[:space:]]+/ /g; /^ ?(\/\/.*)?$/d; / NOP;/d' |
//     awk '$1 == ".section" { skip = $2 ~ /debug|tkinfo/ } !skip' > wide.sass
#include <cuda_runtime.h>

using u32 = unsigned;
using u64 = unsigned long long;
using i64 = long long;

#define ALL 0xffffffffu
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define KERNEL(name) extern "C" __global__ void name(const u64* __restrict__ in, u64* __restrict__ out)
#define OPERANDS const u64 a = in[3 * THREAD], b = in[3 * THREAD + 1], c = in[3 * THREAD + 2]
#define W(name, result) KERNEL(name##_) { OPERANDS; out[THREAD] = result; }
#define PTX(text) [&] { u32 x; asm(text : "=r"(x) : "r"(u32(a)), "r"(u32(b)), "r"(u32(c))); return x; }()
#define MMA(form, mask) [&] { \
  u32 w = 0, x = 0, y = 0, z = 0; \
  asm("mma.sync.aligned." form " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : "+r"(w), "+r"(x), "+r"(y), "+r"(z) \
      : "r"(u32(a) & mask), "r"(u32(a >> 32) & mask), "r"(u32(b) & mask), "r"(u32(b >> 32) & mask), \
        "r"(u32(c) & mask), "r"(u32(c >> 32) & mask)); \
  return u64(x ^ y ^ z) << 32 | w; }()

static __device__ int i(u64 x) { return x; }
static __device__ float f(u64 x) { return __uint_as_float(x); }
static __device__ double d(u64 x) { return __longlong_as_double(x); }
static __device__ u32 bits(float x) { return __float_as_uint(x); }
// Which of two NaNs survives is left open.
static __device__ u64 bits(double x) { return x == x ? __double_as_longlong(x) : 1; }

// Integers.
W(add, i(a) + i(b) + i(c))
W(multiply, i(a) * i(b) + i(c))
W(multiply_high, __umulhi(a, b) ^ __mulhi(a, c))
W(multiply_24, __umul24(a, b) ^ __mul24(a, c))
W(divide, u32(a) / (u32(b) | 1))
W(remainder, i(a) % (i(b) & 0xffff | 2))
W(add_64, a + b - c)
W(multiply_64, a * b + __umul64hi(a, c))
W(shifts, (u32(a) << (b & 31)) ^ (i(a) >> (c & 31)))
W(shifts_64, (a << (b & 63)) ^ (i64(a) >> (c & 63)))
W(funnel, __funnelshift_l(a, b, c) ^ __funnelshift_rc(a, b, c))
W(permute, __byte_perm(a, b, c))
W(count_bits, __popcll(a) | __clz(b) << 8 | __ffs(c) << 16)
W(reverse, __brevll(a))
W(least, min(i(a), i(b)) ^ max(u32(a), u32(c)))
W(compare_64, (a < b) | (i64(a) >= i64(c)) << 1)
W(difference, __sad(a, b, c))
W(dot_signed, __dp4a(i(a), i(b), i(c)))
W(dot_unsigned, __dp4a(u32(a), u32(b), u32(c)))
W(bytes, __vaddss4(a, b) ^ __vabsdiffu4(a, c))
W(shorts, __vmaxs2(a, b) ^ __vsubus2(a, c))

// Singles and doubles.
W(f32_add, bits(f(a) + f(b)))
W(f32_multiply, bits(f(a) * f(b)))
W(f32_fma, bits(fmaf(f(a), f(b), f(c))))
W(f32_fma_up, bits(__fmaf_ru(f(a), f(b), f(c))))
W(f32_add_down, bits(__fadd_rd(f(a), f(b))))
W(f32_multiply_to_zero, bits(__fmul_rz(f(a), f(b))))
W(f32_divide, bits(f(a) / f(b)))
W(f32_root, bits(sqrtf(f(a))))
W(f32_least, bits(fminf(f(a), f(b))) ^ bits(fmaxf(f(a), f(c))))
W(f32_saturate, bits(__saturatef(f(a) * f(b))))
W(f32_round, bits(rintf(f(a))) ^ bits(floorf(f(b))))
W(f32_compare, (f(a) < f(b)) | !(f(a) >= f(c)) << 1)
W(f32_flushed, PTX("fma.rn.ftz.f32 %0, %1, %2, %3;"))
W(f64_add, bits(d(a) + d(b)))
W(f64_fma, bits(fma(d(a), d(b), d(c))))
W(f64_fma_down, bits(__fma_rd(d(a), d(b), d(c))))
W(f64_divide, bits(d(a) / d(b)))
W(f64_root, bits(sqrt(d(a))))
W(f64_round, bits(rint(d(a))))

// Conversions and narrow floats.
W(f32_to_int, u32(__float2int_rn(f(a))) ^ __float2uint_rz(f(b)))
W(f32_to_64, __float2ll_rz(f(a)))
W(f32_from_int, bits(__int2float_rz(a)) ^ bits(__ull2float_rn(b)))
W(f64_to_f32, bits(float(d(a))) ^ bits(__double2float_ru(d(b))))
W(f64_from_f32, bits(double(f(a))))
W(f64_to_int, __double2ll_rn(d(a)))
W(f64_from_64, bits(__ll2double_rn(a)))
W(f16_add, PTX("add.f16x2 %0, %1, %2;"))
W(f16_fma, PTX("fma.rn.f16x2 %0, %1, %2, %3;"))
W(f16_least, PTX("min.f16x2 %0, %1, %2;"))
W(f16_from_f32, PTX("cvt.rn.f16x2.f32 %0, %1, %2;"))
W(f16_to_f32, PTX("{.reg .b16 l, h; mov.b32 {l, h}, %1; cvt.f32.f16 %0, h;}"))
W(bf16_fma, PTX("fma.rn.bf16x2 %0, %1, %2, %3;"))
W(bf16_from_f32, PTX("cvt.rn.bf16x2.f32 %0, %1, %2;"))
W(e4m3_from_f32, PTX("{.reg .b16 l; cvt.rn.satfinite.e4m3x2.f32 l, %1, %2; mov.b32 %0, {l, l};}"))
W(e5m2_from_f32, PTX("{.reg .b16 l; cvt.rn.satfinite.e5m2x2.f32 l, %1, %2; mov.b32 %0, {l, l};}"))

// A name that starts with `near` has a single for its result, whose last bits no vendor promises.
W(near_reciprocal, PTX("rcp.approx.ftz.f32 %0, %1;"))
W(near_root, PTX("sqrt.approx.ftz.f32 %0, %1;"))
W(near_reciprocal_root, PTX("rsqrt.approx.ftz.f32 %0, %1;"))
W(near_power, PTX("ex2.approx.ftz.f32 %0, %1;"))
W(near_logarithm, PTX("lg2.approx.ftz.f32 %0, %1;"))
W(near_sine, bits(__sinf(i(a) * 1e-9f)))
W(near_cosine, bits(__cosf(i(a) * 1e-9f)))

// Warps.
W(shuffle, __shfl_sync(ALL, u32(a), b & 31))
W(shuffle_across, __shfl_xor_sync(ALL, a, 16) + __shfl_down_sync(ALL, b, 3, 8))
W(vote, __ballot_sync(ALL, a & 1))
W(match, __match_any_sync(ALL, u32(a) & 7))
W(reduce, __reduce_add_sync(ALL, u32(a)))
W(barrier_count, __syncthreads_count(a & 1))

// Tensor cores. The mask keeps the exponents of the factors finite.
W(mma_f16, MMA("m16n8k16.row.col.f32.f16.f16.f32", 0xfbfffbff))
W(mma_f16_near_one, MMA("m16n8k16.row.col.f32.f16.f16.f32", 0xbfffbfff))
W(mma_bf16, MMA("m16n8k16.row.col.f32.bf16.bf16.f32", 0xbfffbfff))
W(mma_e4m3, MMA("m16n8k32.row.col.f32.e4m3.e4m3.f32", 0xf7f7f7f7))
W(mma_e5m2, MMA("m16n8k32.row.col.f32.e5m2.e5m2.f32", 0xfbfbfbfb))
W(mma_s8, MMA("m16n8k32.row.col.s32.s8.u8.s32", ALL))
W(mma_s4, MMA("m16n8k64.row.col.s32.s4.s4.s32", ALL))

// Memory.
KERNEL(shared_memory_) {
  OPERANDS;
  __shared__ u64 words[64];
  words[threadIdx.x] = a, __syncthreads();
  atomicAdd((u32*)words + (b & 127), u32(c)), __syncthreads();
  atomicMax(words + (c & 63), b), __syncthreads();
  out[THREAD] = words[b & 63] + ((signed char*)words)[c & 511] + ((unsigned short*)words)[a & 255];
}

KERNEL(local_memory_) {
  OPERANDS;
  u32 words[16];
  for (int k = 0; k < 16; k++) words[k] = a >> k;
  words[b & 15] = c;
  out[THREAD] = words[c & 15] + ((short*)words)[a & 31];
}

KERNEL(atomics_) {
  OPERANDS;
  atomicAdd(out + (b & 15), a), atomicMin((int*)(out + 16 + (b & 15)), i(a)), atomicXor(out + 32 + (b & 15), c);
  atomicAdd((float*)(out + 48 + (b & 15)), float(c & 255)), atomicAdd((double*)(out + 64 + (b & 15)), double(c & 255));
}

// These are timed.
KERNEL(empty) {}

KERNEL(copy) { ((uint4*)out)[THREAD] = ((const uint4*)in)[THREAD]; }

KERNEL(arithmetic) {
  float x[4] = {f(THREAD), 1, 2, 3}, y = f(in[0]);
#pragma unroll 4
  for (int round = 0; round < 1024; round++)
    for (float& each : x) each = fmaf(each, y, y);
  out[THREAD] = bits(x[0] + x[1] + x[2] + x[3]);
}

KERNEL(products) {
  float sums[2][4] = {};
#pragma unroll 1
  for (u32 round = 0, a = THREAD; round < 64; round++)
    for (int band = 0; band < 2; band++)
      asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %4, %4, %4}, {%5, %5}, {%0, %1, %2, %3};"
                   : "+f"(sums[band][0]), "+f"(sums[band][1]), "+f"(sums[band][2]), "+f"(sums[band][3])
                   : "r"(a & 0x3fff), "r"(round + band));
  out[THREAD] = bits(sums[0][0] + sums[0][1] + sums[0][2] + sums[0][3] + sums[1][0] + sums[1][1] + sums[1][2] + sums[1][3]);
}
