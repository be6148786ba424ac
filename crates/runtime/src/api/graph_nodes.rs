//! For each type of node: adding one, reading it, and changing it in a graph or in an executable graph.

use redden_device::{Pattern, Placement};

use super::copies::{BoxCopy, DriverBoxCopy, from_symbol, to_symbol};
use super::pools::PoolProperties;
use crate::allocation::{Allocation, Origin};
use crate::context::Context;
use crate::event::Event;
use crate::ffi::{In, Out};
use crate::graph::{EXECUTABLES, GRAPHS, Node};
use crate::graph_memory;
use crate::handles::{Handle, lock};
use crate::process::primary_context;
use crate::status::{Result, Status};
use crate::transfer::{Direction, Fill, Transfer};
use crate::work::{Arguments, HostCall, LaunchRequest, Work};

/// `cudaKernelNodeParams`. The driver's structure begins alike.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct KernelParameters<List = In<In<u8>>> {
    pub function: Handle,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared: u32,
    pub arguments: List,
    pub extra: List,
}

/// `CUDA_KERNEL_NODE_PARAMS_v2`, which may name a kernel in place of a function.
#[derive(Clone, Copy)]
#[repr(C)]
struct DriverKernelParameters {
    common: KernelParameters,
    kernel: Handle,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct FillParameters {
    pub address: u64,
    pub pitch: usize,
    pub value: u32,
    pub element_size: u32,
    pub width: usize,
    pub height: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct HostParameters {
    function: Option<extern "C" fn(usize)>,
    data: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct AllocationParameters {
    pool: PoolProperties,
    access: [usize; 2],
    size: usize,
    address: u64,
}

pub fn kernel(
    KernelParameters { function, grid, block, dynamic_shared, arguments, extra }: KernelParameters,
) -> Result<Work> {
    let (dynamic_shared, arguments) = (dynamic_shared as usize, Arguments::either(arguments, extra)?);
    let request = LaunchRequest { function, grid, block, dynamic_shared, arguments, cooperative: false };
    request.accept(Context::current()?).map(Work::Kernel)
}

fn driver_kernel(parameters: In<DriverKernelParameters>) -> Result<Work> {
    let DriverKernelParameters { common, kernel: named } = parameters.get()?;
    kernel(if common.function == Handle::NULL {
        KernelParameters { function: named, ..common }
    } else {
        common
    })
}

pub fn fill(parameters: FillParameters) -> Result<Work> {
    let FillParameters { address, pitch, value, element_size, width, height } = parameters;
    let pattern = match element_size {
        1 => Pattern::Byte(value as u8),
        2 => Pattern::Half(value as u16),
        4 => Pattern::Word(value),
        _ => return Err(Status::INVALID_VALUE),
    };
    Fill::plane(address, pitch, pattern, width, height).map(Work::Fill)
}

pub fn kernel_parameters(node: Handle) -> Result<KernelParameters<*const u64>> {
    let node = Node::get(node)?;
    let Work::Kernel(call) = node.work() else { return Err(Status::INVALID_VALUE) };
    let info = call.function.info(Context::current()?)?;
    let (bytes, pointers) = &mut *lock(&node.lent_arguments);
    // Refilled in place, so that what an earlier call gave out stays valid.
    bytes.clone_from(&call.launch.arguments);
    pointers.clear();
    pointers.extend(info.parameters.iter().map(|place| bytes.as_ptr() as u64 + place.start as u64));
    Ok(KernelParameters {
        function: call.function.stub.get().copied().unwrap_or(call.function.handle),
        grid: call.launch.grid,
        block: call.launch.block,
        dynamic_shared: call.launch.dynamic_shared,
        arguments: pointers.as_ptr(),
        extra: std::ptr::null(),
    })
}

pub fn fill_parameters(node: Handle) -> Result<FillParameters> {
    let Work::Fill(fill) = Node::get(node)?.work() else { return Err(Status::INVALID_VALUE) };
    Ok(FillParameters {
        address: fill.to.address,
        pitch: fill.to.pitch,
        value: fill.pattern.value(),
        element_size: fill.pattern.size() as u32,
        width: fill.extent.width / fill.pattern.size(),
        height: fill.extent.height,
    })
}

fn host(parameters: In<HostParameters>) -> Result<Work> {
    parameters.get().and_then(|given| HostCall::new(given.function, given.data)).map(Work::Host)
}

fn child(graph: Handle) -> Result<Work> {
    Ok(Work::Graph(GRAPHS.get(graph)?.duplicate()))
}

pub fn add(node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, work: Work) -> Result<()> {
    node.set_with(|| GRAPHS.get(graph)?.add(work, &after.all(count)?))
}

pub fn set(node: Handle, work: Work) -> Result<()> {
    Node::get(node)?.set_work(work)
}

pub fn update(executable: Handle, node: Handle, work: Work) -> Result<()> {
    EXECUTABLES.get(executable)?.set_work(node, work)
}

entry_points! { "Graph nodes":
    cudaGraphAddEmptyNode | cuGraphAddEmptyNode / hipGraphAddEmptyNode(
        node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize
    ) {
        add(node, graph, after, count, Work::Nothing)
    }

    cudaGraphAddKernelNode | cuGraphAddKernelNode(
        node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, parameters: In<KernelParameters>
    ) {
        add(node, graph, after, count, kernel(parameters.get()?)?)
    }
    cuGraphAddKernelNode_v2(
        node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize,
        parameters: In<DriverKernelParameters>
    ) {
        add(node, graph, after, count, driver_kernel(parameters)?)
    }
    cudaGraphKernelNodeSetParams | cuGraphKernelNodeSetParams(node: Handle, parameters: In<KernelParameters>) {
        set(node, kernel(parameters.get()?)?)
    }
    cuGraphKernelNodeSetParams_v2(node: Handle, parameters: In<DriverKernelParameters>) {
        set(node, driver_kernel(parameters)?)
    }
    cudaGraphExecKernelNodeSetParams | cuGraphExecKernelNodeSetParams(
        executable: Handle, node: Handle, parameters: In<KernelParameters>
    ) {
        update(executable, node, kernel(parameters.get()?)?)
    }
    cuGraphExecKernelNodeSetParams_v2(
        executable: Handle, node: Handle, parameters: In<DriverKernelParameters>
    ) {
        update(executable, node, driver_kernel(parameters)?)
    }
    cudaGraphKernelNodeGetParams(node: Handle, parameters: Out<KernelParameters<*const u64>>) {
        parameters.set(kernel_parameters(node)?)
    }

    cudaGraphAddMemcpyNode / hipGraphAddMemcpyNode(
        node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, copy: In<BoxCopy>
    ) {
        add(node, graph, after, count, Work::Copy(copy.get()?.transfer()?))
    }
    cuGraphAddMemcpyNode / hipDrvGraphAddMemcpyNode(
        node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, copy: In<DriverBoxCopy>
    ) {
        add(node, graph, after, count, Work::Copy(copy.get()?.transfer()?))
    }
    cudaGraphAddMemcpyNode1D / hipGraphAddMemcpyNode1D(
        node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, to: u64, from: u64, size: usize,
        direction: Direction
    ) {
        add(node, graph, after, count, Work::Copy(Transfer::line(to, from, size, direction)?))
    }
    cudaGraphAddMemcpyNodeToSymbol / hipGraphAddMemcpyNodeToSymbol(
        node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize,
        shadow: Handle, from: u64, size: usize, offset: usize, direction: Direction
    ) {
        add(node, graph, after, count, Work::Copy(to_symbol(shadow, from, size, offset, direction)?))
    }
    cudaGraphAddMemcpyNodeFromSymbol / hipGraphAddMemcpyNodeFromSymbol(
        node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize,
        to: u64, shadow: Handle, size: usize, offset: usize, direction: Direction
    ) {
        add(node, graph, after, count, Work::Copy(from_symbol(to, shadow, size, offset, direction)?))
    }
    cudaGraphMemcpyNodeSetParams / hipGraphMemcpyNodeSetParams(node: Handle, copy: In<BoxCopy>) {
        set(node, Work::Copy(copy.get()?.transfer()?))
    }
    cudaGraphMemcpyNodeSetParams1D / hipGraphMemcpyNodeSetParams1D(
        node: Handle, to: u64, from: u64, size: usize, direction: Direction
    ) {
        set(node, Work::Copy(Transfer::line(to, from, size, direction)?))
    }
    cudaGraphExecMemcpyNodeSetParams / hipGraphExecMemcpyNodeSetParams(
        executable: Handle, node: Handle, copy: In<BoxCopy>
    ) {
        update(executable, node, Work::Copy(copy.get()?.transfer()?))
    }
    cudaGraphExecMemcpyNodeSetParams1D / hipGraphExecMemcpyNodeSetParams1D(
        executable: Handle, node: Handle, to: u64, from: u64, size: usize, direction: Direction
    ) {
        update(executable, node, Work::Copy(Transfer::line(to, from, size, direction)?))
    }
    /// Gives an equivalent copy whose positions are zero.
    cudaGraphMemcpyNodeGetParams / hipGraphMemcpyNodeGetParams(node: Handle, copy: Out<BoxCopy>) {
        let Work::Copy(transfer) = Node::get(node)?.work() else { return Err(Status::INVALID_VALUE) };
        copy.set(BoxCopy::describing(transfer))
    }

    cudaGraphAddMemsetNode | cuGraphAddMemsetNode(
        node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, parameters: In<FillParameters>
    ) {
        add(node, graph, after, count, fill(parameters.get()?)?)
    }
    cudaGraphMemsetNodeSetParams | cuGraphMemsetNodeSetParams(node: Handle, parameters: In<FillParameters>) {
        set(node, fill(parameters.get()?)?)
    }
    cudaGraphExecMemsetNodeSetParams | cuGraphExecMemsetNodeSetParams(
        executable: Handle, node: Handle, parameters: In<FillParameters>
    ) {
        update(executable, node, fill(parameters.get()?)?)
    }
    cudaGraphMemsetNodeGetParams | cuGraphMemsetNodeGetParams(node: Handle, parameters: Out<FillParameters>) {
        parameters.set(fill_parameters(node)?)
    }

    cudaGraphAddHostNode | cuGraphAddHostNode / hipGraphAddHostNode(
        node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, parameters: In<HostParameters>
    ) {
        add(node, graph, after, count, host(parameters)?)
    }
    cudaGraphHostNodeSetParams | cuGraphHostNodeSetParams / hipGraphHostNodeSetParams(
        node: Handle, parameters: In<HostParameters>
    ) {
        set(node, host(parameters)?)
    }
    cudaGraphExecHostNodeSetParams | cuGraphExecHostNodeSetParams / hipGraphExecHostNodeSetParams(
        executable: Handle, node: Handle, parameters: In<HostParameters>
    ) {
        update(executable, node, host(parameters)?)
    }
    cudaGraphHostNodeGetParams | cuGraphHostNodeGetParams / hipGraphHostNodeGetParams(
        node: Handle, parameters: Out<HostCall>
    ) {
        let Work::Host(call) = Node::get(node)?.work() else { return Err(Status::INVALID_VALUE) };
        parameters.set(call)
    }

    cudaGraphAddChildGraphNode | cuGraphAddChildGraphNode / hipGraphAddChildGraphNode(
        node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, inner: Handle
    ) {
        add(node, graph, after, count, child(inner)?)
    }
    cudaGraphExecChildGraphNodeSetParams | cuGraphExecChildGraphNodeSetParams
        / hipGraphExecChildGraphNodeSetParams(
        executable: Handle, node: Handle, inner: Handle
    ) {
        update(executable, node, child(inner)?)
    }
    cudaGraphChildGraphNodeGetGraph | cuGraphChildGraphNodeGetGraph / hipGraphChildGraphNodeGetGraph(
        node: Handle, graph: Out<Handle>
    ) {
        let Work::Graph(inner) = Node::get(node)?.work() else { return Err(Status::INVALID_VALUE) };
        graph.set(inner.published().handle)
    }

    cudaGraphAddEventRecordNode | cuGraphAddEventRecordNode / hipGraphAddEventRecordNode(
        node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, event: Handle
    ) {
        add(node, graph, after, count, Work::Record(Event::get(event)?))
    }
    cudaGraphAddEventWaitNode | cuGraphAddEventWaitNode / hipGraphAddEventWaitNode(
        node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, event: Handle
    ) {
        add(node, graph, after, count, Work::Wait(Event::get(event)?))
    }
    cudaGraphEventRecordNodeSetEvent | cuGraphEventRecordNodeSetEvent / hipGraphEventRecordNodeSetEvent(
        node: Handle, event: Handle
    ) {
        set(node, Work::Record(Event::get(event)?))
    }
    cudaGraphEventWaitNodeSetEvent | cuGraphEventWaitNodeSetEvent / hipGraphEventWaitNodeSetEvent(
        node: Handle, event: Handle
    ) {
        set(node, Work::Wait(Event::get(event)?))
    }
    cudaGraphExecEventRecordNodeSetEvent | cuGraphExecEventRecordNodeSetEvent
        / hipGraphExecEventRecordNodeSetEvent(
        executable: Handle, node: Handle, event: Handle
    ) {
        update(executable, node, Work::Record(Event::get(event)?))
    }
    cudaGraphExecEventWaitNodeSetEvent | cuGraphExecEventWaitNodeSetEvent / hipGraphExecEventWaitNodeSetEvent(
        executable: Handle, node: Handle, event: Handle
    ) {
        update(executable, node, Work::Wait(Event::get(event)?))
    }
    cudaGraphEventRecordNodeGetEvent | cudaGraphEventWaitNodeGetEvent | cuGraphEventRecordNodeGetEvent
        | cuGraphEventWaitNodeGetEvent / hipGraphEventRecordNodeGetEvent | hipGraphEventWaitNodeGetEvent(
        node: Handle, event: Out<Handle>
    ) {
        match Node::get(node)?.work() {
            Work::Record(found) | Work::Wait(found) => event.set(found.handle),
            _ => Err(Status::INVALID_VALUE),
        }
    }

    /// The memory stays set aside for as long as the graph exists.
    cudaGraphAddMemAllocNode | cuGraphAddMemAllocNode / hipGraphAddMemAllocNode(
        node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, parameters: Out<AllocationParameters>
    ) {
        let given = parameters.get()?;
        let context = primary_context(given.pool.ordinal()?)?.usable()?;
        Status::INVALID_VALUE.unless(given.size > 0)?;
        let block = Allocation::new(context, given.size, Placement::Device, Origin::Allocated, 0)?;
        parameters.set(AllocationParameters { address: block.publish(), ..given })?;
        add(node, graph, after, count, Work::Allocate(block))
    }
    cudaGraphAddMemFreeNode | cuGraphAddMemFreeNode / hipDrvGraphAddMemFreeNode | hipGraphAddMemFreeNode(
        node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, address: u64
    ) {
        add(node, graph, after, count, Work::Free(graph_memory::freeable(address)?))
    }
}
