//! NVIDIA machine code as data.
//!
//! Internal to redden: this interface may change in any release.
