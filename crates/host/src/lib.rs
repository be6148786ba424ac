//! How an executable or shared library gets at CUDA.

mod cudart;
mod elf;
mod references;
mod stripped;

use std::collections::BTreeSet;
use std::io::{Read, Seek};

use object::elf::{DT_NEEDED, DT_SONAME, SHT_DYNSYM, SHT_SYMTAB, STT_FUNC};
use object::read::elf::Sym;
use object::{LittleEndian as LE, ReadCache};
use redden_cache::{Cache, Key};

use self::cudart::{FATBIN_WRAPPERS, REGISTER, release_with};
pub use self::cudart::{Linkage, StaticFunction};
use self::elf::{Elf, Source, Symbols, text};
use self::references::{Use, references};

/// Those of CUDA that are served.
const RELEASES: [u32; 3] = [11, 12, 13];

/// NVIDIA's closed libraries that redden has no stand-in for, by the start of their names.
const UNREPLACED: [&str; 4] = ["libcutensor", "libcufftw", "libcudss", "libnpp"];
/// The rest of them. The loader is given stand-ins for some, and others a program may link and never call.
const OTHER_CLOSED: [&str; 16] = [
    "libcublas",
    "libcudensitymat",
    "libcudnn",
    "libcufft",
    "libcufile",
    "libcupti",
    "libcurand",
    "libcusolver",
    "libcusparse",
    "libcustatevec",
    "libnvblas",
    "libnvcomp",
    "libnvinfer",
    "libnvjpeg",
    "libnvJitLink",
    "libnvrtc",
];

const NEVER_TRANSLATED: &str = "which redden does not replace, and it never translates NVIDIA's libraries; \
                                ROCm may have a counterpart, for a port of the source";

pub struct HostObject {
    pub linkage: Linkage,
    /// The major version of the CUDA toolkit that built it, if that shows.
    pub cuda_release: Option<u32>,
    pub has_kernels: bool,
    /// Without them, nothing else here is known.
    pub has_sections: bool,
    needed: Vec<String>,
}

/// Where what was found in a stripped file is remembered.
pub trait Memo {
    fn recall(&self, key: &Key) -> Option<Vec<u8>>;
    fn keep(&self, key: Key, contents: Vec<u8>);
}

impl Memo for Cache {
    fn recall(&self, key: &Key) -> Option<Vec<u8>> {
        self.get(key)
    }

    fn keep(&self, key: Key, contents: Vec<u8>) {
        _ = self.put(&key, &contents);
    }
}

fn is_cudarts(name: &[u8]) -> bool {
    // CUDA 11 calls its inner functions `__cudart123`.
    name.strip_prefix(b"__")
        .unwrap_or(name)
        .strip_prefix(b"cuda")
        .is_some_and(|rest| !rest.starts_with(b"rt"))
}

/// cudart's functions, if the symbols include them.
fn by_symbols(table: Symbols) -> Option<Vec<StaticFunction>> {
    table.mention(REGISTER).then_some(())?;
    let mut starts: Vec<u64> = table.symbols.iter().map(|symbol| symbol.st_value(LE)).collect();
    starts.sort_unstable();
    let defined = table.named().filter(|(name, symbol)| {
        is_cudarts(name) && symbol.st_type() == STT_FUNC && !symbol.is_undefined(LE)
    });
    let functions: Vec<_> = defined
        .map(|(name, symbol)| {
            let address = symbol.st_value(LE);
            let next = starts.get(starts.partition_point(|&start| start <= address));
            StaticFunction {
                name: text(name),
                address,
                room: next.map_or(symbol.st_size(LE), |next| next - address),
            }
        })
        .collect();
    functions.iter().any(|function| function.name == REGISTER).then_some(functions)
}

fn by_search(elf: &Elf, memo: &dyn Memo) -> Linkage {
    let key = stripped::key(elf);
    memo.recall(&key).and_then(|bytes| rmp_serde::from_slice(&bytes).ok()).unwrap_or_else(|| {
        let linkage = stripped::search(elf);
        rmp_serde::to_vec(&linkage).into_iter().zip([key]).for_each(|(bytes, key)| memo.keep(key, bytes));
        linkage
    })
}

fn is_among(name: &str, families: &[&str]) -> bool {
    families.iter().any(|family| name.starts_with(family))
}

impl HostObject {
    /// `None` if the file is not 64-bit ELF, as a script is not.
    pub fn read(file: impl Read + Seek + 'static, memo: &dyn Memo) -> Option<Self> {
        let data = &ReadCache::new(Box::new(file) as Box<dyn Source>);
        let elf = &Elf::parse(data)?;
        let (needed, has_kernels) = (elf.dynamic_names(DT_NEEDED), elf.has_section(FATBIN_WRAPPERS));
        let dynamic = elf.symbols(SHT_DYNSYM);
        let imports =
            |wanted: &str| dynamic.iter().flat_map(Symbols::imports).any(|name| name == wanted.as_bytes());
        let leaves_it_to_the_loader = dynamic.as_ref().is_some_and(|table| {
            table.mention(REGISTER) && table.named().any(|(name, _)| name == REGISTER.as_bytes())
        });
        let own_name = elf.dynamic_names(DT_SONAME);
        let is_closed =
            own_name.iter().any(|name| is_among(name, &UNREPLACED) || is_among(name, &OTHER_CLOSED));

        let linkage = if leaves_it_to_the_loader {
            Linkage::Dynamic
        } else if let Some(functions) = elf.symbols(SHT_SYMTAB).and_then(by_symbols) {
            Linkage::Static(functions)
        } else if is_closed {
            if has_kernels { Linkage::Closed } else { Linkage::Dynamic }
        } else if has_kernels || stripped::TELLING_IMPORTS.into_iter().all(imports) {
            by_search(elf, memo)
        } else {
            Linkage::Dynamic
        };
        let is_clangs =
            || elf.section(".comment").is_some_and(|it| memchr::memmem::find(it.bytes, b"clang").is_some());
        let by_calls = match &linkage {
            Linkage::Static(functions) => {
                Some(release_with(|name| functions.iter().any(|it| it.name == name)))
            }
            _ if !leaves_it_to_the_loader => None,
            _ if imports("__cudaGetKernel") => Some(13),
            _ if imports("__cudaRegisterTexture") => Some(11),
            // CUDA 12 calls it by another name. With CUDA 13, only clang's code lacks the call above.
            _ if imports("cudaGetDeviceProperties") && imports("__cudaRegisterFunction") && !is_clangs() => {
                Some(11)
            }
            _ => imports("cudaLaunchKernel").then_some(12),
        };
        let release_in = |name: &String| name.strip_prefix("libcudart.so.")?.split('.').next()?.parse().ok();
        // A cudart itself says nothing of the program, unless it is one that redden has no stand-in for.
        let unserved = own_name.iter().filter_map(release_in).find(|release| !RELEASES.contains(release));
        let by_name = needed.iter().find_map(release_in).or(unserved);
        Some(Self {
            linkage,
            cuda_release: by_name.or(by_calls),
            has_kernels,
            has_sections: elf.has_sections(),
            needed,
        })
    }

    /// The functions that it takes from libraries, and those of its own cudart that it calls. `file` is its file.
    pub fn calls(&self, file: impl Read + Seek + 'static) -> BTreeSet<String> {
        let data = &ReadCache::new(Box::new(file) as Box<dyn Source>);
        let Some(elf) = Elf::parse(data) else { return BTreeSet::new() };
        let mut names: BTreeSet<_> =
            elf.symbols(SHT_DYNSYM).iter().flat_map(Symbols::imports).map(text).collect();
        if let (Linkage::Static(functions), Some(code)) = (&self.linkage, elf.section(".text")) {
            let found = references(code, functions.iter().map(|function| function.address));
            let called: BTreeSet<_> =
                found.iter().filter(|it| it.kind == Use::Call).map(|it| it.to).collect();
            names
                .extend(functions.iter().filter(|it| called.contains(&it.address)).map(|it| it.name.clone()));
        }
        names
    }

    /// The name under which it asks for HIP's library, such as `libamdhip64.so.6`.
    pub fn hip_library(&self) -> Option<&str> {
        self.needed.iter().map(String::as_str).find(|name| name.starts_with("libamdhip64.so"))
    }

    /// Why redden cannot serve this object or a library that it needs, and what to do about it.
    pub fn obstacle(&self) -> Option<String> {
        let unreplaced = self.needed.iter().find(|name| is_among(name, &UNREPLACED));
        unreplaced
            .map(|library| format!("it needs {library}, {NEVER_TRANSLATED}"))
            .or_else(|| self.own_obstacle())
    }

    pub fn own_obstacle(&self) -> Option<String> {
        match (&self.linkage, self.cuda_release) {
            (Linkage::Closed, _) => Some(format!("it is a closed library, {NEVER_TRANSLATED}")),
            (Linkage::Static(_) | Linkage::Unfindable(_), _) if self.needed.is_empty() => {
                Some("it is wholly static, so no library can be loaded into it; link without -static".into())
            }
            (Linkage::Unfindable(doubt), _) => Some(format!(
                "its cudart is linked statically and stripped, and {doubt}; \
                 use the unstripped file, or link with `nvcc -cudart shared`"
            )),
            (_, Some(release)) if !RELEASES.contains(&release) => {
                Some(format!("it was built with CUDA {release}, and redden serves CUDA 11 to 13"))
            }
            _ => None,
        }
    }
}
