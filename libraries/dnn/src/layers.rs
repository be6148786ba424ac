//! The layers that run only on the CPU.

use redden_embedded::neural::ctc::{self, Labels};
use redden_embedded::neural::pointwise::{Activation, Softmax, sum_into};
use redden_embedded::neural::pooling::Pooling;
use redden_embedded::neural::{Blend, broadcast, sampler, sizes};
use redden_library::prelude::*;

use crate::descriptors::{CtcSettings, Desc, Transformer, blend, pooled};

pub fn repeats_into(small: &Tensor, large: &Tensor) -> bool {
    small.axes.len() == large.axes.len()
        && small.axes.iter().zip(&large.axes).all(|(a, b)| a.size == 1 || a.size == b.size)
}

fn alike<const N: usize>(tensors: [(Desc<Tensor>, Address); N]) -> Result<Vec<Tensor>> {
    let tensors =
        tensors.into_iter().map(|(tensor, address)| tensor.at(address)).collect::<Result<Vec<_>>>()?;
    invalid_unless(tensors.iter().all(|tensor| sizes(tensor) == sizes(&tensors[0]))).map(|()| tensors)
}

/// `algorithm` is two for the logarithm, and `mode` is one if each place has a softmax of its own.
fn softmax(algorithm: i64, mode: i64, x: &Tensor) -> Result<Softmax> {
    let (mut groups, rank) = (sizes(x), x.axes.len());
    invalid_unless((0..=2).contains(&algorithm) && matches!(mode, 0 | 1) && rank >= 2)?;
    groups[if mode == 1 { rank - 2 } else { 0 }..rank - 1].fill(1);
    Ok(Softmax { groups, is_logarithmic: algorithm == 2 })
}

impl Transformer {
    fn grid(&self, address: Address) -> Tensor {
        Tensor::vector(address, self.ty, 2 * self.size[0] * self.size[1] * self.images)
    }

    fn maps(&self, address: Address) -> Tensor {
        Tensor::vector(address, self.ty, 6 * self.images)
    }

    fn check(&self, x: &Tensor, y: &Tensor) -> Result<()> {
        let (x, y) = (sizes(x), sizes(y));
        invalid_unless(x.len() == 4 && y == [self.size[0], self.size[1], x[2], x[3]] && x[3] == self.images)
    }
}

fn ctc_loss(
    call: &Call,
    handle: &Session,
    settings: CtcSettings,
    (activations, costs, gradients): (Tensor, Address, Option<Tensor>),
    labels: impl Fn(Memory) -> Outcome<Labels> + Send + Sync + 'static,
) -> Result<()> {
    if !settings.takes_softmax {
        return unsupported("this loss without its softmax");
    }
    invalid_unless(gradients.iter().all(|gradients| sizes(gradients) == sizes(&activations)))?;
    let costs = Tensor::vector(costs, activations.ty, sequences(&activations)?);
    call.submit(handle, move |memory| {
        ctc::loss(memory, &activations, &labels(memory)?, &costs, gradients.as_ref())
    })
}

fn sequences(activations: &Tensor) -> Result<usize> {
    invalid_unless(activations.axes.len() == 3).map(|()| activations.axes[1].size)
}

fn optional(tensor: Option<Desc<Tensor>>, address: Address) -> Result<Option<Tensor>> {
    tensor.filter(|_| address != 0).map(|tensor| tensor.at(address)).transpose()
}

rows! { pub ROWS: Plain, |call|
    ["cudnnAddTensor", "cudnnTransformTensor"]
    (handle: Arc<Session>, alpha: Untyped, of_x: Desc<Tensor>, x: Address, beta: Untyped, of_y: Desc<Tensor>, y: Address) {
        let (x, y) = (of_x.at(x)?, of_y.at(y)?);
        let blend = invalid_unless(repeats_into(&x, &y)).and_then(|()| blend(&y, alpha, beta))?;
        call.submit(&handle, move |memory| {
            let numbers = memory.reals(&x)?;
            blend.store(memory, &y, broadcast(&sizes(&x), &sizes(&y)).into_iter().map(|at| numbers[at]).collect())
        })
    }
    ["cudnnConvolutionBackwardBias"]
    (handle: Arc<Session>, alpha: Untyped, of_dy: Desc<Tensor>, dy: Address, beta: Untyped, of_bias: Desc<Tensor>, bias: Address) {
        let (dy, bias) = (of_dy.at(dy)?, of_bias.at(bias)?);
        let blend = invalid_unless(repeats_into(&bias, &dy)).and_then(|()| blend(&bias, alpha, beta))?;
        call.submit(&handle, move |memory| sum_into(memory, &dy, &bias, blend))
    }
    ["cudnnActivationForward"]
    (handle: Arc<Session>, it: Desc<Activation>, alpha: Untyped, of_x: Desc<Tensor>, x: Address, beta: Untyped, of_y: Desc<Tensor>, y: Address) {
        let (it, tensors) = (it.get()?, alike([(of_x, x), (of_y, y)])?);
        let blend = blend(&tensors[1], alpha, beta)?;
        call.submit(&handle, move |memory| blend.store(memory, &tensors[1], memory.reals(&tensors[0])?.into_iter().map(|x| it.value(x)).collect()))
    }
    ["cudnnActivationBackward"]
    (handle: Arc<Session>, it: Desc<Activation>, alpha: Untyped, of_y: Desc<Tensor>, y: Address, of_dy: Desc<Tensor>, dy: Address,
     of_x: Desc<Tensor>, x: Address, beta: Untyped, of_dx: Desc<Tensor>, dx: Address) {
        let (it, tensors) = (it.get()?, alike([(of_x, x), (of_y, y), (of_dy, dy), (of_dx, dx)])?);
        let blend = blend(&tensors[3], alpha, beta)?;
        call.submit(&handle, move |memory| {
            let (x, y, dy) = (memory.reals(&tensors[0])?, memory.reals(&tensors[1])?, memory.reals(&tensors[2])?);
            blend.store(memory, &tensors[3], (0..x.len()).map(|at| it.slope(x[at], y[at]) * dy[at]).collect())
        })
    }
    ["cudnnSoftmaxForward"]
    (handle: Arc<Session>, algorithm: i64, mode: i64, alpha: Untyped, of_x: Desc<Tensor>, x: Address, beta: Untyped,
     of_y: Desc<Tensor>, y: Address) {
        let tensors = alike([(of_x, x), (of_y, y)])?;
        let (it, blend) = (softmax(algorithm, mode, &tensors[0])?, blend(&tensors[1], alpha, beta)?);
        call.submit(&handle, move |memory| it.forward(memory, &tensors[0], &tensors[1], blend))
    }
    ["cudnnSoftmaxBackward"]
    (handle: Arc<Session>, algorithm: i64, mode: i64, alpha: Untyped, of_y: Desc<Tensor>, y: Address, of_dy: Desc<Tensor>,
     dy: Address, beta: Untyped, of_dx: Desc<Tensor>, dx: Address) {
        let tensors = alike([(of_y, y), (of_dy, dy), (of_dx, dx)])?;
        let (it, blend) = (softmax(algorithm, mode, &tensors[0])?, blend(&tensors[2], alpha, beta)?);
        call.submit(&handle, move |memory| it.backward(memory, &tensors[0], &tensors[1], &tensors[2], blend))
    }
    ["cudnnPoolingForward"]
    (handle: Arc<Session>, it: Desc<Pooling>, alpha: Untyped, of_x: Desc<Tensor>, x: Address, beta: Untyped, of_y: Desc<Tensor>, y: Address) {
        let (it, x, y) = (it.get()?, of_x.at(x)?, of_y.at(y)?);
        let blend = invalid_unless(pooled(&it, &x)? == sizes(&y)).and_then(|()| blend(&y, alpha, beta))?;
        call.submit(&handle, move |memory| it.forward(memory, &x, &y, blend))
    }
    ["cudnnPoolingBackward"]
    (handle: Arc<Session>, it: Desc<Pooling>, alpha: Untyped, _: (), _: (), of_dy: Desc<Tensor>, dy: Address, of_x: Option<Desc<Tensor>>,
     x: Address, beta: Untyped, of_dx: Desc<Tensor>, dx: Address) {
        let (it, dy, dx) = (it.get()?, of_dy.at(dy)?, of_dx.at(dx)?);
        let x = optional(of_x, x)?.unwrap_or(dx.at(0));
        let blend = invalid_unless(pooled(&it, &dx)? == sizes(&dy) && sizes(&x) == sizes(&dx)).and_then(|()| blend(&dx, alpha, beta))?;
        call.submit(&handle, move |memory| it.backward(memory, &x, &dy, &dx, blend))
    }

    ["cudnnSpatialTfGridGeneratorForward"] (handle: Arc<Session>, it: Desc<Transformer>, maps: Address, grid: Address) {
        let it = it.get()?;
        call.submit(&handle, move |memory| sampler::grid(memory, it.size, &it.maps(maps), &it.grid(grid)))
    }
    ["cudnnSpatialTfGridGeneratorBackward"] (handle: Arc<Session>, it: Desc<Transformer>, grid: Address, maps: Address) {
        let it = it.get()?;
        call.submit(&handle, move |memory| sampler::grid_gradient(memory, it.size, &it.grid(grid), &it.maps(maps)))
    }
    ["cudnnSpatialTfSamplerForward"]
    (handle: Arc<Session>, it: Desc<Transformer>, alpha: Untyped, of_x: Desc<Tensor>, x: Address, grid: Address, beta: Untyped,
     of_y: Desc<Tensor>, y: Address) {
        let (it, x, y) = (it.get()?, of_x.at(x)?, of_y.at(y)?);
        let blend = it.check(&x, &y).and_then(|()| blend(&y, alpha, beta))?;
        call.submit(&handle, move |memory| sampler::sample(memory, &x, &it.grid(grid), &y, blend))
    }
    ["cudnnSpatialTfSamplerBackward"]
    (handle: Arc<Session>, it: Desc<Transformer>, alpha: Untyped, of_x: Desc<Tensor>, x: Address, beta: Untyped, of_dx: Desc<Tensor>,
     dx: Address, grid_alpha: Untyped, of_dy: Desc<Tensor>, dy: Address, grid: Address, grid_beta: Untyped, d_grid: Address) {
        let (it, images, dy) = (it.get()?, alike([(of_x, x), (of_dx, dx)])?, of_dy.at(dy)?);
        it.check(&images[0], &dy)?;
        let blends: [Blend; 2] = [blend(&dy, alpha, beta)?, blend(&dy, grid_alpha, grid_beta)?];
        call.submit(&handle, move |memory| {
            let results = [(&images[1], blends[0]), (&it.grid(d_grid), blends[1])];
            sampler::sample_gradients(memory, [&images[0], &it.grid(grid), &dy], results)
        })
    }

    ["cudnnCTCLoss"]
    (handle: Arc<Session>, of_x: Desc<Tensor>, x: Address, classes: In<i32>, lengths: In<i32>, input_lengths: In<i32>, costs: Address,
     of_gradients: Option<Desc<Tensor>>, gradients: Address, _: (), it: Desc<CtcSettings>) {
        let x = of_x.at(x)?;
        let read = |list: In<i32>, count| -> Result<Vec<i64>> { Ok(list.all(count)?.into_iter().map(i64::from).collect()) };
        let (lengths, input_lengths) = (read(lengths, sequences(&x)?)?, read(input_lengths, sequences(&x)?)?);
        invalid_unless(lengths.iter().all(|&length| length >= 0))?;
        let labels = Labels { classes: read(classes, lengths.iter().sum::<i64>() as usize)?, lengths, input_lengths };
        ctc_loss(call, &handle, it.get()?, (x, costs, optional(of_gradients, gradients)?), move |_| Ok(labels.clone()))
    }
    ["cudnnCTCLoss_v8"]
    (handle: Arc<Session>, _: (), it: Desc<CtcSettings>, of_x: Desc<Tensor>, x: Address, classes: Address, lengths: Address,
     input_lengths: Address, costs: Address, of_gradients: Option<Desc<Tensor>>, gradients: Address) {
        let x = of_x.at(x)?;
        let count = sequences(&x)?;
        ctc_loss(call, &handle, it.get()?, (x, costs, optional(of_gradients, gradients)?), move |memory| {
            let read = |address, count| memory.integers(&Tensor::vector(address, Type::I32, count));
            let (lengths, input_lengths) = (read(lengths, count)?, read(input_lengths, count)?);
            Ok(Labels { classes: read(classes, lengths.iter().sum::<i64>() as usize)?, lengths, input_lengths })
        })
    }
}
