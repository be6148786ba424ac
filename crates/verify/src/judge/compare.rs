//! The one rule: a word that differs is excused only if perturbing the original moves that same word.
//!
//! If the perturbed runs move a float by no more than rounding does, they set its tolerance. If they move a word further,
//! it is open, and says nothing. Any other difference is unexplained.

use super::stores::{Site, Stores, numbers_in};
use super::tolerance::{distance, ulps};
use super::variant::{Variant, buffer, word};
use super::{Baseline, Experiment};
use crate::format::Format;
use crate::report::{Allowance, Evidence, Writer};

/// A launch still shows something if no more than one word in this many is open.
const WORDS_FOR_EACH_OPEN: usize = 8;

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
    MostlyMatches(Vec<Allowance>, Vec<Site>),
    /// All that does not match is open.
    Open,
    /// Some words are not open. It says whether each of them was stored by an instruction that has open words too.
    Unexplained(Evidence, bool),
}

/// A translation's result beside the baseline's.
pub struct Comparison<'a> {
    stores: Stores<'a>,
    got: Variant,
    /// Another compiler made the translation, from source: it may contract and call other libraries.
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
        self.drop_matching_words(variants);
        if let Some(unexplained) = self.unexplained_words(variants) {
            return unexplained;
        }
        if !self.messages_are_open(variants) {
            return Standing::Unexplained(Evidence::Printed, false);
        }
        if !self.got.prints_alike() {
            return Standing::Open;
        }
        if self.unmatched.is_empty() {
            return Standing::Matches(self.allowances());
        }
        match self.few_open_sites() {
            Some(sites) => Standing::MostlyMatches(self.allowances(), sites),
            None => Standing::Open,
        }
    }

    /// More runs only widen a tolerance, so a word that matches need not be looked at again.
    fn drop_matching_words(&mut self, variants: &[&Variant]) {
        for address in std::mem::take(&mut self.unmatched) {
            match self.word_matches(address, variants) {
                Some(closeness) => self.loosest = self.loosest.max(closeness),
                None => self.unmatched.push(address),
            }
        }
    }

    /// The evidence, if some word neither matches nor is open.
    fn unexplained_words(&mut self, variants: &[&Variant]) -> Option<Standing> {
        let mut unexplained = self.unmatched.clone();
        unexplained.retain(|&address| !self.is_open(address, variants));
        if unexplained.is_empty() {
            return None;
        }
        let open_sites = self.stores.open_sites(variants);
        let is_beside_open =
            |&address: &u64| self.stores.site(address).is_some_and(|site| open_sites.contains(&site));
        // Where the result is a matter of chance, the launch serves only to check the stores that are not.
        if self.stores.baseline.nondeterministic.is_some() {
            unexplained.retain(|address| !is_beside_open(address));
        }
        let evidence = self.evidence(*unexplained.first()?, unexplained.len());
        Some(Standing::Unexplained(evidence, unexplained.iter().all(is_beside_open)))
    }

    /// The sites of the open words, if those are a small part of all that was stored.
    fn few_open_sites(&self) -> Option<Vec<Site>> {
        let stored = self.stores.baseline.trace.global.all_written().count();
        if self.unmatched.len() * WORDS_FOR_EACH_OPEN > stored {
            return None;
        }
        self.unmatched.iter().map(|&address| self.stores.site(address)).collect()
    }

    /// The closest match of a word in any format that it may have.
    fn word_matches(&mut self, address: u64, variants: &[&Variant]) -> Option<Match> {
        let formats = self.stores.formats(address);
        formats.into_iter().filter_map(|format| self.matches_as(address, format, variants)).min()
    }

    /// The loosest match among the numbers in a word, if all match.
    fn matches_as(&mut self, address: u64, format: Format, variants: &[&Variant]) -> Option<Match> {
        let mut loosest = Match::Exact;
        for at in numbers_in(address, format) {
            loosest = loosest.max(self.number_matches(at, format, variants)?);
        }
        Some(loosest)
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
        let last_places = ulps(format) * format.epsilon() * self.stores.scale(address, format);
        (error <= movement.rounding + last_places).then_some(Match::Rounded)
    }

    /// Whether the perturbed runs move a word, or its place in its buffer, so far that it says nothing.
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
