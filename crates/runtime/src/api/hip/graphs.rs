//! HIP puts the fields of these structures in alphabetical order.

use crate::api::capture::describe;
use crate::api::graph_nodes::{self, FillParameters, KernelParameters, add, set, update};
use crate::api::graphs::update_whole;
use crate::ffi::{In, Out};
use crate::graph::Executable;
use crate::handles::Handle;
use crate::status::Result;
use crate::work::Work;

/// `hipKernelNodeParams`.
#[derive(Clone, Copy)]
#[repr(C)]
struct KernelNode<List = In<In<u8>>> {
    block: [u32; 3],
    extra: List,
    function: Handle,
    grid: [u32; 3],
    arguments: List,
    dynamic_shared: u32,
}

/// `hipMemsetParams`.
#[derive(Clone, Copy)]
#[repr(C)]
struct FillNode {
    address: u64,
    element_size: u32,
    height: usize,
    pitch: usize,
    value: u32,
    width: usize,
}

/// `hipGraphInstantiateParams`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Instantiation {
    failed_node: Handle,
    flags: u64,
    result: u32,
    upload_stream: Handle,
}

fn kernel(node: In<KernelNode>) -> Result<Work> {
    let KernelNode { function, grid, block, dynamic_shared, arguments, extra } = node.get()?;
    graph_nodes::kernel(KernelParameters { function, grid, block, dynamic_shared, arguments, extra })
}

fn fill(node: In<FillNode>) -> Result<Work> {
    let FillNode { address, pitch, value, element_size, width, height } = node.get()?;
    graph_nodes::fill(FillParameters { address, pitch, value, element_size, width, height })
}

entry_points! { "HIP's own forms: graphs":
    / hipGraphInstantiate(executable: Out<Handle>, graph: Handle) {
        executable.set_with(|| Executable::create(graph, 0))
    }
    / hipGraphInstantiateWithParams(executable: Out<Handle>, graph: Handle, parameters: Out<Instantiation>) {
        let given = parameters.get()?;
        let outcome = executable.set_with(|| Executable::create(graph, given.flags));
        parameters.set(Instantiation { failed_node: Handle::NULL, result: outcome.is_err().into(), ..given })?;
        outcome
    }
    / hipGraphExecUpdate(executable: Handle, graph: Handle, failed_node: Out<Handle>, result: Out<u32>) {
        update_whole(executable, graph, |code, node| {
            failed_node.set_if_wanted(node);
            result.set(code)
        })
    }
    / hipStreamGetCaptureInfo | hipStreamGetCaptureInfo_spt(stream: Handle, status: Out<u32>, id: Out<Handle>) {
        describe(stream, status, id, Out::unwanted(), Out::unwanted(), Out::unwanted())
    }

    / hipGraphAddKernelNode(
        node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, parameters: In<KernelNode>
    ) {
        add(node, graph, after, count, kernel(parameters)?)
    }
    / hipGraphKernelNodeSetParams(node: Handle, parameters: In<KernelNode>) { set(node, kernel(parameters)?) }
    / hipGraphExecKernelNodeSetParams(executable: Handle, node: Handle, parameters: In<KernelNode>) {
        update(executable, node, kernel(parameters)?)
    }
    / hipGraphKernelNodeGetParams(node: Handle, parameters: Out<KernelNode<*const u64>>) {
        let KernelParameters { function, grid, block, dynamic_shared, arguments, extra } =
            graph_nodes::kernel_parameters(node)?;
        parameters.set(KernelNode { function, grid, block, dynamic_shared, arguments, extra })
    }

    / hipGraphAddMemsetNode(
        node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, parameters: In<FillNode>
    ) {
        add(node, graph, after, count, fill(parameters)?)
    }
    / hipGraphMemsetNodeSetParams(node: Handle, parameters: In<FillNode>) { set(node, fill(parameters)?) }
    / hipGraphExecMemsetNodeSetParams(executable: Handle, node: Handle, parameters: In<FillNode>) {
        update(executable, node, fill(parameters)?)
    }
    / hipGraphMemsetNodeGetParams(node: Handle, parameters: Out<FillNode>) {
        let FillParameters { address, pitch, value, element_size, width, height } =
            graph_nodes::fill_parameters(node)?;
        parameters.set(FillNode { address, pitch, value, element_size, width, height })
    }
}
