//! The code that is judged: redden's own translation, or someone else's assembly or code object.

use std::borrow::Cow;
use std::path::Path;
use std::process::Command;

use redden_compiler::{Compiler, Emit};
use redden_emulator::{CodeObject, Kernel};
use redden_sass::{Function, FunctionId, Module};
use redden_target::Target;
use redden_translate::{Data, Options};

use crate::{Error, counterpart};

const MOST_IMAGE_BYTES: u64 = 256 << 20;
const TOOL_SECONDS: u64 = 30;
const TOOL_MEMORY: u64 = 4 << 30;

/// Directives that read files, and those that could spell one of them out of pieces.
const FORBIDDEN: [&str; 6] = [".include", ".incbin", ".macro", ".altmacro", ".irp", ".irpc"];

pub struct Candidate {
    pub(crate) code: CodeObject,
    pub(crate) foreign: bool,
}

impl Candidate {
    /// redden's translation of one kernel. [`Error::Refused`] if there is none.
    pub fn translate(module: &Module, kernel: FunctionId, compiler: &Compiler) -> Result<Self, Error> {
        let refused = |cause: &dyn ToString| Error::Refused(cause.to_string());
        let options = Options { target: compiler.target(), data: Data::Imported, ..Options::default() };
        let lifted = redden_translate::lift(module, &[kernel], &options);
        if let Some(refusal) = lifted.refused.first() {
            return Err(refused(&refusal.error));
        }
        let bytes = compiler.compile(&lifted, Emit::CodeObject).map_err(|error| refused(&error))?;
        Ok(Self { code: CodeObject::parse(&bytes).map_err(|error| refused(&error))?, foreign: false })
    }

    /// Untrusted assembly, or an object file or code object, alone or in a bundle as hipcc writes them. `target` is
    /// the chip of assembly that names none, and the first choice in a bundle.
    pub fn read(name: &str, bytes: &[u8], target: Target) -> Result<Self, Error> {
        let fail = |problem: String| Error::Candidate { name: name.into(), problem };
        let bytes = &*unbundle(bytes, target).map_err(fail)?;
        let linked = match bytes {
            [0x7f, b'E', b'L', b'F', rest @ ..] if rest.get(12) == Some(&1) => build(None, bytes),
            [0x7f, b'E', b'L', b'F', ..] => Ok(bytes.to_vec()),
            _ => assemble(bytes, target),
        };
        let code = CodeObject::parse(&linked.map_err(fail)?).map_err(|error| fail(error.to_string()))?;
        if code.image_size() > MOST_IMAGE_BYTES {
            return Err(fail(format!("it asks for more than the limit of {} MiB", MOST_IMAGE_BYTES >> 20)));
        }
        if code.kernels().is_empty() {
            return Err(fail("it describes no kernel; it needs .amdhsa_kernel and .amdgpu_metadata".into()));
        }
        Ok(Self { code, foreign: true })
    }

    /// Fails if this machine can assemble nothing, which would otherwise be blamed on each candidate.
    pub fn check_assembler() -> Result<(), String> {
        build(Some(Target::DEFAULT.name), b"s_endpgm\n").map(drop)
    }

    /// The kernel that stands for one of the original's: its [`counterpart`], or the only one where there is no choice.
    pub(crate) fn kernel(&self, module: &Module, original: &Function) -> Option<&Kernel> {
        let kernels = self.code.kernels();
        let names = Vec::from_iter(kernels.iter().map(|kernel| kernel.name.as_str()));
        let lone = (kernels.len() == 1 && module.kernels().count() == 1).then_some(0);
        Some(&kernels[counterpart(&original.name, &names).or(lone)?])
    }
}

/// From an offload bundle, a code object that the emulator runs. Anything else is left as it is.
fn unbundle(bytes: &[u8], wanted: Target) -> Result<Cow<'_, [u8]>, String> {
    if !redden_bundle::is_bundle(|index| bytes.get(index).copied()) {
        return Ok(bytes.into());
    }
    let emulated = [wanted].into_iter().chain(Target::all().filter(|target| target.is_amd()));
    match redden_bundle::choose(bytes, &Vec::from_iter(emulated.flat_map(Target::processors))) {
        Ok(code) => Ok(code.into()),
        Err(redden_bundle::Error::Unreadable(cause)) => Err(cause.into()),
        Err(redden_bundle::Error::NoMatch(held)) => Err(format!(
            "it is an offload bundle with no code object for a Radeon, only for [{}]",
            held.join(", ")
        )),
    }
}

fn assemble(bytes: &[u8], target: Target) -> Result<Vec<u8>, String> {
    let text = str::from_utf8(bytes)
        .map_err(|error| format!("it is neither a code object nor UTF-8 text: {error}"))?;
    let text = bare_assembly(text.trim_start_matches('\u{feff}'));
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    for (number, line) in text.to_ascii_lowercase().lines().enumerate() {
        let uses = |directive: &&str| {
            let is_whole = |at: usize| !line[at + directive.len()..].starts_with(is_name);
            line.match_indices(*directive).any(|(at, _)| is_whole(at))
        };
        if let Some(directive) = FORBIDDEN.into_iter().find(uses) {
            let remedy = "if you trust the text, assemble it yourself and give the code object";
            return Err(format!("line {}: {directive} could reach the host's files; {remedy}", number + 1));
        }
    }
    build(Some(declared_processor(&text).unwrap_or(target.name)), text.as_bytes())
}

/// `gfx1101`, if the text says `.amdgcn_target "amdgcn-amd-amdhsa--gfx1101"`.
fn declared_processor(text: &str) -> Option<&str> {
    let (_, id) =
        text.lines().find_map(|line| line.trim().strip_prefix(".amdgcn_target")?.split_once("--"))?;
    id.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next()
}

/// Blanks what lies outside a Markdown code fence, so that line numbers stay true, and a hint that LLVM 19 does not know.
fn bare_assembly(text: &str) -> String {
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    let mut inside = !text.lines().any(is_fence);
    let lines = text.lines().map(|line| {
        inside ^= is_fence(line);
        if inside && !is_fence(line) && !line.trim_start().starts_with(".amdhsa_inst_pref_size") {
            line
        } else {
            ""
        }
    });
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// Links an object file, or assembly for a chip, in a folder of its own.
fn build(chip: Option<&str>, bytes: &[u8]) -> Result<Vec<u8>, String> {
    let failed = |error: std::io::Error| format!("cannot assemble it: {error}");
    let folder = tempfile::tempdir().map_err(failed)?;
    let folder = folder.path();
    let source = if chip.is_some() { "candidate.s" } else { "candidate.o" };
    std::fs::write(folder.join(source), bytes).map_err(failed)?;
    let mut objection = None;
    let assemblers = redden_compiler::assemblers();
    if assemblers.is_empty() {
        return Err(
            "assembling needs clang and lld, 19 or newer; install them, such as clang-19 and lld-19".into()
        );
    }
    for path in assemblers {
        let mut clang = Command::new(path);
        clang.args([source, "-o", "candidate", "--target=amdgcn-amd-amdhsa"]);
        clang.args(["-nogpulib", "-fno-crash-diagnostics", "-w"]);
        clang.args(chip.map(|chip| format!("-mcpu={chip}"))).env("TMPDIR", folder);
        // An object can name libraries for the linker to open.
        match confined(clang.arg("-Wl,--no-dependent-libraries,--threads=1,-z,undefs"), folder)? {
            None => return std::fs::read(folder.join("candidate")).map_err(failed),
            Some(said) => objection = objection.or(Some(said)),
        }
    }
    Err(format!("it does not assemble:\n{}", objection.unwrap_or_default()))
}

/// Runs a tool with bounds on its time, memory and output. If it rejects its input, this is what it said.
fn confined(command: &mut Command, folder: &Path) -> Result<Option<String>, String> {
    let limits = redden_process::Limits { seconds: TOOL_SECONDS, memory_bytes: TOOL_MEMORY };
    let gave_up = |how: &dyn std::fmt::Display| {
        format!("LLVM gave up on it ({how}); it may need more time, memory or space than is allowed")
    };
    let output =
        redden_process::run(command.current_dir(folder), &[], limits).map_err(|error| {
            match error.kind() {
                std::io::ErrorKind::TimedOut => gave_up(&error),
                _ => format!("cannot run LLVM on it: {error}"),
            }
        })?;
    let (status, log) = (output.status, output.stderr);
    match status.code() {
        Some(0) => Ok(None),
        Some(1) => {
            let log = String::from_utf8_lossy(&log);
            let lines: Vec<String> =
                log.lines().take(6).map(|line| line.chars().take(200).collect()).collect();
            Ok(Some(lines.join("\n").replace("candidate.s:", "line ")))
        }
        _ => Err(gave_up(&status)),
    }
}
