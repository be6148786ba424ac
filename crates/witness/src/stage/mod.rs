//! The kernel around a form: it fills the form's registers and memory, and stores all that the form may have changed.
//!
//! | registers | hold |
//! | --- | --- |
//! | R0, R4, R6, UR4 | the lane, the thread's first record, its slot in shared memory, and the memory descriptor |
//! | R8 to R63, UR8 to UR47, P0 to P5 | the form's own operands |
//! | R64 to R79 | the thread's inputs |
//! | R80 to R87 | inputs that are the same throughout the warp |
//! | R88 to R91, R96 to R107 | an address in the making, and results on their way out |

mod addresses;
mod control;
pub mod images;

use std::sync::LazyLock;

use anyhow::{Context, Result};
use rand::Rng;
use redden_sass::encode::{Encodings, TARGET};
use redden_sass::op::{AtomicOp, ControlOp, Element, IntegerOp, MatrixOp, MemoryOp, WarpOp};
use redden_sass::syntax::{Kind, Syntax};
use redden_sass::{INSTRUCTION_BYTES, Op, Pred, Reg, SpecialReg};

pub use self::addresses::is_astray;
use crate::ARCH;
use crate::form::Form;
use crate::values::{self, KINDS, Random};

/// Each block is one warp.
pub const WARPS: u32 = 16;
pub const THREADS: usize = 32 * WARPS as usize;
/// A thread's record of one form: eight words of results, its shared or local slot, and its global slot.
pub type Record = [u32; 16];
/// The offset of a record must fit an instruction.
pub const MOST_SCENES: usize = 250;
pub const INPUT_WORDS: usize = 24;
/// Where the constant operands lie in bank 0, after two pointers. An index may reach as far again.
pub const CONSTANTS: u32 = 0x220;
pub const CONSTANT_PAIRS: u32 = 16;
pub const SHARED_SLOTS: u32 = 0x410;
pub const SHARED_BYTES: u32 = 2048;

/// The longest stall, after waiting for every scoreboard. It sets none.
pub const UNTRACKED: u128 = 15 << 105 | 7 << 110 | 7 << 113 | 0x3f << 116;
/// Holds in lane 0 alone.
const LEADER: u8 = 6;

const PROLOGUE: &str = "\
LDC R1, c[0x0][0x28]
IADD3 R1, R1, -0x20, RZ
S2R R0, SR_TID.X
S2R R2, SR_CTAID.X
ULDC.64 UR4, c[0x0][0x208]
LEA R3, R2, R0, 0x5
LDC.64 R4, c[0x0][0x218]
IMAD.WIDE.U32 R4, R3, 0x40, R4
LDC.64 R88, c[0x0][0x210]
IMAD.WIDE.U32 R88, R3, 0x60, R88
LDG.E.128 R64, desc[UR4][R88.64]
LDG.E.128 R68, desc[UR4][R88.64+0x10]
LDG.E.128 R72, desc[UR4][R88.64+0x20]
LDG.E.128 R76, desc[UR4][R88.64+0x30]
LDG.E.128 R80, desc[UR4][R88.64+0x40]
LDG.E.128 R84, desc[UR4][R88.64+0x50]
LEA R6, R0, 0x410, 0x5
LDC R7, c[0x0][0x31c]";

pub static INPUTS: LazyLock<Vec<[u32; INPUT_WORDS]>> = LazyLock::new(|| {
    let mut random = values::seeded("inputs");
    let warp = |warp: usize| {
        let kind = KINDS[warp % KINDS.len()];
        let shared = values::quads(&mut random, kind, 2);
        [0; 32].map(|_| {
            let words = [values::quads(&mut random, kind, 4), shared.clone()].concat();
            std::array::from_fn(|at| words[at])
        })
    };
    (0..WARPS as usize).flat_map(warp).collect()
});

/// What the records of one form hold before it runs.
pub fn blank_records() -> Vec<Record> {
    INPUTS
        .iter()
        .map(|inputs| std::array::from_fn(|at| at.checked_sub(12).map_or(0, |at| inputs[at])))
        .collect()
}

pub fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn records(bytes: &[u8]) -> Vec<Record> {
    let words = Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
    words.as_chunks().0.to_vec()
}

/// The kernel's parameters.
pub fn arguments(inputs: u64, records: u64) -> Vec<u8> {
    let mut random = values::seeded("constants");
    let pairs = KINDS.into_iter().cycle().take(2 * CONSTANT_PAIRS as usize);
    let constants = Vec::from_iter(pairs.flat_map(|kind| values::pair(&mut random, kind)));
    [&inputs.to_le_bytes()[..], &records.to_le_bytes(), &bytes(&constants)].concat()
}

/// Whether its meaning lies in what surrounds it, so that only a whole program can witness it.
pub fn is_for_programs(form: &Form, op: &Op) -> bool {
    use {ControlOp::*, SpecialReg::*};
    match op {
        // It sleeps until an mbarrier changes.
        Op::Control(Sleep { .. }) => form.text.contains(".SYNCS"),
        Op::Control(op) => !matches!(op, Nop | Yield | Branch { .. } | Return { .. } | Exit { .. }),
        // Any other way of reading these is staged, and held against `S2R`.
        Op::Integer(IntegerOp::ReadSpecial { register, .. }) => {
            form.mnemonic() == "S2R" && !matches!(register, Clock(_) | GlobalTimer(_))
        }
        // One of them discards the data.
        Op::Memory(MemoryOp::Hint) => form.mnemonic().starts_with("CCTL"),
        Op::Atomic(AtomicOp::Update { dst: Reg::U(_), .. }) => true,
        Op::Atomic(op) => !matches!(
            op,
            AtomicOp::Update { .. } | AtomicOp::CompareSwap { .. } | AtomicOp::CompareStore { .. }
        ),
        _ => false,
    }
}

/// Whether its registers and constants are among those that a scene fills, and its result is not discarded.
pub fn has_usual_operands(form: &Form) -> bool {
    let Ok(syntax) = Syntax::parse(&form.text) else { return false };
    let is_usual = |reg| match reg {
        Reg::Zero => true,
        Reg::R(index) | Reg::U(index) => (8..=48).contains(&index) && index % 8 == 0,
    };
    let constants = i64::from(CONSTANTS)..i64::from(CONSTANTS + 8 * CONSTANT_PAIRS);
    let discards = syntax.operands.iter().find(|operand| !matches!(operand.kind, Kind::Pred(_)));
    let discards = discards.is_some_and(|first| matches!(first.kind, Kind::Reg(Reg::Zero)));
    let may_discard = ["QSPC", "TEX", "TLD", "TLD4", "TXD", "TXQ"].contains(&syntax.mnemonic);
    (!discards || may_discard || syntax.has("POPC") && syntax.has("INC"))
        && syntax.operands.iter().all(|operand| match &operand.kind {
            Kind::Reg(reg) => is_usual(*reg),
            Kind::Pred(pred) => *pred != Pred::P(LEADER),
            Kind::Memory(at) => is_usual(at.base) && is_usual(at.uniform),
            Kind::Constant { bank, at } => {
                let offset = at.offset.constant;
                *bank == Some(0) && is_usual(at.base) && constants.contains(&offset) && offset % 8 == 0
            }
            _ => true,
        })
}

/// A form with the instructions that go before and after it.
pub struct Scene {
    pub form: Form,
    pub op: Op,
    before: Vec<String>,
    /// Lanes would race, so only one runs the form.
    is_alone: bool,
    after: Vec<String>,
    /// Each register that is filled from an input, and that input's index.
    pub fed: Vec<(Reg, usize)>,
    random: Random,
}

/// Stands for the offset of the scene's record, which depends on its place in the kernel.
const RECORD: &str = "@";

fn name(reg: Reg) -> String {
    match reg {
        Reg::Zero => "RZ".into(),
        Reg::R(index) => format!("R{index}"),
        Reg::U(index) => format!("UR{index}"),
    }
}

fn signed(number: i64) -> String {
    format!("{}{:#x}", if number < 0 { "-" } else { "" }, number.unsigned_abs())
}

impl Scene {
    pub fn new(form: &Form) -> Option<Self> {
        let op = form.bind(ARCH).filter(|op| !is_for_programs(form, op) && has_usual_operands(form))?;
        let syntax = Syntax::parse(&form.text).ok()?;
        let (before, after, fed, random) = (Vec::new(), Vec::new(), Vec::new(), values::seeded(&form.text));
        let mut scene = Self { form: form.clone(), op, before, is_alone: false, after, fed, random };
        scene.fill_operands(&syntax)?;
        scene.aim_addresses(&syntax)?;
        scene.show_path()?;
        scene.compare_special()?;
        match scene.op.clone() {
            Op::Texture(op) => scene.visit_image(&op)?,
            _ => scene.observe(&syntax),
        }
        Some(scene)
    }

    /// How many registers an operand may take.
    fn span(&self) -> u8 {
        match self.op {
            Op::Matrix(MatrixOp::MulAdd { .. }) => 8,
            Op::Memory(_) | Op::Atomic(_) | Op::Matrix(_) | Op::Texture(_) => 4,
            _ => 2,
        }
    }

    fn fill(&mut self, first: Reg, words: u8, is_uniform: bool) {
        let (start, quads) = if is_uniform { (16, 2) } else { (0, 4) };
        let quad = self.random.random_range(0..quads);
        for word in (0..words).filter(|_| first != Reg::Zero) {
            let (reg, input) = (first.plus(word), start + (4 * quad + usize::from(word)) % (4 * quads));
            let opcode = if matches!(reg, Reg::U(_)) { "R2UR" } else { "MOV" };
            self.before.push(format!("{opcode} {}, R{}", name(reg), 64 + input));
            self.fed.push((reg, input));
        }
    }

    fn fill_operands(&mut self, syntax: &Syntax) -> Option<()> {
        let (own, shared) = (self.random.random_range(64..80), self.random.random_range(80..88));
        // The middle of a product is an even mixture of ones and zeros.
        self.before.extend([format!("IMAD R88, R{own}, 0x2c1b3c6d, R3"), "R2P PR, R88.B2, 0x3f".into()]);
        self.before.push(format!("ISETP.EQ.AND P{LEADER}, PT, R0, RZ, PT"));
        if self.form.text.contains("UP") {
            let bits = format!("IMAD R88, R{shared}, 0x2c1b3c6d, R2");
            self.before.extend([bits, "R2UR UR6, R88".into(), "UR2UP UPR, UR6.B2, 0x7f".into()]);
        }
        // Such code is promised that all lanes agree.
        let all_uniform = matches!(self.op, Op::Warp(WarpOp::ToUniform { differs: Pred::True, .. }));
        for operand in &syntax.operands {
            match &operand.kind {
                Kind::Reg(reg) => self.fill(*reg, self.span(), all_uniform || matches!(reg, Reg::U(_))),
                Kind::Constant { at, .. } if at.base != Reg::Zero => {
                    self.before.push(format!("LOP3.LUT {}, R{own}, 0x78, RZ, 0xc0, !PT", name(at.base)));
                }
                Kind::Constant { at, .. } if at.uniform != Reg::Zero => {
                    self.before.push(format!("LOP3.LUT R88, R{shared}, 0x78, RZ, 0xc0, !PT"));
                    self.before.push(format!("R2UR {}, R88", name(at.uniform)));
                }
                _ => {}
            }
        }
        if syntax.mnemonic == "RPCMOV" {
            self.before.extend(["RPCMOV.32 Rpc.LO, R64", "RPCMOV.32 Rpc.HI, R69"].map(String::from));
            self.after.extend(["RPCMOV.32 R104, Rpc.LO", "RPCMOV.32 R105, Rpc.HI"].map(String::from));
            self.after.push(format!("STG.E.64 desc[UR4][R4.64+{RECORD}20], R104"));
        }
        if let Op::Matrix(MatrixOp::MulAdd { a, b, c, a_type, b_type, accumulator, .. }) = self.op {
            if a == Reg::Zero || b == Reg::Zero {
                return None;
            }
            self.fill(a.plus(8), 8, false);
            for (first, words, element) in [(a, 16, a_type), (b, 8, b_type), (c, 8, accumulator)] {
                (0..words)
                    .filter(|_| first != Reg::Zero)
                    .for_each(|word| self.make_small(first.plus(word), element, word));
            }
        }
        Some(())
    }

    /// Leaves ±1 or ±1.5, whose sums of products are exact in any order.
    fn make_small(&mut self, reg: Reg, element: Element, word: u8) {
        let (kept, one): (u32, u32) = match element {
            Element::F16 => (0x8200_8200, 0x3c00_3c00),
            Element::Bf16 => (0x8040_8040, 0x3f80_3f80),
            Element::Tf32 | Element::F32 => (0x8040_0000, 0x3f80_0000),
            Element::F64 if word % 2 == 1 => (0x8008_0000, 0x3ff0_0000),
            Element::F64 => (0, 0),
            _ => return,
        };
        let reg = name(reg);
        self.before.push(format!("LOP3.LUT {reg}, {reg}, {kept:#x}, RZ, 0xc0, !PT"));
        self.before.push(format!("LOP3.LUT {reg}, {reg}, {one:#x}, RZ, 0xfc, !PT"));
    }

    /// Stores the first register operand with those after it, and the predicates, whatever the binder says is written.
    fn observe(&mut self, syntax: &Syntax) {
        let first = syntax
            .operands
            .iter()
            .find_map(|operand| if let Kind::Reg(reg) = operand.kind { Some(reg) } else { None });
        let span = self.span();
        let sources = (0..span).map(|word| name(first.unwrap_or(Reg::Zero).plus(word)));
        self.after.extend(sources.zip(96..).map(|(from, to)| format!("MOV R{to}, {from}")));
        if span < 8 {
            let (own, uniform) = (96 + span, 97 + span);
            // P5 holds the carries of an address, which differs from run to run.
            self.after.push(format!("P2R R{own}, PR, RZ, {:#x}", if span == 2 { 0x7f } else { 0x1f }));
            self.after.extend(match self.form.text.contains("UP") {
                true => vec!["UP2UR UR6, UPR, URZ, 0x7f".into(), format!("MOV R{uniform}, UR6")],
                false => vec![format!("MOV R{uniform}, RZ")],
            });
        }
        self.after.extend((span == 4).then(|| "CS2R R102, SRZ".into()));
        self.after.push(format!("STG.E.128 desc[UR4][R4.64+{RECORD}00], R96").replace("+@00", "@+"));
        self.after.extend((span > 2).then(|| format!("STG.E.128 desc[UR4][R4.64+{RECORD}10], R100")));
    }

    /// The instructions before and after the form, for the `index`th scene of a kernel.
    fn surroundings(&self, index: usize) -> [Vec<String>; 2] {
        let start = index * THREADS * size_of::<Record>();
        let (whole, upper) = if start == 0 {
            (String::new(), "0x".into())
        } else {
            (format!("+{start:#x}"), format!("{:#x}", start >> 8))
        };
        [&self.before, &self.after].map(|lines| {
            Vec::from_iter(lines.iter().map(|line| line.replace("@+", &whole).replace(RECORD, &upper)))
        })
    }

    /// The code of a kernel that has this scene alone.
    pub fn machine_code(&self) -> Result<Vec<u128>> {
        let encodings = Encodings::of(ARCH).map_err(anyhow::Error::msg)?;
        // A uniform register, above all, is written later than the longest stall.
        let padded =
            |lines: Vec<String>| Vec::from_iter(lines.into_iter().flat_map(|line| [line, "NOP".into()]));
        let [before, after] = self.surroundings(0).map(padded);
        // So is the result of a matrix product.
        let pause = ["NOP"; 16];
        let mut lines =
            Vec::from_iter(PROLOGUE.lines().chain(before.iter().map(String::as_str)).chain(pause));
        let own = lines.len();
        lines.extend(
            [&*self.form.text]
                .into_iter()
                .chain(pause)
                .chain(after.iter().map(String::as_str))
                .chain(["EXIT"]),
        );
        let target = lines.iter().position(|line| line.ends_with(':')).unwrap_or_default();
        lines.retain(|line| !line.ends_with(':'));

        let guard = if self.is_alone { u128::from(7 ^ LEADER) << 12 } else { 0 };
        let assemble = |(at, text): (usize, &str)| {
            let word = match at == own && !text.contains(TARGET) {
                true => Some(self.form.word ^ guard),
                false => encodings
                    .assemble_aimed(text, (target as i64 - at as i64 - 1) * i64::from(INSTRUCTION_BYTES)),
            };
            Ok(tracked(text, word.with_context(|| format!("cannot assemble {text}"))?))
        };
        lines.into_iter().enumerate().map(assemble).collect()
    }
}

/// Schedules an instruction so that the next starts only when it has read its sources and written its results.
/// Only those of variable latency may have a scoreboard.
fn tracked(text: &str, word: u128) -> u128 {
    const WRITES_ON_0: u128 = 7 << 110;
    const READS_ON_1: u128 = 6 << 113;
    let tracking = match text.split([' ', '.']).next().unwrap_or_default() {
        "LDGDEPBAR" | "S2R" | "S2UR" | "DMMA" => WRITES_ON_0,
        "ST" | "STG" | "STL" | "STS" | "STSM" | "REDG" | "LDGSTS" | "SUST" => READS_ON_1,
        "LD" | "LDC" | "LDG" | "LDL" | "LDS" | "LDSM" | "ATOM" | "ATOMG" | "ATOMS" | "QSPC" | "SHFL"
        | "MATCH" | "REDUX" | "MOVM" | "MUFU" | "FCHK" | "F2F" | "F2I" | "I2F" | "FRND" | "BREV" | "FLO"
        | "POPC" | "TEX" | "TLD" | "TLD4" | "TXD" | "TXQ" | "SULD" => WRITES_ON_0 | READS_ON_1,
        _ => 0,
    };
    word | UNTRACKED ^ tracking
}

/// A listing of one kernel that plays the scenes in turn.
pub fn listing(scenes: &[&Scene]) -> String {
    let mut text =
        format!(".target {ARCH}\n.type scenes,@function\n.other scenes,@\"STO_CUDA_ENTRY\"\nscenes:\n");
    let statements = |lines: &mut dyn Iterator<Item = &str>| {
        String::from_iter(lines.flat_map(|line| [line, if line.ends_with(':') { "\n" } else { " ;\n" }]))
    };
    text += &statements(&mut PROLOGUE.lines());
    for (index, scene) in scenes.iter().enumerate() {
        let [before, after] =
            scene.surroundings(index).map(|lines| statements(&mut lines.iter().map(String::as_str)));
        let guard = if scene.is_alone { format!("@P{LEADER} ") } else { String::new() };
        text += &format!("{before}{guard}{}\n{after}", scene.form.line())
            .replace(TARGET, &format!(".L_x_{index}"));
    }
    text + "EXIT ;\n"
}
