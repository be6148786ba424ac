//! Devices and contexts.

use redden_abi::hip_attributes::HipAttribute;
use redden_abi::properties::HipProperties;
use redden_abi::{Handle, Out, Result, Status};

use crate::attributes;
use crate::context::{CONTEXTS, Call, Context, primary_context};
use crate::handles::lock;
use crate::kernel::library::LIBRARIES;
use crate::reset::reset;

/// Those that are left are features that redden lacks.
fn attribute(call: Call, context: &Context, which: HipAttribute) -> i32 {
    let device = context.device.properties();
    match which {
        HipAttribute::TOTAL_GLOBAL_MEM => device.total_memory.try_into().unwrap_or(i32::MAX),
        HipAttribute::NUMBER_OF_XCCS | HipAttribute::IMAGE_SUPPORT => 1,
        HipAttribute::MAX_AVAILABLE_VGPRS_PER_THREAD => {
            device.target.unwrap_or_default().family.vector_registers as i32
        }
        _ => which.counterpart().map_or(0, |counterpart| attributes::attribute(call, context, counterpart)),
    }
}

/// The last release of whichever major version the program has loaded.
fn version() -> i32 {
    // SAFETY: with RTLD_NOLOAD nothing is loaded or run.
    let is_7 =
        !unsafe { libc::dlopen(c"libamdhip64.so.7".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) }.is_null();
    if is_7 { 70_100_000 } else { 60_400_000 }
}

/// Host code reaches a managed variable without a call, so its module must be loaded at all times.
pub fn load_managed_variables(call: Call, library: Handle) -> Result<()> {
    let library = LIBRARIES.get(library)?;
    if lock(&library.managed).is_empty() {
        return Ok(());
    }
    library.aim_managed_pointers(&*library.module(call.context()?)?)
}

entry_points! { "HIP's own forms: devices", |call|
    /// 6.4 or 7.1, as the program was linked.
    Hip[hipDriverGetVersion, hipRuntimeGetVersion]
    (number: Out<i32>) { number.set(version()) }
    Hip[hipGetDevicePropertiesR0600]
    (properties: Out<HipProperties>, ordinal: i32) {
        let context = primary_context(ordinal)?;
        let processor = context.device.properties().target.map_or("", |target| target.name);
        let attribute = |which| attributes::attribute(call, context, which);
        properties.set(HipProperties::new(attributes::identity(context), processor, &attribute))
    }
    Hip[hipDeviceGetAttribute]
    (value: Out<i32>, which: HipAttribute, ordinal: i32) {
        let context = primary_context(ordinal)?;
        Status::INVALID_VALUE.unless(which.exists())?;
        value.set(attribute(call, context, which))
    }
    Hip[hipDeviceReset]
    () {
        reset(call.selected_context()?);
        LIBRARIES.all().iter().try_for_each(|library| load_managed_variables(call, library.handle))
    }
    /// As in HIP, a device has only its primary context.
    Hip[hipCtxCreate]
    (handle: Out<Handle>, _flags: u32, ordinal: i32) {
        let context = primary_context(ordinal)?;
        handle.set(context.handle).map(|()| context.push())
    }
    Hip[hipCtxDestroy]
    (handle: Handle) { CONTEXTS.get(handle).map(Context::pop_if_top) }
}
