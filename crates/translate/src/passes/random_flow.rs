//! For tests of the passes that change control flow: a function of any shape, and the path that a lane takes through it.

use crate::ir::{BlockId, Function, Op, Relation, Terminator, Type};

/// Block `n` names its number, and branches on parameter `n`.
pub(super) fn graph(edges: &[(u32, u32)]) -> Function {
    let (mut function, count) = (Function::new(), edges.len() as u32);
    function[BlockId::ENTRY].terminator = Terminator::Jump(BlockId(1));
    for &(then, otherwise) in edges {
        let block = function.add_block();
        let number = function.leaf(Op::Const(block.0.into()), Type::I32);
        function.append(block, Op::Demand, Type::Void, &[number]);
        let condition = function.leaf(Op::Parameter(block.0), Type::I1);
        let [then, otherwise] = [then, otherwise].map(|target| BlockId(1 + target % count));
        function[block].terminator = Terminator::Branch { condition, then, otherwise };
    }
    function.update_edges();
    function
}

/// The numbers of the blocks that a lane passes, if its branches go as `choices` say.
pub(super) fn walk(function: &Function, choices: &[bool]) -> Vec<u64> {
    let mut values = Vec::from_iter(
        function.values.iter().map(|inst| if let Op::Const(bits) = inst.op { bits } else { 0 }),
    );
    let (mut passed, mut block) = (Vec::new(), BlockId::ENTRY);
    loop {
        for &inst in &function[block].insts {
            let arg = |index: usize| values[function[inst].args[index].index()];
            passed.extend((function[inst].op == Op::Demand).then(|| arg(0)));
            values[inst.index()] = match function[inst].op {
                Op::Opaque => arg(0),
                Op::Compare(Relation::Ult) => (arg(0) < arg(1)).into(),
                _ => 0,
            };
        }
        let Some(&taken) = choices.get(passed.len()) else { return passed[..choices.len()].to_vec() };
        let next = match function[block].terminator {
            Terminator::Branch { condition, then, otherwise } => match function[condition].op {
                Op::Parameter(_) => [otherwise, then][usize::from(taken)],
                _ => [otherwise, then][values[condition.index()] as usize],
            },
            Terminator::Switch { value, ref cases, default } => {
                cases.iter().find(|case| case.0 == values[value.index()]).map_or(default, |case| case.1)
            }
            ref jump => jump.targets()[0],
        };
        let edge = function[next].preds.iter().position(|&pred| pred == block).unwrap();
        let before = values.clone();
        function[next]
            .phis
            .iter()
            .for_each(|&phi| values[phi.index()] = before[function[phi].args[edge].index()]);
        block = next;
    }
}
