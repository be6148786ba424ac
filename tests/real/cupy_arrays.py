"""CuPy's elementwise work, reductions, sorts, scans and raw kernels, against NumPy."""

import cupy
import numpy as np
from comparison import QUICK, close, finish, same

# Several blocks of every algorithm, and a ragged end.
COUNT = 10_007
SINGLE_ULP = 2.0**-23
TRANSPOSE = """
extern "C" __global__ void transpose_tiles(const float *in, float *out, int rows, int columns) {
    __shared__ float tile[16][17];
    int x = blockIdx.x * 16, y = blockIdx.y * 16, i = threadIdx.x, j = threadIdx.y;
    if (y + j < rows && x + i < columns) tile[j][i] = in[(y + j) * columns + x + i];
    __syncthreads();
    if (x + j < columns && y + i < rows) out[(x + j) * rows + y + i] = tile[i][j];
}
"""

random = np.random.default_rng(1)
singles, others = random.uniform(-4, 4, (2, COUNT)).astype(np.float32)
doubles = random.uniform(-4, 4, COUNT)
integers = random.integers(-1000, 1000, COUNT, dtype=np.int32)
matrix = random.uniform(-4, 4, (75, 130)).astype(np.float32)
# Zeros of both signs among them, since a product must keep its sign.
halves = np.where(integers % 7 == 0, np.copysign(0, singles), singles).astype(np.float16)


def on_device(function, arrays):
    return function(cupy, *map(cupy.asarray, arrays)).get()


def exact(name, function, *arrays):
    same(name, on_device(function, arrays), function(np, *arrays))


def rounded(name, function, *arrays, bound):
    """`bound` gives the allowed error from the result in double precision."""
    want = function(np, *(array.astype(np.float64) for array in arrays))
    close(name, on_device(function, arrays), want, bound(want))


def ulps(count):
    return lambda want: count * SINGLE_ULP * np.abs(want)


def sum_error(terms, axis=None):
    """Every addition may be off by half a unit, and no term of a parallel sum goes through more than 64."""
    return lambda _: 32 * SINGLE_ULP * np.abs(terms).sum(axis, dtype=np.float64)


def check_raw_kernel():
    rows, columns = matrix.shape
    out = cupy.empty((columns, rows), np.float32)
    arguments = (cupy.asarray(matrix), out, np.int32(rows), np.int32(columns))
    cupy.RawKernel(TRANSPOSE, "transpose_tiles")((-(-columns // 16), -(-rows // 16)), (16, 16), arguments)
    same("raw kernel", out.get(), matrix.T)


exact("single arithmetic", lambda xp, a, b: (a * b + a) / b, singles, others)
exact("half product", lambda xp, a, b: a * b, halves, others.astype(np.float16))
rounded("sum", lambda xp, a: a.sum(), singles, bound=sum_error(singles))
exact("sort", lambda xp, a: xp.sort(a), singles)
exact("scan", lambda xp, a: xp.cumsum(a), integers)
check_raw_kernel()
if not QUICK:
    exact("double arithmetic", lambda xp, a: xp.sqrt(xp.abs(a)) / a, doubles)
    exact("integer division", lambda xp, a: a // 7 + a % -13, integers)
    exact("conversion", lambda xp, a: xp.rint(a * 100).astype(np.int16), singles)
    exact("broadcast and strides", lambda xp, a: xp.maximum(a[::2, 1:].T, a[::2, 0]), matrix)
    # CUDA's manual promises two units for each.
    rounded("exp", lambda xp, a: xp.exp(a), singles, bound=ulps(2))
    rounded("sin", lambda xp, a: xp.sin(a), singles, bound=ulps(2))
    exact("integer sum", lambda xp, a: a.sum(), integers)
    exact("argmax", lambda xp, a: a.argmax(), doubles)
    exact("minimum of columns", lambda xp, a: a.min(axis=0), matrix)
    rounded("sum of rows", lambda xp, a: a.sum(axis=1), matrix, bound=sum_error(matrix, 1))
    exact("stable argsort", lambda xp, a: xp.argsort(a, kind="stable"), integers)
    exact("sort of rows", lambda xp, a: xp.sort(a, axis=1), matrix)
    exact("scan of columns", lambda xp, a: xp.cumsum(a[:10_000].reshape(100, 100), axis=0), integers)
    exact("selection by a mask", lambda xp, a: a[a > 1], singles)
    exact("bincount", lambda xp, a: xp.bincount(a + 1000), integers)
finish()
