//! Holds both engines against the recordings.

use anyhow::{Context, Result};
use rayon::prelude::*;
use redden_sass::Op;
use redden_sass::op::{Approximation, ConvertOp, FloatOp, FloatType, HalfOp, HalfType, Precision};
use redden_translate::Options;

use crate::engines::{self, Outcome};
use crate::recording::{Answer, Recording, SAMPLE_STRIDE, inexact_word};
use crate::stage::{INPUTS, Record, Scene};

/// Scenes in one kernel. Neighbours in the file mostly agree in `.FTZ`, so kernels with and without that mode arise.
const BATCH: usize = 48;
const _: () = assert!(BATCH <= crate::stage::MOST_SCENES);

#[derive(Default)]
pub struct Verdict {
    pub wrong: Vec<String>,
    /// The forms that the translator refuses.
    pub refused: Vec<String>,
}

/// `kept` gives the GPU's own records of a scene, where they are at hand.
pub fn judge(
    recordings: &[Recording],
    kept: &(dyn Fn(&Scene) -> Option<Vec<Record>> + Sync),
) -> Result<Verdict> {
    let witnesses = Vec::from_iter(recordings.iter().filter(|recording| recording.answer != Answer::Fault));
    let is_last = |recording: &&Recording| Scene::new(&recording.form).is_some_and(|scene| scene.is_last());
    let (lasts, others): (Vec<_>, Vec<_>) = witnesses.into_par_iter().partition(is_last);
    let verdicts: Result<Vec<_>> =
        others.par_chunks(BATCH).chain(lasts.par_chunks(1)).map(|batch| judge_batch(batch, kept)).collect();
    let (wrong, refused): (Vec<_>, Vec<_>) =
        verdicts?.into_iter().map(|verdict| (verdict.wrong, verdict.refused)).unzip();
    Ok(Verdict { wrong: wrong.concat(), refused: refused.concat() })
}

fn judge_batch(batch: &[&Recording], kept: &dyn Fn(&Scene) -> Option<Vec<Record>>) -> Result<Verdict> {
    let (mut verdict, mut staged) = (Verdict::default(), Vec::new());
    for Recording { form, answer } in batch {
        // A form that the binder has come to refuse needs no witness.
        if form.bind(crate::ARCH).is_some() {
            staged.push((Scene::new(form).with_context(|| format!("cannot stage {}", form.text))?, answer));
        }
    }
    let scenes = Vec::from_iter(staged.iter().map(|(scene, _)| scene));
    let all_translate = engines::translates(&scenes)?;
    let mut right = Vec::new();
    for ((scene, answer), records) in staged.iter().zip(played(&scenes, engines::interpret)) {
        let complaint = match &records {
            Ok(records) => complaint(scene, answer, records, kept(scene).as_deref()),
            Err(error) => Some(error.to_string()),
        };
        match (complaint, records) {
            (None, _) if scene.tests_divergence() => {}
            (None, Ok(records)) if all_translate || engines::translates(&[scene])? => {
                right.push((scene, answer, records))
            }
            (None, _) => verdict.refused.push(scene.form.text.clone()),
            (Some(complaint), _) => {
                verdict.wrong.push(format!("{} on the interpreter: {complaint}", scene.form.text))
            }
        }
    }
    // Where the interpreter is right, its records are the GPU's.
    // Its sums of products are exact, which RDNA3's matrix unit is not, so RDNA4's is held against them as well.
    let on_rdna3 = Options { exact_matrices: true, ..Options::default() };
    let on_rdna4 = Options { target: "gfx1201".parse().map_err(anyhow::Error::msg)?, ..Options::default() };
    let matrices = right.iter().filter(|(scene, ..)| matches!(scene.op, Op::Matrix(_)));
    for (options, right) in [(on_rdna3, Vec::from_iter(&right)), (on_rdna4, matrices.collect())] {
        let scenes = Vec::from_iter(right.iter().map(|(scene, ..)| *scene));
        let outcomes = played(&scenes, |scenes| engines::emulate(scenes, &options));
        for ((scene, answer, expected), records) in right.into_iter().zip(outcomes) {
            let complaint = match records {
                Ok(records) => complaint(
                    scene,
                    answer,
                    &with_double_nans_of(expected, records, &scene.op),
                    Some(expected),
                ),
                Err(error) => Some(error.to_string()),
            };
            let (form, target) = (&scene.form.text, options.target);
            verdict
                .wrong
                .extend(complaint.map(|complaint| format!("{form} translated for {target}: {complaint}")));
        }
    }
    Ok(verdict)
}

/// Together if that succeeds, and otherwise one by one, to see which fail.
fn played(scenes: &[&Scene], engine: impl Fn(&[&Scene]) -> Result<Outcome>) -> Vec<Result<Vec<Record>>> {
    if scenes.is_empty() {
        return Vec::new();
    }
    match engine(scenes) {
        Ok(outcome) => outcome.into_iter().map(Ok).collect(),
        Err(_) => scenes.iter().map(|scene| Ok(engine(&[scene])?.remove(0))).collect(),
    }
}

fn complaint(
    scene: &Scene,
    answer: &Answer,
    records: &[Record],
    expected: Option<&[Record]>,
) -> Option<String> {
    let describe = |thread: usize, expected: &[u32], found: &[u32]| {
        let inputs = scene.fed.iter().map(|&(reg, input)| format!(" {reg:?}={:x}", INPUTS[thread][input]));
        format!("\n    {found:x?} for {expected:x?} from{}", String::from_iter(inputs))
    };
    let lines: Vec<_> = match (answer, inexact_word(&scene.op)) {
        (Answer::Samples(samples), Some(word)) => {
            let samples = (0..).step_by(SAMPLE_STRIDE).zip(samples);
            let wrong =
                samples.filter(|&(thread, &sample)| !is_near(&scene.op, sample, records[thread][word]));
            wrong
                .map(|(thread, &sample)| describe(thread, &[sample], &records[thread][word..=word]))
                .collect()
        }
        // Until there is an answer, the engines can only be held against each other.
        (Answer::Unknown, word) if word.is_some() || expected.is_none() => Vec::new(),
        _ if Answer::of(scene, records) == *answer => Vec::new(),
        _ => {
            let Some(expected) = expected else { return Some("its digest differs".into()) };
            let differing = |thread: usize| {
                let (expected, found) = (&expected[thread], &records[thread]);
                let end = (0..expected.len()).rfind(|&at| expected[at] != found[at])? + 1;
                Some(describe(thread, &expected[..end], &found[..end]))
            };
            (0..records.len()).filter_map(differing).collect()
        }
    };
    let shown = lines.iter().step_by(lines.len().div_ceil(4).max(1)).map(String::as_str);
    (!lines.is_empty()).then(|| format!("{} threads differ{}", lines.len(), String::from_iter(shown)))
}

/// Which NaN arithmetic on doubles gives is a known difference: see `docs/instructions.md`.
fn with_double_nans_of(expected: &[Record], mut records: Vec<Record>, op: &Op) -> Vec<Record> {
    let is_double = match *op {
        Op::Float(FloatOp::Add { mode, .. } | FloatOp::Mul { mode, .. } | FloatOp::Fma { mode, .. }) => {
            mode.precision == Precision::Double
        }
        Op::Convert(ConvertOp::Round { ty, .. }) => ty == FloatType::F64,
        _ => false,
    };
    let is_nan = |record: &Record| f64::from_bits(u64::from(record[1]) << 32 | u64::from(record[0])).is_nan();
    for (record, expected) in records.iter_mut().zip(expected).filter(|_| is_double) {
        if is_nan(record) && is_nan(expected) {
            record[..2].copy_from_slice(&expected[..2]);
        }
    }
    records
}

/// Within twice the error that the PTX manual allows, since both sides may have it. NaNs and infinities are exact.
fn is_near(op: &Op, expected: u32, found: u32) -> bool {
    use Approximation::*;
    let (value, relative, absolute): (fn(u32) -> f64, i32, f64) = match *op {
        // The slow path is always right.
        Op::Float(FloatOp::CheckDivide { .. }) => return expected & !found == 0,
        Op::Half(HalfOp::Approximate { ty: HalfType::F16, .. }) if found >> 16 == expected >> 16 => {
            (|bits| half::f16::from_bits(bits as u16).into(), -9, 0.5f64.powi(24))
        }
        Op::Half(HalfOp::Approximate { .. }) if found >> 16 == expected >> 16 => {
            (|bits| half::bf16::from_bits(bits as u16).into(), -6, 0.0)
        }
        Op::Float(FloatOp::Approximate { function: ReciprocalHigh | ReciprocalSqrtHigh, .. }) => {
            (|bits| f64::from_bits(u64::from(bits) << 32), -19, 0.0)
        }
        Op::Float(FloatOp::Approximate { function, .. }) => match function {
            Sin | Cos => (|bits| f32::from_bits(bits).into(), -21, 0.5f64.powi(20)),
            Log2 => (|bits| f32::from_bits(bits).into(), -21, 0.5f64.powi(21)),
            Tanh => (|bits| f32::from_bits(bits).into(), -10, 0.0),
            _ => (|bits| f32::from_bits(bits).into(), -21, 0.0),
        },
        _ => return false,
    };
    let (wanted, got) = (value(expected), value(found));
    let error = (wanted.abs() * 2f64.powi(relative)).max(absolute);
    expected == found || wanted.is_finite() && error > 0.0 && (wanted - got).abs() <= error
}
