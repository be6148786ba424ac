//! What can be checked cheaply in every code object: that LLVM set up each kernel as it was asked to, and that
//! the code calls nothing that is not there.

use std::collections::HashMap;

use object::{Object, ObjectSection, ObjectSymbol};
use redden_translate::{KernelFacts, MISSING_PREFIX};

const DESCRIPTOR_BYTES: u64 = 64;
// Offsets in a kernel descriptor.
const GROUP_SEGMENT_FIXED_SIZE: usize = 0;
const COMPUTE_PGM_RSRC1: usize = 48;
const KERNEL_CODE_PROPERTIES: usize = 56;

const ROUND_TO_NEAREST_EVEN: u32 = 0;
const FLUSH_DENORMALS: u32 = 0;
const KEEP_DENORMALS: u32 = 3;

pub(crate) fn code_object(bytes: &[u8], kernels: &[KernelFacts]) -> Result<(), String> {
    let file = object::File::parse(bytes).map_err(|error| error.to_string())?;
    let symbols: HashMap<_, _> =
        file.symbols().filter_map(|symbol| Some((symbol.name().ok()?, symbol))).collect();
    // What a listing lacks stays undefined, for the loader to refuse.
    let is_stray = |name: &&&str| symbols[**name].is_undefined() && !name.starts_with(MISSING_PREFIX);
    if let Some(name) = symbols.keys().filter(is_stray).min() {
        return Err(format!("its code needs `{name}`, which nothing defines"));
    }
    for kernel in kernels {
        let descriptor = symbols.get(&*format!("{}.kd", kernel.name)).and_then(|symbol| {
            let section = file.section_by_index(symbol.section_index()?).ok()?;
            section.data_range(symbol.address(), DESCRIPTOR_BYTES).ok()?
        });
        let descriptor = descriptor.ok_or_else(|| format!("it made no descriptor for {}", kernel.name))?;
        check_descriptor(descriptor, kernel).map_err(|fault| format!("it gave {} {fault}", kernel.name))?;
    }
    Ok(())
}

fn check_descriptor(descriptor: &[u8], kernel: &KernelFacts) -> Result<(), String> {
    let word = |offset: usize| u32::from_le_bytes(descriptor.as_chunks().0[offset / 4]);
    let field = |offset, low: u32, bits: u32| word(offset) >> low & ((1 << bits) - 1);
    let singles = if kernel.flushes_denormals { FLUSH_DENORMALS } else { KEEP_DENORMALS };
    let settings = [
        ("FLOAT_ROUND_MODE_32", field(COMPUTE_PGM_RSRC1, 12, 2), ROUND_TO_NEAREST_EVEN),
        ("FLOAT_ROUND_MODE_16_64", field(COMPUTE_PGM_RSRC1, 14, 2), ROUND_TO_NEAREST_EVEN),
        ("FLOAT_DENORM_MODE_32", field(COMPUTE_PGM_RSRC1, 16, 2), singles),
        ("FLOAT_DENORM_MODE_16_64", field(COMPUTE_PGM_RSRC1, 18, 2), KEEP_DENORMALS),
        ("FP16_OVFL", field(COMPUTE_PGM_RSRC1, 26, 1), 0),
        ("ENABLE_WAVEFRONT_SIZE32", field(KERNEL_CODE_PROPERTIES, 10, 1), 1),
    ];
    if let Some((name, found, wanted)) = settings.into_iter().find(|(_, found, wanted)| found != wanted) {
        return Err(format!("{name} = {found}, and not {wanted}"));
    }
    // LDS of LLVM's own would lie where the kernel has its dynamic shared memory.
    match word(GROUP_SEGMENT_FIXED_SIZE) {
        bytes if bytes > kernel.shared_bytes => {
            Err(format!("{bytes} bytes of LDS, and not {}", kernel.shared_bytes))
        }
        _ => Ok(()),
    }
}
