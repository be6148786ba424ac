//! Makes a code object of one relocatable object, as `ld.lld -shared -z undefs` does.
//!
//! The pinned LLVM has no lld, and with one object there is nothing to resolve: its sections get addresses, its
//! relocations are applied, and what only the loader can know goes into `.rela.dyn`. A test holds the result against
//! lld's.

#[cfg(test)]
mod tests;
mod write;

use object::read::elf::{FileHeader, Rela, SectionHeader, Sym};
use object::{LittleEndian as LE, SectionIndex, SymbolIndex, elf};

const R_AMDGPU_ABS64: u32 = 3;
const R_AMDGPU_REL32: u32 = 4;
const R_AMDGPU_REL64: u32 = 5;
const R_AMDGPU_GOTPCREL32_LO: u32 = 8;
const R_AMDGPU_GOTPCREL32_HI: u32 = 9;
const R_AMDGPU_REL32_LO: u32 = 10;
const R_AMDGPU_REL32_HI: u32 = 11;
const R_AMDGPU_RELATIVE64: u32 = 13;

const ADDRESS_BYTES: u64 = 8;

type Header = elf::FileHeader64<LE>;

/// A section of the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Part {
    Note,
    Rodata,
    Text,
    Got,
    Data,
    Bss,
}

impl Part {
    const COUNT: usize = Self::Bss as usize + 1;

    /// `None` for what is not loaded.
    fn of(section: &elf::SectionHeader64<LE>) -> Option<Self> {
        let has = |flag: u32| section.sh_flags(LE) & u64::from(flag) != 0;
        has(elf::SHF_ALLOC).then(|| match section.sh_type(LE) {
            elf::SHT_NOTE => Self::Note,
            elf::SHT_NOBITS => Self::Bss,
            _ if has(elf::SHF_EXECINSTR) => Self::Text,
            _ if has(elf::SHF_WRITE) => Self::Data,
            _ => Self::Rodata,
        })
    }
}

#[derive(Clone, Copy)]
struct Place {
    part: Part,
    offset: u64,
}

#[derive(Default)]
struct Section {
    /// Empty in `.bss`.
    bytes: Vec<u8>,
    size: u64,
    align: u64,
    address: u64,
}

struct Symbol<'a> {
    name: &'a [u8],
    entry: &'a elf::Sym64<LE>,
    /// `None` if it is undefined or absolute.
    place: Option<Place>,
}

impl Symbol<'_> {
    /// Whether the loader decides what it stands for.
    fn is_preemptible(&self) -> bool {
        !self.entry.is_local() && self.entry.st_visibility() == elf::STV_DEFAULT
    }

    fn is_exported(&self) -> bool {
        !self.entry.is_local() && matches!(self.entry.st_visibility(), elf::STV_DEFAULT | elf::STV_PROTECTED)
    }
}

struct Relocation {
    place: Place,
    kind: u32,
    symbol: usize,
    addend: i64,
}

struct Object<'a> {
    header: &'a Header,
    sections: [Section; Part::COUNT],
    symbols: Vec<Symbol<'a>>,
    /// Those that the linker applies.
    relocations: Vec<Relocation>,
    /// Those that the loader applies: each is a 64-bit address.
    dynamic: Vec<Relocation>,
    /// The symbol of each entry of the global offset table.
    got: Vec<usize>,
}

pub(crate) fn link(relocatable: &[u8]) -> Result<Vec<u8>, String> {
    let cannot_link = |cause: &dyn std::fmt::Display| format!("its object cannot be linked: {cause}");
    let object = Object::read(relocatable).map_err(|cause| cannot_link(&cause))?;
    write::code_object(object).map_err(|cause| cannot_link(&cause))
}

impl<'a> Object<'a> {
    fn read(file: &'a [u8]) -> object::Result<Self> {
        let header = Header::parse(file)?;
        let (sections, symbols, relocations, dynamic, got) = Default::default();
        let mut object = Self { header, sections, symbols, relocations, dynamic, got };
        let table = header.sections(LE, file)?;
        let mut places = Vec::new();
        for section in table.iter() {
            let (bytes, size, align) =
                (section.data(LE, file)?, section.sh_size(LE), section.sh_addralign(LE));
            // LLVM follows assembly that it was given as a module with a second note, which lists no kernels.
            let (bytes, size) = match section.notes(LE, file)?.and_then(|mut notes| notes.next().transpose())
            {
                Some(first) => {
                    let first = first?;
                    let end =
                        12 + first.n_namesz(LE).next_multiple_of(4) + first.n_descsz(LE).next_multiple_of(4);
                    (bytes.get(..end as usize).unwrap_or(bytes), size.min(end.into()))
                }
                None => (bytes, size),
            };
            places.push(Part::of(section).map(|part| object.append(part, bytes, size, align)));
        }
        let within = |section: SectionIndex, offset: u64| {
            places
                .get(section.0)
                .copied()
                .flatten()
                .map(|start| Place { offset: start.offset + offset, ..start })
        };

        let symbols = table.symbols(LE, file, elf::SHT_SYMTAB)?;
        for (index, entry) in symbols.enumerate() {
            let place =
                symbols.symbol_section(LE, entry, index)?.and_then(|home| within(home, entry.st_value(LE)));
            object.symbols.push(Symbol { name: symbols.symbol_name(LE, entry)?, entry, place });
        }
        for section in table.iter() {
            for entry in section.rela(LE, file)?.map_or(&[][..], |(entries, _)| entries) {
                let symbol = entry.r_sym(LE, false) as usize;
                symbols.symbol(SymbolIndex(symbol))?;
                if let Some(place) = within(section.info_link(LE), entry.r_offset(LE)) {
                    object.note(Relocation {
                        place,
                        kind: entry.r_type(LE, false),
                        symbol,
                        addend: entry.r_addend(LE),
                    });
                }
            }
        }
        Ok(object)
    }

    fn append(&mut self, part: Part, bytes: &[u8], size: u64, align: u64) -> Place {
        let section = &mut self.sections[part as usize];
        let offset = section.size.next_multiple_of(align.max(1));
        (section.size, section.align) = (offset + size, section.align.max(align).max(1));
        if part != Part::Bss {
            section.bytes.resize(offset as usize, 0);
            section.bytes.extend(bytes);
        }
        Place { part, offset }
    }

    fn note(&mut self, relocation: Relocation) {
        let Relocation { kind, symbol, .. } = relocation;
        if matches!(kind, R_AMDGPU_GOTPCREL32_LO | R_AMDGPU_GOTPCREL32_HI) && !self.got.contains(&symbol) {
            self.got.push(symbol);
            let place = self.append(Part::Got, &[0; ADDRESS_BYTES as usize], ADDRESS_BYTES, ADDRESS_BYTES);
            self.dynamic.push(Relocation { place, kind: R_AMDGPU_ABS64, symbol, addend: 0 });
        }
        if kind == R_AMDGPU_ABS64 { &mut self.dynamic } else { &mut self.relocations }.push(relocation);
    }

    fn address(&self, place: Place) -> u64 {
        self.sections[place.part as usize].address + place.offset
    }

    fn value(&self, symbol: &Symbol) -> u64 {
        symbol.place.map_or(symbol.entry.st_value(LE), |place| self.address(place))
    }

    /// The sections must have their addresses.
    fn relocate(&mut self) -> Result<(), String> {
        for Relocation { place, kind, symbol, addend } in std::mem::take(&mut self.relocations) {
            let name = String::from_utf8_lossy(self.symbols[symbol].name);
            let target = match kind {
                R_AMDGPU_GOTPCREL32_LO | R_AMDGPU_GOTPCREL32_HI => {
                    let entry = self.got.iter().position(|&known| known == symbol);
                    entry.map(|entry| Place { part: Part::Got, offset: entry as u64 * ADDRESS_BYTES })
                }
                _ => self.symbols[symbol].place,
            };
            let target = self.address(target.ok_or_else(|| format!("`{name}` is not defined"))?);
            let distance = target.wrapping_add_signed(addend).wrapping_sub(self.address(place)).to_le_bytes();
            let field = match kind {
                R_AMDGPU_REL32 | R_AMDGPU_REL32_LO | R_AMDGPU_GOTPCREL32_LO => &distance[..4],
                R_AMDGPU_REL32_HI | R_AMDGPU_GOTPCREL32_HI => &distance[4..],
                R_AMDGPU_REL64 => &distance,
                _ => return Err(format!("`{name}` has a relocation of type {kind}")),
            };
            let bytes = &mut self.sections[place.part as usize].bytes;
            let slot = bytes.get_mut(place.offset as usize..).and_then(|rest| rest.get_mut(..field.len()));
            slot.ok_or("a relocation lies outside its section")?.copy_from_slice(field);
        }
        Ok(())
    }
}
