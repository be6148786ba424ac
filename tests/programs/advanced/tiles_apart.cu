// Tiles of a warp take their own ways through loops with shuffles and votes. In some launches a tile's lanes do not share a row.
#include <cooperative_groups.h>
#include <cstdio>

constexpr int THREADS = 96;

__device__ unsigned noise(unsigned v) { return (v + 1) * 2654435761u >> 11; }

__global__ void by_masks(unsigned *out, int shift) {
  const int lane = threadIdx.x % 32, row = (threadIdx.x + shift) / 8;
  const unsigned mask = 0xffu << (lane & 24);
  unsigned v = noise(threadIdx.x);
  if (noise(row) & 1) v += __shfl_xor_sync(mask, v * 3, 1);
  else v ^= __shfl_xor_sync(mask, v + 5, 1);
  for (unsigned left = __shfl_sync(mask, v, 0, 8) % 50; left > 3; left = __shfl_sync(mask, left / 2 + lane % 2, left & 7, 8))
    v += __ballot_sync(mask, v & 4);
  if (__any_sync(mask, v % 9 == 0)) v += __shfl_down_sync(mask, v, 2, 8);
  out[threadIdx.x] = v + __shfl_xor_sync(~0u, v, 16);
}

__global__ void by_groups(unsigned *out, int rounds) {
  auto tile = cooperative_groups::tiled_partition<4>(cooperative_groups::this_thread_block());
  unsigned v = noise(threadIdx.x);
  for (int round = noise(threadIdx.x / 4) % 5; round < 4 + rounds; round++) {
    v = v * 33 + tile.shfl_up(v, 1);
    if (tile.all(v % 5)) v ^= tile.shfl(v, round % 4);
  }
  out[threadIdx.x] = v + tile.ballot(v & 1);
}

int main() {
  unsigned *out;
  cudaMallocManaged(&out, THREADS * sizeof *out);
  for (auto kernel : {by_masks, by_groups})
    for (int argument : {0, 3}) {
      kernel<<<1, THREADS>>>(out, argument);
      puts(cudaGetErrorName(cudaDeviceSynchronize()));
      for (int n = 0; n < THREADS; n++) printf("%08x%c", out[n], n % 12 == 11 ? '\n' : ' ');
    }
}
