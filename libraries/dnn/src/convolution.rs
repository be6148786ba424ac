//! Convolution through the older interface. Every algorithm is the same one, and needs no workspace.

use redden_embedded::neural::convolution::{Convolution, Pass};
use redden_embedded::neural::pointwise::Activation;
use redden_embedded::neural::{Blend, Window, broadcast, sizes};
use redden_library::prelude::*;

use crate::descriptors::{Desc, Geometry, blend, tell, tell_four};
use crate::miopen;

pub fn checked(pass: Pass, [input, filter, output]: [Tensor; 3], geometry: Geometry) -> Result<Convolution> {
    let convolution =
        Convolution { pass, input, filter, output, steps: geometry.steps, is_flipped: geometry.is_flipped };
    invalid_unless(
        convolution.is_consistent() && geometry.groups.is_none_or(|groups| groups == convolution.groups()),
    )?;
    Ok(convolution)
}

fn compute(memory: Memory, convolution: &Convolution) -> Outcome<Vec<f64>> {
    let [first, second] = convolution.roles().0;
    Ok(convolution.compute([&memory.reals(first)?, &memory.reals(second)?]))
}

pub fn submit(call: &Call, handle: &Session, convolution: Convolution, blend: Blend) -> Result<()> {
    let same = convolution.clone();
    let on_cpu = move |memory: Memory| blend.store(memory, same.roles().1, compute(memory, &same)?);
    call.submit_either(handle.stream(), move |queue| miopen::convolve(queue, &convolution, blend), on_cpu)
}

/// In the older interface, there is one group unless the program says otherwise.
fn described(
    pass: Pass,
    tensors: [(Desc<Tensor>, Address); 3],
    geometry: &Desc<Geometry>,
) -> Result<Convolution> {
    let ([input, filter, output], geometry) =
        (tensors.map(|(tensor, address)| tensor.at(address)), geometry.get()?);
    checked(pass, [input?, filter?, output?], Geometry { groups: geometry.groups.or(Some(1)), ..geometry })
}

fn run(call: &Call, handle: &Session, convolution: Convolution, alpha: Untyped, beta: Untyped) -> Result<()> {
    let blend = blend(convolution.roles().1, alpha, beta)?;
    submit(call, handle, convolution, blend)
}

fn output_sizes(geometry: Geometry, input: &Tensor, filter: &Tensor) -> Result<Vec<usize>> {
    let (input, filter, rank) = (sizes(input), sizes(filter), geometry.steps.len());
    invalid_unless(input.len() == rank + 2 && filter.len() == rank + 2)?;
    invalid_unless(input[rank] == filter[rank] * geometry.groups.unwrap_or(1))?;
    let places = Window { sizes: filter[..rank].to_vec(), steps: geometry.steps }
        .output(&input)
        .ok_or(Status::INVALID_VALUE)?;
    Ok([&places[..], &[filter[rank + 1], input[rank + 1]]].concat())
}

/// `cudnnConvolutionFwdAlgoPerf_t` and its like.
#[derive(Default)]
#[repr(C)]
struct Performance {
    algorithm: i32,
    status: i32,
    time: f32,
    memory: usize,
    determinism: i32,
    math: i32,
    reserved: [i32; 3],
}

fn offer(wanted: i64, count: Out<i32>, results: Out<Performance>) -> Result<()> {
    invalid_unless(wanted > 0)?;
    results
        .set(Performance { algorithm: 1, determinism: 1, ..Performance::default() })
        .and_then(|()| count.set(1))
}

rows! { pub CHOICES: Host, |call|
    ["cudnnGetConvolution2dForwardOutputDim"]
    (it: Desc<Geometry>, x: Desc<Tensor>, filter: Desc<Tensor>, n: Out<i32>, c: Out<i32>, h: Out<i32>, w: Out<i32>) {
        tell_four([n, c, h, w], &output_sizes(it.get()?, &x.get()?, &filter.get()?)?)
    }
    ["cudnnGetConvolutionNdForwardOutputDim"] (it: Desc<Geometry>, x: Desc<Tensor>, filter: Desc<Tensor>, Count(room): Count, sizes: Out<i32>) {
        tell(sizes, room, output_sizes(it.get()?, &x.get()?, &filter.get()?)?.into_iter().map(|size| size as i64))
    }
    /// Every algorithm is the same one, and needs no workspace.
    ["cudnnGetConvolutionForwardAlgorithm_v7", "cudnnGetConvolutionBackwardDataAlgorithm_v7",
     "cudnnGetConvolutionBackwardFilterAlgorithm_v7", "cudnnFindConvolutionForwardAlgorithm",
     "cudnnFindConvolutionBackwardDataAlgorithm", "cudnnFindConvolutionBackwardFilterAlgorithm"]
    (_: Arc<Session>, _: (), _: (), _: (), _: (), wanted: i64, count: Out<i32>, results: Out<Performance>) { offer(wanted, count, results) }
    ["cudnnFindConvolutionForwardAlgorithmEx", "cudnnFindConvolutionBackwardDataAlgorithmEx",
     "cudnnFindConvolutionBackwardFilterAlgorithmEx"]
    (_: Arc<Session>, _: (), _: (), _: (), _: (), _: (), _: (), _: (), wanted: i64, count: Out<i32>, results: Out<Performance>) {
        offer(wanted, count, results)
    }
    ["cudnnGetConvolutionForwardAlgorithmMaxCount", "cudnnGetConvolutionBackwardDataAlgorithmMaxCount",
     "cudnnGetConvolutionBackwardFilterAlgorithmMaxCount"]
    (_: Arc<Session>, count: Out<i32>) { count.set(1) }
    ["cudnnGetConvolutionForwardWorkspaceSize", "cudnnGetConvolutionBackwardDataWorkspaceSize",
     "cudnnGetConvolutionBackwardFilterWorkspaceSize"]
    (_: Arc<Session>, _: (), _: (), _: (), _: (), _: (), bytes: Out<usize>) { bytes.set(0) }
}

rows! { pub ROWS: Both, |call|
    ["cudnnConvolutionForward"]
    (handle: Arc<Session>, alpha: Untyped, of_x: Desc<Tensor>, x: Address, of_w: Desc<Tensor>, w: Address, it: Desc<Geometry>,
     _: (), _: (), _: (), beta: Untyped, of_y: Desc<Tensor>, y: Address) {
        run(call, &handle, described(Pass::Forward, [(of_x, x), (of_w, w), (of_y, y)], &it)?, alpha, beta)
    }
    ["cudnnConvolutionBackwardData"]
    (handle: Arc<Session>, alpha: Untyped, of_w: Desc<Tensor>, w: Address, of_y: Desc<Tensor>, dy: Address, it: Desc<Geometry>,
     _: (), _: (), _: (), beta: Untyped, of_x: Desc<Tensor>, dx: Address) {
        run(call, &handle, described(Pass::BackwardData, [(of_x, dx), (of_w, w), (of_y, dy)], &it)?, alpha, beta)
    }
    ["cudnnConvolutionBackwardFilter"]
    (handle: Arc<Session>, alpha: Untyped, of_x: Desc<Tensor>, x: Address, of_y: Desc<Tensor>, dy: Address, it: Desc<Geometry>,
     _: (), _: (), _: (), beta: Untyped, of_w: Desc<Tensor>, dw: Address) {
        run(call, &handle, described(Pass::BackwardFilter, [(of_x, x), (of_w, dw), (of_y, dy)], &it)?, alpha, beta)
    }
    /// It runs on the CPU.
    ["cudnnConvolutionBiasActivationForward"]
    (handle: Arc<Session>, alpha: Untyped, of_x: Desc<Tensor>, x: Address, of_w: Desc<Tensor>, w: Address, it: Desc<Geometry>,
     _: (), _: (), _: (), beta: Untyped, of_z: Desc<Tensor>, z: Address, of_bias: Desc<Tensor>, bias: Address,
     activation: Desc<Activation>, of_y: Desc<Tensor>, y: Address) {
        let convolution = described(Pass::Forward, [(of_x, x), (of_w, w), (of_y, y)], &it)?;
        let (y, z, bias, activation) = (convolution.output.clone(), of_z.at(z)?, of_bias.at(bias)?, activation.get()?);
        invalid_unless(sizes(&z) == sizes(&y) && crate::layers::repeats_into(&bias, &y))?;
        let Blend { alpha, beta } = blend(&y, alpha, beta)?;
        call.submit(&handle, move |memory| {
            let (places, bias) = (broadcast(&sizes(&bias), &sizes(&y)), memory.reals(&bias)?);
            let z = if beta == 0.0 { vec![0.0; y.count()] } else { memory.reals(&z)? };
            let sums = compute(memory, &convolution)?.into_iter().zip(z).zip(places);
            memory.store_reals(&y, &Vec::from_iter(sums.map(|((x, z), at)| activation.value(alpha * x + beta * z + bias[at]))))
        })
    }
}
