//! The checks of strict mode. They wrap the executor, which knows nothing of them.
//!
//! - [`waits`], [`hazards`] and [`scalar_hazards`] look at the order of instructions.
//! - [`caches`] and [`stores`] make memory as stale and as late as hardware may.
//! - [`twin`] runs each wave a second time from different garbage, to see whether anything depends on it.

mod caches;
mod hazards;
mod scalar_hazards;
mod stores;
mod twin;
mod waits;

use redden_target::{Family, Isa};

use self::caches::{Cached, Caches};
use self::hazards::Hazards;
use self::scalar_hazards::ScalarHazards;
use self::stores::StoreQueue;
use self::twin::{Log, Recorder, Replayer};
use self::waits::Scoreboard;
use crate::decode::Block;
use crate::execute::global::Direct;
use crate::execute::local::Lds;
use crate::execute::{self, Clock, Flow, Outcome, Setting, State, Stop, Surroundings, Workspace};
use crate::{FaultKind, Violation};

/// About the most host memory that the caches, and a wave's scoreboard and stores, take.
pub const BYTES_PER_GROUP: u64 = 256 << 10;
pub const BYTES_PER_WAVE: u64 = 32 << 10;

pub struct WaveChecks {
    pub twin: State,
    /// An address whose cached value was out of date when the wave last read it.
    pub stale_read: Option<u64>,
    scoreboard: Scoreboard,
    hazards: Hazards,
    scalar_hazards: ScalarHazards,
    stores: StoreQueue,
}

impl WaveChecks {
    pub fn new(twin: State) -> Self {
        Self {
            twin,
            stale_read: None,
            scoreboard: Scoreboard::new(),
            hazards: Hazards::default(),
            scalar_hazards: ScalarHazards::default(),
            stores: StoreQueue::default(),
        }
    }

    pub fn reset(&mut self) {
        self.stale_read = None;
        self.scoreboard.complete_all();
        (self.hazards, self.scalar_hazards) = Default::default();
    }

    /// Lets some delayed stores arrive, and says whether all have.
    pub fn end_turn(
        &mut self,
        group: &mut GroupChecks,
        wave: usize,
        memory: &mut Direct,
        at_barrier: bool,
    ) -> Outcome<bool> {
        self.port(&mut group.caches, wave, memory).let_stores_age(at_barrier)?;
        Ok(self.stores.is_empty())
    }

    fn port<'a, 'm>(
        &'a mut self,
        caches: &'a mut Caches,
        wave: usize,
        memory: &'a mut Direct<'m>,
    ) -> Cached<'a, 'm> {
        Cached {
            unit: caches.unit_of(wave),
            caches,
            memory,
            stores: &mut self.stores,
            stale_read: &mut self.stale_read,
        }
    }
}

pub struct GroupChecks {
    pub twin_lds: Lds,
    caches: Caches,
}

impl GroupChecks {
    pub fn new(twin_lds: Lds, wgp_mode: bool) -> Self {
        Self { twin_lds, caches: Caches::new(wgp_mode) }
    }
}

pub struct Checker {
    family: &'static Family,
    log: Log,
}

impl Checker {
    pub fn new(family: &'static Family) -> Self {
        Self { family, log: Log::default() }
    }

    /// Runs a block with every check.
    pub fn run(
        &mut self,
        block: &Block,
        state: &mut State,
        (lds, memory, workspace, mut setting): (&mut Lds, &mut Direct, &mut Workspace, Setting),
        wave: &mut WaveChecks,
        group: &mut GroupChecks,
    ) -> Outcome<Flow> {
        for (index, (instruction, usage)) in block.instructions.iter().zip(block.usage()).enumerate() {
            let (op, isa) = (&instruction.op, self.family.isa);
            let checked = wave.scoreboard.issue(instruction, usage, isa).and_then(|()| {
                wave.hazards.issue(op, usage, self.family)?;
                if isa == Isa::Gfx12 { wave.scalar_hazards.issue(op, usage) } else { Ok(()) }
            });
            checked.map_err(|violation| Box::new(Stop { kind: violation.into(), lane: None, index }))?;
        }

        if setting.clock == Clock::Host {
            setting.clock = Clock::Stopped(Clock::host_ticks());
        }
        let port = &mut wave.port(&mut group.caches, setting.wave_index as usize, memory);
        let port = &mut Recorder::new(port, &mut self.log);
        let flow = execute::run(block, state, &mut Surroundings { lds, port, workspace, setting })?;

        let (lds, port) = (&mut group.twin_lds, &mut Replayer::new(&self.log));
        match execute::run(block, &mut wave.twin, &mut Surroundings { lds, port, workspace, setting }) {
            Ok(twin_flow) if twin_flow == flow => Ok(flow),
            Ok(_) => {
                let kind = Violation::Uninitialised("a branch").into();
                Err(Box::new(Stop { kind, lane: None, index: block.instructions.len() - 1 }))
            }
            Err(stop) if matches!(stop.kind, FaultKind::Violation(Violation::Uninitialised(_))) => Err(stop),
            Err(stop) => Err(Box::new(Stop { kind: Violation::Uninitialised("an operand").into(), ..*stop })),
        }
    }
}
