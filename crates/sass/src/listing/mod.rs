//! Text listings: those of nvdisasm and cuobjdump, and what datasets leave of them.

mod assemble;
mod recover;
mod scanner;
mod signature;

pub use recover::recover;

use crate::{Error, object::Object};
use assemble::Assembler;
use scanner::{Item, Scanner, architecture};
use std::ops::Range;

/// The listing of one cubin. cuobjdump prints several in a row.
pub struct Unit {
    pub object: Object,
    pub span: Range<usize>,
}

/// Gives at least one unit, and each has code or data.
pub fn parse(name: &str, text: &str) -> Result<Vec<Unit>, Error> {
    let mut scanner = Scanner::new(text);
    let (mut units, mut assembler, mut start) = (Vec::new(), Assembler::new(name), 0);
    let mut stated = None;
    loop {
        let item = scanner.next();
        let starts_unit = matches!(item, Some(Item::CodeFor(_) | Item::Directive { name: ".elftype", .. }));
        if (starts_unit || item.is_none()) && assembler.has_code() {
            let end = if item.is_none() { text.len() } else { scanner.start };
            let object = std::mem::replace(&mut assembler, Assembler::new(name)).finish()?;
            units.push(Unit { object, span: start..end });
            start = end;
        }
        match item {
            None => break,
            Some(Item::CodeFor(number)) => stated = Some(number),
            Some(Item::Directive { name: ".target", argument }) => stated = architecture(argument, "sm_"),
            Some(Item::Directive { name: ".headerflags", argument }) => {
                stated = architecture(argument, "EF_CUDA_SM").or(stated);
            }
            Some(Item::Directive { name: ".version", .. }) => {
                let message = "is PTX, and redden reads machine code; compile it with `ptxas -arch sm_89`";
                return Err(Error::new(name, message).at_line(Some(scanner.line)));
            }
            Some(item) => {
                let starts_section = matches!(item, Item::Directive { name: ".section", .. });
                assembler.take(item, scanner.line, stated)?;
                if starts_section && assembler.is_in_unused_section() {
                    scanner.skip_section();
                }
            }
        }
    }
    // What follows the last code may be the start of a function that was cut off.
    assembler.finish()?;
    if units.is_empty() {
        return Err(Error::new(
            name,
            "is text, but holds no SASS instructions; expected nvdisasm or cuobjdump output",
        ));
    }
    Ok(units)
}
