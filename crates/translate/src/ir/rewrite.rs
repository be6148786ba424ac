//! The frame of most passes: every instruction is built again, in an order that has operands first.

use super::{Builder, Dominators, Function, Op, Type, Value, ValueId, reverse_postorder};
use smallvec::SmallVec;

/// An instruction that is being rebuilt, with its operands as they now are.
pub(crate) struct Rebuilt<'a, 'b> {
    pub builder: &'b Builder,
    pub id: ValueId,
    pub op: Op,
    pub ty: Type,
    pub args: &'a [Value<'b>],
}

/// Replaces each instruction by what `rule` builds for it, or else by its simplest form. The rule may add no
/// blocks. Returns whether anything changed.
pub(crate) fn rewrite(
    function: &mut Function,
    mut rule: impl for<'a, 'b> FnMut(Rebuilt<'a, 'b>) -> Option<Value<'b>>,
) -> bool {
    let order = reverse_postorder(function);
    let dominators = Dominators::new(function, &order);
    let mut replacements: Vec<ValueId> = (0..function.values.len() as u32).map(ValueId).collect();
    let builder = Builder::new(std::mem::replace(function, Function::new()), Some(dominators));
    let mut changed = false;
    for block in order {
        builder.enter(block);
        let insts = std::mem::take(&mut builder.function_mut()[block].insts);
        for id in insts {
            let super::Inst { op, ty, args } = builder.function()[id].clone();
            let args: SmallVec<[_; 6]> =
                args.iter().map(|arg| builder.value(replacements[arg.index()])).collect();
            let value = rule(Rebuilt { builder: &builder, id, op, ty, args: &args })
                .or_else(|| builder.folded(op, ty, &args))
                .unwrap_or_else(|| builder.place(op, ty, &args, Some(id)));
            changed |= value.id != id;
            replacements[id.index()] = value.id;
        }
    }
    *function = builder.finish();
    function.map_operands(|value| replacements.get(value.index()).copied().unwrap_or(value));
    changed
}
