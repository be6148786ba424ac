//! From BLAS's pointers, sizes and strides to tensors.

use redden_embedded::dense::{Operand, Transpose};
use redden_library::prelude::*;

pub fn matrix(ty: Type, address: Address, [rows, columns]: [usize; 2], leading: i64) -> Result<Tensor> {
    invalid_unless(leading >= rows.max(1) as i64)?;
    Ok(Tensor::matrix(address, ty, rows, columns, leading))
}

/// One that has this shape once it is transposed.
pub fn operand(
    ty: Type,
    address: Address,
    transpose: Transpose,
    [rows, columns]: [usize; 2],
    leading: i64,
) -> Result<Operand> {
    let stored = if transpose == Transpose::No { [rows, columns] } else { [columns, rows] };
    Ok(Operand::from(matrix(ty, address, stored, leading)?).with(transpose))
}

/// With a negative increment, the pointer is to its last element. A negative length is none.
pub fn any_vector(ty: Type, address: Address, length: i64, increment: i64) -> Tensor {
    let size = length.max(0);
    let vector = Tensor { address, ty, axes: vec![Axis { size: size as usize, stride: increment }] };
    vector.advanced((1 - size).min(0).wrapping_mul(increment.min(0)))
}

/// Beyond the first level of BLAS, the increment must not be zero.
pub fn vector(ty: Type, address: Address, length: usize, increment: i64) -> Result<Tensor> {
    invalid_unless(increment != 0).map(|()| any_vector(ty, address, length as i64, increment))
}

pub fn factors(call: &Call, handle: &Session, [alpha, beta]: [Address; 2], ty: Type) -> Result<[Scalar; 2]> {
    Ok([call.scalar(handle, alpha, ty)?, call.scalar(handle, beta, ty)?])
}
