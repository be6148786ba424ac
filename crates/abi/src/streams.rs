//! Streams and events.

use crate::Handle;

enumerations! {
    /// Handles of streams that no program creates.
    BuiltInStream(u64), prefixes cudaStream CU_STREAM_ hipStream {
        LEGACY = 1;
        PER_THREAD = 2;
    }
    StreamFlags(u32), prefixes cudaStream CU_STREAM_ hipStream {
        NON_BLOCKING = 1;
    }
    EventFlags(u32), prefixes cudaEvent CU_EVENT_ hipEvent {
        BLOCKING_SYNC = 1;
        DISABLE_TIMING = 2;
        INTERPROCESS = 4;
        DISABLE_SYSTEM_FENCE = 0x2000_0000;
        RELEASE_TO_DEVICE = 0x4000_0000;
        RELEASE_TO_SYSTEM = 0x8000_0000;
    }
    /// How an event is recorded or waited for.
    EventUse(u32),
        prefixes cudaEventRecord cudaEventWait CU_EVENT_RECORD_ CU_EVENT_WAIT_ hipEventRecord hipEventWait {
        DEFAULT = 0;
        /// Under capture, it becomes a node of the graph, for an event that lives outside it.
        EXTERNAL = 1;
    }
    CaptureMode(u32): cudaStreamCaptureMode CUstreamCaptureMode hipStreamCaptureMode,
        prefixes cudaStreamCaptureMode CU_STREAM_CAPTURE_MODE_ hipStreamCaptureMode {
        GLOBAL = 0;
        THREAD_LOCAL = 1;
        RELAXED = 2;
    }
    CaptureStatus(u32): cudaStreamCaptureStatus CUstreamCaptureStatus hipStreamCaptureStatus,
        prefixes cudaStreamCaptureStatus CU_STREAM_CAPTURE_STATUS_ hipStreamCaptureStatus {
        NONE = 0;
        ACTIVE = 1;
        INVALIDATED = 2;
    }
    DependencyUpdate(u32), prefixes cudaStream CU_STREAM_ hipStream {
        ADD_CAPTURE_DEPENDENCIES = 0;
        SET_CAPTURE_DEPENDENCIES = 1;
    }
}

flags!(StreamFlags, EventFlags);

structures! {
    /// The part that any hint to a stream uses.
    #[derive(Default)]
    StreamHint: cudaLaunchAttributeValue CUlaunchAttributeValue hipLaunchAttributeValue {
        _bytes: [u64; 4],
        ..
    }
}

pub type HostFunction = Option<extern "C" fn(usize)>;
pub type StreamCallback = Option<extern "C" fn(Handle, crate::Status, usize)>;
