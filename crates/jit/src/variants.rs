//! A kernel's translations. Nearly every launch takes the first, but a large stack, a very wide grid, much shared
//! memory or rows that split a warp may need another.

use std::sync::{Arc, Mutex, PoisonError};

use redden_device::{Error, Launch, LoadedModule, Result};
use redden_sass::FunctionId;
use redden_target::Target;
use redden_translate::{Piece, Variant, resident_shared};

/// The global memory that a launch needs if shared memory overflows. It runs as many blocks at a time as that has room for.
pub const OVERFLOW_BYTES: u32 = 32 << 20;

/// Serves nearly every launch.
pub(crate) const USUAL: Variant =
    Variant { stack_limit: 0, is_piece: false, overflows: false, has_whole_rows: true };

/// Translates a variant, and makes of it what a device runs.
type Load<T> = Box<dyn Fn(Variant) -> Result<T> + Send + Sync>;

pub struct Variants<T> {
    module: Arc<LoadedModule>,
    kernel: FunctionId,
    target: Target,
    load: Load<T>,
    pub usual: Arc<T>,
    /// By what launches asked for, though their limit on the stack may not matter.
    /// There are seldom more than two.
    chosen: Mutex<Vec<(Variant, Arc<T>)>>,
}

impl<T> Variants<T> {
    pub fn new(module: &Arc<LoadedModule>, kernel: &str, target: Target, load: Load<T>) -> Result<Self> {
        let (module, kernel) = (Arc::clone(module), module.image().kernel_id(kernel)?);
        let usual = Arc::new(load(USUAL)?);
        Ok(Self { module, kernel, target, load, usual, chosen: Mutex::default() })
    }

    /// The translation that serves a launch, if that is split into [`Self::pieces`].
    pub fn serving(&self, launch: &Launch) -> Result<Arc<T>> {
        let (limit, overflows) = (launch.stack_bytes, self.overflows(launch));
        let has_whole_rows = launch.block[0].is_multiple_of(32);
        let key = Variant { stack_limit: limit, is_piece: self.splits(launch), overflows, has_whole_rows };
        let mut chosen = self.chosen.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = chosen.iter().find(|(variant, _)| *variant == key) {
            return Ok(Arc::clone(known));
        }
        let stack_limit = redden_translate::stack_limit_for(self.module.image().module(), self.kernel, limit);
        let found = match (Variant { stack_limit, ..key }) {
            variant if variant == USUAL => Arc::clone(&self.usual),
            variant => Arc::new((self.load)(variant)?),
        };
        chosen.push((key, Arc::clone(&found)));
        Ok(found)
    }

    /// Whether the launch runs as pieces, if only as one.
    pub fn splits(&self, launch: &Launch) -> bool {
        self.overflows(launch) || launch.grid[0] > self.widest_grid(launch)
    }

    /// An AMD GPU counts each side of a grid in threads, in 32 bits. Only along x does CUDA allow more.
    fn widest_grid(&self, launch: &Launch) -> u32 {
        self.target.family.grid_threads.map_or(u32::MAX, |threads| threads / launch.block[0].max(1))
    }

    fn static_shared(&self) -> u32 {
        self.module.image().module().function(self.kernel).shared_bytes.next_multiple_of(16)
    }

    /// Whether the launch needs [`OVERFLOW_BYTES`] of its own.
    pub fn overflows(&self, launch: &Launch) -> bool {
        self.target.is_amd()
            && self.static_shared().saturating_add(launch.dynamic_shared) > self.target.family.shared_bytes
    }

    /// Hands `run` each launch that makes up this one, in order, with the argument that is added to its own, if any.
    /// `overflow` is the address of the memory that [`Self::overflows`] asks for.
    pub fn pieces(
        &self,
        launch: &Launch,
        overflow: u64,
        mut run: impl FnMut(&Launch, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let (whole, mut part) = (launch.grid, launch.grid);
        let mut piece =
            Piece { dynamic_shared: launch.dynamic_shared, whole_grid: whole, overflow, ..Piece::default() };
        let mut dynamic_shared = launch.dynamic_shared;
        part[0] = part[0].min(self.widest_grid(launch));
        if self.overflows(launch) {
            dynamic_shared = resident_shared(self.target).saturating_sub(self.static_shared());
            piece.overflow_bytes = (launch.dynamic_shared - dynamic_shared).next_multiple_of(256);
            let mut room = OVERFLOW_BYTES / piece.overflow_bytes;
            for side in &mut part {
                *side = room.min(*side).max(1);
                room /= *side;
            }
        } else if part == whole {
            return run(launch, &[]);
        }
        if launch.cooperative && part != whole {
            return Err(Error::Refused("a cooperative launch is too large to run in one piece".into()));
        }
        let starts = |axis: usize| (0..whole[axis]).step_by(part[axis] as usize);
        let mut firsts =
            starts(2).flat_map(|z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z])));
        firsts.try_for_each(|first_block| {
            let grid = [0, 1, 2].map(|axis| part[axis].min(whole[axis] - first_block[axis]));
            run(
                &Launch { grid, dynamic_shared, ..launch.clone() },
                &Piece { first_block, ..piece }.to_bytes(),
            )
        })
    }
}
