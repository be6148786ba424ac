//! How tensor cores add: a group of exact products and the running sum are aligned to the greatest
//! exponent among them, cut to a fixed number of bits, added, and the total is cut to its format.

use super::{Class, F16, F64, Finite, Format, add, mul};
use crate::Perturbation;
use redden_sass::Arch;
use redden_sass::op::Rounding;

#[derive(Clone, Copy, Debug)]
pub struct Accumulation {
    /// Products that are added in one step.
    group: usize,
    /// Bits kept below the greatest exponent.
    kept_bits: i32,
    factors: [Format; 2],
    sum: Format,
}

impl Accumulation {
    /// The figures for sm_90 are measured; the others are from published studies of those chips.
    pub fn new(arch: Arch, factors: [Format; 2], sum: Format) -> Self {
        let factor_bits = factors[0].bits().next_power_of_two() as usize;
        let (group_bits, kept_bits) = match arch {
            Arch::Sm89 if factor_bits == 8 => (128, 13),
            Arch::Sm75 | Arch::Sm80 | Arch::Sm86 | Arch::Sm87 | Arch::Sm88 | Arch::Sm89 => (128, 24),
            Arch::Sm90 | Arch::Sm100 | Arch::Sm103 | Arch::Sm110 | Arch::Sm120 | Arch::Sm121 => (256, 25),
        };
        Self { group: group_bits / factor_bits, kept_bits, factors, sum }
    }

    pub fn dot(self, a: &[Class], b: &[Class], addend: u64) -> u64 {
        a.chunks(self.group).zip(b.chunks(self.group)).fold(addend, |sum, (a, b)| self.step(a, b, sum))
    }

    /// Moves the `result` of a dot product within what adding in another order might give. That depends on the
    /// greatest term, since the others may cancel it.
    pub fn moved(self, result: u64, a: &[Class], b: &[Class], addend: u64, by: Perturbation) -> u64 {
        let double = |value: Class| f64::from_bits(F64.encode(value, Rounding::Nearest));
        let of_sum = |bits: u64| double(self.sum.decode(bits));
        let terms = a.iter().zip(b).map(|(&a, &b)| double(a) * double(b)).chain([of_sum(addend)]);
        let sizes = terms.clone().map(f64::abs);
        if sizes.clone().sum::<f64>() > of_sum(self.sum.largest()) {
            // It may overflow on the way, to either side.
            return self.sum.signed(by.gain < 0.0, self.sum.infinity());
        }
        let (value, fraction_bits) = (of_sum(result), self.sum.fraction_bits as i32);
        let alignment = sizes.fold(0.0, f64::max)
            * 0.5f64.powi(if self.sum == F64 { fraction_bits } else { self.kept_bits - 1 });
        let tolerance = 2.0 * alignment.max(value.abs() * 0.5f64.powi(fraction_bits));
        // Cutting bits off errs to one side, which adds up along a chain of products. Another GPU may not cut any.
        let moved = terms.sum::<f64>() + by.share(result, self.sum.fraction_bits) * tolerance;
        if moved.is_nan() || tolerance == 0.0 {
            result
        } else {
            F64.convert(moved.to_bits(), self.sum, Rounding::Nearest)
        }
    }

    fn step(self, a: &[Class], b: &[Class], addend: u64) -> u64 {
        // Products are not normalised: each counts as having the sum of its factors' exponents.
        let product_point = (self.factors[0].fraction_bits + self.factors[1].fraction_bits) as i32;
        let products = a.iter().zip(b).map(|(&a, &b)| (mul(a, b, 0), product_point));
        let terms = products.chain([(self.sum.decode(addend), self.sum.fraction_bits as i32)]);

        let (mut greatest, mut special) = (i32::MIN / 2, None);
        for (term, point) in terms.clone() {
            match term {
                Class::Finite(Finite { significand: 0, .. }) => {}
                Class::Finite(term) => greatest = greatest.max(term.exponent + point),
                _ => special = Some(special.map_or(term, |other| add(term, other, Rounding::Zero))),
            }
        }
        if let Some(special) = special {
            return self.sum.encode(special, Rounding::Zero);
        }
        let exponent = greatest - self.kept_bits;
        let aligned = terms.map(|(term, _)| match term {
            Class::Finite(term) if term.negative => -(term.in_units(exponent, Rounding::Zero) as i128),
            Class::Finite(term) => term.in_units(exponent, Rounding::Zero) as i128,
            Class::Infinite { .. } | Class::Nan => 0,
        });
        let total = Finite { exponent, ..Finite::from_integer(aligned.sum()) };
        if self.sum == F16 {
            return F16.round(total, Rounding::Nearest);
        }
        // Unlike IEEE's rounding towards zero, too large a total becomes infinite.
        let overflows = total.significand != 0 && total.magnitude() > 127;
        self.sum.round(total, if overflows { Rounding::Nearest } else { Rounding::Zero })
    }
}
