//! Runs the one kernel of a code object on the emulator and prints what it executed, for `bench.py`.
//!
//! Standard input is a [`Request`] in JSON.

use std::fs;
use std::path::PathBuf;

use anyhow::bail;
use redden_emulator::{CodeObject, Launch, Module, Options};
use redden_memory::Memory;

#[derive(serde::Deserialize)]
struct Request {
    code_object: PathBuf,
    grid: [u32; 3],
    block: [u32; 3],
    #[serde(default)]
    dynamic_lds: u32,
    arguments: Vec<Argument>,
}

#[derive(serde::Deserialize)]
#[serde(untagged)]
enum Argument {
    /// A file, which is overwritten with what the kernel leaves.
    Buffer(PathBuf),
    Scalar(Vec<u8>),
}

fn main() -> anyhow::Result<()> {
    let request: Request = serde_json::from_reader(std::io::stdin())?;
    let memory = Memory::new();
    let (mut arguments, mut buffers) = (Vec::new(), Vec::new());
    for argument in request.arguments {
        let value = match argument {
            Argument::Scalar(bytes) => bytes,
            Argument::Buffer(path) => {
                let contents = fs::read(&path)?;
                let address = memory.allocate(contents.len() as u64)?;
                memory.write(address, &contents)?;
                buffers.push((path, address, contents));
                address.to_le_bytes().into()
            }
        };
        arguments.resize(arguments.len().next_multiple_of(value.len()), 0);
        arguments.extend(value);
    }

    let code_object = CodeObject::parse(&fs::read(&request.code_object)?)?;
    let [kernel] = code_object.kernels() else { bail!("the code object must hold one kernel") };
    let Request { grid, block, dynamic_lds, .. } = request;
    let launch = Launch { grid, block, dynamic_lds, arguments: &arguments, ..Launch::default() };
    let options = Options { estimates_cycles: true, ..Options::default() };
    let stats = Module::load(&code_object, &memory)?.launch(&memory, &kernel.name, &launch, &options)?;

    for (path, address, mut contents) in buffers {
        memory.read(address, &mut contents)?;
        fs::write(path, contents)?;
    }
    println!(
        "{} {} {}",
        stats.wave_instructions,
        stats.memory_instructions,
        stats.estimated_cycles.unwrap_or(0)
    );
    Ok(())
}
