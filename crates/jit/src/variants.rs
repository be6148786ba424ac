//! A kernel's translations. Nearly every launch takes the first, but a large stack or a very wide grid needs another.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use redden_device::{Launch, LoadedModule, Result};
use redden_sass::FunctionId;
use redden_target::Target;
use redden_translate::Variant;

/// Translates a variant, and makes of it what a device runs.
type Load<T> = Box<dyn Fn(Variant) -> Result<T> + Send + Sync>;

pub struct Variants<T> {
    module: Arc<LoadedModule>,
    kernel: FunctionId,
    target: Target,
    load: Load<T>,
    pub usual: Arc<T>,
    /// By the launch's limit on the stack, and whether it is split.
    chosen: Mutex<HashMap<(u32, bool), Arc<T>>>,
}

impl<T> Variants<T> {
    pub fn new(module: &Arc<LoadedModule>, kernel: &str, target: Target, load: Load<T>) -> Result<Self> {
        let (module, kernel) = (Arc::clone(module), module.image().kernel_id(kernel)?);
        let usual = Arc::new(load(Variant::default())?);
        Ok(Self { module, kernel, target, load, usual, chosen: Mutex::default() })
    }

    /// The translation that serves a launch, if that is split into [`Self::pieces`].
    pub fn serving(&self, launch: &Launch) -> Result<Arc<T>> {
        let key @ (limit, is_piece) = (launch.stack_bytes, launch.grid[0] > self.widest_grid(launch));
        let mut chosen = self.chosen.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = chosen.get(&key) {
            return Ok(Arc::clone(known));
        }
        let stack_limit = redden_translate::stack_limit_for(self.module.image().module(), self.kernel, limit);
        let found = match (Variant { stack_limit, is_piece }) {
            variant if variant == Variant::default() => Arc::clone(&self.usual),
            variant => Arc::new((self.load)(variant)?),
        };
        Ok(Arc::clone(chosen.entry(key).or_insert(found)))
    }

    /// An AMD GPU counts each side of a grid in threads, in 32 bits. Only along x does CUDA allow more.
    fn widest_grid(&self, launch: &Launch) -> u32 {
        self.target.family.grid_threads.map_or(u32::MAX, |threads| threads / launch.block[0].max(1))
    }

    /// Hands `run` each grid that makes up the launch, in order, with the argument that is added to its own, if any.
    pub fn pieces(&self, launch: &Launch, mut run: impl FnMut([u32; 3], &[u8]) -> Result<()>) -> Result<()> {
        let ([width, height, depth], widest) = (launch.grid, self.widest_grid(launch));
        if width <= widest {
            return run(launch.grid, &[]);
        }
        (0..width).step_by(widest as usize).try_for_each(|first| {
            run(
                [widest.min(width - first), height, depth],
                [first, width].map(u32::to_le_bytes).as_flattened(),
            )
        })
    }
}
