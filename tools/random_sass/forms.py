"""The arithmetic instructions, as templates.

A template is one or more instructions. In it:

    <a|b|c>    is one of these texts
    {out}      is the result, and {tmp} a scratch register; {out.hi} is the second register of a pair
    {i} ...    is an operand of that kind; with a digit, as in {i1}, it is the same one each time
    {imm} ...  is a number, of a sort that `Values.literal` knows
    {ftz}      is `.FTZ` or nothing, as the kernel has it

P5 and P6 are scratch. Which NaN an instruction gives is not promised, so the bits of a float become an
integer only by the templates in `AS_BITS`, which make all NaNs alike. There is no MUFU, whose last bits are
not promised either.
"""

from enum import Enum


class Kind(Enum):
    """What a register holds. The value is its letter in a template."""

    INTEGER = "i"
    WIDE = "w"
    PREDICATE = "p"
    SINGLE = "f"
    DOUBLE = "d"
    HALVES = "h"
    BFLOATS = "b"

    @property
    def words(self) -> int:
        return 2 if self in (Kind.WIDE, Kind.DOUBLE) else 1


# Operands with their modifiers. Of an instruction's operands, the hardware lets only one be a number.
INT = "<{i}|{i}|{i}|{i}|{imm}|{imm}|{uniform}>"
AMOUNT = "<{i}|{shift}|{shift}>"
PRED = "<{p}|!{p}>"
F = "<{f}|{f}|{f}|{f}|-{f}|{abs f}|-{abs f}>"
F_OR_NUMBER = f"<{F}|{F}|{F}|{{real}}|<RZ|-RZ>>"
D = "<{d}|{d}|{d}|-{d}|{abs d}>"
D_OR_NUMBER = f"<{D}|{D}|{D}|{{real}}|<RZ|-RZ>>"
H = "<{h}|{h}|-{h}|{abs h}><|||.H0_H0|.H1_H1>"
H_OR_NUMBER = f"<{H}|{H}|{H}|{{real}}, {{real}}|<RZ|-RZ>>"
B = "<{b}|{b}|-{b}|{abs b}><|||.H0_H0|.H1_H1>"
B_OR_NUMBER = f"<{B}|{B}|{B}|{{real}}, {{real}}|<RZ|-RZ>>"

ROUNDING = "<|||||||<.RM|.RP|.RZ>>"
TO_INTEGRAL = "<|.FLOOR|.CEIL|.TRUNC>"
SATURATE = "<||||||||.SAT>"
COMBINE = "<AND|AND|OR|XOR>"
ORDER = "<LT|LE|GT|GE|EQ|NE>"
FLOAT_ORDER = f"<{ORDER}|{ORDER}|{ORDER}U|<NUM|NAN>>"
ALSO = f"<PT|{PRED}>"

# Each family is a list of results and templates. Repeats are weights.
Family = list[tuple[Kind, str]]


def giving(kind: Kind, *templates: str) -> Family:
    return [(kind, template) for template in templates]


INTEGERS = giving(
    Kind.INTEGER,
    f"IADD3 {{out}}, <|->{{i}}, {INT}, <RZ|{{i}}|-{{i}}>",
    f"IMAD {{out}}, {{i}}, {INT}, <RZ|{{i}}|-{{i}}>",
    f"IMAD.HI<|.U32> {{out}}, {{i}}, {INT}, <RZ|{{w}}>",
    f"LOP3.LUT {{out}}, {{i}}, {INT}, <RZ|{{i}}>, {{table}}, !PT",
    f"LOP3.LUT {{out}}, {{i}}, {INT}, RZ, <0xc0|0xfc|0x3c>, !PT",
    f"SHF.L<|.W>.U32 {{out}}, {{i}}, {AMOUNT}, RZ",
    f"SHF.R<|.W>.<U32|S32>.HI {{out}}, RZ, {AMOUNT}, {{i}}",
    f"SHF.<L|R><|.W>.<U32|S32|U64|S64><|.HI> {{out}}, {{i}}, {AMOUNT}, {{i}}",
    f"LEA {{out}}, {{i}}, {INT}, {{shift}}",
    f"<LEA.HI {{out}}, {{i}}, {INT}, {{i}}|LEA.HI.SX32 {{out}}, {{i}}, {INT}>, {{shift}}",
    f"SEL {{out}}, {{i}}, {INT}, {PRED}",
    f"IMNMX<|.U32> {{out}}, {{i}}, {INT}, <PT|!PT|{PRED}>",
    "<IABS|BREV|POPC|FLO|FLO.U32|FLO.U32.SH> {out}, {i}",
    f"<SGXT<|.W><|.U32>|BMSK<|.W>> {{out}}, {{i}}, {AMOUNT}",
    "<IDP.4A.<U8|S8>|IDP.2A.<LO|HI>.<U16|S16>>.<U8|S8> {out}, {i}, {i}, {i}",
    "<VABSDIFF<|.U32>|VABSDIFF4.U8.ACC> {out}, {i}, {i}, {i}",
    "MOV {out}, <{i}|{w}|{w.hi}|{imm}>",
    "MOV {out}, <{w}|{w.hi}>",
) + giving(
    Kind.PREDICATE,
    *[f"ISETP.{ORDER}<|.U32>.{COMBINE} {{out}}, PT, {{i}}, {INT}, {ALSO}"] * 2,
    f"PLOP3.LUT {{out}}, PT, {PRED}, {PRED}, {ALSO}, {{table}}, 0x0",
    "LOP3.LUT {out}, RZ, {i}, {bit}, RZ, 0xc0, !PT",
)

CARRIES = (
    giving(
        Kind.WIDE,
        "IADD3 {out}, P5, {w1}, {w2}, RZ; IADD3.X {out.hi}, {w1.hi}, {w2.hi}, RZ, P5, !PT",
        "IADD3 {out}, P5, {w1}, -{w2}, RZ; IADD3.X {out.hi}, {w1.hi}, ~{w2.hi}, RZ, P5, !PT",
        "IADD3 {out}, P5, P6, {w1}, {w2}, {i}; IADD3.X {out.hi}, {w1.hi}, {w2.hi}, RZ, P5, P6",
        f"IADD3 {{out}}, P5, {{i}}, {INT}, RZ; IMAD.X {{out.hi}}, {{i}}, 0x1, {{i}}, P5",
        "LEA {out}, P5, {w1}, {w2}, {shift1}; LEA.HI.X {out.hi}, {w1}, {w2.hi}, {w1.hi}, {shift1}, P5",
        "LEA {out}, P5, {i1}, {w1}, {shift1}; LEA.HI.X.SX32 {out.hi}, {i1}, {w1.hi}, {shift1}, P5",
        *[f"IMAD.WIDE<|.U32> {{out}}, {{i}}, {INT}, <RZ|{{w}}>"] * 2,
        "SHF.L.U64.HI {out.hi}, {w1}, {shift1}, {w1.hi}; SHF.L.U32 {out}, {w1}, {shift1}, RZ",
        "SHF.R.S64 {out}, {w1}, {i1}, {w1.hi}; SHF.R.S32.HI {out.hi}, RZ, {i1}, {w1.hi}",
        "SEL {out}, {w1}, {w2}, {p1}; SEL {out.hi}, {w1.hi}, {w2.hi}, {p1}",
    )
    + giving(
        Kind.INTEGER,
        "IADD3 RZ, P5, {i}, {i}, RZ; IADD3.X RZ, P5, {i}, {i}, RZ, P5, !PT; "
        "IADD3.X {out}, {i}, RZ, RZ, P5, !PT",
        "IMAD.WIDE.U32 {tmp}, P5, {i}, {i}, {w}; IADD3.X {out}, {tmp}, {tmp.hi}, RZ, P5, !PT",
        f"IADD3.X {{out}}, {{i}}, {INT}, RZ, {PRED}, <!PT|{PRED}>",
    )
    + giving(
        Kind.PREDICATE,
        *(
            f"ISETP.{order}.U32.AND P5, PT, {{w1}}, {{w2}}, PT; "
            f"ISETP.{order}<|.U32>.AND.EX {{out}}, PT, {{w1.hi}}, <{{w2.hi}}|{{w1.hi}}>, PT, P5"
            for order in ("LT", "GE", "NE")
        ),
        f"IADD3 RZ, {{out}}, {{i}}, {INT}, RZ",
    )
)

PERMUTES = giving(
    Kind.INTEGER,
    *["PRMT {out}, {i1}, {selector}, <{i}|{i}|{i1}|{i1}|RZ>"] * 8,
    "PRMT {out}, {i}, {i}, {i}",
    *["MOV {tmp}, {imm}; PRMT {out}, {i}, {selector}, {tmp}"] * 2,
    *["PRMT.<F4E|B4E|RC8|ECL|ECR|RC16> {out}, {i}, <{i}|{selector}>, {i}"] * 2,
    "I2IP.<U8|S8>.S32.SAT {out}, {i}, {i}, {i}",
    "I2I.<U8|S8|U16|S16>.S32.SAT {out}, {i}",
)

SINGLES = (
    giving(
        Kind.SINGLE,
        *[f"FADD{{ftz}}{ROUNDING}{SATURATE} {{out}}, {F}, {F_OR_NUMBER}"] * 2,
        *[f"FMUL{{ftz}}{ROUNDING}{SATURATE} {{out}}, {F}, {F_OR_NUMBER}"] * 3,
        *[f"FFMA{{ftz}}{ROUNDING}{SATURATE} {{out}}, {F}, <{F}, {F_OR_NUMBER}|{F_OR_NUMBER}, {F}>"] * 2,
        # A compiler takes these for moves, which they are not for every zero and denormal.
        *[f"FADD{{ftz}} {{out}}, <{{f}}|-{{f}}|{F}>, <RZ|-RZ>"] * 2,
        f"<FMUL{{ftz}} {{out}}, {F}, <1|-1>|FFMA{{ftz}} {{out}}, {F}, <1|-1|{F}>, <RZ|-RZ>>",
        f"FMNMX{{ftz}}<||.NAN> {{out}}, {F}, {F_OR_NUMBER}, <PT|!PT|{PRED}>",
        f"FSEL {{out}}, {F}, {F_OR_NUMBER}, {PRED}",
        f"FSET.BF.{FLOAT_ORDER}{{ftz}}.AND {{out}}, {F}, {F_OR_NUMBER}, {ALSO}",
        f"FRND{{ftz}}{TO_INTEGRAL} {{out}}, {F}",
        f"<I2F<|.U32|.S16|.U16|.S8|.U8>{ROUNDING} {{out}}, {{i}}|I2F.<S64|U64>{ROUNDING} {{out}}, {{w}}>",
        "MOV {out}, <{i}|{f}>",
    )
    + giving(
        Kind.INTEGER,
        f"F2I{{ftz}}<||.U32|.U32|.S16|.U16>{TO_INTEGRAL}.NTZ {{out}}, {F}",
    )
    + giving(Kind.WIDE, f"F2I{{ftz}}.<S64|U64>{TO_INTEGRAL} {{out}}, {F}")
    + giving(
        Kind.PREDICATE,
        *[f"FSETP.{FLOAT_ORDER}{{ftz}}.{COMBINE} {{out}}, PT, {F}, {F_OR_NUMBER}, {ALSO}"] * 2,
    )
)

DOUBLES = (
    giving(
        Kind.DOUBLE,
        *[f"<DADD|DMUL>{ROUNDING} {{out}}, {D}, {D_OR_NUMBER}"] * 3,
        "DADD {out}, <{d}|-{d}>, <RZ|-RZ>",
        f"DFMA{ROUNDING} {{out}}, {D}, {D}, {D_OR_NUMBER}",
        f"FRND.F64{TO_INTEGRAL} {{out}}, {D}",
        f"F2F{{ftz}}.F64.F32 {{out}}, {F}",
        f"<I2F.F64<|.U32> {{out}}, {{i}}|I2F.F64.<S64|U64>{ROUNDING} {{out}}, {{w}}>",
    )
    + giving(Kind.SINGLE, *[f"F2F{{ftz}}.F32.F64{ROUNDING} {{out}}, {D}"] * 2)
    + giving(Kind.INTEGER, f"F2I<|.U32>.F64{TO_INTEGRAL} {{out}}, {D}")
    + giving(Kind.WIDE, f"F2I.<S64|U64>.F64{TO_INTEGRAL} {{out}}, {D}")
    + giving(Kind.PREDICATE, f"DSETP.{FLOAT_ORDER}.{COMBINE} {{out}}, PT, {D}, {D_OR_NUMBER}, {ALSO}")
)

HALVES = (
    giving(
        Kind.HALVES,
        *[f"<HADD2|HMUL2><|||.FTZ>{SATURATE} {{out}}, {H}, {H_OR_NUMBER}"] * 3,
        *[f"HFMA2<|||.FTZ><|||||.SAT|.RELU> {{out}}, {H}, {H}, {H_OR_NUMBER}"] * 2,
        f"HADD2 {{out}}, {H}, <RZ|-RZ>",
        f"HMNMX2<|||.FTZ><||.NAN> {{out}}, {H}, {H_OR_NUMBER}, <PT|!PT>",
        f"HSET2.BF.{FLOAT_ORDER}.AND {{out}}, {H}, {H_OR_NUMBER}, {ALSO}",
        *["F2FP<||||.RELU>.F16.F32.PACK_AB<|||.RZ> {out}, <RZ|{f}>, {f}"] * 4,
        f"<F2F.F16.F32{ROUNDING} {{tmp}}, {F}|I2F.F16<|.S16> {{tmp}}, {{i}}>; "
        "PRMT {out}, {tmp}, 0x5410, {h}",
        f"F2F.F16.F32 {{tmp}}, {F}; MOV {{tmp.hi}}, <0x8000|0x3c00|0x1234>; "
        "PRMT {out}, {tmp}, <0x1054|0x5410>, {tmp.hi}",
        "PRMT {out}, {h}, <0x5410|0x7632|0x1032|0x7610>, {h}",
    )
    + giving(Kind.SINGLE, *["HADD2.F32 {out}, -RZ, <{h}|-{h}|{abs h}>.<H0_H0|H1_H1>"] * 3)
    + giving(Kind.INTEGER, f"HSET2.{FLOAT_ORDER}.AND {{out}}, {H}, {H_OR_NUMBER}, {ALSO}")
    + giving(
        Kind.PREDICATE, f"HSETP2.{FLOAT_ORDER}.AND <{{out}}, PT|PT, {{out}}>, {H}, {H_OR_NUMBER}, {ALSO}"
    )
)

BFLOATS = giving(
    Kind.BFLOATS,
    *[f"HFMA2.BF16_V2<|||||.RELU> {{out}}, {B}, <{B}, {B_OR_NUMBER}|{B_OR_NUMBER}, {B}>"] * 4,
    f"HMNMX2.BF16_V2<||.NAN> {{out}}, {B}, {B_OR_NUMBER}, <PT|!PT>",
    *["F2FP<||||.RELU>.BF16.F32.PACK_AB<|||.RZ> {out}, <RZ|{f}>, {f}"] * 2,
) + giving(Kind.SINGLE, "PRMT {out}, RZ, <0x5410|0x7610>, {b}", "IMAD.U32 {out}, {b}, 0x10000, RZ")

AS_BITS = {
    Kind.WIDE: "IMAD {out}, {w1.hi}, 0x2545f491, {w1}",
    Kind.PREDICATE: "SEL {out}, RZ, 0x1, !{p1}",
    Kind.SINGLE: "FSETP.NAN{ftz}.AND P5, PT, {f1}, {f1}, PT; SEL {out}, {f1}, 0x7fffffff, !P5",
    Kind.DOUBLE: "DSETP.NAN.AND P5, PT, {d1}, {d1}, PT; IMAD {tmp}, {d1.hi}, 0x2545f491, {d1}; "
    "SEL {out}, {tmp}, 0x1, !P5",
    Kind.HALVES: "HSET2.NAN.AND {tmp}, {h1}, {h1}, PT; LOP3.LUT {out}, {h1}, {tmp}, RZ, 0xfc, !PT",
    # Adding 0x7f to a magnitude carries into the sign's place only from a NaN.
    Kind.BFLOATS: "LOP3.LUT {tmp}, {b1}, 0x7fff7fff, RZ, 0xc0, !PT; IADD3 {tmp}, {tmp}, 0x7f007f, RZ; "
    "SHF.R.U32.HI {tmp}, RZ, 0xf, {tmp}; LOP3.LUT {tmp}, {tmp}, 0x10001, RZ, 0xc0, !PT; "
    "IMAD {tmp}, {tmp}, 0xffff, RZ; LOP3.LUT {out}, {b1}, {tmp}, RZ, 0xfc, !PT",
}

# A kernel draws a few of these, so that each is dense where it appears.
THEMES = [CARRIES, PERMUTES, SINGLES, SINGLES + DOUBLES, SINGLES + HALVES, SINGLES + BFLOATS]
