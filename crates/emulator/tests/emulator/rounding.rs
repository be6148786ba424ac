//! Every rounding and denormal mode against `rustc_apfloat`, and approximate results against their bounds.

use redden_emulator::Options;
use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use crate::support::{Device, Random, assemble, join, split};

const ROUNDS: [Round; 4] =
    [Round::NearestTiesToEven, Round::TowardPositive, Round::TowardNegative, Round::TowardZero];

/// Runs instructions that take v[2:3], v[4:5] and v[6:7] to v[8:9].
struct Operation(Device);

impl Operation {
    fn new(instructions: &str) -> Self {
        Self(Device::new(&assemble(&format!(
            "s_load_b32 s4, s[0:1], 0; s_waitcnt lgkmcnt(0); s_setreg_b32 hwreg(HW_REG_MODE, 0, 8), s4
             v_lshl_or_b32 v1, s2, 5, v0; v_lshlrev_b32 v1, 5, v1; v_mov_b32 v8, 0; v_mov_b32 v9, 0
             global_load_b128 v[2:5], v1, s[0:1] offset:8; global_load_b64 v[6:7], v1, s[0:1] offset:24
             s_waitcnt vmcnt(0); {instructions}; global_store_b64 v1, v[8:9], s[0:1] offset:32"
        ))))
    }

    fn apply(&self, mode: u64, cases: &[[u64; 3]], options: &Options) -> Vec<u64> {
        let buffer: Vec<_> =
            [mode].into_iter().chain(cases.iter().flat_map(|&[a, b, c]| [a, b, c, 0])).collect();
        let words = self.0.run("test", [cases.len() as u32 / 32, 32], &split(&buffer), options).unwrap();
        join(&words)[1..].chunks(4).map(|case| case[3]).collect()
    }
}

fn flush<F: Float>(value: F, enabled: bool) -> F {
    if enabled && value.is_denormal() { F::ZERO.copy_sign(value) } else { value }
}

fn check<In: Float, Out: Float>(instruction: &str, exact: impl Fn([In; 3], Round) -> Out) {
    let mut random = Random(7);
    let mut cases: Vec<_> = (0..4096).map(|_| [0; 3].map(|_| random.float(In::BITS as u32))).collect();
    // Sums that nearly cancel.
    for [a, b, c] in &mut cases[..512] {
        *c = (-(In::from_bits((*a).into()) * In::from_bits((*b).into())).value).to_bits() as u64;
    }
    let operation = Operation::new(instruction);
    for (round, denormals) in (0..4).flat_map(|round| (0..4).map(move |denormals| (round, denormals))) {
        let results = operation.apply((round * 5) | (denormals * 5) << 4, &cases, &Options::default());
        for (case, result) in cases.iter().zip(results) {
            let operands = case.map(|bits| flush(In::from_bits(bits.into()), denormals & 1 == 0));
            let (want, got) = (
                flush(exact(operands, ROUNDS[round as usize]), denormals & 2 == 0),
                Out::from_bits(result.into()),
            );
            let same = want.bitwise_eq(got) || (want.is_nan() && got.is_nan());
            assert!(
                same,
                "{instruction} in modes {round} and {denormals}: {case:x?} gives {result:x}, not {:x}",
                want.to_bits()
            );
        }
    }
}

fn check_arithmetic<F: Float>(operands: [&str; 4]) {
    let ([d, a, b, c], bits) = (operands, F::BITS);
    check(&format!("v_add_f{bits} {d}, {a}, {b}"), |[a, b, _]: [F; 3], round| a.add_r(b, round).value);
    check(&format!("v_mul_f{bits} {d}, {a}, {b}"), |[a, b, _]: [F; 3], round| a.mul_r(b, round).value);
    check(&format!("v_fma_f{bits} {d}, {a}, {b}, {c}"), |[a, b, c]: [F; 3], round| {
        a.mul_add_r(b, c, round).value
    });
    check(&format!("v_ldexp_f{bits} {d}, {a}, -9"), |[a, ..]: [F; 3], round| a.scalbn_r(-9, round));
}

#[test]
fn arithmetic_is_exact_in_every_mode() {
    check_arithmetic::<Single>(["v8", "v2", "v4", "v6"]);
    check_arithmetic::<Double>(["v[8:9]", "v[2:3]", "v[4:5]", "v[6:7]"]);
    check("v_sub_f32 v8, v2, v4", |[a, b, _]: [Single; 3], round| a.sub_r(b, round).value);
    // The packed forms do the same as the plain ones, and their syntax is the same in every LLVM.
    check("v_pk_add_f16 v8, v2, v4", |[a, b, _]: [Half; 3], round| a.add_r(b, round).value);
    check("v_pk_mul_f16 v8, v2, v4", |[a, b, _]: [Half; 3], round| a.mul_r(b, round).value);
    check("v_pk_fma_f16 v8, v2, v4, v6", |[a, b, c]: [Half; 3], round| a.mul_add_r(b, c, round).value);
}

#[test]
fn conversions_are_exact_in_every_mode() {
    fn convert<In: FloatConvert<Out>, Out: Float>([a, ..]: [In; 3], round: Round) -> Out {
        a.convert_r(round, &mut false).value
    }
    check("v_cvt_f32_f64 v8, v[2:3]", convert::<Double, Single>);
    check("v_cvt_f64_f32 v[8:9], v2", convert::<Single, Double>);
    // v_cvt_f16_f32 v8.l, v2
    check(".long 0x7e101502", convert::<Single, Half>);

    let mut random = Random(3);
    let cases: Vec<_> = (0..1024).map(|_| [random.operand(); 3]).collect();
    let operation = Operation::new("v_cvt_f32_i32 v8, v2; v_cvt_f32_u32 v9, v2");
    for (mode, round) in (0..).zip(ROUNDS) {
        for (&[a, ..], result) in cases.iter().zip(operation.apply(0xf0 | mode, &cases, &Options::default()))
        {
            let [signed, unsigned] =
                [(a as i32).into(), (a as u32).into()].map(|x| Single::from_i128_r(x, round).value.to_bits());
            assert_eq!(u128::from(result), signed | unsigned << 32, "{a:x} {round:?}");
        }
    }
}

#[test]
fn a_seed_moves_approximate_results_by_less_than_an_ulp() {
    use std::f64::consts::TAU;
    type Function = fn(f64) -> f64;
    let functions: [(&str, Function); 7] = [
        ("rcp", f64::recip),
        ("sqrt", f64::sqrt),
        ("rsq", |x| x.sqrt().recip()),
        ("exp", f64::exp2),
        ("log", f64::log2),
        ("sin", |x| (x * TAU).sin()),
        ("cos", |x| (x * TAU).cos()),
    ];
    let operands: Vec<_> = (1..=1024).map(|i| i as f32 / 311.3).collect();
    let cases: Vec<_> = operands.iter().map(|x| [x.to_bits().into(); 3]).collect();
    for (name, function) in functions {
        let operation = Operation::new(&format!("v_{name}_f32 v8, v2"));
        let [nearest, moved, again] = [None, Some(1), Some(1)].map(|perturbation| {
            operation.apply(0xf0, &cases, &Options { perturbation, ..Options::default() })
        });
        assert_eq!(moved, again);
        assert!(nearest.iter().zip(&moved).filter(|(a, b)| a != b).count() > 200, "{name} hardly moves");
        for ((&x, nearest), moved) in operands.iter().zip(nearest).zip(moved) {
            let (exact, moved) = (function(x.into()), f32::from_bits(moved as u32));
            assert_eq!(f32::from_bits(nearest as u32), exact as f32, "{name}({x})");
            assert!(
                f64::from(moved.next_down()) < exact && exact < f64::from(moved.next_up()),
                "{name}({x})"
            );
        }
    }
}

#[test]
fn trig_preop_gives_the_digits_of_two_over_pi() {
    let operation = Operation::new("v_trig_preop_f64 v[8:9], v[2:3], v4");
    let cases: Vec<_> =
        (0..32).map(|i| [2f64.powi(if i < 2 { 0 } else { 54 + 24 }).to_bits(), i % 2, 0]).collect();
    let parts: Vec<_> =
        operation.apply(0xf0, &cases, &Options::default()).into_iter().map(f64::from_bits).collect();
    assert_eq!(parts[0] + parts[1], std::f64::consts::FRAC_2_PI);
    // A larger angle skips the digits that only add whole turns.
    assert_eq!(parts[2] + parts[3], (parts[0] % 2f64.powi(-24)) + parts[1]);
}
