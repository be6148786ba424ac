//! The names and attributes by which other crates know what the LLVM writer made.

/// With [`Data::Imported`](crate::Data::Imported), the global that holds the address of each of the module's segments.
pub const SEGMENTS_SYMBOL: &str = "__redden_segments";

/// Begins the name of each constant bank that a listing lacks. No other symbol is left undefined.
pub const MISSING_PREFIX: &str = "__redden_missing_bank";

/// The attribute of a kernel that flushes denormal singles, as LLVM spells it before release 23.
pub const FLUSHING_ATTRIBUTE: &str = r#""denormal-fp-math-f32"="preserve-sign,preserve-sign""#;

/// Marks a kernel whose calls go round a loop. LLVM ignores it.
pub const DISPATCH_ATTRIBUTE: &str = r#""redden-dispatch""#;
