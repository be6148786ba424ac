//! Files of rows, as Parquet or JSON Lines. Only a few rows are in memory at a time.
//!
//! A job reads the few columns that it needs, as a [`Row`]. The others go from input to output as they are: as text
//! between JSON files, and as Arrow arrays between Parquet files.

mod json;
mod output;
mod parquet;
mod row;
mod writer;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use flate2::read::MultiGzDecoder;
use tempfile::NamedTempFile;
use walkdir::WalkDir;

use self::json::Record;
pub use self::output::Output;
pub use self::row::Row;
pub use self::writer::Writer;

type Records<'a> = Box<dyn Iterator<Item = Result<Record>> + 'a>;

const MOST_COLUMNS: usize = 1000;
/// The last two cannot be read, and are refused by name rather than passed over.
const SHARD_ENDINGS: [&str; 7] = ["parquet", "jsonl", "ndjson", "json", "gz", "zst", "arrow"];
/// What Hugging Face writes beside shards to describe them.
const DESCRIPTIONS: [&str; 4] =
    ["dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Parquet,
    JsonLines,
}

impl Format {
    /// What an output's extension asks for. Standard output gets JSON Lines.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "parquet" => Ok(Self::Parquet),
            Some(extension) if extension == "jsonl" || extension == "ndjson" => Ok(Self::JsonLines),
            _ if is_dash(path) => Ok(Self::JsonLines),
            _ => bail!("the name must end in .parquet or .jsonl"),
        }
    }
}

pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// One file of a table. Its format is told by its content.
struct Shard {
    name: String,
    path: PathBuf,
    format: Format,
    is_gzipped: bool,
}

impl Shard {
    fn new(name: String, path: PathBuf) -> Result<Self> {
        let mut magic = Vec::new();
        File::open(&path)
            .and_then(|file| file.take(6).read_to_end(&mut magic))
            .with_context(|| cannot_read(&name))?;
        let foreign: [(&[u8], _); 3] =
            [(b"\x28\xb5\x2f\xfd", "zstd"), (b"ARROW1", "Arrow"), (b"\xff\xff\xff\xff", "Arrow")];
        if let Some((_, format)) = foreign.iter().find(|(start, _)| magic.starts_with(start)) {
            bail!("{}: it is in {format}'s format; save it as Parquet or JSON Lines", cannot_read(&name));
        }
        let format = if magic.starts_with(b"PAR1") { Format::Parquet } else { Format::JsonLines };
        Ok(Self { name, path, format, is_gzipped: magic.starts_with(b"\x1f\x8b") })
    }

    /// Parquet gives only the columns that are `wanted`, if that names any.
    fn records<'a>(&'a self, wanted: &[&str]) -> Records<'a> {
        let open = || {
            let file = File::open(&self.path)?;
            match self.format {
                Format::Parquet => parquet::records(file, wanted),
                Format::JsonLines if self.is_gzipped => json::records(MultiGzDecoder::new(file)),
                Format::JsonLines => json::records(file),
            }
        };
        let records = open().unwrap_or_else(|error| Box::new(std::iter::once(Err(error))));
        Box::new(records.map(|record| record.with_context(|| cannot_read(&self.name))))
    }
}

fn cannot_read(name: &str) -> String {
    format!("cannot read {name}")
}

/// A file to read, or a folder of them.
pub struct Table {
    pub name: String,
    pub length: u64,
    pub columns: Vec<String>,
    shards: Vec<Shard>,
    /// A stream can be read only once.
    _copy: Option<NamedTempFile>,
}

impl Table {
    /// JSON is read through once here, so that a broken line is found before any work is done.
    pub fn open(path: &Path) -> Result<Self> {
        let name = if is_dash(path) { "<stdin>".into() } else { path.display().to_string() };
        let copy = copy_of_stream(path).with_context(|| cannot_read(&name))?;
        let shards = match &copy {
            Some(copy) => vec![Shard::new(name.clone(), copy.path().into())?],
            None if path.is_dir() => shards_in(path).with_context(|| cannot_read(&name))?,
            None => vec![Shard::new(name.clone(), path.into())?],
        };
        let (mut length, mut columns) = (0, Vec::new());
        for shard in &shards {
            let mut admit = |column: String| {
                columns.extend((!columns.contains(&column)).then_some(column));
                ensure!(
                    columns.len() <= MOST_COLUMNS,
                    "{name} has more columns than the limit of {MOST_COLUMNS}"
                );
                Ok(())
            };
            if shard.format == Format::Parquet {
                let (rows, schema) =
                    parquet::survey(&shard.path).with_context(|| cannot_read(&shard.name))?;
                schema.fields.iter().try_for_each(|field| admit(field.name().clone()))?;
                length += rows;
                continue;
            }
            for record in shard.records(&[]) {
                record?.0.into_iter().try_for_each(|(column, _)| admit(column))?;
                length += 1;
            }
        }
        ensure!(length > 0, "{}: it has no rows", cannot_read(&name));
        Ok(Self { name, length, columns, shards, _copy: copy })
    }

    pub fn has(&self, column: &str) -> bool {
        self.columns.iter().any(|known| known == column)
    }

    /// Each row, with those of its columns that are `wanted`.
    pub fn rows<'a>(&'a self, wanted: &'a [&str]) -> impl Iterator<Item = Result<Row>> + 'a {
        let records = self.shards.iter().flat_map(|shard| shard.records(wanted));
        (1u64..).zip(records).map(|(number, record)| {
            record?
                .row(|column| wanted.contains(&column))
                .with_context(|| format!("{}: row {number}", cannot_read(&self.name)))
        })
    }

    /// Refuses an output that would replace one of its files.
    pub fn ensure_apart(&self, output: &Path) -> Result<()> {
        let is_same =
            |shard: &Shard| output.is_file() && same_file::is_same_file(&shard.path, output).unwrap_or(false);
        ensure!(
            !self.shards.iter().any(is_same),
            "{} is an input, and would be overwritten; choose another name",
            output.display()
        );
        Ok(())
    }
}

/// In order of path, leaving out hidden files and those whose names start with `_`, as Arrow does.
fn shards_in(folder: &Path) -> Result<Vec<Shard>> {
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with(['.', '_'])
    };
    let mut shards = Vec::new();
    for entry in
        WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown)
    {
        let entry = entry?;
        let ending = entry.path().extension().unwrap_or_default();
        if entry.file_type().is_file()
            && SHARD_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known))
            && !DESCRIPTIONS.iter().any(|name| entry.file_name() == *name)
        {
            shards.push(Shard::new(entry.path().display().to_string(), entry.into_path())?);
        }
    }
    ensure!(!shards.is_empty(), "it holds no Parquet or JSON Lines file");
    ensure!(
        shards.iter().all(|shard| shard.format == shards[0].format),
        "it holds both Parquet and JSON files, which may be copies of each other; name one, or a folder of one kind"
    );
    Ok(shards)
}

fn copy_of_stream(path: &Path) -> Result<Option<NamedTempFile>> {
    let stream: Box<dyn Read> = match is_dash(path) {
        true => Box::new(io::stdin()),
        false if path.metadata()?.is_file() || path.is_dir() => return Ok(None),
        false => Box::new(File::open(path)?),
    };
    let mut stream = BufReader::new(stream);
    ensure!(stream.fill_buf()?.first() != Some(&0), "it is neither Parquet nor JSON Lines");
    let mut copy = NamedTempFile::new()?;
    io::copy(&mut stream, &mut copy)?;
    Ok(Some(copy))
}
