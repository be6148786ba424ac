// Plain accesses to global memory by the lanes of a converged warp, which happen in the order of the machine code.
#include <cstdio>

// Assembly keeps nvcc from merging what it takes for one thread's private accesses.
#define STORE(to, offset, value) asm volatile("st.global.u32 [%0+" #offset "], %1;" ::"l"(to), "r"(value) : "memory")
#define LOAD(from, offset) ({ unsigned value; asm volatile("ld.global.u32 %0, [%1+" #offset "];" : "=r"(value) : "l"(from) : "memory"); value; })

__global__ void pass_on(unsigned* cells, unsigned* seen, int rounds) {
  unsigned *own = cells + threadIdx.x, sum = 0;
  STORE(own, 0, threadIdx.x);
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    unsigned next = LOAD(own, 4);
    STORE(own, 0, next * 3 + round);
    sum = sum * 7 + next;
  }
  seen[threadIdx.x] = sum;
}

int main() {
  unsigned *cells, seen[32];
  cudaMalloc(&cells, 512), cudaMemset(cells, 0, 512);
  pass_on<<<1, 32>>>(cells, cells + 64, 5);
  printf("status %d:", (int)cudaMemcpy(seen, cells + 64, sizeof seen, cudaMemcpyDeviceToHost));
  for (unsigned sum : seen) printf(" %x", sum);
  printf("\n");
}
