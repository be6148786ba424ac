"""Triton's kernels translated from sm_89, against what Triton's own AMD back end makes of the same source."""

import json
import os
import random
import struct
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from code_quality import build_executor, resources
from common import HERE, OUT, output, print_table

sys.path.append(str(HERE.parent / "tools"))
from prebuilt import install
from prebuilt.catalogue import PACKAGES

# The length of a sum of products, and the number of keys.
DEPTH = 1024
FORMATS = {"fp16": "e", "bf16": "H", "fp32": "f", "i8": "b", "i32": "i"}
# Of the largest result. The two builds add in different orders, and round to 16 bits on the way.
TOLERANCE = 2**-7


@dataclass(frozen=True)
class Case:
    """One block of a kernel in tests/real/triton_kernels.py."""

    kernel: str
    # The element type and count of each tensor. The last is the result.
    tensors: tuple[tuple[str, int], ...]
    sizes: tuple[int, ...]
    constants: tuple[int, ...]
    warps: int

    @property
    def name(self) -> str:
        return "-".join([self.kernel, self.tensors[0][0], "x".join(map(str, self.constants))])


def matmul(element: str, m: int, n: int, k: int, warps: int) -> Case:
    result = ("i32" if element == "i8" else "fp32", m * n)
    return Case(
        "matmul", ((element, m * DEPTH), (element, n * DEPTH), result), (m, n, DEPTH), (m, n, k), warps
    )


def linear(element: str, m: int, n: int, k: int, warps: int) -> Case:
    tensors = tuple((element, count) for count in (m * DEPTH, n * DEPTH, n, m * n))
    return Case("linear", tensors, (m, n, DEPTH), (m, n, k), warps)


def attention(element: str, head: int, queries: int, keys: int, causal: bool, warps: int) -> Case:
    tensors = (*[(element, DEPTH * head)] * 3, ("fp32", queries * head))
    return Case("attention", tensors, (DEPTH,), (head, queries, keys, int(causal)), warps)


CASES = [
    matmul("fp16", 64, 64, 32, 4),
    matmul("fp16", 128, 128, 32, 4),
    matmul("bf16", 128, 64, 64, 8),
    matmul("i8", 64, 64, 64, 4),
    linear("fp16", 128, 128, 32, 8),
    linear("bf16", 64, 64, 64, 4),
    attention("fp16", 64, 64, 32, True, 4),
    attention("fp16", 64, 128, 64, False, 8),
    attention("bf16", 128, 64, 32, True, 4),
]


def noise(element: str, count: int, source: random.Random) -> bytes:
    if element in ("i8", "i32"):
        return source.randbytes(count * struct.calcsize(FORMATS[element]))
    values = [source.uniform(-1, 1) for _ in range(count)]
    if element == "bf16":
        return b"".join(struct.pack("f", value)[2:] for value in values)
    return struct.pack(f"{count}{FORMATS[element]}", *values)


def numbers(element: str, data: bytes) -> list[float]:
    if element == "bf16":
        return numbers("fp32", b"".join(b"\0\0" + data[at : at + 2] for at in range(0, len(data), 2)))
    return [value for (value,) in struct.iter_unpack(FORMATS[element], data)]


def execute(executor: Path, code_object: Path, case: Case, shared: int) -> tuple[int, int, list[float]]:
    """The executed wave instructions, the estimated cycles, and the result."""
    source, files = random.Random(1), [OUT / f"buffer-{index}" for index in range(len(case.tensors))]
    for file, tensor in zip(files, case.tensors, strict=True):
        file.write_bytes(noise(*tensor, source))
    request = {
        "code_object": str(code_object),
        "arguments": [*map(str, files), *(list(struct.pack("i", size)) for size in case.sizes)],
        "grid": [1, 1, 1],
        "block": [32 * case.warps, 1, 1],
        "dynamic_lds": shared,
    }
    counts = subprocess.check_output([executor], input=json.dumps(request), text=True)
    executed, _, cycles = map(int, counts.split())
    return executed, cycles, numbers(case.tensors[-1][0], files[-1].read_bytes())


def build(folder: Path, target: str) -> list[int]:
    """The shared memory of each case, for NVIDIA and then for AMD."""
    cases = [
        {
            "stem": str(folder / case.name),
            "kernel": case.kernel,
            "types": [f"*{element}" for element, _ in case.tensors] + ["i32"] * len(case.sizes),
            "constants": case.constants,
            "warps": case.warps,
        }
        for case in CASES
    ]
    command = [install("triton", PACKAGES["triton"]).python, HERE / "triton_builds.py"]
    env = os.environ | {"TRITON_CACHE_DIR": str(OUT / "triton"), "TRITON_DEFAULT_FP_FUSION": "1"}
    request = json.dumps({"target": target, "cases": cases})
    return list(json.loads(subprocess.check_output(command, input=request, env=env, text=True)))


def report(target: str) -> None:
    folder = OUT / target
    folder.mkdir(parents=True, exist_ok=True)
    executor, shared, rows, ratios = build_executor(), iter(build(folder, target)), [], []
    for case in CASES:
        objects = [folder / f"{case.name}.{suffix}" for suffix in ("hsaco", "triton.hsaco")]
        output(
            "redden", "translate", folder / f"{case.name}.triton.cubin", "--target", target, "-o", objects[0]
        )
        (ours, our_cycles, found), (native, native_cycles, wanted) = (
            execute(executor, side, case, next(shared)) for side in objects
        )
        bound = 0 if case.tensors[-1][0] == "i32" else TOLERANCE * max(map(abs, wanted))
        if not all(abs(x - y) <= bound for x, y in zip(found, wanted, strict=True)):
            raise OSError(f"{case.name}: the translation and the native build compute different results")
        ratios.append((ours / native, our_cycles / native_cycles))
        used = [resources(side) for side in objects]
        both = [" / ".join(str(side[name]) for side in used) for name in ("VGPRs", "scratch bytes")]
        rows.append(
            [
                case.name,
                f"{ours / native:.2f} ({ours} / {native})",
                f"{our_cycles / native_cycles:.2f}",
                *both,
            ]
        )
    print(f"Translated from sm_89 / native, for {target}.\n")
    mean = [
        "geometric mean",
        *(f"{geometric_mean(column):.2f}" for column in zip(*ratios, strict=True)),
        "",
        "",
    ]
    print_table(["kernel", "executed", "estimated cycles", "VGPRs", "scratch bytes"], [*rows, mean])
    print(f"The code objects are in {folder}")
