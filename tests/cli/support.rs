//! A scratch folder in which to run redden and the tools that make its inputs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;

pub const SCALE: &str = "_Z5scalePfPKffi";
pub const COUNT: &str = "_ZN4bits5countIjEEvPT_i";
pub const SM_89: &str = "-gencode=arch=compute_89,code=sm_89";
pub const HIPCC: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tools/hipcc");

/// A tool of CUDA 12.6. CUDA 13's are on the search path.
pub fn cuda_12(tool: &str) -> String {
    let home = || std::env::home_dir().expect("a home folder").join(".local/share");
    let data = std::env::var_os("XDG_DATA_HOME").map_or_else(home, PathBuf::from);
    data.join("redden/toolchain/cuda-12/bin").join(tool).display().to_string()
}

/// A file that `tools/setup --tests` installs.
pub fn installed(path: &str) -> PathBuf {
    let path = PathBuf::from(cuda_12("")).ancestors().nth(2).unwrap().join(path);
    assert!(path.exists(), "{} is missing; run tools/setup --tests", path.display());
    path
}

/// The newest installed version of an LLVM tool.
pub fn llvm(tool: &str) -> String {
    let mut names = (19..=22).rev().map(|version| format!("{tool}-{version}"));
    names.find(|name| which::which(name).is_ok()).unwrap_or_else(|| tool.into())
}

/// fixtures/pair.cu for sm_89, which most tests start from.
pub fn pair_cubin() -> &'static [u8] {
    static CUBIN: OnceLock<Vec<u8>> = OnceLock::new();
    CUBIN.get_or_init(|| Desk::new().build("pair.cu", "pair.cubin", &["-cubin", SM_89]))
}

pub fn pair_listing() -> &'static str {
    static LISTING: OnceLock<String> = OnceLock::new();
    LISTING.get_or_init(|| Desk::with_pair().tool("nvdisasm", &["pair.cubin"]))
}

pub struct Desk(tempfile::TempDir);

impl Desk {
    /// A folder that holds the fixtures.
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("pair.cu", include_str!("fixtures/pair.cu"));
        desk.write("data.cu", include_str!("fixtures/data.cu"));
        desk.write("twin.cu", include_str!("fixtures/twin.cu"));
        desk
    }

    pub fn with_pair() -> Self {
        let desk = Self::new();
        desk.write("pair.cubin", pair_cubin());
        desk
    }

    pub fn with_listing(text: &str) -> Self {
        let desk = Self::new();
        desk.write("pair.sass", text);
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn command(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments).current_dir(&self.0).env("XDG_CACHE_HOME", self.path("cache"));
        command
    }

    /// The standard output of a tool that must succeed.
    pub fn tool(&self, program: &str, arguments: &[&str]) -> String {
        Ran::of(&mut self.command(program, arguments)).exits(0).stdout()
    }

    pub fn build(&self, source: &str, output: &str, flags: &[&str]) -> Vec<u8> {
        self.tool("nvcc", &[flags, &[source, "-o", output]].concat());
        self.read(output)
    }

    /// The path of a clang that first runs a script, which finds the IR in the file `$ir` and this folder in `$desk`.
    pub fn clang_after(&self, script: &str) -> String {
        let start = r#"desk=$(dirname "$0"); ir=$(mktemp -p "$desk"); cat > "$ir""#;
        self.write("script", format!("#!/bin/bash\n{start}\n{script}\nexec clang-21 \"$@\" < \"$ir\"\n"));
        // Another process makes the copy: a file that this one has written may still be open in a child.
        self.tool("install", &["script", "clang"]);
        self.path("clang").display().to_string()
    }

    pub fn redden_command(&self, arguments: &[&str]) -> Command {
        self.command(env!("CARGO_BIN_EXE_redden"), arguments)
    }

    pub fn redden(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.redden_command(arguments))
    }

    /// The names of the kernels in a code object, as LLVM reads them from its metadata.
    pub fn kernels_in(&self, code_object: &str) -> Vec<String> {
        let notes = self.tool(&llvm("llvm-readelf"), &["--notes", code_object]);
        let symbols = notes.lines().filter_map(|line| line.trim().strip_prefix(".symbol:"));
        let mut names: Vec<_> = symbols.map(|name| name.trim().trim_end_matches(".kd").to_owned()).collect();
        names.sort();
        names
    }
}

pub struct Ran(pub Output);

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        Self(command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; run tools/test")))
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.0.status.code(), Some(status), "{}\n{}", self.stdout(), self.stderr());
        self
    }

    #[track_caller]
    pub fn says(self, phrases: &[&str]) -> Self {
        assert_holds(&self.stderr(), phrases);
        self
    }

    pub fn stdout(&self) -> String {
        String::from_utf8_lossy(&self.0.stdout).into_owned()
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&self.0.stderr).into_owned()
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.0.stdout).unwrap()
    }
}

#[track_caller]
pub fn assert_holds(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in:\n{text}");
    }
}
