//! Takes the modifiers and operands of one instruction, in typed form, until none is left.

use super::{Bound, scope::Scope};
use crate::object::Named;
use crate::op::{BoolOp, Combine, IntType, Rounding, Width};
use crate::syntax::{Expression, Kind, Location, Operand, Syntax, parse_integer};
use crate::{Address, ConstRef, Half, Pred, PredSrc, Reg, RelocationTarget, SegmentKind, Src, Value};

/// How an immediate is written, and so which bits it stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Literal {
    Int(Width),
    F16,
    Bf16,
    F32,
    F64,
}

pub const INT_TYPES: &[(&str, IntType)] = &[
    ("U8", IntType::U8),
    ("S8", IntType::S8),
    ("U16", IntType::U16),
    ("S16", IntType::S16),
    ("U32", IntType::U32),
    ("S32", IntType::S32),
    ("U64", IntType::U64),
    ("S64", IntType::S64),
];

pub struct Reader<'a> {
    syntax: Syntax<'a>,
    /// The next operand.
    position: usize,
    pub scope: &'a Scope<'a>,
    pub offset: u32,
    /// Bits 32 to 63 of the encoding, where known. Only they tell one NaN from another.
    immediate: Option<u32>,
    /// The instruction is a `CALL` of a place that has no name, which may be meant as a jump.
    pub may_be_jump: bool,
}

impl<'a> Reader<'a> {
    pub fn new(syntax: Syntax<'a>, scope: &'a Scope<'a>, offset: u32, immediate: Option<u32>) -> Self {
        Self { syntax, position: 0, scope, offset, immediate, may_be_jump: false }
    }

    pub fn mnemonic(&self) -> &'a str {
        self.syntax.mnemonic
    }

    pub fn guard(&self) -> Bound<PredSrc> {
        self.syntax.guard.as_ref().map_or(Ok(PredSrc::TRUE), |guard| self.as_pred_src(guard))
    }

    pub fn annotation(&mut self) -> Option<&'a str> {
        self.syntax.annotation.take()
    }

    pub fn finish(&self) -> Bound<()> {
        if let Some(modifier) = self.syntax.modifiers.first() {
            return Err(self.unknown_modifier(modifier));
        }
        if let Some(operand) = self.peek() {
            return Err(self.unexpected(operand));
        }
        // These remark on scheduling, or on why an access is there.
        let remarks = ["RELOCATOR OPCODE,YIELD", "SpillRefill"];
        match self.syntax.annotation {
            Some(note) if !remarks.iter().any(|remark| note.starts_with(remark)) => {
                Err(format!("unknown annotation {note}"))
            }
            _ => Ok(()),
        }
    }

    fn unknown_modifier(&self, modifier: &str) -> String {
        format!("unknown modifier .{modifier} of {}", self.mnemonic())
    }

    pub fn unexpected(&self, operand: &Operand) -> String {
        format!("unsupported operand {} of {}", operand.text, self.mnemonic())
    }

    /// The error for a combination that redden knows no meaning of.
    pub fn unsupported<T>(&self) -> Bound<T> {
        Err(match self.syntax.modifiers.first() {
            Some(modifier) => self.unknown_modifier(modifier),
            None => format!("unsupported form of {}", self.mnemonic()),
        })
    }

    // Modifiers.

    pub fn flag(&mut self, name: &str) -> bool {
        self.choice(&[(name, ())]).is_some()
    }

    /// The first modifier that is in `table`.
    pub fn choice<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        let (index, value) = self.syntax.modifiers.iter().enumerate().find_map(|(index, modifier)| {
            table.iter().find(|(name, _)| name == modifier).map(|(_, value)| (index, *value))
        })?;
        self.syntax.modifiers.remove(index);
        Some(value)
    }

    pub fn required<T: Copy>(&mut self, table: &[(&str, T)]) -> Bound<T> {
        self.choice(table).ok_or_else(|| {
            let names: Vec<_> = table.iter().map(|(name, _)| format!(".{name}")).collect();
            let written: String = self.syntax.modifiers.iter().map(|name| format!(".{name}")).collect();
            let found = if written.is_empty() { written } else { format!(", not {written}") };
            format!("{} needs the modifier {}{found}", self.mnemonic(), names.join(" or "))
        })
    }

    pub fn require(&mut self, name: &str) -> Bound<()> {
        self.required(&[(name, ())])
    }

    /// Drops modifiers that do not change what the instruction does.
    pub fn hints(&mut self, names: &[&str]) {
        self.syntax.modifiers.retain(|modifier| !names.contains(modifier));
    }

    pub fn rounding(&mut self) -> Rounding {
        use Rounding::*;
        self.choice(&[("RN", Nearest), ("RM", Down), ("RP", Up), ("RZ", Zero)]).unwrap_or(Nearest)
    }

    /// `.U32`, against the default of signed.
    pub fn signed(&mut self) -> bool {
        self.choice(&[("U32", false), ("S32", true)]).unwrap_or(true)
    }

    pub fn width(&mut self) -> Width {
        self.choice(&[("32", Width::W32), ("64", Width::W64)]).unwrap_or(Width::W32)
    }

    /// The `.AND` of a comparison, with the predicate that comes next.
    pub fn combine(&mut self) -> Bound<Combine> {
        let op = self.required(&[("AND", BoolOp::And), ("OR", BoolOp::Or), ("XOR", BoolOp::Xor)])?;
        Ok(Combine { op, with: self.pred_src()? })
    }

    // Operands.

    pub fn peek(&self) -> Option<&Operand<'a>> {
        self.syntax.operands.get(self.position)
    }

    pub fn remaining(&self) -> usize {
        self.syntax.operands.len() - self.position
    }

    pub fn next(&mut self) -> Bound<Operand<'a>> {
        let operand = self.peek().cloned().ok_or_else(|| format!("{} lacks an operand", self.mnemonic()))?;
        self.position += 1;
        Ok(operand)
    }

    /// The next operand, which must have no sign, bars or suffix, if `convert` takes it.
    pub fn bare<T>(&mut self, convert: impl FnOnce(&Kind<'a>) -> Option<T>) -> Bound<T> {
        let operand = self.next()?;
        let decorated = operand.neg || operand.abs || operand.not || operand.suffix.is_some();
        convert(&operand.kind).filter(|_| !decorated).ok_or_else(|| self.unexpected(&operand))
    }

    /// Takes the suffix off the next operand, if it is in `table`.
    pub fn suffix<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        let operand = self.syntax.operands.get_mut(self.position)?;
        let (_, value) = table.iter().find(|(name, _)| Some(*name) == operand.suffix)?;
        operand.suffix = None;
        Some(*value)
    }

    pub fn at_pred(&self) -> bool {
        matches!(self.peek(), Some(Operand { kind: Kind::Pred(_), .. }))
    }

    pub fn at_reg(&self) -> bool {
        matches!(self.peek(), Some(Operand { kind: Kind::Reg(_), .. }))
    }

    pub fn at_number(&self) -> bool {
        matches!(self.peek(), Some(Operand { kind: Kind::Number(_), .. }))
    }

    pub fn at_word(&self) -> Option<&'a str> {
        if let Kind::Word(word) = self.peek()?.kind { Some(word) } else { None }
    }

    pub fn word<T: Copy>(&mut self, table: &[(&str, T)]) -> Bound<T> {
        let word = self.at_word();
        self.bare(|_| table.iter().find(|(name, _)| Some(*name) == word).map(|(_, value)| *value))
    }

    pub fn reg(&mut self) -> Bound<Reg> {
        self.bare(|kind| if let Kind::Reg(reg) = kind { Some(*reg) } else { None })
    }

    pub fn pred(&mut self) -> Bound<Pred> {
        self.bare(|kind| if let Kind::Pred(pred) = kind { Some(*pred) } else { None })
    }

    /// A destination that nvdisasm leaves out when it is `PT`.
    pub fn optional_pred(&mut self) -> Bound<Pred> {
        if self.at_pred() { self.pred() } else { Ok(Pred::True) }
    }

    pub fn pred_src(&mut self) -> Bound<PredSrc> {
        let operand = self.next()?;
        self.as_pred_src(&operand)
    }

    pub fn pred_src_or(&mut self, default: PredSrc) -> Bound<PredSrc> {
        if self.at_pred() { self.pred_src() } else { Ok(default) }
    }

    fn as_pred_src(&self, operand: &Operand) -> Bound<PredSrc> {
        match *operand {
            Operand { kind: Kind::Pred(pred), neg: false, abs: false, suffix: None, not, .. } => {
                Ok(PredSrc { pred, not })
            }
            _ => Err(self.unexpected(operand)),
        }
    }

    /// An integer that is part of the operation, such as a shift count.
    pub fn number<T: TryFrom<i64>>(&mut self, max: i64) -> Bound<T> {
        self.bare(|kind| match kind {
            Kind::Number(text) => parse_integer(text).filter(|n| (0..=max).contains(n))?.try_into().ok(),
            _ => None,
        })
    }

    /// 32 bits with no modifier.
    pub fn bits(&mut self) -> Bound<Src> {
        self.bits_of(Width::W32)
    }

    pub fn bits_of(&mut self, width: Width) -> Bound<Src> {
        self.source(Literal::Int(width), |src| !(src.neg || src.abs || src.not))
    }

    /// An integer that may have `-` or `~`.
    pub fn addend(&mut self, width: Width) -> Bound<Src> {
        self.source(Literal::Int(width), |src| !(src.abs || src.neg && src.not))
    }

    /// A float that may have `-` and bars.
    pub fn float(&mut self, literal: Literal) -> Bound<Src> {
        self.source(literal, |src| !src.not)
    }

    pub fn source(&mut self, literal: Literal, allowed: impl FnOnce(&Src) -> bool) -> Bound<Src> {
        let operand = self.next()?;
        let value = match &operand.kind {
            Kind::Reg(reg) => Some(Src::from(*reg).value),
            Kind::Number(text) if text.ends_with("NAN") => self.nan(text, literal)?.map(Value::Imm),
            Kind::Number(text) => Self::literal(text, literal).map(Value::Imm),
            Kind::Constant { bank, at } => Some(Value::Const(self.constant(*bank, at)?)),
            Kind::Symbolic(expression) => Some(Value::Imm(self.small_address(expression)? as u32 as u64)),
            Kind::AddressHalf(half, expression) => Some(self.address_half(*half, expression)?),
            Kind::Pred(_) | Kind::Memory(_) | Kind::Word(_) => None,
        };
        value
            .map(|value| Src { value, neg: operand.neg, abs: operand.abs, not: operand.not })
            .filter(|src| operand.suffix.is_none() && allowed(src))
            .ok_or_else(|| self.unexpected(&operand))
    }

    fn literal(text: &str, literal: Literal) -> Option<u64> {
        let float = || text.parse::<f64>().ok();
        Some(match literal {
            Literal::Int(Width::W64) => parse_integer(text)? as u64,
            Literal::Int(Width::W32) => {
                let value = parse_integer(text).filter(|n| (-0x8000_0000..=0xffff_ffff).contains(n))?;
                u64::from(value as u32)
            }
            Literal::F16 => half::f16::from_f64(float()?).to_bits().into(),
            Literal::Bf16 => half::bf16::from_f64(float()?).to_bits().into(),
            Literal::F32 => text.parse::<f32>().ok()?.to_bits().into(),
            Literal::F64 => float()?.to_bits(),
        })
    }

    /// The text of a NaN gives only its sign. No context gives the rest: to `FSEL`, `+QNAN` beside a low word of zero
    /// may be the high word of an infinity or of a NaN.
    fn nan(&self, text: &str, literal: Literal) -> Bound<Option<u64>> {
        let width = match literal {
            Literal::Int(_) => return Ok(None),
            Literal::F16 | Literal::Bf16 => 16,
            Literal::F32 => 32,
            Literal::F64 => 64,
        };
        if !matches!(self.mnemonic(), "FSEL" | "UFSEL" | "F2F" | "UF2F")
            && (width < 64 || self.mnemonic() == "DSETP")
        {
            return Ok(Some(u64::MAX >> (64 - width + u32::from(!text.starts_with('-')))));
        }
        let bits = u64::from(self.immediate.ok_or_else(|| {
            format!(
                "the listing does not say which bits {text} stands for, and they may be part of an infinity; \
                 use the cubin, or the output of nvdisasm -hex or cuobjdump"
            )
        })?);
        Ok(Some(if width == 64 { bits << 32 } else { bits & u64::MAX >> (64 - width) }))
    }

    pub fn constant_ref(&mut self) -> Bound<ConstRef> {
        let (bank, at) =
            self.bare(
                |kind| if let Kind::Constant { bank, at } = kind { Some((*bank, at.clone())) } else { None },
            )?;
        self.constant(bank, &at)
    }

    fn constant(&self, bank: Option<u8>, at: &Location) -> Bound<ConstRef> {
        let index = match (at.base, at.uniform, at.base_suffix) {
            (index, Reg::Zero, None) | (Reg::Zero, index, None) => index,
            _ => return Err("unsupported index into a constant bank".into()),
        };
        let (named, addend) = self.scope.resolve(&at.offset, self.offset)?;
        let (bank, start) = match (bank, named) {
            (Some(bank), None) => (bank, 0),
            (None | Some(2), Some(Named::OwnConstant { offset })) => (2, offset.into()),
            (_, Some(Named::Data { segment, offset })) => match self.scope.module.segment(segment).kind {
                SegmentKind::Constant { bank } => (bank, offset as i64),
                SegmentKind::Global => return Err("a global variable is read as a constant".into()),
            },
            _ => return Err("a constant's bank is not known".into()),
        };
        let function = self.scope.function();
        if bank == 2 && !function.is_kernel && !function.constants.is_empty() {
            return Err(
                "this function's literals are not yet merged with its kernel's; use the linked program"
                    .into(),
            );
        }
        // The field has 16 bits, and is signed only beside an index.
        let offset = start.wrapping_add(addend);
        match offset {
            -0x8000..0 if index == Reg::Zero => {
                Ok(ConstRef { bank, index, offset: offset as i32 + 0x1_0000 })
            }
            -0x8000..0x1_0000 => Ok(ConstRef { bank, index, offset: offset as i32 }),
            _ => Err(format!("offset {offset:#x} is outside a constant bank")),
        }
    }

    /// An offset in shared memory or in a constant bank, which the linker or driver fills in.
    fn small_address(&self, expression: &Expression) -> Bound<i64> {
        let (named, addend) = self.scope.resolve(expression, self.offset)?;
        let start = match named {
            None => 0,
            Some(Named::Number(offset) | Named::OwnConstant { offset }) => offset.into(),
            Some(Named::Data { segment, offset })
                if self.scope.module.segment(segment).kind != SegmentKind::Global =>
            {
                offset as i64
            }
            Some(_) => return Err("an address of code or global data is used as an offset".into()),
        };
        Ok(addend.wrapping_add(start))
    }

    fn address_half(&self, half: Half, expression: &Expression) -> Bound<Value> {
        let (named, addend) = self.scope.resolve(expression, self.offset)?;
        let number = match named.and_then(|named| named.target(addend)) {
            Some(target @ RelocationTarget::Data { .. }) => return Ok(Value::Address(target, half)),
            Some(target) => self.scope.module.resolve(target, |_| 0),
            None => self.small_address(expression)? as u64,
        };
        Ok(Value::Imm(if half == Half::Low { number & 0xffff_ffff } else { number >> 32 }))
    }

    /// A memory operand, in a space with 64-bit addresses if `wide`.
    pub fn address(&mut self, wide: bool) -> Bound<Address> {
        let at = self.bare(|kind| if let Kind::Memory(at) = kind { Some(at.clone()) } else { None })?;
        let (wide_base, scale) = match (at.base_suffix, wide) {
            (None, _) | (Some("64"), true) => (wide, 1),
            (Some("U32"), true) => (false, 1),
            (Some("X4"), false) => (false, 4),
            (Some("X8"), false) => (false, 8),
            (Some("X16"), false) => (false, 16),
            (Some(suffix), _) => return Err(format!("unknown address suffix .{suffix}")),
        };
        let offset =
            i32::try_from(self.small_address(&at.offset)?).map_err(|_| "the offset is out of range")?;
        Ok(Address { base: at.base, wide_base, scale, uniform: at.uniform, offset })
    }
}
