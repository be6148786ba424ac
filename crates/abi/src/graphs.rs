//! Graphs, and the parameters of their nodes. HIP puts the members of some of these in alphabetical order.

use crate::copies::{Copy3d, DriverCopy3d};
use crate::kernels::{Dim3, Pointers, Sides};
use crate::memory::PoolProperties;
use crate::streams::HostFunction;
use crate::{Handle, Untyped};

enumerations! {
    NodeType(u32): cudaGraphNodeType CUgraphNodeType hipGraphNodeType,
        prefixes cudaGraphNodeType CU_GRAPH_NODE_TYPE_ hipGraphNodeType {
        KERNEL = 0;
        MEMCPY = 1;
        MEMSET = 2;
        HOST = 3;
        GRAPH = 4;
        EMPTY = 5;
        WAIT_EVENT = 6;
        EVENT_RECORD = 7;
        MEM_ALLOC = 10;
        MEM_FREE = 11;
        CONDITIONAL = 13;
    }
    ConditionalType(u32): cudaGraphConditionalNodeType CUgraphConditionalNodeType,
        prefixes cudaGraphCondType CU_GRAPH_COND_TYPE_ {
        IF = 0;
        WHILE = 1;
        SWITCH = 2;
    }
    ConditionFlags(u32), prefixes cudaGraphCond CU_GRAPH_COND_ {
        ASSIGN_DEFAULT = 1;
    }
    UserObjectFlags(u32), prefixes cudaUserObject CU_USER_OBJECT_ {
        NO_DESTRUCTOR_SYNC = 1;
    }
    RetainFlags(u32), prefixes cudaGraphUserObject CU_GRAPH_USER_OBJECT_ {
        MOVE = 1;
    }
    InstantiateFlags(u64),
        prefixes cudaGraphInstantiateFlag CUDA_GRAPH_INSTANTIATE_FLAG_ hipGraphInstantiateFlag {
        DEVICE_LAUNCH = 4;
    }
    InstantiateResult(u32): cudaGraphInstantiateResult CUgraphInstantiateResult hipGraphInstantiateResult,
        prefixes cudaGraphInstantiate CUDA_GRAPH_INSTANTIATE_ hipGraphInstantiate {
        SUCCESS = 0;
        ERROR = 1;
    }
    UpdateResult(u32): cudaGraphExecUpdateResult CUgraphExecUpdateResult hipGraphExecUpdateResult,
        prefixes cudaGraphExecUpdate CU_GRAPH_EXEC_UPDATE_ hipGraphExecUpdate {
        SUCCESS = 0;
        ERROR_TOPOLOGY_CHANGED = 2;
        ERROR_NODE_TYPE_CHANGED = 3;
    }
}

flags!(InstantiateFlags);

structures! {
    /// All zeros is an ordinary edge.
    #[derive(Default, PartialEq, Eq)]
    EdgeData: cudaGraphEdgeData CUgraphEdgeData hipGraphEdgeData {
        _bytes: [u8; 8],
    }
    UpdateReport: cudaGraphExecUpdateResultInfo CUgraphExecUpdateResultInfo {
        result: UpdateResult,
        error_node: Handle,
        error_from_node: Handle,
    }
    Instantiation: cudaGraphInstantiateParams CUDA_GRAPH_INSTANTIATE_PARAMS {
        flags: InstantiateFlags,
        upload_stream: Handle = "uploadStream" | "hUploadStream",
        failed_node: Handle = "errNode_out" | "hErrNode_out",
        result: InstantiateResult = "result_out",
    }
    HipInstantiation: hipGraphInstantiateParams {
        failed_node: Handle = "errNode_out",
        flags: InstantiateFlags,
        result: InstantiateResult = "result_out",
        upload_stream: Handle,
    }

    KernelNode: cudaKernelNodeParams {
        function: Handle = "func",
        grid: Dim3 = "gridDim",
        block: Dim3 = "blockDim",
        dynamic_shared: u32 = "sharedMemBytes",
        arguments: Pointers = "kernelParams",
        extra: Pointers,
    }
    DriverKernelNode: CUDA_KERNEL_NODE_PARAMS_v1 {
        launch: DriverKernelLaunch = "",
    }
    /// It may name a kernel in place of a function.
    DriverKernelNode2: CUDA_KERNEL_NODE_PARAMS_v2 {
        launch: DriverKernelLaunch = "",
        kernel: Handle = "kern",
        ..
    }
    /// What both of those begin with.
    DriverKernelLaunch {
        function: Handle = "func",
        grid: Sides = "gridDim",
        block: Sides = "blockDim",
        dynamic_shared: u32 = "sharedMemBytes",
        arguments: Pointers = "kernelParams",
        extra: Pointers,
    }
    HipKernelNode: hipKernelNodeParams {
        block: Dim3 = "blockDim",
        extra: Pointers,
        function: Handle = "func",
        grid: Dim3 = "gridDim",
        arguments: Pointers = "kernelParams",
        dynamic_shared: u32 = "sharedMemBytes",
    }
    FillNode: cudaMemsetParams CUDA_MEMSET_NODE_PARAMS {
        address: u64 = "dst",
        pitch: usize,
        value: u32,
        element_size: u32,
        width: usize,
        height: usize,
    }
    HipFillNode: hipMemsetParams {
        address: u64 = "dst",
        element_size: u32,
        height: usize,
        pitch: usize,
        value: u32,
        width: usize,
    }
    HostNode: cudaHostNodeParams CUDA_HOST_NODE_PARAMS hipHostNodeParams {
        function: HostFunction = "fn",
        data: usize = "userData",
    }
    AllocationNode: cudaMemAllocNodeParams CUDA_MEM_ALLOC_NODE_PARAMS hipMemAllocNodeParams {
        pool: PoolProperties = "poolProps",
        access_descs: Untyped,
        access_desc_count: usize,
        size: usize = "bytesize",
        address: u64 = "dptr",
    }
    ConditionalNode: cudaConditionalNodeParams CUDA_CONDITIONAL_NODE_PARAMS {
        condition: Handle = "handle",
        kind: ConditionalType = "type",
        count: u32 = "size",
        bodies: usize = "phGraph_out",
        ..
    }
    CopyNode: cudaMemcpyNodeParams {
        _flags: [u8; 16],
        copy: Copy3d = "copyParams",
    }
    DriverCopyNode: CUDA_MEMCPY_NODE_PARAMS {
        _flags: [u8; 16],
        copy: DriverCopy3d = "copyParams",
    }
    ChildNode: cudaChildGraphNodeParams CUDA_CHILD_GRAPH_NODE_PARAMS {
        graph: Handle,
        ..
    }
    /// One of the structures above follows it, at [`AnyNode::DETAILS`].
    AnyNode: cudaGraphNodeParams CUgraphNodeParams {
        kind: NodeType = "type",
        _reserved0: [u8; 12],
        ..
    }
}

impl AnyNode {
    pub const DETAILS: usize = size_of::<Self>();
}
