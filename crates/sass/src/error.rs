//! The one error type: what is wrong, and where.

use std::fmt;

/// Where in an input something is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub file: String,
    /// Line of a listing, from 1.
    pub line: Option<u32>,
    pub function: Option<String>,
    /// Byte offset within `function`.
    pub offset: Option<u32>,
    /// The instruction as written.
    pub text: Option<String>,
}

/// Why an input, or one function of it, cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub place: Box<Place>,
    /// The cause, without the place.
    pub message: String,
}

impl Error {
    pub(crate) fn new(file: &str, message: impl Into<String>) -> Self {
        Self { place: Box::new(Place { file: file.into(), ..Place::default() }), message: message.into() }
    }

    pub(crate) fn at_line(mut self, line: Option<u32>) -> Self {
        self.place.line = line;
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Place { file, line, function, offset, text } = &*self.place;
        write!(f, "{file}")?;
        if let Some(line) = line {
            write!(f, ":{line}")?;
        }
        if let Some(function) = function {
            write!(f, ": in {function}")?;
        }
        if let Some(offset) = offset {
            write!(f, " at {offset:#06x}")?;
        }
        write!(f, ": {}", self.message)?;
        if let Some(text) = text {
            write!(f, " in `{text}`")?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}
