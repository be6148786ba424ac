//! Finds the forms that the binder accepts: in the decoder's tables, and among what only nvdisasm can read.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use rand::{Rng, seq::IndexedRandom};
use rayon::prelude::*;
use redden_sass::Arch;
use redden_sass::encode::{Encodings, Field};
use rustc_hash::FxHashSet;

use crate::ARCH;
use crate::form::{Depth, Feature, Features, Form};
use crate::stage::{self, CONSTANT_PAIRS, CONSTANTS, SHARED_SLOTS};
use crate::values::{self, KINDS, Random};

/// A pattern is exhausted once this many samples in a row show nothing new, and as many more as it took to get there.
const PATIENCE: usize = 300;
/// Bits 9 to 11 say what kind of operand bits 32 to 63 hold, and bit 91 that it is a uniform register.
const OPERAND_KIND: u128 = 7 << 9 | 0xffff_ffff << 32 | 1 << 91;

/// Keeps each form that has a feature which those before it lack.
#[derive(Default)]
pub struct Sieve {
    features: Features,
    /// Of forms that can be staged, and of all.
    staged: FxHashSet<Feature>,
    pub seen: FxHashSet<Feature>,
    pub forms: Vec<Form>,
}

impl Sieve {
    /// Whether the form binds and shows something new.
    pub fn offer(&mut self, form: Form, arch: Arch) -> bool {
        let singles = self.features.of(&form, arch, Depth::Singles);
        let deep = if arch == ARCH { self.features.of(&form, arch, Depth::Pairs) } else { singles.clone() };
        let known = if arch == ARCH { &self.staged } else { &self.seen };
        if deep.iter().all(|feature| known.contains(feature)) {
            return false;
        }
        let Some(op) = form.bind(arch).filter(|op| !stage::is_astray(op)) else { return false };
        let is_staged = arch == ARCH && stage::Scene::new(&form).is_some();
        let before = self.seen.len();
        if is_staged {
            self.staged.extend(deep.iter().cloned());
            self.seen.extend(deep);
            self.forms.push(form);
        } else if stage::is_for_programs(&form, &op) || stage::has_usual_operands(&form) {
            self.seen.extend(singles);
        }
        is_staged || self.seen.len() > before
    }

    /// Counts a form's features as known, and does not keep it.
    pub fn admit(&mut self, form: &Form) {
        self.staged.extend(self.features.of(form, ARCH, Depth::Pairs));
    }
}

fn choose(random: &mut Random, field: Field) -> u64 {
    let constant = CONSTANTS + 8 * random.random_range(0..CONSTANT_PAIRS);
    match field {
        Field::OneOf(count) => random.random_range(0..count as u64),
        Field::Register { .. } if random.random_ratio(1, 10) => u64::MAX,
        Field::Register { at, uniform: true } => [8, 16, 24, 32][(at as usize / 8).clamp(2, 5) - 2],
        Field::Register { at, uniform: false } => [8, 16, 32, 48][(at as usize / 8).clamp(2, 5) - 2],
        Field::Predicate { at } => {
            let own = [81, 84, 87, 77, 68].iter().position(|&known| known == at).unwrap_or(5) as u64;
            random.random_range(0..2) << 3 | if random.random_ratio(1, 4) { 7 } else { own }
        }
        Field::Number { at: 54, width: 5, .. } => 0,
        Field::Number { at: 40, width: 14, .. } => (constant / 4).into(),
        Field::Number { at: 37 | 38, width: 16 | 17, .. } => constant.into(),
        Field::Number { is_offset: true, .. } => [0, 0x70, -0x30i64 as u64][random.random_range(0..3)],
        Field::Number { width: 20 | 24, .. } => SHARED_SLOTS.into(),
        Field::Number { width: 32, .. } => {
            let kind = KINDS.choose(random).copied().unwrap_or(KINDS[0]);
            values::pair(random, kind)[1].into()
        }
        Field::Number { width: 16, .. } => values::half(random).into(),
        Field::Number { .. } => random.random(),
    }
}

/// Samples each pattern of an architecture's tables.
pub fn tables(arch: Arch) -> Result<Sieve> {
    let encodings = Encodings::of(arch).map_err(anyhow::Error::msg)?;
    let search = |pattern| {
        let (mut random, mut sieve) = (values::seeded(&format!("{pattern:?}")), Sieve::default());
        let (mut tried, mut last_new) = (0, 0);
        while tried < 2 * last_new + PATIENCE {
            tried += 1;
            let word = encodings.sample(pattern, &mut |field| choose(&mut random, field));
            let form = word.and_then(|word| Some(Form { text: encodings.decode(word)?, word }));
            if form.is_some_and(|form| sieve.offer(form, arch)) {
                last_new = tried;
            }
        }
        sieve
    };
    let mut all = Sieve::default();
    for sieve in Vec::from_iter(encodings.patterns()).into_par_iter().map(search).collect::<Vec<_>>() {
        sieve.forms.into_iter().for_each(|form| _ = all.offer(form, arch));
        all.seen.extend(sieve.seen);
    }
    Ok(all)
}

/// The words that differ from a form's in one bit, or in the kind of an operand.
fn neighbours(form: &Form) -> impl Iterator<Item = u128> {
    let (word, mut random) = (form.word, values::seeded(&form.text));
    let kinds = (1..8).flat_map(move |kind| {
        let operand = match kind {
            1 => 32 << 32,
            2 | 4 => {
                u128::from(choose(&mut random, Field::Number { at: 32, width: 32, is_offset: false })) << 32
            }
            3 | 5 => u128::from(CONSTANTS / 4) << 40,
            _ => 24 << 32 | 1 << 91,
        };
        // A uniform instruction has bit 91 whatever its operands.
        [0, word & 1 << 91].map(|kept| word & !OPERAND_KIND | kind << 9 | operand | kept)
    });
    (58..64).chain(68..105).map(move |bit| word ^ 1 << bit).chain(kinds)
}

/// A neighbour may keep fields that it has no use for. nvdisasm ignores them, and the hardware does not.
fn tidied(mut form: Form) -> Form {
    const FIRST_SOURCE: u128 = 0xff << 24;
    const UNIFORM_BASE: u128 = 0xff << 64 | 1 << 90;
    match form.mnemonic() {
        "F2FP" if !form.text.contains("PACK_AB") => form.word |= FIRST_SOURCE,
        "REDG" if !form.text.contains("UR") => form.word &= !UNIFORM_BASE,
        _ => {}
    }
    form
}

/// Adds the forms near those of `sieve` that nvdisasm reads and the binder accepts, since redden falls back on nvdisasm.
pub fn beyond_tables(sieve: &mut Sieve) -> Result<()> {
    let encodings = Encodings::of(ARCH).map_err(anyhow::Error::msg)?;
    let (mut features, mut seen, mut searched) = (Features::default(), FxHashSet::default(), 0);
    while searched < sieve.forms.len() {
        let is_fresh = |form: &&Form| {
            let before = seen.len();
            seen.extend(features.of(form, ARCH, Depth::Singles));
            seen.len() > before
        };
        let words = sieve.forms[searched..].iter().filter(is_fresh).flat_map(neighbours);
        let unknown = Vec::from_iter(words.filter(|&word| encodings.decode(word).is_none()));
        searched = sieve.forms.len();
        let read: Result<Vec<_>> = unknown.par_chunks(10_000).map(disassemble).collect();
        read?.into_iter().flatten().for_each(|form| _ = sieve.offer(tidied(form), ARCH));
    }
    Ok(())
}

/// The words that nvdisasm can read.
pub fn disassemble(words: &[u128]) -> Result<Vec<Form>> {
    let (file, mut words) = (tempfile::NamedTempFile::new()?, words.to_vec());
    let program = redden_sass::find_nvdisasm().context("nvdisasm was not found; run tools/setup")?;
    let position = |digits: &str| usize::from_str_radix(digits, 16).ok().map(|offset| offset / 16);
    while !words.is_empty() {
        let bytes = words
            .iter()
            .flat_map(|&word| if word >> 105 == 0 { word | stage::UNTRACKED } else { word }.to_le_bytes());
        std::fs::write(&file, Vec::from_iter(bytes))?;
        let output = Command::new(&program)
            .args(["--binary", &format!("SM{}", ARCH.number())])
            .arg(file.path())
            .output()?;
        if output.status.success() {
            let form = |line: &str| {
                let (offset, text) = line.trim().strip_prefix("/*")?.split_once("*/")?;
                Some(Form {
                    text: text.trim_end_matches(';').trim().into(),
                    word: *words.get(position(offset)?)?,
                })
            };
            return Ok(String::from_utf8_lossy(&output.stdout).lines().filter_map(form).collect());
        }
        // One bad word spoils the listing, but all are named.
        let complaints = String::from_utf8_lossy(&output.stderr);
        let bad = FxHashSet::from_iter(
            complaints.lines().filter_map(|line| position(line.split_once("at address 0x")?.1.get(..8)?)),
        );
        ensure!(!bad.is_empty(), "nvdisasm failed: {complaints}");
        words =
            words.into_iter().enumerate().filter(|(at, _)| !bad.contains(at)).map(|(_, word)| word).collect();
    }
    Ok(Vec::new())
}
