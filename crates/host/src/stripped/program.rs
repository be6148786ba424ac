//! A file's code, as functions that are numbered in the order of their addresses.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::elf::{Elf, Section};
use crate::references::{Reference, Use, references};

pub type Function = usize;

/// The functions that have been told, by name.
pub type Found = BTreeMap<String, Function>;

pub struct Program<'a> {
    pub code: Section<'a>,
    /// Of each function, and then the end of the code.
    starts: Vec<u64>,
}

impl<'a> Program<'a> {
    pub fn of(elf: &Elf<'a>) -> Option<Self> {
        let code = elf.section(".text")?;
        let end = code.address.checked_add(code.bytes.len() as u64)?;
        let mut starts = elf.function_starts()?;
        starts.retain(|start| (code.address..end).contains(start));
        starts.dedup();
        starts.push(end);
        Some(Self { code, starts })
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn containing(&self, address: u64) -> Option<Function> {
        self.starts.partition_point(|&start| start <= address).checked_sub(1).filter(|&it| it < self.count())
    }

    /// With the padding after it.
    pub fn extent(&self, function: Function) -> Range<u64> {
        self.starts[function]..self.starts[function + 1]
    }

    pub fn body(&self, function: Function) -> Section<'a> {
        let Range { start, end } = self.extent(function);
        let offset = |address| (address - self.code.address) as usize;
        Section { address: start, bytes: &self.code.bytes[offset(start)..offset(end)] }
    }

    /// Each call of one of `callees` in some code: where it is, and what it calls.
    pub fn calls(&self, code: Section, callees: impl Iterator<Item = Function>) -> Vec<(u64, Function)> {
        let found = references(code, callees.map(|callee| self.starts[callee])).into_iter();
        let call =
            |Reference { from, to, kind }| Some((from, self.containing(to).filter(|_| kind == Use::Call)?));
        found.filter_map(call).collect()
    }
}
