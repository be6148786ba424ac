//! What a launch leaves open: the values that a right translation need not reproduce.

use redden_interpreter::{Registers, Step};
use redden_sass::op::*;
use redden_sass::{Pred, PredSrc, Src, Value};
use rustc_hash::FxHashMap;

use super::races::Thread;
use super::trace::each_lane;
use super::{Doubt, Experiment};
use crate::analysis::{Roles, sets_all_ones};
use crate::format::Format;

/// By site and by a warp's first thread, a mask of lanes.
pub type Lanes = FxHashMap<(usize, Thread), u32>;

#[derive(Default)]
pub struct Latitude {
    /// The instructions that may give any value.
    pub values: Lanes,
    /// Why the first of them may.
    pub cause: Option<Doubt>,
    /// Some load was out of bounds, and might as well have faulted.
    pub strays: bool,
    /// Why not only a value, but the whole launch has no defined result.
    pub void: Option<Doubt>,
}

impl Latitude {
    pub fn open(&mut self, at: (usize, Thread), lanes: u32, step: &Step, what: &str) {
        *self.values.entry(at).or_default() |= lanes;
        self.cause.get_or_insert_with(|| Doubt::undefined(what, step.instruction));
    }

    pub fn make_void(&mut self, step: &Step, what: &str) {
        self.void.get_or_insert_with(|| Doubt::undefined(what, step.instruction));
    }

    pub fn is_empty(&self) -> bool {
        self.cause.is_none() && self.void.is_none()
    }
}

const MOST_BLOCKS_OF_SMALL_GRID: u32 = 40;

fn lanes_where(step: &Step, holds: impl Fn(usize) -> bool) -> u32 {
    each_lane(step.lanes).fold(0, |lanes, lane| lanes | u32::from(holds(lane)) << lane)
}

/// The lanes in which SASS defines a result that C++ or HIP does not, so that another compiler's may differ.
pub fn open_in_source(
    experiment: &Experiment,
    site: usize,
    step: &Step,
    registers: &Registers,
) -> Option<(&'static str, u32)> {
    let signed = |src: Src| {
        let words = experiment.operand(src, 0, registers)?;
        Some(words.map(|word| i64::from(word as i32) * if src.neg { -1 } else { 1 }))
    };
    let carries = |carry: PredSrc| carry.pred != Pred::True;
    let overflows = |sum: &dyn Fn(usize) -> i64| {
        ("may overflow a signed integer", lanes_where(step, |lane| i32::try_from(sum(lane)).is_err()))
    };
    // SASS does not say which arithmetic is signed. It is taken to be where it steers a huge grid; in a small one, what
    // overflows is meant to.
    let is_huge = experiment.options.sample.is_some()
        && experiment.launch.grid.iter().any(|&blocks| blocks > MOST_BLOCKS_OF_SMALL_GRID)
        && experiment.original.flow.uses[site]
            .any(Roles::INDEX | Roles::COMPARED | Roles::UPPER | Roles::POINTER);
    let (what, lanes) = match step.instruction.op {
        Op::Convert(ConvertOp::FloatToInt {
            src,
            from: from @ (FloatType::F32 | FloatType::F64),
            to,
            ..
        }) => {
            let format = if from == FloatType::F64 { Format::F64 } else { Format::F32 };
            let values = experiment.floats(src, format, registers)?;
            let limit = 2f64.powi(to.bits() as i32 - i32::from(to.signed()));
            let range = if to.signed() { -limit..limit } else { -0.99..limit };
            (
                "converts a float that is out of range",
                lanes_where(step, |lane| !range.contains(&values[lane])),
            )
        }
        // `__powf` goes by way of this in CUDA, and not in HIP.
        Op::Float(FloatOp::Approximate { src, function: Approximation::Log2, .. }) => {
            let values = experiment.floats(src, Format::F32, registers)?;
            ("takes the logarithm of a negative number", lanes_where(step, |lane| values[lane] < 0.0))
        }
        Op::Integer(IntegerOp::MulAdd { a, b, c, part: MulPart::Low, carry_in, .. })
            if is_huge && !carries(carry_in) =>
        {
            let (a, b, c) = (signed(a)?, signed(b)?, signed(c)?);
            overflows(&|lane| a[lane] * b[lane] + c[lane])
        }
        Op::Integer(IntegerOp::ShiftAdd {
            a, b, shift, part: LeaPart::Low, carry_out: Pred::True, ..
        }) if is_huge => {
            let (a, b) = (signed(a)?, signed(b)?);
            overflows(&|lane| (a[lane] << shift) + b[lane])
        }
        Op::Integer(IntegerOp::Add {
            srcs,
            carry_out: [Pred::True, Pred::True],
            carry_in,
            width: Width::W32,
            ..
        }) if is_huge && !carry_in.into_iter().any(carries) => {
            let (a, b, c) = (signed(srcs[0])?, signed(srcs[1])?, signed(srcs[2])?);
            overflows(&|lane| a[lane] + b[lane] + c[lane])
        }
        Op::Integer(IntegerOp::Shift {
            low,
            amount: Src { value: Value::Imm(shift @ 0..32), .. },
            right: false,
            keep_high: false,
            ..
        }) if is_huge => {
            let low = signed(low)?;
            overflows(&|lane| low[lane] << shift)
        }
        Op::Integer(IntegerOp::Shift { amount, ty, wrap: false, .. }) => {
            let amount = experiment.operand(amount, 0, registers)?;
            ("shifts by too much", lanes_where(step, |lane| amount[lane] >= ty.bits()))
        }
        _ => return None,
    };
    (lanes != 0).then_some((what, lanes))
}

/// Whether this is a product beyond 31 bits, of factors that are both too large to be the size of an element.
pub fn multiplies_widely(experiment: &Experiment, step: &Step, registers: &Registers) -> Option<bool> {
    const LARGEST_ELEMENT: i32 = 4096;
    let Op::Integer(IntegerOp::MulAdd { a, b, part: MulPart::Wide, .. }) = step.instruction.op else {
        return None;
    };
    experiment.options.sample?;
    let (a, b) = (experiment.operand(a, 0, registers)?, experiment.operand(b, 0, registers)?);
    let is_wide = |a: i32, b: i32| a.min(b) > LARGEST_ELEMENT && a.checked_mul(b).is_none();
    Some(lanes_where(step, |lane| is_wide(a[lane] as i32, b[lane] as i32)) != 0)
}

/// Finds the quotients of divisions by zero. An integer division begins by converting its divisor to a float.
/// Before or after that it makes ready an answer of all ones, as the complement of the divisor or as a constant.
#[derive(Default)]
pub struct Divisions {
    /// By warp, the lanes that have divided by zero.
    by_zero: FxHashMap<Thread, u32>,
    cause: Option<Doubt>,
    answers: Lanes,
}

impl Divisions {
    pub fn watch(
        &mut self,
        experiment: &Experiment,
        site: usize,
        step: &Step,
        registers: &Registers,
    ) -> Option<()> {
        const COMPLEMENT_OF_B: u8 = 0x33;
        const ALL_ONES: Value = Value::Imm(0xffff_ffff);
        let answer = match step.instruction.op {
            Op::Convert(ConvertOp::IntToFloat { src, from, .. })
                if experiment.original.idioms[site].begins_division =>
            {
                let low = experiment.operand(src, 0, registers)?;
                let high = if from.bits() == 64 { experiment.operand(src, 1, registers)? } else { low };
                let lanes = Some(lanes_where(step, |lane| low[lane] | high[lane] == 0))
                    .filter(|&lanes| lanes != 0)?;
                *self.by_zero.entry(experiment.warp(step)).or_default() |= lanes;
                self.cause.get_or_insert_with(|| Doubt::undefined("may divide by zero", step.instruction));
                0
            }
            Op::Integer(IntegerOp::Logic { srcs: [_, divisor, _], table: COMPLEMENT_OF_B, .. }) => {
                let divisor = experiment.operand(divisor, 0, registers)?;
                lanes_where(step, |lane| divisor[lane] == 0)
            }
            Op::Integer(IntegerOp::Select { b: Src { value: ALL_ONES, .. }, condition, .. }) => {
                step.lanes & !registers.test(condition)
            }
            _ if sets_all_ones(step.instruction) => step.lanes,
            _ => 0,
        };
        (answer != 0).then(|| *self.answers.entry((site, experiment.warp(step))).or_default() |= answer)
    }

    pub fn finish(mut self, source: &mut Latitude) {
        let Some(cause) = self.cause else { return };
        self.answers.retain(|(_, warp), lanes| {
            *lanes &= self.by_zero.get(warp).unwrap_or(&0);
            *lanes != 0
        });
        if self.answers.is_empty() {
            source.void.get_or_insert(cause);
        } else {
            source.values.extend(self.answers);
            source.cause.get_or_insert(cause);
        }
    }
}
