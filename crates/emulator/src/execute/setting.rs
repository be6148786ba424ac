//! What a launch fixes for its waves, and the time.

use std::sync::LazyLock;
use std::time::Instant;

use redden_target::Isa;

use crate::isa::Simd;

#[derive(Clone, Copy)]
pub struct Setting {
    /// A level that the host is known to have.
    pub(super) simd: Simd,
    pub isa: Isa,
    pub perturbation: u16,
    /// The device address of the code object.
    pub base: u64,
    /// At the start of the block, in instructions.
    pub time: u64,
    pub clock: Clock,
    pub wave_index: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Clock {
    Instructions,
    Host,
    /// The host's, as it was when the block began, for a block that is run twice.
    Stopped(u64),
}

impl Clock {
    /// At 100 MHz.
    pub fn host_ticks() -> u64 {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        (START.elapsed().as_nanos() / 10) as u64 + 1
    }
}

impl Setting {
    pub fn new(simd: Simd, isa: Isa, perturbation: u16, base: u64) -> Self {
        Self {
            simd: simd.min(Simd::detect()),
            isa,
            perturbation,
            base,
            time: 0,
            clock: Clock::Instructions,
            wave_index: 0,
        }
    }
}
