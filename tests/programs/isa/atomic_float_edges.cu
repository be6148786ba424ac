// Atomic sums of singles in device memory, for every pair of values about which adders disagree.
#include <cstdio>

constexpr int COUNT = 18;
__constant__ unsigned edges[COUNT] = {0, 0x80000000, 1, 0x807fffff, 0x00800000, 0x80800001, 0x0c000000, 0x8c000001, 0x0d800000,
                                      0x8d800001, 0x3f800000, 0xb3800001, 0x7f7fffff, 0x7f800000, 0xff800000, 0x7fc00001, 0xff800001, 0x7fffffff};

__global__ void fill(float *cells) {
  float *own = cells + 3 * (blockIdx.x * COUNT + threadIdx.x);
  own[0] = own[1] = __uint_as_float(edges[blockIdx.x]);
}

__global__ void add(float *cells) {
  float *own = cells + 3 * (blockIdx.x * COUNT + threadIdx.x), term = __uint_as_float(edges[threadIdx.x]);
  atomicAdd(own, term);
  own[2] = atomicAdd(own + 1, term);
}

int main() {
  unsigned cells[COUNT][COUNT][3];
  float *device;
  cudaMalloc(&device, sizeof cells);
  fill<<<COUNT, COUNT>>>(device);
  add<<<COUNT, COUNT>>>(device);
  cudaMemcpy(cells, device, sizeof cells, cudaMemcpyDeviceToHost);
  for (auto &row : cells)
    for (int part = 0; part < 3; part++)
      for (int column = 0; column < COUNT; column++) printf("%x%c", row[column][part], column + 1 < COUNT ? ' ' : '\n');
}
