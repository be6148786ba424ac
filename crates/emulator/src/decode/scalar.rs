//! The scalar encodings: SOP1, SOP2, SOPC, SOPK and SOPP.

use super::{DOUBLE_WORD, Decoded, Decoder, LITERAL, WORD, illegal, unsupported};
use crate::isa::compare::comparison;
use crate::isa::operation::{Operation, Width, find};
use crate::isa::scalar::{SOP1, SOP1_EXEC, SOP2, SOPC, SOPK};
use crate::isa::{Control, HardwareRegister, Op, Origin, Scalar, ScalarWrite, System, Wait, sgpr};

const S_FMAAK_F32: u32 = 69;
const S_FMAMK_F32: u32 = 70;
const S_AND_NOT0_WREXEC: u32 = 52;
const MSG_INTERRUPT: u32 = 1;
const MSG_DEALLOC_VGPRS: u32 = 3;
const MSG_RTN_GET_REALTIME: u32 = 0x83;

/// For operations that have fewer sources than their encoding.
const UNUSED: u32 = sgpr::NULL as u32;

impl Decoder<'_> {
    /// Binds an operation to the codes of its operands.
    fn scalar(&mut self, operation: &'static Operation, codes: [u32; 3]) -> Decoded<Scalar> {
        self.mnemonic = operation.mnemonic;
        let mut sources = [Origin::Constant(0); 3];
        for (index, ty) in operation.sources().enumerate() {
            sources[index] = self.origin(codes[index], ty)?;
        }
        let float = operation.is_float();
        if float && !self.scalar_float {
            return illegal("this processor has no scalar floating-point unit");
        }
        let (target, writes) = match operation.result.map(|ty| ty.width) {
            None => (sgpr::DISCARD, ScalarWrite::Word),
            Some(Width::Double) => (self.destination(2)?, ScalarWrite::Pair),
            Some(Width::Half | Width::Word) => (self.destination(1)?, ScalarWrite::Word),
        };
        Ok(Scalar { operation, sources, target, writes, variant: 0, float })
    }

    fn destination(&self, words: u32) -> Decoded<u8> {
        self.scalar_target(self.bits(22, 16), words)
    }

    fn branch_target(&self) -> u64 {
        (self.address + 4).wrapping_add_signed(4 * i64::from(self.bits(15, 0) as i16))
    }

    pub(super) fn sop2(&mut self) -> Decoded {
        let opcode = self.bits(29, 23);
        let Some(operation) = find(SOP2, opcode) else { return self.unknown("SOP2", opcode) };
        let third = if matches!(opcode, S_FMAAK_F32 | S_FMAMK_F32) { LITERAL } else { self.bits(22, 16) };
        self.scalar(operation, [self.bits(7, 0), self.bits(15, 8), third]).map(Op::Scalar)
    }

    pub(super) fn sopc(&mut self) -> Decoded {
        let (opcode, codes) = (self.bits(22, 16), [self.bits(7, 0), self.bits(15, 8), UNUSED]);
        let float = match opcode {
            65..=78 => comparison(opcode - 64 + 0x10),
            81..=94 => comparison(opcode - 80),
            _ => None,
        };
        if let Some(float) = float {
            let scalar = self.scalar(float.operation, codes);
            self.mnemonic = &float.mnemonics[2];
            return Ok(Op::Scalar(Scalar { variant: float.variant, ..scalar? }));
        }
        let Some(operation) = find(SOPC, opcode) else { return self.unknown("SOPC", opcode) };
        self.scalar(operation, codes).map(Op::Scalar)
    }

    pub(super) fn sop1(&mut self) -> Decoded {
        let (opcode, source) = (self.bits(15, 8), self.bits(7, 0));
        if let Some(operation) = find(SOP1, opcode) {
            return self.scalar(operation, [source, self.bits(22, 16), UNUSED]).map(Op::Scalar);
        }
        if let Some(operation) = find(SOP1_EXEC, opcode) {
            let writes = match (opcode < S_AND_NOT0_WREXEC, opcode % 2 == 1) {
                (true, false) => ScalarWrite::SaveExec,
                (false, false) => ScalarWrite::AlsoExec,
                (true, true) => ScalarWrite::SaveExecPair,
                (false, true) => ScalarWrite::AlsoExecPair,
            };
            return Ok(Op::Scalar(Scalar {
                writes,
                ..self.scalar(operation, [source, sgpr::EXEC.into(), UNUSED])?
            }));
        }
        let relative = |words: u8, indexed_target| {
            move |d: &mut Self| {
                let source = d.origin(source, if words == 2 { DOUBLE_WORD } else { WORD })?;
                Ok(Op::System(System::Relative {
                    target: d.destination(words.into())?,
                    source,
                    words,
                    indexed_target,
                }))
            }
        };
        let jump = |d: &mut Self, link| {
            Ok(Op::Control(Control::Jump { address: d.origin(source, DOUBLE_WORD)?, link }))
        };
        let message = |wide| {
            move |d: &mut Self| match source {
                MSG_RTN_GET_REALTIME => {
                    Ok(Op::System(System::RealTime { target: d.destination(1 + u32::from(wide))?, wide }))
                }
                other => unsupported(format!("message {other:#x}")),
            }
        };
        match opcode {
            64 => self.named("s_movrels_b32", relative(1, false)),
            65 => self.named("s_movrels_b64", relative(2, false)),
            66 => self.named("s_movreld_b32", relative(1, true)),
            67 => self.named("s_movreld_b64", relative(2, true)),
            71 => self.named("s_getpc_b64", |d| Ok(Op::System(System::GetPc { target: d.destination(2)? }))),
            72 => self.named("s_setpc_b64", |d| jump(d, sgpr::DISCARD)),
            73 => self.named("s_swappc_b64", |d| jump(d, d.destination(2)?)),
            76 => self.named("s_sendmsg_rtn_b32", message(false)),
            77 => self.named("s_sendmsg_rtn_b64", message(true)),
            _ => self.unknown("SOP1", opcode),
        }
    }

    pub(super) fn sopk(&mut self) -> Decoded {
        let (opcode, register, immediate) = (self.bits(27, 23), self.bits(22, 16), self.bits(15, 0));
        if let Some(operation) = find(SOPK, opcode) {
            let mut scalar =
                self.scalar(operation, [if opcode == 0 { UNUSED } else { register }, UNUSED, UNUSED])?;
            scalar.sources[1] = Origin::Constant(immediate.into());
            return Ok(Op::Scalar(scalar));
        }
        let (shift, mask) = (self.bits(10, 6), u32::MAX >> (31 - self.bits(15, 11)));
        let hardware = match self.bits(5, 0) {
            1 => Ok(HardwareRegister::Mode),
            15 => Ok(HardwareRegister::Apertures),
            23 => Ok(HardwareRegister::WaveId),
            29 => Ok(HardwareRegister::Cycles),
            other => unsupported(format!("hardware register {other}")),
        };
        let set = |d: &mut Self, code| match (d.origin(code, WORD)?, d.bits(5, 0)) {
            (value, 1) => Ok(Op::System(System::SetMode { value, shift, mask })),
            (_, other) => unsupported(format!("writing hardware register {other}")),
        };
        let count = Some(immediate as u8 & 0x3f);
        let wait = |wait| {
            move |_: &mut Self| match register {
                UNUSED => Ok(Op::Wait(wait)),
                _ => unsupported("a wait count in a register"),
            }
        };
        match opcode {
            1 => self.named("s_version", |_| Ok(Op::Nop)),
            17 => self.named("s_getreg_b32", |d| {
                Ok(Op::System(System::Get { target: d.destination(1)?, register: hardware?, shift, mask }))
            }),
            18 => self.named("s_setreg_b32", |d| set(d, register)),
            19 => self.named("s_setreg_imm32_b32", |d| set(d, LITERAL)),
            20 => self.named("s_call_b64", |d| {
                Ok(Op::Control(Control::Call { target: d.branch_target(), link: d.destination(2)? }))
            }),
            24 => self.named("s_waitcnt_vscnt", wait(Wait { stores: count, ..Wait::default() })),
            25 => self.named("s_waitcnt_vmcnt", wait(Wait { loads: count, ..Wait::default() })),
            26 => self.named("s_waitcnt_expcnt", wait(Wait::default())),
            27 => self.named("s_waitcnt_lgkmcnt", wait(Wait { lgkm: count, ..Wait::default() })),
            _ => self.unknown("SOPK", opcode),
        }
    }

    pub(super) fn sopp(&mut self) -> Decoded {
        let (opcode, immediate, target) = (self.bits(22, 16), self.bits(15, 0), self.branch_target());
        let branch = |register, if_zero| Op::Control(Control::Branch { target, register, if_zero });
        let set_mode = |shift| {
            Op::System(System::SetMode { value: Origin::Constant(immediate.into()), shift, mask: 15 })
        };
        let (loads, lgkm) = (Some(self.bits(15, 10) as u8), Some(self.bits(9, 4) as u8));
        let op;
        (self.mnemonic, op) = match opcode {
            0 => ("s_nop", Op::Nop),
            3 => ("s_sleep", Op::Control(Control::Sleep(immediate as u8 & 0x7f))),
            4 => ("s_set_inst_prefetch_distance", Op::Nop),
            5 => ("s_clause", Op::Nop),
            7 => ("s_delay_alu", Op::Nop),
            8 => {
                ("s_waitcnt_depctr", Op::Wait(Wait { vector_alu: self.bits(15, 12) == 0, ..Wait::default() }))
            }
            9 => ("s_waitcnt", Op::Wait(Wait { loads, lgkm, ..Wait::default() })),
            10 => (
                "s_wait_idle",
                Op::Wait(Wait { loads: Some(0), stores: Some(0), lgkm: Some(0), vector_alu: true }),
            ),
            16 => ("s_trap", Op::Control(Control::Trap(immediate as u16 & 0xff))),
            17 => ("s_round_mode", set_mode(0)),
            18 => ("s_denorm_mode", set_mode(4)),
            31 => return self.named("s_code_end", |_| illegal("execution leaves the code")),
            32 => ("s_branch", branch(sgpr::NULL, true)),
            33 => ("s_cbranch_scc0", branch(sgpr::SCC, true)),
            34 => ("s_cbranch_scc1", branch(sgpr::SCC, false)),
            35 => ("s_cbranch_vccz", branch(sgpr::VCC, true)),
            36 => ("s_cbranch_vccnz", branch(sgpr::VCC, false)),
            37 => ("s_cbranch_execz", branch(sgpr::EXEC, true)),
            38 => ("s_cbranch_execnz", branch(sgpr::EXEC, false)),
            48 => ("s_endpgm", Op::Control(Control::End)),
            52 => ("s_wakeup", Op::Nop),
            53 => ("s_setprio", Op::Nop),
            54 if immediate == MSG_INTERRUPT => ("s_sendmsg", Op::Control(Control::Interrupt)),
            54 if immediate == MSG_DEALLOC_VGPRS => ("s_sendmsg", Op::System(System::ReleaseVgprs)),
            54 => return self.named("s_sendmsg", |_| unsupported(format!("message {immediate:#x}"))),
            56 => ("s_incperflevel", Op::Nop),
            57 => ("s_decperflevel", Op::Nop),
            60 => ("s_icache_inv", Op::Nop),
            61 => ("s_barrier", Op::Control(Control::Barrier)),
            _ => return self.unknown("SOPP", opcode),
        };
        Ok(op)
    }
}
