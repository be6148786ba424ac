"""The emulator against scalar host code, on one core and on two."""

import json
import os

from common import HERE, artefact, output, print_table


def report() -> None:
    source = HERE / "emulator_speed.cu"
    program, stats = artefact(source, "program"), artefact(source, "json")
    output("nvcc", "-O2", "-gencode=arch=compute_89,code=sm_89", source, "-o", program)
    cores, rows = sorted(os.sched_getaffinity(0)), []
    for count in range(1, min(2, len(cores)) + 1):
        os.sched_setaffinity(0, cores[:count])
        printed = output("redden", "run", "--device", "emulator", "--stats", stats, "--", program)
        device, host = map(float, printed.split())
        rate = json.loads(stats.read_text())["wave_instructions"] / device / 1e6
        rows.append([count, f"{device / host:.2f}", f"{rate:.0f}"])
    print_table(["cores", "time against the host's loop", "million wave instructions a second"], rows)
