//! A wait that LLVM leaves out on RDNA4.
//!
//! What the scalar ALU writes to VCC must be awaited with `s_wait_alu` before it is read. Where two paths join, and the
//! vector ALU wrote VCC on the other, LLVM forgets that. No option helps. So code in which such a write outlives its block
//! is compiled again as text, given the wait, and assembled.

use redden_emulator::CodeObject;

const WAIT: &str = "\ts_wait_alu 0xfffe\n";

pub(crate) fn may_be_missing(code_object: &[u8]) -> bool {
    CodeObject::parse(code_object).is_ok_and(|code| code.leaves_vcc_unawaited())
}

/// Ends with a wait each block in which a scalar write of VCC has had none.
pub(crate) fn insert(assembly: &str) -> String {
    let (mut text, mut is_pending) = (String::new(), false);
    for line in assembly.split_inclusive('\n') {
        let mut words = line.split([' ', '\t', ',', '\n']).filter(|word| !word.is_empty());
        let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let ends_block = first.starts_with(".LBB") || first.starts_with("s_cbranch") || first == "s_branch";
        if ends_block && std::mem::take(&mut is_pending) {
            text += WAIT;
        }
        is_pending |= first.starts_with("s_") && second.starts_with("vcc");
        is_pending &= line != WAIT;
        text += line;
    }
    text
}

/// A module of nothing but this assembly, since LLVM's C interface has no other way into its assembler.
pub(crate) fn as_module(triple: &str, assembly: &str) -> String {
    // LLVM defines these for every module itself.
    let own = assembly.lines().filter(|line| !line.trim_start().starts_with(".set amdgpu.max_"));
    let quoted =
        own.map(|line| format!("module asm \"{}\"\n", line.replace('\\', "\\5C").replace('"', "\\22")));
    let version = "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"amdhsa_code_object_version\", i32 500}\n";
    format!("target triple = \"{triple}\"\n{}{version}", String::from_iter(quoted))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_write_that_outlives_its_block_gets_a_wait() {
        let unawaited = "\ts_or_b32 vcc_lo, s1, s2\n\tv_nop\n.LBB0_1:\n";
        assert_eq!(super::insert(unawaited), unawaited.replace(".LBB", "\ts_wait_alu 0xfffe\n.LBB"));
        let others = "\ts_mov_b32 vcc_lo, 0\n\ts_wait_alu 0xfffe\n\ts_cbranch_vccz .LBB0_1\n\ts_mov_b32 s0, vcc_lo\n.LBB0_1:\n";
        assert_eq!(super::insert(others), others);
    }
}
