//! Kernels with known answers, taken from NVIDIA's machine code through the translator to a device.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use redden_device::{Device, Image, Launch, LoadedModule, Placement, Queue};

const THREADS: usize = 128;
type Words = [u32; THREADS];

pub struct Case {
    pub kernel: &'static str,
    /// The word at an index of the output, by IEEE 754 and integer arithmetic on the host.
    expected: fn(&Words, usize) -> u32,
}

fn fraction(word: u32) -> f32 {
    f32::from_bits(0x3f80_0000 | word >> 9)
}

fn sum(words: impl IntoIterator<Item = u32>) -> u32 {
    words.into_iter().fold(0, u32::wrapping_add)
}

fn integers(words: &Words, thread: usize) -> u32 {
    let (a, b) = (words[thread], words[thread ^ 1]);
    let high = ((u64::from(a) * u64::from(b)) >> 32) as u32;
    sum([a / (b >> 20 | 1), high, a.count_ones(), b.leading_zeros(), (a & !b).reverse_bits()])
}

fn floats(words: &Words, thread: usize) -> u32 {
    let (a, b) = (fraction(words[thread]), fraction(words[thread ^ 1]));
    (a / b).mul_add(a.sqrt(), b).to_bits()
}

fn rounding(words: &Words, thread: usize) -> u32 {
    let exact = f64::from(fraction(words[thread])) * f64::from(fraction(words[thread ^ 1]));
    let nearest = exact as f32;
    let up = if f64::from(nearest) < exact { nearest.next_up() } else { nearest };
    let down = if f64::from(nearest) > exact { nearest.next_down() } else { nearest };
    up.to_bits().wrapping_add(down.to_bits().wrapping_mul(3))
}

fn doubles(words: &Words, thread: usize) -> u32 {
    let bits = f64::from(words[thread]).mul_add(0.1, 1.0 / f64::from(words[thread ^ 1] | 1)).to_bits();
    (bits ^ bits >> 32) as u32
}

fn divergence(words: &Words, thread: usize) -> u32 {
    let step = |&n: &u32| (n != 1).then_some(if n & 1 == 1 { 3 * n + 1 } else { n / 2 });
    std::iter::successors(Some(words[thread] % 1000 + 1), step).count() as u32 - 1
}

fn warps(words: &Words, thread: usize) -> u32 {
    let ballot = sum((0..32).map(|lane| words[thread / 32 * 32 + lane] >> 31 << lane));
    words[thread ^ 17].wrapping_add(ballot)
}

fn stack(words: &Words, thread: usize) -> u32 {
    words.iter().filter(|word| word.wrapping_add(thread as u32) >> 3 & 7 == thread as u32 & 7).count() as u32
}

static CASES: [Case; 11] = [
    Case { kernel: "integers", expected: integers },
    Case { kernel: "floats", expected: floats },
    Case { kernel: "rounding", expected: rounding },
    Case { kernel: "doubles", expected: doubles },
    Case { kernel: "divergence", expected: divergence },
    Case { kernel: "barriers", expected: |words, thread| words[thread ^ 63] },
    Case { kernel: "warps", expected: warps },
    Case {
        kernel: "atomics",
        expected: |words, bin| sum(words.iter().copied().filter(|word| word >> 29 == bin as u32)),
    },
    Case { kernel: "stack", expected: stack },
    Case {
        kernel: "variables",
        expected: |words, thread| {
            [200, 300, 500, 700][words[thread] as usize >> 30] + [1, 4, 9, 16][thread & 3]
        },
    },
    Case { kernel: "locks", expected: |words, index| if index == 0 { sum(*words) } else { 0 } },
];

pub struct SelfTest {
    device: Arc<dyn Device>,
    module: Arc<LoadedModule>,
}

impl SelfTest {
    pub fn cases() -> impl Iterator<Item = &'static Case> {
        CASES.iter()
    }

    pub fn load(device: &Arc<dyn Device>) -> Result<Self> {
        let listing =
            redden_sass::read("the self-test", include_bytes!("kernels.sass"), &Default::default())?;
        let image = Image::from(listing.modules.into_iter().next().context("the self-test has no code")?);
        Ok(Self {
            device: Arc::clone(device),
            module: Arc::new(LoadedModule::load(device, Arc::new(image), 0)?),
        })
    }

    pub fn run(&self, case: &Case) -> Result<String> {
        let input: Words = std::array::from_fn(|index| (index as u32 + 1).pow(3).wrapping_mul(0x9e37_79b9));
        let output = self.launch(case.kernel, &input).inspect_err(|_| self.device.recover())?;
        let mut wrong = (0..THREADS).filter(|&index| output[index] != (case.expected)(&input, index));
        if let Some(first) = wrong.next() {
            let (found, expected, count) = (output[first], (case.expected)(&input, first), 1 + wrong.count());
            bail!("{count} words are wrong; word {first} is {found:#010x} and should be {expected:#010x}");
        }
        Ok(format!("{THREADS} words are right"))
    }

    fn launch(&self, kernel: &str, input: &Words) -> Result<Words> {
        let (device, kernel) = (&self.device, self.device.load(&self.module, kernel)?);
        let mut bytes: Vec<u8> =
            input.iter().chain(&[0; THREADS]).flat_map(|word| word.to_le_bytes()).collect();
        let buffer = device.allocate(bytes.len(), Placement::Device)?;
        let arguments = [buffer, buffer + size_of::<Words>() as u64].map(u64::to_le_bytes).concat();
        let launch = Launch {
            grid: [2, 1, 1],
            block: [64, 1, 1],
            dynamic_shared: 0,
            arguments,
            cooperative: false,
            stack_bytes: 0,
        };
        // SAFETY: the buffer was allocated with the size of `bytes`.
        unsafe {
            device.write(buffer, &bytes)?;
            kernel.launch(Queue::DEFAULT, &launch)?;
            device.read(buffer, &mut bytes)?;
        }
        device.free(buffer, Placement::Device)?;
        let (words, _) = bytes.as_chunks();
        Ok(std::array::from_fn(|index| u32::from_le_bytes(words[THREADS + index])))
    }
}
