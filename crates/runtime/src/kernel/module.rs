//! A library's code and variables in one context.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use redden_abi::{Result, Status};
use redden_device::{Kernel, Placement, Variable};

use super::code::{Code, PlacedCode};
use crate::context::Context;
use crate::handles::lock;
use crate::memory::allocation::{Allocation, Origin};

pub struct Module {
    context: &'static Context,
    loaded: PlacedCode,
    variables: Vec<Arc<Allocation>>,
    kernels: Mutex<HashMap<String, Arc<KernelSlot>>>,
}

/// Threads that want one kernel wait for one translation, and hold up no other kernel.
type KernelSlot = OnceLock<redden_device::Result<Arc<dyn Kernel>>>;

impl Module {
    pub fn load(context: &'static Context, code: Code) -> Result<Self> {
        let loaded = code.place(context)?;
        let publish = |Variable { address, size, is_managed, .. }| {
            let placement = if is_managed { Placement::Managed } else { Placement::Device };
            let allocation = Allocation::new(context, address, size, placement, Origin::Module, 0);
            allocation.publish();
            allocation
        };
        let variables = loaded.variables().filter(|variable| variable.size > 0).map(publish);
        let variables = variables.collect();
        Ok(Self { context, variables, loaded, kernels: Mutex::default() })
    }

    pub fn is_in(&self, context: &Context) -> bool {
        self.context.is(context)
    }

    pub fn loaded(&self) -> &PlacedCode {
        &self.loaded
    }

    /// Address and size.
    pub fn variable(&self, name: &str) -> Result<(u64, usize)> {
        let variable = self.loaded.variables().find(|variable| variable.name == name);
        variable.map(|variable| (variable.address, variable.size)).ok_or(Status::NOT_FOUND.into())
    }

    pub fn kernel(&self, name: &str) -> Result<Arc<dyn Kernel>> {
        let slot = Arc::clone(lock(&self.kernels).entry(name.to_owned()).or_default());
        let kernel = slot.get_or_init(|| self.loaded.kernel(self.context, name).map(Arc::from));
        self.context.require(kernel.clone())
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        self.variables.iter().for_each(|variable| variable.withdraw());
        // Queued launches may still use the code and the data. A fault stays with the context.
        let _ = self.context.check(self.context.device.wait_for_all());
    }
}
