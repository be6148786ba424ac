use std::ffi::{CStr, c_char};

use crate::ffi::Out;
use crate::status::{Result, Status};

/// HIP's name for each code that it shares with CUDA, and its text where that differs.
static NAMES: &[(i32, &CStr, Option<&CStr>)] = &[
    (0, c"hipSuccess", None),
    (1, c"hipErrorInvalidValue", None),
    (2, c"hipErrorOutOfMemory", None),
    (3, c"hipErrorNotInitialized", None),
    (4, c"hipErrorDeinitialized", None),
    (9, c"hipErrorInvalidConfiguration", None),
    (12, c"hipErrorInvalidPitchValue", None),
    (13, c"hipErrorInvalidSymbol", None),
    (17, c"hipErrorInvalidDevicePointer", None),
    (21, c"hipErrorInvalidMemcpyDirection", None),
    (35, c"hipErrorInsufficientDriver", Some(c"driver version is insufficient for runtime version")),
    (52, c"hipErrorMissingConfiguration", None),
    (98, c"hipErrorInvalidDeviceFunction", None),
    (100, c"hipErrorNoDevice", Some(c"no ROCm-capable device is detected")),
    (101, c"hipErrorInvalidDevice", None),
    (200, c"hipErrorInvalidImage", None),
    (201, c"hipErrorInvalidContext", None),
    (209, c"hipErrorNoBinaryForGpu", None),
    (215, c"hipErrorUnsupportedLimit", None),
    (217, c"hipErrorPeerAccessUnsupported", None),
    (218, c"hipErrorInvalidKernelFile", Some(c"invalid kernel file")),
    (301, c"hipErrorFileNotFound", None),
    (400, c"hipErrorInvalidHandle", None),
    (401, c"hipErrorIllegalState", None),
    (500, c"hipErrorNotFound", None),
    (600, c"hipErrorNotReady", None),
    (700, c"hipErrorIllegalAddress", None),
    (701, c"hipErrorLaunchOutOfResources", None),
    (702, c"hipErrorLaunchTimeOut", None),
    (704, c"hipErrorPeerAccessAlreadyEnabled", None),
    (705, c"hipErrorPeerAccessNotEnabled", None),
    (709, c"hipErrorContextIsDestroyed", None),
    (710, c"hipErrorAssert", None),
    (712, c"hipErrorHostMemoryAlreadyRegistered", None),
    (713, c"hipErrorHostMemoryNotRegistered", None),
    (719, c"hipErrorLaunchFailure", None),
    (720, c"hipErrorCooperativeLaunchTooLarge", None),
    (801, c"hipErrorNotSupported", None),
    (900, c"hipErrorStreamCaptureUnsupported", None),
    (901, c"hipErrorStreamCaptureInvalidated", None),
    (902, c"hipErrorStreamCaptureMerge", None),
    (903, c"hipErrorStreamCaptureUnmatched", None),
    (904, c"hipErrorStreamCaptureUnjoined", None),
    (905, c"hipErrorStreamCaptureIsolation", None),
    (906, c"hipErrorStreamCaptureImplicit", None),
    (907, c"hipErrorCapturedEvent", None),
    (910, c"hipErrorGraphExecUpdateFailure", None),
    (999, c"hipErrorUnknown", None),
];

/// The name and the text.
fn describe(status: Status) -> Option<[&'static CStr; 2]> {
    let &(_, name, text) = NAMES.iter().find(|(code, ..)| *code == status.0)?;
    Some([name, text.or(status.description().map(|description| description.text))?])
}

fn describe_or_guess(status: Status) -> [*const c_char; 2] {
    describe(status).or(describe(Status::UNKNOWN)).unwrap_or_default().map(CStr::as_ptr)
}

fn describe_for_driver(status: Status, text: Out<*const c_char>, part: usize) -> Result<()> {
    text.set(describe(status).ok_or(Status::INVALID_VALUE)?[part].as_ptr())
}

entry_points! { "HIP's own forms: errors":
    / hipGetErrorName(status: Status) -> *const c_char { describe_or_guess(status)[0] }
    / hipGetErrorString(status: Status) -> *const c_char { describe_or_guess(status)[1] }
    / hipDrvGetErrorName(status: Status, name: Out<*const c_char>) { describe_for_driver(status, name, 0) }
    / hipDrvGetErrorString(status: Status, text: Out<*const c_char>) { describe_for_driver(status, text, 1) }
}
