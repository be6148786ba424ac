//! C expressions on the emulator, against the same C on the host.

use std::process::Command;
use std::sync::LazyLock;

use redden_emulator::{Options, Simd};

use crate::support::{Device, Random, compile, folder_with, join, llvm, split, strict, to_bytes};

const SOURCE: &str = include_str!("kernels/expressions.c");
const EXACT: [&str; 4] =
    ["-ffp-contract=off", "-fwrapv", "-fno-math-errno", "-Xclang=-ffloat16-excess-precision=none"];
const CASES: u32 = 48 * 100;

static OPERANDS: LazyLock<Vec<u64>> = LazyLock::new(|| {
    let mut random = Random(1);
    (0..4 * CASES).map(|_| random.operand()).collect()
});

static EXPECTED: LazyLock<Vec<(String, Vec<u64>)>> = LazyLock::new(|| {
    let folder = folder_with("host.c", format!("{}\n{SOURCE}", include_str!("kernels/prelude.h")));
    std::fs::write(folder.path().join("cases"), to_bytes(&split(&OPERANDS))).unwrap();
    llvm("clang", folder.path(), &[&EXACT[..], &["host.c", "-o", "host", "-lm"]].concat());
    let output = Command::new(folder.path().join("host")).current_dir(folder.path()).output().unwrap();
    assert!(output.status.success());
    let text = String::from_utf8(output.stdout).unwrap();
    let lines = text.lines().filter_map(|line| line.split_once(' '));
    lines
        .map(|(name, values)| (name.into(), values.split(' ').map(|value| value.parse().unwrap()).collect()))
        .collect()
});

fn check(flags: &[&str], settings: &[Options]) {
    let device = Device::new(&compile(SOURCE, &[&EXACT, flags].concat()));
    let mut failures = Vec::new();
    assert!(EXPECTED.len() > 100);
    for (name, expected) in EXPECTED.iter() {
        for (unit, shape) in [("vector", [CASES / 48, 48]), ("scalar", [CASES / 8, 1])] {
            for options in settings {
                let (kernel, count) = (format!("{unit}_{name}"), (shape[0] * shape[1]) as usize);
                match device.run(&kernel, shape, &split(&OPERANDS[..4 * count]), options) {
                    Ok(words) => {
                        let wrong = join(&words)
                            .chunks(4)
                            .zip(expected)
                            .find(|(case, want)| case[3] != **want)
                            .map(|(case, want)| {
                                format!("{kernel} with {:?}: {case:x?} should end in {want:x}", options.simd)
                            });
                        failures.extend(wrong);
                    }
                    Err(fault) => failures.push(fault.to_string()),
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn optimised_code_agrees_at_every_simd_level_and_with_perturbation() {
    let plain = |simd| Options { simd, ..Options::default() };
    check(
        &[],
        &[
            plain(Simd::Portable),
            plain(Simd::Avx2),
            Options { perturbation: Some(1), seed: Some(1), ..strict() },
            strict(),
        ],
    );
}

#[test]
fn unoptimised_code_agrees() {
    // With 16-bit registers, LLVM 22 miscompiles a 64-bit byte swap at this level.
    check(&["-O0", "-Xclang=-target-feature", "-Xclang=-real-true16"], &[strict()]);
}

#[test]
fn code_for_gfx1151_agrees() {
    check(&["-mcpu=gfx1151"], &[strict()]);
}

#[test]
fn code_for_waves_of_64_lanes_agrees() {
    check(&["-mwavefrontsize64"], &[strict()]);
}

#[test]
fn code_for_rdna2_agrees() {
    check(&["-mcpu=gfx1030"], &[strict()]);
    check(&["-mcpu=gfx1036", "-O0"], &[strict()]);
}

#[test]
fn code_for_rdna4_agrees() {
    check(&["-mcpu=gfx1201"], &[strict()]);
}
