use std::sync::atomic::Ordering::Relaxed;

use crate::attributes;
use crate::context::Context;
use crate::entry::wants_thread_stream;
use crate::ffi::{In, Out};
use crate::library;
use crate::process::{DRIVER_VERSION, Release, primary_context, primary_contexts};
use crate::status::{Result, Status};

/// The driver functions whose newest form is younger than CUDA 11, and the version that brought each form.
const LATE_FORMS: &[(&str, i32)] = &[
    ("cuCtxCreate_v3", 11040),
    ("cuCtxCreate_v4", 12050),
    ("cuCtxGetDevice_v2", 13000),
    ("cuCtxSynchronize_v2", 13000),
    ("cuGetProcAddress_v2", 12000),
    ("cuGraphAddDependencies_v2", 12030),
    ("cuGraphAddKernelNode_v2", 12000),
    ("cuGraphExecKernelNodeSetParams_v2", 12000),
    ("cuGraphExecUpdate_v2", 12000),
    ("cuGraphGetEdges_v2", 12030),
    ("cuGraphKernelNodeSetParams_v2", 12000),
    ("cuGraphNodeGetDependencies_v2", 12030),
    ("cuGraphNodeGetDependentNodes_v2", 12030),
    ("cuGraphRemoveDependencies_v2", 12030),
    ("cuMemAdvise_v2", 12020),
    ("cuMemPrefetchAsync_v2", 12020),
    ("cuStreamGetCaptureInfo_v2", 11030),
    ("cuStreamGetCaptureInfo_v3", 12030),
    ("cuStreamGetCtx_v2", 12050),
    ("cuStreamUpdateCaptureDependencies_v2", 12030),
];

/// Looks up the newest form of a driver function that `version` of CUDA had.
fn find_driver_function(
    name: In<u8>,
    address: Out<*const ()>,
    version: i32,
    flags: u64,
    found: Out<u32>,
) -> Result<()> {
    const LEGACY_STREAM: u64 = 1;
    const PER_THREAD_STREAM: u64 = 2;
    let name = name.text()?;
    Status::INVALID_VALUE.unless(flags <= PER_THREAD_STREAM)?;
    let is_per_thread = flags == PER_THREAD_STREAM || (flags != LEGACY_STREAM && wants_thread_stream());
    let endings: &[&str] = if is_per_thread { &["_ptsz", "_ptds", ""] } else { &[""] };
    let forms = ["_v4", "_v3", "_v2", ""].map(|form| format!("{name}{form}"));
    let entry = forms
        .iter()
        .filter(|form| {
            !form.starts_with("cuda")
                && !LATE_FORMS.iter().any(|(late, since)| late == form && *since > version)
        })
        .flat_map(|form| endings.iter().map(move |ending| format!("{form}{ending}")))
        .find_map(|wanted| super::entries().find(|entry| entry.name == wanted));
    found.set_if_wanted(entry.is_none().into());
    address.set(entry.map_or(std::ptr::null(), |entry| entry.address))
}

fn runtime_version() -> i32 {
    match Release::likeliest() {
        Release::Cuda12 => 12060,
        Release::Cuda13 => 13000,
    }
}

fn pci_name(context: &Context) -> String {
    let [domain, bus, device] = context.device.properties().pci;
    format!("{domain:04x}:{bus:02x}:{device:02x}.0")
}

entry_points! { "Devices and versions":
    cuInit / hipInit(flags: u32) {
        Status::INVALID_VALUE.unless(flags == 0)?;
        primary_contexts().map(drop)
    }
    cudaDriverGetVersion | cuDriverGetVersion(version: Out<i32>) { version.set(DRIVER_VERSION) }
    cudaRuntimeGetVersion(version: Out<i32>) { version.set(runtime_version()) }
    cuGetProcAddress(name: In<u8>, address: Out<*const ()>, version: i32, flags: u64) {
        find_driver_function(name, address, version, flags, Out::unwanted())?;
        Status::NOT_FOUND.unless(!address.get()?.is_null())
    }
    cuGetProcAddress_v2 | cudaGetDriverEntryPointByVersion | cudaGetDriverEntryPointByVersion_ptsz(
        name: In<u8>, address: Out<*const ()>, version: i32, flags: u64, found: Out<u32>
    ) {
        find_driver_function(name, address, version, flags, found)
    }
    cudaGetDriverEntryPoint | cudaGetDriverEntryPoint_ptsz(
        name: In<u8>, address: Out<*const ()>, flags: u64, found: Out<u32>
    ) {
        find_driver_function(name, address, runtime_version(), flags, found)
    }

    cudaGetDeviceCount | cuDeviceGetCount / hipGetDeviceCount(count: Out<i32>) {
        count.set(0)?;
        count.set(primary_contexts()?.len() as i32)
    }
    cuDeviceGet / hipDeviceGet(device: Out<i32>, ordinal: i32) { device.set(primary_context(ordinal)?.ordinal) }
    cudaGetDevice | cuCtxGetDevice / hipCtxGetDevice | hipGetDevice(ordinal: Out<i32>) {
        ordinal.set(Context::selected()?.ordinal)
    }
    cudaSetDevice / hipSetDevice(ordinal: i32) { primary_context(ordinal).map(Context::select) }
    cudaInitDevice(ordinal: i32, _device_flags: u32, _flags: u32) {
        primary_context(ordinal)?.usable().map(drop)
    }
    /// Chooses the first.
    cudaChooseDevice / hipChooseDevice | hipChooseDeviceR0000 | hipChooseDeviceR0600(
        ordinal: Out<i32>, wanted: In<u8>
    ) {
        wanted.get()?;
        ordinal.set(primary_context(0)?.ordinal)
    }
    /// Flags are kept, and change nothing.
    cudaSetDeviceFlags | cuCtxSetFlags / hipSetDeviceFlags(flags: u32) {
        Context::selected()?.flags.store(flags, Relaxed);
        Ok(())
    }
    cudaGetDeviceFlags / hipGetDeviceFlags(flags: Out<u32>) {
        const MAP_HOST: u32 = 8;
        flags.set(Context::selected()?.flags.load(Relaxed) | MAP_HOST)
    }
    cudaDeviceSynchronize | cudaThreadSynchronize | cuCtxSynchronize / hipCtxSynchronize | hipDeviceSynchronize() {
        Context::current()?.synchronize_on_request()
    }
    cudaDeviceReset | cudaThreadExit() { primary_context(Context::selected()?.ordinal).map(Context::reset) }

    cudaGetDeviceProperties(properties: Out<u8>, ordinal: i32) {
        properties.set_all(&attributes::properties(primary_context(ordinal)?, Release::Cuda13))
    }
    cudaGetDeviceProperties_v2(properties: Out<u8>, ordinal: i32) {
        properties.set_all(&attributes::properties(primary_context(ordinal)?, Release::Cuda12))
    }
    cudaDeviceGetAttribute | cuDeviceGetAttribute(value: Out<i32>, attribute: u32, ordinal: i32) {
        value.set(attributes::attribute(primary_context(ordinal)?, attribute).ok_or(Status::INVALID_VALUE)?)
    }
    cuDeviceComputeCapability(major: Out<u32>, minor: Out<u32>, ordinal: i32) {
        primary_context(ordinal)?;
        major.set(library::capability() / 10)?;
        minor.set(library::capability() % 10)
    }
    cuDeviceGetName / hipDeviceGetName(name: Out<u8>, capacity: i32, ordinal: i32) {
        name.set_text(capacity, &primary_context(ordinal)?.device.properties().name)
    }
    cuDeviceGetUuid | cuDeviceGetUuid_v2 / hipDeviceGetUuid(uuid: Out<[u8; 16]>, ordinal: i32) {
        uuid.set(attributes::uuid(primary_context(ordinal)?))
    }
    cuDeviceTotalMem_v2 / hipDeviceTotalMem(bytes: Out<u64>, ordinal: i32) {
        bytes.set(primary_context(ordinal)?.device.properties().total_memory)
    }
    cudaDeviceGetPCIBusId | cuDeviceGetPCIBusId / hipDeviceGetPCIBusId(
        name: Out<u8>, capacity: i32, ordinal: i32
    ) {
        name.set_text(capacity, &pci_name(primary_context(ordinal)?))
    }
    cudaDeviceGetByPCIBusId | cuDeviceGetByPCIBusId / hipDeviceGetByPCIBusId(ordinal: Out<i32>, name: In<u8>) {
        let name = name.text()?;
        let found = primary_contexts()?.iter().find(|context| pci_name(context).eq_ignore_ascii_case(&name));
        ordinal.set(found.ok_or(Status::INVALID_DEVICE)?.ordinal)
    }

    /// Kernels cannot reach another device's memory; copies can.
    cudaDeviceCanAccessPeer | cuDeviceCanAccessPeer / hipDeviceCanAccessPeer(
        can: Out<i32>, ordinal: i32, peer: i32
    ) {
        primary_context(ordinal).and(primary_context(peer))?;
        can.set(0)
    }
    cudaDeviceGetP2PAttribute | cuDeviceGetP2PAttribute / hipDeviceGetP2PAttribute(
        value: Out<i32>, _attribute: u32, ordinal: i32, peer: i32
    ) {
        Status::INVALID_DEVICE.unless(primary_context(ordinal)?.ordinal != primary_context(peer)?.ordinal)?;
        value.set(0)
    }
    cudaDeviceEnablePeerAccess / hipDeviceEnablePeerAccess(peer: i32, _flags: u32) {
        Status::INVALID_DEVICE.unless(primary_context(peer)?.ordinal != Context::current()?.ordinal)?;
        Err(Status::NO_PEER_ACCESS)
    }
    cudaDeviceDisablePeerAccess / hipDeviceDisablePeerAccess(peer: i32) {
        primary_context(peer).and(Err(Status::PEER_NOT_ENABLED))
    }
    /// There is no profiler to tell.
    cudaProfilerStart | cudaProfilerStop | cuProfilerStart | cuProfilerStop / hipProfilerStart
        | hipProfilerStop() { Context::current().map(drop) }
}
