//! An estimate of the cycles that instructions take to issue, from AMD's published rates.
//!
//! It adds up the time of all units, although they work at once, and knows nothing of latencies or caches.

use redden_target::IssueCycles;

use super::operation::{Kind, Operation, Type, Width};
use super::{CrossLane, Element, LANES, Op, Row, Space, each_lane};

/// Of transcendental functions and products of whole words.
const QUARTER_RATE: u32 = 4;
/// Each gives a word in a cycle.
const LDS_BANKS: usize = 32;

/// Without the time in LDS, which depends on the addresses.
pub fn to_issue(op: &Op, rates: IssueCycles) -> u32 {
    match op {
        Op::Nop | Op::Wait(_) => 0,
        Op::Vector(vector) | Op::CrossLane(CrossLane::Uniform { vector, .. }) => {
            of_vector(vector.operation, rates)
        }
        Op::Matrix(matrix) => match matrix.inputs[0] {
            Element::I4 => rates.matrix[2],
            Element::I8 | Element::E4M3 | Element::E5M2 => rates.matrix[1],
            _ => rates.matrix[0],
        },
        Op::Transfer(transfer) if transfer.space == Space::Lds => 0,
        // The first cache moves a word for each lane in a cycle.
        Op::Transfer(transfer) => transfer.words() as u32,
        _ => 1,
    }
}

fn of_vector(operation: &Operation, rates: IssueCycles) -> u32 {
    let has = |wanted: fn(Type) -> bool| operation.sources().chain(operation.result).any(wanted);
    let multiplies_words = matches!(
        operation.mnemonic,
        "v_mul_lo_u32" | "v_mul_hi_u32" | "v_mul_hi_i32" | "v_mad_u64_u32" | "v_mad_i64_i32"
    );
    if has(|ty| ty.width == Width::Double && matches!(ty.kind, Kind::Float | Kind::Unflushed)) {
        rates.double
    } else if operation.is_transcendental() || multiplies_words {
        QUARTER_RATE
    } else {
        1 + u32::from(has(|ty| ty.width == Width::Double))
    }
}

/// As many as the busiest bank has words to give. Lanes that name the same word share it.
pub fn in_lds(addresses: &Row, lanes: u32, words: usize) -> u32 {
    let mut starts = [u32::MAX; LANES];
    each_lane(lanes).for_each(|lane| starts[lane] = addresses.0[lane] / 4);
    starts.sort_unstable();
    let (mut banks, mut next) = ([0; LDS_BANKS], 0);
    for start in starts.into_iter().take(lanes.count_ones() as usize) {
        (start.max(next)..start + words as u32).for_each(|word| banks[word as usize % LDS_BANKS] += 1);
        next = start + words as u32;
    }
    banks.into_iter().fold(1, u32::max)
}
