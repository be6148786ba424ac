//! The types of a row's parameters and result.

use std::ffi::CStr;

use redden_abi::{Handle, In, Out, Passed, Result, Status, Untyped};

use crate::table::Kind;

/// An argument arrives as a word: an `int` with its sign extended, and any float as the bits of a double.
pub trait Argument: Sized {
    fn fits(kind: Kind) -> bool;

    /// # Safety
    /// A C caller passed the word for a parameter whose kind fits.
    unsafe fn take(word: u64) -> Result<Self>;
}

/// A pointer that the library does not follow during the call: into device memory, or to a scalar.
pub type Address = u64;

/// A size, which must not be negative.
#[derive(Clone, Copy)]
pub struct Count(pub usize);

macro_rules! arguments {
    ($($type:ty $([$generic:ident])?: $kinds:pat, |$word:ident| $value:expr;)*) => {$(
        impl$(<$generic>)? Argument for $type {
            fn fits(kind: Kind) -> bool {
                matches!(kind, $kinds)
            }

            unsafe fn take($word: u64) -> Result<Self> {
                $value
            }
        }
    )*};
}

arguments! {
    (): _, |_word| Ok(());
    i64: Kind::Int | Kind::Long | Kind::WorkLength | Kind::Enum(_), |word| Ok(word as i64);
    Count: Kind::Int | Kind::Long, |word| Status::INVALID_VALUE.unless(word as i64 >= 0).map(|()| Self(word as usize));
    f64: Kind::Float | Kind::Double, |word| Ok(f64::from_bits(word));
    Address: Kind::Pointer | Kind::Scalar(_) | Kind::Work, |word| Ok(word);
    Handle: Kind::Stream | Kind::Handle | Kind::Object, |word| Ok(Self(word));
    // SAFETY: the caller's promise.
    In<T>[T]: Kind::Pointer | Kind::Scalar(_), |word| Ok(unsafe { Self::passed(word) });
    // SAFETY: the caller's promise.
    Out<T>[T]: Kind::Pointer, |word| Ok(unsafe { Self::passed(word) });
    // SAFETY: the caller's promise.
    Untyped: Kind::Pointer | Kind::Scalar(_) | Kind::Object, |word| Ok(unsafe { Self::passed(word) });
}

/// Makes Rust enumerations arguments. A number that is not listed is an invalid value.
#[macro_export]
macro_rules! enumerations {
    ($($type:ty { $($number:pat => $value:expr),* $(,)? })*) => {$(
        impl $crate::Argument for $type {
            fn fits(kind: $crate::table::Kind) -> bool {
                matches!(kind, $crate::table::Kind::Enum(_))
            }

            unsafe fn take(word: u64) -> $crate::prelude::Result<Self> {
                <Self as $crate::enums::Numbered>::of(word as i64)
            }
        }

        impl $crate::enums::Numbered for $type {
            fn of(number: i64) -> $crate::prelude::Result<Self> {
                #[allow(unreachable_patterns, unreachable_code)]
                match number {
                    $($number => Ok($value),)*
                    _ => Err($crate::prelude::Status::INVALID_VALUE.into()),
                }
            }
        }
    )*};
}

/// What a row gives, if not just success.
pub trait Answer {
    fn word(self) -> u64;
}

impl Answer for () {
    fn word(self) -> u64 {
        0
    }
}

impl Answer for i64 {
    fn word(self) -> u64 {
        self as u64
    }
}

impl Answer for &'static CStr {
    fn word(self) -> u64 {
        self.as_ptr() as u64
    }
}
