#!/usr/bin/env python3
"""Run seeded random CUDA programs, each of which checks its kernel against the host.

  random_programs.py check [--first 0] [--count 1000]   on the strict emulator; no GPU needed
  random_programs.py check --native --arch 90           on an NVIDIA GPU, which tests the generator
  random_programs.py build [--first 0] [--count 1000]   only fill the cache of executables
  random_programs.py show SEED                          print one program's source

A seed decides the program, its inputs, and how nvcc builds it: the ptxas level, -G and -ftz. A program that
fails is run again on the SASS interpreter, which places the fault. nvcc and redden are taken from PATH.
"""

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import random_cuda

PROGRAMS_PER_FILE = 40
SECONDS_PER_PROGRAM = 120

RIGHT = "right"
SET_ASIDE = "both engines agree against the host, so nvcc is suspect"
WRONG = "wrong or refused"


def build(seeds: list[int], options: argparse.Namespace) -> Path:
    """One executable that holds these programs, which share a build, as machine code alone."""
    source = random_cuda.source(seeds, options.arch)
    command = [
        "nvcc",
        "-std=c++17",
        "-w",
        "-cudart=shared",
        "--no-device-link",
        *random_cuda.build_of(seeds[0]).flags,
    ]
    command += [f"-gencode=arch=compute_{options.arch},code=sm_{options.arch}"]
    version = subprocess.check_output(["nvcc", "--version"], text=True)
    identity = hashlib.sha256(f"{command}{version}{source}".encode()).hexdigest()[:12]
    program: Path = options.cache / f"seeds-{seeds[0]}-{seeds[-1]}-{identity}"
    if not program.exists():
        options.cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=options.cache) as scratch:
            Path(scratch, "random.cu").write_text(source, encoding="utf-8")
            subprocess.run([*command, "random.cu", "-o", "random"], cwd=scratch, check=True)
            Path(scratch, "random").rename(program)
    return program


def run(program: Path, seeds: list[int], launcher: list[str]) -> dict[int, str]:
    """What each program says of itself. One that stops the process does not take the others along."""
    answers: dict[int, str] = {}
    while waiting := [seed for seed in seeds if seed not in answers]:
        command = [*launcher, str(program), *map(str, waiting)]
        try:
            done = subprocess.run(
                command,
                capture_output=True,
                text=True,
                timeout=SECONDS_PER_PROGRAM * len(waiting),
                check=False,
            )
            output, complaint = done.stdout, " | ".join(done.stderr.splitlines()[:3])
            complaint = complaint or output.strip().rpartition("\n")[2]
        except subprocess.TimeoutExpired as expired:
            output, complaint = (expired.stdout or b"").decode(), "no answer in time"
        finished = [line.split(" ", 1) for line in output.splitlines() if " failed: " not in line]
        answers |= {int(seed): answer for seed, answer in finished}
        if len(finished) < len(waiting):
            answers[waiting[len(finished)]] = f"failed: {complaint}"
    return answers


def redden(device: str, *options: str) -> list[str]:
    # The programs compare every bit of their exact sums, which RDNA3's matrix unit does not give.
    is_rdna3 = os.environ.get("REDDEN_TARGET", "gfx11").startswith("gfx11")
    return ["redden", "run", "--device", device, *["--exact-matrices"] * is_rdna3, *options, "--"]


def check_natively(seeds: list[int], options: argparse.Namespace) -> Counter[str]:
    answers = run(build(seeds, options), seeds, [])
    for seed, answer in answers.items():
        if answer != RIGHT:
            print(f"seed {seed}: {answer}", flush=True)
    return Counter(RIGHT if answer == RIGHT else WRONG for answer in answers.values())


def check(seeds: list[int], options: argparse.Namespace) -> Counter[str]:
    program = build(seeds, options)
    emulated = run(program, seeds, redden("emulator", "--strict", "--seed", str(seeds[0] + 1)))
    failed = [seed for seed in seeds if emulated[seed] != RIGHT]
    tally = Counter({RIGHT: len(seeds) - len(failed)})
    for seed, interpreted in run(program, failed, redden("interpreter")).items():
        alike = interpreted == emulated[seed] and interpreted.startswith("wrong")
        outcome = SET_ASIDE if alike else WRONG
        tally[outcome] += 1
        details = f"  emulator: {emulated[seed]}\n  interpreter: {interpreted}\n  program: {program} {seed}"
        print(f"seed {seed}: {outcome}\n{details}", flush=True)
    return tally


def batches(first: int, count: int) -> list[list[int]]:
    alike = defaultdict(list)
    for seed in range(first, first + count):
        alike[random_cuda.build_of(seed)].append(seed)
    files = [
        seeds[start : start + PROGRAMS_PER_FILE]
        for seeds in alike.values()
        for start in range(0, len(seeds), PROGRAMS_PER_FILE)
    ]
    return sorted(files)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    actions = parser.add_subparsers(dest="action", required=True)
    showing, checking, building = (actions.add_parser(name) for name in ("show", "check", "build"))
    showing.add_argument("seed", type=int)
    checking.add_argument("--native", action="store_true", help="run on an NVIDIA GPU, without redden")
    checking.add_argument(
        "--allow-set-aside", action="store_true", help="pass although nvcc is suspect for some programs"
    )
    for action in (showing, checking, building):
        action.add_argument("--arch", type=int, default=89)
    for action in (checking, building):
        action.add_argument("--first", type=int, default=0, help="the first seed")
        action.add_argument("--count", type=int, default=1000)
        action.add_argument("--jobs", type=int, default=os.cpu_count())
        action.add_argument(
            "--cache", type=Path, default=Path(tempfile.gettempdir(), "redden-random-programs")
        )
    options = parser.parse_args()
    if options.action == "show":
        print(random_cuda.source([options.seed], options.arch), end="")
        return 0
    if options.first < 0 or options.count < 1 or options.jobs < 1:
        parser.error("--first must be at least 0, and --count and --jobs at least 1")

    options.cache = options.cache.resolve()
    work = batches(options.first, options.count)
    try:
        with ThreadPoolExecutor(options.jobs) as pool:
            if options.action == "build":
                print(*pool.map(lambda seeds: build(seeds, options), work), sep="\n")
                return 0
            judge = check_natively if options.native else check
            tally = sum(pool.map(lambda seeds: judge(seeds, options), work), Counter[str]())
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"random_programs.py: {error}", file=sys.stderr)
        return 1
    print(f"{tally[RIGHT]} right, {tally[SET_ASIDE]} set aside, {tally[WRONG]} {WRONG}")
    failures = tally[WRONG] + (0 if options.allow_set_aside else tally[SET_ASIDE])
    return 1 if failures or not tally[RIGHT] else 0


if __name__ == "__main__":
    sys.exit(main())
