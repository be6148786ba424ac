//! What is known of the words that the original stored: where from, in what format, and how perturbed runs move them.

use redden_sass::Op;
use redden_sass::op::{MemoryOp, Size};
use rustc_hash::{FxHashMap, FxHashSet};

use super::tolerance::{distance, most_rounding};
use super::variant::{Variant, number, word};
use super::{Baseline, Experiment};
use crate::analysis::Roles;
use crate::format::Format;

/// An atomic sum of singles may flush denormals, and so is never more precise than a number of this size.
const LEAST_SUM: f64 = (f32::MIN_POSITIVE / f32::EPSILON) as f64;

/// An instruction that stores, by its index.
pub type Site = usize;

/// The addresses of the numbers of a format that overlap a word.
pub fn numbers_in(address: u64, format: Format) -> impl Iterator<Item = u64> {
    (address & !(format.bytes() - 1)..address + 4).step_by(format.bytes() as usize)
}

/// How the perturbed runs move one number.
#[derive(Default)]
pub struct Movement {
    /// The greatest move that can be put down to rounding.
    pub rounding: f64,
    /// Some run moves it further than rounding does.
    pub jumps: bool,
    /// Some run turns it from one NaN into another.
    pub among_nans: bool,
}

pub struct Stores<'a> {
    pub experiment: &'a Experiment<'a>,
    pub baseline: &'a Baseline,
    /// [`Self::median_sizes`], for the formats that have been asked for.
    medians: FxHashMap<Format, FxHashMap<Site, f64>>,
}

impl<'a> Stores<'a> {
    pub fn new(experiment: &'a Experiment<'a>, baseline: &'a Baseline) -> Self {
        Self { experiment, baseline, medians: FxHashMap::default() }
    }

    /// The instruction that last wrote part of a word, and which word of its data that was.
    fn last_write(&self, address: u64) -> Option<(Site, usize)> {
        let history = (address..address + 4).find_map(|at| self.baseline.trace.global.written(at))?;
        Some((history.write.site as Site, history.word.into()))
    }

    pub fn site(&self, address: u64) -> Option<Site> {
        self.last_write(address).map(|(site, _)| site)
    }

    fn op(&self, site: Site) -> &Op {
        &self.experiment.original.graph.instructions[site].op
    }

    /// The float formats that a word may have, by the instructions that computed it.
    pub fn formats(&self, address: u64) -> Vec<Format> {
        let Some((site, index)) = self.last_write(address) else { return Vec::new() };
        let stored = self.experiment.original.flow.stored.get(&site);
        let roles = stored.map_or(Roles::NONE, |words| words[index]);
        let roles = match self.op(site) {
            Op::Memory(MemoryOp::Store { size: Size::U8 | Size::S8, .. }) => Roles::NONE,
            // The high half of a single is a bfloat16.
            Op::Memory(MemoryOp::Store { size: Size::U16 | Size::S16, .. }) => {
                roles & (Roles::F16 | Roles::BF16) | Roles::BF16.only_if(roles.any(Roles::F32))
            }
            _ => roles,
        };
        Format::among(roles).collect()
    }

    /// The bits of a number at the end of the unperturbed run.
    pub fn expected(&self, address: u64, format: Format) -> u64 {
        number(|at| word(&self.baseline.end, at), address, format)
    }

    fn magnitude(&self, address: u64, format: Format) -> f64 {
        format.decode(self.expected(address, format)).abs()
    }

    /// The median magnitude of the normal numbers that each site stored.
    fn median_sizes(&self, format: Format) -> FxHashMap<Site, f64> {
        let mut sizes = FxHashMap::<Site, Vec<f64>>::default();
        for (address, history) in self.baseline.trace.global.all_written() {
            let magnitudes = numbers_in(address, format).map(|at| self.magnitude(at, format));
            for size in magnitudes.filter(|size| size.is_normal()) {
                sizes.entry(history.write.site as Site).or_default().push(size);
            }
        }
        let median = |mut sizes: Vec<f64>| {
            let middle = (sizes.len() - 1) / 2;
            *sizes.select_nth_unstable_by(middle, f64::total_cmp).1
        };
        sizes.into_iter().map(|(site, sizes)| (site, median(sizes))).collect()
    }

    /// What an error in this number is measured against. The others from its site count, for it may be a small
    /// difference of numbers of their size.
    pub fn scale(&mut self, address: u64, format: Format) -> f64 {
        let own = self.magnitude(address, format);
        let Some(site) = self.site(address & !3) else { return own.max(0.0) };
        if !self.medians.contains_key(&format) {
            self.medians.insert(format, self.median_sizes(format));
        }
        let typical = self.medians[&format].get(&site).copied().unwrap_or(0.0);
        let is_atomic_single = format == Format::F32 && matches!(self.op(site), Op::Atomic(_));
        own.max(typical).max(if is_atomic_single { LEAST_SUM } else { 0.0 })
    }

    pub fn movement(&mut self, address: u64, format: Format, variants: &[&Variant]) -> Movement {
        let expected = self.expected(address, format);
        let mut movement = Movement::default();
        let results = variants.iter().map(|variant| variant.number(address, format, expected));
        let mut moved = results.filter(|&bits| bits != expected).peekable();
        if moved.peek().is_none() {
            return movement;
        }
        let limit = most_rounding(format) * self.scale(address, format);
        for bits in moved {
            match distance(expected, bits, format) {
                _ if format.is_nan(expected) && format.is_nan(bits) => movement.among_nans = true,
                Some(distance) if distance <= limit => movement.rounding = movement.rounding.max(distance),
                _ => movement.jumps = true,
            }
        }
        movement
    }

    /// Whether the perturbed runs change a word beyond what rounding does, in every format that it may have.
    pub fn jumps(&mut self, address: u64, variants: &[&Variant]) -> bool {
        let formats = self.formats(address);
        if formats.is_empty() {
            return variants.iter().any(|variant| variant.words.contains_key(&address));
        }
        formats
            .into_iter()
            .all(|format| numbers_in(address, format).any(|at| self.movement(at, format, variants).jumps))
    }

    /// The sites of which some word jumps.
    pub fn open_sites(&mut self, variants: &[&Variant]) -> FxHashSet<Site> {
        let mut sites = FxHashSet::default();
        for &variant in variants {
            for &address in variant.words.keys() {
                let Some(site) = self.site(address) else { continue };
                if !sites.contains(&site) && self.jumps(address, &[variant]) {
                    sites.insert(site);
                }
            }
        }
        sites
    }
}
