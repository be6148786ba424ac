//! AMD GPUs, through the `libamdhip64` of ROCm 6.3 to 10.

use std::ffi::CStr;
use std::ffi::c_void;
use std::path::Path;
use std::sync::Arc;

use redden_abi::Status;
use redden_abi::copies::Direction;
use redden_abi::graphs::{DriverKernelLaunch, HipKernelNode};
use redden_abi::memory::{Advice, HostFlags};
use redden_abi::properties::HipProperties;
use redden_cache::path_variable;
use redden_device::{Device, Error, Hint, Properties, Rectangle, Result, Rows};
use redden_jit::Translator;
use redden_rocm::Machine;
use redden_target::Target;

use crate::device::GpuDevice;
use crate::driver::{Driver, Names, Raw};
use crate::gpu::{Gpu, Vendor};
use crate::library::{Loaded, call, imports};
use crate::mapping;

const LIBRARY_VARIABLE: &str = "REDDEN_HIP_LIBRARY";

imports! { Functions {
    describe: "hipGetDevicePropertiesR0600" (*mut HipProperties, i32);
    set_device: "hipSetDevice" (i32);
    copy_line: "hipMemcpyAsync" (u64, u64, usize, Direction, Raw);
    copy_rows: "hipMemcpy2DAsync" (u64, usize, u64, usize, usize, usize, Direction, Raw);
}}

imports! {
    /// What a GPU can be served without.
    Extras {
        version: "hipRuntimeGetVersion" (*mut i32);
        prefetch: "hipMemPrefetchAsync" (u64, usize, i32, Raw);
        advise: "hipMemAdvise" (u64, usize, Advice, i32);
        can_reach: "hipDeviceCanAccessPeer" (*mut i32, i32, i32);
        reach: "hipDeviceEnablePeerAccess" (i32, u32);
    }
}

/// `hipCpuDeviceId`
const HOST: i32 = -1;

struct Hip {
    ordinal: i32,
    own: Functions,
    extras: Option<Extras>,
}

fn text(bytes: &[u8]) -> String {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().into_owned()
}

fn target_of(gpu: &HipProperties) -> Result<Target> {
    let (name, architecture) = (text(&gpu.identity.name), text(&gpu.gcn_arch_name));
    let chip = architecture.split(':').next().unwrap_or_default();
    if gpu.warp_size != Target::DEFAULT.family.wave_lanes as i32 {
        let reason = "runs only waves of 64 threads, and redden needs the waves of 32 that RDNA has";
        return Err(Error::Unavailable(format!("{name} ({chip}) {reason}")));
    }
    chip.parse().map_err(|error| Error::Unavailable(format!("{name}: {error}")))
}

fn properties(gpu: &HipProperties, target: Target, number: u32) -> Properties {
    Properties {
        number,
        name: text(&gpu.identity.name),
        is_hardware: true,
        target: Some(target),
        total_memory: gpu.identity.total_global_mem,
        multiprocessors: gpu.multi_processor_count as u32,
        has_cooperative_launch: gpu.cooperative_launch != 0,
        clock_khz: redden_device::NOMINAL_CLOCK_KHZ,
        memory_clock_khz: gpu.memory_clock_rate as u32,
        memory_bus_bits: gpu.memory_bus_width as u32,
        l2_bytes: gpu.l2_cache_size as u32,
        pci: [gpu.pci_domain_id, gpu.pci_bus_id, gpu.pci_device_id].map(|part| part as u32),
        integrated: gpu.integrated != 0,
    }
}

impl Vendor for Hip {
    fn select(&self, driver: &Driver) -> Result<()> {
        // SAFETY: it takes a plain number.
        unsafe { call!(driver, self.own.set_device, self.ordinal) }
    }

    unsafe fn copy(&self, driver: &Driver, stream: Raw, to: Rows, from: Rows, size: Rectangle) -> Result<()> {
        let (Rectangle { width, height }, kind) = (size, Direction::DEFAULT);
        // SAFETY: the caller keeps both sides valid.
        unsafe {
            if height == 1 {
                call!(driver, self.own.copy_line, to.address, from.address, width, kind, stream)
            } else {
                call!(
                    driver,
                    self.own.copy_rows,
                    to.address,
                    to.pitch,
                    from.address,
                    from.pitch,
                    width,
                    height,
                    kind,
                    stream
                )
            }
        }
    }

    /// HIP asks for no permission.
    fn widen_shared_memory(&self, _: &Driver, _: Raw) -> Result<()> {
        Ok(())
    }

    /// It takes a module's function where the header speaks of a host's stub, as its own stream capture does.
    fn kernel_node(
        &self,
        node: DriverKernelLaunch,
        add: &mut dyn FnMut(*const c_void) -> Result<()>,
    ) -> Result<()> {
        let DriverKernelLaunch { function, grid, block, dynamic_shared, arguments, extra } = node;
        let (grid, block) = (grid.into(), block.into());
        let node = HipKernelNode { function, grid, block, dynamic_shared, arguments, extra };
        add((&raw const node).cast())
    }

    fn host_memory_flags(&self) -> HostFlags {
        HostFlags::COHERENT
    }

    fn ordinal(&self) -> i32 {
        self.ordinal
    }

    fn takes_descriptor_by_address(&self) -> bool {
        /// ROCm 7.1
        const FIRST_BY_NUMBER: i32 = 70_100_000;
        let mut version = 0;
        // SAFETY: the pointer is to a local.
        self.extras.map(|extras| unsafe { (extras.version.call)(&mut version) });
        version < FIRST_BY_NUMBER
    }

    /// HIP refuses these where the kernel cannot move pages, which loses nothing but speed.
    fn hint(&self, address: u64, size: usize, hint: Hint, place: Option<i32>) {
        let (Some(extras), place) = (self.extras, place.unwrap_or(HOST)) else { return };
        // SAFETY: HIP checks the range, and the stream is one that `create_queue` made.
        unsafe {
            match hint {
                Hint::Prefetch(queue) => (extras.prefetch.call)(address, size, place, queue.0),
                Hint::Advice(advice) => (extras.advise.call)(address, size, Advice(advice), place),
            }
        };
    }

    fn can_reach(&self, peer: i32) -> bool {
        let mut can = 0;
        // SAFETY: the pointer is to a local.
        self.extras.map(|extras| unsafe { (extras.can_reach.call)(&mut can, self.ordinal, peer) });
        can != 0
    }

    fn reach(&self, driver: &Driver, peer: i32) -> Result<()> {
        let extras = self.extras.ok_or_else(|| Error::Unavailable("this HIP has no peer access".into()))?;
        // SAFETY: it takes plain numbers.
        match unsafe { (extras.reach.call)(peer, 0) } {
            Status::PEER_ALREADY_ENABLED => Ok(()),
            status => driver.check(extras.reach.name, status),
        }
    }
}

/// Whether to try HIP at all: loading it takes long, and is no use without the kernel's driver (or that of
/// WSL).
pub fn may_be_present() -> bool {
    path_variable(LIBRARY_VARIABLE).is_some() || Machine::default().has_driver()
}

fn load() -> Result<Loaded> {
    if let Some(path) = path_variable(LIBRARY_VARIABLE) {
        return Loaded::open(&path, 0)
            .map_err(|error| Error::Unavailable(format!("{LIBRARY_VARIABLE}: {error}")));
    }
    redden_rocm::open_hip().map(Loaded::from).map_err(Error::Unavailable)
}

/// Whether HIP applies `CUDA_VISIBLE_DEVICES` itself, as it does unless its own variable is set.
pub fn hides_devices_as_cuda_does() -> bool {
    path_variable("HIP_VISIBLE_DEVICES").is_none()
}

/// The GPUs that redden can translate for. Others are left out, unless there are no others. `numbers` are those of the
/// GPUs that HIP shows, if it hides some.
pub fn open(dump: Option<&Path>, tally: Option<&Path>, numbers: &[u32]) -> Result<Vec<Arc<dyn Device>>> {
    let library = load()?;
    let (driver, own) = (Arc::new(Driver::of(&library, Names::Hip)?), Functions::bind(&library, 0)?);
    let (extras, mapping) = (Extras::bind(&library, 0).ok(), mapping::Functions::of(&library, Names::Hip));
    let no_gpu = |cause: &str| {
        Error::Unavailable(format!("HIP finds no AMD GPU{cause}: {}", Machine::default().obstacle()))
    };
    let count = driver.start().map_err(|error| no_gpu(&format!(" ({error})")))?;
    let (mut devices, mut refusal) = (Vec::new(), None);
    for ordinal in 0..count {
        // SAFETY: the structure holds only numbers, so zeros are valid, and the pointer is to a local.
        let described = unsafe {
            let mut described = std::mem::zeroed();
            call!(driver, own.describe, &mut described, ordinal).map(|()| described)?
        };
        match target_of(&described) {
            Ok(target) => {
                let translator = Translator::new(target, dump.map(Into::into))?;
                let gpu = Gpu::new(&driver, Hip { ordinal, own, extras }, translator, tally.map(Into::into));
                let number = numbers.get(ordinal as usize).copied().unwrap_or(ordinal as u32);
                devices.push(GpuDevice::open(gpu, mapping, properties(&described, target, number)));
            }
            Err(error) => refusal = Some(error),
        }
    }
    if devices.is_empty() { Err(refusal.unwrap_or_else(|| no_gpu(""))) } else { Ok(devices) }
}
