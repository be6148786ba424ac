//! What a device says of itself. One list gives both the numbered attributes and the fields of
//! `cudaDeviceProp`.

use crate::context::Context;
use crate::entry::is_hip_call;
use crate::library;
use crate::limits::*;
use crate::process::Release;

/// How an attribute shows in `cudaDeviceProp`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    Int,
    Size,
    /// An `int` that CUDA 13 removed.
    OldInt,
    /// An `int` that CUDA 13 added.
    NewInt,
    Absent,
}

/// Stands for the number of a field that has no attribute.
const NONE: u32 = 0;
pub const NAME_BYTES: usize = 256;

/// Calls `row` with the field kind, the number of the first attribute, and the values, in the structure's
/// order.
#[rustfmt::skip]
fn list(context: &Context, row: &mut dyn FnMut(Field, u32, &[u32])) {
    use Field::*;
    let device = context.device.properties();
    let (capability, block_shared, block) = if is_hip_call() {
        (hip_capability(context), MOST_SHARED, [BLOCK_THREADS; 3])
    } else {
        (library::capability(), DEFAULT_SHARED, BLOCK)
    };
    let [pci_domain, pci_bus, pci_device] = device.pci;
    row(Size, 8, &[block_shared]);              // sharedMemPerBlock
    row(Int, 12, &[REGISTERS]);                 // regsPerBlock
    row(Int, 10, &[WARP]);                      // warpSize
    row(Size, 11, &[i32::MAX as u32]);          // memPitch
    row(Int, 1, &[BLOCK_THREADS]);              // maxThreadsPerBlock
    row(Int, 2, &block);                        // maxThreadsDim
    row(Int, 5, &GRID);                         // maxGridSize
    row(OldInt, 13, &[device.clock_khz]);       // clockRate
    row(Size, 9, &[65536]);                     // totalConstMem
    row(Int, 75, &[capability / 10, capability % 10]); // major, minor
    row(Size, 14, &[512]);                      // textureAlignment
    row(Size, 51, &[32]);                       // texturePitchAlignment
    row(OldInt, 15, &[1]);                      // deviceOverlap
    row(Int, 16, &[device.multiprocessors]);    // multiProcessorCount
    row(OldInt, 17, &[0]);                      // kernelExecTimeoutEnabled
    row(Int, 18, &[device.integrated.into()]);  // integrated
    row(Int, 19, &[1]);                         // canMapHostMemory
    row(OldInt, 20, &[0]);                      // computeMode
    row(Int, 21, &[131072]);                    // maxTexture1D
    row(Int, 77, &[32768]);                     // maxTexture1DMipmap
    row(OldInt, 69, &[1 << 28]);                // maxTexture1DLinear
    row(Int, 22, &[131072, 65536]);             // maxTexture2D
    row(Int, 73, &[32768, 32768]);              // maxTexture2DMipmap
    row(Int, 70, &[131072, 65000, 2097120]);    // maxTexture2DLinear
    row(Int, 45, &[32768, 32768]);              // maxTexture2DGather
    row(Int, 24, &[16384, 16384, 16384]);       // maxTexture3D
    row(Int, 47, &[8192, 8192, 32768]);         // maxTexture3DAlt
    row(Int, 52, &[32768]);                     // maxTextureCubemap
    row(Int, 42, &[32768, 2048]);               // maxTexture1DLayered
    row(Int, 27, &[32768, 32768, 2048]);        // maxTexture2DLayered
    row(Int, 53, &[32768, 2046]);               // maxTextureCubemapLayered
    row(Int, 55, &[32768]);                     // maxSurface1D
    row(Int, 56, &[131072, 65536]);             // maxSurface2D
    row(Int, 58, &[16384, 16384, 16384]);       // maxSurface3D
    row(Int, 61, &[32768, 2048]);               // maxSurface1DLayered
    row(Int, 63, &[32768, 32768, 2048]);        // maxSurface2DLayered
    row(Int, 66, &[32768]);                     // maxSurfaceCubemap
    row(Int, 67, &[32768, 2046]);               // maxSurfaceCubemapLayered
    row(Size, 30, &[512]);                      // surfaceAlignment
    row(Int, 31, &[device.is_hardware.into()]); // concurrentKernels
    row(Int, 32, &[0]);                         // ECCEnabled
    row(Int, 33, &[pci_bus, pci_device]);       // pciBusID, pciDeviceID
    row(Int, 50, &[pci_domain]);                // pciDomainID
    row(Int, 35, &[0]);                         // tccDriver
    row(Int, 40, &[1]);                         // asyncEngineCount
    row(Int, 41, &[1]);                         // unifiedAddressing
    row(OldInt, 36, &[device.memory_clock_khz]); // memoryClockRate
    row(Int, 37, &[device.memory_bus_bits]);    // memoryBusWidth
    row(Int, 38, &[device.l2_bytes]);           // l2CacheSize
    row(Int, 108, &[0]);                        // persistingL2CacheMaxSize
    row(Int, 39, &[RESIDENT_THREADS]);          // maxThreadsPerMultiProcessor
    row(Int, 78, &[0]);                         // streamPrioritiesSupported
    row(Int, 79, &[1, 1]);                      // globalL1CacheSupported, localL1CacheSupported
    row(Size, 81, &[MOST_SHARED]);              // sharedMemPerMultiprocessor
    row(Int, 82, &[REGISTERS]);                 // regsPerMultiprocessor
    row(Int, 83, &[1]);                         // managedMemory
    row(Int, 84, &[0, 0]);                      // isMultiGpuBoard, multiGpuBoardGroupID
    row(Int, 86, &[0]);                         // hostNativeAtomicSupported
    row(OldInt, 87, &[32]);                     // singleToDoublePrecisionPerfRatio
    row(Int, 88, &[0]);                         // pageableMemoryAccess
    row(Int, 89, &[(!device.is_hardware).into()]); // concurrentManagedAccess
    row(Int, 90, &[0]);                         // computePreemptionSupported
    row(Int, 91, &[(!device.is_hardware).into()]); // canUseHostPointerForRegisteredMem
    row(Int, 95, &[device.has_cooperative_launch.into()]); // cooperativeLaunch
    row(OldInt, 96, &[0]);                      // cooperativeMultiDeviceLaunch
    row(Size, 97, &[MOST_SHARED]);              // sharedMemPerBlockOptin
    row(Int, 100, &[0, 0]);                     // use of host page tables, directManagedMemAccessFromHost
    row(Int, 106, &[RESIDENT_BLOCKS]);          // maxBlocksPerMultiProcessor
    row(Int, 109, &[0]);                        // accessPolicyMaxWindowSize
    row(Size, 111, &[0]);                       // reservedSharedMemPerBlock
    row(Int, 99, &[1]);                         // hostRegisterSupported
    row(Int, 112, &[0, 0, 0]);                  // sparse arrays, read-only registration, timeline semaphores
    row(Int, 115, &[1]);                        // memoryPoolsSupported
    row(Int, 116, &[0, 0, 0, 0]);               // three on GPUDirect RDMA, memoryPoolSupportedHandleTypes
    row(Int, 121, &[0]);                        // deferredMappingCudaArraySupported
    row(Int, 125, &[0]);                        // ipcEventSupported
    row(Int, 120, &[0]);                        // clusterLaunch
    row(Int, NONE, &[0]);                       // unifiedFunctionPointers
    row(NewInt, 130, &[0, u32::MAX]);           // deviceNumaConfig, deviceNumaId
    row(NewInt, 133, &[0, u32::MAX]);           // mpsEnabled, hostNumaId
    row(Absent, 126, &[1]);                     // memory synchronisation domains
}

/// HIP takes it from the chip's name: 115 for gfx1151.
pub fn hip_capability(context: &Context) -> u32 {
    let chip = context.device.properties().target.as_deref();
    chip.and_then(|name| name.get(3..6)?.parse().ok()).unwrap_or(0)
}

/// Attributes that are not listed, up to the last that CUDA 13 defines, are features that redden lacks.
pub fn attribute(context: &Context, number: u32) -> Option<i32> {
    const LAST: u32 = 147;
    let mut found = 0;
    list(context, &mut |_, first, values| {
        if let Some(value) = number.checked_sub(first).and_then(|index| values.get(index as usize)) {
            found = *value as i32;
        }
    });
    (1..=LAST).contains(&number).then_some(found)
}

pub fn uuid(context: &Context) -> [u8; 16] {
    let mut uuid = *b"redden\0\0\0\0\0\0\0\0\0\0";
    uuid[12..].copy_from_slice(&context.ordinal.to_be_bytes());
    uuid
}

/// The bytes of a `cudaDeviceProp`.
pub fn properties(context: &Context, release: Release) -> Vec<u8> {
    let (device, is_old) = (context.device.properties(), release == Release::Cuda12);
    let mut bytes: Vec<u8> = device.name.bytes().take(NAME_BYTES - 1).collect();
    bytes.resize(NAME_BYTES, 0);
    bytes.extend(uuid(context));
    bytes.extend([0; 16]); // luid, luidDeviceNodeMask, padding
    bytes.extend(device.total_memory.to_ne_bytes());
    list(context, &mut |field, _, values| {
        for &value in values {
            match (field, is_old) {
                (Field::Int, _) | (Field::OldInt, true) | (Field::NewInt, false) => {
                    bytes.extend(value.to_ne_bytes())
                }
                (Field::Size, _) => {
                    bytes.resize(bytes.len().next_multiple_of(8), 0);
                    bytes.extend(u64::from(value).to_ne_bytes());
                }
                (Field::OldInt | Field::NewInt | Field::Absent, _) => {}
            }
        }
    });
    bytes.resize(if is_old { 1032 } else { 1008 }, 0);
    bytes
}
