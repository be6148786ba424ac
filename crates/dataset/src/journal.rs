//! Runs a job that writes a dataset, so that it can be killed and resumed.
//!
//! What each source or row produced is appended to `OUTPUT.partial` as one line, under a key that stands for the
//! input and the settings. The output is put together from those lines in the order of the input, so it is the same
//! however often the job was interrupted.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use redden_verify::Workers;
use serde::{Deserialize, Serialize};

use crate::table::{Row, Table, Writer, is_dash};
use crate::{Run, sha1};

const HEADER: &str = "redden dataset journal\n";

/// Something wrong with a source or row, which stops nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    pub place: String,
    pub cause: String,
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.place, self.cause)
    }
}

/// What one source or row gave.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Product {
    pub rows: Vec<Row>,
    /// One for each row.
    pub verdicts: Vec<String>,
    pub problems: Vec<Problem>,
    /// A resumed run tries it again, since the cause may have been mended, or have been the interruption.
    pub failed: bool,
    /// It failed because nvcc does not compile it.
    pub rejected: bool,
}

/// What a job wrote.
#[derive(Debug, Default, Serialize)]
pub struct Written {
    pub rows: u64,
    /// How many rows have each.
    pub verdicts: BTreeMap<String, u64>,
    /// The sources or rows that an interrupted run had done.
    pub resumed: u64,
    pub problems: Vec<Problem>,
    /// How many inputs gave a row, how many gave none because they failed, and how many of those nvcc rejected.
    #[serde(skip)]
    pub(crate) productive: u64,
    #[serde(skip)]
    pub(crate) failed: u64,
    #[serde(skip)]
    pub(crate) rejected: u64,
}

#[derive(Serialize, Deserialize)]
struct Line {
    key: String,
    product: Product,
}

struct Journal {
    path: Option<PathBuf>,
    file: File,
    end: Mutex<u64>,
    earlier: HashMap<String, Range<u64>>,
}

impl Journal {
    fn open(output: &Path) -> Result<Self> {
        let path = (!is_dash(output)).then(|| output.with_added_extension("partial"));
        let mut file = match &path {
            Some(path) => File::options().read(true).append(true).create(true).open(path)?,
            None => tempfile::tempfile()?,
        };
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            bail!("another run is writing it");
        }
        let (mut reader, mut text, mut earlier) = (BufReader::new(&file), Vec::new(), HashMap::new());
        reader.read_until(b'\n', &mut text)?;
        ensure!(HEADER.as_bytes().starts_with(&text), "{}.partial is in the way", output.display());
        let (has_header, mut end) = (text.len() == HEADER.len(), HEADER.len() as u64);
        // A line that was being written when the run was killed is cut off, with anything after it.
        while let (_, Ok(1..)) = (text.clear(), reader.read_until(b'\n', &mut text))
            && let (Some(b'\n'), Ok(Line { key, product })) = (text.last(), serde_json::from_slice(&text))
        {
            let start = end;
            end += text.len() as u64;
            earlier.extend((!product.failed).then_some((key, start..end)));
        }
        file.set_len(if has_header { end } else { 0 })?;
        if !has_header {
            file.write_all(HEADER.as_bytes())?;
        }
        Ok(Self { path, file, end: Mutex::new(end), earlier })
    }

    fn append(&self, line: &Line) -> Result<Range<u64>> {
        let text = serde_json::to_string(line)? + "\n";
        let mut end = self.end.lock().unwrap_or_else(PoisonError::into_inner);
        (&self.file).write_all(text.as_bytes())?;
        *end += text.len() as u64;
        Ok(*end - text.len() as u64..*end)
    }

    fn read(&self, range: Range<u64>) -> Result<Product> {
        let mut text = vec![0; (range.end - range.start) as usize];
        self.file.read_exact_at(&mut text, range.start)?;
        Ok(serde_json::from_slice::<Line>(&text)?.product)
    }
}

pub struct Job<'a> {
    pub output: &'a Path,
    /// The table whose rows the products change, one each.
    pub base: Option<&'a Table>,
    /// All that decides a product, apart from its input.
    pub settings: String,
    pub total: u64,
    /// How many inputs each thread may get ahead of a slow one.
    pub lead: usize,
    pub run: Run<'a>,
}

impl Job<'_> {
    /// `identify` gives text that stands for all that an input's product is made from. If no row comes of them, no file is written.
    pub fn run<T: Send>(
        self,
        inputs: impl Iterator<Item = Result<T>>,
        identify: impl Fn(&T) -> Result<String> + Sync,
        produce: impl Fn(T) -> Result<Product> + Sync,
    ) -> Result<Written> {
        let Self { output, base, settings, total, lead, run: Run { jobs, observer } } = self;
        let context = || format!("cannot write {}", output.display());
        let mut writer = Writer::create(output, base)?;
        let journal = Journal::open(output).with_context(context)?;
        let work = |input: Result<T>| {
            let input = input?;
            let identity = identify(&input)?;
            let key = sha1(format!("{} {settings} {identity}", env!("CARGO_PKG_VERSION")));
            let place = match journal.earlier.get(&key) {
                Some(range) => (range.clone(), true),
                None => {
                    (journal.append(&Line { key, product: produce(input)? }).with_context(context)?, false)
                }
            };
            observer.advance();
            anyhow::Ok(place)
        };
        let mut written = Written::default();
        observer.start(total);
        Workers { count: jobs, lead }.in_order(inputs, work, |place| {
            let (range, resumed) = place?;
            let Product { rows, verdicts, problems, failed, rejected } = journal.read(range)?;
            rows.iter().try_for_each(|row| writer.push(row))?;
            verdicts.into_iter().for_each(|verdict| *written.verdicts.entry(verdict).or_default() += 1);
            problems.iter().for_each(|problem| observer.tell(&problem.to_string()));
            written.problems.extend(problems);
            written.rows += rows.len() as u64;
            written.productive += u64::from(!rows.is_empty());
            written.failed += u64::from(rows.is_empty() && failed);
            written.rejected += u64::from(rejected);
            written.resumed += u64::from(resumed);
            anyhow::Ok(())
        })?;
        if written.rows > 0 {
            writer.finish()?;
        }
        journal.path.iter().try_for_each(fs::remove_file).with_context(context)?;
        Ok(written)
    }
}
