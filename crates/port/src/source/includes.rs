//! `#include` lines: those that change, and those that a port adds.

use std::ops::Range;

use super::names::counterpart;
use super::{Porter, pytorch};
use crate::compat::Needs;
use crate::diagnostic::{Finding, Rule};
use crate::names::Names;
use crate::syntax::{At, Kind, Reach, Syntax};
use crate::{Platform, compat, files};

/// The starts of headers that have no counterpart unless the tables give one.
const ONLY_CUDA: [&str; 30] = [
    "cuda/",
    "cub/",
    "crt/",
    "nv/",
    "nvtx3/",
    "cutlass/",
    "cute/",
    "cudnn",
    "cooperative_groups/",
    "cublas",
    "cufft",
    "cusparse",
    "cusolver",
    "curand",
    "cupti",
    "cutensor",
    "cudss",
    "cudla",
    "npp",
    "nvshmem",
    "nvjpeg",
    "nvcomp",
    "nvcuvid",
    "nvsci",
    "nvTools",
    "nvFatbin",
    "nvperf",
    "NvInfer",
    "optix",
    "nvmedia",
];
const ONLY_HIP: [&str; 17] = [
    "hip/",
    "hipcub/",
    "hipblaslt",
    "hipsparselt",
    "hiptensor",
    "hsa/",
    "miopen/",
    "rccl",
    "rocblas",
    "rocfft",
    "rocm_smi",
    "rocprim/",
    "rocrand",
    "rocsolver",
    "rocsparse",
    "roctracer/",
    "rocwmma/",
];

/// Without these, hipBLAS 2 has types of its own for complex numbers, halves and the kinds of data.
const CUBLAS_TYPES: &str = "#define HIPBLAS_V2 1\n#define HIPBLAS_USE_HIP_HALF 1\n";

#[derive(Clone, Debug, PartialEq)]
pub struct Include {
    pub name: String,
    pub quoted: bool,
}

/// What is known of an included file.
#[derive(Clone)]
pub enum Local {
    /// It is being ported too, and this is its file name afterwards.
    Ported(String),
    /// It exists, but outside what is being ported.
    Outside,
    Unknown,
}

impl Include {
    /// The directive that starts here, if it is an `#include`, and where its file name is.
    pub(super) fn at(hash: At, syntax: &Syntax) -> Option<(Self, Range<usize>)> {
        let first = hash.next().is("include").then(|| hash.next().next())?;
        let quoted = first.string().is_some();
        let end = if quoted {
            first
        } else {
            hash.inside().tokens().find(|token| first.is("<") && token.is(">"))?
        };
        let range = first.span().start + 1..end.span().end - 1;
        Some((Self { name: syntax.text()[range.clone()].replace('\\', "/"), quoted }, range))
    }

    /// Whether it is a header of that platform, or of a library that builds on it.
    pub fn is_of(&self, platform: Platform) -> bool {
        let starts = platform.pick(&ONLY_HIP[..], &ONLY_CUDA[..]);
        Names::to(platform.other()).get(&self.name).is_some()
            || self.name.starts_with("thrust/")
            || starts.iter().any(|start| self.name.starts_with(start))
            || platform == Platform::Cuda
                && (pytorch::header(&self.name).is_some() || !self.quoted && self.name.starts_with("cuda"))
    }

    fn file_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }
}

impl<'a> Porter<'a> {
    /// False if this directive includes nothing.
    pub(super) fn include(&mut self, hash: At<'a>) -> bool {
        let Some((include, range)) = Include::at(hash, self.syntax) else { return false };
        let name = include.name.as_str();
        let (local, ours) = ((self.place.find_local)(&include), self.to.name());
        if self.reach[hash.index] >= Reach::Native && !matches!(local, Local::Ported(_)) {
            return true;
        }
        if !matches!(local, Local::Ported(_))
            && include.is_of(self.to.other())
            && self.reach[hash.index].is_compiled()
        {
            self.platform_includes.push(hash);
            self.serve(hash, &format!("<{name}>"));
        }
        let thrust = self.to.pick(
            ["thrust/system/cuda/", "thrust/system/hip/"],
            ["thrust/system/hip/", "thrust/system/cuda/"],
        );
        match (local, self.names.get(name).map(|entry| entry.replacement)) {
            _ if include.file_name() == compat::file_name(self.to.other()) => {
                self.edits.replace(hash.span().start..range.end + 1, "");
            }
            (Local::Ported(renamed), _) => {
                // Only the ending changes; the rest may be in any encoding.
                let old =
                    files::endings(self.to).find(|(old, new)| name.ends_with(old) && renamed.ends_with(new));
                if let Some((old, new)) = old {
                    self.edits.replace(range.end - old.len()..range.end, new);
                } else if let Some((stem, _)) =
                    name.rsplit_once('.').filter(|_| renamed.ends_with(".cu") && !name.ends_with(".cu"))
                {
                    self.edits.replace(range.start + stem.len()..range.end, ".cu");
                }
            }
            (_, Some(Some(replacement))) => {
                if replacement.starts_with("hipblas") && !self.has_shim {
                    self.edits.insert(hash.span().start, CUBLAS_TYPES);
                }
                self.edits.replace(range, replacement)
            }
            _ if name.starts_with(thrust[0]) => {
                self.edits.replace(range.start..range.start + thrust[0].len(), thrust[1])
            }
            _ if let Some(renamed) = pytorch::header(name).filter(|_| self.to == Platform::Hip) => {
                self.edits.replace(range, renamed);
            }
            (Local::Unknown, _) if include.is_of(self.to.other()) && !name.starts_with("thrust/") => {
                let advice = counterpart(name).unwrap_or(format!(
                    "Replace what comes from it with a library that {ours} has, or with your own code."
                ));
                self.report(
                    hash,
                    Finding::error(Rule::NoCounterpart, format!("{ours} has no <{name}>"), advice),
                );
            }
            (local, _) => {
                let is_theirs = files::endings(self.to).any(|(old, _)| name.ends_with(old));
                if is_theirs || matches!(local, Local::Outside) && include.quoted {
                    let advice = "If it uses the GPU, port a folder that holds both files.";
                    self.report(
                        hash,
                        Finding::warning(
                            Rule::MissingHeader,
                            format!("{name} is not among the ported files"),
                            advice,
                        ),
                    );
                }
            }
        }
        true
    }

    /// The header in `__has_include(<...>)`.
    pub(super) fn tested_header(&mut self, test: At<'a>) {
        let named = test.next().inside();
        if named.len() > 0 {
            let range = named.first.span().start + 1..named.last().span().end - 1;
            let entry = self.syntax.text().get(range.clone()).and_then(|name| self.names.get(name));
            if let Some(replacement) = entry.and_then(|entry| entry.replacement) {
                self.edits.replace(range, replacement);
            }
        }
    }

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
