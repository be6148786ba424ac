//! Accesses through a buffer descriptor. Beyond a buffer's end, loads give zeros and stores are dropped, and
//! hand-written kernels rely on that at the edges of their tiles.

use redden_target::Isa;

use super::format::Format;
use super::global::Request;
use super::route::Route;
use super::{Outcome, State, Surroundings, stop};
use crate::FaultKind;
use crate::isa::{Action, BufferAddress, LANES, Piece, Row, Transfer, each_lane};

/// What a wave is given for its scratch: swizzled, with the lane as the index.
pub const SCRATCH_DESCRIPTOR: [u32; 4] = [0, 1 << 31, u32::MAX, 1 << 23];

struct Descriptor([u32; 4]);

impl Descriptor {
    fn of(state: &State, first: u8) -> Self {
        Self([0, 1, 2, 3].map(|word| state.sgpr(first + word)))
    }

    fn base(&self) -> u64 {
        u64::from(self.0[1] & 0xffff) << 32 | u64::from(self.0[0])
    }

    fn stride(&self) -> u64 {
        u64::from(self.0[1] >> 16 & 0x3fff)
    }

    fn records(&self) -> u64 {
        self.0[2].into()
    }

    /// Zero marks a descriptor that is not bound.
    fn format_code(&self, isa: Isa) -> u32 {
        self.0[3] >> 12 & if isa == Isa::Gfx10 { 127 } else { 63 }
    }

    /// It has no swizzle, does not add the lane to the index, and is not of another type of resource.
    fn is_plain(&self, isa: Isa) -> bool {
        let scaled_or_compressed = if isa == Isa::Gfx12 { 0x0e0c_0000 } else { 0 };
        self.0[1] >> 30 == 0 && self.0[3] & (0xc080_0000 | scaled_or_compressed) == 0
    }

    /// Whether an access that ends at `end` in its record is in range, by the check that the descriptor selects.
    fn holds(&self, isa: Isa, index: u64, end: u64, scalar_offset: u64) -> bool {
        self.format_code(isa) != 0
            && match self.0[3] >> 28 & 3 {
                0 => index < self.records() && end <= self.stride(),
                1 => index < self.records(),
                2 => self.records() != 0,
                _ => scalar_offset + end <= self.records(),
            }
    }

    fn refuse(&self) -> Outcome {
        stop(FaultKind::Unsupported(format!("the buffer descriptor {:08x?}", self.0)), None)
    }
}

#[inline(never)]
pub fn transfer(
    transfer: &Transfer,
    address: BufferAddress,
    index: u8,
    state: &mut State,
    around: &mut Surroundings,
) -> Outcome {
    let buffer = Descriptor::of(state, address.descriptor);
    if buffer.0 == SCRATCH_DESCRIPTOR && address.index.is_none() && !address.is_formatted {
        return reach_scratch(transfer, address, state, around);
    }
    let isa = around.setting.isa;
    if !buffer.is_plain(isa) {
        return buffer.refuse();
    }
    let (exec, scalar_offset) = (state.exec(), u64::from(state.uniform(transfer.scalar_address) as u32));
    let [records, offsets] = [address.index, address.offset]
        .map(|number| number.map_or(Row::default(), |number| *state.vgpr(number)));
    // The part of each lane's access that starts so many bytes in.
    let request = |start: u32, bytes: u32| {
        let mut request = Request { addresses: [0; LANES], lanes: 0, bytes, bypass: transfer.bypass, index };
        for lane in each_lane(exec) {
            let record = u64::from(records.0[lane]);
            let offset = u64::from(offsets.0[lane]) + transfer.first.offset as u64 + u64::from(start);
            request.addresses[lane] = buffer.base() + scalar_offset + record * buffer.stride() + offset;
            request.lanes |=
                u32::from(buffer.holds(isa, record, offset + u64::from(bytes), scalar_offset)) << lane;
        }
        request
    };
    let first = transfer.first.register;
    if address.is_formatted {
        let Some(format) = Format::new(isa, buffer.format_code(isa), buffer.0[3]) else {
            return buffer.refuse();
        };
        let mut words = [Row::default(); 4];
        around.port.load(&request(0, format.bytes()), &mut words[..format.bytes().div_ceil(4) as usize])?;
        for (component, target) in state.vgprs[first.into()..][..transfer.words()].iter_mut().enumerate() {
            target.merge(&format.component(&words, component), exec, u32::MAX);
        }
        return Ok(());
    }

    // Each word of a load or a store is checked by itself.
    let (whole, is_atomic) = (request(0, transfer.bytes), matches!(transfer.action, Action::Atomic { .. }));
    if is_atomic || transfer.bytes <= 4 || whole.lanes == exec || whole.lanes == request(0, 4).lanes {
        return access(transfer, whole, first, state, around);
    }
    (0..transfer.words() as u8)
        .try_for_each(|word| access(transfer, request(4 * u32::from(word), 4), first + word, state, around))
}

fn access(
    transfer: &Transfer,
    request: Request,
    register: u8,
    state: &mut State,
    around: &mut Surroundings,
) -> Outcome {
    let (bytes, beyond) = (request.bytes, state.exec() & !request.lanes);
    // Narrower loads and atomics start from zeros anyway.
    if matches!(transfer.action, Action::Load { .. }) && bytes >= 4 {
        for target in &mut state.vgprs[register.into()..][..bytes as usize / 4] {
            target.merge(&Row::default(), beyond, u32::MAX);
        }
    }
    let route = Route { local: Row::default(), lds: 0, scratch: 0, global: Some(request) };
    route.act(transfer.action, bytes, Piece { offset: 0, register }, state, around)
}

/// A buffer's address and size, as scalar loads see them.
pub fn scalar_extent(state: &State, descriptor: u8) -> (u64, u64) {
    let buffer = Descriptor::of(state, descriptor);
    (buffer.base(), buffer.stride().max(1) * buffer.records())
}

/// RDNA2 reaches scratch through a buffer whose lanes are interleaved. The scalar offset counts the bytes of all lanes.
fn reach_scratch(
    transfer: &Transfer,
    address: BufferAddress,
    state: &mut State,
    around: &mut Surroundings,
) -> Outcome {
    let lanes = LANES as u32 * (1 + u32::from(state.other_half.is_some()));
    let start =
        (state.uniform(transfer.scalar_address) as u32 / lanes).wrapping_add_signed(transfer.first.offset);
    let mut local = address.offset.map_or(Row::default(), |number| *state.vgpr(number));
    local.apply(|offset| offset.wrapping_add(start));
    let route = Route { local, lds: 0, scratch: state.exec(), global: None };
    route.act(transfer.action, transfer.bytes, transfer.first, state, around)
}
