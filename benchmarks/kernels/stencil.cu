// One step of a seven-point stencil on a cube; each thread walks a column.
extern "C" __global__ void stencil(float* __restrict__ out, const float* __restrict__ in, int n, float rate) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
    int plane = n * n, at = plane + y * n + x;
    float below = in[at - plane], here = in[at];
    ROLLED for (int z = 1; z < n - 1; z++, at += plane) {
        float above = in[at + plane];
        out[at] = here + rate * (in[at - 1] + in[at + 1] + in[at - n] + in[at + n] + below + above - 6 * here);
        below = here;
        here = above;
    }
}
