//! A temporary folder in which compilers work on one source.
//!
//! nvcc hands paths to a shell, where `$(...)` in a file's name would be run. So it sees only names of ours: a copy of
//! the source, and links to the folders with its headers. That also keeps this machine's paths out of the rows.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use redden_process::Limits;

use super::Options;
use super::sources::Source;

pub const SOURCE: &str = "source.cu";

/// What marks a folder of NVIDIA's own headers. A port uses ROCm's in their place.
const TOOLKIT_HEADERS: [&str; 5] =
    ["cuda_runtime_api.h", "cublas_api.h", "cufft.h", "curand.h", "cusparse.h"];

pub struct Workshop<'a> {
    folder: tempfile::TempDir,
    source: &'a Source,
    /// The source's own folder, the root of its tree, and the user's but for NVIDIA's.
    pub include_folders: Vec<PathBuf>,
    /// The name of each link, and its folder.
    links: Vec<(String, PathBuf)>,
    seconds: u64,
}

impl<'a> Workshop<'a> {
    pub fn new(source: &'a Source, bytes: &[u8], options: &Options) -> io::Result<Self> {
        let own = [source.root.join(&source.path).with_file_name(""), source.root.clone()];
        let is_nvidias = |folder: &PathBuf| TOOLKIT_HEADERS.iter().any(|name| folder.join(name).is_file());
        let (toolkit, users): (Vec<_>, Vec<_>) = options.include.iter().cloned().partition(is_nvidias);
        let include_folders = [&own[..], &users].concat();
        let links =
            [("include", &include_folders), ("toolkit", &toolkit)].into_iter().flat_map(|(kind, folders)| {
                folders
                    .iter()
                    .enumerate()
                    .map(move |(number, folder)| (format!("{kind}-{number}"), folder.clone()))
            });
        let (links, seconds) = (links.collect(), options.timeout);
        let workshop = Self { folder: tempfile::tempdir()?, source, include_folders, links, seconds };
        fs::write(workshop.path(SOURCE), bytes)?;
        for (name, folder) in &workshop.links {
            std::os::unix::fs::symlink(folder, workshop.path(name))?;
        }
        Ok(workshop)
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn include_flags(&self) -> Vec<String> {
        self.links.iter().map(|(name, _)| format!("-I{name}")).collect()
    }

    /// A tool's standard output, or the line that says why it failed.
    pub fn run(&self, tool: &Path, arguments: &[&str], flags: &[String]) -> Result<String, String> {
        let name = tool.file_name().unwrap_or_default().display();
        let mut command = Command::new(tool);
        command.args(arguments).args(flags).current_dir(&self.folder).env("TMPDIR", self.folder.path());
        let output =
            redden_process::run(&command, &[], Limits { seconds: self.seconds, ..Limits::default() });
        let output = output.map_err(|error| match error.kind() {
            io::ErrorKind::TimedOut => {
                format!("{name} took more than {} s; --timeout allows more", self.seconds)
            }
            _ => format!("cannot run {name}: {error}"),
        })?;
        match output.status.code() {
            Some(0) => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            _ => {
                let said = String::from_utf8_lossy(&output.stderr);
                let is_error = |line: &&str| ["error", "fatal"].iter().any(|word| line.contains(word));
                let line = said.lines().find(is_error).or(said.lines().next());
                let line = line.map_or(output.status.to_string(), |line| self.with_true_names(line));
                Err(format!("{name} failed: {line:.500}"))
            }
        }
    }

    fn with_true_names(&self, message: &str) -> String {
        let message =
            message.replace("hip-include-", "include-").replace(SOURCE, &self.source.path.to_string_lossy());
        self.links.iter().fold(message, |message, (name, folder)| {
            message.replace(&format!("{name}/"), &folder.join("").to_string_lossy())
        })
    }
}
