//! Convolution and batch normalisation on MIOpen. What it cannot take answers "not supported", and runs on the CPU.

use std::collections::BTreeMap;

use redden_embedded::neural::convolution::{Convolution, Pass};
use redden_embedded::neural::{Blend, Step, sizes};
use redden_library::prelude::*;
use redden_library::rocm::{Factor, Lifecycle, Package, Queue, Twin, out, pointer};

use crate::descriptors::packed;

static MIOPEN: Package = Package::new(
    "MIOpen",
    ["libMIOpen.so.1", "libMIOpen.so.1"],
    Lifecycle {
        create: "miopenCreate",
        destroy: "miopenDestroy",
        set_stream: "miopenSetStream",
        set_pointer_mode: "",
    },
);

/// `miopenConvSolution_t`
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Solution {
    time: f32,
    workspace_bytes: usize,
    id: u64,
    algorithm: i32,
}

fn possible_if(condition: bool) -> Result<()> {
    Status::NOT_SUPPORTED.unless(condition)
}

fn integers(numbers: impl DoubleEndedIterator<Item = i64>) -> Result<Vec<i32>> {
    numbers.rev().map(|number| i32::try_from(number).or(Err(Status::NOT_SUPPORTED.into()))).collect()
}

/// MIOpen takes tensors that are all packed in one of `formats`. It looks at the strides of axes of size one too.
fn describe(tensors: &[&Tensor], formats: &[i64]) -> Result<Vec<Twin>> {
    let as_packed = |tensor: &Tensor, format| {
        let ideal = packed(
            tensor.ty,
            format,
            &Vec::from_iter(sizes(tensor).into_iter().rev().map(|size| size as i64)),
        )
        .ok()?;
        tensor.axes.iter().zip(&ideal.axes).all(|(own, ideal)| own.size == 1 || own == ideal).then_some(ideal)
    };
    let all = formats.iter().find_map(|&format| {
        tensors.iter().map(|tensor| as_packed(tensor, format)).collect::<Option<Vec<_>>>()
    });
    let twin = |tensor: Tensor| {
        let ty = match tensor.ty {
            Type::F16 => 0,
            Type::F32 => 1,
            Type::Bf16 => 5,
            _ => return Err(Status::NOT_SUPPORTED.into()),
        };
        let sizes = integers(tensor.axes.iter().map(|axis| axis.size as i64))?;
        let strides = integers(tensor.axes.iter().map(|axis| axis.stride))?;
        // SAFETY: the arguments are those of miopen.h.
        unsafe {
            let twin = Twin::create(
                &MIOPEN,
                ["miopenCreateTensorDescriptor", "miopenDestroyTensorDescriptor"],
                &[],
            )?;
            MIOPEN.call(
                "miopenSetTensorDescriptor",
                &[twin.raw, ty, sizes.len() as u64, pointer(&*sizes), pointer(&*strides)],
            )?;
            Ok(twin)
        }
    };
    all.ok_or(Status::NOT_SUPPORTED)?.into_iter().map(twin).collect()
}

fn describe_geometry(convolution: &Convolution) -> Result<Twin> {
    let steps = &convolution.steps;
    possible_if(
        !convolution.is_flipped
            && matches!(steps.len(), 2 | 3)
            && steps.iter().all(|it| it.padding_before == it.padding_after),
    )?;
    let list = |part: fn(&Step) -> usize| integers(steps.iter().map(|step| part(step) as i64));
    let (padding, strides, dilations) =
        (list(|it| it.padding_before)?, list(|it| it.stride)?, list(|it| it.dilation)?);
    // SAFETY: the arguments are those of miopen.h. Its mode zero is a cross-correlation.
    unsafe {
        let twin = Twin::create(
            &MIOPEN,
            ["miopenCreateConvolutionDescriptor", "miopenDestroyConvolutionDescriptor"],
            &[],
        )?;
        let words =
            [twin.raw, steps.len() as u64, pointer(&*padding), pointer(&*strides), pointer(&*dilations), 0];
        MIOPEN.call("miopenInitConvolutionNdDescriptor", &words)?;
        MIOPEN.call("miopenSetConvolutionGroupCount", &[twin.raw, convolution.groups() as u64]).map(|()| twin)
    }
}

pub fn convolve(queue: Queue, convolution: &Convolution, blend: Blend) -> Result<()> {
    /// By the device and the shapes.
    static CHOSEN: Mutex<BTreeMap<String, Solution>> = Mutex::new(BTreeMap::new());

    let Convolution { pass, input, filter, output, steps, .. } = convolution;
    let (tensors, choose, run) = match pass {
        Pass::Forward => (
            [filter, input, output],
            "miopenConvolutionForwardGetSolution",
            "miopenConvolutionForwardImmediate",
        ),
        Pass::BackwardData => (
            [output, filter, input],
            "miopenConvolutionBackwardDataGetSolution",
            "miopenConvolutionBackwardDataImmediate",
        ),
        Pass::BackwardFilter => (
            [output, input, filter],
            "miopenConvolutionBackwardWeightsGetSolution",
            "miopenConvolutionBackwardWeightsImmediate",
        ),
    };
    MIOPEN.load()?;
    possible_if(blend == Blend::REPLACE && input.ty == filter.ty && input.ty == output.ty)?;
    let (twins, geometry) = (describe(&tensors, &[0, 1])?, describe_geometry(convolution)?);
    let key = format!("{:?}", (queue.context.ordinal, pass, tensors.map(|tensor| tensor.at(0)), steps));
    MIOPEN.on(queue, |lane| {
        let known = lock(&CHOSEN).get(&key).copied();
        let (mut solution, mut count) = (known.unwrap_or_default(), 0usize);
        // SAFETY: the arguments are those of miopen.h, in the order of `tensors`.
        unsafe {
            if known.is_none() {
                let words = [
                    lane.handle,
                    twins[0].raw,
                    twins[1].raw,
                    geometry.raw,
                    twins[2].raw,
                    1,
                    out(&mut count),
                    out(&mut solution),
                ];
                MIOPEN.call(choose, &words).and_then(|()| possible_if(count > 0))?;
                lock(&CHOSEN).insert(key, solution);
            }
            let workspace =
                if solution.workspace_bytes == 0 { 0 } else { lane.scratch(solution.workspace_bytes)? };
            let [first, second, result] = [0, 1, 2].map(|index| [twins[index].raw, tensors[index].address]);
            let rest = [workspace, solution.workspace_bytes as u64, solution.id];
            MIOPEN.call(run, &[&[lane.handle][..], &first, &second, &[geometry.raw], &result, &rest].concat())
        }
    })
}

/// One of MIOpen's functions of batch normalisation. After the handle and the mode, each takes pairs of factors, then
/// its tensors, then the statistics' descriptor and a list of addresses. Its doubles go apart.
pub struct Normalising {
    pub function: &'static str,
    pub blends: Vec<Blend>,
    pub tensors: Vec<Tensor>,
    pub statistics: Tensor,
    pub addresses: Vec<Address>,
    pub doubles: Vec<f64>,
}

impl Normalising {
    pub fn run(&self, queue: Queue) -> Result<()> {
        MIOPEN.load()?;
        possible_if(
            self.blends.iter().all(|&blend| blend == Blend::REPLACE) && self.statistics.ty == Type::F32,
        )?;
        possible_if(
            matches!(self.tensors[0].ty, Type::F32 | Type::F16)
                && matches!(self.statistics.axes.len(), 4 | 5),
        )?;
        let twins = describe(&Vec::from_iter(self.tensors.iter().chain([&self.statistics])), &[0])?;
        let is_spatial = self.statistics.count() == self.statistics.axes[self.statistics.axes.len() - 2].size;
        let factors = [Scalar::ONE, Scalar::ZERO].map(|scalar| Factor::new(scalar, Type::F32));
        MIOPEN.on(queue, |lane| {
            let mut words = vec![lane.handle, is_spatial.into()];
            words.extend(self.blends.iter().flat_map(|_| factors.each_ref().map(Factor::pointer)));
            words.extend(
                twins.iter().zip(&self.tensors).flat_map(|(twin, tensor)| [twin.raw, tensor.address]),
            );
            words.extend([twins[self.tensors.len()].raw].iter().chain(&self.addresses));
            // SAFETY: the arguments are those of miopen.h, as the type's comment says.
            unsafe { MIOPEN.call_with_floats(self.function, &words, &self.doubles) }
        })
    }
}
