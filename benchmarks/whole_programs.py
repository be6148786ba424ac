"""Whole programs: translated from sm_89 SASS, against their source ported to HIP and built by clang -O3."""

import json
import math
import re
import shlex
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import chart
from common import HERE, artefact, llvm_tool, output, print_table

HIPCC = HERE.parent / "tools" / "hipcc"
# The vector registers of a SIMD in wave32, and the multiple of them that a wave is given.
REGISTER_FILES = {"gfx1100": (1536, 24), "gfx1201": (1536, 24), "gfx1030": (1024, 16)}
WAVE_SLOTS = 16


@dataclass
class Side:
    """One build of a program. Registers and scratch are those of its hungriest kernel."""

    target: str
    executed: int
    memory: int
    cycles: int
    vgprs: int
    scratch: int
    compile_seconds: float
    run_seconds: float
    printed: str

    @property
    def waves(self) -> int:
        """How many waves the registers leave room for on a SIMD."""
        registers, granule = REGISTER_FILES[self.target]
        return min(WAVE_SLOTS, registers // (math.ceil(self.vgprs / granule) * granule))


def timed(command: list[str | Path], folder: Path | None = None) -> tuple[float, str]:
    start = time.perf_counter()
    printed = subprocess.check_output(command, cwd=folder, text=True, errors="replace")
    return time.perf_counter() - start, printed


def directive(source: Path, key: str) -> list[str]:
    found = re.search(rf"^// {key}:(.*)$", source.read_text("utf-8-sig", errors="replace"), re.MULTILINE)
    return shlex.split(found[1]) if found else []


def measure(source: Path, program: Path, target: str, compile_kernels: list[str | Path]) -> Side:
    code_object, stats = artefact(source, "hsaco"), artefact(source, "json")
    compile_seconds, _ = timed([*compile_kernels, "-o", code_object])
    notes = output(llvm_tool("llvm-readelf"), "--notes", code_object)
    vgprs, scratch = (
        max(map(int, re.findall(rf"\.{key}: +(\d+)", notes)))
        for key in ("vgpr_count", "private_segment_fixed_size")
    )
    command: list[str | Path] = [
        "redden",
        "run",
        "--device=emulator",
        f"--target={target}",
        "--stats",
        stats,
        "--",
        program,
    ]
    # The first run fills the cache of translations.
    run_seconds, printed = min(timed([*command, *directive(source, "args")], source.parent) for _ in range(2))
    counts = json.loads(stats.read_text())
    if not counts["launches"]:
        raise OSError(
            f"{source} launched no kernel; if it needs arguments, give them in a line `// args: ...`"
        )
    executed, memory, cycles = (
        counts[key] for key in ("wave_instructions", "memory_instructions", "estimated_cycles")
    )
    return Side(target, executed, memory, cycles, vgprs, scratch, compile_seconds, run_seconds, printed)


def translated(source: Path, ptxas_opt: str, target: str) -> Side:
    program = artefact(source, "cuda-program")
    flags = ["-std=c++17", "-w", "-gencode=arch=compute_89,code=sm_89", f"-Xptxas=-O{ptxas_opt}"]
    if asked := directive(source, "nvcc"):
        print(f"{source.name}: the native build does not get {shlex.join(asked)}", file=sys.stderr)
    output("nvcc", *flags, source, *asked, "-o", program)
    return measure(source, program, target, ["redden", "translate", f"--target={target}", program])


def native(source: Path, target: str) -> Side:
    ported, program = artefact(source, "ported"), artefact(source, "hip-program")
    shutil.rmtree(ported, ignore_errors=True)
    subprocess.run(["redden", "port", source, "-o", ported], check=True, stderr=subprocess.DEVNULL)
    # Code that was written for HIP would not clamp its casts and shifts.
    build: list[str | Path] = [
        HIPCC,
        "-std=c++17",
        "-w",
        "-O3",
        "-DREDDEN_UNCLAMPED",
        f"--offload-arch={target}",
    ]
    build.append(next(ported.rglob(f"{source.stem}.hip")))
    output(*build, "-o", program)
    return measure(source, program, target, [*build, "--offload-device-only", "--no-gpu-bundle-output"])


def report(paths: list[Path], ptxas_opt: str, target: str, chart_file: Path | None) -> None:
    sources = [
        f.resolve() for path in paths for f in (sorted(path.glob("*.cu")) if path.is_dir() else [path])
    ]
    if not sources:
        raise FileNotFoundError("there is no *.cu in these folders")
    named: dict[str, Path] = {}
    for source in sources:
        if named.setdefault(source.stem, source) != source:
            raise OSError(f"{named[source.stem]} and {source} would share a row; rename one")
    pairs = {
        name: (translated(source, ptxas_opt, target), native(source, target))
        for name, source in named.items()
    }

    def ratios(field: str) -> list[float]:
        return [getattr(ours, field) / getattr(theirs, field) for ours, theirs in pairs.values()]

    rows = [
        [
            name,
            f"{ours.executed / theirs.executed:.2f} ({ours.executed} / {theirs.executed})",
            f"{ours.memory / theirs.memory:.2f}",
            f"{ours.cycles / theirs.cycles:.2f}",
            *(f"{getattr(ours, f)} / {getattr(theirs, f)}" for f in ("vgprs", "waves", "scratch")),
            f"{ours.compile_seconds / theirs.compile_seconds:.2f}",
            "same" if ours.printed == theirs.printed else "differs",
        ]
        for name, (ours, theirs) in pairs.items()
    ]
    *means, compiling = (
        f"{geometric_mean(ratios(field)):.2f}"
        for field in ("executed", "memory", "cycles", "vgprs", "waves", "compile_seconds")
    )
    heads = [
        "executed",
        "executed memory",
        "estimated cycles",
        "VGPRs",
        "waves per SIMD",
        "scratch bytes",
        "time to compile",
    ]
    print(f"Translated / native, for {target}. {output(HIPCC, '--version').splitlines()[0]}.\n")
    print_table(["program", *heads, "output"], [*rows, ["geometric mean", *means, "", compiling, ""]])
    sides = [ours for ours, _ in pairs.values()]
    rate = sum(side.executed for side in sides) / sum(side.run_seconds for side in sides) / 1e6
    print(
        f"The emulator ran {rate:.0f} million wave instructions a second, counting the programs' host code."
    )
    if chart_file:
        executed = dict(zip(pairs, ratios("executed"), strict=True))
        chart_file.write_text(chart.bars("Executed wave instructions, translated / native", executed))
