//! The 64-bit states of the barriers that live in shared memory. Kernels build and read them with ordinary
//! arithmetic, so the layouts are hardware's. Every count is stored negated, and counts up to zero.

const PHASE: u64 = 1 << 63;

#[derive(Clone, Copy)]
struct Field {
    start: u32,
    bits: u32,
}

const EXPECTED: Field = Field { start: 1, bits: 20 };
const TRANSACTIONS: Field = Field { start: 21, bits: 21 };
const PENDING: Field = Field { start: 43, bits: 20 };

impl Field {
    fn get(self, state: u64) -> u32 {
        (state >> self.start & ((1 << self.bits) - 1)) as u32
    }

    fn add(self, state: u64, amount: u32) -> u64 {
        let mask = ((1 << self.bits) - 1) << self.start;
        (state & !mask) | (state.wrapping_add(u64::from(amount) << self.start) & mask)
    }
}

/// From sm_90: some arrivals, and some transactions completed (or, if negative, expected).
pub fn arrive(state: u64, arrivals: u32, completed: u32, drop: bool) -> u64 {
    let state = EXPECTED.add(state, if drop { arrivals } else { 0 });
    let state = TRANSACTIONS.add(PENDING.add(state, arrivals), completed);
    let over = PENDING.get(state) == 0 && TRANSACTIONS.get(state) == 0;
    if over { PENDING.add(state ^ PHASE, EXPECTED.get(state)) } else { state }
}

/// Before sm_90: one arrival. The carry out of the pending count flips the phase.
pub fn arrive_ampere(state: u64) -> u64 {
    let state = state.wrapping_add(1 << 32);
    let over = (state & !PHASE) >> 32 == 0;
    if over { state | ((state | 1 << 30) << 32 & !PHASE) } else { state }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The high words are those that an H100 returned for the same sequence.
    #[test]
    fn states_are_those_of_hardware() {
        let state = arrive(0x7fff_d800_001f_fff6, 1, 0, false);
        assert_eq!(state >> 32, 0x7fff_e000);
        let state = arrive(arrive(state, 2, 0, false), 1, 48u32.wrapping_neg(), false);
        assert_eq!(state >> 32, 0x7fff_fbff);
        let state = arrive(arrive(state, 1, 0, true), 0, 48, false);
        assert_eq!(state >> 32, 0xffff_e000);
        let state = arrive(arrive(state, 1, 0, false), 3, 0, false);
        assert_eq!(state, 0x7fff_e000_001f_fff8);
    }
}
