//! The launch file, which fixes parts of the made-up launches.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Number;

use super::data;
use super::inputs::{Home, Inputs, Kind, Slot};
use super::plan::Plan;
use crate::format::Format;
use redden_random::Random;
use redden_sass::Function;

const MOST_THREADS: u64 = 1 << 24;
const MOST_ELEMENTS: usize = 1 << 20;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pins {
    grid: Option<Vec<u32>>,
    block: Option<Vec<u32>>,
    dynamic_shared: Option<u32>,
    /// By position; `null` leaves one free.
    #[serde(default)]
    parameters: Vec<Option<Pin>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "a parameter must be null, a number, a list of those, or an object with `type` and `values` or `range`"
)]
enum Pin {
    Number(Number),
    /// The fields of a structure.
    Fields(Vec<Option<Pin>>),
    Buffer(Buffer),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Buffer {
    #[serde(rename = "type")]
    element: Element,
    #[serde(default)]
    values: Vec<Number>,
    /// Random values from the first bound up to, but not including, the second.
    range: Option<[f64; 2]>,
    /// How many elements; `values` repeat to fill them.
    count: Option<usize>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Element {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    Bf16,
    F32,
    F64,
}

impl Element {
    fn layout(self) -> (Kind, u32) {
        let float = |format: Format| (Kind::Float(format), format.bytes() as u32);
        match self {
            Self::I8 | Self::U8 => (Kind::Integer, 1),
            Self::I16 | Self::U16 => (Kind::Integer, 2),
            Self::I32 | Self::U32 => (Kind::Integer, 4),
            Self::I64 | Self::U64 => (Kind::Integer, 8),
            Self::F16 => float(Format::F16),
            Self::Bf16 => float(Format::Bf16),
            Self::F32 => float(Format::F32),
            Self::F64 => float(Format::F64),
        }
    }
}

fn encode(number: &Number, kind: Kind, bytes: u32) -> Result<u64, String> {
    if let (Kind::Float(format), Some(value)) = (kind, number.as_f64()) {
        return Ok(format.encode(value));
    }
    let fits = |value: &i128| (-(1 << (8 * bytes - 1))..1 << (8 * bytes)).contains(value);
    let value = number
        .as_i128()
        .filter(fits)
        .ok_or_else(|| format!("{number} is not an integer of {bytes} bytes"))?;
    Ok(value as u64)
}

impl Buffer {
    fn contents(&self, random: &mut Random) -> Result<Vec<u8>, String> {
        let (kind, bytes) = self.element.layout();
        let count = self.count.unwrap_or(self.values.len());
        if count == 0 || count > MOST_ELEMENTS {
            return Err(format!("a buffer needs `values` or a `count`, of 1 to {MOST_ELEMENTS} elements"));
        }
        let element = |index: usize| match (&self.values[..], self.range) {
            ([], Some([low, high])) if low < high => {
                let value = low + random.fraction() * (high - low);
                let number = if kind == Kind::Integer {
                    Some((value.floor() as i64).into())
                } else {
                    Number::from_f64(value)
                };
                encode(&number.ok_or("`range` is too wide")?, kind, bytes)
            }
            ([_, ..], None) => encode(&self.values[index % self.values.len()], kind, bytes),
            _ => Err("a buffer needs either `values`, or a `range` from low to high".into()),
        };
        let elements: Vec<u64> = (0..count).map(element).collect::<Result<_, _>>()?;
        Ok(elements
            .into_iter()
            .flat_map(|bits| bits.to_le_bytes().into_iter().take(bytes as usize))
            .collect())
    }
}

/// A launch file, fitted to one kernel.
#[derive(Default)]
pub struct Fixed {
    grid: Option<[u32; 3]>,
    block: Option<[u32; 3]>,
    dynamic_shared: Option<u32>,
    values: BTreeMap<usize, u64>,
    /// Contents by address.
    pub buffers: Vec<(u64, Vec<u8>)>,
}

fn extent(name: &str, sides: Option<&Vec<u32>>, most: u64) -> Result<Option<[u32; 3]>, String> {
    let Some(sides) = sides else { return Ok(None) };
    let volume = sides.iter().fold(1u64, |volume, &side| volume.saturating_mul(side.into()));
    if !(1..=3).contains(&sides.len()) || !(1..=most).contains(&volume) {
        return Err(format!("`{name}` must be one to three numbers whose product is from 1 to {most}"));
    }
    Ok(Some(std::array::from_fn(|axis| sides.get(axis).copied().unwrap_or(1))))
}

impl Pins {
    /// Reads a launch file.
    pub fn parse(text: &str) -> Result<Self, serde_json::Error> {
        serde_json::from_str(text.strip_prefix('\u{feff}').unwrap_or(text))
    }

    /// Pinning a parameter also settles what kind of thing it is.
    pub(super) fn fit(&self, function: &Function, inputs: &mut Inputs, seed: u64) -> Result<Fixed, String> {
        let mut fixed = Fixed {
            grid: extent("grid", self.grid.as_ref(), MOST_THREADS / 1024)?,
            block: extent("block", self.block.as_ref(), 1024)?,
            dynamic_shared: self.dynamic_shared,
            ..Fixed::default()
        };
        if let Some(required) =
            function.required_block.filter(|&it| fixed.block.is_some_and(|given| given != it))
        {
            return Err(format!("{} requires a `block` of {required:?}", function.demangled_name()));
        }
        let (given, taken) = (self.parameters.len(), function.parameters.len());
        if given > taken {
            return Err(format!(
                "{given} parameters are given, but {} takes {taken}",
                function.demangled_name()
            ));
        }
        for (number, pin) in self.parameters.iter().enumerate() {
            let belongs =
                |slot: &&mut Slot| matches!(slot.home, Home::Parameter(owner, _) if owner == number);
            let mut slots: Vec<_> =
                inputs.slots.iter_mut().enumerate().filter(|(_, slot)| belongs(slot)).collect();
            let fields = match pin {
                Some(Pin::Fields(fields)) => fields,
                None => continue,
                Some(_) => std::slice::from_ref(pin),
            };
            if fields.len() != slots.len() {
                let sizes: Vec<_> = slots.iter().map(|(_, slot)| slot.bytes).collect();
                return Err(format!(
                    "parameter {number} needs a list with an entry for each of its fields, of {sizes:?} bytes"
                ));
            }
            for ((index, slot), field) in slots.iter_mut().zip(fields) {
                let pinned = field.iter().try_for_each(|pin| fixed.pin(*index, slot, pin, seed));
                pinned.map_err(|problem| format!("parameter {number}: {problem}"))?;
            }
        }
        Ok(fixed)
    }
}

impl Fixed {
    fn pin(&mut self, index: usize, slot: &mut Slot, pin: &Pin, seed: u64) -> Result<(), String> {
        let value = match pin {
            Pin::Number(number) => encode(number, slot.kind, slot.bytes)?,
            Pin::Buffer(buffer) if slot.bytes == 8 => {
                slot.kind = Kind::Pointer;
                self.buffers
                    .push((data::buffer(index), buffer.contents(&mut Random::new(&[seed, index as u64]))?));
                data::buffer(index)
            }
            Pin::Buffer(_) => {
                return Err(format!("it has {} bytes, so it cannot point to a buffer", slot.bytes));
            }
            Pin::Fields(_) => return Err("the fields of a structure go in one flat list".into()),
        };
        self.values.insert(index, value);
        Ok(())
    }

    /// Whether the launch file says nothing.
    pub fn is_free(&self) -> bool {
        (self.grid, self.block, self.dynamic_shared) == (None, None, None) && self.values.is_empty()
    }

    pub fn apply(&self, plan: &mut Plan) {
        plan.grid = self.grid.unwrap_or(plan.grid);
        plan.block = self.block.unwrap_or(plan.block);
        plan.dynamic_shared = self.dynamic_shared.unwrap_or(plan.dynamic_shared);
        self.values.iter().for_each(|(&slot, &value)| plan.values[slot] = value);
    }
}
