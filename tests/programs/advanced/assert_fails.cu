// A failed assertion: its message for each thread, the output before it, and the error that stays.
// faults: yes
#include <cassert>
#include <cstdio>
#include <unistd.h>

#line 100 "ledger.cu"
__global__ void audit(const int* balances) {
  if (threadIdx.x == 0 && threadIdx.y == 0 && blockIdx.y == 1) printf("auditing\n");
  __syncthreads();
  int account = blockIdx.y * 8 + threadIdx.y * 4 + threadIdx.x;
  assert(balances[account] % 100 >= 0);
}

int main() {
  setvbuf(stdout, nullptr, _IONBF, 0);
  dup2(1, 2);
  int balances[16] = {}, *device;
  balances[9] = balances[14] = -5;
  cudaMalloc(&device, sizeof balances);
  cudaMemcpy(device, balances, sizeof balances, cudaMemcpyHostToDevice);
  audit<<<dim3(1, 2), dim3(4, 2)>>>(device);
  printf("synchronise: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  printf("allocate: %s\n", cudaGetErrorName(cudaMalloc(&device, 4)));
}
