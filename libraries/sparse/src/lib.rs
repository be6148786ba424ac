//! cuSPARSE.

mod conversions;
mod descriptors;
mod legacy;
mod objects;
mod products;
mod state;

use redden_library::prelude::*;
use redden_library::rocm::{Lifecycle, Package};

const NOT_SUPPORTED: i32 = 10;
/// What NVIDIA's library does not support either.
const UNSUPPORTED_EVERYWHERE: Status = own(NOT_SUPPORTED);

const STATUSES: Statuses = Statuses {
    not_initialized: 3,
    out_of_memory: 2,
    invalid_value: 3,
    execution_failed: 6,
    not_supported: NOT_SUPPORTED,
};

static HIPSPARSE: Package = Package::new(
    "hipSPARSE",
    ["libhipsparse.so.1", "libhipsparse.so.4"],
    Lifecycle {
        create: "hipsparseCreate",
        destroy: "hipsparseDestroy",
        set_stream: "hipsparseSetStream",
        set_pointer_mode: "hipsparseSetPointerMode",
    },
);

static GROUPS: [&Group; 6] = [
    &state::ROWS,
    &descriptors::ROWS,
    &products::ROWS,
    &products::SOLVE_MANY,
    &conversions::ROWS,
    &legacy::ROWS,
];

pub static LIBRARY: Library =
    Library::new("cuSPARSE", table!("sparse"), STATUSES, &GROUPS).forwarded_to(&HIPSPARSE);
