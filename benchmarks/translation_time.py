"""Time and memory of `redden translate`, on the benchmark kernels and on generated inputs of growing size."""

import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

from common import KERNELS, OUT, artefact, build_cubin, build_native, output, print_table

REPEATS = 3
# LLVM would take minutes over more than this.
MOST_COMPILED = 20_000


@dataclass(order=True)
class Usage:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:.0f} ms, {self.megabytes:.0f} MB"


def translate(source: Path, emit: str = "code-object") -> Usage:
    """The best of a few runs: wall time, and the peak resident size of the largest process."""

    def once() -> Usage:
        command = ["redden", "translate", str(source), "--emit", emit, "-o", str(OUT / "timed")]
        start = time.perf_counter()
        _, status, resources = os.wait4(os.posix_spawnp("redden", command, os.environ), 0)
        if status:
            raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
        return Usage(time.perf_counter() - start, resources.ru_maxrss / 1024)

    return min(once() for _ in range(REPEATS))


def native_seconds(source: Path) -> float:
    start = time.perf_counter()
    build_native(source)
    return time.perf_counter() - start


def kernels() -> None:
    rows, wholes, shares, against_clang = [], [], [], []
    for source in KERNELS:
        cubin, listing = build_cubin(source), artefact(source, "sass")
        listing.write_text(output("nvdisasm", cubin))
        whole, own, from_cubin = translate(listing), translate(listing, "llvm"), translate(cubin)
        native = min(native_seconds(source) for _ in range(REPEATS))
        rows.append([source.stem, whole, own, from_cubin, f"{native * 1000:.0f} ms"])
        wholes.append(whole)
        shares.append(own.seconds / whole.seconds)
        against_clang.append(from_cubin.seconds / native)
    print_table(
        ["kernel", "listing to code object", "listing to LLVM IR", "cubin to code object", "clang"], rows
    )
    typical = Usage(median(u.seconds for u in wholes), median(u.megabytes for u in wholes))
    print(f"Median from a listing: {typical}, of which {median(shares):.0%} of the time is redden's own.")
    print(f"Cubin to code object takes {geometric_mean(against_clang):.2f} times as long as clang.\n")


def function(name: str, instructions: int) -> str:
    """A code-only listing: stretches of arithmetic, each with a load, a store and a branch around them."""
    lines = [f'.section .text.{name},"ax",@progbits', f"{name}:", "S2R R0, SR_TID.X ;", "MOV R5, 0x4 ;"]
    lines += ["IMAD.WIDE R2, R0, R5, c[0x0][0x160] ;", "LDG.E R4, [R2.64] ;"]
    for stretch in range(instructions // 10):
        join = f".L_{name}_{stretch}"
        lines += [
            f"IMAD R4, R4, {stretch * 2 + 3:#x}, R0 ;",
            "SHF.R.U32.HI R6, RZ, 0xd, R4 ;",
            "LOP3.LUT R4, R4, R6, RZ, 0x3c, !PT ;",
            f"BSSY B0, `({join}) ;",
            "ISETP.GT.AND P0, PT, R4, R0, PT ;",
            f"@P0 BRA `({join}) ;",
            f"LDG.E R6, [R2.64+{stretch * 128:#x}] ;",
            "IADD3 R4, R4, R6, R0 ;",
            "STG.E [R2.64], R4 ;",
            f"{join}:",
            "BSYNC B0 ;",
        ]
    return "\n".join([*lines, "EXIT ;", ""])


def growth(title: str, sizes: list[int], listing: Callable[[int], str]) -> None:
    rows = []
    for size in sizes:
        path = OUT / "generated.sass"
        text = listing(size)
        path.write_text(".target sm_89\n" + text)
        rows.append(
            [size, translate(path, "llvm"), translate(path) if text.count(";") < MOST_COMPILED else ""]
        )
    print_table([title, "listing to LLVM IR", "listing to code object"], rows)


def report() -> None:
    kernels()
    growth("instructions in one kernel", [1000, 10_000, 100_000], lambda size: function("_Z4longPi", size))
    growth(
        "kernels of 100 instructions",
        [50, 500, 5000],
        lambda count: "".join(function(f"_Z5k{n:04}Pi", 100) for n in range(count)),
    )
