//! Matrix products by WMMA, which multiplies matrices of 16 by 16.
//!
//! Lanes `i` and `i + 16` give it row `i` of its first factor and column `i` of its second, and get column `i` of the
//! product. On RDNA3 each gives the whole, and register `r` of the product has row `2r` in the first lane and row
//! `2r + 1` in the second. On RDNA4 each gives half, and register `r` has rows `r` and `r + 8`.
//!
//! It is given B first, so that a lane gets one of NVIDIA's rows, where it had parts of two. The two layouts of the sums
//! then differ by a *turn*, which acts on each pair of registers alike and undoes itself. Turned sums are also the next
//! product's A, as RDNA4 wants it.
//!
//! `pairing` joins products two by two, `twins` finds the values that stay turned, `picking` gets the words that each
//! lane needs, `halves` shares those out over an RDNA4 wave, and `products` multiplies them.

mod bytes;
mod halves;
mod linear;
mod pairing;
mod picking;
mod placement;
mod products;
mod twins;
mod warps;

use redden_target::MatrixUnit;
use rustc_hash::FxHashSet;

use self::{
    halves::Halves,
    picking::Picker,
    placement::{Place, Placer},
    twins::Twins,
    warps::Warps,
};
use super::{cleanup::remove_dead, denormals::products_with_given_addends};
use crate::ir::{Collective, Function, Inst, Op, Type, ValueId, Wmma};

/// Among a product's arguments, after the members and the sums.
const FIRST_TILE: usize = 9;

pub(super) fn lower(function: &mut Function, unit: MatrixUnit) {
    if !function.insts().any(|inst| product_of(inst).is_some()) {
        return;
    }
    bytes::join(function);
    remove_dead(function);
    pairing::pair(function);
    take_all_words(function);
    // RDNA3 would flush a denormal that the program hands it.
    let added_last =
        if unit == MatrixUnit::Rdna3 { products_with_given_addends(function) } else { FxHashSet::default() };
    let warps = Warps::new(function);
    let twins = Twins::find(function, &warps, &function.homes());
    let mut order = Vec::new();
    for &block in &warps.flow.order {
        order.extend(function[block].phis.iter().map(|&phi| (phi, Place { block, index: 0 })));
        order.extend(
            function[block].insts.iter().zip(0..).map(|(&inst, index)| (inst, Place { block, index })),
        );
    }
    let mut picker =
        Picker::new(Placer::new(function, &warps), &twins, &Vec::from_iter(order.iter().map(|it| it.0)));
    let mut halves = Halves::default();
    for &(value, place) in &order {
        let is_later = |pair: &twins::Pair| picker.placer.after(pair) == picker.placer.after(&[value]);
        if let Some(kind) = product_of(&picker.placer.function[value]) {
            products::multiply_add(&mut picker, &mut halves, kind, unit, added_last.contains(&value), place);
        } else if let Some(pair) =
            twins.of(value).filter(|pair| !picker.turned.contains_key(pair) && is_later(pair))
        {
            picker.turn(pair);
        }
    }
    picker.finish_phis();
    halves.finish_phis(&mut picker.placer);
    turn_back(&mut picker, &order);
    picker.placer.finish();
    remove_dead(function);
}

fn product_of(inst: &Inst) -> Option<Wmma> {
    if let Op::Collective { kind: Collective::Mma(kind), .. } = inst.op { Some(kind) } else { None }
}

/// Puts all eight words of each product just after it, in their order, and in place of any that were taken before.
fn take_all_words(function: &mut Function) {
    let (users, mut replacements) =
        (function.users(), Vec::from_iter((0..function.values.len() as u32).map(ValueId)));
    for block in function.block_ids() {
        for inst in std::mem::take(&mut function[block].insts) {
            function[block].insts.push(inst);
            if product_of(&function[inst]).is_some() {
                let words = Vec::from_iter(
                    (0..8).map(|word| function.append(block, Op::Word(word), Type::I32, &[inst])),
                );
                for &user in &users[inst.index()] {
                    if let Op::Word(word) = function[user].op {
                        replacements[user.index()] = words[usize::from(word)];
                    }
                }
            }
        }
    }
    function.map_operands(|value| replacements.get(value.index()).copied().unwrap_or(value));
    let is_kept = |inst: &ValueId| replacements.get(inst.index()).is_none_or(|same| same == inst);
    function.blocks.iter_mut().for_each(|block| block.insts.retain(is_kept));
}

/// Whatever old instruction is still needed gets the twins that it reads turned back. `order` has them all.
fn turn_back(picker: &mut Picker<'_>, order: &[(ValueId, Place)]) {
    let (placer, blocks) = (&picker.placer, &picker.placer.warps.flow.order);
    let tests = blocks
        .iter()
        .filter_map(|&block| Some((placer.function[block].terminator.operand()?, placer.end_of(block))));
    let tests = Vec::from_iter(tests);
    let effects = order.iter().filter(|(value, _)| placer.function[*value].op.has_effect());
    let mut pending = Vec::from_iter(effects.chain(&tests).copied());
    let mut needed = FxHashSet::default();
    while let Some((value, place)) = pending.pop() {
        match picker.turned_by(value, place) {
            Some(turned) => pending.extend(turned.map(|value| (value, place))),
            None if needed.insert(value) => pending.extend(placer.reads(value)),
            None => {}
        }
    }

    for &(user, _) in order.iter().filter(|(value, _)| needed.contains(value)) {
        let args =
            picker.placer.reads(user).into_iter().map(|(arg, place)| picker.current(arg, place)).collect();
        picker.placer.function[user].args = args;
    }
    for (tested, place) in tests {
        let tested = picker.current(tested, place);
        picker.placer.function[place.block]
            .terminator
            .operand_mut()
            .into_iter()
            .for_each(|operand| *operand = tested);
    }
}

#[cfg(test)]
mod tests {
    use crate::ir::{Collective, Flow, Op, parse};

    #[test]
    fn two_products_in_a_loop_are_one_wmma_whose_sums_are_turned_only_after_it() {
        let half = |name: &str, b: u32| {
            let phis: String =
                (0..4).map(|n| format!("%{name}{n} = I32 Phi b0:0x0:I32 b2:%next_{name}{n}\n")).collect();
            let (a, none) = ("Parameter(0):I32 Parameter(4):I32", "Undefined:I32 Undefined:I32");
            let mut code = format!(
                "%{name} = Words(8) Collective(kind:Mma(F16),syncs:false) 0xffffffff:I32 \
                 %{name}0 %{name}1 {none} %{name}2 %{name}3 {none} {a} Parameter({b}):I32 Parameter({b}):I32\n"
            );
            let mut stores = String::new();
            for (n, word) in [0, 1, 4, 5].into_iter().enumerate() {
                code += &format!("%next_{name}{n} = I32 Word({word}) %{name}\n");
                stores += &format!("Store(Shared,Weak) 0x1:I1 0x0:I32 %next_{name}{n}\n");
            }
            [phis, code, stores]
        };
        let (x, y) = (half("x", 8), half("y", 12));
        let [phis, code, stores] = [0, 1, 2].map(|part| x[part].clone() + &y[part]);
        let mut function = parse(&format!(
            "b0:\n jump b1\n b1:\n {phis} {code} branch Parameter(16):I1 b2 b3\n b2:\n jump b1\n b3:\n {stores} exit"
        ));
        super::lower(&mut function, redden_target::MatrixUnit::Rdna3);
        let blocks = Flow::new(&function).loops.remove(0).blocks;
        let count = |wanted: fn(Collective) -> bool| {
            let insts = blocks.iter().flat_map(|&block| &function[block].insts);
            insts
                .filter(|&&inst| matches!(function[inst].op, Op::Collective { kind, .. } if wanted(kind)))
                .count()
        };
        assert_eq!(count(|kind| matches!(kind, Collective::Wmma(_))), 1);
        assert_eq!(count(|kind| matches!(kind, Collective::Shuffle(_))), 0);
    }
}
