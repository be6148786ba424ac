"""Porting source between CUDA and HIP."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from . import _native
from ._arguments import StrPath, existing


@dataclass(frozen=True)
class Diagnostic:
    file: str
    line: int
    column: int
    severity: Literal["error", "warning"]
    rule: str
    message: str
    advice: str


@dataclass(frozen=True)
class Ported:
    name: str
    """The name that the file should now have."""
    text: str
    """It stands alone: what it needs of the compatibility header is in it."""
    diagnostics: list[Diagnostic]

    @property
    def complete(self) -> bool:
        """Whether everything was ported. There may still be warnings."""
        return all(diagnostic.severity != "error" for diagnostic in self.diagnostics)


def port(text: str, *, to: Literal["hip", "cuda"] = "hip", name: str | None = None) -> Ported:
    """Port the text of one source file. `name` labels the diagnostics; no file is read."""
    report = json.loads(_native.port_text(name or ("source.cu" if to == "hip" else "source.hip"), text, to))
    return Ported(report["name"], report["text"], [Diagnostic(**entry) for entry in report["diagnostics"]])


def port_tree(
    paths: StrPath | Iterable[StrPath],
    output: StrPath,
    *,
    to: Literal["hip", "cuda"] = "hip",
    target: str | None = None,
    include: StrPath | Iterable[StrPath] = (),
    keep_names: bool = False,
    force: bool = False,
) -> list[Diagnostic]:
    """Port files and folders into the folder `output`, as `redden port -o` does."""
    diagnostics = _native.port_tree(
        existing(paths), output, to, target, existing(include), [keep_names, force]
    )
    return [Diagnostic(**entry) for entry in json.loads(diagnostics)]
