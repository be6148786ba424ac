//! The text form, in which passes are tested.
//!
//! ```text
//! b0:
//!   %0 = I32 Int(Add) Parameter(0):I32 0x1:I32
//!   Store(Global,Weak) 0x1:I1 Parameter(8):I64 %0
//!   branch %1 b1 b2
//! b1:
//!   %2 = I32 Phi b0:%0 b1:%3
//! ```
//!
//! Blocks and values are numbered afresh in print, so equal functions have equal text.

use super::{BlockId, Function, Op, Terminator, Type, ValueId, positions, reverse_postorder};
use std::{collections::HashMap, fmt};

fn spelled(part: &impl serde::Serialize) -> String {
    ron::to_string(part).unwrap()
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let order = reverse_postorder(self);
        let positions = positions(self, &order);
        let insts = |block: BlockId| self[block].phis.iter().chain(&self[block].insts).copied();
        let results = order.iter().flat_map(|&block| insts(block)).filter(|&id| self[id].ty != Type::Void);
        let numbers: HashMap<ValueId, usize> = results.zip(0..).collect();
        let label = |block: BlockId| format!("b{}", positions[block.index()]);
        let name = |id: ValueId| match self[id].op {
            Op::Const(bits) => format!("{bits:#x}:{}", spelled(&self[id].ty)),
            op if op.is_leaf() => format!("{}:{}", spelled(&op), spelled(&self[id].ty)),
            _ => format!("%{}", numbers[&id]),
        };
        for &block in &order {
            writeln!(f, "{}:", label(block))?;
            for id in insts(block) {
                let inst = &self[id];
                let mut args: Vec<_> = inst.args.iter().map(|&arg| name(arg)).collect();
                if inst.op == Op::Phi {
                    args.iter_mut()
                        .zip(&self[block].preds)
                        .for_each(|(arg, &pred)| *arg = format!("{}:{arg}", label(pred)));
                    args.sort();
                }
                let result = numbers.get(&id).map(|n| format!("%{n} = {} ", spelled(&inst.ty)));
                args.insert(0, spelled(&inst.op));
                writeln!(f, "  {}{}", result.unwrap_or_default(), args.join(" "))?;
            }
            match &self[block].terminator {
                Terminator::Jump(target) => writeln!(f, "  jump {}", label(*target)),
                Terminator::Branch { condition, then, otherwise } => {
                    writeln!(f, "  branch {} {} {}", name(*condition), label(*then), label(*otherwise))
                }
                Terminator::Switch { value, cases, default } => {
                    let cases: String =
                        cases.iter().map(|(bits, to)| format!(" {bits}:{}", label(*to))).collect();
                    writeln!(f, "  switch {} {}{cases}", name(*value), label(*default))
                }
                Terminator::Exit => writeln!(f, "  exit"),
                Terminator::Trap => writeln!(f, "  trap"),
            }?;
        }
        Ok(())
    }
}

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
}

/// Every variable is a word.
pub(crate) fn parse(text: &str) -> Function {
    let mut parser = Parser { function: Function::new(), values: HashMap::new() };
    parser.function.variables = vec![Type::I32; 8];
    let mut block = BlockId::ENTRY;
    for line in text.lines() {
        let terminator = match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] => continue,
            ["exit"] => Terminator::Exit,
            ["trap"] => Terminator::Trap,
            ["jump", target] => Terminator::Jump(parser.block(target)),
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
    parser.function.update_edges();
    parser.function
}

/// Asserts that `pass` turns the function `before` into `after`.
pub(crate) fn check_pass(pass: impl FnOnce(&mut Function), before: &str, after: &str) {
    let mut function = parse(before);
    pass(&mut function);
    let (got, expected) = (function.to_string(), parse(after).to_string());
    assert!(got == expected, "expected:\n{expected}\ngot:\n{got}");
}
