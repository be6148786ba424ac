"""Matrix kernels as Triton's users write them."""

import triton
import triton.language as tl


@triton.jit
def matmul(a, b, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    rows = (tl.program_id(0) * BM + tl.arange(0, BM))[:, None]
    columns = (tl.program_id(1) * BN + tl.arange(0, BN))[None, :]
    total = tl.zeros((BM, BN), c.dtype.element_ty)
    for start in range(0, K, BK):
        k = start + tl.arange(0, BK)
        x = tl.load(a + rows * K + k[None, :], mask=(rows < M) & (k[None, :] < K), other=0.0)
        y = tl.load(b + k[:, None] * N + columns, mask=(columns < N) & (k[:, None] < K), other=0.0)
        total = tl.dot(x, y, total, out_dtype=total.dtype)
    tl.store(c + rows * N + columns, total, mask=(rows < M) & (columns < N))


@triton.jit
def attention(q, k, v, out, n, D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr, CAUSAL: tl.constexpr):
    rows = (tl.program_id(0) * BM + tl.arange(0, BM))[:, None]
    d = tl.arange(0, D)[None, :]
    queries = tl.load(q + rows * D + d)
    greatest = tl.full((BM,), -float("inf"), tl.float32)
    weight = tl.zeros((BM,), tl.float32)
    total = tl.zeros((BM, D), tl.float32)
    for start in range(0, n, BN):
        keys = start + tl.arange(0, BN)
        scores = tl.dot(queries, tl.trans(tl.load(k + keys[:, None] * D + d))) * (1.44269504 / D**0.5)
        if CAUSAL:
            scores = tl.where(rows >= keys[None, :], scores, -1e6)
        raised = tl.maximum(greatest, tl.max(scores, 1))
        weights = tl.exp2(scores - raised[:, None])
        decay = tl.exp2(greatest - raised)
        weight = weight * decay + tl.sum(weights, 1)
        values = tl.load(v + keys[:, None] * D + d)
        total = tl.dot(weights.to(values.dtype), values, total * decay[:, None])
        greatest = raised
    tl.store(out + rows * D + d, total / weight[:, None])


@triton.jit
def linear(x, weights, bias, out, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """A layer with its weights by rows, and SiLU. The tiles must divide the sizes."""
    rows = (tl.program_id(0) * BM + tl.arange(0, BM))[:, None]
    columns = (tl.program_id(1) * BN + tl.arange(0, BN))[None, :]
    left = x + rows * K + tl.arange(0, BK)[None, :]
    right = weights + columns * K + tl.arange(0, BK)[:, None]
    total = tl.zeros((BM, BN), tl.float32)
    for _ in range(0, K, BK):
        total = tl.dot(tl.load(left), tl.load(right), total)
        left += BK
        right += BK
    total += tl.load(bias + columns)
    tl.store(out + rows * N + columns, total * tl.sigmoid(total))
