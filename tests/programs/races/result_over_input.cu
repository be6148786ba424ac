// Each block reads a whole vector and writes one element of it, as llama.cpp's fused products do when their result shares
// memory with their input. It is a race, which a GPU hides by running all the blocks at once.
#include <cstdio>
#include <vector>

__global__ void product(const float *matrix, const float *x, float *y, int columns) {
    __shared__ float sums[32];
    float sum = 0;
    for (int i = threadIdx.x; i < columns; i += blockDim.x) sum += matrix[blockIdx.x * columns + i] * x[i];
    for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    sums[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x != 0) return;
    for (int warp = 1; warp < blockDim.x / 32; warp++) sum += sums[warp];
    y[blockIdx.x] = sum;
}

// The first block waits for a store that the last makes as it ends.
__global__ void wait_for_last(volatile int *flag, int *seen) {
    if (blockIdx.x == gridDim.x - 1) *flag = 7;
    if (blockIdx.x == 0) {
        while (*flag == 0) {}
        *seen = *flag;
    }
}

// A block sees its own stores.
__global__ void reverse(int *cells, int *out) {
    int first = blockIdx.x * blockDim.x;
    cells[first + threadIdx.x] = first + threadIdx.x;
    __syncthreads();
    out[first + threadIdx.x] = cells[first + blockDim.x - 1 - threadIdx.x];
}

int main() {
    const int rows = 256, columns = 512;
    std::vector<float> weights(rows * columns), first(columns), result(rows);
    for (int i = 0; i < rows * columns; i++) weights[i] = i * 7 % 5 - 2;
    for (int i = 0; i < columns; i++) first[i] = i % 9 - 3;
    float *matrix, *x;
    cudaMalloc(&matrix, weights.size() * 4), cudaMalloc(&x, columns * 4);
    cudaMemcpy(matrix, weights.data(), weights.size() * 4, cudaMemcpyHostToDevice);
    for (int threads : {64, 256}) {
        cudaMemcpy(x, first.data(), columns * 4, cudaMemcpyHostToDevice);
        product<<<rows, threads>>>(matrix, x, x, columns);
        cudaMemcpy(result.data(), x, rows * 4, cudaMemcpyDeviceToHost);
        int early = 0;
        for (int row = 0; row < rows; row++) {
            float sum = 0;
            for (int i = 0; i < columns; i++) sum += weights[row * columns + i] * first[i];
            early += sum == result[row];
        }
        printf("%d threads: %d of %d blocks read before any wrote\n", threads, early, rows);
    }

    int *cells, *out, host[256];
    cudaMalloc(&cells, sizeof host), cudaMalloc(&out, sizeof host), cudaMemset(cells, 0, sizeof host);
    wait_for_last<<<8, 1>>>(cells, out);
    cudaMemcpy(host, out, 4, cudaMemcpyDeviceToHost);
    printf("waited for %d\n", host[0]);
    reverse<<<4, 64>>>(cells, out);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    printf("reversed %d %d %d\n", host[0], host[100], host[255]);
}
