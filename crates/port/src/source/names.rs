//! Names of the interfaces, by the tables.

use super::Porter;
use crate::Platform;
use crate::compat::Needs;
use crate::diagnostic::{Finding, Rule};
use crate::syntax::{At, Run};

/// The starts of names that macros put together, in CUDA's spelling and HIP's. The first that fits is taken.
const PREFIXES: [(&str, &str); 14] = [
    ("cublas", "hipblas"),
    ("CUBLAS_", "HIPBLAS_"),
    ("cufft", "hipfft"),
    ("CUFFT_", "HIPFFT_"),
    ("cusparse", "hipsparse"),
    ("CUSPARSE_", "HIPSPARSE_"),
    ("cusolver", "hipsolver"),
    ("CUSOLVER_", "HIPSOLVER_"),
    ("curand", "hiprand"),
    ("CURAND_", "HIPRAND_"),
    ("nvrtc", "hiprtc"),
    ("CUDA_R_", "HIP_R_"),
    ("CUDA_C_", "HIP_C_"),
    ("cuda", "hip"),
];

/// How the functions of CUDA and its libraries start, before a capital.
const LIBRARIES: [&str; 21] = [
    "cuCtx", "cuDevice", "cuGraph", "cuMem", "cuModule", "cuStream", "cuEvent", "cuTexRef", "cuda", "cublas",
    "cufft", "cusparse", "cusolver", "curand", "cudnn", "cuFile", "cupti", "cutensor", "nvml", "nvrtc",
    "nvtx",
];
/// What AMD has for the job of a library that is not ported, by a part of its names.
const ELSEWHERE: [(&str, &str); 13] = [
    ("cudnn", "MIOpen"),
    ("nvml", "AMD SMI"),
    ("nvidia-ml", "AMD SMI"),
    ("cusparselt", "hipSPARSELt"),
    ("nvshmem", "rocSHMEM"),
    ("cutensor", "hipTensor"),
    ("cupti", "ROCprofiler-SDK"),
    ("nvjpeg", "rocJPEG"),
    ("nvcuvid", "rocDecode"),
    ("npp", "RPP"),
    ("cutlass", "Composable Kernel"),
    ("cute/", "Composable Kernel"),
    ("optix", "HIP RT"),
];

pub fn is_like_library(name: &str) -> bool {
    let is_word = |rest: &str| rest.starts_with(|letter: char| letter.is_ascii_uppercase());
    name.starts_with(['c', 'n'])
        && LIBRARIES.iter().any(|start| name.strip_prefix(start).is_some_and(is_word))
}

/// Advice that names AMD's library in place of the one that has this function, header or file.
pub fn counterpart(name: &str) -> Option<String> {
    let (_, library) = ELSEWHERE.iter().find(|(part, _)| name.to_ascii_lowercase().starts_with(part))?;
    Some(format!(
        "AMD's library for that job is {library}, which has another interface. Rewrite this for it."
    ))
}

impl<'a> Porter<'a> {
    pub(super) fn is_own(&self, name: &str, token: At) -> bool {
        if token.is_member_access() {
            return true;
        }
        match token.qualifier() {
            // An enumerator may be qualified by its type.
            Some(qualifier) => self.names.get(qualifier.text()).is_none(),
            None if token.previous().is("::") => false,
            None => self.place.inherited.declares(name) || self.own.hides(name, token),
        }
    }

    pub(super) fn name(&mut self, token: At<'a>) {
        let name = token.text();
        if token.next().is("##") && !token.previous().is("##") {
            return self.pasted(token);
        }
        let (entry, served) = (self.names.get(name), Needs::serving(self.to, name));
        let is_argument = token.previous().is_any(&["(", ","]) && token.next().is_any(&[",", ")"]);
        if entry.is_none() && served.is_none() && is_argument {
            // A macro may paste an ending to it, as `_rn` to `__float2int`.
            self.serve_completions(token);
        }
        if entry.is_none() && served.is_none() && self.to == Platform::Hip {
            self.unknown_call(token);
        }
        if let Some(overloads) = self.overloads(token, self.to) {
            self.need(token, overloads);
        }
        if entry.is_none() && (served.is_none() || !self.has_intrinsics) || self.is_own(name, token) {
            return;
        }
        let is_served = self.serve(token, name);
        let Some(entry) = entry else { return };
        // A macro may stand for several arguments.
        let is_macro = |run: &Run| run.outer().any(|word| self.clues.list_macros.contains(word.text()));
        let count =
            token.arguments().filter(|all| !all.iter().any(|run| run.may_be_several() || is_macro(run)));
        let count = count.map(|arguments| arguments.len());
        let is_served = count.is_some_and(|count| self.serve(token, &format!("{name}/{count}"))) || is_served;
        let (ours, theirs) = (self.to.name(), self.to.other().name());
        let Some(replacement) = entry.replacement else {
            if !is_served && !self.drop_case(token) {
                let advice =
                    format!("Rewrite this for {ours}, or put it under an #if that only {theirs} takes.");
                self.report(
                    token,
                    Finding::error(Rule::NoCounterpart, format!("{ours} has no {name}"), advice),
                );
            }
            return;
        };
        if self.has_shim && replacement.starts_with("REDDEN_") || self.first_cublas(token, replacement) {
            return;
        }
        self.replace(token, replacement);
        self.serve(token, replacement);
        if self.is_own(replacement, token) {
            let message = format!("{name} becomes {replacement}, which this program declares for itself");
            self.report(
                token,
                Finding::error(Rule::Collision, message, "Rename the program's, and port again."),
            );
        } else if let Some(count) = count.filter(|&count| !is_served && !entry.takes(count))
            && token.declared_type().is_none()
            && !token.is_macro_name()
        {
            let message = format!("{replacement} does not take {count} arguments, as {name} does");
            self.report(
                token,
                Finding::error(Rule::Arguments, message, format!("Adapt the call to {ours}'s.")),
            );
        }
        if self.to == Platform::Cuda {
            self.driver_status(token, replacement);
        }
    }

    /// A call that looks like a library's, and that neither the tables nor the program know.
    fn unknown_call(&mut self, token: At<'a>) {
        let name = token.text();
        if is_like_library(name)
            && token.next().is("(")
            && token.declared_type().is_none()
            && !token.previous().is_any(&["##", ":", "~"])
            && !self.is_own(name, token)
            && self.place.sees_declarations
            && !self.clues.declared_like_library.contains(name)
        {
            let advice = counterpart(name)
                .unwrap_or("Rewrite this for HIP, or put it under an #if that only CUDA takes.".into());
            self.report(token, Finding::error(Rule::NoCounterpart, format!("HIP has no {name}"), advice));
        }
    }

    /// The routines of `cublas.h` have the names of today's, but no handle. True if this is a call of one.
    fn first_cublas(&mut self, token: At<'a>, replacement: &str) -> bool {
        let rest = token.text().strip_prefix("cublas").unwrap_or_default().as_bytes();
        let is_routine = matches!(rest, [b'S' | b'D' | b'C' | b'Z' | b'I', b'a'..=b'z', ..])
            && !["cublasSet", "cublasCreate", "cublasDestroy", "cublasInit"]
                .iter()
                .any(|start| token.text().starts_with(start));
        if !self.place.inherited.traits.first_cublas
            || !is_routine
            || !token.next().is("(")
            || token.text().ends_with("_v2")
        {
            return false;
        }
        self.edits.replace(
            token.span().start..token.next().span().end,
            format!("redden::without_handle({replacement}, "),
        );
        self.serve(token, "redden::without_handle")
    }

    /// The sections of a platform's header that add overloads to the function that is called here.
    pub(super) fn overloads(&self, token: At, platform: Platform) -> Option<Needs> {
        let is_call = self.has_intrinsics && token.next().is("(") && !token.is_member_access();
        is_call.then(|| Needs::extending(platform, token.qualifier().map(At::text), token.text()))?
    }

    /// Removes `case NAME: return "...";`, as in a table of error names, since the value can no longer arise.
    fn drop_case(&mut self, name: At) -> bool {
        let [colon, keyword, text, end] =
            [1, 2, 3, 4].map(|steps| (0..steps).fold(name, |token, _| token.next()));
        let is_row = name.previous().is("case")
            && name.previous().previous().is_any(&[";", "{", ""])
            && colon.is(":")
            && keyword.is("return")
            && text.string().is_some()
            && end.is(";");
        if is_row {
            self.edits.replace(name.previous().span().start..end.span().end, "");
        }
        is_row
    }

    /// Brings in every intrinsic whose name starts with this token.
    fn serve_completions(&mut self, token: At<'a>) {
        let start = token.text();
        if self.has_intrinsics && (start.starts_with("__") || start.starts_with("atomic")) {
            self.need(token, Needs::starting_with(self.to, start));
        }
    }

    /// The first piece of a name that `##` puts together.
    fn pasted(&mut self, token: At<'a>) {
        self.serve_completions(token);
        let start = token.text();
        let rename = |(cuda, hip): (&str, &str)| {
            let (old, new) = self.to.pick((cuda, hip), (hip, cuda));
            Some([new, start.strip_prefix(old)?].concat())
        };
        let Some(renamed) = PREFIXES.into_iter().find_map(rename) else { return };
        if self.names.any_starts_with(start) {
            let message = format!("names that are pasted together from {start} now start with {renamed}");
            let advice = format!(
                "Check that {} spells the rest of each alike, and that none is your own.",
                self.to.name()
            );
            self.report(token, Finding::warning(Rule::TokenPasting, message, advice));
            self.replace(token, renamed);
        }
    }
}
