//! cuFFT.

mod layout;
mod plan;
mod rows;

use redden_library::prelude::*;

const INVALID_PLAN: Status = own(1);
const INVALID_TYPE: Status = own(3);
const INVALID_SIZE: Status = own(8);

const STATUSES: Statuses = Statuses {
    out_of_memory: 2,
    invalid_value: 4,
    execution_failed: 6,
    not_initialized: 7,
    not_supported: 16,
};

pub static LIBRARY: Library =
    Library::new("cuFFT", table!("fft"), STATUSES, &[&rows::PLANS, &rows::TRANSFORMS]);
