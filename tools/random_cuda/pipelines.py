"""Software-pipelined loops over a ring of tiles in shared memory.

Each round waits for a tile, loads from it, and starts to refill one. What it loaded is used only later, so a
compiler is tempted to move the loads down, past a barrier after which other warps overwrite the tile.
"""

from . import matrices
from .expressions import U32
from .scope import Feature, Lines, Scope, Writer, braces, uniform_expressions

MOST_ROUNDS = 4


class Pipeline:
    def __init__(self, writer: Writer, scope: Scope) -> None:
        self.writer, self.random = writer, writer.random
        self.ring, self.round = writer.name("s"), writer.name("n")
        self.outside, self.inside = scope, scope.looped(self.round, MOST_ROUNDS)
        self.stages = self.random.randint(1, 3)
        # The tiles filled before the loop. If all are, a round refills the tile that it has just read.
        self.lead = self.random.choice([self.stages, self.stages, max(1, self.stages - 1)])
        self.words_per_thread = self.random.choice([1, 2, 4])
        self.words = writer.threads * self.words_per_thread
        self.is_asynchronous = self.random.random() < 0.6
        self.product = self.random.choice(matrices.PRODUCTS) if Feature.MATRICES in writer.features else None

    def fill(self, round: str) -> Lines:
        """Each thread brings its own words of a round's tile."""
        count, source = self.words_per_thread, self.product.factors if self.product else "of_u32"
        to = f"&{self.ring}[({round}) % {self.stages}][TID * {count}]"
        start = f"&in->{source}[(hash + {round}) % {64 // count} * {count}]"
        if not self.is_asynchronous:
            return [f"({to})[{word}] = ({start})[{word}];" for word in range(count)]
        size = 4 * count
        read = self.random.choice([str(size), str(size), f"hash % 5 ? {size} : 0", f"hash % {count + 1} * 4"])
        return [f"copy_async<{size}>({to}, {start}, {read});", "commit_copies();"]

    def wait(self, pending: int) -> Lines:
        return [*([f"wait_for_copies<{pending}>();"] if self.is_asynchronous else []), "barrier();"]

    def other_work(self) -> Lines:
        """Often a branch, which puts what follows in another basic block."""
        scope, roll = self.inside.diverged(), self.random.random()
        if roll < 0.3:
            return []
        if roll < 0.6:
            return self.writer.block(scope)
        return braces(f"if ({self.condition()})", self.writer.block(scope))

    def condition(self) -> str:
        uniform = self.random.random() < 0.4
        return (
            uniform_expressions(self.random) if uniform else self.writer.expressions(self.inside)
        ).condition(0)

    def lines(self) -> Lines:
        writer, random = self.writer, self.random
        tile = f"{self.ring}[{self.round} % {self.stages}]"
        before: Lines = [f"SHARED __align__(16) u32 {self.ring}[{self.stages}][{self.words}];"]
        loads: Lines = []
        uses: Lines = []
        after: Lines = []
        for _ in range(random.randint(1, 3)):
            value, place = writer.name("x"), f"{tile}[(hash >> {random.randrange(16)}) % {self.words}]"
            before.append(f"u32 {value} = 0;")
            when = random.choice(["this round", "sometimes", "sometimes", "next round", "after the loop"])
            use = writer.update(self.outside, value, U32)
            loads += [*(use if when == "next round" else []), f"{value} = {place};"]
            if when == "after the loop":
                after += use
            elif when == "sometimes":
                uses += braces(f"if ({self.condition()})", use + writer.block(self.inside.diverged()))
            elif when == "this round":
                uses += use
        if self.product:
            a, b, sums = (writer.name("fragment") for _ in range(3))
            before.append(f"Fragment {sums} = {{}};")
            loads.append(f"Fragment {a} = {matrices.load(writer, self.product, tile, self.words, 4)};")
            loads.append(f"Fragment {b} = {matrices.load(writer, self.product, tile, self.words, 2)};")
            uses.append(f"{sums} = {self.product.function}({a}, {b}, {sums});")
            after += matrices.report(writer, self.outside, sums)

        body = [*self.wait(self.lead - 1), *loads, *self.other_work()]
        if self.lead == self.stages:
            body += ["barrier();", *self.other_work()]
        refill = self.fill(f"{self.round} + {self.lead}")
        body += uses + refill if random.random() < 0.7 else refill + uses
        last = f"{uniform_expressions(random).variable(U32)} % {MOST_ROUNDS}"
        head = f"for (u32 {self.round} = 0; {self.round} <= {last}; {self.round}++)"
        before += [line for round in range(self.lead) for line in self.fill(str(round))]
        return [*before, "#pragma unroll 1", *braces(head, body), *self.wait(0), *after]


def statement(writer: Writer, scope: Scope) -> Lines:
    return braces("", Pipeline(writer, scope).lines())
