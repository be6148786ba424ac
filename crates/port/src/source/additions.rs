//! The `#include` lines that a port adds, and where they go.

use super::{Include, Local, Porter};
use crate::compat::Needs;
use crate::syntax::{At, Kind};
use crate::{Platform, compat, files};

impl<'a> Porter<'a> {
    /// Where the compatibility header must come first, so that HIP's headers take its vector types.
    fn places_for_vectors(&self, start: At<'a>) -> Vec<At<'a>> {
        if !self.place.traits.vector_types || self.has_shim || files::extension(self.place.path) == "c" {
            return Vec::new();
        }
        if files::extension(self.place.path) == "cu" {
            return vec![start];
        }
        let mut places = self.platform_includes.clone();
        if let Some(sure) = places.iter().position(|&hash| !self.clues.is_conditional(hash)) {
            places.truncate(sure + 1);
        }
        // One does for those that follow it at once.
        let follows = |hash: At, earlier: At| earlier.after().index == hash.index;
        let all = places.clone();
        places.retain(|&hash| !all.iter().any(|&earlier| follows(hash, earlier)));
        places
    }

    pub(super) fn add_includes(&mut self) {
        let (start, header) = (self.start(), compat::file_name(self.to));
        let mut additions = Vec::new();
        let line = format!("#include \"{}\"", self.place.header);
        let firsts = self.places_for_vectors(start);
        for &first in &firsts {
            self.needs |= Needs::section(self.to, "vectors");
            additions.push((first.span().start, format!("{line}\n")));
        }
        // nvcc includes its runtime unasked.
        if self.to == Platform::Hip
            && files::extension(self.place.path) == "cu"
            && firsts.is_empty()
            && !self.opens_with_runtime(start)
        {
            additions.push((start.span().start, "#include <hip/hip_runtime.h>\n".to_owned()));
        }
        let earlier = self.unconditional_includes(start, self.first_need.unwrap_or(start));
        let is_first = |&first: &At| {
            first.index == start.index || earlier.iter().any(|(hash, _)| hash.index == first.index)
        };
        let is_included =
            earlier.iter().any(|(_, include)| include.file_name() == header) || firsts.iter().any(is_first);
        if self.first_need.is_some() && !is_included {
            additions.push(match earlier.last().filter(|_| firsts.is_empty()) {
                Some((hash, _)) => (hash.partner().span().start, format!("\n{line}")),
                None => (start.span().start, line + "\n"),
            });
        }
        let named =
            |hash: &At| Include::at(*hash, self.syntax).map(|(include, _)| include.name).unwrap_or_default();
        let included = Vec::from_iter(self.platform_includes.iter().map(named));
        if let Some(first) =
            included.iter().position(|name| name.starts_with("thrust/")).filter(|_| !self.has_shim)
        {
            let wanted = self.thrust_headers.iter().map(|header| format!("thrust/{header}.h"));
            let at = self.platform_includes[first].partner().span().start;
            additions.extend(
                wanted
                    .filter(|name| !included.contains(name))
                    .map(|name| (at, format!("\n#include <{name}>"))),
            );
        }
        for (at, text) in additions {
            // A directive must begin its line, which a comment may have done already.
            let before = self.syntax.text()[..at].trim_end_matches([' ', '\t']);
            let is_fresh = text.starts_with('\n') || before.is_empty() || before.ends_with(['\n', '\r']);
            self.edits.insert(at, if is_fresh { text } else { format!("\n{text}") });
        }
    }

    /// The first token after an include guard, and after the macros that configure headers.
    fn start(&self) -> At<'a> {
        let mut token = self.syntax.first();
        let is = |hash: At, directive| hash.kind() == Kind::Directive && hash.next().is(directive);
        if is(token, "ifndef")
            && is(token.after(), "define")
            && token.after().next().next().is(token.next().next().text())
        {
            token = token.after();
        }
        let precedes_need = |hash: At| self.first_need.is_none_or(|need| hash.partner().index < need.index);
        let configures = |hash: At| {
            let name = hash.next().next().text();
            is(hash, "define")
                && (name.starts_with('_')
                    || name.ends_with(['H', '_'])
                    || name.contains("STREAM")
                    || name == "NDEBUG")
        };
        while precedes_need(token)
            && (configures(token) || is(token, "pragma") && token.next().next().is("once"))
        {
            token = token.after();
        }
        token
    }

    /// Those between two tokens that are in no `#if` and no brackets.
    fn unconditional_includes(&self, start: At<'a>, end: At<'a>) -> Vec<(At<'a>, Include)> {
        let (mut found, mut depth) = (Vec::new(), 0);
        for hash in start.up_to(end).outer().filter(|token| token.kind() == Kind::Directive) {
            match hash.next().text() {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "endif" => depth -= 1,
                _ if depth == 0 => {
                    found.extend(Include::at(hash, self.syntax).map(|(include, _)| (hash, include)))
                }
                _ => {}
            }
        }
        found
    }

    /// Whether the runtime's header comes before any code that might need it.
    fn opens_with_runtime(&self, start: At<'a>) -> bool {
        let mut end = start;
        while end.kind() == Kind::Directive {
            end = end.after();
        }
        let is_runtime = |name: &str| {
            self.names.get(name).and_then(|entry| entry.replacement).unwrap_or(name) == "hip/hip_runtime.h"
        };
        let is_local = |include: &Include| {
            include.quoted || matches!((self.place.find_local)(include), Local::Ported(_))
        };
        let includes = self.unconditional_includes(start, end);
        let first = includes.iter().find(|(_, include)| is_runtime(&include.name) || is_local(include));
        first.is_some_and(|(_, include)| {
            is_runtime(&include.name) && !matches!((self.place.find_local)(include), Local::Ported(_))
        })
    }
}
