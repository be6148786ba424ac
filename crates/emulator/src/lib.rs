//! An emulator for RDNA3 code objects.
//!
//! Internal to redden: this interface may change in any release.
