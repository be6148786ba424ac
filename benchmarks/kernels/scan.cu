// The inclusive prefix sums of each block's elements.
static __device__ __forceinline__ unsigned warp_scan(unsigned value) {
    UNROLLED for (unsigned by = 1; by < 32; by *= 2) {
        unsigned earlier = __shfl_up_sync(~0u, value, by);
        if (threadIdx.x % 32 >= by) value += earlier;
    }
    return value;
}

extern "C" __global__ void scan(unsigned* out, const unsigned* in, unsigned n) {
    __shared__ unsigned totals[32];
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, warp = threadIdx.x / 32;
    unsigned sum = warp_scan(i < n ? in[i] : 0);
    if (threadIdx.x % 32 == 31) totals[warp] = sum;
    __syncthreads();
    if (warp == 0) totals[threadIdx.x] = warp_scan(threadIdx.x < blockDim.x / 32 ? totals[threadIdx.x] : 0);
    __syncthreads();
    if (warp > 0) sum += totals[warp - 1];
    if (i < n) out[i] = sum;
}
