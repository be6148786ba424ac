// One of each thing that the readers must carry over: variables, relocations, calls and a jump table.
#include <cstdio>

__device__ int table[4] = {1, 2, 3, 4};
__device__ int zeros[100];
__device__ int *inside = table + 2;
__managed__ int counter = 5;
__constant__ int weights[3] = {7, 8, 9};

__device__ __noinline__ int weigh(int x) { return x < 2 ? weights[x] : weigh(x - 1) * weigh(x - 2); }
__device__ int (*chosen)(int) = weigh;

__global__ __launch_bounds__(128) void busy(int *out, char tag, double scale) {
  __shared__ int tile[5];
  tile[tag] = tag;
  __syncthreads();
  switch (tag) {
  case 0: out[1] = chosen(tag); break;
  case 1: out[2] = zeros[tag]; break;
  case 2: out[3] = counter; break;
  case 3: out[5] = *inside; break;
  case 4: printf("four"); break;
  case 5: out[9] = scale * 3.123456; break;
  case 6: out[11] = tile[3]; break;
  case 7: out[19] = weights[1]; break;
  case 8: out[23] = 8; break;
  }
}

__global__ void divide(float *out, const float *in, float by, int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) out[i] = in[i] / by;
}

extern "C" __global__ void sorted(int *values, int pick) {
  int local[16];
  for (int i = 0; i < 16; i++) local[values[i] & 15] = i;
  values[0] = local[pick];
}

int main() {}
