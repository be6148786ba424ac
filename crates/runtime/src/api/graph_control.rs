//! Conditional nodes, the one call that adds a node of any type, and user objects.

use std::sync::Arc;

use redden_abi::graphs::{
    AnyNode, ChildNode, ConditionFlags, ConditionalNode, CopyNode, DriverCopyNode, EdgeData, NodeType,
    RetainFlags, UserObjectFlags,
};
use redden_abi::streams::HostFunction;
use redden_abi::{Handle, In, Out, Result, Status, unsupported};

use super::graph_nodes::{allocation, fill, host, kernel, second_form};
use super::graphs::ordinary_edges;
use crate::context::{CONTEXTS, Call, Context, Interface};
use crate::handles::lock;
use crate::memory::boxes::CopyDescription;
use crate::memory::conditional::{Condition, Conditional};
use crate::memory::ordered::Free;
use crate::stream::user_object::UserObject;
use crate::stream::{EXECUTABLES, Event, GRAPHS, HostCall, Node, Nothing, Record, Wait, Work};

fn work_of(call: Call, node: Out<AnyNode>) -> Result<Arc<dyn Work>> {
    fn details<T>(node: Out<AnyNode>) -> Out<T> {
        node.member(AnyNode::DETAILS)
    }
    let is_drivers = call.interface == Interface::Driver;
    Ok(match node.get()?.kind {
        NodeType::EMPTY => Arc::new(Nothing),
        NodeType::KERNEL if is_drivers => Arc::new(second_form(call, details(node).get()?)?),
        NodeType::KERNEL => Arc::new(kernel(call, details(node).get()?)?),
        NodeType::MEMCPY if is_drivers => {
            Arc::new(details::<DriverCopyNode>(node).get()?.copy.transfer(call)?)
        }
        NodeType::MEMCPY => Arc::new(details::<CopyNode>(node).get()?.copy.transfer(call)?),
        NodeType::MEMSET => Arc::new(fill(call, details(node).get()?)?),
        NodeType::HOST => Arc::new(host(details(node).get()?)?),
        // From CUDA 12.9 on, the word after the handle may ask for this. Later changes to the graph would miss a copy.
        NodeType::GRAPH if node.member::<u32>(AnyNode::DETAILS + size_of::<ChildNode>()).get()? != 0 => {
            return unsupported("moving a child graph into its parent; add it as a clone");
        }
        NodeType::GRAPH => GRAPHS.get(details::<ChildNode>(node).get()?.graph)?.duplicate(),
        NodeType::WAIT_EVENT => Arc::new(Wait(Event::get(call, details(node).get()?)?)),
        NodeType::EVENT_RECORD => Arc::new(Record(Event::get(call, details(node).get()?)?)),
        NodeType::MEM_ALLOC => Arc::new(allocation(call, details(node))?),
        NodeType::MEM_FREE => Arc::new(Free::in_graph(call, details(node).get()?)?),
        NodeType::CONDITIONAL => {
            let given: ConditionalNode = details(node).get()?;
            let work = Conditional::new(given.condition, given.kind, given.count)?;
            details(node).set(ConditionalNode { bodies: work.lent.as_ptr() as usize, ..given })?;
            Arc::new(work)
        }
        NodeType(other) => return unsupported(format_args!("graph nodes of type {other}")),
    })
}

fn add(
    call: Call,
    node: Out<Handle>,
    graph: Handle,
    after: In<Handle>,
    count: usize,
    parameters: Out<AnyNode>,
) -> Result<()> {
    node.set_with(|| GRAPHS.get(graph)?.add(work_of(call, parameters)?, &after.all(count)?))
}

fn replacement(call: Call, parameters: Out<AnyNode>) -> Result<Arc<dyn Work>> {
    let is_fixed =
        [NodeType::MEM_ALLOC, NodeType::MEM_FREE, NodeType::CONDITIONAL].contains(&parameters.get()?.kind);
    Status::NOT_SUPPORTED.unless(!is_fixed).and_then(|()| work_of(call, parameters))
}

fn create_condition(
    context: &'static Context,
    graph: Handle,
    default: u32,
    flags: ConditionFlags,
) -> Result<Handle> {
    Status::INVALID_VALUE.unless(flags.0 == 0 || flags.is_named())?;
    Condition::create(context, &*GRAPHS.get(graph)?, flags.is_named().then_some(default))
}

fn check_count(count: u32) -> Result<u32> {
    Status::INVALID_VALUE.unless((1..=i32::MAX as u32).contains(&count)).map(|()| count)
}

entry_points! { "Conditional nodes and user objects", |call|
    /// Launching a graph with a conditional node waits until its last condition is known. Moving a child graph is refused.
    Runtime[cudaGraphAddNode @ 11] Driver[cuGraphAddNode]
    (node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, parameters: Out<AnyNode>) {
        add(call, node, graph, after, count, parameters)
    }
    Runtime[cudaGraphAddNode @ 13, cudaGraphAddNode_v2] Driver[cuGraphAddNode_v2]
    (node: Out<Handle>, graph: Handle, after: In<Handle>, data: In<EdgeData>, count: usize, parameters: Out<AnyNode>) {
        add(call, node, graph, after, ordinary_edges(data, count)?, parameters)
    }
    Runtime[cudaGraphNodeSetParams] Driver[cuGraphNodeSetParams]
    (node: Handle, parameters: Out<AnyNode>) { Node::get(node)?.set_work(replacement(call, parameters)?) }
    Runtime[cudaGraphExecNodeSetParams] Driver[cuGraphExecNodeSetParams]
    (executable: Handle, node: Handle, parameters: Out<AnyNode>) {
        EXECUTABLES.get(executable)?.set_work(node, replacement(call, parameters)?)
    }
    Runtime[cudaGraphConditionalHandleCreate]
    (condition: Out<Handle>, graph: Handle, default: u32, flags: ConditionFlags) {
        condition.set_with(|| create_condition(call.context()?, graph, default, flags))
    }
    Driver[cuGraphConditionalHandleCreate]
    (condition: Out<Handle>, graph: Handle, context: Handle, default: u32, flags: ConditionFlags) {
        condition.set_with(|| create_condition(call.admit(CONTEXTS.get(context)?)?, graph, default, flags))
    }

    Runtime[cudaUserObjectCreate] Driver[cuUserObjectCreate]
    (object: Out<Handle>, data: usize, destructor: HostFunction, count: u32, flags: UserObjectFlags) {
        Status::INVALID_VALUE.unless(flags.is_named())?;
        object.set_with(|| Ok(UserObject::create(HostCall::new(destructor, data)?, check_count(count)?)))
    }
    Runtime[cudaUserObjectRetain] Driver[cuUserObjectRetain]
    (object: Handle, count: u32) {
        UserObject::get(object)?.retain(check_count(count)?);
        Ok(())
    }
    Runtime[cudaUserObjectRelease] Driver[cuUserObjectRelease]
    (object: Handle, count: u32) { UserObject::get(object)?.release(check_count(count)?) }
    Runtime[cudaGraphRetainUserObject] Driver[cuGraphRetainUserObject]
    (graph: Handle, object: Handle, count: u32, flags: RetainFlags) {
        let (graph, object, count) = (GRAPHS.get(graph)?, UserObject::get(object)?, check_count(count)?);
        Status::INVALID_VALUE.unless(flags.0 == 0 || flags.is_named())?;
        if flags == RetainFlags::MOVE {
            object.release(count)?;
        }
        lock(&graph.objects).push((object, count));
        Ok(())
    }
    Runtime[cudaGraphReleaseUserObject] Driver[cuGraphReleaseUserObject]
    (graph: Handle, object: Handle, count: u32) {
        let (graph, mut left) = (GRAPHS.get(graph)?, check_count(count)?);
        let mut objects = lock(&graph.objects);
        let held: u64 = objects.iter().filter(|(own, _)| own.handle == object).map(|&(_, count)| u64::from(count)).sum();
        Status::INVALID_VALUE.unless(held >= count.into())?;
        objects.retain_mut(|(own, count)| {
            let taken = if own.handle == object { left.min(*count) } else { 0 };
            (left, *count) = (left - taken, *count - taken);
            *count > 0
        });
        Ok(())
    }
}
