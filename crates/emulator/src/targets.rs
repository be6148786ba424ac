//! The GPUs that the emulator can stand in for.

use redden_target::{Isa, Target};

pub fn runs(target: Target) -> bool {
    target.family.isa == Isa::Gfx11
}

/// The target, or why the emulator cannot stand in for it.
pub fn emulated(target: Target) -> Result<Target, String> {
    if runs(target) {
        Ok(target)
    } else {
        Err(format!("the emulator does not run {target}, only {}", emulated_names()))
    }
}

pub(crate) fn emulated_names() -> String {
    Vec::from_iter(Target::all().filter(|&target| runs(target)).map(|target| target.name)).join(", ")
}
