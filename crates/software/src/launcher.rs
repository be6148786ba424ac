//! Launches: each runs on the device's worker, and is counted.

use std::path::PathBuf;
use std::sync::Arc;

use redden_device::{Kernel, Launch, LaunchRecord, NativeModule, Queue, Result, Variable};
use redden_memory::Memory;

use crate::engine::{NativeCode, Runnable};
use crate::worker::Worker;

#[derive(Clone)]
pub struct Launcher {
    pub memory: Arc<Memory>,
    pub worker: Arc<Worker>,
    pub tally: Option<PathBuf>,
}

impl Launcher {
    pub fn kernel(&self, name: &str, runnable: Box<dyn Runnable>) -> Box<dyn Kernel> {
        let Self { memory, worker, tally } = self.clone();
        let prepared = Arc::new(Prepared { runnable, name: name.to_owned(), memory, tally });
        Box::new(SoftwareKernel { prepared, worker })
    }

    pub fn module(&self, code: Box<dyn NativeCode>) -> Box<dyn NativeModule> {
        Box::new(SoftwareModule { code, launcher: self.clone() })
    }
}

struct Prepared {
    runnable: Box<dyn Runnable>,
    name: String,
    memory: Arc<Memory>,
    tally: Option<PathBuf>,
}

struct SoftwareKernel {
    prepared: Arc<Prepared>,
    worker: Arc<Worker>,
}

impl Kernel for SoftwareKernel {
    fn launch(&self, _: Queue, launch: &Launch) -> Result<()> {
        let (prepared, launch) = (Arc::clone(&self.prepared), launch.clone());
        let job = move || {
            let counts = prepared.runnable.run(&prepared.memory, &launch)?;
            LaunchRecord::append(prepared.tally.as_deref(), &prepared.name, counts)
        };
        self.worker.submit(job).map(drop)
    }
}

/// The last reference to the module must not go on the worker's thread, where freeing would wait for itself.
impl Drop for SoftwareKernel {
    fn drop(&mut self) {
        let _ = self.worker.wait_for(self.worker.latest_ticket());
    }
}

struct SoftwareModule {
    code: Box<dyn NativeCode>,
    launcher: Launcher,
}

impl NativeModule for SoftwareModule {
    fn variables(&self) -> Vec<Variable<'_>> {
        self.code.variables()
    }

    fn kernel(&self, name: &str) -> Box<dyn Kernel> {
        self.launcher.kernel(name, self.code.prepare(name))
    }
}
