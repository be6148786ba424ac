// The kernels that qualify a compiler, and those of `redden doctor --self-test`. cases.rs computes the same answers on the host.
// Each runs as 2 blocks of 64 threads, reads 128 words and writes 128, which start as zero.
// To remake kernels.sass, and debug.sass with -G added:
//   nvcc -arch=sm_89 -cubin kernels.cu && nvdisasm kernels.cubin | sed -E 's/[[:space:]]+/ /g; /^ ?(\/\/.*)?$/d' |
//     awk '$1 == ".section" { skip = $2 ~ /debug|tkinfo/ } !skip' > kernels.sass

#define KERNEL(name) extern "C" __global__ void name(const unsigned* in, unsigned* out)
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

#ifdef __CUDACC_DEBUG__
// Otherwise nvcc copies blocks until the loop has one entry.
KERNEL(two_entries) {
  unsigned word = in[THREAD], rounds = (word >> 29) + 1;
  switch (word >> 4 & 3) {
    case 0: do { word = word * 5 + in[word >> 25];
    case 1:      word ^= in[word >> 25] << 3;
    default:     word = (word >> 1) - in[word >> 25];
            } while (--rounds);
  }
  out[THREAD] = word;
}
#else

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

// Each kernel from here on stands for a fault of some LLVM. docs/compilers.md lists them.

KERNEL(flushing) {
  float tiny = __uint_as_float(in[THREAD] >> 8), sum;
  asm("add.ftz.f32 %0, %1, %1;" : "=f"(sum) : "f"(tiny));
  out[THREAD] = __float_as_uint(sum);
}

KERNEL(flushed_test) {
  asm("{ .reg .pred p; setp.eq.ftz.f32 p, %1, 0f00000000; selp.u32 %0, 5, 9, p; }"
      : "=r"(out[THREAD]) : "f"(__uint_as_float(in[THREAD] >> 8)));
}

// Half of the values are NaNs.
KERNEL(ordered_vote) {
  float value = __uint_as_float(in[THREAD] | 0x3fc00000), other = fraction(in[THREAD ^ 1]);
  out[THREAD] = __ballot_sync(~0u, value < other || value > other);
}

// The load is needed only after the loop, beyond a barrier.
KERNEL(sinking) {
  __shared__ unsigned words[64];
  unsigned loaded, rounds = (in[0] >> 30) + 1;
  words[threadIdx.x] = in[THREAD];
#pragma unroll 1
  do {
    __syncthreads();
    loaded = words[63 - threadIdx.x];
    __syncthreads();
  } while (--rounds);
  words[threadIdx.x] = 0;
  out[THREAD] = loaded;
}

// Only the way round the loop leaves stores for its barrier to wait for.
KERNEL(loop_barrier) {
  __shared__ unsigned cells[2][64];
  unsigned rounds = (in[0] >> 30) + 2;
  cells[0][threadIdx.x] = in[THREAD];
  __syncthreads();
#pragma unroll 1
  for (unsigned round = 0; round < rounds; round++) {
    __syncthreads();
    cells[~round & 1][threadIdx.x] = cells[round & 1][63 - threadIdx.x] + round;
  }
  out[THREAD] = cells[rounds & 1][threadIdx.x];
}

KERNEL(narrowing) {
  unsigned short half;
  float zero = __uint_as_float(in[THREAD] & 0x80000000);
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(zero * fraction(in[THREAD ^ 1])));
  out[THREAD] = half;
}

// +0 - +0 is +0, in each precision.
KERNEL(zero_minus) {
  unsigned zero = out[THREAD], widened;
  float single = __fmul_rn(__fsub_rn(0, __uint_as_float(zero)), 3);
  double wide = __dmul_rn(__dsub_rn(0, __hiloint2double(zero, zero)), 3);
  asm("{ .reg .b16 h, z; cvt.u16.u32 h, %1; mov.b16 z, 0; sub.rn.f16 h, z, h; cvt.f32.f16 %0, h; }" : "=r"(widened) : "r"(zero));
  out[THREAD] = in[THREAD] ^ __float_as_uint(single) ^ widened >> 1 ^ unsigned(__double2hiint(wide)) >> 2;
}

KERNEL(half_pair) {
  asm("{ .reg .b16 low, high; mov.b16 low, 0x8000; cvt.rn.f16.f32 high, %1; mov.b32 %0, {low, high}; }"
      : "=r"(out[THREAD]) : "f"(fraction(in[THREAD] & 0xffc00000)));
}

KERNEL(sign_permute) { asm("prmt.b32 %0, %1, %1, 0x9630;" : "=r"(out[THREAD]) : "r"(in[THREAD])); }

// The same bytes, from a sign extension and masks.
KERNEL(sign_bytes) {
  unsigned word = in[THREAD], extended;
  asm("prmt.b32 %0, %1, 0, 0x9991;" : "=r"(extended) : "r"(word));
  out[THREAD] = extended & 0xff000000 | word & 0x00ff00ff | word >> 16 & 0xff00;
}

KERNEL(whole_field) {
  unsigned unused = 32 - ((in[THREAD ^ 1] >> 31) + 31);
  out[THREAD] = __funnelshift_r(__funnelshift_l(0, in[THREAD], unused), 0, unused);
}

// The generic pointer lies just below shared memory, and its offset brings it back.
KERNEL(flat_offset) {
  __shared__ unsigned words[64];
  words[threadIdx.x] = in[THREAD];
  __syncthreads();
  const unsigned* before = (in[THREAD] & 1 ? words : in) + (int)(threadIdx.x - 8);
  asm("" : "+l"(before));
  out[THREAD] = before[8];
}

KERNEL(atomic_arms) {
  unsigned amount = in[1];
  if (in[THREAD] >> 31) {
#pragma unroll 1
    for (unsigned i = 0; i <= in[0] >> 30; i++) amount = amount * 3 + in[i];
  }
  asm volatile("red.global.xor.b32 [%0], %1;" ::"l"(out), "r"(amount));
}

KERNEL(row_shuffle) {
  unsigned word = in[THREAD], other = __shfl_xor_sync(~0u, word, 16);
  if (threadIdx.x % 32 < 16) {
    for (unsigned i = word >> 30; i < 4; i++) atomicAdd(out + THREAD, other);
  }
}

KERNEL(after_trap) {
  unsigned word = in[THREAD];
#pragma unroll 1
  for (unsigned i = word >> 30; i < 4; i++) {
    if (word == i) __trap();
    word = word * 5 + in[i];
  }
  out[THREAD] = word;
}

KERNEL(three_paths) {
  unsigned x = in[THREAD], y = in[THREAD ^ 1], z = in[THREAD ^ 2];
  unsigned long long wide = (unsigned long long)x * y;
  if (x >> 6 & 1) {
    if (x >> 13 & 1) {
      if (z >> 10 & 1) {
        wide = wide * x + x;
        goto end;
      }
      x = y;
    }
    y = wide;
  }
end:
  out[THREAD] += x + 3 * y + 7 * z + unsigned(wide >> 7);
}

// Three paths share an arm, which takes a magnitude that is also needed after it.
KERNEL(shared_arm) {
  unsigned x = in[THREAD], y = in[THREAD ^ 1];
  float value = (int)y, scaled = value;
  if (x >> 6 & 1) {
    if (x >> 13 & 1) {
      x = in[x >> 25];
      if (x >> 9 & 1) goto arm;
    } else {
#pragma unroll 1
      for (unsigned i = x >> 30; i < 4; i++) x = x * 5 + in[i];
    }
    if (y >> 10 & 1) goto end;
  }
arm:
  scaled = fabsf(value) * 3;
  atomicAdd(out + THREAD, 1);
end:
  out[THREAD] += x + __float_as_uint(scaled) + __float_as_uint(fabsf(value) * scaled);
}

KERNEL(early_exit) {
  unsigned x = in[THREAD], y = in[THREAD ^ 1], z = in[THREAD ^ 2];
  unsigned long long wide = (unsigned long long)x * y;
#pragma unroll 1
  for (unsigned i = y >> 30; i < 4; i++) {
    if (y >> 9 & 1) {
#pragma unroll 1
      for (unsigned j = x >> 30; j < 4; j++) {
        y *= 6;
        if (z >> 10 & 1) {
          y = y * 5 + x;
          goto end;
        }
      }
      if (y >> 7 & 1) out[THREAD] += y;
    }
  }
end:
  out[THREAD] += x + 3 * y + 7 * z + unsigned(wide >> 7);
}
#endif
