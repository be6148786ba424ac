//! Checked device memory for the emulator and the interpreter.
//!
//! Internal to redden: this interface may change in any release.
