"""Seeded random CUDA programs that check their kernel against the same code run on the host."""

from pathlib import Path

from .statements import Program

# Without these, each side would fuse multiplications and additions where it liked.
NVCC_FLAGS = ["-fmad=false", "-Xcompiler=-ffp-contract=off"]


def source(seeds: list[int]) -> str:
    """One file that holds the program of each seed. Sharing a file saves most of nvcc's time."""
    table = ", ".join(f"seed_{seed}::program" for seed in seeds)
    return "\n".join(
        [
            f"// nvcc: {' '.join(NVCC_FLAGS)}",
            Path(__file__).with_name("prelude.cuh").read_text(encoding="utf-8"),
            *(Program(seed).text() for seed in seeds),
            "int main(int argc, char** argv) {",
            f"    const Program programs[] = {{{table}}};",
            f"    return check_all(programs, {len(seeds)}, argc, argv);",
            "}\n",
        ]
    )
