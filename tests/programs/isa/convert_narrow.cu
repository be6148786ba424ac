// Conversions to and from the 8-bit floats and tf32, and the minimum and maximum that work on magnitudes.
// min-arch: 89
// nvcc: --extended-lambda
#include <cstdio>

using u32 = unsigned;
constexpr int THREADS = 8192;

// Every sign and exponent near the narrow types' range, with fractions on, beside and between their ties.
__device__ u32 single(u32 i) {
  const u32 tails[] = {0, 1, 0x3ffff, 0x1000};
  u32 exponent = i >> 6 & 63;
  exponent = exponent == 0 ? 0 : exponent == 62 ? 254 : exponent == 63 ? 255 : exponent + 95;
  return (i >> 12) << 31 | exponent << 23 | (i >> 2 & 15) << 19 | tails[i & 3];
}

// A NaN's payload is not compared: `nan` maps each to one value.
__device__ u32 as_is(u32 d) { return d; }
__device__ u32 nan32(u32 d) { return (d & 0x7fffffff) > 0x7f800000 ? ~0u : d; }
template <u32 Infinity> __device__ u32 nan16x2(u32 d) {
  return d | ((d & 0x7fff) > Infinity ? 0xffff : 0) | ((d >> 16 & 0x7fff) > Infinity ? 0xffff0000 : 0);
}

// The PTX reads two f32 (%1, %2) or two words of halves (%3, %4), may use h and k, and writes %0.
#define TEST(text, nan) \
  run(text, [] __device__(u32 i) { \
    u32 d, j = i * 2731 % THREADS, halves = i * 8 + (i >> 4 & 1) * 7 | j * 8 << 16; \
    asm volatile("{ .reg .b16 h, k; mov.b32 {h, k}, %4; " text "; }" \
                 : "=r"(d) : "r"(single(i)), "r"(single(j)), "r"(halves), "r"(i * 0x9e3779b1)); \
    return nan(d); \
  });
#define FP8(type) \
  TEST("cvt.rn.satfinite." type ".f32 h, %1, %2; cvt.u32.u16 %0, h", as_is) \
  TEST("cvt.rn.satfinite.relu." type ".f32 h, %1, %2; cvt.u32.u16 %0, h", as_is) \
  TEST("cvt.rn.satfinite." type ".f16x2 h, %3; cvt.u32.u16 %0, h", as_is) \
  TEST("cvt.rn.satfinite.relu." type ".f16x2 h, %3; cvt.u32.u16 %0, h", as_is) \
  TEST("cvt.rn.satfinite." type ".f32 h, %1, %2; cvt.rn.satfinite." type ".f32 k, %2, %1; mov.b32 %0, {h, k}", as_is) \
  TEST("cvt.rn.f16x2." type " %0, h", nan16x2<0x7c00>) TEST("cvt.rn.f16x2." type " %0, k", nan16x2<0x7c00>) \
  TEST("cvt.rn.relu.f16x2." type " %0, h", nan16x2<0x7c00>)
#define MAGNITUDES(op) \
  TEST(op ".xorsign.abs.f32 %0, %1, %2", nan32) TEST(op ".ftz.NaN.xorsign.abs.f32 %0, %1, %2", nan32) \
  TEST(op ".xorsign.abs.f16x2 %0, %3, %4", nan16x2<0x7c00>) TEST(op ".NaN.xorsign.abs.bf16x2 %0, %3, %4", nan16x2<0x7f80>)

template <class Op> __global__ void apply(Op op, u32 *results) {
  u32 i = blockIdx.x * blockDim.x + threadIdx.x;
  results[i] = op(i);
}

template <class Op> void run(const char *name, Op op) {
  static u32 *device, results[THREADS];
  if (!device) cudaMalloc(&device, sizeof results);
  apply<<<THREADS / 256, 256>>>(op, device);
  printf("%s: %s", name, cudaGetErrorName(cudaMemcpy(results, device, sizeof results, cudaMemcpyDeviceToHost)));
  for (int part = 0; part < THREADS; part += THREADS / 4) {
    u32 sum = 1;
    for (int i = part; i < part + THREADS / 4; ++i) sum = (sum << 7 | sum >> 25) * 0x01000193 ^ results[i];
    printf(" %08x", sum);
  }
  printf("\n");
}

int main() {
  FP8("e4m3x2") FP8("e5m2x2")
  TEST("cvt.rna.tf32.f32 %0, %1; and.b32 %0, %0, 0xffffe000", nan32)
  MAGNITUDES("min") MAGNITUDES("max")
}
