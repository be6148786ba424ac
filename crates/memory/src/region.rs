//! One contiguous range of device addresses and the host bytes behind it.

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use crate::{MemoryError, PAGE_SIZE};

/// Zeroed host memory. It asks for no alignment, so the allocator can hand out untouched pages.
struct Backing {
    start: *mut u8,
    layout: Layout,
}

impl Backing {
    fn new(size: u64, slack: u64) -> Result<Self, MemoryError> {
        let total = size.checked_add(slack).and_then(|total| usize::try_from(total).ok());
        let layout = total.and_then(|total| Layout::array::<u8>(total.max(1)).ok());
        let layout = layout.ok_or(MemoryError::OutOfMemory { size })?;
        // SAFETY: the layout's size is not zero.
        let start = unsafe { alloc_zeroed(layout) };
        if start.is_null() { Err(MemoryError::OutOfMemory { size }) } else { Ok(Self { start, layout }) }
    }
}

impl Drop for Backing {
    fn drop(&mut self) {
        // SAFETY: `start` came from `alloc_zeroed` with this layout.
        unsafe { dealloc(self.start, self.layout) }
    }
}

/// An allocation. Device threads race on it by design, so its bytes are only touched atomically.
///
/// The access methods panic on an address that [`Region::contains`] rejects.
pub struct Region {
    base: u64,
    size: u64,
    /// Congruent to `base` modulo 16, so an aligned device access is an aligned host access.
    host: *mut u8,
    _backing: Option<Backing>,
    read_only: AtomicBool,
    remote: AtomicBool,
    /// One bit for each byte that device code wrote.
    written: Option<Box<[AtomicU64]>>,
    pub(crate) on_demand: bool,
}

// SAFETY: the bytes behind `host` live as long as the region and are only accessed atomically.
unsafe impl Send for Region {}
// SAFETY: as above.
unsafe impl Sync for Region {}

impl Region {
    fn new(base: u64, size: u64, host: *mut u8, backing: Option<Backing>, tracked: bool) -> Self {
        let written = tracked.then(|| (0..size.div_ceil(64)).map(|_| AtomicU64::new(0)).collect());
        Self {
            base,
            size,
            host,
            _backing: backing,
            read_only: false.into(),
            remote: false.into(),
            written,
            on_demand: false,
        }
    }

    /// A region whose device address is its host address.
    pub(crate) fn identity(size: u64, tracked: bool) -> Result<Self, MemoryError> {
        // The gap after the end keeps a small overrun from landing in a neighbour.
        const GAP: u64 = 256;
        let alignment = if size >= PAGE_SIZE { PAGE_SIZE } else { 512 };
        let backing = Backing::new(size, alignment + GAP)?;
        let start = backing.start.expose_provenance() as u64;
        let base = start.next_multiple_of(alignment);
        let host = backing.start.wrapping_add((base - start) as usize);
        Ok(Self::new(base, size, host, Some(backing), tracked))
    }

    /// A region at a chosen device address, backed elsewhere.
    pub(crate) fn private(base: u64, size: u64, tracked: bool) -> Result<Self, MemoryError> {
        let backing = Backing::new(size, 16)?;
        let host = backing.start.wrapping_add((base as usize).wrapping_sub(backing.start.addr()) % 16);
        Ok(Self::new(base, size, host, Some(backing), tracked))
    }

    /// # Safety
    /// As for [`crate::Memory::register`].
    pub(crate) unsafe fn foreign(host: *mut u8, size: u64, tracked: bool) -> Self {
        Self::new(host.addr() as u64, size, host, None, tracked)
    }

    #[inline]
    pub fn range(&self) -> Range<u64> {
        self.base..self.base + self.size
    }

    #[inline]
    pub fn contains(&self, address: u64, size: u64) -> bool {
        let offset = address.wrapping_sub(self.base);
        offset <= self.size && size <= self.size - offset
    }

    #[inline]
    pub fn is_read_only(&self) -> bool {
        self.read_only.load(Relaxed)
    }

    /// Whether a GPU would reach it across PCIe.
    pub fn is_remote(&self) -> bool {
        self.remote.load(Relaxed)
    }

    pub(crate) fn set_remote(&self, remote: bool) {
        self.remote.store(remote, Relaxed);
    }

    pub(crate) fn set_read_only(&self, read_only: bool) {
        self.read_only.store(read_only, Relaxed);
    }

    /// The atomic cell at `address`. `T` is always made of the standard atomic integers.
    #[inline]
    fn cell<T>(&self, address: u64) -> &T {
        let size = size_of::<T>() as u64;
        assert!(self.contains(address, size) && address.is_multiple_of(size));
        // SAFETY: just checked to be in bounds and aligned; atomic integers accept any bits and any sharing.
        unsafe { &*self.host.add((address - self.base) as usize).cast() }
    }

    /// `count` aligned words, for accesses by a whole wave. Follow stores with [`Region::mark_written`].
    #[inline]
    pub fn words(&self, address: u64, count: usize) -> &[AtomicU32] {
        assert!(self.contains(address, (count as u64).saturating_mul(4)) && address.is_multiple_of(4));
        // SAFETY: as in `cell`.
        unsafe { std::slice::from_raw_parts(self.host.add((address - self.base) as usize).cast(), count) }
    }

    /// Reads a little-endian integer of 1, 2, 4 or 8 bytes, indivisibly if it is aligned.
    #[inline]
    pub fn load(&self, address: u64, size: u64) -> u64 {
        match size {
            4 if address.is_multiple_of(4) => self.cell::<AtomicU32>(address).load(Acquire).into(),
            8 if address.is_multiple_of(8) => self.cell::<AtomicU64>(address).load(Acquire),
            2 if address.is_multiple_of(2) => self.cell::<AtomicU16>(address).load(Acquire).into(),
            _ => (0..size).fold(0, |value, i| {
                value | u64::from(self.cell::<AtomicU8>(address + i).load(Acquire)) << (8 * i)
            }),
        }
    }

    /// Writes the low 1, 2, 4 or 8 bytes of `value`, indivisibly if they are aligned, and records the write.
    #[inline]
    pub fn store(&self, address: u64, size: u64, value: u64) {
        self.store_unrecorded(address, size, value);
        self.mark_written(address, size);
    }

    #[inline]
    fn store_unrecorded(&self, address: u64, size: u64, value: u64) {
        match size {
            4 if address.is_multiple_of(4) => self.cell::<AtomicU32>(address).store(value as u32, Release),
            8 if address.is_multiple_of(8) => self.cell::<AtomicU64>(address).store(value, Release),
            2 if address.is_multiple_of(2) => self.cell::<AtomicU16>(address).store(value as u16, Release),
            _ => (0..size)
                .for_each(|i| self.cell::<AtomicU8>(address + i).store((value >> (8 * i)) as u8, Release)),
        }
    }

    /// Atomically replaces an aligned integer of 1, 2, 4 or 8 bytes, and returns its old value.
    /// `change` may be called more than once.
    pub fn update(&self, address: u64, size: u64, mut change: impl FnMut(u64) -> u64) -> u64 {
        macro_rules! update {
            ($atomic:ty) => {{
                let cell = self.cell::<$atomic>(address);
                let (Ok(old) | Err(old)) =
                    cell.fetch_update(SeqCst, SeqCst, |old| Some(change(old.into()) as _));
                old.into()
            }};
        }
        self.mark_written(address, size);
        match size {
            1 => update!(AtomicU8),
            2 => update!(AtomicU16),
            4 => update!(AtomicU32),
            _ => update!(AtomicU64),
        }
    }

    /// Reads 16 aligned bytes. Programs publish a flag and a value in one such access, so it is indivisible
    /// where the host has the means: on x86-64 with AVX.
    #[inline]
    fn load_wide(&self, address: u64) -> [u8; 16] {
        #[cfg(target_arch = "x86_64")]
        {
            let (place, value): (_, std::arch::x86_64::__m128i);
            place = self.cell::<[AtomicU64; 2]>(address);
            // SAFETY: `cell` checked bounds and alignment; the instruction acts as a pair of atomic loads.
            unsafe {
                std::arch::asm!("movdqa {}, [{}]", out(xmm_reg) value, in(reg) place, options(nostack, preserves_flags));
                std::mem::transmute::<std::arch::x86_64::__m128i, [u8; 16]>(value)
            }
        }
        #[cfg(not(target_arch = "x86_64"))]
        (u128::from(self.load(address, 8)) | u128::from(self.load(address + 8, 8)) << 64).to_le_bytes()
    }

    #[inline]
    fn store_wide(&self, address: u64, bytes: [u8; 16]) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: as in `load_wide`.
        unsafe {
            let place = self.cell::<[AtomicU64; 2]>(address);
            let value = std::mem::transmute::<[u8; 16], std::arch::x86_64::__m128i>(bytes);
            std::arch::asm!("movdqa [{}], {}", in(reg) place, in(xmm_reg) value, options(nostack, preserves_flags));
        }
        // Flags come first in memory, so they are written last and read first.
        #[cfg(not(target_arch = "x86_64"))]
        for half in [1, 0] {
            self.store_unrecorded(address + 8 * half, 8, (u128::from_le_bytes(bytes) >> (64 * half)) as u64);
        }
    }

    /// The widest indivisible access at `address` that fits in `left` bytes.
    #[inline]
    fn step(address: u64, left: usize) -> usize {
        1 << address.trailing_zeros().min(left.ilog2()).min(4)
    }

    pub(crate) fn read(&self, mut address: u64, mut bytes: &mut [u8]) {
        while !bytes.is_empty() {
            let step = Self::step(address, bytes.len());
            let (head, rest) = bytes.split_at_mut(step);
            match <&mut [u8; 16]>::try_from(&mut *head) {
                Ok(whole) => *whole = self.load_wide(address),
                Err(_) => head.copy_from_slice(&self.load(address, step as u64).to_le_bytes()[..step]),
            }
            (address, bytes) = (address + step as u64, rest);
        }
    }

    /// Does not record the write.
    pub(crate) fn write(&self, mut address: u64, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let step = Self::step(address, bytes.len());
            let (head, rest) = bytes.split_at(step);
            match head.try_into() {
                Ok(whole) => self.store_wide(address, whole),
                Err(_) => {
                    let value = head.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
                    self.store_unrecorded(address, step as u64, value);
                }
            }
            (address, bytes) = (address + step as u64, rest);
        }
    }

    /// Records a device write, if this memory records them.
    #[inline]
    pub fn mark_written(&self, address: u64, size: u64) {
        let Some(written) = &self.written else { return };
        let (mut offset, end) = (address - self.base, address - self.base + size);
        while offset < end {
            let count = (end - offset).min(64 - offset % 64);
            let (word, bits) = (&written[(offset / 64) as usize], u64::MAX >> (64 - count) << (offset % 64));
            if word.load(Relaxed) & bits != bits {
                word.fetch_or(bits, Relaxed);
            }
            offset += count;
        }
    }

    pub(crate) fn collect_written(&self, ranges: &mut Vec<Range<u64>>) {
        for (index, word) in self.written.iter().flatten().enumerate() {
            let mut bits = word.load(Relaxed);
            while bits != 0 {
                let first = bits.trailing_zeros();
                let count = (bits >> first).trailing_ones();
                let start = self.base + 64 * index as u64 + u64::from(first);
                push_merged(ranges, start..start + u64::from(count));
                bits &= u64::MAX.checked_shl(first + count).unwrap_or(0);
            }
        }
    }
}

pub(crate) fn push_merged(ranges: &mut Vec<Range<u64>>, range: Range<u64>) {
    match ranges.last_mut() {
        Some(last) if last.end == range.start => last.end = range.end,
        _ => ranges.push(range),
    }
}
