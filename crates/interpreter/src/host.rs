//! A thread of the host, as the blocks that it runs see it.

use redden_memory::Accessor;

use crate::random::Order;
use crate::{Observer, Report};

/// What one thread of the host lends to the blocks that it runs.
pub struct Host<'a> {
    pub accessor: Accessor<'a>,
    pub observer: Option<&'a mut dyn Observer>,
    pub order: Order,
    pub report: Report,
    /// How many more warp instructions the step limit allows.
    pub steps_left: u64,
}
