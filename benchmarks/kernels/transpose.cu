// A square matrix transposed through padded 32 x 32 tiles by blocks of 32 x 8 threads.
extern "C" __global__ void transpose(float* out, const float* in, int n) {
    __shared__ float tile[32][33];
    int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
    UNROLLED for (int i = 0; i < 32; i += 8)
        if (left + x < n && top + y + i < n) tile[y + i][x] = in[(top + y + i) * n + left + x];
    __syncthreads();
    UNROLLED for (int i = 0; i < 32; i += 8)
        if (top + x < n && left + y + i < n) out[(left + y + i) * n + top + x] = tile[x][y + i];
}
