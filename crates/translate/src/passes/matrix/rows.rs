//! WMMA wants whole rows or half ones, where NVIDIA's layout deals each out to four lanes. Those that come straight from
//! `LDSM` are loaded so; the others are collected by shuffles.

use super::{lane_has, product_of, together};
use crate::ir::{
    Builder, Collective, Function, IntOp, Op, Order, ROW_ADDRESS, Space, Special, Type, Value, ValueId,
    WARP_FENCE, rewrite,
};
use redden_target::MatrixUnit;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Factor {
    A,
    B,
}

impl Factor {
    /// Which of a tile's rows a lane gives.
    fn row(self, lane: Value<'_>, unit: MatrixUnit) -> Value<'_> {
        match (self, unit) {
            // Register `r` of the product is then row `r % 4` of band `r / 4`, or 4 rows on in the upper 16 lanes.
            (Self::A, MatrixUnit::Rdna3) => (lane & 1) << 2 | lane >> 1 & 3,
            (Self::A, MatrixUnit::Rdna4) => lane >> 1 & 4 | lane & 3,
            // A lane takes the first of its two columns if its row is even, and otherwise the second.
            (Self::B, _) => (lane & 3) << 1 | lane >> 2 & 1,
        }
    }

    fn takes_second_band(self, lane: Value<'_>, unit: MatrixUnit) -> Value<'_> {
        lane_has(lane, if (self, unit) == (Self::A, MatrixUnit::Rdna4) { 4 } else { 8 })
    }
}

/// The tiles of both bands at each step of k, out of the arguments of a product.
pub(super) fn steps<T: Copy>(tiles: &[T], factor: Factor) -> impl Iterator<Item = [T; 2]> {
    let mut bands = tiles.chunks(tiles.len() / 4).skip(2 * factor as usize);
    let [first, second] = [(); 2].map(|()| bands.next().unwrap_or_default());
    first.iter().zip(second).map(|(&first, &second)| [first, second])
}

pub(super) struct Rows {
    pub unit: MatrixUnit,
    /// Those that were loaded, by their tiles.
    loaded: FxHashMap<(Factor, [ValueId; 2]), ValueId>,
}

/// A tile of an `LDSM`: the lanes from `first_lane` on hold the `addresses` of its rows, less `offset`.
#[derive(Clone, Copy)]
struct Source {
    addresses: ValueId,
    first_lane: u64,
    offset: u64,
}

impl Rows {
    pub fn load(function: &mut Function, unit: MatrixUnit) -> Self {
        // Each instruction's stretch of code in which shared memory stays as it is, and its place in all the code.
        let (mut places, mut stretch) = (FxHashMap::default(), 0usize);
        for block in &function.blocks {
            stretch += 1;
            for &inst in &block.insts {
                stretch += usize::from(function[inst].op.has_effect() && function[inst].op != WARP_FENCE);
                places.insert(inst, (stretch, places.len()));
            }
        }
        let mut wanted: FxHashMap<ValueId, Vec<_>> = FxHashMap::default();
        for product in function.insts().filter(|inst| product_of(inst).is_some()) {
            for factor in [Factor::A, Factor::B] {
                for tiles in steps(&product.args[9..], factor) {
                    if let [Some(first), Some(second)] = tiles.map(|tile| source(function, tile))
                        && let [one, other] = tiles.map(|tile| places[&tile])
                        && one.0 == other.0
                    {
                        let later = tiles[usize::from(other > one)];
                        wanted.entry(later).or_default().push((factor, tiles, [first, second]));
                    }
                }
            }
        }
        let mut rows = FxHashMap::default();
        rewrite(function, |inst| {
            for &(factor, tiles, sources) in wanted.get(&inst.id)? {
                rows.entry((factor, tiles))
                    .or_insert_with(|| load_row(inst.builder, factor, unit, sources).id);
            }
            None
        });
        Self { unit, loaded: rows }
    }

    /// What this lane gives of its row of two tiles.
    pub fn share<'b>(&self, factor: Factor, [first, second]: [Value<'b>; 2]) -> Vec<Value<'b>> {
        let b = first.builder;
        if let Some(&row) = self.loaded.get(&(factor, [first.id, second.id])) {
            return b.value(row).words();
        }
        let lane = b.special(Special::LaneId);
        let (start, is_second) =
            (factor.row(lane, self.unit) << 2, factor.takes_second_band(lane, self.unit));
        let part = |tile, giver| together(Collective::Shuffle(0), Type::I32, &[tile, giver]);
        if self.unit == MatrixUnit::Rdna3 {
            let word = |quarter: u64| match first == second {
                true => part(first, start | quarter),
                false => is_second.select(part(second, start | quarter), part(first, start | quarter)),
            };
            return (0..4).map(word).collect();
        }
        let start = start | lane >> 3 & 2;
        if first == second {
            return vec![part(first, start), part(first, start | 1)];
        }
        // Each shuffle carries both tiles: one's even quarters, and the other's odd ones.
        let (is_odd, giver) = (lane_has(lane, 1), start | is_second.select(b.word(1), 0));
        let (x, y) =
            (part(is_odd.select(second, first), giver), part(is_odd.select(first, second), giver ^ 1));
        vec![is_second.select(y, x), is_second.select(x, y)]
    }
}

fn source(function: &Function, tile: ValueId) -> Option<Source> {
    let plus_constant = |value: ValueId| match function[value].args[..] {
        [rest, by]
            if function[value].op == Op::Int(IntOp::Add)
                && let Some(by) = function.constant(by) =>
        {
            (rest, by)
        }
        _ => (value, 0),
    };
    let load = Some(&function[tile]).filter(|load| load.op == Op::Load(Space::Shared, Order::Weak))?;
    let (quarter, offset) = plus_constant(load.args[1]);
    let sum = Some(&function[quarter]).filter(|sum| sum.op == Op::Int(IntOp::Add))?;
    let row = Some(&function[sum.args[0]])
        .filter(|row| row.op == Op::Collective { kind: ROW_ADDRESS, syncs: false })?;
    // After the scheduler the lane may come from a phi, which hides the constant in it.
    let (own_row, first_lane) = plus_constant(row.args[2]);
    let is_own_row = matches!(function[own_row].args[..], [lane, by] if function[own_row].op == Op::Int(IntOp::Lshr)
        && function[lane].op == Op::Special(Special::LaneId) && function.constant(by) == Some(2));
    is_own_row.then_some(Source { addresses: row.args[1], first_lane, offset })
}

fn load_row(b: &Builder, factor: Factor, unit: MatrixUnit, sources: [Source; 2]) -> Value<'_> {
    let lane = b.special(Special::LaneId);
    let ([first, second], is_second) = (sources, factor.takes_second_band(lane, unit));
    let either = |first: u64, second: u64| is_second.select(b.constant(Type::I32, second), first);
    let giver = factor.row(lane, unit) + either(first.first_lane, second.first_lane);
    let given =
        |source: Source| together(Collective::Shuffle(0), Type::I32, &[b.value(source.addresses), giver]);
    let address = match first.addresses == second.addresses {
        true => given(first),
        false => is_second.select(given(second), given(first)),
    };
    let address = address + either(0, second.offset.wrapping_sub(first.offset)) + first.offset;
    let (ty, address) = match unit {
        MatrixUnit::Rdna3 => (Type::Words(4), address),
        MatrixUnit::Rdna4 => (Type::I64, address + (lane >> 1 & 8)),
    };
    b.emit(Op::Load(Space::Shared, Order::Weak), ty, &[b.truth(true), address])
}
