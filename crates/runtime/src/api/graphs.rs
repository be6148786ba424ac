//! A graph's shape, and its executable form.

use std::sync::Arc;

use crate::entry::unsupported;
use crate::ffi::{In, Out};
use crate::graph::{EXECUTABLES, Executable, GRAPHS, Graph, Node};
use crate::handles::Handle;
use crate::process::Release;
use crate::status::{Result, Status};
use crate::stream::Stream;

/// `cudaGraphEdgeData`; zero is an ordinary edge.
pub type EdgeData = u64;

#[derive(Clone, Copy)]
#[repr(C)]
struct UpdateResult {
    result: u32,
    node: Handle,
    from_node: Handle,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct InstantiateParameters {
    flags: u64,
    upload_stream: Handle,
    failed_node: Handle,
    result: u32,
}

/// Fills as much of an array as `count` says it holds, or only counts if there is no array.
fn list<T: Copy + Default>(array: Out<T>, count: Out<usize>, items: &[T]) -> Result<()> {
    if array.is_null() {
        return count.set(items.len());
    }
    let capacity = count.get()?;
    array.set_all(
        &items.iter().copied().chain(std::iter::repeat(T::default())).take(capacity).collect::<Vec<_>>(),
    )?;
    count.set(items.len().min(capacity))
}

fn list_with_data(
    nodes: Out<Handle>,
    data: Out<EdgeData>,
    count: Out<usize>,
    items: &[Handle],
) -> Result<()> {
    list(nodes, count, items)?;
    if data.is_null() { Ok(()) } else { data.set_all(&vec![0; count.get()?]) }
}

/// CUDA 13 put edge data before the last parameter of several functions. Gives the data and that parameter.
fn data_and_count(first: Out<usize>, second: Out<usize>) -> Result<(Out<EdgeData>, Out<usize>)> {
    Ok(if Release::certain()? == Release::Cuda12 { (Out::unwanted(), first) } else { (first.cast(), second) })
}

/// The same, where the data goes in.
pub fn given_data_and_count(first: In<EdgeData>, second: usize) -> Result<usize> {
    match Release::certain()? {
        Release::Cuda12 => Ok(first.address() as usize),
        Release::Cuda13 => ordinary_edges(first, second),
    }
}

pub fn ordinary_edges(data: In<EdgeData>, count: usize) -> Result<usize> {
    let is_ordinary = data.is_null() || data.all(count)?.iter().all(|&edge| edge == 0);
    if is_ordinary { Ok(count) } else { unsupported("programmatic edges in graphs") }
}

fn handles(nodes: impl IntoIterator<Item = Arc<Node>>) -> Vec<Handle> {
    nodes.into_iter().map(|node| node.handle).collect()
}

fn list_edges(
    graph: Handle,
    from: Out<Handle>,
    to: Out<Handle>,
    data: Out<EdgeData>,
    count: Out<usize>,
) -> Result<()> {
    let (earlier, later): (Vec<_>, Vec<_>) = GRAPHS.get(graph)?.edges().into_iter().unzip();
    Status::INVALID_VALUE.unless(from.is_null() == to.is_null())?;
    list(from, count, &earlier).and_then(|()| list_with_data(to, data, count, &later))
}

fn dependants(node: Handle) -> Result<Vec<Handle>> {
    Ok(Node::get(node)?
        .graph()?
        .edges()
        .into_iter()
        .filter(|edge| edge.0 == node)
        .map(|edge| edge.1)
        .collect())
}

type EdgeChange = fn(&Graph, Handle, Handle) -> Result<()>;

fn change_edges(
    graph: Handle,
    from: In<Handle>,
    to: In<Handle>,
    count: usize,
    change: EdgeChange,
) -> Result<()> {
    let graph = GRAPHS.get(graph)?;
    (0..count).try_for_each(|index| change(&graph, from.at(index)?, to.at(index)?))
}

/// `report` is given the outcome's number, and the node that is to blame.
pub fn update_whole(
    executable: Handle,
    graph: Handle,
    report: impl Fn(u32, Handle) -> Result<()>,
) -> Result<()> {
    let mismatch = EXECUTABLES.get(executable)?.update(&*GRAPHS.get(graph)?)?;
    let (code, node) = mismatch.map_or((0, Handle::NULL), |(mismatch, node)| (mismatch as u32, node));
    report(code, node)?;
    Status::UPDATE_FAILURE.unless(mismatch.is_none())
}

entry_points! { "Graphs":
    cudaGraphCreate | cuGraphCreate / hipGraphCreate(graph: Out<Handle>, flags: u32) {
        graph.set_with(|| Status::INVALID_VALUE.unless(flags == 0).map(|()| Graph::create().handle))
    }
    cudaGraphDestroy | cuGraphDestroy / hipGraphDestroy(graph: Handle) { GRAPHS.remove(graph).map(drop) }
    cudaGraphClone | cuGraphClone / hipGraphClone(clone: Out<Handle>, graph: Handle) {
        clone.set_with(|| Ok(GRAPHS.get(graph)?.duplicate().published().handle))
    }
    cudaGraphNodeFindInClone | cuGraphNodeFindInClone / hipGraphNodeFindInClone(
        node: Out<Handle>, original: Handle, clone: Handle
    ) {
        node.set(GRAPHS.get(clone)?.clone_of(original)?)
    }
    cudaGraphDestroyNode | cuGraphDestroyNode / hipGraphDestroyNode(node: Handle) {
        Node::get(node)?.graph().map(|graph| graph.remove(node))
    }
    cudaGraphNodeGetType | cuGraphNodeGetType / hipGraphNodeGetType(node: Handle, node_type: Out<u32>) {
        node_type.set(Node::get(node)?.work().node_type())
    }
    cudaGraphGetNodes | cuGraphGetNodes / hipGraphGetNodes(
        graph: Handle, nodes: Out<Handle>, count: Out<usize>
    ) {
        list(nodes, count, &handles(GRAPHS.get(graph)?.nodes()))
    }
    cudaGraphGetRootNodes | cuGraphGetRootNodes / hipGraphGetRootNodes(
        graph: Handle, nodes: Out<Handle>, count: Out<usize>
    ) {
        let roots = GRAPHS.get(graph)?.nodes().into_iter().filter(|node| node.dependencies().is_empty());
        list(nodes, count, &handles(roots))
    }

    cudaGraphGetEdges(
        graph: Handle, from: Out<Handle>, to: Out<Handle>, fourth: Out<usize>, fifth: Out<usize>
    ) {
        data_and_count(fourth, fifth).and_then(|(data, count)| list_edges(graph, from, to, data, count))
    }
    cuGraphGetEdges / hipGraphGetEdges(graph: Handle, from: Out<Handle>, to: Out<Handle>, count: Out<usize>) {
        list_edges(graph, from, to, Out::unwanted(), count)
    }
    cudaGraphGetEdges_v2 | cuGraphGetEdges_v2(
        graph: Handle, from: Out<Handle>, to: Out<Handle>, data: Out<EdgeData>, count: Out<usize>
    ) {
        list_edges(graph, from, to, data, count)
    }
    cudaGraphNodeGetDependencies(node: Handle, nodes: Out<Handle>, third: Out<usize>, fourth: Out<usize>) {
        let (data, count) = data_and_count(third, fourth)?;
        list_with_data(nodes, data, count, &Node::get(node)?.dependencies())
    }
    cuGraphNodeGetDependencies / hipGraphNodeGetDependencies(
        node: Handle, nodes: Out<Handle>, count: Out<usize>
    ) {
        list(nodes, count, &Node::get(node)?.dependencies())
    }
    cudaGraphNodeGetDependencies_v2 | cuGraphNodeGetDependencies_v2(
        node: Handle, nodes: Out<Handle>, data: Out<EdgeData>, count: Out<usize>
    ) {
        list_with_data(nodes, data, count, &Node::get(node)?.dependencies())
    }
    cudaGraphNodeGetDependentNodes(node: Handle, nodes: Out<Handle>, third: Out<usize>, fourth: Out<usize>) {
        let (data, count) = data_and_count(third, fourth)?;
        list_with_data(nodes, data, count, &dependants(node)?)
    }
    cuGraphNodeGetDependentNodes / hipGraphNodeGetDependentNodes(
        node: Handle, nodes: Out<Handle>, count: Out<usize>
    ) {
        list(nodes, count, &dependants(node)?)
    }
    cudaGraphNodeGetDependentNodes_v2 | cuGraphNodeGetDependentNodes_v2(
        node: Handle, nodes: Out<Handle>, data: Out<EdgeData>, count: Out<usize>
    ) {
        list_with_data(nodes, data, count, &dependants(node)?)
    }
    /// Programmatic edges are refused.
    cudaGraphAddDependencies(
        graph: Handle, from: In<Handle>, to: In<Handle>, fourth: In<EdgeData>, fifth: usize
    ) {
        change_edges(graph, from, to, given_data_and_count(fourth, fifth)?, Graph::connect)
    }
    cuGraphAddDependencies / hipGraphAddDependencies(
        graph: Handle, from: In<Handle>, to: In<Handle>, count: usize
    ) {
        change_edges(graph, from, to, count, Graph::connect)
    }
    cudaGraphAddDependencies_v2 | cuGraphAddDependencies_v2(
        graph: Handle, from: In<Handle>, to: In<Handle>, data: In<EdgeData>, count: usize
    ) {
        change_edges(graph, from, to, ordinary_edges(data, count)?, Graph::connect)
    }
    cudaGraphRemoveDependencies(
        graph: Handle, from: In<Handle>, to: In<Handle>, fourth: In<EdgeData>, fifth: usize
    ) {
        change_edges(graph, from, to, given_data_and_count(fourth, fifth)?, Graph::disconnect)
    }
    cuGraphRemoveDependencies / hipGraphRemoveDependencies(
        graph: Handle, from: In<Handle>, to: In<Handle>, count: usize
    ) {
        change_edges(graph, from, to, count, Graph::disconnect)
    }
    cudaGraphRemoveDependencies_v2 | cuGraphRemoveDependencies_v2(
        graph: Handle, from: In<Handle>, to: In<Handle>, data: In<EdgeData>, count: usize
    ) {
        change_edges(graph, from, to, ordinary_edges(data, count)?, Graph::disconnect)
    }

    cudaGraphInstantiate | cudaGraphInstantiateWithFlags | cuGraphInstantiateWithFlags
        / hipGraphInstantiateWithFlags(
        executable: Out<Handle>, graph: Handle, flags: u64
    ) {
        executable.set_with(|| Executable::create(graph, flags))
    }
    cudaGraphInstantiateWithParams | cudaGraphInstantiateWithParams_ptsz | cuGraphInstantiateWithParams
        | cuGraphInstantiateWithParams_ptsz(
        executable: Out<Handle>, graph: Handle, parameters: Out<InstantiateParameters>
    ) {
        let given = parameters.get()?;
        let outcome = executable.set_with(|| Executable::create(graph, given.flags));
        let result = outcome.is_err().into();
        parameters.set(InstantiateParameters { failed_node: Handle::NULL, result, ..given })?;
        outcome
    }
    cudaGraphExecDestroy | cuGraphExecDestroy / hipGraphExecDestroy(executable: Handle) {
        EXECUTABLES.remove(executable).map(drop)
    }
    cudaGraphExecGetFlags | cuGraphExecGetFlags / hipGraphExecGetFlags(executable: Handle, flags: Out<u64>) {
        flags.set(EXECUTABLES.get(executable)?.flags)
    }
    /// Nodes run one at a time.
    cudaGraphLaunch | cudaGraphLaunch_ptsz | cuGraphLaunch | cuGraphLaunch_ptsz / hipGraphLaunch
        | hipGraphLaunch_spt(
        executable: Handle, stream: Handle
    ) {
        EXECUTABLES.get(executable)?.launch(&*Stream::get(stream)?)
    }
    /// There is nothing to upload.
    cudaGraphUpload | cudaGraphUpload_ptsz | cuGraphUpload | cuGraphUpload_ptsz / hipGraphUpload(
        executable: Handle, stream: Handle
    ) {
        EXECUTABLES.get(executable).and(Stream::get(stream)).map(drop)
    }
    cudaGraphExecUpdate | cuGraphExecUpdate_v2(executable: Handle, graph: Handle, result: Out<UpdateResult>) {
        update_whole(executable, graph, |code, node| {
            result.set(UpdateResult { result: code, node, from_node: Handle::NULL })
        })
    }
    cudaGraphNodeSetEnabled | cuGraphNodeSetEnabled / hipGraphNodeSetEnabled(
        executable: Handle, node: Handle, is_enabled: u32
    ) {
        EXECUTABLES.get(executable)?.with_step(node, |step| {
            step.is_enabled = is_enabled != 0;
            Ok(())
        })
    }
    cudaGraphNodeGetEnabled | cuGraphNodeGetEnabled / hipGraphNodeGetEnabled(
        executable: Handle, node: Handle, is_enabled: Out<u32>
    ) {
        EXECUTABLES.get(executable)?.with_step(node, |step| is_enabled.set(step.is_enabled.into()))
    }
}
