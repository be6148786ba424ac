//! Reads every file named, and prints each kind of failure once, with a count and an example.

use redden_sass::{ReadOptions, read};
use std::collections::BTreeMap;

fn main() -> std::io::Result<()> {
    let mut failures = BTreeMap::new();
    let (mut functions, mut instructions) = (0, 0);
    let mut failed =
        |error: redden_sass::Error| failures.entry(error.message.clone()).or_insert((0, error)).0 += 1;
    for path in std::env::args().skip(1) {
        let input = read(&path, &std::fs::read(&path)?, &ReadOptions::default());
        for module in input.map_err(&mut failed).map_or(Vec::new(), |input| input.modules) {
            for id in module.function_ids() {
                functions += 1;
                instructions +=
                    module.code(id).map_err(&mut failed).map_or(0, |code| code.instructions.len());
            }
        }
    }
    for (count, error) in failures.values() {
        println!("{count} x {error}");
    }
    println!("{functions} functions, {instructions} instructions");
    Ok(())
}
