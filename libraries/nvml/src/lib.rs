//! NVML: which devices there are, and their memory.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use redden_library::Argument;
use redden_library::prelude::*;
use redden_library::table::Kind;
use redden_runtime::library::{Context, DRIVER_VERSION, capability, primary_contexts};

const NOT_SUPPORTED: i32 = 3;
const NO_PERMISSION: Status = own(4);
const NOT_FOUND: Status = own(6);
const INSUFFICIENT_SIZE: Status = own(7);
const STATUSES: Statuses = Statuses {
    not_initialized: 1,
    invalid_value: 2,
    not_supported: NOT_SUPPORTED,
    out_of_memory: 20,
    execution_failed: 999,
};

pub static LIBRARY: Library = Library::new("NVML", table!("nvml"), STATUSES, &[&ROWS]);

/// The first of NVIDIA's drivers for CUDA 13, which is the release that the runtime reports.
const DRIVER: &str = "580.65.06";

static USERS: AtomicUsize = AtomicUsize::new(0);

fn devices() -> Result<&'static [&'static Context]> {
    Status::NOT_INITIALIZED.unless(USERS.load(Relaxed) > 0).and_then(|()| primary_contexts())
}

fn number(device: &Context) -> u32 {
    device.device.properties().number
}

/// NVML numbers devices as if `CUDA_VISIBLE_DEVICES` were not set, and programs apply that to its count.
fn device_count() -> Result<u32> {
    Ok(devices()?.iter().map(|device| number(device) + 1).max().unwrap_or(0))
}

/// A device's handle is that of its primary context.
struct Device(&'static Context);

impl Argument for Device {
    fn fits(kind: Kind) -> bool {
        Handle::fits(kind)
    }

    unsafe fn take(word: u64) -> Result<Self> {
        devices()?
            .iter()
            .find(|device| device.handle.0 == word)
            .map(|&device| Self(device))
            .ok_or(Status::INVALID_VALUE.into())
    }
}

fn give_text(place: Out<u8>, room: i64, text: &str) -> Result<()> {
    INSUFFICIENT_SIZE.unless(room > text.len() as i64).and_then(|()| place.set_text(room as i32, text))
}

fn find(handle: Out<Handle>, is_wanted: impl Fn(&Context) -> bool) -> Result<()> {
    handle.set(devices()?.iter().find(|device| is_wanted(device)).ok_or(NOT_FOUND)?.handle)
}

/// The total, the free and the used bytes.
fn memory(device: &Context) -> Result<[u64; 3]> {
    let (total, free) = (device.device.properties().total_memory, device.check(device.device.free_memory())?);
    Ok([total, free, total.saturating_sub(free)])
}

/// `nvmlPciInfo_t`
#[repr(C)]
struct Pci {
    short_name: [u8; 16],
    place: [u32; 3],
    ids: [u32; 2],
    name: [u8; 32],
}

fn padded<const N: usize>(text: String) -> [u8; N] {
    std::array::from_fn(|index| text.bytes().take(N - 1).nth(index).unwrap_or(0))
}

rows! { ROWS: Host, |call|
    ["nvmlInit", "nvmlInit_v2", "nvmlInitWithFlags"] () { Ok(_ = USERS.fetch_add(1, Relaxed)) }
    ["nvmlShutdown"] () { Status::NOT_INITIALIZED.unless(USERS.try_update(Relaxed, Relaxed, |users| users.checked_sub(1)).is_ok()) }
    ["nvmlErrorString"] (status: i64) -> &CStr { Ok(call.library.status_name(status)) }
    ["nvmlSystemGetDriverVersion"] (text: Out<u8>, room: i64) { give_text(text, room, DRIVER) }
    ["nvmlSystemGetNVMLVersion"] (text: Out<u8>, room: i64) { give_text(text, room, &format!("13.{DRIVER}")) }
    ["nvmlSystemGetCudaDriverVersion", "nvmlSystemGetCudaDriverVersion_v2"] (version: Out<i32>) { version.set(DRIVER_VERSION) }

    ["nvmlDeviceGetCount", "nvmlDeviceGetCount_v2"] (count: Out<u32>) { count.set(device_count()?) }
    ["nvmlDeviceGetHandleByIndex", "nvmlDeviceGetHandleByIndex_v2"] (index: i64, handle: Out<Handle>) {
        Status::INVALID_VALUE.unless((0..device_count()?.into()).contains(&index))?;
        handle.set(devices()?.iter().find(|device| i64::from(number(device)) == index).ok_or(NO_PERMISSION)?.handle)
    }
    ["nvmlDeviceGetHandleByUUID"] (text: In<u8>, handle: Out<Handle>) {
        let text = text.text()?;
        find(handle, |device| device.device.properties().uuid_text() == text)
    }
    ["nvmlDeviceGetHandleByPciBusId", "nvmlDeviceGetHandleByPciBusId_v2"] (text: In<u8>, handle: Out<Handle>) {
        let parts = Vec::from_iter(text.text()?.split([':', '.']).take(3).filter_map(|part| u32::from_str_radix(part, 16).ok()));
        find(handle, |device| parts == device.device.properties().pci)
    }
    ["nvmlDeviceGetIndex", "nvmlDeviceGetMinorNumber"] (Device(it): Device, index: Out<i32>) { index.set(number(it) as i32) }
    ["nvmlDeviceGetName"] (Device(it): Device, text: Out<u8>, room: i64) { give_text(text, room, &it.device.properties().name) }
    ["nvmlDeviceGetUUID"] (Device(it): Device, text: Out<u8>, room: i64) { give_text(text, room, &it.device.properties().uuid_text()) }
    ["nvmlDeviceGetCudaComputeCapability"] (Device(it): Device, major: Out<u32>, minor: Out<u32>) {
        let number = capability(call.runtime, it);
        major.set(number / 10).and_then(|()| minor.set(number % 10))
    }
    ["nvmlDeviceGetPciInfo_v3"] (Device(it): Device, pci: Out<Pci>) {
        let place @ [domain, bus, device] = it.device.properties().pci;
        let (short_name, name) = (format!("{domain:04X}:{bus:02X}:{device:02X}.0"), format!("{domain:08X}:{bus:02X}:{device:02X}.0"));
        pci.set(Pci { short_name: padded(short_name), place, ids: [0; 2], name: padded(name) })
    }
    ["nvmlDeviceGetMemoryInfo"] (Device(it): Device, sizes: Out<[u64; 3]>) { sizes.set(memory(it)?) }
    ["nvmlDeviceGetMemoryInfo_v2"] (Device(it): Device, sizes: Out<[u64; 5]>) {
        let ([version, ..], [total, free, used]) = (sizes.get()?, memory(it)?);
        sizes.set([version, total, 0, free, used])
    }
    /// No process is listed.
    ["nvmlDeviceGetComputeRunningProcesses", "nvmlDeviceGetComputeRunningProcesses_v2", "nvmlDeviceGetComputeRunningProcesses_v3",
     "nvmlDeviceGetGraphicsRunningProcesses_v3"]
    (_: Device, count: Out<u32>) { count.set(0) }
    /// These answer "not supported" with no message, as they do for a card that lacks the sensor or the link.
    ["nvmlDeviceGetTemperature", "nvmlDeviceGetPowerUsage", "nvmlDeviceGetPowerManagementLimit", "nvmlDeviceGetFanSpeed",
     "nvmlDeviceGetUtilizationRates", "nvmlDeviceGetClockInfo", "nvmlDeviceGetMaxClockInfo", "nvmlDeviceGetPerformanceState",
     "nvmlDeviceGetNvLinkState", "nvmlDeviceGetNvLinkRemoteDeviceType", "nvmlDeviceGetNvLinkRemotePciInfo_v2",
     "nvmlDeviceGetGpuFabricInfo", "nvmlDeviceGetGpuFabricInfoV", "nvmlDeviceGetMigMode", "nvmlDeviceGetCpuAffinity",
     "nvmlDeviceGetC2cModeInfoV"]
    (_: Device) { Err(own(NOT_SUPPORTED).into()) }
}
