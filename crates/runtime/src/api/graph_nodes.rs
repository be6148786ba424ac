//! For each type of node: adding one, reading it, and changing it in a graph or in an executable graph.

use std::sync::Arc;

use redden_abi::copies::{Copy3d, Direction, DriverCopy3d, HipCopy3d};
use redden_abi::graphs::{
    AllocationNode, DriverKernelLaunch, DriverKernelNode, DriverKernelNode2, FillNode, HostNode, KernelNode,
};
use redden_abi::{Handle, In, Out, Result, Status};
use redden_device::{Pattern, Placement};

use super::copies::{from_symbol, to_symbol};
use super::pools::device_of;
use crate::context::Call;
use crate::handles::lock;
use crate::kernel::launch::{Arguments, KernelCall, LaunchRequest};
use crate::memory::allocation::Origin;
use crate::memory::boxes::{self, CopyDescription};
use crate::memory::ordered::{Allocate, Free};
use crate::memory::reserve;
use crate::memory::transfer::{Fill, Transfer};
use crate::stream::{EXECUTABLES, Event, GRAPHS, Graph, HostCall, Node, Nothing, Record, Wait, Work};

pub fn kernel(call: Call, node: KernelNode) -> Result<KernelCall> {
    let request = LaunchRequest {
        function: node.function,
        grid: node.grid.into(),
        block: node.block.into(),
        dynamic_shared: node.dynamic_shared as usize,
        arguments: Arguments::either(node.arguments, node.extra)?,
        cooperative: false,
    };
    request.accept(call, call.context()?)
}

/// `named` is the kernel to launch if there is no function.
fn driver_kernel(call: Call, launch: DriverKernelLaunch, named: Handle) -> Result<KernelCall> {
    let DriverKernelLaunch { function, grid, block, dynamic_shared, arguments, extra } = launch;
    let function = if function == Handle::NULL { named } else { function };
    kernel(
        call,
        KernelNode { function, grid: grid.into(), block: block.into(), dynamic_shared, arguments, extra },
    )
}

fn first_form(call: Call, node: In<DriverKernelNode>) -> Result<KernelCall> {
    driver_kernel(call, node.get()?.launch, Handle::NULL)
}

pub fn second_form(call: Call, node: DriverKernelNode2) -> Result<KernelCall> {
    driver_kernel(call, node.launch, node.kernel)
}

pub fn fill(call: Call, node: FillNode) -> Result<Fill> {
    let FillNode { address, pitch, value, element_size, width, height } = node;
    let pattern = match element_size {
        1 => Pattern::Byte(value as u8),
        2 => Pattern::Half(value as u16),
        4 => Pattern::Word(value),
        _ => return Err(Status::INVALID_VALUE.into()),
    };
    Fill::plane(call, address, pitch, pattern, width, height)
}

pub fn kernel_parameters(call: Call, node: Handle) -> Result<KernelNode> {
    let node = Node::get(node)?;
    let KernelCall { function, launch } = &*node.work_as()?;
    let info = function.info(call.context()?)?;
    let (bytes, pointers) = &mut *lock(&node.lent_arguments);
    // Refilled in place, so that what an earlier call gave out stays valid.
    bytes.clone_from(&launch.arguments);
    pointers.clear();
    pointers.extend(info.parameters.iter().map(|place| bytes.as_ptr() as u64 + place.start as u64));
    Ok(KernelNode {
        function: function.stub.get().copied().unwrap_or(function.handle),
        grid: launch.grid.into(),
        block: launch.block.into(),
        dynamic_shared: launch.dynamic_shared,
        // SAFETY: it goes straight to the program.
        arguments: unsafe { In::lent(pointers.as_ptr().cast()) },
        extra: In::NULL,
    })
}

pub fn fill_parameters(node: Handle) -> Result<FillNode> {
    let fill = Node::get(node)?.work_as::<Fill>()?;
    Ok(FillNode {
        address: fill.to.address,
        pitch: fill.to.pitch,
        value: fill.pattern.value(),
        element_size: fill.pattern.size() as u32,
        width: fill.extent.width / fill.pattern.size(),
        height: fill.extent.height,
    })
}

pub fn host(node: HostNode) -> Result<HostCall> {
    HostCall::new(node.function, node.data)
}

pub fn allocation(call: Call, parameters: Out<AllocationNode>) -> Result<Allocate> {
    let given = parameters.get()?;
    let context = call.admit(device_of(given.pool)?)?;
    Status::INVALID_VALUE.unless(given.size > 0)?;
    let block = reserve(context, given.size, Placement::Device, Origin::Allocated, 0)?;
    parameters.set(AllocationNode { address: block.publish(), ..given }).map(|()| Allocate(block))
}

pub fn add(node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, work: impl Work) -> Result<()> {
    node.set_with(|| GRAPHS.get(graph)?.add(Arc::new(work), &after.all(count)?))
}

pub fn set(node: Handle, work: impl Work) -> Result<()> {
    Node::get(node)?.set_work(Arc::new(work))
}

pub fn update(executable: Handle, node: Handle, work: impl Work) -> Result<()> {
    EXECUTABLES.get(executable)?.set_work(node, Arc::new(work))
}

entry_points! { "Graph nodes", |call|
    Runtime[cudaGraphAddEmptyNode] Driver[cuGraphAddEmptyNode] Hip[hipGraphAddEmptyNode]
    (node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize) {
        add(node, graph, after, count, Nothing)
    }

    Runtime[cudaGraphAddKernelNode]
    (node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, parameters: In<KernelNode>) {
        add(node, graph, after, count, kernel(call, parameters.get()?)?)
    }
    Driver[cuGraphAddKernelNode]
    (node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, parameters: In<DriverKernelNode>) {
        add(node, graph, after, count, first_form(call, parameters)?)
    }
    Driver[cuGraphAddKernelNode_v2]
    (node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, parameters: In<DriverKernelNode2>) {
        add(node, graph, after, count, second_form(call, parameters.get()?)?)
    }
    Runtime[cudaGraphKernelNodeSetParams]
    (node: Handle, parameters: In<KernelNode>) {
        set(node, kernel(call, parameters.get()?)?)
    }
    Driver[cuGraphKernelNodeSetParams]
    (node: Handle, parameters: In<DriverKernelNode>) {
        set(node, first_form(call, parameters)?)
    }
    Driver[cuGraphKernelNodeSetParams_v2]
    (node: Handle, parameters: In<DriverKernelNode2>) {
        set(node, second_form(call, parameters.get()?)?)
    }
    Runtime[cudaGraphExecKernelNodeSetParams]
    (executable: Handle, node: Handle, parameters: In<KernelNode>) {
        update(executable, node, kernel(call, parameters.get()?)?)
    }
    Driver[cuGraphExecKernelNodeSetParams]
    (executable: Handle, node: Handle, parameters: In<DriverKernelNode>) {
        update(executable, node, first_form(call, parameters)?)
    }
    Driver[cuGraphExecKernelNodeSetParams_v2]
    (executable: Handle, node: Handle, parameters: In<DriverKernelNode2>) {
        update(executable, node, second_form(call, parameters.get()?)?)
    }
    Runtime[cudaGraphKernelNodeGetParams]
    (node: Handle, parameters: Out<KernelNode>) {
        parameters.set(kernel_parameters(call, node)?)
    }

    Runtime[cudaGraphAddMemcpyNode] Hip[hipGraphAddMemcpyNode]
    (node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, copy: In<Copy3d>) {
        add(node, graph, after, count, copy.get()?.transfer(call)?)
    }
    Driver[cuGraphAddMemcpyNode]
    (node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, copy: In<DriverCopy3d>) {
        add(node, graph, after, count, copy.get()?.transfer(call)?)
    }
    Hip[hipDrvGraphAddMemcpyNode]
    (node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, copy: In<HipCopy3d>) {
        add(node, graph, after, count, copy.get()?.transfer(call)?)
    }
    Runtime[cudaGraphAddMemcpyNode1D] Hip[hipGraphAddMemcpyNode1D]
    (
        node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, to: u64, from: u64, size: usize,
        direction: Direction,
    ) {
        add(node, graph, after, count, Transfer::line(call, to, from, size, direction)?)
    }
    Runtime[cudaGraphAddMemcpyNodeToSymbol] Hip[hipGraphAddMemcpyNodeToSymbol]
    (
        node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, shadow: Handle, from: u64, size: usize,
        offset: usize, direction: Direction,
    ) {
        add(node, graph, after, count, to_symbol(call, shadow, from, size, offset, direction)?)
    }
    Runtime[cudaGraphAddMemcpyNodeFromSymbol] Hip[hipGraphAddMemcpyNodeFromSymbol]
    (
        node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, to: u64, shadow: Handle, size: usize,
        offset: usize, direction: Direction,
    ) {
        add(node, graph, after, count, from_symbol(call, to, shadow, size, offset, direction)?)
    }
    Runtime[cudaGraphMemcpyNodeSetParams] Hip[hipGraphMemcpyNodeSetParams]
    (node: Handle, copy: In<Copy3d>) {
        set(node, copy.get()?.transfer(call)?)
    }
    Runtime[cudaGraphMemcpyNodeSetParams1D] Hip[hipGraphMemcpyNodeSetParams1D]
    (node: Handle, to: u64, from: u64, size: usize, direction: Direction) {
        set(node, Transfer::line(call, to, from, size, direction)?)
    }
    Runtime[cudaGraphExecMemcpyNodeSetParams] Hip[hipGraphExecMemcpyNodeSetParams]
    (executable: Handle, node: Handle, copy: In<Copy3d>) {
        update(executable, node, copy.get()?.transfer(call)?)
    }
    Runtime[cudaGraphExecMemcpyNodeSetParams1D] Hip[hipGraphExecMemcpyNodeSetParams1D]
    (executable: Handle, node: Handle, to: u64, from: u64, size: usize, direction: Direction) {
        update(executable, node, Transfer::line(call, to, from, size, direction)?)
    }
    /// Gives an equivalent copy whose positions are zero.
    Runtime[cudaGraphMemcpyNodeGetParams] Hip[hipGraphMemcpyNodeGetParams]
    (node: Handle, copy: Out<Copy3d>) {
        let transfer = Node::get(node)?.work_as::<Transfer>()?;
        copy.set(boxes::describe(*transfer))
    }

    Runtime[cudaGraphAddMemsetNode] Driver[cuGraphAddMemsetNode]
    (node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, parameters: In<FillNode>) {
        add(node, graph, after, count, fill(call, parameters.get()?)?)
    }
    Runtime[cudaGraphMemsetNodeSetParams] Driver[cuGraphMemsetNodeSetParams]
    (node: Handle, parameters: In<FillNode>) {
        set(node, fill(call, parameters.get()?)?)
    }
    Runtime[cudaGraphExecMemsetNodeSetParams] Driver[cuGraphExecMemsetNodeSetParams]
    (executable: Handle, node: Handle, parameters: In<FillNode>) {
        update(executable, node, fill(call, parameters.get()?)?)
    }
    Runtime[cudaGraphMemsetNodeGetParams] Driver[cuGraphMemsetNodeGetParams]
    (node: Handle, parameters: Out<FillNode>) {
        parameters.set(fill_parameters(node)?)
    }

    Runtime[cudaGraphAddHostNode] Driver[cuGraphAddHostNode] Hip[hipGraphAddHostNode]
    (node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, parameters: In<HostNode>) {
        add(node, graph, after, count, host(parameters.get()?)?)
    }
    Runtime[cudaGraphHostNodeSetParams] Driver[cuGraphHostNodeSetParams] Hip[hipGraphHostNodeSetParams]
    (node: Handle, parameters: In<HostNode>) {
        set(node, host(parameters.get()?)?)
    }
    Runtime[cudaGraphExecHostNodeSetParams] Driver[cuGraphExecHostNodeSetParams] Hip[hipGraphExecHostNodeSetParams]
    (executable: Handle, node: Handle, parameters: In<HostNode>) {
        update(executable, node, host(parameters.get()?)?)
    }
    Runtime[cudaGraphHostNodeGetParams] Driver[cuGraphHostNodeGetParams] Hip[hipGraphHostNodeGetParams]
    (node: Handle, parameters: Out<HostNode>) {
        let host = Node::get(node)?.work_as::<HostCall>()?;
        parameters.set(HostNode { function: Some(host.function), data: host.data })
    }

    Runtime[cudaGraphAddChildGraphNode] Driver[cuGraphAddChildGraphNode] Hip[hipGraphAddChildGraphNode]
    (node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, inner: Handle) {
        let child = GRAPHS.get(inner)?.duplicate();
        node.set_with(|| GRAPHS.get(graph)?.add(child, &after.all(count)?))
    }
    Runtime[cudaGraphExecChildGraphNodeSetParams] Driver[cuGraphExecChildGraphNodeSetParams]
    Hip[hipGraphExecChildGraphNodeSetParams]
    (executable: Handle, node: Handle, inner: Handle) {
        EXECUTABLES.get(executable)?.set_work(node, GRAPHS.get(inner)?.duplicate())
    }
    Runtime[cudaGraphChildGraphNodeGetGraph] Driver[cuGraphChildGraphNodeGetGraph] Hip[hipGraphChildGraphNodeGetGraph]
    (node: Handle, graph: Out<Handle>) {
        let inner = Node::get(node)?.work_as::<Graph>()?;
        graph.set(inner.published().handle)
    }

    Runtime[cudaGraphAddEventRecordNode] Driver[cuGraphAddEventRecordNode] Hip[hipGraphAddEventRecordNode]
    (node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, event: Handle) {
        add(node, graph, after, count, Record(Event::get(call, event)?))
    }
    Runtime[cudaGraphAddEventWaitNode] Driver[cuGraphAddEventWaitNode] Hip[hipGraphAddEventWaitNode]
    (node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, event: Handle) {
        add(node, graph, after, count, Wait(Event::get(call, event)?))
    }
    Runtime[cudaGraphEventRecordNodeSetEvent] Driver[cuGraphEventRecordNodeSetEvent]
    Hip[hipGraphEventRecordNodeSetEvent]
    (node: Handle, event: Handle) {
        set(node, Record(Event::get(call, event)?))
    }
    Runtime[cudaGraphEventWaitNodeSetEvent] Driver[cuGraphEventWaitNodeSetEvent] Hip[hipGraphEventWaitNodeSetEvent]
    (node: Handle, event: Handle) {
        set(node, Wait(Event::get(call, event)?))
    }
    Runtime[cudaGraphExecEventRecordNodeSetEvent] Driver[cuGraphExecEventRecordNodeSetEvent]
    Hip[hipGraphExecEventRecordNodeSetEvent]
    (executable: Handle, node: Handle, event: Handle) {
        update(executable, node, Record(Event::get(call, event)?))
    }
    Runtime[cudaGraphExecEventWaitNodeSetEvent] Driver[cuGraphExecEventWaitNodeSetEvent]
    Hip[hipGraphExecEventWaitNodeSetEvent]
    (executable: Handle, node: Handle, event: Handle) {
        update(executable, node, Wait(Event::get(call, event)?))
    }
    Runtime[cudaGraphEventRecordNodeGetEvent, cudaGraphEventWaitNodeGetEvent]
    Driver[cuGraphEventRecordNodeGetEvent, cuGraphEventWaitNodeGetEvent]
    Hip[hipGraphEventRecordNodeGetEvent, hipGraphEventWaitNodeGetEvent]
    (node: Handle, event: Out<Handle>) {
        let node = Node::get(node)?;
        let recorded = node.work_as().map(|work: Arc<Record>| work.0.handle);
        event.set(recorded.or_else(|_| node.work_as().map(|work: Arc<Wait>| work.0.handle))?)
    }

    /// The memory stays set aside for as long as the graph exists.
    Runtime[cudaGraphAddMemAllocNode] Driver[cuGraphAddMemAllocNode] Hip[hipGraphAddMemAllocNode]
    (node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, parameters: Out<AllocationNode>) {
        add(node, graph, after, count, allocation(call, parameters)?)
    }
    Runtime[cudaGraphAddMemFreeNode] Driver[cuGraphAddMemFreeNode]
    Hip[hipDrvGraphAddMemFreeNode, hipGraphAddMemFreeNode]
    (node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, address: u64) {
        add(node, graph, after, count, Free::in_graph(call, address)?)
    }
}
