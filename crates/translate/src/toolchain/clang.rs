//! Finds and runs clang, which in turn runs lld.

use super::{Emit, LLVM_OPTIONS, ToolchainError};
use crate::Target;
use std::{
    env, fs,
    ops::RangeInclusive,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::OnceLock,
};

/// In order of preference. A newer one is used if it is the plain `clang`.
const VERSIONS: RangeInclusive<u32> = 19..=22;
/// Its StructurizeCFG hoists free instructions out of else-blocks, and gives the lanes on a third path poison.
/// That comes after the optimiser and has no switch, so nothing in the IR can prevent it.
const MISCOMPILING_VERSION: u32 = 22;
/// The status that `timeout` gives.
const TIMED_OUT: i32 = 124;

#[derive(Clone, Debug)]
pub(super) struct Clang {
    pub(super) path: PathBuf,
    major: OnceLock<Option<u32>>,
    /// How long one compilation may take; 0 is no limit.
    pub(super) seconds: u64,
}

impl Clang {
    pub(super) fn find() -> Result<Self, ToolchainError> {
        Self::first_of(VERSIONS)
    }

    pub(super) fn newest() -> Result<Self, ToolchainError> {
        Self::first_of(VERSIONS.rev())
    }

    fn first_of(mut versions: impl Iterator<Item = u32>) -> Result<Self, ToolchainError> {
        let named = |name: &std::ffi::OsStr| {
            let path = which::which(name).ok()?;
            // lld is found beside the real file, not beside a link to it.
            let major = name.to_str().and_then(|name| name.strip_prefix("clang-")?.parse().ok());
            Some(Self {
                path: fs::canonicalize(path).ok()?,
                major: major.map_or_else(OnceLock::new, |major| Some(major).into()),
                seconds: 0,
            })
        };
        let found = match env::var_os("REDDEN_CLANG") {
            Some(name) => return named(&name).ok_or(ToolchainError::NoSuchClang(name.display().to_string())),
            None => versions.find_map(|major| named(format!("clang-{major}").as_ref())).or_else(|| {
                let rocm = env::var_os("ROCM_PATH").unwrap_or_else(|| "/opt/rocm".into());
                [Path::new(&rocm).join("llvm/bin/clang"), "clang".into()]
                    .iter()
                    .filter_map(|path| named(path.as_os_str()))
                    .find(|clang| clang.major().is_some_and(|major| major >= *VERSIONS.start()))
            }),
        };
        found.ok_or(ToolchainError::NotFound)
    }

    pub(super) fn identity(&self) -> String {
        super::file_identity(&self.path)
    }

    pub(super) fn version(&self) -> Result<String, ToolchainError> {
        let said = self.run(Command::new(&self.path).arg("--version"))?;
        Ok(said.lines().next().unwrap_or_default().into())
    }

    fn major(&self) -> Option<u32> {
        let ask =
            || self.run(Command::new(&self.path).arg("-dumpversion")).ok()?.split('.').next()?.parse().ok();
        *self.major.get_or_init(ask)
    }

    pub(super) fn warning(&self) -> Option<&'static str> {
        (self.major() == Some(MISCOMPILING_VERSION)).then_some(
            "LLVM 22 miscompiles some divergent branches for AMD GPUs; install clang-19 and lld-19, \
             or check the result with `redden verify`",
        )
    }

    pub(super) fn compile(&self, llvm: &str, target: Target, emit: Emit) -> Result<Vec<u8>, ToolchainError> {
        let folder = tempfile::tempdir().map_err(|error| self.cannot_run(error))?;
        // LLVM 19 keeps a fence's own waits, and leaves out those that it does not need.
        let llvm = match self.major() {
            Some(19) => llvm.replace("  call void @redden.drain()\n", ""),
            _ => llvm.into(),
        };
        fs::write(folder.path().join("redden.ll"), llvm).map_err(|error| self.cannot_run(error))?;

        // Names are relative, so that the folder's own never reaches the output.
        let mut command = Command::new(if self.seconds == 0 { &self.path } else { Path::new("timeout") });
        if self.seconds > 0 {
            command.arg("--foreground").arg(self.seconds.to_string()).arg(&self.path);
        }
        command.current_dir(&folder).args(["redden.ll", "-o", "output", "-O3", "-w", "-nogpulib"]);
        command.args(["-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops", "-fno-crash-diagnostics"]);
        command.arg(format!("--target={}", target.triple()));
        if target.is_amd() {
            command.arg(format!("-mcpu={target}")).arg("-mcode-object-version=5");
        } else {
            command.arg(format!("-march={target}")).args(["-Xclang", "-target-feature", "-Xclang", "+ptx80"]);
        }
        command.args(LLVM_OPTIONS.iter().flat_map(|option| ["-mllvm", option]));
        if emit == Emit::Assembly || !target.is_amd() {
            command.arg("-S");
        } else {
            // What a listing lacks stays undefined, for the loader to refuse.
            command.arg("-Wl,-z,undefs");
        }
        self.run(&mut command)?;
        fs::read(folder.path().join("output")).map_err(|error| self.cannot_run(error))
    }

    fn run(&self, command: &mut Command) -> Result<String, ToolchainError> {
        // Under `redden run` the runtime is preloaded, and the compiler has no use for it.
        let output = command.env_remove("LD_PRELOAD").stdin(Stdio::null()).output();
        let output = output.map_err(|error| self.cannot_run(error))?;
        if !output.status.success() {
            let said = match output.status.code() {
                Some(TIMED_OUT) => format!("it took more than the limit of {} s", self.seconds),
                _ => String::from_utf8_lossy(&output.stderr).lines().take(8).collect::<Vec<_>>().join("\n"),
            };
            return Err(ToolchainError::Failed { tool: self.path.display().to_string(), said });
        }
        Ok(String::from_utf8_lossy(&output.stdout).into())
    }

    fn cannot_run(&self, source: std::io::Error) -> ToolchainError {
        ToolchainError::Launch { tool: self.path.display().to_string(), source }
    }
}
