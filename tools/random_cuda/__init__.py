"""Seeded random CUDA programs that check their kernel against the same code run on the host."""

from pathlib import Path

from .builds import build_of
from .scope import FIRST_ARCH_WITH_ALL_FEATURES
from .statements import Program

__all__ = ["build_of", "source"]


def source(seeds: list[int], arch: int) -> str:
    """One file for these seeds, which must have one build. Sharing a file saves most of nvcc's time."""
    recent = ["halves.cuh", "tiles.cuh"] if arch >= FIRST_ARCH_WITH_ALL_FEATURES else []
    headers = ["prelude.cuh", "formats.cuh", *recent, "check.cuh"]
    table = ", ".join(f"seed_{seed}::program" for seed in seeds)
    return "\n".join(
        [
            f"// nvcc: {' '.join(build_of(seeds[0]).flags)}",
            *(Path(__file__).with_name(header).read_text(encoding="utf-8") for header in headers),
            *(Program(seed, arch).text() for seed in seeds),
            "int main(int argc, char** argv) {",
            f"    const Program programs[] = {{{table}}};",
            f"    return check_all(programs, {len(seeds)}, argc, argv);",
            "}\n",
        ]
    )
