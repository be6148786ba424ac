//! The arguments that say which device code a command is about.

use std::path::{Path, PathBuf};

use crate::{Architecture, Error, Input, Selection};

use super::output::tell;

#[derive(clap::Args)]
pub struct Source {
    /// A cubin, fatbin, executable, library, object, archive or listing; - is standard input
    pub input: PathBuf,

    /// The machine code to take from a fatbin, or to assume for a listing that names none
    #[arg(long, value_name = "sm_NN")]
    arch: Option<Architecture>,

    /// Only this kernel: its symbol, its name, or its C++ signature. May be repeated
    #[arg(long = "kernel", value_name = "NAME")]
    kernels: Vec<String>,

    /// Only the kernels of this one of the input's cubins, as numbered by `redden inspect`
    #[arg(long, value_name = "N")]
    module: Option<usize>,
}

pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

impl Source {
    pub fn selection(&self) -> Selection {
        Selection { kernels: self.kernels.clone(), module: self.module }
    }

    pub fn read(&self) -> Result<Input, Error> {
        let input = if is_dash(&self.input) {
            Input::from_reader("<stdin>", std::io::stdin().lock(), self.arch)
        } else {
            Input::open_module(&self.input, self.arch, self.module)
        }?;
        for note in input.notes() {
            tell("note", note);
        }
        Ok(input)
    }
}
