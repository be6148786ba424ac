//! Graphs.

use redden_abi::graphs::{FillNode, HipFillNode, HipInstantiation, HipKernelNode, KernelNode};
use redden_abi::{Handle, In, Out, Result};

use crate::api::graph_nodes::{self, add, set, update};
use crate::api::graphs::instantiation_result;
use crate::context::Call;
use crate::kernel::launch::KernelCall;
use crate::memory::transfer::Fill;
use crate::stream::Executable;

fn kernel(call: Call, node: In<HipKernelNode>) -> Result<KernelCall> {
    let HipKernelNode { function, grid, block, dynamic_shared, arguments, extra } = node.get()?;
    graph_nodes::kernel(call, KernelNode { function, grid, block, dynamic_shared, arguments, extra })
}

fn fill(call: Call, node: In<HipFillNode>) -> Result<Fill> {
    let HipFillNode { address, pitch, value, element_size, width, height } = node.get()?;
    graph_nodes::fill(call, FillNode { address, pitch, value, element_size, width, height })
}

entry_points! { "HIP's own forms: graphs", |call|
    Hip[hipGraphInstantiateWithParams]
    (executable: Out<Handle>, graph: Handle, parameters: Out<HipInstantiation>) {
        let given = parameters.get()?;
        let outcome = executable.set_with(|| Executable::create(graph, given.flags));
        let result = instantiation_result(&outcome);
        parameters.set(HipInstantiation { failed_node: Handle::NULL, result, ..given })?;
        outcome
    }

    Hip[hipGraphAddKernelNode]
    (node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, parameters: In<HipKernelNode>) {
        add(node, graph, after, count, kernel(call, parameters)?)
    }
    Hip[hipGraphKernelNodeSetParams]
    (node: Handle, parameters: In<HipKernelNode>) { set(node, kernel(call, parameters)?) }
    Hip[hipGraphExecKernelNodeSetParams]
    (executable: Handle, node: Handle, parameters: In<HipKernelNode>) {
        update(executable, node, kernel(call, parameters)?)
    }
    Hip[hipGraphKernelNodeGetParams]
    (node: Handle, parameters: Out<HipKernelNode>) {
        let KernelNode { function, grid, block, dynamic_shared, arguments, extra } =
            graph_nodes::kernel_parameters(call, node)?;
        parameters.set(HipKernelNode { function, grid, block, dynamic_shared, arguments, extra })
    }

    Hip[hipGraphAddMemsetNode]
    (node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, parameters: In<HipFillNode>) {
        add(node, graph, after, count, fill(call, parameters)?)
    }
    Hip[hipGraphMemsetNodeSetParams]
    (node: Handle, parameters: In<HipFillNode>) { set(node, fill(call, parameters)?) }
    Hip[hipGraphExecMemsetNodeSetParams]
    (executable: Handle, node: Handle, parameters: In<HipFillNode>) {
        update(executable, node, fill(call, parameters)?)
    }
    Hip[hipGraphMemsetNodeGetParams]
    (node: Handle, parameters: Out<HipFillNode>) {
        let FillNode { address, pitch, value, element_size, width, height } =
            graph_nodes::fill_parameters(node)?;
        parameters.set(HipFillNode { address, pitch, value, element_size, width, height })
    }
}
