//! `#include` lines that change.

use std::ops::Range;

use super::names::counterpart;
use super::{Porter, pytorch};
use crate::diagnostic::{Finding, Rule};
use crate::names::Names;
use crate::syntax::{At, Reach, Syntax};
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

    pub(super) fn file_name(&self) -> &str {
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
}
