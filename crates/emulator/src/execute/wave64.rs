//! Waves of 64 lanes, which some of AMD's hand-written kernels use. As on hardware, a vector instruction runs once for
//! each half. Speed does not matter here: no translation has such waves.

use super::single::{infrequent, steer};
use super::{Flow, Outcome, State, Surroundings, scalar, stop, transfer, vector};
use crate::FaultKind;
use crate::decode::Block;
use crate::isa::integer::OPERATIONS;
use crate::isa::operation::find;
use crate::isa::{Control, CrossLane, LANES, Op, Origin, System, Vector, VectorAddress, sgpr};

const V_BCNT: u32 = 0x31e;
const V_MBCNT_LO: u32 = 0x31f;
const V_MBCNT_HI: u32 = 0x320;

#[cold]
pub fn run(block: &Block, state: &mut State, around: &mut Surroundings) -> Outcome<Flow> {
    let mut flow = Flow::Continue(block.end);
    for &index in &block.effective {
        let instruction = &block.instructions[usize::from(index)];
        let outcome = match &instruction.op {
            Op::Control(Control::Branch {
                target,
                register: register @ (sgpr::VCC | sgpr::EXEC),
                if_zero,
            }) => {
                let is_zero = state.uniform(Origin::SgprPair(*register)) == 0;
                flow = Flow::Continue(if is_zero == *if_zero { *target } else { block.end });
                Ok(())
            }
            Op::Control(control) => {
                steer(*control, block.end, state, around.setting.base).map(|to| flow = to)
            }
            op => execute(op, instruction.address, index, state, around),
        };
        outcome.map_err(|mut stop| {
            stop.index = index.into();
            stop
        })?;
    }
    Ok(flow)
}

fn execute(op: &Op, address: u64, index: u8, state: &mut State, around: &mut Surroundings) -> Outcome {
    let is_in_upper_half = |lane: u64| lane as usize / LANES % 2 == 1;
    match op {
        Op::Scalar(operation) => {
            scalar::compute(operation, state);
            Ok(())
        }
        Op::Vector(operation) if operation.dpp.is_none() => {
            let halves = [0, 1].map(|half| for_half(operation, half, state));
            in_both(state, |state, half| {
                vector::compute(&halves[half], state, around.workspace, &around.setting);
                Ok(())
            })
        }
        Op::Pair(pair) if pair.iter().all(|operation| operation.dpp.is_none()) => {
            let halves = [0, 1].map(|half| pair.each_ref().map(|operation| for_half(operation, half, state)));
            in_both(state, |state, half| {
                vector::compute_pair(&halves[half], state, around.workspace, &around.setting);
                Ok(())
            })
        }
        Op::Transfer(access) if !matches!(access.vector_address, VectorAddress::Lane) => {
            in_both(state, |state, _| transfer::transfer(access, index, state, around))
        }
        // RDNA's permutes stay within a half.
        Op::CrossLane(CrossLane::Swizzle { .. } | CrossLane::Permute { .. } | CrossLane::Relative { .. }) => {
            in_both(state, |state, _| infrequent(op, address, index.into(), state, around))
        }
        &Op::CrossLane(CrossLane::Read { target, source, lane }) => {
            let first = state.uniform(Origin::SgprPair(sgpr::EXEC)).trailing_zeros();
            let lane = lane.map_or(first.into(), |lane| state.uniform(lane));
            let upper = state.other_half.as_deref().filter(|_| is_in_upper_half(lane));
            let value =
                upper.map_or(&state.vgprs, |upper| &upper.0)[usize::from(source)].0[lane as usize % LANES];
            state.set_sgpr(target, value);
            Ok(())
        }
        &Op::CrossLane(CrossLane::Write { target, value, lane }) => {
            let (value, lane) = (state.uniform(value) as u32, state.uniform(lane));
            let upper = state.other_half.as_deref_mut().filter(|_| is_in_upper_half(lane));
            upper.map_or(&mut state.vgprs, |upper| &mut upper.0)[usize::from(target)].0
                [lane as usize % LANES] = value;
            Ok(())
        }
        Op::CrossLane(CrossLane::Uniform { .. }) => infrequent(op, address, index.into(), state, around),
        Op::Vector(_)
        | Op::Pair(_)
        | Op::Transfer(_)
        | Op::CrossLane(_)
        | Op::Matrix(_)
        | Op::System(System::SwapHalves) => {
            stop(FaultKind::Unsupported("this instruction in a wave of 64 lanes".into()), None)
        }
        _ => infrequent(op, address, index.into(), state, around),
    }
}

fn in_both(state: &mut State, mut step: impl FnMut(&mut State, usize) -> Outcome) -> Outcome {
    step(state, 0)?;
    state.swap_halves();
    let outcome = step(state, 1);
    state.swap_halves();
    outcome.map_err(|mut stop| {
        stop.lane = stop.lane.map(|lane| lane + LANES);
        stop
    })
}

/// The operation as one half does it: with its half of each mask, and with the scalars as they are before either runs.
fn for_half(whole: &Vector, half: u8, state: &State) -> Vector {
    let mut own = whole.clone();
    for source in own.sources.iter_mut().filter(|source| !matches!(source.origin, Origin::Vgpr(_))) {
        source.origin = Origin::Constant(state.uniform(source.origin));
    }
    own.flag_source = own.flag_source.map(|mask| match mask {
        Origin::Sgpr(first) => Origin::Constant(state.sgpr(first + half).into()),
        other => Origin::Constant(state.uniform(other) >> (32 * half)),
    });
    // The halves of EXEC change places instead.
    if own.flag_target != sgpr::EXEC {
        own.flag_target += half;
    }
    // Above the lower half, all its lanes count, and the upper half's count as the lower's did.
    let is =
        |opcode| find(OPERATIONS, opcode).is_some_and(|operation| std::ptr::eq(operation, whole.operation));
    let counterpart =
        [(V_MBCNT_LO, V_BCNT), (V_MBCNT_HI, V_MBCNT_LO)].into_iter().find(|pair| half == 1 && is(pair.0));
    own.operation = counterpart.and_then(|(_, opcode)| find(OPERATIONS, opcode)).unwrap_or(whole.operation);
    own
}
