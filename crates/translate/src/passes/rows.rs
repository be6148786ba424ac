//! The values in which a warp's lanes agree if `blockDim.x` is a multiple of 32. `threadIdx.x` is then the lane's number
//! plus a multiple of 32, and a warp lies within one row of its block.

use super::divergence::drops_lane;
use crate::ir::{Flow, Function, IntOp, Op, Special, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// The same multiple of 32 in each lane.
    Aligned,
    Uniform,
    /// Such a multiple, plus the lane's number.
    Consecutive,
    Unknown,
}

/// For each value, whether that is sure.
pub(super) fn agreeing(function: &Function, flow: &Flow) -> Vec<bool> {
    use Shape::{Aligned, Consecutive, Uniform, Unknown};
    let of_leaf = |op| match op {
        Op::Const(bits) if bits % 32 == 0 => Aligned,
        Op::Special(Special::BlockDim(0)) => Aligned,
        Op::Special(Special::ThreadId(0)) => Consecutive,
        Op::Const(_)
        | Op::Parameter(_)
        | Op::Special(
            Special::ThreadId(_) | Special::BlockId(_) | Special::BlockDim(_) | Special::GridDim(_),
        ) => Uniform,
        _ => Unknown,
    };
    let agrees = |shape: &Shape| matches!(shape, Aligned | Uniform);
    let mut shapes = Vec::from_iter(function.values.iter().map(|inst| of_leaf(inst.op)));
    for &value in flow.order.iter().flat_map(|&block| &function[block].insts) {
        let inst = &function[value];
        let (Op::Int(_) | Op::Compare(_), &[a, b]) = (inst.op, &inst.args[..]) else { continue };
        let is_wide_shift = function.constant(b).is_some_and(|bits| (5..32).contains(&bits));
        shapes[value.index()] = match (inst.op, [a, b].map(|arg| shapes[arg.index()])) {
            _ if function[a].ty != Type::I32 => Unknown,
            (Op::Int(IntOp::Add), [Aligned, other] | [other, Aligned]) => other,
            (Op::Int(IntOp::Mul), [Aligned, other] | [other, Aligned]) if agrees(&other) => Aligned,
            (Op::Int(IntOp::Shl), [shifted, _]) if agrees(&shifted) && is_wide_shift => Aligned,
            (_, [Consecutive, _]) if drops_lane(function, value) => Uniform,
            (_, both) if both.iter().all(agrees) => Uniform,
            _ => Unknown,
        };
    }
    shapes.iter().map(agrees).collect()
}

#[cfg(test)]
mod tests {
    use crate::ir::{BlockId, Flow, parse};

    #[test]
    fn a_warp_has_one_number_only_if_it_starts_at_a_multiple_of_32() {
        let agrees = |stride: &str| {
            let function = parse(&format!(
                "b0:
                   %start = I32 Int(Mul) Special(ThreadId(1)):I32 {stride}:I32
                   %thread = I32 Int(Add) %start Special(ThreadId(0)):I32
                   %warp = I32 Int(Lshr) %thread 0x5:I32
                   exit"
            ));
            let warp = function[BlockId::ENTRY].insts[2];
            super::agreeing(&function, &Flow::new(&function))[warp.index()]
        };
        assert_eq!(["Special(BlockDim(0))", "0x40"].map(agrees), [true; 2]);
        let others = ["Special(BlockDim(1))", "0x30", "Parameter(0)", "Special(ThreadId(0))"];
        assert_eq!(others.map(agrees), [false; 4]);
    }
}
