//! `A * B` by RDNA3's WMMA, which multiplies matrices of 16 by 16.
//!
//! Lanes `i` and `i + 16` both give it the whole of row `i` of A and of column `i` of B. They get column `i` of
//! the product: register `r` has row `2r` in the first lane and row `2r + 1` in the second.
//!
//! Which of NVIDIA's rows and columns those are is ours to choose. They are chosen so that every result comes
//! out in the lane that wants it or in the one four lanes away, and none has to go through LDS.

use super::product::{Factors, Packing};
use crate::{
    ir::{Collective, Op, Special, Type, Value, Wmma},
    lift::Lifter,
};

impl<'b> Lifter<'b> {
    /// This lane's results, in the order of C's registers, if the target has WMMA for these factors.
    pub(super) fn wmma(&self, factors: &Factors<'b>) -> Option<Vec<Value<'b>>> {
        let [a_signed, b_signed] = factors.signed;
        let (kind, words) = match factors.packing {
            _ if !self.target.has_wmma() => return None,
            Packing::Halves => (Wmma::F16, 8),
            Packing::Bfloats => (Wmma::Bf16, 8),
            Packing::Bytes => (Wmma::Bytes { a_signed, b_signed }, 4),
            Packing::Nibbles => (Wmma::Nibbles { a_signed, b_signed }, 2),
            Packing::Float | Packing::BitsAnd | Packing::BitsXor => return None,
        };
        let (lane, zero) = (self.b.special(Special::LaneId), self.b.word(0));
        let lane_has = |bit: u64| (lane & bit).differs(0);
        let whole = |tiles: &[Value<'b>], row| -> Vec<_> {
            let quarters = |&tile| (0..4).map(move |quarter| self.tile_part(tile, row, self.b.word(quarter)));
            tiles.iter().flat_map(quarters).collect()
        };

        // Register `r` of the product is then row `r % 4` of band `r / 4`, or 4 rows on in the upper 16 lanes.
        let row = (lane & 1) << 2 | lane >> 1 & 3;
        let bands = factors.a.iter().map(|band| whole(band, row));
        let mut a = bands.reduce(|first, second| {
            first.into_iter().zip(second).map(|(first, second)| lane_has(8).select(second, first)).collect()
        })?;
        // A lane takes the first of its two columns if its row is even, and otherwise the second.
        let mut b = whole(&factors.b, (lane & 3) << 1 | lane >> 2 & 1);
        for factor in [&mut a, &mut b] {
            factor.resize(factor.len().next_multiple_of(words), zero);
        }

        let op = Op::Collective { kind: Collective::Wmma(kind), meets: false };
        let step = |sums, (a, b)| {
            self.b.emit(
                op,
                Type::Words(8),
                &[self.b.word(u32::MAX), Value::gather(a), Value::gather(b), sums],
            )
        };
        let product = a.chunks(words).zip(b.chunks(words)).fold(Value::gather(&[zero; 8]), step).words();

        let own = |rows: &[Value<'b>]| {
            let [even_row, odd_row] = [0, 1].map(|row| lane_has(8).select(rows[row + 2], rows[row]));
            let neighbours = self.shuffle_here(lane_has(4).select(even_row, odd_row), lane ^ 4);
            [lane_has(4).select(neighbours, even_row), lane_has(4).select(odd_row, neighbours)]
        };
        Some(product.chunks(4).take(factors.a.len()).flat_map(own).collect())
    }
}
