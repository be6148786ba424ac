//! Operand values that lean towards the edges of each type. The recordings depend on every detail here.

use rand::{Rng, SeedableRng, seq::IndexedRandom};
pub use rand_chacha::ChaCha8Rng as Random;

/// What a word is meant to be read as. Every form meets every kind.
#[derive(Clone, Copy)]
pub enum Kind {
    Integer,
    Single,
    Halves,
    Double,
}

pub const KINDS: [Kind; 4] = [Kind::Integer, Kind::Single, Kind::Halves, Kind::Double];

pub fn seeded(text: &str) -> Random {
    Random::from_seed(blake3::hash(text.as_bytes()).into())
}

fn one_of<T: Copy + Default>(random: &mut Random, choices: &[T]) -> T {
    choices.choose(random).copied().unwrap_or_default()
}

fn integer(random: &mut Random) -> u32 {
    let any: u32 = random.random();
    let power = 1u32 << random.random_range(0..32);
    let boundary = one_of(random, &[0, 0, 0x80, 0x100, 0x8000, 0x1_0000, 1 << 31, 1 << 31, power]);
    let near = boundary.wrapping_add_signed(random.random_range(-1..=1));
    let bytes = u32::from_le_bytes([0; 4].map(|_| one_of(random, &[0, 1, 0x7f, 0x80, 0xff])));
    one_of(random, &[any, any, any % 70, near, near, near.wrapping_neg(), bytes, any / power])
}

/// Zeros, denormals, infinities, NaNs, ties, and the limits of the narrower formats and of the integers.
fn float(random: &mut Random, exponent_bits: u32, fraction_bits: u32) -> u64 {
    let (top, ones) = ((1i64 << exponent_bits) - 1, (1u64 << fraction_bits) - 1);
    let limits =
        [-149, -127, -126, -25, -24, -15, -14, -9, -7, 7, 8, 15, 16, 23, 31, 32, 52, 63, 64, 127, 128];
    let [limit, usual, any] =
        [one_of(random, &limits), random.random_range(-3..=4), random.random_range(-top / 2..=top / 2)]
            .map(|power| (power + top / 2).clamp(0, top));
    let exponent =
        one_of(random, &[0, 0, 1, top - 1, top, top, limit, limit, limit, usual, usual, usual, usual, any]);
    let (bits, place) = (random.random::<u64>() & ones, random.random_range(0..fraction_bits));
    let tie = bits >> place << place | 1 << place;
    let fraction = one_of(random, &[0, 0, 0, 1, ones, ones / 2 + 1, tie, tie, bits, bits]);
    (random.random_range(0..2) << exponent_bits | exponent as u64) << fraction_bits | fraction
}

/// A half or a bfloat16.
pub fn half(random: &mut Random) -> u32 {
    let exponent_bits = one_of(random, &[5, 5, 8]);
    float(random, exponent_bits, 15 - exponent_bits) as u32
}

/// Two words, the low one first.
pub fn pair(random: &mut Random, kind: Kind) -> [u32; 2] {
    match kind {
        Kind::Integer => [integer(random), integer(random)],
        Kind::Single => [0; 2].map(|_| float(random, 8, 23) as u32),
        Kind::Halves => [0; 2].map(|_| half(random) << 16 | half(random)),
        Kind::Double => {
            let bits = float(random, 11, 52);
            [bits as u32, (bits >> 32) as u32]
        }
    }
}

/// Groups of four words. Some repeat the first, or its negation, so that comparisons tie and sums cancel.
pub fn quads(random: &mut Random, kind: Kind, count: usize) -> Vec<u32> {
    let signs = match kind {
        Kind::Integer => [0, 1],
        Kind::Single => [1 << 31; 2],
        Kind::Halves => [0x8000_8000; 2],
        Kind::Double => [0, 1 << 31],
    };
    let mut words: Vec<u32> = Vec::new();
    for quad in 0..count {
        match random.random_range(0..8) {
            0 if quad > 0 => words.extend_from_within(..4),
            1 if quad > 0 => words.extend([0, 1, 2, 3].map(|at| words[at] ^ signs[at % 2])),
            _ => words.extend([pair(random, kind), pair(random, kind)].concat()),
        }
    }
    words
}
