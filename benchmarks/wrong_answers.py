"""How many subtly wrong kernels `redden verify` catches, and whether it passes the right ones."""

import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

SOURCE = Path(__file__).with_name("wrong_answers.cu")
HIPCC = Path(__file__).parent.parent / "tools" / "hipcc"
SEEDS = range(5)


def verdicts(original: Path, candidate: Path, seed: int) -> dict[str, str]:
    command = ["redden", "verify", str(original), f"--candidate={candidate}", f"--seed={seed}", "--json"]
    kernels = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)["kernels"]
    return {kernel["demangled"].split("(")[0]: kernel["verdict"] for kernel in kernels}


def report() -> None:
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder))


def measure(folder: Path) -> None:
    original = folder / "original.cubin"
    subprocess.run(["nvcc", "-w", "-arch=sm_89", "-cubin", SOURCE, "-o", original], check=True)
    for name, flags, wanted in ("wrong", ["-DWRONG"], "differ"), ("right", [], "agree"):
        candidate = folder / f"{name}.hsaco"
        build = ["-w", "-O3", "--cuda-device-only", "-c", "-include", "hip/hip_runtime.h", "-x", "hip"]
        subprocess.run([HIPCC, *build, *flags, SOURCE, "-o", candidate], check=True)
        for seed in SEEDS:
            found = verdicts(original, candidate, seed)
            others = [kernel for kernel, verdict in found.items() if verdict != wanted]
            print(f"{name}, seed {seed}: {dict(Counter(found.values()))} {' '.join(others)}")
