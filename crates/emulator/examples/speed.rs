//! The emulator's speed against scalar host code: `cargo run --release -p redden-emulator --example speed`.

#[allow(dead_code)]
#[path = "../tests/emulator/support.rs"]
mod support;

use std::process::Command;
use std::time::Instant;

use redden_emulator::{Launch, Options, Simd};

use crate::support::{Device, compile, folder_with, llvm, to_words};

const GROUPS: u32 = 128;
const THREADS: u32 = GROUPS * 256;
/// Each figure is the best of this many runs, taken in turn with the others.
const REPEATS: usize = 9;

fn main() {
    let source = format!("#define ROUNDS 1000\n#define TOTAL {THREADS}\n{}", include_str!("speed.c"));
    let folder =
        folder_with("host.c", format!("{}\n{source}", include_str!("../tests/emulator/kernels/prelude.h")));
    let flags = ["-O2", "-ffp-contract=off", "-fno-vectorize", "-fno-slp-vectorize", "host.c", "-o", "host"];
    llvm("clang", folder.path(), &flags);
    let device = Device::new(&compile(&source, &["-ffp-contract=off"]));
    let buffer = device.memory.allocate(4 * u64::from(THREADS)).unwrap();
    let arguments = &buffer.to_le_bytes();
    let launch = Launch { grid: [GROUPS, 1, 1], block: [256, 1, 1], arguments, ..Launch::default() };

    let one = Options { threads: 1, ..Options::default() };
    let levels =
        [Simd::Portable, Simd::Avx2, Simd::Avx512].into_iter().filter(|&simd| simd <= Simd::detect());
    let mut settings: Vec<_> =
        levels.map(|simd| (format!("{simd:?}, one thread"), Options { simd, ..one.clone() })).collect();
    settings.push(("two threads".into(), Options { threads: 2, ..one.clone() }));
    settings.push(("strict, one thread".into(), Options { strict: true, ..one }));

    let (mut host, mut best, mut instructions) = (f64::MAX, vec![f64::MAX; settings.len()], 0);
    for _ in 0..REPEATS {
        let output =
            String::from_utf8(Command::new(folder.path().join("host")).output().unwrap().stdout).unwrap();
        let (nanoseconds, sum) = output.split_once(' ').unwrap();
        host = host.min(nanoseconds.parse::<f64>().unwrap() / 1e9);
        for ((_, options), best) in settings.iter().zip(&mut best) {
            let start = Instant::now();
            instructions = device
                .module
                .launch(&device.memory, "arithmetic", &launch, options)
                .unwrap()
                .wave_instructions;
            *best = best.min(start.elapsed().as_secs_f64());
            let mut results = vec![0; 4 * THREADS as usize];
            device.memory.read(buffer, &mut results).unwrap();
            assert_eq!(to_words(&results).into_iter().fold(0, u32::wrapping_add).to_string(), sum);
        }
    }
    println!("| emulator | time, as a multiple of scalar host code's | million wave instructions a second |");
    println!("| --- | --- | --- |");
    for ((name, _), seconds) in settings.iter().zip(best) {
        println!("| {name} | {:.2} | {:.0} |", seconds / host, instructions as f64 / seconds / 1e6);
    }
}
