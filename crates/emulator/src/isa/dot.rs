//! Floating-point dot products, which are also the steps of a matrix product.
//!
//! AMD does not document their arithmetic. RDNA3's and RDNA4's are worked out from bits captured on a gfx1100 and a
//! gfx1201. Both add exact products and the addend in fixed point, on a grid that the largest of them sets, and round
//! once to nearest, whatever the mode.

use redden_target::Isa;

use super::Element::{self, Bf16, E4M3, E5M2, F16, F32};
use super::element::Unpacked;
use super::float::power_of_two;
use super::operation::{BrainPair, F16 as Half, HalfPair, Operation, Unflushed, operations};

/// The grid lies this many bits below the exponent of the largest product,
const BELOW_PRODUCTS: i64 = 24;
/// or this many below the addend's, whichever is higher.
const BELOW_ADDEND: i64 = 26;
/// RDNA4 drops a normal addend that lies this much further below the grid. The captures allow 26 to 32.
const ADDEND_REACH: i64 = 28;
/// Keeps a zero factor's product from setting the grid.
const ZERO_EXPONENT: i64 = -300;

/// As singles. Narrower results keep the sign and the low bits of the fraction.
const NAN_FACTOR: u32 = 0xffc0_0a3d;
const INVALID: u32 = 0xffc0_0000;

/// The factors in one register.
pub type Factors<const COUNT: usize> = [Unpacked; COUNT];

#[inline(always)]
pub fn factors<const COUNT: usize>(word: u32, element: Element, flushes: bool) -> Factors<COUNT> {
    std::array::from_fn(|index| {
        let Unpacked { value, exponent } = flushed(word >> (32 / COUNT * index), element, flushes);
        Unpacked { value, exponent: if value == 0.0 { ZERO_EXPONENT } else { exponent } }
    })
}

#[inline(always)]
fn flushed(word: u32, element: Element, flushes: bool) -> Unpacked {
    let Unpacked { value, exponent } = element.unpack(word);
    let is_zero = flushes & (value.abs() < scale(element.lowest_exponent()));
    Unpacked { value: if is_zero { 0.0_f64.copysign(value) } else { value }, exponent }
}

#[inline(always)]
fn scale(exponent: i64) -> f64 {
    power_of_two(exponent as i32)
}

/// The result, if any operand is infinite or a NaN, and otherwise `finite`.
#[inline(always)]
fn unless_special(
    finite: u32,
    products: Products,
    (c, addend): (u32, f64),
    output: Element,
    invalid: u32,
) -> u32 {
    let (all, quiet) = (u32::MAX >> (32 - output.bits()), 1 << (output.widths().1 - 1));
    let narrowed = |nan: u32| all & !(quiet - 1) | nan & (quiet - 1);
    let sum = products.sum + addend;
    let infinite = all >> 1 & !(2 * quiet - 1) | u32::from(sum < 0.0) << (output.bits() - 1);
    let mut result = if sum.is_infinite() { infinite } else { finite };
    result = if sum.is_nan() { narrowed(invalid) } else { result };
    result = if addend.is_nan() & !products.sum.is_nan() { c & all | quiet } else { result };
    if products.has_nan_factor { narrowed(NAN_FACTOR) } else { result }
}

/// As much of the products as tells infinities and NaNs.
#[derive(Clone, Copy, Default)]
struct Products {
    sum: f64,
    has_nan_factor: bool,
}

impl Products {
    #[inline(always)]
    fn take(&mut self, a: Unpacked, b: Unpacked) -> f64 {
        self.has_nan_factor |= a.value.is_nan() | b.value.is_nan();
        self.sum += a.value * b.value;
        a.value * b.value
    }
}

/// RDNA3 cuts each term's magnitude to the grid, and takes the ones' complement of a product whose sign is not the
/// addend's. That loses a unit even where all is exact. Only halves keep their denormals.
#[inline(always)]
pub fn rdna3_step(a: Factors<2>, b: Factors<2>, c: u32, output: Element) -> u32 {
    let (addend, mut products) = (flushed(c, output, output != F16), Products::default());
    let highest = (a[0].exponent + b[0].exponent).max(a[1].exponent + b[1].exponent);
    let grid = (highest - BELOW_PRODUCTS).max(addend.exponent - BELOW_ADDEND);
    let mut units = (addend.value.abs() * scale(-grid)).trunc();
    for (a, b) in a.into_iter().zip(b) {
        let product = products.take(a, b);
        let magnitude = (product.abs() * scale(-grid)).trunc();
        let is_opposed = product.is_sign_negative() != addend.value.is_sign_negative();
        units += if is_opposed { -magnitude - 1.0 } else { magnitude };
    }
    let sum = units * scale(grid).copysign(addend.value);
    // What would round to the lowest normal number only as a denormal is flushed too.
    let (lowest, fraction) = (output.lowest_exponent(), i64::from(output.widths().1));
    let least = if output == F16 {
        scale(lowest - fraction - 1).next_up()
    } else {
        scale(lowest) - scale(lowest - fraction - 2)
    };
    let finite = if sum.abs() < least { 0 } else { output.round(sum) };
    unless_special(finite, products, (c, addend.value), output, INVALID)
}

/// RDNA4 adds each register's products on a grid of their own, and then those sums and the addend. Whatever is moved to
/// a grid is rounded down. Denormals are kept.
#[inline(always)]
pub fn rdna4_step<const COUNT: usize, const REGISTERS: usize>(
    a: [Factors<COUNT>; REGISTERS],
    b: [Factors<COUNT>; REGISTERS],
    c: u32,
    output: Element,
) -> u32 {
    let (addend, mut products) = (output.unpack(c), Products::default());
    let (mut sums, mut grid) = ([0.0; REGISTERS], addend.exponent - BELOW_ADDEND);
    for register in 0..REGISTERS {
        let (a, b, mut own, mut units) = (a[register], b[register], i64::MIN, 0.0);
        for index in 0..COUNT {
            own = own.max(a[index].exponent + b[index].exponent - BELOW_PRODUCTS);
        }
        for index in 0..COUNT {
            units += (products.take(a[index], b[index]) * scale(-own)).floor();
        }
        (sums[register], grid) = (units * scale(own), grid.max(own));
    }
    let is_normal = addend.exponent > output.lowest_exponent();
    let is_dropped = is_normal & (grid - addend.exponent + BELOW_ADDEND >= ADDEND_REACH);
    let mut units = if is_dropped { 0.0 } else { (addend.value * scale(-grid)).floor() } + 0.0;
    for sum in sums {
        units += (sum * scale(-grid)).floor();
    }
    let invalid = if COUNT == 4 { NAN_FACTOR } else { INVALID };
    unless_special(output.round(units * scale(grid)), products, (c, addend.value), output, invalid)
}

/// No capture from RDNA2 is public. Its sum is taken to be rounded once.
#[inline(always)]
fn rdna2_step(a: Factors<2>, b: Factors<2>, c: u32) -> u32 {
    F32.round(a[0].value * b[0].value + a[1].value * b[1].value + f64::from(f32::from_bits(c)))
}

/// What a dot product's `variant` says.
pub fn variant(isa: Isa) -> u8 {
    isa as u8
}

#[inline(always)]
fn of_pairs(a: u32, b: u32, c: u32, [input, output]: [Element; 2], generation: u8) -> u32 {
    let is_rdna3 = generation == variant(Isa::Gfx11);
    let [a, b] = [a, b].map(|word| factors::<2>(word, input, is_rdna3 && input == Bf16));
    if is_rdna3 {
        rdna3_step(a, b, c, output)
    } else if generation == variant(Isa::Gfx10) {
        rdna2_step(a, b, c)
    } else {
        rdna4_step([a], [b], c, output)
    }
}

fn of_bytes(a: u32, b: u32, c: u32, [left, right]: [Element; 2]) -> u32 {
    rdna4_step([factors::<4>(a, left, false)], [factors(b, right, false)], c, F32)
}

/// By VOP3 opcode.
pub static OPERATIONS: &[Operation] = operations! {
    0x266 v_dot2_f16_f16 (a: HalfPair, b: HalfPair, c: Unflushed<Half>, env: Env) -> u16 =
        of_pairs(a.0, b.0, c.0.0.into(), [F16, F16], env.variant) as u16;
    0x267 v_dot2_bf16_bf16 (a: BrainPair, b: BrainPair, c: u16, env: Env) -> u16 =
        of_pairs(a.0, b.0, c.into(), [Bf16, Bf16], env.variant) as u16;
};

/// By VOP3P opcode.
pub static PACKED: &[Operation] = operations! {
    19 v_dot2_f32_f16 simd (a: HalfPair, b: HalfPair, c: u32, env: Env) -> u32 = of_pairs(a.0, b.0, c, [F16, F32], env.variant);
    26 v_dot2_f32_bf16 (a: BrainPair, b: BrainPair, c: u32, env: Env) -> u32 = of_pairs(a.0, b.0, c, [Bf16, F32], env.variant);
    0x2024 v_dot4_f32_fp8_bf8 (a: u32, b: u32, c: u32) -> u32 = of_bytes(a, b, c, [E4M3, E5M2]);
    0x2025 v_dot4_f32_bf8_fp8 (a: u32, b: u32, c: u32) -> u32 = of_bytes(a, b, c, [E5M2, E4M3]);
    0x2026 v_dot4_f32_fp8_fp8 (a: u32, b: u32, c: u32) -> u32 = of_bytes(a, b, c, [E4M3, E4M3]);
    0x2027 v_dot4_f32_bf8_bf8 (a: u32, b: u32, c: u32) -> u32 = of_bytes(a, b, c, [E5M2, E5M2]);
};
