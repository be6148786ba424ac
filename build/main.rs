//! Builds the libraries that `redden run` loads into a program, for the executable to embed: `cargo install`
//! installs nothing but executables.

mod stand_ins;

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
    for input in ["crates", "libraries", "Cargo.toml", "Cargo.lock"] {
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
    fs::write(out.join(RUNTIME), &bytes)?;
    let files = stand_ins::build_all(&out, &bytes)?;

    let (mut list, mut digest) = (String::new(), blake3::Hasher::new());
    for name in files.iter().map(String::as_str).chain([RUNTIME]) {
        digest.update(&fs::read(out.join(name))?);
        list += &format!("({name:?}, include_bytes!({:?})),\n", out.join(name));
    }
    println!("cargo::rustc-env=RUNTIME_DIGEST={}", &digest.finalize().to_hex()[..24]);
    Ok(fs::write(out.join("files.rs"), format!("&[{list}]"))?)
}
