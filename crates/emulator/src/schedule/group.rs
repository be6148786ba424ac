//! A resident work-group and its waves.

use super::Dispatch;
use crate::execute::State;
use crate::execute::local::Lds;
use crate::isa::Row;
use crate::strict::{GroupChecks, WaveChecks};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Running,
    AtBarrier,
    /// It has ended, but some of its stores are still on their way.
    Draining,
    Done,
}

/// A wave's part in its work-group's barrier.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Arrival {
    pub has_signalled: bool,
    /// The barrier has opened since, and the wave has not yet waited for that.
    pub may_pass: bool,
}

pub struct Wave {
    pub state: State,
    pub pc: u64,
    pub status: Status,
    pub arrival: Arrival,
    /// It has left a barrier, and lets the other waves read before it first writes LDS.
    pub is_ahead: bool,
    pub checks: Option<Box<WaveChecks>>,
    start: Vec<(u32, Row)>,
}

/// It is used again for a later work-group, which inherits its caches as it would a compute unit's.
pub struct Group {
    pub id: [u32; 3],
    /// The one that its waves' `start` is for.
    shape: [u32; 3],
    pub waves: Vec<Wave>,
    pub lds: Lds,
    pub checks: Option<Box<GroupChecks>>,
}

impl Group {
    pub fn new(dispatch: &Dispatch) -> Self {
        let ((state, lds), twin) = (&dispatch.fresh[0], dispatch.fresh.get(1));
        let waves = (0..dispatch.waves_per_group()).map(|_| Wave {
            state: state.clone(),
            pc: 0,
            status: Status::Done,
            arrival: Arrival::default(),
            is_ahead: false,
            checks: twin.map(|(state, _)| Box::new(WaveChecks::new(state.clone()))),
            start: Vec::new(),
        });
        let checks =
            twin.map(|(_, lds)| Box::new(GroupChecks::new(lds.clone(), dispatch.descriptor.wgp_mode())));
        Self { id: [0; 3], shape: [0; 3], waves: waves.collect(), lds: lds.clone(), checks }
    }

    pub fn start(&mut self, dispatch: &Dispatch, index: u64) {
        self.id = dispatch.group_id(index);
        self.lds.reset_to(&dispatch.fresh[0].1);
        if let Some(checks) = &mut self.checks {
            checks.twin_lds.reset_to(&dispatch.fresh[1].1);
        }
        let shape = dispatch.shape_of(self.id);
        let is_reshaped = std::mem::replace(&mut self.shape, shape) != shape;
        for (index, wave) in self.waves.iter_mut().enumerate() {
            if is_reshaped {
                wave.start = dispatch.wave_start(shape, index);
            }
            // A smaller group does without its last waves.
            if wave.start[0].0 == 0 {
                continue;
            }
            (wave.pc, wave.status, wave.is_ahead) = (dispatch.descriptor.entry, Status::Running, false);
            wave.arrival = Arrival::default();
            dispatch.reset(&mut wave.state, &dispatch.fresh[0].0, self.id, index, &wave.start);
            if let Some(checks) = &mut wave.checks {
                checks.reset();
                dispatch.reset(&mut checks.twin, &dispatch.fresh[1].0, self.id, index, &wave.start);
            }
        }
    }

    /// A barrier opens when every wave has signalled it: those that have ended do not count.
    pub fn open_barrier(&mut self) {
        let has_ended = |wave: &Wave| matches!(wave.status, Status::Draining | Status::Done);
        let opens = self.waves.iter().all(|wave| wave.arrival.has_signalled || has_ended(wave));
        for wave in &mut self.waves {
            if opens {
                wave.arrival = Arrival { has_signalled: false, may_pass: true };
            }
            if wave.status == Status::AtBarrier && std::mem::take(&mut wave.arrival.may_pass) {
                wave.status = Status::Running;
            }
        }
    }

    pub fn is_done(&self) -> bool {
        self.waves.iter().all(|wave| wave.status == Status::Done)
    }
}
