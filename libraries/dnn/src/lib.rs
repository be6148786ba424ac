//! cuDNN 9: convolution through its graph interface and its older one, and the layers that PyTorch leaves to it.

mod backend;
mod convolution;
mod descriptors;
mod layers;
mod miopen;
mod normalisation;
mod recurrent;

use redden_library::prelude::*;

const NOT_SUPPORTED: i32 = 3000;
/// redden has no engine for a graph. Callers ask, and take another path, so nothing is said.
const NO_ENGINE: Status = own(NOT_SUPPORTED);

const STATUSES: Statuses = Statuses {
    not_initialized: 2000,
    invalid_value: 2000,
    not_supported: NOT_SUPPORTED,
    out_of_memory: 4005,
    execution_failed: 5000,
};

static GROUPS: [&Group; 10] = [
    &descriptors::ROWS,
    &backend::DESCRIPTORS,
    &backend::EXECUTION,
    &convolution::CHOICES,
    &convolution::ROWS,
    &normalisation::SIZES,
    &normalisation::ROWS,
    &layers::ROWS,
    &recurrent::DESCRIPTORS,
    &recurrent::ROWS,
];

pub static LIBRARY: Library = Library::new("cuDNN", table!("dnn"), STATUSES, &GROUPS);
