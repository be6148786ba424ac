//! The code object's file: lld's sections, in lld's order, in three segments.

use object::read::elf::{FileHeader as _, Sym as _};
use object::write::StringId;
use object::write::elf::{FileHeader, ProgramHeader, Rel, SectionHeader, SectionIndex, Sym, Writer};
use object::{Endianness, LittleEndian as LE, elf};

use super::{ADDRESS_BYTES, Object, Part, R_AMDGPU_ABS64, R_AMDGPU_RELATIVE64, Symbol};

const PAGE_BYTES: u64 = 4096;
const PROGRAM_HEADERS: u32 = 7;
const PROGRAM_HEADER_BYTES: u64 = size_of::<elf::ProgramHeader64<LE>>() as u64;
const FILE_HEADER_BYTES: u64 = size_of::<elf::FileHeader64<LE>>() as u64;
const RELOCATION_BYTES: u64 = size_of::<elf::Rela64<LE>>() as u64;
const SYMBOL_BYTES: u64 = size_of::<elf::Sym64<LE>>() as u64;
const DYNAMIC_BYTES: u64 = size_of::<elf::Dyn64<LE>>() as u64;
/// Those about symbols, and the last. Relocations add [`RELOCATION_TAGS`].
const DYNAMIC_TAGS: usize = 6;
const RELOCATION_TAGS: usize = 3;

impl Part {
    /// Its name, type and flags.
    fn header(self) -> (&'static str, u32, u32) {
        match self {
            Self::Note => (".note", elf::SHT_NOTE, 0),
            Self::Rodata => (".rodata", elf::SHT_PROGBITS, 0),
            Self::Text => (".text", elf::SHT_PROGBITS, elf::SHF_EXECINSTR),
            Self::Got => (".got", elf::SHT_PROGBITS, elf::SHF_WRITE),
            Self::Data => (".data", elf::SHT_PROGBITS, elf::SHF_WRITE),
            Self::Bss => (".bss", elf::SHT_NOBITS, elf::SHF_WRITE),
        }
    }
}

/// Where a part lies in the file.
#[derive(Clone, Copy)]
struct Slot {
    index: SectionIndex,
    name: StringId,
    offset: u64,
}

/// A range of the file, and how far its addresses are ahead of its offsets.
#[derive(Clone, Copy, Default)]
struct Span {
    offset: u64,
    end: u64,
    bias: u64,
}

impl Span {
    fn address(self) -> u64 {
        self.offset + self.bias
    }

    fn size(self) -> u64 {
        self.end - self.offset
    }
}

/// Where everything lies. The read-only segment's addresses are its offsets.
#[derive(Default)]
struct Layout {
    slots: [Option<Slot>; Part::COUNT],
    dynsym: u64,
    hash: u64,
    dynstr: Span,
    /// The name and offset of `.rela.dyn`.
    relocations: Option<(StringId, u64)>,
    dynamic: Span,
    read_only: Span,
    text: Span,
    writable: Span,
    /// The symbols of `.dynsym` and of `.symtab`, with their names there. Neither has the null symbol.
    exported: Vec<(usize, StringId)>,
    listed: Vec<(usize, StringId)>,
}

struct File<'a> {
    object: Object<'a>,
    writer: Writer<'a>,
    layout: Layout,
}

pub(super) fn code_object(object: Object) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let writer = Writer::new(Endianness::Little, true, &mut bytes);
    let mut file = File { object, writer, layout: Layout::default() };
    file.lay_out();
    file.object.relocate()?;
    file.write_headers().map_err(|error| error.to_string())?;
    file.write_contents();
    file.write_section_headers();
    Ok(bytes)
}

impl File<'_> {
    fn end(&self) -> u64 {
        self.writer.reserved_len() as u64
    }

    /// A segment gets pages of its own by the choice of its addresses, so the file needs no padding.
    fn next_bias(&self, previous: Span, parts: &[Part]) -> u64 {
        let align =
            parts.iter().map(|&part| self.object.sections[part as usize].align).fold(PAGE_BYTES, u64::max);
        (previous.bias + PAGE_BYTES).next_multiple_of(align)
    }

    /// An empty part gets no section.
    fn reserve(&mut self, part: Part, bias: u64) {
        let section = &mut self.object.sections[part as usize];
        let offset = self.writer.reserve(section.bytes.len(), section.align.max(1) as usize) as u64;
        section.address = offset + bias;
        if section.size > 0 {
            let name = self.writer.add_section_name(part.header().0.as_bytes());
            self.layout.slots[part as usize] =
                Some(Slot { index: self.writer.reserve_section_index(), name, offset });
        }
    }

    fn lay_out(&mut self) {
        self.writer.reserve_file_header();
        self.writer.reserve_program_headers(PROGRAM_HEADERS);
        self.writer.reserve_null_section_index();
        self.reserve(Part::Note, 0);
        self.reserve_dynamic_tables();
        self.reserve(Part::Rodata, 0);
        self.layout.read_only = Span { offset: 0, end: self.end(), bias: 0 };

        let bias = self.next_bias(self.layout.read_only, &[Part::Text]);
        self.reserve(Part::Text, bias);
        let offset = self.object.sections[Part::Text as usize].address - bias;
        self.layout.text = Span { offset, end: self.end(), bias };

        let bias = self.next_bias(self.layout.text, &[Part::Data, Part::Bss]);
        self.writer.reserve_dynamic_section_index();
        let tags = DYNAMIC_TAGS + self.layout.relocations.map_or(0, |_| RELOCATION_TAGS);
        let offset = self.writer.reserve_dynamic(tags) as u64;
        self.layout.dynamic = Span { offset, end: offset + tags as u64 * DYNAMIC_BYTES, bias };
        [Part::Got, Part::Data, Part::Bss].into_iter().for_each(|part| self.reserve(part, bias));
        self.layout.writable = Span { offset, end: self.end(), bias };

        self.reserve_symbol_table();
        self.writer.reserve_section_headers();
    }

    fn reserve_dynamic_tables(&mut self) {
        let Self { object, writer, layout } = self;
        writer.reserve_null_dynamic_symbol_index();
        writer.require_dynstr();
        for (index, symbol) in object.symbols.iter().enumerate().filter(|(_, symbol)| symbol.is_exported()) {
            writer.reserve_dynamic_symbol_index();
            layout.exported.push((index, writer.add_dynamic_string(symbol.name)));
        }
        writer.reserve_dynsym_section_index();
        layout.dynsym = writer.reserve_dynsym() as u64;
        writer.reserve_hash_section_index();
        let count = writer.dynamic_symbol_count();
        layout.hash = writer.reserve_hash(count, count) as u64;
        writer.reserve_dynstr_section_index();
        let offset = writer.reserve_dynstr() as u64;
        layout.dynstr = Span { offset, end: writer.reserved_len() as u64, bias: 0 };
        if !object.dynamic.is_empty() {
            writer.reserve_section_index();
            let offset = writer.reserve_relocations(object.dynamic.len(), true) as u64;
            layout.relocations = Some((writer.add_section_name(b".rela.dyn"), offset));
        }
    }

    /// ROCm's loader finds kernels and variables here, and not in `.dynsym`.
    fn reserve_symbol_table(&mut self) {
        let Self { object, writer, layout } = self;
        writer.reserve_null_symbol_index();
        writer.require_strtab();
        for (index, symbol) in object.symbols.iter().enumerate().filter(|(_, symbol)| !symbol.name.is_empty())
        {
            if symbol.place.is_some() || symbol.is_exported() {
                writer.reserve_symbol_index(None);
                layout.listed.push((index, writer.add_string(symbol.name)));
            }
        }
        writer.reserve_symtab_section_index();
        writer.reserve_symtab();
        writer.reserve_shstrtab_section_index();
        writer.reserve_strtab_section_index();
        writer.reserve_shstrtab();
        writer.reserve_strtab();
    }

    fn write_headers(&mut self) -> object::write::Result<()> {
        let (header, layout) = (self.object.header, &self.layout);
        self.writer.write_file_header(&FileHeader {
            os_abi: header.e_ident().os_abi,
            abi_version: header.e_ident().abi_version,
            e_type: elf::ET_DYN,
            e_machine: header.e_machine(LE),
            e_entry: 0,
            e_flags: header.e_flags(LE),
        })?;
        let [note, bss] = [Part::Note, Part::Bss].map(|part| &self.object.sections[part as usize]);
        let end = FILE_HEADER_BYTES + u64::from(PROGRAM_HEADERS) * PROGRAM_HEADER_BYTES;
        let table = Span { offset: FILE_HEADER_BYTES, end, bias: 0 };
        let notes = Span { offset: note.address, end: note.address + note.size, bias: 0 };
        let (read, write, execute) = (elf::PF_R, elf::PF_R | elf::PF_W, elf::PF_R | elf::PF_X);
        let segments: [_; PROGRAM_HEADERS as usize] = [
            (elf::PT_PHDR, read, table, 0, ADDRESS_BYTES),
            (elf::PT_LOAD, read, layout.read_only, 0, PAGE_BYTES),
            (elf::PT_LOAD, execute, layout.text, 0, PAGE_BYTES),
            (elf::PT_LOAD, write, layout.writable, bss.size, PAGE_BYTES),
            (elf::PT_DYNAMIC, write, layout.dynamic, 0, ADDRESS_BYTES),
            (elf::PT_GNU_STACK, write, Span::default(), 0, 0),
            (elf::PT_NOTE, read, notes, 0, note.align),
        ];
        self.writer.write_align_program_headers();
        for (p_type, p_flags, span, zeros, p_align) in segments {
            self.writer.write_program_header(&ProgramHeader {
                p_type,
                p_flags,
                p_offset: span.offset,
                p_vaddr: span.address(),
                p_paddr: span.address(),
                p_filesz: span.size(),
                p_memsz: span.size() + zeros,
                p_align,
            });
        }
        Ok(())
    }

    fn write_part(&mut self, part: Part) {
        if let Some(slot) = self.layout.slots[part as usize] {
            self.writer.pad_until(slot.offset as usize);
            self.writer.write(&self.object.sections[part as usize].bytes);
        }
    }

    fn symbol(&self, (index, name): (usize, StringId)) -> Sym {
        let symbol @ &Symbol { entry, place, .. } = &self.object.symbols[index];
        Sym {
            name: Some(name),
            section: place.and_then(|place| self.layout.slots[place.part as usize]).map(|slot| slot.index),
            st_info: entry.st_info(),
            st_other: entry.st_other(),
            st_shndx: if entry.is_undefined(LE) { elf::SHN_UNDEF } else { elf::SHN_ABS },
            st_value: self.object.value(symbol),
            st_size: entry.st_size(LE),
        }
    }

    fn write_contents(&mut self) {
        self.write_part(Part::Note);
        self.writer.write_null_dynamic_symbol();
        for &symbol in &self.layout.exported {
            self.writer.write_dynamic_symbol(&self.symbol(symbol));
        }
        let Self { object, writer, layout } = self;
        let hash = |number: u32| {
            Some(elf::hash(object.symbols[layout.exported[number.checked_sub(1)? as usize].0].name))
        };
        let count = writer.dynamic_symbol_count();
        writer.write_hash(count, count, hash);
        writer.write_dynstr();
        self.write_relocations();
        self.write_part(Part::Rodata);
        self.write_part(Part::Text);
        self.write_dynamic();
        [Part::Got, Part::Data, Part::Bss].into_iter().for_each(|part| self.write_part(part));

        self.writer.pad_until(self.layout.writable.end as usize);
        self.writer.write_null_symbol();
        for &symbol in &self.layout.listed {
            self.writer.write_symbol(&self.symbol(symbol));
        }
        self.writer.write_shstrtab();
        self.writer.write_strtab();
    }

    fn write_relocations(&mut self) {
        let Self { object, writer, layout } = self;
        for relocation in &object.dynamic {
            let (symbol, r_offset) = (&object.symbols[relocation.symbol], object.address(relocation.place));
            let number = layout.exported.binary_search_by_key(&relocation.symbol, |exported| exported.0);
            let (r_type, r_sym, base) = match number {
                Ok(number) if symbol.is_preemptible() => (R_AMDGPU_ABS64, number as u32 + 1, 0),
                _ => (R_AMDGPU_RELATIVE64, 0, object.value(symbol) as i64),
            };
            writer.write_align_relocation();
            writer
                .write_relocation(true, &Rel { r_offset, r_sym, r_type, r_addend: base + relocation.addend });
        }
    }

    fn write_dynamic(&mut self) {
        let Self { object, writer, layout } = self;
        let relocations = layout.relocations.map(|(_, offset)| -> [_; RELOCATION_TAGS] {
            let size = object.dynamic.len() as u64 * RELOCATION_BYTES;
            [(elf::DT_RELA, offset), (elf::DT_RELASZ, size), (elf::DT_RELAENT, RELOCATION_BYTES)]
        });
        let others: [_; DYNAMIC_TAGS] = [
            (elf::DT_SYMTAB, layout.dynsym),
            (elf::DT_SYMENT, SYMBOL_BYTES),
            (elf::DT_STRTAB, layout.dynstr.address()),
            (elf::DT_STRSZ, layout.dynstr.size()),
            (elf::DT_HASH, layout.hash),
            (elf::DT_NULL, 0),
        ];
        writer.pad_until(layout.dynamic.offset as usize);
        relocations
            .into_iter()
            .flatten()
            .chain(others)
            .for_each(|(tag, value)| writer.write_dynamic(tag, value));
    }

    fn write_part_header(&mut self, part: Part) {
        let Some(Slot { name, offset, .. }) = self.layout.slots[part as usize] else { return };
        let (section, (_, sh_type, flags)) = (&self.object.sections[part as usize], part.header());
        self.writer.write_section_header(&SectionHeader {
            name: Some(name),
            sh_type,
            sh_flags: (elf::SHF_ALLOC | flags).into(),
            sh_addr: section.address,
            sh_offset: offset,
            sh_size: section.size,
            sh_link: 0,
            sh_info: 0,
            sh_addralign: section.align,
            sh_entsize: 0,
        });
    }

    fn write_section_headers(&mut self) {
        self.writer.write_null_section_header();
        self.write_part_header(Part::Note);
        self.writer.write_dynsym_section_header(self.layout.dynsym, 1);
        self.writer.write_hash_section_header(self.layout.hash);
        self.writer.write_dynstr_section_header(self.layout.dynstr.address());
        if let Some((name, offset)) = self.layout.relocations {
            let sh_link = self.writer.dynsym_index().0;
            self.writer.write_section_header(&SectionHeader {
                name: Some(name),
                sh_type: elf::SHT_RELA,
                sh_flags: elf::SHF_ALLOC.into(),
                sh_addr: offset,
                sh_offset: offset,
                sh_size: self.object.dynamic.len() as u64 * RELOCATION_BYTES,
                sh_link,
                sh_info: 0,
                sh_addralign: ADDRESS_BYTES,
                sh_entsize: RELOCATION_BYTES,
            });
        }
        self.write_part_header(Part::Rodata);
        self.write_part_header(Part::Text);
        self.writer.write_dynamic_section_header(self.layout.dynamic.address());
        [Part::Got, Part::Data, Part::Bss].into_iter().for_each(|part| self.write_part_header(part));
        let locals =
            self.layout.listed.iter().filter(|(index, _)| self.object.symbols[*index].entry.is_local());
        self.writer.write_symtab_section_header(1 + locals.count() as u32);
        self.writer.write_shstrtab_section_header();
        self.writer.write_strtab_section_header();
    }
}
