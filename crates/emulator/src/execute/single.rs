//! The instructions that are rare enough to be run by a call, and those that steer a wave.

use super::{Flow, Outcome, State, Surroundings, cross_lane, matrix, scalar, stop};
use crate::FaultKind;
use crate::isa::{Control, Op};

#[inline(never)]
pub fn infrequent(
    op: &Op,
    address: u64,
    index: usize,
    state: &mut State,
    around: &mut Surroundings,
) -> Outcome {
    match op {
        Op::CrossLane(cross) => cross_lane::exchange(cross, state, around),
        Op::Matrix(matrix) => matrix::multiply(matrix, state, around.setting.simd),
        Op::ScalarLoad(load) => scalar::load(load, state, around.port),
        Op::Wait(wait) => wait.stores.map_or(Ok(()), |allowed| around.port.await_stores(allowed.into())),
        Op::Invalidate(cache) => {
            around.port.invalidate(*cache);
            Ok(())
        }
        Op::System(system) => scalar::system(system, address, index, state, around),
        Op::Invalid(fault) => stop(FaultKind::clone(fault), None),
        Op::Nop | Op::Scalar(_) | Op::Vector(_) | Op::Pair(_) | Op::Transfer(_) | Op::Control(_) => {
            unreachable!("the main loop runs the frequent instructions")
        }
    }
}

#[inline(always)]
pub fn steer(control: Control, next: u64, state: &mut State, base: u64) -> Outcome<Flow> {
    Ok(match control {
        Control::Branch { target, register, if_zero } => {
            Flow::Continue(if (state.sgpr(register) == 0) == if_zero { target } else { next })
        }
        Control::Call { target, link } => {
            state.set_pair(link, base.wrapping_add(next));
            Flow::Continue(target)
        }
        Control::Jump { address, link } => {
            let target = state.uniform(address).wrapping_sub(base);
            state.set_pair(link, base.wrapping_add(next));
            Flow::Continue(target)
        }
        Control::Barrier { signals, waits } => Flow::Barrier { signals, waits },
        Control::Sleep(duration) => Flow::Sleep(duration),
        Control::Trap(id) => return stop(FaultKind::Trap { id }, None),
        Control::Interrupt => Flow::Interrupt,
        Control::End => Flow::End,
    })
}
