//! What the rules need to know about the whole file.

use rustc_hash::FxHashSet;

use super::names::is_like_library;
use crate::syntax::{At, Kind, Run, Syntax};

const MOST_HANDLERS: usize = 400;

#[derive(Default)]
pub struct Clues<'a> {
    pub standard_library: bool,
    pub tensor_cores: bool,
    pub groups: bool,
    pub properties: bool,
    pub halves: bool,
    pub shorts: bool,
    pub pytorch: bool,
    /// The functions that are defined here and take a `cudaError_t`.
    pub status_handlers: Vec<At<'a>>,
    /// The opening braces of the functions that may run on the device.
    pub device_bodies: FxHashSet<usize>,
    /// The macros that those functions use, however indirectly, and that no `#if` does.
    pub device_macros: FxHashSet<&'a str>,
    /// The macros that stand for a list.
    pub list_macros: FxHashSet<&'a str>,
    /// The names like a library's that it does more with than to call them.
    pub declared_like_library: FxHashSet<&'a str>,
    /// From each outermost `#if` to its `#endif`, in order.
    conditionals: Vec<Run<'a>>,
}

impl<'a> Clues<'a> {
    pub fn of(syntax: &'a Syntax) -> Self {
        let mentions = |text: &str| memchr::memmem::find(syntax.text().as_bytes(), text.as_bytes()).is_some();
        let is_parameter = |ty: &At| {
            ty.is_any(&["cudaError_t", "cudaError"]) && ty.parent().is("(") && ty.parent().after().is("{")
        };
        let handlers = || {
            syntax.all().filter(is_parameter).map(|ty| ty.parent().previous()).take(MOST_HANDLERS).collect()
        };
        let is_declared = |name: &At| {
            name.is_name()
                && is_like_library(name.text())
                && (!name.next().is("(") || name.declared_type().is_some())
        };
        let mut clues = Self {
            standard_library: mentions("<cuda/") || mentions("cuda::thread_scope"),
            tensor_cores: mentions("nvcuda"),
            groups: mentions("cooperative_groups"),
            halves: ["cuda_fp16", "cuda_bf16", "__half", "half2", "bfloat16"].into_iter().any(mentions),
            shorts: mentions("unsigned short") || mentions("uint16_t"),
            properties: mentions("cudaDeviceProp"),
            pytorch: ["at::", "c10::", "C10_"].into_iter().any(mentions),
            status_handlers: if mentions("CUresult") { handlers() } else { Vec::new() },
            declared_like_library: syntax.all().filter(is_declared).map(At::text).collect(),
            ..Self::default()
        };
        clues.read_directives(syntax);
        clues
    }

    fn read_directives(&mut self, syntax: &'a Syntax) {
        let (mut open, mut definitions, mut tested) = (Vec::new(), Vec::new(), FxHashSet::default());
        for hash in syntax.directives() {
            let (name, rest) = (hash.next().next(), hash.next().next().next().up_to(hash.partner()));
            match hash.next().text() {
                "if" | "ifdef" | "ifndef" => open.push(hash),
                "endif" => self
                    .conditionals
                    .extend(open.pop().filter(|_| open.is_empty()).map(|first| first.up_to(hash))),
                "define" => {
                    self.list_macros.extend(rest.outer().any(|token| token.is(",")).then_some(name.text()));
                    definitions.push((name.text(), rest));
                }
                _ => {}
            }
            if hash.next().is_any(&["if", "elif"]) {
                tested.extend(hash.inside().tokens().map(At::text));
            }
        }
        let names = |run: Run<'a>| run.tokens().filter(|token| token.is_name()).map(At::text);
        // A macro such as HOST_DEVICE may stand for the mark.
        let marking = definitions
            .iter()
            .filter(|(_, text)| text.len() < 8 && text.mentions(&["__device__", "__global__"]));
        let marks = FxHashSet::from_iter(marking.map(|(name, _)| *name).chain(["__device__", "__global__"]));
        let mut end = 0;
        for brace in syntax.all().filter(|token| token.kind() == Kind::Open && token.is("{")) {
            let is_mark = |word: &str| marks.contains(word) || word.contains("HOST_DEVICE");
            if brace.index > end
                && brace.head().mentions(&["(", "["])
                && names(brace.head()).any(is_mark)
                && !brace.previous().is("=")
            {
                self.device_bodies.insert(brace.index);
                self.device_macros.extend(names(brace.inside()));
                end = brace.partner().index;
            }
        }
        // A macro is mostly defined after those that it uses.
        for &(name, text) in definitions.iter().rev() {
            if self.device_macros.contains(name) {
                self.device_macros.extend(names(text));
            }
            if tested.contains(name) {
                tested.extend(names(text));
            }
        }
        self.device_macros.retain(|name| !tested.contains(name));
    }

    pub fn is_conditional(&self, token: At) -> bool {
        let next = self.conditionals.partition_point(|run| run.end.index < token.index);
        self.conditionals.get(next).is_some_and(|run| run.contains(token))
    }
}
