//! The rounding modes, in the order of the MODE register.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rounding {
    #[default]
    Nearest,
    Up,
    Down,
    Zero,
}

impl Rounding {
    #[inline(always)]
    pub fn from_field(bits: u32) -> Self {
        [Self::Nearest, Self::Up, Self::Down, Self::Zero][bits as usize & 3]
    }

    #[inline(always)]
    pub fn is_away_from_zero(self, negative: bool) -> bool {
        self == if negative { Self::Down } else { Self::Up }
    }
}
