// Forms that everyday code seldom has: hints, mbarriers at every kind of address, and special registers in the uniform
// datapath.
// min-arch: 90
#include <cstdio>

__global__ void hints(unsigned* words, unsigned* unwanted) {
  unsigned* own = words + threadIdx.x;
  asm volatile("griddepcontrol.wait; pmevent 3; prefetch.global.L1 [%0 + 128]; prefetchu.L1 [%0];" ::"l"(own));
  asm volatile("prefetch.global.L2::evict_last [%0]; applypriority.global.L2::evict_normal [%0], 128;" ::"l"(words));
  asm volatile("discard.global.L2 [%0], 128;" ::"l"(unwanted));
  *own = threadIdx.x * 3;
  asm volatile("griddepcontrol.launch_dependents;");
}

// Two arrivals end a phase: one after the thread's copies, and one of its own.
#define PHASE(address, base)                                                                                        \
  asm volatile("{ .reg .b64 state; .reg .pred early, late;"                                                         \
               "mbarrier.init.shared.b64 [" address "], 2; mbarrier.test_wait.parity.shared.b64 early, [" address "], 0;" \
               "cp.async.mbarrier.arrive.noinc.shared.b64 [" address "]; mbarrier.arrive.shared.b64 state, [" address "];" \
               "again: mbarrier.test_wait.shared.b64 late, [" address "], state; @!late bra again;"                 \
               "mbarrier.inval.shared.b64 [" address "]; selp.b32 %0, 1, 2, early; }"                               \
               : "=r"(outcome) : "r"(base)        : "memory");                                                      \
  sum = sum * 4 + outcome

__global__ void barriers(unsigned* words, unsigned start) {
  extern __shared__ unsigned long long slots[];
  unsigned first = __cvta_generic_to_shared(slots), own = words[threadIdx.x] / 3 * 8, sum = 0, outcome;
  PHASE("%1", first + start + own);
  PHASE("%1 + 256", first + start + own);
  PHASE("%1 + 512", (first + own) ^ start);
  __syncwarp();
  if (threadIdx.x == 0) {
    PHASE("%1 + 16", first + start);
    PHASE("%1", 1032);
  }
  words[threadIdx.x] = sum;
}

__global__ void specials(unsigned* words, const unsigned* table) {
  unsigned multiprocessor, warp, shared, count;
  asm volatile("mov.u32 %0, %%smid; mov.u32 %1, %%warpid; mov.u32 %2, %%total_smem_size;" : "=r"(multiprocessor), "=r"(warp), "=r"(shared));
  asm volatile("{ .reg .pred odd; setp.ne.u32 odd, %1, 0; bar.red.popc.u32 %0, 1, 32, !odd; }" : "=r"(count) : "r"(words[threadIdx.x] & 64));
  words[threadIdx.x] = table[multiprocessor] + table[warp] + count + 100 * shared;
}

int main() {
  unsigned *words, *zeros;
  cudaMallocManaged(&words, 1024), cudaMalloc(&zeros, 4096);
  auto show = [&](const char* name) { printf("%s %s", name, cudaGetErrorName(cudaDeviceSynchronize())), printf(" %u %u %u\n", words[0], words[1], words[31]); };
  hints<<<1, 32>>>(words, zeros), show("hints");
  barriers<<<1, 32, 2048>>>(words, 0), show("barriers");
  cudaMemset(zeros, 0, 4096);
  specials<<<1, 32, 512>>>(words, zeros), show("specials");
}
