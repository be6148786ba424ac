//! The graph interface. A descriptor is a bag of attributes, which get their meaning when it is finalised.
//!
//! There is one engine. It takes graphs of convolutions and simple pointwise operations, and for any other graph the
//! heuristics offer nothing, so that the caller takes a path of its own.

mod graph;
mod names;
mod node;

use redden_library::prelude::*;

use self::graph::Graph;
use self::names::{attribute, kind, value_type};
use self::node::{Node, Value};
use crate::NO_ENGINE;

const NOT_FINALIZED: Status = own(1001);

/// Other descriptors keep the node as it was when they were given it.
struct Descriptor(Mutex<Arc<Node>>);

impl Object for Descriptor {}

impl Descriptor {
    fn finalised(&self) -> Result<Arc<Node>> {
        let node = Arc::clone(&lock(&self.0));
        NOT_FINALIZED.unless(node.is_final).map(|()| node)
    }
}

/// The operation graph that a node was made for.
fn graph_of(node: &Node) -> Result<&Node> {
    let link = match node.kind {
        kind::GRAPH => return Ok(node),
        kind::HEURISTICS => attribute::HEURISTICS_GRAPH,
        kind::ENGINE => attribute::ENGINE_GRAPH,
        kind::CONFIGURATION => attribute::CONFIGURATION_ENGINE,
        kind::PLAN => attribute::PLAN_CONFIGURATION,
        _ => return Err(Status::INVALID_VALUE.into()),
    };
    graph_of(node.child(link)?)
}

fn engines(node: &Node) -> Result<usize> {
    match Graph::of(graph_of(node)?) {
        Err(error) if error.status == NO_ENGINE => Ok(0),
        graph => graph.map(|_| 1),
    }
}

fn check(node: &Node) -> Result<()> {
    match node.kind {
        kind::ENGINE => {
            NO_ENGINE.unless(node.integers(attribute::ENGINE_INDEX)? == [0] && engines(node)? > 0)
        }
        kind::GRAPH | kind::HEURISTICS | kind::CONFIGURATION | kind::PLAN => engines(node).map(drop),
        _ => match graph::check(node) {
            Err(error) if error.status == NO_ENGINE => Ok(()),
            outcome => outcome,
        },
    }
}

/// An attribute that the library works out, or else one that the program has set.
fn read(node: &Arc<Node>, name: i64) -> Result<Value> {
    Ok(match name {
        attribute::GRAPH_ENGINES => Value::integer(engines(node)? as i64),
        attribute::PLAN_WORKSPACE | attribute::CONFIGURATION_WORKSPACE => Value::integer(0),
        attribute::CONFIGURATION_SHARED_MEMORY => Value::Plain { ty: value_type::INT32, bytes: vec![0; 4] },
        attribute::HEURISTICS_RESULTS => {
            let graph = node.value(attribute::HEURISTICS_GRAPH)?.clone();
            let engine = Node::finalised(
                kind::ENGINE,
                [(attribute::ENGINE_GRAPH, graph), (attribute::ENGINE_INDEX, Value::integer(0))],
            );
            let configuration = Node::finalised(
                kind::CONFIGURATION,
                [(attribute::CONFIGURATION_ENGINE, Value::Nodes(vec![engine]))],
            );
            Value::Nodes(vec![configuration; engines(node)?])
        }
        // The engine has no knobs and no notes.
        _ => node.value(name).cloned().unwrap_or(Value::Nodes(Vec::new())),
    })
}

rows! { pub DESCRIPTORS: Host, |call|
    ["cudnnBackendCreateDescriptor"] (kind: i64, handle: Out<Handle>) { create(handle, Descriptor(Mutex::new(Node::new(kind)))) }
    ["cudnnBackendDestroyDescriptor"] (handle: Handle) { if handle == Handle::NULL { Ok(()) } else { destroy::<Descriptor>(handle) } }
    ["cudnnBackendSetAttribute"] (it: Arc<Descriptor>, name: i64, ty: i64, Count(count): Count, elements: In<u8>) {
        let value = if ty == value_type::DESCRIPTOR {
            let handles = elements.cast::<Handle>().all(count)?.into_iter();
            Value::Nodes(handles.map(|handle| redden_library::find::<Descriptor>(handle)?.finalised()).collect::<Result<_>>()?)
        } else {
            Value::Plain { ty, bytes: elements.all(count.saturating_mul(value_type::bytes(ty)))? }
        };
        let node = &mut *lock(&it.0);
        invalid_unless(!node.is_final).map(|()| _ = Arc::make_mut(node).attributes.insert(name, value))
    }
    /// There is one engine, for convolutions and simple pointwise operations. For other graphs the heuristics offer none.
    ["cudnnBackendFinalize"] (it: Arc<Descriptor>) {
        let node = &mut *lock(&it.0);
        check(node).map(|()| Arc::make_mut(node).is_final = true)
    }
    ["cudnnBackendGetAttribute"] (it: Arc<Descriptor>, name: i64, wanted: i64, Count(room): Count, count: Out<i64>, elements: Untyped) {
        let available = match read(&it.finalised()?, name)? {
            Value::Nodes(nodes) => {
                invalid_unless(nodes.is_empty() || wanted == value_type::DESCRIPTOR)?;
                for (index, node) in nodes.iter().enumerate().take(room) {
                    *lock(&redden_library::find::<Descriptor>(elements.input().at(index)?)?.0) = Arc::clone(node);
                }
                nodes.len()
            }
            Value::Plain { ty, bytes } => {
                invalid_unless(ty == wanted)?;
                elements.output().set_all(&bytes[..bytes.len().min(room.saturating_mul(value_type::bytes(ty)))])?;
                bytes.len() / value_type::bytes(ty)
            }
        };
        count.set_if_wanted(if room == 0 { available } else { available.min(room) } as i64);
        Ok(())
    }
}

rows! { pub EXECUTION: Both, |call|
    /// On ROCm, a graph of several operations runs on the CPU.
    ["cudnnBackendExecute"] (handle: Arc<Session>, plan: Arc<Descriptor>, pack: Arc<Descriptor>) {
        let (plan, pack) = (plan.finalised()?, pack.finalised()?);
        invalid_unless(plan.kind == kind::PLAN)?;
        let addresses = pack.integers(attribute::PACK_IDS)?.into_iter().zip(pack.integers(attribute::PACK_POINTERS)?);
        Graph::of(graph_of(&plan)?)?.submit(call, &handle, &addresses.collect())
    }
}
