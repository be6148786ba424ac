// C = A B for square matrices. A block of 16 x 16 threads makes a 64 x 64 tile, each thread 4 x 4 of it.
extern "C" __global__ void __launch_bounds__(256)
sgemm(float* __restrict__ c, const float* __restrict__ a, const float* __restrict__ b, int n) {
    __shared__ float a_tile[16][64], b_tile[16][64];
    int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * 64, left = blockIdx.x * 64;
    float sum[4][4] = {};
    ROLLED for (int start = 0; start < n; start += 16) {
        UNROLLED for (int i = 0; i < 4; i++) {
            a_tile[x][y + 16 * i] = a[(top + y + 16 * i) * n + start + x];
            b_tile[y][x + 16 * i] = b[(start + y) * n + left + x + 16 * i];
        }
        __syncthreads();
        UNROLLED for (int k = 0; k < 16; k++)
            UNROLLED for (int i = 0; i < 4; i++)
                UNROLLED for (int j = 0; j < 4; j++) sum[i][j] += a_tile[k][y * 4 + i] * b_tile[k][x * 4 + j];
        __syncthreads();
    }
    UNROLLED for (int i = 0; i < 4; i++)
        UNROLLED for (int j = 0; j < 4; j++) c[(top + y * 4 + i) * n + left + x * 4 + j] = sum[i][j];
}
