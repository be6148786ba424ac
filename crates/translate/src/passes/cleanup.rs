//! Removes what the other passes leave behind: constant branches, phis with one value, and dead code.
//!
//! Empty blocks stay. Which edges share a block decides which lanes run together.

use crate::ir::{BlockId, Function, Op, Terminator, ValueId, reverse_postorder, rewrite};

/// Each round exposes work for the next, but less and less of it.
const MAX_ROUNDS: usize = 16;

pub(super) fn simplify(function: &mut Function) {
    remove_dead(function);
    remove_trivial_phis(function);
    for _ in 0..MAX_ROUNDS {
        rewrite(function, |_| None);
        let branches = fold_branches(function);
        if !(remove_trivial_phis(function) | branches) {
            break;
        }
    }
    merge_blocks(function);
    remove_dead(function);
}

fn fold_branches(function: &mut Function) -> bool {
    let mut changed = false;
    for block in function.block_ids() {
        let terminator = &function[block].terminator;
        let target = match (terminator, terminator.operand().and_then(|value| function.constant(value))) {
            (&Terminator::Branch { then, otherwise, .. }, _) if then == otherwise => then,
            (&Terminator::Branch { then, otherwise, .. }, Some(holds)) => [otherwise, then][holds as usize],
            (Terminator::Switch { cases, default, .. }, Some(bits)) => {
                cases.iter().find(|case| case.0 == bits).map_or(*default, |case| case.1)
            }
            _ => continue,
        };
        function[block].terminator = Terminator::Jump(target);
        changed = true;
    }
    if changed {
        function.update_edges();
    }
    changed
}

/// Starts from the hope that every phi has one value, so that cycles of them go too.
fn remove_trivial_phis(function: &mut Function) -> bool {
    let phis: Vec<_> =
        reverse_postorder(function).iter().flat_map(|&block| function[block].phis.clone()).collect();
    // A phi that stands for itself is needed.
    let mut same_as: Vec<_> = (0..function.values.len() as u32).map(|id| Some(ValueId(id))).collect();
    phis.iter().for_each(|phi| same_as[phi.index()] = None);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &phi in &phis {
            let mut values =
                function[phi].args.iter().filter(|&&arg| arg != phi).filter_map(|arg| same_as[arg.index()]);
            let first = values.next();
            let one = same_as[phi.index()] != Some(phi) && values.all(|value| Some(value) == first);
            let value = if one { first } else { Some(phi) };
            changed |= std::mem::replace(&mut same_as[phi.index()], value) != value;
        }
    }
    let is_needed = |phi: &ValueId| same_as[phi.index()].is_none_or(|value| value == *phi);
    if phis.iter().all(is_needed) {
        return false;
    }
    function.blocks.iter_mut().for_each(|block| block.phis.retain(is_needed));
    function.map_operands(|value| same_as[value.index()].unwrap_or(value));
    true
}

fn merge_blocks(function: &mut Function) {
    // The entry block stays apart, so that there is always a place before everything.
    for block in reverse_postorder(function).into_iter().filter(|&block| block != BlockId::ENTRY) {
        while let Terminator::Jump(next) = function[block].terminator
            && function[next].preds == [block]
            && function[next].phis.is_empty()
        {
            let next_block = std::mem::take(&mut function[next]);
            function[block].insts.extend(next_block.insts);
            function[block].terminator = next_block.terminator;
            function.rename_pred(next, block);
        }
    }
}

pub(super) fn remove_dead(function: &mut Function) {
    let mut pending = Vec::new();
    for block in &function.blocks {
        pending.extend(block.insts.iter().filter(|&&inst| function[inst].op.has_effect()));
        pending.extend(block.terminator.operand());
    }
    let mut live = vec![false; function.values.len()];
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut live[value.index()], true) {
            pending.extend(&function[value].args);
        }
    }
    for block in &mut function.blocks {
        block.phis.retain(|phi| live[phi.index()]);
        block.insts.retain(|inst| live[inst.index()]);
    }
}

/// Removes the instructions, which must have no result, for which `unwanted` holds.
pub(super) fn remove_effects(function: &mut Function, unwanted: impl Fn(Op) -> bool) {
    for block in &mut function.blocks {
        block.insts.retain(|inst| !unwanted(function.values[inst.index()].op));
    }
}
