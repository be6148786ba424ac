//! docs/instructions.md, which is written from the binder's opcodes, from kernels that are refused, and from the
//! translator's remarks.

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
/// What is refused, an instruction that has it, and the architecture of that.
const REFUSED: [(&str, &str, &str); 12] = [
    ("warp-group matrix products", "HGMMA.64x8x16.F32 R24, gdesc[UR4], R24, gsb0", "sm_90"),
    ("bulk copies", "UTMALDG.2D [UR8], [UR4]", "sm_90"),
    ("tensor memory", "UTCHMMA gdesc[UR4], gdesc[UR6], tmem[UR8], tmem[UR10], idesc[UR12], UPT", "sm_100"),
    ("clusters", "UCGABAR_ARV", "sm_90"),
    ("dynamic parallelism", "MOV R4, 32@lo(fun@fdesc(child))", "sm_89"),
    ("pairs of singles", "FADD2 R2, R2.F32x2.HI_LO, R4.F32x2.HI_LO", "sm_100"),
    ("atomics on 128 bits", "ATOMG.E.CAS.128.STRONG.GPU PT, R8, [R16], R32, R48", "sm_90"),
    ("a word that NVIDIA's driver keeps for itself", "LDC R0, c[0x0][0x150] ;\nSTG.E [R2.64], R0", "sm_89"),
    ("a bank that it keeps for itself", "LDC R0, c[0x5][0x0] ;\nSTG.E [R2.64], R0", "sm_89"),
    (
        "a stack larger than an AMD GPU's",
        "IADD3 R1, R1, -0x40000, RZ ;\nIADD3 R4, R1, R0, RZ ;\nSTL [R4], R0",
        "sm_89",
    ),
    ("an indirect jump in a code-only listing", "BRX R2 -0x30", "sm_89"),
    ("an indirect call in a code-only listing", "CALL.ABS.NOINC R2", "sm_89"),
];

const HEAD: &str = "# Instructions

redden translates these opcodes of sm_75 to sm_121, each with its twin for the uniform datapath (`UIADD3` beside
`IADD3`). A modifier or operand form that it does not know is an error that names it. This page is written by
`REDDEN_UPDATE=1 cargo test --test cli instructions`.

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

/// Why the translator refuses a kernel that has an instruction.
fn refusal(instruction: &str, architecture: &str) -> String {
    let listing = format!("k:\nMOV R1, c[0x0][0x28] ;\nS2R R0, SR_TID.X ;\n{instruction} ;\nEXIT ;\n");
    let architecture = Some(architecture.parse().unwrap());
    let input = redden::Input::from_bytes("probe", listing.as_bytes(), architecture).unwrap();
    let options = redden::Options { emit: redden::Emit::Llvm, ..Default::default() };
    let refused = input.translate(&options).unwrap().refused;
    refused.first().unwrap_or_else(|| panic!("{instruction} translates")).error.cause().to_string()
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

    page += "\n## Refused\n\nThe test gives redden a kernel with each of these. A kernel that needs more [shared memory](run.md#devices)\n\
             than the GPU has is refused too, and so are [some inputs](inputs.md#errors).\n\n\
             | what | what redden says |\n| --- | --- |\n";
    for (what, instruction, architecture) in REFUSED {
        writeln!(page, "| {what} | {} |", refusal(instruction, architecture)).unwrap();
    }

    page += "\n## Known differences\n\nThose of textures, printf and the heap are under [device services](device-services.md).\n\n";
    let translator = sources(root().join("crates/translate/src"));
    let remarks = translator.lines().filter_map(|line| line.split_once("// Differs: "));
    remarks.for_each(|(_, remark)| writeln!(page, "- {remark}").unwrap());
    page
}

#[test]
fn the_page_is_current() {
    let (path, page) = (root().join("docs/instructions.md"), page());
    if std::env::var_os("REDDEN_UPDATE").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "stale page: run this test with REDDEN_UPDATE=1");
}
