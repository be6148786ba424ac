//! RDNA3's matrix instructions.

use super::function::{Operand, Writer, literal};
use crate::ir::Wmma;

impl Writer<'_> {
    /// `args` are the two factors and the addend.
    pub(super) fn wmma(&self, kind: Wmma, args: &[Operand]) -> Operand {
        let call = |name: &str, ty: &str, args: &[Operand]| {
            self.cast("bitcast", &self.call(ty, &format!("@llvm.amdgcn.wmma.{name}"), args), "<8 x i32>")
        };
        let factors = |ty: &str| [0, 1].map(|index| self.cast("bitcast", &args[index], ty));
        let floats = |name: &str, ty: &str| {
            let [a, b] = factors(ty);
            call(name, "<8 x float>", &[a, b, self.cast("bitcast", &args[2], "<8 x float>")])
        };
        let integers = |name: &str, ty: &str, signed: [bool; 2]| {
            let ([a, b], [a_signed, b_signed]) = (factors(ty), signed.map(|signed| literal("i1", signed)));
            call(name, "<8 x i32>", &[a_signed, a, b_signed, b, args[2].clone(), literal("i1", false)])
        };
        match kind {
            Wmma::F16 => floats("f32.16x16x16.f16.v8f32.v16f16", "<16 x half>"),
            Wmma::Bf16 => floats("f32.16x16x16.bf16.v8f32.v16i16", "<16 x i16>"),
            Wmma::Bytes { a_signed, b_signed } => {
                integers("i32.16x16x16.iu8.v8i32.v4i32", "<4 x i32>", [a_signed, b_signed])
            }
            Wmma::Nibbles { a_signed, b_signed } => {
                integers("i32.16x16x16.iu4.v8i32.v2i32", "<2 x i32>", [a_signed, b_signed])
            }
        }
    }
}
