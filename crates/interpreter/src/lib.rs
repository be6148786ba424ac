//! An interpreter for SASS.
//!
//! Internal to redden: this interface may change in any release.
