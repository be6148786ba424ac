//! These tests need nvcc, nvdisasm and cuobjdump on the `PATH`.

mod agreement;
mod binding;
mod containers;
mod decoder;
mod listings;
mod properties;
mod support;
