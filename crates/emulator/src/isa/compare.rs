//! Comparisons. The low bits of an opcode say which outcomes count as true, so each type needs one operation.

use std::sync::LazyLock;

use super::float::{F16, Float};
use super::operation::{Env, Operation, Unflushed, operations};

#[inline(always)]
fn holds<T: PartialOrd>(a: T, b: T, env: Env) -> bool {
    let (less, equal, greater) = (a < b, a == b, a > b);
    let counts = |bit: u8| env.variant & bit != 0;
    less & counts(1) | equal & counts(2) | greater & counts(4) | !(less | equal | greater) & counts(8)
}

/// Each line stands for the VOPC opcodes from its own up to the next line's, and gives their suffix.
static FAMILIES: &[Operation] = operations! {
    0x00 _f16 simd (a: F16, b: F16, env: Env) -> bool = holds(a.widen(), b.widen(), env);
    0x10 _f32 simd (a: f32, b: f32, env: Env) -> bool = holds(a, b, env);
    0x20 _f64 simd (a: f64, b: f64, env: Env) -> bool = holds(a, b, env);
    0x30 _i16 simd (a: i16, b: i16, env: Env) -> bool = holds(a, b, env);
    0x38 _u16 simd (a: u16, b: u16, env: Env) -> bool = holds(a, b, env);
    0x40 _i32 simd (a: i32, b: i32, env: Env) -> bool = holds(a, b, env);
    0x48 _u32 simd (a: u32, b: u32, env: Env) -> bool = holds(a, b, env);
    0x50 _i64 simd (a: i64, b: i64, env: Env) -> bool = holds(a, b, env);
    0x58 _u64 simd (a: u64, b: u64, env: Env) -> bool = holds(a, b, env);
    0x7d _f16 (a: Unflushed<F16>, classes: u16) -> bool = a.0.class() & u32::from(classes) != 0;
    0x7e _f32 simd (a: Unflushed<f32>, classes: u32) -> bool = a.0.class() & classes != 0;
    0x7f _f64 simd (a: Unflushed<f64>, classes: u32) -> bool = a.0.class() & classes != 0;
};

const FLOAT_PREDICATES: [&str; 16] =
    ["f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "t"];
const INTEGER_PREDICATES: [&str; 8] = ["f", "lt", "eq", "le", "gt", "ne", "ge", "t"];

pub struct Comparison {
    pub operation: &'static Operation,
    pub variant: u8,
    /// As `v_cmp`, `v_cmpx` and `s_cmp`.
    pub mnemonics: [String; 3],
}

/// The comparison with this VOPC opcode, less the bit that makes it write EXEC.
pub fn comparison(opcode: u32) -> Option<&'static Comparison> {
    static ALL: LazyLock<Vec<Option<Comparison>>> = LazyLock::new(|| (0..0x80).map(describe).collect());
    ALL.get(opcode as usize)?.as_ref()
}

fn describe(opcode: u16) -> Option<Comparison> {
    let operation = FAMILIES.iter().rfind(|family| family.opcode <= opcode)?;
    let variant = (opcode - operation.opcode) as u8;
    let predicate = match opcode {
        0x00..=0x2f => FLOAT_PREDICATES[usize::from(variant)],
        0x31..=0x36 | 0x39..=0x3e | 0x40..=0x5f => INTEGER_PREDICATES[usize::from(variant)],
        0x7d.. => "class",
        _ => return None,
    };
    let mnemonics =
        ["v_cmp", "v_cmpx", "s_cmp"].map(|stem| format!("{stem}_{predicate}{}", operation.mnemonic));
    Some(Comparison { operation, variant, mnemonics })
}
