//! Files of rows, as Parquet or JSON Lines. Only a few rows are in memory at a time.

mod columns;
mod json;
mod parquet;
mod row;

use std::fs::{File, Permissions};
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

pub use self::columns::Columns;
pub use self::row::Row;

type Rows = Box<dyn Iterator<Item = Result<Row>>>;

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

/// A file to read, whose format is told by its content.
pub struct Table {
    pub name: String,
    pub length: u64,
    /// With their types, where the file states them.
    pub columns: Columns,
    file: File,
    format: Format,
}

impl Table {
    /// JSON is read through once here, so that a broken line is found before any work is done.
    pub fn open(path: &Path) -> Result<Self> {
        let name = if is_dash(path) { "<stdin>".into() } else { path.display().to_string() };
        let open = || {
            let mut file = seekable(path)?;
            let mut magic = Vec::new();
            (&mut file).take(4).read_to_end(&mut magic)?;
            let compressed = magic.starts_with(b"\x1f\x8b") || magic == b"\x28\xb5\x2f\xfd";
            ensure!(!compressed, "it is compressed; unpack it first");
            let format = if magic == b"PAR1" { Format::Parquet } else { Format::JsonLines };
            let (length, columns) = match format {
                Format::Parquet => parquet::survey(file.try_clone()?)?,
                Format::JsonLines => json::survey(file.try_clone()?)?,
            };
            ensure!(length > 0, "it has no rows");
            Ok(Self { name: name.clone(), length, columns, file, format })
        };
        open().with_context(|| format!("cannot read {name}"))
    }

    pub fn rows(&self) -> Result<impl Iterator<Item = Result<Row>>> {
        let context = || format!("cannot read {}", self.name);
        let rows = match self.format {
            Format::Parquet => parquet::rows(self.file.try_clone()?),
            Format::JsonLines => json::rows(self.file.try_clone()?),
        };
        Ok(rows.with_context(context)?.map(move |row| row.with_context(context)))
    }
}

/// The file itself, or a copy of a stream.
fn seekable(path: &Path) -> Result<File> {
    ensure!(!path.is_dir(), "it is a folder; name one Parquet or JSON Lines file");
    if !is_dash(path) && path.metadata()?.is_file() {
        return Ok(File::open(path)?);
    }
    let stream: Box<dyn Read> =
        if is_dash(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut stream = BufReader::new(stream);
    let is_binary = io::BufRead::fill_buf(&mut stream)?.first() == Some(&0);
    ensure!(!is_binary, "it is neither Parquet nor JSON Lines");
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut stream, &mut copy)?;
    copy.rewind()?;
    Ok(copy)
}

/// A file that appears whole or not at all. Until then its bytes are in one that has no name, so that a killed run
/// leaves nothing behind.
pub struct Output {
    path: PathBuf,
    pub spool: BufWriter<File>,
}

impl Output {
    pub fn create(path: &Path) -> Result<Self> {
        let create = || {
            ensure!(!path.is_dir(), "it is a folder");
            let spool =
                if is_stream(path) { tempfile::tempfile() } else { tempfile::tempfile_in(folder(path)?) };
            Ok(Self { path: path.into(), spool: BufWriter::new(spool?) })
        };
        create().with_context(|| format!("cannot write {}", path.display()))
    }

    /// `convert` makes the file's contents from the spool's.
    pub fn finish(self, convert: impl FnOnce(File, &mut (dyn Write + Send)) -> Result<()>) -> Result<()> {
        let Self { path, spool } = self;
        let finish = || {
            let mut spool = spool.into_inner()?;
            spool.rewind()?;
            if is_dash(&path) {
                return convert(spool, &mut io::stdout());
            } else if is_stream(&path) {
                return convert(spool, &mut File::create(&path)?);
            }
            let path = path.canonicalize().unwrap_or(path.clone());
            let permissions = path.metadata().map_or(Permissions::from_mode(0o666), |old| old.permissions());
            let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(folder(&path)?)?;
            convert(spool, &mut file)?;
            file.as_file().sync_all()?;
            file.persist(path)?;
            Ok(())
        };
        let is_closed_pipe = |error: &anyhow::Error| {
            error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        };
        match finish() {
            Err(error) if is_closed_pipe(&error) => Ok(()),
            result => result.with_context(|| format!("cannot write {}", path.display())),
        }
    }
}

fn is_stream(path: &Path) -> bool {
    is_dash(path) || path.metadata().is_ok_and(|file| !file.is_file())
}

fn folder(path: &Path) -> io::Result<PathBuf> {
    Ok(std::path::absolute(path)?.with_file_name(""))
}

/// Rows are spooled as JSON Lines, since Parquet needs the type of every column before the first row.
pub struct Writer {
    output: Output,
    /// `None` for JSON Lines.
    columns: Option<Columns>,
}

impl Writer {
    /// The types of `known` columns are kept. Those of the others are inferred.
    pub fn create(path: &Path, known: Columns) -> Result<Self> {
        let format = Format::of(path).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { output: Output::create(path)?, columns: (format == Format::Parquet).then_some(known) })
    }

    pub fn push(&mut self, row: &Row) -> Result<()> {
        let mut push = || {
            self.columns.iter_mut().try_for_each(|columns| columns.admit(row))?;
            serde_json::to_writer(&mut self.output.spool, row)?;
            anyhow::Ok(self.output.spool.write_all(b"\n")?)
        };
        push().with_context(|| format!("cannot write {}", self.output.path.display()))
    }

    pub fn finish(self) -> Result<()> {
        self.output.finish(|mut spool, file| match &self.columns {
            Some(columns) => parquet::write(BufReader::new(spool), columns, file),
            None => Ok(io::copy(&mut spool, file).map(drop)?),
        })
    }
}

pub fn is_same_file(first: &Path, second: &Path) -> bool {
    first
        .canonicalize()
        .is_ok_and(|first| first.is_file() && second.canonicalize().is_ok_and(|second| first == second))
}
