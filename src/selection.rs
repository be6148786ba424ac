//! Finding kernels by the names that people know them by.

use std::collections::HashSet;

use redden_sass::{Function, FunctionId, Module};

use crate::{Error, Input};

/// How many of an input's kernels a message offers in place of one that was not found.
const SUGGESTIONS: usize = 8;

/// Some of an input's kernels. The default is all of them.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Only the kernels that one of these means: a symbol, a C++ signature, or a name with or without its namespaces
    /// and template arguments. A name that means no kernel is an error.
    pub kernels: Vec<String>,
    /// Only the kernels of this [`module`](crate::Kernel::module).
    pub module: Option<usize>,
}

/// The selected kernels of one module.
pub(crate) struct Unit<'a> {
    pub index: usize,
    pub module: &'a Module,
    pub kernels: Vec<FunctionId>,
}

impl Input {
    /// The selected kernels in the form that `redden verify` takes. No part of the stable interface.
    #[doc(hidden)]
    pub fn selected_kernels(&self, selection: &Selection) -> Result<Vec<(&Module, FunctionId)>, Error> {
        let units = self.select(selection)?.into_iter();
        Ok(units.flat_map(|unit| unit.kernels.into_iter().map(move |kernel| (unit.module, kernel))).collect())
    }

    pub(crate) fn select(&self, selection: &Selection) -> Result<Vec<Unit<'_>>, Error> {
        let (modules, [before, after]) = (&self.contents.modules, self.contents.unread);
        let last = before + modules.len() + after - 1;
        if let Some(index) = selection.module.filter(|&index| index > last) {
            return Err(Error::new(&self.name, format!("there is no module {index}; the last is {last}")));
        }
        let wanted: HashSet<_> = selection.kernels.iter().map(|name| without_spaces(name)).collect();
        let mut found = HashSet::new();
        let mut is_wanted = |kernel: &Function| {
            let matches: Vec<_> =
                spellings(kernel).into_iter().filter(|name| wanted.contains(name)).collect();
            found.extend(matches.iter().cloned());
            !matches.is_empty()
        };
        let mut units = Vec::new();
        for (index, module) in (before..).zip(modules) {
            if selection.module.is_some_and(|only| only != index) {
                continue;
            }
            let mut kernels: Vec<_> = module.kernels().collect();
            kernels.retain(|&id| wanted.is_empty() || is_wanted(module.function(id)));
            if wanted.is_empty() || !kernels.is_empty() {
                units.push(Unit { index, module, kernels });
            }
        }
        match selection.kernels.iter().find(|name| !found.contains(&without_spaces(name))) {
            Some(missing) => Err(self.no_such_kernel(missing)),
            None => Ok(units),
        }
    }

    fn no_such_kernel(&self, name: &str) -> Error {
        let modules = self.contents.modules.iter();
        let kernels =
            modules.flat_map(|module| module.kernels().map(|id| module.function(id).demangled_name()));
        let some: Vec<_> = kernels.take(SUGGESTIONS).map(|name| format!("\n  {name}")).collect();
        Error::new(
            &self.name,
            format!("no kernel is named {name}; `redden inspect` lists them all{}", some.concat()),
        )
    }
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

/// The symbol, the signature, and the name with and without template arguments and namespaces.
fn spellings(kernel: &Function) -> Vec<String> {
    let demangled = kernel.demangled_name();
    let signature = demangled.strip_prefix("void ").unwrap_or(&demangled);
    let instance = without_last_group(signature, '(', ')');
    let qualified = without_last_group(instance, '<', '>');
    let scope = qualified.rfind("::").map_or(0, |colons| colons + 2);
    let all = [&kernel.name, &demangled, signature, instance, qualified];
    all.into_iter()
        .chain([signature, instance, qualified].map(|name| &name[scope..]))
        .map(without_spaces)
        .collect()
}

/// `text` less the bracketed group that it ends with, if any.
fn without_last_group(text: &str, open: char, close: char) -> &str {
    if !text.ends_with(close) {
        return text;
    }
    let mut depth = 0;
    let start = text.rfind(|c| {
        depth += i32::from(c == close) - i32::from(c == open);
        depth == 0
    });
    &text[..start.unwrap_or(text.len())]
}
