//! ptxas may carry a tile round a loop a byte to a register, and put it together again for each product.
//! Here each tile is put together once, where its bytes are made, or not taken apart at all.

use super::{FIRST_TILE, product_of};
use crate::ir::{BlockId, Function, IntOp, Op, Type, ValueId};
use rustc_hash::FxHashMap;

/// How far back a byte is followed.
const MAX_STEPS: usize = 12;

/// A value, and the number of one of its bytes.
type Byte = (ValueId, u32);

pub(super) fn join(function: &mut Function) {
    let (homes, mut joined) = (function.homes(), FxHashMap::default());
    for block in function.block_ids() {
        let mut index = 0;
        while let Some(&product) = function[block].insts.get(index) {
            let tiles =
                product_of(&function[product]).map_or(0..0, |_| FIRST_TILE..function[product].args.len());
            for at in tiles {
                let tile = function[product].args[at];
                let bytes = [0, 1, 2, 3].map(|byte| origin(function, (tile, byte)));
                let home = homes.get(bytes[0].0.index()).copied();
                let is_carried = |byte: &Byte| {
                    function[byte.0].op == Op::Phi && homes.get(byte.0.index()).copied() == home
                };
                if let Some(&word) = joined.get(&(tile, block)) {
                    function[product].args[at] = word;
                    continue;
                }
                let word = match (whole(function, bytes), home) {
                    (Some(word), _) => word,
                    (None, Some(home)) if bytes.iter().all(is_carried) => carry(function, home, bytes),
                    _ if bytes.iter().all(|byte| function[byte.0].ty == Type::I8) => {
                        let mut insts = Vec::new();
                        let word = assemble(function, bytes, &mut insts);
                        // Each byte would otherwise hold a register until the product.
                        let last = function[block]
                            .insts
                            .iter()
                            .rposition(|&inst| bytes.iter().any(|byte| byte.0 == inst));
                        let after = last.map_or(0, |last| last + 1);
                        function[block].insts.splice(after..after, insts);
                        word
                    }
                    _ => tile,
                };
                joined.insert((tile, block), word);
                function[product].args[at] = word;
            }
            index += 1 + function[block].insts[index..].iter().take_while(|&&inst| inst != product).count();
        }
    }
}

fn origin(function: &Function, byte: Byte) -> Byte {
    let step = |&(value, byte): &Byte| {
        let (args, constant) =
            (&function[value].args, |index: usize| function.constant(function[value].args[index]));
        let size = |index: usize| function[args[index]].ty.bits() / 8;
        match function[value].op {
            Op::Permute => {
                let pick = Some((constant(2)? >> (4 * byte) & 15) as u32).filter(|&pick| pick < 8)?;
                Some((args[pick as usize / 4], pick % 4))
            }
            Op::Int(IntOp::And) => (constant(1)? >> (8 * byte) & 0xff == 0xff).then_some((args[0], byte)),
            Op::Int(IntOp::Lshr) => {
                let from = u64::from(byte) + Some(constant(1)?).filter(|bits| bits % 8 == 0)? / 8;
                (from < size(0).into()).then_some((args[0], from as u32))
            }
            Op::Truncate | Op::ZeroExtend | Op::SignExtend => {
                (byte < size(0) && size(0) <= 4).then_some((args[0], byte))
            }
            Op::Pair if size(0) == 2 => Some((args[byte as usize / 2], byte % 2)),
            _ => None,
        }
    };
    std::iter::successors(Some(byte), step).take(MAX_STEPS).last().unwrap_or(byte)
}

/// The word of which they are the bytes, in order.
fn whole(function: &Function, bytes: [Byte; 4]) -> Option<ValueId> {
    let word = bytes[0].0;
    (function[word].ty == Type::I32 && bytes == [0, 1, 2, 3].map(|byte| (word, byte))).then_some(word)
}

/// One phi for bytes of several.
fn carry(function: &mut Function, block: BlockId, bytes: [Byte; 4]) -> ValueId {
    let phi = function.add_value(Op::Phi, Type::I32, &[]);
    for (index, pred) in function[block].preds.clone().into_iter().enumerate() {
        let incoming = bytes.map(|(phi, byte)| origin(function, (function[phi].args[index], byte)));
        let mut insts = Vec::new();
        let word = whole(function, incoming).unwrap_or_else(|| assemble(function, incoming, &mut insts));
        function[pred].insts.extend(insts);
        function[phi].args.push(word);
    }
    function[block].phis.push(phi);
    phi
}

fn assemble(function: &mut Function, bytes: [Byte; 4], insts: &mut Vec<ValueId>) -> ValueId {
    if bytes.iter().all(|&(value, _)| function[value].ty == Type::I8) {
        // A load puts a byte into either half of a register.
        let eight = function.leaf(Op::Const(8), Type::I32);
        let mut add = |op, ty, args: &[ValueId]| *insts.push_mut(function.add_value(op, ty, args));
        let halves = bytes.map(|(value, _)| add(Op::ZeroExtend, Type::I16, &[value]));
        let [even, odd] = [0, 1].map(|first| add(Op::Pair, Type::I32, &[halves[first], halves[first + 2]]));
        let shifted = add(Op::Int(IntOp::Shl), Type::I32, &[odd, eight]);
        return add(Op::Int(IntOp::Or), Type::I32, &[shifted, even]);
    }
    let mut add = |function: &mut Function, op, args: &[ValueId]| {
        *insts.push_mut(function.add_value(op, Type::I32, args))
    };
    let words = bytes.map(|(value, _)| {
        if function[value].ty == Type::I32 { value } else { add(function, Op::ZeroExtend, &[value]) }
    });
    let mut permute = |function: &mut Function, [low, high]: [ValueId; 2], selector: u32| {
        let selector = function.leaf(Op::Const(selector.into()), Type::I32);
        add(function, Op::Permute, &[low, high, selector])
    };
    let halves = [0, 2]
        .map(|at| permute(function, [words[at], words[at + 1]], bytes[at].1 | (4 + bytes[at + 1].1) << 4));
    permute(function, halves, 0x5410)
}
