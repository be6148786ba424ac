//! Vector loads, stores and atomics: forms each lane's address and sends it to the right memory.

use super::global::{Request, Update};
use super::local::Scratch;
use super::{Outcome, State, Surroundings, stop};
use crate::FaultKind;
use crate::isa::atomic::{Atomic, Flush};
use crate::isa::operation::Width;
use crate::isa::{
    Action, LANES, PRIVATE_APERTURE, Part, Piece, Row, SHARED_APERTURE, Space, Transfer, VectorAddress,
    each_lane,
};

/// Where each lane goes.
struct Route {
    /// The addresses in LDS or scratch.
    local: Row,
    lds: u32,
    scratch: u32,
    global: Option<Request>,
}

#[inline(always)]
pub fn transfer(transfer: &Transfer, index: u8, state: &mut State, around: &mut Surroundings) -> Outcome {
    let (exec, scalar) = (state.exec(), state.uniform(transfer.scalar_address));
    let zero = Row::default();
    let (low, high) = match transfer.vector_address {
        VectorAddress::None => (zero, &zero),
        VectorAddress::Word(number) => (*state.vgpr(number), &zero),
        VectorAddress::Pair(first) => (*state.vgpr(first), &state.vgpr_pair(first)[1]),
        VectorAddress::Lane => (Row::from_fn(|lane| 4 * lane as u32), &zero),
        VectorAddress::Element { index: number, descriptor } => {
            return super::buffer::load(transfer, (number, descriptor), index, state, around);
        }
    };
    // The aperture is chosen before the offset is added.
    let within =
        |aperture| (0..LANES).fold(0, |set, lane| set | u32::from(high.0[lane] == aperture) << lane) & exec;
    let (lds, scratch) = match transfer.space {
        Space::Lds => (exec, 0),
        Space::Scratch => (0, exec),
        Space::Global => (0, 0),
        Space::Flat => (within(SHARED_APERTURE), within(PRIVATE_APERTURE)),
    };
    let mut route = Route { local: low, lds, scratch, global: None };
    if matches!(transfer.space, Space::Global | Space::Flat) {
        let base = scalar.wrapping_add_signed(transfer.first.offset.into());
        let (lanes, bytes, coherent) = (exec & !(lds | scratch), transfer.bytes, transfer.coherent);
        let request = route.global.insert(Request { addresses: [0; LANES], lanes, bytes, coherent, index });
        for lane in 0..LANES {
            request.addresses[lane] =
                (u64::from(low.0[lane]) | u64::from(high.0[lane]) << 32).wrapping_add(base);
        }
    }

    let mut next = Some(transfer.first);
    let mut after = transfer.second;
    while let Some(piece) = next {
        let offset = (scalar as u32).wrapping_add_signed(piece.offset);
        route.local = Row::from_fn(|lane| low.0[lane].wrapping_add(offset));
        let registers = usize::from(piece.register)..usize::from(piece.register) + transfer.words();
        match transfer.action {
            Action::Load { signed, part } => {
                let mut narrow = [zero];
                let rows = if transfer.bytes < 4 { &mut narrow } else { &mut state.vgprs[registers.clone()] };
                route.load(transfer.bytes, rows, &mut state.scratch, around)?;
                if transfer.bytes < 4 {
                    let spare = if signed { 32 - 8 * transfer.bytes } else { 0 };
                    narrow[0].apply(|value| (((value << spare) as i32 >> spare) as u32) << part.shift());
                    state.vgprs[registers.start].merge(&narrow[0], exec, part.mask());
                }
            }
            Action::Store { part } => {
                let high_half;
                let mut rows = &state.vgprs[registers];
                if part == Part::High {
                    high_half = [Row::from_fn(|lane| rows[0].0[lane] >> 16)];
                    rows = &high_half;
                }
                route.store(transfer.bytes, rows, &mut state.scratch, around)?;
            }
            Action::Atomic { kind, second_operand, target } => {
                route.update(transfer, kind, (piece, second_operand), target, state, around)?;
            }
        }
        next = after.take();
    }
    Ok(())
}

impl Route {
    #[inline(always)]
    fn load(
        &self,
        bytes: u32,
        rows: &mut [Row],
        scratch: &mut Scratch,
        around: &mut Surroundings,
    ) -> Outcome {
        if self.lds != 0 {
            around.lds.load(&self.local, self.lds, bytes, rows)?;
        }
        if self.scratch != 0 {
            scratch.load(&self.local, self.scratch, bytes, rows)?;
        }
        self.global.as_ref().map_or(Ok(()), |request| around.port.load(request, rows))
    }

    #[inline(always)]
    fn store(&self, bytes: u32, rows: &[Row], scratch: &mut Scratch, around: &mut Surroundings) -> Outcome {
        if self.lds != 0 {
            around.lds.store(&self.local, self.lds, bytes, rows)?;
        }
        if self.scratch != 0 {
            scratch.store(&self.local, self.scratch, bytes, rows)?;
        }
        self.global.as_ref().map_or(Ok(()), |request| around.port.store(request, rows))
    }

    #[inline(never)]
    fn update(
        &self,
        transfer: &Transfer,
        kind: Atomic,
        (piece, second_operand): (Piece, u8),
        target: Option<u8>,
        state: &mut State,
        around: &mut Surroundings,
    ) -> Outcome {
        if let Some(lane) = each_lane(self.scratch).next() {
            return stop(FaultKind::IllegalInstruction("scratch memory has no atomics".into()), Some(lane));
        }
        let bytes = transfer.bytes;
        let operand = |first: u8, lane: usize| {
            let [low, high] = state.vgpr_pair(first);
            u64::from(low.0[lane]) | if bytes == 8 { u64::from(high.0[lane]) << 32 } else { 0 }
        };
        let second = if kind.takes_second_operand() { second_operand } else { piece.register };
        let operands = std::array::from_fn(|lane| [operand(piece.register, lane), operand(second, lane)]);

        let width = if bytes == 8 { Width::Double } else { Width::Word };
        let flush =
            Flush { inputs: state.mode.flushes_input(width), result: state.mode.flushes_output(width) };
        let mut old = [Row::default(); 2];
        for lane in each_lane(self.lds) {
            let change = |old| kind.apply(bytes, old, operands[lane], flush);
            let value = around.lds.update(self.local.0[lane], lane, bytes, change)?;
            (old[0].0[lane], old[1].0[lane]) = (value as u32, (value >> 32) as u32);
        }
        if let Some(request) = &self.global {
            around.port.update(request, &Update { kind, operands }, &mut old)?;
        }
        if let Some(target) = target {
            let exec = state.exec();
            for (register, old) in state.vgprs[target.into()..][..transfer.words()].iter_mut().zip(&old) {
                register.merge(old, exec, u32::MAX);
            }
        }
        Ok(())
    }
}
