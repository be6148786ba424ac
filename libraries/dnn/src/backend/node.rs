//! A descriptor's attributes.

use std::collections::BTreeMap;

use redden_library::prelude::*;

use super::names::value_type;

#[derive(Clone)]
pub enum Value {
    Plain { ty: i64, bytes: Vec<u8> },
    Nodes(Vec<Arc<Node>>),
}

impl Value {
    pub fn integer(number: i64) -> Self {
        Self::Plain { ty: value_type::INT64, bytes: number.to_le_bytes().into() }
    }
}

#[derive(Clone)]
pub struct Node {
    pub kind: i64,
    pub attributes: BTreeMap<i64, Value>,
    pub is_final: bool,
}

impl Node {
    pub fn new(kind: i64) -> Arc<Self> {
        Arc::new(Self { kind, attributes: BTreeMap::new(), is_final: false })
    }

    pub fn finalised<const N: usize>(kind: i64, attributes: [(i64, Value); N]) -> Arc<Self> {
        Arc::new(Self { kind, attributes: attributes.into(), is_final: true })
    }

    pub fn value(&self, name: i64) -> Result<&Value> {
        self.attributes.get(&name).ok_or(Status::INVALID_VALUE.into())
    }

    pub fn children(&self, name: i64) -> Result<&[Arc<Self>]> {
        let Value::Nodes(nodes) = self.value(name)? else { return Err(Status::INVALID_VALUE.into()) };
        Ok(nodes)
    }

    pub fn child(&self, name: i64) -> Result<&Self> {
        Ok(self.children(name)?.first().ok_or(Status::INVALID_VALUE)?)
    }

    /// Also enumerators, flags and pointers.
    pub fn integers(&self, name: i64) -> Result<Vec<i64>> {
        let Value::Plain { ty, bytes } = self.value(name)? else { return Err(Status::INVALID_VALUE.into()) };
        let integer =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |number, &byte| number << 8 | i64::from(byte));
        Ok(bytes.chunks(value_type::bytes(*ty)).map(integer).collect())
    }

    pub fn integer(&self, name: i64) -> Option<i64> {
        self.integers(name).ok()?.first().copied()
    }

    pub fn real(&self, name: i64) -> Option<f64> {
        match (self.value(name).ok()?, self.integer(name)?) {
            (Value::Plain { ty: value_type::FLOAT, .. }, bits) => Some(f32::from_bits(bits as u32).into()),
            (Value::Plain { ty: value_type::DOUBLE, .. }, bits) => Some(f64::from_bits(bits as u64)),
            _ => None,
        }
    }
}
