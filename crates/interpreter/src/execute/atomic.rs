//! Atomic operations, and the barriers that live in shared memory (PTX's `mbarrier`).

use super::space::resolve;
use super::{Executor, Flow};
use crate::Perturbation;
use crate::error::Outcome;
use crate::lanes::{ALL_LANES, Row, WARP_SIZE, lanes, mask_where, row};
use crate::mbarrier;
use crate::number::{self, BF16, Class, F16, F32, F64, Format};
use crate::paths::State;
use redden_sass::op::{
    AtomicFunction, AtomicOp, AtomicType, CopyArrival, Rounding, Space, Transactions, Width,
};
use redden_sass::{Address, Pred, Reg, Src, Value};

fn bytes_of(ty: AtomicType) -> u32 {
    match ty {
        AtomicType::U32 | AtomicType::S32 | AtomicType::F32 | AtomicType::F16x2 | AtomicType::Bf16x2 => 4,
        AtomicType::U64 | AtomicType::S64 | AtomicType::F64 => 8,
        AtomicType::B128 => 16,
        AtomicType::F32Vector { words }
        | AtomicType::F16Vector { words }
        | AtomicType::Bf16Vector { words } => 4 * u32::from(words),
    }
}

fn format_of(ty: AtomicType) -> Option<Format> {
    match ty {
        AtomicType::F32 | AtomicType::F32Vector { .. } => Some(F32),
        AtomicType::F64 => Some(F64),
        AtomicType::F16x2 | AtomicType::F16Vector { .. } => Some(F16),
        AtomicType::Bf16x2 | AtomicType::Bf16Vector { .. } => Some(BF16),
        AtomicType::U32 | AtomicType::S32 | AtomicType::U64 | AtomicType::S64 | AtomicType::B128 => None,
    }
}

fn update_integer(function: AtomicFunction, ty: AtomicType, old: u128, data: u128) -> u128 {
    let flip = if matches!(ty, AtomicType::S32 | AtomicType::S64) { 1 << (8 * bytes_of(ty) - 1) } else { 0 };
    match function {
        AtomicFunction::Add => old.wrapping_add(data),
        AtomicFunction::Min => (old ^ flip).min(data ^ flip) ^ flip,
        AtomicFunction::Max => (old ^ flip).max(data ^ flip) ^ flip,
        AtomicFunction::Increment if old >= data => 0,
        AtomicFunction::Increment => old + 1,
        AtomicFunction::Decrement if old == 0 || old > data => data,
        AtomicFunction::Decrement => old - 1,
        AtomicFunction::And => old & data,
        AtomicFunction::Or => old | data,
        AtomicFunction::Xor => old ^ data,
        AtomicFunction::Exchange => data,
    }
}

fn add_floats(format: Format, old: u64, data: u64) -> u64 {
    let flush = format == F32;
    let [a, b] = [old, data].map(|bits| format.decode(format.flushed(bits, flush)));
    match number::add(a, b, Rounding::Nearest) {
        // The adder in the cache does not even quiet one.
        Class::Nan if format == F64 => {
            [data, old].into_iter().find(|&bits| F64.is_nan(bits)).unwrap_or(F64.nan())
        }
        sum => format.encode_flushed(sum, Rounding::Nearest, flush),
    }
}

/// A sum that has to be rounded, with the error that it might have had in another order.
fn moved_sum(format: Format, old: u64, data: u64, by: Perturbation) -> Option<u64> {
    let [down, up] = [Rounding::Down, Rounding::Up].map(|rounding| {
        let sum = format.encode(number::add(format.decode(old), format.decode(data), rounding), rounding);
        f64::from_bits(format.convert(sum, F64, Rounding::Nearest))
    });
    let moved = down + by.share(data, format.fraction_bits) * (up - down);
    (down != up && moved.is_finite()).then(|| F64.convert(moved.to_bits(), format, Rounding::Nearest))
}

/// Applies a function to each pair of like floats in `bytes` bytes.
fn each_float(format: Format, bytes: u32, old: u128, data: u128, function: impl Fn(u64, u64) -> u64) -> u128 {
    let part = |value: u128, at: u32| (value >> at) as u64 & (u64::MAX >> (64 - format.bits()));
    let places = (0..8 * bytes).step_by(format.bits() as usize);
    places.fold(0, |new, at| new | u128::from(function(part(old, at), part(data, at))) << at)
}

impl Executor<'_, '_> {
    pub(super) fn atomic(&mut self, op: &AtomicOp) -> Outcome<Flow> {
        match *op {
            AtomicOp::Update { dst, done, address, ref data, function, ty, space, scope: _ } => {
                let bytes = bytes_of(ty);
                let data = self.atomic_data(data, bytes)?;
                let old = match format_of(ty) {
                    None => {
                        let change = |lane: usize, old| update_integer(function, ty, old, data[lane]);
                        let old = self.update_lanes(address, space, bytes, &change)?;
                        self.write_predicate(done, ALL_LANES);
                        old
                    }
                    Some(format) => {
                        self.update_floats(done, address, space, function, (format, bytes), &data)?
                    }
                };
                self.write_registers(dst, bytes, &old);
            }
            AtomicOp::CompareSwap { dst, done, address, expected, new, ty, space, scope: _ } => {
                let (old, _) = self.compare_swap(address, space, [expected, new], bytes_of(ty))?;
                self.write_registers(dst, bytes_of(ty), &old);
                self.write_predicate(done, ALL_LANES);
            }
            AtomicOp::CompareStore { dst, stored, done, address, expected, new, ty, space } => {
                let (_, matched) = self.compare_swap(address, space, [expected, new], bytes_of(ty))?;
                self.write_registers(dst, bytes_of(ty), &row(|lane| (matched >> lane & 1).into()));
                self.write_predicate(done, ALL_LANES);
                self.write_predicate(stored, matched);
            }
            AtomicOp::Arrive { dst, address } => {
                let old = self.update_barrier(address, |_, state| mbarrier::arrive_ampere(state))?;
                self.write_registers(dst, 8, &old);
            }
            AtomicOp::BarrierArrive { dst, address, ref arrivals, transactions, drop } => {
                let old = self.arrive(address, arrivals, transactions, drop)?;
                self.write_registers(dst, 8, &old);
            }
            AtomicOp::BarrierArriveTogether { dst, address, ref arrivals, transactions, drop } => {
                let addresses = self.addresses(address, Space::Shared);
                let before = self.update_barrier(address, |_, state| state)?;
                self.arrive(address, arrivals, transactions, drop)?;
                self.write(
                    dst,
                    row(|lane| self.lanes & mask_where(|other| addresses[other] == addresses[lane])),
                );
                self.write(dst.plus(1), before.map(|state| (state >> 32) as u32));
            }
            AtomicOp::BarrierTest { dst, address, ref state } => {
                let (token, states) = (self.bits(state)?, self.update_barrier(address, |_, state| state)?);
                let over = mask_where(|lane| (states[lane] >> 63) as u32 != token[lane] >> 31);
                self.write_predicate(dst, over);
                if self.lanes & !over != 0 {
                    return Ok(Flow::GiveWay(State::Ready));
                }
            }
            // Copies are done as soon as they are issued.
            AtomicOp::ArriveAfterCopies { address, arrival } => {
                self.update_barrier(address, |_, state| match arrival {
                    CopyArrival::Arrive => mbarrier::arrive_ampere(state),
                    CopyArrival::Count => mbarrier::arrive(state, 1, 0, false),
                    CopyArrival::Transaction => mbarrier::arrive(state, 0, 1, false),
                })?;
            }
        }
        Ok(Flow::Next)
    }

    fn atomic_data(&mut self, data: &Src, bytes: u32) -> Outcome<Row<u128>> {
        match data.value {
            Value::Reg(reg) => Ok(self.registers(reg, bytes)),
            _ => Ok(self.wide_bits(data, if bytes > 4 { Width::W64 } else { Width::W32 })?.map(u128::from)),
        }
    }

    /// Each lane in turn replaces a value by a function of the lane and that value. Returns the old values.
    fn update_lanes(
        &mut self,
        address: Address,
        space: Space,
        bytes: u32,
        change: &dyn Fn(usize, u128) -> u128,
    ) -> Outcome<Row<u128>> {
        let (addresses, mut old) = (self.addresses(address, space), [0; WARP_SIZE]);
        for lane in self.host.order.bits(self.lanes) {
            old[lane] = self.update(lane, space, addresses[lane], bytes, &|old| change(lane, old))?;
        }
        Ok(old)
    }

    /// Only global memory has float atomics. Elsewhere `done` stays false, and the code falls back on a loop,
    /// which treats denormals differently.
    fn update_floats(
        &mut self,
        done: Pred,
        address: Address,
        space: Space,
        function: AtomicFunction,
        (format, bytes): (Format, u32),
        data: &Row<u128>,
    ) -> Outcome<Row<u128>> {
        let combine: fn(Format, u64, u64) -> u64 = match function {
            AtomicFunction::Add => add_floats,
            AtomicFunction::Min => |format, old, data| format.extreme(old, data, true, false),
            AtomicFunction::Max => |format, old, data| format.extreme(old, data, false, false),
            _ => return Err(self.unsupported(format!("the atomic {function:?} of floats"))),
        };
        let moved = self.kernel.options.perturbation.filter(|_| function == AtomicFunction::Add);
        let combine = |format, old, data| {
            moved
                .and_then(|by| moved_sum(format, old, data, by))
                .unwrap_or_else(|| combine(format, old, data))
        };
        let (addresses, mut old) = (self.addresses(address, space), [0; WARP_SIZE]);
        let able =
            mask_where(|lane| done == Pred::True || resolve(space, addresses[lane]).0 == Space::Global);
        for lane in self.host.order.bits(self.lanes & able) {
            let change =
                |old| each_float(format, bytes, old, data[lane], |old, data| combine(format, old, data));
            old[lane] = self.update(lane, space, addresses[lane], bytes, &change)?;
        }
        self.write_predicate(done, able);
        Ok(old)
    }

    /// Returns the old values, and the mask of the lanes that stored.
    fn compare_swap(
        &mut self,
        address: Address,
        space: Space,
        values: [Reg; 2],
        bytes: u32,
    ) -> Outcome<(Row<u128>, u32)> {
        let [expected, new] = values.map(|reg| self.registers(reg, bytes));
        let old = self
            .update_lanes(address, space, bytes, &|l, old| if old == expected[l] { new[l] } else { old })?;
        Ok((old, lanes(self.lanes).filter(|&l| old[l] == expected[l]).fold(0, |mask, l| mask | 1 << l)))
    }

    fn arrive(
        &mut self,
        address: Address,
        arrivals: &Src,
        transactions: Transactions,
        drop: bool,
    ) -> Outcome<Row<u128>> {
        let arrivals = self.word(arrivals)?;
        let completed = match transactions {
            Transactions::Expect(count) => self.word(&count)?.map(u32::wrapping_neg),
            Transactions::Complete(count) => self.word(&count)?,
        };
        self.update_barrier(address, |l, state| mbarrier::arrive(state, arrivals[l], completed[l], drop))
    }

    fn update_barrier(&mut self, address: Address, change: impl Fn(usize, u64) -> u64) -> Outcome<Row<u128>> {
        self.update_lanes(address, Space::Shared, 8, &|lane, state| change(lane, state as u64).into())
    }
}
