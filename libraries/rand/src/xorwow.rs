//! XORWOW, from Marsaglia, "Xorshift RNGs": a shift register of 160 bits, plus a counter.
//!
//! The register's step is linear over bits, so a jump ahead is a power of a matrix.

use std::sync::LazyLock;

const COUNTER_STEP: u32 = 362_437;
/// Subsequences start two to this power apart.
const SUBSEQUENCE_BITS: usize = 67;

type Register = [u32; 5];

#[derive(Clone, Copy)]
pub struct Xorwow {
    register: Register,
    counter: u32,
}

fn shifted([x, y, z, w, v]: Register) -> Register {
    let t = x ^ x >> 2;
    [y, z, w, v, v ^ v << 4 ^ t ^ t << 1]
}

/// What becomes of each bit of the register.
struct Jump([Register; 160]);

impl Jump {
    fn apply(&self, register: Register) -> Register {
        let set = (0..160).filter(|bit| register[bit / 32] >> (bit % 32) & 1 == 1);
        set.fold([0; 5], |sum, bit| std::array::from_fn(|word| sum[word] ^ self.0[bit][word]))
    }
}

/// By one step, two, four and so on.
static JUMPS: LazyLock<Vec<Jump>> = LazyLock::new(|| {
    let only = |bit: usize| std::array::from_fn(|word| u32::from(word == bit / 32) << (bit % 32));
    let first = Jump(std::array::from_fn(|bit| shifted(only(bit))));
    let doubled = |jump: &Jump| Some(Jump(jump.0.map(|register| jump.apply(register))));
    std::iter::successors(Some(first), doubled).take(SUBSEQUENCE_BITS + 1).collect()
});

impl Xorwow {
    /// Marsaglia's starting values, with the seed mixed in as `curand_init` does it.
    fn seeded(seed: u64) -> Self {
        let low = (seed as u32 ^ 0xaad2_6b49).wrapping_mul(1_099_087_573);
        let high = ((seed >> 32) as u32 ^ 0xf7dc_efdd).wrapping_mul(2_591_861_531);
        let register = [
            low.wrapping_add(123_456_789),
            low ^ 362_436_069,
            high.wrapping_add(521_288_629),
            high ^ 88_675_123,
            low.wrapping_add(5_783_321),
        ];
        Self { register, counter: low.wrapping_add(high).wrapping_add(6_615_241) }
    }

    pub fn next(&mut self) -> u32 {
        *self = Self { register: shifted(self.register), counter: self.counter.wrapping_add(COUNTER_STEP) };
        self.register[4].wrapping_add(self.counter)
    }
}

/// The first `count` subsequences, each after `skipped` steps.
pub fn subsequences(seed: u64, skipped: u64, count: usize) -> Vec<Xorwow> {
    let Xorwow { register, counter } = Xorwow::seeded(seed);
    let register = (0..64)
        .filter(|bit| skipped >> bit & 1 == 1)
        .fold(register, |register, bit| JUMPS[bit].apply(register));
    let counter = counter.wrapping_add(COUNTER_STEP.wrapping_mul(skipped as u32));
    let registers =
        std::iter::successors(Some(register), |&register| Some(JUMPS[SUBSEQUENCE_BITS].apply(register)));
    registers.take(count).map(|register| Xorwow { register, counter }).collect()
}
