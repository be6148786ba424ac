//! Parquet, by way of Arrow.

use std::fs::File;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type};
use arrow_array::{Array, RecordBatch};
use arrow_json::writer::LineDelimited;
use arrow_json::{Encoder, EncoderFactory, EncoderOptions, writer::NullableEncoder};
use arrow_schema::{ArrowError, DataType, Field, FieldRef, Schema, SchemaRef};
use jiter::JsonValue;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::arrow::{ArrowWriter, ProjectionMask};
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use serde_json::{Value, json};

use super::json::{self, Record};
use super::{Records, Table, cannot_read};

/// Cells can be megabytes, so far fewer are handled at a time than the library would.
const BATCH: usize = 8;
const GROUP_BYTES: usize = 16 << 20;
const REMEDY: &str = "write .jsonl instead";

/// The library panics on some corrupt files.
fn guarded<T, E: Into<anyhow::Error>>(read: impl FnOnce() -> Result<T, E>) -> Result<T> {
    let read = catch_unwind(AssertUnwindSafe(read)).map_err(|_| anyhow!("it is corrupt Parquet"))?;
    read.map_err(Into::into).context("it is cut or corrupt")
}

/// The number of rows, and the columns.
pub fn survey(path: &Path) -> Result<(u64, SchemaRef)> {
    let file = File::open(path)?;
    let reader = guarded(|| ParquetRecordBatchReaderBuilder::try_new(file))?;
    Ok((reader.metadata().file_metadata().num_rows().unsigned_abs(), reader.schema().clone()))
}

/// Only the columns that are `wanted`, if that names any.
fn batches(file: File, wanted: &[&str]) -> Result<impl Iterator<Item = Result<RecordBatch>> + use<>> {
    let mut reader = guarded(|| {
        let reader = ParquetRecordBatchReaderBuilder::try_new(file)?;
        let fields = reader.schema().fields.iter().enumerate();
        let chosen = fields.filter(|(_, field)| wanted.is_empty() || wanted.contains(&field.name().as_str()));
        let mask = ProjectionMask::roots(reader.parquet_schema(), chosen.map(|(position, _)| position));
        reader.with_projection(mask).with_batch_size(BATCH).build()
    })?;
    Ok(std::iter::from_fn(move || guarded(|| reader.next().transpose()).transpose()))
}

pub fn records(file: File, wanted: &[&str]) -> Result<Records<'static>> {
    let lines = |batch: Result<RecordBatch>| {
        let builder = arrow_json::WriterBuilder::new()
            .with_explicit_nulls(true)
            .with_encoder_factory(Arc::new(AsPython));
        let mut writer = builder.build::<_, LineDelimited>(Vec::new());
        writer.write(&batch?).context("a column has a type that JSON cannot hold")?;
        writer
            .into_inner()
            .split_inclusive(|&byte| byte == b'\n')
            .map(Record::parse)
            .collect::<Result<Vec<_>>>()
    };
    let each = |lines: Result<Vec<_>>| {
        lines.map_or_else(|error| vec![Err(error)], |lines| lines.into_iter().map(Ok).collect())
    };
    Ok(Box::new(batches(file, wanted)?.map(lines).flat_map(each)))
}

/// Arrow would write null for a float that is not finite, and hexadecimal digits for text that is stored as bytes.
#[derive(Debug)]
struct AsPython;

struct Spelling<'a>(Box<dyn Fn(usize) -> String + 'a>);

impl Encoder for Spelling<'_> {
    fn encode(&mut self, index: usize, out: &mut Vec<u8>) {
        out.extend(self.0(index).as_bytes());
    }
}

impl EncoderFactory for AsPython {
    fn make_default_encoder<'a>(
        &self,
        _: &'a FieldRef,
        array: &'a dyn Array,
        _: &'a EncoderOptions,
    ) -> Result<Option<NullableEncoder<'a>>, ArrowError> {
        let float = |number: f64| format!("{number:?}").replace("inf", "Infinity");
        let bytes =
            |bytes: &[u8]| str::from_utf8(bytes).map_or_else(|_| json!(bytes), Value::from).to_string();
        let spell: Box<dyn Fn(usize) -> String> = match array.data_type() {
            DataType::Float32 => {
                Box::new(move |at| float(array.as_primitive::<Float32Type>().value(at).into()))
            }
            DataType::Float64 => Box::new(move |at| float(array.as_primitive::<Float64Type>().value(at))),
            DataType::Binary => Box::new(move |at| bytes(array.as_binary::<i32>().value(at))),
            DataType::LargeBinary => Box::new(move |at| bytes(array.as_binary::<i64>().value(at))),
            _ => return Ok(None),
        };
        Ok(Some(NullableEncoder::new(Box::new(Spelling(spell)), array.logical_nulls())))
    }
}

/// The types that hold some records, in the order in which their columns appear.
pub fn infer(records: Records) -> Result<Schema> {
    fn sample(json: &JsonValue) -> Value {
        match json {
            JsonValue::BigInt(_) => json!(0.5),
            JsonValue::Float(number) if number.is_infinite() => json!(0.5),
            JsonValue::Str(_) => json!(""),
            JsonValue::Array(items) => items.iter().map(sample).collect(),
            JsonValue::Object(fields) => {
                fields.iter().map(|(name, field)| (name.as_ref(), sample(field))).collect()
            }
            _ => json::value(json),
        }
    }
    let (mut order, mut failure) = (Vec::new(), None);
    let mut sample_of = |record: Result<Record>| {
        let cells = record?.0.into_iter().map(|(name, text)| {
            order.extend((!order.contains(&name)).then(|| name.clone()));
            Ok((name, sample(&json::parse(&text)?)))
        });
        cells.collect::<Result<Value>>()
    };
    let samples = records.map_while(|record| sample_of(record).map_err(|error| failure = Some(error)).ok());
    let schema = arrow_json::reader::infer_json_schema_from_iterator(samples.map(Ok));
    failure.map_or(Ok(()), Err)?;
    let schema =
        schema.with_context(|| format!("a column mixes types, which Parquet cannot hold; {REMEDY}"))?;
    let fields: Result<Vec<_>, _> = order.iter().map(|name| schema.field_with_name(name).cloned()).collect();
    Ok(Schema::new(fields?))
}

/// A value as Arrow's reader of JSON takes it for a type, unless that would change it.
fn fitted(json: &JsonValue, ty: &DataType) -> Result<Value> {
    const EXACT_IN_A_DOUBLE: u64 = 1 << f64::MANTISSA_DIGITS;
    Ok(match (json, ty) {
        (JsonValue::BigInt(number), _) => bail!("{number} is too long for Parquet's integers"),
        (JsonValue::Int(number), DataType::Float64) if number.unsigned_abs() > EXACT_IN_A_DOUBLE => {
            bail!("{number} is too long to stand among floats")
        }
        (JsonValue::Float(number), DataType::Float32 | DataType::Float64) if !number.is_finite() => {
            number.to_string().into()
        }
        (JsonValue::Array(items), DataType::List(item) | DataType::LargeList(item)) => {
            items.iter().map(|json| fitted(json, item.data_type())).collect::<Result<_>>()?
        }
        (JsonValue::Object(cells), DataType::Struct(fields)) => {
            let cell = |name: &str, json| {
                let (_, field) =
                    fields.find(name).with_context(|| format!("there is no field named {name}"))?;
                Ok((name.to_owned(), fitted(json, field.data_type())?))
            };
            cells.iter().map(|(name, json)| cell(name, json)).collect::<Result<_>>()?
        }
        _ => json::value(json),
    })
}

/// One column of some records.
fn array(records: &[Record], field: &FieldRef) -> Result<Arc<dyn Array>> {
    let convert = || {
        let cell = |record: &Record| {
            let text = record.0.iter().find(|(name, _)| name == field.name()).map(|(_, text)| &text[..]);
            Ok(json!({ field.name(): fitted(&json::parse(text.unwrap_or(b"null"))?, field.data_type())? }))
        };
        let mut decoder =
            arrow_json::ReaderBuilder::new(Arc::new(Schema::new([field.clone()]))).build_decoder()?;
        decoder.serialize(&records.iter().map(cell).collect::<Result<Vec<_>>>()?)?;
        anyhow::Ok(decoder.flush()?.context("there are no rows")?.column(0).clone())
    };
    convert().map_err(|cause| {
        anyhow!(
            "Parquet cannot hold the column {} as it is ({:.200}); {REMEDY}",
            field.name(),
            cause.to_string()
        )
    })
}

fn write_batches(
    schema: &SchemaRef,
    batches: impl Iterator<Item = Result<Vec<Arc<dyn Array>>>>,
    file: impl Write + Send,
) -> Result<()> {
    let properties =
        WriterProperties::builder().set_compression(Compression::SNAPPY).set_write_batch_size(BATCH);
    let mut writer = ArrowWriter::try_new(file, schema.clone(), Some(properties.build())).context(REMEDY)?;
    for columns in batches {
        writer.write(&RecordBatch::try_new(schema.clone(), columns?)?)?;
        if writer.in_progress_size() > GROUP_BYTES {
            writer.flush()?;
        }
    }
    Ok(writer.close().map(drop)?)
}

/// Writes records whose types have been inferred.
pub fn write(schema: Schema, mut records: Records, file: impl Write + Send) -> Result<()> {
    let schema = Arc::new(schema);
    let chunks = std::iter::repeat_with(|| records.by_ref().take(BATCH).collect::<Result<Vec<_>>>());
    let chunks = chunks.take_while(|chunk| !chunk.as_ref().is_ok_and(Vec::is_empty));
    let columns = |chunk: Vec<_>| schema.fields.iter().map(|field| array(&chunk, field)).collect();
    write_batches(&schema, chunks.map(|chunk| columns(chunk?)), file)
}

/// The columns of a table of Parquet files.
pub fn schema(table: &Table) -> Result<SchemaRef> {
    let (first, (_, schema)) = (&table.shards[0].name, survey(&table.shards[0].path)?);
    for shard in &table.shards[1..] {
        ensure!(
            survey(&shard.path)?.1.fields == schema.fields,
            "{first} and {} have different columns; {REMEDY}",
            shard.name
        );
    }
    Ok(schema)
}

/// Writes a table of Parquet files with the columns of `changed` replaced or added.
pub fn write_amended(
    table: &Table,
    changed: &Schema,
    mut changes: Records,
    file: impl Write + Send,
) -> Result<()> {
    let given = schema(table)?;
    let mut fields = given.fields.to_vec();
    for new in &changed.fields {
        let Some(field) = fields.iter_mut().find(|field| field.name() == new.name()) else {
            fields.push(new.clone());
            continue;
        };
        let is_kept = field.data_type().is_nested()
            || matches!(field.data_type(), DataType::LargeUtf8 | DataType::Utf8View);
        let ty = if is_kept { field.data_type() } else { new.data_type() };
        *field = Arc::new(Field::clone(field).with_data_type(ty.clone()).with_nullable(true));
    }
    let schema = Arc::new(Schema::new_with_metadata(fields, given.metadata.clone()));
    let mut amend = |batch: RecordBatch| {
        let chunk: Vec<_> = changes.by_ref().take(batch.num_rows()).collect::<Result<_>>()?;
        let column = |(position, field): (usize, &FieldRef)| match changed.column_with_name(field.name()) {
            Some(_) => array(&chunk, field),
            None => Ok(batch.column(position).clone()),
        };
        schema.fields.iter().enumerate().map(column).collect()
    };
    let read = table.shards.iter().flat_map(|shard| {
        let opened = File::open(&shard.path).map_err(Into::into).and_then(|file| batches(file, &[]));
        let (batches, error) =
            opened.map_or_else(|error| (None, Some(Err(error))), |batches| (Some(batches), None));
        batches
            .into_iter()
            .flatten()
            .chain(error)
            .map(|batch| batch.with_context(|| cannot_read(&shard.name)))
    });
    write_batches(&schema, read.map(|batch| amend(batch?)), file)
}
