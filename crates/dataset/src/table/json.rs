//! Reads JSON as Python writes it, with bare `NaN` and integers of any length: JSON Lines, an array of objects, or pandas'
//! object of columns.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};

use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use jiter::{Jiter, JsonValue};
use serde_json::Value;

use super::{Records, Row};

const MOST_ROW_BYTES: usize = 256 << 20;

/// An object whose values are kept as the text that they were.
#[derive(Clone, Default)]
pub struct Record(pub Vec<(String, Vec<u8>)>);

impl Record {
    pub fn parse(text: &[u8]) -> Result<Self> {
        let parse = || {
            let (mut json, mut cells) = (Jiter::new(text).with_allow_inf_nan(), Vec::new());
            let mut key = json.next_object()?.map(String::from);
            while let Some(name) = key {
                let start = json.current_index();
                json.next_skip()?;
                // In a value, a line can end only between its parts.
                let cell =
                    json.slice_to_current(start).trim_ascii().iter().filter(|byte| !b"\r\n".contains(byte));
                cells.push((name, cell.copied().collect()));
                key = json.next_key()?.map(String::from);
            }
            json.finish().map(|()| Self(cells))
        };
        parse().map_err(|error: jiter::JiterError| anyhow!("{}", error.error_type))
    }

    pub fn row(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Row> {
        let cell = |(name, text): &(String, Vec<u8>)| {
            Ok((name.clone(), value(&parse(text).with_context(|| format!("column {name}"))?)))
        };
        self.0.iter().filter(|(name, _)| is_wanted(name)).map(cell).collect::<Result<_>>().map(Row)
    }

    /// Takes over the cells of `changes`. Whatever says the same as before keeps its text, or its absence.
    pub fn amend(&mut self, changes: Self) -> Result<()> {
        for (name, new) in changes.0 {
            match self.0.iter_mut().find(|(known, _)| *known == name) {
                Some((_, old)) => *old = amended(old, new)?,
                None if new != b"null" => self.0.push((name, new)),
                None => {}
            }
        }
        Ok(())
    }

    fn text(&self) -> Vec<u8> {
        let cell = |(name, text): &(String, Vec<u8>)| {
            [Value::from(name.as_str()).to_string().as_bytes(), b":", text].concat()
        };
        [b"{", &Vec::from_iter(self.0.iter().map(cell)).join(&b',')[..], b"}"].concat()
    }

    pub fn write_line(&self, file: &mut dyn Write) -> io::Result<()> {
        file.write_all(&self.text()).and_then(|()| file.write_all(b"\n"))
    }

    /// The rows, if this is what pandas writes by default: for each column, an object from index to cell.
    fn transposed(&self) -> Option<Vec<Self>> {
        let (mut rows, mut positions) = (Vec::<Self>::new(), HashMap::new());
        for (column, text) in &self.0 {
            for (index, cell) in Self::parse(text).ok()?.0 {
                let next = positions.len();
                let position = *positions.entry(index).or_insert(next);
                rows.resize(positions.len(), Self::default());
                rows[position].0.push((column.clone(), cell));
            }
        }
        Some(rows).filter(|rows| !rows.is_empty())
    }
}

/// `new` has been through [`value`], which loses what the other fields of a conversation's turns may hold.
fn amended(old: &[u8], new: Vec<u8>) -> Result<Vec<u8>> {
    Ok(match (old.first(), new.first()) {
        _ if value(&parse(old)?) == value(&parse(&new)?) => old.to_vec(),
        (Some(b'{'), Some(b'{')) => {
            let (mut record, changes) = (Record::parse(old)?, Record::parse(&new)?);
            record.0.retain(|(name, _)| changes.0.iter().any(|(kept, _)| kept == name));
            record.amend(changes).map(|()| record.text())?
        }
        (Some(b'['), Some(b'[')) => {
            let mut earlier = items(old)?.into_iter();
            let item = |new: &[u8]| earlier.next().map_or(Ok(new.to_vec()), |old| amended(old, new.to_vec()));
            [b"[", &items(&new)?.into_iter().map(item).collect::<Result<Vec<_>>>()?.join(&b',')[..], b"]"]
                .concat()
        }
        _ => new,
    })
}

/// The text of each item of an array.
fn items(text: &[u8]) -> Result<Vec<&[u8]>> {
    let (mut json, mut items) = (Jiter::new(text).with_allow_inf_nan(), Vec::new());
    let mut next = json.next_array()?;
    while let Some(item) = next {
        let start = json.current_index();
        json.known_skip(item)?;
        items.push(json.slice_to_current(start));
        next = json.array_step()?;
    }
    Ok(items)
}

pub fn parse(text: &[u8]) -> Result<JsonValue<'_>> {
    JsonValue::parse(text, true).map_err(|error| anyhow!("{}", error.error_type))
}

/// `NaN`, which is how pandas leaves a cell empty, becomes null. An integer beyond 64 bits becomes its digits.
pub fn value(json: &JsonValue) -> Value {
    match json {
        JsonValue::Null => Value::Null,
        JsonValue::Bool(truth) => (*truth).into(),
        JsonValue::Int(number) => (*number).into(),
        JsonValue::BigInt(number) => {
            u64::try_from(number).map_or_else(|_| number.to_string().into(), Value::from)
        }
        JsonValue::Float(number) => (*number).into(),
        JsonValue::Str(text) => text.as_ref().into(),
        JsonValue::Array(items) => items.iter().map(value).collect(),
        JsonValue::Object(fields) => {
            fields.iter().map(|(name, field)| (name.as_ref(), value(field))).collect()
        }
    }
}

pub fn records(file: impl Read + 'static) -> Result<Records<'static>> {
    let file =
        BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file));
    let mut reader = Reader { file, line: 1, in_array: false };
    let (first, second) = (reader.record()?, reader.record()?);
    if let Some(rows) = first.as_ref().filter(|_| second.is_none()).and_then(Record::transposed) {
        return Ok(Box::new(rows.into_iter().map(Ok)));
    }
    let rest = std::iter::from_fn(move || reader.record().transpose());
    Ok(Box::new(first.into_iter().chain(second).map(Ok).chain(rest)))
}

struct Reader<R> {
    file: BufReader<R>,
    line: usize,
    in_array: bool,
}

impl<R: Read> Reader<R> {
    fn record(&mut self) -> Result<Option<Record>> {
        loop {
            match (self.file.fill_buf()?.first(), self.in_array) {
                (None, false) => return Ok(None),
                (None, true) => bail!("it is cut short: the array does not end"),
                (Some(b'{'), _) => break,
                (Some(b'['), false) | (Some(b']'), true) => self.in_array ^= true,
                (Some(b'\n'), _) => self.line += 1,
                (Some(b' ' | b'\t' | b'\r'), _) | (Some(b','), true) => {}
                _ => bail!("line {}: expected a JSON object; a dataset is Parquet or JSON Lines", self.line),
            }
            self.file.consume(1);
        }
        let line = self.line;
        let text = self.object()?;
        let record = Record::parse(&text);
        record
            .map(Some)
            .map_err(|cause| anyhow!("line {line}: the row is not valid JSON ({cause}); mend or remove it"))
    }

    /// The text up to the brace that closes the next one, or as far as shows that none does.
    fn object(&mut self) -> Result<Vec<u8>> {
        let (mut text, mut depth, mut is_quoted, mut is_escaped) = (Vec::new(), 0, false, false);
        loop {
            let chunk = self.file.fill_buf()?;
            let end = chunk.iter().position(|&byte| {
                match byte {
                    b'\n' if is_quoted => return true,
                    b'\n' => self.line += 1,
                    _ if is_escaped => is_escaped = false,
                    b'\\' => is_escaped = true,
                    b'"' => is_quoted ^= true,
                    b'{' if !is_quoted => depth += 1,
                    b'}' if !is_quoted => depth -= 1,
                    _ => {}
                }
                depth == 0
            });
            let length = end.map_or(chunk.len(), |end| end + 1);
            text.extend(&chunk[..length]);
            self.file.consume(length);
            ensure!(
                text.len() <= MOST_ROW_BYTES,
                "line {}: the row is larger than the limit of 256 MiB",
                self.line
            );
            if end.is_some() || length == 0 {
                return Ok(text);
            }
        }
    }
}
