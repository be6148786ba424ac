//! `redden dataset translate`: gives each row of a file redden's translation as its AMD side.

use std::path::Path;

use anyhow::Result;
use redden_target::Target;
use serde_json::Value;

use crate::journal::{Job, Problem, Product, Written};
use crate::judge::{Judge, Mark, Score};
use crate::original::Original;
use crate::shape::{self, Layout, Sides};
use crate::table::{Row, Table};
use crate::{Run, answer, contained, sha1};

/// A cell of this size is slow to translate, and beyond the context of most models.
const LARGE_CELL_BYTES: usize = 1_000_000;

const REFUSED: &str = "refused";
/// For a file that has columns of its own with the names of [`Score::COLUMNS`].
const SPARE_COLUMNS: [&str; 3] = ["redden_verdict", "redden_coverage", "redden_reason"];

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// For rows that name none.
    pub architecture: Option<String>,
    /// Keep, and check, an AMD side that assembles.
    pub only_missing: bool,
    pub target: Target,
    pub seed: u64,
}

/// Every row is written, in order and with all its other columns.
pub fn translate(input: &Path, output: &Path, options: &Options, run: Run) -> Result<Written> {
    let table = Table::open(input)?;
    table.ensure_apart(output)?;
    let (layout, architecture) = (Layout::of(&table)?, options.architecture.as_deref());
    let wanted = [&layout.columns()[..], &Score::COLUMNS, &SPARE_COLUMNS].concat();
    let mut verdicts_are_ours = Score::COLUMNS.iter().all(|column| table.has(column));
    shape::check(&table, &wanted, |row| {
        verdicts_are_ours &= is_ours(row.get("verdict").unwrap_or(&Value::Null), row.get("reason"));
        layout.sides(row, architecture).map(drop)
    })?;
    let is_taken = Score::COLUMNS.iter().any(|column| table.has(column)) && !verdicts_are_ours;
    let columns = if is_taken || table.has(SPARE_COLUMNS[0]) { SPARE_COLUMNS } else { Score::COLUMNS };
    if is_taken {
        let names = SPARE_COLUMNS.join(", ");
        run.observer.tell(&format!(
            "{} has a verdict, coverage or reason of its own, so redden's are in {names}",
            table.name
        ));
    }

    let judge = Judge::new(options.seed, options.target)?;
    let settings = format!("translate {options:?} {columns:?} {}", judge.compiler.identity());
    let rows = (1..).zip(table.rows(&wanted)).map(|(number, row)| Ok((number, row?)));
    let job = Job { output, base: Some(&table), settings, total: table.length, lead: 16, run };
    let identify = |(number, row): &(u64, Row)| Ok(format!("{number} {}", sha1(serde_json::to_vec(row)?)));
    job.run(rows, identify, |(number, row)| {
        let translator = Translator { judge: &judge, layout, columns, only_missing: options.only_missing };
        Ok(translator.changes(number, &row, &layout.sides(&row, architecture)?))
    })
}

/// Whether redden could have written a verdict and its reason.
fn is_ours(verdict: &Value, reason: Option<&Value>) -> bool {
    let is_unexplained = reason.is_none_or(|reason| reason.is_null() || reason == "");
    match serde_json::from_value(verdict.clone()) {
        Ok(Some(Mark::Agree) | None) => is_unexplained,
        Ok(_) => true,
        Err(_) => verdict == REFUSED,
    }
}

#[derive(Clone, Copy)]
struct Translator<'a> {
    judge: &'a Judge,
    layout: Layout,
    /// Where the score goes.
    columns: [&'a str; 3],
    only_missing: bool,
}

impl Translator<'_> {
    /// The cells of a row that are redden's to write.
    fn changes(&self, number: u64, row: &Row, sides: &Sides) -> Product {
        let (Self { judge, layout, columns, .. }, sass, old) = (*self, sides.sass(), &*sides.amd);
        let mut causes = Vec::new();
        for (side, cell) in [("SASS", sass.listing), ("AMD side", old)] {
            if cell.len() >= LARGE_CELL_BYTES {
                causes.push(format!("the {side} is a large cell, of {:.1} MB", cell.len() as f64 / 1e6));
            }
        }
        // A file with no AMD side at all is not news.
        let has_cell =
            !old.is_empty() || matches!(layout, Layout::Pair { hip, .. } if row.get(hip).is_some());
        if let Some(fault) = answer::assembly(old).err().filter(|_| has_cell) {
            causes.push(format!("the AMD side was of no use: {fault}"));
        }

        let original = contained(|| Original::read(sass));
        let outcome = contained(|| {
            let original = original.as_ref()?;
            let kept = self.only_missing.then(|| judge.check(original, old));
            if let Some(score) = kept.filter(|score| score.verdict != Mark::Invalid) {
                return Ok((None, score));
            }
            let assembly = original.translate(&judge.compiler)?;
            let score = judge.check(original, &assembly);
            Ok((Some(assembly), score))
        });
        let is_refused = original.is_ok() && outcome.is_err();
        let (assembly, score) = outcome.unwrap_or_else(|cause| (None, Score::invalid(cause)));
        let verdict = if is_refused { REFUSED.into() } else { score.verdict.to_string() };
        if score.verdict > Mark::Inconclusive {
            causes.push(format!("{verdict}: {}", score.reason));
        }

        let own = [&[layout.amd_column()][..], &columns].concat().into_iter();
        let mut changes =
            Row(own.map(|column| (column.into(), row.get(column).cloned().unwrap_or_default())).collect());
        // A row that fails keeps its answer, and whatever verdict that had.
        let is_kept = score.verdict == Mark::Invalid && !old.is_empty();
        if let Some(assembly) = assembly.filter(|_| !is_kept) {
            layout.set_amd(&mut changes, &assembly);
            layout.retarget(&mut changes, judge.compiler.target());
        }
        if !is_kept || row.text(columns[0]).is_empty() {
            columns.into_iter().zip(score.cells()).for_each(|(column, cell)| changes.set(column, cell));
            changes.set(columns[0], verdict.as_str());
        }
        let place = shape::place(number, &shape::id(row));
        let problems = causes.into_iter().map(|cause| Problem { place: place.clone(), cause }).collect();
        let failed = score.verdict == Mark::Invalid;
        Product { rows: vec![changes], verdicts: vec![verdict], problems, failed, rejected: false }
    }
}
