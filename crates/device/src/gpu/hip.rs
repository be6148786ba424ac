//! AMD GPUs, through the `libamdhip64` of ROCm 6 or 7.

use std::ffi::CStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::driver::{Code, Driver, Function, Loaded, Names, Raw, call};
use super::{Gpu, PORTABLE_AND_MAPPED, Vendor};
use crate::{Device, Error, Properties, Rectangle, Result, Rows, Settings, Translator};
use redden_cache::path_variable;

const LIBRARY_VARIABLE: &str = "REDDEN_HIP_LIBRARY";
const INFER_DIRECTION: u32 = 4;
/// Without it, the host sees a kernel's writes to its memory only when the kernel ends.
const COHERENT: u32 = 0x4000_0000;

/// Offsets in `hipDeviceProp_tR0600`, which ROCm 6 and 7 share.
mod field {
    pub const NAME: usize = 0;
    pub const TOTAL_MEMORY: usize = 288;
    pub const WAVE_SIZE: usize = 308;
    pub const MULTIPROCESSORS: usize = 388;
    pub const INTEGRATED: usize = 396;
    pub const PCI_BUS: usize = 584;
    pub const PCI_DEVICE: usize = 588;
    pub const PCI_DOMAIN: usize = 592;
    pub const MEMORY_CLOCK: usize = 608;
    pub const MEMORY_BUS: usize = 612;
    pub const L2_BYTES: usize = 616;
    pub const COOPERATIVE_LAUNCH: usize = 688;
    pub const ARCHITECTURE: usize = 1160;
    pub const END: usize = 1472;
}

#[repr(C, align(8))]
struct RawProperties([u8; field::END]);

impl RawProperties {
    fn word(&self, at: usize) -> u32 {
        u32::from_ne_bytes(std::array::from_fn(|index| self.0[at + index]))
    }

    fn text(&self, at: usize) -> String {
        CStr::from_bytes_until_nul(&self.0[at..]).unwrap_or_default().to_string_lossy().into_owned()
    }

    fn chip(&self) -> String {
        // Features may follow the name, as in `gfx90a:xnack-`.
        self.text(field::ARCHITECTURE).split(':').next().unwrap_or_default().into()
    }

    fn properties(&self) -> Properties {
        Properties {
            name: self.text(field::NAME),
            is_hardware: true,
            target: Some(self.chip()),
            total_memory: u64::from(self.word(field::TOTAL_MEMORY))
                | u64::from(self.word(field::TOTAL_MEMORY + 4)) << 32,
            multiprocessors: self.word(field::MULTIPROCESSORS),
            has_cooperative_launch: self.word(field::COOPERATIVE_LAUNCH) != 0,
            clock_khz: crate::NOMINAL_CLOCK_KHZ,
            memory_clock_khz: self.word(field::MEMORY_CLOCK),
            memory_bus_bits: self.word(field::MEMORY_BUS),
            l2_bytes: self.word(field::L2_BYTES),
            pci: [field::PCI_DOMAIN, field::PCI_BUS, field::PCI_DEVICE].map(|at| self.word(at)),
            integrated: self.word(field::INTEGRATED) != 0,
        }
    }

    fn translator(&self, settings: &Settings) -> Result<Translator> {
        let (name, chip) = (self.text(field::NAME), self.chip());
        if self.word(field::WAVE_SIZE) != 32 {
            let reason = "runs only waves of 64 threads, and redden needs the waves of 32 that RDNA has";
            return Err(Error::Unavailable(format!("{name} ({chip}) {reason}")));
        }
        Translator::new(&chip, settings).map_err(|error| Error::Unavailable(format!("{name}: {error}")))
    }
}

#[derive(Clone, Copy)]
struct Hip {
    ordinal: i32,
    set_device: Function<unsafe extern "C" fn(i32) -> Code>,
    copy_line: Function<unsafe extern "C" fn(u64, u64, usize, u32, Raw) -> Code>,
    copy_rows: Function<CopyRows>,
}

type CopyRows = unsafe extern "C" fn(u64, usize, u64, usize, usize, usize, u32, Raw) -> Code;

impl Vendor for Hip {
    fn select(&self, driver: &Driver) -> Result<()> {
        // SAFETY: it takes a plain number.
        unsafe { call!(driver, self.set_device, self.ordinal) }
    }

    unsafe fn copy(&self, driver: &Driver, stream: Raw, to: Rows, from: Rows, size: Rectangle) -> Result<()> {
        let (Rectangle { width, height }, kind) = (size, INFER_DIRECTION);
        // SAFETY: the caller keeps both sides valid.
        unsafe {
            if height == 1 {
                call!(driver, self.copy_line, to.address, from.address, width, kind, stream)
            } else {
                call!(
                    driver,
                    self.copy_rows,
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

    fn host_memory_flags(&self) -> u32 {
        PORTABLE_AND_MAPPED | COHERENT
    }
}

/// Whether to try HIP at all: loading it takes long, and is no use without the kernel's driver (or that of
/// WSL).
pub fn may_be_present() -> bool {
    path_variable(LIBRARY_VARIABLE).is_some()
        || ["/dev/kfd", "/dev/dxg"].iter().any(|node| Path::new(node).exists())
}

fn load() -> Result<Loaded> {
    if let Some(path) = path_variable(LIBRARY_VARIABLE) {
        return Loaded::open(&path, 0)
            .map_err(|error| Error::Unavailable(format!("{LIBRARY_VARIABLE}: {error}")));
    }
    let folders = [
        path_variable("ROCM_PATH").map(|root| root.join("lib")),
        Some(PathBuf::new()),
        Some("/opt/rocm/lib".into()),
    ];
    let paths = folders
        .into_iter()
        .flatten()
        .flat_map(|folder| [7, 6].map(|major| folder.join(format!("libamdhip64.so.{major}"))));
    let mut reason = "libamdhip64 was not found; install ROCm 6 or 7, or set ROCM_PATH".to_owned();
    for path in paths {
        match Loaded::open(&path, 0) {
            Ok(library) => return Ok(library),
            Err(error) if path.exists() => reason = error.to_string(),
            Err(_) => {}
        }
    }
    Err(Error::Unavailable(reason))
}

/// The GPUs that redden can translate for. Others are left out, unless there are no others.
pub fn open(settings: &Settings) -> Result<Vec<Arc<dyn Device>>> {
    let library = load()?;
    let driver = Arc::new(Driver::bind(&library, Names::Hip)?);
    // SAFETY: the types are those of HIP's header.
    let (hip, describe) = unsafe {
        let hip = Hip {
            ordinal: 0,
            set_device: library.function("hipSetDevice")?,
            copy_line: library.function("hipMemcpyAsync")?,
            copy_rows: library.function("hipMemcpy2DAsync")?,
        };
        (
            hip,
            library.function::<unsafe extern "C" fn(*mut RawProperties, i32) -> Code>(
                "hipGetDevicePropertiesR0600",
            )?,
        )
    };
    let no_gpu = "HIP finds no AMD GPU; check that this user may open /dev/kfd";
    let count = driver.start().map_err(|error| Error::Unavailable(format!("{no_gpu} ({error})")))?;
    let (mut devices, mut refusal) = (Vec::new(), Error::Unavailable(no_gpu.into()));
    for ordinal in 0..count {
        let mut raw = RawProperties([0; field::END]);
        // SAFETY: the buffer has the structure's size and alignment.
        unsafe { call!(driver, describe, &mut raw, ordinal)? };
        match raw.translator(settings) {
            Ok(translator) => {
                devices.push(Gpu::open(
                    &driver,
                    Hip { ordinal, ..hip },
                    raw.properties(),
                    translator,
                    settings.tally.clone(),
                ));
            }
            Err(error) => refusal = error,
        }
    }
    if devices.is_empty() { Err(refusal) } else { Ok(devices) }
}
