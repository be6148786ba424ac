//! Writing results and messages.

use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::Context;

/// Writes to standard output. A reader that has seen enough, as `head` does, is no error.
pub fn print(bytes: impl AsRef<[u8]>) -> anyhow::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    print(serde_json::to_string_pretty(value)? + "\n")
}

/// Writes `redden: LEVEL: MESSAGE` to standard error.
pub fn tell(level: &str, message: impl std::fmt::Display) {
    // There is nowhere left to report that standard error is closed.
    let _ = writeln!(io::stderr(), "redden: {level}: {}", printable(&message.to_string()));
}

/// Names come from the input, and must not be able to drive the terminal.
pub fn printable(text: &str) -> String {
    let escape =
        |c: char| if c.is_control() && c != '\n' { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(escape).collect()
}

/// Refuses an output that is one of the `inputs`, under any name.
pub fn ensure_apart(
    option: &str,
    output: &Path,
    inputs: impl IntoIterator<Item: AsRef<Path>>,
) -> anyhow::Result<()> {
    // Opening a pipe or a device, as a comparison does, could wait or have effects.
    let is_same = |input: &Path| input.is_file() && same_file::is_same_file(output, input).unwrap_or(false);
    let is_input = output.is_file() && inputs.into_iter().any(|input| is_same(input.as_ref()));
    anyhow::ensure!(
        !is_input,
        "{}: the output would replace the input; give {option} another name",
        output.display()
    );
    Ok(())
}

/// Gives `path` these contents, or leaves it as it was.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let earlier = fs::metadata(path).ok();
    if earlier.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return fs::write(path, contents);
    }
    let path = if earlier.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = path.parent().unwrap_or(&path);
    let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    file.write_all(contents)?;
    if let Some(metadata) = earlier {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.persist(path)?;
    Ok(())
}

/// Fails with `refusal` if a file is there, unless it is empty or starts with the title that redden gives such files.
pub fn ensure_replaceable(path: &Path, title: &str, refusal: &'static str) -> anyhow::Result<()> {
    let mut start = Vec::new();
    if path.is_file() {
        fs::File::open(path)?.take(title.len() as u64).read_to_end(&mut start)?;
    }
    anyhow::ensure!(start.is_empty() || start == title.as_bytes(), refusal);
    Ok(())
}
