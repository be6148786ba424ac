//! Vector loads, stores and atomics: forms each lane's address and sends it to the right memory.

use super::global::Request;
use super::route::Route;
use super::{Outcome, State, Surroundings, buffer, image};
use crate::isa::{LANES, PRIVATE_APERTURE, Row, SHARED_APERTURE, Space, Transfer, VectorAddress, cycles};

#[inline(always)]
pub fn transfer(transfer: &Transfer, index: u8, state: &mut State, around: &mut Surroundings) -> Outcome {
    let (exec, scalar) = (state.exec(), state.uniform(transfer.scalar_address));
    let zero = Row::default();
    let (low, high) = match transfer.vector_address {
        VectorAddress::None => (zero, &zero),
        VectorAddress::Word(number) => (*state.vgpr(number), &zero),
        VectorAddress::Pair(first) => (*state.vgpr(first), &state.vgpr_pair(first)[1]),
        VectorAddress::Lane => (Row::from_fn(|lane| 4 * lane as u32), &zero),
        VectorAddress::Buffer(address) => return buffer::transfer(transfer, address, index, state, around),
        VectorAddress::Image(address) => return image::transfer(transfer, address, index, state, around),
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
        let (lanes, bytes, bypass) = (exec & !(lds | scratch), transfer.bytes, transfer.bypass);
        let request = route.global.insert(Request { addresses: [0; LANES], lanes, bytes, bypass, index });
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
        if let Some(total) = around.workspace.lds_cycles.as_mut().filter(|_| lds != 0) {
            *total += u64::from(cycles::in_lds(&route.local, lds, transfer.words()));
        }
        route.act(transfer.action, transfer.bytes, piece, state, around)?;
        next = after.take();
    }
    Ok(())
}
