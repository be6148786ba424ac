//! Graphs of work. The nodes run one after another, in an order that their edges allow.

use std::any::Any;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Mutex, Weak};

use redden_abi::graphs::NodeType;
use redden_abi::{Handle, Result, Status};

use super::user_object::{self, References};
use super::work::{Queue, Work};
use crate::handles::{self, Handles, lock};

pub static GRAPHS: Handles<Arc<Graph>> = Handles::new(Status::INVALID_VALUE);
static NODES: Handles<Weak<Node>> = Handles::new(Status::INVALID_VALUE);

pub struct Graph {
    pub handle: Handle,
    /// In the order of their creation.
    nodes: Mutex<Vec<Arc<Node>>>,
    /// The user objects that it owns.
    pub objects: Mutex<References>,
    /// See [`Work::preparations`]. These are its own, without its nodes'.
    pub preparations: Mutex<Vec<Arc<dyn Work>>>,
}

pub struct Node {
    pub handle: Handle,
    graph: Weak<Graph>,
    /// The node that this one is a clone of.
    original: Handle,
    work: Mutex<Arc<dyn Work>>,
    dependencies: Mutex<Vec<Handle>>,
    /// What a program was last given as this node's kernel arguments, kept alive for it.
    pub lent_arguments: Mutex<(Vec<u8>, Vec<u64>)>,
}

impl Node {
    pub fn get(handle: Handle) -> Result<Arc<Self>> {
        NODES.get(handle)?.upgrade().ok_or(Status::INVALID_VALUE.into())
    }

    pub fn graph(&self) -> Result<Arc<Graph>> {
        self.graph.upgrade().ok_or(Status::INVALID_VALUE.into())
    }

    pub fn work(&self) -> Arc<dyn Work> {
        lock(&self.work).clone()
    }

    /// Its work, which must be of this type.
    pub fn work_as<T: Work>(&self) -> Result<Arc<T>> {
        (self.work() as Arc<dyn Any + Send + Sync>).downcast().map_err(|_| Status::INVALID_VALUE.into())
    }

    /// Its work, out of reach of later changes to a child graph.
    pub fn snapshot(&self) -> Arc<dyn Work> {
        let work = self.work();
        work.snapshot().unwrap_or(work)
    }

    pub fn set_work(&self, work: Arc<dyn Work>) -> Result<()> {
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
pub fn replace(current: &mut Arc<dyn Work>, work: Arc<dyn Work>) -> Result<()> {
    Status::INVALID_VALUE.unless(current.node_type() == work.node_type())?;
    *current = work;
    Ok(())
}

impl Graph {
    fn empty() -> Arc<Self> {
        let (nodes, objects, preparations) = Default::default();
        Arc::new(Self { handle: handles::fresh(), nodes, objects, preparations })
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

    fn insert(
        self: &Arc<Self>,
        handle: Handle,
        original: Handle,
        work: Arc<dyn Work>,
        dependencies: Vec<Handle>,
    ) {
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

    pub fn add(self: &Arc<Self>, work: Arc<dyn Work>, dependencies: &[Handle]) -> Result<Handle> {
        dependencies.iter().try_for_each(|&dependency| self.own_node(dependency).map(drop))?;
        Status::INVALID_VALUE
            .unless(dependencies.iter().collect::<HashSet<_>>().len() == dependencies.len())?;
        work.enter_graph();
        let handle = handles::fresh();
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
        lock(&copy.objects).clone_from(&lock(&self.objects));
        lock(&copy.preparations).clone_from(&lock(&self.preparations));
        let renamed: HashMap<_, _> = nodes.iter().map(|node| (node.handle, handles::fresh())).collect();
        for node in nodes {
            let dependencies =
                node.dependencies().iter().filter_map(|old| renamed.get(old).copied()).collect();
            copy.insert(renamed[&node.handle], node.handle, node.snapshot(), dependencies);
        }
        copy
    }

    pub fn clone_of(&self, original: Handle) -> Result<Handle> {
        let nodes = lock(&self.nodes);
        nodes
            .iter()
            .find(|node| node.original == original)
            .map(|node| node.handle)
            .ok_or(Status::INVALID_VALUE.into())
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

/// As the child of another.
impl Work for Graph {
    fn node_type(&self) -> NodeType {
        NodeType::GRAPH
    }

    fn run(&self, queue: Queue) -> Result<()> {
        self.in_order()?.iter().try_for_each(|node| node.work().run(queue))?;
        user_object::keep_until_done(lock(&self.objects).clone(), queue)
    }

    fn preparations(&self) -> Vec<Arc<dyn Work>> {
        let own = lock(&self.preparations).clone();
        own.into_iter().chain(self.nodes().iter().flat_map(|node| node.work().preparations())).collect()
    }

    fn snapshot(&self) -> Option<Arc<dyn Work>> {
        Some(self.duplicate())
    }
}
