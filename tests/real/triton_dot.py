"""Triton's matrix products and attention, against NumPy in double precision."""

import os
import sys

import numpy as np
import triton
from comparison import QUICK, close, finish, same
from device_array import DeviceArray, open_device
from triton_kernels import attention, matmul

# Element type, tile (M, N, K), warps and pipeline stages. Each needs at most 64 KiB of shared memory.
MATMULS = [
    (np.float16, (64, 64, 32), 4, 3),
    (np.float16, (128, 64, 32), 8, 4),
    (np.float16, (32, 32, 32), 4, 1),
    (np.float16, (64, 32, 64), 2, 2),
    (np.float16, (128, 128, 32), 4, 3),
    (np.float16, (32, 128, 16), 4, 5),
    (np.int8, (64, 64, 64), 4, 3),
]
# Head size, tile (queries, keys), whether causal, warps and pipeline stages.
ATTENTIONS = [
    (64, (64, 32), True, 4, 3),
    (32, (32, 32), False, 2, 2),
    (64, (128, 64), True, 8, 2),
    (128, (64, 32), False, 4, 1),
]
QUICK_CASES = 2
# Multiples of 16, without which Triton makes no asynchronous copies, but not of the larger tiles. K is
# enough for the deepest pipeline to come round again.
M, N, K = 144, 176, 272
TOKENS = 256
SINGLE_ULP = 2.0**-23
HALF_ULP = 2.0**-10

random = np.random.default_rng(1)


def check_matmul(element, tile, warps, stages):
    name = f"matmul {element.__name__} {tile}, {warps} warps, {stages} stages"
    is_integer = element == np.int8
    scale = 127 if is_integer else 1
    a, b = (random.uniform(-scale, scale, shape).astype(element) for shape in [(M, K), (K, N)])
    c = DeviceArray(np.full((M, N), 12345, np.int32 if is_integer else np.float32))
    grid = (triton.cdiv(M, tile[0]), triton.cdiv(N, tile[1]))
    matmul[grid](DeviceArray(a), DeviceArray(b), c, M, N, K, *tile, num_warps=warps, num_stages=stages)
    a, b = a.astype(np.float64), b.astype(np.float64)
    if is_integer:
        same(name, c.get(), (a @ b).astype(np.int32))
    else:
        # The products are exact in single precision, and each of the K additions may be off by a unit.
        close(name, c.get(), a @ b, K * SINGLE_ULP * (np.abs(a) @ np.abs(b)))


def check_attention(head, tile, causal, warps, stages):
    name = f"{'causal ' * causal}attention {head} {tile}, {warps} warps, {stages} stages"
    inputs = random.uniform(-2, 2, (3, TOKENS, head)).astype(np.float16)
    out = DeviceArray(np.full((TOKENS, head), np.nan, np.float32))
    attention[(TOKENS // tile[0],)](
        *map(DeviceArray, inputs), out, TOKENS, head, *tile, causal, num_warps=warps, num_stages=stages
    )
    q, k, v = inputs.astype(np.float64)
    weights = np.exp(q @ k.T / np.sqrt(head))
    weights = np.tril(weights) if causal else weights
    weights /= weights.sum(axis=1, keepdims=True)
    # The kernel rounds its weights to half precision, which costs half a unit; all else costs far less.
    close(name, out.get(), weights @ v, HALF_ULP * (weights @ np.abs(v)))


if "--large" in sys.argv:
    # Three stages of 32 KiB wait in shared memory. Triton does not launch what the device says will not fit.
    os.environ["REDDEN_FULL_SHARED"] = "1"
    MATMULS, ATTENTIONS = [(np.float16, (128, 128, 64), 8, 4)], []
open_device()
for case in MATMULS[:QUICK_CASES] if QUICK else MATMULS:
    check_matmul(*case)
for case in ATTENTIONS[:QUICK_CASES] if QUICK else ATTENTIONS:
    check_attention(*case)
finish()
