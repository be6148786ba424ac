//! The pointers that C callers pass.
//!
//! Safe Rust code cannot make the pointer types here. One exists only because a caller passed it under CUDA's
//! contract, which promises that it is null or valid for the call; that is what makes their methods safe.

use std::ffi::{CStr, c_char, c_void};

use crate::{CType, Result, Shape, Status};

/// Where a result goes.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    /// The member of a union that starts so many bytes in.
    pub fn member<U>(self, offset: usize) -> Out<U> {
        Out(if self.0.is_null() { self.0 } else { self.0.wrapping_byte_add(offset) }.cast())
    }

    /// What a caller passes for a result that it has no use for.
    pub fn unwanted() -> Self {
        Self(std::ptr::null_mut())
    }

    /// # Safety
    /// The program has given this address as a place for such a value, and it is still one.
    pub unsafe fn at(address: u64) -> Self {
        Self(address as *mut T)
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
    pub const NULL: Self = Self(std::ptr::null());

    /// For lending memory to the program.
    ///
    /// # Safety
    /// No Rust code reads through it once the memory is gone.
    pub unsafe fn lent(pointer: *const T) -> Self {
        Self(pointer)
    }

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
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn get<T: Copy>(self) -> Result<T> {
        In(self.0.cast_const().cast::<T>()).get()
    }

    pub fn set<T>(self, value: T) -> Result<()> {
        self.output().set(value)
    }

    pub fn input<T>(self) -> In<T> {
        In(self.0.cast_const().cast())
    }

    pub fn output<T>(self) -> Out<T> {
        Out(self.0.cast())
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

/// An opaque value that stands for a stream, an event or the like.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Handle(pub u64);

impl Handle {
    pub const NULL: Self = Self(0);
}

impl<T: CType> CType for Out<T> {
    const SHAPE: Shape = <*mut T>::SHAPE;
}

impl<T: CType> CType for In<T> {
    const SHAPE: Shape = <*const T>::SHAPE;
}

impl CType for Untyped {
    const SHAPE: Shape = <*const c_void>::SHAPE;
}

impl CType for PointerSlot {
    const SHAPE: Shape = <*mut u64>::SHAPE;
}

impl CType for Handle {
    const SHAPE: Shape = u64::SHAPE;
}

/// For arguments that arrive as bare words.
pub trait Passed {
    /// # Safety
    /// A C caller passed the address for a parameter of this type.
    unsafe fn passed(address: u64) -> Self;
}

impl<T> Passed for Out<T> {
    unsafe fn passed(address: u64) -> Self {
        Self(address as *mut T)
    }
}

impl<T> Passed for In<T> {
    unsafe fn passed(address: u64) -> Self {
        Self(address as *const T)
    }
}

impl Passed for Untyped {
    unsafe fn passed(address: u64) -> Self {
        Self(address as *mut c_void)
    }
}
