//! A graph that is launched again and again hands its runs of kernels to the device whole.

use std::sync::Arc;

use redden_abi::Result;
use redden_abi::graphs::NodeType;
use redden_device::{Kernel, Recording};

use super::work::{Queue, Work};
use crate::context::Context;

/// To record takes as long as several launches, which a graph that keeps changing would not win back.
const LAUNCHES_BEFORE: u32 = 2;
const SHORTEST_RUN: usize = 3;

/// Must be made anew whenever the graph changes.
#[derive(Default)]
pub(super) struct Replay {
    /// That of the last launches, and their number.
    context: Option<&'static Context>,
    launches: u32,
    steps: Vec<Arc<dyn Work>>,
}

impl Replay {
    /// What to run for one launch of a graph of these steps.
    pub fn next(
        &mut self,
        context: &'static Context,
        steps: impl Iterator<Item = Arc<dyn Work>>,
    ) -> &[Arc<dyn Work>] {
        if !self.context.is_some_and(|last| last.is(context)) {
            *self = Self { context: Some(context), launches: 0, steps: steps.collect() };
        } else if self.launches == LAUNCHES_BEFORE {
            let is_launch = |work: &Arc<dyn Work>| work.as_launch(context).is_some();
            let runs = self.steps.chunk_by(|one, other| is_launch(one) && is_launch(other));
            let recorded =
                |run: &[_]| Recorded::new(context, run).map_or_else(|| run.to_vec(), |it| vec![Arc::new(it)]);
            self.steps = runs.flat_map(recorded).collect();
        }
        self.launches = self.launches.saturating_add(1);
        &self.steps
    }
}

struct Recorded {
    recording: Box<dyn Recording>,
    steps: Vec<Arc<dyn Work>>,
    /// That of the first step. After a reset of the device, the context has another.
    first_kernel: Arc<dyn Kernel>,
}

impl Recorded {
    fn new(context: &'static Context, steps: &[Arc<dyn Work>]) -> Option<Self> {
        let launches: Vec<_> = steps.iter().map(|work| work.as_launch(context)).collect::<Option<_>>()?;
        let recording = (launches.len() >= SHORTEST_RUN).then(|| context.device.record(&launches))??;
        Some(Self { recording, steps: steps.to_vec(), first_kernel: Arc::clone(&launches[0].0) })
    }
}

impl Work for Recorded {
    fn node_type(&self) -> NodeType {
        NodeType::KERNEL
    }

    fn run(&self, queue: Queue) -> Result<()> {
        let first = self.steps[0].as_launch(queue.context);
        if first.is_some_and(|(kernel, _)| Arc::ptr_eq(&kernel, &self.first_kernel)) {
            return queue.context.with_services(|_| self.recording.launch(queue.id));
        }
        self.steps.iter().try_for_each(|work| work.run(queue))
    }
}
