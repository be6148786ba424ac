//! ptxas keeps a small constant array in no memory at all: it compares the index with every position, and moves an
//! element where they are equal. Such a chain becomes one shift of a number that holds all the elements.

use crate::ir::{Function, Op, Relation, Type, ValueId, rewrite};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// Up to here, the chain is as short as what would replace it.
const LONGEST_CHAIN_KEPT: usize = 4;

/// `otherwise`, unless `index` is `first`, `first + (1 << scale)` and so on.
struct Table {
    index: ValueId,
    otherwise: ValueId,
    first: u32,
    scale: u32,
    count: u64,
    /// Each element less `least`, in `width` bits.
    packed: u64,
    least: i32,
    width: u64,
}

pub(super) fn pack(function: &mut Function) {
    let (mut tables, mut inner) = (FxHashMap::default(), FxHashSet::default());
    for &end in function.blocks.iter().flat_map(|block| block.insts.iter().rev()) {
        let Some((index, ..)) = link(function, end).filter(|_| !inner.contains(&end)) else { continue };
        let (mut elements, mut rest) = (BTreeMap::new(), end);
        while let Some((_, position, element, next)) = link(function, rest).filter(|link| link.0 == index) {
            elements.entry(position).or_insert(element);
            inner.insert(rest);
            rest = next;
        }
        tables.extend(Table::new(index, &elements, rest).map(|table| (end, table)));
    }
    if tables.is_empty() {
        return;
    }
    rewrite(function, |inst| {
        let (b, table) = (inst.builder, tables.get(&inst.id)?);
        // Rotating puts an index between two positions far out of range.
        let offset = b.value(table.index) - u64::from(table.first);
        let at = b.emit(Op::FunnelRight, Type::I32, &[offset, offset, b.word(table.scale)]);
        let ty = if table.count * table.width <= 32 { Type::I32 } else { Type::I64 };
        let field =
            (b.constant(ty, table.packed) >> (at * table.width).to(ty)).low() & ((1 << table.width) - 1);
        Some(at.below(table.count).select(field + table.least as u64, b.value(table.otherwise)))
    });
}

/// Reads `index == position ? element : rest`, for a constant position and element.
fn link(function: &Function, value: ValueId) -> Option<(ValueId, u32, i32, ValueId)> {
    let inst = &function[value];
    let (Op::Select, Type::I32, &[test, then, otherwise]) = (inst.op, inst.ty, &inst.args[..]) else {
        return None;
    };
    let (element, rest) = match function[test].op {
        Op::Compare(Relation::Eq) => (then, otherwise),
        Op::Compare(Relation::Ne) => (otherwise, then),
        _ => return None,
    };
    let [index, position] = [0, 1].map(|at| function[test].args[at]);
    let (position, element) = (function.constant(position)?, function.constant(element)?);
    (function[index].ty == Type::I32).then_some((index, position as u32, element as i32, rest))
}

impl Table {
    fn new(index: ValueId, elements: &BTreeMap<u32, i32>, otherwise: ValueId) -> Option<Self> {
        let (first, count) = (*elements.keys().next()?, elements.len() as u64);
        let stride = elements.keys().nth(1)? - first;
        let is_even =
            elements.keys().zip(0u64..).all(|(&at, n)| u64::from(at - first) == n * u64::from(stride));
        let least = *elements.values().min()?;
        let width = u64::from(32 - elements.values().max()?.abs_diff(least).leading_zeros());
        let fits = elements.len() > LONGEST_CHAIN_KEPT && count * width <= 64;
        (fits && is_even && stride.is_power_of_two()).then(|| {
            let fields = elements.values().rev().map(|element| u64::from(element.abs_diff(least)));
            let packed = fields.fold(0, |packed, field| packed << width | field);
            Self { index, otherwise, first, scale: stride.trailing_zeros(), count, packed, least, width }
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::{
        ir::{Op, Type, parse},
        passes::simplify,
    };

    #[test]
    fn a_packed_table_gives_what_its_chain_gave() {
        const ELEMENTS: [i32; 6] = [1, -1, 0, 2, -2, 7];
        let links: String = (ELEMENTS.iter().zip(0..))
            .map(|(element, n)| {
                format!(
                    "%is{n} = I1 Compare(Eq) Parameter(0):I32 {:#x}:I32
                     %v{} = I32 Select %is{n} {element:#x}:I32 %v{n}\n",
                    16 + 8 * n,
                    n + 1
                )
            })
            .collect();
        let mut packed = parse(&format!(
            "b0:\n %v0 = I32 Int(Add) 0x63:I32 0x0:I32\n {links} Store(Shared,Weak) 0x1:I1 0x0:I32 %v6\n exit"
        ));
        super::pack(&mut packed);
        simplify(&mut packed);
        assert_eq!(packed.insts().filter(|inst| inst.op == Op::Select).count(), 1);
        for index in 0..80u64 {
            let mut function = packed.clone();
            let [from, to] = [Op::Parameter(0), Op::Const(index)].map(|op| function.leaf(op, Type::I32));
            function.map_operands(|value| if value == from { to } else { value });
            simplify(&mut function);
            let at = ELEMENTS.iter().zip((16..).step_by(8)).find(|&(_, at)| at == index);
            let stored = function.insts().last().map(|store| function.constant(store.args[2]));
            assert_eq!(stored, Some(Some(at.map_or(99, |(&element, _)| element as u32).into())), "{index}");
        }
    }
}
