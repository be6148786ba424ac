//! Tensor-core instructions. The guard has been applied by a branch.
//!
//! NVIDIA deals a matrix out in tiles of 8 rows, each in one register: a group of four lanes holds a row, and
//! each member of the group a quarter of it. B is held by columns, as if they were its rows.
//!
//! PTX requires all 32 lanes at the same instruction, and ptxas puts a `WARPSYNC` in front wherever they might
//! be apart. That gathers them, so the shuffles here are among the lanes that are present.

mod moves;
mod product;

use super::{Lift, Lifter};
use crate::ir::{Special, Value};
use redden_sass::op::MatrixOp;

impl<'b> Lifter<'b> {
    pub(super) fn matrix(&self, op: &MatrixOp) -> Lift {
        match *op {
            MatrixOp::MulAdd { dst, a, b, c, shape, a_type, b_type, accumulator, saturate } => {
                let factors = self.factors(shape, [(a, a_type), (b, b_type)])?;
                self.write(dst, self.multiply_add(&factors, c, accumulator, saturate)?);
            }
            MatrixOp::Load { dst, address, count, transpose } => {
                self.write(dst, self.load_tiles(address, count, transpose));
            }
            MatrixOp::Store { src, address, count, transpose } => {
                self.store_tiles(src, address, count, transpose);
            }
            MatrixOp::Transpose { dst, src } => self.write(dst, self.transposed(self.reg(src))),
            MatrixOp::WidenNibbles { dst, src } => {
                let [even, odd] = [0, 4].map(|position| self.reg(src) >> position & 0x0f0f_0f0f);
                self.write(dst, even.pair(odd));
            }
        }
        Ok(())
    }

    /// The row of a tile that this lane holds a part of, and which quarter.
    fn place_in_tile(&self) -> (Value<'b>, Value<'b>) {
        let lane = self.b.special(Special::LaneId);
        (lane >> 2, lane & 3)
    }

    /// A quarter of a row of a tile, from the lane that holds it.
    fn tile_part(&self, tile: Value<'b>, row: Value<'b>, quarter: Value<'b>) -> Value<'b> {
        let lane = row << 2 | quarter;
        Value::gather(&tile.words().into_iter().map(|word| self.shuffle_here(word, lane)).collect::<Vec<_>>())
    }
}
