"""Translating and verifying machine code."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from . import _native
from ._arguments import Source, contents_or_file
from ._errors import RefusedError


@dataclass(frozen=True)
class Refusal:
    kernel: str
    error: RefusedError


@dataclass(frozen=True)
class Translation:
    output: bytes = field(repr=False)
    kernels: list[str]
    """The symbols of the kernels in the output."""
    refused: list[Refusal]
    """Empty without `keep_going`."""
    warnings: list[str]
    """What was assumed or is missing; read these before relying on the output."""

    @property
    def text(self) -> str:
        """The output, if it is assembly or LLVM IR."""
        return self.output.decode()


@dataclass(frozen=True)
class Verification:
    verdict: Literal["agree", "inconclusive", "refused", "differ"]
    """That of the worst kernel."""
    kernels: list[dict[str, Any]]
    """As `redden verify --json` prints them."""

    def __bool__(self) -> bool:
        return self.verdict == "agree"


def _read(
    source: Source, arch: str | None, kernels: str | Sequence[str], module: int | None
) -> _native.Input:
    names = [kernels] if isinstance(kernels, str) else kernels
    return _native.Input(contents_or_file(source), arch, names, module)


def _refusal(kernel: str, error: dict[str, Any]) -> Refusal:
    return Refusal(kernel, RefusedError(error["message"], error["line"], error["function"], error["address"]))


def translate(
    source: Source,
    *,
    emit: Literal["asm", "code-object", "llvm"] = "asm",
    target: str = "gfx1100",
    arch: str | None = None,
    kernels: str | Sequence[str] = (),
    module: int | None = None,
    strict: bool = False,
    exact_matrices: bool = False,
    keep_going: bool = False,
) -> Translation:
    """Translate a file, its bytes or a listing's text, as `redden translate` does.

    Raises RefusedError for the first kernel that does not translate; with `keep_going`, only if none does.
    """
    output, text = _read(source, arch, kernels, module).translate(
        emit, target, strict, exact_matrices, keep_going
    )
    report = json.loads(text)
    refused = [_refusal(**entry) for entry in report["refused"]]
    if output is None:
        raise refused[0].error
    return Translation(output, report["kernels"], refused, report["warnings"])


def verify(
    source: Source,
    candidate: Source | Translation | None = None,
    *,
    launch: Mapping[str, Any] | None = None,
    target: str = "gfx1100",
    arch: str | None = None,
    kernels: str | Sequence[str] = (),
    module: int | None = None,
    seed: int = 0,
) -> Verification:
    """Hold redden's translation, or a candidate, against the original on made-up launches.

    `launch` has the fields of a launch file. A candidate that does not assemble raises InputError.
    """
    given = candidate.output if isinstance(candidate, Translation) else candidate
    found = None if given is None else contents_or_file(given)
    code = found if found is None or isinstance(found, bytes) else found.read_bytes()
    pins = None if launch is None else json.dumps(dict(launch))
    return Verification(**json.loads(_read(source, arch, kernels, module).verify(code, pins, target, seed)))
