//! Batch normalisation.

use redden_embedded::neural::normalisation::{Normalisation, Statistics};
use redden_embedded::neural::{Blend, sizes};
use redden_library::prelude::*;

use crate::descriptors::{Desc, blend, packed};
use crate::miopen::Normalising;

/// `cudnnBatchNormMode_t`
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    PerActivation,
    Spatial,
}

/// The plain `cudnnBatchNormOps_t`, with no activation.
struct Plain;

enumerations! {
    Mode { 0 => Self::PerActivation, 1 | 2 => Self::Spatial }
    Plain { 0 => Self, 1 | 2 => return unsupported("batch normalisation that is fused with an activation") }
}

/// In cuDNN's order.
fn statistics_sizes(mode: Mode, x: &Tensor) -> Vec<i64> {
    let kept = |axis: usize| axis == 1 || axis > 1 && mode == Mode::PerActivation;
    sizes(x)
        .into_iter()
        .rev()
        .enumerate()
        .map(|(axis, size)| if kept(axis) { size as i64 } else { 1 })
        .collect()
}

fn described(
    mode: Mode,
    x: Tensor,
    others: &[&Tensor],
    scale: Tensor,
    epsilon: f64,
) -> Result<Normalisation> {
    invalid_unless(epsilon >= 0.0 && others.iter().all(|other| sizes(other) == sizes(&x)))?;
    invalid_unless(sizes(&scale).into_iter().rev().map(|size| size as i64).eq(statistics_sizes(mode, &x)))?;
    Ok(Normalisation { x, scale, epsilon })
}

/// Both or neither.
fn optional(pair: Statistics) -> Result<Option<Statistics>> {
    invalid_unless((pair[0] == 0) == (pair[1] == 0)).map(|()| (pair[0] != 0).then_some(pair))
}

fn submit(
    call: &Call,
    handle: &Session,
    on_rocm: Normalising,
    on_cpu: impl Fn(Memory) -> Outcome + Send + Sync + 'static,
) -> Result<()> {
    call.submit_either(handle.stream(), move |queue| on_rocm.run(queue), on_cpu)
}

fn for_rocm(
    function: &'static str,
    it: &Normalisation,
    blends: &[Blend],
    others: &[&Tensor],
    addresses: &[Address],
    doubles: &[f64],
) -> Normalising {
    Normalising {
        function,
        blends: blends.to_vec(),
        tensors: [&it.x].iter().chain(others).map(|&tensor| tensor.clone()).collect(),
        statistics: it.scale.clone(),
        addresses: [&[it.scale.address], addresses].concat(),
        doubles: doubles.to_vec(),
    }
}

fn train(
    call: &Call,
    handle: &Session,
    it: Normalisation,
    (y, blend): (Tensor, Blend),
    bias: Address,
    share: f64,
    kept: [Statistics; 2],
) -> Result<()> {
    let (running, saved) = (optional(kept[0])?.map(|running| (running, share)), optional(kept[1])?);
    let addresses = [&[bias], kept.as_flattened()].concat();
    let on_rocm = for_rocm(
        "miopenBatchNormalizationForwardTraining",
        &it,
        &[blend],
        &[&y],
        &addresses,
        &[share, it.epsilon],
    );
    submit(call, handle, on_rocm, move |memory| it.train(memory, bias, running, saved, (&y, blend)))
}

fn backward(
    call: &Call,
    handle: &Session,
    it: Normalisation,
    [dy, dx]: [Tensor; 2],
    factors: [Untyped; 4],
    results: [Address; 2],
    saved: Statistics,
) -> Result<()> {
    let blends = [blend(&dx, factors[0], factors[1])?, blend(&dx, factors[2], factors[3])?];
    let on_rocm = for_rocm(
        "miopenBatchNormalizationBackward",
        &it,
        &blends,
        &[&dy, &dx],
        &[results, saved].concat(),
        &[it.epsilon],
    );
    let saved = optional(saved)?;
    submit(call, handle, on_rocm, move |memory| {
        it.backward(memory, &dy, saved, (&dx, blends[0]), (results, blends[1]))
    })
}

rows! { pub SIZES: Host, |call|
    ["cudnnDeriveBNTensorDescriptor"] (derived: Desc<Tensor>, x: Desc<Tensor>, mode: Mode) {
        let x = x.get()?;
        derived.set(packed(if x.ty == Type::F64 { Type::F64 } else { Type::F32 }, 0, &statistics_sizes(mode, &x))?)
    }
    ["cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize"]
    (_: Arc<Session>, _: Mode, _: Plain, _: (), _: (), _: (), _: (), _: (), bytes: Out<usize>) { bytes.set(0) }
    ["cudnnGetBatchNormalizationBackwardExWorkspaceSize"]
    (_: Arc<Session>, _: Mode, _: Plain, _: (), _: (), _: (), _: (), _: (), _: (), _: (), bytes: Out<usize>) { bytes.set(0) }
    ["cudnnGetBatchNormalizationTrainingExReserveSpaceSize"] (_: Arc<Session>, _: Mode, _: Plain, _: (), _: (), bytes: Out<usize>) {
        bytes.set(0)
    }
}

rows! { pub ROWS: Both, |call|
    ["cudnnBatchNormalizationForwardInference"]
    (handle: Arc<Session>, mode: Mode, alpha: Untyped, beta: Untyped, of_x: Desc<Tensor>, x: Address, of_y: Desc<Tensor>, y: Address,
     of_scale: Desc<Tensor>, scale: Address, bias: Address, mean: Address, variance: Address, epsilon: f64) {
        let y = of_y.at(y)?;
        let (it, blend) = (described(mode, of_x.at(x)?, &[&y], of_scale.at(scale)?, epsilon)?, blend(&y, alpha, beta)?);
        let on_rocm = for_rocm("miopenBatchNormalizationForwardInference", &it, &[blend], &[&y], &[bias, mean, variance], &[epsilon]);
        submit(call, &handle, on_rocm, move |memory| it.infer(memory, bias, [mean, variance], &y, blend))
    }
    ["cudnnBatchNormalizationForwardTraining"]
    (handle: Arc<Session>, mode: Mode, alpha: Untyped, beta: Untyped, of_x: Desc<Tensor>, x: Address, of_y: Desc<Tensor>, y: Address,
     of_scale: Desc<Tensor>, scale: Address, bias: Address, share: f64, mean: Address, variance: Address, epsilon: f64,
     saved_mean: Address, saved_inverse: Address) {
        let y = of_y.at(y)?;
        let (it, blend) = (described(mode, of_x.at(x)?, &[&y], of_scale.at(scale)?, epsilon)?, blend(&y, alpha, beta)?);
        train(call, &handle, it, (y, blend), bias, share, [[mean, variance], [saved_mean, saved_inverse]])
    }
    ["cudnnBatchNormalizationForwardTrainingEx"]
    (handle: Arc<Session>, mode: Mode, _: Plain, alpha: Untyped, beta: Untyped, of_x: Desc<Tensor>, x: Address, _: (), _: (),
     of_y: Desc<Tensor>, y: Address, of_scale: Desc<Tensor>, scale: Address, bias: Address, share: f64, mean: Address,
     variance: Address, epsilon: f64, saved_mean: Address, saved_inverse: Address) {
        let y = of_y.at(y)?;
        let (it, blend) = (described(mode, of_x.at(x)?, &[&y], of_scale.at(scale)?, epsilon)?, blend(&y, alpha, beta)?);
        train(call, &handle, it, (y, blend), bias, share, [[mean, variance], [saved_mean, saved_inverse]])
    }
    ["cudnnBatchNormalizationBackward"]
    (handle: Arc<Session>, mode: Mode, alpha: Untyped, beta: Untyped, parameters_alpha: Untyped, parameters_beta: Untyped,
     of_x: Desc<Tensor>, x: Address, of_dy: Desc<Tensor>, dy: Address, of_dx: Desc<Tensor>, dx: Address, of_scale: Desc<Tensor>,
     scale: Address, d_scale: Address, d_bias: Address, epsilon: f64, mean: Address, inverse: Address) {
        let (dy, dx, factors) = (of_dy.at(dy)?, of_dx.at(dx)?, [alpha, beta, parameters_alpha, parameters_beta]);
        let it = described(mode, of_x.at(x)?, &[&dy, &dx], of_scale.at(scale)?, epsilon)?;
        backward(call, &handle, it, [dy, dx], factors, [d_scale, d_bias], [mean, inverse])
    }
    ["cudnnBatchNormalizationBackwardEx"]
    (handle: Arc<Session>, mode: Mode, _: Plain, alpha: Untyped, beta: Untyped, parameters_alpha: Untyped, parameters_beta: Untyped,
     of_x: Desc<Tensor>, x: Address, _: (), _: (), of_dy: Desc<Tensor>, dy: Address, _: (), _: (), of_dx: Desc<Tensor>, dx: Address,
     of_scale: Desc<Tensor>, scale: Address, _: (), d_scale: Address, d_bias: Address, epsilon: f64, mean: Address, inverse: Address) {
        let (dy, dx, factors) = (of_dy.at(dy)?, of_dx.at(dx)?, [alpha, beta, parameters_alpha, parameters_beta]);
        let it = described(mode, of_x.at(x)?, &[&dy, &dx], of_scale.at(scale)?, epsilon)?;
        backward(call, &handle, it, [dy, dx], factors, [d_scale, d_bias], [mean, inverse])
    }
}
