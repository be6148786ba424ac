// Lengths of Collatz sequences in 64-bit arithmetic: neighbouring lanes branch and finish apart.
extern "C" __global__ void collatz(unsigned* lengths, unsigned long long* peaks, unsigned limit) {
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, length = 0;
    unsigned long long value = thread + 1ull, peak = value;
    ROLLED for (; value != 1 && length < limit; length++) {
        if (value % 2 == 0) {
            value /= 2;
        } else {
            value = 3 * value + 1;
            if (value > peak) peak = value;
        }
    }
    lengths[thread] = length;
    peaks[thread] = peak;
}
