//! The rows of the table of entry points.

use redden_abi::Signature;

use crate::context::Call;
use crate::process::Release;

/// Defines exported C functions, and `GROUP`, which lists them.
///
/// ```text
/// /// A note for the manual.
/// Runtime[cudaStreamQuery / cudaStreamQuery_ptsz] Hip[hipStreamQuery]
/// (stream: Handle) { Stream::get(call, stream)?.query() }
/// ```
///
/// A row gives the names that share a body, under the [`Interface`](crate::Interface) of each. A name after `/`
/// takes the null stream for the thread's own. `name @ 12` is the function of that name from CUDA 12 on, which
/// `by_release!` exports. A row may leave off the last parameters if it has no use for them. A body has the
/// [`Call`] under the name that follows the title, and gives `Result<()>` unless it states a type.
macro_rules! entry_points {
    ($title:literal, |$call:ident| $(
        $(#[doc = $note:literal])*
        $($interface:ident [$($name:ident $(@ $release:tt)? $(/ $per_thread:ident)?),+])+
        ($($parameters:tt)*) $(-> $type:ty)? $body:block
    )*) => {
        pub(crate) static GROUP: $crate::api::entry::Group = $crate::api::entry::Group {
            title: $title,
            families: &[$(entry_points!(
                @family $call concat!($($note),*),
                [$($(($interface $name [$($per_thread)?] [$($release)?]))+)+]
                ($($parameters)*) [$($type)?] $body
            )),*],
        };
    };
    (@family $call:ident $note:expr, $names:tt $parameters:tt [] $body:block) => {
        entry_points!(@family $call $note, $names $parameters [redden_abi::Status, redden_abi::Result<()>, answer] $body)
    };
    (@family $call:ident $note:expr, $names:tt $parameters:tt [$type:ty] $body:block) => {
        entry_points!(@family $call $note, $names $parameters [$type, $type, compute] $body)
    };
    (@family $call:ident $note:expr, [$(($interface:ident $name:ident [$($per_thread:ident)?] $release:tt))+]
        $parameters:tt [$result:ty, $value:ty, $surround:ident] $body:block
    ) => {{
        entry_points!(@body $call $parameters $value, $body);
        $crate::api::entry::Family {
            note: $note,
            signature: entry_points!(@signature $parameters $result),
            entries: &[$(
                entry_points!(@entry $interface Legacy $name $release $parameters $result, $surround),
                $(entry_points!(@entry $interface PerThread $per_thread $release $parameters $result, $surround),)?
            )+],
        }
    }};
    (@body $call:ident ($($parameter:ident: $type:ty),* $(,)?) $value:ty, $body:block) => {
        #[allow(clippy::too_many_arguments)]
        fn body($call: $crate::Call, $($parameter: $type),*) -> $value {
            use $crate::process::trace;
            if trace::is_on() {
                trace::call($call.name, &[$((stringify!($parameter), trace::word(&$parameter))),*]);
            }
            $body
        }
    };
    (@signature ($($parameter:ident: $type:ty),* $(,)?) $result:ty) => {
        redden_abi::Signature {
            parameters: &[$(<$type as redden_abi::CType>::SHAPE),*],
            result: <$result as redden_abi::CType>::SHAPE,
        }
    };
    (@entry $interface:ident $stream:ident $name:ident [$($release:tt)?]
        ($($parameter:ident: $type:ty),* $(,)?) $result:ty, $surround:ident
    ) => {{
        static CALL: $crate::Call = call!($interface $stream $name);
        export!($interface $name $($release)?:
            extern "C" fn function($($parameter: $type),*) -> $result {
                $crate::api::boundary::$surround(CALL, &|| body(CALL, $($parameter),*))
            }
        );
        $crate::api::entry::Entry { call: CALL, release: release!($($release)?), address: function as *const () }
    }};
}

macro_rules! call {
    ($interface:ident $stream:ident $name:ident) => {
        $crate::Call {
            name: stringify!($name),
            interface: $crate::Interface::$interface,
            default_stream: $crate::DefaultStream::$stream,
        }
    };
}

/// HIP's functions are exported under a prefix, to which redden's own `libamdhip64` jumps. Otherwise they would displace
/// those of the real library, which the HIP device loads.
macro_rules! export {
    ($interface:ident $name:ident $release:literal: $function:item) => {
        $function
    };
    (Hip $name:ident: $function:item) => {
        #[unsafe(export_name = concat!("redden_hip_", stringify!($name)))]
        $function
    };
    ($interface:ident $name:ident: $function:item) => {
        #[unsafe(export_name = stringify!($name))]
        $function
    };
}

macro_rules! release {
    () => {
        None
    };
    (11) => {
        Some($crate::process::Release::Cuda11)
    };
    (12) => {
        Some($crate::process::Release::Cuda12)
    };
    (13) => {
        Some($crate::process::Release::Cuda13)
    };
}

pub struct Group {
    pub title: &'static str,
    pub families: &'static [Family],
}

/// Entry points that share a body.
pub struct Family {
    pub note: &'static str,
    pub signature: Signature,
    pub entries: &'static [Entry],
}

pub struct Entry {
    pub call: Call,
    /// The first release of CUDA whose function of this name it is, if they differ.
    pub release: Option<Release>,
    pub address: *const (),
}

// SAFETY: the pointer is the address of a function, and nothing is written through it.
unsafe impl Sync for Entry {}
