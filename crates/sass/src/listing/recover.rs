//! Works out from the code what a listing does not state, and records what cannot be worked out.

use super::signature;
use crate::object::Text;
use crate::syntax::{Kind, Operand, Syntax};
use crate::{Error, Function, Gap, Module, Parameter, Pred, Reg, source::Source};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Beyond this many inferred words, they are taken to be one structure.
const MAX_INFERRED_PARAMETERS: usize = 64;
/// The two words of bank 0 that hold the generic address of shared memory, before sm_90.
const SHARED_WINDOW: [i64; 2] = [0x18, 0x1c];

/// What a function's instructions show.
#[derive(Default)]
struct Evidence {
    /// The widest read at each offset of bank 0.
    bank0_reads: BTreeMap<u32, u32>,
    banks: BTreeSet<u8>,
    uses_shared: bool,
    returns_to_caller: bool,
    /// How far each instruction that lowers R1 lowers it.
    frames: Vec<u32>,
    /// R1 changes by an unknown amount, in another function, or in a subroutine, which may call itself.
    stack_is_open: bool,
    registers: u32,
    barriers: u32,
    /// The numbers last moved into registers. Unoptimised code indexes bank 0 with them.
    numbers: HashMap<Reg, i64>,
}

pub fn recover(module: &mut Module, is_code_only: bool) -> Result<(), Error> {
    let Source::Listing(texts) = &module.source else { return Ok(()) };
    let present = [3, 4].map(|bank| module.constant_bank(bank).is_some());
    let marks_kernels = module.functions.iter().any(|function| function.is_kernel);
    let text = String::from_utf8_lossy(&module.image);
    let is_from_cuobjdump = text.contains("Function :");
    let is_unlinked = is_from_cuobjdump && text.contains("--compile-only");
    let shared_sections: BTreeSet<_> = text
        .split(".nv.shared.")
        .skip(1)
        .filter_map(|rest| rest.split_once(','))
        .map(|(name, _)| name)
        .collect();
    for (function, text) in module.functions.iter_mut().zip(texts) {
        let evidence = Evidence::gather(text);
        let line = blank_address(text).filter(|_| is_from_cuobjdump);
        // Until it is placed, a constant is printed as the first word of bank 0.
        let uses_constants = evidence.banks.contains(&3) || evidence.bank0_reads.contains_key(&0);
        if line.is_some() || is_unlinked && (evidence.uses_shared || uses_constants) {
            let message = "cuobjdump prints 0x0 for the addresses in -G and -rdc code; use the binary, or nvdisasm's listing";
            return Err(Error::new(&module.name, message).at_line(line));
        }
        if is_code_only {
            function.is_kernel |= !marks_kernels && !evidence.returns_to_caller;
            evidence.describe(function, module.arch.parameter_base());
        }
        let size_is_stated = function.shared_bytes > 0
            || shared_sections.contains(function.name.as_str())
            || !is_code_only && !function.is_kernel;
        if evidence.uses_shared && !size_is_stated {
            function.gaps.push(Gap::SharedSize);
        }
        let missing = [(2, is_code_only), (3, !present[0]), (4, !present[1])];
        let missing = missing.into_iter().filter(|(bank, missing)| *missing && evidence.banks.contains(bank));
        function.gaps.extend(missing.map(|(bank, _)| Gap::ConstantBank(bank)));
    }
    // A kernel's shared memory includes that of the functions that it calls.
    if module.functions.iter().any(|function| !function.is_kernel && function.gaps.contains(&Gap::SharedSize))
    {
        let kernels =
            module.functions.iter_mut().filter(|function| !function.gaps.contains(&Gap::SharedSize));
        kernels.filter(|function| function.is_kernel).for_each(|kernel| kernel.gaps.push(Gap::SharedSize));
    }
    let undefined = module.segments.iter().flat_map(|segment| &segment.relocations).any(|relocation| {
        relocation.target == crate::RelocationTarget::External(crate::External::Unsupported)
    });
    if undefined && !text.contains("SYMBOLS") {
        return Err(Error::new(
            &module.name,
            "the listing is cut: it refers to variables that it does not define",
        ));
    }
    Ok(())
}

/// The line where both halves of a pair have just been set to an immediate zero, as a relocation is before it is
/// filled in. Compilers otherwise take zero from RZ, except in the arithmetic after a LEPC.
fn blank_address(text: &Text) -> Option<u32> {
    const NEAR: usize = 16;
    let mut zeroed = HashMap::new();
    let mut after_lepc = None;
    for (position, statement) in text.statements.iter().enumerate() {
        let is_near = |earlier: usize| position - earlier <= NEAR;
        let Ok(syntax) = Syntax::parse(&statement.text) else { continue };
        let cleared = match &syntax.operands[..] {
            [dst, src]
                if syntax.guard.is_none() && syntax.modifiers.is_empty() && src.integer() == Some(0) =>
            {
                Some(&dst.kind)
            }
            _ => None,
        };
        let (reg, partner) = match (syntax.mnemonic, cleared) {
            ("LEPC", _) => {
                after_lepc = Some(position);
                continue;
            }
            ("MOV", Some(&Kind::Reg(reg @ Reg::R(index)))) if !after_lepc.is_some_and(is_near) => {
                (reg, Reg::R(index ^ 1))
            }
            ("UMOV", Some(&Kind::Reg(reg @ Reg::U(index)))) => (reg, Reg::U(index ^ 1)),
            _ => continue,
        };
        if zeroed.get(&partner).copied().is_some_and(is_near) {
            return statement.line;
        }
        zeroed.insert(reg, position);
    }
    None
}

/// The bytes that the operand at `position` reads from a constant bank.
fn read_width(syntax: &Syntax, position: usize) -> u32 {
    let has_any = |modifiers: &[&str]| modifiers.iter().any(|modifier| syntax.has(modifier));
    let is_addend = syntax.operands[position + 1..].iter().all(|later| matches!(later.kind, Kind::Pred(_)));
    match syntax.mnemonic {
        "DADD" | "DMUL" | "DFMA" | "DSETP" => 8,
        "IMAD" if has_any(&["WIDE", "HI"]) && is_addend => 8,
        "F2F"
            if syntax
                .modifiers
                .iter()
                .rfind(|modifier| matches!(**modifier, "F16" | "BF16" | "F32" | "F64"))
                == Some(&"F64") =>
        {
            8
        }
        "F2I" | "FRND" if syntax.has("F64") => 8,
        "I2F" if has_any(&["U64", "S64"]) => 8,
        "LDC" | "ULDC" | "LDCU" => {
            let sizes = [("U8", 1), ("S8", 1), ("U16", 2), ("S16", 2), ("64", 8), ("128", 16)];
            sizes.into_iter().find(|(name, _)| syntax.has(name)).map_or(4, |(_, bytes)| bytes)
        }
        _ => 4,
    }
}

impl Evidence {
    fn gather(text: &Text) -> Self {
        let mut evidence = Self::default();
        for statement in &text.statements {
            // What does not parse is reported when the function's instructions are asked for.
            let Ok(syntax) = Syntax::parse(&statement.text) else { continue };
            evidence.note_operands(&syntax);
            evidence.note_opcode(&syntax);
            evidence.note_result(&syntax);
        }
        evidence
    }

    fn note_operands(&mut self, syntax: &Syntax) {
        for (position, operand) in syntax.operands.iter().enumerate() {
            match &operand.kind {
                // It may start a run of four, and the compiler counts two that it keeps for itself.
                Kind::Reg(Reg::R(index)) => {
                    self.registers = self.registers.max(u32::from(*index) + 6).min(255)
                }
                Kind::Constant { bank: Some(0), at } => {
                    let index = [at.base, at.uniform].iter().find_map(|reg| self.numbers.get(reg)).copied();
                    let offset = at.offset.constant.wrapping_add(index.unwrap_or(0));
                    self.note_read(offset, read_width(syntax, position));
                }
                Kind::Constant { bank: Some(bank), .. } => drop(self.banks.insert(*bank)),
                _ => {}
            }
        }
        // A texture's handle is named by a bank and a word.
        let numbers: Vec<_> = syntax.operands.iter().filter_map(Operand::integer).collect();
        if ["TEX", "TLD", "TLD4", "TXD", "TXQ", "SULD", "SUST"].contains(&syntax.mnemonic)
            && let [0, word @ (0x10..), ..] = numbers[..]
        {
            self.note_read(word.saturating_mul(4), 8);
        }
    }

    fn note_read(&mut self, offset: i64, bytes: u32) {
        if let Ok(offset) = u16::try_from(offset) {
            let widest = self.bank0_reads.entry(offset.into()).or_default();
            *widest = bytes.max(*widest);
        }
    }

    fn note_opcode(&mut self, syntax: &Syntax) {
        let never =
            syntax.guard.as_ref().is_some_and(|guard| guard.not && guard.kind == Kind::Pred(Pred::True));
        let names_window = |operand: &Operand| {
            operand.kind == Kind::Word("SR_SWINHI")
                || operand.bank0_offset().is_some_and(|at| SHARED_WINDOW.contains(&at))
        };
        self.uses_shared |= syntax.operands.iter().any(names_window);
        match syntax.mnemonic {
            "LDS" | "STS" | "ATOMS" | "LDSM" | "STSM" | "LDGSTS" | "SYNCS" => self.uses_shared |= !never,
            "RET" => self.returns_to_caller |= syntax.has("ABS"),
            "CALL" => {
                self.stack_is_open |= syntax.has("ABS")
                    && syntax.operands.iter().all(|o| !matches!(o.kind, Kind::Reg(Reg::R(_) | Reg::Zero)))
            }
            "BAR" => {
                let id = syntax.operands.first().and_then(Operand::integer).map_or(15, |id| id as u32 & 15);
                self.barriers = self.barriers.max(id + 1);
            }
            _ => {}
        }
    }

    fn note_result(&mut self, syntax: &Syntax) {
        let [Operand { kind: Kind::Reg(dst), .. }, sources @ ..] = &syntax.operands[..] else { return };
        let is_move = matches!(syntax.mnemonic, "MOV" | "UMOV" | "BMOV" | "RPCMOV") || syntax.has("MOV");
        match sources.last().and_then(Operand::integer).filter(|_| is_move && *dst != Reg::Zero) {
            Some(number) => self.numbers.insert(*dst, number),
            None => self.numbers.remove(dst),
        };
        if *dst != Reg::R(1) || sources.iter().any(|source| matches!(source.kind, Kind::Constant { .. })) {
            return;
        }
        let is_addition = ["IADD3", "IADD", "VIADD"].contains(&syntax.mnemonic);
        match sources.iter().find_map(Operand::integer).filter(|_| is_addition).map(|change| change as i32) {
            Some(change @ ..0) => self.frames.push(change.unsigned_abs()),
            Some(_) => self.stack_is_open = true,
            None => self.stack_is_open = true,
        }
    }

    fn describe(&self, function: &mut Function, parameter_base: u32) {
        function.frame_bytes = self.frames.first().copied().unwrap_or(0);
        function.stack_bytes =
            (!self.stack_is_open && self.frames.len() <= 1).then_some(function.frame_bytes);
        function.barriers = function.barriers.max(self.barriers);
        if function.registers == 0 {
            function.registers = self.registers;
        }
        if function.is_kernel {
            self.find_parameters(function, parameter_base);
        }
    }

    fn find_parameters(&self, function: &mut Function, base: u32) {
        let complete;
        (function.parameters, complete) = signature::leading_parameters(&function.demangled_name());
        let (known, start) = (function.parameters.len(), function.parameter_bytes());
        let reads = || self.bank0_reads.range(base + start..).map(|(offset, bytes)| (offset - base, *bytes));
        if complete && reads().next().is_none() {
            return;
        }
        function.gaps.push(Gap::Parameters);
        let end = reads().map(|(offset, bytes)| offset + bytes).max().unwrap_or(start);
        let mut offset = start;
        while offset < end {
            let is_pair = offset.is_multiple_of(8)
                && [offset, offset.saturating_sub(8)]
                    .iter()
                    .zip([8, 16])
                    .any(|(at, bytes)| self.bank0_reads.get(&(base + at)).is_some_and(|read| *read >= bytes));
            let size = if is_pair { 8 } else { 1 << (offset | 4).trailing_zeros() };
            function.parameters.push(Parameter { offset, size });
            offset += size;
        }
        if function.parameters.len() - known > MAX_INFERRED_PARAMETERS {
            function.parameters.truncate(known);
            function.parameters.push(Parameter { offset: start, size: offset - start });
        }
    }
}
