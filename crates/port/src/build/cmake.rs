//! CMake's CUDA and HIP languages, and their packages.

use std::collections::BTreeSet;

use super::{Porter, Word, lines};
use crate::Platform;
use crate::diagnostic::{Finding, Rule};
use crate::source::counterpart;

/// CUDA's imported target, HIP's, and the package that has HIP's.
const TARGETS: [(&str, &str, &str); 13] = [
    ("CUDA::cudart", "hip::host", "hip"),
    ("CUDA::cuda_driver", "hip::host", "hip"),
    ("CUDA::toolkit", "hip::host", "hip"),
    ("CUDA::cublas", "roc::hipblas", "hipblas"),
    ("CUDA::cublasLt", "roc::hipblaslt", "hipblaslt"),
    ("CUDA::nvToolsExt", "roctx64", "hip"),
    ("CUDA::nvtx3", "roctx64", "hip"),
    ("CUDA::cuFile", "hipfile", "hip"),
    ("CUDA::cufft", "hip::hipfft", "hipfft"),
    ("CUDA::cusparse", "roc::hipsparse", "hipsparse"),
    ("CUDA::cusolver", "roc::hipsolver", "hipsolver"),
    ("CUDA::curand", "hip::hiprand", "hiprand"),
    ("CUDA::nvrtc", "hiprtc::hiprtc", "hiprtc"),
];

/// Parts of variables, properties and generator expressions.
const PARTS: [(&str, &str); 12] = [
    ("CMAKE_CUDA_", "CMAKE_HIP_"),
    ("CUDA_ARCHITECTURES", "HIP_ARCHITECTURES"),
    ("CUDA_STANDARD", "HIP_STANDARD"),
    ("CUDA_EXTENSIONS", "HIP_EXTENSIONS"),
    ("cuda_std_", "hip_std_"),
    ("LANGUAGE:CUDA", "LANGUAGE:HIP"),
    ("LANG_AND_ID:CUDA,NVIDIA", "LANG_AND_ID:HIP,Clang"),
    ("CUDAToolkit_INCLUDE_DIRS", "hip_INCLUDE_DIRS"),
    ("CUDAToolkit_FOUND", "hip_FOUND"),
    ("{CUDA_INCLUDE_DIRS", "{hip_INCLUDE_DIRS"),
    ("CUDA_FOUND", "hip_FOUND"),
    ("CUDA_NVCC_FLAGS", "CMAKE_HIP_FLAGS"),
];

/// ROCm has only shared libraries.
fn shared(target: &str) -> &str {
    target.strip_suffix("_static").unwrap_or(target)
}

/// HIP's headers need this macro in the files of the host's compiler too.
const FOR_HOST_FILES: &str = "\nadd_compile_definitions(__HIP_PLATFORM_AMD__)";

impl Porter<'_> {
    pub(super) fn cmake(&mut self) {
        let mut depth = 0;
        let commands = lines(self.text, |line| {
            depth = (depth + line.matches('(').count()).saturating_sub(line.matches(')').count());
            depth > 0
        });
        let to = self.context.to;
        let used = commands
            .iter()
            .flatten()
            .filter_map(|word| TARGETS.iter().find(|target| target.0 == shared(word.text)));
        let packages = BTreeSet::from_iter(used.map(|target| target.2).filter(|&package| package != "hip"));
        let switches = self.flip_switches(&commands);
        let is_for_other = |words: &[Word]| {
            matches!(words, [_, name, test, value] if switches.contains(name.text.trim_matches(['$', '{', '}']))
                && test.text == "STREQUAL" && value.text == to.other().name())
        };
        // For each open `if`, whether its present branch is one that the port does not take.
        let mut untaken = Vec::new();
        for words in commands.iter().filter(|words| !words.is_empty()) {
            let name = words[0].text.to_ascii_lowercase();
            if matches!(&*name, "elseif" | "else" | "endif") {
                untaken.pop();
            }
            if matches!(&*name, "if" | "elseif" | "else") {
                untaken.push(name != "else" && is_for_other(words));
            }
            match &*name {
                _ if untaken.contains(&true) => {}
                "message" | "option" => {}
                "find_package" if words.len() > 1 => self.package(words, &packages),
                _ => {
                    if let Some(plain) = name.strip_prefix("cuda_").filter(|_| to == Platform::Hip) {
                        self.legacy_command(words[0], plain);
                    }
                    if to == Platform::Hip {
                        self.follow_up(&name, words);
                    }
                    let rest = Vec::from_iter(
                        (1..words.len())
                            .filter(|&index| !self.argument(&name, words, index))
                            .map(|index| words[index]),
                    );
                    self.command(&rest, words.iter().any(|word| word.text.contains(to.other().name())));
                }
            }
        }
    }

    fn after_command(&self, words: &[Word]) -> usize {
        let end = words[words.len() - 1].span().end;
        self.text[end..].find(')').map_or(end, |at| end + at + 1)
    }

    /// Adds what HIP needs after a command, and CUDA does not.
    fn follow_up(&mut self, command: &str, words: &[Word]) {
        let is_source = |word: &&Word| word.text.ends_with(".cu") && !word.text.contains('*');
        match command {
            "project" | "enable_language"
                if words[1..]
                    .iter()
                    .skip(usize::from(command == "project"))
                    .any(|word| word.text == "CUDA") =>
            {
                self.edits.insert(self.after_command(words), FOR_HOST_FILES);
            }
            "add_executable" | "add_library" | "target_sources"
                if self.context.keep_names
                    && words.iter().any(|word| is_source(&word))
                    && !self.text.contains("LANGUAGE HIP") =>
            {
                let sources = Vec::from_iter(words.iter().filter(is_source).map(|word| word.text)).join(" ");
                self.edits.insert(
                    self.after_command(words),
                    format!("\nset_source_files_properties({sources} PROPERTIES LANGUAGE HIP)"),
                );
            }
            _ => {}
        }
    }

    /// True if it has dealt with the word.
    fn argument(&mut self, command: &str, words: &[Word], index: usize) -> bool {
        let (to, word, before) = (self.context.to, words[index], words[index - 1].text);
        let directed = |(cuda, hip): (&'static str, &'static str)| to.pick((cuda, hip), (hip, cuda));
        let (theirs, ours) = (to.other().name(), to.name());
        let is_architecture = |word: &Word| {
            word.text.starts_with(|c: char| c.is_ascii_digit())
                || word.text.starts_with("gfx")
                || word.text.starts_with("all")
        };
        let list = words[..index].iter().rposition(|word| !is_architecture(word));
        if is_architecture(&word)
            && let Some(list) =
                list.filter(|&list| words[list].text.ends_with(&format!("{theirs}_ARCHITECTURES")))
        {
            if list + 1 == index {
                self.replace(word, self.context.target.trim_start_matches("sm_"));
            } else {
                self.edits.replace(words[index - 1].span().end..word.span().end, "");
            }
        } else if word.text == theirs
            && (matches!(command, "project" | "enable_language" | "check_language")
                && (index > 1 || command != "project")
                || before.ends_with("LANGUAGE"))
        {
            self.replace(word, ours);
        } else if let Some((_, new)) = TARGETS
            .iter()
            .map(|target| directed((target.0, target.1)))
            .find(|(old, _)| *old == shared(word.text))
        {
            self.replace(word, new);
        } else if matches!(word.text, "hip::device" | "hip::hipcub" | "roc::rocthrust")
            && to == Platform::Cuda
        {
            self.replace(word, "CUDA::cudart");
        } else if matches!(word.text, "${CUDA_LIBRARIES}" | "culibos" | "CUDA::culibos")
            && to == Platform::Hip
        {
            self.replace(word, "hip::host");
        } else if word.text.starts_with(to.pick("CUDA::", "roc::")) {
            let finding = Finding::error(
                Rule::Build,
                format!("{ours} has no counterpart of {}", word.text),
                counterpart(&word.text[word.text.find("::").unwrap_or(0) + 2..])
                    .unwrap_or("Link another library for that job, or none.".into()),
            );
            self.findings.push((word.at, finding));
        } else if word.text.ends_with("CUDA_SEPARABLE_COMPILATION") && to == Platform::Hip {
            let advice =
                "If device code calls across files, add -fgpu-rdc to the target's compile and link options.";
            self.findings.push((
                word.at,
                Finding::warning(Rule::Build, "CMake has no separable compilation for HIP", advice),
            ));
        } else {
            let mut found = false;
            for (old, new) in PARTS.map(directed) {
                for (at, _) in word.text.match_indices(old) {
                    self.edits.replace(word.at + at..word.at + at + old.len(), new);
                    found = true;
                }
            }
            // A flag may follow in the same word.
            return found && !word.text.contains(":-");
        }
        true
    }

    fn package(&mut self, words: &[Word], libraries: &BTreeSet<&str>) {
        let (package, after) = (words[1], self.after_command(words));
        match (self.context.to, package.text) {
            (Platform::Hip, "CUDAToolkit" | "CUDA") => {
                self.replace(package, "hip");
                if package.text == "CUDA" {
                    self.edits.insert(after, format!("\nenable_language(HIP){FOR_HOST_FILES}"));
                }
                libraries.iter().for_each(|library| {
                    self.edits.insert(after, format!("\nfind_package({library} REQUIRED)"))
                });
            }
            (Platform::Cuda, name)
                if TARGETS.iter().any(|target| target.2.eq_ignore_ascii_case(name))
                    || matches!(name, "hipcub" | "rocthrust") =>
            {
                self.replace(package, "CUDAToolkit");
            }
            _ => return,
        }
        if let Some(version) = words.get(2).filter(|word| word.text.starts_with(|c: char| c.is_ascii_digit()))
        {
            self.edits.replace(package.span().end..version.span().end, "");
        }
    }

    /// Those of the old FindCUDA module.
    fn legacy_command(&mut self, word: Word, plain: &str) {
        if matches!(plain, "add_executable" | "add_library" | "include_directories") {
            self.replace(word, plain);
        } else if matches!(
            plain,
            "compile"
                | "compile_ptx"
                | "compile_fatbin"
                | "wrap_srcs"
                | "select_nvcc_arch_flags"
                | "add_cublas_to_target"
        ) {
            let finding = Finding::error(
                Rule::Build,
                format!("cannot port {}", word.text),
                "Give the sources to add_library or add_executable.",
            );
            self.findings.push((word.at, finding));
        }
    }
}
