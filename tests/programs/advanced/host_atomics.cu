// Every atomic operation on memory that the host shares, at device and system scope, before and after there is any.
#include <cstdio>
#include <cstring>

struct Cells {
  unsigned words[12];
  int extremes[2];
  unsigned long long pairs[6];
  float sum;
};

__device__ __noinline__ void widen(unsigned* anywhere, unsigned value) { atomicMax(anywhere, value); }

// Across PCIe, NVIDIA's GPUs too have system scope only for managed memory.
#define WIDEST(name, ...) (system ? name##_system(__VA_ARGS__) : name(__VA_ARGS__))

__global__ void update(Cells* cells, bool system) {
  __shared__ unsigned largest;
  unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, mixed = thread * 2654435761u, *words = cells->words;
  unsigned long long wide = mixed * 0x9e3779b97f4a7c15ull, *pairs = cells->pairs;
  largest = 0;
  __syncthreads();
  atomicMax(words + 0, mixed), WIDEST(atomicMin, words + 1, mixed | 9), atomicXor(words + 2, mixed);
  WIDEST(atomicOr, words + 3, 1u << thread % 29), atomicAnd(words + 4, ~(1u << thread % 13)), atomicSub(words + 5, thread);
  atomicAdd(words + 8, atomicInc(words + 6, 77)), atomicAdd(words + 9, WIDEST(atomicDec, words + 7, 1000));
  WIDEST(atomicMax, cells->extremes, (int)mixed), atomicMin(cells->extremes + 1, (int)mixed);
  atomicMax(pairs + 0, wide), WIDEST(atomicMin, (long long*)pairs + 1, (long long)wide), atomicXor(pairs + 2, wide);
  atomicOr(pairs + 3, 1ull << thread % 61), WIDEST(atomicAnd, pairs + 4, ~(1ull << thread % 47));
  atomicAdd(pairs + 5, atomicAdd(words + 10, 0) + wide), atomicAdd(&cells->sum, 0.5f);
  widen(thread % 2 ? &largest : words + 11, mixed);
}

void show(const char* name, Cells* device, bool system = false) {
  Cells cells;
  memset(&cells, 0x33, sizeof cells), cells.sum = 0, cells.words[6] = cells.words[7] = 5;
  cudaMemcpy(device, &cells, sizeof cells, cudaMemcpyDefault);
  update<<<3, 100>>>(device, system);
  int status = cudaDeviceSynchronize();
  cudaMemcpy(&cells, device, sizeof cells, cudaMemcpyDefault);
  printf("%s: status %d,", name, status);
  for (unsigned word : cells.words) printf(" %x", word);
  for (auto pair : cells.pairs) printf(" %llx", pair);
  printf(" %d %d %g\n", cells.extremes[0], cells.extremes[1], cells.sum);
}

int main() {
  static Cells registered;
  Cells *device, *managed, *pinned, *alias;
  cudaMalloc(&device, sizeof(Cells)), show("device", device, true);
  cudaHostRegister(&registered, sizeof registered, cudaHostRegisterMapped);
  cudaHostGetDevicePointer(&alias, &registered, 0), show("registered", alias);
  cudaMallocManaged(&managed, sizeof(Cells)), show("managed", managed, true);
  cudaMallocHost(&pinned, sizeof(Cells)), show("pinned", pinned);
  show("device again", device);
}
