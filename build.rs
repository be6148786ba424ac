//! Builds the libraries that `redden run` loads into a program, for the executable to embed: `cargo install`
//! installs nothing but executables.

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
        .args(["build", "--locked", "--package", "redden-runtime", "--target", &target, "--target-dir"])
        .arg(&folder);
    cargo.args((profile == "release").then_some("--release"));
    // The first is how clippy gets in; the second would have both cargos wait for one lock.
    run(cargo.env_remove("RUSTC_WORKSPACE_WRAPPER").env_remove("CARGO_BUILD_BUILD_DIR"))?;
    Ok(folder.join(target).join(profile).join(RUNTIME))
}

/// An empty library with cudart's name and symbol version, which is all that the loader checks before it
/// takes the functions from the runtime. It depends on the runtime so that `dlsym` finds them through it too.
fn build_cudart_stand_in(out: &Path, release: u32) -> Result<(), Box<dyn Error>> {
    let name = format!("libcudart.so.{release}");
    fs::write(out.join("versions"), format!("{name} {{ }};"))?;
    fs::write(out.join("empty.c"), "")?;
    let link = |soname: &str, output: &str| {
        let mut cc = Command::new(env::var("RUSTC_LINKER").unwrap_or("cc".into()));
        cc.current_dir(out).args([
            "-shared",
            "-nostdlib",
            "empty.c",
            "-o",
            output,
            &format!("-Wl,-soname,{soname}"),
        ]);
        cc
    };
    run(&mut link(RUNTIME, "placeholder.so"))?;
    run(link(&name, &name)
        .args(["-Wl,--version-script=versions,--no-as-needed,-rpath,$ORIGIN", "placeholder.so"]))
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
    fs::write(out.join(RUNTIME), bytes)?;
    [12, 13].into_iter().try_for_each(|release| build_cudart_stand_in(&out, release))
}
