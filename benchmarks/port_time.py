"""`redden port` against hipify-perl: each ports a copy of a folder's sources in place, in one process."""

import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from common import print_table

ENDINGS = {".cu", ".cuh", ".c", ".cc", ".cpp", ".h", ".hpp"}
REPEATS = 3


@dataclass(order=True)
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(command: list[str], folder: Path, sources: list[Path]) -> Usage:
    with tempfile.TemporaryDirectory() as copy:
        for source in sources:
            Path(copy, source).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder / source, Path(copy, source))
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=copy, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        # redden's status is 1 if something needs a person, but it still ports the rest.
        has_ported = any(b"hip" in path.read_bytes() for path in Path(copy).rglob("*") if path.is_file())
        if process.returncode not in (0, 1) or not has_ported:
            raise subprocess.CalledProcessError(process.returncode, command[:2])
        return Usage(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)


def report(folder: Path, hipify: Path) -> None:
    files = [path for path in sorted(folder.rglob("*")) if path.suffix in ENDINGS and path.is_file()]
    if not files:
        raise FileNotFoundError(f"{folder} holds no sources")
    sources, sizes = [path.relative_to(folder) for path in files], [path.stat().st_size for path in files]
    commands = {
        "redden port": ["redden", "port", ".", "--in-place"],
        "hipify-perl": ["perl", str(hipify.resolve()), "-quiet-warnings", "-inplace", *map(str, sources)],
    }
    rounds = [[measure(command, folder, sources) for command in commands.values()] for _ in range(REPEATS)]
    ours, theirs = best = [min(runs) for runs in zip(*rounds, strict=True)]
    print(f"{len(files)} files, {sum(sizes) / 1e6:.1f} MB, the largest {max(sizes) / 1e6:.2f} MB\n")
    rows = [
        [name, f"{run.seconds:.3f} s", f"{run.cpu_seconds:.3f} s", f"{run.megabytes:.0f} MB"]
        for name, run in zip(commands, best, strict=True)
    ]
    print_table(["", "wall time", "CPU time", "peak memory"], rows)
    wall, cpu = theirs.seconds / ours.seconds, theirs.cpu_seconds / ours.cpu_seconds
    print(f"redden is {wall:.0f} times as fast, and {cpu:.0f} times by CPU time.")
