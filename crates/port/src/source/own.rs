//! Names that the program declares for itself, although a platform has them too. They keep their spelling.

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::is_like_library;
use crate::Platform;
use crate::compat::Needs;
use crate::names::Names;
use crate::syntax::{At, Reach, Scope, Syntax};

/// Beyond this many scopes for one name, looking through them all would be slow; the nearest ones are kept.
const MOST_SCOPES: usize = 64;
/// So many definitions of CUDA's names as HIP's make a layer, as does one of an intrinsic beside them.
const LINES_OF_SHIM: usize = 10;

#[derive(Default)]
pub struct Own<'a> {
    pub global: FxHashSet<String>,
    /// The `#` of each line that defines one of CUDA's names as HIP's.
    pub shim_lines: Vec<At<'a>>,
    /// Whether those make a whole layer for HIP.
    pub is_shim: bool,
    /// In order of declaration.
    scoped: FxHashMap<&'a str, Vec<(usize, Scope<'a>)>>,
}

impl<'a> Own<'a> {
    pub fn find(syntax: &'a Syntax, reach: &[Reach], to: Platform) -> Self {
        let (mut own, names, targets) = (Self::default(), Names::to(to), Names::to(to.other()));
        let (mut defines_intrinsic, mut redefined) = (false, Vec::new());
        for token in syntax.all().filter(|token| token.is_name() && reach[token.index] < Reach::Foreign) {
            let (name, entry) = (token.text(), names.get(token.text()));
            let is_served = Needs::serving(to, name).is_some();
            if entry.is_none() && targets.get(name).is_none() && !is_served && !is_like_library(name) {
                continue;
            }
            let is_definition = token.is_macro_name() && token.previous().is("define");
            defines_intrinsic |= is_definition && is_served && name.starts_with("__");
            if is_definition && to == Platform::Hip && (entry.is_some() || is_served) {
                let body = token.next().up_to(token.parent().partner());
                let is_hips = |word: At| {
                    word.is_name()
                        && ["hip", "HIP", "__hip"].iter().any(|start| word.text().starts_with(start))
                };
                if reach[token.index] == Reach::Native || body.tokens().any(is_hips) {
                    own.shim_lines.push(token.parent());
                    if body.len() != 1 || entry.and_then(|entry| entry.replacement) != Some(body.first.text())
                    {
                        own.global.insert(name.into());
                    }
                    continue;
                }
                redefined.push(name);
            }
            if !reach[token.index].is_compiled() {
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
        own.is_shim = own.shim_lines.len() >= if defines_intrinsic { 2 } else { LINES_OF_SHIM };
        if own.is_shim {
            own.global.extend(redefined.into_iter().map(String::from));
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
