// Normalises rows to mean 0 and variance 1, one warp to a row, with exact division and square root.
static __device__ __forceinline__ float warp_total(float value) {
    UNROLLED for (int bit = 16; bit > 0; bit /= 2) value += __shfl_xor_sync(~0u, value, bit);
    return value;
}

extern "C" __global__ void layer_norm(float* __restrict__ out, const float* __restrict__ in, int width) {
    int lane = threadIdx.x % 32, row = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * width;
    float sum = 0, squares = 0;
    ROLLED for (int i = lane; i < width; i += 32) sum += in[row + i];
    float mean = warp_total(sum) / width;
    ROLLED for (int i = lane; i < width; i += 32) squares += (in[row + i] - mean) * (in[row + i] - mean);
    float scale = 1 / sqrtf(warp_total(squares) / width + 1e-5f);
    ROLLED for (int i = lane; i < width; i += 32) out[row + i] = (in[row + i] - mean) * scale;
}
