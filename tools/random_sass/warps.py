"""Operations on which the lanes of a warp work together: shuffles, votes, reductions and matrix products."""

from dataclasses import dataclass

from .code import register_after
from .launch import Table
from .scope import Scope, Writer
from .values import UNIFORM_REGISTER

# A shuffle's last operand holds the bits of a lane's number that name its segment, and the last lane to read.
WHOLE_WARP = [
    "SHFL.<IDX|DOWN|BFLY> PT, {out}, {i}, <{i}|{shift}>, <0x1f|0x1f|0x101f|0x181f|0x1c1f>",
    "SHFL.UP PT, {out}, {i}, <{i}|{shift}>, <RZ|0x1000|0x1800>",
    "SHFL.DOWN P5, {out}, {i}, {shift}, 0x1f; @P5 IADD3 {out}, {out}, {i}, RZ",
    "VOTE.<ANY|ALL|EQ> {out}, P5, <{p}|!{p}>; @P5 BREV {out}, {out}",
]
# What these give does not depend on the lanes outside the mask.
SOME_LANES = [
    "FLO.U32 {tmp}, {mask}; WARPSYNC {mask}; SHFL.IDX PT, {out}, {i}, {tmp}, 0x1f",
    "WARPSYNC {mask}; VOTE.ANY {out}, PT, <{p}|!{p}>; LOP3.LUT {out}, {out}, {mask}, RZ, 0xc0, !PT",
    "LOP3.LUT {tmp}, {i}, 0x3, RZ, 0xc0, !PT; WARPSYNC {mask}; MATCH.ANY {out}, {tmp}; "
    "LOP3.LUT {out}, {out}, {mask}, RZ, 0xc0, !PT",
    "WARPSYNC {mask}; REDUX<|.OR|.XOR|.SUM|.MIN|.MAX|.MIN.S32|.MAX.S32> UR5, {i}; MOV {out}, UR5",
]
UNIFORM_DATAPATH = [
    "UIADD3 {u}, {u}, {imm}, URZ",
    "UIMAD {u}, {u}, 0x2c1b3c6d, {u}; ULOP3.LUT {u}, {u}, {imm}, URZ, 0x3c, !UPT",
    "USHF.L.W.U32.HI {u}, {u}, {shift}, {u}",
    "UISETP.GT.AND UP0, UPT, {u}, {imm}, UPT; USEL {u}, {u}, {imm}, UP0",
    "VOTEU.ANY {u}, UPT, {p}",
]


def collective(writer: Writer, scope: Scope) -> None:
    code, values = writer.code, writer.values
    template = code.random.choice(SOME_LANES + (2 * WHOLE_WARP if scope.whole_block else []))
    result = code.scratch()
    code.emit(*values.expand(template, {"out": result, "mask": str(scope.mask)}, 1))
    values.take(result)


def uniform_arithmetic(writer: Writer, scope: Scope) -> None:
    code = writer.code
    code.emit(*writer.values.expand(code.random.choice(UNIFORM_DATAPATH), {"u": UNIFORM_REGISTER}))
    code.mix(UNIFORM_REGISTER)


@dataclass(frozen=True)
class Product:
    """A matrix instruction, with factors for which it is exact, and the registers that each operand takes."""

    opcode: str
    factors: Table
    a_words: int
    b_words: int
    sum_words: int

    def instruction(self, sums: str, a: str, b: str) -> str:
        row, column = (".ROW", ".COL") if self.opcode.startswith("IMMA") else ("", "")
        return f"{self.opcode} {sums}, {a}{row}, {b}{column}, {sums}"


# Repeats are weights.
PRODUCTS = [
    *[Product("HMMA.16816.F32", Table.WHOLE_HALVES, 4, 2, 4)] * 3,
    Product("HMMA.16816.F16", Table.WHOLE_HALVES, 4, 2, 2),
    Product("HMMA.1688.F32", Table.WHOLE_HALVES, 2, 1, 4),
    Product("HMMA.16816.F32.BF16", Table.WHOLE_BFLOATS, 4, 2, 4),
    Product("HMMA.1688.F32.TF32", Table.WHOLE_SINGLES, 4, 2, 4),
    Product("IMMA.16832.S8.S8", Table.INTEGERS, 4, 2, 4),
    Product("IMMA.16816.U8.S8", Table.INTEGERS, 2, 1, 4),
    Product("IMMA.8816.S8.U8", Table.INTEGERS, 1, 1, 2),
]


def clear_sums(writer: Writer, sums: str, product: Product) -> None:
    writer.code.emit(*(f"MOV {register_after(sums, word)}, RZ" for word in range(product.sum_words)))


def report_sums(writer: Writer, sums: str, product: Product) -> None:
    for word in range(product.sum_words):
        writer.code.mix(register_after(sums, word))


def matrix_product(writer: Writer, scope: Scope) -> None:
    code, values = writer.code, writer.values
    product = code.random.choice(PRODUCTS)
    a = code.scratch(product.a_words)
    values.load(a, product.factors, product.a_words)
    # Two products that share a factor make the one wider product that other GPUs have.
    pairs = [(code.scratch(4), code.scratch(2)) for _ in range(code.random.randint(1, 2))]
    for sums, b in pairs:
        clear_sums(writer, sums, product)
        values.load(b, product.factors, product.b_words)
    code.emit(*[product.instruction(sums, a, b) for sums, b in pairs] * code.random.randint(1, 2))
    for sums, _ in pairs:
        report_sums(writer, sums, product)
