//! The parts of an ELF file that tell how it gets at CUDA. Only those that are asked for are read.

use std::io::{Read, Seek};

use object::elf::{FileHeader64, R_X86_64_RELATIVE, Rela64, SHF_ALLOC, SHT_RELA, Sym64};
use object::read::elf::{Dyn, FileHeader, Rela, SectionHeader, SectionTable, Sym};
use object::{LittleEndian as LE, ReadCache, ReadRef, StringTable};

type Header = FileHeader64<LE>;
pub type Data<'a> = &'a ReadCache<Box<dyn Source>>;

pub trait Source: Read + Seek {}
impl<T: Read + Seek> Source for T {}

pub struct Elf<'a> {
    data: Data<'a>,
    sections: SectionTable<'a, Header, Data<'a>>,
}

#[derive(Clone, Copy)]
pub struct Section<'a> {
    pub address: u64,
    pub bytes: &'a [u8],
}

/// A symbol table, with its names read in one piece.
pub struct Symbols<'a> {
    pub symbols: &'a [Sym64<LE>],
    strings: &'a [u8],
}

impl<'a> Elf<'a> {
    pub fn parse(data: Data<'a>) -> Option<Self> {
        Some(Self { data, sections: Header::parse(data).ok()?.sections(LE, data).ok()? })
    }

    pub fn has_sections(&self) -> bool {
        !self.sections.is_empty()
    }

    pub fn has_section(&self, name: &str) -> bool {
        self.sections.section_by_name(LE, name.as_bytes()).is_some()
    }

    pub fn section(&self, name: &str) -> Option<Section<'a>> {
        let (_, header) = self.sections.section_by_name(LE, name.as_bytes())?;
        Some(Section { address: header.sh_addr(LE), bytes: header.data(LE, self.data).ok()? })
    }

    /// Where each section that is loaded lies, and how large it is.
    pub fn layout(&self) -> Vec<u8> {
        let loaded = self.sections.iter().filter(|section| section.sh_flags(LE) & u64::from(SHF_ALLOC) != 0);
        loaded
            .flat_map(|section| [section.sh_addr(LE), section.sh_size(LE)])
            .flat_map(u64::to_le_bytes)
            .collect()
    }

    pub fn symbols(&self, kind: u32) -> Option<Symbols<'a>> {
        let section = self.sections.iter().find(|section| section.sh_type(LE) == kind)?;
        let strings = self.sections.section(section.link(LE)).ok()?.data(LE, self.data).ok()?;
        Some(Symbols { symbols: section.data_as_array(LE, self.data).ok()?, strings })
    }

    /// The names that the dynamic section gives under a tag.
    pub fn dynamic_names(&self, tag: u32) -> Vec<String> {
        let names = || {
            let (entries, link) = self.sections.dynamic(LE, self.data).ok()??;
            let names = self.sections.section(link).ok()?.data(LE, self.data).ok()?;
            let names = StringTable::new(names, 0, names.len() as u64);
            let tagged = entries.iter().filter(|entry| entry.tag32(LE) == Some(tag));
            Some(tagged.filter_map(|entry| entry.string(LE, names).ok()).map(text).collect())
        };
        names().unwrap_or_default()
    }

    /// Places that hold an address in the file once it is loaded, each with that address. Some hold other numbers.
    pub fn pointers(&self) -> impl Iterator<Item = (u64, u64)> {
        let tables = self.sections.iter().filter(|section| section.sh_type(LE) == SHT_RELA);
        let relocations =
            tables.flat_map(|table| table.data_as_array::<Rela64<LE>, _>(LE, self.data).unwrap_or_default());
        let relocated = relocations
            .filter(|relocation| relocation.r_type(LE, false) == R_X86_64_RELATIVE)
            .map(|relocation| (relocation.r_offset(LE), relocation.r_addend(LE) as u64));
        // With no relocations, or with packed ones, the address is in its place.
        let in_place = self.section(".data.rel.ro").into_iter().flat_map(|section| {
            let words = section.bytes.as_chunks().0.iter().enumerate();
            words.map(move |(index, word)| (section.address_of(index * 8), u64::from_le_bytes(*word)))
        });
        relocated.chain(in_place)
    }

    /// Where the functions start, in order, from the table that the unwinder searches. `strip` leaves it.
    pub fn function_starts(&self) -> Option<Vec<u64>> {
        /// Version 1, a 32-bit pointer and count, and then pairs of 32-bit offsets: what every linker writes.
        const USUAL_FORM: [u8; 4] = [1, 0x1b, 0x03, 0x3b];
        let header = self.section(".eh_frame_hdr")?;
        let rest = header.bytes.strip_prefix(&USUAL_FORM)?;
        let count = rest.read_at::<object::U32Bytes<LE>>(4).ok()?.get(LE);
        let pairs = rest.read_slice_at::<[object::I32Bytes<LE>; 2]>(8, count as usize).ok()?;
        let starts = pairs.iter().map(|[start, _]| header.address.wrapping_add_signed(start.get(LE).into()));
        Some(starts.collect::<Vec<_>>()).filter(|starts| starts.is_sorted())
    }
}

impl Section<'_> {
    pub fn address_of(&self, offset: usize) -> u64 {
        self.address.wrapping_add(offset as u64)
    }
}

impl<'a> Symbols<'a> {
    /// Whether any name holds these letters. It spares a walk through every other library's symbols.
    pub fn mention(&self, letters: &str) -> bool {
        memchr::memmem::find(self.strings, letters.as_bytes()).is_some()
    }

    pub fn named(&self) -> impl Iterator<Item = (&'a [u8], &'a Sym64<LE>)> {
        let names = StringTable::new(self.strings, 0, self.strings.len() as u64);
        self.symbols.iter().filter_map(move |symbol| Some((symbol.name(LE, names).ok()?, symbol)))
    }

    pub fn imports(&self) -> impl Iterator<Item = &'a [u8]> {
        let names = StringTable::new(self.strings, 0, self.strings.len() as u64);
        let undefined = self.symbols.iter().filter(|symbol| symbol.is_undefined(LE));
        undefined.filter_map(move |symbol| symbol.name(LE, names).ok())
    }
}

pub fn text(name: &[u8]) -> String {
    String::from_utf8_lossy(name).into_owned()
}
