//! Tensor-core instructions.

use super::{Lift, Lifter};
use redden_sass::op::MatrixOp;

impl Lifter<'_> {
    pub(super) fn matrix(&self, _: &MatrixOp) -> Lift {
        Err("matrix instructions are not supported".into())
    }
}
