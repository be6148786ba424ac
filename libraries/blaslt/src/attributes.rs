//! Descriptors that are lists of attributes.
//!
//! A program may give the memory for one itself, and copy it. So all that a descriptor holds lies in that memory.

use std::marker::PhantomData;

use redden_library::Argument;
use redden_library::prelude::*;
use redden_library::table::Kind;

/// An attribute's number, its bytes, and its first value.
pub type Attribute = (i64, usize, i64);

/// The room in `cublasLtMatmulDescOpaque_t`, which is the largest.
const ROOM: usize = 256;

pub trait Schema: 'static {
    /// The first four bytes, which tell it from the other kinds and from garbage.
    const TAG: u32;
    const ENUMERATION: &str;
    /// After the tag, they lie one behind another.
    const ATTRIBUTES: &[Attribute];
}

pub struct Descriptor<S>(Untyped, PhantomData<S>);

impl<S: Schema> Argument for Descriptor<S> {
    fn fits(kind: Kind) -> bool {
        Untyped::fits(kind)
    }

    unsafe fn take(word: u64) -> Result<Self> {
        // SAFETY: the caller's promise.
        Self::at(unsafe { Untyped::take(word)? })
    }
}

fn first_bytes<S: Schema>(given: &[(i64, i64)]) -> Vec<u8> {
    let value = |&(number, bytes, first): &Attribute| {
        let value = given.iter().find(|(known, _)| *known == number).map_or(first, |(_, value)| *value);
        value.to_le_bytes().into_iter().take(bytes)
    };
    S::TAG.to_le_bytes().into_iter().chain(S::ATTRIBUTES.iter().flat_map(value)).collect()
}

impl<S: Schema> Descriptor<S> {
    pub fn at(memory: Untyped) -> Result<Self> {
        invalid_unless(memory.get::<u32>()? == S::TAG).map(|()| Self(memory, PhantomData))
    }

    pub fn initialise(memory: Untyped, room: usize, given: &[(i64, i64)]) -> Result<()> {
        let bytes = first_bytes::<S>(given);
        Status::OUT_OF_MEMORY.unless(bytes.len() <= room)?;
        memory.output().set_all(&bytes)
    }

    pub fn create(result: Out<u64>, given: &[(i64, i64)]) -> Result<()> {
        let mut bytes = first_bytes::<S>(given);
        bytes.resize(ROOM, 0);
        result.set_with(|| Ok(Box::into_raw(bytes.into_boxed_slice()).cast::<u8>() as u64))
    }

    pub fn destroy(memory: Untyped) -> Result<()> {
        if !memory.is_null() {
            Self::at(memory)?.0.set(0u32)?;
            // SAFETY: programs destroy only what `create` made, and the tag is gone if they do it twice.
            drop(unsafe { Box::from_raw(memory.input::<u8>().address() as *mut [u8; ROOM]) });
        }
        Ok(())
    }

    fn place(number: i64) -> Option<std::ops::Range<usize>> {
        let index = S::ATTRIBUTES.iter().position(|attribute| attribute.0 == number)?;
        let start =
            size_of_val(&S::TAG) + S::ATTRIBUTES[..index].iter().map(|attribute| attribute.1).sum::<usize>();
        Some(start..start + S::ATTRIBUTES[index].1)
    }

    fn known_place(call: &Call, number: i64) -> Result<std::ops::Range<usize>> {
        let table = call.library.table();
        invalid_unless(table.enumerators(S::ENUMERATION).iter().any(|known| known.number == number))?;
        Self::place(number).map_or_else(|| unsupported(table.spell(S::ENUMERATION, number)), Ok)
    }

    fn bytes(&self, end: usize) -> Result<Vec<u8>> {
        self.0.input().all(end)
    }

    /// With its sign extended.
    pub fn value(&self, number: i64) -> i64 {
        let place = Self::place(number).unwrap_or_default();
        let bytes = self.bytes(place.end).unwrap_or_default();
        let mut bytes = bytes.get(place).unwrap_or_default().iter().rev();
        let highest = bytes.next().map_or(0, |&byte| i64::from(byte as i8));
        bytes.fold(highest, |value, &byte| value << 8 | i64::from(byte))
    }

    pub fn set(&self, call: &Call, number: i64, value: In<u8>, size: usize) -> Result<()> {
        let place = Self::known_place(call, number)?;
        invalid_unless(size == place.len())?;
        let mut bytes = self.bytes(place.end)?;
        bytes[place].copy_from_slice(value.bytes(size)?);
        self.0.output().set_all(&bytes)
    }

    /// With no room, it only says how much is needed.
    pub fn get(
        &self,
        call: &Call,
        number: i64,
        value: Out<u8>,
        size: usize,
        written: Out<usize>,
    ) -> Result<()> {
        let place = Self::known_place(call, number)?;
        if size == 0 {
            return written.set(place.len());
        }
        invalid_unless(size == place.len())?;
        written.set_if_wanted(size);
        value.set_all(&self.bytes(place.end)?[place])
    }
}
