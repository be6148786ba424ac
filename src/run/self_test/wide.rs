//! The kernels of `wide.cu`: held against the emulator on a device, and timed there.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use redden_compiler::qualification::BLOCK;
use redden_device::{Device, Placement, Queue};
use redden_random::mix;

use super::{SelfTest, launch_of};

const BLOCKS: u32 = 64;
const THREADS: usize = (BLOCKS * BLOCK[0]) as usize;
/// Of each kernel's differences.
const SHOWN: usize = 6;
/// What an approximate result may differ by, relative to itself or to one.
const NEAR: f32 = 2e-6;
const LONG_ENOUGH: Duration = Duration::from_millis(200);
const MOST_TIMED_BLOCKS: u32 = 1 << 17;
/// The most that a thread of a timed kernel reads, and writes.
const TIMED_BYTES: u64 = 16;

/// A kernel, what each thread of it does, and the unit of a thousand million of that in a second.
pub const TIMED: [(&str, f64, &str); 3] = [
    ("copy", 32.0, "GB/s"),
    ("arithmetic", 8192.0, "GFLOP/s in singles"),
    ("products", 16384.0, "GFLOP/s in halves"),
];

/// Each field of a float is often at an extreme, or near the middle.
fn float(seed: u64, exponent_bits: u32, fraction_bits: u32) -> u64 {
    let field = |bits: u32, noise: u64| {
        let (all, small) = ((1 << bits) - 1, noise >> 8 & 3);
        [0, small, all, all - small, all / 2 + small, all / 2 - small]
            .get(noise as usize % 12)
            .copied()
            .unwrap_or(noise >> 10)
            & all
    };
    ((mix(seed) & 1) << exponent_bits | field(exponent_bits, mix(seed + 1))) << fraction_bits
        | field(fraction_bits, mix(seed + 2))
}

/// Bits that are awkward as doubles, singles or halves, in turn for each warp.
fn operand(index: usize) -> u64 {
    let seed = 16 * index as u64;
    match index / 96 % 4 {
        0 => float(seed, 11, 52),
        1 => float(seed, 8, 23) << 32 | float(seed + 4, 8, 23),
        2 => (0..4).fold(0, |word, part| word << 16 | float(seed + 4 * part, 5, 10)),
        _ => mix(seed),
    }
}

fn is_near(a: u64, b: u64) -> bool {
    let [a, b] = [a, b].map(|bits| f32::from_bits(bits as u32));
    (a - b).abs() <= NEAR * b.abs().max(1.0) && b.is_finite()
}

pub struct Wide(SelfTest);

impl Wide {
    pub fn load(device: &Arc<dyn Device>) -> Result<Self> {
        let input = redden_sass::read("the self-test", include_bytes!("wide.sass"), &Default::default())?;
        SelfTest::with(device, input.modules.into_iter()).map(Self)
    }

    /// Those that are compared, less the underscore that keeps their names apart from C's.
    pub fn kernels(&self) -> BTreeSet<String> {
        let modules = self.0.modules.iter().map(|loaded| loaded.image().module());
        let names = modules.flat_map(|module| module.kernels().map(|id| &module.function(id).name));
        names.filter_map(|name| name.strip_suffix('_')).map(Into::into).collect()
    }

    fn results(&self, kernel: &str) -> Result<Vec<u64>> {
        let words = (0..3 * THREADS).map(operand).chain([0; THREADS]);
        let launch =
            |at: u64| launch_of(BLOCKS, [at, at + 24 * THREADS as u64].map(u64::to_le_bytes).concat());
        let bytes = words.flat_map(u64::to_le_bytes).collect();
        let bytes = self.0.on_buffer(&format!("{kernel}_"), Placement::Device, bytes, launch)?;
        Ok(bytes.as_chunks().0[3 * THREADS..].iter().map(|&word| u64::from_le_bytes(word)).collect())
    }

    /// The error lists some operands and both results, from which the emulator can be put right.
    pub fn compare(&self, emulated: &Self, kernel: &str) -> Result<String> {
        let (found, expected) = (self.results(kernel)?, emulated.results(kernel)?);
        let differing = Vec::from_iter((0..THREADS).filter(|&thread| found[thread] != expected[thread]));
        let is_wrong =
            |&&thread: &&usize| !(kernel.starts_with("near_") && is_near(found[thread], expected[thread]));
        let wrong = Vec::from_iter(differing.iter().filter(is_wrong));
        if wrong.is_empty() {
            return Ok(match differing.len() {
                0 => format!("{THREADS} results are the emulator's"),
                near => format!("{} results are the emulator's, and {near} are near", THREADS - near),
            });
        }
        let mut text = format!("{} of {THREADS} results differ", wrong.len());
        for &&thread in wrong.iter().take(SHOWN) {
            let ([a, b, c], x, y) =
                ([0, 1, 2].map(|at| operand(3 * thread + at)), found[thread], expected[thread]);
            write!(
                text,
                "\n        thread {thread}: {a:016x} {b:016x} {c:016x} gives {x:x}, and on the emulator {y:x}"
            )?;
        }
        bail!(text)
    }

    /// The seconds that one of many launches takes, once a first has loaded the kernel.
    fn seconds(&self, kernel: &str, blocks: u32, launches: u32) -> Result<f64> {
        let (device, kernel) = (&self.0.device, self.0.kernel(kernel)?);
        let half = u64::from(blocks * BLOCK[0]) * TIMED_BYTES;
        let buffer = device.allocate(2 * half as usize, Placement::Device)?;
        let launch = launch_of(blocks, [buffer, buffer + half].map(u64::to_le_bytes).concat());
        let time = |count: u32| -> Result<f64> {
            let start = Instant::now();
            (0..count).try_for_each(|_| kernel.launch(Queue::DEFAULT, &launch))?;
            device.wait(Queue::DEFAULT)?;
            Ok(start.elapsed().as_secs_f64() / f64::from(count))
        };
        // SAFETY: the buffer has this size.
        unsafe { device.clear(buffer, 2 * half as usize)? };
        let seconds = time(1).and_then(|_| time(launches))?;
        Ok(device.free(buffer, Placement::Device).map(|()| seconds)?)
    }

    pub fn time_launch(&self) -> Result<String> {
        let [alone, queued] =
            [self.seconds("empty", 1, 1)?, self.seconds("empty", 1, 1000)?].map(|it| it * 1e6);
        Ok(format!("{queued:.1} microseconds each in a queue, and {alone:.1} for one and its wait"))
    }

    /// The grid grows until the device is busy for long enough.
    pub fn time(&self, (kernel, work, unit): (&str, f64, &str)) -> Result<String> {
        const LAUNCHES: u32 = 10;
        let mut blocks = 8;
        loop {
            let seconds = self.seconds(kernel, blocks, LAUNCHES)?;
            if seconds * f64::from(LAUNCHES) >= LONG_ENOUGH.as_secs_f64() || blocks == MOST_TIMED_BLOCKS {
                let rate = work * f64::from(blocks * BLOCK[0]) / seconds / 1e9;
                return Ok(format!("{rate:.1} {unit}, in {blocks} blocks"));
            }
            blocks *= 4;
        }
    }
}
