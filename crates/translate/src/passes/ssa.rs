//! Variables to SSA values, and back.

use crate::ir::{BlockId, Function, Op, Type, ValueId, Variable, positions, reverse_postorder};
use rustc_hash::FxHashMap;

/// For each block, the variables whose value on entry may be read, in order.
pub(super) fn live_in(function: &Function) -> Vec<Vec<Variable>> {
    let mut readers = vec![Vec::new(); function.variables.len()];
    let mut writers = readers.clone();
    for block in function.block_ids() {
        for &inst in &function[block].insts {
            match function[inst].op {
                Op::Read(Variable(n)) if writers[n as usize].last() != Some(&block) => {
                    readers[n as usize].push(block)
                }
                Op::Write(Variable(n)) => writers[n as usize].push(block),
                _ => {}
            }
        }
    }
    let mut live = vec![Vec::new(); function.blocks.len()];
    let mut written = vec![None; function.blocks.len()];
    for ((mut pending, writers), variable) in readers.into_iter().zip(writers).zip((0..).map(Variable)) {
        writers.iter().for_each(|block| written[block.index()] = Some(variable));
        while let Some(block) = pending.pop() {
            if live[block.index()].last() != Some(&variable) {
                live[block.index()].push(variable);
                pending.extend(
                    function[block].preds.iter().filter(|pred| written[pred.index()] != Some(variable)),
                );
            }
        }
    }
    live
}

/// Says, at the end of a block, that nothing will read what the variables now hold.
pub(super) fn kill(function: &mut Function, block: BlockId, variables: impl IntoIterator<Item = Variable>) {
    for variable in variables {
        let dead = function.leaf(Op::Dead, function.variables[variable.0 as usize]);
        function.append(block, Op::Write(variable), Type::Void, &[dead]);
    }
}

/// Replaces reads and writes by values. Where a loop begins, every live variable gets a phi, and
/// `cleanup` removes those that turn out to have one value.
pub(super) fn promote(function: &mut Function) {
    promote_from(function, Op::Undefined);
}

/// The same after [`demote`], whose variables no lane reads before it has written them.
pub(super) fn promote_again(function: &mut Function) {
    promote_from(function, Op::Dead);
}

fn promote_from(function: &mut Function, initial: Op) {
    let (order, live) = (reverse_postorder(function), live_in(function));
    let positions = positions(function, &order);
    let mut replacements: Vec<_> = (0..function.values.len() as u32).map(ValueId).collect();
    let mut at_exit: Vec<FxHashMap<Variable, ValueId>> = vec![FxHashMap::default(); function.blocks.len()];
    let mut phis = Vec::new();
    for &block in &order {
        let preds = function[block].preds.clone();
        let closes_cycle = preds.iter().any(|pred| positions[pred.index()] >= positions[block.index()]);
        let mut current = FxHashMap::default();
        for &variable in &live[block.index()] {
            let ty = function.variables[variable.0 as usize];
            let mut incoming = preds.iter().map(|pred| at_exit[pred.index()].get(&variable));
            let value = match incoming.next() {
                None => function.leaf(initial, ty),
                Some(first @ Some(&value)) if !closes_cycle && incoming.all(|other| other == first) => value,
                Some(_) => {
                    let phi = function.add_value(Op::Phi, ty, &[]);
                    function[block].phis.push(phi);
                    phis.push((block, phi, variable));
                    phi
                }
            };
            current.insert(variable, value);
        }
        let mut insts = std::mem::take(&mut function[block].insts);
        insts.retain(|&inst| {
            match function[inst].op {
                Op::Read(variable) => replacements[inst.index()] = current[&variable],
                Op::Write(variable) => {
                    let value = function[inst].args[0];
                    current.insert(variable, replacements.get(value.index()).copied().unwrap_or(value));
                }
                _ => return true,
            }
            false
        });
        function[block].insts = insts;
        at_exit[block.index()] = current;
    }
    for (block, phi, variable) in phis {
        function[phi].args =
            function[block].preds.iter().map(|pred| at_exit[pred.index()][&variable]).collect();
    }
    function.map_operands(|value| replacements.get(value.index()).copied().unwrap_or(value));
    function.variables.clear();
}

/// Passes every value that crosses a block's edge through a variable, so that edges can be changed freely.
/// What the entry block defines stays as it is, being available everywhere.
pub(super) fn demote(function: &mut Function) {
    for block in reverse_postorder(function) {
        let phis = std::mem::take(&mut function[block].phis);
        for &phi in &phis {
            let variable = function.add_variable(function[phi].ty);
            let args = std::mem::take(&mut function[phi].args);
            for (pred, arg) in function[block].preds.clone().into_iter().zip(args) {
                function.append(pred, Op::Write(variable), Type::Void, &[arg]);
            }
            function[phi].op = Op::Read(variable);
        }
        function[block].insts.splice(0..0, phis);
    }

    let homes = function.homes();
    let mut variables = vec![None; homes.len()];
    for block in function.block_ids() {
        let mut reads = Vec::new();
        let mut local = |function: &mut Function, value: ValueId| {
            if [block, BlockId::ENTRY].contains(&homes[value.index()]) {
                return value;
            }
            let ty = function[value].ty;
            let variable = *variables[value.index()].get_or_insert_with(|| function.add_variable(ty));
            reads.push(function.add_value(Op::Read(variable), ty, &[]));
            reads[reads.len() - 1]
        };
        for inst in function[block].insts.clone() {
            function[inst].args =
                function[inst].args.clone().into_iter().map(|arg| local(function, arg)).collect();
        }
        let operand = function[block].terminator.operand().map(|value| local(function, value));
        function[block].terminator.operand_mut().into_iter().zip(operand).for_each(|(old, new)| *old = new);
        function[block].insts.splice(0..0, reads);
    }
    for (value, variable) in (0..).map(ValueId).zip(variables) {
        if let Some(variable) = variable {
            function.append(homes[value.index()], Op::Write(variable), Type::Void, &[value]);
        }
    }
}
