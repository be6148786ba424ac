//! How a line of an operation table becomes code.
//!
//! A line states an operation's meaning for one lane, as a typed expression. The types tell the decoder
//! what the operands are. A `bool` argument or result is the lane's bit of a mask (a carry, a condition),
//! or SCC for a scalar operation. A line marked `simd` is also compiled for whole rows of 32 lanes.

use super::rounding::Rounding;
use super::{LANES, Row};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Half,
    Word,
    Double,
}

/// What a value's bits mean, as far as constants, modifiers and denormal flushing care.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Unsigned,
    Signed,
    Float,
    /// A float that the denormal mode does not touch.
    Unflushed,
    HalfPair,
    BrainPair,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub width: Width,
    pub kind: Kind,
}

/// What an operation can see besides its operands.
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
pub struct Env {
    pub round_single: Rounding,
    /// Also for half precision.
    pub round_double: Rounding,
    pub ieee: bool,
    /// Integer results saturate.
    pub clamp: bool,
    /// A comparison's predicate. For a dot product, its inputs' signedness or its generation.
    pub variant: u8,
    pub lane: u8,
    /// Seeds the error of approximate operations; zero for none.
    pub perturbation: u16,
}

pub trait Value: Copy {
    const TYPE: Type;
    fn from_raw(bits: u64) -> Self;
    fn raw(self) -> u64;
}

/// A float operand that is never flushed.
#[derive(Clone, Copy)]
pub struct Unflushed<F>(pub F);
#[derive(Clone, Copy)]
pub struct F16(pub u16);
#[derive(Clone, Copy)]
pub struct HalfPair(pub u32);
#[derive(Clone, Copy)]
pub struct BrainPair(pub u32);

macro_rules! values {
    ($($ty:ty: $width:ident $kind:ident, |$bits:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Value for $ty {
            const TYPE: Type = Type { width: Width::$width, kind: Kind::$kind };
            #[inline(always)]
            fn from_raw($bits: u64) -> Self { $from }
            #[inline(always)]
            fn raw(self) -> u64 { let $value = self; $to }
        }
    )*};
}

values! {
    u16: Half Unsigned, |bits| bits as u16, |value| value.into();
    i16: Half Signed, |bits| bits as i16, |value| (value as u16).into();
    F16: Half Float, |bits| F16(bits as u16), |value| value.0.into();
    u32: Word Unsigned, |bits| bits as u32, |value| value.into();
    i32: Word Signed, |bits| bits as i32, |value| (value as u32).into();
    f32: Word Float, |bits| f32::from_bits(bits as u32), |value| value.to_bits().into();
    HalfPair: Word HalfPair, |bits| HalfPair(bits as u32), |value| value.0.into();
    BrainPair: Word BrainPair, |bits| BrainPair(bits as u32), |value| value.0.into();
    u64: Double Unsigned, |bits| bits, |value| value;
    i64: Double Signed, |bits| bits as i64, |value| value as u64;
    f64: Double Float, |bits| f64::from_bits(bits), |value| value.to_bits();
}

impl<F: Value> Value for Unflushed<F> {
    const TYPE: Type = Type { width: F::TYPE.width, kind: Kind::Unflushed };
    #[inline(always)]
    fn from_raw(bits: u64) -> Self {
        Self(F::from_raw(bits))
    }
    #[inline(always)]
    fn raw(self) -> u64 {
        self.0.raw()
    }
}

#[derive(Clone, Copy)]
pub enum Role {
    Source(Type),
    Flag,
    Env,
}

/// One lane's inputs. Taking a source moves the next to the front.
pub struct Supply {
    pub sources: [u64; 3],
    pub flag: bool,
    pub env: Env,
}

pub trait Argument {
    const ROLE: Role;
    fn take(supply: &mut Supply) -> Self;
}

impl<T: Value> Argument for T {
    const ROLE: Role = Role::Source(T::TYPE);
    #[inline(always)]
    fn take(supply: &mut Supply) -> Self {
        let [first, second, third] = supply.sources;
        supply.sources = [second, third, 0];
        T::from_raw(first)
    }
}

impl Argument for bool {
    const ROLE: Role = Role::Flag;
    #[inline(always)]
    fn take(supply: &mut Supply) -> Self {
        supply.flag
    }
}

impl Argument for Env {
    const ROLE: Role = Role::Env;
    #[inline(always)]
    fn take(supply: &mut Supply) -> Self {
        supply.env
    }
}

pub trait Answer {
    const RESULT: Option<Type>;
    const SETS_FLAG: bool;
    fn split(self) -> (u64, bool);
}

impl<T: Value> Answer for T {
    const RESULT: Option<Type> = Some(T::TYPE);
    const SETS_FLAG: bool = false;
    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (self.raw(), false)
    }
}

impl<T: Value> Answer for (T, bool) {
    const RESULT: Option<Type> = Some(T::TYPE);
    const SETS_FLAG: bool = true;
    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (self.0.raw(), self.1)
    }
}

impl Answer for bool {
    const RESULT: Option<Type> = None;
    const SETS_FLAG: bool = true;
    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (0, self)
    }
}

pub trait Meaning {
    type Answer: Answer;
    fn evaluate(a: u64, b: u64, c: u64, flag: bool, env: Env) -> (u64, bool);
}

/// Evaluates an operation for 32 lanes, and returns their flags. Each operand is a low and a high row.
pub type RowKernel = unsafe fn(&[Row; 2], &[Row; 2], &[Row; 2], u32, Env, &mut [Row; 2]) -> u32;

pub struct Operation {
    pub opcode: u16,
    pub mnemonic: &'static str,
    pub arguments: &'static [Role],
    pub result: Option<Type>,
    pub sets_flag: bool,
    pub evaluate: fn(u64, u64, u64, bool, Env) -> (u64, bool),
    /// One for each [`Simd`](super::Simd) level. They round to nearest and do not saturate.
    pub kernels: Option<[RowKernel; 3]>,
}

impl Operation {
    pub fn sources(&self) -> impl Iterator<Item = Type> {
        self.arguments.iter().filter_map(|role| if let Role::Source(ty) = role { Some(*ty) } else { None })
    }

    pub fn takes_flag(&self) -> bool {
        self.arguments.iter().any(|role| matches!(role, Role::Flag))
    }

    /// Whether the MODE register applies to it.
    pub fn is_float(&self) -> bool {
        self.sources().chain(self.result).any(|ty| ty.kind == Kind::Float)
    }

    /// Whether it is one of the vector ALU's exp, log, rcp, rsq, sqrt, sin and cos.
    #[inline(always)]
    pub fn is_transcendental(&self) -> bool {
        matches!(self.opcode, 0x1a5..=0x1b6 | 0x1d4..=0x1d8 | 0x1e0 | 0x1e1)
    }
}

#[inline(always)]
fn rows<M: Meaning>(
    a: &[Row; 2],
    b: &[Row; 2],
    c: &[Row; 2],
    flags: u32,
    env: Env,
    out: &mut [Row; 2],
) -> u32 {
    let env = Env { ieee: env.ieee, variant: env.variant, ..Env::default() };
    let mut set = 0;
    for lane in 0..LANES {
        let read = |rows: &[Row; 2]| u64::from(rows[0].0[lane]) | u64::from(rows[1].0[lane]) << 32;
        let env = Env { lane: lane as u8, ..env };
        let (value, flag) = M::evaluate(read(a), read(b), read(c), flags & (1 << lane) != 0, env);
        if let Some(result) = M::Answer::RESULT {
            out[0].0[lane] = value as u32;
            if matches!(result.width, Width::Double) {
                out[1].0[lane] = (value >> 32) as u32;
            }
        }
        set |= if flag { 1 << lane } else { 0 };
    }
    set
}

/// Compiles one body for each [`Simd`](super::Simd) level, giving an array of the three functions.
macro_rules! for_each_simd_level {
    (<$($generic:ident: $bound:path)?> ($($name:ident: $ty:ty),*) -> $result:ty $body:block) => {{
        fn portable<$($generic: $bound)?>($($name: $ty),*) -> $result $body
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt"))]
        unsafe fn avx2<$($generic: $bound)?>($($name: $ty),*) -> $result $body
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt"))]
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl"))]
        unsafe fn avx512<$($generic: $bound)?>($($name: $ty),*) -> $result $body
        [portable::<$($generic)?>, avx2::<$($generic)?>, avx512::<$($generic)?>]
    }};
}
pub(crate) use for_each_simd_level;

pub const fn kernels<M: Meaning>() -> [RowKernel; 3] {
    for_each_simd_level!(
        <M: Meaning> (a: &[Row; 2], b: &[Row; 2], c: &[Row; 2], flags: u32, env: Env, out: &mut [Row; 2]) -> u32 {
            rows::<M>(a, b, c, flags, env, out)
        }
    )
}

/// A table of operations: `opcode mnemonic [simd] (arguments) -> result = meaning;`.
macro_rules! operations {
    (@kernels $meaning:ident simd) => { Some($crate::isa::operation::kernels::<$meaning>()) };
    (@kernels $meaning:ident) => { None };
    ($($opcode:literal $mnemonic:ident $($simd:ident)? ($($name:ident: $ty:ty),*) -> $answer:ty = $body:expr;)*) => {
        &[$({
            use $crate::isa::operation::{Answer, Argument, Env, Meaning, Operation, Supply};
            // Named so that a profile shows the instruction.
            #[allow(non_camel_case_types)]
            struct $mnemonic;
            impl Meaning for $mnemonic {
                type Answer = $answer;
                #[inline(always)]
                fn evaluate(a: u64, b: u64, c: u64, flag: bool, env: Env) -> (u64, bool) {
                    let mut supply = Supply { sources: [a, b, c], flag, env };
                    $(let $name = <$ty as Argument>::take(&mut supply);)*
                    <$answer as Answer>::split($body)
                }
            }
            Operation {
                opcode: $opcode,
                mnemonic: stringify!($mnemonic),
                arguments: &[$(<$ty as Argument>::ROLE),*],
                result: <$answer as Answer>::RESULT,
                sets_flag: <$answer as Answer>::SETS_FLAG,
                evaluate: $mnemonic::evaluate,
                kernels: operations!(@kernels $mnemonic $($simd)?),
            }
        }),*]
    };
}
pub(crate) use operations;

pub fn find(table: &'static [Operation], opcode: u32) -> Option<&'static Operation> {
    table.iter().find(|operation| u32::from(operation.opcode) == opcode)
}
