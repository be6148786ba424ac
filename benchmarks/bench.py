#!/usr/bin/env python3
"""Measure redden. Results are printed as Markdown tables; docs/benchmarks.md explains the methods.

  bench.py code       translated code against the same source compiled natively
  bench.py fast-math  the kernels built with --use_fast_math, against their plain builds, both translated
  bench.py programs   the same for whole programs, against their ports to HIP
  bench.py tensor     the same for Triton's tensor-core kernels, against its own AMD back end
  bench.py time       time and memory to translate, and how they grow
  bench.py emulator   the emulator against the same loop on the host
  bench.py start      what `redden run` adds to a program's start
  bench.py coverage   the share of kernels in some files or folders that translate, and the rest by cause
  bench.py port       `redden port` against hipify-perl, on the sources in a folder
  bench.py scoring    `redden dataset score` on a built dataset: wrong answers, time, and growth
  bench.py wrong      subtly wrong kernels that `redden verify` catches, and right ones that it passes
  bench.py gpu-build  lift the kernels to sm_90 into a folder
  bench.py gpu-time   time that folder against nvcc's own code, on a Hopper GPU
  bench.py decoding   a decoding loop under `redden run` against its native run, on a Hopper GPU

redden and nvcc are taken from PATH (`. tools/env`).
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import code_quality
import decoding
import emulator_speed
import gpu_time
import kernel_coverage
import port_time
import scoring
import start_time
import tensor_cores
import translation_time
import whole_programs
import wrong_answers


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    code = commands.add_parser("code")
    code.add_argument("--arch", default="89", help="the SASS to translate (default 89)")
    code.add_argument("--ptxas-opt", default="3", choices="0123")
    code.add_argument("--free-unrolling", action="store_true", help="let each compiler unroll as it likes")
    commands.add_parser("fast-math")
    programs = commands.add_parser("programs")
    programs.add_argument("paths", nargs="+", type=Path, help="programs of one .cu file, or folders of them")
    programs.add_argument("--ptxas-opt", default="3", choices="0123")
    programs.add_argument("--target", default="gfx1100", choices=whole_programs.REGISTER_FILES)
    programs.add_argument("--chart", type=Path, help="also draw the executed instructions into this SVG file")
    commands.add_parser("tensor").add_argument("--target", default="gfx1100", choices=("gfx1100", "gfx1201"))
    commands.add_parser("time")
    commands.add_parser("emulator")
    commands.add_parser("start")
    commands.add_parser("decoding")
    coverage = commands.add_parser("coverage")
    coverage.add_argument("paths", nargs="+", type=Path, help="inputs, or folders to search for *.cubin")
    port = commands.add_parser("port")
    port.add_argument("folder", type=Path)
    port.add_argument("hipify", type=Path, help="the hipify-perl script")
    scores = commands.add_parser("scoring")
    scores.add_argument(
        "dataset", type=Path, help="JSON Lines from `redden dataset build`, of two files or more"
    )
    scores.add_argument("--parts", nargs="+", choices=scoring.PARTS, default=scoring.PARTS)
    commands.add_parser("wrong")
    for command in "gpu-build", "gpu-time":
        commands.add_parser(command).add_argument("folder", type=Path)
    options = parser.parse_args()
    # The native side stands for ROCm 6, whose LLVM 19 leaves out waits that RDNA4 needs.
    if getattr(options, "target", "") != "gfx1201":
        os.environ.setdefault("HIPCC_CLANG", "clang-19")
    try:
        if options.command == "code":
            code_quality.report(options.arch, options.ptxas_opt, options.free_unrolling)
        elif options.command == "fast-math":
            code_quality.report_fast_math()
        elif options.command == "programs":
            whole_programs.report(options.paths, options.ptxas_opt, options.target, options.chart)
        elif options.command == "tensor":
            tensor_cores.report(options.target)
        elif options.command == "time":
            translation_time.report()
        elif options.command == "emulator":
            emulator_speed.report()
        elif options.command == "start":
            start_time.report()
        elif options.command == "decoding":
            decoding.report()
        elif options.command == "port":
            port_time.report(options.folder, options.hipify)
        elif options.command == "scoring":
            scoring.report(options.dataset, options.parts)
        elif options.command == "wrong":
            wrong_answers.report()
        elif options.command == "gpu-build":
            gpu_time.build(options.folder)
        elif options.command == "gpu-time":
            gpu_time.report(options.folder)
        else:
            kernel_coverage.report(options.paths)
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"bench.py: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
