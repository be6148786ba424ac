//! How far rounding may move a float.

use super::perturb::GAIN;
use crate::format::Format;

/// A float that rounding moves may be off by this many units in the last place, beyond the most that it moved.
pub fn ulps(format: Format) -> f64 {
    match format {
        Format::F64 => 16.0,
        Format::F32 => 8.0,
        Format::F16 | Format::Bf16 => 2.0,
    }
}

/// The tolerance, in words.
pub fn tolerance() -> String {
    let [single, double, half] = [Format::F32, Format::F64, Format::F16].map(ulps);
    format!(
        "{GAIN} times the original's own spread plus {single} ulp ({double} for doubles, {half} for halves)"
    )
}

/// A move of more than this share of a float's size is not put down to rounding.
pub fn most_rounding(format: Format) -> f64 {
    GAIN * match format {
        Format::F64 | Format::F32 => 1e-3,
        Format::F16 | Format::Bf16 => 16.0 * format.epsilon(),
    }
}

/// Between different finite numbers, and never zero, not even between the two zeros.
pub fn distance(a: u64, b: u64, format: Format) -> Option<f64> {
    let (x, y) = (format.decode(a), format.decode(b));
    (x.is_finite() && y.is_finite()).then(|| (x - y).abs().max(f64::MIN_POSITIVE * f64::EPSILON))
}
