//! Tensor-core instructions.
//!
//! All fragments have one pattern. A register holds part of a row (of a column, for B): `lane / 4` is the
//! row and `lane % 4` the place along it. Further registers hold the lower eight rows, if there are sixteen,
//! and then the next stretch of each.

use super::Executor;
use crate::Undefined;
use crate::error::Outcome;
use crate::lanes::{ALL_LANES, Row, WARP_SIZE, has, row};
use crate::number::{self, Accumulation, BF16, Class, E4M3, E5M2, F16, F32, F64, Format, TF32};
use redden_sass::Reg;
use redden_sass::op::{Element, MatrixOp, Rounding, Shape, Space};

#[derive(Clone, Copy)]
enum Kind {
    Float(Format),
    Integer { signed: bool },
    Bit { xor: bool },
}

/// The bits that an element takes in a register, and what they mean.
fn describe(element: Element) -> (usize, Kind) {
    match element {
        Element::F16 => (16, Kind::Float(F16)),
        Element::Bf16 => (16, Kind::Float(BF16)),
        Element::Tf32 => (32, Kind::Float(TF32)),
        Element::F32 => (32, Kind::Float(F32)),
        Element::F64 => (64, Kind::Float(F64)),
        Element::E4m3 => (8, Kind::Float(E4M3)),
        Element::E5m2 => (8, Kind::Float(E5M2)),
        Element::BitAnd => (1, Kind::Bit { xor: false }),
        Element::BitXor => (1, Kind::Bit { xor: true }),
        Element::U4 => (4, Kind::Integer { signed: false }),
        Element::S4 => (4, Kind::Integer { signed: true }),
        Element::U8 => (8, Kind::Integer { signed: false }),
        Element::S8 => (8, Kind::Integer { signed: true }),
        Element::S32 => (32, Kind::Integer { signed: true }),
    }
}

/// How a matrix is spread over a warp.
#[derive(Clone, Copy)]
struct Fragment {
    rows: usize,
    columns: usize,
    bits: usize,
    /// Neighbours in a row that one lane holds.
    run: usize,
}

impl Fragment {
    fn factor(rows: u8, columns: u16, bits: usize) -> Self {
        Self { rows: rows.into(), columns: columns.into(), bits, run: (32 / bits).max(1) }
    }

    fn sum(shape: Shape, bits: usize) -> Self {
        Self { rows: shape.m.into(), columns: shape.n.into(), bits, run: 2 }
    }

    fn registers(self) -> usize {
        (self.rows * self.columns * self.bits).div_ceil(32 * WARP_SIZE)
    }

    /// For each element in order of rows: its lane, and its first bit in that lane's registers.
    fn places(self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.rows).flat_map(move |row| {
            (0..self.columns).map(move |column| {
                let stretch = column / (4 * self.run) * (self.rows / 8) + row / 8;
                (row % 8 * 4 + column / self.run % 4, (stretch * self.run + column % self.run) * self.bits)
            })
        })
    }
}

/// An 8 by 8 matrix of 16-bit values, transposed.
fn transposed(matrix: Row) -> Row {
    let element = |row: usize, column: usize| matrix[row * 4 + column / 2] >> (column % 2 * 16) & 0xffff;
    row(|lane| element(lane % 4 * 2, lane / 4) | element(lane % 4 * 2 + 1, lane / 4) << 16)
}

fn integers(elements: &[u64], bits: usize, signed: bool) -> Vec<i64> {
    let value =
        |&element: &u64| if signed { (element << (64 - bits)) as i64 >> (64 - bits) } else { element as i64 };
    elements.iter().map(value).collect()
}

/// A format narrower than its place lies in the high bits.
fn floats(elements: &[u64], bits: usize, format: Format) -> Vec<Class> {
    elements.iter().map(|element| format.decode(element >> (bits as u32 - format.bits()))).collect()
}

/// Applies `dot` to each row of `a`, row of `b` and element of `c`.
fn products<T, C: Copy>(a: &[T], b: &[T], c: &[C], k: usize, dot: impl Fn(&[T], &[T], C) -> u64) -> Vec<u64> {
    let pairs = a.chunks(k).flat_map(|a| b.chunks(k).map(move |b| (a, b)));
    pairs.zip(c).map(|((a, b), &c)| dot(a, b, c)).collect()
}

fn dot_doubles(a: &[u64], b: &[u64], addend: u64) -> u64 {
    a.iter().zip(b).fold(addend, |sum, (&a, &b)| {
        match number::fma(F64.decode(a), F64.decode(b), F64.decode(sum), Rounding::Nearest) {
            Class::Nan => number::double_nan(&[a, b, sum]),
            value => F64.encode(value, Rounding::Nearest),
        }
    })
}

impl Executor<'_, '_> {
    pub(super) fn matrix(&mut self, op: &MatrixOp) -> Outcome {
        if self.lanes != ALL_LANES {
            self.undefined(Undefined::InactiveLane);
        }
        match *op {
            MatrixOp::MulAdd { dst, a, b, c, shape, a_type, b_type, accumulator, saturate } => {
                let [(a_bits, a_kind), (b_bits, b_kind), (c_bits, c_kind)] =
                    [a_type, b_type, accumulator].map(describe);
                let (sum, k) = (Fragment::sum(shape, c_bits), usize::from(shape.k));
                let a = self.gather(a, Fragment::factor(shape.m, shape.k, a_bits));
                let b = self.gather(b, Fragment::factor(shape.n, shape.k, b_bits));
                let c = self.gather(c, sum);
                let result = match (a_kind, b_kind, c_kind) {
                    (
                        Kind::Integer { signed: a_signed },
                        Kind::Integer { signed: b_signed },
                        Kind::Integer { .. },
                    ) => products(
                        &integers(&a, a_bits, a_signed),
                        &integers(&b, b_bits, b_signed),
                        &c,
                        k,
                        |a, b, c| {
                            let total =
                                a.iter().zip(b).map(|(a, b)| a * b).sum::<i64>() + i64::from(c as i32);
                            u64::from(if saturate {
                                total.clamp(i32::MIN.into(), i32::MAX.into())
                            } else {
                                total
                            } as u32)
                        },
                    ),
                    (Kind::Bit { xor }, Kind::Bit { .. }, Kind::Integer { .. }) => {
                        products(&a, &b, &c, k, |a, b, c| {
                            let ones: u64 =
                                a.iter().zip(b).map(|(a, b)| if xor { a ^ b } else { a & b }).sum();
                            (ones + c) & 0xffff_ffff
                        })
                    }
                    (Kind::Float(a_format), Kind::Float(b_format), Kind::Float(c_format)) => {
                        let unit =
                            Accumulation::new(self.kernel.launch.module.arch, [a_format, b_format], c_format);
                        let (x, y) = (floats(&a, a_bits, a_format), floats(&b, b_bits, b_format));
                        let exact = if c_format == F64 {
                            products(&a, &b, &c, k, dot_doubles)
                        } else {
                            products(&x, &y, &c, k, |x, y, c| unit.dot(x, y, c))
                        };
                        match self.kernel.options.perturbation {
                            None => exact,
                            Some(by) => {
                                let both = Vec::from_iter(exact.into_iter().zip(c));
                                products(&x, &y, &both, k, |x, y, (exact, c)| unit.moved(exact, x, y, c, by))
                            }
                        }
                    }
                    _ => return Err(self.unsupported("a matrix product that mixes kinds of element")),
                };
                self.host.report.matrix |= matches!(c_kind, Kind::Float(_));
                self.scatter(dst, sum, &result);
            }
            MatrixOp::Load { dst, address, count, transpose } => {
                let addresses = self.addresses(address, Space::Shared);
                for index in 0..count {
                    let mut matrix = [0; WARP_SIZE];
                    for (lane, words) in (8 * usize::from(index)..).zip(matrix.chunks_mut(4)) {
                        let line = if has(self.lanes, lane) {
                            self.load(lane, Space::Shared, addresses[lane], 16)?
                        } else {
                            0
                        };
                        words.copy_from_slice(&[0, 32, 64, 96].map(|at| (line >> at) as u32));
                    }
                    self.write(dst.plus(index), if transpose { transposed(matrix) } else { matrix });
                }
            }
            MatrixOp::Store { src, address, count, transpose } => {
                let addresses = self.addresses(address, Space::Shared);
                for index in 0..count {
                    let matrix = self.register(src.plus(index));
                    let matrix = if transpose { transposed(matrix) } else { matrix };
                    for (lane, words) in (8 * usize::from(index)..).zip(matrix.chunks(4)) {
                        let line = words.iter().rfold(0, |line, &word| line << 32 | u128::from(word));
                        if has(self.lanes, lane) {
                            self.store(lane, Space::Shared, addresses[lane], 16, line)?;
                        }
                    }
                }
            }
            MatrixOp::WidenNibbles { dst, src } => {
                let elements = self.gather(src, Fragment::factor(8, 32, 4));
                self.scatter(dst, Fragment::factor(8, 32, 8), &elements);
            }
            MatrixOp::Transpose { dst, src } => self.write(dst, transposed(self.register(src))),
        }
        Ok(())
    }

    /// The elements of a fragment, in order of rows.
    fn gather(&self, first: Reg, fragment: Fragment) -> Vec<u64> {
        let rows: Vec<Row> =
            (0..=fragment.registers()).map(|index| self.register(first.plus(index as u8))).collect();
        let element = |(lane, bit): (usize, usize)| {
            let pair = u64::from(rows[bit / 32 + 1][lane]) << 32 | u64::from(rows[bit / 32][lane]);
            pair >> (bit % 32) & (u64::MAX >> (64 - fragment.bits))
        };
        fragment.places().map(element).collect()
    }

    fn scatter(&mut self, first: Reg, fragment: Fragment, elements: &[u64]) {
        let mut rows = vec![[0; WARP_SIZE]; fragment.registers() + 1];
        for ((lane, bit), element) in fragment.places().zip(elements) {
            rows[bit / 32][lane] |= (element << (bit % 32)) as u32;
            rows[bit / 32 + 1][lane] |= (element >> 32) as u32;
        }
        for (index, &row) in rows[..fragment.registers()].iter().enumerate() {
            self.write(first.plus(index as u8), row);
        }
    }
}
