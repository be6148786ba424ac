//! The barriers that live in shared memory.

use super::{Lift, Lifter};
use redden_sass::op::AtomicOp;

impl Lifter<'_> {
    pub(super) fn mbarrier(&self, _: &AtomicOp) -> Lift {
        Err("mbarriers are not supported".into())
    }
}
