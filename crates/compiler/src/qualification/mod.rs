//! Kernels with known answers: some of every sort, and one for each fault that an LLVM is known to have. A compiler
//! qualifies by getting them right on the strict emulator, and the self-test takes them to a device.

mod cases;

pub use cases::CASES;
use redden_cache::{Cache, Key};
use redden_emulator::{CodeObject, Launch, Options};
use redden_memory::Memory;
use redden_target::Target;

use crate::invoke::{Dialect, NEW_FLUSHING_ATTRIBUTE};
use crate::{Compiler, Emit, Error, FINGERPRINT};

pub const GRID: [u32; 3] = [2, 1, 1];
pub const BLOCK: [u32; 3] = [64, 1, 1];
pub const THREADS: usize = (GRID[0] * BLOCK[0]) as usize;
type Words = [u32; THREADS];

/// Far more than any of the kernels takes, so that an endless loop is a failure too.
const MOST_INSTRUCTIONS: u64 = 10_000_000;

pub struct Case {
    pub kernel: &'static str,
    /// The word at an index of the output, given the input.
    expected: fn(&Words, usize) -> u32,
}

fn input() -> Words {
    std::array::from_fn(|index| (index as u32 + 1).pow(3).wrapping_mul(0x9e37_79b9))
}

/// What a kernel starts with: its input, and zeros for its output.
pub fn buffer() -> Vec<u8> {
    input().iter().chain(&[0; THREADS]).flat_map(|word| word.to_le_bytes()).collect()
}

/// A kernel's arguments, if the [`buffer`] lies at this address.
pub fn arguments(buffer: u64) -> Vec<u8> {
    [buffer, buffer + size_of::<Words>() as u64].map(u64::to_le_bytes).concat()
}

/// The modules that hold the kernels.
pub fn modules() -> Result<Vec<redden_sass::Module>, String> {
    let read =
        |listing: &str| redden_sass::read("the built-in kernels", listing.as_bytes(), &Default::default());
    let inputs: Result<Vec<_>, _> =
        [include_str!("kernels.sass"), include_str!("debug.sass")].map(read).into_iter().collect();
    Ok(inputs.map_err(|error| error.to_string())?.into_iter().flat_map(|input| input.modules).collect())
}

impl Case {
    /// Judges the [`buffer`] as the kernel left it.
    pub fn check(&self, buffer: &[u8]) -> Result<(), String> {
        let (input, output) = (input(), buffer.as_chunks().0.iter().skip(THREADS));
        let pairs = output
            .enumerate()
            .map(|(index, &bytes)| (index, u32::from_le_bytes(bytes), (self.expected)(&input, index)));
        let mut wrong = pairs.filter(|(_, found, expected)| found != expected);
        let Some((first, found, expected)) = wrong.next() else { return Ok(()) };
        let count = 1 + wrong.count();
        Err(format!("{count} words are wrong; word {first} is {found:#010x} and should be {expected:#010x}"))
    }

    fn emulate(&self, code: &CodeObject) -> Result<(), Box<dyn std::error::Error>> {
        let (memory, mut bytes) = (Memory::new(), buffer());
        let address = memory.allocate(bytes.len() as u64)?;
        memory.write(address, &bytes)?;
        let launch = Launch { grid: GRID, block: BLOCK, arguments: &arguments(address), ..Launch::default() };
        let options =
            Options { strict: true, threads: 1, step_limit: Some(MOST_INSTRUCTIONS), ..Options::default() };
        redden_emulator::Module::load(code, &memory)?.launch(&memory, self.kernel, &launch, &options)?;
        memory.read(address, &mut bytes)?;
        Ok(self.check(&bytes)?)
    }
}

/// The dialect of a compiler that qualifies, or why it does not.
type Verdict = Result<Dialect, String>;

/// Examines each compiler once. A failure to compile is not remembered, since its cause may pass.
pub(crate) fn remembered(compiler: &Compiler) -> Result<Verdict, Error> {
    let key = Key::new(&[b"qualification", FINGERPRINT.as_bytes()], Some(compiler.identity()));
    let cache = Cache::from_environment().ok();
    if let Some(verdict) = cache.as_ref().and_then(|cache| serde_json::from_slice(&cache.get(&key)?).ok()) {
        return Ok(verdict);
    }
    let verdict = examine(compiler)?;
    let _ = cache.zip(serde_json::to_vec(&verdict).ok()).map(|(cache, text)| cache.put(&key, &text));
    Ok(verdict)
}

pub(crate) fn examine(compiler: &Compiler) -> Result<Verdict, Error> {
    let compiler = Compiler { target: Target::default(), seconds: 0, ..compiler.clone() };
    let cannot = |said: String| compiler.refusal(format!("it cannot compile the built-in kernels: {said}"));
    let modules = modules().map_err(cannot)?;
    let kernels = Vec::from_iter(modules.iter().map(|module| Vec::from_iter(module.kernels())));
    let units = Vec::from_iter(modules.iter().zip(kernels.iter().map(Vec::as_slice)));
    let lifted = redden_translate::lift_together(&units, &Default::default());
    let dialect = dialect_of(&compiler);
    let bytes = compiler.compile_in(dialect, &lifted, Emit::CodeObject).map_err(|error| match error {
        Error::Failed { said, .. } => cannot(said),
        other => other,
    })?;
    let code = CodeObject::parse(&bytes).map_err(|error| cannot(error.to_string()))?;
    let failure = |case: &Case| Some(format!("`{}` ({})", case.kernel, case.emulate(&code).err()?));
    let failures = Vec::from_iter(CASES.iter().filter_map(failure));
    Ok(if failures.is_empty() {
        Ok(dialect)
    } else {
        Err(format!("it miscompiles the built-in kernel {}", failures.join(" and ")))
    })
}

/// ROCm's compilers are snapshots between LLVM's releases, so a version number would not tell. A wrong answer shows
/// in the descriptors.
fn dialect_of(compiler: &Compiler) -> Dialect {
    let triple = compiler.target.triple();
    let probe = format!(
        "target triple = \"{triple}\"\ndefine amdgpu_kernel void @probe() {NEW_FLUSHING_ATTRIBUTE} {{\n  ret void\n}}\n"
    );
    if compiler.invoke(&probe, Emit::CodeObject).is_ok() { Dialect::Llvm23 } else { Dialect::Llvm19 }
}
