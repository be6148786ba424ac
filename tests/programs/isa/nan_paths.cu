// min-arch: 80
// The bits of a NaN that arithmetic made, seen by every way that a program has of seeing them.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include <cstdio>

using Bits = unsigned long long;
struct Inputs {
  float zero, infinity, minus, marked, signalling;
  __half2 halves, half_edges;
  double boxed;
  int yes, rounds;
};

__device__ Bits bits(float x) { return __float_as_uint(x); }
__device__ Bits bits(double x) { return __double_as_longlong(x); }
__device__ Bits bits(__half x) { return __half_as_ushort(x); }
__device__ Bits bits(__nv_bfloat16 x) { return __bfloat16_as_ushort(x); }
__device__ Bits bits(__half2 x) { return bits(x.y) << 16 | bits(x.x); }
__device__ Bits bits(int x) { return (unsigned)x; }
__device__ __noinline__ float through_call(float x, float y) { return x * y; }

__device__ float carried(const Inputs& in) {
  float x = in.marked;
  for (int round = 0; round < in.rounds; ++round) x = round == in.yes ? x * in.minus : x;
  return x;
}
__device__ float through_shared(float x) {
  __shared__ volatile float cell;
  cell = x;
  return cell;
}
template <class T> __device__ T added(Bits* place, T first, T second) {
  *(T*)place = first, atomicAdd((T*)place, second), __threadfence();
  return __ldcv((T*)place);
}

#define MADE (in.zero * in.infinity)
#define CASES(X) \
  X(in.yes ? MADE : in.marked) X(in.yes ? in.marked : MADE) X(carried(in)) X(through_call(in.marked, in.minus)) \
  X(__shfl_sync(1, MADE, 0)) X(through_shared(in.marked + in.minus)) X(copysignf(in.minus, MADE)) X(copysignf(MADE, in.minus)) \
  X((int)signbit(MADE)) X(__float_as_int(in.marked * in.minus) >> 12) X((double)MADE) X((double)in.marked) X((float)in.boxed) \
  X(fmaxf(in.marked, in.signalling)) X(fminf(MADE, in.marked)) X(fmaxf(MADE, in.minus)) X(fmaf(in.marked, in.minus, in.zero)) \
  X(__fadd_rz(in.marked, in.minus)) X(__fmul_ru(in.zero, in.infinity)) X(rintf(in.marked)) X(floorf(in.signalling)) \
  X(in.marked / in.minus) X(in.infinity / in.infinity) X(1 / in.marked) X(sqrtf(in.marked)) X(__fdividef(in.zero, in.zero)) \
  X(__fsqrt_rd(in.minus)) X(__fdiv_rz(in.zero, in.zero)) X(__frcp_rn(in.signalling)) X(rsqrtf(in.minus)) X(__logf(in.minus)) \
  X(__sinf(in.infinity)) X(__expf(in.marked)) X(logf(in.minus)) X(asinf(in.minus)) X(fmodf(in.minus, in.zero)) X(tanhf(in.marked)) \
  X(__float2half(MADE)) X(__half2float(in.halves.x)) X(__float2bfloat16(in.marked)) X(__floats2half2_rn(in.marked, in.minus)) \
  X(in.halves + in.half_edges) X(in.half_edges - in.half_edges) X(__hfma2(in.halves, in.halves, in.half_edges)) \
  X(__lowhigh2highlow(in.halves * in.half_edges)) X(__hmax2(in.halves, in.halves)) X(in.halves.x * in.halves.y) \
  X(__double2half(in.boxed)) X(added(scratch, in.marked, in.minus)) X(added(scratch, in.halves, in.half_edges)) \
  X(added(scratch, in.boxed, (double)in.minus)) X((double)in.minus * in.boxed) X(fma((double)in.zero, (double)in.infinity, 1.0)) \
  X((double)in.infinity - (double)in.infinity) X((double)in.zero / (double)in.zero) X(sqrt((double)in.minus)) X(in.boxed / in.minus) \
  X(in.minus / in.boxed) X(sqrt(in.boxed)) X(1 / in.boxed) X(rint(in.boxed)) X(log((double)in.minus))

__global__ void nans(Inputs in, Bits* out, Bits* scratch) {
#define STORE(value) *out++ = bits(value);
  CASES(STORE)
}

template <class Sum> __global__ void product(Inputs in, Sum* out) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, __half, row_major> a;
  fragment<matrix_b, 16, 16, 16, __half, col_major> b;
  fragment<accumulator, 16, 16, 16, Sum> sums;
  fill_fragment(a, in.half_edges.x), fill_fragment(b, in.half_edges.y), fill_fragment(sums, Sum(in.minus));
  for (int round = 0; round < in.rounds; ++round) mma_sync(sums, a, b, sums);
  store_matrix_sync(out, sums, 16, mem_row_major);
}

int main() {
  Inputs in = {0, __builtin_inff(), -2, -__builtin_nanf("0x1234"), __builtin_nansf("0x5678")};
  in.halves = __half2_raw{0xfe12, 0x3c00}, in.half_edges = __half2_raw{0x7c00, 0};
  in.boxed = -__builtin_nans("0x4321087654321"), in.yes = 1, in.rounds = 3;
#define NAME(value) #value,
  const char* names[] = {CASES(NAME)};
  Bits *device, found[sizeof names / sizeof *names];
  cudaMalloc(&device, 2048);
  nans<<<1, 1>>>(in, device, device + 200);
  printf("status %d\n", (int)cudaMemcpy(found, device, sizeof found, cudaMemcpyDeviceToHost));
  for (int at = 0; at < sizeof names / sizeof *names; ++at) printf("%s: %llx\n", names[at], found[at]);
  product<<<1, 32>>>(in, (float*)device), product<<<1, 32>>>(in, (__half*)(device + 128));
  cudaMemcpy(found, device, 8, cudaMemcpyDeviceToHost), cudaMemcpy(found + 1, device + 128, 8, cudaMemcpyDeviceToHost);
  printf("matrix products: %llx %llx\n", found[0], found[1]);
}
