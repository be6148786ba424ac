"""Random expressions. None has a side effect or undefined behaviour, whatever its operands hold."""

from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Type:
    """One of the prelude's scalar types."""

    name: str

    def __str__(self) -> str:
        return self.name

    @property
    def bits(self) -> int:
        return int(self.name[1:])

    @property
    def is_float(self) -> bool:
        return self.name[0] == "f"

    @property
    def wrapping(self) -> "Type":
        """The type in which arithmetic on this one wraps instead of overflowing."""
        return U64 if self.bits == 64 else U32


U8, I8, U16, I16, U32, I32, U64, I64, F32, F64 = (
    Type(name) for name in ("u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f32", "f64")
)
# Repeats are weights.
INTEGERS = [U8, I8, U16, I16, U32, U32, U32, I32, I32, U64, U64, I64]
FLOATS = [F32, F32, F64]
TYPES = INTEGERS + FLOATS
EQUALITY = ["==", "!="]


@dataclass(frozen=True)
class Value:
    """Something in scope that can be read: a variable, a parameter or a thread's number."""

    text: str
    type: Type


@dataclass(frozen=True)
class Array:
    name: str
    type: Type
    length: int


def flushed(text: str, type: Type) -> str:
    """Marks an operand or result of arithmetic, which -ftz flushes if it is a single."""
    return f"FLUSHED({text})" if type == F32 else text


def convert(text: str, source: Type, target: Type) -> str:
    if source == target:
        return text
    if source.is_float and not target.is_float:
        return f"({target})to_{target if target.bits >= 32 else I32}({text})"
    if source.is_float:
        return flushed(f"({target}){flushed(text, source)}", target)
    return f"({target}){text}"


def digest(value: Value) -> str:
    """32 bits that depend on all of a value."""
    text = f"bits({value.text})" if value.type.is_float else value.text
    return f"fold({text})" if value.type.bits == 64 else f"(u32){text}"


@dataclass
class Expressions:
    """Makes expressions over the given values and arrays."""

    random: Random
    values: list[Value]
    arrays: list[Array]

    def of(self, type: Type, depth: int = 2) -> str:
        if depth <= 0 or self.random.random() < 0.1:
            return self.leaf(type)
        roll = self.random.random()
        if roll < 0.08:
            return f"({self.condition(depth - 1)} ? {self.of(type, depth - 1)} : {self.of(type, depth - 1)})"
        if roll < 0.2:
            source = self.random.choice(TYPES)
            return convert(self.of(source, depth - 1), source, type)
        if type == F32 and roll < 0.23:
            return f"reinterpret<f32>({self.of(U32, depth - 1)})"
        form = self.float_form(type) if type.is_float else self.integer_form(type)
        return flushed(f"({type})({self.fill(form, type, depth - 1)})", type)

    def fill(self, form: str, type: Type, depth: int) -> str:
        """Replaces each <:T:> in a form by an expression of type T, and <::> by one of `type`."""
        head, *holes = form.split("<:")
        for hole in holes:
            name, rest = hole.split(":>", 1)
            head += (self.of(Type(name), depth) if name else flushed(self.of(type, depth), type)) + rest
        return head

    def integer_form(self, type: Type) -> str:
        pick, wide = self.random.choice, type.wrapping
        shift = self.random.randrange(1, type.bits)
        divisor = pick([2, 3, 5, 7, 10, 16, 24, 100, 127])
        forms = [
            *(f"({wide})<::> {operator} ({wide})<::>" for operator in "++--**&|^^"),
            f"({wide})<::> * ({wide})<::> + ({wide})<::>",
            f"(<::> & <::>) {pick('|^')} ~<::>",
            # If ptxas 13.0 negates in 16 bits and then extends the sign, it takes -(-32768) for 32768.
            f"{'in->zero ' if type.bits == 16 else ''}-({wide})<::>",
            f"({wide})<::> << (<:u32:> & {wide.bits - 1})",
            f"<::> >> (<:u32:> & {wide.bits - 1})",
            f"(({wide})<::> << {shift}) + ({wide})<::>",
            f"<::> >> {shift}",
            f"(<::> >> {shift}) & {pick([1, 15, 255, 1023])}",
            f"<::> {pick('/%')} {divisor}",
            f"{pick(['quotient', 'modulo'])}<{type}>(<::>, <::>)",
            f"{pick(['least', 'most'])}<{type}>(<::>, <::>)",
            f"{pick(['ones', 'leading', 'first'])}(({wide})<::>)",
        ]
        if type.bits >= 32:
            forms += ["high(<::>, <::>)", f"bits(<:f{type.bits}:>)"]
        if type.bits == 32:
            forms += ["reverse(<::>)", f"{pick(['permute', 'funnel'])}(<::>, <::>, <:u32:>)", "lookup(<::>)"]
        if type.bits == 64:
            forms += ["(u64)<:u32:> * <:u32:>", "(i64)<:i32:> * <:i32:>", "(u64)<:u32:> << 32 | <:u32:>"]
        return pick(forms)

    def float_form(self, type: Type) -> str:
        pick = self.random.choice
        forms = [
            *(f"<::> {operator} <::>" for operator in "++--**/"),
            "fma(<::>, <::>, <::>)",
            "- <::>",
            "fabs(<::>)",
            "sqrt(fabs(<::>))",
            f"{pick(['floor', 'ceil', 'trunc', 'rint'])}(<::>)",
            f"{pick(['minimum', 'maximum'])}<{type}>(<::>, <::>)",
            pick(["add_down(<::>, <::>)", "multiply_up(<::>, <::>)", "fma_to_zero(<::>, <::>, <::>)"]),
            f"({type})<:i16:> / 64",
        ]
        if type == F32:
            forms.append(pick(["narrow_down(<:f64:>)", "convert_up(<:i32:>)"]))
        return pick(forms)

    def leaf(self, type: Type) -> str:
        roll = self.random.random()
        if roll < 0.12:
            return self.literal(type)
        if roll < 0.25 and self.arrays:
            array = self.random.choice(self.arrays)
            return convert(self.element(array), array.type, type)
        return self.variable(type)

    def variable(self, type: Type) -> str:
        alike = [value for value in self.values if value.type.is_float == type.is_float]
        value = self.random.choice(alike if alike and self.random.random() < 0.9 else self.values)
        return convert(value.text, value.type, type)

    def element(self, array: Array) -> str:
        if self.random.random() < 0.2:
            return f"{array.name}[{self.random.randrange(array.length)}]"
        return f"{array.name}[{self.variable(U32)} % {array.length}]"

    def literal(self, type: Type) -> str:
        pick = self.random.choice
        if type.is_float:
            numbers = [0.0, -0.0, 1.0, -1.0, 0.5, 3.0, 0.1, 1e-3, 1e10, 1e-38, self.random.uniform(-9, 9)]
            return f"({type}){pick(numbers)!r}"
        power = 1 << self.random.randrange(type.bits)
        number = pick([self.random.randrange(17), power, power - 1, -power, self.random.getrandbits(64)])
        return f"({type}){number % (1 << type.bits):#x}ull"

    def condition(self, depth: int = 1) -> str:
        roll = self.random.random()
        if roll < 0.2 and depth > 0:
            return (
                f"({self.condition(depth - 1)} {self.random.choice(['&&', '||', '!='])} {self.condition(0)})"
            )
        if roll < 0.55:
            remainder = f"{self.variable(U32)} % {self.random.choice([2, 3, 4, 5])}"
            return f"({remainder} {self.random.choice(EQUALITY)} 1)"
        type = self.random.choice(TYPES)
        operator = self.random.choice(["<", "<", ">", "<=", ">=", "==", "!="])
        negation = "!" if self.random.random() < 0.2 else ""
        left, right = flushed(self.variable(type), type), flushed(self.of(type, depth), type)
        return f"({negation}({left} {operator} {right}))"
