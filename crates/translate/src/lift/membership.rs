//! Ties each warp operation to the `WARPSYNC` that gathered its lanes.
//!
//! PTX's `shfl.sync` and its like become a `WARPSYNC` and then a bare `SHFL`. Lanes may come to it from
//! different places, through a shared routine (before sm_90) or `WARPSYNC.COLLECTIVE`. Inlining parts those
//! places again, so the operation itself has to carry the mask, and wait for its members.

use redden_sass::{
    Code, Instruction, Label, Op, PredSrc, RoutineKind,
    op::{ControlOp, WarpOp},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Membership {
    /// An operation is for the lanes that are active. A `WARPSYNC` does its own waiting.
    #[default]
    Active,
    /// An operation is for those lanes of the last `WARPSYNC` that are active.
    ActiveInMask,
    /// An operation is for all the lanes of the last `WARPSYNC`, which leaves the waiting to it.
    WholeMask,
}

/// One entry for each instruction.
pub(super) fn find(
    code: &Code,
    leaders: &[bool],
    routine_at: impl Fn(Label) -> RoutineKind,
) -> Vec<Membership> {
    let mut memberships = vec![Membership::Active; code.instructions.len()];
    for (at, instruction) in code.instructions.iter().enumerate() {
        let separates = match instruction.op {
            Op::Control(ControlOp::WarpSync { exclusive, .. }) => exclusive,
            Op::Control(ControlOp::Collective { .. }) => true,
            _ => continue,
        };
        let in_library = routine_at(Label(instruction.offset)).is_library();
        // Whether every lane that passed the WARPSYNC comes here, with no access to memory on the way.
        let mut direct = instruction.guard == PredSrc::TRUE;
        for (index, later) in code.instructions.iter().enumerate().skip(at + 1) {
            direct &= !leaders[index];
            let together = direct && later.guard == PredSrc::TRUE;
            match &later.op {
                Op::Warp(WarpOp::ToUniform { .. }) => {}
                // Outside the library, that is `__activemask()`, which takes no mask.
                Op::Warp(WarpOp::Vote { src: PredSrc::TRUE, .. }) if !separates && !in_library => break,
                Op::Warp(_) if together => {
                    (memberships[at], memberships[index]) = (Membership::WholeMask, Membership::WholeMask);
                    if !separates && !in_library {
                        break;
                    }
                }
                Op::Warp(_) if separates => memberships[index] = Membership::ActiveInMask,
                Op::Control(ControlOp::Barrier { .. }) if together => {
                    memberships[at] = Membership::WholeMask;
                    break;
                }
                _ if ends_scope(later) => break,
                Op::Integer(_) | Op::Predicate(_) | Op::Float(_) | Op::Half(_) | Op::Convert(_) => {}
                _ => direct = false,
            }
            if !direct && !separates {
                break;
            }
        }
    }
    memberships
}

fn ends_scope(instruction: &Instruction) -> bool {
    let Op::Control(op) = &instruction.op else { return false };
    match op {
        ControlOp::Branch { condition, .. } | ControlOp::Exit { condition } => {
            instruction.guard == PredSrc::TRUE && *condition == PredSrc::TRUE
        }
        _ => matches!(
            op,
            ControlOp::Reconverge { .. }
                | ControlOp::EndCollective
                | ControlOp::WarpSync { .. }
                | ControlOp::Collective { .. }
                | ControlOp::Call { .. }
                | ControlOp::Return { .. }
        ),
    }
}
