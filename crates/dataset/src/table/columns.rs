//! The types of columns: as a Parquet file states them, or as the values show them.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use parquet::basic::{ConvertedType, LogicalType, Repetition, Type as Physical};
use parquet::schema::types::{Type, TypePtr};
use serde_json::Value;

use super::Row;

const MOST_COLUMNS: usize = 1000;

/// The columns of a file, or the fields of a structure. Any value may be null.
#[derive(Clone, Debug, Default)]
pub struct Columns(pub Vec<(String, Kind)>);

#[derive(Clone, Debug, Default)]
pub enum Kind {
    /// Only nulls have been seen. It is written as text.
    #[default]
    Unknown,
    Inferred(Physical),
    /// A primitive type of the input, with its annotation.
    Stated(TypePtr),
    List(Box<Kind>),
    Structure(Columns),
}

impl Columns {
    pub fn of(group: &Type) -> Self {
        Self(group.get_fields().iter().map(|field| (field.name().into(), Kind::of(field))).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(known, _)| known == name)
    }

    pub fn names(&self) -> String {
        Vec::from_iter(self.0.iter().map(|(name, _)| name.as_str())).join(", ")
    }

    /// A column's type, added as unknown if it is new.
    pub fn kind(&mut self, name: &str) -> Result<&mut Kind> {
        let position = self.0.iter().position(|(known, _)| known == name).unwrap_or(self.0.len());
        if position == self.0.len() {
            ensure!(position < MOST_COLUMNS, "there are more columns than the limit of {MOST_COLUMNS}");
            self.0.push((name.into(), Kind::Unknown));
        }
        Ok(&mut self.0[position].1)
    }

    /// Lets the values decide the types of these columns.
    pub fn forget(&mut self, names: &[&str]) {
        let named = self.0.iter_mut().filter(|(name, _)| names.contains(&name.as_str()));
        named.for_each(|(_, kind)| *kind = Kind::Unknown);
    }

    /// Widens the types to hold a row.
    pub fn admit(&mut self, row: &Row) -> Result<()> {
        row.0.iter().try_for_each(|(name, value)| self.kind(name)?.admit(name, value))
    }

    pub fn fields(&self) -> Result<Vec<TypePtr>> {
        self.0.iter().map(|(name, kind)| kind.field(name)).collect()
    }
}

impl Kind {
    /// Maps, decimals and other rarities are left unknown, and so take the type of their JSON form.
    fn of(field: &TypePtr) -> Self {
        let is_repeated = |field: &Type| field.get_basic_info().repetition() == Repetition::REPEATED;
        let annotation = field.get_basic_info().converted_type();
        if is_repeated(field) || annotation == ConvertedType::DECIMAL {
            return Self::Unknown;
        }
        match (&**field, annotation) {
            (
                Type::PrimitiveType {
                    physical_type: Physical::INT96 | Physical::FIXED_LEN_BYTE_ARRAY, ..
                },
                _,
            ) => Self::Unknown,
            (Type::PrimitiveType { .. }, _) => Self::Stated(field.clone()),
            (Type::GroupType { fields, .. }, ConvertedType::LIST) => match &fields[..] {
                [list] if list.is_group() && list.name() == "list" && list.get_fields().len() == 1 => {
                    Self::List(Box::new(Self::of(&list.get_fields()[0])))
                }
                _ => Self::Unknown,
            },
            (_, ConvertedType::NONE) => Self::Structure(Columns::of(field)),
            _ => Self::Unknown,
        }
    }

    fn admit(&mut self, column: &str, value: &Value) -> Result<()> {
        let seen = match value {
            Value::Null => return Ok(()),
            Value::Object(fields) if fields.is_empty() => return Ok(()),
            Value::Bool(_) => Self::Inferred(Physical::BOOLEAN),
            Value::Number(number) if number.is_i64() => Self::Inferred(Physical::INT64),
            Value::Number(_) => Self::Inferred(Physical::DOUBLE),
            Value::String(_) => Self::Inferred(Physical::BYTE_ARRAY),
            Value::Array(_) => Self::List(Box::default()),
            Value::Object(_) => Self::Structure(Columns::default()),
        };
        if let (Self::Unknown, _) | (Self::Inferred(Physical::INT64), Self::Inferred(Physical::DOUBLE)) =
            (&*self, &seen)
        {
            *self = seen.clone();
        }
        match (self, seen, value) {
            (Self::Stated(_), ..) | (Self::Inferred(Physical::DOUBLE), _, Value::Number(_)) => Ok(()),
            (Self::Inferred(known), Self::Inferred(seen), _) if *known == seen => Ok(()),
            (Self::List(kind), _, Value::Array(items)) => {
                items.iter().try_for_each(|item| kind.admit(column, item))
            }
            (Self::Structure(known), _, Value::Object(fields)) => {
                fields.iter().try_for_each(|(name, value)| known.kind(name)?.admit(column, value))
            }
            _ => bail!("the column {column} mixes types, which Parquet cannot hold; write .jsonl instead"),
        }
    }

    /// How many columns of primitive values hold it.
    pub fn leaves(&self) -> usize {
        match self {
            Self::List(kind) => kind.leaves(),
            Self::Structure(fields) => fields.0.iter().map(|(_, kind)| kind.leaves()).sum(),
            Self::Unknown | Self::Inferred(_) | Self::Stated(_) => 1,
        }
    }

    fn field(&self, name: &str) -> Result<TypePtr> {
        let primitive =
            |physical| Type::primitive_type_builder(name, physical).with_repetition(Repetition::OPTIONAL);
        let group =
            |fields| Type::group_type_builder(name).with_repetition(Repetition::OPTIONAL).with_fields(fields);
        let field = match self {
            Self::Unknown | Self::Inferred(Physical::BYTE_ARRAY) => {
                primitive(Physical::BYTE_ARRAY).with_logical_type(Some(LogicalType::String)).build()
            }
            Self::Inferred(physical) => primitive(*physical).build(),
            Self::Stated(stated) => primitive(stated.get_physical_type())
                .with_converted_type(stated.get_basic_info().converted_type())
                .with_logical_type(stated.get_basic_info().logical_type_ref().cloned())
                .build(),
            Self::List(kind) => {
                let list = Type::group_type_builder("list").with_repetition(Repetition::REPEATED);
                let list = list.with_fields(vec![kind.field("element")?]).build()?;
                group(vec![Arc::new(list)]).with_logical_type(Some(LogicalType::List)).build()
            }
            Self::Structure(fields) => group(fields.fields()?).build(),
        };
        Ok(Arc::new(field?))
    }
}
