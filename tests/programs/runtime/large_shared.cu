// Blocks with 96 KiB of shared memory, which is more than a Radeon has: across the whole range, by every kind of access.
#include <cstdio>
#include <vector>

constexpr int BYTES = 96 << 10, WORDS = BYTES / 4;

__device__ unsigned block_number() { return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }

__global__ void reverse(unsigned* out) {
  __shared__ unsigned fixed[100];
  extern __shared__ uint4 wide[];
  unsigned* words = (unsigned*)wide;
  if (threadIdx.x < 100) fixed[threadIdx.x] = 7 * threadIdx.x;
  for (unsigned i = threadIdx.x; i < WORDS / 4; i += blockDim.x) wide[i] = {i, 3 * i, i ^ block_number(), ~i};
  __syncthreads();
  for (int i = threadIdx.x; i < WORDS; i += 5 * blockDim.x) atomicAdd(&words[WORDS - 1 - i / 3 * 3], i);
  __syncthreads();
  unsigned sum = fixed[99 - threadIdx.x % 100], size;
  for (int i = threadIdx.x; i < WORDS; i += blockDim.x) sum = sum * 31 + words[WORDS - 1 - i] + ((unsigned char*)wide)[4 * i + 1];
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(size));
  atomicAdd(out + block_number(), sum + size);
}

__noinline__ __device__ void bump(float* anywhere, int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) atomicAdd(anywhere + i, 1.5f + anywhere[i]);
}

// The pointer is to shared memory in some blocks, and to global memory in others.
__global__ void through_generic(unsigned* out, float* spare) {
  extern __shared__ float floats[];
  float* data = blockIdx.x == 1 ? spare : floats;
  for (int i = threadIdx.x; i < WORDS; i += blockDim.x) data[i] = i % 1000;
  __syncthreads();
  bump(data, WORDS);
  __syncthreads();
  unsigned sum = 0;
  for (int i = threadIdx.x; i < WORDS; i += blockDim.x) sum = sum * 31 + unsigned(2 * data[WORDS - 1 - i]);
  atomicAdd(out + blockIdx.x, sum);
}

// More blocks than can have their overflow at once.
__global__ void many(unsigned* out) {
  extern __shared__ unsigned far[];
  far[WORDS - 1 - threadIdx.x] = block_number() * (threadIdx.x + 1);
  __syncthreads();
  if (threadIdx.x == 0) out[block_number()] = far[WORDS - 32] + gridDim.x + 100 * gridDim.y + 10000 * gridDim.z;
}

static void report(const char* name, unsigned* out, int count) {
  std::vector<unsigned> got(count);
  cudaError_t status = cudaMemcpy(got.data(), out, 4 * count, cudaMemcpyDeviceToHost);
  unsigned digest = 0;
  for (unsigned word : got) digest = digest * 1000003 + word;
  printf("%s: %s, first %08x, digest %08x\n", name, cudaGetErrorName(status ? status : cudaGetLastError()), got[0], digest);
  cudaMemset(out, 0, 4 * count);
}

int main() {
  unsigned* out;
  float* spare;
  cudaMalloc(&out, 4 * 4096), cudaMemset(out, 0, 4 * 4096), cudaMalloc(&spare, BYTES);
  for (auto kernel : {(void*)reverse, (void*)through_generic, (void*)many})
    printf("%s\n", cudaGetErrorName(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, BYTES)));
  int blocks = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, 128, BYTES);
  printf("it fits: %d\n", blocks > 0);
  reverse<<<dim3(2, 2), 128, BYTES>>>(out);
  report("reverse", out, 4);
  through_generic<<<3, 96, BYTES>>>(out, spare);
  report("generic", out, 3);
  many<<<dim3(37, 29, 2), 32, BYTES>>>(out);
  report("many", out, 37 * 29 * 2);
  many<<<1500, 32, BYTES>>>(out);
  report("a row", out, 1500);
}
