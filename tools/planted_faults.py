#!/usr/bin/env python3
"""Measure how many single faults `redden verify` catches.

  planted_faults.py INPUT... [--count 600] [--seed 0] [--searches 20]

An INPUT is a cubin, executable or listing. Each kernel whose translation gets the verdict agree is
written as assembly, one instruction of it is spoiled, and the result is given back as a candidate.
A fault that is not caught counts only if its instruction runs, which a trap in its place shows.
A fault that still gets the verdict agree is then searched for with as many other seeds as --searches says.
If it agrees on all of them, it is taken to be harmless. Every other survivor is a miss.
The survivors are listed. redden is taken from PATH.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random

# Parts of mnemonics that can stand in for each other.
RIVALS = [
    ["add", "sub", "mul"],
    ["and", "or", "xor"],
    ["min", "max"],
    ["lshl", "lshr"],
    ["lshlrev", "lshrrev"],
    ["ashrrev", "lshlrev"],
    ["lo", "hi"],
    ["eq", "ne"],
    ["lt", "ge"],
    ["gt", "le"],
    ["scc0", "scc1"],
    ["vccz", "vccnz"],
    ["execz", "execnz"],
    ["floor", "ceil"],
    ["rcp", "rsq", "sqrt", "exp", "log", "sin", "cos"],
    ["mov", "not"],
]
# Hints and padding, which have no effect on any result.
INERT = ("s_delay_alu", "s_clause", "s_nop", "s_code_end", "s_set_inst_prefetch", "s_sendmsg", "s_sleep")


def wrong_opcode(mnemonic: str, operands: str, random: Random) -> str | None:
    parts = mnemonic.split("_")
    swaps = [
        (n, other)
        for n, part in enumerate(parts)
        for set in RIVALS
        if part in set
        for other in set
        if other != part
    ]
    sources = operands.split(", ")[1:]
    # The least and the greatest of a number and itself are the same.
    if not swaps or (parts[1] in ("min", "max") and len(set(sources)) == 1):
        return None
    n, parts[n] = random.choice(swaps)
    return f"{'_'.join(parts)} {operands}"


def replace_one(
    pattern: str, mnemonic: str, operands: str, random: Random, new: Callable[[str], str]
) -> str | None:
    matches = list(re.finditer(pattern, operands))
    if not matches or mnemonic.startswith("s_waitcnt"):
        return None
    match = random.choice(matches)
    return f"{mnemonic} {operands[: match.start()]}{new(match.group())}{operands[match.end() :]}"


def wrong_operand(mnemonic: str, operands: str, random: Random) -> str | None:
    def neighbour(register: str) -> str:
        step = random.choice([-1, 1]) * (2 if register.startswith("s[") else 1)
        return re.sub(r"\d+", lambda number: str(int(number.group()) + step), register)

    return replace_one(r"\b[vs](\d+\b|\[\d+:\d+\])", mnemonic, operands, random, neighbour)


def wrong_constant(mnemonic: str, operands: str, random: Random) -> str | None:
    def changed(text: str) -> str:
        if "." in text:
            return str(-float(text))
        number = int(text, 0)
        # Scalar loads ignore the two lowest bits of an offset.
        lowest = 2 if mnemonic.startswith("s_load") else 0
        return str(number ^ 1 << random.randrange(lowest, min(32, max(lowest + 2, number.bit_length()))))

    number = r"(?:(?<=, )|(?<=offset:)|(?<=offset[01]:))-?(0x[0-9a-f]+|\d+(\.\d+)?)\b"
    return replace_one(number, mnemonic, operands, random, changed)


def dropped_wait(mnemonic: str, _operands: str, _random: Random) -> str | None:
    return "" if mnemonic == "s_waitcnt" else None


def dropped_store(mnemonic: str, _operands: str, _random: Random) -> str | None:
    return "" if "_store_" in mnemonic else None


FAULTS = [wrong_opcode, wrong_operand, wrong_constant, dropped_wait, dropped_store]
FATES = ["caught", "missed", "harmless"]


@dataclass(frozen=True)
class Kernel:
    input: Path
    name: str
    lines: list[str]

    def verdict(self, line: int, replacement: str, seed: int = 0) -> str | None:
        """None if the text does not assemble."""
        text = "\n".join([*self.lines[:line], replacement, *self.lines[line + 1 :]])
        flags = ["--kernel", self.name, "--candidate", "-", "--json", f"--seed={seed}"]
        report = redden("verify", self.input, *flags, stdin=text)
        return str(json.loads(report)["verdict"]) if report else None


def redden(*words: str | Path, stdin: str = "") -> str:
    return subprocess.run(["redden", *words], input=stdin, capture_output=True, text=True, check=False).stdout


def right_kernels(input: Path) -> list[Kernel]:
    names = [kernel["symbol"] for kernel in json.loads(redden("inspect", input, "--json"))["kernels"]]
    listings = {
        name: redden("translate", input, "--kernel", name, "--emit", "asm", "-o", "-") for name in names
    }
    kernels = [Kernel(input, name, listing.splitlines()) for name, listing in listings.items() if listing]
    return [kernel for kernel in kernels if kernel.verdict(0, kernel.lines[0]) == "agree"]


def plant(kernels: list[Kernel], number: int, seed: int, searches: int) -> tuple[str, str]:
    """Draws faults of one kind until one is in code that runs. Gives the kind, and one of FATES."""
    random = Random(f"{seed} {number}")
    fault = FAULTS[number % len(FAULTS)]
    while True:
        kernel = random.choice(kernels)
        lines = enumerate(re.fullmatch(r"\t([a-z]\w*_\w+) ?([^;]*).*", line) for line in kernel.lines)
        instructions = [
            (n, match[1], match[2].strip()) for n, match in lines if match and not match[1].startswith(INERT)
        ]
        spoiled = [(n, fault(mnemonic, operands, random)) for n, mnemonic, operands in instructions]
        choices = [(n, text) for n, text in spoiled if text is not None]
        if not choices:
            continue
        line, text = random.choice(choices)
        verdict = kernel.verdict(line, text)
        if verdict == "differ":
            return fault.__name__, "caught"
        if verdict and kernel.verdict(line, "s_trap 2") != "agree":
            place = f"{kernel.input.name} {kernel.name}, line {line + 1}"
            others = (kernel.verdict(line, text, other) for other in range(1, searches + 1))
            is_harmless = verdict == "agree" and all(other == "agree" for other in others)
            fate = "harmless" if is_harmless else "missed"
            change = f"{kernel.lines[line].strip()} -> {text or 'nothing'}"
            print(f"{fate} ({verdict}): {place}: {change}", flush=True)
            return fault.__name__, fate


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("inputs", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=600)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--searches", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        kernels = [kernel for found in pool.map(right_kernels, options.inputs) for kernel in found]
        if not kernels:
            parser.error("no kernel of the inputs gets the verdict agree")
        numbers = range(options.count)
        results = Counter(pool.map(lambda n: plant(kernels, n, options.seed, options.searches), numbers))
    names = [fault.__name__ for fault in FAULTS]
    for name in names:
        print(f"{name}:", ", ".join(f"{results[name, fate]} {fate}" for fate in FATES))
    caught, missed, harmless = (sum(results[name, fate] for name in names) for fate in FATES)
    print(f"{caught} of {caught + missed} faults caught, {harmless} more harmless, in {len(kernels)} kernels")
    return 0


if __name__ == "__main__":
    sys.exit(main())
