//! What the names in a function's instructions refer to.

use super::Bound;
use crate::object::{Named, Text};
use crate::syntax::{Expression, is_local_label};
use crate::{Function, FunctionId, INSTRUCTION_BYTES, Label, Module};
use std::collections::HashMap;

pub struct Scope<'a> {
    pub module: &'a Module,
    pub id: FunctionId,
    text: &'a Text,
    labels: HashMap<&'a str, u32>,
}

impl<'a> Scope<'a> {
    pub fn new(module: &'a Module, id: FunctionId, text: &'a Text) -> Self {
        let labels = text.labels.iter().map(|(name, offset)| (name.as_str(), *offset)).collect();
        Self { module, id, text, labels }
    }

    pub fn function(&self) -> &'a Function {
        self.module.function(self.id)
    }

    /// What an expression in the instruction at `here` names, and the number added to it.
    pub fn resolve(&self, expression: &Expression, here: u32) -> Bound<(Option<Named>, i64)> {
        if expression.terms.iter().any(|term| term.name == "fun@fdesc") {
            return Err("launching a kernel from a kernel (dynamic parallelism) is not supported".into());
        }
        let (symbol, addend) = expression.symbol_and_addend(|name| match (name, self.lookup(name)) {
            (".", _) => Some(here.into()),
            (_, Ok(Named::Code { offset, .. })) => Some(offset.into()),
            _ => None,
        })?;
        Ok((symbol.map(|name| self.lookup(name)).transpose()?, addend))
    }

    pub fn lookup(&self, name: &str) -> Bound<Named> {
        match (self.labels.get(name), self.module.names.get(name)) {
            (Some(&offset), _) => Ok(Named::Code { function: self.id, offset }),
            (None, Some(Named::Unusable(why))) => Err(format!("{name} {why}")),
            (None, Some(named)) => Ok(*named),
            (None, None) if is_local_label(name) => {
                Err(format!("undefined label {name}; is the listing cut?"))
            }
            (None, None) => Named::undefined(name).ok_or_else(|| {
                format!("{name} is not defined in the input; use the linked program, or its full listing")
            }),
        }
    }

    pub fn label(&self, offset: i64) -> Bound<Label> {
        let label = u32::try_from(offset).ok().filter(|offset| offset.is_multiple_of(INSTRUCTION_BYTES));
        label
            .map(Label)
            .filter(|label| label.index() < self.text.statements.len())
            .ok_or_else(|| format!("there is no instruction at {offset:#x}; is the input cut?"))
    }
}
