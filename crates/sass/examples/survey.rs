//! Reads every file named, and prints each kind of failure once, with a count and an example.
//!
//! With `--compare` first, it holds the built-in decoder against nvdisasm instead, and times both.

#[path = "../tests/sass/agreement.rs"]
mod agreement;

use redden_sass::{Disassembler, Error, Module, ReadOptions, read};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

fn time(module: &Module, disassembler: Disassembler) -> Duration {
    let start = Instant::now();
    module.function_ids().for_each(|id| drop(module.listing_by(disassembler, id)));
    start.elapsed()
}

fn main() -> std::io::Result<()> {
    let mut paths = std::env::args().skip(1).peekable();
    let compares = paths.next_if_eq("--compare").is_some();
    let mut failures = BTreeMap::new();
    let mut failed = |error: Error| failures.entry(error.message.clone()).or_insert((0, error)).0 += 1;
    let (mut functions, mut instructions) = (0, 0);
    let (mut ours, mut theirs) = (Duration::ZERO, Duration::ZERO);
    for path in paths {
        let input = read(&path, &std::fs::read(&path)?, &ReadOptions::default());
        for module in input.map_err(&mut failed).map_or(Vec::new(), |input| input.modules) {
            if compares {
                ours += time(&module, Disassembler::BuiltIn);
                theirs += time(&module, Disassembler::Nvdisasm);
            }
            for id in module.function_ids() {
                let count = match compares {
                    true => agreement::compare(&module, id),
                    false => module.code(id).map(|code| code.instructions.len()),
                };
                functions += 1;
                instructions += count.map_err(&mut failed).unwrap_or(0);
            }
        }
    }
    for (count, error) in failures.values() {
        println!("{count} x {error}");
    }
    println!("{functions} functions; {instructions} instructions in those that passed");
    if compares {
        println!(
            "decoder {ours:.2?}, nvdisasm {theirs:.2?}: {:.0} times as fast",
            theirs.div_duration_f64(ours)
        );
    }
    Ok(())
}
