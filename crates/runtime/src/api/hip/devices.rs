use crate::attributes::{self, NAME_BYTES, hip_capability};
use crate::context::{CONTEXTS, Context};
use crate::entry::is_hip_name;
use crate::ffi::{In, Out};
use crate::handles::{Handle, lock};
use crate::library::LIBRARIES;
use crate::limits::MOST_SHARED;
use crate::process::{Release, primary_context};
use crate::status::{Result, Status};

/// The attribute is one of a feature that redden lacks.
const ZERO: u8 = 0;

/// CUDA's number for each `hipDeviceAttribute_t` that the two have in common, in HIP's order.
#[rustfmt::skip]
const COMMON_ATTRIBUTES: [u8; 92] = [
    32, 109, 40, 19, 91, 13, 20, 90, 31, 89,    // EccEnabled to ConcurrentManagedAccess
    95, 96, 15, 101, 79, 86, 18, 84, 17, 38,    // CooperativeLaunch to L2CacheSize
    80, ZERO, ZERO, 75, 83, 106, 2, 3, 4, 5,    // LocalL1CacheSupported to MaxGridDimX
    6, 7, 55, 61, 56, 63, 58, 66, 67, 21,       // MaxGridDimY to MaxTexture1DWidth
    42, 69, 77, 22, 23, 45, 27, 70, 73, 24,     // MaxTexture1DLayered to MaxTexture3DWidth
    25, 26, 47, 52, 53, 2, 1, 39, 11, 37,       // MaxTexture3DHeight to MemoryBusWidth
    36, 76, 85, 16, ZERO, 88, 100, 33, 34, 50,  // MemoryClockRate to PciDomainID
    108, 12, 82, 111, 8, 97, 81, 87, 78, 30,    // PersistingL2CacheMaxSize to SurfaceAlignment
    35, 14, 51, 9, ZERO, 41, ZERO, 10, 115, 102, // TccDriver to VirtualMemoryManagementSupported
    99, 119,                                    // HostRegisterSupported, MemoryPoolSupportedHandleTypes
];

fn attribute(context: &Context, number: u32) -> Option<i32> {
    const TOTAL_MEMORY: u32 = 84;
    const INSTRUCTION_CLOCK: u32 = 10000;
    const SHARED_PER_MULTIPROCESSOR: u32 = 10002;
    const PHYSICAL_MULTIPROCESSORS: u32 = 10015;
    const WALL_CLOCK: u32 = 10017;
    const DIES: u32 = 10018;
    const MOST_VECTOR_REGISTERS: u32 = 10019;
    const LAST: u32 = 10020;
    let device = context.device.properties();
    Some(match number {
        TOTAL_MEMORY => device.total_memory.try_into().unwrap_or(i32::MAX),
        INSTRUCTION_CLOCK | WALL_CLOCK => device.clock_khz as i32,
        SHARED_PER_MULTIPROCESSOR => MOST_SHARED as i32,
        PHYSICAL_MULTIPROCESSORS => device.multiprocessors as i32,
        DIES => 1,
        MOST_VECTOR_REGISTERS => 256,
        // Image support is among these.
        _ if (INSTRUCTION_CLOCK..=LAST).contains(&number) => 0,
        _ => match *COMMON_ATTRIBUTES.get(number as usize)? {
            ZERO => 0,
            cuda => attributes::attribute(context, cuda.into())?,
        },
    })
}

/// The bytes of a `hipDeviceProp_t`, which begins as CUDA 12's structure does.
fn properties(context: &Context) -> Vec<u8> {
    const CHIP_NAME: usize = 1160;
    const BYTES: usize = 1472;
    /// Every bit of `hipDeviceArch_t` but funnel shifts, extended barriers, surfaces and dynamic parallelism.
    const FEATURES: u32 = 0b0_1001_0111_1111_1111;
    let (device, mut bytes) = (context.device.properties(), attributes::properties(context, Release::Cuda12));
    bytes.resize(CHIP_NAME, 0);
    bytes.extend(device.target.as_deref().unwrap_or_default().bytes());
    bytes.resize(CHIP_NAME + NAME_BYTES, 0);
    bytes.extend(u64::from(MOST_SHARED).to_ne_bytes());
    bytes.extend([device.clock_khz, FEATURES].into_iter().flat_map(u32::to_ne_bytes));
    bytes.resize(BYTES, 0);
    bytes
}

/// The last release of whichever major version the program has loaded.
fn version() -> i32 {
    // SAFETY: with RTLD_NOLOAD nothing is loaded or run.
    let is_7 =
        !unsafe { libc::dlopen(c"libamdhip64.so.7".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) }.is_null();
    if is_7 { 70_100_000 } else { 60_400_000 }
}

/// Host code reaches a managed variable without a call, so its module must be loaded at all times.
pub fn load_managed_variables(library: Handle) -> Result<()> {
    let library = LIBRARIES.get(library)?;
    if lock(&library.managed).is_empty() {
        return Ok(());
    }
    library.aim_managed_pointers(&*library.module(Context::current()?)?)
}

entry_points! { "HIP's own forms: devices":
    /// 6.4 or 7.1, as the program was linked.
    / hipDriverGetVersion | hipRuntimeGetVersion(number: Out<i32>) { number.set(version()) }
    / hipGetProcAddress(name: In<u8>, address: Out<*const ()>, _version: i32, _flags: u64, found: Out<u32>) {
        let name = name.text()?;
        let forms = [format!("{name}R0600"), name];
        let entry = forms.iter().find_map(|form| crate::api::entries().find(|entry| entry.name == form));
        let entry = entry.filter(|entry| is_hip_name(entry.name));
        found.set_if_wanted(entry.is_none().into());
        address.set(entry.map_or(std::ptr::null(), |entry| entry.address))?;
        Status::INVALID_VALUE.unless(entry.is_some())
    }
    / hipGetDevicePropertiesR0600(bytes: Out<u8>, ordinal: i32) {
        bytes.set_all(&properties(primary_context(ordinal)?))
    }
    / hipDeviceGetAttribute(value: Out<i32>, number: u32, ordinal: i32) {
        value.set(attribute(primary_context(ordinal)?, number).ok_or(Status::INVALID_VALUE)?)
    }
    / hipDeviceComputeCapability(major: Out<u32>, minor: Out<u32>, ordinal: i32) {
        let capability = hip_capability(primary_context(ordinal)?);
        major.set(capability / 10).and(minor.set(capability % 10))
    }
    / hipDeviceReset() {
        Context::selected()?.reset();
        LIBRARIES.all().iter().try_for_each(|library| load_managed_variables(library.handle))
    }
    /// As in HIP, a device has only its primary context.
    / hipCtxCreate(handle: Out<Handle>, _flags: u32, ordinal: i32) {
        let context = primary_context(ordinal)?;
        handle.set(context.handle).map(|()| context.push())
    }
    / hipCtxDestroy(handle: Handle) {
        let context = CONTEXTS.get(handle)?;
        if Context::top().is_some_and(|top| top.is(context)) {
            Context::pop();
        }
        Ok(())
    }
}
