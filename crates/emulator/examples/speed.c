// A loop of dependent integer and float arithmetic, for the host and for the device.

static u32 churn(u32 state) {
    f32 level = 1.0f;
    for (u32 round = 0; round < ROUNDS; round++) {
        state = state * 1664525u + 1013904223u;
        state ^= state >> 13;
        level = level * 0.75f + (f32)(state & 1023);
        state += (i32)level;
    }
    return state;
}

#ifdef __AMDGPU__
KERNEL arithmetic(GLOBAL u32 *out) { out[GROUP * 256 + THREAD] = churn(GROUP * 256 + THREAD); }
#else
#include <stdio.h>
#include <time.h>

// Prints the nanoseconds taken, and the sum of the results.
int main(void) {
    struct timespec start, end;
    volatile u32 sum = 0;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (u32 thread = 0; thread < TOTAL; thread++) sum += churn(thread);
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%ld %u", (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec, sum);
}
#endif
