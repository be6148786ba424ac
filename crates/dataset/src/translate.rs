//! `redden dataset translate`: gives each row of a file redden's translation as its AMD side.

use std::path::Path;

use anyhow::Result;

use crate::journal::{Job, Problem, Product, Written};
use crate::judge::{Judge, Mark, Score};
use crate::original::Original;
use crate::shape::{self, Layout};
use crate::table::{Row, Table};
use crate::{Run, answer, contained, sha1};

/// A cell of this size is slow to translate, and beyond the context of most models.
const LARGE_CELL_BYTES: usize = 1_000_000;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// For rows that name none.
    pub architecture: Option<String>,
    /// Keep, and check, an AMD side that assembles.
    pub only_missing: bool,
    pub seed: u64,
}

/// Every row is written, in order and with all its other columns.
pub fn translate(input: &Path, output: &Path, options: &Options, run: Run) -> Result<Written> {
    anyhow::ensure!(
        !crate::table::is_same_file(input, output),
        "{} would be overwritten by its own translation; choose another name",
        input.display()
    );
    let table = Table::open(input)?;
    let (layout, judge) = (Layout::of(&table)?, Judge::new(options.seed)?);
    let mut columns = table.columns.clone();
    columns.forget(&Score::COLUMNS);
    columns.forget(&[layout.amd_column()]);
    let settings = format!("translate {options:?} {}", judge.compiler.identity());
    let rows = (1..).zip(table.rows()?).map(|(number, row)| {
        let row = row?;
        Ok((format!("{number} {}", sha1(serde_json::to_vec(&row)?)), (number, row)))
    });
    let job = Job { output, columns, settings, total: table.length, lead: 16, run };
    job.run(rows, |(number, row)| translate_row(&judge, layout, options, number, row))
}

fn translate_row(judge: &Judge, layout: Layout, options: &Options, number: u64, mut row: Row) -> Product {
    let (sass, old) = (layout.sass(&row, options.architecture.as_deref()), layout.amd(&row));
    let mut causes = Vec::new();
    for (side, cell) in [("SASS", sass.listing), ("AMD side", old)] {
        if cell.len() >= LARGE_CELL_BYTES {
            causes.push(format!("the {side} is a large cell, of {:.1} MB", cell.len() as f64 / 1e6));
        }
    }
    // A file with no AMD side at all is not news.
    let has_cell = !old.is_empty() || matches!(layout, Layout::Pair { hip, .. } if row.get(hip).is_some());
    if let Some(fault) = answer::assembly(old).err().filter(|_| has_cell) {
        causes.push(format!("the AMD side was of no use: {fault}"));
    }

    let original = contained(|| Original::read(sass));
    let outcome = contained(|| {
        let original = original.as_ref()?;
        let kept = options.only_missing.then(|| judge.check(original, old));
        if let Some(score) = kept.filter(|score| score.verdict != Mark::Invalid) {
            return Ok((old.to_owned(), score));
        }
        let assembly = original.translate(&judge.compiler)?;
        let score = judge.check(original, &assembly);
        Ok((assembly, score))
    });
    let is_refused = original.is_ok() && outcome.is_err();
    let (assembly, score) = outcome.unwrap_or_else(|cause| {
        let usable = options.only_missing && answer::assembly(old).is_ok();
        (if usable { old.to_owned() } else { String::new() }, Score::invalid(cause))
    });
    layout.set_amd(&mut row, &assembly);
    score.record(&mut row);
    if is_refused {
        row.set("verdict", "refused");
    }
    if score.verdict > Mark::Inconclusive {
        causes.push(format!("{}: {}", row.text("verdict"), score.reason));
    }
    let place = shape::place(number, &shape::id(&row));
    let problems = causes.into_iter().map(|cause| Problem { place: place.clone(), cause }).collect();
    Product { rows: vec![row], problems, failed: score.verdict == Mark::Invalid, rejected: false }
}
