"""What every kind of statement is written against."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto
from random import Random
from typing import Protocol

from .builds import Build
from .expressions import F32, F64, I32, U32, U64, Array, Expressions, Type, Value

UNIFORMS = [
    Value(f"uniforms.{name}", type) for name, type in zip("abcde", (U32, I32, U64, F32, F64), strict=True)
]
# How deep statements nest.
MAX_DEPTH = 4
FIRST_ARCH_WITH_ALL_FEATURES = 80

Lines = list[str]


class Feature(Enum):
    """A program draws a few of these, so that each is dense where it appears and programs stay small."""

    SEVERAL_ENTRIES = auto()
    PERMUTES = auto()
    HALVES = auto()
    PIPELINES = auto()
    MATRICES = auto()


@dataclass(frozen=True)
class Scope:
    """What a statement may use, and which threads are known to reach it together."""

    variables: list[Value]
    constants: list[Value]
    arrays: list[Array]
    # Pointers to words that belong to this thread alone.
    words: list[str]
    # The lanes that arrive here, where that is known. Warp operations need it.
    mask: str | None
    # Whether the whole block arrives here. Barriers need it.
    whole_block: bool = False
    # Jumps that skip no barrier or warp operation.
    exits: list[str] = field(default_factory=list)
    # The jumps allowed once no warp operation follows in the function.
    returns: list[str] = field(default_factory=list)
    depth: int = 0
    repeats: int = 1
    # Whether a loop around this may be one whose rounds a warp takes together.
    in_uniform_loop: bool = False

    def diverged(self) -> "Scope":
        return replace(self, mask=None, whole_block=False)

    def looped(self, counter: str, trips: int) -> "Scope":
        constants = [*self.constants, Value(counter, U32)]
        return replace(self, constants=constants, repeats=self.repeats * trips, in_uniform_loop=True)


def braces(head: str, body: Lines, tail: str = "") -> Lines:
    return [f"{head} {{".lstrip(), *(f"    {line}" for line in body), f"}}{tail}"]


def uniform_expressions(random: Random) -> Expressions:
    """Expressions that are the same throughout a block."""
    return Expressions(random, [*UNIFORMS, Value("BLOCK", U32)], [])


class Writer(Protocol):
    """The program that is being written."""

    random: Random
    build: Build
    threads: int
    features: set[Feature]

    def name(self, prefix: str) -> str: ...
    def expressions(self, scope: Scope) -> Expressions: ...
    def assignment(self, scope: Scope) -> Lines: ...
    def block(self, scope: Scope) -> Lines: ...
    def update(self, scope: Scope, text: str, type: Type) -> Lines: ...
