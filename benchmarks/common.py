"""Building the benchmark kernels, and printing results."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
KERNELS = sorted((HERE / "kernels").glob("*.cu"))
OUT = HERE.parent / "target" / "benchmarks"


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def llvm_tool(name: str) -> str:
    """The tool from the LLVM that builds the native side."""
    candidates = [os.environ.get("HIPCC_CLANG"), "clang-19"]
    for clang in filter(None, map(shutil.which, filter(None, candidates))):
        return str(Path(clang).resolve().with_name(name))
    raise FileNotFoundError("clang is not installed; run tools/setup --tests")


def artefact(source: Path, suffix: str) -> Path:
    OUT.mkdir(parents=True, exist_ok=True)
    return OUT / f"{source.stem}.{suffix}"


def build_cubin(source: Path, arch: str = "89", flags: Sequence[str] = ()) -> Path:
    cubin = artefact(source, "cubin")
    output("nvcc", "-cubin", f"-arch=sm_{arch}", "-include", HERE / "loops.h", *flags, source, "-o", cubin)
    return cubin


def build_native(source: Path, flags: Sequence[str] = ()) -> Path:
    native = artefact(source, "native.hsaco")
    device_only = ["-xhip", "--offload-device-only", "--no-gpu-bundle-output", "-nogpuinc", "-nogpulib"]
    headers = [f"-include{HERE / name}" for name in ("native.h", "loops.h")]
    output(
        llvm_tool("clang"),
        *device_only,
        "--offload-arch=gfx1100",
        "-O3",
        *headers,
        *flags,
        source,
        "-o",
        native,
    )
    return native


def print_table(heads: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    cells = [list(heads), *([str(cell) for cell in row] for row in rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) + " |")
    print()
