//! Our own code for the synchronisation of a grid, where a program has linked NVIDIA's `libcudadevrt.a` by itself.
//!
//! That library is closed, so its functions are replaced by name and never read. The workspace is used as in
//! `crates/ptxas/src/device_runtime.ptx`, which describes it.

use crate::object::{Statement, Text};
use crate::{Arch, Axis, DriverWord, Half};

const HANDLE: &str = "
    MOV R4, c[0x0][WORKSPACE_LOW]
    MOV R5, c[0x0][WORKSPACE_HIGH]
    RET.ABS.NODEC R20 0x0";

/// The first thread speaks for its block, and its whole warp waits with it, so that no warp diverges.
const SYNCHRONIZE: &str = "
    WARPSYNC 0xffffffff
    LOP3.LUT P0, RZ, R4, R5, RZ, 0xfc, !PT
    @!P0 BPT.TRAP 0x1
    BAR.SYNC 0x0
    S2R R6, SR_TID.X
    S2R R7, SR_TID.Y
    S2R R8, SR_TID.Z
    LOP3.LUT P0, RZ, R6, R7, R8, 0xfe, !PT
    VOTE.ALL P1, P0
    @P1 BRA `(.L_done)
    MOV R9, c[0x0][GRID_X]
    IMAD R9, R9, c[0x0][GRID_Y], RZ
    IMAD R9, R9, c[0x0][GRID_Z], RZ
    IADD3 R9, -R9, -0x7fffffff, RZ
    S2R R6, SR_CTAID.X
    S2R R7, SR_CTAID.Y
    S2R R8, SR_CTAID.Z
    LOP3.LUT P1, RZ, R6, R7, R8, 0xfe, !PT
    SEL R9, R9, 0x1, !P1
    MEMBAR.ALL.GPU
    @!P0 ATOMG.E.ADD.STRONG.GPU PT, R9, [R4.64+0x4], R9
    SHFL.IDX PT, R9, R9, RZ, 0x1f
    .L_wait:
    LDG.E.STRONG.GPU R6, [R4.64+0x4]
    LOP3.LUT R6, R6, R9, RZ, 0x3c, !PT
    ISETP.GE.AND P0, PT, R6, RZ, PT
    @P0 BRA `(.L_wait)
    MEMBAR.ALL.GPU
    CCTL.IVALL
    .L_done:
    BAR.SYNC 0x0
    MOV R4, RZ
    RET.ABS.NODEC R20 0x0";

const WORDS: [(&str, DriverWord); 5] = [
    ("WORKSPACE_LOW", DriverWord::GridWorkspace(Half::Low)),
    ("WORKSPACE_HIGH", DriverWord::GridWorkspace(Half::High)),
    ("GRID_X", DriverWord::GridDim(Axis::X)),
    ("GRID_Y", DriverWord::GridDim(Axis::Y)),
    ("GRID_Z", DriverWord::GridDim(Axis::Z)),
];

/// What stands in for the function of this name, if anything does.
pub fn replacement(name: &str, arch: Arch) -> Option<Text> {
    let mut code = match name {
        "cudaCGGetIntrinsicHandle" => HANDLE,
        "cudaCGSynchronize" | "cudaCGSynchronizeGrid" => SYNCHRONIZE,
        _ => return None,
    }
    .to_owned();
    for (placeholder, word) in WORDS {
        let (offset, _) = arch.driver_words().iter().find(|(_, known)| *known == word)?;
        code = code.replace(placeholder, &format!("{offset:#x}"));
    }
    let mut text = Text::default();
    for line in code.trim().lines().map(str::trim) {
        match line.strip_suffix(':') {
            Some(label) => text.labels.push((label.into(), text.end())),
            None => text.statements.push(Statement { text: line.into(), line: None, immediate: None }),
        }
    }
    Some(text)
}
