//! The arithmetic against LLVM's APFloat, on seeded operands that favour cancellation, ties and extremes.

use super::*;
use redden_random::scramble;
use redden_sass::op::{Approximation, Rounding};
use rustc_apfloat::ieee::{BFloat, Double, Float8E4M3FN, Float8E5M2, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

const CASES: u64 = 20_000;
const MODES: [(Rounding, Round); 4] = [
    (Rounding::Nearest, Round::NearestTiesToEven),
    (Rounding::Down, Round::TowardNegative),
    (Rounding::Up, Round::TowardPositive),
    (Rounding::Zero, Round::TowardZero),
];

fn operand(format: Format, seed: u64) -> u64 {
    let (shape, noise) = (scramble(seed), scramble(!seed));
    let top = (1 << format.exponent_bits) - 1;
    let exponent = match shape % 8 {
        0 => (shape >> 8) % 3,
        1 => top - (shape >> 8) % 3,
        2 => (shape >> 8) % top,
        3 => (top / 2 + (shape >> 8) % 70).min(top),
        _ => top / 2 - 3 + (shape >> 8) % 7,
    };
    let ones = (1 << format.fraction_bits) - 1;
    let run = ones >> ((shape >> 32) % u64::from(format.fraction_bits + 1));
    let fraction = [noise, noise & !run, noise | run, run, !run, run + 1][(shape >> 24) as usize % 6] & ones;
    format.signed(shape >> 63 != 0, exponent << format.fraction_bits | fraction)
}

#[track_caller]
fn assert_same<F: Float>(format: Format, got: u64, want: F, case: impl std::fmt::Debug) {
    let agree = if want.is_nan() { format.is_nan(got) } else { u128::from(got) == want.to_bits() };
    assert!(agree, "{case:x?} in {format:?}: {got:#x}, not {:#x}", want.to_bits());
}

fn check_arithmetic<F: Float>(format: Format) {
    for case in 0..CASES {
        let (rounding, round) = MODES[case as usize % 4];
        let mut bits = [0, 1, 2].map(|index| operand(format, 3 * case + index));
        if case % 5 == 0 {
            let product = F::from_bits(bits[0].into()) * F::from_bits(bits[1].into());
            bits[2] = (-product.value).to_bits() as u64;
        }
        let ([a, b, c], [x, y, z]) =
            (bits.map(|bits| format.decode(bits)), bits.map(|bits| F::from_bits(bits.into())));
        let rounded = |value| format.encode(value, rounding);
        assert_same(format, rounded(add(a, b, rounding)), x.add_r(y, round).value, ("add", bits, rounding));
        assert_same(format, rounded(mul(a, b, 0)), x.mul_r(y, round).value, ("mul", bits, rounding));
        assert_same(
            format,
            rounded(fma(a, b, c, rounding)),
            x.mul_add_r(y, z, round).value,
            ("fma", bits, rounding),
        );
        assert_same(
            format,
            format.round_to_whole(bits[0], rounding),
            x.round_to_integral(round).value,
            (bits, rounding),
        );
        assert_eq!(format.compare(bits[0], bits[1]), x.partial_cmp(&y));

        let whole =
            format.to_integer(bits[0], rounding).map(|whole| whole.clamp(i64::MIN.into(), i64::MAX.into()));
        assert_eq!(whole, (!x.is_nan()).then(|| x.to_i128_r(64, round, &mut false).value), "{bits:x?}");
        let integer = i128::from(scramble(case) as i64 >> (case % 61));
        let want = F::from_i128_r(integer, round).value;
        assert_same(format, format.round(Finite::from_integer(integer), rounding), want, (integer, rounding));
    }
}

#[test]
fn arithmetic_is_exact_in_every_format_and_mode() {
    check_arithmetic::<Half>(F16);
    check_arithmetic::<BFloat>(BF16);
    check_arithmetic::<Single>(F32);
    check_arithmetic::<Double>(F64);
}

fn check_conversion<From: FloatConvert<To>, To: Float>(from: Format, to: Format) {
    for case in 0..CASES {
        let ((rounding, round), bits) = (MODES[case as usize % 4], operand(from, case));
        let want = From::from_bits(bits.into()).convert_r(round, &mut false).value;
        assert_same(to, from.convert(bits, to, rounding), want, (bits, rounding));
    }
}

#[test]
fn conversions_round_once() {
    check_conversion::<Double, Single>(F64, F32);
    check_conversion::<Double, Half>(F64, F16);
    check_conversion::<Single, BFloat>(F32, BF16);
    check_conversion::<Single, Double>(F32, F64);
    check_conversion::<BFloat, Half>(BF16, F16);
    check_conversion::<Half, Float8E5M2>(F16, E5M2);
    check_conversion::<Float8E4M3FN, Half>(E4M3, F16);
}

/// As an H100 gave them.
#[test]
fn nans_of_doubles_keep_their_payload() {
    let (one, quiet, signalling) = (F64.one(), 0x7ff8_1234_0000_0001, 0xfff0_5678_0000_0002);
    assert_eq!(double_nan(&[quiet, signalling]), 0xfff8_5678_0000_0002);
    assert_eq!(double_nan(&[signalling, one, quiet]), quiet);
    assert_eq!(double_nan(&[one, quiet, signalling]), quiet);
    assert_eq!(double_nan(&[F64.infinity(), 0]), 0xfff8_0000_0000_0000);
    assert_eq!(F64.convert(signalling, F32, Rounding::Nearest), 0xffc2_b3c0);
    assert_eq!(F64.convert(quiet, F16, Rounding::Nearest), 0x7e04);
    assert_eq!(F32.convert(0xff82_fc02, F64, Rounding::Nearest), 0xfff8_5f80_4000_0000);
    assert_eq!(F32.convert(0xff82_fc02, F16, Rounding::Down), 0x7fff);
}

#[test]
fn a_perturbation_moves_a_reciprocal_by_one_place_at_most() {
    let reciprocal = |x: f32, seed: Option<u64>| {
        let moved = seed.map(|seed| crate::Perturbation { seed, gain: 8.0 });
        approximate(Approximation::Reciprocal, x.to_bits().into(), F32, moved)
    };
    let operands = (1..1000).map(|index| index as f32 * 0.37);
    assert!(operands.clone().all(|x| reciprocal(x, None) == x.recip().to_bits().into()));
    assert_eq!(operands.map(|x| reciprocal(x, Some(7)).abs_diff(reciprocal(x, None))).max(), Some(1));
    assert!((0..100).all(|seed| reciprocal(4.0, Some(seed)) == 0.25f32.to_bits().into()));
}
