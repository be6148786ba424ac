//! One of NVIDIA's products, or a pair of them, as WMMAs on turned sums.

use redden_target::MatrixUnit;

use super::{
    FIRST_TILE,
    halves::{self, Halves},
    linear::{Bit, View},
    picking::Picker,
    placement::Place,
};
use crate::ir::{Collective, FloatOp, Format, Op, Type, ValueId, Wmma};

#[derive(Clone, Copy)]
enum Factor {
    A,
    B,
}

/// The views of a factor's two bands that give a lane its words of one step of k.
fn views(factor: Factor, unit: MatrixUnit, whole_rows: bool) -> Vec<View> {
    use Bit::{Fixed, Lane};
    // The three bits of the row within its tile, and the band. B's are those that give `register` its meaning.
    let [x, y, z, band] = match (factor, unit) {
        (Factor::A, _) => [2, 3, 1, 0],
        (Factor::B, MatrixUnit::Rdna3) => [1, 2, 0, 3],
        (Factor::B, MatrixUnit::Rdna4) => [0, 1, 3, 2],
    }
    .map(Lane);
    match whole_rows {
        true => (0..4).map(|word| View::new([Fixed(word), Fixed(word >> 1), x, y, z, band])).collect(),
        false => (0..2).map(|word| View::new([Fixed(word), Lane(4), x, y, z, band])).collect(),
    }
}

/// Which of WMMA's registers has one side of the turned twins `word` and `word + 4`.
fn register(word: usize, side: usize) -> usize {
    word & 1 | side << 1 | (word & 2) << 1
}

/// For the product that follows `place`. With `adds_last`, the addends do not go through the matrix unit.
pub(super) fn multiply_add(
    picker: &mut Picker<'_>,
    halves: &mut Halves,
    kind: Wmma,
    unit: MatrixUnit,
    adds_last: bool,
    place: Place,
) {
    let function = &*picker.placer.function;
    let insts = function[place.block].insts[place.index..][..9].to_vec();
    let (args, results) = (function[insts[0]].args.clone(), &insts[1..]);
    let words = match (kind, unit) {
        (Wmma::F16 | Wmma::Bf16, MatrixUnit::Rdna3) => 8,
        (Wmma::F16 | Wmma::Bf16, MatrixUnit::Rdna4) | (Wmma::Bytes { .. }, MatrixUnit::Rdna3) => 4,
        (Wmma::Bytes { .. } | Wmma::Nibbles { .. } | Wmma::Tiny { .. }, _) => 2,
    };
    let steps = (args.len() - FIRST_TILE) / 4;
    // Each half of an RDNA4 wave gives half the values of k. Which half does not matter, if both factors agree.
    let by_tiles = unit == MatrixUnit::Rdna4
        && steps.is_multiple_of(2)
        && args[FIRST_TILE..].iter().all(|&tile| halves::is_loaded(picker.placer.function, tile));
    let [a, b] = [Factor::A, Factor::B].map(|factor| {
        let tiles = &args[FIRST_TILE + 2 * steps * factor as usize..];
        let mut words_of = |step: usize| {
            let pair = [tiles[step], tiles[step + steps]];
            let is_shared_out = unit == MatrixUnit::Rdna3 && picker.is_dear_to_repeat(pair);
            let views = views(factor, unit, (unit == MatrixUnit::Rdna3 || by_tiles) && !is_shared_out);
            let words = Vec::from_iter(views.into_iter().map(|view| picker.pick(view, pair, place)));
            if is_shared_out { picker.gather_halves(&words, place) } else { words }
        };
        let mut row = Vec::from_iter((0..steps).flat_map(&mut words_of));
        if by_tiles {
            let pairs = row.chunks(8).flat_map(|both| (0..4).map(|word| [both[word], both[word + 4]]));
            row = pairs.map(|pair| halves.choose(&mut picker.placer, pair)).collect();
        }
        row.resize(row.len().next_multiple_of(words), picker.placer.word(0));
        row
    });
    let mut addends = [args[1]; 8];
    for (word, side) in (0..4).flat_map(|word| [(word, 0), (word, 1)]) {
        addends[register(word, side)] =
            picker.pick(View::own(side as u32).turned(), [args[1 + word], args[5 + word]], place);
    }

    let placer = &mut picker.placer;
    // A sum that nothing reads may start from whatever its register holds.
    let (dead, zero) = (placer.function.leaf(Op::Dead, Type::I32), placer.word(0));
    let is_unused = |addend: ValueId| placer.function[addend].op == Op::Undefined;
    let start = addends.map(|addend| {
        if adds_last {
            zero
        } else if is_unused(addend) {
            dead
        } else {
            addend
        }
    });
    let mut gather = |words: &[ValueId]| match words.len() {
        2 => placer.compute_at(Op::Pair, Type::I64, words, place),
        count => placer.compute_at(Op::Gather, Type::Words(count as u8), words, place),
    };
    let start = gather(&start);
    let factors = Vec::from_iter(b.chunks(words).zip(a.chunks(words)).map(|(b, a)| [gather(b), gather(a)]));
    let wmma = Collective::Wmma(transposed(kind));
    let sums = factors
        .into_iter()
        .fold(start, |sums, [b, a]| placer.together(wmma, Type::Words(8), &[b, a, sums], place));
    for word in 0..4 {
        let turned = [0, 1].map(|side| register(word, side)).map(|register| {
            let sum = placer.compute(Op::Word(register as u8), Type::I32, &[sums]);
            let add = Op::Float(FloatOp::Add, Format::F32.nearest());
            if adds_last { placer.compute(add, Type::I32, &[sum, addends[register]]) } else { sum }
        });
        picker.turned.insert([results[word], results[word + 4]], turned);
    }
}

fn transposed(kind: Wmma) -> Wmma {
    match kind {
        Wmma::F16 | Wmma::Bf16 => kind,
        Wmma::Tiny { a_is_e5m2, b_is_e5m2 } => Wmma::Tiny { a_is_e5m2: b_is_e5m2, b_is_e5m2: a_is_e5m2 },
        Wmma::Bytes { a_signed, b_signed } => Wmma::Bytes { a_signed: b_signed, b_signed: a_signed },
        Wmma::Nibbles { a_signed, b_signed } => Wmma::Nibbles { a_signed: b_signed, b_signed: a_signed },
    }
}
