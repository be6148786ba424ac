//! The `redden` command.

fn main() -> std::process::ExitCode {
    redden::command_line(std::env::args_os())
}
