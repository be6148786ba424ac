//! The built-in decoder: machine code to the text that nvdisasm would print, by the tables in `encodings`.

pub mod encode;
mod render;
mod table;

use crate::object::{Statement, Text};
use crate::source::{MachineCode, Patch};
use crate::{Arch, Error, FunctionId, INSTRUCTION_BYTES, Module};
use render::{Relocated, Surroundings};
use std::collections::HashMap;
use std::sync::OnceLock;
use table::Table;

/// Later files use parts that earlier ones define.
const ENCODINGS: &[&str] = &[
    include_str!("encodings/operands.txt"),
    include_str!("encodings/integer.txt"),
    include_str!("encodings/float.txt"),
    include_str!("encodings/half.txt"),
    include_str!("encodings/memory.txt"),
    include_str!("encodings/control.txt"),
    include_str!("encodings/matrix.txt"),
    include_str!("encodings/texture.txt"),
];

fn table(arch: Arch) -> &'static Result<Table<'static>, String> {
    static TABLES: [OnceLock<Result<Table, String>>; Arch::ALL.len()] = [const { OnceLock::new() }; _];
    TABLES[arch as usize].get_or_init(|| Table::parse(ENCODINGS, arch.encoding()))
}

pub fn function(module: &Module, id: FunctionId, code: &MachineCode) -> Result<Text, Error> {
    let name = &module.function(id).name;
    let failed = |offset: u32, message: String| {
        let mut error = Error::new(&module.name, message);
        (error.place.function, error.place.offset) = (Some(name.clone()), Some(offset));
        error
    };
    let table = table(module.arch).as_ref().map_err(|message| failed(0, message.clone()))?;
    let mut places = Places::new(code);
    let mut patches = HashMap::new();
    for patch in &code.patches {
        let Some(text) = places.patch(patch, name).map_err(|message| failed(patch.offset as u32, message))?
        else {
            continue;
        };
        if places.checked(patch.offset as i64).is_none() || patches.insert(patch.offset, text).is_some() {
            return Err(failed(patch.offset as u32, "a relocation is misplaced".into()));
        }
    }
    let jump_tables: HashMap<_, _> =
        code.jump_tables.iter().map(|(branch, targets)| (*branch, targets)).collect();

    let mut text = Text::default();
    for bytes in code.bytes.as_chunks::<{ INSTRUCTION_BYTES as usize }>().0 {
        let (word, offset) = (u128::from_le_bytes(*bytes), text.end());
        (places.here, places.relocated) = (offset, patches.remove(&offset.into()));
        let mut line = render::render(table, word, &mut places)
            .ok_or_else(|| failed(offset, format!("unknown {} encoding {word:#034x}", module.arch)))?;
        if let Some(targets) = jump_tables.get(&offset) {
            let labels: Option<Vec<_>> = targets.iter().map(|&target| places.label(target.into())).collect();
            let labels =
                labels.ok_or_else(|| failed(offset, "a jump table leads outside the function".into()))?;
            line += &format!(" (*\"BRANCH_TARGETS {}\"*)", labels.join(","));
        }
        text.statements.push(Statement {
            text: line.into(),
            line: None,
            immediate: Some((word >> 32) as u32),
        });
    }
    text.labels.extend(code.symbols.iter().cloned());
    text.labels.extend(places.labels.into_iter().map(|(offset, name)| (name, offset)));
    text.labels.sort_by_key(|(_, offset)| *offset);
    Ok(text)
}

/// Names for places in one function.
struct Places<'a> {
    size: usize,
    symbols: HashMap<u32, &'a str>,
    labels: HashMap<u32, String>,
    /// The instruction being decoded.
    here: u32,
    relocated: Option<Relocated>,
}

impl<'a> Places<'a> {
    fn new(code: &'a MachineCode) -> Self {
        let symbols = code.symbols.iter().map(|(name, offset)| (*offset, name.as_str())).collect();
        Self { size: code.bytes.len(), symbols, labels: HashMap::new(), here: 0, relocated: None }
    }

    fn checked(&self, offset: i64) -> Option<u32> {
        u32::try_from(offset)
            .ok()
            .filter(|&offset| offset.is_multiple_of(INSTRUCTION_BYTES) && (offset as usize) < self.size)
    }

    fn label(&mut self, offset: i64) -> Option<String> {
        let (offset, number) = (self.checked(offset)?, self.labels.len());
        Some(self.labels.entry(offset).or_insert_with(|| format!(".L_x_{number}")).clone())
    }

    /// How a relocated operand is written, or `None` if the relocation changes no operand.
    fn patch(&mut self, patch: &Patch, function: &str) -> Result<Option<Relocated>, String> {
        let Patch { symbol, addend, kind, .. } = patch;
        let (before, after, width) = match kind {
            55 => ("`(", ")", 32),
            56 => ("32@lo(", ")", 32),
            57 => ("32@hi(", ")", 32),
            62 => ("32@lo(fun@fdesc(", "))", 32),
            63 => ("32@hi(fun@fdesc(", "))", 32),
            // A call's target, before and from sm_90.
            58 | 75 => ("`(", ")", 48),
            // An address's offset.
            74 => ("`(", ")", 24),
            // These let the driver turn a YIELD into a NOP.
            68 | 69 => return Ok(None),
            _ => return Err(format!("unknown relocation type {kind}, to {symbol}")),
        };
        if symbol.contains(|c: char| !(c.is_ascii_alphanumeric() || "_.$".contains(c))) {
            return Err(format!("unsupported characters in the name {symbol}"));
        }
        let label = if symbol == function && *addend != 0 { self.label(*addend) } else { None };
        let sum = match (label, addend) {
            (Some(label), _) => format!("({symbol} + {label}@srel)"),
            (None, 0) => symbol.clone(),
            (None, ..0) => format!("({symbol} + -{:#x})", addend.unsigned_abs()),
            (None, _) => format!("({symbol} + {addend:#x})"),
        };
        Ok(Some(Relocated { text: format!("{before}{sum}{after}"), width }))
    }
}

impl Surroundings for Places<'_> {
    fn target(&mut self, displacement: i64, is_call: bool) -> Option<String> {
        let offset = self.checked(displacement.checked_add((self.here + INSTRUCTION_BYTES).into())?)?;
        Some(match self.symbols.get(&offset).filter(|_| is_call) {
            Some(name) => format!("`({name})"),
            None => format!("`({})", self.label(offset.into())?),
        })
    }

    fn relocated(&self) -> Option<&Relocated> {
        self.relocated.as_ref()
    }
}
