"""What `redden run` adds to a program's start, with a warm cache."""

import subprocess
import time
from pathlib import Path

from common import HERE, artefact, output, print_table

ROUNDS = 100


def milliseconds(command: list[str | Path]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True)
    return (time.perf_counter() - start) * 1e3


def report() -> None:
    source = HERE / "start_time.cu"
    program = artefact(source, "program")
    output("nvcc", "-O2", "-gencode=arch=compute_89,code=sm_89", source, "-o", program)
    served: list[str | Path] = ["redden", "run", "--device", "emulator", "--", program]
    commands: dict[str, list[str | Path]] = {
        "alone, with no CUDA call": [program],
        "under redden, with no CUDA call": served,
        "under redden, to the end of its first kernel": [*served, "launch"],
    }
    # They take turns, so that a busy machine slows all alike. The first round fills the cache.
    rounds = [[milliseconds(command) for command in commands.values()] for _ in range(ROUNDS)]
    best = [min(times) for times in zip(*rounds, strict=True)]
    rows = [[name, f"{ms:.1f}", f"{ms - best[0]:.1f}"] for name, ms in zip(commands, best, strict=True)]
    print_table(["the program", "ms", "ms added"], rows)
