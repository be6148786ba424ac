// Attention with a running softmax. A warp takes one query of 64 numbers, two to a lane.
extern "C" __global__ void attention(float* __restrict__ out, const float* __restrict__ queries,
                                     const float* __restrict__ keys, const float* __restrict__ values, int length) {
    int lane = threadIdx.x % 32, row = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * 64;
    float q0 = queries[row + lane], q1 = queries[row + lane + 32];
    float highest = -1e30f, total = 0, sum0 = 0, sum1 = 0;
    ROLLED for (int at = lane; at < length * 64 + lane; at += 64) {
        float score = (q0 * keys[at] + q1 * keys[at + 32]) * 0.125f;
        UNROLLED for (int bit = 16; bit > 0; bit /= 2) score += __shfl_xor_sync(~0u, score, bit);
        float next = fmaxf(highest, score), fade = expf(highest - next), weight = expf(score - next);
        total = total * fade + weight;
        sum0 = sum0 * fade + weight * values[at];
        sum1 = sum1 * fade + weight * values[at + 32];
        highest = next;
    }
    out[row + lane] = sum0 / total;
    out[row + lane + 32] = sum1 / total;
}
