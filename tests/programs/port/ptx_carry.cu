// Inline PTX whose carry passes between additions and subtractions, and that ends the thread.
#include "table.cuh"

__device__ u64 join(u32 low, u32 high) { return u64(high) << 32 | low; }
__device__ u64 add_then_subtract(u32 a, u32 b, u32 c) {
  u32 low, high;
  asm("{ add.cc.u32 %0, %2, %3; subc.u32 %1, %4, 5; }" : "=&r"(low), "=r"(high) : "r"(a), "r"(b), "r"(c));
  return join(low, high);
}
__device__ u64 subtract_then_add(u32 a, u32 b, u32 c) {
  u32 low, high;
  asm("{ sub.cc.u32 %0, %2, %3; addc.u32 %1, %4, 5; }" : "=&r"(low), "=r"(high) : "r"(a), "r"(b), "r"(c));
  return join(low, high);
}
__device__ u64 subtract_twice(u32 a, u32 b, u32 c) {
  u32 low, high;
  asm("{ sub.cc.u32 %0, %2, %3; subc.cc.u32 %1, %4, %2; madc.lo.u32 %1, %1, 3, 0; }" : "=&r"(low), "=&r"(high) : "r"(a), "r"(b), "r"(c));
  return join(low, high);
}
#define CHAINS(R) R(add_then_subtract(a, b, c)) R(subtract_then_add(a, b, c)) R(subtract_twice(a, b, c))
ROWS(chains, CHAINS)

__global__ void leave(int* out) {
  if (threadIdx.x % 3 == 0) asm volatile("exit;");
  atomicAdd(out, threadIdx.x);
}

int main() {
  RUN(chains)
  int* total;
  cudaMallocManaged(&total, sizeof *total);
  *total = 0;
  leave<<<1, 96>>>(total);
  cudaDeviceSynchronize();
  printf("total %d\n", *total);
}
