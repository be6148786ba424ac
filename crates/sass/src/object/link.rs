//! Turns sections and symbols into a module: gives functions their addresses, and resolves relocations.

use super::info::{self, JumpTable};
use super::{Fixup, FixupKind, Named, Object, Role, Section, SymbolKind};
use crate::device_runtime;
use crate::source::{MachineCode, Patch, Source};
use crate::syntax::is_local_label;
use crate::{
    Arch, External, Function, FunctionId, INSTRUCTION_BYTES, Module, Parameter, Relocation, RelocationTarget,
    Segment, SegmentId, SegmentKind, Symbol,
};
use std::collections::HashMap;
use std::{mem, sync::OnceLock};

const FIRST_CODE_ADDRESS: u64 = 0x1_0000;
const CODE_ALIGN: u64 = 0x100;
const BANK_BYTES: u64 = 0x1_0000;

/// What a section became.
#[derive(Clone, Copy)]
enum Placed {
    Function(FunctionId),
    Segment(SegmentId),
    Nothing,
}

struct Linker<'a> {
    object: &'a Object,
    module: Module,
    placed: Vec<Placed>,
    by_name: HashMap<&'a str, usize>,
    jump_tables: Vec<Vec<JumpTable>>,
}

impl Object {
    pub fn into_module(mut self, name: &str, arch: Arch, image: Vec<u8>) -> Result<Module, String> {
        if !self.is_linked {
            self.lay_out_shared(arch);
        }
        let module = Module {
            name: name.into(),
            arch,
            virtual_arch: self.virtual_architecture.unwrap_or(arch.number()),
            functions: Vec::new(),
            segments: Vec::new(),
            symbols: Vec::new(),
            references: Vec::new(),
            image,
            names: HashMap::new(),
            source: Source::Listing(Vec::new()),
            code: Vec::new(),
        };
        let (placed, by_name, jump_tables) = Default::default();
        let mut linker = Linker { object: &self, module, placed, by_name, jump_tables };
        for section in &self.sections {
            linker.place(section)?;
        }
        linker.name_symbols()?;
        for (index, section) in self.sections.iter().enumerate() {
            linker.fill(index, section).map_err(|message| format!("in {}: {message}", section.name))?;
        }
        for section in &self.sections {
            linker.add_references(section).map_err(|message| format!("in {}: {message}", section.name))?;
        }
        linker.finish_functions();
        let Linker { mut module, placed, jump_tables, .. } = linker;
        module.code.resize_with(module.functions.len(), OnceLock::new);
        module.source = self.take_code(&placed, jump_tables);
        Ok(module)
    }

    fn take_code(&mut self, placed: &[Placed], jump_tables: Vec<Vec<JumpTable>>) -> Source {
        let is_listing = self.sections.iter().any(|section| !section.text.statements.is_empty());
        let sections = self.sections.iter_mut().filter(|section| matches!(section.role(), Role::Text(_)));
        if is_listing {
            return Source::Listing(sections.map(|section| mem::take(&mut section.text)).collect());
        }
        let patch = |fixup: &Fixup| Patch {
            offset: fixup.offset,
            // The kinds that data has mean nothing in code, and are refused as the unknown type 0.
            kind: if let FixupKind::Other(kind) = fixup.kind { kind } else { 0 },
            symbol: self.symbols[fixup.symbol].name.clone(),
            addend: fixup.addend,
        };
        let code = |(section, jump_tables): (&mut Section, _)| MachineCode {
            bytes: mem::take(&mut section.bytes),
            symbols: Vec::new(),
            patches: section.fixups.iter().map(patch).collect(),
            jump_tables,
        };
        let mut functions: Vec<_> = sections.zip(jump_tables).map(code).collect();
        for symbol in self.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Function) {
            if let Some(Placed::Function(id)) = symbol.section.map(|section| placed[section])
                && let Ok(offset) = symbol.value.try_into()
            {
                functions[id.0 as usize].symbols.push((symbol.name.clone(), offset));
            }
        }
        Source::Cubin { functions, disassembly: OnceLock::new() }
    }
}

impl<'a> Linker<'a> {
    fn place(&mut self, section: &'a Section) -> Result<(), String> {
        let placed = match section.role() {
            Role::Text(name) => Placed::Function(self.add_function(name, section)?),
            Role::Bank(bank) => Placed::Segment(self.add_segment(SegmentKind::Constant { bank }, section)?),
            Role::Global => Placed::Segment(self.add_segment(SegmentKind::Global, section)?),
            Role::Info(_)
            | Role::Shared(_)
            | Role::CommonShared
            | Role::Parameters(_)
            | Role::OwnConstants(_)
            | Role::Unused => Placed::Nothing,
        };
        self.placed.push(placed);
        Ok(())
    }

    fn add_function(&mut self, name: &'a str, section: &Section) -> Result<FunctionId, String> {
        let functions = &mut self.module.functions;
        let after = |last: &Function| (last.address + u64::from(last.size) + 1).next_multiple_of(CODE_ALIGN);
        let address = functions.last().map_or(FIRST_CODE_ADDRESS, after);
        if section.size == 0 || !section.size.is_multiple_of(INSTRUCTION_BYTES.into()) {
            return Err(format!("is cut or corrupt: {name} has {} bytes of code", section.size));
        }
        if address.saturating_add(section.size) > u32::MAX.into() {
            return Err("has more than the limit of 4 GiB of code".into());
        }
        if self.by_name.insert(name, functions.len()).is_some() {
            return Err(format!("defines {name} twice"));
        }
        let size = device_runtime::replacement(name, self.module.arch)
            .map_or(section.size as u32, |text| text.end());
        let (registers, barriers) = (section.registers, section.barriers);
        functions.push(Function {
            name: name.into(),
            address,
            size,
            registers,
            barriers,
            ..Function::default()
        });
        self.jump_tables.push(Vec::new());
        Ok(FunctionId(functions.len() as u32 - 1))
    }

    fn add_segment(&mut self, kind: SegmentKind, section: &Section) -> Result<SegmentId, String> {
        let (name, size, align) = (section.name.clone(), section.size, section.align.max(1));
        let limit = if kind == SegmentKind::Global { 1 << 40 } else { BANK_BYTES };
        if size > limit || !align.is_power_of_two() || align > 1 << 24 {
            return Err(format!("is corrupt: {name} has size {size} and alignment {align}"));
        }
        let bytes = section.bytes.clone();
        self.module.segments.push(Segment { name, kind, size, align, bytes, relocations: Vec::new() });
        Ok(SegmentId(self.module.segments.len() as u32 - 1))
    }

    fn meaning(&self, symbol: &super::Symbol) -> Named {
        let small = u32::try_from(symbol.value).map_err(|_| Named::Unusable("has a corrupt address"));
        let Some(index) = symbol.section else {
            return match (Named::undefined(&symbol.name), symbol.kind) {
                (Some(external), _) => external,
                (None, SymbolKind::Function) => Named::External(External::Unsupported),
                // The compiler suggests where the system's shared memory goes, and the driver may follow it.
                _ if symbol.name.starts_with(".nv.reservedSmem.") && symbol.value != 0 => {
                    small.map_or_else(|bad| bad, Named::Number)
                }
                _ => Named::Unusable(
                    "is not defined in the input; use the linked program, or its full listing",
                ),
            };
        };
        let named = match (self.placed[index], self.object.sections[index].role()) {
            (Placed::Segment(segment), _) => Ok(Named::Data { segment, offset: symbol.value }),
            (Placed::Function(function), _) => small.map(|offset| Named::Code { function, offset }),
            (_, Role::OwnConstants(_)) => small.map(|offset| Named::OwnConstant { offset }),
            (_, Role::Shared(_) | Role::CommonShared) => small.map(Named::Number),
            _ => Err(Named::Unusable("is in a section that redden does not load")),
        };
        named.unwrap_or_else(|unusable| unusable)
    }

    fn name_symbols(&mut self) -> Result<(), String> {
        for symbol in self.object.symbols.iter().filter(|symbol| !is_local_label(&symbol.name)) {
            let named = self.meaning(symbol);
            let known = self.module.names.entry(symbol.name.clone()).or_insert(named);
            if *known != named {
                *known = Named::Unusable("names more than one thing");
            }
            match (named, symbol.kind) {
                (Named::Code { function, offset: 0 }, _) if symbol.is_entry => {
                    self.module.functions[function.0 as usize].is_kernel = true;
                }
                (Named::Data { segment, offset }, SymbolKind::Variable) => {
                    let (name, size, managed) = (symbol.name.clone(), symbol.size, symbol.is_managed);
                    if offset.saturating_add(size) > self.module.segment(segment).size {
                        return Err(format!("is cut or corrupt: {name} runs past the end of its section"));
                    }
                    self.module.symbols.push(Symbol { name, segment, offset, size, managed });
                }
                (_, SymbolKind::Reference(kind)) => self.module.references.push((symbol.name.clone(), kind)),
                _ => {}
            }
        }
        self.module.symbols.sort_by_key(|symbol| (symbol.segment, symbol.offset));
        Ok(())
    }

    fn owner(&self, name: &str) -> Result<usize, String> {
        self.by_name
            .get(name)
            .copied()
            .ok_or_else(|| format!("the code of {name} is missing; is the input cut?"))
    }

    /// Records what a section says about a function or segment.
    fn fill(&mut self, index: usize, section: &Section) -> Result<(), String> {
        match (section.role(), self.placed[index]) {
            (_, Placed::Segment(id)) => {
                let relocations = section.fixups.iter().map(|fixup| self.relocation(fixup, section));
                let mut relocations = relocations.collect::<Result<Vec<_>, _>>()?;
                relocations.sort_by_key(|relocation| relocation.offset);
                self.module.segments[id.0 as usize].relocations = relocations;
            }
            (Role::Info(owner), _) => self.describe(owner, section)?,
            (Role::Shared(name), _) if !name.starts_with("reserved.") => {
                // The linker counts the system's part in.
                let base = self.module.arch.shared_base();
                let size = u32::try_from(section.size).map_err(|_| "the size is corrupt")?;
                let owner = self.owner(name)?;
                self.module.functions[owner].shared_bytes = size.saturating_sub(base);
            }
            (Role::OwnConstants(name), _) => {
                let owner = self.owner(name)?;
                self.module.functions[owner].constants = self.own_constants(section)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// The driver puts the handles of a kernel's references after its parameters, so here they are parameters too.
    fn add_references(&mut self, section: &Section) -> Result<(), String> {
        let (Role::Parameters(name), false) = (section.role(), section.fixups.is_empty()) else {
            return Ok(());
        };
        let owner = self.owner(name)?;
        let base = self.module.parameter_base(FunctionId(owner as u32));
        let function = &mut self.module.functions[owner];
        let mut fixups = section.fixups.clone();
        fixups.sort_by_key(|fixup| fixup.offset);
        for Fixup { offset: at, kind, symbol, .. } in fixups {
            let name = &self.object.symbols[symbol].name;
            let offset =
                at.checked_sub(base.into()).and_then(|offset| u16::try_from(offset).ok()).map(u32::from);
            let offset = offset
                .filter(|&offset| kind == FixupKind::ImageHandle && offset >= function.parameter_bytes());
            let offset = offset.ok_or_else(|| format!("the relocation to {name} at {at:#x} is invalid"))?;
            // Copies of the handle fill any gap before it, since only alignment can leave one between parameters.
            for offset in (function.parameter_bytes().next_multiple_of(4)..offset).step_by(4).chain([offset])
            {
                function.parameters.push(Parameter { offset, size: 4 });
                function.references.push(name.clone());
            }
        }
        Ok(())
    }

    fn relocation(&self, fixup: &Fixup, section: &Section) -> Result<Relocation, String> {
        let (symbol, offset) = (&self.object.symbols[fixup.symbol], fixup.offset);
        let target = match fixup.kind {
            FixupKind::Other(number) => {
                return Err(format!("unknown relocation type {number} at {offset:#x}"));
            }
            // What is undefined gets an address that faults, so that only the kernels that use it fail.
            FixupKind::Address if symbol.section.is_none() && symbol.kind != SymbolKind::Function => {
                Named::undefined(&symbol.name).unwrap_or(Named::External(External::Unsupported)).target(0)
            }
            FixupKind::Address => self.meaning(symbol).target(fixup.addend),
            FixupKind::ImageHandle => None,
            FixupKind::KernelDescriptor => Some(RelocationTarget::External(External::Unsupported)),
        };
        let target = target.filter(|_| offset.saturating_add(8) <= section.size);
        let target =
            target.ok_or_else(|| format!("the relocation to {} at {offset:#x} is invalid", symbol.name))?;
        Ok(Relocation { offset, target })
    }

    fn own_constants(&self, section: &Section) -> Result<Vec<u8>, String> {
        if section.size > BANK_BYTES {
            return Err("it is larger than a constant bank".into());
        }
        let mut bytes = section.bytes.clone();
        bytes.resize(section.size as usize, 0);
        for fixup in &section.fixups {
            let Relocation { offset, target } = self.relocation(fixup, section)?;
            if let RelocationTarget::Data { .. } = target {
                return Err(format!("unsupported address of data at {offset:#x}"));
            }
            let address = self.module.resolve(target, |_| 0);
            bytes[offset as usize..][..8].copy_from_slice(&address.to_le_bytes());
        }
        Ok(bytes)
    }

    fn describe(&mut self, owner: Option<&str>, section: &Section) -> Result<(), String> {
        const MALFORMED: &str = "an attribute is cut or corrupt";
        let owner = owner.map(|name| self.owner(name)).transpose()?;
        let mut bytes = section.bytes.clone();
        // A listing may end the last attribute with zeros, which are not stored.
        bytes.resize(section.size.min(bytes.len() as u64 + 16) as usize, 0);
        for attribute in info::parse(&bytes).ok_or(MALFORMED)? {
            let subject = match attribute.subject() {
                Some(symbol) => match self.meaning(self.object.symbols.get(symbol).ok_or(MALFORMED)?) {
                    Named::Code { function, offset: 0 } => Some(function.0 as usize),
                    _ => None,
                },
                None => owner,
            };
            if let Some(index) = subject {
                attribute
                    .apply(&mut self.module.functions[index], &mut self.jump_tables[index])
                    .ok_or(MALFORMED)?;
            }
        }
        Ok(())
    }

    fn finish_functions(&mut self) {
        for function in &mut self.module.functions {
            function.parameters.sort_by_key(|parameter| parameter.offset);
        }
        // Where device functions share their kernel's section, its stated stack leaves out recursion among them.
        for symbol in &self.object.symbols {
            let is_helper = symbol.name.contains("$__cuda_");
            if let (Named::Code { function, offset: 1.. }, SymbolKind::Function, false) =
                (self.meaning(symbol), symbol.kind, is_helper)
            {
                self.module.functions[function.0 as usize].stack_bytes = None;
            }
        }
    }
}
