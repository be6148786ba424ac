"""Statements on memory. A thread touches another's words only with a barrier between them."""

from . import control, warps
from .code import BLOCK_NUMBER, OWN_OUTPUT, THREAD
from .launch import OUTPUT_WORDS_PER_THREAD, THREADS, Table
from .scope import Scope, Writer
from .values import size

BARRIER = "BAR.SYNC.DEFER_BLOCKING 0x0"
# Shared memory starts with a word for each thread alone. Tiles follow, which statements use in turn.
OWN_SHARED = f"[{THREAD}.X4]"
TILES = 4 * THREADS
MOST_ROUNDS = 4


def own_words(writer: Writer, scope: Scope) -> None:
    """A store, and perhaps a load of another size, where no other thread goes."""
    code, values, random = writer.code, writer.values, writer.code.random
    # The first word of the output is for the hash.
    word = 4 * random.randrange(1, OUTPUT_WORDS_PER_THREAD)
    store, load, base, start = random.choice(
        [("STS", "LDS", f"{THREAD}.X4", 0), ("STG.E", "LDG.E", f"{OWN_OUTPUT}.64", word)]
    )
    store_size, place = random.choice([("", 0), ("", 0), (".U16", 2), (".U8", 1), (".U8", 3)])
    code.emit(*values.expand(f"<||@{{p}} >{store}{store_size} [{base}+{start + place:#x}], {{i}}", {}))
    if random.random() < 0.7:
        load_size, place = random.choice([("", 0), ("", 0), (".S16", 2), (".U16", 0), (".S8", 3), (".U8", 1)])
        loaded = code.scratch()
        code.emit(f"{load}{load_size} {loaded}, [{base}+{start + place:#x}]")
        values.take(loaded)


def exchange(writer: Writer, scope: Scope) -> None:
    """Threads pass values through a tile or a counting barrier."""
    code, values = writer.code, writer.values
    roll, got = code.random.random(), code.scratch()
    if roll < 0.2:
        code.emit(f"BAR.RED.POPC.DEFER_BLOCKING 0x0, {values.condition()}", f"B2R.RESULT {got}")
    else:
        code.emit(f"STS [{THREAD}.X4+{TILES:#x}], {values.variable()}", BARRIER)
        if roll < 0.5:
            atomic = f"<|@{{p}} >ATOMS.<ADD|XOR|MIN|MAX.S32> RZ, [{code.index(THREADS)}.X4+{TILES:#x}], {{i}}"
            code.emit(*values.expand(atomic, {}), BARRIER)
        code.emit(f"LDS {got}, [{code.index(THREADS)}.X4+{TILES:#x}]", BARRIER)
    values.take(got)


class Pipeline:
    """A software-pipelined loop over a ring of tiles.

    Each round waits for a tile, loads from it, and starts to refill one. What it loaded is used only later,
    so a compiler is tempted to move the loads down, past a barrier that guards them from other warps.
    """

    def __init__(self, writer: Writer, scope: Scope, product: warps.Product | None) -> None:
        self.writer, self.code, self.random = writer, writer.code, writer.code.random
        self.scope, self.product = scope.looped(MOST_ROUNDS), product
        self.stages = self.random.randint(1, 2)
        # The tiles filled before the loop. If all are, a round refills the tile that it has just read.
        self.lead = self.random.choice([self.stages, self.stages, 1])
        self.words_per_thread = self.random.choice([1, 2, 4])
        self.tile_words = THREADS * self.words_per_thread
        self.is_asynchronous = self.random.random() < 0.6
        self.round = self.code.lasting()

    def address(self, ahead: int, index: str, words: int) -> str:
        """The operand for an element of so many words, in the tile of a later round."""
        at = self.code.scratch()
        self.code.emit(
            f"IADD3 {at}, {self.round}, {ahead:#x}, RZ",
            f"LOP3.LUT {at}, {at}, {self.stages - 1:#x}, RZ, 0xc0, !PT",
            f"IMAD {at}, {at}, {4 * self.tile_words:#x}, RZ",
            f"IMAD {at}, {index}, {4 * words:#x}, {at}",
        )
        return f"[{at}+{TILES:#x}]"

    def anywhere(self, words: int) -> str:
        return self.address(0, self.code.index(self.tile_words // words), words)

    def fill(self, ahead: int) -> None:
        code, values, words = self.code, self.writer.values, self.words_per_thread
        source = values.input_address(self.product.factors if self.product else Table.INTEGERS, words)
        to = self.address(ahead, THREAD, words)
        if self.is_asynchronous:
            # Where the predicate is false, the copy writes zeros.
            code.emit(*values.expand(f"LDGSTS.E{size(words)} {to}, {source}<||, {{p}}>; LDGDEPBAR", {}))
        else:
            data = code.scratch(words)
            code.emit(f"LDG.E{size(words)} {data}, {source}", f"STS{size(words)} {to}, {data}")

    def wait(self, pending: int) -> None:
        self.code.emit(*([f"DEPBAR.LE SB0, {pending:#x}"] if self.is_asynchronous else []), BARRIER)

    def sometimes(self, loaded: list[str]) -> None:
        """A conditional block, which uses these registers."""
        with control.region(self.writer, self.scope) as inner:
            past = self.code.label()
            self.code.jump(past, self.writer.values.condition(inner.whole_block))
            self.use(loaded)
            self.writer.block(inner.diverged())
            self.code.place(past)

    def other_work(self) -> None:
        """A branch puts what follows in another basic block."""
        if self.random.random() < 0.5:
            self.sometimes([])

    def use(self, loaded: list[str]) -> None:
        for register in loaded:
            self.writer.values.take(register)

    def load_matrices(self, words: int) -> str:
        fragment = self.code.lasting(words)
        # Transposing moves 16 bits at a time, which would cut a single in two.
        may_transpose = self.product is not None and self.product.factors != Table.WHOLE_SINGLES
        layout = "MT88" if may_transpose and self.random.random() < 0.4 else "M88"
        self.code.emit(f"LDSM.16.{layout}{f'.{words}' if words > 1 else ''} {fragment}, {self.anywhere(4)}")
        return fragment

    def write(self) -> None:
        code, random, product = self.code, self.random, self.product
        now, conditionally, next_round, after_loop = uses = [list[str]() for _ in range(4)]
        loaded = [code.lasting() for _ in range(random.randint(1, 3))]
        for register in loaded:
            random.choice([*uses, conditionally]).append(register)
        sums = code.lasting(4) if product else "RZ"
        code.emit(*(f"MOV {register}, RZ" for register in [self.round, *loaded]))
        if product:
            warps.clear_sums(self.writer, sums, product)
        for ahead in range(self.lead):
            self.fill(ahead)

        head = code.label()
        code.place(head)
        self.wait(self.lead - 1)
        self.use(next_round)
        for register in loaded:
            code.emit(f"LDS {register}, {self.anywhere(1)}")
        factors = (
            [self.load_matrices(words) for words in (product.a_words, product.b_words)] if product else []
        )
        self.other_work()
        if self.lead == self.stages:
            code.emit(BARRIER)
            self.other_work()
        self.use(now)
        if conditionally:
            self.sometimes(conditionally)
        if product:
            code.emit(product.instruction(sums, *factors))
        self.fill(self.lead)
        last = code.scratch()
        code.emit(
            f"SHF.R.U32.HI {last}, RZ, {random.randrange(30):#x}, {BLOCK_NUMBER}",
            f"LOP3.LUT {last}, {last}, {MOST_ROUNDS - 1:#x}, RZ, 0xc0, !PT",
            f"IADD3 {self.round}, {self.round}, 0x1, RZ",
            f"ISETP.LE.AND P6, PT, {self.round}, {last}, PT",
        )
        code.jump(head, "P6")

        self.wait(0)
        self.use(after_loop)
        if product:
            warps.report_sums(self.writer, sums, product)


def pipeline(writer: Writer, scope: Scope) -> None:
    Pipeline(writer, scope, None).write()


def matrix_pipeline(writer: Writer, scope: Scope) -> None:
    Pipeline(writer, scope, writer.code.random.choice(warps.PRODUCTS)).write()
