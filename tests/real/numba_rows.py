"""A Numba kernel that synchronises its grid, against NumPy.

It starts only if lookups find all that `cuda.core` expects.
"""

import warnings

import numpy as np
from comparison import finish, same
from numba import cuda

warnings.filterwarnings("ignore", message=".*Grid size")


@cuda.jit
def rows(table):
    """Each row is made from the one before, which other blocks wrote."""
    column = cuda.grid(1)
    for row in range(1, table.shape[0]):
        table[row, column] = table[row - 1, table.shape[1] - 1 - column] * 3 + column
        cuda.cg.this_grid().sync()


want = np.zeros((8, 256), np.int32)
table = cuda.to_device(want)
rows[4, 64](table)
for row in range(1, 8):
    want[row] = want[row - 1, ::-1] * 3 + np.arange(256)
same("rows", table.copy_to_host(), want)
finish()
