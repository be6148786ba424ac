//! Cubins: ELF files with NVIDIA's own section types, flags and relocations.

use super::field;
use crate::ImageKind;
use crate::object::{Fixup, FixupKind, Object, Role, Section, Symbol, SymbolKind};
use object::read::elf::{FileHeader, SectionHeader, SectionTable, Sym};
use object::{LittleEndian as LE, SymbolIndex, elf};
use std::collections::{HashMap, HashSet};

type Header = elf::FileHeader64<LE>;

/// The types that uninitialised global, local and shared memory have before linking, and reserved shared memory.
const UNINITIALISED: [u32; 4] = [0x7000_0007, 0x7000_0009, 0x7000_000a, 0x7000_0015];
/// From this ABI version, the architecture is in the second byte of the flags instead of the first.
const CUDA_13_ABI: u8 = 8;
const STO_MANAGED: u8 = 0x04;
const STO_ENTRY: u8 = 0x10;
const STO_SPACE: u8 = 0xe0;
const STO_SHARED: u8 = 0x40;
const STT_CUDA_TEXTURE: u8 = 10;
const STT_CUDA_SURFACE: u8 = 12;
const STT_CUDA_OBJECT: u8 = 13;

pub fn occupies_file(section_type: u32) -> bool {
    section_type != elf::SHT_NOBITS && !UNINITIALISED.contains(&section_type)
}

/// 89 for sm_89, from the header alone.
pub fn architecture(bytes: &[u8]) -> Option<u32> {
    let header = Header::parse(bytes).ok()?;
    let shift = if header.e_ident.abi_version >= CUDA_13_ABI { 8 } else { 0 };
    Some(header.e_flags(LE) >> shift & 0xff)
}

pub fn parse(bytes: &[u8]) -> Result<Object, String> {
    read(bytes).map_err(|error| format!("is a cut or corrupt cubin: {error}"))
}

type Failure = Box<dyn std::error::Error>;

/// Counts what is copied out of the file, so that overlapping sections or names cannot multiply it.
struct Allowance(usize);

impl Allowance {
    fn take<'a>(&mut self, bytes: &'a [u8]) -> Result<&'a [u8], Failure> {
        self.0 = self.0.checked_sub(bytes.len()).ok_or("its parts overlap")?;
        Ok(bytes)
    }

    fn name(&mut self, bytes: &[u8]) -> Result<String, Failure> {
        Ok(String::from_utf8_lossy(self.take(bytes)?).into_owned())
    }
}

fn read(bytes: &[u8]) -> Result<Object, Failure> {
    let header = Header::parse(bytes)?;
    let table = header.sections(LE, bytes)?;
    if table.is_empty() {
        return Err("it has no sections".into());
    }
    header.program_headers(LE, bytes)?;
    let virtual_architecture = match table.section_by_name(LE, b".note.nv.cuinfo") {
        Some((_, note)) => field(note.data(LE, bytes)?, 0x1a, 2).map(|number| number as u32),
        None => (header.e_ident.abi_version < CUDA_13_ABI).then(|| header.e_flags(LE) >> 16 & 0xff),
    };
    let mut object = Object {
        architecture: architecture(bytes),
        virtual_architecture,
        is_linked: header.e_type(LE) != elf::ET_REL,
        ..Object::default()
    };
    let mut allowance = Allowance(4 * bytes.len());
    for header in table.iter() {
        let mut section = Section::new(allowance.name(table.section_name(LE, header)?)?);
        section.size = header.sh_size(LE);
        section.align = header.sh_addralign(LE);
        if !matches!(section.role(), Role::Unused | Role::Parameters(_)) && occupies_file(header.sh_type(LE))
        {
            section.bytes = allowance.take(header.data(LE, bytes)?)?.to_vec();
        }
        if let Role::Text(_) = section.role() {
            if section.bytes.len() as u64 != section.size {
                return Err(format!("{} has no contents", section.name).into());
            }
            section.registers = header.sh_info(LE) >> 24;
            section.barriers = (header.sh_flags(LE) >> 20 & 0x1f) as u32;
        }
        object.sections.push(section);
    }
    read_symbols(&mut object, &table, bytes, &mut allowance)?;
    tell_namesakes_apart(&mut object, &table);
    for header in table.iter() {
        let has_addends = match header.sh_type(LE) {
            elf::SHT_REL => false,
            elf::SHT_RELA => true,
            _ => continue,
        };
        let section =
            object.sections.get_mut(header.sh_info(LE) as usize).ok_or("a relocation has no section")?;
        if section.role() != Role::Unused {
            for entry in allowance.take(header.data(LE, bytes)?)?.chunks(if has_addends { 24 } else { 16 }) {
                let fixup =
                    fixup(entry, has_addends, section).filter(|fixup| fixup.symbol < object.symbols.len());
                section
                    .fixups
                    .push(fixup.ok_or_else(|| format!("a relocation in {} is invalid", section.name))?);
            }
        }
    }
    Ok(object)
}

fn read_symbols(
    object: &mut Object,
    table: &SectionTable<Header>,
    bytes: &[u8],
    allowance: &mut Allowance,
) -> Result<(), Failure> {
    let symbols = table.symbols(LE, bytes, elf::SHT_SYMTAB)?;
    for (index, symbol) in symbols.iter().enumerate() {
        let section = symbols.symbol_section(LE, symbol, SymbolIndex(index))?.map(|section| section.0);
        if section.is_some_and(|section| section >= object.sections.len()) {
            return Err("a symbol is in a section that does not exist".into());
        }
        object.symbols.push(Symbol {
            name: allowance.name(symbols.symbol_name(LE, symbol)?)?,
            section,
            value: symbol.st_value(LE),
            size: symbol.st_size(LE),
            kind: match symbol.st_type() {
                elf::STT_FUNC => SymbolKind::Function,
                elf::STT_OBJECT | STT_CUDA_OBJECT => SymbolKind::Variable,
                STT_CUDA_TEXTURE => SymbolKind::Reference(ImageKind::Texture),
                STT_CUDA_SURFACE => SymbolKind::Reference(ImageKind::Surface),
                _ => SymbolKind::Label,
            },
            is_entry: symbol.st_other() & STO_ENTRY != 0,
            is_managed: symbol.st_other() & STO_MANAGED != 0,
            is_shared: symbol.st_other() & STO_SPACE == STO_SHARED,
        });
    }
    Ok(())
}

/// Linking keeps each file's own strings and helper routines under the names that they had. The later ones get the
/// suffixes that nvdisasm gives them, since it may have to disassemble code that refers to them.
fn tell_namesakes_apart(object: &mut Object, table: &SectionTable<Header>) {
    let (mut taken, mut renamed) = (HashSet::new(), 0);
    for symbol in
        object.symbols.iter_mut().filter(|symbol| symbol.section.is_some() && !symbol.name.is_empty())
    {
        if !taken.insert(symbol.name.clone()) {
            symbol.name += &format!("__{renamed}");
            renamed += 1;
        }
    }
    let mut counts = HashMap::new();
    let earlier =
        |section: &Section| *counts.entry(section.name.clone()).and_modify(|count| *count += 1).or_insert(0);
    let earlier: Vec<u32> = object.sections.iter().map(earlier).collect();
    for (index, (section, header)) in object.sections.iter_mut().zip(table.iter()).enumerate() {
        let function = match section.role() {
            Role::Text(_) => index,
            Role::Info(Some(_)) | Role::Shared(_) | Role::Parameters(_) | Role::OwnConstants(_) => {
                header.sh_info(LE) as usize
            }
            _ => continue,
        };
        if let Some(number @ 1..) = earlier.get(function) {
            section.name += &format!("__{number}");
        }
    }
}

fn fixup(entry: &[u8], has_addend: bool, section: &Section) -> Option<Fixup> {
    let offset = field(entry, 0, 8)?;
    let kind = match field(entry, 8, 4)? as u32 {
        // Plain, generic and unified addresses; redden gives each thing just one.
        2 | 4 | 102 => FixupKind::Address,
        6 | 52 => FixupKind::ImageHandle,
        35 => FixupKind::KernelDescriptor,
        other => FixupKind::Other(other),
    };
    let addend = match (has_addend, kind) {
        (true, _) => field(entry, 16, 8)?,
        (false, FixupKind::Address) => field(&section.bytes, usize::try_from(offset).ok()?, 8)?,
        (false, _) => 0,
    };
    Some(Fixup { offset, kind, symbol: field(entry, 12, 4)? as usize, addend: addend as i64 })
}
