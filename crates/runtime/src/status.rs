//! CUDA's status codes. The runtime and the driver number them alike, and name them differently.

use std::ffi::CStr;

use redden_device::{Error, FaultKind};

use crate::process::Release;

pub type Result<T> = std::result::Result<T, Status>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Status(pub i32);

pub struct Description {
    status: Status,
    pub runtime_name: &'static CStr,
    /// Empty for a code that only the runtime has.
    pub driver_name: &'static CStr,
    pub text: &'static CStr,
}

macro_rules! statuses {
    ($($code:literal $($constant:ident)?: $runtime:literal $driver:literal $text:literal;)*) => {
        impl Status {
            $($(pub const $constant: Self = Self($code);)?)*
        }
        static DESCRIPTIONS: &[Description] = &[
            $(Description { status: Status($code), runtime_name: $runtime, driver_name: $driver, text: $text }),*
        ];
    };
}

statuses! {
    0 SUCCESS: c"cudaSuccess" c"CUDA_SUCCESS" c"no error";
    1 INVALID_VALUE: c"cudaErrorInvalidValue" c"CUDA_ERROR_INVALID_VALUE" c"invalid argument";
    2 OUT_OF_MEMORY: c"cudaErrorMemoryAllocation" c"CUDA_ERROR_OUT_OF_MEMORY" c"out of memory";
    3 NOT_INITIALIZED: c"cudaErrorInitializationError" c"CUDA_ERROR_NOT_INITIALIZED" c"initialization error";
    4 UNLOADING: c"cudaErrorCudartUnloading" c"CUDA_ERROR_DEINITIALIZED" c"driver shutting down";
    9 INVALID_CONFIGURATION: c"cudaErrorInvalidConfiguration" c"" c"invalid configuration argument";
    12 INVALID_PITCH: c"cudaErrorInvalidPitchValue" c"" c"invalid pitch argument";
    13 INVALID_SYMBOL: c"cudaErrorInvalidSymbol" c"" c"invalid device symbol";
    17: c"cudaErrorInvalidDevicePointer" c"" c"invalid device pointer";
    18: c"cudaErrorInvalidTexture" c"" c"invalid texture reference";
    20 INVALID_CHANNEL_FORMAT: c"cudaErrorInvalidChannelDescriptor" c"" c"invalid channel descriptor";
    21 INVALID_DIRECTION: c"cudaErrorInvalidMemcpyDirection" c"" c"invalid copy direction for memcpy";
    26 INVALID_FILTER: c"cudaErrorInvalidFilterSetting" c""
        c"linear filtering not supported for non-float type";
    27 INVALID_NORMALISATION: c"cudaErrorInvalidNormSetting" c""
        c"read as normalized float not supported for data type";
    35: c"cudaErrorInsufficientDriver" c"" c"CUDA driver version is insufficient for CUDA runtime version";
    46: c"cudaErrorDevicesUnavailable" c"CUDA_ERROR_DEVICE_UNAVAILABLE"
        c"CUDA-capable device(s) is/are busy or unavailable";
    52 MISSING_CONFIGURATION: c"cudaErrorMissingConfiguration" c""
        c"__global__ function call is not configured";
    98 INVALID_FUNCTION: c"cudaErrorInvalidDeviceFunction" c"" c"invalid device function";
    100 NO_DEVICE: c"cudaErrorNoDevice" c"CUDA_ERROR_NO_DEVICE" c"no CUDA-capable device is detected";
    101 INVALID_DEVICE: c"cudaErrorInvalidDevice" c"CUDA_ERROR_INVALID_DEVICE" c"invalid device ordinal";
    200 INVALID_IMAGE: c"cudaErrorInvalidKernelImage" c"CUDA_ERROR_INVALID_IMAGE"
        c"device kernel image is invalid";
    201 INVALID_CONTEXT: c"cudaErrorDeviceUninitialized" c"CUDA_ERROR_INVALID_CONTEXT"
        c"invalid device context";
    209 NO_IMAGE: c"cudaErrorNoKernelImageForDevice" c"CUDA_ERROR_NO_BINARY_FOR_GPU"
        c"no kernel image is available for execution on the device";
    215: c"cudaErrorUnsupportedLimit" c"CUDA_ERROR_UNSUPPORTED_LIMIT"
        c"limit is not supported on this architecture";
    217 NO_PEER_ACCESS: c"cudaErrorPeerAccessUnsupported" c"CUDA_ERROR_PEER_ACCESS_UNSUPPORTED"
        c"peer access is not supported between these two devices";
    218: c"cudaErrorInvalidPtx" c"CUDA_ERROR_INVALID_PTX" c"a PTX JIT compilation failed";
    301 FILE_NOT_FOUND: c"cudaErrorFileNotFound" c"CUDA_ERROR_FILE_NOT_FOUND" c"file not found";
    400 INVALID_HANDLE: c"cudaErrorInvalidResourceHandle" c"CUDA_ERROR_INVALID_HANDLE"
        c"invalid resource handle";
    401 ILLEGAL_STATE: c"cudaErrorIllegalState" c"CUDA_ERROR_ILLEGAL_STATE"
        c"the operation cannot be performed in the present state";
    500 NOT_FOUND: c"cudaErrorSymbolNotFound" c"CUDA_ERROR_NOT_FOUND" c"named symbol not found";
    600 NOT_READY: c"cudaErrorNotReady" c"CUDA_ERROR_NOT_READY" c"device not ready";
    700 ILLEGAL_ADDRESS: c"cudaErrorIllegalAddress" c"CUDA_ERROR_ILLEGAL_ADDRESS"
        c"an illegal memory access was encountered";
    701 OUT_OF_RESOURCES: c"cudaErrorLaunchOutOfResources" c"CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES"
        c"too many resources requested for launch";
    702 TIMEOUT: c"cudaErrorLaunchTimeout" c"CUDA_ERROR_LAUNCH_TIMEOUT"
        c"the launch timed out and was terminated";
    704: c"cudaErrorPeerAccessAlreadyEnabled" c"CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED"
        c"peer access is already enabled";
    705 PEER_NOT_ENABLED: c"cudaErrorPeerAccessNotEnabled" c"CUDA_ERROR_PEER_ACCESS_NOT_ENABLED"
        c"peer access has not been enabled";
    709 CONTEXT_DESTROYED: c"cudaErrorContextIsDestroyed" c"CUDA_ERROR_CONTEXT_IS_DESTROYED"
        c"context is destroyed";
    710 ASSERT: c"cudaErrorAssert" c"CUDA_ERROR_ASSERT" c"device-side assert triggered";
    712 ALREADY_REGISTERED: c"cudaErrorHostMemoryAlreadyRegistered" c"CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED"
        c"part or all of the requested memory range is already mapped";
    713 NOT_REGISTERED: c"cudaErrorHostMemoryNotRegistered" c"CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED"
        c"pointer does not correspond to a registered memory region";
    714 STACK_ERROR: c"cudaErrorHardwareStackError" c"CUDA_ERROR_HARDWARE_STACK_ERROR"
        c"hardware stack error";
    715 ILLEGAL_INSTRUCTION: c"cudaErrorIllegalInstruction" c"CUDA_ERROR_ILLEGAL_INSTRUCTION"
        c"an illegal instruction was encountered";
    716 MISALIGNED_ADDRESS: c"cudaErrorMisalignedAddress" c"CUDA_ERROR_MISALIGNED_ADDRESS"
        c"misaligned address";
    717: c"cudaErrorInvalidAddressSpace" c"CUDA_ERROR_INVALID_ADDRESS_SPACE"
        c"operation not supported on global/shared address space";
    718: c"cudaErrorInvalidPc" c"CUDA_ERROR_INVALID_PC" c"invalid program counter";
    719 LAUNCH_FAILURE: c"cudaErrorLaunchFailure" c"CUDA_ERROR_LAUNCH_FAILED" c"unspecified launch failure";
    720 COOPERATIVE_TOO_LARGE: c"cudaErrorCooperativeLaunchTooLarge" c"CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE"
        c"too many blocks in cooperative launch";
    800 NOT_PERMITTED: c"cudaErrorNotPermitted" c"CUDA_ERROR_NOT_PERMITTED" c"operation not permitted";
    801 NOT_SUPPORTED: c"cudaErrorNotSupported" c"CUDA_ERROR_NOT_SUPPORTED" c"operation not supported";
    900 CAPTURE_UNSUPPORTED: c"cudaErrorStreamCaptureUnsupported" c"CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED"
        c"operation not permitted when stream is capturing";
    901 CAPTURE_INVALIDATED: c"cudaErrorStreamCaptureInvalidated" c"CUDA_ERROR_STREAM_CAPTURE_INVALIDATED"
        c"operation failed due to a previous error during capture";
    902 CAPTURE_MERGE: c"cudaErrorStreamCaptureMerge" c"CUDA_ERROR_STREAM_CAPTURE_MERGE"
        c"operation would result in a merge of separate capture sequences";
    903 CAPTURE_UNMATCHED: c"cudaErrorStreamCaptureUnmatched" c"CUDA_ERROR_STREAM_CAPTURE_UNMATCHED"
        c"capture was not ended in the same stream as it began";
    904 CAPTURE_UNJOINED: c"cudaErrorStreamCaptureUnjoined" c"CUDA_ERROR_STREAM_CAPTURE_UNJOINED"
        c"capturing stream has unjoined work";
    905 CAPTURE_ISOLATION: c"cudaErrorStreamCaptureIsolation" c"CUDA_ERROR_STREAM_CAPTURE_ISOLATION"
        c"dependency created on uncaptured work in another stream";
    906 CAPTURE_IMPLICIT: c"cudaErrorStreamCaptureImplicit" c"CUDA_ERROR_STREAM_CAPTURE_IMPLICIT"
        c"operation would make the legacy stream depend on a capturing blocking stream";
    907 CAPTURED_EVENT: c"cudaErrorCapturedEvent" c"CUDA_ERROR_CAPTURED_EVENT"
        c"operation not permitted on an event last recorded in a capturing stream";
    910 UPDATE_FAILURE: c"cudaErrorGraphExecUpdateFailure" c"CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE"
        c"the graph update was not performed because it included changes which violated \
          constraints specific to instantiated graph update";
    999 UNKNOWN: c"cudaErrorUnknown" c"CUDA_ERROR_UNKNOWN" c"unknown error";
}

impl Status {
    /// Fails with this status unless the condition holds.
    pub fn unless(self, condition: bool) -> Result<()> {
        if condition { Ok(()) } else { Err(self) }
    }

    pub fn description(self) -> Option<&'static Description> {
        DESCRIPTIONS.iter().find(|description| description.status == self)
    }

    /// The driver lacks the runtime's finer codes, and CUDA 13's runtime has dropped two of them.
    pub fn as_told_by(self, is_driver: bool, release: Release) -> Self {
        match self {
            Self::INVALID_FUNCTION | Self::INVALID_CONFIGURATION
                if !is_driver && release == Release::Cuda12 =>
            {
                self
            }
            Self::INVALID_FUNCTION => Self::INVALID_HANDLE,
            Self::INVALID_CONFIGURATION => Self::INVALID_VALUE,
            _ if is_driver && self.description().is_some_and(|it| it.driver_name.is_empty()) => {
                Self::INVALID_VALUE
            }
            _ => self,
        }
    }

    /// HIP has most of CUDA's codes, under the same numbers.
    pub fn as_told_by_hip(self) -> Self {
        match self {
            Self::INVALID_CONFIGURATION
            | Self::INVALID_CHANNEL_FORMAT
            | Self::INVALID_FILTER
            | Self::INVALID_NORMALISATION => Self::INVALID_VALUE,
            Self::MISALIGNED_ADDRESS => Self::ILLEGAL_ADDRESS,
            Self::STACK_ERROR | Self::ILLEGAL_INSTRUCTION => Self::LAUNCH_FAILURE,
            _ => self,
        }
    }

    pub fn of(error: &Error) -> Self {
        match error {
            Error::OutOfMemory => Self::OUT_OF_MEMORY,
            Error::Unavailable(_) => Self::NO_DEVICE,
            Error::BadImage(_) => Self::INVALID_IMAGE,
            Error::NoImage(_) | Error::Refused(_) => Self::NO_IMAGE,
            Error::Driver { code, .. } => Self(*code),
            Error::Fault { kind, .. } => match kind {
                FaultKind::IllegalAddress => Self::ILLEGAL_ADDRESS,
                FaultKind::MisalignedAddress => Self::MISALIGNED_ADDRESS,
                FaultKind::IllegalInstruction => Self::ILLEGAL_INSTRUCTION,
                FaultKind::StackOverflow => Self::STACK_ERROR,
                FaultKind::Assertion => Self::ASSERT,
                FaultKind::Hang => Self::TIMEOUT,
                FaultKind::Other => Self::LAUNCH_FAILURE,
            },
        }
    }
}
