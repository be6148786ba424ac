//! Reading a linked AMDGPU ELF file. The file is untrusted.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use object::read::elf::{FileHeader, ProgramHeader, Rela, SectionHeader, Sym};
use object::{LittleEndian as LE, elf};
use redden_target::Target;

use super::{Descriptor, Kernel, LoadError, malformed, metadata};
use crate::FaultKind;
use crate::decode::Code;
use crate::isa::{Instruction, Op};
use crate::targets::emulated_names;

/// The most address space that a code object may ask for, zero-filled data included.
const MAX_IMAGE_SIZE: u64 = 4 << 30;
/// Names may share bytes in the file, so their total is bounded separately.
const MAX_NAME_BYTES: usize = 256 << 20;
const ELFOSABI_AMDGPU_HSA: u8 = 64;
const NT_AMDGPU_METADATA: u32 = 32;

/// A parsed code object. Clones share it.
#[derive(Clone, Debug)]
pub struct CodeObject(pub(super) Arc<Contents>);

#[derive(Debug)]
pub(super) struct Contents {
    processor: &'static str,
    target: Target,
    kernels: Vec<Kernel>,
    kernel_index: HashMap<String, usize>,
    globals: Vec<Global>,
    pub code: Code,
    pub segments: Vec<Segment>,
    pub relocations: Vec<Relocation>,
}

/// A variable that the code object defines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    pub name: String,
    /// Its address in the code object.
    pub offset: u64,
    pub size: u64,
}

#[derive(Debug)]
pub(super) struct Segment {
    pub addresses: Range<u64>,
    /// Zeros follow, up to the end of `addresses`.
    pub bytes: Vec<u8>,
    pub executable: bool,
}

/// A 64-bit slot that the loader fills.
#[derive(Debug)]
pub(super) struct Relocation {
    pub offset: u64,
    pub value: RelocationValue,
}

#[derive(Debug)]
pub(super) enum RelocationValue {
    FromBase(u64),
    Absolute(u64),
    Undefined(String),
}

type Header = elf::FileHeader64<LE>;

impl CodeObject {
    pub fn parse(file: &[u8]) -> Result<Self, LoadError> {
        let header = Header::parse(file).map_err(malformed)?;
        header.endian().map_err(malformed)?;
        let (processor, target) = processor(header)?;
        let (segments, mut kernels) = segments_and_kernels(header, file)?;
        let (globals, relocations) = globals_and_relocations(header, file)?;

        let by_name: HashMap<_, _> = globals.iter().map(|global| (&*global.name, global.offset)).collect();
        for kernel in &mut kernels {
            let descriptor = by_name.get(&*kernel.symbol).and_then(|&address| {
                let segment = segments.iter().find(|segment| segment.addresses.contains(&address))?;
                let bytes = segment.bytes.get((address - segment.addresses.start) as usize..)?;
                Some(Descriptor::parse(bytes.first_chunk()?, address))
            });
            kernel.descriptor = descriptor
                .ok_or_else(|| malformed(format!("kernel descriptor `{}` is missing", kernel.symbol)))?;
        }
        let globals = globals.into_iter().filter(|global| !global.name.ends_with(".kd")).collect();
        let (start, text) = match segments.iter().filter(|segment| segment.executable).collect::<Vec<_>>()[..]
        {
            [] => (0, &[][..]),
            [text] => (text.addresses.start, &text.bytes[..]),
            _ => return Err(LoadError::Unsupported("more than one executable segment".into())),
        };
        let code = Code::new(start, text, target.family);
        let kernel_index = kernels.iter().enumerate().map(|(i, kernel)| (kernel.name.clone(), i)).collect();
        Ok(Self(Arc::new(Contents {
            processor,
            target,
            kernels,
            kernel_index,
            globals,
            code,
            segments,
            relocations,
        })))
    }

    /// The name that it was compiled for, such as `gfx1100` or `gfx11-generic`.
    pub fn processor(&self) -> &'static str {
        self.0.processor
    }

    /// A GPU that runs it.
    pub fn target(&self) -> Target {
        self.0.target
    }

    pub fn kernels(&self) -> &[Kernel] {
        &self.0.kernels
    }

    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        self.0.kernel_index.get(name).map(|&index| &self.0.kernels[index])
    }

    /// In order of name.
    pub fn globals(&self) -> &[Global] {
        &self.0.globals
    }

    /// The mnemonic and size of the instruction at an address, or why it cannot run.
    pub fn instruction(&self, address: u64) -> Result<(String, u64), FaultKind> {
        match self.0.code.instruction(address) {
            Instruction { op: Op::Invalid(fault), .. } => Err(*fault),
            instruction => Ok((self.0.code.spell(&instruction), instruction.size.into())),
        }
    }

    /// The symbols whose absence keeps it from loading.
    pub fn undefined_symbols(&self) -> impl Iterator<Item = &str> {
        self.0.relocations.iter().filter_map(|relocation| match &relocation.value {
            RelocationValue::Undefined(name) => Some(name.as_str()),
            RelocationValue::FromBase(_) | RelocationValue::Absolute(_) => None,
        })
    }

    /// The bytes of device memory that loading it takes.
    pub fn image_size(&self) -> u64 {
        self.0.segments.iter().map(|segment| segment.addresses.end).max().unwrap_or(0)
    }
}

fn processor(header: &Header) -> Result<(&'static str, Target), LoadError> {
    if header.e_machine(LE) != elf::EM_AMDGPU {
        return Err(malformed("it is an ELF file for another machine"));
    }
    if header.e_type(LE) != elf::ET_DYN {
        return Err(malformed("it has not been linked (use `ld.lld -shared`)"));
    }
    // ABI version 2 is code object version 4, the first with today's descriptor and metadata.
    if header.e_ident().os_abi != ELFOSABI_AMDGPU_HSA || header.e_ident().abi_version < 2 {
        return Err(LoadError::Unsupported("code objects other than HSA version 4 and later".into()));
    }
    let machine = header.e_flags(LE) as u8;
    Target::of_elf_machine(machine).ok_or_else(|| {
        LoadError::Unsupported(format!(
            "the processor with ELF number {machine:#x}; it runs {}",
            emulated_names()
        ))
    })
}

fn segments_and_kernels(header: &Header, file: &[u8]) -> Result<(Vec<Segment>, Vec<Kernel>), LoadError> {
    let (mut segments, mut kernels) = (Vec::new(), Vec::new());
    let headers = header.program_headers(LE, file).map_err(malformed)?;
    if headers.len() > 32 {
        return Err(malformed("it has more than 32 segments"));
    }
    for segment in headers {
        if segment.p_type(LE) == elf::PT_LOAD {
            let bytes = segment.data(LE, file).map_err(|()| malformed("a segment lies outside the file"))?;
            let (start, size) = (segment.p_vaddr(LE), segment.p_memsz(LE));
            if start.saturating_add(size) > MAX_IMAGE_SIZE || bytes.len() as u64 > size {
                return Err(malformed("a segment is too large"));
            }
            let executable = segment.p_flags(LE) & elf::PF_X != 0;
            segments.push(Segment { addresses: start..start + size, bytes: bytes.to_vec(), executable });
        } else if let Some(notes) = segment.notes(LE, file).map_err(malformed)? {
            for note in notes {
                let note = note.map_err(malformed)?;
                if note.name() == b"AMDGPU" && note.n_type(LE) == NT_AMDGPU_METADATA {
                    kernels.extend(metadata::parse(note.desc())?);
                }
            }
        }
    }
    Ok((segments, kernels))
}

fn globals_and_relocations(
    header: &Header,
    file: &[u8],
) -> Result<(Vec<Global>, Vec<Relocation>), LoadError> {
    const R_AMDGPU_ABS64: u32 = 3;
    const R_AMDGPU_RELATIVE64: u32 = 13;

    let sections = header.sections(LE, file).map_err(malformed)?;
    let dynamic = sections.symbols(LE, file, elf::SHT_DYNSYM).map_err(malformed)?;
    let all = sections.symbols(LE, file, elf::SHT_SYMTAB).map_err(malformed)?;
    let mut name_bytes = 0;
    let mut name = |name: object::Result<&[u8]>| {
        let name = name.map_err(malformed)?;
        name_bytes += name.len();
        if name_bytes > MAX_NAME_BYTES {
            return Err(malformed("its symbol names are too long"));
        }
        Ok(String::from_utf8_lossy(name).into_owned())
    };

    let mut globals = Vec::new();
    for table in [&dynamic, &all] {
        for symbol in table.iter().filter(|s| s.st_type() == elf::STT_OBJECT && !s.is_undefined(LE)) {
            let name = name(table.symbol_name(LE, symbol))?;
            globals.push(Global { name, offset: symbol.st_value(LE), size: symbol.st_size(LE) });
        }
    }
    globals.sort_by(|a, b| a.name.cmp(&b.name));
    globals.dedup_by(|a, b| a.name == b.name);

    let mut relocations = Vec::new();
    for section in sections.iter().filter(|section| section.sh_flags(LE) & u64::from(elf::SHF_ALLOC) != 0) {
        let Some((entries, _)) = section.rela(LE, file).map_err(malformed)? else { continue };
        if relocations.len() + entries.len() > file.len() / size_of::<elf::Rela64<LE>>() {
            return Err(malformed("its relocation sections overlap"));
        }
        for entry in entries {
            let addend = entry.r_addend(LE) as u64;
            let value = match entry.r_type(LE, false) {
                R_AMDGPU_RELATIVE64 => RelocationValue::FromBase(addend),
                R_AMDGPU_ABS64 => {
                    let index = object::SymbolIndex(entry.r_sym(LE, false) as usize);
                    let symbol = dynamic.symbol(index).map_err(malformed)?;
                    let value = symbol.st_value(LE).wrapping_add(addend);
                    match symbol.st_shndx(LE) {
                        elf::SHN_UNDEF => RelocationValue::Undefined(name(dynamic.symbol_name(LE, symbol))?),
                        elf::SHN_ABS => RelocationValue::Absolute(value),
                        _ => RelocationValue::FromBase(value),
                    }
                }
                other => return Err(LoadError::Unsupported(format!("dynamic relocations of type {other}"))),
            };
            relocations.push(Relocation { offset: entry.r_offset(LE), value });
        }
    }
    Ok((globals, relocations))
}
