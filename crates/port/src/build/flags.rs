//! nvcc's flags and hipcc's.

use super::{Porter, Word};
use crate::Platform;
use crate::diagnostic::{Finding, Rule};
use crate::source::counterpart;

/// What `--use_fast_math` allows. clang's `-ffast-math` would also assume that there are no NaNs.
const FAST_MATH: &str =
    "-fgpu-approx-transcendentals -fgpu-flush-denormals-to-zero -fno-hip-fp32-correctly-rounded-divide-sqrt";

/// nvcc's spellings, and hipcc's. `=` may be a space. Towards CUDA, the first spelling of the first row that fits is taken.
const FLAGS: &[(&[&str], &str)] = &[
    (&["-lcudart", "-lcuda", "-lcudart_static"], "-lamdhip64"),
    (&["-lcublas"], "-lhipblas"),
    (&["-lcublasLt"], "-lhipblaslt"),
    (&["-lnccl"], "-lrccl"),
    (&["-lnvToolsExt"], "-lroctx64"),
    (&["-lcufile"], "-lhipfile"),
    (&["-lcufft"], "-lhipfft"),
    (&["-lcusparse"], "-lhipsparse"),
    (&["-lcusolver"], "-lhipsolver"),
    (&["-lcurand"], "-lhiprand"),
    (&["-lnvrtc"], "-lhiprtc"),
    (&["-rdc=true", "--relocatable-device-code=true"], "-fgpu-rdc"),
    (&["-dc", "--device-c"], "-fgpu-rdc -c"),
    (&["-dlink", "--device-link"], "-fgpu-rdc --hip-link -r"),
    (&["-fatbin", "--fatbin", "-cubin", "--cubin", "-ptx", "--ptx"], "--genco"),
    (&["-x=cu", "--x=cu"], "-x hip"),
    (&["-lineinfo", "--generate-line-info"], "-gline-tables-only"),
    (&["--use_fast_math", "-use_fast_math"], FAST_MATH),
    (&["-ftz=true", "--ftz=true"], "-fgpu-flush-denormals-to-zero"),
    (&["-fmad=false", "--fmad=false"], "-ffp-contract=off"),
    (&["--default-stream=per-thread", "-default-stream=per-thread"], "-fgpu-default-stream=per-thread"),
    (&["-G", "--device-debug"], "-ggdb"),
    (&["-cuda", "--cuda"], "--cuda-host-only -save-temps -c"),
    (&["-w", "--disable-warnings"], "-w"),
    (&["-Werror=all-warnings", "--Werror=all-warnings"], "-Werror"),
];

/// nvcc's flags that hipcc needs nothing for, without their dashes.
const IDLE: &[&str] = &[
    "dlto",
    "src-in-ptx",
    "source-in-ptx",
    "display-error-number",
    "extended-lambda",
    "expt-extended-lambda",
    "expt-relaxed-constexpr",
    "Wno-deprecated-gpu-targets",
    "res-usage",
    "resource-usage",
    "allow-unsupported-compiler",
    "forward-unknown-to-host-compiler",
    "lcudadevrt",
    "lculibos",
    "keep",
    "restrict",
    "extra-device-vectorization",
];
/// The same, of those that take a value.
const IDLE_WITH_VALUE: &[&str] = &[
    "split-compile",
    "static-global-template-stub",
    "device-entity-has-hidden-visibility",
    "cudadevrt",
    "Xptxas",
    "ptxas-options",
    "Xcudafe",
    "Xnvlink",
    "Xfatbin",
    "ccbin",
    "compiler-bindir",
    "maxrregcount",
    "cudart",
    "threads",
    "t",
    "diag-warn",
    "diag-error",
    "diag-suppress",
    "code",
    "gpu-code",
    "rdc",
    "relocatable-device-code",
    "ftz",
    "fmad",
    "prec-div",
    "prec-sqrt",
    "default-stream",
    "machine",
    "keep-dir",
];
const ARCHITECTURE: [&str; 4] = ["arch", "gpu-architecture", "gencode", "generate-code"];
/// Flags of other programs too.
const AMBIGUOUS: [&str; 14] = [
    "t",
    "cuda",
    "disable-warnings",
    "std",
    "output-file",
    "lib",
    "run",
    "G",
    "dc",
    "keep",
    "threads",
    "code",
    "machine",
    "ggdb",
];

/// The starts of NVIDIA's libraries that nothing is put in place of.
const UNPORTED_LIBRARIES: [&str; 16] = [
    "cudnn",
    "nvidia-ml",
    "nvjpeg",
    "npp",
    "nvJitLink",
    "nvshmem",
    "cusparseLt",
    "cutensor",
    "cupti",
    "nvcuvid",
    "nvvm",
    "nvptxcompiler",
    "nvfatbin",
    "cudss",
    "cufftw",
    "cusolverMg",
];

/// hipcc gives its flags to both compilers, and these would change what kernels compute or how well.
fn for_host(flag: &str) -> String {
    const STARTS: [&str; 17] = [
        "-O",
        "-fapprox-func",
        "-fdenormal",
        "-fcx-",
        "-ffast-math",
        "-fno-fast-math",
        "-funsafe-math",
        "-ffinite-math",
        "-fassociative-math",
        "-freciprocal-math",
        "-fno-signed-zeros",
        "-ffp-",
        "-fno-honor",
        "-funsigned-char",
        "-fsanitize",
        "-fstack-protector",
        "-fcf-protection",
    ];
    if STARTS.iter().any(|start| flag.starts_with(start)) {
        format!("-Xarch_host {flag}")
    } else {
        flag.into()
    }
}

/// A flag at the start of some words.
struct Flag<'a> {
    /// What precedes it in its word, as in `FLAGS+=`.
    lead: &'a str,
    spelling: &'a str,
    name: &'a str,
    attached: Option<&'a str>,
}

impl<'a> Flag<'a> {
    fn of(word: &'a str) -> Option<Self> {
        let start = if word.starts_with('-') {
            0
        } else {
            word.find("=-").into_iter().chain(word.find(":-")).min()? + 1
        };
        let (spelling, attached) =
            word[start..].split_once('=').map_or((&word[start..], None), |(name, value)| (name, Some(value)));
        Some(Self { lead: &word[..start], spelling, name: spelling.trim_start_matches('-'), attached })
    }
}

impl Porter<'_> {
    /// One command or assignment. `is_for_gpu` if it is known to concern the GPU's compiler.
    pub(super) fn command(&mut self, words: &[Word], is_for_gpu: bool) {
        let names_compiler = |word: &Word| {
            let text = word.text.to_ascii_lowercase();
            !text.ends_with("-cuda")
                && ["nvcc", "cuda", "cuflags", "hip"].iter().any(|clue| text.contains(clue))
        };
        let names_hipcc = |word: &Word| word.text.contains("hipcc") || word.text.starts_with("HIP");
        let is_sure = is_for_gpu || words.first().is_some_and(names_hipcc);
        let is_for_gpu = is_for_gpu || words.iter().any(names_compiler);
        let (mut rest, mut has_target) = (words, false);
        while let [word, ..] = rest {
            let flag = Flag::of(word.text).filter(|flag| is_for_gpu || !AMBIGUOUS.contains(&flag.name));
            let Some((count, text)) =
                flag.as_ref().and_then(|flag| self.flag(flag, rest, is_sure, &mut has_target))
            else {
                self.replace(*word, &self.with_paths(word.text));
                rest = &rest[1..];
                continue;
            };
            // In CMake, a flag may end a generator expression.
            let lead = flag.map_or("", |flag| flag.lead);
            let end = self.end_of(&rest[..count])
                - usize::from(lead.contains("$<") && rest[count - 1].text.ends_with('>'));
            let start = word.at + lead.len();
            let start = if text.is_empty() && self.text[..start].ends_with(' ') { start - 1 } else { start };
            self.edits.replace(start..end, self.as_one_option(start, text));
            rest = &rest[count..];
        }
    }

    /// The flag that these strings of a list begin with: how many of them it takes, and what replaces them.
    pub(super) fn listed_flag(&mut self, words: &[Word], has_target: &mut bool) -> Option<(usize, String)> {
        let flag = Flag::of(words[0].text)
            .filter(|flag| flag.lead.is_empty() && !["t", "cuda"].contains(&flag.name))?;
        let mut bare = Porter {
            text: &self.text.replace(['"', '\''], " "),
            findings: Vec::new(),
            edits: Default::default(),
            ..*self
        };
        let ported = bare.flag(&flag, words, true, has_target);
        self.findings.append(&mut bare.findings);
        ported
    }

    /// CMake would drop a repeated word from a target's options, and split a generator expression at a space.
    fn as_one_option(&self, at: usize, flags: String) -> String {
        if !self.is_cmake {
            return flags;
        }
        // CMake runs clang itself, which lacks this flag of hipcc's.
        let flags = flags.replace("--genco", "--cuda-device-only -c");
        let line = &self.text[self.text[..at].rfind('\n').map_or(0, |end| end + 1)..at];
        let command = &self.text[self.text[..at].rfind("\n\n").unwrap_or(0)..at];
        let is_option = command
            .rfind("_compile_options")
            .is_some_and(|name| command[name..].matches('(').count() > command[name..].matches(')').count());
        match (is_option && flags.contains(' '), line.matches('"').count() % 2 == 1) {
            (false, _) => flags,
            _ if line.ends_with("SHELL:") => flags,
            (true, true) => format!("SHELL:{flags}"),
            (true, false) => format!("SHELL:{}", flags.replace(' ', "\\ ")),
        }
    }

    /// Where these words end, with the quote that closes one that opened among them.
    fn end_of(&self, words: &[Word]) -> usize {
        let (start, end) = (words[0].at, words[words.len() - 1].span().end);
        let is_open = self.text[start..end].matches(['"', '\'']).count() % 2 == 1;
        let closing = self.text[end..]
            .find(['"', '\'', '\n'])
            .filter(|at| is_open && !self.text[end + at..].starts_with('\n'));
        closing.map_or(end, |at| end + at + 1)
    }

    /// How many words the flag takes, and what replaces them.
    fn flag(
        &mut self,
        flag: &Flag,
        words: &[Word],
        is_for_gpu: bool,
        has_target: &mut bool,
    ) -> Option<(usize, String)> {
        let attached =
            flag.attached.filter(|value| !value.is_empty()).map(|value| value.trim_end_matches('>'));
        // A value in quotes goes on to the closing one.
        let with_value = if attached.is_some() || words.len() == 1 { 1 } else { 2 };
        let end = self.end_of(&words[..with_value]);
        let with_value = words.iter().take_while(|word| word.at < end).count();
        let value = attached.or(words.get(1).map(|word| word.text)).unwrap_or_default();
        let matches = |spelling: &str| match spelling.split_once(['=', ' ']) {
            Some(pair) => (pair == (flag.spelling, value)).then_some(with_value),
            None => (spelling == flag.spelling.trim_end_matches('>') && flag.attached.is_none()).then_some(1),
        };
        let mut target = |spelling: &str| {
            if std::mem::replace(has_target, true) {
                String::new()
            } else {
                format!("{spelling}={}", self.context.target)
            }
        };
        if self.context.to == Platform::Cuda {
            if matches!(flag.name, "offload-arch" | "amdgpu-target") {
                return Some((with_value, target("-arch")));
            }
            if flag.spelling.starts_with("-W") && !flag.spelling.contains(',') && flag.name != "Werror"
                || flag.spelling == "-fPIC"
            {
                return (is_for_gpu && flag.attached.is_none())
                    .then(|| (1, format!("-Xcompiler={}", flag.spelling)));
            }
            if matches!(flag.name, "D__HIP_PLATFORM_AMD__" | "D__HIP_PLATFORM_HCC__") {
                return Some((1, "-D__HIP_PLATFORM_NVIDIA__".into()));
            }
            // What follows is for the host's compiler already.
            if matches!(flag.name, "Xcompiler" | "compiler-options") {
                return Some((with_value, self.text[words[0].at + flag.lead.len()..end].into()));
            }
            let single = |theirs: &str| matches(theirs).filter(|_| !theirs.contains(" -"));
            return FLAGS.iter().find_map(|(ours, theirs)| Some((single(theirs)?, ours[0].into())));
        }
        if let Some(found) = FLAGS
            .iter()
            .find_map(|(ours, theirs)| Some((ours.iter().find_map(|ours| matches(ours))?, (*theirs).into())))
        {
            return Some(found);
        }
        let name = flag.name.trim_end_matches('>');
        let is_nvidia =
            ["sm", "compute", "native", "all", "arch"].iter().any(|start| value.starts_with(start))
                || value.contains('$') && !value.to_ascii_lowercase().contains("host");
        let listed = || {
            let parts = words[..with_value].iter().skip(1).map(|word| word.text);
            Vec::from_iter(attached.into_iter().chain(parts).flat_map(|part| part.split(',')))
        };
        match name {
            _ if ARCHITECTURE.contains(&name) && is_nvidia => Some((with_value, target("--offload-arch"))),
            _ if IDLE.contains(&name)
                || is_for_gpu && name.strip_prefix('t').is_some_and(|count| count.parse::<u8>().is_ok()) =>
            {
                Some((1, String::new()))
            }
            _ if IDLE_WITH_VALUE.contains(&name) => Some((with_value, String::new())),
            "Xcompiler" | "compiler-options" => {
                if let Some(variable) = listed().into_iter().find(|part| part.starts_with('$')) {
                    let message = format!("the host's flags in {variable} will reach kernels too");
                    let advice =
                        "Put -Xarch_host before any of them that changes arithmetic, such as -ffast-math.";
                    self.findings.push((words[0].at, Finding::error(Rule::Build, message, advice)));
                }
                Some((with_value, Vec::from_iter(listed().into_iter().map(for_host)).join(" ")))
            }
            "std" if attached.is_none() && value.starts_with("c++") => {
                Some((with_value, format!("-std={value}")))
            }
            "output-file" if is_for_gpu => Some((with_value, format!("-o {value}"))),
            "lib" | "run" | "optix-ir" if is_for_gpu && attached.is_none() => {
                let message = format!("hipcc has no {}", flag.spelling);
                let finding = Finding::error(Rule::Build, message, "Make that a step of its own.");
                self.findings.push((words[0].at, finding));
                None
            }
            "linker-options" => Some((with_value, format!("-Wl,{}", listed().join(",")))),
            _ if let Some(library) = flag.spelling.strip_prefix("-l")
                && UNPORTED_LIBRARIES.iter().any(|start| library.starts_with(start)) =>
            {
                let advice =
                    counterpart(library).unwrap_or("Link AMD's library for that job, or none.".into());
                let finding =
                    Finding::error(Rule::Build, format!("HIP has no counterpart of -{name}"), advice);
                self.findings.push((words[0].at, finding));
                None
            }
            _ => None,
        }
    }
}
