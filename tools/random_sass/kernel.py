"""A whole kernel: its start and end, and the choice of the statements between."""

from collections.abc import Callable
from dataclasses import replace

from . import control, memory, warps
from .code import BLOCK_NUMBER, HASH, OWN_OUTPUT, THREAD, Code
from .launch import OUTPUT, OUTPUT_WORDS_PER_THREAD, THREADS, UNIFORM
from .scope import Scope, Writer
from .values import UNIFORM_REGISTER, Values

MOST_DEPTH = 3
# Loops stop nesting where a statement would run about this often.
MOST_REPEATS = 12

Statement = Callable[[Writer, Scope], None]

# A kernel draws a few of these, so that each is dense where it appears.
THEMES: list[list[Statement]] = [
    [control.several_entries],
    [control.several_ways],
    [warps.collective, warps.uniform_arithmetic, control.warp_branch],
    [memory.pipeline, memory.exchange],
    [memory.matrix_pipeline, warps.matrix_product],
]


def assign(writer: Writer, scope: Scope) -> None:
    writer.values.assign()


def copy(writer: Writer, scope: Scope) -> None:
    writer.values.copy()


def kernel_name(seed: int) -> str:
    """It is mangled, since that tells redden the parameters."""
    name = f"seed_{seed}"
    return f"_Z{len(name)}{name}PKjPjj"


class Kernel:
    def __init__(self, seed: int) -> None:
        self.code = Code(seed)
        self.random = self.code.random
        self.values = Values(self.code)
        themes = self.random.sample(THEMES, self.random.choice([0, 1, 1, 2]))
        self.left_out = {statement for theme in THEMES if theme not in themes for statement in theme}
        self.budget = self.random.randint(8, 18)

    def write(self) -> None:
        code, place = self.code, self.code.scratch()
        code.emit(
            f"S2R {THREAD}, SR_TID.X",
            f"S2R {BLOCK_NUMBER}, SR_CTAID.X",
            f"ULDC {UNIFORM_REGISTER}, {UNIFORM}",
            f"IMAD {place}, {BLOCK_NUMBER}, {THREADS:#x}, {THREAD}",
            f"MOV {OWN_OUTPUT}, {4 * OUTPUT_WORDS_PER_THREAD:#x}",
            f"IMAD.WIDE.U32 {OWN_OUTPUT}, {place}, {OWN_OUTPUT}, {OUTPUT}",
            f"IADD3 {BLOCK_NUMBER}, {BLOCK_NUMBER}, {UNIFORM}, RZ",
            f"IMAD {BLOCK_NUMBER}, {BLOCK_NUMBER}, {self.random.getrandbits(31) | 1:#x}, RZ",
            f"IMAD {HASH}, {place}, {self.random.getrandbits(31) | 1:#x}, {BLOCK_NUMBER}",
            f"STS {memory.OWN_SHARED}, {HASH}",
        )
        code.mix(place)
        self.values.initialise()
        # Threads stay together at first; later ones may exit early.
        last_part = self.budget // 4
        while self.budget > 0:
            self.statement(Scope() if self.budget > last_part else Scope(mask=None, may_exit=True))
        self.values.summarise()
        code.emit(f"STG.E [{OWN_OUTPUT}.64], {HASH}", "EXIT")

    def block(self, scope: Scope) -> None:
        inner = replace(scope, depth=scope.depth + 1)
        for number in range(self.random.choice([1, 1, 2, 3])):
            if number == 0 or self.budget > 0:
                self.statement(inner)

    def statement(self, scope: Scope) -> None:
        self.budget -= 1
        nests = scope.depth < MOST_DEPTH and self.budget > 0
        loops = nests and scope.repeats * control.TRIPS <= MOST_REPEATS
        together, whole_block = scope.mask is not None, scope.whole_block
        weights: dict[Statement, float] = {
            assign: 12,
            copy: 3 * (scope.depth > 0),
            memory.own_words: 1.5,
            control.leave: 3 * bool(scope.targets),
            control.early_exit: 3 * scope.may_exit,
            control.branch: 2.5 * nests,
            control.loop: 1.5 * loops,
            control.several_entries: 5 * loops,
            control.several_ways: 6 * nests,
            control.warp_branch: 3 * (together and nests),
            warps.collective: 8 * together,
            warps.uniform_arithmetic: 1.5 * whole_block,
            warps.matrix_product: 2 * whole_block,
            memory.exchange: 3 * whole_block,
            memory.pipeline: 6 * (whole_block and loops),
            memory.matrix_pipeline: 2 * (whole_block and loops),
        }
        drawn = {statement: weight for statement, weight in weights.items() if statement not in self.left_out}
        (statement,) = self.random.choices(list(drawn), list(drawn.values()))
        if statement in (memory.pipeline, memory.matrix_pipeline):
            # It is as long as several others.
            self.budget -= 3
        statement(self, scope)


def kernel(seed: int) -> str:
    name, written = kernel_name(seed), Kernel(seed)
    written.write()
    return "\n".join([f'.section .text.{name},"ax",@progbits', f"{name}:", *written.code.lines, ""])
