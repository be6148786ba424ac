//! Allocations, pools, and what may be asked of a pointer.

enumerations! {
    HostFlags(u32), prefixes cudaHostAlloc CU_MEMHOSTALLOC_ hipHostMalloc {
        PORTABLE = 1;
        MAPPED = 2, CU_MEMHOSTALLOC_DEVICEMAP;
        WRITE_COMBINED = 4;
        NUMA_USER = 0x2000_0000;
        /// Without it, the host sees a Radeon's writes to its memory only when the kernel ends.
        COHERENT = 0x4000_0000;
        NON_COHERENT = 0x8000_0000;
    }
    RegisterFlags(u32), prefixes cudaHostRegister CU_MEMHOSTREGISTER_ hipHostRegister {
        PORTABLE = 1;
        MAPPED = 2, CU_MEMHOSTREGISTER_DEVICEMAP;
        /// To HIP, it also means coarse-grained.
        READ_ONLY = 8, hipExtHostRegisterCoarseGrained;
    }
    AttachFlags(u32), prefixes cudaMemAttach CU_MEM_ATTACH_ hipMemAttach {
        GLOBAL = 1;
        HOST = 2;
    }
    /// HIP's kinds of device memory.
    DeviceMemoryKind(u32), prefixes hipDeviceMalloc hipMalloc {
        DEFAULT = 0;
        FINEGRAINED = 1;
        SIGNAL_MEMORY = 2;
        UNCACHED = 3;
        CONTIGUOUS = 4;
    }
    /// As the runtime API and HIP number them.
    MemoryType(u32): cudaMemoryType hipMemoryType, prefixes cudaMemoryType hipMemoryType {
        UNREGISTERED = 0;
        HOST = 1;
        DEVICE = 2;
        MANAGED = 3;
        ARRAY = 10;
        UNIFIED = 11;
    }
    DriverMemoryType(u32): CUmemorytype, prefixes CU_MEMORYTYPE_ {
        HOST = 1;
        DEVICE = 2;
        ARRAY = 3;
        UNIFIED = 4;
    }
    PointerAttribute(u32): CUpointer_attribute hipPointer_attribute,
        prefixes CU_POINTER_ATTRIBUTE_ HIP_POINTER_ATTRIBUTE_ {
        CONTEXT = 1;
        MEMORY_TYPE = 2;
        DEVICE_POINTER = 3;
        HOST_POINTER = 4;
        BUFFER_ID = 7;
        IS_MANAGED = 8;
        DEVICE_ORDINAL = 9;
        IS_LEGACY_CUDA_IPC_CAPABLE = 10, HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE;
        RANGE_START_ADDR = 11;
        RANGE_SIZE = 12;
        MAPPED = 13;
        MEMPOOL_HANDLE = 17;
    }
    PoolAttribute(u32): cudaMemPoolAttr CUmemPool_attribute hipMemPoolAttr,
        prefixes cudaMemPool cudaMemPoolAttr CU_MEMPOOL_ATTR_ hipMemPool hipMemPoolAttr {
        REUSE_FOLLOW_EVENT_DEPENDENCIES = 1;
        REUSE_ALLOW_OPPORTUNISTIC = 2;
        REUSE_ALLOW_INTERNAL_DEPENDENCIES = 3;
        RELEASE_THRESHOLD = 4;
        RESERVED_MEM_CURRENT = 5;
        RESERVED_MEM_HIGH = 6;
        USED_MEM_CURRENT = 7;
        USED_MEM_HIGH = 8;
    }
    GraphMemoryAttribute(u32): cudaGraphMemAttributeType CUgraphMem_attribute,
        prefixes cudaGraphMemAttr CU_GRAPH_MEM_ATTR_ {
        USED_MEM_CURRENT = 0;
        USED_MEM_HIGH = 1;
        RESERVED_MEM_CURRENT = 2;
        RESERVED_MEM_HIGH = 3;
    }
    AllocationType(u32): cudaMemAllocationType CUmemAllocationType hipMemAllocationType,
        prefixes cudaMemAllocationType CU_MEM_ALLOCATION_TYPE_ hipMemAllocationType {
        PINNED = 1;
    }
    HandleTypes(u32): cudaMemAllocationHandleType CUmemAllocationHandleType hipMemAllocationHandleType,
        prefixes cudaMemHandleType CU_MEM_HANDLE_TYPE_ hipMemHandleType {
        NONE = 0;
        POSIX_FILE_DESCRIPTOR = 1;
    }
    LocationType(u32): cudaMemLocationType CUmemLocationType hipMemLocationType,
        prefixes cudaMemLocationType CU_MEM_LOCATION_TYPE_ hipMemLocationType {
        DEVICE = 1;
        HOST = 2;
        HOST_NUMA = 3;
        HOST_NUMA_CURRENT = 4;
    }
    Access(u32): cudaMemAccessFlags CUmemAccess_flags hipMemAccessFlags,
        prefixes cudaMemAccessFlagsProt CU_MEM_ACCESS_FLAGS_PROT_ hipMemAccessFlagsProt {
        NONE = 0;
        READ = 1;
        READ_WRITE = 3;
    }
    Granularity(u32): CUmemAllocationGranularity_flags hipMemAllocationGranularity_flags,
        prefixes CU_MEM_ALLOC_GRANULARITY_ hipMemAllocationGranularity {
        MINIMUM = 0;
        RECOMMENDED = 1;
    }
    Advice(u32): cudaMemoryAdvise CUmem_advise hipMemoryAdvise, prefixes cudaMemAdvise CU_MEM_ADVISE_ hipMemAdvise {
        SET_READ_MOSTLY = 1;
        UNSET_READ_MOSTLY = 2;
        SET_PREFERRED_LOCATION = 3;
        UNSET_PREFERRED_LOCATION = 4;
        SET_ACCESSED_BY = 5;
        UNSET_ACCESSED_BY = 6;
    }
    IpcFlags(u32), prefixes cudaIpcMem CU_IPC_MEM_ hipIpcMem {
        LAZY_ENABLE_PEER_ACCESS = 1;
    }
}

flags!(HostFlags, RegisterFlags);

structures! {
    Location: cudaMemLocation CUmemLocation hipMemLocation {
        kind: LocationType = "type",
        id: i32,
    }
    PoolProperties: cudaMemPoolProps CUmemPoolProps hipMemPoolProps {
        alloc_type: AllocationType,
        handle_types: HandleTypes,
        location: Location,
        win32_security_attributes: u64,
        max_size: usize = "max_size" | "-",
        _reserved: [u8; 56],
    }
    BlockProperties: CUmemAllocationProp hipMemAllocationProp {
        kind: AllocationType = "type",
        handle_types: HandleTypes = "requestedHandleTypes" | "requestedHandleType",
        location: Location,
        win32_handle_meta_data: u64,
        _alloc_flags: [u8; 8],
    }
    AccessDescription: cudaMemAccessDesc CUmemAccessDesc hipMemAccessDesc {
        location: Location,
        flags: Access,
    }
    /// What one process gives another, to share memory or an event.
    IpcHandle: cudaIpcMemHandle_t cudaIpcEventHandle_t CUipcMemHandle CUipcEventHandle hipIpcMemHandle_t hipIpcEventHandle_t
        cudaMemPoolPtrExportData CUmemPoolPtrExportData {
        reserved: [u8; 64],
    }
    PointerAttributes: cudaPointerAttributes {
        kind: MemoryType = "type",
        device: i32,
        device_pointer: u64,
        host_pointer: u64,
        ..
    }
    HipPointerAttributes: hipPointerAttribute_t {
        kind: MemoryType = "type",
        device: i32,
        device_pointer: u64,
        host_pointer: u64,
        is_managed: u32,
        allocation_flags: u32,
    }
}
