//! Where a row keeps its two sides, in each of the published shapes.

use std::str::FromStr;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use crate::original::Sass;
use crate::table::{Row, Table};

/// What the listing lacks; see [`crate::listing`].
pub const DATA: &str = "cuda_data";
pub const ARCHITECTURE: &str = "architecture";
const TURNS: &str = "conversations";
/// The names of a pair's columns. The second are for files that also have sources and host code.
const SIDES: [[&str; 2]; 2] = [["cuda", "hip"], ["cuda_device", "hip_device"]];
const REQUEST: &str = "Convert the following SASS function to RDNA3 assembly for gfx1100.";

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
    Turns,
}

impl From<Shape> for Layout {
    fn from(shape: Shape) -> Self {
        match shape {
            Shape::Pairs => Self::Pair { cuda: SIDES[0][0], hip: SIDES[0][1] },
            Shape::Conversations => Self::Turns,
        }
    }
}

fn is_from(turn: &Value, speakers: [&str; 2]) -> bool {
    turn["from"].as_str().is_some_and(|speaker| speakers.contains(&speaker))
}

const ASKING: [&str; 2] = ["human", "user"];
const ANSWERING: [&str; 2] = ["gpt", "assistant"];

fn turn<'a>(row: &'a Row, speakers: [&str; 2]) -> &'a str {
    let said = || row.get(TURNS)?.as_array()?.iter().find(|turn| is_from(turn, speakers))?["value"].as_str();
    said().unwrap_or_default()
}

impl Layout {
    pub fn find(has: impl Fn(&str) -> bool) -> Option<Self> {
        let pair = SIDES.into_iter().find(|[cuda, _]| has(cuda)).map(|[cuda, hip]| Self::Pair { cuda, hip });
        pair.or(has(TURNS).then_some(Self::Turns))
    }

    pub fn of(table: &Table) -> Result<Self> {
        let Some(layout) = Self::find(|column| table.columns.has(column)) else {
            let Table { name, columns, .. } = table;
            bail!("{name} has no column named cuda or conversations; its columns are {}", columns.names());
        };
        Ok(layout)
    }

    /// The column that holds the AMD side.
    pub fn amd_column(self) -> &'static str {
        if let Self::Pair { hip, .. } = self { hip } else { TURNS }
    }

    /// `assumed` is the architecture for a row that names none.
    pub fn sass<'a>(self, row: &'a Row, assumed: Option<&'a str>) -> Sass<'a> {
        let listing = if let Self::Pair { cuda, .. } = self { row.text(cuda) } else { turn(row, ASKING) };
        let stated = Some(row.text(ARCHITECTURE)).filter(|name| name.starts_with("sm_"));
        Sass { listing, data: row.text(DATA), architecture: stated.or(assumed) }
    }

    pub fn amd(self, row: &Row) -> &str {
        if let Self::Pair { hip, .. } = self { row.text(hip) } else { turn(row, ANSWERING) }
    }

    pub fn set_sass(self, row: &mut Row, listing: &str) {
        match self {
            Self::Pair { cuda, .. } => row.set(cuda, listing),
            Self::Turns => {
                row.set(TURNS, json!([{ "from": ASKING[0], "value": format!("{REQUEST}\n\n{listing}") }]))
            }
        }
    }

    pub fn set_amd(self, row: &mut Row, assembly: &str) {
        match (self, row.cell(self.amd_column())) {
            (Self::Pair { .. }, cell) => *cell = assembly.into(),
            (Self::Turns, Value::Array(turns)) => {
                match turns.iter_mut().find(|turn| is_from(turn, ANSWERING)) {
                    Some(turn) => turn["value"] = assembly.into(),
                    None => turns.push(json!({ "from": ANSWERING[0], "value": assembly })),
                }
            }
            // There is no question to answer.
            (Self::Turns, _) => {}
        }
    }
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
