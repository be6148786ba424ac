//! The compiler from SASS to LLVM IR and code objects.
//!
//! Internal to redden: this interface may change in any release.
