//! The thread on which a software device does its work.
//!
//! All queues feed one. Work only ever waits for work that was submitted earlier, so the order of
//! submission satisfies every dependency. The thread is there so that the host runs on meanwhile, as it does
//! beside a GPU.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use redden_device::{Error, FaultKind, Result};

type Job = Box<dyn FnOnce() -> Result<()> + Send>;

/// Jobs that may wait in line before the submitter is held back.
const BACKLOG: usize = 1024;
const STACK_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct Worker {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    jobs: VecDeque<Job>,
    submitted: u64,
    finished: u64,
    /// The first failure, and the ticket of the job that failed.
    fault: Option<(u64, Error)>,
    has_thread: bool,
}

impl State {
    fn outcome(&self, ticket: u64) -> Result<()> {
        match &self.fault {
            Some((failed, error)) if *failed <= ticket => Err(error.clone()),
            _ => Ok(()),
        }
    }
}

impl Worker {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn state_once(&self, ready: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        self.changed.wait_while(self.state(), |state| !ready(state)).unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the job's ticket.
    pub fn submit(self: &Arc<Self>, job: impl FnOnce() -> Result<()> + Send + 'static) -> Result<u64> {
        let mut state = self.state_once(|state| state.jobs.len() < BACKLOG);
        if !state.has_thread {
            let worker = Arc::clone(self);
            std::thread::Builder::new()
                .name("redden device".into())
                .stack_size(STACK_BYTES)
                .spawn(move || worker.serve())
                .map_err(|error| Error::Unavailable(format!("cannot start the device's thread: {error}")))?;
            state.has_thread = true;
        }
        state.jobs.push_back(Box::new(job));
        state.submitted += 1;
        self.changed.notify_all();
        Ok(state.submitted)
    }

    fn serve(&self) {
        loop {
            let mut state = self.state_once(|state| !state.jobs.is_empty());
            let job = state.jobs.pop_front().filter(|_| state.fault.is_none());
            drop(state);
            let outcome = job.map_or(Ok(()), |job| {
                catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|_| {
                    Err(Error::Fault {
                        kind: FaultKind::Other,
                        message: "internal error in the device".into(),
                    })
                })
            });
            let mut state = self.state();
            state.finished += 1;
            if let Err(error) = outcome {
                state.fault = Some((state.finished, error));
            }
            self.changed.notify_all();
        }
    }

    pub fn latest_ticket(&self) -> u64 {
        self.state().submitted
    }

    pub fn has_finished(&self, ticket: u64) -> Result<bool> {
        let state = self.state();
        state.outcome(ticket).map(|()| state.finished >= ticket)
    }

    pub fn wait_for(&self, ticket: u64) -> Result<()> {
        self.state_once(|state| state.finished >= ticket).outcome(ticket)
    }

    pub fn forget_fault(&self) {
        let ticket = self.latest_ticket();
        self.state_once(|state| state.finished >= ticket).fault = None;
    }
}
