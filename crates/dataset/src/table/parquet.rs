//! Parquet, to and from rows of JSON values.

use std::fs::File;
use std::io::{BufRead, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use parquet::basic::Compression;
use parquet::column::writer::{ColumnWriter, ColumnWriterImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::SerializedFileWriter;
use parquet::record::{Field, reader::RowIter};
use parquet::schema::types::Type;
use serde_json::{Value, json};

use super::columns::Kind;
use super::{Columns, Row, Rows};

/// Cells can be megabytes, so far fewer are handled at a time than the library would.
const BATCH: usize = 8;
const GROUP_BYTES: usize = 16 << 20;

/// The library panics on some corrupt files, and on types that it does not know.
fn guarded<T>(read: impl FnOnce() -> parquet::errors::Result<T>) -> Result<T> {
    let read = catch_unwind(AssertUnwindSafe(read));
    let read = read.map_err(|_| anyhow!("it is corrupt Parquet, or has a type that redden cannot read"))?;
    read.context("it is cut, corrupt, or compressed with something other than Snappy, zstd or gzip")
}

/// The number of rows, and the columns.
pub fn survey(file: File) -> Result<(u64, Columns)> {
    guarded(|| {
        let reader = SerializedFileReader::new(file)?;
        let metadata = reader.metadata().file_metadata();
        Ok((metadata.num_rows().unsigned_abs(), Columns::of(metadata.schema())))
    })
}

pub fn rows(file: File) -> Result<Rows> {
    let reader = guarded(|| SerializedFileReader::new(file))?;
    let mut rows = RowIter::from_file_into(Box::new(reader)).with_batch_size(BATCH);
    let mut next = move || Ok(guarded(|| rows.next().transpose())?.map(|row| Row(cells(&row).collect())));
    Ok(Box::new(std::iter::from_fn(move || next().transpose())))
}

fn cells(row: &parquet::record::Row) -> impl Iterator<Item = (String, Value)> {
    row.get_column_iter().map(|(name, field)| (name.clone(), value(field)))
}

/// Dates and times stay numbers, from which a [`Kind::Stated`] column is written back as it was.
fn value(field: &Field) -> Value {
    let float = |number: f64| {
        if number.is_finite() { number.into() } else { number.to_string().into() }
    };
    match field {
        Field::Null => Value::Null,
        Field::Bool(value) => json!(value),
        Field::Byte(value) => json!(value),
        Field::Short(value) => json!(value),
        Field::Int(value) | Field::Date(value) | Field::TimeMillis(value) => json!(value),
        Field::Long(value) | Field::TimeMicros(value) => json!(value),
        Field::TimestampMillis(value) | Field::TimestampMicros(value) => json!(value),
        Field::UByte(value) => json!(value),
        Field::UShort(value) => json!(value),
        Field::UInt(value) => json!(value),
        Field::ULong(value) => json!(value),
        Field::Float16(value) => value.to_f64().into(),
        Field::Float(value) => float((*value).into()),
        Field::Double(value) => float(*value),
        Field::Decimal(_) => field.to_string().into(),
        Field::Str(text) => json!(text),
        Field::Bytes(bytes) => bytes.as_utf8().map_or_else(|_| json!(bytes.data()), Value::from),
        Field::Group(row) => cells(row).collect(),
        Field::ListInternal(list) => list.elements().iter().map(value).collect(),
        Field::MapInternal(map) => map
            .entries()
            .iter()
            .map(|(key, item)| json!({ "key": value(key), "value": value(item) }))
            .collect(),
    }
}

/// A column of primitive values, with the levels by which Parquet records nulls and nesting.
#[derive(Clone, Default)]
struct Leaf {
    values: Vec<Value>,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
}

/// Where in a row a value is: how many enclosing things exist, which list it continues, and how many lists it is in.
#[derive(Clone, Copy, Default)]
struct Levels {
    definition: i16,
    repetition: i16,
    depth: i16,
}

fn shred_fields(fields: &Columns, mut take: impl FnMut(&str) -> Value, at: Levels, mut leaves: &mut [Leaf]) {
    for (name, kind) in &fields.0 {
        let own;
        (own, leaves) = leaves.split_at_mut(kind.leaves());
        shred(kind, take(name), at, own);
    }
}

fn shred(kind: &Kind, value: Value, at: Levels, leaves: &mut [Leaf]) {
    let end = |leaves: &mut [Leaf], at: Levels| {
        for leaf in leaves {
            leaf.definitions.push(at.definition);
            leaf.repetitions.push(at.repetition);
        }
    };
    let inside = Levels { definition: at.definition + 1, ..at };
    match (kind, value) {
        (Kind::Structure(fields), Value::Object(mut object)) => {
            shred_fields(fields, |name| object.remove(name).unwrap_or_default(), inside, leaves)
        }
        (Kind::List(_), Value::Array(items)) if items.is_empty() => end(leaves, inside),
        (Kind::List(kind), Value::Array(items)) => {
            let mut at = Levels { definition: at.definition + 2, depth: at.depth + 1, ..at };
            for item in items {
                shred(kind, item, at, leaves);
                at.repetition = at.depth;
            }
        }
        (_, Value::Null | Value::Object(_)) => end(leaves, at),
        (_, value) => {
            leaves[0].values.push(value);
            end(leaves, inside);
        }
    }
}

impl Leaf {
    fn write(self, column: &mut ColumnWriter) -> Result<()> {
        let integer = |value: Value| value.as_i64().or(value.as_u64().map(u64::cast_signed));
        let float = |value: Value| value.as_f64().or_else(|| value.as_str()?.parse().ok());
        let bytes = |value| match value {
            Value::String(text) => Some(text.into_bytes()),
            other => serde_json::from_value(other).ok(),
        };
        match column {
            ColumnWriter::BoolColumnWriter(column) => self.write_as(column, |value| value.as_bool()),
            ColumnWriter::Int32ColumnWriter(column) => {
                self.write_as(column, |value| Some(integer(value)? as i32))
            }
            ColumnWriter::Int64ColumnWriter(column) => self.write_as(column, integer),
            ColumnWriter::FloatColumnWriter(column) => {
                self.write_as(column, |value| Some(float(value)? as f32))
            }
            ColumnWriter::DoubleColumnWriter(column) => self.write_as(column, float),
            ColumnWriter::ByteArrayColumnWriter(column) => {
                self.write_as(column, |value| bytes(value).map(ByteArray::from))
            }
            _ => Err(anyhow!("a column has a type that redden does not write")),
        }
    }

    fn write_as<T: DataType>(
        self,
        column: &mut ColumnWriterImpl<T>,
        convert: impl Fn(Value) -> Option<T::T>,
    ) -> Result<()> {
        let values: Option<Vec<_>> = self.values.into_iter().map(convert).collect();
        let values =
            values.with_context(|| format!("a value does not fit {}", column.get_descriptor().path()))?;
        column.write_batch(&values, Some(&self.definitions), Some(&self.repetitions))?;
        Ok(())
    }
}

/// Writes JSON Lines whose rows `columns` has admitted.
pub fn write(lines: impl BufRead, columns: &Columns, file: impl Write + Send) -> Result<()> {
    let schema = Type::group_type_builder("schema").with_fields(columns.fields()?).build()?;
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_dictionary_enabled(false)
        .set_statistics_enabled(EnabledStatistics::None)
        .set_write_batch_size(BATCH);
    let mut writer = SerializedFileWriter::new(file, Arc::new(schema), Arc::new(properties.build()))?;
    let mut lines = lines.lines().peekable();
    while lines.peek().is_some() {
        let (mut leaves, mut bytes) = (vec![Leaf::default(); writer.schema_descr().num_columns()], 0);
        while bytes < GROUP_BYTES
            && let Some(line) = lines.next().transpose()?
        {
            let mut row: Row = serde_json::from_str(&line)?;
            shred_fields(columns, |name| row.cell(name).take(), Levels::default(), &mut leaves);
            bytes += line.len();
        }
        let mut group = writer.next_row_group()?;
        for leaf in leaves {
            let mut column = group.next_column()?.context("the schema has too few columns")?;
            leaf.write(column.untyped())?;
            column.close()?;
        }
        group.close()?;
    }
    writer.close()?;
    Ok(())
}
