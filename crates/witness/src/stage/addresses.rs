//! Makes a form's addresses lead to memory of the thread's own.

use rand::Rng;
use redden_sass::op::{AtomicOp, MatrixOp, MemoryOp, Space};
use redden_sass::syntax::{Kind, Syntax};
use redden_sass::{Address, Op, Reg};

use super::{RECORD, Record, SHARED_SLOTS, Scene, name, signed};

/// Whether one of its addresses has too few bits to reach any allocation, so that it can only fault.
pub fn is_astray(op: &Op) -> bool {
    let (address, space) = match *op {
        Op::Memory(MemoryOp::Load { address, space, .. } | MemoryOp::Store { address, space, .. })
        | Op::Atomic(
            AtomicOp::Update { address, space, .. }
            | AtomicOp::CompareSwap { address, space, .. }
            | AtomicOp::CompareStore { address, space, .. },
        ) => (address, space),
        Op::Memory(MemoryOp::InSpace { address, .. } | MemoryOp::AsyncCopy { global: address, .. }) => {
            (address, Space::Generic)
        }
        _ => return false,
    };
    let has_base = address.base != Reg::Zero && (address.wide_base || space == Space::Local);
    space != Space::Shared && !has_base && address.uniform == Reg::Zero
}

impl Scene {
    pub(super) fn aim_addresses(&mut self, syntax: &Syntax) -> Option<()> {
        let any = [Space::Global, Space::Shared, Space::Local][self.random.random_range(0..3)];
        let (address, space, generic, writes) = match self.op {
            Op::Memory(MemoryOp::Load { address, space, .. }) => (address, space, any, false),
            Op::Memory(MemoryOp::InSpace { address, .. }) => (address, Space::Generic, any, false),
            Op::Memory(MemoryOp::Store { address, space, .. }) => (address, space, any, true),
            Op::Memory(MemoryOp::AsyncCopy { shared, global, .. }) => {
                self.aim(global, Space::Global, Space::Global)?;
                self.after.extend(["LDGDEPBAR".into(), "DEPBAR.LE SB0, 0x0".into()]);
                (shared, Space::Shared, any, true)
            }
            Op::Atomic(
                AtomicOp::Update { address, space, .. } | AtomicOp::CompareSwap { address, space, .. },
            ) => (address, space, Space::Global, true),
            // It may fail for no reason if lanes compete for a bank.
            Op::Atomic(AtomicOp::CompareStore { address, space, .. }) => {
                self.is_alone = true;
                (address, space, Space::Shared, true)
            }
            Op::Matrix(MatrixOp::Load { address, .. }) => (address, Space::Shared, any, false),
            Op::Matrix(MatrixOp::Store { address, src, .. }) => {
                // Without a base, all rows go to one place, so they are made alike.
                let words = (0..4)
                    .map(|word| src.plus(word))
                    .filter(|&reg| reg != Reg::Zero && address.base == Reg::Zero);
                self.before.extend(words.map(|reg| format!("PRMT {}, R80, 0x1010, RZ", name(reg))));
                (address, Space::Shared, any, false)
            }
            // The binder keeps no address of a hint.
            Op::Memory(MemoryOp::Hint) => {
                let Some(Kind::Memory(at)) = syntax.operands.first().map(|operand| &operand.kind) else {
                    return Some(());
                };
                let (base, uniform, offset) = (at.base, at.uniform, at.offset.constant as i32);
                (Address { base, wide_base: false, scale: 1, uniform, offset }, Space::Shared, any, false)
            }
            _ => return Some(()),
        };
        self.is_alone |= writes && address.base == Reg::Zero;
        if let Some((descriptor, _)) =
            self.form.text.split_once("desc[").and_then(|(_, rest)| rest.split_once(']'))
        {
            self.before
                .push(format!("ULDC.64 {}, c[0x0][0x208]", Some(descriptor).filter(|&reg| reg != "URZ")?));
        }
        self.aim(address, space, if space == Space::Generic { generic } else { space })
    }

    /// Makes an address in `space` lead to the thread's slot in `target`, or without a base register, to lane 0's.
    fn aim(&mut self, address: Address, space: Space, target: Space) -> Option<()> {
        let (slot, stride) = match target {
            Space::Shared => {
                self.before
                    .extend(["STS.128 [R6], R64", "MOV R88, R6", "S2R R89, SR_SWINHI"].map(String::from));
                (Some("LDS.128 R104, [R6]"), 0x20)
            }
            Space::Local => {
                let window =
                    if space == Space::Generic { "LDC.64 R88, c[0x0][0x20]" } else { "CS2R R88, SRZ" };
                self.before.extend(["STL.128 [R1], R64", window].map(String::from));
                self.add_to_pointer("R1", "RZ");
                (Some("LDL.128 R104, [R1]"), 0)
            }
            _ => {
                self.before.extend([
                    format!("IADD3 R88, P5, R4, {RECORD}30, RZ"),
                    "IADD3.X R89, R5, RZ, RZ, P5, !PT".into(),
                ]);
                (None, size_of::<Record>())
            }
        };
        self.after.extend(
            slot.into_iter()
                .flat_map(|read| [read.into(), format!("STG.E.128 desc[UR4][R4.64+{RECORD}20], R104")]),
        );
        self.add_to_pointer(
            &signed(-i64::from(address.offset)),
            if address.offset > 0 { "-0x1" } else { "RZ" },
        );

        let is_wide = matches!(space, Space::Global | Space::Generic);
        let (base, uniform) = (address.base, address.uniform);
        let mut given = [88, 89];
        if uniform != Reg::Zero {
            // The base is the part that differs between lanes, and has its top bit set to show how it is extended.
            let (least, high) = match (base, is_wide) {
                (Reg::Zero, _) => (0, 0),
                (_, false) => (0x100, 0),
                (_, true) => (i32::MIN, u8::from(address.wide_base)),
            };
            self.before.extend([format!("MOV R90, {stride:#x}"), format!("MOV R91, {high:#x}")]);
            self.before.extend([
                "IMAD R90, R0, R90, RZ".into(),
                format!("IADD3 R90, R90, {}, RZ", signed(least.into())),
            ]);
            self.before.extend(
                ["IADD3 R88, P5, R88, -R90, RZ", "IADD3.X R89, R89, ~R91, RZ, P5, !PT"].map(String::from),
            );
            self.before
                .extend((0..2).map(|word| format!("R2UR {}, R{}", name(uniform.plus(word)), 88 + word)));
            given = [90, 91];
        } else if base == Reg::Zero {
            return (space == Space::Shared && address.offset == SHARED_SLOTS as i32).then_some(());
        } else if is_wide && !address.wide_base {
            return None;
        }
        if address.scale > 1 {
            self.before.push(format!("SHF.R.U32.HI R{0}, RZ, {1:#x}, R{0}", given[0], address.scale.ilog2()));
        }
        self.before.extend(
            (0..2)
                .filter(|_| base != Reg::Zero)
                .map(|word| format!("MOV {}, R{}", name(base.plus(word)), given[usize::from(word)])),
        );
        Some(())
    }

    fn add_to_pointer(&mut self, low: &str, high: &str) {
        self.before.extend([
            format!("IADD3 R88, P5, R88, {low}, RZ"),
            format!("IADD3.X R89, R89, {high}, RZ, P5, !PT"),
        ]);
    }
}
