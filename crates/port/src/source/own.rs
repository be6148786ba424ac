//! Names that the program declares for itself, although a platform has them too. They keep their spelling.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Platform;
use crate::compat::Needs;
use crate::names::Names;
use crate::syntax::{At, Reach, Scope, Syntax};

/// Beyond this many scopes for one name, looking through them all would be slow; the nearest ones are kept.
const MOST_SCOPES: usize = 64;

#[derive(Default)]
pub struct Own<'a> {
    pub global: FxHashSet<String>,
    /// In order of declaration.
    scoped: FxHashMap<&'a str, Vec<(usize, Scope<'a>)>>,
}

impl<'a> Own<'a> {
    pub fn find(syntax: &'a Syntax, reach: &[Reach], to: Platform) -> Self {
        let (mut own, names, targets) = (Self::default(), Names::to(to), Names::to(to.other()));
        for token in syntax.all().filter(|token| token.is_name() && reach[token.index] == Reach::Live) {
            let (name, entry) = (token.text(), names.get(token.text()));
            if entry.is_none() && targets.get(name).is_none() && Needs::serving(to, name).is_none() {
                continue;
            }
            // A function or macro of the same name extends the platform's, and must follow it.
            let extends = || token.is_macro_name() || token.next().is("(") && !token.in_named_namespace();
            match token.declaration() {
                Some(Scope::Global)
                    if entry.is_some_and(|entry| entry.replacement.is_some()) && extends() => {}
                Some(Scope::Global)
                    if entry.is_none() && targets.get(name).is_some() && token.is_macro_name() => {}
                Some(Scope::Global) => drop(own.global.insert(name.into())),
                Some(scope) => own.scoped.entry(name).or_default().push((token.index, scope)),
                None => {}
            }
        }
        own
    }

    /// Whether `name`, written at `token`, would mean something of the program's.
    pub fn hides(&self, name: &str, token: At) -> bool {
        let scopes = self.scoped.get(name).map_or(&[][..], Vec::as_slice);
        let middle = scopes.partition_point(|(index, _)| *index <= token.index);
        let near = &scopes[middle.saturating_sub(MOST_SCOPES)..scopes.len().min(middle + MOST_SCOPES)];
        let covers = |(_, scope): &(usize, Scope)| match *scope {
            Scope::Global => true,
            Scope::Local(run) => run.contains(token),
            Scope::Member { class, body } => body.contains(token) || token.defining_class() == Some(class),
        };
        self.global.contains(name) || near.iter().any(covers)
    }
}
