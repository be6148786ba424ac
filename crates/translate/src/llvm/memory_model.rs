//! Scopes, orderings and fences, as each back end wants them.

use super::function::{Operand, Writer};
use crate::ir::{AtomicOp, Scope};

impl Writer<'_> {
    pub(super) fn scope(&self, scope: Scope) -> &'static str {
        match scope {
            Scope::Warp if self.is_amd() => r#" syncscope("wavefront")"#,
            Scope::Block if self.is_amd() => r#" syncscope("workgroup")"#,
            Scope::Device if self.is_amd() => r#" syncscope("agent")"#,
            _ => "",
        }
    }

    /// The keyword and the ordering of a relaxed load or store.
    pub(super) fn relaxed(&self, scope: Scope) -> (&'static str, String) {
        if self.is_amd() {
            (" atomic", format!("{} monotonic", self.scope(scope)))
        } else {
            (" volatile", String::new())
        }
    }

    /// The lifter leaves the others only where there is no memory but the device's own.
    pub(super) fn atomic_hints(&self, op: AtomicOp) -> &'static str {
        match op {
            _ if !self.is_amd() => "",
            AtomicOp::Add | AtomicOp::Exchange => "",
            AtomicOp::FloatAdd => ", !amdgpu.no.fine.grained.memory !0, !amdgpu.ignore.denormal.mode !0",
            _ => ", !amdgpu.no.remote.memory !0",
        }
    }

    pub(super) fn fence(&self, ordering: &str, scope: Scope) -> Operand {
        if self.is_amd() {
            self.line(format_args!("fence{} {ordering}", self.scope(scope)));
            return self.call("void", "@redden.clobber", &[]);
        }
        match scope {
            Scope::Warp => self.call("void", "@redden.anchor", &[]),
            Scope::Block => self.call("void", "@llvm.nvvm.membar.cta", &[]),
            Scope::Device => self.call("void", "@llvm.nvvm.membar.gl", &[]),
            Scope::System => self.call("void", "@llvm.nvvm.membar.sys", &[]),
        }
    }
}
