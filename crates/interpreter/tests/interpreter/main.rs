//! The interpreter on small listings, for what whole programs cannot show: faults, seeds, the observer,
//! and the exact rounding of matrix products. The recorded programs test its instructions.

mod faults;
mod matrix;
mod observing;
mod scheduling;

use redden_interpreter::{Error, Fault, Launch, Observer, Options, Report};
use redden_memory::Memory;
use redden_sass::{Arch, FunctionId, Module, ReadOptions};
use std::fmt::Write;

const BUFFER: u64 = 0x10_0000;

/// A kernel whose one parameter is a buffer of words at [`BUFFER`].
struct Case {
    module: Module,
    words: Vec<u32>,
    blocks: u32,
    threads: u32,
    options: Options,
}

impl Case {
    /// Before `body`, R0 gets the thread's index, R1 the stack pointer, R2 and R3 the buffer, R4 and R5 the
    /// address of the thread's word in it, and R6 the block's index. `name:` is a label, and `` `name `` its use.
    fn new(body: &str) -> Self {
        let prologue = "LDC R1, c[0x0][0x28]; S2R R0, SR_TID.X; LDC.64 R2, c[0x0][0x210];
            IMAD.WIDE.U32 R4, R0, 0x4, R2; S2R R6, SR_CTAID.X;";
        let mut listing = String::from("\t.section\t.text.kernel,\"ax\",@progbits\nkernel:\n.text.kernel:\n");
        let source = format!("{prologue}{body}; EXIT");
        for (index, statement) in source.split(';').map(str::trim).enumerate() {
            let (label, text) = statement.split_once(':').unwrap_or(("", statement));
            if !label.is_empty() {
                writeln!(listing, ".L_{label}:").unwrap();
            }
            let text =
                text.split_once('`').map_or(text.into(), |(head, label)| format!("{head}`(.L_{label})"));
            writeln!(listing, "        /*{:04x}*/ {text} ;", 16 * index).unwrap();
        }
        let input = redden_sass::read(
            "case.sass",
            listing.as_bytes(),
            &ReadOptions { arch: Some(Arch::Sm90), module: None },
        );
        let module = input.unwrap().modules.remove(0);
        let options = Options { step_limit: Some(5_000_000), ..Options::default() };
        Self { module, words: vec![0; 64], blocks: 1, threads: 32, options }
    }

    fn observed(&self, observer: Option<&mut dyn Observer>) -> Result<(Vec<u32>, Report), Error> {
        let memory = Memory::new();
        let mut bytes: Vec<u8> = self.words.iter().flat_map(|word| word.to_le_bytes()).collect();
        memory.allocate_at(BUFFER, bytes.len() as u64).unwrap();
        memory.write(BUFFER, &bytes).unwrap();
        let launch = Launch {
            module: &self.module,
            kernel: FunctionId(0),
            segments: &[],
            services: 0,
            grid: [self.blocks, 1, 1],
            block: [self.threads, 1, 1],
            dynamic_shared: 256,
            parameters: &BUFFER.to_le_bytes(),
            cooperative: false,
        };
        let report = redden_interpreter::run(&launch, &memory, &self.options, observer)?;
        memory.read(BUFFER, &mut bytes).unwrap();
        Ok((bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect(), report))
    }

    fn with_seed(mut self, seed: u64) -> Self {
        self.options.seed = seed;
        self
    }

    fn words(&self) -> Vec<u32> {
        self.observed(None).unwrap().0
    }

    fn fault(&self) -> Fault {
        match self.observed(None) {
            Err(Error::Fault(fault)) => *fault,
            other => panic!("expected a fault, not {other:?}"),
        }
    }
}
