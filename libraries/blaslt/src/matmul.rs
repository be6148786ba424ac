//! What a product's descriptors mean.

use redden_blas::UNSUPPORTED_EVERYWHERE;
use redden_embedded::dense::epilogue::{Activation, Fused, Scales, Summed};
use redden_embedded::dense::{Operand, Product, Structure, Transpose};
use redden_library::enums::{Compute, Numbered};
use redden_library::prelude::*;

use crate::attributes::Descriptor;
use crate::descriptors::{Layout, Operation};

/// The bits of `cublasLtEpilogue_t`.
pub mod epilogue {
    pub const NONE: i64 = 1;
    pub const RELU: i64 = 2;
    pub const BIAS: i64 = 4;
    pub const RELU_GRADIENT: i64 = 8;
    pub const BIAS_GRADIENT: i64 = 16;
    pub const GELU: i64 = 32;
    pub const GELU_GRADIENT: i64 = 64;
    pub const AUXILIARY: i64 = 128;
    pub const SUMS_OF_A: i64 = 256;
    pub const SUMS_OF_B: i64 = 512;
    pub const ALL: [i64; 16] = [1, 2, 4, 6, 32, 36, 130, 134, 136, 152, 160, 164, 192, 208, 256, 512];
}

/// A batch of matrices.
#[derive(Clone)]
pub struct Matrices {
    pub first: Tensor,
    pub batch: Batch,
    pub count: usize,
}

impl Matrices {
    pub fn of(layout: &Descriptor<Layout>, address: Address) -> Result<Self> {
        let ty = Type::of(layout.value(Layout::TYPE))?;
        let [rows, columns, count] =
            [Layout::ROWS, Layout::COLUMNS, Layout::BATCH_COUNT].map(|it| layout.value(it));
        invalid_unless(rows >= 0 && columns >= 0 && count > 0)?;
        let (rows, columns, leading) = (rows as usize, columns as usize, layout.value(Layout::LEADING));
        let first = match layout.value(Layout::ORDER) {
            0 => redden_blas::matrix(ty, address, [rows, columns], leading)?,
            1 => redden_blas::matrix(ty, address, [columns, rows], leading)?.transposed(),
            _ => return unsupported("matrices that are stored in tiles"),
        };
        if layout.value(Layout::PLANE_OFFSET) != 0 {
            return unsupported("complex matrices that are stored as two planes");
        }
        let batch = match layout.value(Layout::BATCH_MODE) {
            0 => Batch::Strided(layout.value(Layout::BATCH_STRIDE)),
            1 => Batch::Pointers,
            _ => return unsupported("groups of matrices of different sizes"),
        };
        Ok(Self { first, batch, count: count as usize })
    }

    /// A lone matrix serves for every member.
    pub fn member(&self, memory: Memory, index: usize) -> Outcome<Tensor> {
        memory.member(&self.first, self.batch, if self.count == 1 { 0 } else { index })
    }

    pub fn stride(&self) -> Option<i64> {
        match self.batch {
            Batch::Strided(stride) => Some(if self.count == 1 { 0 } else { stride }),
            Batch::Pointers => None,
        }
    }
}

#[derive(Clone)]
pub struct Matmul {
    /// The first of the batch.
    pub fused: Fused,
    pub epilogue: i64,
    pub compute: Compute,
    pub scale_type: Type,
    /// A, B, C and D.
    pub matrices: [Matrices; 4],
    pub bias_stride: i64,
    auxiliary_stride: i64,
    alpha_stride: i64,
}

fn check_types(compute: Compute, scale: Type, [a, b, c, d]: [Type; 4]) -> Result<()> {
    use Type::*;
    let is_small = |ty| matches!(ty, E4M3 | E5M2);
    let agree = match (compute.0, a, d) {
        (F32, E4M3 | E5M2, _) => {
            let is_result = matches!(c, F16 | Bf16 | F32) && (c == d || is_small(d) && c != F32);
            is_small(b) && (a, b) != (E5M2, E5M2) && is_result && scale == F32
        }
        (I32, I8, I8) => b == I8 && c == I8 && scale == F32,
        _ => c == d && redden_blas::scale_type(compute, [a, b], d)? == scale,
    };
    UNSUPPORTED_EVERYWHERE.unless(agree)
}

impl Matmul {
    /// Alpha is one and beta is zero, until [`Self::set_factors`].
    pub fn new(operation: &Descriptor<Operation>, matrices: [Matrices; 4]) -> Result<Self> {
        let (value, [a, b, c, d]) = (|attribute| operation.value(attribute), &matrices);
        let (compute, scale_type) =
            (Compute::of(value(Operation::COMPUTE_TYPE))?, Type::of(value(Operation::SCALE_TYPE))?);
        let first = Operand::from(a.first.clone()).with(Transpose::of(value(Operation::TRANSPOSE_A))?);
        let second = Operand::from(b.first.clone()).with(Transpose::of(value(Operation::TRANSPOSE_B))?);
        let ([m, k], [also_k, n]) = (first.shape(), second.shape());
        invalid_unless(
            k == also_k && [c, d].iter().all(|it| [it.first.rows(), it.first.columns()] == [m, n]),
        )?;
        invalid_unless(matrices.iter().all(|it| it.count == d.count || it.count == 1))?;
        check_types(compute, scale_type, matrices.each_ref().map(|it| it.first.ty))?;
        UNSUPPORTED_EVERYWHERE.unless(value(Operation::TRANSPOSE_C) == 0)?;
        if value(Operation::FILL_MODE) != 2
            || value(Operation::A_SCALE_MODE) | value(Operation::B_SCALE_MODE) != 0
        {
            return unsupported("products into one triangle, or with a scale for each block or row");
        }
        let (addend, result, structure) = (c.first.clone(), d.first.clone(), Structure::General);
        let product = Product {
            alpha: Scalar::ONE,
            a: first,
            b: second,
            beta: Scalar::ZERO,
            addend,
            result,
            structure,
        };
        Ok(Self {
            fused: with_epilogue(operation, product)?,
            epilogue: value(Operation::EPILOGUE),
            compute,
            scale_type,
            bias_stride: value(Operation::BIAS_STRIDE),
            auxiliary_stride: value(Operation::AUXILIARY_STRIDE),
            alpha_stride: value(Operation::ALPHA_STRIDE),
            matrices,
        })
    }

    pub fn set_factors(
        &mut self,
        call: &Call,
        pointer_mode: i64,
        alpha: Address,
        beta: Address,
    ) -> Result<()> {
        let (ty, fused) = (self.scale_type, &mut self.fused);
        let by_row = |address| Some(Tensor::vector(address, ty, fused.product.result.rows()));
        invalid_unless(alpha != 0 && (beta != 0 || pointer_mode == 3))?;
        let (one, zero) = (Scalar::ONE, Scalar::ZERO);
        (fused.product.alpha, fused.product.beta, fused.alphas, fused.betas) = match pointer_mode {
            0 => (call.host_scalar(alpha, ty)?, call.host_scalar(beta, ty)?, None, None),
            1 => (Scalar::At(alpha, ty), Scalar::At(beta, ty), None, None),
            2..=4 if ty.is_complex() => return Err(UNSUPPORTED_EVERYWHERE.into()),
            2 => (one, zero, by_row(alpha), by_row(beta)),
            3 => (one, zero, by_row(alpha), None),
            4 => (one, call.host_scalar(beta, ty)?, by_row(alpha), None),
            _ => return Err(Status::INVALID_VALUE.into()),
        };
        Ok(())
    }

    /// The pointers of the epilogue need not be set for a heuristic, but must be for the product.
    pub fn check_pointers(&self) -> Result<()> {
        let Fused { bias, auxiliary, bias_gradient, .. } = &self.fused;
        let mut tensors =
            bias.iter().chain(auxiliary).chain(bias_gradient.as_ref().map(|(_, tensor)| tensor));
        invalid_unless(tensors.all(|tensor| tensor.address != 0))
    }

    pub fn on_cpu(&self, memory: Memory) -> Outcome {
        let mut greatest: f64 = 0.0;
        for index in 0..self.matrices[3].count {
            let (mut fused, [a, b, c, d]) =
                (self.fused.clone(), self.matrices.each_ref().map(|it| it.member(memory, index)));
            let product = &mut fused.product;
            // C is not read if beta is zero, and may then be anything.
            product.addend = c.or_else(|fault| {
                if product.beta == Scalar::ZERO { Ok(product.addend.clone()) } else { Err(fault) }
            })?;
            (product.a.stored, product.b.stored, product.result) = (a?, b?, d?);
            let advance = |tensor: Option<&mut Tensor>, stride: i64| {
                tensor
                    .into_iter()
                    .for_each(|tensor| *tensor = tensor.advanced(stride.wrapping_mul(index as i64)))
            };
            advance(
                fused.bias.as_mut().or(fused.bias_gradient.as_mut().map(|(_, tensor)| tensor)),
                self.bias_stride,
            );
            advance(fused.alphas.as_mut(), self.alpha_stride);
            let bits = if fused.activation == Some(Activation::Relu) { 8 } else { 1 };
            advance(fused.auxiliary.as_mut(), self.auxiliary_stride / bits);
            fused.run(memory)?;
            if let Some(address) = fused.greatest {
                greatest = greatest.max(memory.scalar(Scalar::At(address, Type::F32))?.re);
                memory.set(address, Type::F32, greatest)?;
            }
        }
        Ok(())
    }
}

fn with_epilogue(operation: &Descriptor<Operation>, product: Product) -> Result<Fused> {
    use epilogue::*;
    let (value, result) = (|attribute| operation.value(attribute), &product.result);
    let (kind, m, n) = (value(Operation::EPILOGUE), result.rows(), result.columns());
    invalid_unless(ALL.contains(&kind))?;
    UNSUPPORTED_EVERYWHERE.unless(kind == NONE || !result.ty.is_complex() && result.ty != Type::I32)?;
    let has = |bits: i64| kind & bits != 0;
    let chosen_type =
        |attribute, usual| if value(attribute) == -1 { Ok(usual) } else { Type::of(value(attribute)) };

    let usual_bias = match (product.a.stored.ty, result.ty) {
        (Type::I8, _) => Type::F32,
        (Type::E4M3 | Type::E5M2, Type::F32) => Type::Bf16,
        _ => product.addend.ty,
    };
    let bias_type = chosen_type(Operation::BIAS_TYPE, usual_bias)?;
    let bias = |length| Tensor::vector(value(Operation::BIAS) as u64, bias_type, length);
    let sums = [
        (BIAS_GRADIENT, Summed::RowsOfResult, m),
        (SUMS_OF_A, Summed::RowsOfA, m),
        (SUMS_OF_B, Summed::ColumnsOfB, n),
    ];

    let activations = [(RELU | RELU_GRADIENT, Activation::Relu), (GELU | GELU_GRADIENT, Activation::Gelu)];
    let activation = activations.into_iter().find(|&(bits, _)| has(bits)).map(|(_, activation)| activation);
    let (address, leading) = (value(Operation::AUXILIARY) as u64, value(Operation::AUXILIARY_LEADING));
    invalid_unless(!has(AUXILIARY) || leading >= m as i64)?;
    let auxiliary = match activation {
        Some(Activation::Relu) => Tensor::matrix(address, Type::U8, m.div_ceil(8), n, leading / 8),
        _ => {
            Tensor::matrix(address, chosen_type(Operation::AUXILIARY_TYPE, product.addend.ty)?, m, n, leading)
        }
    };
    let scale = |attribute| match value(attribute) {
        0 => Scalar::ONE,
        address => Scalar::At(address as u64, Type::F32),
    };
    let (a, b, addend) = (scale(Operation::A_SCALE), scale(Operation::B_SCALE), scale(Operation::C_SCALE));
    Ok(Fused {
        alphas: None,
        betas: None,
        scales: Scales { a, b, addend, result: scale(Operation::D_SCALE) },
        bias: has(BIAS).then(|| bias(m)),
        activation,
        is_backward: has(RELU_GRADIENT | GELU_GRADIENT),
        auxiliary: has(AUXILIARY).then_some(auxiliary),
        bias_gradient: sums
            .into_iter()
            .find(|&(bit, ..)| has(bit))
            .map(|(_, summed, length)| (summed, bias(length))),
        greatest: Some(value(Operation::GREATEST) as u64).filter(|&address| address != 0),
        product,
    })
}
