//! A vector register, and the host's means of working on one.

pub const LANES: usize = 32;

/// One 32-bit register across a wave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(64))]
pub struct Row(pub [u32; LANES]);

impl Row {
    #[inline(always)]
    pub fn from_fn(mut value: impl FnMut(usize) -> u32) -> Self {
        let mut row = Self([0; LANES]);
        for lane in 0..LANES {
            row.0[lane] = value(lane);
        }
        row
    }

    #[inline(always)]
    pub fn apply(&mut self, change: impl Fn(u32) -> u32) {
        for value in &mut self.0 {
            *value = change(*value);
        }
    }

    /// Takes `bits` of the chosen lanes from `new`.
    #[inline(always)]
    pub fn merge(&mut self, new: &Row, lanes: u32, bits: u32) {
        if lanes & bits == u32::MAX {
            *self = *new;
            return;
        }
        for lane in 0..LANES {
            let taken = if lanes & (1 << lane) != 0 { bits } else { 0 };
            self.0[lane] ^= (self.0[lane] ^ new.0[lane]) & taken;
        }
    }
}

/// The lanes of a mask, in order.
#[inline(always)]
pub fn each_lane(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % LANES);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// The host's vector instructions. Results do not depend on the choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Simd {
    Portable,
    Avx2,
    Avx512,
}

impl Simd {
    /// The best that this host has.
    pub fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        {
            use std::is_x86_feature_detected as has;
            if has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt")
            {
                let wide = has!("avx512f") && has!("avx512bw") && has!("avx512cd") && has!("avx512dq");
                return if wide && has!("avx512vl") { Self::Avx512 } else { Self::Avx2 };
            }
        }
        Self::Portable
    }
}
