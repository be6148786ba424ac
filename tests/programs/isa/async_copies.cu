// cp.async of each size, whole, cut short and skipped, and the mbarrier operations of sm_80.
// min-arch: 80
#include <cstdio>

using u32 = unsigned;
using u64 = unsigned long long;
constexpr int THREADS = 96;
__device__ uint4 source[THREADS];
__device__ u32 results[THREADS];

__device__ u32 shared_address(const void *pointer) { return __cvta_generic_to_shared(pointer); }
__device__ u32 fold(uint4 v) { return v.x + 3 * v.y + 5 * v.z + 7 * v.w; }

// %0 is a thread's cell, %1 its source, %2 a number of bytes below 17 and %3 below 5, and p varies.
#define COPY(name, ptx) \
  __global__ void name() { \
    __shared__ uint4 cells[THREADS]; \
    u32 t = threadIdx.x; \
    cells[t] = {~t, ~t, ~t, ~t}; \
    asm volatile("{ .reg .pred p; setp.eq.u32 p, %3, 1; " ptx "; cp.async.commit_group; cp.async.wait_group 0; }" \
                 :: "r"(shared_address(&cells[t])), "l"(&source[t]), "r"(t % 17), "r"(t % 5) : "memory"); \
    __syncthreads(); \
    results[t] = fold(cells[(t + 33) % THREADS]); \
  }
COPY(copy4, "cp.async.ca.shared.global [%0 + 4], [%1 + 8], 4")
COPY(copy8, "cp.async.ca.shared.global.L2::128B [%0 + 8], [%1], 8")
COPY(copy16, "cp.async.cg.shared.global [%0], [%1], 16")
COPY(cut4, "cp.async.ca.shared.global [%0], [%1 + 4], 4, %3")
COPY(cut8, "cp.async.ca.shared.global [%0], [%1 + 8], 8, %3")
COPY(cut16, "cp.async.cg.shared.global [%0], [%1], 16, %2")
COPY(fixed12, "cp.async.ca.shared.global [%0], [%1], 16, 12")
COPY(ignored, "cp.async.ca.shared.global [%0], [%1], 16, p")
COPY(guarded, "@p cp.async.cg.shared.global [%0], [%1], 16")

__device__ void init(u32 barrier, u32 count) {
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], %1;" :: "r"(barrier), "r"(count) : "memory");
  __syncthreads();
}
#define ARRIVE(how, more) \
  ({ u64 state; asm volatile("mbarrier." how ".shared.b64 %0, [%1]" more ";" : "=l"(state) : "r"(barrier) : "memory"); state; })
#define TEST_WAIT(how, kind, value) \
  ({ u32 done; asm volatile("{ .reg .pred p; mbarrier.test_wait" how ".shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }" \
                            : "=r"(done) : "r"(barrier), kind(value) : "memory"); done; })
__device__ u32 pending(u64 state) {
  u32 count;
  asm("mbarrier.pending_count.b64 %0, %1;" : "=r"(count) : "l"(state));
  return count;
}

// One thread walks a barrier through two phases and notes what it sees.
__global__ void phases() {
  __shared__ u64 word;
  u32 barrier = shared_address(&word), *note = results;
  results[threadIdx.x] = 0;
  init(barrier, 6);
  if (threadIdx.x) return;
  u64 first = ARRIVE("arrive.noComplete", ", 2");
  *note++ = pending(first), *note++ = TEST_WAIT("", "l", first);
  *note++ = TEST_WAIT(".parity", "r", 0), *note++ = TEST_WAIT(".parity", "r", 1);
  *note++ = pending(ARRIVE("arrive_drop.noComplete", ", 2"));
  ARRIVE("arrive", "");
  *note++ = TEST_WAIT("", "l", first);
  u64 last = ARRIVE("arrive_drop", "");
  *note++ = TEST_WAIT("", "l", last), *note++ = TEST_WAIT(".parity", "r", 0), *note++ = TEST_WAIT(".parity", "r", 1);
  u64 second = ARRIVE("arrive.noComplete", ", 1");
  *note++ = pending(second), *note++ = TEST_WAIT("", "l", second);
  ARRIVE("arrive", ""), ARRIVE("arrive", "");
  *note++ = TEST_WAIT("", "l", second);
  asm volatile("mbarrier.inval.shared.b64 [%0];" :: "r"(barrier) : "memory");
}

// All threads pass values round a ring; a few more drop out in each round.
__global__ void rounds() {
  __shared__ u64 word;
  __shared__ u32 ring[2][THREADS];
  u32 barrier = shared_address(&word), t = threadIdx.x, value = t;
  init(barrier, THREADS);
  for (u32 round = 0, alive = THREADS; round < 6; ++round, alive -= 11) {
    ring[round & 1][t] = value;
    if (t >= alive - 11) {
      ARRIVE("arrive_drop", "");
      break;
    }
    u64 state = ARRIVE("arrive", "");
    while (!TEST_WAIT("", "l", state)) {}
    value = value * 3 + ring[round & 1][(t + 40) % alive];
  }
  results[t] = value;
}

// The copies themselves arrive at the barrier: beside the thread's own arrival, or in its place.
template <bool Counted> __global__ void copies_arrive() {
  __shared__ u64 word;
  __shared__ uint4 cells[THREADS];
  u32 barrier = shared_address(&word), t = threadIdx.x;
  init(barrier, THREADS);
  asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" :: "r"(shared_address(&cells[t])), "l"(&source[t]) : "memory");
  if (Counted) {
    asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" :: "r"(barrier) : "memory");
  } else {
    asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0];" :: "r"(barrier) : "memory");
    ARRIVE("arrive", "");
  }
  while (!TEST_WAIT(".parity", "r", 0)) {}
  results[t] = fold(cells[THREADS - 1 - t]);
}

static void show(const char *name, void (*kernel)(), int listed = 2) {
  u32 got[THREADS], digest = 0;
  kernel<<<1, THREADS>>>();
  printf("%s: %s", name, cudaGetErrorName(cudaMemcpyFromSymbol(got, results, sizeof got)));
  for (u32 value : got) digest = (digest ^ digest >> 16) * 0x7feb352d + value;
  for (int i = 0; i < listed; ++i) printf(" %x", got[i]);
  printf(" all=%08x\n", digest);
}
#define SHOW(kernel, ...) show(#kernel, kernel, ##__VA_ARGS__);

int main() {
  u32 words[THREADS * 4];
  for (u32 i = 0; i < THREADS * 4; ++i) words[i] = (i + 1) * 0x9e3779b1;
  cudaMemcpyToSymbol(source, words, sizeof words);
  SHOW(copy4) SHOW(copy8) SHOW(copy16) SHOW(cut4) SHOW(cut8) SHOW(cut16) SHOW(fixed12) SHOW(ignored) SHOW(guarded)
  SHOW(phases, 12) SHOW(rounds) SHOW(copies_arrive<false>) SHOW(copies_arrive<true>)
}
