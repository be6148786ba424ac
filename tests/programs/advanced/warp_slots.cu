// %smid and %warpid name a place that no other resident warp has, in blocks of any shape and beside another kernel.
#include <cstdio>

#define SPECIAL(name) ({ unsigned value; asm volatile("mov.u32 %0, %%" #name ";" : "=r"(value)); value; })
enum { OUT_OF_RANGE, SPLIT_BLOCK, SHARED_PLACE, WRONG_COUNT, VISITS, TALLIES };

__global__ void visit(unsigned* owners, unsigned* tallies, unsigned multiprocessors, unsigned slots) {
  __shared__ unsigned first;
  unsigned thread = threadIdx.x + blockDim.x * threadIdx.y, block = blockIdx.x + gridDim.x * blockIdx.y;
  unsigned multiprocessor = SPECIAL(smid), slot = SPECIAL(warpid);
  if (thread == 0) first = multiprocessor;
  __syncthreads();
  if (first != multiprocessor) atomicAdd(tallies + SPLIT_BLOCK, 1);
  // Most lanes leave early, and the place must stay taken.
  if (thread % 32 != 1) return;
  if (SPECIAL(nsmid) != multiprocessors || SPECIAL(nwarpid) != slots) atomicAdd(tallies + WRONG_COUNT, 1);
  if (multiprocessor >= multiprocessors || slot >= slots) return (void)atomicAdd(tallies + OUT_OF_RANGE, 1);
  unsigned *owner = owners + multiprocessor * slots + slot, name = 1 + block * 32 + thread / 32;
  bool alone = atomicExch(owner, name) == 0;
  for (unsigned round = 0; round < block % 7 * 20; ++round) __nanosleep(20), alone &= atomicAdd(owner, 0) == name;
  alone &= atomicExch(owner, 0) == name;
  atomicAdd(tallies + (alone ? VISITS : SHARED_PLACE), 1);
}

int main() {
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  unsigned multiprocessors = device.multiProcessorCount, slots = device.maxThreadsPerMultiProcessor / 32;
  unsigned *owners, *tallies, found[TALLIES];
  cudaMalloc(&owners, multiprocessors * slots * 4), cudaMemset(owners, 0, multiprocessors * slots * 4);
  cudaMalloc(&tallies, sizeof found);
  cudaStream_t streams[2];
  for (auto& stream : streams) cudaStreamCreate(&stream);
  for (dim3 block : {dim3(32), dim3(2), dim3(34, 3), dim3(640), dim3(32, 32)}) {
    cudaMemset(tallies, 0, sizeof found);
    visit<<<dim3(30, 3), block, 0, streams[0]>>>(owners, tallies, multiprocessors, slots);
    visit<<<70, 96, 0, streams[1]>>>(owners, tallies, multiprocessors, slots);
    int status = cudaMemcpy(found, tallies, sizeof found, cudaMemcpyDeviceToHost);
    printf("%ux%u: status %d, %u out of range, %u split, %u shared, %u miscounted, %u visits\n", block.x, block.y, status,
           found[OUT_OF_RANGE], found[SPLIT_BLOCK], found[SHARED_PLACE], found[WRONG_COUNT], found[VISITS]);
  }
}
