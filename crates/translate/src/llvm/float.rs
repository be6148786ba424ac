//! Floating-point operations. The IR holds bits, so each casts its operands and its result.

use super::function::{Operand, Writer, snake_case, type_name};
use crate::ir::{
    Approximation, FloatMode, FloatOp, Format, INTEGER_DIVISION_BIAS, Inst, IntOp, Op, Outcomes, Rounding,
    Space, ValueId,
};

/// A format's type, and its suffix in the names of intrinsics.
fn spelling(format: Format) -> (&'static str, &'static str) {
    match format {
        Format::F16 => ("half", "f16"),
        Format::F16x2 => ("<2 x half>", "v2f16"),
        Format::F32 => ("float", "f32"),
        Format::F64 => ("double", "f64"),
    }
}

/// By the bits of [`Outcomes`].
const PREDICATES: [&str; 16] = [
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule",
    "une", "true",
];

impl Writer<'_> {
    pub(super) fn float(&self, inst: &Inst, args: &[Operand]) -> Operand {
        let ty = &type_name(inst.ty);
        let floats =
            |format| args.iter().map(|arg| self.cast("bitcast", arg, spelling(format).0)).collect::<Vec<_>>();
        let (from, to) = (Format::of(self.function[inst.args[0]].ty), Format::of(inst.ty));
        let result = match inst.op {
            Op::Float(op, mode) => self.arithmetic(op, mode, inst, &floats(mode.format)),
            Op::FloatCompare(Outcomes(set), mode) => {
                let mut args = floats(mode.format);
                for side in (0..2).filter(|&side| mode.flush && self.risks_integer_test(inst, side)) {
                    args[side] = self.opaque(&args[side]);
                }
                self.emit(
                    ty,
                    format_args!("fcmp {} {}, {}", PREDICATES[usize::from(set)], args[0], args[1].name),
                )
            }
            Op::Negate(format) => self.emit(spelling(format).0, format_args!("fneg {}", floats(format)[0])),
            Op::Magnitude(format) => self.float_intrinsic("fabs", format, &floats(format)),
            Op::LeastMagnitude => {
                let size = |x| self.float_intrinsic("fabs", to, &[x]);
                let least = |x, y| self.float_intrinsic("minnum", to, &[x, y]);
                floats(to).into_iter().map(size).reduce(least).expect("its signature asks for one")
            }
            Op::CanonicalNan(Format::F16x2) => return self.call(ty, "@redden.canonical_nan.v2f16", args),
            Op::CanonicalNan(format) => {
                let is_nan = self.emit("i1", format_args!("fcmp uno {}, 0.0", floats(format)[0]));
                return self
                    .emit(ty, format_args!("select {is_nan}, {ty} {}, {}", format.sign() - 1, args[0]));
            }
            Op::FloatResize => {
                let widens = inst.ty.bits() > self.function[inst.args[0]].ty.bits();
                // LLVM would fuse a product with its narrowing into a mixed FMA, whose addend of +0 loses a sign.
                let hides = (from, to) == (Format::F32, Format::F16)
                    && self.function.constant(inst.args[0]).is_none();
                let source = if hides { self.opaque(&floats(from)[0]) } else { floats(from).remove(0) };
                self.cast(if widens { "fpext" } else { "fptrunc" }, &source, spelling(to).0)
            }
            Op::FloatToInt { signed } => {
                self.to_integer(inst.args[0], &floats(from)[0], spelling(from).1, ty, signed)
            }
            Op::IntToFloat { signed } => {
                self.cast(if signed { "sitofp" } else { "uitofp" }, &args[0], spelling(to).0)
            }
            Op::Approximate(function) => {
                let name = format!("@redden.{}.{}", &snake_case(function)[1..], spelling(to).1);
                self.call(spelling(to).0, &name, &floats(to))
            }
            op => unreachable!("{op:?} is not a floating-point operation"),
        };
        self.cast("bitcast", &result, ty)
    }

    /// Saturates, and gives 0 for NaN.
    fn to_integer(&self, source: ValueId, x: &Operand, suffix: &str, ty: &str, signed: bool) -> Operand {
        let cast = if signed { "fptosi" } else { "fptoui" };
        if !self.is_amd() || ty != "i32" {
            return self.call(ty, &format!("@llvm.{cast}.sat.{ty}.{suffix}"), std::slice::from_ref(x));
        }
        // The instruction itself does both, so long as LLVM cannot see that a value is out of range. Hiding it
        // costs its uniformity, which the scaled reciprocal of an integer division, being in range, may keep.
        let source = &self.function[source];
        let in_range = source.op == Op::Int(IntOp::Add)
            && self.function[source.args[0]].op == Op::Approximate(Approximation::Reciprocal)
            && self.function.constant(source.args[1]) == Some(INTEGER_DIVISION_BIAS);
        let x = if in_range { x.clone() } else { self.opaque(x) };
        self.emit(ty, format_args!("freeze {}", self.cast(cast, &x, ty)))
    }

    /// LLVM 21 tests a word's bits in place of comparing it with zero, although a denormal should be flushed first.
    /// The result of arithmetic is never denormal in such a kernel.
    fn risks_integer_test(&self, comparison: &Inst, side: usize) -> bool {
        let [own, other] = [side, 1 - side].map(|side| self.function[comparison.args[side]].op);
        let may_be_zero = match other {
            Op::Const(bits) => bits & !Format::F32.sign() < 1 << 23,
            Op::Float(..) | Op::Approximate(_) | Op::Parameter(_) => false,
            Op::Load(space, _) => space == Space::Local,
            _ => true,
        };
        may_be_zero && !matches!(own, Op::Const(_) | Op::Float(..) | Op::Approximate(_))
    }

    fn float_intrinsic(&self, name: &str, format: Format, args: &[Operand]) -> Operand {
        let (ty, suffix) = spelling(format);
        self.call(ty, &format!("@llvm.{name}.{suffix}"), args)
    }

    fn arithmetic(&self, op: FloatOp, mode: FloatMode, inst: &Inst, args: &[Operand]) -> Operand {
        let intrinsic = |name, args: &[Operand]| self.float_intrinsic(name, mode.format, args);
        // It quiets a signalling NaN, and flushes a denormal if the kernel's mode says so. LLVM drops it
        // wherever the value comes from arithmetic that did both already. NVIDIA's instructions need no help.
        // Between two of a kind it would drop it too late to join them.
        let canonical = |side: usize| match self.is_amd() && self.function[inst.args[side]].op != inst.op {
            true => intrinsic("canonicalize", &args[side..=side]),
            false => args[side].clone(),
        };
        let result = match (op, mode.rounding) {
            (FloatOp::Round, Rounding::Nearest) => intrinsic("roundeven", args),
            (FloatOp::Round, Rounding::Down) => intrinsic("floor", args),
            (FloatOp::Round, Rounding::Up) => intrinsic("ceil", args),
            (FloatOp::Round, Rounding::Zero) => intrinsic("trunc", args),
            (FloatOp::Min, _) => intrinsic("minnum", &[canonical(0), canonical(1)]),
            (FloatOp::Max, _) => intrinsic("maxnum", &[canonical(0), canonical(1)]),
            (FloatOp::Div, _) => self.binary("fdiv", &args[0], &args[1]),
            (FloatOp::Sqrt, _) => intrinsic("sqrt", args),
            // LLVM would drop an addition of zero that is only there to flush.
            (FloatOp::Add, rounding) if mode.flush && !self.is_amd() => {
                self.directed("add", "f32", rounding, args)
            }
            (FloatOp::Add, Rounding::Nearest) => self.binary("fadd", &args[0], &args[1]),
            (FloatOp::Mul, Rounding::Nearest) => self.binary("fmul", &args[0], &args[1]),
            (FloatOp::Fma, Rounding::Nearest) => intrinsic("fma", args),
            (FloatOp::Add | FloatOp::Mul | FloatOp::Fma, rounding) => {
                self.directed(&snake_case(op)[1..], spelling(mode.format).1, rounding, args)
            }
        };
        if mode.flush && self.is_amd() { intrinsic("canonicalize", &[result]) } else { result }
    }
}
