//! Why a call fails.

use std::fmt::Display;

use crate::Status;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub status: Status,
    /// What the user is told, where the status alone would mislead.
    pub reason: Option<Box<str>>,
    /// An NVIDIA GPU might have done what was asked, so a program that ignores the status cannot be trusted.
    pub is_refusal: bool,
}

impl Error {
    #[must_use]
    pub fn refusal(self) -> Self {
        Self { is_refusal: true, ..self }
    }
}

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        Self { status, reason: None, is_refusal: false }
    }
}

impl Status {
    /// Fails with this status unless the condition holds.
    pub fn unless(self, condition: bool) -> Result<()> {
        if condition { Ok(()) } else { Err(self.into()) }
    }

    pub fn because(self, reason: impl Display) -> Error {
        Error { reason: Some(reason.to_string().into()), ..self.into() }
    }
}

pub fn unsupported<T>(what: impl Display) -> Result<T> {
    Err(Status::NOT_SUPPORTED.because(format_args!("redden does not support {what}")).refusal())
}
