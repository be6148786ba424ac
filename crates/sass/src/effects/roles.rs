//! What a 32-bit word is used as, or may hold.

use std::ops::{BitAnd, BitOr, BitOrAssign};

/// A set of roles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Roles(u16);

impl Roles {
    pub const NONE: Self = Self(0);
    /// The low half of the base of a global address.
    pub const POINTER_LOW: Self = Self(1);
    pub const POINTER_HIGH: Self = Self(1 << 1);
    /// Part of an address, but not its base.
    pub const INDEX: Self = Self(1 << 2);
    pub const INTEGER: Self = Self(1 << 3);
    pub const COMPARED: Self = Self(1 << 4);
    pub const F32: Self = Self(1 << 5);
    pub const F64_LOW: Self = Self(1 << 6);
    pub const F64_HIGH: Self = Self(1 << 7);
    pub const F16: Self = Self(1 << 8);
    pub const BF16: Self = Self(1 << 9);
    /// The handle of a texture or surface.
    pub const IMAGE: Self = Self(1 << 10);
    /// The less significant word of a 64-bit integer, or all of a narrower one.
    pub const LOWER: Self = Self(1 << 11);
    /// The more significant word, or the source of a sign extension.
    pub const UPPER: Self = Self(1 << 12);

    pub const POINTER: Self = Self(Self::POINTER_LOW.0 | Self::POINTER_HIGH.0);
    pub const F64: Self = Self(Self::F64_LOW.0 | Self::F64_HIGH.0);
    pub const FLOAT: Self = Self(Self::F32.0 | Self::F64.0 | Self::F16.0 | Self::BF16.0);

    /// Whether the two sets share a role.
    pub fn any(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether a word is used only as the upper half of an integer.
    pub fn is_upper_half(self) -> bool {
        self.any(Self::UPPER | Self::POINTER_HIGH) && !self.any(Self::LOWER | Self::INDEX | Self::FLOAT)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl BitOr for Roles {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Roles {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Roles {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
