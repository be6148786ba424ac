//! Handles, and the descriptors of the older interface.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;

use redden_embedded::neural::pointwise::Activation;
use redden_embedded::neural::pooling::{Pooling, Summary};
use redden_embedded::neural::{Blend, Step, Window, sizes};
use redden_library::enums::Property;
use redden_library::prelude::*;

/// Programs refuse a cuDNN that is older than the one they were built with, so this is later than any of version 9.
const VERSION: [i32; 3] = [9, 99, 0];
const MOST_AXES: usize = 8;

/// A descriptor is made empty, and set later.
pub struct Slot<T>(Mutex<Option<T>>);

impl<T: Send + 'static> Object for Slot<T> {}

impl<T: Clone + Send + 'static> Slot<T> {
    pub fn create(handle: Out<Handle>) -> Result<()> {
        create(handle, Self(Mutex::new(None)))
    }

    pub fn destroy(handle: Handle) -> Result<()> {
        if handle == Handle::NULL { Ok(()) } else { destroy::<Self>(handle) }
    }

    pub fn get(&self) -> Result<T> {
        lock(&self.0).clone().ok_or(Status::INVALID_VALUE.into())
    }

    pub fn set(&self, value: T) -> Result<()> {
        *lock(&self.0) = Some(value);
        Ok(())
    }
}

pub type Desc<T> = Arc<Slot<T>>;

impl Slot<Tensor> {
    pub fn at(&self, address: Address) -> Result<Tensor> {
        invalid_unless(address != 0).and_then(|()| Ok(self.get()?.at(address)))
    }
}

/// `cudnnDataType_t`
#[derive(Clone, Copy)]
pub struct Data(pub Type);

const DATA_TYPES: [(i64, Type); 8] = [
    (0, Type::F32),
    (1, Type::F64),
    (2, Type::F16),
    (3, Type::I8),
    (4, Type::I32),
    (6, Type::U8),
    (9, Type::Bf16),
    (10, Type::I64),
];

enumerations! {
    Data { number @ 0..=23 => match DATA_TYPES.iter().find(|(known, _)| *known == number) {
        Some(&(_, ty)) => Self(ty),
        None => return Err(crate::NO_ENGINE.into()),
    } }
}

/// The factors are singles, unless the result is in doubles.
pub fn blend(result: &Tensor, alpha: Untyped, beta: Untyped) -> Result<Blend> {
    let read = |factor: Untyped| {
        if result.ty == Type::F64 { factor.get() } else { factor.get::<f32>().map(f64::from) }
    };
    Ok(Blend { alpha: read(alpha)?, beta: read(beta)? })
}

/// From cuDNN's sizes and strides, which have the outermost first.
pub fn tensor(ty: Type, sizes: &[i64], strides: &[i64]) -> Result<Tensor> {
    invalid_unless((1..=MOST_AXES).contains(&sizes.len()) && sizes.len() == strides.len())?;
    invalid_unless(sizes.iter().all(|&size| size > 0) && strides.iter().all(|&stride| stride >= 0))?;
    let axes = sizes.iter().zip(strides).rev().map(|(&size, &stride)| Axis { size: size as usize, stride });
    Ok(Tensor { address: 0, ty, axes: axes.collect() })
}

/// `format` is zero for NCHW, and one for NHWC.
pub fn packed(ty: Type, format: i64, sizes: &[i64]) -> Result<Tensor> {
    invalid_unless(sizes.len() >= 2 && matches!(format, 0 | 1))?;
    let (mut innermost_first, mut strides, mut stride) =
        (Vec::from_iter((0..sizes.len()).rev()), vec![0; sizes.len()], 1i64);
    if format == 1 {
        innermost_first[..sizes.len() - 1].rotate_right(1);
    }
    for axis in innermost_first {
        strides[axis] = stride;
        stride = stride.saturating_mul(sizes[axis]);
    }
    tensor(ty, sizes, &strides)
}

pub fn list(numbers: In<i32>, count: usize) -> Result<Vec<i64>> {
    invalid_unless(count <= MOST_AXES)
        .and_then(|()| Ok(numbers.all(count)?.into_iter().map(i64::from).collect()))
}

/// Writes sizes that have the innermost first in cuDNN's order.
pub fn tell(place: Out<i32>, room: usize, numbers: impl DoubleEndedIterator<Item = i64>) -> Result<()> {
    place.set_all(&Vec::from_iter(numbers.rev().take(room).map(|number| number as i32)))
}

pub fn tell_four(places: [Out<i32>; 4], sizes: &[usize]) -> Result<()> {
    invalid_unless(sizes.len() == 4)?;
    places.into_iter().zip(sizes.iter().rev()).try_for_each(|(place, &size)| place.set(size as i32))
}

/// The lists have the outermost axis first.
pub fn steps(before: &[i64], after: &[i64], strides: &[i64], dilations: &[i64]) -> Result<Vec<Step>> {
    let is_within = |list: &[i64], least| {
        list.len() == before.len() && list.iter().all(|it| (least..1 << 31).contains(it))
    };
    invalid_unless(
        is_within(before, 0) && is_within(after, 0) && is_within(strides, 1) && is_within(dilations, 1),
    )?;
    let step = |axis: usize| Step {
        stride: strides[axis] as usize,
        dilation: dilations[axis] as usize,
        padding_before: before[axis] as usize,
        padding_after: after[axis] as usize,
    };
    Ok((0..before.len()).rev().map(step).collect())
}

/// How a filter moves over its input.
#[derive(Clone, Default)]
pub struct Geometry {
    pub steps: Vec<Step>,
    pub is_flipped: bool,
    /// The tensors' sizes must give the same number.
    pub groups: Option<usize>,
}

/// `mode` is zero for a true convolution, and one for a cross-correlation.
fn set_geometry(slot: &Slot<Geometry>, [padding, strides, dilations]: [&[i64]; 3], mode: i64) -> Result<()> {
    invalid_unless(matches!(mode, 0 | 1))?;
    slot.set(Geometry {
        steps: steps(padding, padding, strides, dilations)?,
        is_flipped: mode == 0,
        ..slot.get().unwrap_or_default()
    })
}

fn set_pooling(
    slot: &Slot<Pooling>,
    mode: i64,
    nans: i64,
    [window, padding, strides]: [&[i64]; 3],
) -> Result<()> {
    let summary = match mode {
        0 | 3 => Summary::Greatest,
        1 => Summary::Mean,
        2 => Summary::MeanWithoutPadding,
        _ => return Err(Status::INVALID_VALUE.into()),
    };
    invalid_unless(window.iter().all(|&size| size > 0))?;
    let (sizes, steps) = (
        window.iter().rev().map(|&size| size as usize).collect(),
        steps(padding, padding, strides, &vec![1; window.len()])?,
    );
    slot.set(Pooling { summary, window: Window { sizes, steps }, propagates_nans: nans != 0 })
}

pub fn pooled(pooling: &Pooling, x: &Tensor) -> Result<Vec<usize>> {
    let (input, rank) = (sizes(x), pooling.window.steps.len());
    let output =
        pooling.window.output(&input).filter(|_| input.len() == rank + 2).ok_or(Status::INVALID_VALUE)?;
    Ok([&output, &input[rank..]].concat())
}

/// The width, the height and the number of a spatial transformer's outputs.
#[derive(Clone)]
pub struct Transformer {
    pub ty: Type,
    pub size: [usize; 2],
    pub images: usize,
}

#[derive(Clone)]
pub struct CtcSettings {
    pub takes_softmax: bool,
}

#[derive(Clone)]
pub struct Dropout {
    pub share: f64,
    /// It moves on with each use.
    pub seed: Arc<AtomicU64>,
}

/// By the device memory that the program keeps them in, as it thinks.
static SEEDS: Mutex<BTreeMap<Address, Arc<AtomicU64>>> = Mutex::new(BTreeMap::new());

fn set_dropout(slot: &Slot<Dropout>, share: f64, states: Address, seed: i64) -> Result<()> {
    invalid_unless((0.0..=1.0).contains(&share))?;
    let seed =
        Arc::clone(lock(&SEEDS).entry(states).or_insert_with(|| Arc::new(AtomicU64::new(seed as u64))));
    slot.set(Dropout { share, seed })
}

rows! { pub ROWS: Host, |call|
    ["cudnnCreate"] (handle: Out<Handle>) { open(call, handle) }
    ["cudnnDestroy"] (handle: Handle) { destroy::<Session>(handle) }
    ["cudnnSetStream"] (handle: Arc<Session>, stream: Handle) {
        handle.set_stream(stream);
        Ok(())
    }
    ["cudnnGetStream"] (handle: Arc<Session>, stream: Out<Handle>) { stream.set(handle.stream()) }
    /// It is 9.99, since programs refuse a cuDNN that is older than the one they were built with.
    ["cudnnGetVersion"] () -> i64 { Ok((10000 * VERSION[0] + 100 * VERSION[1] + VERSION[2]).into()) }
    ["cudnnGetProperty"] (Property(part): Property, number: Out<i32>) { number.set(VERSION[part]) }
    ["cudnnGetCudartVersion"] () -> i64 { Ok(redden_runtime::library::runtime_version().into()) }
    ["cudnnGetMaxDeviceVersion"] () -> i64 { Ok(1200) }
    ["cudnnGetErrorString"] (status: i64) -> &CStr { Ok(call.library.status_name(status)) }
    ["cudnnGetLastErrorString"] (text: Out<u8>, room: i64) { text.set_text(room.min(1) as i32, "") }
    ["cudnnGraphVersionCheck", "cudnnOpsVersionCheck", "cudnnCnnVersionCheck", "cudnnAdvVersionCheck", "cudnnSetCallback"] () { Ok(()) }

    ["cudnnCreateTensorDescriptor"] (handle: Out<Handle>) { Slot::<Tensor>::create(handle) }
    ["cudnnDestroyTensorDescriptor"] (handle: Handle) { Slot::<Tensor>::destroy(handle) }
    ["cudnnCreateFilterDescriptor"] (handle: Out<Handle>) { Slot::<Tensor>::create(handle) }
    ["cudnnDestroyFilterDescriptor"] (handle: Handle) { Slot::<Tensor>::destroy(handle) }
    ["cudnnCreateConvolutionDescriptor"] (handle: Out<Handle>) { Slot::<Geometry>::create(handle) }
    ["cudnnDestroyConvolutionDescriptor"] (handle: Handle) { Slot::<Geometry>::destroy(handle) }
    ["cudnnCreateActivationDescriptor"] (handle: Out<Handle>) { Slot::<Activation>::create(handle) }
    ["cudnnDestroyActivationDescriptor"] (handle: Handle) { Slot::<Activation>::destroy(handle) }
    ["cudnnCreatePoolingDescriptor"] (handle: Out<Handle>) { Slot::<Pooling>::create(handle) }
    ["cudnnDestroyPoolingDescriptor"] (handle: Handle) { Slot::<Pooling>::destroy(handle) }
    ["cudnnCreateSpatialTransformerDescriptor"] (handle: Out<Handle>) { Slot::<Transformer>::create(handle) }
    ["cudnnDestroySpatialTransformerDescriptor"] (handle: Handle) { Slot::<Transformer>::destroy(handle) }
    ["cudnnCreateCTCLossDescriptor"] (handle: Out<Handle>) { Slot::<CtcSettings>::create(handle) }
    ["cudnnDestroyCTCLossDescriptor"] (handle: Handle) { Slot::<CtcSettings>::destroy(handle) }
    ["cudnnCreateDropoutDescriptor"] (handle: Out<Handle>) { Slot::<Dropout>::create(handle) }
    ["cudnnDestroyDropoutDescriptor"] (handle: Handle) { Slot::<Dropout>::destroy(handle) }

    ["cudnnSetTensor4dDescriptor"] (it: Desc<Tensor>, format: i64, Data(ty): Data, n: i64, c: i64, h: i64, w: i64) {
        it.set(packed(ty, format, &[n, c, h, w])?)
    }
    ["cudnnSetTensor4dDescriptorEx"]
    (it: Desc<Tensor>, Data(ty): Data, n: i64, c: i64, h: i64, w: i64, of_n: i64, of_c: i64, of_h: i64, of_w: i64) {
        it.set(tensor(ty, &[n, c, h, w], &[of_n, of_c, of_h, of_w])?)
    }
    ["cudnnSetTensorNdDescriptor"] (it: Desc<Tensor>, Data(ty): Data, Count(rank): Count, sizes: In<i32>, strides: In<i32>) {
        it.set(tensor(ty, &list(sizes, rank)?, &list(strides, rank)?)?)
    }
    ["cudnnSetTensorNdDescriptorEx"] (it: Desc<Tensor>, format: i64, Data(ty): Data, Count(rank): Count, sizes: In<i32>) {
        it.set(packed(ty, format, &list(sizes, rank)?)?)
    }
    ["cudnnSetFilter4dDescriptor"] (it: Desc<Tensor>, Data(ty): Data, format: i64, k: i64, c: i64, h: i64, w: i64) {
        it.set(packed(ty, format, &[k, c, h, w])?)
    }
    ["cudnnSetFilterNdDescriptor"] (it: Desc<Tensor>, Data(ty): Data, format: i64, Count(rank): Count, sizes: In<i32>) {
        it.set(packed(ty, format, &list(sizes, rank)?)?)
    }
    ["cudnnGetTensorNdDescriptor"] (it: Desc<Tensor>, Count(room): Count, ty: Out<i32>, rank: Out<i32>, sizes: Out<i32>, strides: Out<i32>) {
        let it = describe(&it, room, [ty, rank, sizes])?;
        tell(strides, room, it.axes.iter().map(|axis| axis.stride))
    }
    ["cudnnGetFilterNdDescriptor"] (it: Desc<Tensor>, Count(room): Count, ty: Out<i32>, format: Out<i32>, rank: Out<i32>, sizes: Out<i32>) {
        let it = describe(&it, room, [ty, rank, sizes])?;
        format.set(it.axes.first().is_some_and(|innermost| innermost.stride != 1).into())
    }
    ["cudnnGetTensor4dDescriptor"]
    (it: Desc<Tensor>, ty: Out<i32>, n: Out<i32>, c: Out<i32>, h: Out<i32>, w: Out<i32>, of_n: Out<i32>, of_c: Out<i32>,
     of_h: Out<i32>, of_w: Out<i32>) {
        let it = it.get()?;
        ty.set(data_number(it.ty)).and(tell_four([n, c, h, w], &sizes(&it)))?;
        tell_four([of_n, of_c, of_h, of_w], &Vec::from_iter(it.axes.iter().map(|axis| axis.stride as usize)))
    }
    ["cudnnGetTensorSizeInBytes", "cudnnGetFilterSizeInBytes"] (it: Desc<Tensor>, bytes: Out<usize>) {
        let it = it.get()?;
        bytes.set((1 + it.axes.iter().map(|axis| axis.size.saturating_sub(1) * axis.stride as usize).sum::<usize>()) * it.ty.bytes())
    }

    ["cudnnSetConvolution2dDescriptor"]
    (it: Desc<Geometry>, pad_h: i64, pad_w: i64, stride_h: i64, stride_w: i64, dilation_h: i64, dilation_w: i64, mode: i64) {
        set_geometry(&it, [&[pad_h, pad_w], &[stride_h, stride_w], &[dilation_h, dilation_w]], mode)
    }
    ["cudnnSetConvolutionNdDescriptor"] (it: Desc<Geometry>, Count(rank): Count, padding: In<i32>, strides: In<i32>, dilations: In<i32>, mode: i64) {
        set_geometry(&it, [&list(padding, rank)?, &list(strides, rank)?, &list(dilations, rank)?], mode)
    }
    ["cudnnSetConvolutionGroupCount"] (it: Desc<Geometry>, Count(groups): Count) {
        invalid_unless(groups > 0).and_then(|()| it.set(Geometry { groups: Some(groups), ..it.get().unwrap_or_default() }))
    }
    /// Every mode gives full precision.
    ["cudnnSetConvolutionMathType"] (_: Desc<Geometry>) { Ok(()) }

    ["cudnnSetActivationDescriptor"] (it: Desc<Activation>, mode: i64, nans: i64, coefficient: f64) {
        let relu = |ceiling| Activation::Relu { ceiling, propagates_nans: nans != 0 };
        let all = [Activation::Sigmoid, relu(f64::INFINITY), Activation::Tanh, relu(coefficient), Activation::Elu(coefficient)];
        it.set(all.into_iter().chain([Activation::Identity, Activation::Swish(1.0)]).nth(mode as usize).ok_or(Status::INVALID_VALUE)?)
    }
    ["cudnnSetActivationDescriptorSwishBeta"] (it: Desc<Activation>, beta: f64) {
        if matches!(it.get()?, Activation::Swish(_)) { it.set(Activation::Swish(beta)) } else { Ok(()) }
    }
    ["cudnnSetPooling2dDescriptor"]
    (it: Desc<Pooling>, mode: i64, nans: i64, h: i64, w: i64, pad_h: i64, pad_w: i64, stride_h: i64, stride_w: i64) {
        set_pooling(&it, mode, nans, [&[h, w], &[pad_h, pad_w], &[stride_h, stride_w]])
    }
    ["cudnnSetPoolingNdDescriptor"] (it: Desc<Pooling>, mode: i64, nans: i64, Count(rank): Count, window: In<i32>, padding: In<i32>, strides: In<i32>) {
        set_pooling(&it, mode, nans, [&list(window, rank)?, &list(padding, rank)?, &list(strides, rank)?])
    }
    ["cudnnGetPooling2dForwardOutputDim"] (it: Desc<Pooling>, x: Desc<Tensor>, n: Out<i32>, c: Out<i32>, h: Out<i32>, w: Out<i32>) {
        tell_four([n, c, h, w], &pooled(&it.get()?, &x.get()?)?)
    }
    ["cudnnGetPoolingNdForwardOutputDim"] (it: Desc<Pooling>, x: Desc<Tensor>, Count(room): Count, sizes: Out<i32>) {
        tell(sizes, room, pooled(&it.get()?, &x.get()?)?.into_iter().map(|size| size as i64))
    }
    ["cudnnSetSpatialTransformerNdDescriptor"] (it: Desc<Transformer>, _: (), Data(ty): Data, Count(rank): Count, sizes: In<i32>) {
        let [images @ (1..), _, height @ (1..), width @ (1..)] = list(sizes, rank)?[..] else { return Err(Status::INVALID_VALUE.into()) };
        it.set(Transformer { ty, size: [width as usize, height as usize], images: images as usize })
    }
    ["cudnnSetCTCLossDescriptorEx", "cudnnSetCTCLossDescriptor_v8", "cudnnSetCTCLossDescriptor_v9"]
    (it: Desc<CtcSettings>, _: (), normalisation: i64) { it.set(CtcSettings { takes_softmax: normalisation == 1 }) }
    ["cudnnGetCTCLossWorkspaceSize"] (_: Arc<Session>, _: (), _: (), _: (), _: (), _: (), _: (), _: (), bytes: Out<usize>) { bytes.set(0) }
    ["cudnnGetCTCLossWorkspaceSize_v8"] (_: Arc<Session>, _: (), _: (), _: (), _: (), bytes: Out<usize>) { bytes.set(0) }
    ["cudnnDropoutGetStatesSize"] (_: Arc<Session>, bytes: Out<usize>) { bytes.set(size_of::<u64>()) }
    /// The numbers that dropout draws are not cuDNN's.
    ["cudnnSetDropoutDescriptor"] (it: Desc<Dropout>, _: Arc<Session>, share: f64, states: Address, _: (), seed: i64) {
        lock(&SEEDS).remove(&states);
        set_dropout(&it, share, states, seed)
    }
    ["cudnnRestoreDropoutDescriptor"] (it: Desc<Dropout>, _: Arc<Session>, share: f64, states: Address, _: (), seed: i64) {
        set_dropout(&it, share, states, seed)
    }
}

fn data_number(ty: Type) -> i32 {
    DATA_TYPES.iter().find(|(_, known)| *known == ty).map_or(0, |(number, _)| *number as i32)
}

/// Tells the type, the number of axes and their sizes.
fn describe(slot: &Slot<Tensor>, room: usize, [ty, rank, sizes]: [Out<i32>; 3]) -> Result<Tensor> {
    let it = slot.get()?;
    ty.set(data_number(it.ty)).and(rank.set(it.axes.len() as i32))?;
    tell(sizes, room, it.axes.iter().map(|axis| axis.size as i64)).map(|()| it)
}
