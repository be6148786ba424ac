//! Why a device could not do what it was asked.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("out of device memory")]
    OutOfMemory,
    /// The device, or a tool that it needs, is missing.
    #[error("{0}")]
    Unavailable(String),
    /// The program's GPU code cannot be read.
    #[error("{0}")]
    BadImage(String),
    /// The program holds no GPU code that redden can use.
    #[error("{0}")]
    NoImage(String),
    /// A kernel that redden cannot run exactly.
    #[error("{0}")]
    Refused(String),
    /// A kernel went wrong while running.
    #[error("{message}")]
    Fault { kind: FaultKind, message: String },
    /// A call into HIP or NVIDIA's driver failed without harming the device. `code` is CUDA's number for the
    /// failure.
    #[error("{message}")]
    Driver { code: i32, message: String },
}

impl Error {
    /// The answer to AMD's own code, of a device that runs only NVIDIA's.
    pub fn native_code() -> Self {
        Self::NoImage(
            "this is AMD's machine code, which redden runs only with `run --device emulator`".into(),
        )
    }
}

impl From<redden_cache::InvalidVariable> for Error {
    fn from(error: redden_cache::InvalidVariable) -> Self {
        Self::Unavailable(error.to_string())
    }
}

/// The faults that CUDA tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    IllegalAddress,
    MisalignedAddress,
    IllegalInstruction,
    StackOverflow,
    Assertion,
    /// A barrier or spin that can never end.
    Hang,
    /// A trap, a failed strict check, or anything else.
    Other,
}
