//! What the targets share.

use redden_sass::{InputKind, ReadOptions};

/// Reads an input, and if it is of `kind`, everything that it promises.
pub fn read(bytes: &[u8], kind: InputKind) {
    let Ok(input) = redden_sass::read("input", bytes, &ReadOptions::default()) else { return };
    for module in &input.modules {
        for segment in &module.segments {
            assert!(segment.bytes.len() as u64 <= segment.size);
            for relocation in &segment.relocations {
                assert!(relocation.offset + 8 <= segment.size);
                module.resolve(relocation.target, |id| module.segment(id).align);
            }
        }
        for id in module.function_ids() {
            let function = module.function(id);
            function.demangled_name();
            if input.kind == kind
                && let Ok(code) = module.code(id)
            {
                assert_eq!(code.instructions.len() as u32 * redden_sass::INSTRUCTION_BYTES, function.size);
            }
        }
    }
}
