//! Keeps `docs/runtime-api.md` in step with the table. `REDDEN_UPDATE=1 cargo test` rewrites the page.

use std::fmt::Write;

use redden_runtime::api::{Entry, SERVED, refused};

const INTRODUCTION: &str = "# CUDA and HIP interfaces

These are the functions of CUDA's runtime (`cuda...`) and driver (`cu...`) that [`redden run`](run.md) serves
on every device, and those of HIP that it serves [on the emulator](port.md#running-hip-programs). Forms that
end in `_v2`, `_ptsz`, `_spt` and the like are listed under the plain name. The page is generated from the table
in `crates/runtime/src/api/`.
";

/// Without versions and per-thread endings, each name once.
fn plain_names<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Vec<&'static str> {
    let mut names = Vec::new();
    for entry in entries {
        let endings = ["_ptsz", "_ptds", "_spt", "R0600", "R0000", "_v2", "_v3", "_v4"];
        let name = endings.iter().fold(entry.call.name, |name, ending| name.trim_end_matches(ending));
        // A mangled name repeats a plain one.
        if !names.contains(&name) && !name.starts_with("_Z") {
            names.push(name);
        }
    }
    names
}

fn listed(names: &[&str]) -> String {
    names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

fn page() -> Result<String, std::fmt::Error> {
    let (mut page, mut served) = (INTRODUCTION.to_owned(), Vec::new());
    for group in SERVED {
        let names = plain_names(group.families.iter().flat_map(|family| family.entries));
        writeln!(page, "\n## {}\n\n{}", group.title, listed(&names))?;
        let mut noted = group.families.iter().filter(|family| !family.note.is_empty()).peekable();
        if noted.peek().is_some() {
            writeln!(page, "\n| function | note |\n| --- | --- |")?;
        }
        for family in noted {
            writeln!(page, "| {} | {} |", listed(&plain_names(family.entries)), family.note.trim())?;
        }
        served.extend(names);
    }
    let mut refused = plain_names(refused().map(|refused| &refused.entry));
    refused.retain(|name| !served.contains(name));
    let rule = "Each of these returns \"operation not supported\" (801). It names itself on standard error, unless it only serves\n\
                tools, as those for logs, core dumps and export tables do. `cuGetProcAddress` finds none of them, but for the few\n\
                without which `cuda.core` does not start.";
    writeln!(page, "\n## Not supported\n\n{rule}\n\n{}", listed(&refused))?;
    Ok(page)
}

#[test]
fn the_manual_lists_the_table() {
    let path = std::path::Path::new(&std::env::var_os("CARGO_MANIFEST_DIR").unwrap())
        .join("../../docs/runtime-api.md");
    let page = page().unwrap();
    if std::env::var_os("REDDEN_UPDATE").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page, "stale page: run this test with REDDEN_UPDATE=1");
}
