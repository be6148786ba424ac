// Two reductions share a buffer with no barrier between the reads of the first and the writes of the second, as in
// llama.cpp's softmax. It is a race, which a GPU hides by running a block's warps side by side.
#include <cstdio>

template <class Combine> __device__ float reduce(float value, float *buffer, float neutral, Combine combine) {
    for (int step = 16; step; step /= 2) value = combine(value, __shfl_xor_sync(~0u, value, step));
    if (threadIdx.x % 32 == 0) buffer[threadIdx.x / 32] = value;
    __syncthreads();
    value = threadIdx.x % 32 < blockDim.x / 32 ? buffer[threadIdx.x % 32] : neutral;
    for (int step = 16; step; step /= 2) value = combine(value, __shfl_xor_sync(~0u, value, step));
    return value;
}

__global__ void distances(float *cells) {
    __shared__ float buffer[32];
    float &own = cells[blockIdx.x * blockDim.x + threadIdx.x], value = own;
    float greatest = reduce(value, buffer, -1e9f, [](float a, float b) { return fmaxf(a, b); });
    own = greatest + reduce(greatest - value, buffer, 0, [](float a, float b) { return a + b; });
}

int main() {
    const int blocks = 8, threads = 256;
    static float host[blocks * threads];
    for (int i = 0; i < blocks * threads; i++) host[i] = i * 37 % 101;
    float *cells;
    cudaMalloc(&cells, sizeof host);
    cudaMemcpy(cells, host, sizeof host, cudaMemcpyHostToDevice);
    distances<<<blocks, threads>>>(cells);
    cudaMemcpy(host, cells, sizeof host, cudaMemcpyDeviceToHost);
    for (int block = 0; block < blocks; block++) printf("%g %g\n", host[block * threads], host[block * threads + 255]);
}
