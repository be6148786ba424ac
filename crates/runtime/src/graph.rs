//! Graphs of work. A launch queues the nodes one after another, in an order that their edges allow.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Mutex, Weak};

use crate::graph_memory;
use crate::handles::{Handle, Handles, lock};
use crate::status::{Result, Status};
use crate::stream::Stream;
use crate::work::Work;

pub static GRAPHS: Handles<Arc<Graph>> = Handles::new(Status::INVALID_VALUE);
pub static EXECUTABLES: Handles<Arc<Executable>> = Handles::new(Status::INVALID_VALUE);
static NODES: Handles<Weak<Node>> = Handles::new(Status::INVALID_VALUE);

pub struct Graph {
    pub handle: Handle,
    /// In the order of their creation.
    nodes: Mutex<Vec<Arc<Node>>>,
}

pub struct Node {
    pub handle: Handle,
    graph: Weak<Graph>,
    /// The node that this one is a clone of.
    original: Handle,
    work: Mutex<Work>,
    dependencies: Mutex<Vec<Handle>>,
    /// What a program was last given as this node's kernel arguments, kept alive for it.
    pub lent_arguments: Mutex<(Vec<u8>, Vec<u64>)>,
}

impl Node {
    pub fn get(handle: Handle) -> Result<Arc<Self>> {
        NODES.get(handle)?.upgrade().ok_or(Status::INVALID_VALUE)
    }

    pub fn graph(&self) -> Result<Arc<Graph>> {
        self.graph.upgrade().ok_or(Status::INVALID_VALUE)
    }

    pub fn work(&self) -> Work {
        lock(&self.work).clone()
    }

    pub fn set_work(&self, work: Work) -> Result<()> {
        replace(&mut lock(&self.work), work)
    }

    pub fn dependencies(&self) -> Vec<Handle> {
        lock(&self.dependencies).clone()
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        let _ = NODES.remove(self.handle);
    }
}

/// A node's parameters may change, but not its type.
fn replace(current: &mut Work, work: Work) -> Result<()> {
    Status::INVALID_VALUE.unless(current.node_type() == work.node_type())?;
    *current = work;
    Ok(())
}

impl Graph {
    fn empty() -> Arc<Self> {
        Arc::new(Self { handle: Handle::fresh(), nodes: Mutex::default() })
    }

    pub fn create() -> Arc<Self> {
        Self::empty().published()
    }

    pub fn published(self: Arc<Self>) -> Arc<Self> {
        GRAPHS.put(self.handle, Arc::clone(&self));
        self
    }

    pub fn nodes(&self) -> Vec<Arc<Node>> {
        lock(&self.nodes).clone()
    }

    fn own_node(&self, handle: Handle) -> Result<Arc<Node>> {
        let node = Node::get(handle)?;
        Status::INVALID_VALUE.unless(node.graph()?.handle == self.handle).map(|()| node)
    }

    fn insert(self: &Arc<Self>, handle: Handle, original: Handle, work: Work, dependencies: Vec<Handle>) {
        let node = Arc::new(Node {
            handle,
            graph: Arc::downgrade(self),
            original,
            work: Mutex::new(work),
            dependencies: Mutex::new(dependencies),
            lent_arguments: Mutex::default(),
        });
        NODES.put(handle, Arc::downgrade(&node));
        lock(&self.nodes).push(node);
    }

    pub fn add(self: &Arc<Self>, work: Work, dependencies: &[Handle]) -> Result<Handle> {
        dependencies.iter().try_for_each(|&dependency| self.own_node(dependency).map(drop))?;
        Status::INVALID_VALUE
            .unless(dependencies.iter().collect::<HashSet<_>>().len() == dependencies.len())?;
        if let Work::Allocate(block) = &work {
            graph_memory::add(block);
        }
        let handle = Handle::fresh();
        self.insert(handle, Handle::NULL, work, dependencies.to_vec());
        Ok(handle)
    }

    pub fn remove(&self, handle: Handle) {
        let mut nodes = lock(&self.nodes);
        nodes.retain(|node| node.handle != handle);
        nodes.iter().for_each(|node| lock(&node.dependencies).retain(|&dependency| dependency != handle));
    }

    pub fn connect(&self, from: Handle, to: Handle) -> Result<()> {
        let (_, later) = (self.own_node(from)?, self.own_node(to)?);
        let mut dependencies = lock(&later.dependencies);
        Status::INVALID_VALUE.unless(from != to && !dependencies.contains(&from))?;
        dependencies.push(from);
        Ok(())
    }

    pub fn disconnect(&self, from: Handle, to: Handle) -> Result<()> {
        let later = self.own_node(to)?;
        let mut dependencies = lock(&later.dependencies);
        let index =
            dependencies.iter().position(|&dependency| dependency == from).ok_or(Status::INVALID_VALUE)?;
        dependencies.remove(index);
        Ok(())
    }

    /// From the earlier node to the later.
    pub fn edges(&self) -> Vec<(Handle, Handle)> {
        let into = |node: Arc<Node>| node.dependencies().into_iter().map(move |from| (from, node.handle));
        self.nodes().into_iter().flat_map(into).collect()
    }

    /// The given nodes, and all that they depend on.
    pub fn ancestry(&self, nodes: &[Handle]) -> HashSet<Handle> {
        let (mut found, mut pending) = (HashSet::new(), nodes.to_vec());
        while let Some(handle) = pending.pop() {
            if let (true, Ok(node)) = (found.insert(handle), self.own_node(handle)) {
                pending.extend(node.dependencies());
            }
        }
        found
    }

    pub fn duplicate(&self) -> Arc<Self> {
        let (copy, nodes) = (Self::empty(), self.nodes());
        let renamed: HashMap<_, _> = nodes.iter().map(|node| (node.handle, Handle::fresh())).collect();
        for node in nodes {
            let dependencies =
                node.dependencies().iter().filter_map(|old| renamed.get(old).copied()).collect();
            copy.insert(renamed[&node.handle], node.handle, node.work().snapshot(), dependencies);
        }
        copy
    }

    pub fn clone_of(&self, original: Handle) -> Result<Handle> {
        let nodes = lock(&self.nodes);
        nodes
            .iter()
            .find(|node| node.original == original)
            .map(|node| node.handle)
            .ok_or(Status::INVALID_VALUE)
    }

    /// Each node after those that it depends on, and otherwise the oldest first. Fails on a cycle.
    pub fn in_order(&self) -> Result<Vec<Arc<Node>>> {
        let nodes = self.nodes();
        let mut dependants: HashMap<Handle, Vec<usize>> = HashMap::new();
        let mut unmet = vec![0; nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            for dependency in node.dependencies() {
                dependants.entry(dependency).or_default().push(index);
                unmet[index] += 1;
            }
        }
        let mut ready: BTreeSet<_> = (0..nodes.len()).filter(|&index| unmet[index] == 0).collect();
        let mut order = Vec::new();
        while let Some(index) = ready.pop_first() {
            order.push(Arc::clone(&nodes[index]));
            for dependant in dependants.remove(&nodes[index].handle).unwrap_or_default() {
                unmet[dependant] -= 1;
                if unmet[dependant] == 0 {
                    ready.insert(dependant);
                }
            }
        }
        Status::INVALID_VALUE.unless(order.len() == nodes.len()).map(|()| order)
    }
}

/// An instantiated graph.
pub struct Executable {
    pub flags: u64,
    steps: Mutex<Vec<Step>>,
}

pub struct Step {
    /// The node that it was made from, by which programs name it.
    node: Handle,
    /// Positions of earlier steps.
    after: Vec<usize>,
    work: Work,
    pub is_enabled: bool,
}

/// Why an update was turned down, as `cudaGraphExecUpdateResult`.
#[derive(Clone, Copy)]
pub enum Mismatch {
    Topology = 2,
    NodeType = 3,
}

fn steps_of(graph: &Graph) -> Result<Vec<Step>> {
    let nodes = graph.in_order()?;
    let positions: HashMap<_, _> =
        nodes.iter().enumerate().map(|(index, node)| (node.handle, index)).collect();
    let step = |node: &Arc<Node>| Step {
        node: node.handle,
        after: node
            .dependencies()
            .iter()
            .filter_map(|dependency| positions.get(dependency).copied())
            .collect(),
        work: node.work().snapshot(),
        is_enabled: true,
    };
    Ok(nodes.iter().map(step).collect())
}

impl Executable {
    pub fn create(graph: Handle, flags: u64) -> Result<Handle> {
        const DEVICE_LAUNCH: u64 = 4;
        if flags & DEVICE_LAUNCH != 0 {
            return crate::entry::unsupported("graphs that kernels launch");
        }
        let steps = Mutex::new(steps_of(&*GRAPHS.get(graph)?)?);
        Ok(EXECUTABLES.add(Arc::new(Self { flags, steps })))
    }

    pub fn launch(&self, stream: &Stream) -> Result<()> {
        stream.forbid_capture()?;
        lock(&self.steps)
            .iter()
            .filter(|step| step.is_enabled)
            .try_for_each(|step| stream.submit(step.work.clone()))
    }

    pub fn with_step<T>(&self, node: Handle, visit: impl FnOnce(&mut Step) -> Result<T>) -> Result<T> {
        visit(lock(&self.steps).iter_mut().find(|step| step.node == node).ok_or(Status::INVALID_VALUE)?)
    }

    pub fn set_work(&self, node: Handle, work: Work) -> Result<()> {
        self.with_step(node, |step| replace(&mut step.work, work))
    }

    /// Takes every node's parameters from a graph of the same shape, or says how and where the shape differs.
    pub fn update(&self, graph: &Graph) -> Result<Option<(Mismatch, Handle)>> {
        let (fresh, mut steps) = (steps_of(graph)?, lock(&self.steps));
        if fresh.len() != steps.len() {
            return Ok(Some((Mismatch::Topology, Handle::NULL)));
        }
        for (new, old) in fresh.iter().zip(steps.iter()) {
            if new.after != old.after {
                return Ok(Some((Mismatch::Topology, new.node)));
            } else if new.work.node_type() != old.work.node_type() {
                return Ok(Some((Mismatch::NodeType, new.node)));
            }
        }
        steps.iter_mut().zip(fresh).for_each(|(old, new)| old.work = new.work);
        Ok(None)
    }
}
