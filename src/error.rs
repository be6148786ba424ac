use std::fmt;

use redden_sass::Place;
use serde::{Serialize, Serializer};

/// What is wrong, and where. It prints as one line, and serialises as an object with a field for each method.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub(crate) redden_sass::Error);

impl Error {
    pub(crate) fn new(file: &str, cause: impl ToString) -> Self {
        let place = Box::new(Place { file: file.into(), ..Place::default() });
        Self(redden_sass::Error { place, message: cause.to_string() })
    }

    /// What is wrong, without the place.
    pub fn cause(&self) -> &str {
        &self.0.message
    }

    /// The input's name.
    pub fn file(&self) -> &str {
        &self.0.place.file
    }

    /// The line of a listing, counted from 1.
    pub fn line(&self) -> Option<u32> {
        self.0.place.line
    }

    /// The kernel or device function, by its symbol.
    pub fn function(&self) -> Option<&str> {
        self.0.place.function.as_deref()
    }

    /// The instruction's byte offset within [`function`](Self::function).
    pub fn address(&self) -> Option<u32> {
        self.0.place.offset
    }

    /// The instruction as written.
    pub fn instruction(&self) -> Option<&str> {
        self.0.place.text.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::json!({
            "message": self.to_string(),
            "cause": self.cause(),
            "file": self.file(),
            "line": self.line(),
            "function": self.function(),
            "address": self.address(),
            "instruction": self.instruction(),
        })
        .serialize(serializer)
    }
}
