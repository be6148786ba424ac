//! Where a row keeps its two sides, in each of the published shapes.

use std::borrow::Cow;
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use redden_target::Target;
use serde_json::{Value, json};

use crate::chat::{self, Speaker};
use crate::original::Sass;
use crate::table::{Row, Table};

/// What the listing lacks; see [`crate::listing`].
pub const DATA: &str = "cuda_data";
pub const ARCHITECTURE: &str = "architecture";
const TURNS: [&str; 2] = ["conversations", "messages"];
/// The names of a pair's columns. The second are for files that also have sources and host code.
const SIDES: [[&str; 2]; 2] = [["cuda", "hip"], ["cuda_device", "hip_device"]];

fn request(target: Target) -> String {
    format!("Convert the following SASS function to {} assembly for {target}.", target.family.name)
}

/// Wherever a text starts with redden's own request, for whichever chip.
fn rewrite_requests(value: &mut Value, target: Target) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| rewrite_requests(item, target)),
        Value::Object(fields) => fields.values_mut().for_each(|field| rewrite_requests(field, target)),
        Value::String(text) => {
            if let Some(old) = Target::all().map(request).find(|old| text.starts_with(old)) {
                text.replace_range(..old.len(), &request(target));
            }
        }
        _ => {}
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    /// A row for each file and level.
    #[default]
    Pairs,
    /// A row for each kernel and level.
    Conversations,
}

impl FromStr for Shape {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "pairs" => Ok(Self::Pairs),
            "conversations" => Ok(Self::Conversations),
            _ => Err(format!("unknown shape {text}; the shapes are pairs and conversations")),
        }
    }
}

/// The columns that hold a file's two sides.
#[derive(Clone, Copy, Debug)]
pub enum Layout {
    Pair { cuda: &'static str, hip: &'static str },
    Turns(&'static str),
}

impl From<Shape> for Layout {
    fn from(shape: Shape) -> Self {
        match shape {
            Shape::Pairs => Self::Pair { cuda: SIDES[0][0], hip: SIDES[0][1] },
            Shape::Conversations => Self::Turns(TURNS[0]),
        }
    }
}

/// What a row holds. A side that it lacks is empty.
pub struct Sides<'a> {
    listing: Cow<'a, str>,
    data: Cow<'a, str>,
    architecture: Option<&'a str>,
    pub amd: Cow<'a, str>,
}

impl Sides<'_> {
    pub fn sass(&self) -> Sass<'_> {
        Sass { listing: &self.listing, data: &self.data, architecture: self.architecture }
    }
}

/// Reads a cell, and names the column if that fails.
pub fn read<'a, T>(row: &'a Row, column: &str, read: impl FnOnce(&'a Value) -> Result<T>) -> Result<T> {
    read(row.get(column).unwrap_or(&Value::Null)).with_context(|| format!("column {column}"))
}

fn text(cell: &Value) -> Result<Cow<'_, str>> {
    match cell {
        Value::Null | Value::String(_) => Ok(cell.as_str().unwrap_or_default().into()),
        other => bail!("it is {}, not text", chat::describe(other)),
    }
}

impl Layout {
    pub fn find(has: impl Fn(&str) -> bool) -> Option<Self> {
        let pair = SIDES.into_iter().find(|[cuda, _]| has(cuda)).map(|[cuda, hip]| Self::Pair { cuda, hip });
        pair.or(TURNS.into_iter().find(|column| has(column)).map(Self::Turns))
    }

    pub fn of(table: &Table) -> Result<Self> {
        let Table { name, columns, .. } = table;
        Self::find(|column| table.has(column)).with_context(|| {
            format!(
                "{name} has no column named cuda, conversations or messages; its columns are {}",
                columns.join(", ")
            )
        })
    }

    /// The columns that say what a row's question and answer are.
    pub fn columns(self) -> Vec<&'static str> {
        let (Self::Pair { cuda: first, .. } | Self::Turns(first)) = self;
        vec!["id", first, self.amd_column(), DATA, ARCHITECTURE]
    }

    /// The column that holds the AMD side.
    pub fn amd_column(self) -> &'static str {
        let (Self::Pair { hip: column, .. } | Self::Turns(column)) = self;
        column
    }

    /// `assumed` is the architecture for a row that names none.
    pub fn sides<'a>(self, row: &'a Row, assumed: Option<&'a str>) -> Result<Sides<'a>> {
        let (listing, amd) = match self {
            Self::Pair { cuda, hip } => (read(row, cuda, text)?, read(row, hip, text)?),
            Self::Turns(column) => read(row, column, |turns| {
                Ok((chat::first_turn(turns, Speaker::User)?, chat::first_turn(turns, Speaker::Model)?))
            })?,
        };
        let stated = Some(row.text(ARCHITECTURE)).filter(|name| name.starts_with("sm_"));
        Ok(Sides { listing, data: read(row, DATA, text)?, architecture: stated.or(assumed), amd })
    }

    pub fn set_sass(self, row: &mut Row, listing: &str, target: Target) {
        match self {
            Self::Pair { cuda, .. } => row.set(cuda, listing),
            Self::Turns(column) => row.set(
                column,
                json!([{ "from": "human", "value": format!("{}\n\n{listing}", request(target)) }]),
            ),
        }
    }

    /// Makes a conversation ask for the chip that its answer is for.
    pub fn retarget(self, row: &mut Row, target: Target) {
        if let Self::Turns(column) = self {
            rewrite_requests(row.cell(column), target);
        }
    }

    pub fn set_amd(self, row: &mut Row, assembly: &str) {
        match self {
            Self::Pair { hip, .. } => row.set(hip, assembly),
            Self::Turns(column) => chat::set_answer(row.cell(column), assembly),
        }
    }
}

/// Reads through a table before any work is done on it, so that a cell that cannot be read costs no time.
pub fn check(table: &Table, columns: &[&str], mut read: impl FnMut(&Row) -> Result<()>) -> Result<()> {
    (1..).zip(table.rows(columns)).try_for_each(|(number, row)| {
        let row = row?;
        read(&row).with_context(|| format!("cannot read {}: {}", table.name, place(number, &id(&row))))
    })
}

/// A row's `id`, whatever its type, or nothing.
pub fn id(row: &Row) -> String {
    match row.get("id") {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(id)) => id.clone(),
        Some(other) => other.to_string(),
    }
}

/// A row as messages name it. `number` counts from 1.
pub fn place(number: u64, id: &str) -> String {
    if id.is_empty() { format!("row {number}") } else { format!("row {number} ({id:.200})") }
}
