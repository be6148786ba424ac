//! Contexts, their settings, and the lookup of functions.

use crate::Untyped;

enumerations! {
    Limit(u32): cudaLimit CUlimit hipLimit_t, prefixes cudaLimit CU_LIMIT_ hipLimit {
        STACK_SIZE = 0;
        PRINTF_FIFO_SIZE = 1;
        MALLOC_HEAP_SIZE = 2;
        DEV_RUNTIME_SYNC_DEPTH = 3;
        DEV_RUNTIME_PENDING_LAUNCH_COUNT = 4;
        MAX_L2_FETCH_GRANULARITY = 5;
        PERSISTING_L2_CACHE_SIZE = 6;
    }
    ContextFlags(u32), prefixes cudaDevice CU_CTX_ hipDevice {
        MAP_HOST = 8;
    }
    CacheConfig(u32): cudaFuncCache CUfunc_cache hipFuncCache_t {}
    SharedMemoryConfig(u32): cudaSharedMemConfig CUsharedconfig hipSharedMemConfig {}
    PeerAttribute(u32): cudaDeviceP2PAttr CUdevice_P2PAttribute, prefixes cudaDevP2PAttr CU_DEVICE_P2P_ATTRIBUTE_ {
        ACCESS_SUPPORTED = 2;
    }
    HipPeerAttribute(u32): hipDeviceP2PAttr, prefixes hipDevP2PAttr {
        ACCESS_SUPPORTED = 1;
    }

    /// Which form of a function a lookup wants, if not that of the lookup's own name.
    LookupFlags(u64), prefixes cudaEnable CU_GET_PROC_ADDRESS_ hipEnable {
        DEFAULT = 0;
        LEGACY_STREAM = 1;
        PER_THREAD_DEFAULT_STREAM = 2;
    }
    LookupResult(u32): cudaDriverEntryPointQueryResult CUdriverProcAddressQueryResult hipDriverProcAddressQueryResult,
        prefixes cudaDriverEntryPoint CU_GET_PROC_ADDRESS_ HIP_GET_PROC_ADDRESS_ {
        SUCCESS = 0;
        SYMBOL_NOT_FOUND = 1;
    }
}

flags!(ContextFlags);

structures! {
    ContextParameters: CUctxCreateParams {
        affinity: Untyped = "execAffinityParams",
        affinity_count: i32 = "numExecAffinityParams",
        graphics: Untyped = "cigParams",
    }
    Uuid: CUuuid hipUUID {
        bytes: [u8; 16],
    }
}
