//! Where memory lies, and the shapes of copies and fills.

use crate::Queue;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Device,
    /// Host memory that kernels reach at the same address. It stays readable after a fault.
    Host,
    /// Memory that host and kernels share at one address, wherever it is fastest.
    Managed,
}

/// About where managed memory should be. It cannot change a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// Move it, in a queue's order.
    Prefetch(Queue),
    /// By the number that CUDA and HIP both give it.
    Advice(u32),
}

/// One side of a copy: rows that start `pitch` bytes apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rows {
    pub address: u64,
    pub pitch: usize,
}

impl Rows {
    /// For a single row, whose pitch does not matter.
    pub fn at(address: u64) -> Self {
        Self { address, pitch: 0 }
    }

    pub fn row(self, index: usize) -> u64 {
        self.address + (index * self.pitch) as u64
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rectangle {
    /// In bytes.
    pub width: usize,
    pub height: usize,
}

impl Rectangle {
    pub fn line(width: usize) -> Self {
        Self { width, height: 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    Byte(u8),
    Half(u16),
    Word(u32),
}

impl Pattern {
    pub fn size(self) -> usize {
        match self {
            Self::Byte(_) => 1,
            Self::Half(_) => 2,
            Self::Word(_) => 4,
        }
    }

    pub fn value(self) -> u32 {
        match self {
            Self::Byte(byte) => byte.into(),
            Self::Half(half) => half.into(),
            Self::Word(word) => word,
        }
    }
}
