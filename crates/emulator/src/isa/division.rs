//! The helpers of IEEE division: scale the operands away from denormals, iterate, scale back, fix up.
//!
//! AMD's pseudocode has the wrong factor for `v_div_fmas` and one wrong direction in `v_div_scale`.
//! What is here makes the compiler's sequence correctly rounded for all operands, as it is on hardware.

use super::float::{Float, power_of_two};
use super::operation::Env;

/// The power of two by which operands are scaled, and the exponent gap that counts as near overflow.
#[inline(always)]
fn limits<F: Float>() -> (i32, i32) {
    if F::EXPONENT_BITS == 8 { (64, 96) } else { (128, 768) }
}

/// Scales `value`, which is one of the other two, and says whether the quotient must be scaled back.
#[inline(always)]
pub fn scale<F: Float>(value: F, denominator: F, numerator: F) -> (F, bool) {
    let (step, wide_gap) = limits::<F>();
    let (up, down) = (power_of_two(step), power_of_two(-step));
    let only = |operand: F, factor: f64| if value.widen() == operand.widen() { factor } else { 1.0 };
    let huge_denominator = denominator.exponent() >= 2 * F::BIAS - 1;
    let smallest_normal = F::from_raw(F::MIN_NORMAL).widen();
    let tiny_quotient = numerator.widen().abs() * up < denominator.widen().abs() * (smallest_normal * up)
        || numerator.exponent() - denominator.exponent() <= 1 - F::BIAS;

    let (factor, rescale) = if denominator.magnitude() == 0 || numerator.magnitude() == 0 {
        (f64::NAN, true)
    } else if numerator.exponent() - denominator.exponent() >= wide_gap {
        (only(denominator, up), true)
    } else if denominator.exponent() == 0 {
        (up, false)
    } else if huge_denominator {
        if tiny_quotient { (only(denominator, down), true) } else { (down, false) }
    } else if tiny_quotient {
        (only(numerator, up), true)
    } else if numerator.exponent() <= F::FRACTION_BITS as i32 + 1 {
        (up, false)
    } else {
        (1.0, false)
    };
    (F::exactly(value.widen() * factor), rescale)
}

/// The last refinement. A scaled quotient is far from one, so its size says which way to scale back.
#[inline(always)]
pub fn fused_step<F: Float>(a: F, b: F, quotient: F, scaled: bool, env: Env) -> F {
    let (step, _) = limits::<F>();
    if scaled {
        a.fma_scaled(b, quotient, if quotient.exponent() > F::BIAS { step } else { -step }, F::rounding(env))
    } else {
        a.fma(b, quotient, env)
    }
}

#[inline(always)]
pub fn fix_up<F: Float>(quotient: F, denominator: F, numerator: F, env: Env) -> F {
    let sign = (denominator.raw() ^ numerator.raw()) & F::SIGN;
    let (below, above) = (denominator.magnitude(), numerator.magnitude());
    // Squaring an extreme value underflows or overflows as the rounding mode says.
    let beyond = |extreme: u64| F::from_raw(sign | extreme).times(F::from_raw(extreme), env);
    if numerator.nan() {
        numerator.quieted()
    } else if denominator.nan() {
        denominator.quieted()
    } else if below == above && (below == 0 || below == F::INFINITY) {
        F::from_raw(F::DEFAULT_NAN)
    } else if below == 0 || above == F::INFINITY {
        F::from_raw(sign | F::INFINITY)
    } else if below == F::INFINITY || above == 0 {
        F::from_raw(sign)
    } else if numerator.exponent() - denominator.exponent() < -F::BIAS - F::FRACTION_BITS as i32 {
        beyond(F::MIN_NORMAL)
    } else if quotient.magnitude() >= F::INFINITY {
        beyond(F::INFINITY - 1)
    } else {
        F::from_raw(sign | quotient.magnitude())
    }
}
