//! Finding a static cudart in a file that has no symbols for it.
//!
//! The public entry points are told by their [names](named), and the calls that compilers generate by
//! [their callers](generated). Whatever does not fit is a reason to refuse the file.

mod generated;
mod named;
mod program;

use redden_cache::{Key, digest};

use self::program::Program;
use crate::cudart::{FATBIN_WRAPPERS, Linkage, StaticFunction};
use crate::elf::Elf;

/// Every cudart imports all of these, and little else does.
pub const TELLING_IMPORTS: [&str; 3] = ["dlvsym", "mkfifo", "shm_open"];

/// The same for two files that have their sections and all their functions in the same places.
pub fn key(elf: &Elf) -> Key {
    let method = [
        include_str!("mod.rs"),
        include_str!("named.rs"),
        include_str!("generated.rs"),
        include_str!("program.rs"),
        include_str!("../references.rs"),
    ];
    let section = |name| elf.section(name).map_or(&[][..], |section| section.bytes);
    let method = digest(&method.map(str::as_bytes));
    Key::new(&[&elf.layout(), section(".eh_frame_hdr"), section(".note.gnu.build-id")], Some(method))
}

pub fn search(elf: &Elf) -> Linkage {
    match functions(elf) {
        Ok(functions) if functions.is_empty() => Linkage::Dynamic,
        Ok(functions) => Linkage::Static(functions),
        Err(doubt) => Linkage::Unfindable(doubt),
    }
}

fn functions(elf: &Elf) -> Result<Vec<StaticFunction>, String> {
    let names = named::names(elf);
    let fatbins = elf.section(FATBIN_WRAPPERS);
    // nvcc links a fatbin even into a program that uses only the driver.
    if names.is_empty() {
        return Ok(vec![]);
    }
    let program = Program::of(elf).ok_or("it has no table of its functions")?;
    let mut found = named::find(elf, &program, &names)?;
    if let Some(fatbins) = fatbins {
        found.extend(generated::find(&program, fatbins, &found)?);
    } else if found.is_empty() {
        return Ok(vec![]);
    }
    let place = |(name, function)| {
        let code = program.extent(function);
        StaticFunction { name, address: code.start, room: code.end - code.start }
    };
    Ok(found.into_iter().map(place).collect())
}
