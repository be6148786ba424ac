//! Telling inputs apart by content.

use crate::container::{self, cubin, fatbin, host};
use crate::{Arch, Error, Module, listing};

/// Where a file offers several architectures, the first of these is taken: the plainest code translates best.
#[rustfmt::skip]
const PREFERENCE: [Arch; Arch::ALL.len()] = [
    Arch::Sm89, Arch::Sm86, Arch::Sm87, Arch::Sm88, Arch::Sm80, Arch::Sm90, Arch::Sm75,
    Arch::Sm100, Arch::Sm103, Arch::Sm110, Arch::Sm120, Arch::Sm121,
];
const ASSUMED: Arch = Arch::Sm89;
/// A larger cubin is taken to have something in it, so that modules can be numbered without being decompressed.
const LARGEST_EMPTY_CUBIN: u64 = 16 << 10;

#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions {
    /// The architecture to take from a fatbin, or to assume for a listing that names none.
    pub arch: Option<Arch>,
    /// Of the modules in fatbins, only the one of this number is needed.
    pub module: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputKind {
    Cubin,
    Fatbin,
    /// An executable, shared library or object file.
    HostBinary,
    Archive,
    Listing,
}

/// The device code of a file.
#[derive(Debug)]
pub struct Input {
    pub kind: InputKind,
    /// The best machine code of each fatbin; never empty, unless all were left unread.
    pub modules: Vec<Module>,
    /// How many modules before those, and how many after them, were left unread.
    pub unread: [usize; 2],
    /// All that the file holds, taken or not: `sm_89`, `compute_90` (PTX).
    pub architectures: Vec<String>,
    /// Assumptions that the user should hear of.
    pub notes: Vec<String>,
}

/// Reads a cubin, fatbin, executable, library, object, archive or listing. `name` is for messages.
pub fn read(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Input, Error> {
    let kind = container::identify(bytes).map_err(|message| Error::new(name, message))?;
    let mut input =
        Input { kind, modules: Vec::new(), unread: [0; 2], architectures: Vec::new(), notes: Vec::new() };
    let added = match kind {
        InputKind::Listing => return input.add_listing(name, bytes, options).map(|()| input),
        InputKind::Cubin => input.add_cubin(name, bytes.to_vec(), options),
        InputKind::Fatbin => input.add_fatbins(name, &[bytes], options),
        InputKind::HostBinary => {
            host::in_elf(bytes).and_then(|found| input.add_fatbins(name, &found, options))
        }
        InputKind::Archive => {
            host::in_archive(bytes).and_then(|found| input.add_fatbins(name, &found, options))
        }
    };
    added.map(|()| input).map_err(|message| Error::new(name, message))
}

/// The architecture that [`read`] would take from a cubin or fatbin, found without decompressing anything.
pub fn best_arch(image: &[u8]) -> Option<Arch> {
    let offered: Vec<_> = match container::identify(image).ok()? {
        InputKind::Cubin => vec![cubin::architecture(image)?],
        _ => {
            let entries = fatbin::parse_all(image).ok()?.into_iter().flatten();
            entries
                .filter(|entry| entry.kind == fatbin::Kind::Cubin)
                .map(|entry| entry.architecture)
                .collect()
        }
    };
    choose(&offered, &ReadOptions::default()).ok()
}

/// The PTX in a fatbin, each with its virtual architecture: 89 for compute_89.
pub fn ptx(image: &[u8]) -> Result<Vec<(u32, Vec<u8>)>, Error> {
    let extract = || -> Result<_, String> {
        let entries = fatbin::parse_all(image)?.into_iter().flatten();
        let entries = entries.filter(|entry| entry.kind == fatbin::Kind::Ptx);
        entries.map(|entry| Ok((entry.architecture, entry.contents()?))).collect()
    };
    extract().map_err(|message| Error::new("the program's device code", message))
}

/// The architecture to take, of those `offered` by number.
fn choose(offered: &[u32], options: &ReadOptions) -> Result<Arch, String> {
    let candidates = options.arch.as_ref().map_or(&PREFERENCE[..], std::slice::from_ref);
    candidates.iter().copied().find(|arch| offered.contains(&arch.number())).ok_or_else(|| {
        let mut names: Vec<_> = offered.iter().map(|number| format!("sm_{number}")).collect();
        names.sort();
        names.dedup();
        match options.arch {
            Some(arch) => format!("has no machine code for {arch}, only for {}", names.join(", ")),
            None => format!(
                "has machine code only for {}; build it for one of {}",
                names.join(", "),
                Arch::ALL.map(|arch| arch.to_string()).join(", ")
            ),
        }
    })
}

impl Input {
    fn holds(&mut self, architecture: String) {
        if !self.architectures.contains(&architecture) {
            self.architectures.push(architecture);
        }
    }

    fn add_cubin(&mut self, name: &str, image: Vec<u8>, options: &ReadOptions) -> Result<(), String> {
        let object = cubin::parse(&image)?;
        let arch = choose(object.architecture.as_slice(), options)?;
        self.holds(arch.to_string());
        self.modules.push(object.into_module(name, arch, image)?);
        Ok(())
    }

    /// Gives back a module that has nothing in it, as one has in every program that nvcc links.
    fn add_entry(
        &mut self,
        name: &str,
        entry: &fatbin::Entry<'_>,
        options: ReadOptions,
    ) -> Result<Option<Module>, String> {
        let is_wanted =
            options.module.is_none_or(|wanted| self.modules.is_empty() && wanted == self.unread[0]);
        let is_small = entry.size() <= LARGEST_EMPTY_CUBIN;
        if is_wanted || is_small {
            self.add_cubin(name, entry.contents()?, &options)?;
            let is_empty =
                |module: &mut Module| is_small && module.functions.is_empty() && module.symbols.is_empty();
            let empty = self.modules.pop_if(is_empty);
            if is_wanted || empty.is_some() {
                return Ok(empty);
            }
            self.modules.pop();
        }
        self.unread[self.modules.len()] += 1;
        Ok(None)
    }

    fn add_fatbins(&mut self, name: &str, sections: &[&[u8]], options: &ReadOptions) -> Result<(), String> {
        let (mut passed_over, mut empty) = (Vec::new(), Vec::new());
        for section in sections {
            for entries in fatbin::parse_all(section)? {
                entries.iter().for_each(|entry| self.holds(entry.to_string()));
                let cubins = || entries.iter().filter(|entry| entry.kind == fatbin::Kind::Cubin);
                let offered: Vec<_> = cubins().map(|entry| entry.architecture).collect();
                match choose(&offered, options) {
                    Ok(arch) => {
                        let matching = || cubins().filter(|entry| entry.architecture == arch.number());
                        // Code for sm_90a and the like is the most apt to use what redden refuses.
                        let specific = matching().all(|entry| entry.specific);
                        for entry in matching().filter(|entry| entry.specific == specific) {
                            empty.extend(self.add_entry(
                                name,
                                entry,
                                ReadOptions { arch: Some(arch), ..*options },
                            )?);
                        }
                    }
                    Err(reason) if !offered.is_empty() => passed_over.push(reason),
                    Err(_) if entries.is_empty() => {}
                    Err(_) => passed_over.push(fatbin::without_machine_code(&entries)),
                }
            }
        }
        if self.modules.is_empty() && self.unread == [0; 2] {
            self.modules = empty;
            if let Some(reason) = passed_over.pop() {
                return Err(reason);
            }
            if self.modules.is_empty() || self.kind != InputKind::Fatbin {
                return Err("has no CUDA device code; is it the right file, and was it built by nvcc?".into());
            }
        }
        passed_over.dedup();
        self.notes
            .extend(passed_over.iter().map(|reason| format!("part of {name} is left out: it {reason}")));
        Ok(())
    }

    fn add_listing(&mut self, name: &str, bytes: &[u8], options: &ReadOptions) -> Result<(), Error> {
        let failed = |message| Error::new(name, message);
        let text = String::from_utf8_lossy(bytes);
        let units = listing::parse(name, &text)?;
        if options.arch.is_none() && units.iter().any(|unit| unit.object.architecture.is_none()) {
            self.notes.push(format!(
                "{name} names no architecture, so {ASSUMED} is assumed; --arch says otherwise"
            ));
        }
        let assumed = options.arch.unwrap_or(ASSUMED).number();
        let offered: Vec<_> = units.iter().map(|unit| unit.object.architecture.unwrap_or(assumed)).collect();
        offered.iter().for_each(|number| self.holds(format!("sm_{number}")));
        let arch = choose(&offered, options).map_err(failed)?;
        for (unit, _) in units.into_iter().zip(offered).filter(|(_, number)| *number == arch.number()) {
            let is_code_only = !unit.object.has_metadata();
            let mut module = unit.object.into_module(name, arch, text[unit.span].into()).map_err(failed)?;
            listing::recover(&mut module, is_code_only)?;
            self.modules.push(module);
        }
        Ok(())
    }
}
