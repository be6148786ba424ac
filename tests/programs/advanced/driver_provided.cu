// Code that leans on what the driver sets up: reserved shared memory for tiles wider than a warp, generic
// addresses of parameters and constants, the size of dynamic shared memory, a stack that grows at run time,
// and blocks that start in order.
// min-arch: 80
#include <alloca.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cstdio>

namespace cg = cooperative_groups;
constexpr int COUNT = 256;
__device__ int numbers[COUNT];

template <int Width> __global__ void wide_tiles() {
  extern __shared__ int own[];
  auto block = cg::this_thread_block();
  auto tile = cg::tiled_partition<Width>(block);
  int t = threadIdx.x;
  own[t] = t * t % 37;
  tile.sync();
  int neighbour = own[t ^ (Width - 1)];
  int total = cg::reduce(tile, neighbour, cg::plus<int>());
  numbers[t] = total * 1000 + cg::inclusive_scan(tile, t % 3) + tile.shfl(neighbour, Width - 5) + tile.any(t == 70);
}

struct Table { short entries[40]; char tag; };
__constant__ Table fixed = {{3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3}, 'c'};
__device__ __noinline__ int look_up(const Table *table, int index) { return table->entries[index % 40] * table->tag; }

__global__ void generic_tables(int first, const __grid_constant__ Table passed) {
  int t = threadIdx.x;
  numbers[t] = look_up(t % 3 ? &passed : &fixed, first + t);
}

__global__ void dynamic_size() {
  __shared__ int fixed_part[5];
  extern __shared__ int rest[];
  unsigned bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  int t = threadIdx.x, words = bytes / 4;
  if (t < 5) fixed_part[t] = -t;
  for (int i = t; i < words; i += COUNT) rest[i] = i * 7;
  __syncthreads();
  numbers[t] = rest[words - 1 - t] + fixed_part[t % 5];
}

__device__ __noinline__ int sieve(int limit) {
  char *crossed = (char *)alloca(limit + 1);
  int primes = 0;
  for (int i = 0; i <= limit; ++i) crossed[i] = 0;
  for (int i = 2; i <= limit; ++i) {
    primes += !crossed[i];
    for (int multiple = 2 * i; multiple <= limit; multiple += i) crossed[multiple] = 1;
  }
  return primes;
}
__global__ void growing_stack() { numbers[threadIdx.x] = sieve(threadIdx.x / 2) * 100 + sieve(threadIdx.x % 11); }

// Each block waits for the one before it.
__device__ volatile int finished;
__global__ void chained_blocks() {
  __shared__ int inherited;
  int b = blockIdx.x;
  if (threadIdx.x == 0) {
    while (finished != b) {}
    __threadfence();
    inherited = b ? ((volatile int *)numbers)[b - 1] : 1;
  }
  __syncthreads();
  if (threadIdx.x == 40) {
    numbers[b] = (inherited * 17 + b) % 10007;
    __threadfence();
    finished = b + 1;
  }
}

static void report(const char *name) {
  int host[COUNT];
  cudaError_t status = cudaMemcpyFromSymbol(host, numbers, sizeof host);
  long long weighted = 0;
  for (int i = 0; i < COUNT; ++i) weighted += (i + 1LL) * host[i];
  printf("%s: %s %d %d %d, weighted sum %lld\n", name, cudaGetErrorName(status), host[0], host[77], host[255], weighted);
}

int main() {
  wide_tiles<64><<<1, COUNT, COUNT * sizeof(int)>>>();
  report("tiles of 64");
  wide_tiles<128><<<1, COUNT, COUNT * sizeof(int)>>>();
  report("tiles of 128");
  Table table{{}, 'p'};
  for (int i = 0; i < 40; ++i) table.entries[i] = 50 - 3 * i;
  generic_tables<<<1, COUNT>>>(6, table);
  report("generic tables");
  dynamic_size<<<1, COUNT, 3000>>>();
  report("dynamic size");
  growing_stack<<<1, COUNT>>>();
  report("growing stack");
  chained_blocks<<<COUNT, 64>>>();
  report("chained blocks");
}
