// SHA-256's compression of one 64-byte block in each thread. The round constants are an argument.
static __device__ __forceinline__ unsigned turn(unsigned x, int by) { return x >> by | x << (32 - by); }

extern "C" __global__ void sha256(unsigned* __restrict__ states, const unsigned* __restrict__ blocks,
                                  const unsigned* __restrict__ constants) {
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, w[16], s[8];
    unsigned* state = states + 8ull * thread;
    UNROLLED for (int i = 0; i < 16; i++) w[i] = blocks[16ull * thread + i];
    UNROLLED for (int i = 0; i < 8; i++) s[i] = state[i];
    UNROLLED for (int round = 0; round < 64; round++) {
        if (round >= 16) {
            unsigned far = w[(round + 1) % 16], near = w[(round + 14) % 16];
            w[round % 16] += (turn(far, 7) ^ turn(far, 18) ^ far >> 3) + w[(round + 9) % 16] +
                             (turn(near, 17) ^ turn(near, 19) ^ near >> 10);
        }
        unsigned first = s[7] + (turn(s[4], 6) ^ turn(s[4], 11) ^ turn(s[4], 25)) + ((s[4] & s[5]) ^ (~s[4] & s[6])) +
                         constants[round] + w[round % 16];
        unsigned second =
            (turn(s[0], 2) ^ turn(s[0], 13) ^ turn(s[0], 22)) + ((s[0] & s[1]) ^ (s[0] & s[2]) ^ (s[1] & s[2]));
        UNROLLED for (int i = 7; i > 0; i--) s[i] = s[i - 1];
        s[4] += first;
        s[0] = first + second;
    }
    UNROLLED for (int i = 0; i < 8; i++) state[i] += s[i];
}
