#!/usr/bin/env python3
"""Run other people's prebuilt programs under redden, and hold them against their own CPU results.

  real_programs.py [NAME...]    these programs, or all
  real_programs.py --quick      CI's share

A program is a row of PROGRAMS and a script in tests/real. It is installed from PyPI or conda-forge when
first wanted, into the folder that tools/env names. redden is taken from PATH.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from prebuilt import Installation, install
from prebuilt.catalogue import PACKAGES

ROOT = Path(__file__).resolve().parent.parent
SCRIPTS = ROOT / "tests" / "real"
SECONDS = 5400


@dataclass(frozen=True)
class Program:
    name: str
    # A key of PACKAGES.
    packages: str
    # A script and its arguments.
    script: str
    # Parts of names of kernels that redden must launch: a program that falls back on the CPU agrees with it.
    kernels: tuple[str, ...]
    # Whether --quick runs it. The script is then given --quick too, and may do less.
    quick: bool = False


TORCH_KERNELS = ("elementwise", "max_pool", "layer_norm")

PROGRAMS = [
    Program("triton", "triton", "triton_dot.py", ("matmul", "attention"), quick=True),
    Program(
        "llama",
        "llama",
        "llama_model.py",
        (
            "mul_mat_qI",
            "mul_mat_vec_q",
            "mul_mat_vec_fI6__halfS0_Li1ELi128ELb1",
            "flash_attn_ext_f16",
            "rms_norm",
            "rope",
        ),
        quick=True,
    ),
    Program("smollm", "llama", "llama_smollm.py", ("mul_mat_qI", "mul_mat_vec_f", "rms_norm")),
    Program("smollm-rocm", "llama", "llama_smollm.py --rocm", ("Cijk_", "mul_mat_vec_f", "rms_norm")),
    Program(
        "cupy",
        "cupy",
        "cupy_arrays.py",
        ("cupy_multiply", "Reduce", "Sort", "Scan", "transpose_tiles"),
        quick=True,
    ),
    Program("cupy-libraries", "cupy", "cupy_libraries.py", ("cupy_",), quick=True),
    Program(
        "xgboost",
        "xgboost",
        "xgboost_trees.py",
        ("HistKernel", "EvaluateSplitsKernel", "PredictKernel"),
        quick=True,
    ),
    Program("cupy-linking", "cupy", "cupy_linking.py", ("mirror",), quick=True),
    Program("triton-large", "triton", "triton_dot.py --large", ("matmul",)),
    Program("warp", "warp", "warp_particles.py", ("orbit", "Scan")),
    Program("numba", "numba", "numba_rows.py", ("rows",)),
    Program("torch-memory", "torch", "torch_memory.py", ("elementwise",)),
    Program("openmm", "openmm", "openmm_water.py", ("gridSpreadCharge", "reciprocalConvolution")),
    Program("torch", "torch", "torch_models.py", TORCH_KERNELS, quick=True),
    Program("torch-nvidia", "torch-nvidia", "torch_models.py", TORCH_KERNELS),
    Program("operators", "torch-nvidia", "torch_operators.py", ("elementwise",)),
    Program(
        "operators-half", "torch-nvidia", "torch_operators.py --dtype float16 --count 150", ("elementwise",)
    ),
]


class Failure(Exception):
    """One program's reason for not passing."""


def environment(installation: Installation, scratch: Path) -> dict[str, str]:
    path = os.pathsep.join([os.environ.get("PATH", ""), str(installation.conda / "bin")])
    # Kernels that the programs compile are not kept, so no run depends on an earlier one.
    caches = {
        name: str(scratch / name)
        for name in (
            "TRITON_CACHE_DIR",
            "CUPY_CACHE_DIR",
            "WARP_CACHE_PATH",
            "TORCHINDUCTOR_CACHE_DIR",
            "PYTORCH_KERNEL_CACHE_PATH",
        )
    }
    # Triton warns unless it is told whether to fuse products and sums.
    return os.environ | caches | {"PATH": path, "TRITON_DEFAULT_FP_FUSION": "1"}


def run(command: list[str], scratch: Path, env: dict[str, str]) -> None:
    with tempfile.TemporaryFile("w+", errors="replace") as said:
        # In a group of its own, so that whatever it has started can be ended with it.
        process = subprocess.Popen(
            command, cwd=scratch, env=env, stdin=subprocess.DEVNULL, stderr=said, start_new_session=True
        )
        try:
            status = process.wait(SECONDS)
        except subprocess.TimeoutExpired:
            raise Failure(f"no answer in {SECONDS} s") from None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            said.seek(0)
            messages = said.read()
            sys.stderr.write(messages)
    if status != 0:
        raise Failure(f"it exited {status}")
    if "redden: error" in messages:
        raise Failure("it succeeded, and yet redden told of an error")


def check(program: Program, device: str, quick: bool) -> str:
    """Says how much ran through redden."""
    installation = install(program.packages, PACKAGES[program.packages])
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        report = scratch / "stats.json"
        command = ["redden", "run", "--device", device, "--stats", str(report), "--"]
        script, *options = program.script.split()
        command += [
            str(installation.python),
            str(SCRIPTS / script),
            *options,
            *(["--quick"] if quick else []),
        ]
        run(command, scratch, environment(installation, scratch))
        stats = json.loads(report.read_text())
    launched = [kernel["name"] for kernel in stats["kernels"]]
    if missing := [part for part in program.kernels if not any(part in name for name in launched)]:
        raise Failure(f"redden launched no kernel named like {' or '.join(missing)}")
    return f"{stats['launches']} launches of {len(launched)} kernels"


def attempt(program: Program, device: str, quick: bool) -> bool:
    print(f"--- {program.name}", flush=True)
    start = time.monotonic()
    try:
        summary = check(program, device, quick)
    except (Failure, OSError, subprocess.CalledProcessError) as failure:
        print(f"FAIL {program.name}: {failure}", flush=True)
        return False
    print(f"{program.name} passed in {time.monotonic() - start:.0f} s: {summary}", flush=True)
    return True


def arguments() -> argparse.Namespace:
    names = [program.name for program in PROGRAMS]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names))
    parser.add_argument("--quick", action="store_true", help="fewer cases of each program")
    parser.add_argument("--device", default="emulator", help="as for redden run (default: emulator)")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in names]:
        parser.error(f"no program is named {unknown[0]}; there are {', '.join(names)}")
    if not shutil.which("redden"):
        parser.error("redden is not on PATH")
    return options


def main() -> int:
    options = arguments()
    names = options.names or [program.name for program in PROGRAMS if program.quick or not options.quick]
    chosen = [program for program in PROGRAMS if program.name in names]
    results = [attempt(program, options.device, options.quick) for program in chosen]
    print(f"{sum(results)} passed, {results.count(False)} failed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
