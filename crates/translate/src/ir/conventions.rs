//! What the front end, the passes and the writer must agree on beside the operations.

use super::Function;

/// The high words of the generic addresses of shared and local memory. No global address has them.
pub(crate) const SHARED_WINDOW: u32 = 0x1_0000;
pub(crate) const LOCAL_WINDOW: u32 = 0x2_0000;

/// What 32-bit integer division adds to its reciprocal: 2^32 times it, less two in the last place.
pub(crate) const INTEGER_DIVISION_BIAS: u64 = 0x0fff_fffe;

/// Gives [`Op::LoadBank`](super::Op::LoadBank) its meaning, which only the front end knows.
pub(crate) trait ConstantBanks {
    /// Replaces the reads whose offset and content are known. Returns whether there were any.
    fn read_known(&self, function: &mut Function) -> bool;
    /// The other reads become loads.
    fn load_rest(&mut self, function: &mut Function);
}
