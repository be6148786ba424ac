//! The types of CUDA's and HIP's C interfaces: for the runtime, which serves them, and for the devices, which call them.
//!
//! Each type is declared with the C types that it stands for, and has a [`Shape`]. The runtime's `headers` test holds
//! those, and every function's [`Signature`], against the vendors' own headers. Where the runtime API, the driver API and
//! HIP agree, one type serves all three.

#[macro_use]
mod declare;

pub mod arrays;
pub mod attributes;
pub mod contexts;
pub mod copies;
mod error;
pub mod graphs;
pub mod hip_attributes;
pub mod kernels;
pub mod memory;
mod pointers;
pub mod properties;
mod shape;
mod status;
pub mod streams;
pub mod textures;

pub use error::{Error, Result, unsupported};
pub use pointers::{Handle, In, Out, Passed, PointerSlot, Untyped};
pub use shape::{CName, CType, Constant, Enumeration, Field, Shape, Signature, Structure};
pub use status::{Description, Status};

/// Every enumeration and structure, by module.
pub const TYPES: &[&[Shape]] = &[
    &[Status::SHAPE],
    arrays::ENUMERATIONS,
    arrays::STRUCTURES,
    attributes::ENUMERATIONS,
    contexts::ENUMERATIONS,
    contexts::STRUCTURES,
    copies::ENUMERATIONS,
    copies::STRUCTURES,
    graphs::ENUMERATIONS,
    graphs::STRUCTURES,
    hip_attributes::ENUMERATIONS,
    kernels::ENUMERATIONS,
    kernels::STRUCTURES,
    memory::ENUMERATIONS,
    memory::STRUCTURES,
    properties::STRUCTURES,
    streams::ENUMERATIONS,
    streams::STRUCTURES,
    textures::ENUMERATIONS,
    textures::STRUCTURES,
];
