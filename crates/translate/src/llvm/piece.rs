//! Launches that are pieces of a grid, and shared memory that overflows into global memory.

use std::mem::offset_of;

use super::function::{Operand, Writer, literal};
use crate::ir::{Space, Special, ValueId};
use crate::{Piece, resident_shared};

/// No block has more shared memory.
const WINDOW_BYTES: u32 = 1 << 18;
const WIDEST_ACCESS: u32 = 16;

impl Writer<'_> {
    pub(super) fn piece_offset(&self) -> u32 {
        self.kernel.interface.parameter_bytes().next_multiple_of(8)
    }

    fn of_piece(&self, offset: usize, ty: &str) -> Operand {
        self.parameter(self.piece_offset() + offset as u32, ty)
    }

    /// What the hardware says of this launch alone.
    fn own(&self, name: &str, axis: u8) -> Operand {
        self.call("i32", &format!("@redden.{name}"), &[literal("i32", axis)])
    }

    /// The values that a piece takes from its added argument.
    pub(super) fn special_of_piece(&self, special: Special) -> Option<Operand> {
        let along = |start: usize, axis: u8| self.of_piece(start + 4 * usize::from(axis), "i32");
        self.options.variant.is_piece.then_some(())?;
        Some(match special {
            Special::BlockId(axis) => {
                self.binary("add", &self.own("block_id", axis), &along(offset_of!(Piece, first_block), axis))
            }
            Special::GridDim(axis) => along(offset_of!(Piece, whole_grid), axis),
            Special::DynamicSharedBytes => self.of_piece(offset_of!(Piece, dynamic_shared), "i32"),
            _ => return None,
        })
    }

    /// A flat pointer to wherever an address lies, if some shared memory overflows and the address may be of that.
    pub(super) fn overflowing(&self, space: Space, address: ValueId) -> Option<Operand> {
        let is_concerned =
            space == Space::Shared || space == Space::Generic && self.function.traits.exposes_shared;
        if !self.options.variant.overflows || !is_concerned {
            return None;
        }
        let (address, bias) = (self.operand(address), self.kernel.layout.shared_bias);
        // Places count from the start of the GPU's own shared memory.
        let limit = (self.kernel.interface.shared_base + resident_shared(self.options.target))
            .wrapping_add_signed(bias);
        let start = self.cast("addrspacecast", &literal("ptr addrspace(3)", self.shared_name()), "ptr");
        let (place, usual, overflows) = if space == Space::Shared {
            let place = self.binary("add", &address, &literal("i32", bias));
            let usual = self.offset(&start, &self.cast("zext", &place, "i64"));
            let overflows = self.emit("i1", format_args!("icmp uge {place}, {limit}"));
            (place, usual, overflows)
        } else {
            let place = self.binary("sub", &address, &self.cast("ptrtoint", &start, "i64"));
            let past = self.binary("sub", &place, &literal("i64", limit));
            let overflows = self.emit("i1", format_args!("icmp ult {past}, {WINDOW_BYTES}"));
            (self.cast("trunc", &place, "i32"), self.cast("inttoptr", &address, "ptr"), overflows)
        };
        let far = self.in_overflow(&self.binary("sub", &place, &literal("i32", limit)));
        Some(self.emit("ptr", format_args!("select {overflows}, {far}, {usual}")))
    }

    /// A stray offset stays within the block's own share, as it would in shared memory.
    fn in_overflow(&self, offset: &Operand) -> Operand {
        let each = self.of_piece(offset_of!(Piece, overflow_bytes), "i32");
        let is_within = self.emit("i1", format_args!("icmp ult {offset}, {}", each.name));
        let last = self.binary("sub", &each, &literal("i32", WIDEST_ACCESS));
        let offset = self.emit("i32", format_args!("select {is_within}, {offset}, {last}"));
        let block = [1, 0].into_iter().fold(self.own("block_id", 2), |outer, axis| {
            self.binary(
                "add",
                &self.binary("mul", &outer, &self.own("grid_dim", axis)),
                &self.own("block_id", axis),
            )
        });
        let offset = self.binary("add", &self.binary("mul", &block, &each), &offset);
        let start = self.cast("inttoptr", &self.of_piece(offset_of!(Piece, overflow), "i64"), "ptr");
        self.offset(&start, &self.cast("zext", &offset, "i64"))
    }
}
