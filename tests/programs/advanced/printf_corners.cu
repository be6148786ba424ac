// Device printf at its edges: its result, text in local and shared memory, null pointers, and a whole warp at once.
#include <cmath>
#include <cstdio>

#define SHOW(...) printf(" -> %d\n", printf(__VA_ARGS__))

__global__ void corners(const char* null, double infinity, char letter) {
  char local[] = {'a', 'b', letter, 0};
  __shared__ char shared[4];
  shared[0] = '%', shared[1] = letter, shared[2] = 0;
  SHOW("nothing");
  SHOW("100%% of %d and %d", 3, 4);
  SHOW("%s and %5s and %.1s", local, shared, local);
  SHOW(shared, 56);
  SHOW("[%s]", null);
  SHOW("%p %p %12p", (void*)0x1234, null, (void*)16);
  SHOW("%hx %hi %lu %li %llo %d", -1, 70000, -1L, -1L, -1LL, 7);
  SHOW("%c %lld %c %f %d", 'x', 1LL << 40, 'y', 0.5f, 7);
  SHOW("%f %e %g %5f %lf", infinity, -infinity, infinity, infinity, 1.5);
  SHOW("%#g %#.0f %A %.0e %.40f %g %g", 1.0, 2.0, 1.5, 15.0, 0.1, 1e-5, 123456789.0);
  SHOW("%-05d|%+u|% x|%.0d|%.s|", 3, 4, 5, 0, "abc");
  SHOW("[%*d]", 5, 1);
}
__global__ void together() {
  printf("%d,", threadIdx.x);
  if (threadIdx.x == 31) printf("\n");
}

int main() {
  corners<<<1, 1>>>(nullptr, INFINITY, 'd');
  cudaDeviceSynchronize();
  together<<<1, 32>>>();
  return cudaDeviceSynchronize();
}
