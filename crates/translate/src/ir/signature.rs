//! The types that each operation takes and gives.

use super::{
    Collective, FloatOp, Format, Op, Space,
    Type::{self, I1, I8, I16, I32, I64, Void, Words},
};

fn is_integer(ty: Type) -> bool {
    matches!(ty, I1 | I8 | I16 | I32 | I64)
}

fn is_float(ty: Type) -> bool {
    matches!(ty, I16 | I32 | I64)
}

fn is_stored(ty: Type) -> bool {
    !matches!(ty, Void | I1)
}

fn holder(format: Format) -> Type {
    match format {
        Format::F16 => I16,
        Format::F16x2 | Format::F32 => I32,
        Format::F64 => I64,
    }
}

fn address(space: Space) -> Type {
    match space {
        Space::Shared | Space::Local | Space::Parameter => I32,
        Space::Global | Space::Constant | Space::Generic => I64,
    }
}

/// Whether an operation may take `args` and give `result`.
pub(super) fn fits(op: Op, args: &[Type], result: Type, variables: &[Type]) -> bool {
    let is = |wanted: &[Type], gives: Type| args == wanted && result == gives;
    let first = args.first().copied().unwrap_or(Void);
    let alike = |count: usize| args.len() == count && args.iter().all(|&arg| arg == result);
    match op {
        Op::Const(_) | Op::Undefined | Op::Dead | Op::Special(_) | Op::Parameter(_) => args.is_empty(),
        Op::Phi => result != Void && alike(args.len()),
        Op::Read(variable) => variables.get(variable.0 as usize).is_some_and(|&ty| is(&[], ty)),
        Op::Write(variable) => variables.get(variable.0 as usize).is_some_and(|&ty| is(&[ty], Void)),

        Op::Int(_) => is_integer(result) && alike(2),
        Op::IntUnary(_) | Op::Opaque | Op::AnyNan => is_integer(result) && alike(1),
        Op::LeastMagnitude => result == I32 && alike(args.len().max(1)),
        Op::Rarely => is(&[I1], I1),
        Op::FlushedProduct(_) => result == I32 && (alike(2) || alike(3)),
        Op::Demand => result == Void && args.iter().all(|&arg| arg == I32),
        Op::Compare(_) => is_integer(first) && is(&[first, first], I1),
        Op::Select => is(&[I1, result, result], result),
        Op::ZeroExtend | Op::SignExtend => {
            args.len() == 1 && is_integer(result) && first.bits() < result.bits()
        }
        Op::Truncate => {
            args.len() == 1 && is_integer(first) && result != Void && result.bits() < first.bits()
        }
        Op::High => is(&[I64], I32),
        Op::HighBeside => is(&[I64, I32], I32),
        Op::Pair => is(&[I8, I8], I16) || is(&[I16, I16], I32) || is(&[I32, I32], I64),
        Op::FunnelLeft | Op::FunnelRight | Op::Permute | Op::Dot { .. } | Op::DotHalves => is(&[I32; 3], I32),
        Op::ToTiny { .. } => is(&[I32], I32),
        Op::Gather => args.iter().all(|&arg| arg == I32) && result == Words(args.len() as u8),
        Op::Word(index) => matches!(args, &[Words(count)] if index < count) && result == I32,

        Op::AddWithCarries => is_integer(result) && is(&[result, result, result, I1, I1], result),
        Op::Carry { .. } => is_integer(first) && is(&[first, first, first, first, I1, I1], I1),
        Op::CompareHigh(_) => is_integer(first) && is(&[first, first, I1], I1),

        Op::Float(FloatOp::Sqrt | FloatOp::Round, mode) => result == holder(mode.format) && alike(1),
        Op::Float(FloatOp::Fma, mode) => result == holder(mode.format) && alike(3),
        Op::Float(_, mode) => result == holder(mode.format) && alike(2),
        Op::FloatCompare(_, mode) => mode.format != Format::F16x2 && is(&[holder(mode.format); 2], I1),
        Op::Negate(format) | Op::Magnitude(format) | Op::CanonicalNan(format) => {
            result == holder(format) && alike(1)
        }
        Op::FloatResize => args.len() == 1 && is_float(first) && is_float(result) && first != result,
        Op::FloatToInt { .. } => args.len() == 1 && is_float(first) && is_integer(result),
        Op::IntToFloat { .. } => args.len() == 1 && is_integer(first) && is_float(result),
        Op::Approximate(_) | Op::Seed(_) => matches!(result, I32 | I64) && alike(1),
        Op::RoundedUp => is_float(result) && alike(2),
        Op::CheckDivide => is(&[I32, I32], I1),

        Op::LoadBank { .. } => is_stored(result) && args == [I32],
        Op::Load(space, _) => is_stored(result) && args == [I1, address(space)],
        Op::Store(space, _) => {
            matches!(args, &[I1, at, value] if at == address(space) && is_stored(value)) && result == Void
        }
        Op::Atomic(_, space, _) => matches!(result, I32 | I64) && args == [address(space), result],
        Op::CompareSwap(space, _) => is_float(result) && args == [address(space), result, result],
        Op::Flat => is(&[I64], I64),
        Op::StackPointer => is(&[I32], Void),

        Op::Collective { kind, .. } => first == I32 && collective_fits(kind, &args[1..], result),
        Op::Clock | Op::Time => is(&[], I64),
        // LLVM checks a call against its helper's definition.
        Op::Call(_) => args.iter().all(|&arg| matches!(arg, I32 | I64)),
        Op::SlowPath(_)
        | Op::Fence(..)
        | Op::Anchor
        | Op::NoHoisting
        | Op::Yield
        | Op::Sleep
        | Op::Refuse(_) => is(&[], Void),
    }
}

/// `args` are those after the mask of members.
fn collective_fits(kind: Collective, args: &[Type], result: Type) -> bool {
    const SUMS: Type = Words(8);
    let is = |wanted: &[Type], gives: Type| args == wanted && result == gives;
    match kind {
        Collective::WarpSync | Collective::Converge => is(&[], Void),
        Collective::Shuffle(_) => is(&[I32, I32], I32),
        Collective::Ballot => is(&[I1], I32),
        Collective::Match | Collective::Reduce(_) => is(&[I32], I32),
        Collective::Barrier(_) => args == [I32, I32, I1] && matches!(result, I32 | Void),
        Collective::Wmma(_) => matches!(args, &[a @ (I64 | Words(_)), b, SUMS] if a == b) && result == SUMS,
        Collective::Mma(_) => args.len() > 8 && args.iter().all(|&arg| arg == I32) && result == SUMS,
    }
}
