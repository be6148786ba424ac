//! docs/instructions.md, which is written from the binder's opcodes and from the translator's refusals and remarks.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

const FAMILIES: [(&str, &str); 10] = [
    ("integer", "integers and predicates"),
    ("float", "single and double precision"),
    ("half", "half and bfloat16"),
    ("convert", "conversions"),
    ("memory", "memory"),
    ("atomic", "atomics and mbarriers"),
    ("control", "control and barriers"),
    ("warp", "between lanes"),
    ("matrix", "matrices"),
    ("texture", "textures and surfaces"),
];
const HEAD: &str = "# Instructions

redden translates these opcodes of sm_75 to sm_120, each with its twin for the uniform datapath (`UIADD3` beside `IADD3`).
A modifier or operand form that it does not know is an error that names it. This page is written from the source by
`REDDEN_WRITE_DOCS=1 cargo test --test cli instructions`.

| family | opcodes |
| --- | --- |
";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn sources(folder: PathBuf) -> String {
    let paths = BTreeSet::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    paths
        .into_iter()
        .map(|path| if path.is_dir() { sources(path) } else { fs::read_to_string(path).unwrap() })
        .collect()
}

/// The binder's objection to an opcode with no operands.
fn objection(opcode: &str) -> String {
    let listing = format!("k:\nMOV R1, c[0x0][0x28] ;\n{opcode} ;\nEXIT ;\n");
    let input = redden_sass::read("probe", listing.as_bytes(), &Default::default()).unwrap();
    let module = &input.modules[0];
    module.code(module.kernels().next().unwrap()).err().map(|error| error.message).unwrap_or_default()
}

fn page() -> String {
    let (mut page, mut listed) = (HEAD.to_owned(), BTreeSet::new());
    for (file, title) in FAMILIES {
        let text = fs::read_to_string(root().join(format!("crates/sass/src/bind/{file}.rs"))).unwrap();
        let patterns = text
            .lines()
            .filter(|line| {
                line.contains("=>") || line.contains("mnemonic") || line.trim_start().starts_with(['"', '|'])
            })
            .filter_map(|line| line.split("=>").next());
        let words = BTreeSet::from_iter(patterns.flat_map(|line| line.split('"').skip(1).step_by(2)));
        let is_opcode = |word: &&str| {
            word.len() > 1
                && word.bytes().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit())
                && word.starts_with(char::is_uppercase)
                && !objection(word).contains("unknown opcode")
        };
        let opcodes = words.into_iter().filter(is_opcode).filter(|&word| listed.insert(word.to_owned()));
        writeln!(page, "| {title} | {} |", Vec::from_iter(opcodes).join(" ")).unwrap();
    }

    page += "\n## Refused\n\n";
    for opcode in ["HGMMA", "UTMALDG", "UTCHMMA", "UCGABAR_ARV"] {
        writeln!(page, "- {}", objection(opcode)).unwrap();
    }
    let translator = sources(root().join("crates/translate/src"));
    // The IR's own errors are faults of redden's, and not refusals.
    let refusing = translator.replace(&sources(root().join("crates/translate/src/ir")), "");
    let refusals = refusing.split("Err(\"").skip(1).filter_map(|rest| rest.split('"').next());
    BTreeSet::from_iter(refusals).iter().for_each(|cause| writeln!(page, "- {cause}").unwrap());

    page += "\n## Known differences\n\nThose of textures, printf and the heap are under [device services](device-services.md).\n\n";
    let remarks = translator.lines().filter_map(|line| line.split_once("// Differs: "));
    remarks.for_each(|(_, remark)| writeln!(page, "- {remark}").unwrap());
    page
}

#[test]
fn the_page_is_current() {
    let (path, page) = (root().join("docs/instructions.md"), page());
    if std::env::var_os("REDDEN_WRITE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "stale page: run this test with REDDEN_WRITE_DOCS=1");
}
