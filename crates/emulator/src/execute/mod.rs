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
mod single;
mod state;
mod surroundings;
mod transfer;
mod vector;
mod wave64;

pub use buffer::SCRATCH_DESCRIPTOR;
pub use outcome::{Flow, Outcome, Stop, stop};
pub use setting::{Clock, Setting};
pub use state::{Mode, State};
pub use surroundings::Surroundings;
pub use vector::Workspace;

use self::single::{infrequent, steer};
use crate::decode::Block;
use crate::isa::Op;
use crate::isa::operation::for_each_simd_level;

/// Runs a block. The wave must have the registers that the block needs.
#[inline]
pub fn run(block: &Block, state: &mut State, around: &mut Surroundings) -> Outcome<Flow> {
    type Runner = unsafe fn(&Block, &mut State, &mut Surroundings) -> Outcome<Flow>;
    static RUNNERS: [Runner; 3] = for_each_simd_level!(
        <> (block: &Block, state: &mut State, around: &mut Surroundings) -> Outcome<Flow> {
            run_instructions(block, state, around)
        }
    );
    if state.other_half.is_some() {
        return wave64::run(block, state, around);
    }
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
