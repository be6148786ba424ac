// Fields whose width is only known at run time and may be the whole word, which AMD's bit-field instructions take as 0.
#include <cstdio>
#include <initializer_list>

#define KERNEL(name, expression)                                   \
  __global__ void name(const unsigned* widths, unsigned* words) { \
    unsigned x = words[threadIdx.x], width = widths[threadIdx.x]; \
    words[threadIdx.x] = expression;                               \
  }
KERNEL(masked, x & (~0u >> (32 - width)))
KERNEL(zero_extended, x << (32 - width) >> (32 - width))
KERNEL(sign_extended, int(x << (32 - width)) >> (32 - width))
KERNEL(wrapped_mask, x & __funnelshift_r(~0u, 0, 32 - width))
KERNEL(bounded_mask, x & (~0u >> (32 - min(max(width, 1u), 32u))))
KERNEL(bounded_sign, int(x << (32 - min(max(width, 1u), 32u))) >> (32 - min(max(width, 1u), 32u)))
KERNEL(bytes_mask, x & (~0u >> (32 - 8 * (width > 16 ? 4 : width > 8 ? 2 : 1))))
KERNEL(two_parts, x << (16 - width / 2 + (16 - (width + 1) / 2)) >> (16 - width / 2 + (16 - (width + 1) / 2)))

#define RUN(name)                                                     \
  for (int i = 0; i < 32; i++) words[i] = 0xdeadbeefu * (2 * i + 1);  \
  name<<<1, 32>>>(widths, words);                                     \
  printf(#name " %s", cudaGetErrorName(cudaDeviceSynchronize()));     \
  for (int i : {0, 7, 15, 30, 31}) printf(" %08x", words[i]);         \
  printf("\n")

int main() {
  unsigned *widths, *words;
  cudaMallocManaged(&widths, 32 * sizeof(unsigned));
  cudaMallocManaged(&words, 32 * sizeof(unsigned));
  for (int i = 0; i < 32; i++) widths[i] = i + 1;
  RUN(masked);
  RUN(zero_extended);
  RUN(sign_extended);
  RUN(wrapped_mask);
  RUN(bounded_mask);
  RUN(bounded_sign);
  RUN(bytes_mask);
  RUN(two_parts);
}
