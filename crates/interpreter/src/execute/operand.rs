//! Reading operands and writing results, for all lanes at once.

use super::Executor;
use crate::Undefined;
use crate::error::Outcome;
use crate::kernel::half_of;
use crate::lanes::{Row, WARP_SIZE, first_lane, has, lanes, mask_where, row};
use crate::number::Format;
use redden_memory::Access;
use redden_sass::op::{BoolOp, Combine, Width};
use redden_sass::{ConstRef, Gap, Pred, PredSrc, Reg, Src, Value};

/// Applies the `abs` and `neg` of a float source, whose signs are at the bits of `signs`.
#[inline(always)]
pub fn with_signs(bits: u64, src: &Src, signs: u64) -> u64 {
    (bits & !if src.abs { signs } else { 0 }) ^ if src.neg { signs } else { 0 }
}

impl Executor<'_, '_> {
    #[inline(always)]
    pub(super) fn register(&self, reg: Reg) -> Row {
        self.warp.registers.get(reg)
    }

    #[inline(always)]
    pub(super) fn pair(&self, reg: Reg) -> Row<u64> {
        let (low, high) = (self.register(reg), self.register(reg.plus(1)));
        row(|lane| u64::from(high[lane]) << 32 | u64::from(low[lane]))
    }

    /// A source's bits, without its modifiers.
    #[inline(always)]
    pub(super) fn bits(&mut self, src: &Src) -> Outcome<Row> {
        match src.value {
            Value::Reg(reg) => Ok(self.register(reg)),
            Value::Imm(bits) => Ok([bits as u32; WARP_SIZE]),
            Value::Const(at) => self.constant(at),
            Value::Address(target, half) => {
                let launch = &self.kernel.launch;
                let address = launch.module.resolve(target, |segment| launch.segments[segment.0 as usize]);
                Ok([half_of(address, half); WARP_SIZE])
            }
        }
    }

    pub(super) fn wide_bits(&mut self, src: &Src, width: Width) -> Outcome<Row<u64>> {
        let low = self.bits(src)?;
        let high = match (width, src.value) {
            (Width::W32, _) | (_, Value::Address(..)) => [0; WARP_SIZE],
            (_, Value::Reg(reg)) => self.register(reg.plus(1)),
            (_, Value::Imm(bits)) => [(bits >> 32) as u32; WARP_SIZE],
            (_, Value::Const(at)) => self.constant(ConstRef { offset: at.offset.wrapping_add(4), ..at })?,
        };
        Ok(row(|lane| u64::from(high[lane]) << 32 | u64::from(low[lane])))
    }

    /// An integer source, after its `neg` or `not`.
    #[inline(always)]
    pub(super) fn word(&mut self, src: &Src) -> Outcome<Row> {
        let bits = self.bits(src)?;
        Ok(if src.neg || src.not { row(|lane| (!bits[lane]).wrapping_add(src.neg.into())) } else { bits })
    }

    /// A single-precision source, after its `abs` and `neg`.
    #[inline(always)]
    pub(super) fn single(&mut self, src: &Src) -> Outcome<Row> {
        let bits = self.bits(src)?;
        Ok(if src.neg || src.abs {
            row(|lane| with_signs(bits[lane].into(), src, 1 << 31) as u32)
        } else {
            bits
        })
    }

    /// A float source of any format that starts at a byte of its register. A NaN ignores the modifiers.
    pub(super) fn float_bits(&mut self, src: &Src, format: Format, byte: u8) -> Outcome<Row<u64>> {
        let bits = self.wide_bits(src, width_of(format.bits()))?;
        let bits =
            row(|lane| bits[lane].unbounded_shr(8 * u32::from(byte)) & (u64::MAX >> (64 - format.bits())));
        if !src.neg && !src.abs {
            return Ok(bits);
        }
        Ok(bits.map(|bits| if format.is_nan(bits) { bits } else { with_signs(bits, src, format.sign()) }))
    }

    /// The word that holds each lane's byte of a constant bank.
    pub(super) fn constant(&mut self, at: ConstRef) -> Outcome<Row> {
        if at.index == Reg::Zero {
            return Ok([self.constant_word(at.bank, at.offset as u32)?; WARP_SIZE]);
        }
        let index = self.register(at.index);
        let first = index[first_lane(self.lanes)];
        let mut words = [self.constant_word(at.bank, first.wrapping_add_signed(at.offset))?; WARP_SIZE];
        for lane in lanes(self.lanes & mask_where(|lane| index[lane] != first)) {
            words[lane] = self.constant_word(at.bank, index[lane].wrapping_add_signed(at.offset))?;
        }
        Ok(words)
    }

    #[inline]
    pub(super) fn constant_word(&mut self, bank: u8, offset: u32) -> Outcome<u32> {
        match self.kernel.bank0.get(offset as usize / 4) {
            Some(&Some(word)) if bank == 0 => Ok(word),
            Some(None) if bank == 0 => {
                Err(self.unsupported(format!("the driver's word c[0x0][{offset:#x}]")))
            }
            _ => self.module_constant(bank, offset & !3),
        }
    }

    fn module_constant(&mut self, bank: u8, offset: u32) -> Outcome<u32> {
        let launch = &self.kernel.launch;
        if launch.module.function(self.site.function).gaps.contains(&Gap::ConstantBank(bank)) {
            return Err(self.unsupported(format!("constant bank {bank}, whose contents the listing omits")));
        }
        let mut bytes = [0; 4];
        let found = match (bank, launch.module.constant_bank(bank)) {
            (0, _) => 0,
            // The linker puts the literals of every function that a kernel calls in the kernel's bank.
            (2, _) => {
                let rest = launch
                    .module
                    .function(launch.kernel)
                    .constants
                    .get(offset as usize..)
                    .unwrap_or_default();
                bytes.iter_mut().zip(rest).map(|(to, &from)| *to = from).count()
            }
            (_, Some(segment)) => {
                let found = launch.module.segment(segment).size.saturating_sub(offset.into()).min(4);
                let address = launch.segments[segment.0 as usize].wrapping_add(offset.into());
                if let (4, Some(region)) = (found, self.host.accessor.region(address, 4, Access::Read)) {
                    return Ok(region.load(address, 4) as u32);
                }
                let read = self.host.accessor.read(address, &mut bytes[..found as usize]);
                read.map_err(|error| self.fault(error.into()))?;
                found as usize
            }
            (_, None) => {
                return Err(self.unsupported(format!("constant bank {bank}, which the module lacks")));
            }
        };
        // Such a read does not fault on hardware, and compilers hoist it above the test that guards it.
        if found == 0 {
            self.undefined(Undefined::ConstantOutOfRange);
        }
        Ok(u32::from_le_bytes(bytes))
    }

    /// The mask of the lanes in which a predicate holds.
    #[inline(always)]
    pub(super) fn test(&self, src: PredSrc) -> u32 {
        self.warp.registers.test(src)
    }

    pub(super) fn combined(&self, test: u32, combine: Combine) -> u32 {
        let with = self.test(combine.with);
        match combine.op {
            BoolOp::And => test & with,
            BoolOp::Or => test | with,
            BoolOp::Xor => test ^ with,
        }
    }

    #[inline(always)]
    pub(super) fn write(&mut self, dst: Reg, values: Row) {
        self.warp.registers.set(dst, self.lanes, &values);
    }

    #[inline(always)]
    pub(super) fn write_wide(&mut self, dst: Reg, values: Row<u64>, width: Width) {
        self.write(dst, row(|lane| values[lane] as u32));
        if width == Width::W64 {
            self.write(dst.plus(1), row(|lane| (values[lane] >> 32) as u32));
        }
    }

    #[inline(always)]
    pub(super) fn write_predicate(&mut self, dst: Pred, truth: u32) {
        self.warp.registers.set_predicate(dst, self.lanes, truth);
    }

    /// As [`Self::write_predicate`], for a result that is usually discarded.
    #[inline(always)]
    pub(super) fn write_where(&mut self, dst: Pred, test: impl FnMut(usize) -> bool) {
        if dst != Pred::True {
            self.write_predicate(dst, mask_where(test));
        }
    }

    /// The two results of a comparison.
    pub(super) fn write_tests(&mut self, dsts: [Pred; 2], tests: [u32; 2], combine: Combine) {
        let [first, second] = tests.map(|test| self.combined(test, combine));
        self.write_predicate(dsts[0], first);
        self.write_predicate(dsts[1], second);
    }
}

/// The registers that a value of this many bits takes.
pub fn width_of(bits: u32) -> Width {
    if bits > 32 { Width::W64 } else { Width::W32 }
}

#[inline(always)]
pub fn select<T: Copy + Default>(condition: u32, a: &Row<T>, b: &Row<T>) -> Row<T> {
    row(|lane| if has(condition, lane) { a[lane] } else { b[lane] })
}

/// Bit `4a + 2b + c` of a table, for each bit position of the three words.
#[inline(always)]
pub fn look_up(table: u8, a: u32, b: u32, c: u32) -> u32 {
    let entry = |index: u8| u32::from(table >> index & 1).wrapping_neg();
    let choose = |by: u32, zero: u32, one: u32| zero ^ (by & (zero ^ one));
    let by_c = |index: u8| choose(c, entry(index), entry(index + 1));
    choose(a, choose(b, by_c(0), by_c(2)), choose(b, by_c(4), by_c(6)))
}
