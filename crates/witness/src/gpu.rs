//! Plays a scene on an NVIDIA GPU, through its driver.

use std::ffi::{c_char, c_void};
use std::ops::Range;
use std::process::Command;
use std::ptr::null;

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSection};
use redden_services::host::descriptor::Shape;

use crate::ARCH;
use crate::stage::images::{self, IMAGES};
use crate::stage::{self, INPUTS, Record, SHARED_BYTES, Scene, THREADS, WARPS};

/// A cubin whose code is there to be replaced.
pub struct Frame {
    cubin: Vec<u8>,
    code: Range<usize>,
}

impl Frame {
    pub fn compile() -> Result<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("frame.cu"), include_str!("../frame.cu"))?;
        let arguments = ["-cubin", &format!("-arch={ARCH}"), "frame.cu"];
        ensure!(Command::new("nvcc").args(arguments).current_dir(&folder).status()?.success(), "nvcc failed");
        Ok(std::fs::read(folder.path().join("frame.cubin"))?)
    }

    pub fn new(cubin: Vec<u8>) -> Result<Self> {
        let section =
            object::File::parse(&*cubin)?.section_by_name(".text.frame").and_then(|text| text.file_range());
        let (start, size) = section.context("the frame has no code")?;
        Ok(Self { cubin, code: start as usize..(start + size) as usize })
    }

    pub fn around(&self, scene: &Scene) -> Result<Vec<u8>> {
        let code = Vec::from_iter(scene.machine_code()?.into_iter().flat_map(u128::to_le_bytes));
        let mut cubin = self.cubin.clone();
        cubin[self.code.clone()]
            .get_mut(..code.len())
            .context("the frame is too small")?
            .copy_from_slice(&code);
        Ok(cubin)
    }
}

pub struct Gpu {
    driver: libloading::Library,
    inputs: u64,
    records: u64,
}

/// Calls a function of the driver. Each argument has its C type beside it.
macro_rules! call {
    ($driver:expr, $name:ident($($argument:expr => $type:ty),*)) => {{
        let function = $driver.get::<unsafe extern "C" fn($($type),*) -> i32>(stringify!($name).as_bytes())?;
        let code = function($($argument),*);
        ensure!(code == 0, "{} failed with {code}", stringify!($name));
    }};
}

/// The handle of a new texture or surface. cuda.h's structures are written as 64-bit words.
fn image(driver: &libloading::Library, shape: Shape, size: [u32; 3], is_surface: bool) -> Result<u32> {
    const FOUR_FLOATS: u64 = 4 << 32 | 0x20;
    const LAYERED: u64 = 1;
    const SURFACE: u64 = 2;
    const CUBEMAP: u64 = 4;
    const HOST: u64 = 1;
    const ARRAY: u64 = 3;
    const CLAMP: u32 = 1;
    const NORMALISED: u32 = 2;
    let ([width, height, depth], texels) = (size.map(u64::from), images::texels(size));
    let layers = if depth > 0 && !matches!(shape, Shape::Volume | Shape::Cube) { LAYERED } else { 0 };
    let flags = SURFACE | layers | if shape.is_cube() { CUBEMAP } else { 0 };
    let (row, mut array, mut handle) = (width * u64::from(images::TEXEL_BYTES), 0, 0);
    // SAFETY: each array has the size and layout of the structure that the call takes, and `texels` fills the image.
    unsafe {
        call!(driver, cuArray3DCreate_v2(&mut array => *mut u64, &[width, height, depth, FOUR_FLOATS, flags] => *const [u64; 5]));
        let from = [0, 0, 0, 0, HOST, texels.as_ptr() as u64, 0, 0, 0, row, height.max(1)];
        let copy =
            [&from[..], &[0, 0, 0, 0, ARRAY, 0, 0, array, 0, 0, 0], &[row, height.max(1), depth.max(1)]]
                .concat();
        call!(driver, cuMemcpy3D_v2(copy.as_ptr() => *const u64));
        let (mut resource, mut sampler) = ([0; 18], [0; 26]);
        resource[1] = array;
        sampler[..5].copy_from_slice(&[CLAMP, CLAMP, CLAMP, 0, NORMALISED]);
        if is_surface {
            call!(driver, cuSurfObjectCreate(&mut handle => *mut u64, &resource => *const [u64; 18]));
        } else {
            call!(driver, cuTexObjectCreate(
                &mut handle => *mut u64, &resource => *const [u64; 18], &sampler => *const [u32; 26], null() => *const c_void
            ));
        }
    }
    Ok(handle as u32)
}

impl Gpu {
    pub fn open() -> Result<Self> {
        let (mut context, mut inputs, mut records) = (0, 0, 0);
        // SAFETY: the types are those of cuda.h, and each pointer is to a local of the size that is given.
        unsafe {
            let driver = libloading::Library::new("libcuda.so.1")?;
            call!(driver, cuInit(0 => u32));
            call!(driver, cuDevicePrimaryCtxRetain(&mut context => *mut usize, 0 => i32));
            call!(driver, cuCtxSetCurrent(context => usize));
            let mut words = INPUTS.as_flattened().to_vec();
            for is_surface in [false, true] {
                for (shape, size) in IMAGES {
                    words.push(image(&driver, shape, size, is_surface)?);
                }
            }
            let bytes = stage::bytes(&words);
            call!(driver, cuMemAlloc_v2(&mut inputs => *mut u64, bytes.len() => usize));
            call!(driver, cuMemAlloc_v2(&mut records => *mut u64, THREADS * size_of::<Record>() => usize));
            call!(driver, cuMemcpyHtoD_v2(inputs => u64, bytes.as_ptr() => *const u8, bytes.len() => usize));
            Ok(Self { driver, inputs, records })
        }
    }

    /// After an error the GPU is of no more use to this process.
    pub fn play(&self, cubin: &[u8]) -> Result<Vec<Record>> {
        let Self { driver, inputs, records } = self;
        let (mut module, mut function) = (0, 0);
        let (arguments, mut bytes) =
            (stage::arguments(*inputs, *records), stage::bytes(stage::blank_records().as_flattened()));
        // SAFETY: as above. The kernel has one parameter, of the size of `arguments`.
        unsafe {
            call!(driver, cuModuleLoadData(&mut module => *mut usize, cubin.as_ptr() => *const u8));
            call!(driver, cuModuleGetFunction(&mut function => *mut usize, module => usize, c"frame".as_ptr() => *const c_char));
            call!(driver, cuMemcpyHtoD_v2(*records => u64, bytes.as_ptr() => *const u8, bytes.len() => usize));
            call!(driver, cuLaunchKernel(
                function => usize, WARPS => u32, 1 => u32, 1 => u32, 32 => u32, 1 => u32, 1 => u32, SHARED_BYTES => u32,
                0 => usize, &arguments.as_ptr() => *const *const u8, null() => *const c_void
            ));
            call!(driver, cuMemcpyDtoH_v2(bytes.as_mut_ptr() => *mut u8, *records => u64, bytes.len() => usize));
            call!(driver, cuModuleUnload(module => usize));
        }
        Ok(stage::records(&bytes))
    }
}
