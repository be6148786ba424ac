//! Which features have a witness.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use redden_sass::Arch;

use crate::form::{Depth, Feature, Features};
use crate::recording::Recording;
use crate::{ARCH, programs, survey};

/// Blocks of a source, as a comment, and the features that it explains.
const LACKING: &str = include_str!("../lacking.txt");

/// The features of every form that the binder accepts.
pub struct Demand {
    /// On the architecture of the recordings.
    pub own: BTreeSet<Feature>,
    /// Only on the others.
    pub foreign: BTreeSet<Feature>,
}

impl Demand {
    pub fn survey() -> Result<Self> {
        let mut own = survey::tables(ARCH)?;
        survey::beyond_tables(&mut own)?;
        let (own, mut foreign) = (BTreeSet::from_iter(own.seen), BTreeSet::new());
        for arch in Arch::ALL.into_iter().filter(|&arch| arch != ARCH) {
            foreign.extend(survey::tables(arch)?.seen.into_iter().filter(|feature| !own.contains(feature)));
        }
        Ok(Self { own, foreign })
    }

    /// What no recording witnesses.
    pub fn less(mut self, recordings: &[Recording]) -> Self {
        let mut features = Features::default();
        let witnesses = recordings.iter().filter(|recording| recording.answer.is_witness());
        witnesses.for_each(|recording| self.remove(&features.of(&recording.form, ARCH, Depth::Pairs)));
        self
    }

    fn remove(&mut self, features: &[Feature]) {
        for feature in features {
            self.own.remove(feature);
            self.foreign.remove(feature);
        }
    }
}

/// A line of `lacking.txt`: an opcode, and either the traits that sm_90 lacks, or none if it lacks them all.
struct Lack(&'static str, Vec<&'static str>);

impl Lack {
    fn explains(&self, feature: &Feature) -> bool {
        let (opcode, traits) = feature.0.split_once(' ').unwrap_or((&feature.0, ""));
        let has = |wanted: &&str| traits.split(' ').any(|own| own == *wanted);
        self.0.split(',').any(|own| own == opcode) && (self.1.is_empty() || self.1.iter().any(has))
    }
}

fn lacks() -> Result<Vec<Lack>> {
    let mut lacks = Vec::new();
    for block in LACKING.split("\n\n") {
        block.strip_prefix("# ").with_context(|| format!("no source is given for\n{block}"))?;
        for line in block.lines().filter(|line| !line.starts_with('#')) {
            let mut words = line.split(' ');
            lacks.push(Lack(words.next().unwrap_or_default(), words.collect()));
        }
    }
    Ok(lacks)
}

/// The features that have no witness and no reason to lack one, and the reasons that no feature needs.
pub fn missing(recordings: &[Recording]) -> Result<Vec<String>> {
    let (mut demand, lacks) = (Demand::survey()?.less(recordings), lacks()?);
    programs::read()?.iter().for_each(|sighting| demand.remove(&sighting.features()));
    let idle = lacks.iter().filter(|lack| !demand.foreign.iter().any(|feature| lack.explains(feature)));
    let idle = idle.map(|lack| format!("lacking.txt has no need of `{} {}`", lack.0, lack.1.join(" ")));
    let foreign = demand.foreign.iter().filter(|feature| !lacks.iter().any(|lack| lack.explains(feature)));
    let foreign = foreign.map(|feature| format!("{feature} (not in {ARCH}'s tables)"));
    Ok(demand.own.iter().map(ToString::to_string).chain(foreign).chain(idle).collect())
}
