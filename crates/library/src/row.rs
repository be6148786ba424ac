//! The hand-written functions of a library.

use redden_abi::Result;
use redden_embedded::Type;

use crate::Call;
use crate::table::Kind;

/// Defines a [`Group`] of rows.
///
/// ```text
/// rows! { pub VECTORS: Plain, |call|
///     /// A note for the manual.
///     ["cublas*dot_v2": SD, "cublas*dotu_v2": CZ]
///     (handle: Arc<Session>, n: i64, ...) { ... }
/// }
/// ```
///
/// A `*` stands for each of the [`letters`] that follow, whose type the body finds in `call.ty`. A row also serves
/// a name's twin with `_64`. It may leave off the last parameters, and gives `Result<()>` unless it states a type.
#[macro_export]
macro_rules! rows {
    ($visibility:vis $group:ident: $provision:ident, |$call:ident| $(
        $(#[doc = $note:literal])*
        [$($name:literal $(: $letters:ident)?),+ $(,)?]
        ($($parameter:tt $(($inner:tt))?: $type:ty),* $(,)?) $(-> $result:ty)? $body:block
    )*) => {
        $visibility static $group: $crate::Group = $crate::Group {
            provision: $crate::Provision::$provision,
            rows: &[$($crate::Row {
                names: &[$(($name, [$($crate::letters::$letters,)? $crate::letters::NONE][0])),+],
                note: concat!($($note),*),
                parameters: &[$(<$type as $crate::Argument>::fits),*],
                #[allow(unused_variables, unused_mut, unused_parens, clippy::redundant_closure_call)]
                body: |$call| {
                    let mut words = $call.words.iter().copied();
                    $(
                        // SAFETY: a test in `libraries/all` holds each parameter's type against its kind in the table.
                        let $parameter $(($inner))?: $type =
                            unsafe { $crate::Argument::take(words.next().unwrap_or(0))? };
                    )*
                    (|| -> $crate::prelude::Result<($($result)?)> { $body })().map($crate::Answer::word)
                },
            }),*],
        };
    };
}

/// Who does the work of a group's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provision {
    /// They need no provider.
    Host,
    /// The embedded provider, or ROCm through the table. Those that the table does not forward stay on the CPU.
    Plain,
    /// The embedded provider, or ROCm through code of their own.
    Both,
}

pub struct Group {
    pub provision: Provision,
    pub rows: &'static [Row],
}

pub struct Row {
    pub names: &'static [(&'static str, Letters)],
    pub note: &'static str,
    pub parameters: &'static [fn(Kind) -> bool],
    pub body: fn(&Call) -> Result<u64>,
}

pub type Letters = &'static [(&'static str, Type)];

/// How BLAS and LAPACK spell types in names.
pub mod letters {
    use redden_embedded::Type::*;

    use super::Letters;

    pub const NONE: Letters = &[("", F32)];
    pub const H: Letters = &[("H", F16)];
    pub const C: Letters = &[("C", C32)];
    pub const SD: Letters = &[("S", F32), ("D", F64)];
    pub const CZ: Letters = &[("C", C32), ("Z", C64)];
    pub const SDCZ: Letters = &[("S", F32), ("D", F64), ("C", C32), ("Z", C64)];
    pub const LOWER_CASE: Letters = &[("s", F32), ("d", F64), ("c", C32), ("z", C64)];
    /// With a real result.
    pub const SD_SC_DZ: Letters = &[("S", F32), ("D", F64), ("Sc", C32), ("Dz", C64)];
    /// With real factors.
    pub const CS_ZD: Letters = &[("Cs", C32), ("Zd", C64)];
}
