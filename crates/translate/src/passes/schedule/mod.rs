//! Independent thread scheduling, for the kernels that need it.
//!
//! The kernel keeps its shape, inside one more loop, each iteration of which is a *round*. A lane that cannot go on,
//! because it waits for a lock or its partners are elsewhere, is *suspended*: it notes where, and goes to the end of the
//! round. There every live lane is active, so those that waited for each other carry out their operation, and the next
//! round *resumes* them. An operation at which all its members are active anyway takes place on the spot.
//!
//! `sites` finds where lanes may be suspended, and `rounds` builds the loop: from `requests`, which is what suspended
//! lanes ask for, `live_values`, which is what they keep, and `routes`, which is how they leave and come back.

mod live_values;
mod requests;
mod rounds;
mod routes;
mod sites;

use super::speculation::{self, Guesses, Plain};
use super::{cleanup::remove_effects, divergence, ssa, waiting};
use crate::ir::{BlockId, Collective, Flow, Function, Op, Terminator, Type, WARP_FENCE};

/// May also give a version of the kernel that most warps can run instead.
pub(super) fn arrange(function: &mut Function) -> Option<Plain> {
    let flow = Flow::new(function);
    let branches = divergence::hazards(function, &flow, &[]);
    // A kernel that polls may fill the GPU, by an occupancy that must hold for any shape of block.
    let trusts_rows = function.traits.has_whole_rows && !branches.is_empty() && !polls(function, &flow);
    let yields = place_yields(function, &flow);
    if trusts_rows && let Some(guesses) = speculation::given_whole_rows(function, &flow) {
        let plain = plain_version(function, guesses);
        // The guesses are still tested, so that a launch of another shape cannot go wrong unseen.
        function.traits.needs_whole_rows = true;
        function[BlockId::ENTRY].insts.clear();
        function[BlockId::ENTRY].terminator = Terminator::Trap;
        function.update_edges();
        return Some(plain);
    }
    // A wait needs the scheduler whatever the warp's lanes agree in.
    let guesses = (!branches.is_empty() && yields.is_empty()).then(|| speculation::guesses(function, &flow));
    let plain = guesses.flatten().map(|guesses| plain_version(function, guesses));

    let sites = sites::isolate(function, &flow, &[branches, yields].concat());
    if !sites.is_empty() {
        function.traits.is_scheduled = true;
        ssa::demote(function);
        rounds::build(function, &sites);
        ssa::promote_again(function);
    }
    mark_converged(function);
    plain
}

/// Of ptxas's marks, keeps only those of loops that wait, at their latches. Gives the blocks that then have one.
fn place_yields(function: &mut Function, flow: &Flow) -> Vec<BlockId> {
    let loops = waiting::Loops::new(function, flow);
    let polling = flow.loops.iter().filter(|natural| loops.polls(natural));
    let marks = Vec::from_iter(
        polling.map(|natural| (natural, if loops.must_yield(natural) { Op::Yield } else { WARP_FENCE })),
    );
    function.values.iter_mut().filter(|inst| inst.op == Op::Yield).for_each(|inst| inst.op = WARP_FENCE);
    for (natural, mark) in marks {
        for &latch in &natural.latches {
            function.append(latch, mark, Type::Void, &[]);
        }
    }
    let yields = |&block: &BlockId| function[block].insts.iter().any(|&inst| function[inst].op == Op::Yield);
    function.block_ids().filter(yields).collect()
}

fn polls(function: &Function, flow: &Flow) -> bool {
    let loops = waiting::Loops::new(function, flow);
    flow.loops.iter().any(|natural| loops.polls(natural))
}

fn plain_version(function: &Function, guesses: Guesses) -> Plain {
    let mut plain = Plain { guesses, function: function.clone() };
    mark_converged(&mut plain.function);
    plain
}

/// From here on, the members of every operation are active when it runs, so none has to wait for them.
fn mark_converged(function: &mut Function) {
    for inst in &mut function.values {
        match &mut inst.op {
            op @ Op::Collective { kind: Collective::WarpSync | Collective::Converge, .. } => {
                (*op, inst.args) = (WARP_FENCE, Default::default())
            }
            Op::Collective { syncs, .. } => *syncs = false,
            _ => {}
        }
    }
    remove_effects(function, |op| op == Op::Yield);
}

#[cfg(test)]
mod tests {
    use crate::{
        ir::{Flow, parse},
        passes::simplify,
    };

    #[test]
    fn the_winner_of_a_lock_releases_it_before_the_losers_try_again() {
        let mut function = parse(
            "b0:\n jump b1
             b1:
               Yield
               %found = I32 CompareSwap(Global,Device) Parameter(0):I64 0x0:I32 0x1:I32
               %failed = I1 Compare(Ne) %found 0x0:I32
               branch %failed b2 b3
             b2:\n jump b1
             b3:
               Store(Global,Relaxed(Device)) 0x1:I1 Parameter(0):I64 0x0:I32
               exit",
        );
        super::arrange(&mut function);
        simplify(&mut function);
        let flow = Flow::new(&function);
        let release = flow.order.iter().find(|&&block| {
            function[block].insts.iter().any(|&inst| matches!(function[inst].op, crate::ir::Op::Store(..)))
        });
        assert!(flow.loops.iter().any(|natural| natural.contains(*release.unwrap())), "{function}");
        assert!(flow.irreducible.is_empty(), "{function}");
    }
}
