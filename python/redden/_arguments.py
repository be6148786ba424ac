"""The forms in which files and their contents can be given."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

StrPath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = StrPath | bytes


def contents_or_file(source: Source) -> bytes | Path:
    """Code always has a line break or a semicolon, which tells it from a file's name."""
    if isinstance(source, bytes):
        return source
    if isinstance(source, str) and (not source or "\n" in source or ";" in source):
        return source.encode()
    return existing(source)[0]


def existing(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    """One path or several. A missing one raises Python's own error."""
    found = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
    for path in found:
        path.stat()
    return found
