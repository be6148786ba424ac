//! Philox 4x32 with ten rounds, from Salmon and others, "Parallel random numbers: as easy as 1, 2, 3".

const MULTIPLIERS: [u64; 2] = [0xd251_1f53, 0xcd9e_8d57];
const KEY_STEPS: [u32; 2] = [0x9e37_79b9, 0xbb67_ae85];

fn halves(number: u64) -> [u32; 2] {
    [number as u32, (number >> 32) as u32]
}

/// Four words of a subsequence.
pub fn block(seed: u64, subsequence: u64, counter: u64) -> [u32; 4] {
    let (mut key, [a, b], [c, d]) = (halves(seed), halves(counter), halves(subsequence));
    (0..10).fold([a, b, c, d], |[a, b, c, d], _| {
        let ([low_a, high_a], [low_c, high_c]) =
            (halves(MULTIPLIERS[0] * u64::from(a)), halves(MULTIPLIERS[1] * u64::from(c)));
        let words = [high_c ^ b ^ key[0], low_c, high_a ^ d ^ key[1], low_a];
        key = [0, 1].map(|half| key[half].wrapping_add(KEY_STEPS[half]));
        words
    })
}
