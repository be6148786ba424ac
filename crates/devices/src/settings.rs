//! What the user chose. It travels in the environment, so it reaches the program's own children too.

use std::num::NonZeroU8;
use std::path::PathBuf;
use std::process::Command;
use std::str::FromStr;

use redden_cache::{Cache, path_variable, variable};
use redden_device::{Error, Result};
use redden_jit::{EXACT_MATRICES, Translator};
use redden_target::Target;

const DEVICE: &str = "REDDEN_DEVICE";
const STRICT: &str = "REDDEN_STRICT";
const SEED: &str = "REDDEN_SEED";
const TARGET: &str = "REDDEN_TARGET";
const DUMP: &str = "REDDEN_DUMP";
const TRACE: &str = "REDDEN_TRACE";
const COUNT: &str = "REDDEN_DEVICE_COUNT";
const CUDA_DRIVER: &str = "REDDEN_CUDA_DRIVER";
const TALLY: &str = "REDDEN_TALLY";
const VERDICTS: &str = "REDDEN_VERIFY";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeviceKind {
    /// An AMD GPU if there is one, otherwise the emulator.
    #[default]
    Auto,
    Hip,
    Emulator,
    Interpreter,
    Cuda,
}

impl DeviceKind {
    pub const ALL: [Self; 5] = [Self::Auto, Self::Hip, Self::Emulator, Self::Interpreter, Self::Cuda];

    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Emulator => "emulator",
            Self::Interpreter => "interpreter",
            Self::Hip => "hip",
            Self::Cuda => "cuda",
        }
    }
}

impl FromStr for DeviceKind {
    type Err = String;

    fn from_str(name: &str) -> std::result::Result<Self, String> {
        let found = Self::ALL.into_iter().find(|kind| kind.name() == name);
        found.ok_or_else(|| format!("the devices are {}", Self::ALL.map(Self::name).join(", ")))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub device: DeviceKind,
    /// The emulator checks waits, hazards, uninitialised values and cache coherence.
    pub strict: bool,
    /// A software device varies its order of execution and its approximate results.
    pub seed: Option<u64>,
    /// Matrices of floats are multiplied without the matrix unit.
    pub exact_matrices: bool,
    /// The chip that the emulator stands in for.
    pub target: Option<Target>,
    /// A folder for the LLVM IR and assembly of each kernel launched.
    pub dump: Option<PathBuf>,
    /// A file to which the runtime appends its calls and launches.
    pub trace: Option<PathBuf>,
    /// How many devices the emulator or the interpreter shows.
    pub count: Option<NonZeroU8>,
    /// A file to which each launch appends a [`LaunchRecord`](redden_device::LaunchRecord).
    pub tally: Option<PathBuf>,
    /// Asks for each launch to be verified, in place of any device. The verdicts go into this folder.
    pub verdicts: Option<PathBuf>,
    /// NVIDIA's `libcuda.so.1`, for the CUDA device.
    pub cuda_driver: Option<PathBuf>,
}

impl Settings {
    pub fn from_environment() -> Result<Self> {
        Ok(Self {
            device: variable(DEVICE)?.unwrap_or_default(),
            strict: variable::<u8>(STRICT)?.is_some_and(|strict| strict != 0),
            exact_matrices: variable::<u8>(EXACT_MATRICES)?.is_some_and(|exact| exact != 0),
            seed: variable(SEED)?,
            target: variable(TARGET)?,
            dump: path_variable(DUMP),
            trace: path_variable(TRACE),
            count: variable(COUNT)?,
            tally: path_variable(TALLY),
            verdicts: path_variable(VERDICTS),
            cuda_driver: path_variable(CUDA_DRIVER),
        })
    }

    /// Finds NVIDIA's driver if it is needed. That cannot wait until the program runs, when redden has its
    /// name.
    pub fn locate_driver(&mut self) -> Result<()> {
        if self.device == DeviceKind::Cuda && self.cuda_driver.is_none() {
            self.cuda_driver = Some(redden_gpu::cuda::find_driver()?);
        }
        Ok(())
    }

    /// Finds what would otherwise fail only once the program runs.
    pub fn check(&self) -> Result<()> {
        Cache::from_environment()?;
        redden_emulator::emulated(self.target.unwrap_or_default()).map(drop).map_err(Error::Unavailable)
    }

    /// For the chip that the emulator stands in for.
    pub fn translator(&self) -> Result<Translator> {
        Translator::new(self.target.unwrap_or_default(), self.dump.clone())
    }

    /// Whether HIP programs are left to ROCm, which needs no help to run them on an AMD GPU.
    pub fn leaves_hip_to_rocm(&self) -> bool {
        self.device == DeviceKind::Hip || self.device == DeviceKind::Auto && redden_gpu::hip::may_be_present()
    }

    pub fn pass_to(&self, command: &mut Command) {
        redden_compiler::pass_pinned_to(command);
        command
            .env(DEVICE, self.device.name())
            .env(STRICT, if self.strict { "1" } else { "0" })
            .envs(self.exact_matrices.then_some((EXACT_MATRICES, "1")))
            .envs(self.seed.map(|seed| (SEED, seed.to_string())))
            .envs(self.target.map(|target| (TARGET, target.name)))
            .envs(self.dump.as_ref().map(|folder| (DUMP, folder)))
            .envs(self.trace.as_ref().map(|file| (TRACE, file)))
            .envs(self.count.map(|count| (COUNT, count.to_string())))
            .envs(self.verdicts.as_ref().map(|folder| (VERDICTS, folder)))
            .envs(self.cuda_driver.as_ref().map(|file| (CUDA_DRIVER, file)))
            .envs(self.tally.as_ref().map(|file| (TALLY, file)));
    }
}
