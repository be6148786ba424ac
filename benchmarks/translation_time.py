"""Time and memory of `redden translate`, on the benchmark kernels and on generated inputs of growing size."""

import contextlib
import ctypes
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

import growth_kernels
from common import HERE, KERNELS, OUT, artefact, build_cubin, build_native, output, print_table

REPEATS = 3
# LLVM would take minutes over more than this.
MOST_COMPILED = 20_000
PR_SET_CHILD_SUBREAPER = 36


@dataclass(order=True)
class Usage:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:.0f} ms, {self.megabytes:.0f} MB"


def measure(*arguments: str | Path) -> Usage:
    """The best of a few runs with an empty cache: wall time, and the peak memory of the largest process."""

    def once() -> Usage:
        command = ["redden", *map(str, arguments)]
        quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
        with tempfile.TemporaryDirectory() as cache:
            start = time.perf_counter()
            process = os.posix_spawnp(
                "redden", command, os.environ | {"REDDEN_CACHE": cache}, file_actions=quiet
            )
            _, status, resources = os.wait4(process, 0)
            seconds, kilobytes = time.perf_counter() - start, resources.ru_maxrss
        if status:
            raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
        with contextlib.suppress(ChildProcessError):
            while True:
                kilobytes = max(kilobytes, os.wait4(-1, 0)[2].ru_maxrss)
        return Usage(seconds, kilobytes / 1024)

    return min(once() for _ in range(REPEATS))


def translate(source: Path, emit: str = "code-object") -> Usage:
    return measure("translate", source, "--emit", emit, "-o", OUT / "timed")


def warm_seconds(cubin: Path) -> float:
    """What a kernel adds to a process that has translated another already."""
    fill: list[str | Path] = ["cache", "fill", "--target=gfx1100", build_cubin(HERE / "start_time.cu")]
    return measure(*fill, cubin).seconds - measure(*fill).seconds


def native_seconds(source: Path) -> float:
    start = time.perf_counter()
    build_native(source)
    return time.perf_counter() - start


def kernels() -> None:
    rows, wholes, warm, shares, against_clang = [], [], [], [], []
    for source in KERNELS:
        cubin, listing = build_cubin(source), artefact(source, "sass")
        listing.write_text(output("nvdisasm", cubin))
        whole, own, from_cubin = translate(listing), translate(listing, "llvm"), translate(cubin)
        native = min(native_seconds(source) for _ in range(REPEATS))
        warm.append(warm_seconds(cubin))
        rows.append(
            [source.stem, whole, own, from_cubin, *(f"{s * 1000:.0f} ms" for s in (warm[-1], native))]
        )
        wholes.append(whole)
        shares.append(own.seconds / whole.seconds)
        against_clang.append(from_cubin.seconds / native)
    print_table(
        ["kernel", "listing to code object", "listing to LLVM IR", "cubin to code object", "warm", "clang"],
        rows,
    )
    typical = Usage(median(u.seconds for u in wholes), median(u.megabytes for u in wholes))
    print(f"Median from a listing: {typical}, of which {median(shares):.0%} of the time is redden's own.")
    print(f"Median with the compiler running already: {median(warm) * 1000:.0f} ms.")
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


def shapes() -> None:
    rows = []
    for name, (write, size) in growth_kernels.KINDS.items():
        usages = []
        for count in (size, 10 * size):
            (OUT / "shape.cu").write_text(write(count))
            usages.append(translate(build_cubin(OUT / "shape.cu")))
        rows.append([f"{size} {name}", *usages, f"{usages[1].seconds / usages[0].seconds:.1f}"])
    print_table(["kernel", "to code object", "ten times as many", "ratio of times"], rows)


def report() -> None:
    # The compiler's process leaves its parent, and would otherwise go uncounted.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    kernels()
    shapes()
    growth("instructions in one kernel", [1000, 10_000, 100_000], lambda size: function("_Z4longPi", size))
    growth(
        "kernels of 100 instructions",
        [50, 500, 5000],
        lambda count: "".join(function(f"_Z5k{n:04}Pi", 100) for n in range(count)),
    )
