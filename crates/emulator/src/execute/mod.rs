//! Executing decoded instructions on one wave.

mod buffer;
mod cross_lane;
mod format;
pub mod global;
mod image;
pub mod local;
mod matrix;
mod outcome;
mod route;
mod scalar;
mod setting;
mod state;
mod surroundings;
mod transfer;
mod vector;

pub use outcome::{Outcome, Stop, stop};
pub use setting::{Clock, Setting};
pub use state::{Mode, State};
pub use surroundings::Surroundings;
pub use vector::Workspace;

use crate::FaultKind;
use crate::decode::Block;
use crate::isa::operation::for_each_simd_level;
use crate::isa::{Control, Op};

/// How a block ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Continue(u64),
    Barrier,
    Sleep(u8),
    Interrupt,
    End,
}

/// Runs a block. The wave must have the registers that the block needs.
#[inline]
pub fn run(block: &Block, state: &mut State, around: &mut Surroundings) -> Outcome<Flow> {
    type Runner = unsafe fn(&Block, &mut State, &mut Surroundings) -> Outcome<Flow>;
    static RUNNERS: [Runner; 3] = for_each_simd_level!(
        <> (block: &Block, state: &mut State, around: &mut Surroundings) -> Outcome<Flow> {
            run_instructions(block, state, around)
        }
    );
    // SAFETY: `Setting::new` checked that the host has this level.
    unsafe { RUNNERS[around.setting.simd as usize](block, state, around) }
}

#[inline(always)]
fn run_instructions(block: &Block, state: &mut State, around: &mut Surroundings) -> Outcome<Flow> {
    let mut flow = Flow::Continue(block.end);
    for &index in &block.effective {
        let instruction = &block.instructions[usize::from(index)];
        let outcome = match &instruction.op {
            Op::Vector(vector) => {
                vector::compute(vector, state, around.workspace, &around.setting);
                continue;
            }
            Op::Pair(pair) => {
                vector::compute_pair(pair, state, around.workspace, &around.setting);
                continue;
            }
            Op::Scalar(scalar) => {
                scalar::compute(scalar, state);
                continue;
            }
            Op::Transfer(transfer) => transfer::transfer(transfer, index, state, around),
            Op::Control(control) => {
                steer(*control, block.end, state, around.setting.base).map(|to| flow = to)
            }
            other => infrequent(other, instruction.address, index.into(), state, around),
        };
        if let Err(mut stop) = outcome {
            stop.index = index.into();
            return Err(stop);
        }
    }
    Ok(flow)
}

#[inline(never)]
fn infrequent(op: &Op, address: u64, index: usize, state: &mut State, around: &mut Surroundings) -> Outcome {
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
fn steer(control: Control, next: u64, state: &mut State, base: u64) -> Outcome<Flow> {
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
        Control::Barrier => Flow::Barrier,
        Control::Sleep(duration) => Flow::Sleep(duration),
        Control::Trap(id) => return stop(FaultKind::Trap { id }, None),
        Control::Interrupt => Flow::Interrupt,
        Control::End => Flow::End,
    })
}
