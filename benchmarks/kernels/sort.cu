// A bitonic sort of 512 keys in each block of 256 threads.
extern "C" __global__ void __launch_bounds__(256) sort(unsigned* out, const unsigned* in) {
    __shared__ unsigned keys[512];
    unsigned t = threadIdx.x, first = blockIdx.x * 512;
    keys[t] = in[first + t];
    keys[t + 256] = in[first + t + 256];
    ROLLED for (unsigned run = 2; run <= 512; run *= 2) {
        ROLLED for (unsigned gap = run / 2; gap > 0; gap /= 2) {
            __syncthreads();
            unsigned low = 2 * t - (t & (gap - 1)), a = keys[low], b = keys[low + gap];
            if ((a > b) == ((low & run) == 0)) {
                keys[low] = b;
                keys[low + gap] = a;
            }
        }
    }
    __syncthreads();
    out[first + t] = keys[t];
    out[first + t + 256] = keys[t + 256];
}
