//! Reads JSON Lines. Since objects are taken one by one, a JSON array of them reads as well.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};

use anyhow::{Result, bail, ensure};
use serde::Deserialize;

use super::{Columns, Row, Rows};

const MOST_ROW_BYTES: u64 = 256 << 20;

/// The number of rows, and the names of the columns.
pub fn survey(file: File) -> Result<(u64, Columns)> {
    let (mut length, mut columns) = (0, Columns::default());
    for row in rows(file)? {
        row?.0.iter().try_for_each(|(name, _)| columns.kind(name).map(drop))?;
        length += 1;
    }
    Ok((length, columns))
}

pub fn rows(mut file: File) -> Result<Rows> {
    file.rewind()?;
    let mut file = BufReader::new(file);
    let start = file.fill_buf()?;
    ensure!(
        !start.starts_with(b"\xff\xfe") && !start.starts_with(b"\xfe\xff"),
        "it is UTF-16; save it as UTF-8"
    );
    if start.starts_with("\u{feff}".as_bytes()) {
        file.consume(3);
    }
    let mut reader = Reader { file, line: 1, in_array: false };
    Ok(Box::new(std::iter::from_fn(move || reader.row().transpose())))
}

struct Reader {
    file: BufReader<File>,
    line: usize,
    in_array: bool,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.line += buffer[..count].iter().filter(|&&byte| byte == b'\n').count();
        Ok(count)
    }
}

impl Reader {
    fn row(&mut self) -> Result<Option<Row>> {
        loop {
            match (self.file.fill_buf()?.first(), self.in_array) {
                (None, false) => return Ok(None),
                (None, true) => bail!("it is cut short: the array does not end"),
                (Some(b'{'), _) => return self.object().map(Some),
                (Some(b'['), false) | (Some(b']'), true) => self.in_array ^= true,
                (Some(b'\n'), _) => self.line += 1,
                (Some(b' ' | b'\t' | b'\r'), _) | (Some(b','), true) => {}
                _ => bail!("line {}: expected a JSON object; a dataset is Parquet or JSON Lines", self.line),
            }
            self.file.consume(1);
        }
    }

    fn object(&mut self) -> Result<Row> {
        // Nearly always the object is the line, and a slice is parsed many times as fast as a stream.
        let mut line = Vec::new();
        if !self.in_array {
            (&mut self.file).take(MOST_ROW_BYTES).read_until(b'\n', &mut line)?;
            if let Ok(row) = serde_json::from_slice(&line) {
                self.line += 1;
                return Ok(row);
            }
            self.file.seek_relative(-(line.len() as i64))?;
        }
        let first = self.line;
        let mut bounded = self.take(MOST_ROW_BYTES);
        match Row::deserialize(&mut serde_json::Deserializer::from_reader(&mut bounded)) {
            Ok(row) => Ok(row),
            Err(_) if bounded.limit() == 0 => {
                bail!("line {first}: the row is larger than the limit of 256 MiB")
            }
            Err(error) => {
                let cause = error.to_string();
                let cause = cause.split(" at line ").next().unwrap_or_default();
                bail!("line {first}: the row is not valid JSON ({cause}); mend or remove it")
            }
        }
    }
}
