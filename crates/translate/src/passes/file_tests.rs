//! Runs the before-and-after cases in `tests/passes/*.ir`. With `REDDEN_UPDATE=1`, it writes what the passes give
//! in place of what was expected, for `git diff` to show.
//!
//! ```text
//! === What the case shows
//! b0: the function before
//! --- the-passes to-run
//! b0: the function after
//! ```

use super::{FIRST, FOR_AMD, FOR_NVIDIA, LAST, Pass, run_passes};
use crate::ir::{Function, parse};
use crate::lift::Banks;
use std::{collections::BTreeSet, fs, path::Path};

fn all_passes() -> impl Iterator<Item = &'static Pass> {
    [FIRST, FOR_AMD, FOR_NVIDIA, LAST].into_iter().flatten()
}

/// Gives the text after the passes, and notes those that changed something.
fn run(before: &str, names: &str, effective: &mut BTreeSet<String>) -> Result<String, String> {
    let listing =
        redden_sass::read("banks.sass", include_bytes!("../../tests/passes/banks.sass"), &Default::default());
    let module = &listing.unwrap().modules[0];
    let mut banks = Banks { module, kernel: module.kernels().next().unwrap(), refusals: Vec::new() };
    let named =
        |name| all_passes().find(|pass| pass.name == name).ok_or(format!("there is no pass `{name}`"));
    let passes: Vec<_> = names.split_whitespace().map(named).collect::<Result<_, _>>()?;
    let mut text = String::new();
    let mut observe = |name: &str, function: &Function| {
        if std::mem::replace(&mut text, function.to_string()) != text {
            effective.insert(name.into());
        }
    };
    run_passes(
        passes,
        &mut parse(before),
        &mut banks,
        super::Source { shared_base: module.arch.shared_base(), warp_slots: None },
        redden_target::Target::DEFAULT,
        &mut observe,
    )?;
    Ok(text)
}

#[test]
fn every_pass_has_cases_and_gives_what_they_expect() {
    let updates = std::env::var_os("REDDEN_UPDATE").is_some();
    let (mut effective, mut failures) = (BTreeSet::new(), Vec::new());
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes")).unwrap();
    for path in files.map(|file| file.unwrap().path()).filter(|path| path.extension() == Some("ir".as_ref()))
    {
        let mut updated = Vec::new();
        for case in fs::read_to_string(&path).unwrap().split("=== ").skip(1) {
            let ((title, before), (names, expected)) = case
                .split_once("\n--- ")
                .and_then(|(first, second)| first.split_once('\n').zip(second.split_once('\n')))
                .unwrap_or_else(|| panic!("{}: a case lacks its `---` line:\n{case}", path.display()));
            let got = run(before, names, &mut effective).unwrap_or_else(|fault| panic!("{title}: {fault}"));
            if got.trim() != expected.trim() && !updates {
                failures.push(format!(
                    "{}: {title}\nexpected:\n{}\ngot:\n{got}",
                    path.display(),
                    expected.trim()
                ));
            }
            updated.push(format!("=== {title}\n{before}\n--- {names}\n{got}"));
        }
        if updates {
            fs::write(&path, updated.join("\n")).unwrap();
        }
    }
    assert!(failures.is_empty(), "{}\nREDDEN_UPDATE=1 accepts what the passes give", failures.join("\n"));
    let untested =
        Vec::from_iter(all_passes().map(|pass| pass.name).filter(|name| !effective.contains(*name)));
    assert!(untested.is_empty(), "no case shows what these do: {untested:?}");
}
