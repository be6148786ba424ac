//! Loads, stores, fences and asynchronous copies.

use super::Executor;
use super::space::resolve;
use crate::FaultKind;
use crate::error::{LaneFault, Outcome};
use crate::lanes::{Row, WARP_SIZE, has, lanes, mask_where, row};
use redden_sass::op::{MemoryOp, Size, Space};
use redden_sass::{Address, ConstRef, Reg};
use std::sync::atomic::{Ordering, fence};

/// Extends the low bytes of each lane to 32 bits.
fn extended(bits: Row, size: Size) -> Row {
    match size {
        Size::U8 => bits.map(|bits| (bits as u8).into()),
        Size::S8 => bits.map(|bits| bits as i8 as u32),
        Size::U16 => bits.map(|bits| (bits as u16).into()),
        Size::S16 => bits.map(|bits| bits as i16 as u32),
        Size::B32 | Size::B64 | Size::B128 => bits,
    }
}

impl Executor<'_, '_> {
    pub(super) fn memory(&mut self, op: &MemoryOp) -> Outcome {
        match *op {
            MemoryOp::Load { dst, address, space, size, order: _ } => {
                let addresses = self.addresses(address, space);
                self.load_lanes(dst, &addresses, space, size)?;
            }
            MemoryOp::Store { src, address, space, size, order: _ } => {
                let addresses = self.addresses(address, space);
                self.store_lanes(src, &addresses, space, size.bytes())?;
            }
            MemoryOp::Load256 { dsts, address, order: _ } => {
                for (dst, addresses) in dsts.into_iter().zip(self.halves_of_256(address)) {
                    self.load_lanes(dst, &addresses, Space::Global, Size::B128)?;
                }
            }
            MemoryOp::Store256 { srcs, address, order: _ } => {
                for (src, addresses) in srcs.into_iter().zip(self.halves_of_256(address)) {
                    self.store_lanes(src, &addresses, Space::Global, 16)?;
                }
            }
            MemoryOp::LoadConstant { dst, from, size } => self.load_constant(dst, from, size)?,
            MemoryOp::InSpace { pred, address, space } => {
                let addresses = self.addresses(address, Space::Generic);
                let inside = mask_where(|lane| resolve(Space::Generic, addresses[lane]).0 == space);
                self.write_predicate(pred, inside);
            }
            // Other blocks may be running on other threads of the host.
            MemoryOp::Fence { scope: _, sequential: _ } => fence(Ordering::SeqCst),
            MemoryOp::Invalidate | MemoryOp::Hint => {}
            MemoryOp::AsyncCopy { shared, global, size, read, partial } => {
                let (to, from) =
                    (self.addresses(shared, Space::Shared), self.addresses(global, Space::Global));
                let (size, read) = (size.bytes(), self.test(read));
                for lane in self.host.order.bits(self.lanes) {
                    let zeros = if partial { from[lane] % u64::from(size) } else { 0 };
                    let value = match (has(read, lane), zeros) {
                        (false, _) => 0,
                        (true, 0) => self.load(lane, Space::Global, from[lane], size)?,
                        (true, _) => self.load_bytes(lane, from[lane] - zeros, u64::from(size) - zeros)?,
                    };
                    self.store(lane, Space::Shared, to[lane], size, value)?;
                }
            }
        }
        Ok(())
    }

    fn load_bytes(&mut self, lane: usize, address: u64, count: u64) -> Outcome<u128> {
        (0..count)
            .rev()
            .try_fold(0, |value, index| Ok(value << 8 | self.load(lane, Space::Global, address + index, 1)?))
    }

    fn halves_of_256(&self, address: Address) -> [Row<u64>; 2] {
        let addresses = self.addresses(address, Space::Global);
        [addresses, addresses.map(|address| address.wrapping_add(16))]
    }

    /// A run of registers, as one value in each lane.
    pub(super) fn registers(&self, first: Reg, bytes: u32) -> Row<u128> {
        (0..bytes.div_ceil(4)).fold([0; WARP_SIZE], |values, index| {
            let words = self.register(first.plus(index as u8));
            row(|lane| values[lane] | u128::from(words[lane]) << (32 * index))
        })
    }

    pub(super) fn write_registers(&mut self, first: Reg, bytes: u32, values: &Row<u128>) {
        for index in 0..bytes.div_ceil(4) {
            self.write(first.plus(index as u8), row(|lane| (values[lane] >> (32 * index)) as u32));
        }
    }

    fn load_lanes(&mut self, dst: Reg, addresses: &Row<u64>, space: Space, size: Size) -> Outcome {
        let (mut words, bytes) = ([[0; WARP_SIZE]; 4], size.bytes());
        let words = &mut words[..bytes.div_ceil(4) as usize];
        if bytes < 4 || !self.load_together(space, addresses, words) {
            for lane in lanes(self.lanes) {
                let mut value = self.load(lane, space, addresses[lane], bytes)?;
                for row in words.iter_mut() {
                    row[lane] = value as u32;
                    value >>= 32;
                }
            }
        }
        for (index, &row) in words.iter().enumerate() {
            self.write(dst.plus(index as u8), extended(row, size));
        }
        Ok(())
    }

    fn store_lanes(&mut self, src: Reg, addresses: &Row<u64>, space: Space, size: u32) -> Outcome {
        let mut order = self.host.order.bits(self.lanes);
        if size == 4 {
            let values = self.register(src);
            return order
                .try_for_each(|lane| self.store(lane, space, addresses[lane], 4, values[lane].into()));
        }
        let values = self.registers(src, size);
        order.try_for_each(|lane| self.store(lane, space, addresses[lane], size, values[lane]))
    }

    fn load_constant(&mut self, dst: Reg, from: ConstRef, size: Size) -> Outcome {
        let index = self.register(from.index);
        let offsets = row(|lane| index[lane].wrapping_add_signed(from.offset));
        let misaligned = self.lanes & mask_where(|lane| offsets[lane] & (size.bytes() - 1) != 0);
        if let Some(lane) = lanes(misaligned).next() {
            return Err(LaneFault::new(
                lane,
                FaultKind::Misaligned { address: offsets[lane].into(), size: size.bytes() },
            ));
        }
        let mut words = [[0; WARP_SIZE]; 4];
        let words = &mut words[..size.bytes().div_ceil(4) as usize];
        for (step, word) in (0..).step_by(4).zip(words.iter_mut()) {
            *word = self.constant(ConstRef { offset: from.offset.wrapping_add(step), ..from })?;
        }
        if size.bytes() < 4 {
            words[0] = extended(row(|lane| words[0][lane] >> (8 * (offsets[lane] % 4))), size);
        }
        for (index, &row) in words.iter().enumerate() {
            self.write(dst.plus(index as u8), row);
        }
        Ok(())
    }
}
