//! Disassembly by NVIDIA's nvdisasm.

use crate::object::{Role, Text};
use crate::{Error, INSTRUCTION_BYTES, Module, container::field, listing, source::MachineCode};
use std::collections::HashMap;
use std::{env, path::PathBuf, process::Command};

/// Where nvdisasm is: `$REDDEN_NVDISASM`, else on the `PATH`, in a CUDA installation, or in redden's own toolchain.
pub fn find_nvdisasm() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let data = variable("XDG_DATA_HOME").or_else(|| Some(variable("HOME")?.join(".local/share")));
    let roots = [
        variable("CUDA_HOME"),
        Some("/usr/local/cuda".into()),
        data.map(|data| data.join("redden/toolchain/cuda-13")),
    ];
    variable("REDDEN_NVDISASM").or_else(|| which::which("nvdisasm").ok()).or_else(|| {
        roots.into_iter().flatten().map(|root| root.join("bin/nvdisasm")).find(|path| path.is_file())
    })
}

/// The text of every function of a cubin, from one run of nvdisasm.
pub fn disassemble(module: &Module, code: &[MachineCode]) -> Result<Vec<Text>, Error> {
    let failed = |message| Error::new(&module.name, message);
    let output = run(module.image()).map_err(failed)?;
    let units = listing::parse(&format!("nvdisasm's listing of {}", module.name), &output)?;
    let mut texts = HashMap::new();
    for section in units.into_iter().flat_map(|unit| unit.object.sections) {
        if let Role::Text(name) = section.role() {
            texts.insert(name.to_owned(), section.text);
        }
    }
    let mut ordered = Vec::new();
    for (function, code) in module.functions.iter().zip(code) {
        let text = texts.remove(&function.name).filter(|text| text.end() == function.size);
        let mut text =
            text.ok_or_else(|| failed(format!("nvdisasm did not list all of {}", function.name)))?;
        for (statement, bytes) in
            text.statements.iter_mut().zip(code.bytes.chunks(INSTRUCTION_BYTES as usize))
        {
            statement.line = None;
            statement.immediate = field(bytes, 4, 4).map(|bits| bits as u32);
        }
        ordered.push(text);
    }
    Ok(ordered)
}

fn run(cubin: &[u8]) -> Result<String, String> {
    let program = find_nvdisasm().ok_or(
        "nvdisasm, which may know more, was not found; install it with tools/setup or `pip install nvidia-cuda-nvdisasm`, \
         and put it on the PATH or name it in REDDEN_NVDISASM",
    )?;
    let output = redden_process::run(
        Command::new(&program).args(["-c", redden_process::INPUT]),
        cubin,
        Default::default(),
    );
    let output = output.map_err(|error| format!("cannot run {}: {error}", program.display()))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{} finds the cubin corrupt or too new: {}", program.display(), said.trim()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
