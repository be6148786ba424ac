//! What NVIDIA's driver and texture unit provide, over the block that `redden_services` lays out.
//!
//! Translated kernels get the same from helpers written in C. The two share that layout and nothing else.

mod filter;
mod heap;
mod image;
mod log;
mod texture;

use super::{Executor, Flow};
use crate::error::{LaneFault, Outcome};
use crate::lanes::{Row, WARP_SIZE, lanes};
use redden_sass::op::Space;
use redden_sass::op::Width;
use redden_sass::{External, Reg};
use redden_services::{Fault, block};

/// Arguments start here, each aligned to its size, and the result comes back here.
const FIRST_ARGUMENT: Reg = Reg::R(4);

impl Executor<'_, '_> {
    /// Runs a function of the driver's for some lanes, which then go on to the next instruction.
    pub(super) fn call_external(&mut self, external: External, callers: u32) -> Outcome<Flow> {
        if callers == 0 {
            return Ok(Flow::Next);
        }
        let [first, second, third, fourth] = [0, 2, 4, 6].map(|words| self.pair(FIRST_ARGUMENT.plus(words)));
        let mut results: Row<u64> = [0; WARP_SIZE];
        for l in lanes(callers) {
            match external {
                External::Vprintf => results[l] = self.printf(l, first[l], second[l])?.into(),
                External::Malloc => results[l] = self.malloc(l, first[l])?,
                External::Free => self.free(l, first[l])?,
                External::SetCondition => {
                    self.store(l, Space::Global, first[l], 4, (second[l] as u32).into())?
                }
                External::AssertFail => {
                    self.assertion(l, third[l] as u32, [first[l], second[l], fourth[l]])?
                }
                External::Unsupported => {
                    return Err(self.unsupported(format!("a call to {}", external.name())));
                }
            }
        }
        if external == External::AssertFail {
            return Ok(self.exit(callers));
        }
        let executing = std::mem::replace(&mut self.lanes, callers);
        self.write_wide(FIRST_ARGUMENT, results, Width::W64);
        self.lanes = executing;
        Ok(Flow::Next)
    }

    fn field_address(&self, offset: u64) -> Outcome<u64> {
        match self.kernel.launch.services {
            0 => Err(self.unsupported("printf, assert, malloc or textures in a launch without services")),
            address => Ok(address + offset),
        }
    }

    fn field(&mut self, lane: usize, offset: u64) -> Outcome<u64> {
        self.peek(lane, self.field_address(offset)?, 8)
    }

    /// Gives the old value.
    fn add_to_field(&mut self, lane: usize, offset: u64, amount: u64) -> Outcome<u64> {
        self.change(lane, self.field_address(offset)?, 8, |old| old.wrapping_add(amount))
    }

    fn ring_bell(&mut self, lane: usize) -> Outcome {
        match self.field(lane, block::BELL)? {
            0 => Ok(()),
            bell => self.change(lane, bell, 4, |_| 1).map(drop),
        }
    }

    fn raise(&mut self, lane: usize, fault: Fault) -> Outcome {
        self.ring_bell(lane)?;
        let first = |old| if old == 0 { fault as u64 } else { old };
        self.change(lane, self.field_address(block::FAULT)?, 8, first).map(drop)
    }

    /// Reads the services' own memory, which is no access of the kernel's and is not observed.
    fn peek(&mut self, lane: usize, address: u64, size: u64) -> Outcome<u64> {
        self.host.accessor.load(address, size).map_err(|error| LaneFault::new(lane, error))
    }

    fn change(&mut self, lane: usize, address: u64, size: u64, change: impl Fn(u64) -> u64) -> Outcome<u64> {
        self.changed_memory = true;
        self.host.accessor.update(address, size, change).map_err(|error| LaneFault::new(lane, error))
    }
}
