//! Inline assembly, for what LLVM must not see into.

use super::function::{Operand, Writer};
use crate::ir::Rounding;

impl Writer<'_> {
    /// The same value, of which LLVM knows nothing. It costs no instruction.
    pub(super) fn opaque(&self, value: &Operand) -> Operand {
        if self.is_amd() { self.assembly("", "=v,0", std::slice::from_ref(value)) } else { value.clone() }
    }

    /// Reads the words, and costs no instruction.
    pub(super) fn demand(&self, words: &[Operand]) -> Operand {
        let constraints = vec!["v"; words.len()].join(",");
        let words = Vec::from_iter(words.iter().map(Operand::to_string)).join(", ");
        self.emit("void", format_args!("call void asm sideeffect \"\", \"{constraints}\"({words}) nounwind"))
    }

    /// Assembly that only computes, so that LLVM may move it, share it and drop it, and knows what it leaves alone.
    fn assembly(&self, code: &str, constraints: &str, args: &[Operand]) -> Operand {
        let (ty, args) = (&args[0].ty, args.iter().map(Operand::to_string).collect::<Vec<_>>().join(", "));
        self.emit(
            ty,
            format_args!(
                "call {ty} asm \"{code}\", \"{constraints}\"({args}) memory(none) nounwind willreturn"
            ),
        )
    }

    /// Arithmetic with a directed rounding. LLVM moves arithmetic across changes of the rounding mode, so those are in
    /// the same piece of assembly. `suffix` is `f32` or `f64`.
    pub(super) fn directed(&self, op: &str, suffix: &str, rounding: Rounding, args: &[Operand]) -> Operand {
        let operands = (0..=args.len()).map(|index| format!("${index}")).collect::<Vec<_>>().join(", ");
        let is_double = suffix == "f64";
        let (code, register) = if self.is_amd() {
            // LLVM does not look inside assembly for operands that a transcendental has yet to deliver.
            let wait = if self.options.target.family.waits_for_transcendentals {
                "s_waitcnt_depctr 0xfff\\0A"
            } else {
                ""
            };
            let mode = amdgpu_round_mode(rounding, is_double);
            (format!("{wait}s_round_mode {mode}\\0Av_{op}_{suffix} {operands}\\0As_round_mode 0"), "v")
        } else {
            let flush = if self.function.traits.flushes_denormals && !is_double { ".ftz" } else { "" };
            (
                format!("{op}.{}{flush}.{suffix} {operands};", ptx_rounding(rounding)),
                if is_double { "d" } else { "f" },
            )
        };
        let constraints = format!("={register}{}", format!(",{register}").repeat(args.len()));
        self.assembly(&code, &constraints, args)
    }
}

/// The operand of `s_round_mode`: two bits for singles, then two for doubles.
fn amdgpu_round_mode(rounding: Rounding, is_double: bool) -> u32 {
    let field = match rounding {
        Rounding::Nearest => 0,
        Rounding::Up => 1,
        Rounding::Down => 2,
        Rounding::Zero => 3,
    };
    if is_double { field << 2 } else { field }
}

fn ptx_rounding(rounding: Rounding) -> &'static str {
    match rounding {
        Rounding::Nearest => "rn",
        Rounding::Down => "rm",
        Rounding::Up => "rp",
        Rounding::Zero => "rz",
    }
}
