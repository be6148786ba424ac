//! `redden run`, `cache` and `doctor`. What kernels and API calls compute is tested by `tools/programs.py`.

mod cache;
mod devices;
mod hip;
mod libraries;
mod processes;
mod programs;
mod several;
mod stripped;
mod troubleshooting;

use std::os::unix::fs::PermissionsExt;
use std::sync::OnceLock;

use crate::support::{Desk, Ran, SM_89, installed};

/// What fixtures/squares.cu prints.
const SQUARES: &str = "cudaSuccess 85344 sm_89\n";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("squares.cu", include_str!("fixtures/squares.cu"));
    desk.write("opener.c", include_str!("fixtures/opener.c"));
    desk.write("interfaces.cu", include_str!("fixtures/interfaces.cu"));
    desk.write("trouble.cu", include_str!("fixtures/trouble.cu"));
    desk.write("many.cu", include_str!("fixtures/many.cu"));
    desk.write("two_gpus.cu", include_str!("fixtures/two_gpus.cu"));
    desk
}

/// With `./squares` built in the usual way.
fn desk_with_squares() -> Desk {
    static PROGRAM: OnceLock<Vec<u8>> = OnceLock::new();
    let desk = desk();
    desk.write("squares", PROGRAM.get_or_init(|| desk.build("squares.cu", "squares", &[SM_89])));
    std::fs::set_permissions(desk.path("squares"), PermissionsExt::from_mode(0o755)).unwrap();
    desk
}

fn emulate(desk: &Desk, words: &[&str]) -> Ran {
    emulate_with(desk, &[], words)
}

fn emulate_with(desk: &Desk, environment: &[(&str, &str)], words: &[&str]) -> Ran {
    let mut command = desk.redden_command(&["run", "--device", "emulator", "--"]);
    Ran::of(command.args(words).envs(environment.iter().copied()))
}
