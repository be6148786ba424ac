//! The small libraries that have the names of NVIDIA's and AMD's, and pass every call to the runtime.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::{RUNTIME, run};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn compiler(out: &Path) -> Command {
    let mut cc = Command::new(env::var("RUSTC_LINKER").unwrap_or("cc".into()));
    cc.current_dir(out).arg("-shared");
    cc
}

fn link(out: &Path, file: &str, soname: &str, code: &str, flags: &[&str]) -> Result<()> {
    fs::create_dir_all(out.join(file).parent().unwrap_or(out))?;
    fs::write(out.join("code.s"), format!("{code}\n.section .note.GNU-stack,\"\",@progbits\n"))?;
    run(compiler(out)
        .args(["-nostdlib", "-s", "code.s", "-o", file, &format!("-Wl,-soname,{soname}")])
        .args(flags))
}

/// A library with another's name and symbol versions, which is all that the loader checks. It depends on the
/// runtime, so that `dlsym` finds the runtime's functions through it too.
fn stand_in(out: &Path, file: &str, versions: &[String], code: &str) -> Result<String> {
    fs::write(out.join("versions"), versions.join(" { };\n") + " { };\n")?;
    let flags = "-Wl,--version-script=versions,--eh-frame-hdr,--no-as-needed,-rpath,$ORIGIN:$ORIGIN/..";
    link(out, file, file.rsplit('/').next().unwrap_or(file), code, &[flags, "placeholder.so"])
        .map(|()| file.into())
}

/// The runtime exports HIP's functions under a prefix, so that they cannot displace those of the real library,
/// which the HIP device loads. This is a jump to each under its true name.
fn hip_jumps(runtime: &[u8]) -> String {
    const PREFIX: &str = "redden_hip_";
    let strings =
        runtime.split(|&byte| byte == 0).filter_map(|string| string.strip_prefix(PREFIX.as_bytes()));
    let is_name = |name: &&str| name.chars().all(|letter| letter == '_' || letter.is_ascii_alphanumeric());
    let names: BTreeSet<_> = strings.filter_map(|name| str::from_utf8(name).ok()).filter(is_name).collect();
    let jump = |name| format!(".globl {name}\n.type {name},@function\n{name}: jmp {PREFIX}{name}@PLT\n");
    names.into_iter().map(jump).collect()
}

/// HIP 6 also exports hipRTC's functions, and rocFFT counts on that. Each stays ROCm's own: it saves its arguments, asks
/// the runtime where that is, and jumps there.
fn hiprtc_jumps() -> String {
    const NAMES: &str = "AddNameExpression CompileProgram CreateProgram DestroyProgram GetBitcode GetBitcodeSize GetCode \
        GetCodeSize GetErrorString GetLoweredName GetProgramLog GetProgramLogSize LinkAddData LinkAddFile LinkComplete \
        LinkCreate LinkDestroy Version";
    let registers = ["rax", "rdi", "rsi", "rdx", "rcx", "r8", "r9"];
    let saves: String = registers.iter().map(|name| format!("push %{name}\n")).collect();
    let restores: String = registers.iter().rev().map(|name| format!("pop %{name}\n")).collect();
    let jump = |name| named_entry(&format!("hiprtc{name}"));
    let jumps: String = NAMES.split(' ').map(jump).collect();
    format!(
        ".Lcall: {saves}mov %r11, %rdi\ncall redden_hiprtc_function@PLT\nmov %rax, %r11\n{restores}jmp *%r11\n{jumps}"
    )
}

/// A function that goes to `.Lcall` with its name in R11.
fn named_entry(name: &str) -> String {
    format!(
        ".globl {name}\n.type {name},@function\n{name}: lea 1f(%rip), %r11\njmp .Lcall\n1: .asciz \"{name}\"\n"
    )
}

/// The code for a library's table: each function saves the registers, and calls `redden_library_call` with its name.
fn library_code(library: &str, soname_number: &str, table: &[Vec<&str>]) -> String {
    let integers = ["rdi", "rsi", "rdx", "rcx", "r8", "r9"].map(String::from);
    let registers = integers.into_iter().chain((0..8).map(|number| format!("xmm{number}")));
    let saves: String =
        registers.enumerate().map(|(index, name)| format!("movq %{name}, {}(%rsp)\n", 8 * index)).collect();
    let mut code = format!(
        ".Lcall: .cfi_startproc\nsub $120, %rsp\n.cfi_adjust_cfa_offset 120\n{saves}\
         lea .Llibrary(%rip), %rdi\nmov ${soname_number}, %esi\nmov %r11, %rdx\nmov %rsp, %rcx\nlea 128(%rsp), %r8\n\
         call redden_library_call@PLT\nadd $120, %rsp\n.cfi_adjust_cfa_offset -120\nret\n.cfi_endproc\n\
         .Llibrary: .asciz \"{library}\"\n"
    );
    for line in table {
        code += &match line[..] {
            ["call" | "query" | "value", name, ..] => named_entry(name),
            ["variable", name] => format!(
                ".data\n.globl {name}\n.type {name},@object\n.size {name}, 8\n{name}: .quad 0\n.text\n"
            ),
            _ => continue,
        };
    }
    code
}

/// The stand-ins that the tables in `libraries/` ask for. `crates/library/src/table.rs` describes their lines.
fn build_libraries(out: &Path) -> Result<Vec<String>> {
    let mut paths = BTreeSet::new();
    for folder in fs::read_dir("libraries")? {
        paths.extend(fs::read_dir(folder?.path()).into_iter().flatten().flatten().map(|entry| entry.path()));
    }
    let mut files = Vec::new();
    for path in paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "txt")) {
        println!("cargo::rerun-if-changed={}", path.display());
        let (text, library) =
            (fs::read_to_string(path)?, path.file_stem().unwrap_or_default().to_string_lossy());
        let table = Vec::from_iter(text.lines().map(|line| Vec::from_iter(line.split(' '))));
        for line in &table {
            let [role @ ("file" | "fallback"), soname, version] = line[..] else { continue };
            let file = if role == "file" { soname.into() } else { format!("fallback/{soname}") };
            let code = library_code(&library, soname.rsplit('.').next().unwrap_or_default(), &table);
            files.push(stand_in(out, &file, &[version.into()], &code)?);
        }
    }
    Ok(files)
}

fn build_audit(out: &Path, files: &[String]) -> Result<String> {
    const AUDIT: &str = "libredden_audit.so";
    println!("cargo::rerun-if-changed=libraries/audit.c");
    let define = |name: &str, sonames: Vec<&str>| {
        format!("-D{name}={}", sonames.iter().map(|it| format!("{it:?},")).collect::<String>())
    };
    let replaced =
        define("REPLACED", files.iter().map(String::as_str).filter(|file| !file.contains('/')).collect());
    let fallbacks =
        define("FALLBACKS", files.iter().filter_map(|file| file.strip_prefix("fallback/")).collect());
    let source = fs::canonicalize("libraries/audit.c")?;
    run(compiler(out)
        .args(["-O1", "-fPIC", "-s", &replaced, &fallbacks, "-o", AUDIT])
        .arg(source)
        .arg("-ldl"))?;
    Ok(AUDIT.into())
}

/// Gives the files' paths within `out`.
pub fn build_all(out: &Path, runtime: &[u8]) -> Result<Vec<String>> {
    link(out, "placeholder.so", RUNTIME, "", &[])?;
    let mut files = build_libraries(out)?;
    for name in ["libcudart.so.11.0", "libcudart.so.12", "libcudart.so.13"] {
        files.push(stand_in(out, name, &[name.into()], "")?);
    }
    files.push(build_audit(out, &files)?);
    // Each release of HIP puts its new functions under a version of its own.
    let versions =
        Vec::from_iter((4..=7).flat_map(|major| (0..20).map(move |minor| format!("hip_{major}.{minor}"))));
    for (major, more) in [(6, hiprtc_jumps()), (7, String::new())] {
        files.push(stand_in(
            out,
            &format!("hip/libamdhip64.so.{major}"),
            &versions,
            &(hip_jumps(runtime) + &more),
        )?);
    }
    Ok(files)
}
