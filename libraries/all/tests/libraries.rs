//! The rows against their tables, and `docs/library-api.md` against both. `REDDEN_UPDATE=1 cargo test` rewrites the page.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use redden_libraries::all;
use redden_library::table::Function;
use redden_library::{Library, Provision};

// Nothing here needs a device.
redden_runtime::open_devices_with!(|| Ok(Vec::new()));

const INTRODUCTION: &str = "# Library interfaces

These are the functions of [NVIDIA's libraries](libraries.md) that redden serves, by provider. Any other names itself
on standard error and returns its library's \"not supported\". Forms that end in `_v2` or `_64` are listed under the plain
name, and `{S,D}` stands for each of those letters. The page is generated from the tables and rows in `libraries/`.
";

const HEADINGS: [&str; 4] = [
    "Both providers",
    "The embedded provider, on the CPU even beside an AMD GPU",
    "ROCm alone",
    "No provider is needed",
];

#[test]
fn each_row_takes_what_its_functions_are_passed() {
    let mut faults = Vec::new();
    for library in all() {
        for (name, served) in library.served() {
            let Some(function) = library.table().functions.get(&**name) else {
                faults.push(format!("{name} is not a function of {}", library.title));
                continue;
            };
            for (index, fits) in served.row.parameters.iter().enumerate() {
                match function.parameters.get(index) {
                    Some(&kind) if fits(kind) => {}
                    kind => faults.push(format!("parameter {} of {name} is {kind:?}", index + 1)),
                }
            }
        }
    }
    faults.sort();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn no_function_has_two_rows() {
    for library in all() {
        let rows = library.groups.iter().flat_map(|group| group.rows);
        let names = rows
            .flat_map(|row| row.names)
            .flat_map(|(pattern, letters)| letters.iter().map(|(letter, _)| pattern.replace('*', letter)));
        let mut seen = BTreeSet::new();
        names.for_each(|name| assert!(seen.insert(name.clone()), "{name}"));
    }
}

/// An index into `HEADINGS`.
fn provision(library: &Library, function: &Function) -> Option<usize> {
    let is_forwarded = !function.counterparts.is_empty();
    match library.served().get(function.name).map(|served| served.provision) {
        Some(Provision::Host) => Some(3),
        Some(Provision::Plain) if !is_forwarded => Some(1),
        Some(Provision::Plain | Provision::Both) => Some(0),
        None => is_forwarded.then_some(2),
    }
}

/// Names that differ only in the letter of their type are joined.
fn listed(names: impl Iterator<Item = impl AsRef<str>>) -> String {
    let mut families = BTreeMap::<(String, String), BTreeSet<char>>::new();
    for name in names {
        let name = name.as_ref().trim_end_matches("_64").trim_end_matches("_v2");
        let stem = ["cublas", "cusparse", "cusolverDn"]
            .into_iter()
            .find(|stem| name.starts_with(stem))
            .unwrap_or("");
        let mut rest = name[stem.len()..].chars();
        match rest.next().filter(|letter| !stem.is_empty() && "CDHSZ".contains(*letter)) {
            Some(letter) => drop(families.entry((rest.collect(), stem.into())).or_default().insert(letter)),
            None => drop(families.entry((name[stem.len()..].into(), stem.into())).or_default()),
        }
    }
    let spelt = families.into_iter().map(|((rest, stem), letters)| {
        let letters = Vec::from_iter(letters.iter().map(char::to_string));
        match letters.len() {
            0 | 1 => format!("`{stem}{}{rest}`", letters.concat()),
            _ => format!("`{stem}{{{}}}{rest}`", letters.join(",")),
        }
    });
    Vec::from_iter(spelt).join(", ")
}

fn page() -> Result<String, std::fmt::Error> {
    let mut page = INTRODUCTION.to_owned();
    for library in all().filter(|library| !redden_linked::LIBRARIES.iter().any(|it| it.name == library.name))
    {
        let functions = &library.table().functions;
        let count = functions.values().filter(|function| provision(library, function).is_some()).count();
        writeln!(page, "\n## {}\n\n{count} of its {} functions are served.", library.title, functions.len())?;
        for (index, heading) in HEADINGS.iter().enumerate() {
            let own = functions.values().filter(|function| provision(library, function) == Some(index));
            match listed(own.map(|function| function.name)) {
                names if names.is_empty() => {}
                names => writeln!(page, "\n**{heading}.** {names}")?,
            }
        }
        let mut noted =
            library.groups.iter().flat_map(|group| group.rows).filter(|row| !row.note.is_empty()).peekable();
        if noted.peek().is_some() {
            writeln!(page, "\n| function | note |\n| --- | --- |")?;
        }
        for row in noted {
            let names = library.served().iter().filter(|(_, served)| std::ptr::eq(served.row, row));
            writeln!(page, "| {} | {} |", listed(names.map(|(name, _)| name)), row.note.trim())?;
        }
    }
    Ok(page)
}

#[test]
fn the_manual_lists_what_is_served() {
    let path = std::path::Path::new(&std::env::var_os("CARGO_MANIFEST_DIR").unwrap())
        .join("../../docs/library-api.md");
    let page = page().unwrap();
    if std::env::var_os("REDDEN_UPDATE").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page, "stale page: run this test with REDDEN_UPDATE=1");
}
