//! Compares the built-in decoder with nvdisasm. The `survey` example uses this too.

use redden_sass::{Disassembler, Error, FunctionId, Module};
use std::collections::HashMap;

/// A listing's instructions, with offsets in place of the labels, which each disassembler numbers its own way.
fn instructions(listing: &str) -> Vec<String> {
    let (mut labels, mut lines) = (HashMap::new(), Vec::new());
    for line in listing.lines() {
        match line.strip_suffix(':') {
            Some(label) => drop(labels.insert(label, lines.len() * 16)),
            // Remarks that come from the cubin's attributes are not part of the instruction.
            None => lines.push(line.split(" (*\"RELOCATOR").next().unwrap_or(line).trim_matches([' ', ';'])),
        }
    }
    let resolve = |piece: &str| {
        let name = piece.trim_end_matches([')', '@', ',', '"']);
        match labels.get(name).filter(|_| name.starts_with(".L")) {
            Some(offset) => format!("{offset:#x}{}", &piece[name.len()..]),
            None => piece.to_owned(),
        }
    };
    lines
        .iter()
        .map(|line| line.split_inclusive([' ', '(', ')', '@', ',', '"']).map(resolve).collect())
        .collect()
}

/// How many instructions the function has, if both disassemblers print each one alike.
pub fn compare(module: &Module, id: FunctionId) -> Result<usize, Error> {
    let ours = instructions(&module.listing_by(Disassembler::BuiltIn, id)?);
    let theirs = instructions(&module.listing_by(Disassembler::Nvdisasm, id)?);
    match ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs) {
        None => Ok(ours.len()),
        Some((ours, theirs)) => Err(Error {
            place: Box::new(redden_sass::Place { file: module.name.clone(), ..Default::default() }),
            message: format!("the decoder prints `{ours}`, and nvdisasm `{theirs}`"),
        }),
    }
}
