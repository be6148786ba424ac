// The matrix instructions that every supported architecture has: products, ldmatrix and movmatrix.
// nvcc: --extended-lambda
// exact-sums: yes
#include "matrix.cuh"

int main() {
  MMA("m16n8k8", "f16.f16.f16.f16", 2, 2, 1, F16, F16, F16)
  MMA("m16n8k8", "f32.f16.f16.f32", 4, 2, 1, F16, F16, F32)
  MMA_INTEGER("m8n8k16", "8", 2, 1, 1)
  MOVE("ldmatrix.sync.aligned.m8n8.x1.shared.b16", D1 ", " ROW)
  MOVE("ldmatrix.sync.aligned.m8n8.x2.shared.b16", D2 ", " ROW)
  MOVE("ldmatrix.sync.aligned.m8n8.x4.shared.b16", D4 ", " ROW)
  MOVE("ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16", D1 ", " ROW)
  MOVE("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16", D2 ", " ROW)
  MOVE("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16", D4 ", " ROW)
  MOVE("movmatrix.sync.aligned.m8n8.trans.b16", "%0, %4")
}
