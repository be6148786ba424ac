"""The share of kernels that translate all the way to a code object, and why the others do not."""

import json
import os
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import print_table


def translate(path: Path) -> tuple[int, list[str]]:
    """How many of a file's kernels translate, and the cause of each refusal."""
    command = ["redden", "translate", "--keep-going", "--json", "-o", os.devnull, str(path)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if not done.stdout:
        raise OSError(f"redden gave no report for {path}: {done.stderr}")
    result = json.loads(done.stdout)
    if result["error"] and not result["kernels"] and not result["refused"]:
        raise OSError(result["error"]["message"])
    return len(result["kernels"]), [
        refusal["error"]["cause"].splitlines()[0] for refusal in result["refused"]
    ]


def report(paths: list[Path]) -> None:
    files = [f for path in paths for f in (sorted(path.rglob("*.cubin")) if path.is_dir() else [path])]
    if not files:
        raise FileNotFoundError("there is no *.cubin in these folders")
    translated, refused = 0, defaultdict[str, list[str]](list)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for file, (count, causes) in zip(files, pool.map(translate, files), strict=True):
            translated += count
            for cause in causes:
                refused[cause].append(file.stem)
    total = translated + sum(map(len, refused.values()))
    print(f"{translated} of {total} kernels in {len(files)} files translate: {translated / total:.1%}\n")
    if refused:
        commonest = sorted(refused.items(), key=lambda entry: -len(entry[1]))
        rows = [[len(names), cause, ", ".join(sorted(set(names)))] for cause, names in commonest]
        print_table(["kernels", "cause", "files"], rows)
