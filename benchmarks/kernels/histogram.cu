// Counts of byte values, gathered in shared memory by blocks of 256 threads.
extern "C" __global__ void __launch_bounds__(256) histogram(unsigned* counts, const unsigned* words, int n) {
    __shared__ unsigned local[256];
    local[threadIdx.x] = 0;
    __syncthreads();
    ROLLED for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) {
        unsigned word = words[i];
        UNROLLED for (int shift = 0; shift < 32; shift += 8) atomicAdd(&local[word >> shift & 255], 1u);
    }
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], local[threadIdx.x]);
}
