//! A run of the original in which all that the launch leaves open is varied.
//!
//! The interpreter itself varies orders and garbage, and moves approximate functions, matrix products and atomic sums.
//! The rest is done here, from outside: open values are replaced, and what another compiler rounds differently is moved.

use redden_interpreter::{Access, AccessKind, Observer, Perturbation, Registers, Step};
use redden_memory::Memory;
use redden_sass::op::*;
use redden_sass::{Reg, SpecialReg, Src, Value};

use super::races::Thread;
use super::trace::{Course, each_lane, words};
use super::{Experiment, Trace};
use crate::analysis::{Roles, written_registers};
use crate::format::Format;
use redden_random::Random;

/// Results move by up to this many times their error, so that they go past wherever a right translation's may be.
pub const GAIN: f64 = 8.0;

pub struct Perturber<'a> {
    experiment: &'a Experiment<'a>,
    trace: &'a Trace,
    memory: &'a Memory,
    run: u64,
    site: usize,
    /// Whether to vary what another compiler of the same source might, too.
    foreign: bool,
    /// Whether every rounding may differ, as when another library works out a function by other steps.
    has_library_code: bool,
    /// The operation in progress, as `a * b + c` in each lane.
    terms: [[f64; 32]; 3],
    /// The lanes in which it has read a word that threads race for, and the singles that it has added to atomically.
    racing: u32,
    sums: Vec<u64>,
    course: Course,
}

/// Runs come in pairs that move each result in opposite directions.
pub fn perturbation(run: u64) -> Perturbation {
    Perturbation { seed: run / 2, gain: if run.is_multiple_of(2) { GAIN } else { -GAIN } }
}

/// Replaces the numbers of one format in a register or pair.
fn change(registers: &mut Registers, lanes: u32, reg: Reg, format: Format, new: impl Fn(usize, u64) -> u64) {
    let (mut low, mut high) = (registers.get(reg), [0; 32]);
    if format == Format::F64 {
        high = registers.get(reg.plus(1));
    }
    for lane in each_lane(lanes) {
        let old = u64::from(high[lane]) << 32 | u64::from(low[lane]);
        let bits = match format {
            Format::F16 | Format::Bf16 => new(lane, old >> 16) << 16 | new(lane, old & 0xffff),
            Format::F32 | Format::F64 => new(lane, old),
        };
        (low[lane], high[lane]) = (bits as u32, (bits >> 32) as u32);
    }
    registers.set(reg, lanes, &low);
    if format == Format::F64 {
        registers.set(reg.plus(1), lanes, &high);
    }
}

fn rounds_to_nearest(mode: FloatMode) -> Option<Format> {
    let format = if mode.precision == Precision::Double { Format::F64 } else { Format::F32 };
    (mode.rounding == Rounding::Nearest).then_some(format)
}

impl<'a> Perturber<'a> {
    pub fn new(
        experiment: &'a Experiment<'a>,
        trace: &'a Trace,
        memory: &'a Memory,
        run: u64,
        foreign: bool,
    ) -> Self {
        Self {
            experiment,
            trace,
            memory,
            run,
            site: 0,
            foreign,
            has_library_code: foreign && experiment.original.approximates(),
            terms: [[0.0; 32]; 3],
            racing: 0,
            sums: Vec::new(),
            course: Course::default(),
        }
    }

    /// Spoils the words that threads raced to write, and gives the run's course.
    pub fn finish(self) -> Course {
        for (&(owner, address), &is_written) in &self.trace.raced {
            if owner.is_none() && is_written {
                self.update(address, |old| self.any_value(old, address));
            }
        }
        self.course
    }

    fn update(&self, address: u64, new: impl Fn(u32) -> u32) {
        // What the run could not touch needs no change.
        _ = self.memory.accessor().update(address, 4, |old| new(old as u32).into());
    }

    /// Another value for a word that may have any. Between them the runs change every bit, yet an index stays small.
    fn any_value(&self, old: u32, place: u64) -> u32 {
        let mut random = Random::new(&[self.run, place]);
        let choices = [!old, old.wrapping_add(1), 0, old.wrapping_sub(1), random.below(64) as u32];
        choices.get(self.run as usize).copied().unwrap_or_else(|| random.pick(&choices))
    }

    fn replace_open_values(&mut self, site: usize, step: &Step, registers: &mut Registers) {
        let latitudes = self.trace.latitudes(self.foreign).filter(|latitude| !latitude.values.is_empty());
        let open = latitudes.filter_map(|latitude| latitude.values.get(&(site, self.experiment.warp(step))));
        let lanes = step.lanes & open.fold(std::mem::take(&mut self.racing), |all, lanes| all | lanes);
        if lanes == 0 {
            return;
        }
        let is_clock = matches!(
            step.instruction.op,
            Op::Integer(IntegerOp::ReadSpecial {
                register: SpecialReg::Clock(_) | SpecialReg::GlobalTimer(_),
                ..
            })
        );
        let Thread(first) = self.experiment.warp(step);
        for reg in written_registers(&step.instruction.op) {
            let old = registers.get(reg);
            let new = |lane: usize| match is_clock {
                // Time still runs forwards.
                true => old[lane].wrapping_mul(2 + self.run as u32).wrapping_add(1),
                false => self.any_value(old[lane], (first + lane as u64) << 16 ^ site as u64),
            };
            registers.set(reg, lanes, &std::array::from_fn(new));
        }
    }

    /// Moves a number by some units in the last place of `size`.
    fn nudged(&self, bits: u64, format: Format, size: f64) -> u64 {
        // Moves at two sites must not cancel in every run.
        let by = Perturbation { seed: (self.run / 2) ^ (self.site as u64) << 8, ..perturbation(self.run) };
        let share = by.share(format.encode(size.abs()), format.fraction_bits() as u32);
        let moved = format.decode(bits) + share * (size.abs() * format.epsilon()).max(format.decode(1));
        if moved.is_finite() && size != 0.0 { format.encode(moved) } else { bits }
    }

    fn nudge(&self, registers: &mut Registers, lanes: u32, reg: Reg, format: Format) {
        change(registers, lanes, reg, format, |_, bits| self.nudged(bits, format, format.decode(bits)));
    }

    /// The product in progress as it is rounded, unless that could make no difference.
    fn rounded_product(&self, lane: usize, format: Format) -> Option<f64> {
        let [a, b, _] = self.terms.each_ref().map(|term| term[lane]);
        let product = format.decode(format.encode(a * b));
        let underflows = product == 0.0 && a != 0.0 && b != 0.0;
        let is_exact = a.mul_add(b, -product) == 0.0 && !underflows && !self.has_library_code;
        (a.is_finite() && b.is_finite() && !is_exact).then_some(if underflows {
            format.decode(1)
        } else {
            product
        })
    }

    fn move_roundings(&self, site: usize, step: &Step, registers: &mut Registers) -> Option<()> {
        let (idiom, lanes, [a, _, c]) = (self.experiment.original.idioms[site], step.lanes, &self.terms);
        // A product overflows only if it is rounded. Half the runs do the opposite of the original.
        let flips = |product: f64| product.is_infinite() && self.run.is_multiple_of(2);
        match step.instruction.op {
            // The interpreter goes no further with a reciprocal than its error, and leaves exact results alone.
            Op::Float(FloatOp::Approximate { dst, function, .. }) => {
                let is_exact = |lane| registers.get(dst)[lane] << (32 - Format::F32.fraction_bits()) == 0;
                let lanes = match function {
                    _ if idiom.seeds_division => 0,
                    Approximation::Reciprocal => lanes,
                    Approximation::ReciprocalHigh | Approximation::ReciprocalSqrtHigh => 0,
                    _ => each_lane(lanes)
                        .filter(|&lane| self.foreign && is_exact(lane))
                        .map(|lane| 1 << lane)
                        .sum(),
                };
                self.nudge(registers, lanes, dst, Format::F32);
            }
            // This is how ptxas doubles a number.
            Op::Float(FloatOp::Add { dst, a: x, b: y, mode }) if x == y && self.foreign => {
                let format = rounds_to_nearest(mode)?;
                let overflows = |lane: usize, bits| a[lane].is_finite() && flips(format.decode(bits));
                change(registers, lanes, dst, format, |lane, bits| bits - u64::from(overflows(lane, bits)));
            }
            Op::Float(FloatOp::Add { dst, mode, .. }) => {
                let format = rounds_to_nearest(mode)?;
                let fuses = idiom.adds_products.map(|is_product| is_product && self.foreign);
                let rounds = idiom.sums_for_swap || self.has_library_code;
                (rounds || fuses.contains(&true)).then_some(())?;
                change(registers, lanes, dst, format, |lane, bits| {
                    let (sum, terms) = (format.decode(bits), [a[lane], c[lane]]);
                    let is_exact = sum - terms[0] == terms[1] && sum - terms[1] == terms[0];
                    let products =
                        terms.into_iter().zip(fuses).filter(|&(_, fuses)| fuses).map(|(term, _)| term.abs());
                    self.nudged(
                        bits,
                        format,
                        products.fold(if rounds && !is_exact { sum.abs() } else { 0.0 }, f64::max),
                    )
                });
            }
            Op::Float(FloatOp::Fma { dst, mode, .. }) if idiom.sums_for_swap => {
                self.nudge(registers, lanes, dst, rounds_to_nearest(mode)?);
            }
            Op::Float(FloatOp::Mul { dst, mode, .. }) if self.foreign => {
                let format = rounds_to_nearest(mode)?;
                change(registers, lanes, dst, format, |lane, bits| {
                    match self.rounded_product(lane, format) {
                        // The finite number next to it.
                        Some(product) if flips(product) => format.encode(product) - 1,
                        Some(product) => {
                            self.nudged(bits, format, product.abs().max(format.decode(bits).abs()))
                        }
                        None => bits,
                    }
                });
            }
            Op::Float(FloatOp::Fma { dst, mode, .. }) if self.foreign => {
                let format = rounds_to_nearest(mode)?;
                change(registers, lanes, dst, format, |lane, bits| {
                    match self.rounded_product(lane, format) {
                        Some(product) if flips(product) => format.encode(product + c[lane]),
                        Some(product) if self.has_library_code => {
                            self.nudged(bits, format, product.abs().max(format.decode(bits).abs()))
                        }
                        Some(product) => self.nudged(bits, format, product),
                        None => bits,
                    }
                });
            }
            // Each library selects the results of special cases of its own, such as 1 for a large `tanh` or `x` for `hypot(x, 0)`.
            Op::Float(FloatOp::Select { dst, b, .. }) if self.has_library_code => {
                let ends_function = b.value == Value::Imm(f32::INFINITY.to_bits().into());
                change(registers, lanes, dst, Format::F32, |_, bits| match Format::F32.decode(bits).abs() {
                    size if size == 1.0 || ends_function => self.nudged(bits, Format::F32, size),
                    _ => bits,
                });
            }
            Op::Half(
                HalfOp::Add { dst, mode, .. } | HalfOp::Mul { dst, mode, .. } | HalfOp::Fma { dst, mode, .. },
            ) => {
                let multiplies = !matches!(step.instruction.op, Op::Half(HalfOp::Add { .. }));
                (idiom.sums_for_swap || (self.foreign && multiplies)).then_some(())?;
                self.nudge(
                    registers,
                    lanes,
                    dst,
                    if mode.ty == HalfType::F16 { Format::F16 } else { Format::Bf16 },
                );
            }
            _ => {}
        }
        Some(())
    }

    /// Any quiet NaN will do for one that arithmetic gave. redden keeps NVIDIA's, but for doubles. Another library's
    /// zeros may have either sign too.
    fn exchange_special_values(&self, site: usize, step: &Step, registers: &mut Registers) {
        for &(reg, roles) in self.experiment.original.flow.floats.get(&site).into_iter().flatten() {
            let mut formats = Format::among(roles.without(Roles::F64_HIGH));
            let Some(format) = formats.next().filter(|&format| self.foreign || format == Format::F64) else {
                continue;
            };
            let sign = Random::new(&[self.run, site as u64]).below(2) << (8 * format.bytes() - 1);
            change(registers, step.lanes, reg, format, |_, bits| match format.magnitude(bits) {
                _ if format.is_nan(bits) => format.quiet_nan() | sign,
                0 if self.has_library_code && matches!(step.instruction.op, Op::Float(_)) => bits ^ sign,
                _ => bits,
            });
        }
    }

    /// CUDA's atomic sum flushes denormals, and HIP's keeps them.
    fn move_tiny_sums(&mut self) {
        while let Some(address) = self.sums.pop() {
            let denormal = perturbation(self.run).gain as f32 * f32::MIN_POSITIVE;
            self.update(address, |old| (f32::from_bits(old) + denormal).to_bits());
        }
    }
}

impl Observer for Perturber<'_> {
    fn before(&mut self, step: &Step, registers: &Registers) {
        let (terms, mode): ([Option<Src>; 3], _) = match step.instruction.op {
            Op::Float(FloatOp::Add { a, b, mode, .. }) => ([Some(a), None, Some(b)], mode),
            _ if !self.foreign => return,
            Op::Float(FloatOp::Mul { a, b, mode, .. }) => ([Some(a), Some(b), None], mode),
            Op::Float(FloatOp::Fma { a, b, c, mode, .. }) => ([a, b, c].map(Some), mode),
            _ => return,
        };
        let Some(format) = rounds_to_nearest(mode) else { return };
        // A constant that cannot be read from here counts as one that is not round.
        let read = |src| self.experiment.floats(src, format, registers).unwrap_or([1.0 / 3.0; 32]);
        self.terms = terms.map(|src| src.map(read).unwrap_or_default());
    }

    fn access(&mut self, step: &Step, access: &Access) {
        self.course.add(access.address);
        if !self.trace.raced.is_empty() && !matches!(access.kind, AccessKind::Store(_)) {
            let mut words = words(self.experiment.block_number(step.block), access);
            self.racing |= u32::from(words.any(|word| self.trace.raced.contains_key(&word))) << access.lane;
        }
        if let Op::Atomic(AtomicOp::Update { function: AtomicFunction::Add, ty: AtomicType::F32, .. }) =
            step.instruction.op
            && self.foreign
        {
            self.sums.push(access.address);
        }
    }

    fn after(&mut self, step: &Step, registers: &mut Registers) {
        let graph = &self.experiment.original.graph;
        let Some(site) = graph.site(step.site.function, step.site.label.index()) else { return };
        self.site = site;
        self.course.add(site as u64);
        self.move_roundings(site, step, registers);
        self.exchange_special_values(site, step, registers);
        self.move_tiny_sums();
        self.replace_open_values(site, step, registers);
    }
}
