//! The sizes of workspaces. They are not used, so any size will do that is not zero.

use redden_library::Argument;
use redden_library::prelude::*;
use redden_library::table::Kind;

const ELEMENTS: i32 = 1;
const BYTES: usize = 16;

/// Each such function has its results in its last pointers, which `count` says the number of.
fn results<T>(call: &Call, count: usize) -> Result<Vec<Out<T>>> {
    let arguments = call.function.parameters.iter().zip(&call.words).rev();
    let pointers = arguments.filter(|(kind, _)| **kind == Kind::Pointer).take(count);
    // SAFETY: see above.
    pointers.map(|(_, &word)| unsafe { Out::take(word) }).collect()
}

/// The sizes, which are all the integers but for a job's letters, must not be negative.
fn check(call: &Call) -> Result<()> {
    let mut arguments = call.function.parameters.iter().zip(&call.words);
    invalid_unless(arguments.all(|(kind, &word)| !matches!(kind, Kind::Int | Kind::Long) || word as i64 >= 0))
}

rows! { pub ROWS: Host, |call|
    /// No workspace is used, so these ask for a token.
    ["cusolverDn*getrf_bufferSize": SDCZ, "cusolverDn*potrf_bufferSize": SDCZ, "cusolverDn*potri_bufferSize": SDCZ,
     "cusolverDn*geqrf_bufferSize": SDCZ, "cusolverDn*orgqr_bufferSize": SD, "cusolverDn*ungqr_bufferSize": CZ,
     "cusolverDn*ormqr_bufferSize": SD, "cusolverDn*unmqr_bufferSize": CZ, "cusolverDn*sytrf_bufferSize": SDCZ,
     "cusolverDn*gesvd_bufferSize": SDCZ, "cusolverDn*gesvdj_bufferSize": SDCZ, "cusolverDn*gesvdjBatched_bufferSize": SDCZ,
     "cusolverDn*gesvdaStridedBatched_bufferSize": SDCZ, "cusolverDn*syevd_bufferSize": SD, "cusolverDn*heevd_bufferSize": CZ,
     "cusolverDn*syevj_bufferSize": SD, "cusolverDn*heevj_bufferSize": CZ, "cusolverDn*syevjBatched_bufferSize": SD,
     "cusolverDn*heevjBatched_bufferSize": CZ]
    (_: Arc<Session>) {
        check(call)?;
        results(call, 1)?.into_iter().try_for_each(|size| size.set(ELEMENTS))
    }
    ["cusolverDnXgetrf_bufferSize", "cusolverDnXpotrf_bufferSize", "cusolverDnXgeqrf_bufferSize", "cusolverDnXsytrs_bufferSize",
     "cusolverDnXtrtri_bufferSize", "cusolverDnXgesvd_bufferSize", "cusolverDnXsyevd_bufferSize",
     "cusolverDnXsyevBatched_bufferSize", "cusolverDnXgeev_bufferSize"]
    (_: Arc<Session>) {
        check(call)?;
        results(call, 2)?.into_iter().try_for_each(|size| size.set(BYTES))
    }
}
