//! Reads the form that `text` prints, for tests. Values may have any name, and a mistake is a panic.

use super::{BlockId, Function, Op, Terminator, Type, ValueId, Variable};
use std::collections::HashMap;

struct Parser<'a> {
    function: Function,
    values: HashMap<&'a str, ValueId>,
}

impl<'a> Parser<'a> {
    fn value(&mut self, text: &'a str) -> ValueId {
        let Some((op, ty)) = text.rsplit_once(':') else {
            return *self
                .values
                .entry(text)
                .or_insert_with(|| self.function.add_value(Op::Phi, Type::Void, &[]));
        };
        let op = match op.strip_prefix("0x") {
            Some(digits) => Op::Const(u64::from_str_radix(digits, 16).unwrap()),
            None => ron::from_str(op).unwrap(),
        };
        self.function.leaf(op, ron::from_str(ty).unwrap())
    }

    fn block(&mut self, text: &str) -> BlockId {
        let id = BlockId(text.trim_matches(['b', ':']).parse().unwrap());
        while self.function.blocks.len() <= id.index() {
            self.function.add_block();
        }
        id
    }

    fn inst(&mut self, block: BlockId, id: ValueId, ty: Type, op: &str, args: &[&'a str]) {
        let op = ron::from_str(op).unwrap();
        let mut args = args.to_vec();
        if op == Op::Phi {
            let (preds, values): (Vec<_>, _) = args.iter().map(|arg| arg.split_once(':').unwrap()).unzip();
            self.function[block].preds = preds.iter().map(|pred| self.block(pred)).collect();
            self.function[block].phis.push(id);
            args = values;
        } else {
            self.function[block].insts.push(id);
        }
        let args = args.iter().map(|arg| self.value(arg)).collect();
        self.function[id] = super::Inst { op, ty, args };
    }

    /// A variable has the type that it is read or written with.
    fn declare_variables(&mut self) {
        let function = &mut self.function;
        for inst in &function.values {
            let (Variable(number), ty) = match inst.op {
                Op::Read(variable) => (variable, inst.ty),
                Op::Write(variable) => (variable, function.values[inst.args[0].index()].ty),
                _ => continue,
            };
            function.variables.resize(function.variables.len().max(number as usize + 1), Type::Void);
            function.variables[number as usize] = ty;
        }
    }
}

pub(crate) fn parse(text: &str) -> Function {
    let mut parser = Parser { function: Function::new(), values: HashMap::new() };
    let mut block = BlockId::ENTRY;
    for line in text.lines() {
        let terminator = match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] => continue,
            ["traits", traits] => {
                parser.function.traits = ron::from_str(traits).unwrap();
                continue;
            }
            ["exit"] => Terminator::Exit,
            ["trap"] => Terminator::Trap,
            ["jump", target] => Terminator::Jump(parser.block(target)),
            ["call", callee, next] => {
                Terminator::Call { callee: parser.block(callee), next: parser.block(next) }
            }
            ["branch", condition, then, otherwise] => Terminator::Branch {
                condition: parser.value(condition),
                then: parser.block(then),
                otherwise: parser.block(otherwise),
            },
            ["switch", value, default, ref cases @ ..] => {
                let cases = cases.iter().map(|case| case.split_once(':').unwrap());
                let cases = cases.map(|(bits, to)| (bits.parse().unwrap(), parser.block(to))).collect();
                Terminator::Switch { value: parser.value(value), cases, default: parser.block(default) }
            }
            [label] if label.ends_with(':') => {
                block = parser.block(label);
                continue;
            }
            [result, "=", ty, op, ref args @ ..] => {
                let id = parser.value(result);
                parser.inst(block, id, ron::from_str(ty).unwrap(), op, args);
                continue;
            }
            [op, ref args @ ..] => {
                let id = parser.function.add_value(Op::Phi, Type::Void, &[]);
                parser.inst(block, id, Type::Void, op, args);
                continue;
            }
        };
        parser.function[block].terminator = terminator;
    }
    parser.declare_variables();
    parser.function.update_edges();
    parser.function
}
