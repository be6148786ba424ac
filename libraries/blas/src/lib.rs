//! cuBLAS.

mod batched;
mod gemm;
mod level1;
mod level2;
mod level3;
mod operands;
mod state;

pub use gemm::{Gemm, scale_type};
pub use operands::matrix;
use redden_library::prelude::*;
use redden_library::rocm::{Lifecycle, Package};
pub use state::version;

pub const STATUSES: Statuses = Statuses {
    not_initialized: 1,
    out_of_memory: 3,
    invalid_value: 7,
    execution_failed: 13,
    not_supported: NOT_SUPPORTED,
};
const NOT_SUPPORTED: i32 = 15;

/// What NVIDIA's library does not support either.
pub const UNSUPPORTED_EVERYWHERE: Status = own(NOT_SUPPORTED);

pub static HIPBLAS: Package = Package::new(
    "hipBLAS",
    ["libhipblas.so.2", "libhipblas.so.3"],
    Lifecycle {
        create: "hipblasCreate",
        destroy: "hipblasDestroy",
        set_stream: "hipblasSetStream",
        set_pointer_mode: "hipblasSetPointerMode",
    },
);

static GROUPS: [&Group; 7] =
    [&state::ROWS, &level1::ROWS, &level2::ROWS, &level3::ROWS, &gemm::ROWS, &gemm::VARIANTS, &batched::ROWS];

pub static LIBRARY: Library =
    Library::new("cuBLAS", table!("blas"), STATUSES, &GROUPS).forwarded_to(&HIPBLAS);
