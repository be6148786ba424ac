//! Textures and surfaces. Operands are named one by one here; the machine packs them into runs of registers.

use super::Size;
use crate::{Reg, Src};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    D1,
    D2,
    D3,
    /// Three coordinates give a direction.
    Cube,
}

impl Dimension {
    pub fn coordinates(self) -> u8 {
        match self {
            Self::D1 => 1,
            Self::D2 => 2,
            Self::D3 | Self::Cube => 3,
        }
    }
}

/// A place in a texture or surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texel {
    /// The low 32 bits of the texture or surface object.
    pub handle: Src,
    pub dimension: Dimension,
    /// x, y and z; [`Reg::Zero`] beyond the dimension.
    pub coordinates: [Reg; 3],
    /// The integer layer of a layered texture.
    pub layer: Option<Reg>,
}

/// The mipmap level to sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// `.LZ`, or none given.
    Zero,
    /// `.LL`: a float for `Sample`, an integer for `Fetch`.
    Explicit(Reg),
    /// `TXD`: derivatives of each coordinate.
    Gradient { dx: [Reg; 3], dy: [Reg; 3] },
}

/// What a surface access outside the surface does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Boundary {
    /// `.IGN`: reads zero, writes nothing.
    Zero,
    Clamp,
    /// `.TRAP`
    Trap,
}

/// `dsts` are the four channels; one that is not wanted is [`Reg::Zero`].
#[derive(Clone, Debug, PartialEq)]
pub enum TextureOp {
    /// `TEX.LL R10, R8, R6, R8, UR4, 0x0, 2D`, `TXD`: float coordinates.
    Sample { dsts: [Reg; 4], at: Texel, level: Level },
    /// `TLD.LZ RZ, R7, R2, UR4, 0x0, 1D, 0x1`: integer coordinates, no filtering.
    ///
    /// `offsets` (`.AOFFI`) holds a signed nibble to add to each coordinate, x's lowest.
    Fetch { dsts: [Reg; 4], at: Texel, level: Level, offsets: Reg },
    /// `TLD4.G R10, R8, R6, UR4, 0x0, 2D`: one channel of the four texels that filtering would blend.
    Gather { dsts: [Reg; 4], at: Texel, channel: u8 },
    /// `TXQ RZ, R5, R5, TEX_HEADER_DIMENSION, UR4, 0x0, 0x1`: width, height, depth and levels.
    Dimensions { dsts: [Reg; 4], handle: Src, level: Reg },
    /// `SULD.D.BA.2D.STRONG.SM.TRAP R8, [R2], UR4, 0x0`: integer coordinates, with x in bytes.
    SurfaceLoad { dst: Reg, at: Texel, size: Size, boundary: Boundary },
    /// `SUST.D.BA.2D.STRONG.SM.TRAP [R2], R4, UR4, 0x0`.
    SurfaceStore { src: Reg, at: Texel, size: Size, boundary: Boundary },
}
