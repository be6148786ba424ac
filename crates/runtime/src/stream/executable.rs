//! Instantiated graphs.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use redden_abi::graphs::{InstantiateFlags, UpdateResult};
use redden_abi::{Handle, Result, Status, unsupported};

use super::graph::{GRAPHS, Graph, Node, replace};
use super::replay::Replay;
use super::streams::Stream;
use super::user_object::{self, References};
use super::work::Work;
use crate::handles::{Handles, lock};

pub static EXECUTABLES: Handles<Arc<Executable>> = Handles::new(Status::INVALID_VALUE);

pub struct Executable {
    pub flags: InstantiateFlags,
    steps: Mutex<Vec<Step>>,
    surroundings: Mutex<Surroundings>,
    /// Is locked only while `steps` is.
    replay: Mutex<Replay>,
}

/// What a graph has beside its nodes.
struct Surroundings {
    preparations: Vec<Arc<dyn Work>>,
    objects: References,
}

impl Surroundings {
    fn of(graph: &Graph) -> Self {
        Self { preparations: graph.preparations(), objects: lock(&graph.objects).clone() }
    }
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
        let graph = GRAPHS.get(graph)?;
        let (steps, surroundings) = (Mutex::new(steps_of(&graph)?), Mutex::new(Surroundings::of(&graph)));
        Ok(EXECUTABLES.add(Arc::new(Self { flags, steps, surroundings, replay: Mutex::default() })))
    }

    pub fn launch(&self, stream: &Stream) -> Result<()> {
        stream.forbid_capture()?;
        let (steps, surroundings) = (lock(&self.steps), lock(&self.surroundings));
        let enabled = steps.iter().filter(|step| step.is_enabled).map(|step| Arc::clone(&step.work));
        let mut replay = lock(&self.replay);
        surroundings
            .preparations
            .iter()
            .chain(replay.next(stream.context, enabled))
            .try_for_each(|work| stream.run(&**work))?;
        user_object::keep_until_done(surroundings.objects.clone(), stream.queue())
    }

    pub fn with_step<T>(&self, node: Handle, visit: impl FnOnce(&mut Step) -> Result<T>) -> Result<T> {
        let mut steps = lock(&self.steps);
        *lock(&self.replay) = Replay::default();
        visit(steps.iter_mut().find(|step| step.node == node).ok_or(Status::INVALID_VALUE)?)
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
        *lock(&self.surroundings) = Surroundings::of(graph);
        *lock(&self.replay) = Replay::default();
        Ok((UpdateResult::SUCCESS, Handle::NULL))
    }
}
