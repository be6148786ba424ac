//! Made-up contents of memory. Each word gets its value when it is first read, according to what the
//! instruction that reads it goes on to do with it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::inputs::Kind;
use crate::analysis::Roles;
use crate::format::Format;
use redden_random::Random;

/// Where pages appear on demand. There is room for the sum of two pointers, should an offset be taken for one.
pub const ON_DEMAND: Range<u64> = 1 << 40..1 << 46;
const BUFFER_SPACING: u64 = 1 << 36;
const NESTED_BUFFERS: u64 = 1 << 44;
const NESTED_SPACING: u64 = 1 << 24;
/// Buffers start this far below a multiple of 4 GiB, so that address arithmetic has to carry.
const LEAD: u64 = 256;

/// The address of the buffer that a slot points to.
pub fn buffer(slot: usize) -> u64 {
    ON_DEMAND.start + (slot as u64 % 200 + 1) * BUFFER_SPACING - LEAD
}

/// The signed distance of an address from a buffer, if it is nearer to that than to any other.
pub fn offset_in(buffer: u64, address: u64) -> Option<i64> {
    Some(address.wrapping_sub(buffer) as i64).filter(|offset| offset.unsigned_abs() < BUFFER_SPACING / 2)
}

/// A number for the made-up buffer that holds an address. All those that pointers in memory lead to count as one.
pub fn made_up_buffer(address: u64) -> Option<u64> {
    ON_DEMAND.contains(&address).then(|| (address.min(NESTED_BUFFERS) + BUFFER_SPACING / 2) / BUFFER_SPACING)
}

/// How far an address is from the start of a parameter's buffer, if it is in one.
pub fn depth(address: u64) -> Option<u64> {
    let slot =
        address.checked_sub(ON_DEMAND.start + BUFFER_SPACING / 2).filter(|_| address < NESTED_BUFFERS)?
            / BUFFER_SPACING;
    offset_in(buffer(slot as usize), address).map(i64::unsigned_abs)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Integers {
    Below(u32),
    /// Each is a little above the one before, like the offsets of rows.
    Ascending,
    /// A permutation of the positions.
    Shuffled,
    Signed,
    /// At or beside a number that the kernel compares with.
    Thresholds,
    Wild,
    /// 0, or the -1 that marks a place as free.
    Vacant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Floats {
    Positive,
    Signed,
    /// Few bits, so that sums are exact and comparisons tie.
    Coarse,
    Spread,
    /// Zeros, infinities, NaNs, denormals and huge numbers among ordinary ones.
    Edges,
    Zero,
}

impl Integers {
    /// Those that are safe as indices come first.
    pub const ALL: [Self; 10] = [
        Self::Shuffled,
        Self::Ascending,
        Self::Below(1),
        Self::Below(2),
        Self::Below(4),
        Self::Below(16),
        Self::Below(200),
        Self::Thresholds,
        Self::Signed,
        Self::Wild,
    ];

    pub fn value(self, random: &mut Random, position: u64, thresholds: &[u32]) -> u64 {
        match self {
            Self::Below(bound) => random.below(bound.into()),
            Self::Ascending => 2 * position + random.below(2),
            Self::Shuffled => position ^ 5 ^ (position & 1) << 3,
            Self::Vacant => random.below(2).wrapping_neg(),
            Self::Signed => random.below(200).wrapping_sub(100),
            Self::Thresholds if !thresholds.is_empty() => {
                (i64::from(random.pick(thresholds) as i32) + random.pick(&[0, 0, 1, -1])) as u64
            }
            Self::Thresholds | Self::Wild => match random.below(8) {
                0 => (1u64 << random.pick(&[0, 7, 8, 15, 16, 31, 32, 63])).wrapping_sub(random.below(3)),
                1 => random.bits() >> random.below(64),
                _ => random.bits(),
            },
        }
    }
}

impl Floats {
    pub const ALL: [Self; 6] =
        [Self::Positive, Self::Signed, Self::Coarse, Self::Spread, Self::Edges, Self::Zero];

    /// One number, or two that fill a word.
    pub fn value(self, random: &mut Random, format: Format) -> u64 {
        let mut one = || self.one(random, format);
        if format.bytes() == 2 { one() << 16 | one() } else { one() }
    }

    fn one(self, random: &mut Random, format: Format) -> u64 {
        let signed = 2.0 * random.fraction() - 1.0;
        let infinity = format.encode(f64::INFINITY);
        format.encode(match self {
            Self::Positive => 0.125 + random.fraction(),
            Self::Signed => 4.0 * signed,
            Self::Coarse => (16.0 * signed).round() / 4.0,
            Self::Spread => signed * 2f64.powf(random.fraction() * 24.0 - 10.0),
            Self::Zero => 0.0,
            Self::Edges => {
                let sign = random.below(2) << (8 * format.bytes() - 1);
                match random.below(12) {
                    0 => return sign | random.pick(&[0, infinity, format.encode(1.0), infinity - 1]),
                    1 => return format.encode(random.pick(&[f64::NAN, 0.0, -0.0])),
                    2 => return sign | random.below(1 << format.fraction_bits()),
                    3..6 => return sign | random.below(infinity),
                    _ => 4.0 * signed,
                }
            }
        })
    }
}

/// How memory is filled in one launch.
#[derive(Clone, Debug, PartialEq)]
pub struct Data {
    pub seed: u64,
    pub indices: Integers,
    pub integers: Integers,
    pub floats: Floats,
    /// Reading instructions that have a style of their own, each with a number that picks it.
    pub exceptions: BTreeMap<usize, u64>,
    /// If there are any, half of the floats are at or beside one of these.
    pub float_limits: Vec<f32>,
    /// Whether `__device__` variables keep their zeros.
    pub blank_variables: bool,
}

/// One number that an instruction reads.
#[derive(Clone, Copy)]
pub struct Reading {
    pub site: usize,
    pub address: u64,
    pub bytes: u32,
    pub kind: Kind,
    pub roles: Roles,
}

impl Data {
    /// What a kernel is likeliest to accept.
    pub fn plain(seed: u64) -> Self {
        Self {
            seed,
            indices: Integers::Shuffled,
            integers: Integers::Below(16),
            floats: Floats::Positive,
            exceptions: BTreeMap::new(),
            float_limits: Vec::new(),
            blank_variables: true,
        }
    }

    pub fn value(&self, reading: Reading, thresholds: &[u32]) -> u64 {
        let Reading { site, address, bytes, kind, roles } = reading;
        let random = &mut Random::new(&[self.seed, address]);
        let exception = self.exceptions.get(&site).map(|&choice| Random::new(&[choice]));
        let floats = exception.clone().map_or(self.floats, |mut choice| choice.pick(&Floats::ALL));
        let integers = match exception.clone() {
            Some(mut choice) => choice.pick(&Integers::ALL),
            None if roles.any(Roles::INDEX) => self.indices,
            None => self.integers,
        };
        let position = (address + LEAD) % NESTED_SPACING / u64::from(bytes) % (1 << 16);
        match kind {
            // What is added to an address may as well be an index.
            Kind::Pointer if exception.clone().is_some_and(|mut choice| choice.bits() >> 63 == 1) => {
                self.indices.value(random, position, thresholds)
            }
            // A list has to end.
            Kind::Pointer if roles.any(Roles::COMPARED) && random.one_in(3) => 0,
            Kind::Pointer => {
                NESTED_BUFFERS + random.below(NESTED_BUFFERS / NESTED_SPACING) * NESTED_SPACING - LEAD
            }
            Kind::Float(format @ (Format::F32 | Format::F64))
                if !self.float_limits.is_empty() && random.one_in(2) =>
            {
                let limit = f64::from(random.pick(&self.float_limits));
                format.encode(limit * random.pick(&[1.0, 1.0, 0.999, 1.001, 0.6, 1.7, -1.0, -1.7]))
            }
            Kind::Float(format) => floats.value(random, format),
            Kind::Integer => match Format::among(roles.without(Roles::F64)).next() {
                // It may be either.
                Some(format) if exception.is_some_and(|mut choice| choice.bits() >> 63 == 1) => {
                    floats.value(random, format)
                }
                _ => integers.value(random, position, thresholds),
            },
            Kind::Boolean => random.below(2),
            Kind::Image => super::world::IMAGE_HANDLE,
        }
    }

    /// Fills the bytes of one access, whose words have these roles.
    pub fn fill(
        &self,
        site: usize,
        address: u64,
        bytes: &mut [u8],
        roles: impl Fn(usize) -> Roles,
        thresholds: &[u32],
    ) {
        let mut done = 0;
        while done < bytes.len() {
            let (at, word, left) = (address + done as u64, done / 4, bytes.len() - done);
            let next = (at.is_multiple_of(8) && left >= 8).then(|| roles(word + 1));
            let (mut kind, mut size) = Kind::of(roles(word), next);
            // Eight bytes that are only passed on, to printf or through memory, may be one pointer or one index.
            if bytes.len() == 8 && roles(word) == Roles::NONE && next == Some(Roles::NONE) {
                (kind, size) =
                    [(kind, size), (Kind::Integer, 8), (Kind::Pointer, 8)][(self.seed % 3) as usize];
            }
            let size = left.min(size as usize);
            if let Kind::Float(format) = kind {
                // Sixteen bits that become a single are a bfloat16.
                kind = match (size, format) {
                    (1, _) => Kind::Integer,
                    (2, Format::F32) => {
                        Kind::Float(Format::among(roles(word) & Roles::F16).next().unwrap_or(Format::Bf16))
                    }
                    _ => kind,
                };
            }
            let value = self.value(
                Reading { site, address: at, bytes: size as u32, kind, roles: roles(word) },
                thresholds,
            );
            bytes[done..done + size].copy_from_slice(&value.to_le_bytes()[..size]);
            done += size;
        }
    }
}
