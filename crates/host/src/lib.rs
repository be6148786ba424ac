//! How an executable or shared library gets at CUDA.

use std::io::{Read, Seek};

use object::elf::{DT_NEEDED, FileHeader64, SHT_DYNSYM, SHT_SYMTAB, STT_FUNC, Sym64};
use object::read::elf::{Dyn, FileHeader, SectionHeader, SectionTable, Sym};
use object::{LittleEndian as LE, ReadCache, StringTable};

type Header = FileHeader64<LE>;
type Data<'a> = &'a ReadCache<Box<dyn Source>>;
type Sections<'a> = SectionTable<'a, Header, Data<'a>>;

trait Source: Read + Seek {}
impl<T: Read + Seek> Source for T {}

/// Every cudart defines it, and every object with kernels calls it.
const REGISTER: &str = "__cudaRegisterFatBinary";

/// NVIDIA's libraries of kernels that redden has no stand-in for. They are closed, and use the driver's private interfaces.
const CLOSED_LIBRARIES: [&str; 4] = ["cutensor", "cufftw", "cudss", "npp"];

pub struct HostObject {
    pub linkage: Linkage,
    /// The major version of the CUDA toolkit that built it, if that shows.
    pub cuda_release: Option<u32>,
    needed: Vec<String>,
    is_dynamic: bool,
}

pub enum Linkage {
    /// It leaves CUDA to the dynamic loader, or does not use it.
    Dynamic,
    /// It holds a copy of cudart, among these functions.
    Static(Vec<StaticFunction>),
    /// It holds a copy of cudart that cannot be found.
    Stripped,
}

pub struct StaticFunction {
    pub name: String,
    pub address: u64,
    /// Bytes before the next symbol.
    pub room: u64,
}

/// A symbol table, with its names read in one piece.
struct Symbols<'a> {
    symbols: &'a [Sym64<LE>],
    names: StringTable<'a>,
}

impl<'a> Symbols<'a> {
    /// `None` unless some name mentions CUDA, which spares a walk through every other library's symbols.
    fn read(sections: &Sections<'a>, data: Data<'a>, kind: u32) -> Option<Self> {
        let section = sections.iter().find(|section| section.sh_type(LE) == kind)?;
        let names = sections.section(section.link(LE)).ok()?.data(LE, data).ok()?;
        memchr::memmem::find(names, b"cuda")?;
        let names = StringTable::new(names, 0, names.len() as u64);
        Some(Self { symbols: section.data_as_array(LE, data).ok()?, names })
    }

    fn cuda_symbols(&self) -> impl Iterator<Item = (&'a str, &'a Sym64<LE>)> {
        self.symbols.iter().filter_map(|symbol| {
            let name = symbol
                .name(LE, self.names)
                .ok()
                .filter(|name| matches!(name, [b'c', ..] | [b'_', b'_', b'c', ..]))?;
            let name = std::str::from_utf8(name).ok()?;
            name.trim_start_matches('_').starts_with("cuda").then_some((name, symbol))
        })
    }

    fn cuda_functions(&self) -> Vec<StaticFunction> {
        let mut starts: Vec<u64> = self.symbols.iter().map(|symbol| symbol.st_value(LE)).collect();
        starts.sort_unstable();
        let defined = self
            .cuda_symbols()
            .filter(|(_, symbol)| symbol.st_type() == STT_FUNC && !symbol.is_undefined(LE));
        let function = |(name, symbol): (&str, &Sym64<LE>)| {
            let address = symbol.st_value(LE);
            let next = starts.get(starts.partition_point(|&start| start <= address));
            StaticFunction {
                name: name.into(),
                address,
                room: next.map_or(symbol.st_size(LE), |next| next - address),
            }
        };
        defined.map(function).collect()
    }
}

fn needed_libraries<'a>(sections: &Sections<'a>, data: Data<'a>) -> Option<Vec<String>> {
    let (entries, link) = sections.dynamic(LE, data).ok()??;
    let names = sections.section(link).ok()?.data(LE, data).ok()?;
    let names = StringTable::new(names, 0, names.len() as u64);
    let needed = entries.iter().filter(|entry| entry.tag32(LE) == Some(DT_NEEDED));
    Some(
        needed
            .filter_map(|entry| Some(String::from_utf8_lossy(entry.string(LE, names).ok()?).into_owned()))
            .collect(),
    )
}

impl HostObject {
    /// `None` if the file is not 64-bit ELF, as a script is not.
    pub fn read(file: impl Read + Seek + 'static) -> Option<Self> {
        let data = &ReadCache::new(Box::new(file) as Box<dyn Source>);
        let sections = Header::parse(data).ok()?.sections(LE, data).ok()?;
        let needed = needed_libraries(&sections, data).unwrap_or_default();
        let dynamic = Symbols::read(&sections, data, SHT_DYNSYM);
        let dynamic: Vec<_> = dynamic.iter().flat_map(Symbols::cuda_symbols).collect();
        let imports =
            |wanted: &str| dynamic.iter().any(|(name, symbol)| *name == wanted && symbol.is_undefined(LE));

        let (linkage, cuda_release) = if dynamic.iter().any(|(name, _)| *name == REGISTER) {
            let by_calls =
                if imports("__cudaGetKernel") { Some(13) } else { imports("cudaLaunchKernel").then_some(12) };
            (Linkage::Dynamic, by_calls)
        } else {
            Self::find_static_cudart(&sections, data)
        };
        let by_name = needed
            .iter()
            .find_map(|name| name.strip_prefix("libcudart.so.")?.split('.').next()?.parse().ok());
        Some(Self { linkage, cuda_release: by_name.or(cuda_release), is_dynamic: !needed.is_empty(), needed })
    }

    fn find_static_cudart<'a>(sections: &Sections<'a>, data: Data<'a>) -> (Linkage, Option<u32>) {
        let functions =
            Symbols::read(sections, data, SHT_SYMTAB).map(|table| table.cuda_functions()).unwrap_or_default();
        let defines = |wanted: &str| functions.iter().any(|function| function.name == wanted);
        if !defines(REGISTER) {
            let has_kernels = sections.section_by_name(LE, b".nvFatBinSegment").is_some();
            return (if has_kernels { Linkage::Stripped } else { Linkage::Dynamic }, None);
        }
        let release = if defines("cudaGetDeviceProperties_v2") {
            12
        } else if defines("cudaBindTexture") {
            11
        } else {
            13
        };
        (Linkage::Static(functions), Some(release))
    }

    /// The name under which it asks for HIP's library, such as `libamdhip64.so.6`.
    pub fn hip_library(&self) -> Option<&str> {
        self.needed.iter().map(String::as_str).find(|name| name.starts_with("libamdhip64.so"))
    }

    /// Why redden cannot serve this object, and what to do about it.
    pub fn obstacle(&self) -> Option<String> {
        let is_closed =
            |name: &&String| CLOSED_LIBRARIES.iter().any(|closed| name.starts_with(&format!("lib{closed}")));
        if let Some(library) = self.needed.iter().find(is_closed) {
            return Some(format!(
                "it needs {library}, which redden does not replace, and it never translates NVIDIA's libraries; \
                 ROCm may have a counterpart, for a port of the source"
            ));
        }
        match (&self.linkage, self.cuda_release) {
            (Linkage::Stripped, _) => Some(
                "its cudart is linked statically and its symbols are stripped, so its CUDA calls cannot \
                 be found; use the unstripped file, or link with `nvcc -cudart shared`"
                    .into(),
            ),
            (Linkage::Static(_), _) if !self.is_dynamic => {
                Some("it is wholly static, so no library can be loaded into it; link without -static".into())
            }
            (_, Some(release)) if !(12..=13).contains(&release) => {
                Some(format!("it was built with CUDA {release}, and redden serves CUDA 12 and 13"))
            }
            _ => None,
        }
    }
}
