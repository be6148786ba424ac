//! The one rule: a word that differs is excused only if perturbing the original moves that same word.
//!
//! If the perturbed runs move a float by no more than rounding does, they set its tolerance. If they move a word further,
//! it is open, and says nothing. Any other difference is unexplained.

use redden_sass::Op;
use redden_sass::op::{MemoryOp, Size};
use rustc_hash::{FxHashMap, FxHashSet};

use super::perturb::GAIN;
use super::variant::{Variant, buffer, number, word};
use super::{Baseline, Experiment};
use crate::analysis::Roles;
use crate::format::Format;
use crate::report::{Allowance, Evidence, Writer};

/// A float that rounding moves may be off by this many units in the last place, beyond the most that it moved.
fn ulps(format: Format) -> f64 {
    match format {
        Format::F64 => 16.0,
        Format::F32 => 8.0,
        Format::F16 | Format::Bf16 => 2.0,
    }
}

/// An atomic sum of singles may flush denormals, and so is never more precise than a number of this size.
const LEAST_SUM: f64 = (f32::MIN_POSITIVE / f32::EPSILON) as f64;

/// A launch still shows something if no more than one word in this many is open.
const WORDS_FOR_EACH_OPEN: usize = 8;

/// The tolerance, in words.
pub fn tolerance() -> String {
    let [single, double, half] = [Format::F32, Format::F64, Format::F16].map(ulps);
    format!(
        "{GAIN} times the original's own spread plus {single} ulp ({double} for doubles, {half} for halves)"
    )
}

/// A move of more than this share of a float's size is not put down to rounding.
fn most_rounding(format: Format) -> f64 {
    GAIN * match format {
        Format::F64 | Format::F32 => 1e-3,
        Format::F16 | Format::Bf16 => 16.0 * format.epsilon(),
    }
}

/// The addresses of the numbers of a format that overlap a word.
fn numbers_in(address: u64, format: Format) -> impl Iterator<Item = u64> {
    (address & !(format.bytes() - 1)..address + 4).step_by(format.bytes() as usize)
}

/// What is known of the words that the original stored.
pub struct Stores<'a> {
    experiment: &'a Experiment<'a>,
    baseline: &'a Baseline,
    /// For a format, the median size of the numbers that each site stored.
    typical: FxHashMap<Format, FxHashMap<usize, f64>>,
}

impl<'a> Stores<'a> {
    pub fn new(experiment: &'a Experiment<'a>, baseline: &'a Baseline) -> Self {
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
        let site = self.site(address & !3).map(|(site, _)| site);
        let typical = site.and_then(|site| self.typical[&format].get(&site)).copied().unwrap_or(0.0);
        let is_atomic =
            |site: usize| matches!(self.experiment.original.graph.instructions[site].op, Op::Atomic(_));
        let least = if format == Format::F32 && site.is_some_and(is_atomic) { LEAST_SUM } else { 0.0 };
        format.decode(self.expected(address, format)).abs().max(typical).max(least)
    }

    /// How the original's own runs move a number.
    fn movement(&mut self, address: u64, format: Format, variants: &[&Variant]) -> Movement {
        let (expected, mut movement) = (self.expected(address, format), Movement::default());
        let moved = variants.iter().map(|variant| variant.number(address, format, expected));
        let mut moved = moved.filter(|&bits| bits != expected).peekable();
        let limit = moved.peek().map_or(0.0, |_| most_rounding(format) * self.size(address, format));
        for bits in moved {
            match distance(expected, bits, format) {
                _ if format.is_nan(expected) && format.is_nan(bits) => movement.among_nans = true,
                Some(distance) if distance <= limit => movement.rounding = movement.rounding.max(distance),
                _ => movement.jumps = true,
            }
        }
        movement
    }

    /// The sites of which some word jumps.
    fn open_sites(&mut self, variants: &[&Variant]) -> FxHashSet<usize> {
        let mut sites = FxHashSet::default();
        for (variant, &address) in
            variants.iter().flat_map(|&variant| variant.words.keys().map(move |at| (variant, at)))
        {
            let site = self.site(address).map(|(site, _)| site).filter(|site| !sites.contains(site));
            sites.extend(site.filter(|_| self.jumps(address, &[variant])));
        }
        sites
    }

    /// Whether the original's own runs change a word beyond what rounding does to a float.
    pub fn jumps(&mut self, address: u64, variants: &[&Variant]) -> bool {
        let formats = self.formats(address);
        let jumps_as = |&format: &Format| {
            numbers_in(address, format).any(|at| self.movement(at, format, variants).jumps)
        };
        match formats.is_empty() {
            true => variants.iter().any(|variant| variant.words.contains_key(&address)),
            false => formats.iter().all(jumps_as),
        }
    }
}

#[derive(Default)]
struct Movement {
    /// The greatest move that can be put down to rounding.
    rounding: f64,
    jumps: bool,
    among_nans: bool,
}

/// Between different finite numbers, and never zero, not even between the two zeros.
fn distance(a: u64, b: u64, format: Format) -> Option<f64> {
    let (x, y) = (format.decode(a), format.decode(b));
    (x.is_finite() && y.is_finite()).then(|| (x - y).abs().max(f64::MIN_POSITIVE * f64::EPSILON))
}

/// How a number matches, from most to least closely.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    Exact,
    Nan,
    Rounded,
}

/// How a translation's result stands, after the perturbed runs so far.
pub enum Standing {
    Matches(Vec<Allowance>),
    /// All that does not match is open, and that is a small part. These are the sites that stored it.
    MostlyMatches(Vec<Allowance>, Vec<usize>),
    /// All that does not match is open.
    Open,
    /// Some words are not open. It says whether each of them was stored by an instruction that has open words too.
    Unexplained(Evidence, bool),
}

/// A translation's result beside the baseline's.
pub struct Comparison<'a> {
    stores: Stores<'a>,
    got: Variant,
    foreign: bool,
    /// The words that do not match so far, in order, and the loosest match among the others.
    unmatched: Vec<u64>,
    loosest: Match,
}

impl<'a> Comparison<'a> {
    pub fn new(experiment: &'a Experiment<'a>, baseline: &'a Baseline, got: Variant, foreign: bool) -> Self {
        let mut unmatched = Vec::from_iter(got.words.keys().copied());
        unmatched.sort_unstable();
        Self { stores: Stores::new(experiment, baseline), got, foreign, unmatched, loosest: Match::Exact }
    }

    /// `variants` includes those of any earlier call.
    pub fn standing(&mut self, variants: &[&Variant]) -> Standing {
        let is_unsettled = self.stores.baseline.unsettled.is_some();
        let (mut unexplained, mut open_sites) = (Vec::new(), None);
        for address in std::mem::take(&mut self.unmatched) {
            if let Some(closeness) = self.word_matches(address, variants) {
                self.loosest = self.loosest.max(closeness);
                continue;
            }
            self.unmatched.push(address);
            if !self.is_open(address, variants) {
                unexplained.push(address);
            }
        }
        let mut is_beside_open = |&address: &u64| {
            let sites = open_sites.get_or_insert_with(|| self.stores.open_sites(variants));
            self.stores.site(address).is_some_and(|(site, _)| sites.contains(&site))
        };
        // Where the result is a matter of chance, the launch serves only to check the stores that are not.
        if is_unsettled {
            unexplained.retain(|address| !is_beside_open(address));
        }
        let are_beside_open = unexplained.iter().all(is_beside_open);
        match unexplained.first() {
            Some(&first) => Standing::Unexplained(self.evidence(first, unexplained.len()), are_beside_open),
            None if !self.messages_are_open(variants) => Standing::Unexplained(Evidence::Printed, false),
            None if self.unmatched.is_empty() && self.got.prints_alike() => {
                Standing::Matches(self.allowances())
            }
            None => self
                .few_open_sites()
                .map_or(Standing::Open, |sites| Standing::MostlyMatches(self.allowances(), sites)),
        }
    }

    fn few_open_sites(&self) -> Option<Vec<usize>> {
        let stored = self.stores.baseline.trace.global.all_written().count();
        (self.got.prints_alike() && self.unmatched.len() * WORDS_FOR_EACH_OPEN <= stored).then_some(())?;
        self.unmatched.iter().map(|&address| Some(self.stores.site(address)?.0)).collect()
    }

    fn word_matches(&mut self, address: u64, variants: &[&Variant]) -> Option<Match> {
        let formats = self.stores.formats(address).into_iter();
        let as_format = |format| {
            let mut numbers = numbers_in(address, format);
            numbers.try_fold(Match::Exact, |loosest, at| {
                Some(loosest.max(self.number_matches(at, format, variants)?))
            })
        };
        formats.filter_map(as_format).min()
    }

    fn number_matches(&mut self, address: u64, format: Format, variants: &[&Variant]) -> Option<Match> {
        let expected = self.stores.expected(address, format);
        let got = self.got.number(address, format, expected);
        if got == expected {
            return Some(Match::Exact);
        }
        let movement = self.stores.movement(address, format, variants);
        if format.is_nan(expected) && format.is_nan(got) {
            // Each library has a constant of its own for these.
            let is_constant = format.is_default_nan(expected) && (self.foreign || format == Format::F64);
            return (movement.among_nans || is_constant).then_some(Match::Nan);
        }
        let error = distance(expected, got, format).filter(|_| movement.rounding > 0.0)?;
        let last_places = ulps(format) * format.epsilon() * self.stores.size(address, format);
        (error <= movement.rounding + last_places).then_some(Match::Rounded)
    }

    fn is_open(&mut self, address: u64, variants: &[&Variant]) -> bool {
        let buffer = buffer(&self.stores.baseline.end, address);
        let is_displaced =
            |variant: &&Variant| buffer.is_some_and(|buffer| variant.displaced.contains(&buffer));
        variants.iter().any(is_displaced) || self.stores.jumps(address, variants)
    }

    /// The same rule, for each printed message and for their number.
    fn messages_are_open(&self, variants: &[&Variant]) -> bool {
        let keeps_count = |variant: &Variant| variant.new_messages == variant.lost_messages.len();
        let is_moved = |message| variants.iter().any(|variant| variant.lost_messages.contains(message));
        self.got.lost_messages.iter().all(is_moved)
            && (keeps_count(&self.got) || !variants.iter().all(|variant| keeps_count(variant)))
    }

    fn allowances(&self) -> Vec<Allowance> {
        let (baseline, rounded) = (self.stores.baseline, self.loosest == Match::Rounded);
        let causes = [
            (self.loosest == Match::Nan, Allowance::Nan),
            (rounded && baseline.report.approximate, Allowance::Approximate),
            (rounded && baseline.report.matrix, Allowance::Matrix),
            (rounded && baseline.trace.atomics, Allowance::AtomicOrder),
            (rounded && self.foreign, Allowance::Contraction),
        ];
        causes.into_iter().filter_map(|(applies, cause)| applies.then_some(cause)).collect()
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
            let expected = self.stores.expected(at, format);
            [expected, self.got.number(at, format, expected)].map(|bits| format.show(bits))
        });
        Evidence::Memory { address, place: None, expected, got, as_float, stored_by, wrong_words }
    }
}

fn coordinates(index: u64, extent: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = extent.map(u64::from);
    [index % width, index / width % height, index / width / height].map(|coordinate| coordinate as u32)
}
