#!/usr/bin/env python3
"""Measure redden. Results are printed as Markdown tables; docs/benchmarks.md explains the methods.

  bench.py code       translated code against the same source compiled natively
  bench.py time       time and memory to translate, and how they grow
  bench.py coverage   the share of kernels in some files or folders that translate, and the rest by cause

redden and nvcc are taken from PATH (`. tools/env`).
"""

import argparse
import subprocess
import sys
from pathlib import Path

import code_quality
import kernel_coverage
import translation_time


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    code = commands.add_parser("code")
    code.add_argument("--arch", default="89", help="the SASS to translate (default 89)")
    code.add_argument("--ptxas-opt", default="3", choices="0123")
    code.add_argument("--free-unrolling", action="store_true", help="let each compiler unroll as it likes")
    commands.add_parser("time")
    coverage = commands.add_parser("coverage")
    coverage.add_argument("paths", nargs="+", type=Path, help="inputs, or folders to search for *.cubin")
    options = parser.parse_args()
    try:
        if options.command == "code":
            code_quality.report(options.arch, options.ptxas_opt, options.free_unrolling)
        elif options.command == "time":
            translation_time.report()
        else:
            kernel_coverage.report(options.paths)
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"bench.py: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
