//! Plays scenes on the interpreter, and translated, on the emulator.

use anyhow::{Context, Result, bail};
use redden_compiler::{Compiler, Emit};
use redden_emulator::CodeObject;
use redden_memory::Memory;
use redden_sass::Module;
use redden_services::block;
use redden_services::host::descriptor::{Channel, Format, Layout, Sampler, encode as describe};
use redden_services::image::{self, mode};
use redden_translate::Options;

use crate::stage::images::{self, IMAGES};
use crate::stage::{self, INPUTS, Record, SHARED_BYTES, Scene, THREADS, WARPS};

/// Each scene's records.
pub type Outcome = Vec<Vec<Record>>;

const GRID: [u32; 3] = [WARPS, 1, 1];
const BLOCK: [u32; 3] = [32, 1, 1];

fn module(scenes: &[&Scene]) -> Result<Module> {
    let mut input = redden_sass::read("the scenes", stage::listing(scenes).as_bytes(), &Default::default())?;
    input.modules.pop().context("the listing has no module")
}

/// `launch` gets the kernel's arguments and the address of the services.
fn play(count: usize, launch: impl FnOnce(&Memory, &[u8], u64) -> Result<()>) -> Result<Outcome> {
    let memory = Memory::new();
    let mut records = stage::bytes(stage::blank_records().as_flattened()).repeat(count);
    let handles = Vec::from_iter(1..=2 * IMAGES.len() as u32);
    let inputs = place(&memory, &stage::bytes(&[INPUTS.as_flattened(), &handles].concat()))?;
    let outputs = place(&memory, &records)?;
    launch(&memory, &stage::arguments(inputs, outputs), services(&memory)?)?;
    memory.read(outputs, &mut records)?;
    Ok(stage::records(&records).chunks(THREADS).map(<[_]>::to_vec).collect())
}

fn place(memory: &Memory, bytes: &[u8]) -> Result<u64> {
    Ok(memory.allocate(bytes.len() as u64).and_then(|at| memory.write(at, bytes).map(|()| at))?)
}

/// A block with the textures, and then the surfaces, from handle 1 on.
fn services(memory: &Memory) -> Result<u64> {
    let format = Format { channel: Channel::Float, channel_bytes: 4, channels: 4 };
    let sampler = Sampler { modes: [mode::CLAMP; 3], normalised_coordinates: true, ..Default::default() };
    let mut table = vec![[0; image::BYTES as usize]];
    for sampler in [Some(&sampler), None] {
        for (shape, size) in IMAGES {
            let address = place(memory, &stage::bytes(&images::texels(size)))?;
            let pitch = size[0] * images::TEXEL_BYTES;
            table.push(describe(&Layout { address, format, shape, size, pitch, levels: 1 }, sampler));
        }
    }
    let services = place(memory, &[0; block::BYTES as usize])?;
    let fields = [
        (block::BELL, place(memory, &[0; 4])?),
        (block::IMAGE_TABLE, place(memory, table.as_flattened())?),
        (block::IMAGE_COUNT, table.len() as u64),
    ];
    fields.iter().try_for_each(|(field, value)| memory.write(services + field, &value.to_le_bytes()))?;
    Ok(services)
}

pub fn interpret(scenes: &[&Scene]) -> Result<Outcome> {
    let module = module(scenes)?;
    let kernel = module.kernels().next().context("the listing has no kernel")?;
    play(scenes.len(), |memory, parameters, services| {
        let launch = redden_interpreter::Launch {
            module: &module,
            kernel,
            segments: &[],
            services,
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

pub fn emulate(scenes: &[&Scene], options: &Options) -> Result<Outcome> {
    let module = module(scenes)?;
    let lifted = redden_translate::lift(&module, &Vec::from_iter(module.kernels()), options);
    if let Some(refusal) = lifted.refused.first() {
        bail!("{}", refusal.error);
    }
    let code = CodeObject::parse(&Compiler::find(options.target)?.compile(&lifted, Emit::CodeObject)?)?;
    play(scenes.len(), |memory, arguments, services| {
        let launch = redden_emulator::Launch {
            remainders: [0; 3],
            grid: GRID,
            block: BLOCK,
            dynamic_lds: SHARED_BYTES,
            arguments,
            cooperative: false,
        };
        let options = redden_emulator::Options { threads: 1, ..Default::default() };
        let loaded = redden_emulator::Module::load(&code, memory)?;
        if let Some(global) = loaded.global(redden_services::SYMBOL) {
            memory.write(global.start, &services.to_le_bytes())?;
        }
        loaded.launch(memory, &lifted.kernels[0].name, &launch, &options)?;
        Ok(())
    })
}
