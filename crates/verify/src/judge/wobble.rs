//! Moves the original's results within what another correct GPU, or compiler, might give.
//!
//! The interpreter moves approximate functions and matrix products itself. The rest is done here, from outside.

use redden_interpreter::{Observer, Registers, Step};
use redden_sass::op::{FloatMode, FloatOp, HalfOp, HalfType, Precision, Rounding};
use redden_sass::{Op, Reg, Src};

use super::Experiment;
use crate::analysis::Roles;
use crate::format::Format;
use crate::random::Random;

pub struct Wobble<'a> {
    pub experiment: &'a Experiment<'a>,
    pub seed: u64,
    /// Whether a product may be rounded where it was fused, and fused where it was rounded.
    pub contraction: bool,
    /// Whether inexact sums then move too. Another library works out a function by other steps, and the rounding of
    /// a sum such as `1 - exp(x)` would hide every error before it.
    pub sums: bool,
    /// The operation in progress, as `a * b + c` in each lane.
    pub terms: [[f64; 32]; 3],
}

/// The numbers of one format in a register or pair, in each lane.
fn read(registers: &Registers, reg: Reg, format: Format) -> [u64; 32] {
    let (low, high) = (registers.get(reg), registers.get(reg.plus(1)));
    std::array::from_fn(|lane| {
        u64::from(low[lane]) | if format == Format::F64 { u64::from(high[lane]) << 32 } else { 0 }
    })
}

fn change(registers: &mut Registers, lanes: u32, reg: Reg, format: Format, new: impl Fn(usize, u64) -> u64) {
    let old = read(registers, reg, format);
    let new: [u64; 32] = std::array::from_fn(|lane| match format {
        Format::F16 | Format::Bf16 => new(lane, old[lane] >> 16) << 16 | new(lane, old[lane] & 0xffff),
        Format::F32 | Format::F64 => new(lane, old[lane]),
    });
    registers.set(reg, lanes, &new.map(|bits| bits as u32));
    if format == Format::F64 {
        registers.set(reg.plus(1), lanes, &new.map(|bits| (bits >> 32) as u32));
    }
}

fn rounds_to_nearest(mode: FloatMode) -> Option<Format> {
    let format = if mode.precision == Precision::Double { Format::F64 } else { Format::F32 };
    (mode.rounding == Rounding::Nearest).then_some(format)
}

impl Wobble<'_> {
    /// Adds up to a unit in the last place of `size`. The same value always moves the same way.
    fn nudged(&self, bits: u64, format: Format, size: f64) -> u64 {
        let share = 2.0 * Random::new(&[self.seed, bits]).fraction() - 1.0;
        let moved = format.decode(bits) + share * size.abs() * format.epsilon();
        if moved.is_finite() && size != 0.0 { format.encode(moved) } else { bits }
    }

    fn nudge(&self, registers: &mut Registers, lanes: u32, reg: Reg, format: Format) {
        change(registers, lanes, reg, format, |_, bits| self.nudged(bits, format, format.decode(bits)));
    }

    /// A product of finite numbers overflows only if it is rounded. Half the runs do the opposite of the original.
    fn overflow(&self, lane: usize, format: Format) -> Option<f64> {
        let [a, b, _] = self.terms.each_ref().map(|term| term[lane]);
        let product = format.decode(format.encode(a * b));
        (self.seed.is_multiple_of(2) && a.is_finite() && b.is_finite() && product.is_infinite())
            .then_some(product)
    }

    fn contract(&self, step: &Step, registers: &mut Registers) {
        let [a, _, c] = &self.terms;
        match step.instruction.op {
            Op::Float(FloatOp::Add { dst, mode, .. }) if self.sums => {
                let Some(format) = rounds_to_nearest(mode) else { return };
                change(registers, step.lanes, dst, format, |lane, bits| {
                    let sum = format.decode(bits);
                    let is_exact = sum - a[lane] == c[lane] && sum - c[lane] == a[lane];
                    if is_exact { bits } else { self.nudged(bits, format, sum) }
                });
            }
            Op::Float(FloatOp::Mul { dst, mode, .. }) => {
                let Some(format) = rounds_to_nearest(mode) else { return };
                change(registers, step.lanes, dst, format, |lane, bits| match self.overflow(lane, format) {
                    // The finite number next to it.
                    Some(infinity) => format.encode(infinity) - 1,
                    None => self.nudged(bits, format, format.decode(bits)),
                });
            }
            Op::Float(FloatOp::Fma { dst, mode, .. }) => {
                let Some(format) = rounds_to_nearest(mode) else { return };
                change(registers, step.lanes, dst, format, |lane, bits| match self.overflow(lane, format) {
                    Some(infinity) => format.encode(infinity + c[lane]),
                    None => self.nudged(bits, format, format.decode(bits) - c[lane]),
                });
            }
            Op::Half(HalfOp::Mul { dst, mode, .. } | HalfOp::Fma { dst, mode, .. }) => {
                let format = if mode.ty == HalfType::F16 { Format::F16 } else { Format::Bf16 };
                self.nudge(registers, step.lanes, dst, format);
            }
            _ => {}
        }
    }
}

impl Observer for Wobble<'_> {
    fn before(&mut self, step: &Step, registers: &Registers) {
        let (terms, mode): ([Option<Src>; 3], _) = match step.instruction.op {
            _ if !self.contraction => return,
            Op::Float(FloatOp::Add { a, b, mode, .. }) => ([Some(a), None, Some(b)], mode),
            Op::Float(FloatOp::Mul { a, b, mode, .. }) => ([Some(a), Some(b), None], mode),
            Op::Float(FloatOp::Fma { a, b, c, mode, .. }) => ([a, b, c].map(Some), mode),
            _ => return,
        };
        let Some(format) = rounds_to_nearest(mode) else { return };
        self.terms = terms.map(|src| {
            src.and_then(|src| self.experiment.floats(src, format, registers)).unwrap_or_default()
        });
    }

    fn after(&mut self, step: &Step, registers: &mut Registers) {
        if self.contraction {
            self.contract(step, registers);
        }
        let Some(site) = self.experiment.original.graph.site(step.site.function, step.site.label.index())
        else {
            return;
        };
        for &(reg, roles) in self.experiment.original.flow.floats.get(&site).into_iter().flatten() {
            let Some(format) = Format::among(roles.without(Roles::F64_HIGH)).next() else { continue };
            // Any quiet NaN will do for any other.
            let quiet = format.encode(f64::INFINITY) | 1 << (format.fraction_bits() - 1);
            let other = quiet | (self.seed % 2) << (8 * format.bytes() - 1);
            change(registers, step.lanes, reg, format, |_, bits| {
                if format.decode(bits).is_nan() { other } else { bits }
            });
        }
    }
}
