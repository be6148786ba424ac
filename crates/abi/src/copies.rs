//! Copies of up to three dimensions.

use crate::memory::{DriverMemoryType, MemoryType};
use crate::{Handle, Result, Status};

enumerations! {
    Direction(u32): cudaMemcpyKind hipMemcpyKind, prefixes cudaMemcpy hipMemcpy {
        HOST_TO_HOST = 0;
        HOST_TO_DEVICE = 1;
        DEVICE_TO_HOST = 2;
        DEVICE_TO_DEVICE = 3;
        /// The addresses tell.
        DEFAULT = 4;
        DEVICE_TO_DEVICE_NO_CU = 1024;
    }
}

structures! {
    #[derive(Default, PartialEq, Eq)]
    Extent: cudaExtent hipExtent {
        /// In bytes, except for arrays.
        width: usize,
        height: usize,
        depth: usize,
    }
    #[derive(Default)]
    Position: cudaPos hipPos {
        x: usize,
        y: usize,
        z: usize,
    }
    #[derive(Default)]
    PitchedPointer: cudaPitchedPtr hipPitchedPtr {
        address: u64 = "ptr",
        pitch: usize,
        width: usize = "xsize",
        height: usize = "ysize",
    }

    #[derive(Default)]
    CopySide {
        array: Handle,
        at: Position = "pos",
        pointer: PitchedPointer = "ptr",
    }
    Copy3d: cudaMemcpy3DParms hipMemcpy3DParms {
        from: CopySide = "src",
        to: CopySide = "dst",
        extent: Extent,
        direction: Direction = "kind",
    }
    PeerCopy3d: cudaMemcpy3DPeerParms hipMemcpy3DPeerParms {
        from: CopySide = "src",
        from_ordinal: i32 = "srcDevice",
        to: CopySide = "dst",
        to_ordinal: i32 = "dstDevice",
        extent: Extent,
    }

    /// Where one side of a copy of the driver API lies.
    DriverPlace {
        memory_type: DriverMemoryType,
        host: u64,
        device: u64,
        array: Handle,
    }
    DriverSide2d {
        x: usize = "xInBytes",
        y: usize,
        place: DriverPlace = "",
        pitch: usize,
    }
    DriverCopy2d: CUDA_MEMCPY2D {
        from: DriverSide2d = "src",
        to: DriverSide2d = "dst",
        width: usize = "WidthInBytes",
        height: usize,
    }
    DriverSide3d {
        x: usize = "xInBytes",
        y: usize,
        z: usize,
        lod: usize,
        place: DriverPlace = "",
        _reserved: usize,
        pitch: usize,
        height: usize,
    }
    DriverCopy3d: CUDA_MEMCPY3D {
        from: DriverSide3d = "src",
        to: DriverSide3d = "dst",
        width: usize = "WidthInBytes",
        height: usize,
        depth: usize,
    }

    /// HIP's forms of those have other numbers for memory, and no reserved words.
    HipPlace {
        memory_type: MemoryType,
        host: u64,
        device: u64,
        array: Handle,
    }
    HipSide2d {
        x: usize = "xInBytes",
        y: usize,
        place: HipPlace = "",
        pitch: usize,
    }
    HipCopy2d: hip_Memcpy2D {
        from: HipSide2d = "src",
        to: HipSide2d = "dst",
        width: usize = "WidthInBytes",
        height: usize,
    }
    HipSide3d {
        x: usize = "xInBytes",
        y: usize,
        z: usize,
        lod: usize,
        place: HipPlace = "",
        pitch: usize,
        height: usize,
    }
    HipCopy3d: HIP_MEMCPY3D {
        from: HipSide3d = "src",
        to: HipSide3d = "dst",
        width: usize = "WidthInBytes",
        height: usize,
        depth: usize,
    }
}

impl Extent {
    pub fn line(width: usize) -> Self {
        Self::plane(width, 1)
    }

    pub fn plane(width: usize, height: usize) -> Self {
        Self { width, height, depth: 1 }
    }

    pub fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0 || self.depth == 0
    }
}

impl Direction {
    pub fn between(from_device: bool, to_device: bool) -> Self {
        match (from_device, to_device) {
            (false, false) => Self::HOST_TO_HOST,
            (false, true) => Self::HOST_TO_DEVICE,
            (true, false) => Self::DEVICE_TO_HOST,
            (true, true) => Self::DEVICE_TO_DEVICE,
        }
    }

    pub fn starts_on_device(self) -> bool {
        self == Self::DEVICE_TO_HOST || self == Self::DEVICE_TO_DEVICE
    }

    pub fn ends_on_device(self) -> bool {
        self == Self::HOST_TO_DEVICE || self == Self::DEVICE_TO_DEVICE
    }

    /// For copies whose destination is on the device whatever the program says.
    pub fn to_device(self) -> Result<Self> {
        Status::INVALID_DIRECTION.unless(self.ends_on_device() || self == Self::DEFAULT).map(|()| self)
    }

    pub fn out_of_device(self) -> Result<Self> {
        Status::INVALID_DIRECTION.unless(self.starts_on_device() || self == Self::DEFAULT).map(|()| self)
    }
}
