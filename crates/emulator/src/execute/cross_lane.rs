//! Instructions that move values between lanes or registers.

use super::vector::{compute, compute_uniform, shuffle};
use super::{Outcome, State, Surroundings, stop};
use crate::Violation;
use crate::isa::{CrossLane, Dpp, LANES, Origin, Row, Selectors, each_lane, sgpr};

pub fn exchange(cross: &CrossLane, state: &mut State, around: &mut Surroundings) -> Outcome {
    let exec = state.exec();
    // The LDS unit reads an inactive lane as zero.
    let active_or_zero =
        |row: &Row, lane: usize| row.0[lane % LANES] & (exec >> (lane % LANES) & 1).wrapping_neg();
    let (target, result, lanes) = match *cross {
        CrossLane::Read { target, source, lane } => {
            let lane = lane.map_or(exec.trailing_zeros().into(), |lane| state.uniform(lane));
            state.set_sgpr(target, state.vgpr(source).0[lane as usize % LANES]);
            return Ok(());
        }
        CrossLane::Write { target, value, lane } => {
            let lane = state.uniform(lane) as usize % LANES;
            state.vgprs[usize::from(target)].0[lane] = state.uniform(value) as u32;
            return Ok(());
        }
        CrossLane::Permute16 { target, source, selectors, across, fetch_inactive, zero_if_invalid } => {
            let column = |lane: usize| match selectors {
                Selectors::Shared(words) => (state.uniform(words[lane % 16 / 8]) >> (lane % 8 * 4)) as u8,
                Selectors::EachLane(number) => state.vgpr(number).0[lane] as u8,
            };
            let row = |lane: usize| (lane as u8 & 16) ^ if across { 16 } else { 0 };
            let from = std::array::from_fn(|lane| Some(row(lane) | column(lane) & 15));
            let (dpp, mut result) =
                (Dpp { from, enabled: exec, fetch_inactive, zero_if_invalid }, Row::default());
            let lanes = shuffle(&dpp, state.vgpr(source), exec, &mut result);
            (target, result, lanes)
        }
        CrossLane::Relative { ref vector, source, target } => {
            let declared = state.vgpr_count();
            let indexed = |first: u8, (shift, mask): (u32, u32)| {
                let number = (state.sgpr(sgpr::M0) >> shift & mask).saturating_add(first.into());
                if number < declared { Ok(number as u8) } else { Err(number) }
            };
            let mut vector = vector.clone();
            if let Origin::Vgpr(first) = &mut vector.sources[0].origin {
                // A source out of range reads v0, and compilers rely on that being harmless.
                *first = indexed(*first, source).unwrap_or(0);
            }
            vector.target = match indexed(vector.target, target) {
                Ok(number) => number,
                Err(_) if exec == 0 => return Ok(()),
                Err(number) => {
                    return stop(
                        Violation::RegisterOutOfRange { register: format!("v{number}"), declared },
                        None,
                    );
                }
            };
            compute(&vector, state, around.workspace, &around.setting);
            return Ok(());
        }
        CrossLane::Uniform { ref vector, target } => {
            let value = compute_uniform(vector, state, around.workspace, &around.setting);
            state.set_sgpr(target, value);
            return Ok(());
        }
        CrossLane::Swizzle { target, source, ref from } => {
            (target, Row::from_fn(|lane| active_or_zero(state.vgpr(source), from[lane].into())), exec)
        }
        CrossLane::Permute { target, source, index, offset, gather, fetch_inactive } => {
            let (source, index) = (state.vgpr(source), state.vgpr(index));
            let other = |lane: usize| index.0[lane].wrapping_add(offset) as usize / 4 % LANES;
            let mut result = Row::default();
            if fetch_inactive {
                result = Row::from_fn(|lane| source.0[other(lane)]);
            } else if gather {
                result = Row::from_fn(|lane| active_or_zero(source, other(lane)));
            } else {
                each_lane(exec).for_each(|lane| result.0[other(lane)] = source.0[lane]);
            }
            (target, result, exec)
        }
    };
    state.vgprs[usize::from(target)].merge(&result, lanes, u32::MAX);
    Ok(())
}
