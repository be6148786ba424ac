//! Which features have a witness.

use std::collections::BTreeSet;

use anyhow::Result;
use redden_sass::Arch;

use crate::form::{Depth, Feature, Features};
use crate::recording::Recording;
use crate::{ARCH, survey};

/// The features of every form that the binder accepts, on any architecture.
pub fn demanded() -> Result<BTreeSet<Feature>> {
    let mut features = BTreeSet::new();
    for arch in Arch::ALL {
        let mut sieve = survey::tables(arch)?;
        if arch == ARCH {
            survey::beyond_tables(&mut sieve)?;
        }
        features.extend(sieve.seen);
    }
    Ok(features)
}

pub fn recorded(recordings: &[Recording]) -> BTreeSet<Feature> {
    let mut features = Features::default();
    let witnesses = recordings.iter().filter(|recording| recording.answer.is_witness());
    witnesses.flat_map(|recording| features.of(&recording.form, ARCH, Depth::Pairs)).collect()
}

pub fn missing(recordings: &[Recording]) -> Result<Vec<String>> {
    Ok(demanded()?.difference(&recorded(recordings)).map(ToString::to_string).collect())
}
