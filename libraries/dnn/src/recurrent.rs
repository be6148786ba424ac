//! Recurrent networks, which run only on the CPU.

use std::sync::atomic::Ordering::Relaxed;

use redden_embedded::neural::recurrent::{Cell, Network, Sequence};
use redden_library::prelude::*;

use crate::descriptors::{Data, Desc, Dropout, Slot, packed};

#[derive(Clone)]
struct Recurrent {
    network: Network,
    ty: Type,
    dropout: Option<Dropout>,
}

/// `cudnnRNNDataLayout_t`
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrangement {
    ByTime,
    /// By time, with no room for the sequences that have ended.
    Packed,
    BySequence,
}

enumerations! { Arrangement { 0 => Self::ByTime, 1 => Self::Packed, 2 => Self::BySequence } }

/// A batch of sequences.
#[derive(Clone)]
struct Steps {
    ty: Type,
    arrangement: Arrangement,
    longest: usize,
    width: usize,
    lengths: Vec<usize>,
    /// What the room behind a sequence's end is filled with.
    padding: f64,
}

impl Steps {
    /// For each sequence, where its vectors start.
    fn starts(&self) -> Vec<Vec<usize>> {
        let (count, mut next) = (self.lengths.len(), 0..);
        let mut starts = vec![Vec::new(); count];
        for time in 0..self.longest {
            for sequence in (0..count).filter(|&sequence| time < self.lengths[sequence]) {
                let place = match self.arrangement {
                    Arrangement::ByTime => time * count + sequence,
                    Arrangement::BySequence => sequence * self.longest + time,
                    Arrangement::Packed => next.next().unwrap_or_default(),
                };
                starts[sequence].push(place * self.width);
            }
        }
        starts
    }

    fn at(&self, address: Address) -> Tensor {
        let vectors = if self.arrangement == Arrangement::Packed {
            self.lengths.iter().sum()
        } else {
            self.longest * self.lengths.len()
        };
        Tensor::vector(address, self.ty, vectors * self.width)
    }
}

/// Where a batch's steps, states and cells lie. A null one reads as zeros, and is not written.
type Places = [Address; 3];

/// One call's network and batch.
#[derive(Clone)]
struct Run {
    network: Network,
    ty: Type,
    x: Steps,
    y: Steps,
}

impl Run {
    fn new(it: &Recurrent, x: Steps, y: Steps) -> Result<Self> {
        let network = it.network;
        invalid_unless(
            x.width == network.inputs
                && y.width == network.directions * network.outputs
                && x.lengths == y.lengths,
        )?;
        Ok(Self { network, ty: it.ty, x, y })
    }

    fn widths(&self) -> [usize; 2] {
        [self.network.outputs, if self.network.cell == Cell::Lstm { self.network.hidden } else { 0 }]
    }

    fn state_tensor(&self, address: Address, width: usize) -> Tensor {
        Tensor::vector(
            address,
            self.ty,
            self.network.layers * self.network.directions * self.x.lengths.len() * width,
        )
    }

    fn weights(&self, address: Address) -> Tensor {
        Tensor::vector(address, self.ty, self.network.weight_count())
    }

    fn read(
        &self,
        memory: Memory,
        steps: (&Steps, Tensor),
        [states, cells]: [Address; 2],
    ) -> Outcome<Vec<Sequence>> {
        let read = |tensor: Tensor| {
            if tensor.address == 0 { Ok(vec![0.0; tensor.count()]) } else { memory.reals(&tensor) }
        };
        let ([of_state, of_cell], count) = (self.widths(), self.x.lengths.len());
        let (numbers, states, cells) = (
            read(steps.1)?,
            read(self.state_tensor(states, of_state))?,
            read(self.state_tensor(cells, of_cell))?,
        );
        let units = |all: &[f64], width: usize, sequence: usize| {
            let units = 0..self.network.layers * self.network.directions;
            units.map(|unit| all[(unit * count + sequence) * width..][..width].to_vec()).collect()
        };
        let sequence = |(index, starts): (usize, Vec<usize>)| Sequence {
            steps: starts.into_iter().map(|start| numbers[start..][..steps.0.width].to_vec()).collect(),
            states: units(&states, of_state, index),
            cells: units(&cells, of_cell, index),
        };
        Ok(steps.0.starts().into_iter().enumerate().map(sequence).collect())
    }

    fn write(
        &self,
        memory: Memory,
        steps: &Steps,
        [to, states, cells]: Places,
        sequences: &[Sequence],
    ) -> Outcome {
        let mut numbers = vec![steps.padding; steps.at(to).count()];
        for (starts, sequence) in steps.starts().into_iter().zip(sequences) {
            starts
                .into_iter()
                .zip(&sequence.steps)
                .for_each(|(start, step)| numbers[start..][..steps.width].copy_from_slice(step));
        }
        let gathered = |part: fn(&Sequence) -> &Vec<Vec<f64>>| {
            let units = 0..self.network.layers * self.network.directions;
            Vec::from_iter(
                units
                    .flat_map(|unit| sequences.iter().flat_map(move |sequence| &part(sequence)[unit]))
                    .copied(),
            )
        };
        let [of_state, of_cell] = self.widths();
        let results = [
            (steps.at(to), numbers),
            (self.state_tensor(states, of_state), gathered(|it| &it.states)),
            (self.state_tensor(cells, of_cell), gathered(|it| &it.cells)),
        ];
        results
            .iter()
            .filter(|(tensor, _)| tensor.address != 0)
            .try_for_each(|(tensor, numbers)| memory.store_reals(tensor, numbers))
    }
}

/// The reserve holds, as doubles, the dropout's seed, the gradient by the weights, and the input.
fn reserve(network: &Network, x: &Steps, address: Address) -> [Tensor; 3] {
    let seed = Tensor::vector(address, Type::F64, 1);
    let gradient = Tensor::vector(seed.advanced(1).address, Type::F64, network.weight_count());
    let input =
        Tensor::vector(gradient.advanced(gradient.count() as i64).address, Type::F64, x.at(0).count());
    [seed, gradient, input]
}

fn reserve_bytes(network: &Network, x: &Steps) -> usize {
    reserve(network, x, 0).iter().map(|part| part.count() * part.ty.bytes()).sum()
}

/// A call's seed has 40 bits, so that a double holds it. Each sequence has its own behind that.
fn seed_of(call: u64, sequence: usize) -> u64 {
    call << 24 | sequence as u64
}

rows! { pub DESCRIPTORS: Host, |call|
    ["cudnnCreateRNNDescriptor"] (handle: Out<Handle>) { Slot::<Recurrent>::create(handle) }
    ["cudnnDestroyRNNDescriptor"] (handle: Handle) { Slot::<Recurrent>::destroy(handle) }
    ["cudnnCreateRNNDataDescriptor"] (handle: Out<Handle>) { Slot::<Steps>::create(handle) }
    ["cudnnDestroyRNNDataDescriptor"] (handle: Handle) { Slot::<Steps>::destroy(handle) }
    ["cudnnSetRNNDescriptor_v8"]
    (it: Desc<Recurrent>, _: (), cell: i64, biases: i64, is_bidirectional: i64, skips_input: i64, Data(ty): Data, _: (), _: (),
     Count(inputs): Count, Count(hidden): Count, Count(outputs): Count, Count(layers): Count, dropout: Option<Desc<Dropout>>) {
        let cell = *[Cell::Relu, Cell::Tanh, Cell::Lstm, Cell::Gru].get(cell as usize).ok_or(Status::INVALID_VALUE)?;
        let has_bias = *[[false, false], [true, false], [true, true], [false, true]].get(biases as usize).ok_or(Status::INVALID_VALUE)?;
        invalid_unless(inputs > 0 && layers > 0 && outputs > 0 && (outputs == hidden || outputs < hidden && cell == Cell::Lstm))?;
        if skips_input != 0 {
            return unsupported("a network whose first layer has no weights for its input");
        }
        let dropout = dropout.and_then(|dropout| dropout.get().ok());
        let (directions, share) = (if is_bidirectional == 0 { 1 } else { 2 }, dropout.as_ref().map_or(0.0, |it| it.share));
        it.set(Recurrent { network: Network { cell, layers, directions, inputs, hidden, outputs, has_bias, dropout: share }, ty, dropout })
    }
    ["cudnnSetRNNDataDescriptor"]
    (it: Desc<Steps>, Data(ty): Data, arrangement: Arrangement, Count(longest): Count, Count(count): Count, Count(width): Count,
     lengths: In<i32>, padding: In<u8>) {
        let lengths = Vec::from_iter(lengths.all(count)?.into_iter().map(|length| length as usize));
        invalid_unless(count > 0 && lengths.iter().all(|&length| length <= longest))?;
        let padding = padding.bytes(ty.bytes()).map_or(0.0, |bytes| ty.decode(bytes).re);
        it.set(Steps { ty, arrangement, longest, width, lengths, padding })
    }
    ["cudnnGetRNNWeightSpaceSize"] (_: Arc<Session>, it: Desc<Recurrent>, bytes: Out<usize>) {
        bytes.set(it.get()?.network.weight_count() * it.get()?.ty.bytes())
    }
    ["cudnnGetRNNTempSpaceSizes"]
    (_: Arc<Session>, it: Desc<Recurrent>, is_training: i64, x: Desc<Steps>, work: Out<usize>, reserved: Out<usize>) {
        work.set_if_wanted(0);
        reserved.set_if_wanted(if is_training == 0 { 0 } else { reserve_bytes(&it.get()?.network, &x.get()?) });
        Ok(())
    }
    ["cudnnGetRNNWeightParams"]
    (_: Arc<Session>, it: Desc<Recurrent>, Count(unit): Count, _: (), weights: Address, Count(part): Count,
     of_matrix: Option<Desc<Tensor>>, matrix: Out<u64>, of_bias: Option<Desc<Tensor>>, bias: Out<u64>) {
        let Recurrent { network, ty, .. } = it.get()?;
        let (unit, gates) = (network.units().get(unit).cloned().ok_or(Status::INVALID_VALUE)?, network.gates());
        invalid_unless(part < 2 * gates || part == 2 * gates && network.cell == Cell::Lstm)?;
        let of_gate = |all: &std::ops::Range<usize>| (all.start + part % gates * (all.len() / gates), all.len() / gates, network.hidden);
        let parts = match unit.matrices.get(part / gates) {
            Some(matrices) => [of_gate(matrices), of_gate(&unit.biases[part / gates])],
            None => [(unit.projection.start, unit.projection.len(), network.outputs), (0, 0, 1)],
        };
        for ((start, count, rows), (descriptor, address)) in parts.into_iter().zip([(of_matrix, matrix), (of_bias, bias)]) {
            address.set_if_wanted(if count == 0 { 0 } else { weights + (start * ty.bytes()) as u64 });
            let absent = Tensor { address: 0, ty, axes: Vec::new() };
            let shape = if count == 0 { absent } else { packed(ty, 0, &[1, rows as i64, (count / rows) as i64])? };
            descriptor.map_or(Ok(()), |descriptor| descriptor.set(shape))?;
        }
        Ok(())
    }
}

rows! { pub ROWS: Plain, |call|
    ["cudnnRNNForward"]
    (handle: Arc<Session>, it: Desc<Recurrent>, is_training: i64, _: (), of_x: Desc<Steps>, x: Address, of_y: Desc<Steps>, y: Address,
     _: (), hx: Address, hy: Address, _: (), cx: Address, cy: Address, _: (), weights: Address, _: (), _: (),
     Count(room): Count, reserved: Address) {
        let it = it.get()?;
        let mut run = Run::new(&it, of_x.get()?, of_y.get()?)?;
        invalid_unless(x != 0 && (is_training == 0 || room >= reserve_bytes(&run.network, &run.x)))?;
        if is_training == 0 {
            run.network.dropout = 0.0;
        }
        call.submit(&handle, move |memory| {
            let seed = it.dropout.as_ref().map_or(0, |dropout| dropout.seed.fetch_add(1, Relaxed) % (1 << 40));
            if is_training != 0 {
                let [kept_seed, _, kept_input] = reserve(&run.network, &run.x, reserved);
                memory.store_reals(&kept_seed, &[seed as f64])?;
                memory.store_reals(&kept_input, &memory.reals(&run.x.at(x))?)?;
            }
            let (weights, starts) = (memory.reals(&run.weights(weights))?, run.read(memory, (&run.x, run.x.at(x)), [hx, cx])?);
            let ends = starts.iter().enumerate().map(|(index, start)| run.network.forward(&weights, start, seed_of(seed, index)));
            run.write(memory, &run.y, [y, hy, cy], &Vec::from_iter(ends))
        })
    }
    ["cudnnRNNBackwardData_v8"]
    (handle: Arc<Session>, it: Desc<Recurrent>, _: (), of_y: Desc<Steps>, _: (), dy: Address, of_x: Desc<Steps>, dx: Address, _: (),
     hx: Address, dhy: Address, dhx: Address, _: (), cx: Address, dcy: Address, dcx: Address, _: (), weights: Address, _: (), _: (),
     Count(room): Count, reserved: Address) {
        let run = Run::new(&it.get()?, Steps { padding: 0.0, ..of_x.get()? }, of_y.get()?)?;
        invalid_unless(reserved != 0 && room >= reserve_bytes(&run.network, &run.x))?;
        call.submit(&handle, move |memory| {
            let [seed, kept_gradient, input] = reserve(&run.network, &run.x, reserved);
            let (seed, weights) = (memory.reals(&seed)?[0] as u64, memory.reals(&run.weights(weights))?);
            let (starts, mut of_weights) = (run.read(memory, (&run.x, input), [hx, cx])?, vec![0.0; weights.len()]);
            let mut gradients = run.read(memory, (&run.y, run.y.at(dy)), [dhy, dcy])?;
            for (index, (start, gradient)) in starts.iter().zip(&mut gradients).enumerate() {
                run.network.backward(&weights, start, seed_of(seed, index), gradient, &mut of_weights);
            }
            memory.store_reals(&kept_gradient, &of_weights)?;
            run.write(memory, &run.x, [dx, dhx, dcx], &gradients)
        })
    }
    ["cudnnRNNBackwardWeights_v8"]
    (handle: Arc<Session>, it: Desc<Recurrent>, replaces: i64, _: (), of_x: Desc<Steps>, _: (), _: (), _: (), of_y: Desc<Steps>, _: (),
     _: (), gradient: Address, _: (), _: (), _: (), reserved: Address) {
        let run = Run::new(&it.get()?, of_x.get()?, of_y.get()?)?;
        let blend = redden_embedded::neural::Blend { alpha: 1.0, beta: f64::from(replaces == 0) };
        call.submit(&handle, move |memory| {
            blend.store(memory, &run.weights(gradient), memory.reals(&reserve(&run.network, &run.x, reserved)[1])?)
        })
    }
}
