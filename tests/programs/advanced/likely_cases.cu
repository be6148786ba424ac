// Code that has a cheap translation in the usual case, in both the usual and the other: warps whose lanes agree on their
// row or do not, searches that end soon or must wait for a neighbour, division by warpSize, small tables, and pointers
// that start outside their array.
#include <cstdint>
#include <cstdio>
#include <vector>

__device__ unsigned mix(unsigned x) { return (x ^ x >> 13) * 2654435761u + 7; }
__device__ int inBlock() { return threadIdx.y * blockDim.x + threadIdx.x; }
__device__ int inGrid() { return blockIdx.x * blockDim.x * blockDim.y + inBlock(); }

// Both arms shuffle alike, so lanes that part meet across them.
__device__ unsigned eitherArm(bool first) {
  unsigned x = mix(inGrid());
  if (first) {
    x += __shfl_xor_sync(~0u, x * 3, 16);
    return x ^ __shfl_sync(~0u, x, 5);
  }
  x ^= __shfl_xor_sync(~0u, x + 9, 16) >> 1;
  return x * 5 + __shfl_sync(~0u, ~x, 5);
}
__global__ void byRow(unsigned *out) {
  __shared__ unsigned seen[128];
  seen[inBlock()] = eitherArm(threadIdx.y & 1);
  __syncthreads();
  out[inGrid()] = seen[inBlock() ^ 37];
}
__global__ void byWarpNumber(unsigned *out, int shift) { out[inGrid()] = eitherArm((inGrid() + shift) / warpSize % 2); }
__global__ void byBound(unsigned *out, int n) { out[inGrid()] = eitherArm(inGrid() < n); }

// Three locks for a whole warp, so most lanes go round them many times.
__global__ void anyFreeLock(unsigned *out, int *locks) {
  int at = threadIdx.x % 3;
  while (atomicCAS(&locks[at], 0, 1) != 0) at = (at + 1) % 3;
  __threadfence();
  ((volatile int *)locks)[3 + at] = ((volatile int *)locks)[3 + at] + 1;
  __threadfence();
  atomicExch(&locks[at], 0);
  __syncthreads();
  out[threadIdx.x] = ((volatile int *)locks)[3] + ((volatile int *)locks)[4] + ((volatile int *)locks)[5];
}

__global__ void barriersAfterMasks(unsigned *out) {
  unsigned x = mix(threadIdx.x), odd = __ballot_sync(~0u, x & 1);
  if (x & 1) x += __shfl_sync(odd, x, __ffs(odd) - 1);
  else x ^= __shfl_sync(~odd, x, 31 - __clz(~odd));
  x += __shfl_xor_sync(~0u, x, 3);
  unsigned limit = 0;
  while (__syncthreads_count(x >> 24 > limit) > 40) limit += 17;
  out[threadIdx.x] = x + limit;
}

// Only one lane needs the last shuffle's result, but it needs another lane to give it.
__global__ void sumForOneLane(unsigned *out) {
  unsigned x = mix(threadIdx.x);
  for (int distance = 1; distance < 32; distance *= 2) x += __shfl_xor_sync(~0u, x, distance);
  unsigned last = __shfl_sync(~0u, x * threadIdx.x, 31);
  if (threadIdx.x % 32 == 0) out[threadIdx.x] = last;
  x = mix(x + threadIdx.x);
  x += __shfl_xor_sync(~0u, x, 16);
  if (threadIdx.x % 32 == 1) out[threadIdx.x] = x;
}

__global__ void divisions(unsigned *out) {
  unsigned x = threadIdx.x < 64 ? threadIdx.x - 33 : threadIdx.x < 96 ? 0x7fffff90u + threadIdx.x * 2 : mix(mix(threadIdx.x));
  out[threadIdx.x] = mix(mix(mix(x / warpSize) + x % warpSize) + int(x) / warpSize) + int(x) % warpSize;
}

__global__ void tables(unsigned *out) {
  const int dx[8] = {2, 1, -1, -2, -2, -1, 1, 2}, costs[6] = {100, 900, 3, 512, 77, 1000};
  unsigned x = threadIdx.x;
#pragma unroll 1
  for (int step : dx) x = mix(x + step);
  out[threadIdx.x] = x + dx[x % 8] * costs[x % 6];
}

// `before` is element -5 of an array.
__device__ __noinline__ unsigned walk(unsigned *before, int n) {
  unsigned x = before[7] + before[5];
  for (unsigned *p = before + 5; p < before + 5 + n; p++) x = *p = mix(*p + x);
  return x + before[6];
}
__global__ void pointers(unsigned *out, int n) {
  __shared__ unsigned shared[32][8];
  unsigned own[8], *places[3] = {shared[threadIdx.x], own, out + 32 + 8 * threadIdx.x}, *array = places[threadIdx.x % 3];
  for (int i = 0; i < 8; i++) array[i] = threadIdx.x + i;
  out[threadIdx.x] = walk(array - 5, n - threadIdx.x % 2);
}

int main() {
  const int N = 512;
  unsigned *out;
  int *locks;
  cudaMalloc(&out, N * sizeof *out), cudaMemset(out, 0, N * sizeof *out);
  cudaMalloc(&locks, 6 * sizeof *locks), cudaMemset(locks, 0, 6 * sizeof *locks);
  auto show = [&](const char *name) {
    std::vector<unsigned> v(N);
    cudaError_t status = cudaMemcpy(v.data(), out, N * sizeof *out, cudaMemcpyDeviceToHost);
    uint32_t hash = 2166136261u;
    for (unsigned x : v) hash = (hash ^ x ^ x >> 16) * 16777619u;
    printf("%s: status %d, first %u, hash %08x\n", name, status, v[0], hash);
    cudaMemset(out, 0, N * sizeof *out);
  };
  byRow<<<2, dim3(32, 4)>>>(out), show("rows of 32");
  byRow<<<2, dim3(16, 8)>>>(out), show("rows of 16");
  byRow<<<2, dim3(64, 2)>>>(out), show("rows of 64");
  byWarpNumber<<<2, 96>>>(out, 0), show("warp numbers");
  byWarpNumber<<<2, 96>>>(out, 11), show("shifted warp numbers");
  byBound<<<2, 96>>>(out, 128), show("bound between warps");
  byBound<<<2, 96>>>(out, 141), show("bound within a warp");
  anyFreeLock<<<1, 64>>>(out, locks), show("locks");
  barriersAfterMasks<<<1, 96>>>(out), show("barriers");
  sumForOneLane<<<1, 64>>>(out), show("sums for one lane");
  divisions<<<1, 256>>>(out), show("divisions");
  tables<<<1, 64>>>(out), show("tables");
  pointers<<<1, 32>>>(out, 8), show("pointers");
}
