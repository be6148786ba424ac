"""`redden dataset build` and `score` as Ray Data jobs. Needs `pip install 'redden[ray]'`.

Each step is a pure function of one source or row, so Ray can repeat the work of a lost worker.
"""

import functools
import json
import logging
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import ray.data

from . import _native
from ._arguments import StrPath, existing
from ._scoring import judge

__all__ = ["build", "score", "summary"]

_Row = dict[str, Any]
_log = logging.getLogger("redden")
_builder = functools.lru_cache(_native.Builder)


def _report(problems: list[dict[str, str]]) -> None:
    for problem in problems:
        _log.warning("%s: %s", problem["place"], problem["cause"])


def _to_json(row: _Row) -> str:
    """Ray hands lists and numbers over as NumPy's."""
    return json.dumps(row, default=lambda value: value.tolist() if hasattr(value, "tolist") else None)


def _rows_of_source(item: _Row, options: str, target: str) -> list[_Row]:
    product = json.loads(_builder(options, target).rows(item["item"]))
    _report(product["problems"])
    return list(product["rows"])


def _outcomes_of_row(row: _Row, answers: str | None, arch: str | None, target: str, seed: int) -> list[_Row]:
    return list(json.loads(judge(seed, target).score_row(_to_json(row), answers, arch)))


def build(
    sources: StrPath | Iterable[StrPath],
    *,
    shape: Literal["pairs", "conversations"] = "pairs",
    amd: Literal["translated", "native"] = "translated",
    arch: str = "sm_89",
    target: str = "gfx1100",
    levels: Sequence[int] = (0, 1, 2, 3),
    host: bool = False,
    include: StrPath | Iterable[StrPath] = (),
    nvcc: str | None = None,
    nvcc_flags: Sequence[str] = (),
    hipcc: str | None = None,
    timeout: int = 300,
    seed: int = 0,
) -> ray.data.Dataset:
    """The rows for these CUDA files and folders, which every node must see at the same paths.

    A file that fails is logged, and stops nothing.
    """
    options = {
        "shape": shape,
        "amd": amd,
        "architecture": arch,
        "levels": list(levels),
        "host": host,
        "include": [str(folder.resolve()) for folder in existing(include)],
        "nvcc": nvcc,
        "nvcc_flags": list(nvcc_flags),
        "hipcc": hipcc,
        "timeout": timeout,
        "seed": seed,
    }
    found = json.loads(_builder(json.dumps(options), target).sources(existing(sources)))
    _report(found["unreadable"])
    items = [json.dumps(source) for source in found["distinct"]]
    # A file takes seconds, so each is a task of its own.
    files = ray.data.from_items(items, override_num_blocks=max(1, len(items)))
    return files.flat_map(_rows_of_source, fn_args=[json.dumps(options), target])


def score(
    rows: ray.data.Dataset,
    *,
    answers: str | None = None,
    arch: str | None = None,
    target: str = "gfx1100",
    seed: int = 0,
) -> ray.data.Dataset:
    """A row for each answer in the column `answers`, or else for each row's AMD side."""
    return rows.flat_map(_outcomes_of_row, fn_args=[answers, arch, target, seed])


def summary(scores: ray.data.Dataset) -> dict[str, Any]:
    """What `redden dataset score --json` prints, from the result of `score`."""
    tally = _native.Tally()
    for row in scores.iter_rows():
        tally.add(_to_json(row))
    return dict(json.loads(tally.summary()))
