"""Statements that compute in half and bfloat16, single and packed."""

from dataclasses import dataclass

from .expressions import F32, U32, Expressions, flushed
from .scope import Lines, Scope, Writer

# Zeros, ones, a half, the least denormal and the greatest number.
LITERALS = {
    "f16": [0x0000, 0x8000, 0x8000, 0x3C00, 0xBC00, 0x3800, 0x0001, 0x7BFF],
    "bf16": [0x0000, 0x8000, 0x8000, 0x3F80, 0xBF80, 0x3F00, 0x0001, 0x7F7F],
}
OPERAND_COUNTS = {"add": 2, "sub": 2, "mul": 2, "fma": 3, "min": 2, "max": 2, "neg": 1, "abs": 1}


@dataclass
class Halves:
    """Makes expressions in one format. Their values may be any NaN, so only `bits_` may look at them."""

    make: Expressions
    format: str

    def suffix(self, packed: bool) -> str:
        return f"{self.format}x2" if packed else self.format

    def of(self, packed: bool, depth: int) -> str:
        random = self.make.random
        roll = random.random()
        if depth <= 0:
            return self.leaf(packed)
        if roll < 0.35:
            singles = [self.single(depth) for _ in range(1 + packed)]
            return f"narrow_{self.suffix(packed)}({', '.join(singles)})"
        if roll < 0.45 and packed:
            return f"((u32){self.of(False, depth - 1)} << 16 | {self.of(False, depth - 1)})"
        if roll < 0.45:
            return f"(u16)({self.of(True, depth - 1)} >> {random.choice([0, 16])})"
        name, count = random.choice(list(OPERAND_COUNTS.items()))
        operands = [self.of(packed, depth - random.randint(1, 2)) for _ in range(count)]
        return f"{name}_{self.suffix(packed)}({', '.join(operands)})"

    def single(self, depth: int) -> str:
        """One operation in single precision, which is how libraries do most of their half arithmetic."""
        random = self.make.random
        a, b, c = (
            flushed(self.widened(depth - 1) if random.random() < 0.6 else self.make.leaf(F32), F32)
            for _ in range(3)
        )
        forms = [f"{a} * {b}", f"{a} * {b}", f"{a} + {b}", f"{a} - {b}", f"fma({a}, {b}, {c})", f"- {a}"]
        return flushed(random.choice(forms), F32)

    def widened(self, depth: int) -> str:
        return f"widen_{self.format}({self.of(False, depth)})"

    def leaf(self, packed: bool) -> str:
        random = self.make.random
        roll = random.random()
        if roll < 0.2:
            high, low = random.choices(LITERALS[self.format], k=2)
            pair = f"{high << 16 | low:#x}u"
        elif roll < 0.3:
            pair = self.make.variable(U32)
        else:
            pair = f"in->of_{self.format}[(hash >> {random.randrange(27)}) % INPUTS]"
        return pair if packed else f"(u16){pair}"


def statement(writer: Writer, scope: Scope) -> Lines:
    random = writer.random
    halves = Halves(writer.expressions(scope), random.choice(["f16", "f16", "bf16"]))
    depth, packed = random.randint(1, 3), random.random() < 0.5
    if random.random() < 0.2:
        return writer.update(scope, halves.widened(depth), F32)
    return writer.update(scope, f"bits_{halves.suffix(packed)}({halves.of(packed, depth)})", U32)
