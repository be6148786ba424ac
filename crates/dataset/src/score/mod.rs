//! `redden dataset score`: judges a file's AMD side, or a column of answers.

mod excerpt;
mod report;
mod summary;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use redden_verify::Workers;
use serde::{Deserialize, Serialize};

use self::report::Report;
pub use self::summary::{Summary, Tally};
use crate::judge::{Judge, Mark, Reference, Score};
use crate::shape::{self, Layout, Sides};
use crate::table::{Row, Table, Writer};
use crate::{Run, chat, sha1};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The column of answers. Without one, the AMD side is judged.
    pub answers: Option<String>,
    /// For rows that name none.
    pub architecture: Option<String>,
}

/// Where to write what, beside the summary.
#[derive(Clone, Debug, Default)]
pub struct Outputs {
    pub results: Option<PathBuf>,
    pub report: Option<PathBuf>,
}

/// One answer's line in the results.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub id: String,
    /// The same for all answers to one question, which may be spread over rows.
    pub task: String,
    /// Its place in the row's list of answers, from 0.
    pub answer: usize,
    pub verdict: Mark,
    pub reason: String,
    pub coverage: f64,
    pub instructions: u64,
    pub reference_instructions: u64,
    /// What an `agree` does not cover: launches that were set aside, and stores that none of the others reached.
    #[serde(default)]
    pub set_aside: usize,
    #[serde(default)]
    pub unreached_stores: usize,
}

/// What a row asks, and what was answered.
struct Question<'a> {
    id: String,
    sides: Sides<'a>,
    /// At least one, which may be empty.
    answers: Vec<Cow<'a, str>>,
    /// The answers are the row's AMD side.
    is_own: bool,
}

impl<'a> Question<'a> {
    fn new(row: &'a Row, layout: Layout, options: &'a Options) -> Result<Self> {
        let sides = layout.sides(row, options.architecture.as_deref())?;
        let column = options.answers.as_deref().filter(|name| *name != layout.amd_column());
        let mut answers =
            column.map_or(Ok(vec![sides.amd.clone()]), |column| shape::read(row, column, chat::answers))?;
        answers.resize(answers.len().max(1), "".into());
        Ok(Self { id: shape::id(row), sides, answers, is_own: column.is_none() })
    }

    fn reference(&self) -> Reference<'_> {
        if self.is_own { Reference::Translation } else { Reference::Given(&self.sides.amd) }
    }

    fn scores(&self, judge: &Judge) -> Vec<Score> {
        let answers = Vec::from_iter(self.answers.iter().map(|answer| &**answer));
        let scores = judge.score(self.sides.sass(), &answers, self.reference());
        scores.unwrap_or_else(|cause| vec![Score::invalid(cause); answers.len()])
    }

    fn outcomes(&self, scores: &[Score]) -> Vec<Outcome> {
        let sass = self.sides.sass();
        let task = sha1([&self.id, sass.listing, sass.data].join("\0"));
        let outcome = |(answer, score): (usize, &Score)| Outcome {
            id: self.id.clone(),
            task: task.clone(),
            answer,
            verdict: score.verdict,
            reason: score.reason.clone(),
            coverage: score.coverage,
            instructions: score.instructions,
            reference_instructions: score.reference_instructions,
            set_aside: score.kernels.iter().map(|kernel| kernel.set_aside).sum(),
            unreached_stores: score
                .kernels
                .iter()
                .map(|kernel| kernel.stores.total - kernel.stores.reached)
                .sum(),
        };
        scores.iter().enumerate().map(outcome).collect()
    }
}

/// Scores a row on its own, as a worker in a cluster does.
pub fn score_row(judge: &Judge, row: &Row, options: &Options) -> Result<Vec<Outcome>> {
    let has = |column: &str| row.get(column).is_some();
    let layout = Layout::find(has).context("there is no column named cuda, conversations or messages")?;
    let column = options.answers.as_deref().unwrap_or(layout.amd_column());
    ensure!(has(column), "there is no column named {column}");
    let question = Question::new(row, layout, options)?;
    Ok(question.outcomes(&question.scores(judge)))
}

pub fn score(judge: &Judge, input: &Path, options: &Options, outputs: &Outputs, run: Run) -> Result<Summary> {
    let table @ Table { name, columns, .. } = &Table::open(input)?;
    let layout = Layout::of(table)?;
    let column = options.answers.as_deref().unwrap_or(layout.amd_column());
    ensure!(
        table.has(column),
        "{name} has no column named {column}; --answers names one of its columns, which are {}",
        columns.join(", ")
    );
    outputs.results.iter().chain(&outputs.report).try_for_each(|output| table.ensure_apart(output))?;
    let wanted = [&layout.columns()[..], &[column]].concat();
    shape::check(table, &wanted, |row| Question::new(row, layout, options).map(drop))?;
    let mut results = outputs.results.as_deref().map(|path| Writer::create(path, None)).transpose()?;
    let mut report = outputs.report.as_deref().map(Report::create).transpose()?;

    let work = |(number, row): (u64, Result<Row>)| {
        let row = row?;
        let scores = Question::new(&row, layout, options)?.scores(judge);
        run.observer.advance();
        anyhow::Ok((number, row, scores))
    };
    let mut tally = Tally::default();
    run.observer.start(table.length);
    Workers { count: run.jobs, lead: 16 }.in_order((1..).zip(table.rows(&wanted)), work, |scored| {
        let (number, row, scores) = scored?;
        let question = Question::new(&row, layout, options)?;
        for (outcome, score) in question.outcomes(&scores).iter().zip(&scores) {
            let mut place = shape::place(number, &outcome.id);
            place.extend((scores.len() > 1).then(|| format!(", answer {}", outcome.answer)));
            if outcome.verdict != Mark::Agree {
                run.observer.tell(&format!("{place}: {}: {}", outcome.verdict, outcome.reason));
            }
            tally.add(outcome);
            if let Some(results) = &mut results {
                let mut line: Row = serde_json::from_slice(&serde_json::to_vec(outcome)?)?;
                line.0.insert(0, ("row".into(), number.into()));
                results.push(&line)?;
            }
            if let Some(report) = &mut report {
                report.add(&place, &question, outcome.answer, score)?;
            }
        }
        anyhow::Ok(())
    })?;
    let summary = tally.summary();
    results.map(Writer::finish).transpose()?;
    report.map(|report| report.finish(name, &summary)).transpose()?;
    Ok(summary)
}
