//! The bits of NaNs. NVIDIA's arithmetic on singles and halves gives one NaN, all ones but for the sign. AMD's passes
//! an operand's on, or makes a negative one.
//!
//! No arithmetic can tell them apart, so a value is corrected only where its bits are used: by a store, say, or by an
//! integer operation. A sum that is carried round a loop is corrected once, after it.

use crate::ir::{
    Approximation, Args, Collective, FloatOp, Format, Function, Inst, IntOp, Op, Type, ValueId, Wmma,
    reverse_postorder, rewrite,
};

const FORMATS: [Format; 3] = [Format::F32, Format::F16, Format::F16x2];

/// What the users of a value need of it.
#[derive(Clone, Copy, PartialEq)]
enum Demand {
    Nothing,
    /// Any NaN of this format would do for another.
    Number(Format),
    Bits,
}

impl Demand {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, one) | (one, Self::Nothing) => one,
            _ if self == other => self,
            _ => Self::Bits,
        }
    }
}

pub(super) fn correct(function: &mut Function) {
    let pending = pending(function);
    let demands = demands(function, &pending);
    // The format in which a user's operand must be corrected, if it must.
    let fault = |function: &Function, user: ValueId, index: usize| {
        let demand = demand_on(function, user, index, demands[user.index()]);
        let format = pending[function[user].args[index].index()]?;
        (demand != Demand::Nothing && demand != Demand::Number(format)).then_some(format)
    };
    let corrected = |function: &mut Function, block, value: ValueId, format| {
        function.append(block, Op::CanonicalNan(format), function[value].ty, &[value])
    };
    let order = reverse_postorder(function);
    for &block in &order {
        for user in std::mem::take(&mut function[block].insts) {
            for index in 0..function[user].args.len() {
                if let Some(format) = fault(function, user, index) {
                    function[user].args[index] =
                        corrected(function, block, function[user].args[index], format);
                }
            }
            function[block].insts.push(user);
        }
    }
    for &block in &order {
        for (index, pred) in function[block].preds.clone().into_iter().enumerate() {
            for phi in function[block].phis.clone() {
                if let Some(format) = fault(function, phi, index) {
                    function[phi].args[index] = corrected(function, pred, function[phi].args[index], format);
                }
            }
        }
        if let Some(tested) = function[block].terminator.operand()
            && let Some(format) = pending[tested.index()]
        {
            let tested = corrected(function, block, tested, format);
            function[block].terminator.operand_mut().into_iter().for_each(|operand| *operand = tested);
        }
    }

    rewrite(function, |inst| match (inst.op, inst.args) {
        (Op::AnyNan, &[x]) => Some(x),
        // This is how SASS negates, and widens a half. All that it did beside was to the bits of a NaN.
        (Op::Float(FloatOp::Add, mode), &[x, y]) if mode == mode.format.nearest() => {
            [(x, y), (y, x)].into_iter().find(|(zero, _)| zero.is(mode.format.sign())).map(|(_, other)| other)
        }
        _ => None,
    });
}

/// The format of a result whose NaN is NVIDIA's one. Conversions from and to doubles keep a payload.
fn computed_format(function: &Function, inst: &Inst) -> Option<Format> {
    let source = || &function[inst.args[0]];
    match inst.op {
        _ if inst.ty == Type::I64 => None,
        Op::Float(_, mode) => Some(mode.format),
        Op::Approximate(_) => Some(Format::F32),
        Op::FloatResize if source().ty != Type::I64 => Some(Format::of(inst.ty)),
        Op::Word(_)
            if matches!(
                source().op,
                Op::Collective { kind: Collective::Mma(Wmma::F16 | Wmma::Bf16 | Wmma::Tiny { .. }), .. }
            ) =>
        {
            Some(Format::F32)
        }
        _ => None,
    }
}

/// The operands of which the result is a copy.
fn copied(inst: &Inst) -> &[ValueId] {
    match inst.op {
        Op::Phi => &inst.args,
        Op::Select => &inst.args[1..],
        Op::Collective { kind: Collective::Shuffle(_), .. } => &inst.args[1..2],
        _ => &[],
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Range {
    Finite,
    NotNan,
    Any,
}

fn range_of_constant(bits: u64, format: Format) -> Range {
    if format == Format::F16x2 {
        return range_of_constant(bits >> 16, Format::F16).max(range_of_constant(bits & 0xffff, Format::F16));
    }
    match (bits & !format.sign()).cmp(&format.infinity()) {
        std::cmp::Ordering::Less => Range::Finite,
        std::cmp::Ordering::Equal => Range::NotNan,
        std::cmp::Ordering::Greater => Range::Any,
    }
}

/// What a value may be in a format, as far as `depth` levels of operands tell.
fn range(function: &Function, value: ValueId, format: Format, depth: u32) -> Range {
    let inst = &function[value];
    let of = |&arg: &ValueId| range(function, arg, format, depth - 1);
    let widest = |args: &[ValueId]| args.iter().map(of).max().unwrap_or(Range::Any);
    let only_overflows = |holds| if holds { Range::NotNan } else { Range::Any };
    match inst.op {
        Op::Const(bits) => range_of_constant(bits, format),
        _ if depth == 0 => Range::Any,
        Op::Select => widest(&inst.args[1..]),
        Op::Negate(own) | Op::Magnitude(own) if own == format => widest(&inst.args),
        Op::IntToFloat { .. } if format == Format::F32 => Range::Finite,
        Op::IntToFloat { .. } => only_overflows(format == Format::F16),
        _ if computed_format(function, inst) != Some(format) => Range::Any,
        Op::Float(FloatOp::Min | FloatOp::Max, _) if widest(&inst.args) == Range::Finite => Range::Finite,
        Op::Float(FloatOp::Min | FloatOp::Max, _) => {
            only_overflows(inst.args.iter().any(|arg| of(arg) < Range::Any))
        }
        Op::Float(FloatOp::Round, _) => widest(&inst.args),
        Op::Float(FloatOp::Add | FloatOp::Mul | FloatOp::Fma, _) => {
            only_overflows(widest(&inst.args) == Range::Finite)
        }
        Op::Approximate(Approximation::Reciprocal | Approximation::Exp2) => {
            only_overflows(widest(&inst.args) < Range::Any)
        }
        _ => Range::Any,
    }
}

/// For each value that may be a wrong NaN, and all of whose NaNs should be NVIDIA's, its format.
fn pending(function: &Function) -> Vec<Option<Format>> {
    const DEPTH: u32 = 4;
    let (users, mut pending) = (function.users(), vec![None; function.values.len()]);
    for format in FORMATS {
        let is_computed = |value: ValueId| computed_format(function, &function[value]) == Some(format);
        let may_be_nan = |value| range(function, value, format, DEPTH) == Range::Any;
        let is_foreign = |value: ValueId| match &function[value] {
            Inst { op: Op::Const(bits), ty, .. } if *bits == ty.ones() & !format.sign() => false,
            inst => {
                !matches!(inst.op, Op::Undefined | Op::Dead)
                    && copied(inst).is_empty()
                    && !is_computed(value)
                    && may_be_nan(value)
            }
        };
        let computed = with_copies(function, &users, |value| is_computed(value) && may_be_nan(value));
        let foreign = with_copies(function, &users, is_foreign);
        (0..pending.len())
            .filter(|&at| computed[at] && !foreign[at])
            .for_each(|at| pending[at] = Some(format));
    }
    pending
}

/// Marks the values for which `test` holds, and those that may be copies of them.
fn with_copies(function: &Function, users: &[Args], test: impl Fn(ValueId) -> bool) -> Vec<bool> {
    let mut marked = vec![false; users.len()];
    let is_used = |value: &ValueId| !users[value.index()].is_empty();
    let tested = function.blocks.iter().filter_map(|block| block.terminator.operand());
    let mut work = Vec::from_iter(
        (0..users.len() as u32).map(ValueId).filter(is_used).chain(tested).filter(|&value| test(value)),
    );
    while let Some(value) = work.pop() {
        if !std::mem::replace(&mut marked[value.index()], true) {
            work.extend(
                users[value.index()].iter().filter(|&&user| copied(&function[user]).contains(&value)),
            );
        }
    }
    marked
}

/// A value that is pending is corrected as a whole, so it asks its own operands only for a number.
fn demands(function: &Function, pending: &[Option<Format>]) -> Vec<Demand> {
    let mut demands =
        Vec::from_iter(pending.iter().map(|format| format.map_or(Demand::Nothing, Demand::Number)));
    for tested in function.blocks.iter().filter_map(|block| block.terminator.operand()) {
        demands[tested.index()] = pending[tested.index()].map_or(Demand::Bits, Demand::Number);
    }
    let mut work = Vec::from_iter(
        function.blocks.iter().flat_map(|block| block.phis.iter().chain(&block.insts)).copied(),
    );
    while let Some(user) = work.pop() {
        for (index, &arg) in
            function[user].args.iter().enumerate().filter(|(_, arg)| pending[arg.index()].is_none())
        {
            let demand = demands[arg.index()].and(demand_on(function, user, index, demands[user.index()]));
            if std::mem::replace(&mut demands[arg.index()], demand) != demand {
                work.push(arg);
            }
        }
    }
    demands
}

/// What `user` needs of one operand, given what is needed of its `own` result.
fn demand_on(function: &Function, user: ValueId, index: usize, own: Demand) -> Demand {
    use {Demand::*, Format::*};
    /// After the members and the sums.
    const FIRST_TILE: usize = 9;
    let inst = &function[user];
    let given = function[inst.args[index]].ty;
    match (inst.op, own) {
        (Op::Float(_, mode) | Op::FloatCompare(_, mode), _) => Number(mode.format),
        (Op::FloatResize, _) if inst.ty == Type::I64 => Bits,
        (Op::FloatResize | Op::FloatToInt { .. } | Op::Approximate(_) | Op::AnyNan, _) => {
            Number(Format::of(given))
        }
        (Op::Collective { kind: Collective::Mma(Wmma::F16 | Wmma::Bf16 | Wmma::Tiny { .. }), .. }, _)
            if (1..FIRST_TILE).contains(&index) =>
        {
            Number(F32)
        }
        (Op::Collective { kind: Collective::Mma(Wmma::F16), .. }, _) if index >= FIRST_TILE => Number(F16x2),

        (Op::Phi, _) => own,
        (Op::Select, _) if index > 0 => own,
        (Op::Collective { kind: Collective::Shuffle(_), .. }, _) if index == 1 => own,
        (Op::Negate(format) | Op::Magnitude(format), Number(wanted)) if format == wanted => own,
        // Halves go into pairs and come out of them.
        (Op::Pair | Op::ZeroExtend, Number(F16x2)) if given == Type::I16 => Number(F16),
        (Op::Truncate, Number(F16)) if given == Type::I32 => Number(F16x2),
        (Op::Int(IntOp::Lshr), Number(F16x2))
            if index == 0 && function.constant(inst.args[1]) == Some(16) =>
        {
            own
        }
        // Nothing may have been asked of it yet.
        (op, Nothing) if op.is_pure() => Nothing,
        _ => Bits,
    }
}
