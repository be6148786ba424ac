//! A graph's shape, and its executable form.

use std::sync::Arc;

use redden_abi::graphs::{
    EdgeData, InstantiateFlags, InstantiateResult, Instantiation, NodeType, UpdateReport, UpdateResult,
};
use redden_abi::{Handle, In, Out, Result, Status, unsupported};

use crate::stream::{EXECUTABLES, Executable, GRAPHS, Graph, Node, Stream};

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
    if data.is_null() { Ok(()) } else { data.set_all(&vec![EdgeData::default(); count.get()?]) }
}

pub fn ordinary_edges(data: In<EdgeData>, count: usize) -> Result<usize> {
    let is_ordinary = data.is_null() || data.all(count)?.iter().all(|&edge| edge == EdgeData::default());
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

/// `report` is given the outcome, and the node that is to blame.
fn update_whole(
    executable: Handle,
    graph: Handle,
    report: impl Fn(UpdateResult, Handle) -> Result<()>,
) -> Result<()> {
    let (result, node) = EXECUTABLES.get(executable)?.update(&*GRAPHS.get(graph)?)?;
    report(result, node)?;
    Status::UPDATE_FAILURE.unless(result == UpdateResult::SUCCESS)
}

pub fn instantiation_result(outcome: &Result<()>) -> InstantiateResult {
    if outcome.is_ok() { InstantiateResult::SUCCESS } else { InstantiateResult::ERROR }
}

entry_points! { "Graphs", |call|
    Runtime[cudaGraphCreate] Driver[cuGraphCreate] Hip[hipGraphCreate]
    (graph: Out<Handle>, flags: u32) {
        graph.set_with(|| Status::INVALID_VALUE.unless(flags == 0).map(|()| Graph::create().handle))
    }
    Runtime[cudaGraphDestroy] Driver[cuGraphDestroy] Hip[hipGraphDestroy]
    (graph: Handle) { GRAPHS.remove(graph).map(drop) }
    Runtime[cudaGraphClone] Driver[cuGraphClone] Hip[hipGraphClone]
    (clone: Out<Handle>, graph: Handle) {
        clone.set_with(|| Ok(GRAPHS.get(graph)?.duplicate().published().handle))
    }
    Runtime[cudaGraphNodeFindInClone] Driver[cuGraphNodeFindInClone] Hip[hipGraphNodeFindInClone]
    (node: Out<Handle>, original: Handle, clone: Handle) {
        node.set(GRAPHS.get(clone)?.clone_of(original)?)
    }
    Runtime[cudaGraphDestroyNode] Driver[cuGraphDestroyNode] Hip[hipGraphDestroyNode]
    (node: Handle) {
        Node::get(node)?.graph().map(|graph| graph.remove(node))
    }
    Runtime[cudaGraphNodeGetType] Driver[cuGraphNodeGetType] Hip[hipGraphNodeGetType]
    (node: Handle, node_type: Out<NodeType>) {
        node_type.set(Node::get(node)?.work().node_type())
    }
    Runtime[cudaGraphGetNodes] Driver[cuGraphGetNodes] Hip[hipGraphGetNodes]
    (graph: Handle, nodes: Out<Handle>, count: Out<usize>) {
        list(nodes, count, &handles(GRAPHS.get(graph)?.nodes()))
    }
    Runtime[cudaGraphGetRootNodes] Driver[cuGraphGetRootNodes] Hip[hipGraphGetRootNodes]
    (graph: Handle, nodes: Out<Handle>, count: Out<usize>) {
        let roots = GRAPHS.get(graph)?.nodes().into_iter().filter(|node| node.dependencies().is_empty());
        list(nodes, count, &handles(roots))
    }

    Runtime[cudaGraphGetEdges @ 11] Driver[cuGraphGetEdges] Hip[hipGraphGetEdges]
    (graph: Handle, from: Out<Handle>, to: Out<Handle>, count: Out<usize>) {
        list_edges(graph, from, to, Out::unwanted(), count)
    }
    Runtime[cudaGraphGetEdges @ 13, cudaGraphGetEdges_v2] Driver[cuGraphGetEdges_v2]
    (graph: Handle, from: Out<Handle>, to: Out<Handle>, data: Out<EdgeData>, count: Out<usize>) {
        list_edges(graph, from, to, data, count)
    }
    Runtime[cudaGraphNodeGetDependencies @ 11] Driver[cuGraphNodeGetDependencies] Hip[hipGraphNodeGetDependencies]
    (node: Handle, nodes: Out<Handle>, count: Out<usize>) {
        list(nodes, count, &Node::get(node)?.dependencies())
    }
    Runtime[cudaGraphNodeGetDependencies @ 13, cudaGraphNodeGetDependencies_v2] Driver[cuGraphNodeGetDependencies_v2]
    (node: Handle, nodes: Out<Handle>, data: Out<EdgeData>, count: Out<usize>) {
        list_with_data(nodes, data, count, &Node::get(node)?.dependencies())
    }
    Runtime[cudaGraphNodeGetDependentNodes @ 11] Driver[cuGraphNodeGetDependentNodes]
    Hip[hipGraphNodeGetDependentNodes]
    (node: Handle, nodes: Out<Handle>, count: Out<usize>) {
        list(nodes, count, &dependants(node)?)
    }
    Runtime[cudaGraphNodeGetDependentNodes @ 13, cudaGraphNodeGetDependentNodes_v2]
    Driver[cuGraphNodeGetDependentNodes_v2]
    (node: Handle, nodes: Out<Handle>, data: Out<EdgeData>, count: Out<usize>) {
        list_with_data(nodes, data, count, &dependants(node)?)
    }
    /// Programmatic edges are refused.
    Runtime[cudaGraphAddDependencies @ 11] Driver[cuGraphAddDependencies] Hip[hipGraphAddDependencies]
    (graph: Handle, from: In<Handle>, to: In<Handle>, count: usize) {
        change_edges(graph, from, to, count, Graph::connect)
    }
    Runtime[cudaGraphAddDependencies @ 13, cudaGraphAddDependencies_v2] Driver[cuGraphAddDependencies_v2]
    (graph: Handle, from: In<Handle>, to: In<Handle>, data: In<EdgeData>, count: usize) {
        change_edges(graph, from, to, ordinary_edges(data, count)?, Graph::connect)
    }
    Runtime[cudaGraphRemoveDependencies @ 11] Driver[cuGraphRemoveDependencies] Hip[hipGraphRemoveDependencies]
    (graph: Handle, from: In<Handle>, to: In<Handle>, count: usize) {
        change_edges(graph, from, to, count, Graph::disconnect)
    }
    Runtime[cudaGraphRemoveDependencies @ 13, cudaGraphRemoveDependencies_v2] Driver[cuGraphRemoveDependencies_v2]
    (graph: Handle, from: In<Handle>, to: In<Handle>, data: In<EdgeData>, count: usize) {
        change_edges(graph, from, to, ordinary_edges(data, count)?, Graph::disconnect)
    }

    Runtime[cudaGraphInstantiate @ 11] Driver[cuGraphInstantiate, cuGraphInstantiate_v2] Hip[hipGraphInstantiate]
    (executable: Out<Handle>, graph: Handle) {
        executable.set_with(|| Executable::create(graph, InstantiateFlags::NONE))
    }
    Runtime[cudaGraphInstantiate @ 12, cudaGraphInstantiateWithFlags] Driver[cuGraphInstantiateWithFlags]
    Hip[hipGraphInstantiateWithFlags]
    (executable: Out<Handle>, graph: Handle, flags: InstantiateFlags) {
        executable.set_with(|| Executable::create(graph, flags))
    }
    Runtime[cudaGraphInstantiateWithParams / cudaGraphInstantiateWithParams_ptsz]
    Driver[cuGraphInstantiateWithParams / cuGraphInstantiateWithParams_ptsz]
    (executable: Out<Handle>, graph: Handle, parameters: Out<Instantiation>) {
        let given = parameters.get()?;
        let outcome = executable.set_with(|| Executable::create(graph, given.flags));
        let result = instantiation_result(&outcome);
        parameters.set(Instantiation { failed_node: Handle::NULL, result, ..given })?;
        outcome
    }
    Runtime[cudaGraphExecDestroy] Driver[cuGraphExecDestroy] Hip[hipGraphExecDestroy]
    (executable: Handle) {
        EXECUTABLES.remove(executable).map(drop)
    }
    Runtime[cudaGraphExecGetFlags] Driver[cuGraphExecGetFlags] Hip[hipGraphExecGetFlags]
    (executable: Handle, flags: Out<InstantiateFlags>) {
        flags.set(EXECUTABLES.get(executable)?.flags)
    }
    /// Nodes run one at a time.
    Runtime[cudaGraphLaunch / cudaGraphLaunch_ptsz] Driver[cuGraphLaunch / cuGraphLaunch_ptsz]
    Hip[hipGraphLaunch / hipGraphLaunch_spt]
    (executable: Handle, stream: Handle) {
        EXECUTABLES.get(executable)?.launch(&*Stream::get(call, stream)?)
    }
    /// There is nothing to upload.
    Runtime[cudaGraphUpload / cudaGraphUpload_ptsz] Driver[cuGraphUpload / cuGraphUpload_ptsz] Hip[hipGraphUpload]
    (executable: Handle, stream: Handle) {
        EXECUTABLES.get(executable).and(Stream::get(call, stream)).map(drop)
    }
    Runtime[cudaGraphExecUpdate @ 11] Driver[cuGraphExecUpdate] Hip[hipGraphExecUpdate]
    (executable: Handle, graph: Handle, failed_node: Out<Handle>, result: Out<UpdateResult>) {
        update_whole(executable, graph, |code, node| {
            failed_node.set_if_wanted(node);
            result.set(code)
        })
    }
    Runtime[cudaGraphExecUpdate @ 12] Driver[cuGraphExecUpdate_v2]
    (executable: Handle, graph: Handle, report: Out<UpdateReport>) {
        update_whole(executable, graph, |result, error_node| {
            report.set(UpdateReport { result, error_node, error_from_node: Handle::NULL })
        })
    }
    Runtime[cudaGraphNodeSetEnabled] Driver[cuGraphNodeSetEnabled] Hip[hipGraphNodeSetEnabled]
    (executable: Handle, node: Handle, is_enabled: u32) {
        EXECUTABLES.get(executable)?.with_step(node, |step| {
            step.is_enabled = is_enabled != 0;
            Ok(())
        })
    }
    Runtime[cudaGraphNodeGetEnabled] Driver[cuGraphNodeGetEnabled] Hip[hipGraphNodeGetEnabled]
    (executable: Handle, node: Handle, is_enabled: Out<u32>) {
        EXECUTABLES.get(executable)?.with_step(node, |step| is_enabled.set(step.is_enabled.into()))
    }
}
