//! Devices and versions.

use std::sync::atomic::Ordering::Relaxed;

use redden_abi::attributes::DeviceAttribute;
use redden_abi::contexts::{ContextFlags, Uuid};
use redden_abi::properties::{Properties11, Properties12, Properties13};
use redden_abi::{In, Out, Result, Status, Untyped};

use crate::attributes::{self, attribute, identity};
use crate::context::{Context, primary_context, primary_contexts};
use crate::memory;
use crate::process::Release;
use crate::reset::reset;
use crate::stream::capture;

/// The version of CUDA's interfaces that redden serves.
pub const DRIVER_VERSION: i32 = 13000;

/// A program that asks to wait for everything also asks to wait for streams under capture, which never run.
pub fn synchronize(context: &Context) -> Result<()> {
    Status::CAPTURE_UNSUPPORTED
        .unless(!capture::invalidate_where(|stream| stream.queue.context.is(context)))?;
    memory::synchronize(context)
}

fn pci_name(context: &Context) -> String {
    let [domain, bus, device] = context.device.properties().pci;
    format!("{domain:04x}:{bus:02x}:{device:02x}.0")
}

entry_points! { "Devices and versions", |call|
    Driver[cuInit] Hip[hipInit]
    (flags: u32) {
        Status::INVALID_VALUE.unless(flags == 0)?;
        primary_contexts().map(drop)
    }
    Runtime[cudaDriverGetVersion] Driver[cuDriverGetVersion]
    (version: Out<i32>) { version.set(DRIVER_VERSION) }
    Runtime[cudaRuntimeGetVersion]
    (version: Out<i32>) { version.set(Release::likeliest().version()) }

    Runtime[cudaGetDeviceCount] Driver[cuDeviceGetCount] Hip[hipGetDeviceCount]
    (count: Out<i32>) {
        count.set(0)?;
        count.set(primary_contexts()?.len() as i32)
    }
    Driver[cuDeviceGet] Hip[hipDeviceGet]
    (device: Out<i32>, ordinal: i32) { device.set(primary_context(ordinal)?.ordinal) }
    Runtime[cudaGetDevice] Driver[cuCtxGetDevice] Hip[hipCtxGetDevice, hipGetDevice]
    (ordinal: Out<i32>) {
        ordinal.set(call.selected_context()?.ordinal)
    }
    Runtime[cudaSetDevice] Hip[hipSetDevice]
    (ordinal: i32) { primary_context(ordinal).map(Context::select) }
    Runtime[cudaInitDevice]
    (ordinal: i32, _device_flags: u32, _flags: u32) {
        call.admit(primary_context(ordinal)?).map(drop)
    }
    /// Chooses the first.
    Runtime[cudaChooseDevice] Hip[hipChooseDevice, hipChooseDeviceR0000, hipChooseDeviceR0600]
    (ordinal: Out<i32>, wanted: Untyped) {
        Status::INVALID_VALUE.unless(!wanted.is_null())?;
        ordinal.set(primary_context(0)?.ordinal)
    }
    /// Flags are kept, and change nothing.
    Runtime[cudaSetDeviceFlags] Driver[cuCtxSetFlags] Hip[hipSetDeviceFlags]
    (flags: u32) {
        call.selected_context()?.flags.store(flags, Relaxed);
        Ok(())
    }
    Runtime[cudaGetDeviceFlags] Hip[hipGetDeviceFlags]
    (flags: Out<u32>) {
        flags.set(call.selected_context()?.flags.load(Relaxed) | ContextFlags::MAP_HOST.0)
    }
    Runtime[cudaDeviceSynchronize, cudaThreadSynchronize] Driver[cuCtxSynchronize]
    Hip[hipCtxSynchronize, hipDeviceSynchronize]
    () {
        synchronize(call.context()?)
    }
    Runtime[cudaDeviceReset, cudaThreadExit]
    () { primary_context(call.selected_context()?.ordinal).map(reset) }

    Runtime[cudaGetDeviceProperties @ 11]
    (properties: Out<Properties11>, ordinal: i32) {
        let context = primary_context(ordinal)?;
        properties.set(Properties11::new(identity(context), &|which| attribute(call, context, which)))
    }
    Runtime[cudaGetDeviceProperties @ 12]
    (properties: Out<Properties13>, ordinal: i32) {
        let context = primary_context(ordinal)?;
        properties.set(Properties13::new(identity(context), &|which| attribute(call, context, which)))
    }
    Runtime[cudaGetDeviceProperties_v2]
    (properties: Out<Properties12>, ordinal: i32) {
        let context = primary_context(ordinal)?;
        properties.set(Properties12::new(identity(context), &|which| attribute(call, context, which)))
    }
    Runtime[cudaDeviceGetAttribute] Driver[cuDeviceGetAttribute]
    (value: Out<i32>, which: DeviceAttribute, ordinal: i32) {
        let context = primary_context(ordinal)?;
        Status::INVALID_VALUE.unless(which.exists())?;
        value.set(attribute(call, context, which))
    }
    Driver[cuDeviceComputeCapability] Hip[hipDeviceComputeCapability]
    (major: Out<u32>, minor: Out<u32>, ordinal: i32) {
        let capability = attributes::capability(call, primary_context(ordinal)?);
        major.set(capability / 10).and(minor.set(capability % 10))
    }
    Driver[cuDeviceGetName] Hip[hipDeviceGetName]
    (name: Out<u8>, capacity: i32, ordinal: i32) {
        name.set_text(capacity, &primary_context(ordinal)?.device.properties().name)
    }
    Driver[cuDeviceGetUuid, cuDeviceGetUuid_v2] Hip[hipDeviceGetUuid]
    (uuid: Out<Uuid>, ordinal: i32) {
        uuid.set(attributes::uuid(primary_context(ordinal)?))
    }
    Driver[cuDeviceTotalMem_v2] Hip[hipDeviceTotalMem]
    (bytes: Out<u64>, ordinal: i32) {
        bytes.set(primary_context(ordinal)?.device.properties().total_memory)
    }
    Runtime[cudaDeviceGetPCIBusId] Driver[cuDeviceGetPCIBusId] Hip[hipDeviceGetPCIBusId]
    (name: Out<u8>, capacity: i32, ordinal: i32) {
        name.set_text(capacity, &pci_name(primary_context(ordinal)?))
    }
    Runtime[cudaDeviceGetByPCIBusId] Driver[cuDeviceGetByPCIBusId] Hip[hipDeviceGetByPCIBusId]
    (ordinal: Out<i32>, name: In<u8>) {
        let name = name.text()?;
        let found = primary_contexts()?.iter().find(|context| pci_name(context).eq_ignore_ascii_case(&name));
        ordinal.set(found.ok_or(Status::INVALID_DEVICE)?.ordinal)
    }

    /// There is no profiler to tell.
    Runtime[cudaProfilerStart, cudaProfilerStop] Driver[cuProfilerStart, cuProfilerStop]
    Hip[hipProfilerStart, hipProfilerStop]
    () { call.context().map(drop) }
}
