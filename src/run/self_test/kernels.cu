// The kernels of `redden doctor --self-test`. mod.rs computes the same answers on the host.
// Each runs as 2 blocks of 64 threads, reads 128 words and writes 128, which start as zero.
// To remake kernels.sass:
//   nvcc -arch=sm_89 -cubin kernels.cu && nvdisasm kernels.cubin | sed -E 's/[[:space:]]+/ /g; /^ ?(\/\/.*)?$/d' |
//     awk '$1 == ".section" { skip = $2 ~ /debug_frame|tkinfo/ } !skip' > kernels.sass

#define KERNEL(name) extern "C" __global__ void name(const unsigned* in, unsigned* out)
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

// In [1, 2).
__device__ float fraction(unsigned word) { return __uint_as_float(0x3f800000 | word >> 9); }

KERNEL(integers) {
  unsigned a = in[THREAD], b = in[THREAD ^ 1];
  out[THREAD] = a / (b >> 20 | 1) + __umulhi(a, b) + __popc(a) + __clz(b) + __brev(a & ~b);
}

KERNEL(floats) {
  float a = fraction(in[THREAD]), b = fraction(in[THREAD ^ 1]);
  out[THREAD] = __float_as_uint(fmaf(a / b, sqrtf(a), b));
}

KERNEL(rounding) {
  float a = fraction(in[THREAD]), b = fraction(in[THREAD ^ 1]);
  out[THREAD] = __float_as_uint(__fmul_ru(a, b)) + 3 * __float_as_uint(__fmul_rd(a, b));
}

KERNEL(doubles) {
  double result = fma((double)in[THREAD], 0.1, 1.0 / (in[THREAD ^ 1] | 1));
  out[THREAD] = __double2loint(result) ^ __double2hiint(result);
}

KERNEL(divergence) {
  unsigned steps = 0;
  for (unsigned n = in[THREAD] % 1000 + 1; n != 1; steps++) n = n & 1 ? 3 * n + 1 : n / 2;
  out[THREAD] = steps;
}

KERNEL(barriers) {
  __shared__ unsigned words[64];
  words[threadIdx.x] = in[THREAD];
  __syncthreads();
  out[THREAD] = words[63 - threadIdx.x];
}

KERNEL(warps) {
  unsigned word = in[THREAD];
  out[THREAD] = __shfl_xor_sync(~0u, word, 17) + __ballot_sync(~0u, word >> 31);
}

KERNEL(atomics) { atomicAdd(out + (in[THREAD] >> 29), in[THREAD]); }

KERNEL(stack) {
  unsigned counts[8] = {};
#pragma unroll 1
  for (int i = 0; i < 128; i++) counts[(in[i] + THREAD) >> 3 & 7]++;
  out[THREAD] = counts[THREAD & 7];
}

__constant__ unsigned primes[4] = {2, 3, 5, 7};
__device__ unsigned squares[4] = {1, 4, 9, 16};
KERNEL(variables) { out[THREAD] = primes[in[THREAD] >> 30] * 100 + squares[THREAD & 3]; }

// Every thread of a warp contends for one lock.
KERNEL(locks) {
  while (atomicCAS(out + 1, 0, 1) != 0) {}
  __threadfence();
  *(volatile unsigned*)out += in[THREAD];
  __threadfence();
  atomicExch(out + 1, 0);
}
