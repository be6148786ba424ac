//! The devices that programs run on.
//!
//! Internal to redden: this interface may change in any release.
