#!/usr/bin/env python3
"""Hold redden's translation of seeded random SASS kernels against the SASS interpreter.

  random_listings.py check [--first 0] [--count 1000]   with `redden verify`; needs no GPU and no nvcc
  random_listings.py show SEED                          print one kernel's listing
  random_listings.py launch                             print the launch file that every kernel needs

A kernel passes only if it agrees in every bit. To look into one that does not:

  random_listings.py show SEED > k.sass; random_listings.py launch > launch.json
  redden verify k.sass --launch launch.json   # with --target gfx1201 if it has HMMA

redden is taken from PATH.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import random_sass

KERNELS_PER_FILE = 200
SECONDS_PER_FILE = 120
SECONDS_PER_KERNEL = 3


def complaint(report: dict[str, Any] | None) -> str | None:
    """What is wrong with one kernel's entry in the report of `redden verify`."""
    if report is None:
        return "redden did not report on it"
    if report["verdict"] != "agree":
        return f"{report['verdict']}: {report['reason'] or describe(report['difference'])}"
    if report["allowances"]:
        return f"agrees only with a tolerance: {', '.join(report['allowances'])}"
    if report["reason"]:
        return f"agrees only in part: {report['reason']}"
    return None


def describe(difference: dict[str, Any]) -> str:
    if difference["kind"] != "memory":
        return str(difference.get("message", difference["kind"]))
    first = f"{difference['place']} is {difference['got']:#010x} for {difference['expected']:#010x}"
    return f"{difference['wrong_words']} words; {first}"


def target_of(seed: int) -> str:
    """RDNA3's matrix unit does not give the exact sums of floats that every bit is held to."""
    return "gfx1201" if "HMMA" in random_sass.listing([seed]) else "gfx1100"


def check(seeds: list[int], folder: Path) -> dict[int, str]:
    """Which seeds of one target fail, and how. One that stops redden does not take the others along."""
    (folder / "random.sass").write_text(random_sass.listing(seeds), encoding="utf-8")
    command = ["redden", "verify", "random.sass", "--launch", "launch.json", "--json"]
    command += ["--target", target_of(seeds[0])]
    limit = SECONDS_PER_FILE + SECONDS_PER_KERNEL * len(seeds)
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=limit, check=False)
        reports = {report["name"]: report for report in json.loads(done.stdout)["kernels"]}
    except subprocess.TimeoutExpired:
        return isolate(seeds, folder, "no answer in time")
    except (json.JSONDecodeError, KeyError):
        said = " | ".join((done.stderr or done.stdout).splitlines()[:3])
        return isolate(seeds, folder, f"redden ended with status {done.returncode}: {said}")
    complaints = {seed: complaint(reports.get(random_sass.kernel_name(seed))) for seed in seeds}
    return {seed: text for seed, text in complaints.items() if text}


def isolate(seeds: list[int], folder: Path, failure: str) -> dict[int, str]:
    if len(seeds) == 1:
        return {seeds[0]: failure}
    middle = len(seeds) // 2
    # A failure that neither half repeats must not be lost.
    return check(seeds[:middle], folder) | check(seeds[middle:], folder) or {
        seeds[0]: f"in its file, {failure}"
    }


def check_all(seeds: range) -> int:
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "launch.json").write_text(random_sass.launch_file(), encoding="utf-8")
        for _, alike in groupby(sorted(seeds, key=target_of), target_of):
            while batch := list(islice(alike, KERNELS_PER_FILE)):
                for seed, text in check(batch, Path(scratch)).items():
                    print(f"seed {seed}: {text}", flush=True)
                    failures += 1
    print(f"{len(seeds) - failures} agree, {failures} fail")
    return 1 if failures else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("show").add_argument("seed", type=int)
    actions.add_parser("launch")
    checking = actions.add_parser("check")
    checking.add_argument("--first", type=int, default=0, help="the first seed")
    checking.add_argument("--count", type=int, default=1000)
    checking.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many cores to use")
    options = parser.parse_args()
    if options.action == "launch":
        print(random_sass.launch_file())
        return 0
    if options.action == "show":
        if options.seed < 0:
            parser.error("the seed must be at least 0")
        print(random_sass.listing([options.seed]), end="")
        return 0
    if options.first < 0 or options.count < 1 or options.jobs < 1:
        parser.error("--first must be at least 0, and --count and --jobs at least 1")

    # `redden verify` works on every core that it is allowed.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-options.jobs :])
    try:
        return check_all(range(options.first, options.first + options.count))
    except OSError as error:
        print(f"random_listings.py: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
