//! Builds sections and symbols from a listing's items.

use super::scanner::Item;
use crate::object::{Fixup, FixupKind, Object, Role, Section, Statement, Symbol, SymbolKind, Text};
use crate::syntax::{Expression, Kind, Syntax, is_local_label, parse_integer};
use crate::{Arch, DriverWord, Error, ImageKind, Reg};
use std::collections::HashMap;

/// The most initialised data that a listing may hold.
const MAX_DATA_BYTES: u64 = 1 << 28;
const MAX_INSTRUCTIONS: usize = 1 << 24;
const UNNAMED: &str = "kernel";

/// Something that depends on labels yet to come.
enum Deferred<'a> {
    Data { section: usize, offset: usize, size: usize, text: &'a str },
    Size { symbol: usize, text: &'a str },
}

pub struct Assembler<'a> {
    file: &'a str,
    object: Object,
    symbols: HashMap<&'a str, usize>,
    deferred: Vec<(Deferred<'a>, u32)>,
    data_bytes: u64,
    has_code: bool,
    line: u32,
    /// The address comment before the next instruction.
    address: Option<u64>,
    /// The first word since the last instruction that is not part of a listing, and its line.
    prose: Option<(&'a str, u32)>,
    /// A label that names a function if an instruction comes next.
    title: Option<&'a str>,
}

/// `f` for `f__2` or `.text.f__2`.
fn stem(name: &str) -> Option<&str> {
    let (stem, number) = name.trim_start_matches(".text.").rsplit_once("__")?;
    number.parse::<u32>().is_ok().then_some(stem)
}

impl<'a> Assembler<'a> {
    pub fn new(file: &'a str) -> Self {
        let object = Object { is_linked: true, ..Object::default() };
        let (symbols, deferred) = Default::default();
        Self {
            file,
            object,
            symbols,
            deferred,
            data_bytes: 0,
            has_code: false,
            line: 1,
            address: None,
            prose: None,
            title: None,
        }
    }

    pub fn has_code(&self) -> bool {
        self.has_code
    }

    pub fn is_in_unused_section(&self) -> bool {
        self.role() == Some(Role::Unused)
    }

    fn role(&self) -> Option<Role<'_>> {
        self.object.sections.last().map(Section::role)
    }

    /// The function being read.
    fn text(&mut self) -> Option<&mut Text> {
        let section = self.object.sections.last_mut()?;
        section.name.starts_with(".text.").then_some(&mut section.text)
    }

    fn error(&self, message: impl Into<String>) -> Error {
        Error::new(self.file, message).at_line(Some(self.line))
    }

    pub fn take(&mut self, item: Item<'a>, line: u32, architecture: Option<u32>) -> Result<(), Error> {
        self.line = line;
        match item {
            Item::Address(address) => self.address = Some(address),
            Item::Encoding(bits) => {
                if let Some(statement) = self.text().and_then(|text| text.statements.last_mut()) {
                    statement.immediate.get_or_insert((bits >> 32) as u32);
                }
            }
            Item::Directive { name, argument } => self.directive(name, argument)?,
            Item::Label { name, alone } => self.label(name, alone),
            Item::Function(name) => self.start_function(name),
            Item::Instruction(None) => return Err(self.error("the listing is cut: this line is unfinished")),
            Item::Instruction(Some(text)) => {
                self.object.architecture = self.object.architecture.or(architecture);
                self.has_code = true;
                self.instruction(text)?;
            }
            Item::Prose(word) => {
                self.prose.get_or_insert((word, line));
                if !word.starts_with("```") {
                    self.title = None;
                }
            }
            Item::CodeFor(_) => {}
        }
        Ok(())
    }

    /// Words may surround code and data, but not interrupt them.
    fn forbid_prose(&mut self) -> Result<(), Error> {
        self.prose.take().map_or(Ok(()), |(word, line)| {
            if word.starts_with('\x1b') {
                return Err(Error::new(self.file, "has terminal colour codes; save it without them")
                    .at_line(Some(line)));
            }
            let word: String = word.chars().take(60).collect();
            let message = format!("expected an instruction, a label or a directive, not `{word}`");
            Err(Error::new(self.file, message).at_line(Some(line)))
        })
    }

    fn symbol(&mut self, name: &'a str) -> usize {
        *self.symbols.entry(name).or_insert_with(|| {
            self.object.symbols.push(Symbol { name: name.into(), ..Symbol::default() });
            self.object.symbols.len() - 1
        })
    }

    fn start_section(&mut self, name: String) {
        self.object.sections.push(Section::new(name));
        (self.prose, self.title) = (None, None);
    }

    /// Starts a function, unless its section was just opened.
    fn start_function(&mut self, name: &'a str) {
        let is_open =
            self.role() == Some(Role::Text(name)) && self.text().is_some_and(|text| text.end() == 0);
        if !is_open {
            self.start_section(format!(".text.{name}"));
        }
        self.define(name);
    }

    fn define(&mut self, name: &'a str) {
        let (symbol, Some(section)) = (self.symbol(name), self.object.sections.last()) else { return };
        let symbol = &mut self.object.symbols[symbol];
        (symbol.section, symbol.value) = (Some(self.object.sections.len() - 1), section.size);
        if let Some(text) = self.text() {
            text.labels.push((name.into(), text.end()));
        }
    }

    fn label(&mut self, name: &'a str, alone: bool) {
        let declared = self.symbols.get(name).map(|&index| self.object.symbols[index].kind);
        let in_data = self.role().is_some_and(|role| !matches!(role, Role::Text(_)));
        let in_own_section = self.role() == Some(Role::Text(name));
        // nvdisasm numbers the sections and the symbols of namesakes differently.
        let is_namesake = self.object.sections.last().is_some_and(|section| {
            section.size == 0 && stem(&section.name).is_some() && stem(&section.name) == stem(name)
        });
        if in_data || is_namesake || is_local_label(name) || name.starts_with('$') {
            if self.object.sections.is_empty() {
                self.start_unnamed();
            }
            self.define(name);
        } else if let Some(function) = name.strip_prefix(".text.") {
            if self.role() != Some(Role::Text(function)) {
                self.start_function(function);
            }
            self.define(name);
        } else if in_own_section || declared == Some(SymbolKind::Function) || name.starts_with("_Z") {
            self.start_function(name);
        } else {
            self.prose.get_or_insert((name, self.line));
            // On one line, only the end of the function before sets a name apart from the end of a sentence.
            let follows_code = self.prose.is_some_and(|(word, _)| word.as_ptr() == name.as_ptr());
            self.title = (alone || follows_code).then_some(name);
        }
    }

    fn start_unnamed(&mut self) {
        match (self.title, self.object.sections.len()) {
            (Some(name), _) => self.start_function(name),
            (None, 0) => self.start_section(format!(".text.{UNNAMED}")),
            (None, count) => self.start_section(format!(".text.{UNNAMED}_{}", count + 1)),
        }
    }

    fn instruction(&mut self, written: &str) -> Result<(), Error> {
        let mut text = String::with_capacity(written.len());
        for word in written.split_whitespace() {
            text.extend([if text.is_empty() { "" } else { " " }, word]);
        }
        let address = self.address.take();
        let may_start = address
            .map_or_else(|| self.title.is_some() || loads_stack_pointer(&text), |address| address == 0);
        if self.text().is_none_or(|text| may_start && is_finished(text)) {
            self.start_unnamed();
        }
        self.forbid_prose()?;
        let line = Some(self.line);
        let Some(section) = self.object.sections.last_mut() else { return Ok(()) };
        let expected = section.size;
        section.text.statements.push(Statement { text: text.into(), line, immediate: None });
        section.size = section.text.end().into();
        if section.text.statements.len() > MAX_INSTRUCTIONS {
            return Err(self
                .error(format!("the function has more than the limit of {MAX_INSTRUCTIONS} instructions")));
        }
        match address {
            Some(address) if address != expected => Err(self.error(format!(
                "this instruction is at {address:#06x}, but {expected:#06x} comes next; are lines missing or repeated?"
            ))),
            _ => Ok(()),
        }
    }

    fn directive(&mut self, name: &str, argument: &'a str) -> Result<(), Error> {
        self.address = None;
        let (first, rest) =
            argument.split_once(',').map_or((argument, ""), |(first, rest)| (first.trim(), rest.trim()));
        let number_after = |key| super::scanner::architecture(argument, key);
        match (name, self.object.sections.last_mut()) {
            (".section", _) => self.start_section(first.trim_matches('"').into()),
            (".elftype", _) => self.object.is_linked = !argument.contains("ET_REL"),
            (".sectioninfo", Some(section)) => {
                section.registers = number_after("SHI_REGISTERS=").unwrap_or(0)
            }
            (".sectionflags", Some(section)) => section.barriers = number_after("SHF_BARRIERS=").unwrap_or(0),
            (".type" | ".other" | ".size", _) => {
                let index = self.symbol(first);
                let symbol = &mut self.object.symbols[index];
                match name {
                    ".type" if rest == "@function" => symbol.kind = SymbolKind::Function,
                    ".type" if rest.contains("STT_CUDA_TEXTURE") => {
                        symbol.kind = SymbolKind::Reference(ImageKind::Texture)
                    }
                    ".type" if rest.contains("STT_CUDA_SURFACE") => {
                        symbol.kind = SymbolKind::Reference(ImageKind::Surface)
                    }
                    ".type" => symbol.kind = SymbolKind::Variable,
                    ".size" => self.deferred.push((Deferred::Size { symbol: index, text: rest }, self.line)),
                    _ => {
                        [symbol.is_entry, symbol.is_managed, symbol.is_shared] =
                            ["CUDA_ENTRY", "CUDA_MANAGED", "CUDA_SHARED"].map(|mark| rest.contains(mark))
                    }
                }
            }
            (".align", Some(section)) if !section.name.starts_with(".text.") => {
                let align = parse_integer(argument)
                    .map(|align| align as u64)
                    .filter(|align| (1..=1 << 24).contains(align));
                let Some(align) = align else { return Err(self.error("invalid alignment")) };
                (section.align, section.size) =
                    (section.align.max(align), section.size.next_multiple_of(align));
            }
            (".zero" | ".byte" | ".short" | ".word" | ".dword", _) => self.data(name, argument)?,
            // Visibility and entry sizes change nothing within one module.
            _ => {}
        }
        Ok(())
    }

    fn data(&mut self, directive: &str, argument: &'a str) -> Result<(), Error> {
        self.forbid_prose()?;
        if self.role().is_none_or(|role| matches!(role, Role::Text(_))) {
            return Err(self.error(format!("{directive} is outside any data section")));
        }
        let index = self.object.sections.len() - 1;
        let section = &mut self.object.sections[index];
        let size = match directive {
            ".byte" => 1,
            ".short" => 2,
            ".word" => 4,
            ".dword" => 8,
            _ => {
                let end = parse_integer(argument)
                    .and_then(|count| section.size.checked_add(count.try_into().ok()?));
                let Some(end) = end.filter(|&end| end < 1 << 48) else {
                    return Err(self.error("invalid size"));
                };
                section.size = end;
                return Ok(());
            }
        };
        for text in argument.split(',').map(str::trim) {
            self.data_bytes += section.size + size as u64 - section.bytes.len() as u64;
            if self.data_bytes > MAX_DATA_BYTES {
                return Err(self.error("the listing has more than the limit of 256 MiB of initialised data"));
            }
            let offset = section.size as usize;
            let number = parse_integer(text);
            section.bytes.resize(offset, 0);
            section.bytes.extend(&number.unwrap_or(0).to_le_bytes()[..size]);
            section.size += size as u64;
            if number.is_none() {
                self.deferred.push((Deferred::Data { section: index, offset, size, text }, self.line));
            }
        }
        Ok(())
    }

    fn evaluate(&self, text: &'a str) -> Result<(Option<&'a str>, i64), String> {
        if text.is_empty() {
            return Err("a value is missing".into());
        }
        Expression::parse(text)?.symbol_and_addend(|name| {
            let symbol = &self.object.symbols[*self.symbols.get(name)?];
            symbol.section.map(|_| symbol.value as i64)
        })
    }

    fn resolve_data(
        &mut self,
        section: usize,
        offset: usize,
        size: usize,
        text: &'a str,
    ) -> Result<(), String> {
        if let Some(handle) = text.strip_prefix("[20@lo(0x0)=").and_then(|rest| rest.strip_suffix(']')) {
            let name = handle.trim_start_matches("fun@R_CUDA_SURF_HEADER_INDEX(").trim_end_matches(')');
            let (offset, kind, symbol) = (offset as u64, FixupKind::ImageHandle, self.symbol(name));
            self.object.sections[section].fixups.push(Fixup { offset, kind, symbol, addend: 0 });
            return Ok(());
        }
        let call = text.split_once('(').filter(|(function, _)| function.contains('@'));
        let (function, text) = call.map_or(("", text), |(function, _)| (function, &text[function.len()..]));
        let kind = match function {
            "" | "index@" | "fun@R_CUDA_G64" | "fun@unified" => FixupKind::Address,
            "fun@fdesc" => FixupKind::KernelDescriptor,
            other => return Err(format!("unknown relocation {other}")),
        };
        let (name, addend) = self.evaluate(text)?;
        let number = match name.map(|name| self.symbol(name)) {
            None => addend,
            Some(symbol) if function == "index@" => symbol as i64,
            Some(symbol) if size == 8 => {
                self.object.sections[section].fixups.push(Fixup {
                    offset: offset as u64,
                    kind,
                    symbol,
                    addend,
                });
                0
            }
            Some(_) => return Err(format!("unsupported {size}-byte relocation {text}")),
        };
        self.object.sections[section].bytes[offset..][..size].copy_from_slice(&number.to_le_bytes()[..size]);
        Ok(())
    }

    fn resolve_size(&mut self, symbol: usize, text: &'a str) -> Result<(), String> {
        let size = self.evaluate(text.split(',').next().unwrap_or_default());
        let symbol = &mut self.object.symbols[symbol];
        // Datasets drop the label at a function's end, but keep the padding before it.
        let section = symbol.section.map(|section| &self.object.sections[section]);
        let is_padded = section
            .and_then(|section| section.text.statements.last())
            .is_some_and(|last| matches!(unguarded_mnemonic(last), Some("NOP" | "BRA")));
        if !is_padded {
            symbol.size = size?.1 as u64;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Object, Error> {
        for section in &self.object.sections {
            if let Role::Text(name) = section.role()
                && !is_finished(&section.text)
            {
                let line = section.text.statements.last().and_then(|last| last.line).unwrap_or(self.line);
                let message =
                    format!("the listing is cut: {name} does not end with a branch, return or exit");
                return Err(Error::new(self.file, message).at_line(Some(line)));
            }
        }
        for (deferred, line) in std::mem::take(&mut self.deferred) {
            self.line = line;
            let resolved = match deferred {
                Deferred::Data { section, offset, size, text } => {
                    self.resolve_data(section, offset, size, text)
                }
                Deferred::Size { symbol, text } => self.resolve_size(symbol, text),
            };
            resolved.map_err(|message| self.error(format!("{message}; is the listing cut?")))?;
        }
        Ok(self.object)
    }
}

/// Whether control cannot run off the end, once the padding is set aside.
fn is_finished(text: &Text) -> bool {
    let last = text.statements.iter().rev().map(unguarded_mnemonic).find(|&mnemonic| mnemonic != Some("NOP"));
    matches!(last.flatten(), Some("BRA" | "BRX" | "BRXU" | "EXIT" | "RET" | "BPT"))
}

fn unguarded_mnemonic(statement: &Statement) -> Option<&str> {
    Syntax::parse(&statement.text).ok().filter(|syntax| syntax.guard.is_none()).map(|syntax| syntax.mnemonic)
}

/// Whether it is the instruction that every kernel starts with, on any architecture.
fn loads_stack_pointer(text: &str) -> bool {
    let is_stack_pointer = |offset: i64| {
        Arch::ALL.iter().any(|arch| arch.driver_word(offset as u32) == Some(DriverWord::StackPointer))
    };
    Syntax::parse(text).is_ok_and(|syntax| match &syntax.operands[..] {
        [dst, .., last] => {
            dst.kind == Kind::Reg(Reg::R(1)) && last.bank0_offset().is_some_and(is_stack_pointer)
        }
        _ => false,
    })
}
