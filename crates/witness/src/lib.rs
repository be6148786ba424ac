//! Holds every instruction form that redden accepts against an NVIDIA GPU.
//!
//! The two engines share the decoder and the binder, so their agreement says nothing about those.
//!
//! ```text
//! `survey`: the decoder's tables, and nvdisasm ─► forms that bind ─► `stage`: a kernel around each
//!                                                                      ├► `gpu` ─► `recording`
//!                                                                      └► `engines` ─► `judge` ◄┘
//! ```
//!
//! A [`form`] has features, such as a modifier beside a kind of operand. [`coverage`] demands a witness for each,
//! which for control flow and textures is one of the [`programs`].

pub mod coverage;
pub mod engines;
pub mod form;
pub mod gpu;
pub mod judge;
pub mod programs;
pub mod recording;
pub mod stage;
pub mod survey;
mod values;

/// The architecture of the GPU that the recordings come from.
pub const ARCH: redden_sass::Arch = redden_sass::Arch::Sm90;
