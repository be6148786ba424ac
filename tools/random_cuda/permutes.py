"""Statements that permute bytes. They come in chains, since compilers merge one permute into the next."""

from .expressions import U32, Expressions
from .scope import Lines, Scope, Writer

MODES = ["f4e", "b4e", "rc8", "ecl", "ecr", "rc16"]
# The bits of a selector that replicate a byte's sign.
SIGNS = 0x8888


def chain(make: Expressions, depth: int) -> str:
    random = make.random
    if depth <= 0:
        return random.choice([make.leaf(U32), make.of(U32, 1), "hash"])
    first = chain(make, depth - 1)
    operands = [first, first if random.random() < 0.4 else chain(make, depth - 2)]
    random.shuffle(operands)
    name = f"prmt_{random.choice(MODES)}" if random.random() < 0.3 else "prmt"
    one_sign = 8 << 4 * random.randrange(4)
    signs = random.choice([0, one_sign, one_sign, random.getrandbits(16) & SIGNS])
    constant = random.getrandbits(16) & ~SIGNS | signs
    if random.random() < 0.3:
        return f"{name}({', '.join(operands)}, {make.variable(U32)})"
    call = f"{name}({', '.join(operands)}, {constant:#x})"
    # ptxas 13.0 can lose an operand when it merges a permute that replicates a sign into a later one.
    return f"({call} ^ in->zero)" if name == "prmt" and constant & SIGNS else call


def statement(writer: Writer, scope: Scope) -> Lines:
    return writer.update(scope, chain(writer.expressions(scope), writer.random.randint(1, 3)), U32)
