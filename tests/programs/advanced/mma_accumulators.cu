// Sums that tensor cores carry through loops: in pairs and alone, through nested loops and loops of no rounds, read or
// scaled on the way, and with factors whose shared memory changes after they were loaded. All sums are exact.
// min-arch: 80
// exact-sums: yes
#include <cstdint>
#include <cstdio>
#include <cuda_fp16.h>

__device__ void load4(unsigned (&r)[4], const void *row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "r"((unsigned)__cvta_generic_to_shared(row)) : "memory");
}
__device__ void load2(unsigned *r, const void *row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];"
               : "=r"(r[0]), "=r"(r[1]) : "r"((unsigned)__cvta_generic_to_shared(row)) : "memory");
}
__device__ void mma(float (&c)[4], const unsigned (&a)[4], const unsigned *b) {
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
               : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3]) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}
__device__ void mma(int (&c)[4], const unsigned (&a)[4], const unsigned *b) {
  asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
               : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3]) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

enum Twist { Plain, Scaled, Overwritten };

template <class Sum, Twist twist> __global__ void accumulate(int *out, int outer, int inner) {
  __shared__ __align__(16) __half rows[128][8];
  const int lane = threadIdx.x;
  for (int i = lane; i < 1024; i += 32) rows[i / 8][i % 8] = __float2half(i * i % 7 - 3);
  __syncwarp();
  Sum sums[3][4];
  for (int i = 0; i < 12; i++) sums[i / 4][i % 4] = lane * 3 - i;
#pragma unroll 1
  for (int round = 0; round < outer; round++) {
    int k = 0;
#pragma unroll 1
    do {
      unsigned a[4], b[6];
      load4(a, rows[(lane * 5 + k + round) % 128]);
      load2(b, rows[lane % 16 + 16 * k]);
      if (twist == Overwritten) {
        __syncwarp();
        for (int i = 0; i < 4; i++) rows[lane * 4 + i][k] = __float2half((lane + round + i) % 5 - 2);
        __syncwarp();
      }
      load2(b + 2, rows[lane % 16 + 16 * k + 7]);
      load2(b + 4, rows[(lane * 3 + round) % 128]);
      for (int i = 0; i < 3; i++) mma(sums[i], a, b + 2 * i);
      for (int i = 2; i >= 0; i--) mma(sums[i], a, b + 2 * ((i + 1) % 3));
      if (twist == Scaled) sums[1][2] = -sums[1][2] + sums[0][1];
    } while (++k < inner);
  }
  for (int i = 0; i < 12; i++) out[lane * 12 + i] = sums[i / 4][i % 4];
}

void run(const char *name, void (*kernel)(int *, int, int)) {
  int *out, values[384];
  cudaMalloc(&out, sizeof values);
  for (int outer : {0, 1, 3}) {
    kernel<<<1, 32>>>(out, outer, outer + 1);
    cudaError_t status = cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
    uint32_t hash = 2166136261u;
    for (uint32_t x : values) hash = (hash ^ x ^ x >> 16) * 16777619u;
    printf("%s, %d rounds: status %d, first %d, hash %08x\n", name, outer, status, values[0], hash);
  }
}

int main() {
  run("plain", accumulate<float, Plain>);
  run("scaled", accumulate<float, Scaled>);
  run("overwritten", accumulate<float, Overwritten>);
  run("integers", accumulate<int, Plain>);
}
