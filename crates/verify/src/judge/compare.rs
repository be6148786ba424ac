//! Which of the words that differ are explained, and which count.

use std::collections::{BTreeMap, BTreeSet};

use redden_memory::Memory;
use redden_sass::Op;
use redden_sass::op::{MemoryOp, Size};
use rustc_hash::FxHashMap;

use super::{Baseline, Experiment, Outcome, sensitive};
use crate::analysis::Roles;
use crate::format::Format;
use crate::report::{Allowance, Evidence, Writer};

/// A float may be off by this many times the most that the original's own runs were.
const SPREAD_FACTOR: f64 = 8.0;

/// It may also be off by this many units in the last place.
fn ulps(format: Format) -> f64 {
    match format {
        Format::F64 => 16.0,
        Format::F32 => 8.0,
        Format::F16 | Format::Bf16 => 2.0,
    }
}

/// A float that the original's own runs move by more than this share of its size is not compared.
fn most_spread(format: Format) -> f64 {
    match format {
        Format::F64 | Format::F32 => 1e-3,
        Format::F16 | Format::Bf16 => 16.0 * format.epsilon(),
    }
}

/// An aligned word. Bytes beyond the end of an allocation read as zero.
fn word(memory: &Memory, address: u64) -> u32 {
    let mut bytes = [0; 4];
    if memory.read(address, &mut bytes).is_err() {
        for (at, byte) in (address..).zip(bytes.chunks_mut(1)) {
            memory.read(at, byte).unwrap_or_default();
        }
    }
    u32::from_le_bytes(bytes)
}

/// How another run's result differs from the baseline's.
pub struct Variant {
    /// The words that differ, by address.
    words: BTreeMap<u64, u32>,
    prints_alike: bool,
}

impl Variant {
    pub fn new(experiment: &Experiment, baseline: &Baseline, memory: &Memory, foreign: bool) -> Self {
        let ranges = baseline.end.differences(memory);
        let addresses = ranges.into_iter().flat_map(|range| (range.start & !3..range.end).step_by(4));
        // Where the heap and a foreign module's data lie is not the kernel's doing, nor are pointers to them.
        let is_placed = |address: u64| {
            let pointer = number(|at| word(&baseline.end, at), address & !7, Format::F64);
            let mut segments = experiment.segments.iter().zip(&experiment.module.segments);
            let in_module = segments.any(|(&start, segment)| pointer.wrapping_sub(start) <= segment.size);
            (experiment.services.owns(pointer) || (foreign && in_module))
                && baseline.trace.global.written(address).is_some()
        };
        let compared = addresses.filter(|&address| !experiment.services.owns(address) && !is_placed(address));
        Self {
            words: compared.map(|address| (address, word(memory, address))).collect(),
            prints_alike: experiment.services.printed(memory) == baseline.printed,
        }
    }

    pub fn is_same(&self) -> bool {
        self.words.is_empty() && self.prints_alike
    }

    /// Whether it differs by no more than the same floats would, summed in another order.
    pub fn is_rounding(&self, experiment: &Experiment, baseline: &Baseline) -> bool {
        let mut stores = Stores::new(experiment, baseline);
        self.prints_alike && self.words.keys().all(|&address| !stores.is_sensitive(address, &[self]))
    }

    fn number(&self, baseline: &Baseline, address: u64, format: Format) -> u64 {
        let word = |at| self.words.get(&at).copied().unwrap_or_else(|| word(&baseline.end, at));
        number(word, address, format)
    }
}

/// The bits of the number at an address that is aligned for its format.
fn number(word: impl Fn(u64) -> u32, address: u64, format: Format) -> u64 {
    match format {
        Format::F64 => u64::from(word(address + 4)) << 32 | u64::from(word(address)),
        Format::F32 => word(address).into(),
        Format::F16 | Format::Bf16 => (word(address & !3) >> (8 * (address & 3)) & 0xffff).into(),
    }
}

/// The addresses of the numbers of a format that overlap a word.
fn numbers_in(address: u64, format: Format) -> impl Iterator<Item = u64> {
    (address & !(format.bytes() - 1)..address + 4).step_by(format.bytes() as usize)
}

/// What is known of the words that the original stored.
struct Stores<'a> {
    experiment: &'a Experiment<'a>,
    baseline: &'a Baseline,
    /// For a format, the median size of the numbers that each site stored.
    typical: FxHashMap<Format, FxHashMap<usize, f64>>,
}

impl<'a> Stores<'a> {
    fn new(experiment: &'a Experiment<'a>, baseline: &'a Baseline) -> Self {
        Self { experiment, baseline, typical: FxHashMap::default() }
    }

    /// The instruction that last wrote part of a word, and which word of its data that was.
    fn site(&self, address: u64) -> Option<(usize, usize)> {
        let history = (address..address + 4).find_map(|at| self.baseline.trace.global.written(at))?;
        Some((history.write.site as usize, history.word.into()))
    }

    /// The formats that a word may have.
    fn formats(&self, address: u64) -> Vec<Format> {
        let Some((site, index)) = self.site(address) else { return Vec::new() };
        let original = self.experiment.original;
        let roles = original.flow.stored.get(&site).map_or(Roles::NONE, |words| words[index]);
        Format::among(match original.graph.instructions[site].op {
            Op::Memory(MemoryOp::Store { size: Size::U8 | Size::S8, .. }) => Roles::NONE,
            // The high half of a single is a bfloat16.
            Op::Memory(MemoryOp::Store { size: Size::U16 | Size::S16, .. }) => {
                roles & (Roles::F16 | Roles::BF16) | Roles::BF16.only_if(roles.any(Roles::F32))
            }
            _ => roles,
        })
        .collect()
    }

    fn expected(&self, address: u64, format: Format) -> u64 {
        number(|at| word(&self.baseline.end, at), address, format)
    }

    /// What an error in this number is measured against. Its neighbours count, for it may be a small difference
    /// of numbers of their size.
    fn size(&mut self, address: u64, format: Format) -> f64 {
        if !self.typical.contains_key(&format) {
            let mut sizes = FxHashMap::<usize, Vec<f64>>::default();
            for (at, history) in self.baseline.trace.global.all_written() {
                let values = numbers_in(at, format).map(|at| format.decode(self.expected(at, format)).abs());
                sizes
                    .entry(history.write.site as usize)
                    .or_default()
                    .extend(values.filter(|x| x.is_normal()));
            }
            let medians =
                sizes.into_iter().filter(|(_, sizes)| !sizes.is_empty()).map(|(site, mut sizes)| {
                    let middle = (sizes.len() - 1) / 2;
                    (site, *sizes.select_nth_unstable_by(middle, f64::total_cmp).1)
                });
            self.typical.insert(format, medians.collect());
        }
        let typical = self.site(address & !3).and_then(|(site, _)| self.typical[&format].get(&site));
        format.decode(self.expected(address, format)).abs().max(typical.copied().unwrap_or(0.0))
    }

    /// How far the original's own runs move a number.
    fn spread(&self, address: u64, format: Format, variants: &[&Variant]) -> f64 {
        let expected = self.expected(address, format);
        let moved = variants.iter().map(|variant| variant.number(self.baseline, address, format));
        moved.map(|bits| distance(expected, bits, format)).fold(0.0, f64::max)
    }

    /// Whether the original's own runs change a word beyond what rounding does to a float.
    fn is_sensitive(&mut self, address: u64, variants: &[&Variant]) -> bool {
        let varies = variants.iter().any(|variant| variant.words.contains_key(&address));
        varies
            && !self.formats(address).into_iter().any(|format| {
                numbers_in(address, format).all(|at| {
                    let spread = self.spread(at, format, variants);
                    spread == 0.0
                        || (spread.is_finite() && spread <= most_spread(format) * self.size(at, format))
                })
            })
    }
}

/// Zero between any two NaNs, and never between different numbers, not even the two zeros.
fn distance(a: u64, b: u64, format: Format) -> f64 {
    let (x, y) = (format.decode(a), format.decode(b));
    // A word that only may be a float is as likely to be -1 or -2.
    let small_negative = |bits: u64| format == Format::F32 && bits >= 0xffff_0000 || bits >= u64::MAX << 32;
    if a == b || (x.is_nan() && y.is_nan() && !(small_negative(a) && small_negative(b))) {
        0.0
    } else if x.is_finite() && y.is_finite() {
        (x - y).abs().max(f64::MIN_POSITIVE * f64::EPSILON)
    } else {
        f64::INFINITY
    }
}

/// A translation's result beside the baseline's.
pub struct Comparison<'a> {
    stores: Stores<'a>,
    got: Variant,
    foreign: bool,
    /// The emulator moved its approximate results.
    shaken: bool,
}

impl<'a> Comparison<'a> {
    pub fn new(
        experiment: &'a Experiment<'a>,
        baseline: &'a Baseline,
        got: &Memory,
        foreign: bool,
        shaken: bool,
    ) -> Self {
        let got = Variant::new(experiment, baseline, got, foreign);
        Self { stores: Stores::new(experiment, baseline), got, foreign, shaken }
    }

    /// The verdict, given these other runs of the original.
    pub fn outcome(&mut self, variants: &[&Variant]) -> Outcome {
        // The sites whose results the runs move, each with the count of words that they move too far.
        let mut inexact = BTreeMap::<Option<usize>, usize>::new();
        let moved: BTreeSet<u64> =
            variants.iter().flat_map(|variant| variant.words.keys().copied()).collect();
        for address in moved {
            if !self.moves_only_nans(address, variants) {
                let site = self.stores.site(address).map(|(site, _)| site);
                *inexact.entry(site).or_default() += usize::from(self.stores.is_sensitive(address, variants));
            }
        }

        // A few runs cannot try every order of a sum, so none of them need have moved it.
        let sums_atomically = self.stores.baseline.report.float_atomic;
        let (mut allowances, mut doubtful) = (Vec::new(), false);
        let mut unexplained = BTreeMap::<Option<usize>, Vec<u64>>::new();
        for address in Vec::from_iter(self.got.words.keys().copied()) {
            let site = self.stores.site(address).map(|(site, _)| site);
            let rounds = inexact.contains_key(&site) || sums_atomically;
            if self.matches(address, None) {
                allowances.push(Allowance::Nan);
            } else if self.stores.is_sensitive(address, variants)
                || self.is_nan_or_integer(address)
                || self.is_tiny_sum(address)
            {
                doubtful = true;
            } else if rounds && self.matches(address, Some(variants)) {
                allowances.extend(self.causes());
            } else if self.shaken && inexact.contains_key(&site) {
                doubtful = true;
            } else {
                unexplained.entry(site).or_default().push(address);
            }
            allowances.sort_unstable();
            allowances.dedup();
        }
        // Where some words are seen to tip over, as many others may.
        doubtful |= !unexplained.is_empty();
        unexplained.retain(|site, words| words.len() > inexact.get(site).copied().unwrap_or(0));

        if let Some(&first) = unexplained.values().flatten().min() {
            return Outcome::Differ(self.evidence(first, unexplained.values().map(Vec::len).sum()));
        }
        if !self.got.prints_alike && variants.iter().all(|variant| variant.prints_alike) {
            return Outcome::Differ(Evidence::Printed);
        }
        if doubtful || !self.got.prints_alike {
            Outcome::Doubt(sensitive())
        } else {
            Outcome::Agree(allowances)
        }
    }

    /// Whether both results are doubles that are NaNs, and also negative integers of up to 32 bits, one of them of more
    /// than 16. Nothing says which.
    fn is_nan_or_integer(&self, address: u64) -> bool {
        let at = address & !7;
        let both =
            [self.stores.expected(at, Format::F64), self.got.number(self.stores.baseline, at, Format::F64)];
        self.stores.formats(address).contains(&Format::F64)
            && (0xffff_ffff_0000_0000..0xffff_ffff_ffff_0000).contains(&both[0].min(both[1]))
    }

    /// Whether both results are atomic sums so small that denormals count. CUDA flushes those, and HIP keeps them.
    fn is_tiny_sum(&self, address: u64) -> bool {
        let Stores { experiment, baseline, .. } = self.stores;
        let is_atomic =
            |(site, _): (usize, _)| matches!(experiment.original.graph.instructions[site].op, Op::Atomic(_));
        let both = [word(&baseline.end, address), self.got.words[&address]];
        self.foreign
            && self.stores.site(address).is_some_and(is_atomic)
            && self.stores.formats(address) == [Format::F32]
            && both.iter().all(|&bits| f32::from_bits(bits).abs() < f32::MIN_POSITIVE / f32::EPSILON)
    }

    /// Whether the runs change nothing of a word but which NaN it is.
    fn moves_only_nans(&self, address: u64, variants: &[&Variant]) -> bool {
        let still =
            |format| numbers_in(address, format).all(|at| self.stores.spread(at, format, variants) == 0.0);
        self.stores.formats(address).into_iter().any(still)
    }

    /// Whether a word is right as a float: exactly but for NaNs, or within the tolerance that some runs set.
    fn matches(&mut self, address: u64, tolerance: Option<&[&Variant]>) -> bool {
        self.stores.formats(address).into_iter().any(|format| {
            numbers_in(address, format).all(|at| {
                let got = self.got.number(self.stores.baseline, at, format);
                let error = distance(self.stores.expected(at, format), got, format);
                let allowed = |variants| {
                    let rounding = ulps(format) * format.epsilon() * self.stores.size(at, format);
                    SPREAD_FACTOR * self.stores.spread(at, format, variants) + rounding
                };
                error == 0.0
                    || (error.is_finite() && tolerance.map(allowed).is_some_and(|allowed| error <= allowed))
            })
        })
    }

    fn causes(&self) -> impl Iterator<Item = Allowance> + use<> {
        let baseline = self.stores.baseline;
        let causes = [
            (baseline.report.approximate, Allowance::Approximate),
            (baseline.report.matrix, Allowance::Matrix),
            (baseline.trace.atomics, Allowance::AtomicOrder),
            (self.foreign, Allowance::Contraction),
        ];
        causes.into_iter().filter_map(|(applies, cause)| applies.then_some(cause))
    }

    fn evidence(&self, address: u64, wrong_words: usize) -> Evidence {
        let Stores { experiment, baseline, .. } = self.stores;
        let (expected, got) = (word(&baseline.end, address), self.got.words[&address]);
        let first_byte = address + u64::from((expected ^ got).trailing_zeros() / 8);
        let stored_by = baseline.trace.global.written(first_byte).map(|history| {
            let instruction = &experiment.original.graph.instructions[history.write.site as usize];
            Writer {
                block: coordinates(history.write.thread.block(), experiment.launch.grid),
                thread: coordinates(history.write.thread.0 % 1024, experiment.launch.block),
                offset: instruction.offset,
                instruction: instruction.to_string(),
            }
        });
        let as_float = self.stores.formats(address).first().map(|&format| {
            let at = first_byte & !(format.bytes() - 1);
            [self.stores.expected(at, format), self.got.number(baseline, at, format)]
                .map(|bits| format.show(bits))
        });
        Evidence::Memory { address, place: None, expected, got, as_float, stored_by, wrong_words }
    }
}

fn coordinates(index: u64, extent: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = extent.map(u64::from);
    [index % width, index / width % height, index / width / height].map(|coordinate| coordinate as u32)
}
