//! A kernel as it goes into the writer and comes out, and where its memory lies.

use super::data::Global;
use crate::description::Parameter;
use crate::ir::{Barrier, Collective, Function, Helper, Inst, Op};
use crate::{Options, description};
use std::collections::BTreeSet;

/// A kernel that is ready to be written.
pub(crate) struct Kernel<'a> {
    pub interface: description::Kernel<'a>,
    pub function: Function,
    pub layout: Layout,
}

/// A kernel's text, and the globals of its module that it names.
pub(crate) struct Written {
    pub(super) text: String,
    pub facts: KernelFacts,
    pub(super) globals: BTreeSet<Global>,
}

/// What a kernel's code counts on, and so what its descriptor must say.
#[derive(Clone, Debug)]
pub struct KernelFacts {
    pub name: String,
    pub flushes_denormals: bool,
    /// Without the dynamic part.
    pub shared_bytes: u32,
    /// It serves only launches with [`Variant::has_whole_rows`](crate::Variant::has_whole_rows).
    pub needs_whole_rows: bool,
}

/// Two words for each of the 16 barriers: its arrivals, and its running count of conditions.
const BARRIER_BYTES: u32 = 128;

/// Shared memory is redden's barriers, then the system's share, then the kernel's static and dynamic parts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub(super) has_barriers: bool,
    /// Without the dynamic part.
    pub(super) shared_bytes: u32,
    /// What to add to a shared address of the IR's.
    pub(super) shared_bias: i32,
    pub(super) stack_bytes: u32,
}

impl Layout {
    pub fn new(
        kernel: &description::Kernel<'_>,
        function: &Function,
        options: &Options,
    ) -> Result<Self, String> {
        let has_barriers = function.insts().any(|inst| match inst.op {
            Op::Collective { kind: Collective::Barrier(kind), .. } => {
                !is_hardware_barrier(function, kind, inst)
            }
            _ => false,
        });
        let front = if has_barriers { BARRIER_BYTES } else { 0 } + function.traits.reserved_shared;
        let shared_bytes = u64::from(front) + u64::from(kernel.shared_bytes).next_multiple_of(16);
        let most = options.target.family.shared_bytes;
        if shared_bytes > most.into() {
            return Err(format!(
                "it needs more than the {} KiB of shared memory that an AMD GPU gives a block",
                most >> 10
            ));
        }
        let ends =
            [0].into_iter().chain(kernel.parameters.iter().map(|it| it.offset.saturating_add(it.size)));
        let is_misplaced =
            |(end, it): &(u32, &Parameter)| end.next_multiple_of(alignment_after(*end, **it)) != it.offset;
        if let Some((_, Parameter { offset, .. })) = ends.zip(&kernel.parameters).find(is_misplaced) {
            return Err(format!("no alignment explains why a parameter lies at offset {offset}"));
        }
        // printf follows pointers by itself.
        let prints = function.insts().any(|inst| matches!(inst.op, Op::Call(Helper::Printf)));
        if options.variant.overflows && prints && function.traits.exposes_shared {
            return Err(format!(
                "it calls printf, and may hand it pointers into more than {} KiB of shared memory",
                most >> 10
            ));
        }
        let (stack_bytes, most) = (function.traits.stack_bytes, options.most_stack_bytes());
        if stack_bytes > most {
            return Err(format!(
                "it needs more than the {} KiB of stack that an AMD GPU gives a thread",
                most >> 10
            ));
        }
        Ok(Self {
            has_barriers,
            shared_bytes: shared_bytes as u32,
            shared_bias: front as i32 - kernel.shared_base as i32,
            stack_bytes,
        })
    }
}

/// The hardware has one barrier, for the whole block, and it counts nothing.
pub(super) fn is_hardware_barrier(function: &Function, kind: Barrier, inst: &Inst) -> bool {
    matches!(kind, Barrier::Wait | Barrier::SharedOnly) && function.constant(inst.args[2]) == Some(0)
}

/// The least alignment, from the natural one up, that puts a parameter at its offset when the one before ends at `end`.
pub(super) fn alignment_after(end: u32, Parameter { offset, size }: Parameter) -> u32 {
    let natural = (size | 8).trailing_zeros().min(offset.trailing_zeros());
    (natural..31).map(|power| 1 << power).find(|&align| end.next_multiple_of(align) >= offset).unwrap_or(1)
}
