//! Recurrent networks, one sequence at a time.
//!
//! The gradient runs the network forward again, so nothing but the input and the dropout's seed need be kept.

use std::ops::Range;

use redden_random::Random;

use super::pointwise::sigmoid;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    Relu,
    Tanh,
    /// Its gates are input, forget, cell and output.
    Lstm,
    /// Its gates are reset, update and new.
    Gru,
}

#[derive(Clone, Copy, Debug)]
pub struct Network {
    pub cell: Cell,
    pub layers: usize,
    pub directions: usize,
    pub inputs: usize,
    pub hidden: usize,
    /// Fewer than `hidden`, if an LSTM's output is projected.
    pub outputs: usize,
    /// Whether the input's product has a bias, and the state's.
    pub has_bias: [bool; 2],
    /// The share of each layer's output that is dropped on its way to the next.
    pub dropout: f64,
}

/// Where the weights of one direction of one layer lie. A matrix has a row for each unit of each gate.
#[derive(Clone, Debug)]
pub struct Unit {
    /// For the input, and for the state.
    pub matrices: [Range<usize>; 2],
    pub projection: Range<usize>,
    pub biases: [Range<usize>; 2],
}

/// One sequence, or the gradient by it.
#[derive(Clone, Debug, Default)]
pub struct Sequence {
    /// The input or output at each time.
    pub steps: Vec<Vec<f64>>,
    /// For each direction of each layer.
    pub states: Vec<Vec<f64>>,
    pub cells: Vec<Vec<f64>>,
}

/// What one unit computed at one time.
struct Moment {
    time: usize,
    state: Vec<f64>,
    cell: Vec<f64>,
    /// After their activations. A GRU has a fourth: the state's part of the new gate.
    gates: Vec<f64>,
    new_cell: Vec<f64>,
    unprojected: Vec<f64>,
}

/// What one layer was given and computed.
struct Layer {
    input: Vec<Vec<f64>>,
    /// The factors that dropout put on that input.
    kept: Vec<Vec<f64>>,
    moments: Vec<Vec<Moment>>,
}

fn times(matrix: &[f64], bias: &[f64], x: &[f64]) -> Vec<f64> {
    let dot = |(k, row): (usize, &[f64])| {
        row.iter().zip(x).fold(*bias.get(k).unwrap_or(&0.0), |sum, (w, x)| sum + w * x)
    };
    matrix.chunks(x.len()).enumerate().map(dot).collect()
}

/// Adds the gradients of a product `matrix * x` to those of the matrix and of `x`.
fn times_backward(matrix: &[f64], x: &[f64], dy: &[f64], of_matrix: &mut [f64], dx: &mut [f64]) {
    for ((row, of_row), dy) in matrix.chunks(x.len()).zip(of_matrix.chunks_mut(x.len())).zip(dy) {
        of_row.iter_mut().zip(x).for_each(|(sum, x)| *sum += dy * x);
        dx.iter_mut().zip(row).for_each(|(sum, weight)| *sum += dy * weight);
    }
}

impl Network {
    pub fn gates(&self) -> usize {
        match self.cell {
            Cell::Relu | Cell::Tanh => 1,
            Cell::Gru => 3,
            Cell::Lstm => 4,
        }
    }

    /// All matrices come first, and then all biases, as in cuDNN.
    pub fn units(&self) -> Vec<Unit> {
        let (rows, mut end) = (self.gates() * self.hidden, 0);
        let mut take = |count: usize| {
            end += count;
            end - count..end
        };
        let mut units = Vec::from_iter((0..self.layers * self.directions).map(|unit| {
            let inputs = if unit < self.directions { self.inputs } else { self.directions * self.outputs };
            let matrices = [take(rows * inputs), take(rows * self.outputs)];
            let projection = take(if self.outputs < self.hidden { self.outputs * self.hidden } else { 0 });
            Unit { matrices, projection, biases: [0..0, 0..0] }
        }));
        units
            .iter_mut()
            .for_each(|unit| unit.biases = self.has_bias.map(|has| take(if has { rows } else { 0 })));
        units
    }

    pub fn weight_count(&self) -> usize {
        self.units().last().map_or(0, |unit| unit.biases[1].end)
    }

    /// Gives the new state.
    fn step(&self, weights: &[f64], unit: &Unit, x: &[f64], moment: &mut Moment) -> Vec<f64> {
        let product = |side: usize, x| {
            times(&weights[unit.matrices[side].clone()], &weights[unit.biases[side].clone()], x)
        };
        let (of_input, of_state, n) = (product(0, x), product(1, &moment.state), self.hidden);
        let sum = |k: usize| of_input[k] + of_state[k];
        let Moment { gates, state, cell, new_cell, unprojected, .. } = moment;
        match self.cell {
            Cell::Relu => unprojected.extend((0..n).map(|k| if sum(k) < 0.0 { 0.0 } else { sum(k) })),
            Cell::Tanh => unprojected.extend((0..n).map(|k| sum(k).tanh())),
            Cell::Lstm => {
                gates.extend((0..4 * n).map(|k| if k / n == 2 { sum(k).tanh() } else { sigmoid(sum(k)) }));
                new_cell.extend((0..n).map(|k| gates[n + k] * cell[k] + gates[k] * gates[2 * n + k]));
                unprojected.extend((0..n).map(|k| gates[3 * n + k] * new_cell[k].tanh()));
            }
            Cell::Gru => {
                gates.extend((0..2 * n).map(|k| sigmoid(sum(k))));
                (0..n)
                    .for_each(|k| gates.push((of_input[2 * n + k] + gates[k] * of_state[2 * n + k]).tanh()));
                gates.extend(&of_state[2 * n..]);
                unprojected.extend(
                    (0..n).map(|k| (1.0 - gates[n + k]) * gates[2 * n + k] + gates[n + k] * state[k]),
                );
            }
        }
        if unit.projection.is_empty() {
            unprojected.clone()
        } else {
            times(&weights[unit.projection.clone()], &[], unprojected)
        }
    }

    /// From the gradient by the unprojected state, gives those by the input's product and the state's. It also brings
    /// `of_cell` back a step, and adds the part that bypasses the gates to `of_state`.
    fn step_backward(
        &self,
        moment: &Moment,
        dh: &[f64],
        of_cell: &mut [f64],
        of_state: &mut [f64],
    ) -> [Vec<f64>; 2] {
        let (n, mut sums) = (self.hidden, vec![0.0; self.gates() * self.hidden]);
        let logistic = |gate: f64| gate * (1.0 - gate);
        for k in 0..n {
            let gate = |index: usize| moment.gates[index * n + k];
            let slopes = match self.cell {
                Cell::Relu => vec![if moment.unprojected[k] > 0.0 { dh[k] } else { 0.0 }],
                Cell::Tanh => vec![dh[k] * (1.0 - moment.unprojected[k].powi(2))],
                Cell::Lstm => {
                    let tanh = moment.new_cell[k].tanh();
                    let dc = of_cell[k] + dh[k] * gate(3) * (1.0 - tanh * tanh);
                    of_cell[k] = dc * gate(1);
                    let (input, forget) =
                        (dc * gate(2) * logistic(gate(0)), dc * moment.cell[k] * logistic(gate(1)));
                    vec![
                        input,
                        forget,
                        dc * gate(0) * (1.0 - gate(2).powi(2)),
                        dh[k] * tanh * logistic(gate(3)),
                    ]
                }
                Cell::Gru => {
                    let new = dh[k] * (1.0 - gate(1)) * (1.0 - gate(2).powi(2));
                    of_state[k] += dh[k] * gate(1);
                    vec![
                        new * gate(3) * logistic(gate(0)),
                        dh[k] * (moment.state[k] - gate(2)) * logistic(gate(1)),
                        new,
                    ]
                }
            };
            slopes.into_iter().enumerate().for_each(|(index, slope)| sums[index * n + k] = slope);
        }
        let mut through_state = sums.clone();
        if self.cell == Cell::Gru {
            (0..n).for_each(|k| through_state[2 * n + k] *= moment.gates[k]);
        }
        [sums, through_state]
    }

    fn trace(&self, weights: &[f64], start: &Sequence, seed: u64) -> (Sequence, Vec<Layer>) {
        let (units, length, mut noise) = (self.units(), start.steps.len(), Random::new(&[seed]));
        let (mut end, mut layers) = (start.clone(), Vec::new());
        for layer in 0..self.layers {
            let dropout = if layer > 0 { self.dropout } else { 0.0 };
            let mut keep = |x: &mut f64| {
                let factor = if noise.fraction() < dropout { 0.0 } else { (1.0 - dropout).recip() };
                *x *= factor;
                factor
            };
            let mut input = std::mem::replace(&mut end.steps, vec![Vec::new(); length]);
            let kept = input.iter_mut().map(|step| step.iter_mut().map(&mut keep).collect()).collect();
            let mut moments = Vec::new();
            for direction in 0..self.directions {
                let unit = layer * self.directions + direction;
                let run = |step: usize| {
                    let time = if direction == 0 { step } else { length - 1 - step };
                    let (state, cell) = (end.states[unit].clone(), end.cells[unit].clone());
                    let mut moment =
                        Moment { time, state, cell, gates: vec![], new_cell: vec![], unprojected: vec![] };
                    end.states[unit] = self.step(weights, &units[unit], &input[time], &mut moment);
                    end.cells[unit].clone_from(&moment.new_cell);
                    end.steps[time].extend(&end.states[unit]);
                    moment
                };
                moments.push((0..length).map(run).collect());
            }
            layers.push(Layer { input, kept, moments });
        }
        (end, layers)
    }

    pub fn forward(&self, weights: &[f64], start: &Sequence, seed: u64) -> Sequence {
        self.trace(weights, start, seed).0
    }

    /// Turns the gradient by the end into that by the start, and adds that by the weights to `of_weights`.
    pub fn backward(
        &self,
        weights: &[f64],
        start: &Sequence,
        seed: u64,
        gradient: &mut Sequence,
        of_weights: &mut [f64],
    ) {
        let units = self.units();
        for (layer, Layer { input, kept, moments }) in
            self.trace(weights, start, seed).1.into_iter().enumerate().rev()
        {
            let mut of_input = Vec::from_iter(input.iter().map(|step| vec![0.0; step.len()]));
            for (direction, moments) in moments.iter().enumerate() {
                let index = layer * self.directions + direction;
                let Unit { matrices, projection, biases } = &units[index];
                for moment in moments.iter().rev() {
                    let mut through = |part: &Range<usize>, x: &[f64], dy: &[f64], dx: &mut [f64]| {
                        times_backward(&weights[part.clone()], x, dy, &mut of_weights[part.clone()], dx)
                    };
                    let of_output = &gradient.steps[moment.time][direction * self.outputs..];
                    let mut dh =
                        Vec::from_iter(gradient.states[index].iter().zip(of_output).map(|(a, b)| a + b));
                    if !projection.is_empty() {
                        let projected = std::mem::replace(&mut dh, vec![0.0; self.hidden]);
                        through(projection, &moment.unprojected, &projected, &mut dh);
                    }
                    let of_state = &mut gradient.states[index];
                    of_state.fill(0.0);
                    let sums = self.step_backward(moment, &dh, &mut gradient.cells[index], of_state);
                    through(&matrices[0], &input[moment.time], &sums[0], &mut of_input[moment.time]);
                    through(&matrices[1], &moment.state, &sums[1], of_state);
                    for (bias, sums) in biases.iter().zip(sums) {
                        of_weights[bias.clone()].iter_mut().zip(sums).for_each(|(sum, term)| *sum += term);
                    }
                }
            }
            of_input.iter_mut().flatten().zip(kept.iter().flatten()).for_each(|(dx, factor)| *dx *= factor);
            gradient.steps = of_input;
        }
    }
}
