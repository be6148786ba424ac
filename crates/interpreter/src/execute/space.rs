//! One lane's access to the global, shared or local space. Every access of a kernel comes through here.

use super::Executor;
use super::operand::select;
use crate::error::{LaneFault, Outcome};
use crate::kernel::{BANK0_WINDOW, LOCAL_WINDOW, SHARED_WINDOW, STACK_TOP};
use crate::lanes::{Row, WARP_SIZE, first_lane, row};
use crate::{Access, AccessKind, FaultKind};
use redden_sass::op::Space;
use redden_sass::{Address, Reg};
use std::sync::{Mutex, PoisonError};

/// The space that an address lies in, and the address within that space.
#[inline(always)]
pub fn resolve(space: Space, address: u64) -> (Space, u64) {
    match (space, (address >> 32) as u32) {
        (Space::Generic, SHARED_WINDOW) => (Space::Shared, address & 0xffff_ffff),
        (Space::Generic, LOCAL_WINDOW) => (Space::Local, address & 0xffff_ffff),
        (Space::Generic, _) => (Space::Global, address),
        _ => (space, address),
    }
}

/// The bits of `size` bytes, for a size up to 4.
#[inline(always)]
fn ones(size: u32) -> u32 {
    u32::MAX >> (32 - 8 * size)
}

impl Executor<'_, '_> {
    #[inline(always)]
    pub(super) fn addresses(&self, address: Address, space: Space) -> Row<u64> {
        let Address { base, wide_base, scale, uniform, offset } = address;
        if matches!(space, Space::Shared | Space::Local) {
            let (base, uniform) = (self.register(base), self.register(uniform));
            return row(|l| {
                base[l].wrapping_mul(scale.into()).wrapping_add(uniform[l]).wrapping_add_signed(offset).into()
            });
        }
        let mut sum = if wide_base { self.pair(base) } else { self.register(base).map(u64::from) };
        if uniform != Reg::Zero || scale != 1 {
            let uniform = self.pair(uniform);
            sum = row(|l| sum[l].wrapping_mul(scale.into()).wrapping_add(uniform[l]));
        }
        row(|l| sum[l].wrapping_add_signed(offset.into()))
    }

    /// Reads 1, 2, 4, 8 or 16 bytes.
    #[inline(always)]
    pub(super) fn load(&mut self, lane: usize, space: Space, address: u64, size: u32) -> Outcome<u128> {
        if space == Space::Generic && address >> 32 == BANK0_WINDOW.into() {
            return self.load_parameter(address as u32, size);
        }
        let (space, address) = self.admit(lane, space, address, size, AccessKind::Load)?;
        self.get(lane, space, address, size)
    }

    #[inline(always)]
    pub(super) fn store(
        &mut self,
        lane: usize,
        space: Space,
        address: u64,
        size: u32,
        value: u128,
    ) -> Outcome {
        let bytes = value.to_le_bytes();
        let (space, address) =
            self.admit(lane, space, address, size, AccessKind::Store(&bytes[..size as usize]))?;
        self.changed_memory = true;
        self.put(lane, space, address, size, value)
    }

    /// A quicker [`Self::load`] of whole words for all the lanes. It declines (false) when it is watched, or
    /// when any lane needs more care than an aligned read of shared memory or of one global allocation.
    pub(super) fn load_together(&mut self, space: Space, addresses: &Row<u64>, words: &mut [Row]) -> bool {
        let size = 4 * words.len() as u64;
        let first = addresses[first_lane(self.lanes)];
        let addresses = select(self.lanes, addresses, &[first; WARP_SIZE]);
        let (low, high, bits) = addresses.iter().fold((first, first, 0), |(low, high, bits), &address| {
            (low.min(address), high.max(address), bits | address)
        });
        if self.host.observer.is_some() || bits & (size - 1) != 0 {
            return false;
        }
        let end = high.saturating_add(size);
        match space {
            Space::Shared if end <= self.kernel.shared_bytes.into() => {
                for (index, word) in words.iter_mut().enumerate() {
                    *word = row(|lane| self.shared[addresses[lane] as usize / 4 + index]);
                }
                true
            }
            Space::Global if size <= 8 => {
                let region = self.host.accessor.region(low, end - low, redden_memory::Access::Read);
                let Some(region) = region else { return false };
                let values = row(|lane| region.load(addresses[lane], size));
                for (index, word) in words.iter_mut().enumerate() {
                    *word = row(|lane| (values[lane] >> (32 * index)) as u32);
                }
                true
            }
            _ => false,
        }
    }

    /// Replaces a value indivisibly, and returns the old one. `change` may be called more than once.
    pub(super) fn update(
        &mut self,
        lane: usize,
        space: Space,
        address: u64,
        size: u32,
        change: &dyn Fn(u128) -> u128,
    ) -> Outcome<u128> {
        // The host has no atomics this wide.
        static WIDE: Mutex<()> = Mutex::new(());
        let (space, address) = self.admit(lane, space, address, size, AccessKind::Atomic)?;
        let old = if space == Space::Global && size <= 8 {
            let old = self.host.accessor.update(address, size.into(), |old| change(old.into()) as u64);
            old.map_err(|error| LaneFault::new(lane, error))?.into()
        } else {
            if space == Space::Global {
                self.host.accessor.disband();
            }
            let _guard =
                (space == Space::Global).then(|| WIDE.lock().unwrap_or_else(PoisonError::into_inner));
            let old = self.get(lane, space, address, size)?;
            self.put(lane, space, address, size, change(old))?;
            old
        };
        self.changed_memory = self.changed_memory || change(old) != old;
        Ok(old)
    }

    /// Resolves an address, reports the access, and checks all but the bounds of a global one.
    #[inline(always)]
    fn admit(
        &mut self,
        lane: usize,
        space: Space,
        address: u64,
        size: u32,
        kind: AccessKind,
    ) -> Outcome<(Space, u64)> {
        let (space, address) = resolve(space, address);
        self.observe(|observer, step, _| {
            observer.access(step, &Access { lane: lane as u32, space, address, size, kind })
        });
        let (start, end) = match space {
            Space::Shared => (0, self.kernel.shared_bytes.into()),
            Space::Local => ((STACK_TOP - self.kernel.stack_bytes).into(), STACK_TOP.into()),
            Space::Global | Space::Generic => (0, u64::MAX),
        };
        if address & u64::from(size - 1) != 0 || address < start || address.saturating_add(size.into()) > end
        {
            return Err(self.bad_address(lane, space, address, size));
        }
        Ok((space, address))
    }

    #[cold]
    fn bad_address(&self, lane: usize, space: Space, address: u64, size: u32) -> LaneFault {
        let overflow = self.stack_overflow(lane).filter(|_| space == Space::Local);
        let otherwise = match address.is_multiple_of(size.into()) {
            true => FaultKind::OutOfRange { space, address, size },
            false => FaultKind::Misaligned { address, size },
        };
        LaneFault::new(lane, overflow.unwrap_or(otherwise))
    }

    /// The fault to report if a lane's stack pointer is beyond the end of its stack.
    pub(super) fn stack_overflow(&self, lane: usize) -> Option<FaultKind> {
        let (pointer, bytes) = (self.register(Reg::R(1))[lane], self.kernel.stack_bytes);
        (1..STACK_TOP - bytes).contains(&pointer).then_some(FaultKind::StackOverflow { bytes })
    }

    /// The shared or local word that holds an admitted address.
    #[inline(always)]
    fn private_word(&mut self, lane: usize, space: Space, address: u64) -> &mut u32 {
        match space {
            Space::Local => &mut self.warp.stack.get_mut((STACK_TOP - 1 - address as u32) as usize / 4)[lane],
            _ => &mut self.shared[address as usize / 4],
        }
    }

    #[inline(always)]
    fn get(&mut self, lane: usize, space: Space, address: u64, size: u32) -> Outcome<u128> {
        let mut value = 0;
        if space == Space::Global {
            let (accessor, mut bytes) = (&mut self.host.accessor, [0; 16]);
            let loaded = match size {
                16 => accessor.read(address, &mut bytes).map(|()| u128::from_le_bytes(bytes)),
                _ => accessor.load(address, size.into()).map(u128::from),
            };
            value = loaded.map_err(|error| LaneFault::new(lane, error))?;
        } else if size <= 4 {
            value = (*self.private_word(lane, space, address) >> (8 * (address % 4)) & ones(size)).into();
        } else {
            for word in (0..u64::from(size / 4)).rev() {
                value = value << 32 | u128::from(*self.private_word(lane, space, address + 4 * word));
            }
        }
        Ok(value)
    }

    #[inline(always)]
    fn put(&mut self, lane: usize, space: Space, address: u64, size: u32, value: u128) -> Outcome {
        if space == Space::Global {
            let stored = match size {
                _ if self.host.accessor.holds_stores()
                    && self.host.accessor.hold(address, size as u8, value) =>
                {
                    Ok(())
                }
                16 => self.host.accessor.write(address, &value.to_le_bytes()),
                _ => self.host.accessor.store(address, size.into(), value as u64),
            };
            stored.map_err(|error| LaneFault::new(lane, error))?;
        } else if size <= 4 {
            let (word, shift) = (self.private_word(lane, space, address), 8 * (address % 4));
            *word = (*word & !(ones(size) << shift)) | (value as u32 & ones(size)) << shift;
        } else {
            for word in 0..u64::from(size / 4) {
                *self.private_word(lane, space, address + 4 * word) = (value >> (32 * word)) as u32;
            }
        }
        Ok(())
    }

    /// A `__grid_constant__` parameter, read through its generic address.
    #[cold]
    fn load_parameter(&mut self, offset: u32, size: u32) -> Outcome<u128> {
        (0..size).rev().try_fold(0, |value, index| {
            let at = offset.wrapping_add(index);
            Ok(value << 8 | u128::from((self.constant_word(0, at)? >> (8 * (at % 4))) as u8))
        })
    }
}
