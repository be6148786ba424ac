//! A matrix product with what cuBLASLt fuses to it: scales, a bias, an activation or its gradient.

use faer::Mat;

use super::Product;
use crate::{Memory, Outcome, Scalar, Tensor, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    Relu,
    /// In its approximation by tanh.
    Gelu,
}

/// What a bias's gradient is the sum of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Summed {
    RowsOfResult,
    RowsOfA,
    ColumnsOfB,
}

#[derive(Clone, Debug)]
pub struct Fused {
    pub product: Product,
    /// A factor for each row, in place of the product's alpha and beta.
    pub alphas: Option<Tensor>,
    pub betas: Option<Tensor>,
    pub scales: Scales,
    pub bias: Option<Tensor>,
    pub activation: Option<Activation>,
    /// The result is multiplied by the activation's derivative at what `auxiliary` holds.
    pub is_backward: bool,
    /// The activation's input. For ReLU it is only the signs, eight rows to a byte.
    pub auxiliary: Option<Tensor>,
    pub bias_gradient: Option<(Summed, Tensor)>,
    /// Where the greatest magnitude of the result goes, before that is scaled.
    pub greatest: Option<u64>,
}

/// For formats of eight bits.
#[derive(Clone, Copy, Debug)]
pub struct Scales {
    pub a: Scalar,
    pub b: Scalar,
    pub addend: Scalar,
    pub result: Scalar,
}

/// Its value and its derivative.
fn gelu(x: f64) -> (f64, f64) {
    const CUBIC: f64 = 0.044715;
    let root = std::f64::consts::FRAC_2_PI.sqrt();
    let tanh = (root * (x + CUBIC * x * x * x)).tanh();
    let slope = root * (1.0 + 3.0 * CUBIC * x * x) * (1.0 - tanh * tanh);
    (0.5 * x * (1.0 + tanh), 0.5 * (1.0 + tanh + x * slope))
}

fn mapped(matrix: &Mat<f64>, change: impl Fn(usize, usize, f64) -> f64) -> Mat<f64> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| change(i, j, matrix[(i, j)]))
}

impl Fused {
    pub fn run(&self, memory: Memory) -> Outcome {
        // Complex products have no epilogue.
        if self.product.result.ty.is_complex() || self.product.result.count() == 0 {
            return self.product.run(memory);
        }
        let mut result = self.scaled_product(memory)?;
        if let Some(bias) = &self.bias {
            let bias = memory.reals(bias)?;
            result = mapped(&result, |i, _, x| x + bias[i]);
        }
        if let Some(activation) = self.activation {
            result = match &self.auxiliary {
                Some(input) if self.is_backward => backward(activation, &result, &memory.matrix(input)?),
                _ => self.forward(memory, activation, &result)?,
            };
        }
        self.store_bias_gradient(memory, &result)?;
        if let Some(address) = self.greatest {
            memory.set(address, Type::F32, result.norm_max())?;
        }
        let scale = memory.scalar(self.scales.result)?.re;
        memory.store_matrix(&self.product.result, mapped(&result, |_, _, x| x * scale).as_ref())
    }

    fn scaled_product(&self, memory: Memory) -> Outcome<Mat<f64>> {
        let (Self { product, scales, .. }, rows) = (self, self.product.result.rows());
        let real = |scalar| memory.scalar(scalar).map(|number| number.re);
        let by_row = |vector: &Option<Tensor>, scalar, scale: f64| -> Outcome<Vec<f64>> {
            let factors = match vector {
                Some(vector) => memory.reals(vector)?,
                None => vec![real(scalar)?; rows],
            };
            Ok(factors.into_iter().map(|factor| factor * scale).collect())
        };
        let alphas = by_row(&self.alphas, product.alpha, real(scales.a)? * real(scales.b)?)?;
        let betas = by_row(&self.betas, product.beta, real(scales.addend)?)?;
        let is_used = |factors: &[f64]| factors.iter().any(|&factor| factor != 0.0);
        let alpha = if is_used(&alphas) { Scalar::ONE } else { Scalar::ZERO };
        let plain = Product { alpha, beta: Scalar::ZERO, ..product.clone() }.compute::<f64>(memory)?;
        let addend = is_used(&betas).then(|| memory.matrix::<f64>(&product.addend)).transpose()?;
        Ok(mapped(&plain, |i, j, x| x * alphas[i] + addend.as_ref().map_or(0.0, |c| betas[i] * c[(i, j)])))
    }

    fn forward(&self, memory: Memory, activation: Activation, input: &Mat<f64>) -> Outcome<Mat<f64>> {
        if let Some(kept) = &self.auxiliary {
            let signs = |byte: usize, j| {
                let rows = (8 * byte..input.nrows()).take(8);
                f64::from(rows.map(|i| u8::from(input[(i, j)] >= 0.0) << (i % 8)).sum::<u8>())
            };
            match activation {
                Activation::Relu => {
                    memory.store_matrix(kept, Mat::from_fn(kept.rows(), kept.columns(), signs).as_ref())?
                }
                Activation::Gelu => memory.store_matrix(kept, input.as_ref())?,
            }
        }
        Ok(mapped(input, |_, _, x| if activation == Activation::Relu { x.max(0.0) } else { gelu(x).0 }))
    }

    fn store_bias_gradient(&self, memory: Memory, result: &Mat<f64>) -> Outcome {
        let Some((summed, gradient)) = &self.bias_gradient else { return Ok(()) };
        let terms = match summed {
            Summed::RowsOfResult => result.clone(),
            Summed::RowsOfA => self.product.a.load(memory)?,
            Summed::ColumnsOfB => self.product.b.load::<f64>(memory)?.transpose().cloned(),
        };
        memory.store_reals(gradient, &Vec::from_iter(terms.row_iter().map(|row| row.iter().sum())))
    }
}

fn backward(activation: Activation, gradient: &Mat<f64>, kept: &Mat<f64>) -> Mat<f64> {
    mapped(gradient, |i, j, x| match activation {
        Activation::Relu if kept[(i / 8, j)] as u8 >> (i % 8) & 1 == 0 => 0.0,
        Activation::Relu => x,
        Activation::Gelu => x * gelu(kept[(i, j)]).1,
    })
}
