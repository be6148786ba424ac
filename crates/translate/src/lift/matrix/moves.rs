//! Loading, storing and transposing tiles of 8 by 8 values of 16 bits.

use crate::{
    ir::{Collective, Op, Order, ROW_ADDRESS, Space, Type, Value},
    lift::Lifter,
};
use redden_sass::{Address, Reg};

impl<'b> Lifter<'b> {
    pub(super) fn load_tiles(&self, address: Address, count: u8, transpose: bool) -> Value<'b> {
        let load = |at, ty| self.load(Space::Shared, Order::Weak, at, ty);
        let tile = |index| {
            if transpose {
                let [low, high] = self.column_addresses(address, index).map(|at| load(at, Type::I16));
                low.pair(high)
            } else {
                load(self.quarter_address(address, index), Type::I32)
            }
        };
        Value::gather(&(0..count).map(tile).collect::<Vec<_>>())
    }

    pub(super) fn store_tiles(&self, src: Reg, address: Address, count: u8, transpose: bool) {
        let store = |at, value| {
            self.b.effect(Op::Store(Space::Shared, Order::Weak), &[self.guard.get(), at, value]);
        };
        self.order_warp();
        for index in 0..count {
            let tile = self.reg(src.plus(index));
            if transpose {
                let [low, high] = self.column_addresses(address, index);
                store(low, tile.to(Type::I16));
                store(high, (tile >> 16).to(Type::I16));
            } else {
                store(self.quarter_address(address, index), tile);
            }
        }
        self.order_warp();
    }

    pub(super) fn transposed(&self, tile: Value<'b>) -> Value<'b> {
        let (row, quarter) = self.place_in_tile();
        let [low, high] = [0, 1].map(|half| {
            let pair = self.tile_part(tile, quarter << 1 | half, row >> 1);
            (pair >> ((row & 1) << 4)).to(Type::I16)
        });
        low.pair(high)
    }

    /// Where this lane's part of a tile lies.
    fn quarter_address(&self, address: Address, tile: u8) -> Value<'b> {
        let (row, quarter) = self.place_in_tile();
        self.address_in_row(address, tile, ROW_ADDRESS, row, quarter << 2)
    }

    /// Where the two values of this lane's part lie, if memory holds the tile transposed.
    fn column_addresses(&self, address: Address, tile: u8) -> [Value<'b>; 2] {
        let (row, quarter) = self.place_in_tile();
        [0, 1].map(|half| {
            self.address_in_row(address, tile, Collective::Shuffle(0), quarter << 1 | half, row << 1)
        })
    }

    /// Each lane gives the address of one row. The constant is added last, so that loads can share a shuffle.
    fn address_in_row(
        &self,
        address: Address,
        tile: u8,
        kind: Collective,
        row: Value<'b>,
        byte: Value<'b>,
    ) -> Value<'b> {
        let own = self.address(Address { offset: 0, ..address }, Space::Shared);
        let args = [self.b.word(u32::MAX), own, row + 8 * u64::from(tile)];
        self.b.emit(Op::Collective { kind, syncs: false }, Type::I32, &args) + byte + address.offset as u64
    }
}
