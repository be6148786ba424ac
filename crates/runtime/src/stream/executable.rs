//! Instantiated graphs.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use redden_abi::graphs::{InstantiateFlags, UpdateResult};
use redden_abi::{Handle, Result, Status, unsupported};

use super::graph::{GRAPHS, Graph, Node, replace};
use super::streams::Stream;
use super::work::Work;
use crate::handles::{Handles, lock};

pub static EXECUTABLES: Handles<Arc<Executable>> = Handles::new(Status::INVALID_VALUE);

pub struct Executable {
    pub flags: InstantiateFlags,
    steps: Mutex<Vec<Step>>,
}

pub struct Step {
    /// The node that it was made from, by which programs name it.
    node: Handle,
    /// Positions of earlier steps.
    after: Vec<usize>,
    work: Arc<dyn Work>,
    pub is_enabled: bool,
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
        work: node.snapshot(),
        is_enabled: true,
    };
    Ok(nodes.iter().map(step).collect())
}

impl Executable {
    pub fn create(graph: Handle, flags: InstantiateFlags) -> Result<Handle> {
        if flags.has(InstantiateFlags::DEVICE_LAUNCH) {
            return unsupported("graphs that kernels launch");
        }
        let steps = Mutex::new(steps_of(&*GRAPHS.get(graph)?)?);
        Ok(EXECUTABLES.add(Arc::new(Self { flags, steps })))
    }

    pub fn launch(&self, stream: &Stream) -> Result<()> {
        stream.forbid_capture()?;
        lock(&self.steps).iter().filter(|step| step.is_enabled).try_for_each(|step| stream.run(&*step.work))
    }

    pub fn with_step<T>(&self, node: Handle, visit: impl FnOnce(&mut Step) -> Result<T>) -> Result<T> {
        visit(lock(&self.steps).iter_mut().find(|step| step.node == node).ok_or(Status::INVALID_VALUE)?)
    }

    pub fn set_work(&self, node: Handle, work: Arc<dyn Work>) -> Result<()> {
        self.with_step(node, |step| replace(&mut step.work, work))
    }

    /// Takes every node's parameters from a graph of the same shape, or says how and where the shape differs.
    pub fn update(&self, graph: &Graph) -> Result<(UpdateResult, Handle)> {
        let (fresh, mut steps) = (steps_of(graph)?, lock(&self.steps));
        if fresh.len() != steps.len() {
            return Ok((UpdateResult::ERROR_TOPOLOGY_CHANGED, Handle::NULL));
        }
        for (new, old) in fresh.iter().zip(steps.iter()) {
            if new.after != old.after {
                return Ok((UpdateResult::ERROR_TOPOLOGY_CHANGED, new.node));
            } else if new.work.node_type() != old.work.node_type() {
                return Ok((UpdateResult::ERROR_NODE_TYPE_CHANGED, new.node));
            }
        }
        steps.iter_mut().zip(fresh).for_each(|(old, new)| old.work = new.work);
        Ok((UpdateResult::SUCCESS, Handle::NULL))
    }
}
