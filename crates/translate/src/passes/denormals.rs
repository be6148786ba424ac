//! Which singles cannot be denormal, and which arithmetic cannot underflow. For those, flushing makes no difference.

use crate::ir::{
    Approximation, Collective, FloatOp, Format, Function, Inst, IntOp, Op, Type, ValueId, Wmma,
    reverse_postorder,
};
use rustc_hash::FxHashSet;

/// The exponent of the smallest normal number.
const LEAST_EXPONENT: i32 = -126;
const PRECISION: i32 = 24;
/// The grain of zeros, and the most that is claimed: the largest single is a multiple of this power.
const COARSEST: i32 = 100;
/// That of halves, and of a matrix unit's sums of their products.
const HALF_GRAIN: i32 = -24;
const HALF_PRODUCTS_GRAIN: i32 = -80;

pub(super) struct Denormals {
    /// For some values, the exponent of a normal power of two of which they are multiples, if they are finite.
    grains: Vec<Option<i32>>,
    possible: Vec<bool>,
}

fn grain_of_constant(bits: u32) -> Option<i32> {
    let (exponent, fraction) = ((bits >> 23 & 0xff) as i32, bits & 0x7f_ffff);
    match exponent {
        0 => (fraction == 0).then_some(COARSEST),
        _ => Some(exponent - 150 + (fraction | 1 << 23).trailing_zeros() as i32),
    }
}

/// A size that a single is known to have at least.
fn least_size(function: &Function, inst: &Inst) -> Option<f32> {
    let bound = match (inst.op, &inst.args[..]) {
        (Op::Const(bits), _) => bits,
        (Op::Int(IntOp::Umax), &[size, bound]) if function[size].op == Op::Magnitude(Format::F32) => {
            function.constant(bound).filter(|&bits| bits < Format::F32.infinity())?
        }
        _ => return None,
    };
    Some(f32::from_bits(bound as u32).abs())
}

impl Denormals {
    pub fn find(function: &Function) -> Self {
        let mut known =
            Self { grains: vec![None; function.values.len()], possible: vec![false; function.values.len()] };
        let blocks = reverse_postorder(function);
        let leaves =
            (0..function.values.len() as u32).map(ValueId).filter(|&value| function[value].op.is_leaf());
        let placed =
            blocks.iter().flat_map(|&block| function[block].phis.iter().chain(&function[block].insts));
        let order = Vec::from_iter(leaves.chain(placed.copied()));
        for &value in &order {
            let grain = known.grain(function, &function[value]).filter(|&grain| grain >= LEAST_EXPONENT);
            known.grains[value.index()] = grain.map(|grain| grain.min(COARSEST));
        }
        // It starts from the hope that there are none, so that a sum that goes round a loop is seen to have none.
        let (users, mut pending) = (function.users(), order);
        while let Some(value) = pending.pop() {
            if !known.possible[value.index()]
                && known.grains[value.index()].is_none()
                && known.may_give_one(function, value)
            {
                known.possible[value.index()] = true;
                pending.extend(&users[value.index()]);
            }
        }
        known
    }

    pub fn may_be_one(&self, value: ValueId) -> bool {
        self.possible[value.index()]
    }

    pub fn grain_of(&self, value: ValueId) -> Option<i32> {
        self.grains[value.index()]
    }

    fn product_grain(&self, inst: &Inst) -> Option<i32> {
        Some(self.grains[inst.args[0].index()]? + self.grains[inst.args[1].index()]?)
    }

    fn grain(&self, function: &Function, inst: &Inst) -> Option<i32> {
        let finest = |args: &[ValueId]| args.iter().map(|arg| self.grains[arg.index()]).min().flatten();
        match inst.op {
            _ if inst.ty != Type::I32 => None,
            Op::Const(bits) => grain_of_constant(bits as u32),
            Op::Int(IntOp::Umax) => grain_of_constant(least_size(function, inst)?.to_bits() | 1),
            Op::IntToFloat { .. } => Some(0),
            Op::FloatResize if function[inst.args[0]].ty == Type::I16 => Some(HALF_GRAIN),
            Op::Negate(Format::F32) | Op::Magnitude(Format::F32) | Op::CanonicalNan(Format::F32) => {
                finest(&inst.args)
            }
            Op::Select => finest(&inst.args[1..]),
            Op::Word(_) => {
                let product = &function[inst.args[0]];
                let is_zero = |&addend: &ValueId| matches!(function[addend].op, Op::Const(0) | Op::Undefined);
                let of_halves = matches!(product.op, Op::Collective { kind: Collective::Mma(Wmma::F16), .. });
                (of_halves && product.args[1..9].iter().all(is_zero)).then_some(HALF_PRODUCTS_GRAIN)
            }
            Op::Float(op, mode) if mode.format == Format::F32 => match op {
                FloatOp::Round => Some(0),
                FloatOp::Add | FloatOp::Min | FloatOp::Max => finest(&inst.args),
                FloatOp::Mul => self.product_grain(inst),
                FloatOp::Fma => self.product_grain(inst).min(finest(&inst.args[2..])),
                FloatOp::Div | FloatOp::Sqrt => None,
            },
            _ => None,
        }
    }

    fn may_give_one(&self, function: &Function, value: ValueId) -> bool {
        let inst = &function[value];
        let any = |args: &[ValueId]| args.iter().any(|&arg| self.may_be_one(arg));
        match inst.op {
            _ if inst.ty != Type::I32 => true,
            Op::Const(bits) => grain_of_constant(bits as u32).is_none(),
            Op::Approximate(function) => function == Approximation::Sin,
            Op::Phi
            | Op::Negate(Format::F32)
            | Op::Magnitude(Format::F32)
            | Op::CanonicalNan(Format::F32) => any(&inst.args),
            Op::Select => any(&inst.args[1..]),
            Op::Collective { kind: Collective::Shuffle(_), .. } => any(&inst.args[1..2]),
            Op::Float(_, mode) if mode.format == Format::F32 => {
                !mode.flush && (any(&inst.args) || self.may_underflow(function, inst))
            }
            _ => true,
        }
    }

    /// Whether arithmetic on singles, none of them denormal, may have an exact result below the normal numbers, other than zero.
    pub fn may_underflow(&self, function: &Function, inst: &Inst) -> bool {
        // Only a term of about its own size can cancel it, and that has no bits far below its own.
        let is_coarse = |grain: Option<i32>| grain.is_some_and(|grain| grain > LEAST_EXPONENT + PRECISION);
        let is_at_least = |&arg: &ValueId, least: f32| {
            least_size(function, &function[arg]).is_some_and(|size| size >= least)
        };
        let Op::Float(op, _) = inst.op else { return true };
        !match op {
            FloatOp::Min | FloatOp::Max | FloatOp::Round | FloatOp::Sqrt => true,
            FloatOp::Add => inst.args.iter().any(|arg| is_coarse(self.grains[arg.index()])),
            FloatOp::Mul => {
                let is_whole = |arg: &ValueId| is_at_least(arg, 1.0) || self.grains[arg.index()] >= Some(0);
                inst.args.iter().any(is_whole) || self.product_grain(inst) >= Some(LEAST_EXPONENT)
            }
            // A product cancels a large term exactly, or not nearly enough.
            FloatOp::Fma => is_coarse(self.product_grain(inst)) || is_at_least(&inst.args[2], 1e-18),
            FloatOp::Div => false,
        }
    }
}

/// The matrix products of floats to whose addends bits may come as they are, from memory say, rather than out of arithmetic.
pub(super) fn products_with_given_addends(function: &Function) -> FxHashSet<ValueId> {
    let is_product = |value: ValueId| {
        matches!(
            function[value].op,
            Op::Collective { kind: Collective::Mma(Wmma::F16 | Wmma::Bf16 | Wmma::Tiny { .. }), .. }
        )
    };
    // The operands that may pass through, or nothing if it is given itself.
    let passed = |value: ValueId| match (function[value].op, &function[value].args[..]) {
        (
            Op::Undefined
            | Op::Dead
            | Op::Float(..)
            | Op::FlushedProduct(_)
            | Op::FloatResize
            | Op::IntToFloat { .. },
            _,
        ) => Some(&[][..]),
        (Op::Const(bits), args) => grain_of_constant(bits as u32).map(|_| args),
        (Op::Phi | Op::CanonicalNan(_), args) => Some(args),
        (Op::Select, args) => Some(&args[1..]),
        (Op::Word(_), args) => is_product(args[0]).then_some(args),
        (_, args) => is_product(value).then(|| &args[1..9]),
    };
    let (users, mut given) = (function.users(), FxHashSet::default());
    let mut pending = Vec::from_iter(
        (0..function.values.len() as u32).map(ValueId).filter(|&value| passed(value).is_none()),
    );
    while let Some(value) = pending.pop() {
        let takers = users[value.index()]
            .iter()
            .filter(|&&user| passed(user).is_some_and(|args| args.contains(&value)));
        pending.extend(takers.filter(|&&user| given.insert(user)));
    }
    given.retain(|&value| is_product(value));
    given
}
