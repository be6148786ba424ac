"""What every kind of statement is written against."""

from dataclasses import dataclass, replace
from typing import Protocol

from .code import Code
from .values import Values

ALL_LANES = "0xffffffff"


@dataclass(frozen=True)
class Target:
    """A label that may be jumped to, and how many convergence barriers are open there."""

    label: str
    barriers: int


@dataclass(frozen=True)
class Scope:
    """Which threads are known to reach a statement together, and where they may go from it."""

    # The operand that names the lanes that arrive here, where that is known. Warp operations need it.
    mask: str | None = ALL_LANES
    # Jumps that skip no barrier or warp operation.
    targets: tuple[Target, ...] = ()
    may_exit: bool = False
    # B0 up to this one are in use.
    barriers: int = 0
    depth: int = 0
    repeats: int = 1

    @property
    def whole_block(self) -> bool:
        return self.mask == ALL_LANES

    def diverged(self) -> "Scope":
        return replace(self, mask=None)

    def looped(self, trips: int) -> "Scope":
        return replace(self, repeats=self.repeats * trips)

    def leaving_to(self, *labels: str) -> "Scope":
        return replace(self, targets=self.targets + tuple(Target(label, self.barriers) for label in labels))


class Writer(Protocol):
    """The kernel that is being written."""

    code: Code
    values: Values

    def block(self, scope: Scope) -> None: ...
