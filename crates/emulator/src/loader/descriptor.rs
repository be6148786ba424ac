//! The kernel descriptor: the 64 bytes from which hardware sets up a wave.

use redden_target::Isa;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Descriptor {
    pub lds_size: u32,
    pub scratch_size: u32,
    /// The address of the first instruction in the code object.
    pub entry: u64,
    rsrc1: u32,
    rsrc2: u32,
    properties: u32,
}

impl Descriptor {
    pub fn parse(bytes: &[u8; 64], address: u64) -> Self {
        let word = |index: usize| u32::from_le_bytes(bytes.as_chunks().0[index]);
        Self {
            lds_size: word(0),
            scratch_size: word(1),
            entry: address.wrapping_add(u64::from(word(4)) | u64::from(word(5)) << 32),
            rsrc1: word(12),
            rsrc2: word(13),
            properties: word(14),
        }
    }

    pub fn vgprs(&self) -> u32 {
        ((self.rsrc1 & 0x3f) + 1) * 256 / self.lanes() as u32
    }

    /// The first value of the MODE register: rounding, denormals, DX10_CLAMP, IEEE and FP16_OVFL.
    /// RDNA4 always behaves as if DX10_CLAMP and IEEE were set.
    pub fn mode(&self, isa: Isa) -> u32 {
        let bit = |from: u32, to: u32| (self.rsrc1 >> from & 1) << to;
        let clamp_and_ieee = if isa == Isa::Gfx12 { 0x300 } else { bit(21, 8) | bit(23, 9) };
        self.rsrc1 >> 12 & 0xff | clamp_and_ieee | bit(26, 23)
    }

    /// Whether a work-group may be spread over both compute units of a work-group processor.
    pub fn wgp_mode(&self) -> bool {
        self.rsrc1 >> 29 & 1 != 0
    }

    pub fn scratch_enabled(&self) -> bool {
        self.rsrc2 & 1 != 0
    }

    pub fn user_sgpr_count(&self) -> usize {
        (self.rsrc2 >> 1 & 0x1f) as usize
    }

    /// In register order: private segment buffer, dispatch pointer, queue pointer, kernarg pointer,
    /// dispatch id, flat scratch, private segment size.
    pub fn user_sgprs(&self) -> [bool; 7] {
        std::array::from_fn(|i| self.properties >> i & 1 != 0)
    }

    /// In register order: work-group id x, y and z, and work-group info.
    pub fn system_sgprs(&self) -> [bool; 4] {
        std::array::from_fn(|i| self.rsrc2 >> (7 + i) & 1 != 0)
    }

    /// How many of the work-item's coordinates arrive in v0, or on RDNA2 in v0 to v2.
    pub fn work_item_dimensions(&self) -> usize {
        (self.rsrc2 >> 11 & 3).min(2) as usize + 1
    }

    pub fn lanes(&self) -> usize {
        if self.properties >> 10 & 1 != 0 { 32 } else { 64 }
    }

    pub fn dynamic_stack(&self) -> bool {
        self.properties >> 11 & 1 != 0
    }
}
