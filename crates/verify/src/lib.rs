//! Comparison of a translation with its original.
//!
//! Internal to redden: this interface may change in any release.
