//! Modules, kernels and launches.

use crate::{Handle, In};

/// A list of pointers: one to each argument, or the keys and values of [`LaunchKey`].
pub type Pointers = In<In<u8>>;

enumerations! {
    FunctionAttribute(u32): CUfunction_attribute cudaFuncAttribute hipFunction_attribute hipFuncAttribute,
        prefixes CU_FUNC_ATTRIBUTE_ HIP_FUNC_ATTRIBUTE_ cudaFuncAttribute hipFuncAttribute {
        MAX_THREADS_PER_BLOCK = 0;
        SHARED_SIZE_BYTES = 1;
        CONST_SIZE_BYTES = 2;
        LOCAL_SIZE_BYTES = 3;
        NUM_REGS = 4;
        PTX_VERSION = 5;
        BINARY_VERSION = 6;
        CACHE_MODE_CA = 7;
        MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
            cudaFuncAttributeMaxDynamicSharedMemorySize hipFuncAttributeMaxDynamicSharedMemorySize;
        PREFERRED_SHARED_MEMORY_CARVEOUT = 9;
        CLUSTER_SIZE_MUST_BE_SET = 10, cudaFuncAttributeClusterDimMustBeSet;
        REQUIRED_CLUSTER_WIDTH = 11;
        REQUIRED_CLUSTER_HEIGHT = 12;
        REQUIRED_CLUSTER_DEPTH = 13;
        NON_PORTABLE_CLUSTER_SIZE_ALLOWED = 14;
        CLUSTER_SCHEDULING_POLICY_PREFERENCE = 15;
    }
    /// Of launches, and of streams.
    LaunchAttributeId(u32): cudaLaunchAttributeID CUlaunchAttributeID hipLaunchAttributeID,
        prefixes cudaLaunchAttribute CU_LAUNCH_ATTRIBUTE_ hipLaunchAttribute {
        IGNORE = 0;
        ACCESS_POLICY_WINDOW = 1;
        COOPERATIVE = 2;
        SYNCHRONIZATION_POLICY = 3;
        CLUSTER_DIMENSION = 4;
        CLUSTER_SCHEDULING_POLICY_PREFERENCE = 5;
        PROGRAMMATIC_STREAM_SERIALIZATION = 6;
        PRIORITY = 8;
        MEM_SYNC_DOMAIN_MAP = 9;
        MEM_SYNC_DOMAIN = 10;
        PREFERRED_CLUSTER_DIMENSION = 11;
        PREFERRED_SHARED_MEMORY_CARVEOUT = 14;
        NVLINK_UTIL_CENTRIC_SCHEDULING = 16;
    }
    /// The keys of a launch's `extra` list.
    LaunchKey(u64), prefixes CU_LAUNCH_PARAM_ HIP_LAUNCH_PARAM_ {
        DRIVER_END = 0, CU_LAUNCH_PARAM_END;
        BUFFER_POINTER = 1;
        BUFFER_SIZE = 2;
        HIP_END = 3, HIP_LAUNCH_PARAM_END;
    }
    JitOption(u32): CUjit_option, prefixes CU_JIT_ {
        MAX_REGISTERS = 0;
        INFO_LOG_BUFFER = 3;
        INFO_LOG_BUFFER_SIZE_BYTES = 4;
        ERROR_LOG_BUFFER = 5;
        ERROR_LOG_BUFFER_SIZE_BYTES = 6;
        OPTIMIZATION_LEVEL = 7;
    }
    JitInput(u32): CUjitInputType, prefixes CU_JIT_INPUT_ {
        CUBIN = 0;
        PTX = 1;
        FATBINARY = 2;
        OBJECT = 3;
        LIBRARY = 4;
    }
    LoadingMode(u32): CUmoduleLoadingMode, prefixes CU_MODULE_ {
        LAZY_LOADING = 2;
    }
}

structures! {
    Dim3: dim3 {
        x: u32,
        y: u32,
        z: u32,
    }
    /// The same, as three members of the driver API's structures.
    Sides {
        x: u32,
        y: u32,
        z: u32,
    }
    LaunchAttribute: cudaLaunchAttribute CUlaunchAttribute hipLaunchAttribute {
        id: LaunchAttributeId,
        _padding: u32,
        value: LaunchAttributeValue = "val" | "value",
    }
    /// A union, whose flags and sizes all lie in its first words.
    LaunchAttributeValue: cudaLaunchAttributeValue CUlaunchAttributeValue hipLaunchAttributeValue @ 7 {
        first: u32 = "cooperative" | "clusterDim.x" | "preferredClusterDim.x",
        second: u32 = "clusterDim.y" | "preferredClusterDim.y" | "-",
        third: u32 = "clusterDim.z" | "preferredClusterDim.z" | "-",
        _rest: [u32; 13],
    }
    LaunchConfig: cudaLaunchConfig_t hipLaunchConfig_t {
        grid: Dim3 = "gridDim",
        block: Dim3 = "blockDim",
        dynamic_shared: usize = "dynamicSmemBytes",
        stream: Handle,
        attributes: In<LaunchAttribute> = "attrs",
        attribute_count: u32 = "numAttrs",
    }
    DriverLaunchConfig: CUlaunchConfig HIP_LAUNCH_CONFIG {
        grid: Sides = "gridDim",
        block: Sides = "blockDim",
        dynamic_shared: u32 = "sharedMemBytes",
        stream: Handle = "hStream",
        attributes: In<LaunchAttribute> = "attrs",
        attribute_count: u32 = "numAttrs",
    }
    FunctionAttributes {
        shared_size_bytes: usize,
        const_size_bytes: usize,
        local_size_bytes: usize,
        max_threads_per_block: i32,
        num_regs: i32,
        ptx_version: i32,
        binary_version: i32,
        cache_mode_ca: i32,
        max_dynamic_shared_size_bytes: i32,
        preferred_shmem_carveout: i32,
        _cluster_dim_must_be_set: i32,
    }
    FunctionAttributes11: cudaFuncAttributes @ 11 {
        first: FunctionAttributes = "",
    }
    FunctionAttributes12: cudaFuncAttributes @ 12 cudaFuncAttributes @ 13 {
        first: FunctionAttributes = "",
        _clusters: [i32; 5],
        ..
    }
    HipFunctionAttributes: hipFuncAttributes {
        binary_version: i32,
        cache_mode_ca: i32,
        const_size_bytes: usize,
        local_size_bytes: usize,
        max_dynamic_shared_size_bytes: i32,
        max_threads_per_block: i32,
        num_regs: i32,
        preferred_shmem_carveout: i32,
        ptx_version: i32,
        shared_size_bytes: usize,
    }
}

impl From<Dim3> for [u32; 3] {
    fn from(Dim3 { x, y, z }: Dim3) -> Self {
        [x, y, z]
    }
}

impl From<[u32; 3]> for Dim3 {
    fn from([x, y, z]: [u32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<Sides> for Dim3 {
    fn from(Sides { x, y, z }: Sides) -> Self {
        Self { x, y, z }
    }
}
