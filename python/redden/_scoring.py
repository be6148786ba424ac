"""Scoring a model's answers."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, overload

from . import _native

# Making one tries the assembler, which takes as long as scoring a small answer.
judge = functools.lru_cache(_native.Judge)


@dataclass(frozen=True)
class Score:
    verdict: Literal["agree", "inconclusive", "differ", "invalid"]
    reason: str
    """Why it is not `agree`."""
    coverage: float
    """The share of the SASS instructions that ran in launches that agreed."""
    instructions: int
    reference_instructions: int
    """Wave instructions over the same launches. Both are 0 unless the answer and a reference agree."""
    kernels: list[dict[str, Any]] = field(repr=False)
    """As `redden verify --json` prints them."""

    def __bool__(self) -> bool:
        return self.verdict == "agree"


@overload
def score(
    sass: str,
    answer: str,
    *,
    data: str = "",
    arch: str | None = None,
    reference: str | None = None,
    target: str = "gfx1100",
    seed: int = 0,
) -> Score: ...
@overload
def score(
    sass: str,
    answer: list[str] | tuple[str, ...],
    *,
    data: str = "",
    arch: str | None = None,
    reference: str | None = None,
    target: str = "gfx1100",
    seed: int = 0,
) -> list[Score]: ...
def score(
    sass: str,
    answer: str | Sequence[str],
    *,
    data: str = "",
    arch: str | None = None,
    reference: str | None = None,
    target: str = "gfx1100",
    seed: int = 0,
) -> Score | list[Score]:
    """Judge an answer to a SASS listing or prompt, or several, which share the search for launches.

    `data` is a row's `cuda_data`. Cost is measured against `reference`, or else redden's translation.
    No answer raises an exception; SASS that cannot be read raises InputError.
    """
    given = [answer] if isinstance(answer, str) else answer
    # A tokeniser can leave half a character.
    answers = [text.encode(errors="replace").decode() for text in given]
    scores = [
        Score(**entry)
        for entry in json.loads(judge(seed, target).score(sass, data, arch, answers, reference))
    ]
    return scores[0] if isinstance(answer, str) else scores
