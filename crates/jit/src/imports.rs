//! How a translation finds its module's data.

use redden_device::LoadedModule;

/// The globals that a translation may have for that, and what each must hold.
pub fn imports(module: &LoadedModule) -> [(&'static str, Vec<u8>); 2] {
    let bytes = |addresses: &[u64]| addresses.iter().flat_map(|address| address.to_le_bytes()).collect();
    [
        (redden_translate::SEGMENTS_SYMBOL, bytes(module.segments())),
        (redden_services::SYMBOL, bytes(&[module.services()])),
    ]
}
