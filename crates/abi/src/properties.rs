//! `cudaDeviceProp` and its kin. Most members hold a device attribute, or several with consecutive numbers.

use crate::attributes::DeviceAttribute;
use crate::contexts::Uuid;

pub const NAME_BYTES: usize = 256;

/// Gives the value of each attribute.
pub type Attributes<'a> = &'a dyn Fn(DeviceAttribute) -> i32;

/// Declares the four forms, which begin alike. Some members came with CUDA 12, and some went with CUDA 13.
macro_rules! properties {
    ($($field:ident: $type:tt $(= $($c_name:literal)|+)? => $attribute:ident,)*) => {
        structures! {
            Identity {
                name: [u8; NAME_BYTES],
                uuid: Uuid,
                _luid: [u32; 3],
                total_global_mem: u64,
            }
            Properties11: cudaDeviceProp @ 11 {
                identity: Identity = "",
                $($field: member!($type, (), i32) $(= $($c_name)|+)?,)*
            }
            Properties12: cudaDeviceProp @ 12 {
                identity: Identity = "",
                $($field: member!($type, i32, i32) $(= $($c_name)|+)?,)*
                _reserved: [i32; 63],
            }
            Properties13: cudaDeviceProp @ 13 {
                identity: Identity = "",
                $($field: member!($type, i32, ()) $(= $($c_name)|+)?,)*
                device_numa_config: i32,
                device_numa_id: i32,
                mps_enabled: i32,
                host_numa_id: i32,
                _reserved: [i32; 59],
            }
            HipProperties: hipDeviceProp_tR0600 {
                identity: Identity = "",
                $($field: member!($type, i32, i32) $(= $($c_name)|+)?,)*
                _reserved: [i32; 95],
                /// Features may follow the name, as in `gfx90a:xnack-`.
                gcn_arch_name: [u8; NAME_BYTES],
                max_shared_memory_per_multi_processor: usize,
                clock_instruction_rate: i32,
                arch: HipFeatures,
                _rest: [u64; 5],
            }
            HipFeatures: hipDeviceArch_t {
                _bits: u32,
            }
        }

        impl Properties11 {
            pub fn new(identity: Identity, attributes: Attributes) -> Self {
                Self { identity, $($field: Member::read(attributes, DeviceAttribute::$attribute),)* }
            }
        }

        impl Properties12 {
            pub fn new(identity: Identity, attributes: Attributes) -> Self {
                Self {
                    identity,
                    $($field: Member::read(attributes, DeviceAttribute::$attribute),)*
                    _reserved: [0; _],
                }
            }
        }

        impl Properties13 {
            pub fn new(identity: Identity, attributes: Attributes) -> Self {
                Self {
                    identity,
                    $($field: Member::read(attributes, DeviceAttribute::$attribute),)*
                    device_numa_config: attributes(DeviceAttribute::NUMA_CONFIG),
                    device_numa_id: attributes(DeviceAttribute::NUMA_ID),
                    mps_enabled: attributes(DeviceAttribute::MPS_ENABLED),
                    host_numa_id: attributes(DeviceAttribute::HOST_NUMA_ID),
                    _reserved: [0; _],
                }
            }
        }

        impl HipProperties {
            pub fn new(identity: Identity, processor: &str, attributes: Attributes) -> Self {
                Self {
                    identity,
                    $($field: Member::read(attributes, DeviceAttribute::$attribute),)*
                    _reserved: [0; _],
                    gcn_arch_name: c_text(processor),
                    max_shared_memory_per_multi_processor:
                        Member::read(attributes, DeviceAttribute::MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
                    clock_instruction_rate: attributes(DeviceAttribute::CLOCK_RATE),
                    arch: HipFeatures::OF_RDNA,
                    _rest: [0; _],
                }
            }
        }
    };
}

macro_rules! member {
    (since_12, $added:ty, $removed:ty) => {
        $added
    };
    (until_13, $added:ty, $removed:ty) => {
        $removed
    };
    ($own:ty, $added:ty, $removed:ty) => {
        $own
    };
}

properties! {
    shared_mem_per_block: usize => MAX_SHARED_MEMORY_PER_BLOCK,
    regs_per_block: i32 => MAX_REGISTERS_PER_BLOCK,
    warp_size: i32 => WARP_SIZE,
    mem_pitch: usize => MAX_PITCH,
    max_threads_per_block: i32 => MAX_THREADS_PER_BLOCK,
    max_threads_dim: [i32; 3] => MAX_BLOCK_DIM_X,
    max_grid_size: [i32; 3] => MAX_GRID_DIM_X,
    clock_rate: until_13 => CLOCK_RATE,
    total_const_mem: usize => TOTAL_CONSTANT_MEMORY,
    major: i32 => COMPUTE_CAPABILITY_MAJOR,
    minor: i32 => COMPUTE_CAPABILITY_MINOR,
    texture_alignment: usize => TEXTURE_ALIGNMENT,
    texture_pitch_alignment: usize => TEXTURE_PITCH_ALIGNMENT,
    device_overlap: until_13 => GPU_OVERLAP,
    multi_processor_count: i32 => MULTIPROCESSOR_COUNT,
    kernel_exec_timeout_enabled: until_13 => KERNEL_EXEC_TIMEOUT,
    integrated: i32 => INTEGRATED,
    can_map_host_memory: i32 => CAN_MAP_HOST_MEMORY,
    compute_mode: until_13 => COMPUTE_MODE,
    max_texture_1d: i32 => MAXIMUM_TEXTURE1D_WIDTH,
    max_texture_1d_mipmap: i32 => MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH,
    max_texture_1d_linear: until_13 => MAXIMUM_TEXTURE1D_LINEAR_WIDTH,
    max_texture_2d: [i32; 2] => MAXIMUM_TEXTURE2D_WIDTH,
    max_texture_2d_mipmap: [i32; 2] => MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH,
    max_texture_2d_linear: [i32; 3] => MAXIMUM_TEXTURE2D_LINEAR_WIDTH,
    max_texture_2d_gather: [i32; 2] => MAXIMUM_TEXTURE2D_GATHER_WIDTH,
    max_texture_3d: [i32; 3] => MAXIMUM_TEXTURE3D_WIDTH,
    max_texture_3d_alt: [i32; 3] => MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE,
    max_texture_cubemap: i32 => MAXIMUM_TEXTURECUBEMAP_WIDTH,
    max_texture_1d_layered: [i32; 2] => MAXIMUM_TEXTURE1D_LAYERED_WIDTH,
    max_texture_2d_layered: [i32; 3] => MAXIMUM_TEXTURE2D_LAYERED_WIDTH,
    max_texture_cubemap_layered: [i32; 2] => MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH,
    max_surface_1d: i32 => MAXIMUM_SURFACE1D_WIDTH,
    max_surface_2d: [i32; 2] => MAXIMUM_SURFACE2D_WIDTH,
    max_surface_3d: [i32; 3] => MAXIMUM_SURFACE3D_WIDTH,
    max_surface_1d_layered: [i32; 2] => MAXIMUM_SURFACE1D_LAYERED_WIDTH,
    max_surface_2d_layered: [i32; 3] => MAXIMUM_SURFACE2D_LAYERED_WIDTH,
    max_surface_cubemap: i32 => MAXIMUM_SURFACECUBEMAP_WIDTH,
    max_surface_cubemap_layered: [i32; 2] => MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH,
    surface_alignment: usize => SURFACE_ALIGNMENT,
    concurrent_kernels: i32 => CONCURRENT_KERNELS,
    ecc_enabled: i32 => ECC_ENABLED,
    pci_bus_id: i32 => PCI_BUS_ID,
    pci_device_id: i32 => PCI_DEVICE_ID,
    pci_domain_id: i32 => PCI_DOMAIN_ID,
    tcc_driver: i32 => TCC_DRIVER,
    async_engine_count: i32 => ASYNC_ENGINE_COUNT,
    unified_addressing: i32 => UNIFIED_ADDRESSING,
    memory_clock_rate: until_13 => MEMORY_CLOCK_RATE,
    memory_bus_width: i32 => GLOBAL_MEMORY_BUS_WIDTH,
    l2_cache_size: i32 => L2_CACHE_SIZE,
    persisting_l2_cache_max_size: i32 => MAX_PERSISTING_L2_CACHE_SIZE,
    max_threads_per_multi_processor: i32 => MAX_THREADS_PER_MULTIPROCESSOR,
    stream_priorities_supported: i32 => STREAM_PRIORITIES_SUPPORTED,
    global_l1_cache_supported: i32 => GLOBAL_L1_CACHE_SUPPORTED,
    local_l1_cache_supported: i32 => LOCAL_L1_CACHE_SUPPORTED,
    shared_mem_per_multiprocessor: usize => MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
    regs_per_multiprocessor: i32 => MAX_REGISTERS_PER_MULTIPROCESSOR,
    managed_memory: i32 => MANAGED_MEMORY,
    is_multi_gpu_board: i32 => MULTI_GPU_BOARD,
    multi_gpu_board_group_id: i32 => MULTI_GPU_BOARD_GROUP_ID,
    host_native_atomic_supported: i32 => HOST_NATIVE_ATOMIC_SUPPORTED,
    single_to_double_precision_perf_ratio: until_13 => SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO,
    pageable_memory_access: i32 => PAGEABLE_MEMORY_ACCESS,
    concurrent_managed_access: i32 => CONCURRENT_MANAGED_ACCESS,
    compute_preemption_supported: i32 => COMPUTE_PREEMPTION_SUPPORTED,
    can_use_host_pointer_for_registered_mem: i32 => CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM,
    cooperative_launch: i32 => COOPERATIVE_LAUNCH,
    cooperative_multi_device_launch: until_13 => COOPERATIVE_MULTI_DEVICE_LAUNCH,
    shared_mem_per_block_optin: usize => MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
    pageable_memory_access_uses_host_page_tables: i32 => PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES,
    direct_managed_mem_access_from_host: i32 => DIRECT_MANAGED_MEM_ACCESS_FROM_HOST,
    max_blocks_per_multi_processor: i32 => MAX_BLOCKS_PER_MULTIPROCESSOR,
    access_policy_max_window_size: i32 => MAX_ACCESS_POLICY_WINDOW_SIZE,
    reserved_shared_mem_per_block: usize => RESERVED_SHARED_MEMORY_PER_BLOCK,
    host_register_supported: since_12 => HOST_REGISTER_SUPPORTED,
    sparse_cuda_array_supported: since_12 = "sparseCudaArraySupported" | "sparseHipArraySupported" => SPARSE_CUDA_ARRAY_SUPPORTED,
    host_register_read_only_supported: since_12 => READ_ONLY_HOST_REGISTER_SUPPORTED,
    timeline_semaphore_interop_supported: since_12 => TIMELINE_SEMAPHORE_INTEROP_SUPPORTED,
    memory_pools_supported: since_12 => MEMORY_POOLS_SUPPORTED,
    gpu_direct_rdma_supported: since_12 => GPU_DIRECT_RDMA_SUPPORTED,
    gpu_direct_rdma_flush_writes_options: since_12 => GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS,
    gpu_direct_rdma_writes_ordering: since_12 => GPU_DIRECT_RDMA_WRITES_ORDERING,
    memory_pool_supported_handle_types: since_12 => MEMPOOL_SUPPORTED_HANDLE_TYPES,
    deferred_mapping_cuda_array_supported: since_12 = "deferredMappingCudaArraySupported" | "deferredMappingHipArraySupported" => DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED,
    ipc_event_supported: since_12 => IPC_EVENT_SUPPORTED,
    cluster_launch: since_12 => CLUSTER_LAUNCH,
    unified_function_pointers: since_12 => UNIFIED_FUNCTION_POINTERS,
}

impl Identity {
    pub fn new(name: &str, uuid: Uuid, total_global_mem: u64) -> Self {
        Self { name: c_text(name), uuid, _luid: [0; _], total_global_mem }
    }
}

impl HipFeatures {
    /// Every bit but those of funnel shifts, extended barriers, surfaces and dynamic parallelism.
    const OF_RDNA: Self = Self { _bits: 0b0_1001_0111_1111_1111 };
}

/// Cut to fit, with its terminator.
fn c_text(text: &str) -> [u8; NAME_BYTES] {
    let mut bytes = [0; NAME_BYTES];
    bytes[..NAME_BYTES - 1].iter_mut().zip(text.bytes()).for_each(|(place, byte)| *place = byte);
    bytes
}

trait Member {
    fn read(attributes: Attributes, first: DeviceAttribute) -> Self;
}

impl Member for () {
    fn read(_: Attributes, _: DeviceAttribute) {}
}

impl Member for i32 {
    fn read(attributes: Attributes, first: DeviceAttribute) -> Self {
        attributes(first)
    }
}

impl Member for usize {
    fn read(attributes: Attributes, first: DeviceAttribute) -> Self {
        attributes(first) as u32 as Self
    }
}

impl<const N: usize> Member for [i32; N] {
    fn read(attributes: Attributes, first: DeviceAttribute) -> Self {
        std::array::from_fn(|index| attributes(DeviceAttribute(first.0 + index as u32)))
    }
}
