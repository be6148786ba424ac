//! Plays scenes on the interpreter, and translated, on the emulator.

use anyhow::{Context, Result, bail};
use redden_compiler::{Compiler, Emit};
use redden_emulator::CodeObject;
use redden_memory::Memory;
use redden_sass::Module;
use redden_translate::Target;

use crate::stage::{self, INPUTS, Record, SHARED_BYTES, Scene, THREADS, WARPS};

/// Each scene's records.
pub type Outcome = Vec<Vec<Record>>;

const GRID: [u32; 3] = [WARPS, 1, 1];
const BLOCK: [u32; 3] = [32, 1, 1];

fn module(scenes: &[&Scene]) -> Result<Module> {
    let mut input = redden_sass::read("the scenes", stage::listing(scenes).as_bytes(), &Default::default())?;
    input.modules.pop().context("the listing has no module")
}

fn play(count: usize, launch: impl FnOnce(&Memory, &[u8]) -> Result<()>) -> Result<Outcome> {
    let memory = Memory::new();
    let mut records = stage::bytes(stage::blank_records().as_flattened()).repeat(count);
    let place = |bytes: &[u8]| {
        memory.allocate(bytes.len() as u64).and_then(|at| memory.write(at, bytes).map(|()| at))
    };
    let (inputs, outputs) = (place(&stage::bytes(INPUTS.as_flattened()))?, place(&records)?);
    launch(&memory, &stage::arguments(inputs, outputs))?;
    memory.read(outputs, &mut records)?;
    Ok(stage::records(&records).chunks(THREADS).map(<[_]>::to_vec).collect())
}

pub fn interpret(scenes: &[&Scene]) -> Result<Outcome> {
    let module = module(scenes)?;
    let kernel = module.kernels().next().context("the listing has no kernel")?;
    play(scenes.len(), |memory, parameters| {
        let launch = redden_interpreter::Launch {
            module: &module,
            kernel,
            segments: &[],
            services: 0,
            grid: GRID,
            block: BLOCK,
            dynamic_shared: SHARED_BYTES,
            parameters,
            cooperative: false,
        };
        let options = redden_interpreter::Options { seed: 1, ..Default::default() };
        Ok(redden_interpreter::run(&launch, memory, &options, None).map(drop)?)
    })
}

/// Whether the translator accepts all of them. It may refuse a form, by name.
pub fn translates(scenes: &[&Scene]) -> Result<bool> {
    let module = module(scenes)?;
    Ok(module.kernels().all(|kernel| redden_translate::check(&module, kernel, &Default::default()).is_ok()))
}

pub fn emulate(scenes: &[&Scene]) -> Result<Outcome> {
    let module = module(scenes)?;
    let lifted = redden_translate::lift(&module, &Vec::from_iter(module.kernels()), &Default::default());
    if let Some(refusal) = lifted.refused.first() {
        bail!("{}", refusal.error);
    }
    let code = CodeObject::parse(&Compiler::find(Target::default())?.compile(&lifted, Emit::CodeObject)?)?;
    play(scenes.len(), |memory, arguments| {
        let launch = redden_emulator::Launch {
            grid: GRID,
            block: BLOCK,
            dynamic_lds: SHARED_BYTES,
            arguments,
            cooperative: false,
        };
        let options = redden_emulator::Options { threads: 1, ..Default::default() };
        redden_emulator::Module::load(&code, memory)?.launch(
            memory,
            &lifted.kernels[0].name,
            &launch,
            &options,
        )?;
        Ok(())
    })
}
