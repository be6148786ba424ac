//! Finds a register that is used while a load into it may still be under way.

use redden_target::Isa;

use crate::Violation;
use crate::isa::usage::{Slot, Usage};
use crate::isa::{
    Action, Cache, Control, CrossLane, ImageAddress, Instruction, Op, Space, System, Transfer, VectorAddress,
};

/// The queues in which loads wait.
const VECTOR: usize = 0;
const LDS: usize = 1;
/// Its loads return in any order, so only a count of zero says that one has.
const SCALAR: usize = 2;
/// Only RDNA4 has it.
const SAMPLES: usize = 3;

/// A number for each queue. Operations are numbered from 1 as they are issued.
type Numbers = [u64; 4];

#[derive(Clone, Copy, Default)]
struct Load {
    numbers: Numbers,
    address: u64,
}

pub struct Scoreboard {
    issued: Numbers,
    completed: Numbers,
    /// The latest load into each slot.
    loads: Vec<Load>,
    /// The number of the latest operation that wrote to LDS.
    lds_write: u64,
}

fn queues(op: &Op, isa: Isa) -> &'static [usize] {
    match op {
        Op::Transfer(Transfer {
            vector_address: VectorAddress::Image(ImageAddress { sampling: Some(_), .. }),
            ..
        }) if isa == Isa::Gfx12 => &[SAMPLES],
        Op::Invalidate(Cache::Within(_)) => &[VECTOR],
        Op::Transfer(transfer) => match (transfer.space, transfer.returns_data()) {
            (Space::Flat, true) => &[VECTOR, LDS],
            (Space::Flat, false) | (Space::Lds, _) => &[LDS],
            (Space::Global | Space::Scratch, true) => &[VECTOR],
            (Space::Global | Space::Scratch, false) => &[],
        },
        Op::CrossLane(CrossLane::Swizzle { .. } | CrossLane::Permute { .. }) => &[LDS],
        Op::ScalarLoad(_) | Op::System(System::RealTime { .. }) => &[SCALAR],
        _ => &[],
    }
}

impl Scoreboard {
    pub fn new() -> Self {
        Self { issued: [0; _], completed: [0; _], loads: vec![Load::default(); Slot::COUNT], lds_write: 0 }
    }

    pub fn complete_all(&mut self) {
        self.completed = self.issued;
    }

    fn complete(&mut self, queue: usize, outstanding: u8) {
        self.completed[queue] =
            self.completed[queue].max(self.issued[queue].saturating_sub(outstanding.into()));
    }

    /// Fails if a slot awaits a load in any queue but those `ignored`.
    #[inline]
    fn check(&self, slots: &[Slot], ignored: &[usize]) -> Result<(), Violation> {
        for slot in slots {
            let load = &self.loads[slot.index()];
            if (0..4).any(|queue| load.numbers[queue] > self.completed[queue] && !ignored.contains(&queue)) {
                return Err(Violation::MissingWait { register: slot.to_string(), issued_at: load.address });
            }
        }
        Ok(())
    }

    #[inline]
    pub fn issue(&mut self, instruction: &Instruction, usage: &Usage, isa: Isa) -> Result<(), Violation> {
        if let Op::Wait(wait) = &instruction.op {
            wait.loads.inspect(|&count| self.complete(VECTOR, count));
            wait.samples.inspect(|&count| self.complete(SAMPLES, count));
            wait.lds.inspect(|&count| self.complete(LDS, count));
            if wait.scalar == Some(0) {
                self.complete(SCALAR, 0);
            }
        }
        match &instruction.op {
            Op::Transfer(Transfer {
                space: Space::Lds,
                action: Action::Store { .. } | Action::Atomic { .. },
                ..
            }) => {
                self.lds_write = self.issued[LDS] + 1;
            }
            Op::Control(Control::Barrier { signals: true, .. }) if self.lds_write > self.completed[LDS] => {
                return Err(Violation::Hazard("a barrier does not wait for the LDS write before it"));
            }
            _ => {}
        }
        let queues = queues(&instruction.op, isa);
        if self.issued != self.completed {
            self.check(&usage.reads.0, &[])?;
            // Loads in one ordered queue may overwrite each other. RDNA4's from memory are only counted in order.
            let is_ordered = queues == [LDS] || queues == [VECTOR] && isa != Isa::Gfx12;
            self.check(&usage.writes.0, if is_ordered { queues } else { &[] })?;
        }
        if !queues.is_empty() {
            let mut load = Load { numbers: [0; _], address: instruction.address };
            for &queue in queues {
                self.issued[queue] += 1;
                load.numbers[queue] = self.issued[queue];
            }
            usage.writes.0.iter().for_each(|slot| self.loads[slot.index()] = load);
        }
        Ok(())
    }
}
