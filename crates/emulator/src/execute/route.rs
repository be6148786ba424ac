//! Moving data between registers and the memories that the lanes' addresses lie in.

use super::global::{Request, Update};
use super::local::Scratch;
use super::{Outcome, State, Surroundings, stop};
use crate::FaultKind;
use crate::isa::atomic::{Atomic, Flush};
use crate::isa::operation::Width;
use crate::isa::{Action, Part, Piece, Row, each_lane};

/// Where each lane goes.
pub struct Route {
    /// The addresses in LDS or scratch.
    pub local: Row,
    pub lds: u32,
    pub scratch: u32,
    pub global: Option<Request>,
}

impl Route {
    #[inline(always)]
    pub fn act(
        &self,
        action: Action,
        bytes: u32,
        piece: Piece,
        state: &mut State,
        around: &mut Surroundings,
    ) -> Outcome {
        let exec = state.exec();
        let registers = usize::from(piece.register)..usize::from(piece.register) + bytes.div_ceil(4) as usize;
        match action {
            Action::Load { signed, part } => {
                let mut narrow = [Row::default()];
                let rows = if bytes < 4 { &mut narrow } else { &mut state.vgprs[registers.clone()] };
                self.load(bytes, rows, &mut state.scratch, around)?;
                if bytes < 4 {
                    let spare = if signed { 32 - 8 * bytes } else { 0 };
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
                self.store(bytes, rows, &mut state.scratch, around)?;
            }
            Action::Atomic { kind, second_operand, target } => {
                self.update(bytes, kind, (piece, second_operand), target, state, around)?;
            }
        }
        Ok(())
    }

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
        bytes: u32,
        kind: Atomic,
        (piece, second_operand): (Piece, u8),
        target: Option<u8>,
        state: &mut State,
        around: &mut Surroundings,
    ) -> Outcome {
        if let Some(lane) = each_lane(self.scratch).next() {
            return stop(FaultKind::IllegalInstruction("scratch memory has no atomics".into()), Some(lane));
        }
        let operand = |first: u8, lane: usize| {
            let [low, high] = state.vgpr_pair(first);
            u64::from(low.0[lane]) | if bytes == 8 { u64::from(high.0[lane]) << 32 } else { 0 }
        };
        let second = if kind.takes_second_operand() { second_operand } else { piece.register };
        let operands = std::array::from_fn(|lane| [operand(piece.register, lane), operand(second, lane)]);

        let width = match (kind, bytes) {
            (Atomic::HalvesAdd | Atomic::BrainsAdd, _) => Width::Half,
            (_, 8) => Width::Double,
            _ => Width::Word,
        };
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
            for (register, old) in state.vgprs[target.into()..][..bytes as usize / 4].iter_mut().zip(&old) {
                register.merge(old, exec, u32::MAX);
            }
        }
        Ok(())
    }
}
