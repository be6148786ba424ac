//! For build scripts whose library carries an executable, on which stable cargo cannot depend.

use std::error::Error;
use std::process::Command;
use std::{env, path::Path};

/// Builds `NAME/main.rs` into `OUT_DIR/NAME`. It must use nothing but `std`, so that rustc alone can.
pub fn build_executable(name: &str) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={name}");
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.arg(Path::new(name).join("main.rs"));
    rustc.args(["--edition=2024", "-Copt-level=1", "-Cpanic=abort", "-Cstrip=symbols"]);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.arg("--target").arg(env::var("TARGET")?);
    let status = rustc.arg("-o").arg(Path::new(&env::var("OUT_DIR")?).join(name)).status()?;
    if status.success() { Ok(()) } else { Err(format!("{rustc:?} ended with {status}").into()) }
}
