// The matrix products that sm_80 added: wider shapes, bfloat16, tf32 and double.
// min-arch: 80
// nvcc: --extended-lambda
// exact-sums: yes
#include "matrix.cuh"

int main() {
  MMA("m16n8k16", "f16.f16.f16.f16", 2, 4, 2, F16, F16, F16)
  MMA("m16n8k16", "f32.f16.f16.f32", 4, 4, 2, F16, F16, F32)
  MMA("m16n8k8", "f32.bf16.bf16.f32", 4, 2, 1, BF16, BF16, F32)
  MMA("m16n8k16", "f32.bf16.bf16.f32", 4, 4, 2, BF16, BF16, F32)
  MMA("m16n8k4", "f32.tf32.tf32.f32", 4, 2, 1, F32, F32, F32)
  MMA("m16n8k8", "f32.tf32.tf32.f32", 4, 4, 2, F32, F32, F32)
  MMA_F64("m8n8k4", 2, 1, 1)
  MMA_INTEGER("m16n8k16", "8", 4, 2, 1)
  MMA_INTEGER("m16n8k32", "8", 4, 4, 2)
}
