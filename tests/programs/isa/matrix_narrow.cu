// Matrix products of 8-bit floats, 4-bit integers and single bits.
// min-arch: 89
// nvcc: --extended-lambda
// exact-sums: yes
#include "matrix.cuh"

int main() {
  MMA("m16n8k32", "f32.e4m3.e4m3.f32", 4, 4, 2, E4M3, E4M3, F32)
  MMA("m16n8k32", "f32.e5m2.e4m3.f32", 4, 4, 2, E5M2, E4M3, F32)
  MMA("m16n8k32", "f32.e4m3.e5m2.f32", 4, 4, 2, E4M3, E5M2, F32)
  MMA_INTEGER("m8n8k32", "4", 2, 1, 1)
  MMA_INTEGER("m16n8k32", "4", 4, 2, 1)
  MMA_INTEGER("m16n8k64", "4", 4, 4, 2)
  MMA("m8n8k128", "s32.b1.b1.s32.xor.popc", 2, 1, 1, BITS, BITS, BITS)
  MMA("m16n8k128", "s32.b1.b1.s32.and.popc", 4, 2, 1, BITS, BITS, BITS)
  MMA("m16n8k256", "s32.b1.b1.s32.xor.popc", 4, 4, 2, BITS, BITS, BITS)
}
