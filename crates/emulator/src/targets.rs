//! The GPUs that the emulator can stand in for.

use redden_target::Target;

/// The target, or why the emulator cannot stand in for it.
pub fn emulated(target: Target) -> Result<Target, String> {
    if target.is_amd() {
        Ok(target)
    } else {
        Err(format!("the emulator does not run {target}, only {}", emulated_names()))
    }
}

pub(crate) fn emulated_names() -> String {
    Vec::from_iter(Target::all().filter(|target| target.is_amd()).map(|target| target.name)).join(", ")
}
