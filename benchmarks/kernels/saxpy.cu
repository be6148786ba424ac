// y = a x + y over a grid-stride loop.
extern "C" __global__ void saxpy(float* y, const float* x, float a, int n) {
    ROLLED for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        y[i] = a * x[i] + y[i];
}
