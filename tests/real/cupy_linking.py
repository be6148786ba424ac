"""A CuPy kernel that is compiled with -dc, linked with the device runtime, and synchronises its grid."""

import cupy
import numpy as np
from comparison import finish, same

SOURCE = r"""
extern "C" __global__ void mirror(int* table, int rows) {
  int width = gridDim.x * blockDim.x, column = blockIdx.x * blockDim.x + threadIdx.x;
  for (int row = 1; row < rows; row++) {
    table[row * width + column] = table[row * width - 1 - column] * 3 + column;
    cudaCGSynchronize(cudaCGGetIntrinsicHandle(cudaCGScopeGrid), 0);
  }
}
"""

want = np.zeros((8, 256), np.int32)
table = cupy.asarray(want)
cupy.RawKernel(SOURCE, "mirror", ("-dc",), enable_cooperative_groups=True)((4,), (64,), (table, np.int32(8)))
for row in range(1, 8):
    want[row] = want[row - 1, ::-1] * 3 + np.arange(256)
same("rows", table.get(), want)
finish()
