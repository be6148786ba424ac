"""How nvcc builds the program of each seed."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Build:
    ptxas_level: int
    debug: bool = False
    flush_to_zero: bool = False

    @property
    def flags(self) -> list[str]:
        # Without these, each side would fuse multiplications and additions where it liked.
        flags = ["-fmad=false", "-Xcompiler=-ffp-contract=off"]
        flags += ["-G"] if self.debug else [f"-Xptxas=-O{self.ptxas_level}"]
        return flags + (["-ftz=true", "-DFLUSH_TO_ZERO"] if self.flush_to_zero else [])


# Repeats are weights.
BUILDS = [
    Build(0),
    Build(1),
    Build(2),
    Build(3),
    Build(3, flush_to_zero=True),
    Build(0, debug=True),
    Build(3),
    Build(3, flush_to_zero=True),
]


def build_of(seed: int) -> Build:
    return BUILDS[seed % len(BUILDS)]
