"""`redden dataset score` on a built dataset: what it gives wrong answers, its time, and how that grows."""

import json
import os
import random
import re
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from itertools import cycle, islice
from pathlib import Path
from statistics import mean, median, quantiles
from typing import Any

from common import print_table

Row = dict[str, Any]

VERDICTS = ["agree", "differ", "inconclusive", "invalid"]
PARTS = ["marks", "time", "growth"]
TIMED = 200
SIZES = [1_000, 10_000]


def starting_with(instruction: str, assembly: str) -> str:
    for kernel in re.findall(r"\.amdhsa_kernel (\S+)", assembly):
        assembly = assembly.replace(f"\n{kernel}:", f"\n{kernel}:\n\t{instruction}\n", 1)
    return assembly


def amd_side(row: Row) -> str:
    return str(row["hip"] if "hip" in row else row["conversations"][1]["value"])


def write(rows: Iterable[Row], path: Path) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def report_marks(rows: list[Row], folder: Path) -> None:
    choice = random.Random(0)
    kinds = ["its own answer", "an empty kernel", "an endless loop", "another file's answer"]
    donors = [choice.choice([other for other in rows if other["path"] != row["path"]]) for row in rows]

    def answered(row: Row, donor: Row) -> Row:
        own = amd_side(row)
        wrong = [starting_with("s_endpgm", own), starting_with("s_branch -1", own), amd_side(donor)]
        return row | {"answers": [own, *wrong]}

    file, scores = write(map(answered, rows, donors), folder / "answers.jsonl"), folder / "scores.jsonl"
    command = [
        "redden",
        "dataset",
        "score",
        str(file),
        "--answers",
        "answers",
        "--no-report",
        "-o",
        str(scores),
    ]
    subprocess.run(command, check=True, capture_output=True)
    outcomes = [json.loads(line) for line in scores.read_bytes().splitlines()]
    counts = Counter((outcome["answer"], outcome["verdict"]) for outcome in outcomes)
    table = [[kind, *(counts[number, verdict] for verdict in VERDICTS)] for number, kind in enumerate(kinds)]
    print_table([f"{len(rows)} rows, given", *VERDICTS], table)
    # Two files may well hold the same kernel, so these are for a reader to judge.
    for outcome in outcomes:
        if outcome["answer"] > 0 and outcome["verdict"] == "agree":
            row, donor = rows[outcome["row"] - 1], donors[outcome["row"] - 1]
            whose = f" ({donor['path']} {donor.get('kernel', '')})" if outcome["answer"] == 3 else ""
            print(f"agrees: {row['path']} {row.get('kernel', '')}, given {kinds[outcome['answer']]}{whose}")


def seconds_to_score(row: Row, folder: Path) -> float:
    command = ["redden", "dataset", "score", str(write([row], folder / "one.jsonl")), "--no-report"]
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def report_time(rows: list[Row], folder: Path) -> list[Row]:
    """Gives the timed rows, quickest first."""
    rows = random.Random(0).sample(rows, min(TIMED, len(rows)))
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    times = [seconds_to_score(row, folder) for row in rows]
    os.sched_setaffinity(0, cores)
    figures = [median(times), mean(times), quantiles(times, n=10)[-1], max(times)]
    heads = [f"{len(rows)} answers, a process each on one core", "median", "mean", "90% within", "slowest"]
    print_table(heads, [["wall time", *(f"{seconds:.2f} s" for seconds in figures)]])
    return [rows[number] for number in sorted(range(len(rows)), key=times.__getitem__)]


def report_growth(rows: list[Row], folder: Path) -> None:
    table = []
    for size in SIZES:
        repeated = (row | {"id": number} for number, row in enumerate(islice(cycle(rows), size)))
        command = [
            "redden",
            "dataset",
            "score",
            str(write(repeated, folder / "many.jsonl")),
            "-o",
            "scores.parquet",
        ]
        start, kilobytes = time.perf_counter(), 0
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        # `wait` would give the peak of the largest process, which is LLVM or the fork of this script.
        while process.poll() is None:
            peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            kilobytes = int(peak[1]) if peak else kilobytes
            time.sleep(0.02)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        table.append([size, f"{time.perf_counter() - start:.0f} s", f"{kilobytes / 1024:.0f} MB"])
    print_table([f"rows, repeating the quickest {len(rows)}", "wall time", "redden's peak memory"], table)


def report(dataset: Path, parts: list[str]) -> None:
    rows = [json.loads(line) for line in dataset.read_bytes().splitlines()]
    with tempfile.TemporaryDirectory() as name:
        if "marks" in parts:
            report_marks(rows, Path(name))
        if "time" in parts or "growth" in parts:
            by_time = report_time(rows, Path(name))
            if "growth" in parts:
                report_growth(by_time[: (len(by_time) + 3) // 4], Path(name))
