// fmod of doubles, which is exact, at every distance between the exponents and on significands that lead an estimate astray.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>

constexpr int COUNT = 16384;

__global__ void remainders(double *out, const double *x, const double *y) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  out[at] = fmod(x[at], y[at]);
}

uint64_t next() {
  static uint64_t state = 88172645463325252;
  state ^= state << 13, state ^= state >> 7;
  return state ^= state << 17;
}

// The high word of a significand may be least or greatest, and its low word may add nothing or nearly one.
double number(uint64_t exponent) {
  const uint64_t highs[] = {0, 1, 0xfffff, 0x80000, next(), next()}, lows[] = {0, 1, 0xffffffff, next(), next()};
  uint64_t bits = (highs[next() % 6] & 0xfffff) << 32;
  bits |= lows[next() % 5] & 0xffffffff;
  bits |= exponent << 52 | next() << 63;
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

int main() {
  double *out, *x, *y;
  for (double **array : {&out, &x, &y}) cudaMallocManaged(array, COUNT * sizeof(double));
  for (int n = 0; n < COUNT; n++) {
    const uint64_t distance = n < COUNT - 2047 ? n % 70 : COUNT - 1 - n, low = n % 5 ? next() % (2047 - distance) : 0;
    x[n] = number(low + distance);
    y[n] = number(low);
    if (y[n] == 0) y[n] = 0x3p-1074;
  }
  remainders<<<COUNT / 256, 256>>>(out, x, y);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
  int same = 0;
  for (int n = 0; n < COUNT; n++) {
    const double expected = fmod(x[n], y[n]);
    same += !memcmp(&expected, out + n, sizeof expected);
  }
  printf("%d of %d are as the host computes them\n", same, COUNT);
}
