//! Running the blocks of a launch.
//!
//! A worker takes blocks in order and finishes each before the next, so a block may wait for any earlier
//! one. When its blocks stop getting anywhere it takes another beside them, as a GPU would have by then.

use crate::block::{Block, Progress};
use crate::host::Host;
use crate::kernel::{Kernel, coordinates};
use crate::lanes::WARP_SIZE;
use crate::random::Order;
use crate::{Error, Launch, Observer, Options, Report};
use redden_memory::{Cohort, Memory};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;

/// The most blocks that a worker holds at once, unless the launch is cooperative.
const MOST_RESIDENT: usize = 1024;
/// Rounds in which a worker's blocks only poll, before it takes another.
const IDLE_ROUNDS: u32 = 32;
/// Instructions after which it takes another anyway, since not every polling loop says that it is one.
const LONG_RUN: u64 = 1 << 18;
/// A launch shorter than this is not worth the start of a thread.
const WORTH_SHARING: u64 = 20_000;

/// Runs a kernel to its end. With an observer or a seed the run is repeatable and uses only the calling
/// thread; otherwise it uses every core.
pub fn run(
    launch: &Launch,
    memory: &Memory,
    options: &Options,
    observer: Option<&mut dyn Observer>,
) -> Result<Report, Error> {
    let kernel = Kernel::new(*launch, memory, *options)?;
    let mut window: Vec<u64> = (0..kernel.blocks.min(MOST_RESIDENT as u64)).collect();
    Order::new(options.seed).arrange(&mut window);
    let cohort = Cohort::of(memory, kernel.blocks, kernel.threads.div_ceil(WARP_SIZE as u32).into());
    let cohort = cohort.filter(|_| options.together && !launch.cooperative);
    let grid = Grid {
        kernel,
        cohort,
        window,
        taken: AtomicU64::new(0),
        steps: AtomicU64::new(0),
        failure: OnceLock::new(),
    };

    let mut may_share = observer.is_none() && options.seed == 0;
    let mut first = Worker::new(&grid, observer.map(|observer| observer as _));
    let report = thread::scope(|scope| {
        let mut helpers = Vec::new();
        while first.round() {
            if may_share && first.host.report.warp_instructions > WORTH_SHARING {
                may_share = false;
                let left = grid.kernel.blocks.saturating_sub(grid.taken.load(Relaxed));
                let start =
                    || thread::Builder::new().spawn_scoped(scope, || Worker::new(&grid, None).finish());
                helpers.extend((1..cores()).take(left as usize).filter_map(|_| start().ok()));
            }
        }
        let mut report = first.host.report;
        for helper in helpers {
            report.add(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        report
    });
    grid.failure.get().cloned().map_or(Ok(report), Err)
}

fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| thread::available_parallelism().map_or(1, usize::from))
}

struct Grid<'a> {
    kernel: Kernel<'a>,
    cohort: Option<Cohort<'a>>,
    /// The seed's order for each run of this many blocks, which are few enough to be resident together.
    window: Vec<u64>,
    taken: AtomicU64,
    steps: AtomicU64,
    failure: OnceLock<Error>,
}

impl Grid<'_> {
    fn take_block(&self) -> Option<Block> {
        let (turn, size) = (self.taken.fetch_add(1, Relaxed), self.window.len() as u64);
        let start = turn - turn % size;
        let index = if start + size <= self.kernel.blocks {
            start + self.window[(turn % size) as usize]
        } else {
            turn
        };
        let number = || self.kernel.options.sample.map_or(index, |sample| sample[index as usize]);
        (index < self.kernel.blocks)
            .then(|| Block::new(&self.kernel, coordinates(number(), self.kernel.launch.grid)))
    }
}

struct Worker<'a> {
    grid: &'a Grid<'a>,
    host: Host<'a>,
    resident: Vec<Block>,
    idle_rounds: u32,
    /// The count of instructions when a block was last taken.
    took_at: u64,
}

impl<'a> Worker<'a> {
    fn new(grid: &'a Grid<'a>, observer: Option<&'a mut dyn Observer>) -> Self {
        let host = Host {
            accessor: grid.kernel.memory.accessor().in_cohort(grid.cohort.as_ref()),
            observer,
            order: Order::new(grid.kernel.options.seed),
            report: Report::default(),
            steps_left: u64::MAX,
        };
        Self { grid, host, resident: Vec::new(), idle_rounds: 0, took_at: 0 }
    }

    fn finish(mut self) -> Report {
        while self.round() {}
        self.host.report
    }

    fn wants_block(&self) -> bool {
        let stalled =
            self.idle_rounds > IDLE_ROUNDS || self.host.report.warp_instructions - self.took_at > LONG_RUN;
        self.resident.is_empty()
            || self.grid.kernel.launch.cooperative
            || (stalled && self.resident.len() < MOST_RESIDENT)
    }

    /// Gives each resident block a turn. False when there is nothing more to do.
    fn round(&mut self) -> bool {
        let Grid { kernel, steps, failure, .. } = self.grid;
        if self.wants_block() {
            match self.resident.is_empty() {
                true => self.host.accessor.end_block(),
                false => self.host.accessor.disband(),
            }
            self.resident.extend(self.grid.take_block());
            self.took_at = self.host.report.warp_instructions;
        }
        if self.resident.is_empty() || failure.get().is_some() {
            return false;
        }
        let before = self.host.report.warp_instructions;
        if let Some(limit) = kernel.options.step_limit {
            self.host.steps_left = limit.saturating_sub(steps.load(Relaxed));
        }
        let mut idle = true;
        for block in &mut self.resident {
            match block.take_turn(kernel, &mut self.host) {
                Ok(progress) => idle &= progress == Progress::Polling,
                Err(error) => {
                    failure.get_or_init(|| error);
                    return false;
                }
            }
        }
        self.resident.retain(|block| !block.finished());
        if kernel.options.step_limit.is_some() {
            steps.fetch_add(self.host.report.warp_instructions - before, Relaxed);
        }
        self.idle_rounds = if idle { self.idle_rounds.saturating_add(1) } else { 0 };
        if self.idle_rounds > 2 * IDLE_ROUNDS {
            thread::yield_now();
        }
        true
    }
}
