//! cudart's public entry points. They lie side by side, and each hands its own name to profilers.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::program::{Found, Function, Program};
use crate::elf::{Elf, text};
use crate::references::{Use, references};

/// No release of cudart that redden serves has fewer.
const FEWEST_ENTRY_POINTS: usize = 350;
/// A program's own functions may name calls too, for their messages, but not so many in a row.
const LONGEST_OTHER_ROW: usize = 40;
const LONGEST_NAME: usize = 80;

/// The strings that could be the name of an entry point, by address. None, if they are too few for a cudart.
pub fn names(elf: &Elf) -> HashMap<u64, String> {
    let Some(strings) = elf.section(".rodata") else { return HashMap::new() };
    let name_at = |offset: usize| {
        let rest = &strings.bytes[offset..];
        let length =
            rest.iter().take(LONGEST_NAME).position(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_')?;
        (rest[length] == 0 && rest[4].is_ascii_uppercase())
            .then(|| (strings.address_of(offset), text(&rest[..length])))
    };
    let names: HashMap<_, _> =
        memchr::memmem::find_iter(strings.bytes, b"cuda").filter_map(name_at).collect();
    if names.len() < FEWEST_ENTRY_POINTS { HashMap::new() } else { names }
}

/// The functions that mention one name and no other, directly or through a pointer.
fn namers<'n>(elf: &Elf, program: &Program, names: &'n HashMap<u64, String>) -> Vec<(Function, &'n str)> {
    let pointers: HashMap<_, _> =
        elf.pointers().filter_map(|(place, to)| Some((place, names.get(&to)?))).collect();
    let mut mentions = BTreeMap::<Function, BTreeSet<&str>>::new();
    for reference in references(program.code, names.keys().chain(pointers.keys()).copied()) {
        let name = match reference.kind {
            Use::Address => names.get(&reference.to),
            Use::Load => pointers.get(&reference.to).copied(),
            Use::Call => None,
        };
        if let (Some(function), Some(name)) = (program.containing(reference.from), name) {
            mentions.entry(function).or_default().insert(name);
        }
    }
    let single = mentions.into_iter().filter(|(_, names)| names.len() == 1);
    single.filter_map(|(function, names)| Some((function, *names.first()?))).collect()
}

/// None, if the file holds no cudart.
pub fn find(elf: &Elf, program: &Program, names: &HashMap<u64, String>) -> Result<Found, String> {
    let namers = namers(elf, program, names);
    let rows = namers.chunk_by(|(one, _), (next, _)| one + 1 == *next);
    let rows: Vec<_> = rows.filter(|row| row.len() > LONGEST_OTHER_ROW).collect();
    let row = match rows[..] {
        [] => return Ok(Found::new()),
        [row] if row.len() >= FEWEST_ENTRY_POINTS => row,
        _ => return Err("cudart's entry points are not all in one place".into()),
    };
    let mut found = Found::new();
    for &(function, name) in row {
        if found.insert(name.into(), function).is_some() {
            return Err(format!("two functions could be {name}"));
        }
    }
    Ok(found)
}
