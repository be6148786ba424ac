//! How a block ends, and how an instruction fails.

use crate::FaultKind;

/// How a block ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Continue(u64),
    Barrier { signals: bool, waits: bool },
    Sleep(u8),
    Interrupt,
    End,
}

/// Why an instruction could not complete.
pub struct Stop {
    pub kind: FaultKind,
    /// Absent if the whole wave is at fault.
    pub lane: Option<usize>,
    /// The instruction's position in its block.
    pub index: usize,
}

pub type Outcome<T = ()> = Result<T, Box<Stop>>;

#[cold]
pub fn stop<T>(kind: impl Into<FaultKind>, lane: Option<usize>) -> Outcome<T> {
    Err(Box::new(Stop { kind: kind.into(), lane, index: 0 }))
}
