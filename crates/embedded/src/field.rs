//! The two kinds of number in which everything is computed.

use std::ops::Neg;

use faer::c64;
use faer::traits::ComplexField;
use num_traits::NumAssign;

pub trait Field:
    ComplexField<Real = f64> + NumAssign + Neg<Output = Self> + Copy + From<f64> + 'static
{
    /// A real number drops the imaginary part.
    fn of(number: c64) -> Self;
    fn complex(self) -> c64;
    fn conjugated(self) -> Self;
    fn modulus(self) -> f64;

    fn re(self) -> f64 {
        self.complex().re
    }

    /// The sum of the parts' magnitudes, by which BLAS and LAPACK choose pivots.
    fn taxicab(self) -> f64 {
        self.complex().l1_norm()
    }

    /// Unlike a complex product with one, it keeps infinities.
    fn times(self, factor: Self) -> Self {
        if factor == Self::from(1.0) { self } else { self * factor }
    }
}

impl Field for f64 {
    fn of(number: c64) -> Self {
        number.re
    }

    fn complex(self) -> c64 {
        self.into()
    }

    fn conjugated(self) -> Self {
        self
    }

    fn modulus(self) -> f64 {
        self.abs()
    }
}

impl Field for c64 {
    fn of(number: c64) -> Self {
        number
    }

    fn complex(self) -> c64 {
        self
    }

    fn conjugated(self) -> Self {
        self.conj()
    }

    fn modulus(self) -> f64 {
        self.norm()
    }
}

/// Evaluates an expression with `T` as the field of a [`Type`](crate::Type).
macro_rules! in_field {
    ($ty:expr, $field:ident => $body:expr) => {
        if $ty.is_complex() {
            type $field = faer::c64;
            $body
        } else {
            type $field = f64;
            $body
        }
    };
}
pub(crate) use in_field;
