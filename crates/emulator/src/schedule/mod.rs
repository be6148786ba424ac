//! Running a launch: work-groups over host threads, and waves in turns.
//!
//! Each host thread is a [`Worker`] that takes the next work-group in order and gives every resident wave a
//! turn in each pass. It takes on more groups only when those it has are waiting, so a group that waits for
//! any other, earlier or later, is eventually satisfied.

mod dispatch;
mod group;
mod shared;
mod watchdog;
mod worker;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{LazyLock, OnceLock};

pub use dispatch::Dispatch;
use redden_memory::Cohort;

use self::shared::Shared;
use self::watchdog::Progress;
use self::worker::Worker;
use crate::{Fault, FaultKind, Stats};

/// A launch runs on the calling thread alone until it has proved longer than starting a thread.
const INSTRUCTIONS_BEFORE_THREADS: u64 = 20_000;

/// Runs a launch whose clocks start at `time`.
pub fn run(dispatch: &Dispatch, time: u64) -> Result<(Stats, u64), Fault> {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    let (options, groups) = (dispatch.options, dispatch.group_count());
    let needed = dispatch.group_bytes.saturating_mul(if dispatch.cooperative { groups } else { 1 });
    if needed > options.memory_limit {
        return Err(dispatch.fault(FaultKind::MemoryLimit(options.memory_limit)));
    }
    let threads = if options.threads == 0 { *CORES } else { options.threads };
    let workers = (threads as u64).min(groups).min(options.memory_limit / dispatch.group_bytes) as usize;
    let cohort = Cohort::of(dispatch.memory, groups, dispatch.waves_per_group() as u64);
    let shared = Shared {
        cohort: cohort.filter(|_| options.together && !dispatch.cooperative),
        workers,
        next_group: AtomicU64::new(0),
        steps: AtomicU64::new(0),
        progress: Progress::new(workers),
        failure: OnceLock::new(),
        failed: AtomicBool::new(false),
    };

    let mut first = Worker::new(dispatch, &shared, 0, time);
    let finished = first.run(if workers > 1 { INSTRUCTIONS_BEFORE_THREADS } else { u64::MAX });
    let mut results = Vec::new();
    if !finished {
        std::thread::scope(|scope| {
            let shared = &shared;
            let work_left = shared.next_group.load(Ordering::Relaxed) < groups;
            let mut helpers = Vec::new();
            for index in 1..workers {
                let work = move || {
                    let mut worker = Worker::new(dispatch, shared, index, time);
                    worker.run(u64::MAX);
                    worker.finish()
                };
                match work_left.then(|| std::thread::Builder::new().spawn_scoped(scope, work)) {
                    Some(Ok(helper)) => helpers.push(helper),
                    Some(Err(_)) | None => shared.progress.retire(index),
                }
            }
            first.run(u64::MAX);
            results.extend(
                helpers
                    .into_iter()
                    .map(|helper| helper.join().unwrap_or_else(|p| std::panic::resume_unwind(p))),
            );
        });
    }
    results.push(first.finish());
    if let Some(failure) = shared.failure.into_inner() {
        return Err(failure);
    }

    let (mut total, mut end) = (Stats::default(), time);
    for (stats, time) in results {
        total.wave_instructions += stats.wave_instructions;
        total.memory_instructions += stats.memory_instructions;
        total.estimated_cycles =
            stats.estimated_cycles.map(|more| more + total.estimated_cycles.unwrap_or(0));
        total.executed.extend(stats.executed);
        total.stray_read = stats.stray_read.or(total.stray_read);
        end = end.max(time);
    }
    total.executed.sort_unstable();
    total.executed.dedup();
    Ok((total, end))
}
