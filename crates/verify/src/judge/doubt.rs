//! Why a launch shows nothing either way.

use std::fmt;

use redden_sass::Instruction;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    pub kind: DoubtKind,
    pub text: String,
}

/// From least to most worth telling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DoubtKind {
    NothingStored,
    TooLong,
    Faults,
    Traps,
    Undefined,
    Race,
    Sensitive,
    /// The launch is beyond the bounds that a candidate declares.
    Unfit,
    /// The translation's result is not the original's, and nothing shows whose fault that is.
    Unexplained,
    /// An engine cannot run the launch.
    Unsupported,
}

impl Doubt {
    pub fn new(kind: DoubtKind, text: impl ToString) -> Self {
        Self { kind, text: text.to_string() }
    }

    /// Whether the fault of a translation might lie just here, so that no other launch makes up for it.
    pub fn forbids_agreement(&self) -> bool {
        self.kind >= DoubtKind::Unexplained
    }

    pub(super) fn undefined(what: &str, at: &Instruction) -> Self {
        Self::new(DoubtKind::Undefined, format!("the original {what} (at {:#06x}: {at})", at.offset))
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl From<redden_memory::MemoryError> for Doubt {
    fn from(error: redden_memory::MemoryError) -> Self {
        Self::new(DoubtKind::Unsupported, error)
    }
}

impl From<redden_interpreter::Error> for Doubt {
    fn from(error: redden_interpreter::Error) -> Self {
        use redden_interpreter::{Error, FaultKind};
        let kind = match &error {
            Error::Code(_) => DoubtKind::Unsupported,
            Error::Fault(fault) if matches!(fault.kind, FaultKind::Unsupported(_)) => DoubtKind::Unsupported,
            Error::Fault(fault) if matches!(fault.kind, FaultKind::StepLimit { .. }) => DoubtKind::TooLong,
            Error::Fault(fault) if fault.kind == FaultKind::Trap => DoubtKind::Traps,
            Error::Fault(_) | Error::Launch { .. } => DoubtKind::Faults,
        };
        Self::new(kind, format!("the original does not finish: {error}"))
    }
}
