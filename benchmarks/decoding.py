"""A decoding loop on a Hopper GPU: under `redden run --device cuda`, against its native run."""

from pathlib import Path

from common import HERE, artefact, output, print_table


def times(*command: str | Path) -> dict[str, tuple[float, str]]:
    """For each way of queueing a token, the microseconds and the digest of the tokens."""
    lines = (line.replace(": ", " ").rsplit(" ", 2) for line in output(*command).splitlines())
    return {title: (float(microseconds), digest) for title, microseconds, digest in lines}


def report() -> None:
    source = HERE / "decoding.cu"
    programs = {arch: artefact(source, f"sm_{arch}") for arch in ("89", "90")}
    for arch, program in programs.items():
        output("nvcc", "-O2", f"-gencode=arch=compute_{arch},code=sm_{arch}", source, "-o", program)
    native, served = times(programs["90"]), times("redden", "run", "--device", "cuda", "--", programs["89"])
    rows = []
    for title, (theirs, digest) in native.items():
        ours, our_digest = served[title]
        tokens = "same" if our_digest == digest else "differ"
        rows.append([title, f"{ours / theirs:.2f}", f"{ours:.0f} / {theirs:.0f}", tokens])
    print_table(["a token", "under redden / native", "microseconds", "tokens"], rows)
