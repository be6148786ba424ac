//! The report that `--stats` writes.

use std::collections::BTreeMap;
use std::io::{BufReader, Read};

use anyhow::Result;
use redden_device::{Counts, LaunchRecord};
use serde::Serialize;

#[derive(Default, Serialize)]
struct Totals {
    launches: u64,
    #[serde(flatten)]
    counts: Counts,
}

#[derive(Serialize)]
struct Kernel {
    name: String,
    #[serde(flatten)]
    totals: Totals,
}

#[derive(Serialize)]
pub struct Stats {
    #[serde(flatten)]
    totals: Totals,
    kernels: Vec<Kernel>,
}

impl Stats {
    /// Adds up the records that the runtime wrote.
    pub fn from_tally(tally: impl Read) -> Result<Self> {
        let (mut totals, mut kernels) = (Totals::default(), BTreeMap::<String, Totals>::new());
        for record in serde_json::Deserializer::from_reader(BufReader::new(tally)).into_iter() {
            let LaunchRecord { kernel, counts } = record?;
            for sum in [&mut totals, kernels.entry(kernel).or_default()] {
                sum.launches += 1;
                sum.counts.add(counts);
            }
        }
        if totals.launches == 0 {
            totals.counts.wave_instructions = Some(0);
        }
        Ok(Self {
            totals,
            kernels: kernels.into_iter().map(|(name, totals)| Kernel { name, totals }).collect(),
        })
    }
}
