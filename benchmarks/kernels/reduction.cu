// One partial sum for each block: shuffles within warps, shared memory between them.
static __device__ __forceinline__ float warp_sum(float value) {
    UNROLLED for (int by = 16; by > 0; by /= 2) value += __shfl_down_sync(~0u, value, by);
    return value;
}

extern "C" __global__ void reduction(float* sums, const float* in, int n) {
    __shared__ float of_warp[32];
    float sum = 0;
    ROLLED for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += in[i];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x < 32) {
        sum = warp_sum(threadIdx.x < blockDim.x / 32 ? of_warp[threadIdx.x] : 0);
        if (threadIdx.x == 0) sums[blockIdx.x] = sum;
    }
}
