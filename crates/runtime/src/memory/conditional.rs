//! Conditional nodes. A condition is a word in device memory, whose address is its handle. Kernels store to it, and the
//! host waits for them and reads it.

use std::sync::{Arc, Weak};

use redden_abi::graphs::{ConditionalType, NodeType};
use redden_abi::{Handle, Result, Status};
use redden_device::{Pattern, Placement, Rectangle, Rows};

use super::allocation::{Allocation, Origin};
use super::reserve;
use crate::context::Context;
use crate::handles::{Handles, lock};
use crate::stream::{GRAPHS, Graph, Queue, Work};

static CONDITIONS: Handles<Weak<Condition>> = Handles::new(Status::INVALID_VALUE);

pub struct Condition {
    word: Arc<Allocation>,
    /// What it is set to at each launch, but not at each round of a loop.
    default: Option<u32>,
}

impl Condition {
    pub fn create(context: &'static Context, graph: &Graph, default: Option<u32>) -> Result<Handle> {
        let word = reserve(context, size_of::<u32>(), Placement::Device, Origin::Allocated, 0)?;
        // SAFETY: the word has just been allocated.
        context.check(unsafe { context.device.clear(word.address, word.size) })?;
        let condition = Arc::new(Self { word, default });
        let handle = CONDITIONS.put(Handle(condition.word.address), Arc::downgrade(&condition));
        lock(&graph.preparations).push(condition);
        Ok(handle)
    }

    fn value(&self, Queue { context, id }: Queue) -> Result<usize> {
        context.after_wait(context.device.wait(id))?;
        let mut bytes = [0; 4];
        // SAFETY: the word lives as long as this.
        context.check(unsafe { context.device.read(self.word.address, &mut bytes) })?;
        Ok(u32::from_le_bytes(bytes) as usize)
    }
}

impl Work for Condition {
    fn node_type(&self) -> NodeType {
        NodeType::MEMSET
    }

    fn run(&self, Queue { context, id }: Queue) -> Result<()> {
        let Some(default) = self.default else { return Ok(()) };
        let (to, size) = (Rows::at(self.word.address), Rectangle::line(self.word.size));
        // SAFETY: freeing the word waits for queued work.
        context.check(unsafe { context.device.fill(id, to, Pattern::Word(default), size) })
    }
}

impl Drop for Condition {
    fn drop(&mut self) {
        _ = CONDITIONS.remove(Handle(self.word.address));
    }
}

pub struct Conditional {
    condition: Arc<Condition>,
    kind: ConditionalType,
    bodies: Vec<Arc<Graph>>,
    /// The bodies' handles, as the array that the program is given.
    pub lent: Vec<Handle>,
}

impl Conditional {
    pub fn new(condition: Handle, kind: ConditionalType, count: u32) -> Result<Self> {
        const MOST_CASES: u32 = 1 << 16;
        let most = match kind {
            ConditionalType::IF => 2,
            ConditionalType::WHILE => 1,
            ConditionalType::SWITCH => MOST_CASES,
            _ => 0,
        };
        Status::INVALID_VALUE.unless((1..=most).contains(&count))?;
        let condition = CONDITIONS.get(condition)?.upgrade().ok_or(Status::INVALID_VALUE)?;
        let bodies: Vec<_> = (0..count).map(|_| Graph::create()).collect();
        Ok(Self { condition, kind, lent: bodies.iter().map(|body| body.handle).collect(), bodies })
    }
}

impl Work for Conditional {
    fn node_type(&self) -> NodeType {
        NodeType::CONDITIONAL
    }

    fn run(&self, queue: Queue) -> Result<()> {
        let run = |index: usize| self.bodies.get(index).map_or(Ok(()), |body| body.run(queue));
        match self.kind {
            ConditionalType::IF => run((self.condition.value(queue)? == 0).into()),
            ConditionalType::SWITCH => run(self.condition.value(queue)?),
            _ => {
                while self.condition.value(queue)? != 0 {
                    run(0)?;
                }
                Ok(())
            }
        }
    }

    fn preparations(&self) -> Vec<Arc<dyn Work>> {
        self.bodies.iter().flat_map(|body| body.preparations()).collect()
    }

    fn snapshot(&self) -> Option<Arc<dyn Work>> {
        let bodies = self.bodies.iter().map(|body| body.duplicate()).collect();
        Some(Arc::new(Self {
            condition: Arc::clone(&self.condition),
            kind: self.kind,
            bodies,
            lent: Vec::new(),
        }))
    }
}

impl Drop for Conditional {
    fn drop(&mut self) {
        self.lent.iter().for_each(|&body| _ = GRAPHS.remove(body));
    }
}
