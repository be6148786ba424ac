//! From the outcomes of a kernel's launches to its verdict.

use std::collections::BTreeSet;

use redden_sass::Function;

use crate::analysis::{Original, is_store};
use crate::examination::Cost;
use crate::judge::{Agreement, Doubt, Trace, seen};
use crate::report::{Allowance, Difference, KernelReport, Share, Verdict};

#[derive(Default)]
pub struct Tally {
    agreed: usize,
    set_aside: usize,
    reached: BTreeSet<usize>,
    allowances: BTreeSet<Allowance>,
    /// The doubt most worth telling.
    pub doubt: Option<Doubt>,
    pub difference: Option<Difference>,
    pub cost: Cost,
}

impl Tally {
    pub fn agree(&mut self, trace: &Trace, Agreement { allowances, open_sites, doubt }: Agreement) {
        self.agreed += 1;
        self.allowances.extend(allowances);
        let open_sites = BTreeSet::from_iter(open_sites);
        let is_checked = |site: &usize| trace.seen[*site] & seen::EXECUTED != 0 && !open_sites.contains(site);
        self.reached.extend((0..trace.seen.len()).filter(is_checked));
        doubt.into_iter().for_each(|doubt| self.set_aside(doubt));
    }

    /// Whether a run has a store that no launch which agreed has.
    pub fn lacks_a_store_of(&self, original: &Original, trace: &Trace) -> bool {
        let mut stores = original.graph.sites().filter(|(_, instruction)| is_store(instruction));
        stores.any(|(site, _)| trace.seen[site] & seen::EXECUTED != 0 && !self.reached.contains(&site))
    }

    pub fn tried(&self) -> u64 {
        (self.agreed + self.set_aside) as u64
    }

    /// A launch on which the translation was tried, and that in whole or in part showed nothing either way.
    pub fn set_aside(&mut self, doubt: Doubt) {
        self.set_aside += 1;
        self.doubt(doubt);
    }

    pub fn doubt(&mut self, doubt: Doubt) {
        if self.doubt.as_ref().is_none_or(|known| doubt.kind > known.kind) {
            self.doubt = Some(doubt);
        }
    }

    /// `convincing` is whether the launches that agreed outweigh the doubt.
    pub fn report(&self, function: &Function, original: &Original, convincing: bool) -> KernelReport {
        let share = |sites: Vec<usize>| Share {
            reached: sites.iter().filter(|site| self.reached.contains(site)).count(),
            total: sites.len(),
        };
        let sites = || original.graph.sites();
        let verdict = match self.difference {
            Some(_) => Verdict::Differ,
            None if self.doubt.as_ref().is_some_and(Doubt::forbids_agreement) => Verdict::Inconclusive,
            None if convincing && self.agreed > 0 => Verdict::Agree,
            None => Verdict::Inconclusive,
        };
        let reason = self.doubt.as_ref().and_then(|doubt| match verdict {
            Verdict::Inconclusive => Some(doubt.to_string()),
            Verdict::Agree if self.set_aside > 0 => Some(format!("other launches were set aside: {doubt}")),
            _ => None,
        });
        KernelReport {
            launches: self.agreed,
            set_aside: self.set_aside,
            instructions: share(sites().map(|(site, _)| site).collect()),
            stores: share(sites().filter(|(_, at)| is_store(at)).map(|(site, _)| site).collect()),
            allowances: self.allowances.iter().copied().collect(),
            difference: self.difference.clone(),
            ..KernelReport::untried(function, verdict, reason)
        }
    }
}
