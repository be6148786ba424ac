//! The matrix instructions, and the other ones for narrow floats.

use redden_target::MatrixUnit;

use super::function::{Operand, Writer, literal};
use crate::ir::Wmma;

fn tiny_name(is_e5m2: bool) -> &'static str {
    if is_e5m2 { "bf8" } else { "fp8" }
}

impl Writer<'_> {
    /// `args` are the two factors and the addend.
    pub(super) fn wmma(&self, kind: Wmma, args: &[Operand]) -> Operand {
        let is_rdna4 = self.options.target.family.matrix_unit == Some(MatrixUnit::Rdna4);
        // Each factor has so many elements of a type, which the intrinsic's name spells in another way.
        let factors = |count: u32, ty: &str| {
            [0, 1].map(|index| self.cast("bitcast", &args[index], &format!("<{count} x {ty}>")))
        };
        let call = |name: String, ty: &str, args: &[Operand]| {
            self.cast("bitcast", &self.call(ty, &format!("@llvm.amdgcn.wmma.{name}"), args), "<8 x i32>")
        };
        let floats = |name: &str, count: u32, [ty, suffix]: [&str; 2]| {
            let ([a, b], c) = (factors(count, ty), self.cast("bitcast", &args[2], "<8 x float>"));
            call(format!("f32.16x16x16.{name}.v8f32.v{count}{suffix}"), "<8 x float>", &[a, b, c])
        };
        let integers = |name: &str, count: u32, signed: [bool; 2]| {
            let ([a, b], [a_signed, b_signed]) =
                (factors(count, "i32"), signed.map(|signed| literal("i1", signed)));
            let args = [a_signed, a, b_signed, b, args[2].clone(), literal("i1", false)];
            call(format!("i32.{name}.v8i32.v{count}i32"), "<8 x i32>", &args)
        };
        let halves = if is_rdna4 { 8 } else { 16 };
        match kind {
            Wmma::F16 => floats("f16", halves, ["half", "f16"]),
            Wmma::Bf16 => floats("bf16", halves, ["i16", "i16"]),
            Wmma::Tiny { a_is_e5m2, b_is_e5m2 } => {
                floats(&[a_is_e5m2, b_is_e5m2].map(tiny_name).join("."), 2, ["i32", "i32"])
            }
            Wmma::Bytes { a_signed, b_signed } => integers("16x16x16.iu8", halves / 4, [a_signed, b_signed]),
            Wmma::Nibbles { a_signed, b_signed } => {
                integers(if is_rdna4 { "16x16x32.iu4" } else { "16x16x16.iu4" }, 2, [a_signed, b_signed])
            }
        }
    }

    pub(super) fn dot_halves(&self, args: &[Operand]) -> Operand {
        let [a, b] = [0, 1].map(|index| self.cast("bitcast", &args[index], "<2 x half>"));
        let args = [a, b, self.cast("bitcast", &args[2], "float"), literal("i1", false)];
        self.cast("bitcast", &self.call("float", "@llvm.amdgcn.fdot2", &args), "i32")
    }

    pub(super) fn tiny(&self, is_e5m2: bool, x: &Operand) -> Operand {
        let args = [
            self.cast("bitcast", x, "float"),
            literal("float", "0.0"),
            literal("i32", 0),
            literal("i1", false),
        ];
        self.call("i32", &format!("@llvm.amdgcn.cvt.pk.{}.f32", tiny_name(is_e5m2)), &args)
    }
}
