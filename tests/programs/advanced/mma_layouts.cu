// Sums that pass through arithmetic, shuffles and narrowing between products, in flows where not every warp or lane goes
// the same way. All sums are exact.
// min-arch: 80
// exact-sums: yes
#include <cstdint>
#include <cstdio>
#include <cuda_fp16.h>

constexpr int THREADS = 96, RESULTS = 20;

template <bool transposed> __device__ void load(unsigned (&r)[4], const void *row) {
  const unsigned at = __cvta_generic_to_shared(row);
  if (transposed)
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "r"(at) : "memory");
  else
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "r"(at) : "memory");
}
__device__ void mma(float *c, const unsigned *a, const unsigned *b) {
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
               : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3]) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}
__device__ void mma(int *c, const unsigned *a, const unsigned *b) {
  asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.u8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
               : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3]) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

__device__ unsigned narrowed(float x, float y) {
  const __half2 pair = __floats2half2_rn(x, y);
  return reinterpret_cast<const unsigned &>(pair);
}
__device__ unsigned narrowed(int x, int y) { return x * 0x0301 ^ y << 15; }
__device__ float small(float x) { return fminf(fmaxf(x, -7), 9); }
__device__ int small(int x) { return x >> 3 & 0x3f; }

enum Flow { Straight, SkipsProducts, PartsLanes, LeavesEarly, SumsAsB, Gathers };

template <class Sum, Flow flow> __global__ void chain(int *out, int rounds) {
  __shared__ __align__(16) __half rows[256][8];
  __shared__ Sum scales[64];
  const int thread = threadIdx.y * blockDim.x + threadIdx.x, lane = thread % 32, warp = thread / 32;
  for (int i = thread; i < 2048; i += THREADS) rows[i / 8][i % 8] = __float2half(i * i % 11 % 5 - 2);
  if (thread < 64) scales[thread] = thread % 3 - 1;
  __syncthreads();
  if (flow == LeavesEarly && warp == 1) return;

  Sum total[8], greatest[2] = {-9, -9}, weight[2] = {Sum(lane), 1};
  for (int i = 0; i < 8; i++) total[i] = lane % 5 - i;
  unsigned a[4], b[4];
  load<false>(a, rows[threadIdx.x % 32 * 2 ^ threadIdx.x / 4 % 8]);
  load<true>(b, rows[lane + 32 * warp]);
#pragma unroll 1
  for (int round = 0; round < rounds + (flow == LeavesEarly ? warp : 0); round++) {
    Sum scores[8] = {};
    mma(scores, a, b), mma(scores + 4, a, b + 2);
    if (flow == Gathers)
      for (int i = 0; i < 4; i++) {
        const unsigned char *bytes = reinterpret_cast<unsigned char *>(rows) + lane / 4 * 2 + lane % 4 * 64 + i * 256 + round * 16;
        b[i] = bytes[0] | bytes[17] << 8 | bytes[32] << 16 | bytes[49] << 24;
      }
    else
      load<true>(b, rows[(threadIdx.x % 32 * 4 ^ threadIdx.x % 8) + round * 8]);
    for (int i = 0; i < 8; i++) {
      const int row = lane / 4 + i / 2 % 2 * 8, column = i / 4 * 8 + lane % 4 * 2 + i % 2;
      scores[i] = row + warp >= column - round ? small(scores[i] * scales[row + round] + scales[column + 16]) : Sum(-3);
    }
    if (flow == PartsLanes) {
#pragma unroll 1
      for (int step = 0; step < (lane + round) % 3; step++) scores[1] = small(scores[1] + total[1]), scores[3] = small(scores[3] + total[3]);
      __syncwarp();
    }
    for (int row = 0; row < 2; row++) {
      Sum *own = scores + 2 * row, most = max(max(own[0], own[1]), max(own[4], own[5]));
      for (int mask : {2, 1}) most = max(most, __shfl_xor_sync(~0u, most, mask));
      greatest[row] = max(greatest[row], most);
      for (int i : {0, 1, 4, 5}) own[i] -= greatest[row], total[2 * row + i] = small(total[2 * row + i]) * most;
      weight[row] += own[0] + own[1] + own[4] + own[5] + __shfl_xor_sync(~0u, own[0], 4);
    }
    unsigned weights[4], values[4];
    for (int i = 0; i < 4; i++) weights[i] = narrowed(scores[2 * i], scores[2 * i + 1]);
    load<false>(values, rows[(lane * 7 + round) % 256]);
    if (flow == SumsAsB) {
      const unsigned first[2] = {weights[0], weights[2]}, second[2] = {weights[1], weights[3]};
      mma(total, values, first), mma(total + 4, values, second);
    } else if (flow != SkipsProducts || (round + warp) % 3) {
      mma(total, weights, values), mma(total + 4, weights, values + 2);
    }
    if (flow == PartsLanes && lane % 7 == round) out[thread * RESULTS + 12 + round] = total[2];
  }
  if (flow == LeavesEarly && lane % 3 == 0) return;
  for (int i = 0; i < 8; i++) out[thread * RESULTS + i] = total[i];
  for (int i = 0; i < 2; i++) out[thread * RESULTS + 8 + i] = greatest[i], out[thread * RESULTS + 10 + i] = weight[i];
}

unsigned run(void (*kernel)(int *, int), dim3 block, int rounds) {
  int *out, values[THREADS * RESULTS];
  cudaMalloc(&out, sizeof values);
  cudaMemset(out, 0, sizeof values);
  kernel<<<1, block>>>(out, rounds);
  unsigned hash = cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost) | cudaGetLastError();
  for (int value : values) hash = hash * 16777619 ^ value;
  cudaFree(out);
  return hash;
}

template <class Sum, Flow flow> void show(const char *name) {
  printf("%s %d:", name, flow);
  for (int rounds : {0, 5})
    printf(" %08x %08x", run(chain<Sum, flow>, THREADS, rounds), run(chain<Sum, flow>, dim3(12, 8), rounds));
  printf("\n");
}

int main() {
  show<int, Straight>("bytes"), show<int, SkipsProducts>("bytes"), show<int, PartsLanes>("bytes");
  show<int, LeavesEarly>("bytes"), show<int, SumsAsB>("bytes"), show<int, Gathers>("bytes");
  show<float, Straight>("halves"), show<float, SkipsProducts>("halves"), show<float, SumsAsB>("halves");
}
