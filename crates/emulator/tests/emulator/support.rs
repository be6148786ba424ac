//! Building code objects with LLVM, and running them.

use std::path::Path;
use std::process::Command;

use redden_emulator::{CodeObject, Fault, Launch, Module, Options};
use redden_memory::Memory;

/// Runs the newest installed version of an LLVM tool.
pub fn llvm_output(tool: &str, folder: &Path, arguments: &[&str]) -> std::process::Output {
    let names = ["-22", "-21", "-20", "-19", ""].map(|suffix| format!("{tool}{suffix}"));
    let output =
        names.iter().find_map(|name| Command::new(name).current_dir(folder).args(arguments).output().ok());
    output.unwrap_or_else(|| panic!("{tool} from LLVM 19 or later is needed"))
}

pub fn llvm(tool: &str, folder: &Path, arguments: &[&str]) {
    let output = llvm_output(tool, folder, arguments);
    assert!(output.status.success(), "{tool} failed:\n{}", String::from_utf8_lossy(&output.stderr));
}

pub fn folder_with(name: &str, contents: impl AsRef<[u8]>) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), contents).unwrap();
    folder
}

fn build(name: &str, source: &str, flags: &[&str]) -> Vec<u8> {
    let folder = folder_with(name, source);
    let common =
        ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-O3", "-nogpulib", "-c", name, "-o", "code.o"];
    llvm("clang", folder.path(), &[&common, flags].concat());
    llvm("ld.lld", folder.path(), &["-shared", "code.o", "-o", "code.hsaco"]);
    std::fs::read(folder.path().join("code.hsaco")).unwrap()
}

/// Compiles C for gfx1100, unless the flags say otherwise.
pub fn compile(source: &str, flags: &[&str]) -> Vec<u8> {
    build("code.c", &format!("{}\n{source}", include_str!("kernels/prelude.h")), flags)
}

/// Assembles a kernel `test` with 48 vector registers, 256 bytes of LDS and 64 of scratch. It starts with
/// the buffer's address in s[0:1], the work-group in s2 (on RDNA4, ttmp9), the thread in v0 and four times that in v1.
pub fn assemble(body: &str) -> Vec<u8> {
    assemble_for("gfx1100", body)
}

pub fn assemble_for(processor: &str, body: &str) -> Vec<u8> {
    let mut source = include_str!("kernels/frame.s").replace("BODY", &body.replace(';', "\n"));
    if processor.starts_with("gfx10") {
        source = source
            .replace("s_load_b64", "s_load_dwordx2")
            .replace("    .amdhsa_enable_private_segment 1\n", "");
    } else if processor.starts_with("gfx12") {
        source = source.replacen("s_waitcnt lgkmcnt(0)", "s_wait_kmcnt 0", 1);
    }
    build("code.s", &source, &[&format!("-mcpu={processor}")])
}

pub fn strict() -> Options {
    Options { strict: true, threads: 1, step_limit: Some(50_000_000), ..Options::default() }
}

pub struct Device {
    pub memory: Memory,
    pub module: Module,
}

impl Device {
    pub fn new(file: &[u8]) -> Self {
        let memory = Memory::new();
        Self { module: Module::load(&CodeObject::parse(file).unwrap(), &memory).unwrap(), memory }
    }

    /// Runs a kernel whose one argument is a buffer, and returns what the buffer then holds.
    pub fn run(
        &self,
        kernel: &str,
        [groups, threads]: [u32; 2],
        words: &[u32],
        options: &Options,
    ) -> Result<Vec<u32>, Fault> {
        self.launch(
            kernel,
            Launch { grid: [groups, 1, 1], block: [threads, 1, 1], ..Launch::default() },
            words,
            options,
        )
    }

    pub fn launch(
        &self,
        kernel: &str,
        launch: Launch,
        words: &[u32],
        options: &Options,
    ) -> Result<Vec<u32>, Fault> {
        let mut bytes = to_bytes(words);
        let buffer = self.memory.allocate(bytes.len() as u64).unwrap();
        self.memory.write(buffer, &bytes).unwrap();
        self.module.launch(
            &self.memory,
            kernel,
            &Launch { arguments: &buffer.to_le_bytes(), ..launch },
            options,
        )?;
        self.memory.read(buffer, &mut bytes).unwrap();
        self.memory.free(buffer).unwrap();
        Ok(to_words(&bytes))
    }
}

/// Runs assembly in strict mode on a buffer of 256 zeros.
pub fn run_assembly(body: &str, shape: [u32; 2]) -> Result<Vec<u32>, Fault> {
    run_on("gfx1100", body, shape)
}

pub fn run_on(processor: &str, body: &str, shape: [u32; 2]) -> Result<Vec<u32>, Fault> {
    Device::new(&assemble_for(processor, body)).run("test", shape, &[0; 256], &strict())
}

pub fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn to_words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

pub fn split(values: &[u64]) -> Vec<u32> {
    values.iter().flat_map(|&value| [value as u32, (value >> 32) as u32]).collect()
}

pub fn join(words: &[u32]) -> Vec<u64> {
    words.as_chunks().0.iter().map(|&[low, high]| u64::from(low) | u64::from(high) << 32).collect()
}

pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 ^ self.0 >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(32)
    }

    /// A field of `width` bits that is often at or near an extreme, or the middle.
    fn field(&mut self, width: u32) -> u64 {
        let (small, all) = (self.bits() % 3, (1 << width) - 1);
        let choices = [
            0,
            small,
            all - small,
            all / 2 + small,
            all / 2 - self.bits() % 9,
            1 << (self.bits() % u64::from(width)),
        ];
        choices.get(self.bits() as usize % 9).copied().unwrap_or(self.bits()) & all
    }

    /// A float of 16, 32 or 64 bits, biased towards edges.
    pub fn float(&mut self, width: u32) -> u64 {
        let exponent = match width {
            16 => 5,
            32 => 8,
            _ => 11,
        };
        let fraction = width - 1 - exponent;
        (self.bits() & 1) << (width - 1) | self.field(exponent) << fraction | self.field(fraction)
    }

    /// Bits that are interesting as some integer or float.
    pub fn operand(&mut self) -> u64 {
        match self.bits() % 6 {
            0 => self.float(64),
            1 | 2 => self.float(32) << 32 | self.float(32),
            3 => (0..4).fold(0, |word, _| word << 16 | self.float(16)),
            4 => self.field(32) << 32 | self.field(32),
            _ => (self.bits() as i64 >> (self.bits() % 64)) as u64,
        }
    }
}
