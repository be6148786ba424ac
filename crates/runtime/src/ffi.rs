//! The pointers and plain structures that C callers pass.
//!
//! Rust code cannot make the pointer types here. One exists only because a caller passed it under CUDA's
//! contract, which promises that it is null or valid for the call; that is what makes their methods safe.

use std::ffi::{CStr, c_char, c_void};

use crate::status::{Result, Status};

/// Where a result goes.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    /// What a caller passes for a result that it has no use for.
    pub fn unwanted() -> Self {
        Self(std::ptr::null_mut())
    }

    /// For a parameter whose type depends on the release of CUDA.
    pub fn cast<U>(self) -> Out<U> {
        Out(self.0.cast())
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn set(self, value: T) -> Result<()> {
        self.set_with(|| Ok(value))
    }

    /// Makes the value only if there is somewhere to put it.
    pub fn set_with(self, make: impl FnOnce() -> Result<T>) -> Result<()> {
        Status::INVALID_VALUE.unless(!self.is_null())?;
        // SAFETY: see the module's comment.
        unsafe { self.0.write_unaligned(make()?) };
        Ok(())
    }

    pub fn set_if_wanted(self, value: T) {
        let _ = self.set(value);
    }

    /// For an array that the contract makes at least as long as `values`.
    pub fn set_all(self, values: &[T]) -> Result<()>
    where
        T: Copy,
    {
        let place = |index| Self(self.0.wrapping_add(index));
        values.iter().enumerate().try_for_each(|(index, value)| place(index).set(*value))
    }

    /// For a parameter that carries a value in as well.
    pub fn get(self) -> Result<T>
    where
        T: Copy,
    {
        In(self.0.cast_const()).get()
    }
}

impl Out<u8> {
    /// Cuts the text to fit, terminator included.
    pub fn set_text(self, capacity: i32, text: &str) -> Result<()> {
        Status::INVALID_VALUE.unless(capacity > 0)?;
        self.set_all(&text.bytes().take(capacity as usize - 1).chain([0]).collect::<Vec<_>>())
    }
}

/// A value or array to read.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct In<T>(*const T);

impl<T: Copy> In<T> {
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn address(self) -> u64 {
        self.0 as u64
    }

    pub fn get(self) -> Result<T> {
        self.at(0)
    }

    /// For an index that the contract puts within the array.
    pub fn at(self, index: usize) -> Result<T> {
        Status::INVALID_VALUE.unless(!self.is_null())?;
        // SAFETY: see the module's comment.
        Ok(unsafe { self.0.add(index).read_unaligned() })
    }

    pub fn all(self, count: usize) -> Result<Vec<T>> {
        (0..count).map(|index| self.at(index)).collect()
    }
}

impl In<u8> {
    /// For bytes that the contract gives a type.
    pub fn cast<T>(self) -> In<T> {
        In(self.0.cast())
    }

    /// For a length that the contract promises.
    pub fn bytes(&self, length: usize) -> Result<&[u8]> {
        Status::INVALID_VALUE.unless(!self.is_null())?;
        // SAFETY: see the module's comment.
        Ok(unsafe { std::slice::from_raw_parts(self.0, length) })
    }

    pub fn c_string(&self) -> Result<&CStr> {
        Status::INVALID_VALUE.unless(!self.is_null())?;
        // SAFETY: see the module's comment.
        Ok(unsafe { CStr::from_ptr(self.0.cast::<c_char>()) })
    }

    pub fn text(self) -> Result<String> {
        Ok(self.c_string()?.to_str().map_err(|_| Status::INVALID_VALUE)?.to_owned())
    }
}

/// A `void *` whose type follows from another argument.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Untyped(*mut c_void);

impl Untyped {
    pub fn get<T: Copy>(self) -> Result<T> {
        In(self.0.cast_const().cast::<T>()).get()
    }

    pub fn set<T>(self, value: T) -> Result<()> {
        Out(self.0.cast::<T>()).set(value)
    }
}

/// The host's pointer to a managed variable, which lives as long as the code that registered it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct PointerSlot(usize);

impl PointerSlot {
    pub fn set(self, address: u64) -> Result<()> {
        Out(self.0 as *mut u64).set(address)
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Dim3(pub [u32; 3]);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Extent {
    /// In bytes, except for arrays.
    pub width: usize,
    pub height: usize,
    pub depth: usize,
}

impl Extent {
    pub fn line(width: usize) -> Self {
        Self::plane(width, 1)
    }

    pub fn plane(width: usize, height: usize) -> Self {
        Self { width, height, depth: 1 }
    }

    pub fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0 || self.depth == 0
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Position {
    pub x: usize,
    pub y: usize,
    pub z: usize,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct PitchedPointer {
    pub address: u64,
    pub pitch: usize,
    pub width: usize,
    pub height: usize,
}
