//! Builds the libraries that `redden run` loads into a program, for the executable to embed: `cargo install`
//! installs nothing but executables.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const RUNTIME: &str = "libredden_runtime.so";

fn run(command: &mut Command) -> Result<(), Box<dyn Error>> {
    let status = command.status().map_err(|error| format!("cannot start {command:?}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} ended with {status}").into()) }
}

/// Stable cargo cannot depend on another package's shared library, so a second cargo builds it.
fn build_runtime(out: &Path) -> Result<PathBuf, Box<dyn Error>> {
    for input in ["crates", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let (target, profile, folder) = (env::var("TARGET")?, env::var("PROFILE")?, out.join("target"));
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo
        .args(["build", "--locked", "--package", "redden-preload", "--target", &target, "--target-dir"])
        .arg(&folder);
    cargo.args((profile == "release").then_some("--release"));
    // The first is how clippy gets in; the second would have both cargos wait for one lock.
    run(cargo.env_remove("RUSTC_WORKSPACE_WRAPPER").env_remove("CARGO_BUILD_BUILD_DIR"))?;
    Ok(folder.join(target).join(profile).join("libredden_preload.so"))
}

/// A library with another's name and symbol versions, which is all that the loader checks. It depends on the
/// runtime, so that `dlsym` finds the runtime's functions through it too.
fn build_stand_in(out: &Path, name: &str, versions: &[String], code: &str) -> Result<(), Box<dyn Error>> {
    let link = |soname: &str, output: &str, code: &str| {
        fs::write(out.join("code.s"), format!("{code}\n.section .note.GNU-stack,\"\",@progbits\n"))?;
        let mut cc = Command::new(env::var("RUSTC_LINKER").unwrap_or("cc".into()));
        cc.current_dir(out).args(["-shared", "-nostdlib", "code.s", "-o", output]);
        cc.arg(format!("-Wl,-soname,{soname}"));
        std::io::Result::Ok(cc)
    };
    fs::write(out.join("versions"), versions.join(" { };\n") + " { };\n")?;
    run(&mut link(RUNTIME, "placeholder.so", "")?)?;
    let flags = "-Wl,--version-script=versions,--no-as-needed,-rpath,$ORIGIN:$ORIGIN/..";
    run(link(name, name, code)?.args([flags, "placeholder.so"]))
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

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR")?);
    // For packagers, and for work on redden itself: embeds a runtime that is already built.
    println!("cargo::rerun-if-env-changed=REDDEN_RUNTIME_LIBRARY");
    let runtime = match env::var_os("REDDEN_RUNTIME_LIBRARY").map(PathBuf::from) {
        Some(prebuilt) => {
            println!("cargo::rerun-if-changed={}", prebuilt.display());
            prebuilt
        }
        None => build_runtime(&out)?,
    };
    let bytes = fs::read(&runtime).map_err(|error| format!("cannot read {}: {error}", runtime.display()))?;
    println!("cargo::rustc-env=RUNTIME_DIGEST={}", &blake3::hash(&bytes).to_hex()[..24]);
    fs::write(out.join(RUNTIME), &bytes)?;
    for name in ["libcudart.so.12", "libcudart.so.13"] {
        build_stand_in(&out, name, &[name.into()], "")?;
    }
    // Each release of HIP puts its new functions under a version of its own.
    let versions: Vec<_> =
        (4..=7).flat_map(|major| (0..20).map(move |minor| format!("hip_{major}.{minor}"))).collect();
    let jumps = hip_jumps(&bytes);
    [6, 7]
        .iter()
        .try_for_each(|major| build_stand_in(&out, &format!("libamdhip64.so.{major}"), &versions, &jumps))
}
