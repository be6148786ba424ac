"""A kernel's variables, and the trees of instructions that compute new values for them."""

import re

from . import forms
from .code import BLOCK_NUMBER, HASH, Code, register_after
from .forms import Kind
from .launch import TABLE_WORDS, TABLES, UNIFORM, Table, edgy_integer

PREDICATES = ["P0", "P1", "P2", "P3"]
# For the results of instructions inside a tree.
INNER_PREDICATE = "P4"
UNIFORM_REGISTER = "UR4"
INPUTS = {
    Kind.INTEGER: Table.INTEGERS,
    Kind.WIDE: Table.INTEGERS,
    Kind.SINGLE: Table.SINGLES,
    Kind.DOUBLE: Table.DOUBLES,
    Kind.HALVES: Table.HALVES,
    Kind.BFLOATS: Table.BFLOATS,
}
# Every format holds these exactly.
REALS = ["0", "-0.0", "1", "-1", "0.5", "2", "-3", "0.0625", "1024", "+INF", "-INF"]

INNERMOST_CHOICE = re.compile(r"<([^<>]*)>")
HOLE = re.compile(r"\{(abs )?([a-z]+)(\d?)(\.hi)?\}")
LETTERS = {kind.value: kind for kind in Kind}


class Values:
    def __init__(self, code: Code) -> None:
        self.code, self.random = code, code.random
        themes = self.random.sample(forms.THEMES, self.random.choice([0, 1, 1, 1, 2]))
        self.forms = forms.INTEGERS + 3 * [form for theme in themes for form in theme]
        # redden sets the hardware's mode if all of a kernel flushes, and flushes by hand if part does.
        self.flush_share = self.random.choice([0, 0, 1, 0.5])
        kinds = dict.fromkeys([Kind.WIDE, *(kind for kind, _ in self.forms)])
        self.variables = {Kind.PREDICATE: PREDICATES} | {
            kind: [code.lasting(kind.words) for _ in range(4 if kind == Kind.INTEGER else 2)]
            for kind in kinds
            if kind != Kind.PREDICATE
        }

    def initialise(self) -> None:
        for kind, registers in self.variables.items():
            for register in registers:
                if kind == Kind.PREDICATE:
                    self.code.emit(f"LOP3.LUT {register}, RZ, {HASH}, {self.literal('bit')}, RZ, 0xc0, !PT")
                else:
                    self.load(register, INPUTS[kind], kind.words)

    def input_address(self, table: Table, words: int) -> str:
        """The operand for some aligned words of a table."""
        index, address = self.code.index(TABLE_WORDS // words), self.code.scratch(2)
        self.code.emit(
            f"MOV {address}, {4 * words:#x}", f"IMAD.WIDE.U32 {address}, {index}, {address}, {TABLES}"
        )
        return f"[{address}.64+{table.offset:#x}]"

    def load(self, register: str, table: Table, words: int) -> None:
        self.code.emit(f"LDG.E{size(words)} {register}, {self.input_address(table, words)}")

    def variable(self, kind: Kind = Kind.INTEGER) -> str:
        return self.random.choice(self.variables[kind])

    def literal(self, sort: str) -> str:
        random = self.random
        match sort:
            case "ftz":
                return ".FTZ" if random.random() < self.flush_share else ""
            case "real":
                return random.choice(REALS)
            case "uniform":
                return random.choice([UNIFORM, UNIFORM_REGISTER, BLOCK_NUMBER])
            case "imm":
                return hex(edgy_integer(random))
            case "shift":
                return hex(random.randrange(32))
            case "bit":
                return hex(1 << random.randrange(32))
            case "table":
                return hex(random.getrandbits(8))
            case "selector":
                # The high bit of a digit replicates a byte's sign. It is set in none, one or any of them.
                one = 8 << 4 * random.randrange(4)
                signs = random.choice([0, one, one, random.getrandbits(16) & 0x8888])
                return hex(random.getrandbits(16) & 0x7777 | signs)
        raise ValueError(f"a template has the unknown hole {sort}")

    def operand(self, kind: Kind, depth: int) -> str:
        """A variable, or a result that nothing else uses, which a compiler is free to merge into its user."""
        if depth <= 0 or self.random.random() < 0.4:
            if kind == Kind.INTEGER and self.random.random() < 0.15:
                return HASH
            return self.variable(kind)
        result = INNER_PREDICATE if kind == Kind.PREDICATE else self.code.scratch(kind.words)
        templates = [template for gives, template in self.forms if gives == kind]
        if not templates:
            return self.variable(kind)
        self.code.emit(*self.expand(self.random.choice(templates), {"out": result}, depth - 1))
        return result

    def expand(self, template: str, given: dict[str, str], depth: int = 0) -> list[str]:
        """A template's instructions. Those that compute its operands are emitted."""
        while "<" in template:
            template = INNERMOST_CHOICE.sub(lambda choice: self.random.choice(choice[1].split("|")), template)
        known = given | ({"tmp": self.code.scratch(2)} if "{tmp" in template else {})

        def fill(hole: re.Match[str]) -> str:
            absolute, sort, digit, high = hole.groups()
            text = known.get(sort + digit)
            if text is None:
                text = self.operand(LETTERS[sort], depth) if sort in LETTERS else self.literal(sort)
            if digit:
                known[sort + digit] = text
            return f"|{text}|" if absolute else register_after(text) if high else text

        return HOLE.sub(fill, template).split("; ")

    def bits(self, kind: Kind, register: str) -> str:
        """A register that depends on all of a value, except on which NaN it is."""
        if kind == Kind.INTEGER:
            return register
        result = self.code.scratch()
        self.code.emit(*self.expand(forms.AS_BITS[kind], {"out": result, f"{kind.value}1": register}))
        return result

    def assign(self) -> None:
        """One statement of arithmetic."""
        kind, template = self.random.choice(self.forms)
        target = self.variable(kind)
        instructions = self.expand(template, {"out": target}, self.random.choice([0, 1, 1, 2]))
        if kind != Kind.PREDICATE and self.random.random() < 0.15:
            guard = self.random.choice(["@", "@!"]) + self.variable(Kind.PREDICATE)
            instructions = [f"{guard} {instruction}" for instruction in instructions]
        self.code.emit(*instructions)
        if self.random.random() < 0.8:
            self.code.mix(self.bits(kind, target))
            # Left alone, variables decay to zero or NaN.
            if kind != Kind.PREDICATE and self.random.random() < 0.2:
                self.load(target, INPUTS[kind], kind.words)

    def copy(self) -> None:
        """A statement that costs nothing, and so leaves a block that is empty but for its effect on phis."""
        kind = self.random.choice([Kind.INTEGER, *({Kind.SINGLE} & self.variables.keys())])
        self.code.emit(*self.expand("MOV {out}, <{i}|{w}|{w}|{w.hi}>", {"out": self.variable(kind)}))

    def take(self, register: str) -> None:
        """Lets a word reach the output, and steer what follows."""
        self.code.mix(register)
        self.code.emit(f"MOV {self.variable()}, {register}")

    def condition(self, uniform: bool = False) -> str:
        """A predicate to branch on at once."""
        roll = self.random.random()
        if uniform or roll < 0.4:
            source = BLOCK_NUMBER if uniform else HASH
            self.code.emit(f"LOP3.LUT P5, RZ, {source}, {self.literal('bit')}, RZ, 0xc0, !PT")
            predicate = "P5"
        else:
            predicate = self.operand(Kind.PREDICATE, 1)
        return self.random.choice(["", "!"]) + predicate

    def summarise(self) -> None:
        """Makes the hash depend on every variable."""
        for kind, registers in self.variables.items():
            for register in registers:
                self.code.mix(self.bits(kind, register))


def size(words: int) -> str:
    """The modifier of an access."""
    return f".{32 * words}" if words > 1 else ""
