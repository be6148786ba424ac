//! A product on ROCm. hipBLASLt has kernels for few types on a Radeon, so hipBLAS does all that it can.

use redden_blas::{Gemm, HIPBLAS};
use redden_device::{Pattern, Rectangle, Rows};
use redden_embedded::dense::epilogue::{Fused, Scales};
use redden_embedded::dense::{Operand, Product, Transpose};
use redden_library::enums::{Compute, data_type_number};
use redden_library::prelude::*;
use redden_library::rocm::{Factor, Lane, Lifecycle, Package, Queue, Twin, out, pointer};

use crate::matmul::{Matmul, Matrices, epilogue};

static HIPBLASLT: Package = Package::new(
    "hipBLASLt",
    ["libhipblaslt.so.0", "libhipblaslt.so.1"],
    Lifecycle {
        create: "hipblasLtCreate",
        destroy: "hipblasLtDestroy",
        set_stream: "",
        set_pointer_mode: "",
    },
);

const WORKSPACE_BYTES: usize = 32 << 20;

/// hipBLASLt's numbers.
const LAYOUT_BATCH_COUNT: u64 = 0;
const LAYOUT_BATCH_STRIDE: u64 = 1;
const TRANSPOSE_A: u64 = 0;
const TRANSPOSE_B: u64 = 1;
const EPILOGUE: u64 = 2;
const BIAS: u64 = 3;
const BIAS_TYPE: u64 = 4;
const PREFERRED_WORKSPACE: u64 = 1;
const OPERATION_NONE: i64 = 111;
const OPERATION_TRANSPOSE: i64 = 112;
const COMPUTE_32F: u64 = 2;

/// `hipblasLtMatmulHeuristicResult_t`, which starts with its algorithm.
type Heuristic = [u64; 7];

fn possible_if(condition: bool) -> Result<()> {
    Status::NOT_SUPPORTED.unless(condition)
}

fn stride(matrices: &Matrices) -> Result<i64> {
    matrices.stride().ok_or(Status::NOT_SUPPORTED.into())
}

impl Matmul {
    pub fn on_rocm(&self, queue: Queue) -> Result<()> {
        let Fused { alphas, scales: Scales { a, b, addend, result }, greatest, .. } = &self.fused;
        possible_if(
            alphas.is_none() && greatest.is_none() && [*a, *b, *addend, *result] == [Scalar::ONE; 4],
        )?;
        match self.epilogue {
            epilogue::NONE | epilogue::BIAS => self.through_hipblas(queue),
            _ if self.fused.auxiliary.is_some() || self.fused.bias_gradient.is_some() => possible_if(false),
            _ => HIPBLASLT.on(queue, |lane| self.through_hipblaslt(lane)),
        }
    }

    fn through_hipblas(&self, queue: Queue) -> Result<()> {
        let ([a, b, c, d], product) = (&self.matrices, &self.fused.product);
        let (result, strides) = (&product.result, [stride(a)?, stride(b)?, stride(d)?]);
        // What could fail after D has changed is ruled out first, since the CPU would then start from the wrong C.
        let is_float = matches!(result.ty, Type::F16 | Type::Bf16 | Type::F32 | Type::F64);
        possible_if(self.fused.bias.as_ref().is_none_or(|bias| bias.ty == result.ty && is_float))?;
        if product.beta != Scalar::ZERO && (&product.addend, stride(c)?) != (result, strides[2]) {
            possible_if(product.addend.address != result.address)?;
            for index in 0..d.count as i64 {
                copy(
                    queue,
                    &result.advanced(index * strides[2]),
                    &product.addend.advanced(index * stride(c)?),
                )?;
            }
        }
        Gemm { product: product.clone(), compute: self.compute, count: d.count, strides }.on_rocm(queue)?;
        let Some(bias) = &self.fused.bias else { return Ok(()) };
        let failed = |_| Status::LAUNCH_FAILURE.because("hipBLAS could not add the bias").refusal();
        self.add_bias(queue, bias, strides[2]).map_err(failed)
    }

    /// As the product of the bias and a row of ones.
    fn add_bias(&self, queue: Queue, bias: &Tensor, result_stride: i64) -> Result<()> {
        let (result, context) = (&self.fused.product.result, queue.context);
        let (m, n, size) = (result.rows(), result.columns(), result.ty.bytes());
        let ones = HIPBLAS.on(queue, |lane| lane.scratch(n * size))?;
        let mut one = Vec::new();
        result.ty.encode(1.0.into(), &mut one);
        for (index, half) in one.chunks(2).enumerate() {
            let (rows, pattern) = (
                Rows { address: ones + 2 * index as u64, pitch: size },
                u16::from_le_bytes([half[0], half[1]]),
            );
            // SAFETY: the rows lie in the scratch memory.
            context.check(unsafe {
                context.device.fill(queue.id, rows, Pattern::Half(pattern), Rectangle { width: 2, height: n })
            })?;
        }
        let (column, row) =
            (Tensor::matrix(bias.address, bias.ty, m, 1, m as i64), Tensor::matrix(ones, bias.ty, 1, n, 1));
        let product = Product::new(Scalar::ONE, column, row, Scalar::ONE, result.clone());
        let compute = Compute(if result.ty == Type::F64 { Type::F64 } else { Type::F32 });
        Gemm {
            product,
            compute,
            count: self.matrices[3].count,
            strides: [self.bias_stride, 0, result_stride],
        }
        .on_rocm(queue)
    }

    fn through_hipblaslt(&self, lane: &mut Lane) -> Result<()> {
        let product = &self.fused.product;
        let [alpha, beta] = [product.alpha, product.beta].map(|scalar| Factor::new(scalar, Type::F32));
        possible_if(
            self.compute.0 == Type::F32
                && self.scale_type == Type::F32
                && self.bias_stride == 0
                && !alpha.is_on_device(),
        )?;
        let (operation, count) = (self.describe()?, self.matrices[3].count);
        let layouts =
            self.matrices.iter().map(|matrices| layout(matrices, count)).collect::<Result<Vec<_>>>()?;
        let [a, b, c, d] = std::array::from_fn(|index| layouts[index].raw);
        let (mut found, mut count): (Heuristic, i32) = ([0; 7], 0);
        // SAFETY: the arguments are those of hipblaslt.h, and what they point to outlives each call.
        unsafe {
            let preference = Twin::create(
                &HIPBLASLT,
                ["hipblasLtMatmulPreferenceCreate", "hipblasLtMatmulPreferenceDestroy"],
                &[],
            )?;
            set(
                "hipblasLtMatmulPreferenceSetAttribute",
                &preference,
                PREFERRED_WORKSPACE,
                WORKSPACE_BYTES as i64,
                8,
            )?;
            let words =
                [lane.handle, operation.raw, a, b, c, d, preference.raw, 1, out(&mut found), out(&mut count)];
            HIPBLASLT.call("hipblasLtMatmulAlgoGetHeuristic", &words)?;
            possible_if(count > 0)?;
            let addend = if product.beta == Scalar::ZERO {
                [product.result.address, d]
            } else {
                [product.addend.address, c]
            };
            let words = [
                &[
                    lane.handle,
                    operation.raw,
                    alpha.pointer(),
                    product.a.stored.address,
                    a,
                    product.b.stored.address,
                    b,
                ][..],
                &[beta.pointer(), addend[0], addend[1], product.result.address, d, pointer(&found)],
                &[lane.scratch(WORKSPACE_BYTES)?, WORKSPACE_BYTES as u64, lane.stream],
            ];
            HIPBLASLT.call("hipblasLtMatmul", &words.concat())
        }
    }

    fn describe(&self) -> Result<Twin> {
        let number = |operand: &Operand| {
            if operand.transpose == Transpose::No { OPERATION_NONE } else { OPERATION_TRANSPOSE }
        };
        let Product { a, b, .. } = &self.fused.product;
        // The two libraries number their epilogues alike.
        let mut attributes =
            vec![(TRANSPOSE_A, number(a), 4), (TRANSPOSE_B, number(b), 4), (EPILOGUE, self.epilogue, 4)];
        if let Some(bias) = &self.fused.bias {
            attributes
                .extend([(BIAS, bias.address as i64, 8), (BIAS_TYPE, data_type_number(bias.ty) as i64, 4)]);
        }
        let names = ["hipblasLtMatmulDescCreate", "hipblasLtMatmulDescDestroy"];
        // SAFETY: it takes a compute type and a data type.
        let operation =
            unsafe { Twin::create(&HIPBLASLT, names, &[COMPUTE_32F, data_type_number(Type::F32)])? };
        let mut attributes = attributes.into_iter();
        attributes.try_for_each(|(number, value, bytes)| {
            set("hipblasLtMatmulDescSetAttribute", &operation, number, value, bytes)
        })?;
        Ok(operation)
    }
}

fn set(function: &'static str, object: &Twin, attribute: u64, value: i64, bytes: u64) -> Result<()> {
    // SAFETY: each such function takes an object, an attribute, and a value with its size.
    unsafe { HIPBLASLT.call(function, &[object.raw, attribute, pointer(&value), bytes]) }
}

fn layout(matrices: &Matrices, count: usize) -> Result<Twin> {
    let first = &matrices.first;
    possible_if(first.axes[0].stride == 1 && first.axes[1].stride >= first.rows() as i64)?;
    let words = [
        data_type_number(first.ty),
        first.rows() as u64,
        first.columns() as u64,
        first.axes[1].stride as u64,
    ];
    // SAFETY: it takes a type, the rows, the columns and the leading dimension.
    let layout = unsafe {
        Twin::create(&HIPBLASLT, ["hipblasLtMatrixLayoutCreate", "hipblasLtMatrixLayoutDestroy"], &words)?
    };
    set("hipblasLtMatrixLayoutSetAttribute", &layout, LAYOUT_BATCH_COUNT, count as i64, 4)?;
    set("hipblasLtMatrixLayoutSetAttribute", &layout, LAYOUT_BATCH_STRIDE, stride(matrices)?, 8)
        .map(|()| layout)
}

/// Both are stored by columns, or both by rows.
fn copy(Queue { context, id }: Queue, to: &Tensor, from: &Tensor) -> Result<()> {
    let inner = (0..2)
        .find(|&axis| to.axes[axis].stride == 1 && from.axes[axis].stride == 1)
        .ok_or(Status::NOT_SUPPORTED)?;
    let size = Rectangle { width: to.axes[inner].size * to.ty.bytes(), height: to.axes[1 - inner].size };
    let rows = |tensor: &Tensor| Rows {
        address: tensor.address,
        pitch: size.width.max(tensor.axes[1 - inner].stride as usize * to.ty.bytes()),
    };
    let is_whole = |tensor| {
        redden_runtime::library::is_one_allocation(
            rows(tensor).address,
            rows(tensor).pitch * (size.height - 1) + size.width,
        )
    };
    possible_if(to.ty == from.ty && to.count() > 0 && is_whole(to) && is_whole(from))?;
    // SAFETY: both ranges have just been checked.
    context.check(unsafe { context.device.copy(id, rows(to), rows(from), size) })
}
