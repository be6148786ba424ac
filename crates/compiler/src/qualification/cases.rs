//! What the kernels of `kernels.cu` must compute, by IEEE 754 and integer arithmetic on the host.

use super::{Case, Words};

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

fn flushing(words: &Words, thread: usize) -> u32 {
    let tiny = f32::from_bits(words[thread] >> 8);
    if tiny.is_normal() { (tiny + tiny).to_bits() } else { 0 }
}

fn ordered_vote(words: &Words, thread: usize) -> u32 {
    let votes = |thread: usize| {
        f32::from_bits(words[thread] | 0x3fc0_0000)
            .partial_cmp(&fraction(words[thread ^ 1]))
            .is_some_and(|order| order.is_ne())
    };
    sum((0..32).map(|lane| u32::from(votes(thread / 32 * 32 + lane)) << lane))
}

fn row_shuffle(words: &Words, thread: usize) -> u32 {
    if thread % 32 < 16 { words[thread ^ 16].wrapping_mul(4 - (words[thread] >> 30)) } else { 0 }
}

fn loop_barrier(words: &Words, thread: usize) -> u32 {
    let rounds = (words[0] >> 30) + 2;
    words[if rounds % 2 == 1 { thread ^ 63 } else { thread }].wrapping_add((0..rounds).sum())
}

fn sign_bytes(words: &Words, thread: usize) -> u32 {
    let [first, second, third, fourth] = words[thread].to_le_bytes();
    u32::from_le_bytes([first, fourth, third, if second < 128 { 0 } else { 255 }])
}

fn atomic_arms(words: &Words, index: usize) -> u32 {
    let other =
        words[..=words[0] as usize >> 30].iter().fold(words[1], |amount, &word| times_plus(amount, 3, word));
    let all = words.iter().fold(0, |all, word| all ^ if word >> 31 == 1 { other } else { words[1] });
    if index == 0 { all } else { 0 }
}

fn folded_tail(words: &Words, thread: usize) -> u32 {
    words[words[thread] as usize >> 30..4].iter().fold(words[thread], |word, &next| times_plus(word, 5, next))
}

fn two_entries(words: &Words, thread: usize) -> u32 {
    let (start, picked) = (words[thread], |word: u32| words[word as usize >> 25]);
    let steps = (start >> 4 & 3).min(2)..3 * ((start >> 29) + 1);
    steps.fold(start, |word, step| match step % 3 {
        0 => times_plus(word, 5, picked(word)),
        1 => word ^ picked(word) << 3,
        _ => (word >> 1).wrapping_sub(picked(word)),
    })
}

fn three_paths(words: &Words, thread: usize) -> u32 {
    let [x, y, z] = [0, 1, 2].map(|other| words[thread ^ other]);
    let wide = u64::from(x) * u64::from(y);
    match [x >> 6 & 1, x >> 13 & 1, z >> 10 & 1] {
        [0, ..] => digest([x, y, z], wide),
        [_, 0, _] => digest([x, wide as u32, z], wide),
        [.., 0] => digest([y, wide as u32, z], wide),
        _ => digest([x, y, z], (wide + 1).wrapping_mul(x.into())),
    }
}

fn shared_arm(words: &Words, thread: usize) -> u32 {
    let (start, y) = (words[thread], words[thread ^ 1]);
    let (x, skips) = match [start >> 6 & 1, start >> 13 & 1] {
        [0, _] => (start, false),
        [_, 0] => (folded_tail(words, thread), y >> 10 & 1 == 1),
        _ => (words[start as usize >> 25], words[start as usize >> 25] >> 9 & 1 == 0 && y >> 10 & 1 == 1),
    };
    let value = y as i32 as f32;
    let scaled = if skips { value } else { value.abs() * 3.0 };
    sum([(!skips).into(), x, scaled.to_bits(), (value.abs() * scaled).to_bits()])
}

fn early_exit(words: &Words, thread: usize) -> u32 {
    let [x, mut y, z] = [0, 1, 2].map(|other| words[thread ^ other]);
    let (wide, mut added) = (u64::from(x) * u64::from(y), 0_u32);
    'end: for _ in y >> 30..4 {
        if y >> 9 & 1 == 1 {
            for _ in x >> 30..4 {
                y = y.wrapping_mul(6);
                if z >> 10 & 1 == 1 {
                    y = times_plus(y, 5, x);
                    break 'end;
                }
            }
            added = times_plus(y, y >> 7 & 1, added);
        }
    }
    added.wrapping_add(digest([x, y, z], wide))
}

fn digest([x, y, z]: [u32; 3], wide: u64) -> u32 {
    sum([times_plus(y, 3, x), times_plus(z, 7, (wide >> 7) as u32)])
}

fn times_plus(word: u32, factor: u32, term: u32) -> u32 {
    word.wrapping_mul(factor).wrapping_add(term)
}

pub static CASES: &[Case] = &[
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
    Case { kernel: "flushing", expected: flushing },
    Case {
        kernel: "flushed_test",
        expected: |words, thread| if flushing(words, thread) == 0 { 5 } else { 9 },
    },
    Case { kernel: "ordered_vote", expected: ordered_vote },
    Case { kernel: "sinking", expected: |words, thread| words[thread ^ 63] },
    Case { kernel: "loop_barrier", expected: loop_barrier },
    Case { kernel: "narrowing", expected: |words, thread| words[thread] >> 31 << 15 },
    Case { kernel: "zero_minus", expected: |words, thread| words[thread] },
    Case { kernel: "half_pair", expected: |words, thread| (0x3c00 | words[thread] >> 22) << 16 | 0x8000 },
    Case { kernel: "sign_permute", expected: sign_bytes },
    Case { kernel: "sign_bytes", expected: sign_bytes },
    Case {
        kernel: "whole_field",
        expected: |words, thread| words[thread] & u32::MAX >> (1 - (words[thread ^ 1] >> 31)),
    },
    Case {
        kernel: "flat_offset",
        expected: |words, thread| words[if words[thread] & 1 == 1 { thread } else { thread % 64 }],
    },
    Case { kernel: "atomic_arms", expected: atomic_arms },
    Case { kernel: "row_shuffle", expected: row_shuffle },
    Case { kernel: "after_trap", expected: folded_tail },
    Case { kernel: "two_entries", expected: two_entries },
    Case { kernel: "three_paths", expected: three_paths },
    Case { kernel: "shared_arm", expected: shared_arm },
    Case { kernel: "early_exit", expected: early_exit },
];
