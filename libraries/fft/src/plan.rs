//! Plans, and their twins in hipFFT.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use redden_library::enums::data_type_number;
use redden_library::prelude::*;
use redden_library::rocm::{Lifecycle, Package, Queue, Twin, out, pointer};

use crate::INVALID_PLAN;
use crate::layout::Layout;

pub const FORWARD: i64 = -1;
pub const INVERSE: i64 = 1;

static HIPFFT: Package = Package::new(
    "hipFFT",
    ["libhipfft.so.0", "libhipfft.so.0"],
    Lifecycle { create: "", destroy: "", set_stream: "", set_pointer_mode: "" },
);

/// A `cufftHandle` is an `int`.
static PLANS: Mutex<BTreeMap<i64, Plan>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Default)]
pub struct Plan {
    pub stream: Handle,
    pub made: Option<Arc<Made>>,
}

pub struct Made {
    pub layout: Layout,
    twin: Mutex<Option<Twin>>,
}

pub fn create(call: &Call, handle: Out<i32>, layout: Option<Layout>) -> Result<()> {
    static LAST: AtomicI32 = AtomicI32::new(0);
    call.runtime.context()?;
    handle.set_with(|| {
        let number = LAST.fetch_add(1, Relaxed).wrapping_add(1);
        lock(&PLANS).insert(number.into(), Plan { stream: Handle::NULL, made: layout.map(Made::new) });
        Ok(number)
    })
}

pub fn with<T>(handle: i64, visit: impl FnOnce(&mut Plan) -> T) -> Result<T> {
    lock(&PLANS).get_mut(&handle).map(visit).ok_or(INVALID_PLAN.into())
}

pub fn destroy(handle: i64) -> Result<()> {
    let removed = lock(&PLANS).remove(&handle);
    INVALID_PLAN.unless(removed.is_some())
}

impl Made {
    pub fn new(layout: Layout) -> Arc<Self> {
        Arc::new(Self { layout, twin: Mutex::new(None) })
    }

    pub fn on_rocm(&self, queue: Queue, input: Address, output: Address, direction: i64) -> Result<()> {
        HIPFFT.on(queue, |lane| {
            let mut twin = lock(&self.twin);
            let plan = match &*twin {
                Some(plan) => plan.raw,
                None => twin.insert(self.make_twin()?).raw,
            };
            // SAFETY: the arguments are those of hipfft.h and hipfftXt.h.
            unsafe {
                HIPFFT.call("hipfftSetStream", &[plan, lane.stream])?;
                HIPFFT.call("hipfftXtExec", &[plan, input, output, direction as u64])
            }
        })
    }

    fn make_twin(&self) -> Result<Twin> {
        let Layout { lengths, embeddings, types, batch } = &self.layout;
        let side = |side: usize| {
            let [lengths, stride, distance] = embeddings.as_ref().map_or([0, 1, 0], |sides| {
                [pointer(&*sides[side].lengths), sides[side].stride as u64, sides[side].distance as u64]
            });
            [lengths, stride, distance, data_type_number(types[side])]
        };
        let (working, mut work_bytes) = (if types[0].is_complex() { types[0] } else { types[1] }, 0usize);
        // SAFETY: the arguments are those of hipfft.h and hipfftXt.h.
        unsafe {
            let plan = Twin::create(&HIPFFT, ["hipfftCreate", "hipfftDestroy"], &[])?;
            let (head, tail) = (
                [plan.raw, lengths.len() as u64, pointer(&**lengths)],
                [*batch as u64, out(&mut work_bytes), data_type_number(working)],
            );
            HIPFFT
                .call("hipfftXtMakePlanMany", &[&head[..], &side(0), &side(1), &tail].concat())
                .map(|()| plan)
        }
    }
}
