use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

/// A JSON object that keeps the order of its columns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row(pub Vec<(String, Value)>);

impl Row {
    /// An object as Python writes it.
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        super::Record::parse(text.as_bytes())?.row(|_| true)
    }

    pub fn get(&self, column: &str) -> Option<&Value> {
        self.0.iter().find(|(name, _)| name == column).map(|(_, value)| value)
    }

    /// Empty if the cell is missing, null or not text.
    pub fn text(&self, column: &str) -> &str {
        self.get(column).and_then(Value::as_str).unwrap_or_default()
    }

    /// A cell, added at the end if the row lacks it.
    pub fn cell(&mut self, column: &str) -> &mut Value {
        let position = self.0.iter().position(|(name, _)| name == column).unwrap_or_else(|| {
            self.0.push((column.into(), Value::Null));
            self.0.len() - 1
        });
        &mut self.0[position].1
    }

    pub fn set(&mut self, column: &str, value: impl Into<Value>) {
        *self.cell(column) = value.into();
    }
}

impl Serialize for Row {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl<'de> Deserialize<'de> for Row {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Cells;
        impl<'de> Visitor<'de> for Cells {
            type Value = Row;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Row, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Row)
            }
        }
        deserializer.deserialize_map(Cells)
    }
}
