//! Matrix products by WMMA, which multiplies matrices of 16 by 16.
//!
//! Lanes `i` and `i + 16` give it row `i` of A and column `i` of B, and get column `i` of the product. On RDNA3 each
//! gives the whole, and register `r` of the product has row `2r` in the first lane and row `2r + 1` in the second. On
//! RDNA4 each gives half, and register `r` has rows `r` and `r + 8`.
//!
//! Which of NVIDIA's rows and columns those are is ours to choose. They are chosen so that the two layouts of the
//! sums differ by a [`Collective::Turn`] alone, which undoes itself. So between one product and the next, and from
//! one round of a loop to the next, sums stay as WMMA leaves them.

mod accumulators;
mod pairing;
mod rows;

use redden_target::MatrixUnit;

use self::rows::{Factor, Rows};
use super::cleanup::remove_dead;
use crate::ir::{Collective, FloatOp, Function, Inst, Op, Special, Type, Value, Wmma, rewrite};

const SUMS: Type = Type::Words(8);
const TURN: Op = Op::Collective { kind: Collective::Turn, syncs: false };

pub(super) fn lower(function: &mut Function, unit: MatrixUnit) {
    if !function.insts().any(|inst| product_of(inst).is_some()) {
        return;
    }
    pairing::pair(function);
    let rows = Rows::load(function, unit);
    rewrite(function, |inst| match inst.op {
        Op::Collective { kind: Collective::Mma(kind), .. } => {
            Some(multiply_add(kind, &inst.args[1..], &rows))
        }
        _ => None,
    });
    cancel_turns(function);
    // Suspended lanes go round a loop apart from the others.
    if !function.traits.is_scheduled {
        while accumulators::hoist(function) {
            cancel_turns(function);
        }
    }
    rewrite(function, |inst| (inst.op == TURN).then(|| exchange(&inst.args[1..])));
}

fn product_of(inst: &Inst) -> Option<Wmma> {
    if let Op::Collective { kind: Collective::Mma(kind), .. } = inst.op { Some(kind) } else { None }
}

fn together<'b>(kind: Collective, ty: Type, args: &[Value<'b>]) -> Value<'b> {
    let b = args[0].builder;
    b.emit(Op::Collective { kind, syncs: false }, ty, &[&[b.word(u32::MAX)], args].concat())
}

fn lane_has(lane: Value<'_>, bit: u64) -> Value<'_> {
    (lane & bit).differs(0)
}

fn multiply_add<'b>(kind: Wmma, args: &[Value<'b>], rows: &Rows) -> Value<'b> {
    let (addends, tiles) = args.split_at(8);
    let zero = args[0].builder.word(0);
    let words = match (kind, rows.unit) {
        (Wmma::F16 | Wmma::Bf16, MatrixUnit::Rdna3) => 8,
        (Wmma::F16 | Wmma::Bf16, MatrixUnit::Rdna4) | (Wmma::Bytes { .. }, MatrixUnit::Rdna3) => 4,
        (Wmma::Bytes { .. } | Wmma::Nibbles { .. } | Wmma::Tiny { .. }, _) => 2,
    };
    let [a, columns] = [Factor::A, Factor::B].map(|factor| {
        let mut row: Vec<_> =
            rows::steps(tiles, factor).flat_map(|tiles| rows.share(factor, tiles)).collect();
        row.resize(row.len().next_multiple_of(words), zero);
        row
    });
    let added_to = |start| {
        a.chunks(words).zip(columns.chunks(words)).fold(start, |sums, (a, b)| {
            together(Collective::Wmma(kind), SUMS, &[Value::gather(a), Value::gather(b), sums])
        })
    };

    let addends = together(Collective::Turn, SUMS, addends);
    let sums = match kind {
        Wmma::Bytes { .. } | Wmma::Nibbles { .. } => added_to(addends).words(),
        // C comes last, so that it is rounded once, as on a tensor core.
        Wmma::F16 | Wmma::Bf16 | Wmma::Tiny { .. } => {
            let products = added_to(Value::gather(&[zero; 8])).words().into_iter();
            products.zip(addends.words()).map(|(product, c)| product.float_with(FloatOp::Add, c)).collect()
        }
    };
    together(Collective::Turn, SUMS, &sums)
}

/// Removes the turns of what was just turned, and of what is the same everywhere.
fn cancel_turns(function: &mut Function) {
    rewrite(function, |inst| {
        let words = inst.args.get(1..).filter(|_| inst.op == TURN)?;
        let mut used = words.iter().zip(0..).filter(|(word, _)| word.op() != Op::Undefined).peekable();
        let (&first, index) = *used.peek()?;
        if first.constant().is_some() {
            return used.all(|(&word, _)| word == first).then(|| Value::gather(&[first; 8]));
        }
        let [turned] = first.args_of(Op::Word(index)).filter(|[turned]| turned.op() == TURN)?;
        (used.all(|(word, index)| word.args_of(Op::Word(index)) == Some([turned])))
            .then(|| Value::gather(&(1..=8).map(|index| turned.arg(index)).collect::<Vec<_>>()))
    });
    remove_dead(function);
}

/// Bits 2 and 3 of a word's lane change places with bits 0 and 1 of its index.
fn exchange<'b>(words: &[Value<'b>]) -> Value<'b> {
    let (lane, mut words) = (words[0].builder.special(Special::LaneId), words.to_vec());
    for (lane_bit, index_bit) in [(4, 1), (8, 2)] {
        let is_upper = lane_has(lane, lane_bit);
        for index in (0..8).filter(|index| index & index_bit == 0) {
            let (x, y) = (words[index], words[index | index_bit]);
            let got = together(Collective::Shuffle(0), Type::I32, &[is_upper.select(x, y), lane ^ lane_bit]);
            (words[index], words[index | index_bit]) = (is_upper.select(got, x), is_upper.select(y, got));
        }
    }
    Value::gather(&words)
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
        assert_eq!(count(|kind| matches!(kind, Collective::Shuffle(_))), 16, "four for each tile of A and B");
    }
}
