//! The text form, which `--dump` writes and in which passes are tested.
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

use super::{BlockId, Function, Op, Terminator, Traits, Type, ValueId, positions, reverse_postorder};
use std::{collections::HashMap, fmt};

fn spelled(part: &impl serde::Serialize) -> String {
    ron::to_string(part).unwrap_or_default()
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
            _ => numbers.get(&id).map_or("%missing".into(), |number| format!("%{number}")),
        };
        if self.traits != Traits::default() {
            writeln!(f, "traits {}", spelled(&self.traits))?;
        }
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
                Terminator::Call { callee, next } => {
                    writeln!(f, "  call {} {}", label(*callee), label(*next))
                }
                Terminator::Exit => writeln!(f, "  exit"),
                Terminator::Trap => writeln!(f, "  trap"),
            }?;
        }
        Ok(())
    }
}
