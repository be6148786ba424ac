//! cuSOLVER's dense routines.
//!
//! Neither provider uses the program's workspace. hipSOLVER counts it in other units, and finds its own when it is
//! given none.

mod factors;
mod operands;
mod spectra;
mod state;
mod workspace;

use redden_library::prelude::*;
use redden_library::rocm::{Lifecycle, Package};

const STATUSES: Statuses = Statuses {
    not_initialized: 1,
    out_of_memory: 2,
    invalid_value: 3,
    execution_failed: 6,
    not_supported: 9,
};

static HIPSOLVER: Package = Package::new(
    "hipSOLVER",
    ["libhipsolver.so.0", "libhipsolver.so.1"],
    Lifecycle {
        create: "hipsolverDnCreate",
        destroy: "hipsolverDnDestroy",
        set_stream: "hipsolverDnSetStream",
        set_pointer_mode: "",
    },
);

static GROUPS: [&Group; 5] =
    [&state::ROWS, &workspace::ROWS, &factors::ROWS, &spectra::ROWS, &spectra::GENERIC];

pub static LIBRARY: Library =
    Library::new("cuSOLVER", table!("solver"), STATUSES, &GROUPS).forwarded_to(&HIPSOLVER);
