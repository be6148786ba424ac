//! cuBLASLt: matrix products with descriptors and epilogues.

mod attributes;
mod descriptors;
mod matmul;
mod on_rocm;
mod rows;

use redden_library::prelude::*;

pub static LIBRARY: Library =
    Library::new("cuBLASLt", table!("blaslt"), redden_blas::STATUSES, &[&rows::DESCRIPTORS, &rows::PRODUCTS]);
