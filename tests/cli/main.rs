//! `redden translate` and `redden inspect` as a user meets them, and the Rust API behind them.
//! The inputs are built here by nvcc; `tools/setup --tests` installs what that takes.

mod api;
mod compilers;
mod dataset;
mod failures;
mod growth;
mod inputs;
mod inspect;
mod instructions;
mod outputs;
mod port;
mod run;
mod services;
mod support;
mod verify;
