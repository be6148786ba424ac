//! Writes rows. They are spooled as JSON Lines, since Parquet needs the type of every column before the first row.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::{Format, Output, Records, Row, Table, json, parquet};

pub struct Writer<'a> {
    output: Output,
    format: Format,
    base: Option<&'a Table>,
}

impl<'a> Writer<'a> {
    /// With a `base`, each row that is pushed holds only the changes to the next row of that.
    pub fn create(path: &Path, base: Option<&'a Table>) -> Result<Self> {
        let context = || format!("cannot write {}", path.display());
        let format = Format::of(path).with_context(context)?;
        // Whether the columns can be written should be known before any work is done.
        match base.filter(|_| format == Format::Parquet) {
            Some(base) if base.shards[0].format == Format::Parquet => parquet::schema(base).map(drop),
            Some(base) => parquet::infer(records(base))
                .and_then(|schema| parquet::write(schema, records(base), std::io::sink())),
            None => Ok(()),
        }
        .with_context(context)?;
        Ok(Self { output: Output::create(path)?, format, base })
    }

    pub fn push(&mut self, row: &Row) -> Result<()> {
        let mut push = || {
            serde_json::to_writer(&mut self.output.spool, row)?;
            self.output.spool.write_all(b"\n")
        };
        push().with_context(|| format!("cannot write {}", self.output.path.display()))
    }

    pub fn finish(self) -> Result<()> {
        let Self { output, format, base } = self;
        output.finish(|spool, file| match (format, base) {
            (Format::JsonLines, _) => {
                let mut file = BufWriter::new(file);
                whole(&spool, base)?.try_for_each(|record| anyhow::Ok(record?.write_line(&mut file)?))?;
                Ok(file.flush()?)
            }
            (Format::Parquet, Some(base)) if base.shards[0].format == Format::Parquet => {
                let changed = parquet::infer(whole(&spool, None)?)?;
                let columns = Vec::from_iter(changed.fields.iter().map(|field| field.name().as_str()));
                let old = base.shards.iter().flat_map(|shard| shard.records(&columns));
                parquet::write_amended(base, &changed, laid_over(Box::new(old), whole(&spool, None)?), file)
            }
            (Format::Parquet, _) => {
                parquet::write(parquet::infer(whole(&spool, base)?)?, whole(&spool, base)?, file)
            }
        })
    }
}

fn records(table: &Table) -> Records<'_> {
    Box::new(table.shards.iter().flat_map(|shard| shard.records(&[])))
}

/// The spool from its start, laid over the base.
fn whole<'a>(mut spool: &File, base: Option<&'a Table>) -> Result<Records<'a>> {
    spool.rewind()?;
    let spooled = json::records(spool.try_clone()?)?;
    let Some(base) = base else { return Ok(spooled) };
    Ok(laid_over(records(base), spooled))
}

fn laid_over<'a>(old: Records<'a>, changes: Records<'a>) -> Records<'a> {
    Box::new(old.zip(changes).map(|(record, changes)| {
        let mut record = record?;
        record.amend(changes?).map(|()| record)
    }))
}
