//! Moves, integer arithmetic and bit operations.

use super::Executor;
use super::operand::{look_up, select, width_of};
use crate::Undefined;
use crate::error::Outcome;
use crate::kernel::{SHARED_WINDOW, STACK_TOP, along, coordinates};
use crate::lanes::{Row, WARP_SIZE, has, mask_where, row, sparse_row};
use redden_sass::op::{DotShape, IntType, IntegerOp, LeaPart, MulPart, PermuteMode, Width};
use redden_sass::{Axis, Half, Pred, PredSrc, Reg, SpecialReg, Src};
use std::sync::LazyLock;
use std::time::Instant;

/// The value of the low bits of `bits`, as a type.
#[inline(always)]
pub fn value_of(bits: u64, ty: IntType) -> i128 {
    let unused = 64 - ty.bits();
    if ty.signed() { ((bits << unused) as i64 >> unused).into() } else { (bits << unused >> unused).into() }
}

pub fn clamp(value: i128, bits: u32, signed: bool) -> i128 {
    if signed {
        value.clamp(-1 << (bits - 1), (1 << (bits - 1)) - 1)
    } else {
        value.clamp(0, (1 << bits) - 1)
    }
}

/// Applies a function to each group of like parts of packed values, and packs the results.
#[inline(always)]
fn each_part<const N: usize>(packed: [u64; N], ty: IntType, function: impl Fn([i128; N]) -> i128) -> u64 {
    (0..32).step_by(ty.bits() as usize).fold(0, |result, at| {
        let part = function(packed.map(|bits| value_of(bits >> at, ty))) as u64;
        result | (part & (u64::MAX >> (64 - ty.bits()))) << at
    })
}

fn extreme(values: [i128; 3], least: bool, relu: bool) -> i128 {
    let [a, b, c] = values;
    let extreme = if least { a.min(b).min(c) } else { a.max(b).max(c) };
    if relu { extreme.max(0) } else { extreme }
}

fn negated(value: i128, src: &Src) -> i128 {
    if src.neg { -value } else { value }
}

fn limited(count: u32, limit: u32, wrap: bool) -> u32 {
    if wrap { count & (limit - 1) } else { count.min(limit) }
}

fn permute(bytes: u64, selector: u32, mode: PermuteMode) -> u32 {
    let start = selector & 3;
    u32::from_le_bytes([0, 1, 2, 3].map(|place: u32| {
        let pick = match mode {
            PermuteMode::Index => selector >> (4 * place) & 15,
            PermuteMode::Forward4 => start + place,
            PermuteMode::Backward4 => start.wrapping_sub(place) & 7,
            PermuteMode::Replicate8 => start,
            PermuteMode::EdgeClampLeft => start.max(place),
            PermuteMode::EdgeClampRight => start.min(place),
            PermuteMode::Replicate16 => (start & 1) * 2 + (place & 1),
        };
        let byte = (bytes >> (8 * (pick & 7))) as u8;
        if pick & 8 != 0 { (byte as i8 >> 7) as u8 } else { byte }
    }))
}

fn dot(a: u32, b: u32, shape: DotShape, a_signed: bool, b_signed: bool) -> u32 {
    let byte = |signed| if signed { IntType::S8 } else { IntType::U8 };
    let half = if a_signed { IntType::S16 } else { IntType::U16 };
    let (a_type, b) = match shape {
        DotShape::Bytes => (byte(a_signed), b),
        DotShape::HalvesLow => (half, b),
        DotShape::HalvesHigh => (half, b >> 16),
    };
    let part = |word: u32, index: u32, ty: IntType| value_of((word >> (index * ty.bits())).into(), ty) as i32;
    (0..32 / a_type.bits()).map(|index| part(a, index, a_type) * part(b, index, byte(b_signed))).sum::<i32>()
        as u32
}

fn leading_one(word: u32, signed: bool, as_shift: bool) -> u32 {
    let word = if signed && (word as i32) < 0 { !word } else { word };
    word.checked_ilog2().map_or(u32::MAX, |position| if as_shift { 31 - position } else { position })
}

/// A term of a sum that may carry: its bits, inverted by `neg` or `not`, and the 1 that `neg` adds.
#[inline(always)]
fn term(bits: u32, src: &Src) -> u64 {
    u64::from(if src.neg || src.not { !bits } else { bits }) + u64::from(src.neg)
}

impl Executor<'_, '_> {
    pub(super) fn integer(&mut self, op: &IntegerOp) -> Outcome {
        match *op {
            IntegerOp::Move { dst, ref src, width: Width::W32 } => {
                let value = self.word(src)?;
                self.write(dst, value);
            }
            IntegerOp::Move { dst, ref src, width } => {
                let value = self.wide_bits(src, width)?;
                self.write_wide(dst, value, width);
            }
            IntegerOp::ReadSpecial { dst, register, width } => {
                let value = self.special(register);
                self.write_wide(dst, value, width);
            }
            IntegerOp::Select { dst, ref a, ref b, condition, width: Width::W32 } => {
                let value = select(self.test(condition), &self.word(a)?, &self.word(b)?);
                self.write(dst, value);
            }
            IntegerOp::Select { dst, ref a, ref b, condition, width } => {
                let value =
                    select(self.test(condition), &self.wide_bits(a, width)?, &self.wide_bits(b, width)?);
                self.write_wide(dst, value, width);
            }
            IntegerOp::Add { dst, carry_out, ref srcs, carry_in, width } => {
                self.add(dst, carry_out, srcs, carry_in, width)?;
            }
            IntegerOp::PackedAdd { dst, ref a, ref b, lanes: ty, saturate } => {
                self.packed(dst, [a, b], ty, |_, [x, y]| {
                    let sum = negated(x, a) + negated(y, b);
                    if saturate { clamp(sum, ty.bits(), ty.signed()) } else { sum }
                })?;
            }
            IntegerOp::MulAdd { dst, carry_out, ref a, ref b, ref c, carry_in, signed, part } => {
                let (a, b) = (self.word(a)?, self.word(b)?);
                if part == MulPart::Low {
                    let (product, addend) = (row(|l| a[l].wrapping_mul(b[l])), self.bits(c)?);
                    self.add_two(dst, carry_out, [(product, &Src::ZERO), (addend, c)], carry_in);
                } else {
                    let product = match signed {
                        true => row(|l| (i64::from(a[l] as i32) * i64::from(b[l] as i32)) as u64),
                        false => row(|l| u64::from(a[l]) * u64::from(b[l])),
                    };
                    self.add_to_product(dst, carry_out, product, c, carry_in, part)?;
                }
            }
            IntegerOp::ShiftAdd { dst, carry_out, ref a, ref b, shift, part, carry_in } => {
                let (low, shift) = (self.bits(a)?, shift % 32);
                let funnel = |high: Row| {
                    row(|l| ((u64::from(high[l]) << 32 | u64::from(low[l])) << shift >> 32) as u32)
                };
                let shifted = match part {
                    LeaPart::Low => row(|l| low[l] << shift),
                    LeaPart::High { upper } => funnel(self.bits(&upper)?),
                    LeaPart::HighSigned => funnel(row(|l| (low[l] as i32 >> 31) as u32)),
                };
                let addend = self.bits(b)?;
                self.add_two(dst, carry_out, [(shifted, a), (addend, b)], carry_in);
            }
            IntegerOp::Abs { dst, ref src } => self.words(dst, [src], |[x]| (x as i32).unsigned_abs())?,
            IntegerOp::MinMax { dst, ref a, ref b, c: None, min, lanes: ty, relu: false }
                if ty.bits() == 32 =>
            {
                let (less, _) = self.order(a, b, ty)?;
                let value = select(less ^ !self.test(min), &self.word(a)?, &self.word(b)?);
                self.write(dst, value);
            }
            IntegerOp::MinMax { dst, ref a, ref b, ref c, min, lanes: ty, relu } => {
                let (least, c) = (self.test(min), c.as_ref().unwrap_or(b));
                self.packed(dst, [a, b, c], ty, |lane, values| extreme(values, has(least, lane), relu))?;
            }
            IntegerOp::MinMaxPicks { dst, picks_a, ref a, ref b, min, lanes: ty } => {
                let (least, x, y) = (self.test(min), self.word(a)?, self.word(b)?);
                self.packed(dst, [a, b, b], ty, |lane, values| extreme(values, has(least, lane), false))?;
                for (pick, shift) in picks_a.into_iter().zip([0, 16]) {
                    let picked = mask_where(|l| {
                        let [x, y] = [x[l], y[l]].map(|word| value_of((word >> shift).into(), ty));
                        extreme([x, y, y], has(least, l), false) == x
                    });
                    self.write_predicate(pick, picked);
                }
            }
            IntegerOp::AddMinMax { dst, ref a, ref b, ref c, min, lanes: ty, relu } => {
                let least = self.test(min);
                self.packed(dst, [a, b, c], ty, |lane, [x, y, z]| {
                    let sum = value_of((negated(x, a) + negated(y, b)) as u64, ty);
                    extreme([sum, z, z], has(least, lane), relu)
                })?;
            }
            IntegerOp::AbsDiff { dst, ref a, ref b, ref c, lanes: ty, accumulate } => {
                self.words(dst, [a, b, c], |[x, y, z]| {
                    let packed = each_part([x.into(), y.into()], ty, |[x, y]| (x - y).abs());
                    let parts =
                        (0..32).step_by(ty.bits() as usize).map(|at| packed >> at & ((1 << ty.bits()) - 1));
                    z.wrapping_add(if accumulate { parts.sum() } else { packed } as u32)
                })?;
            }
            IntegerOp::Dot { dst, ref a, ref b, ref c, shape, a_signed, b_signed } => {
                self.words(dst, [a, b, c], |[x, y, z]| dot(x, y, shape, a_signed, b_signed).wrapping_add(z))?;
            }
            IntegerOp::Logic { dst, nonzero, srcs: [ref a, ref b, ref c], table, or } => {
                let (a, b, c, or) = (self.word(a)?, self.word(b)?, self.word(c)?, self.test(or));
                let result = row(|l| look_up(table, a[l], b[l], c[l]));
                self.write(dst, result);
                if nonzero != Pred::True {
                    self.write_predicate(nonzero, mask_where(|l| result[l] != 0) | or);
                }
            }
            IntegerOp::Shift { dst, ref low, ref amount, ref high, right, ty, wrap, keep_high } => {
                self.words(dst, [low, amount, high], |[low, amount, high]| {
                    let (value, amount) =
                        (u64::from(high) << 32 | u64::from(low), limited(amount, ty.bits(), wrap));
                    let shifted = match (right, ty.signed()) {
                        (false, _) => value.unbounded_shl(amount),
                        (true, false) => value.unbounded_shr(amount),
                        (true, true) => (value as i64).unbounded_shr(amount) as u64,
                    };
                    (if keep_high { shifted >> 32 } else { shifted }) as u32
                })?;
            }
            IntegerOp::Permute { dst, ref a, ref selector, ref b, mode } => {
                self.words(dst, [a, selector, b], |[a, selector, b]| {
                    permute(u64::from(b) << 32 | u64::from(a), selector, mode)
                })?;
            }
            IntegerOp::BitMask { dst, ref position, ref count, wrap } => {
                self.words(dst, [position, count], |[position, count]| {
                    (((1u64 << limited(count, 32, wrap)) - 1) << limited(position, 32, wrap)) as u32
                })?;
            }
            IntegerOp::Extend { dst, ref src, ref bits, signed, wrap } => {
                self.words(dst, [src, bits], |[value, bits]| {
                    let unused = 32 - limited(bits, 32, wrap);
                    let raised = value.unbounded_shl(unused);
                    if signed {
                        (raised as i32).unbounded_shr(unused) as u32
                    } else {
                        raised.unbounded_shr(unused)
                    }
                })?;
            }
            IntegerOp::BitReverse { dst, ref src } => self.words(dst, [src], |[x]| x.reverse_bits())?,
            IntegerOp::PopCount { dst, ref src } => self.words(dst, [src], |[x]| x.count_ones())?,
            IntegerOp::FindLeadingOne { dst, ref src, signed, as_shift } => {
                self.words(dst, [src], |[x]| leading_one(x, signed, as_shift))?;
            }
        }
        Ok(())
    }

    /// A function of 32-bit sources.
    #[inline(always)]
    pub(super) fn words<const N: usize>(
        &mut self,
        dst: Reg,
        srcs: [&Src; N],
        function: impl Fn([u32; N]) -> u32,
    ) -> Outcome {
        let mut rows = [[0; WARP_SIZE]; N];
        for (row, src) in rows.iter_mut().zip(srcs) {
            *row = self.word(src)?;
        }
        self.write(dst, row(|lane| function(std::array::from_fn(|index| rows[index][lane]))));
        Ok(())
    }

    /// A function of the lane and of each group of like parts of the sources, which have no modifiers applied.
    #[inline(always)]
    fn packed<const N: usize>(
        &mut self,
        dst: Reg,
        srcs: [&Src; N],
        ty: IntType,
        function: impl Fn(usize, [i128; N]) -> i128,
    ) -> Outcome {
        let (mut rows, width) = ([[0; WARP_SIZE]; N], width_of(ty.bits()));
        for (row, src) in rows.iter_mut().zip(srcs) {
            *row = self.wide_bits(src, width)?;
        }
        let result = sparse_row(self.lanes, |lane| {
            each_part(std::array::from_fn(|index| rows[index][lane]), ty, |parts| function(lane, parts))
        });
        self.write_wide(dst, result, width);
        Ok(())
    }

    fn add(
        &mut self,
        dst: Reg,
        carry_out: [Pred; 2],
        srcs: &[Src; 3],
        carry_in: [PredSrc; 2],
        width: Width,
    ) -> Outcome {
        let [a, b, c] = srcs;
        let [first, second] = carry_in.map(|carry| self.test(carry));
        if width == Width::W32 && carry_out == [Pred::True; 2] && first | second == 0 {
            return self.words(dst, [a, b, c], |[a, b, c]| a.wrapping_add(b).wrapping_add(c));
        }
        let mut low: Row<u64> = row(|l| u64::from(has(first, l)) + u64::from(has(second, l)));
        let mut high = [0u64; WARP_SIZE];
        for src in srcs.iter().filter(|&src| *src != Src::ZERO) {
            if width == Width::W32 {
                let bits = self.bits(src)?;
                low = row(|l| low[l] + term(bits[l], src));
            } else {
                let bits = self.wide_bits(src, width)?;
                low = row(|l| low[l] + term(bits[l] as u32, src));
                high = row(|l| high[l] + term((bits[l] >> 32) as u32, src) - u64::from(src.neg));
            }
        }
        let high = row(|l| high[l] + (low[l] >> 32));
        let carries = |l: usize| if width == Width::W32 { high[l] } else { high[l] >> 32 };
        self.write_wide(dst, row(|l| high[l] << 32 | (low[l] & 0xffff_ffff)), width);
        self.write_where(carry_out[0], |l| carries(l) >= 1);
        self.write_where(carry_out[1], |l| carries(l) >= 2);
        Ok(())
    }

    /// Adds two rows, each under the modifiers of a source.
    #[inline(always)]
    fn add_two(&mut self, dst: Reg, carry_out: Pred, [(x, a), (y, b)]: [(Row, &Src); 2], carry_in: PredSrc) {
        let carry = self.test(carry_in);
        if carry == 0 && carry_out == Pred::True {
            return self.write(dst, row(|l| (term(x[l], a) as u32).wrapping_add(term(y[l], b) as u32)));
        }
        let sum = row(|l| term(x[l], a) + term(y[l], b) + u64::from(has(carry, l)));
        self.write_wide(dst, sum, Width::W32);
        self.write_where(carry_out, |l| sum[l] >> 32 != 0);
    }

    fn add_to_product(
        &mut self,
        dst: Reg,
        carry_out: Pred,
        product: Row<u64>,
        c: &Src,
        carry_in: PredSrc,
        part: MulPart,
    ) -> Outcome {
        let (addend, carry) = (self.wide_bits(c, Width::W64)?, self.test(carry_in));
        let addend = if c.neg || c.not { addend.map(|bits| !bits) } else { addend };
        let extra = |l: usize| u64::from(c.neg) + u64::from(has(carry, l));
        let mut sum = row(|l| product[l].wrapping_add(addend[l]));
        if c.neg || carry != 0 {
            sum = row(|l| sum[l].wrapping_add(extra(l)));
        }
        match part {
            MulPart::High => self.write(dst, row(|l| (sum[l] >> 32) as u32)),
            MulPart::Low => self.write_wide(dst, sum, Width::W32),
            MulPart::Wide => self.write_wide(dst, sum, Width::W64),
        }
        self.write_where(carry_out, |l| {
            (u128::from(product[l]) + u128::from(addend[l]) + u128::from(extra(l))) >> 64 != 0
        });
        Ok(())
    }

    fn special(&mut self, register: SpecialReg) -> Row<u64> {
        let launch = &self.kernel.launch;
        let same = |value: u32| [value.into(); WARP_SIZE];
        let masks = |mask: fn(u32) -> u32| row(|lane| mask(1 << lane).into());
        match register {
            SpecialReg::ThreadId(Axis::X) if launch.block[0] == self.kernel.threads => {
                row(|lane| self.thread(lane).into())
            }
            SpecialReg::ThreadId(axis) => {
                row(|lane| along(coordinates(self.thread(lane).into(), launch.block), axis).into())
            }
            SpecialReg::BlockId(axis) => same(along(self.block, axis)),
            SpecialReg::LaneId => row(|lane| lane as u64),
            SpecialReg::EqMask => masks(|own| own),
            SpecialReg::LtMask => masks(|own| own - 1),
            SpecialReg::LeMask => masks(|own| own | (own - 1)),
            SpecialReg::GtMask => masks(|own| !(own | (own - 1))),
            SpecialReg::GeMask => masks(|own| !(own - 1)),
            SpecialReg::ClusterRank | SpecialReg::ClusterSize => same(0),
            SpecialReg::SharedWindowHigh => same(SHARED_WINDOW),
            SpecialReg::StackLimit => same(STACK_TOP - self.kernel.stack_bytes),
            SpecialReg::SharedSize => same(self.kernel.shared_bytes),
            SpecialReg::VirtualConfig => same(redden_services::WARP_SLOTS << 8),
            SpecialReg::MultiprocessorId => {
                self.machine_state(same(self.place.map_or(0, |place| place.multiprocessor)))
            }
            SpecialReg::VirtualId => {
                let slot = self.place.map_or(0, |place| place.first_slot) + self.warp.index;
                self.machine_state(row(|lane| u64::from(slot) << 8 | lane as u64))
            }
            // The host's time at 1 GHz, so that a kernel that waits for a while does wait that long.
            SpecialReg::Clock(half) | SpecialReg::GlobalTimer(half) => {
                static START: LazyLock<Instant> = LazyLock::new(Instant::now);
                let now = START.elapsed().as_nanos() as u64 + 1;
                self.machine_state([if half == Half::High { now >> 32 } else { now }; WARP_SIZE])
            }
        }
    }

    fn machine_state(&mut self, value: Row<u64>) -> Row<u64> {
        self.undefined(Undefined::MachineState);
        value
    }
}
