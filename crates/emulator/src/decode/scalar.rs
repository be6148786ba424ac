//! The scalar encodings: SOP1, SOP2, SOPC, SOPK and SOPP.

use redden_target::Isa;

use super::{DOUBLE_WORD, Decoded, Decoder, Encoding, LITERAL, WORD, illegal, unsupported};
use crate::isa::compare::comparison;
use crate::isa::operation::{Operation, Width, find};
use crate::isa::scalar::{SOP1, SOP1_EXEC, SOP2, SOPC, SOPK};
use crate::isa::{AluWait, Control, HardwareRegister, Op, Origin, Scalar, ScalarWrite, System, Wait, sgpr};

const S_FMAAK_F32: u32 = 69;
const S_FMAMK_F32: u32 = 70;
const S_AND_NOT0_WREXEC: u32 = 52;
const MSG_INTERRUPT: u32 = 1;
const MSG_DEALLOC_VGPRS: u32 = 3;
const MSG_RTN_GET_REALTIME: u32 = 0x83;

/// A zero, for operations that have fewer sources than their encoding.
const UNUSED: u32 = 128;
/// The constant -1, which names the work-group's own barrier.
const GROUP_BARRIER: u32 = 193;
/// The bits of MODE that RDNA4 lacks, and behaves as if they were set.
const CLAMP_AND_IEEE: u32 = 0x300;

impl Decoder<'_> {
    /// Binds an operation to the codes of its operands.
    fn scalar(&mut self, operation: &'static Operation, codes: [u32; 3]) -> Decoded<Scalar> {
        self.mnemonic = operation.mnemonic;
        let mut sources = [Origin::Constant(0); 3];
        for (index, ty) in operation.sources().enumerate() {
            sources[index] = self.origin(codes[index], ty)?;
        }
        let float = operation.is_float();
        if float && !self.family.has_scalar_floats {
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
        let opcode = self.opcode(Encoding::Sop2, self.bits(29, 23))?;
        let Some(operation) = find(SOP2, opcode) else { return self.unknown(Encoding::Sop2) };
        let third = if matches!(opcode, S_FMAAK_F32 | S_FMAMK_F32) { LITERAL } else { self.bits(22, 16) };
        self.scalar(operation, [self.bits(7, 0), self.bits(15, 8), third]).map(Op::Scalar)
    }

    pub(super) fn sopc(&mut self) -> Decoded {
        let (opcode, codes) =
            (self.opcode(Encoding::Sopc, self.bits(22, 16))?, [self.bits(7, 0), self.bits(15, 8), UNUSED]);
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
        let Some(operation) = find(SOPC, opcode) else { return self.unknown(Encoding::Sopc) };
        self.scalar(operation, codes).map(Op::Scalar)
    }

    pub(super) fn sop1(&mut self) -> Decoded {
        let (opcode, source) = (self.opcode(Encoding::Sop1, self.bits(15, 8))?, self.bits(7, 0));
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
            0x204e => self.named("s_barrier_signal", |_| match source {
                GROUP_BARRIER => Ok(Op::Control(Control::Barrier { signals: true, waits: false })),
                _ => unsupported("barriers other than the work-group's"),
            }),
            0x2058 => {
                self.named("s_sleep_var", |d| d.origin(source, WORD).map(|_| Op::Control(Control::Sleep(1))))
            }
            _ => self.unknown(Encoding::Sop1),
        }
    }

    pub(super) fn sopk(&mut self) -> Decoded {
        let (opcode, register, immediate) =
            (self.opcode(Encoding::Sopk, self.bits(27, 23))?, self.bits(22, 16), self.bits(15, 0));
        if let Some(operation) = find(SOPK, opcode) {
            let mut scalar =
                self.scalar(operation, [if opcode == 0 { UNUSED } else { register }, UNUSED, UNUSED])?;
            scalar.sources[1] = Origin::Constant(immediate.into());
            return Ok(Op::Scalar(scalar));
        }
        let (shift, mut mask) = (self.bits(10, 6), u32::MAX >> (31 - self.bits(15, 11)));
        let is_new = self.isa == Isa::Gfx12;
        let hardware = match self.bits(5, 0) {
            1 => {
                mask &= !(if is_new { CLAMP_AND_IEEE >> shift } else { 0 });
                Ok(HardwareRegister::Mode)
            }
            15 if !is_new => Ok(HardwareRegister::Apertures),
            23 => Ok(HardwareRegister::WaveId),
            29 => Ok(HardwareRegister::Cycles { shift: 0, mask: if is_new { u32::MAX } else { 0xf_ffff } }),
            30 if is_new => Ok(HardwareRegister::Cycles { shift: 32, mask: u32::MAX }),
            other => unsupported(format!("hardware register {other}")),
        };
        let set = |d: &mut Self, code| match (d.origin(code, WORD)?, d.bits(5, 0)) {
            (value, 1) => Ok(Op::System(System::SetMode { value, shift, mask })),
            // Where a wave's scratch lies for flat accesses, which the emulator knows anyway.
            (_, 20 | 21) if d.isa == Isa::Gfx10 => Ok(Op::Nop),
            (_, other) => unsupported(format!("writing hardware register {other}")),
        };
        let count = Some(immediate as u8 & 0x3f);
        let wait = |wait| {
            move |d: &mut Self| match d.is_null(register) {
                true => Ok(Op::Wait(wait)),
                false => unsupported("a wait count in a register"),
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
            27 => {
                self.named("s_waitcnt_lgkmcnt", wait(Wait { lds: count, scalar: count, ..Wait::default() }))
            }
            _ => self.unknown(Encoding::Sopk),
        }
    }

    pub(super) fn sopp(&mut self) -> Decoded {
        let (opcode, immediate, target) =
            (self.opcode(Encoding::Sopp, self.bits(22, 16))?, self.bits(15, 0), self.branch_target());
        let branch = |register, if_zero| Op::Control(Control::Branch { target, register, if_zero });
        let set_mode = |shift| {
            Op::System(System::SetMode { value: Origin::Constant(immediate.into()), shift, mask: 15 })
        };
        let (loads, lds) = match self.isa {
            Isa::Gfx10 => (self.bits(15, 14) << 4 | self.bits(3, 0), self.bits(13, 8)),
            _ => (self.bits(15, 10), self.bits(9, 4)),
        };
        let (loads, lds) = (Some(loads as u8), Some(lds as u8));
        let [low, high] = [0, 8].map(|shift| Some(self.byte(shift) & 0x3f));
        let none = Wait::default();
        let op;
        (self.mnemonic, op) = match opcode {
            0 => ("s_nop", Op::Nop),
            3 => ("s_sleep", Op::Control(Control::Sleep(immediate as u8 & 0x7f))),
            4 => ("s_set_inst_prefetch_distance", Op::Nop),
            5 => ("s_clause", Op::Nop),
            7 => ("s_delay_alu", Op::Nop),
            8 => {
                let alu = AluWait {
                    vector_results: self.bits(15, 12) == 0,
                    vector_scalars: self.bits(11, 9) == 0,
                    vector_vcc: !self.bit(1),
                    scalar_results: !self.bit(0),
                };
                ("s_waitcnt_depctr", Op::Wait(Wait { alu, ..none }))
            }
            9 if self.isa == Isa::Gfx12 => ("s_waitcnt", Op::Wait(Wait::IDLE)),
            9 => ("s_waitcnt", Op::Wait(Wait { loads, lds, scalar: lds, ..none })),
            10 => ("s_wait_idle", Op::Wait(Wait::IDLE)),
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
            61 => ("s_barrier", Op::Control(Control::Barrier { signals: true, waits: true })),
            0x2014 if immediate == 0xffff => {
                ("s_barrier_wait", Op::Control(Control::Barrier { signals: false, waits: true }))
            }
            0x2040 => ("s_wait_loadcnt", Op::Wait(Wait { loads: low, ..none })),
            0x2041 => ("s_wait_storecnt", Op::Wait(Wait { stores: low, ..none })),
            0x2042 => ("s_wait_samplecnt", Op::Wait(Wait { samples: low, ..none })),
            0x2043 => ("s_wait_bvhcnt", Op::Wait(none)),
            0x2044 => ("s_wait_expcnt", Op::Wait(none)),
            0x2046 => ("s_wait_dscnt", Op::Wait(Wait { lds: low, ..none })),
            0x2047 => ("s_wait_kmcnt", Op::Wait(Wait { scalar: low, ..none })),
            0x2048 => ("s_wait_loadcnt_dscnt", Op::Wait(Wait { loads: high, lds: low, ..none })),
            0x2049 => ("s_wait_storecnt_dscnt", Op::Wait(Wait { stores: high, lds: low, ..none })),
            _ => return self.unknown(Encoding::Sopp),
        };
        Ok(op)
    }
}
