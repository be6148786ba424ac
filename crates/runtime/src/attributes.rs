//! What a device says of itself.

use std::path::Path;

use redden_abi::attributes::DeviceAttribute as Attribute;
use redden_abi::contexts::Uuid;
use redden_abi::properties::Identity;
use redden_sass::Arch;

use crate::context::{Call, Context};
use crate::kernel::{library, limits};
use crate::memory::texture;

/// The compute capability, as 89 for 8.9. HIP's follows from the chip.
pub fn capability(call: Call, context: &Context) -> u32 {
    if call.is_hip() {
        context.device.properties().target.map_or(0, |target| target.capability)
    } else {
        library::capability()
    }
}

/// What the GPU has, so that programs which adapt stay fast. Some give up instead, and the user can have them told more.
fn reported_shared(call: Call, context: &Context) -> u32 {
    let is_wanted = !call.is_hip()
        && redden_cache::path_variable("REDDEN_FULL_SHARED").is_some_and(|value| value != Path::new("0"));
    let architecture = Arch::from_number(capability(call, context)).filter(|_| is_wanted);
    architecture.map_or(context.device.properties().most_shared(), Arch::most_shared)
}

/// Attributes that are not listed are features that redden lacks.
pub fn attribute(call: Call, context: &Context, attribute: Attribute) -> i32 {
    let device = context.device.properties();
    let [pci_domain, pci_bus, pci_device] = device.pci;
    let most_block = if call.is_hip() { [limits::BLOCK_THREADS; 3] } else { limits::BLOCK };
    let value = match attribute {
        Attribute::COMPUTE_CAPABILITY_MAJOR => capability(call, context) / 10,
        Attribute::COMPUTE_CAPABILITY_MINOR => capability(call, context) % 10,
        Attribute::MULTIPROCESSOR_COUNT => device.multiprocessors,
        Attribute::CLOCK_RATE => device.clock_khz,
        Attribute::MEMORY_CLOCK_RATE => device.memory_clock_khz,
        Attribute::GLOBAL_MEMORY_BUS_WIDTH => device.memory_bus_bits,
        Attribute::L2_CACHE_SIZE => device.l2_bytes,
        Attribute::PCI_DOMAIN_ID => pci_domain,
        Attribute::PCI_BUS_ID => pci_bus,
        Attribute::PCI_DEVICE_ID => pci_device,
        Attribute::INTEGRATED => device.integrated.into(),
        Attribute::COOPERATIVE_LAUNCH => device.has_cooperative_launch.into(),
        // A Radeon's is served too, but has never been tried, so programs that can do without are left to.
        Attribute::VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED
        | Attribute::MEMPOOL_SUPPORTED_HANDLE_TYPES
        | Attribute::HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED => {
            (!call.is_hip() && !device.is_hardware).into()
        }
        Attribute::CONCURRENT_KERNELS => device.is_hardware.into(),
        Attribute::CONCURRENT_MANAGED_ACCESS | Attribute::CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM => {
            (!device.is_hardware).into()
        }

        Attribute::WARP_SIZE => limits::WARP,
        Attribute::MAX_THREADS_PER_BLOCK => limits::BLOCK_THREADS,
        Attribute::MAX_BLOCK_DIM_X => most_block[0],
        Attribute::MAX_BLOCK_DIM_Y => most_block[1],
        Attribute::MAX_BLOCK_DIM_Z => most_block[2],
        Attribute::MAX_GRID_DIM_X => limits::GRID[0],
        Attribute::MAX_GRID_DIM_Y => limits::GRID[1],
        Attribute::MAX_GRID_DIM_Z => limits::GRID[2],
        Attribute::MAX_THREADS_PER_MULTIPROCESSOR => limits::resident_threads(),
        Attribute::MAX_BLOCKS_PER_MULTIPROCESSOR => limits::RESIDENT_BLOCKS,
        Attribute::MAX_REGISTERS_PER_BLOCK | Attribute::MAX_REGISTERS_PER_MULTIPROCESSOR => limits::REGISTERS,
        Attribute::MAX_SHARED_MEMORY_PER_BLOCK if !call.is_hip() => limits::DEFAULT_SHARED,
        Attribute::MAX_SHARED_MEMORY_PER_BLOCK
        | Attribute::MAX_SHARED_MEMORY_PER_BLOCK_OPTIN
        | Attribute::MAX_SHARED_MEMORY_PER_MULTIPROCESSOR => reported_shared(call, context),
        Attribute::TOTAL_CONSTANT_MEMORY => 64 << 10,
        Attribute::MAX_PITCH => i32::MAX as u32,
        Attribute::SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO => 32,
        Attribute::ASYNC_ENGINE_COUNT | Attribute::MEM_SYNC_DOMAIN_COUNT => 1,
        Attribute::NUMA_ID | Attribute::HOST_NUMA_ID => return -1,

        Attribute::GPU_OVERLAP
        | Attribute::CAN_MAP_HOST_MEMORY
        | Attribute::UNIFIED_ADDRESSING
        | Attribute::GLOBAL_L1_CACHE_SUPPORTED
        | Attribute::LOCAL_L1_CACHE_SUPPORTED
        | Attribute::MANAGED_MEMORY
        | Attribute::HOST_REGISTER_SUPPORTED
        | Attribute::IPC_EVENT_SUPPORTED
        | Attribute::MEMORY_POOLS_SUPPORTED => true.into(),
        _ => image_attribute(attribute),
    };
    value as i32
}

/// The sizes of textures and surfaces are those of NVIDIA's GPUs.
fn image_attribute(attribute: Attribute) -> u32 {
    match attribute {
        Attribute::TEXTURE_ALIGNMENT | Attribute::SURFACE_ALIGNMENT => texture::ADDRESS_ALIGNMENT as u32,
        Attribute::TEXTURE_PITCH_ALIGNMENT => texture::PITCH_ALIGNMENT as u32,
        Attribute::MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS
        | Attribute::MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS => 2046,
        Attribute::MAXIMUM_TEXTURE1D_LAYERED_LAYERS
        | Attribute::MAXIMUM_TEXTURE2D_LAYERED_LAYERS
        | Attribute::MAXIMUM_SURFACE1D_LAYERED_LAYERS
        | Attribute::MAXIMUM_SURFACE2D_LAYERED_LAYERS => 2048,
        Attribute::MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE | Attribute::MAXIMUM_TEXTURE3D_HEIGHT_ALTERNATE => 8192,
        Attribute::MAXIMUM_TEXTURE3D_WIDTH
        | Attribute::MAXIMUM_TEXTURE3D_HEIGHT
        | Attribute::MAXIMUM_TEXTURE3D_DEPTH
        | Attribute::MAXIMUM_SURFACE3D_WIDTH
        | Attribute::MAXIMUM_SURFACE3D_HEIGHT
        | Attribute::MAXIMUM_SURFACE3D_DEPTH => 16384,
        Attribute::MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH
        | Attribute::MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH
        | Attribute::MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT
        | Attribute::MAXIMUM_TEXTURE2D_GATHER_WIDTH
        | Attribute::MAXIMUM_TEXTURE2D_GATHER_HEIGHT
        | Attribute::MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE
        | Attribute::MAXIMUM_TEXTURECUBEMAP_WIDTH
        | Attribute::MAXIMUM_TEXTURE1D_LAYERED_WIDTH
        | Attribute::MAXIMUM_TEXTURE2D_LAYERED_WIDTH
        | Attribute::MAXIMUM_TEXTURE2D_LAYERED_HEIGHT
        | Attribute::MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH
        | Attribute::MAXIMUM_SURFACE1D_WIDTH
        | Attribute::MAXIMUM_SURFACE1D_LAYERED_WIDTH
        | Attribute::MAXIMUM_SURFACE2D_LAYERED_WIDTH
        | Attribute::MAXIMUM_SURFACE2D_LAYERED_HEIGHT
        | Attribute::MAXIMUM_SURFACECUBEMAP_WIDTH
        | Attribute::MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH => 32768,
        Attribute::MAXIMUM_TEXTURE2D_LINEAR_HEIGHT => 65000,
        Attribute::MAXIMUM_TEXTURE2D_HEIGHT | Attribute::MAXIMUM_SURFACE2D_HEIGHT => 65536,
        Attribute::MAXIMUM_TEXTURE1D_WIDTH
        | Attribute::MAXIMUM_TEXTURE2D_WIDTH
        | Attribute::MAXIMUM_TEXTURE2D_LINEAR_WIDTH
        | Attribute::MAXIMUM_SURFACE2D_WIDTH => 131072,
        Attribute::MAXIMUM_TEXTURE2D_LINEAR_PITCH => 2097120,
        Attribute::MAXIMUM_TEXTURE1D_LINEAR_WIDTH => 1 << 28,
        _ => 0,
    }
}

pub fn uuid(context: &Context) -> Uuid {
    Uuid { bytes: context.device.properties().uuid() }
}

pub fn identity(context: &Context) -> Identity {
    let device = context.device.properties();
    Identity::new(&device.name, uuid(context), device.total_memory)
}
