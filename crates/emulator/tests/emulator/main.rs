//! The emulator on code that LLVM compiles or assembles natively, with no translator involved.

mod buffers;
mod dots;
mod encodings;
mod expressions;
mod faults;
mod lanes;
mod loading;
mod rdna2;
mod rdna4;
mod rounding;
mod scheduling;
mod strict;
mod support;
