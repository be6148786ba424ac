//! Scenes for branches and special registers, whose outcome is not simply a register's value.

use redden_sass::encode::TARGET;
use redden_sass::op::{BranchWhen, CodePointer, ControlOp, IntegerOp};
use redden_sass::{Half, Op, Reg, SpecialReg};

use super::{RECORD, Scene, name};

impl Scene {
    /// A lane that does not branch leaves a mark in its record.
    pub(super) fn show_path(&mut self) -> Option<()> {
        match self.op {
            Op::Control(ControlOp::Branch { .. }) => {}
            Op::Control(ControlOp::Return { to: CodePointer::Absolute(reg @ Reg::R(_)), .. }) => {
                self.before.push(format!("LEPC {}, `({TARGET})", name(reg)));
            }
            Op::Control(ControlOp::Return { .. }) => return None,
            _ => return Some(()),
        }
        self.after.extend([
            format!("STG.E desc[UR4][R4.64+{RECORD}20], R64"),
            format!("{TARGET}:"),
            "WARPSYNC.ALL".into(),
        ]);
        if let Op::Control(ControlOp::Return { to: CodePointer::Absolute(reg), .. }) = self.op {
            self.after.push(format!("CS2R {}, SRZ", name(reg)));
        }
        Some(())
    }

    /// Whether it may leave the kernel, as far as the translator can tell, so that no other scene can share that.
    pub fn is_last(&self) -> bool {
        matches!(self.op, Op::Control(ControlOp::Exit { .. } | ControlOp::Return { .. }))
    }

    /// Compiled code does the same on both sides of a test for divergence, so a translation need not make the test.
    pub fn tests_divergence(&self) -> bool {
        matches!(
            self.op,
            Op::Control(ControlOp::Branch { when: BranchWhen::Diverged(_) | BranchWhen::Converged(_), .. })
        )
    }

    /// The value differs from run to run, so the result becomes whether another way of reading it agrees.
    pub(super) fn compare_special(&mut self) -> Option<()> {
        let Op::Integer(IntegerOp::ReadSpecial { dst, register, .. }) = self.op else { return Some(()) };
        let (later, other, slack) = match register {
            SpecialReg::Clock(half) | SpecialReg::GlobalTimer(half) => {
                let clock = if let SpecialReg::Clock(_) = register { "CLOCK" } else { "GLOBALTIMER" };
                let (other, slack) = if half == Half::Low { ("R88", 1 << 30) } else { ("R89", 1) };
                (format!("CS2R R88, SR_{clock}LO"), other, slack)
            }
            _ => (format!("S2R R88, {}", self.form.text.rsplit(' ').next()?), "R88", 0),
        };
        self.after.extend([
            later,
            format!("MOV R90, {}", name(dst)),
            format!("IADD3 R90, {other}, -R90, RZ"),
            format!("ISETP.LE.U32.AND P0, PT, R90, {slack:#x}, PT"),
        ]);
        let clear = if let Reg::U(_) = dst { ["UMOV", "URZ"] } else { ["MOV", "RZ"] };
        self.after.extend((0..2).map(|word| format!("{} {}, {}", clear[0], name(dst.plus(word)), clear[1])));
        Some(())
    }
}
