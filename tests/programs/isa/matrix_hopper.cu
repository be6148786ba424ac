// The warp-wide matrix instructions that sm_90 added: stmatrix and the larger products of doubles.
// min-arch: 90
// nvcc: --extended-lambda
#include "matrix.cuh"

int main() {
  MMA_F64("m16n8k4", 4, 2, 1)
  MMA_F64("m16n8k8", 4, 4, 2)
  MMA_F64("m16n8k16", 4, 8, 4)
  MOVE("stmatrix.sync.aligned.m8n8.x1.shared.b16", ROW ", " A1)
  MOVE("stmatrix.sync.aligned.m8n8.x2.shared.b16", ROW ", " A2)
  MOVE("stmatrix.sync.aligned.m8n8.x4.shared.b16", ROW ", " A4)
  MOVE("stmatrix.sync.aligned.m8n8.x1.trans.shared.b16", ROW ", " A1)
  MOVE("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16", ROW ", " A2)
  MOVE("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16", ROW ", " A4)
}
