//! The CUDA C interfaces over a device.
//!
//! Internal to redden: this interface may change in any release.
