//! Pseudo-random numbers that are the same in every release, so that a reported seed keeps its meaning. They are
//! those of SplitMix64.

const GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// The generator's output function, which spreads each bit of a value over all of the result.
#[inline(always)]
pub fn mix(value: u64) -> u64 {
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

/// The first number of the stream that starts at `state`. Unlike [`mix`], it does not leave zero as it is.
#[inline(always)]
pub fn scramble(state: u64) -> u64 {
    mix(state.wrapping_add(GAMMA))
}

#[derive(Clone)]
pub struct Random(u64);

impl Random {
    pub fn from_state(state: u64) -> Self {
        Self(state)
    }

    /// A stream that depends on every part.
    pub fn new(parts: &[u64]) -> Self {
        Self(parts.iter().fold(0, |state, &part| scramble(state ^ part)))
    }

    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GAMMA);
        mix(self.0)
    }

    /// A position in a list, found without a division.
    #[inline]
    pub fn index(&mut self, length: usize) -> usize {
        ((u128::from(self.bits()) * length as u128) >> 64) as usize
    }

    pub fn below(&mut self, bound: u64) -> u64 {
        self.bits() % bound.max(1)
    }

    pub fn one_in(&mut self, count: u64) -> bool {
        self.below(count) == 0
    }

    /// In [0, 1).
    pub fn fraction(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// One of the choices, of which there must be some.
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }
}

#[cfg(test)]
mod tests {
    /// The numbers are those of Vigna's reference code.
    #[test]
    fn the_stream_is_that_of_splitmix64() {
        let mut random = super::Random::from_state(1234567);
        let expected = [6457827717110365317, 3203168211198807973, 9817491932198370423];
        assert_eq!([(); 3].map(|()| random.bits()), expected);
    }
}
