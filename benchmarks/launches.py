"""A launch of each benchmark kernel: small for the emulator, or at a realistic size for a GPU."""

import math
import random
import struct
from array import array
from dataclasses import dataclass

# Buffers repeat this many seeded values: a prime, so that no row or tile lines up with the repeat.
PERIOD = 100_003


@dataclass
class Buffer:
    """Device memory; `code` is its elements' type as the array module spells it."""

    code: str
    contents: bytes


@dataclass
class Launch:
    """An argument is a buffer or the bytes of a scalar. The first is the kernel's result."""

    grid: tuple[int, int]
    block: tuple[int, int]
    result: Buffer
    others: list[Buffer | bytes]

    def agree(self, first: bytes, second: bytes) -> bool:
        """Whether two results are the same, but for the rounding that compilers' contractions change."""
        if self.result.code == "I" or first == second:
            return first == second
        pairs = zip(array(self.result.code, first), array(self.result.code, second), strict=True)
        return all(math.isclose(a, b, rel_tol=1e-3, abs_tol=1e-3) for a, b in pairs)


def noise(code: str, count: int, below: float = 1) -> Buffer:
    seeded = random.Random(count)
    values = [seeded.random() * below for _ in range(min(count, PERIOD))]
    period = array(code, map(int, values) if code == "I" else values)
    return Buffer(code, (period * (count // PERIOD + 1))[:count].tobytes())


def floats(count: int) -> Buffer:
    return noise("f", count)


def words(count: int) -> Buffer:
    return noise("I", count, 2**32)


def integer(value: int) -> bytes:
    return struct.pack("<i", value)


def launch(kernel: str, large: bool) -> Launch:
    def size(on_emulator: int, on_gpu: int) -> int:
        return on_gpu if large else on_emulator

    def line(threads: int, result: Buffer, *others: Buffer | bytes, block: int = 256) -> Launch:
        return Launch((threads // block, 1), (block, 1), result, list(others))

    n = size(1 << 14, 1 << 25)
    match kernel:
        case "attention":
            rows, length = size(16, 1 << 14), size(64, 1024)
            inputs = [floats(rows * 64), floats(length * 64), floats(length * 64 + 1)]
            return line(rows * 32, floats(rows * 64), *inputs, integer(length))
        case "collatz":
            return line(n // 8, words(n // 8), words(n // 4), integer(1000))
        case "histogram":
            return line(n // 32, words(256), words(n), integer(n))
        case "layer_norm":
            return line(n // 32, floats(n), floats(n + 1), integer(1024))
        case "lennard_jones":
            n = size(256, 1 << 15)
            return line(
                n, noise("d", n), noise("d", 3 * n, 4), integer(n), struct.pack("<d", 6.25), block=128
            )
        case "nbody":
            n = size(256, 1 << 16)
            return line(n, floats(4 * n), floats(4 * n + 4), integer(n), struct.pack("<f", 0.01), block=128)
        case "reduction":
            return line(n // 32, floats(n // 32 // 256), floats(n), integer(n))
        case "saxpy":
            return line(n // 16, floats(n), floats(n + 1), struct.pack("<f", 1.5), integer(n))
        case "scan":
            return line(n, words(n), words(n + 1), integer(n))
        case "sgemm":
            n = size(128, 4096)
            inputs = [floats(n * n + 1), floats(n * n + 2)]
            return Launch((n // 64, n // 64), (16, 16), floats(n * n), [*inputs, integer(n)])
        case "sha256":
            return line(n // 16, words(n // 2), words(n), words(64))
        case "sort":
            return line(n // 4, words(n // 2), words(n // 2 + 1))
        case "spmv":
            rows = n // 32
            starts = Buffer("I", array("I", (16 * row + row * row % 13 for row in range(rows + 1))).tobytes())
            entries = 16 * rows + 13
            matrix = [starts, noise("I", entries, rows), floats(entries + 1)]
            return line(rows, floats(rows), *matrix, floats(rows + 1), integer(rows))
        case "stencil":
            n = size(32, 384)
            others: list[Buffer | bytes] = [floats(n**3 + 1), integer(n), struct.pack("<f", 0.1)]
            return Launch((n // 32, n // 8), (32, 8), floats(n**3), others)
        case "transpose":
            n = size(128, 6144)
            return Launch((n // 32, n // 32), (32, 8), floats(n * n), [floats(n * n + 1), integer(n)])
    raise LookupError(f"benchmarks/launches.py has no launch for {kernel}")
