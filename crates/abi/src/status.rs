//! Status codes. The runtime API, the driver API and HIP number them alike, and name them differently.

use std::ffi::CStr;

use crate::{CType, Constant, Enumeration, Shape};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Status(pub i32);

/// A name is absent where that interface lacks the code.
pub struct Description {
    status: Status,
    pub runtime_name: &'static CStr,
    pub driver_name: Option<&'static CStr>,
    pub hip_name: Option<&'static CStr>,
    pub text: &'static CStr,
    pub hip_text: &'static CStr,
}

impl Status {
    pub fn description(self) -> Option<&'static Description> {
        DESCRIPTIONS.iter().find(|description| description.status == self)
    }
}

/// `None` for the `-` of a row.
const fn c_name(with_nul: &'static str) -> Option<&'static CStr> {
    match CStr::from_bytes_with_nul(with_nul.as_bytes()) {
        Ok(name) if name.count_bytes() > 1 => Some(name),
        _ => None,
    }
}

macro_rules! statuses {
    ($($constant:ident = $code:literal, $runtime:ident $driver:tt $hip:tt $text:literal $(or in HIP $hip_text:literal)?;)*) => {
        impl Status {
            $(pub const $constant: Self = Self($code);)*
        }

        static DESCRIPTIONS: &[Description] = &[$(Description {
            status: Status($code),
            runtime_name: c_name(concat!(stringify!($runtime), "\0")).unwrap(),
            driver_name: c_name(concat!(stringify!($driver), "\0")),
            hip_name: c_name(concat!(stringify!($hip), "\0")),
            text: $text,
            hip_text: [$($hip_text,)? $text][0],
        }),*];

        impl CType for Status {
            const SHAPE: Shape = Shape::Enumeration(&Enumeration {
                name: "Status",
                bytes: size_of::<Self>(),
                c_types: c_names!(cudaError_t CUresult hipError_t),
                prefixes: &[],
                constants: &[$(Constant {
                    name: stringify!($constant),
                    value: $code,
                    c_names: &[stringify!($runtime), stringify!($driver), stringify!($hip)],
                }),*],
            });
        }
    };
}

statuses! {
    SUCCESS = 0, cudaSuccess CUDA_SUCCESS hipSuccess c"no error";
    INVALID_VALUE = 1, cudaErrorInvalidValue CUDA_ERROR_INVALID_VALUE hipErrorInvalidValue c"invalid argument";
    OUT_OF_MEMORY = 2, cudaErrorMemoryAllocation CUDA_ERROR_OUT_OF_MEMORY hipErrorOutOfMemory c"out of memory";
    NOT_INITIALIZED = 3, cudaErrorInitializationError CUDA_ERROR_NOT_INITIALIZED hipErrorNotInitialized
        c"initialization error";
    UNLOADING = 4, cudaErrorCudartUnloading CUDA_ERROR_DEINITIALIZED hipErrorDeinitialized c"driver shutting down";
    INVALID_CONFIGURATION = 9, cudaErrorInvalidConfiguration - hipErrorInvalidConfiguration
        c"invalid configuration argument";
    INVALID_PITCH = 12, cudaErrorInvalidPitchValue - hipErrorInvalidPitchValue c"invalid pitch argument";
    INVALID_SYMBOL = 13, cudaErrorInvalidSymbol - hipErrorInvalidSymbol c"invalid device symbol";
    INVALID_DEVICE_POINTER = 17, cudaErrorInvalidDevicePointer - hipErrorInvalidDevicePointer
        c"invalid device pointer";
    INVALID_TEXTURE = 18, cudaErrorInvalidTexture - - c"invalid texture reference";
    INVALID_BINDING = 19, cudaErrorInvalidTextureBinding - - c"texture is not bound to a pointer";
    INVALID_CHANNEL_FORMAT = 20, cudaErrorInvalidChannelDescriptor - - c"invalid channel descriptor";
    INVALID_DIRECTION = 21, cudaErrorInvalidMemcpyDirection - hipErrorInvalidMemcpyDirection
        c"invalid copy direction for memcpy";
    INVALID_FILTER = 26, cudaErrorInvalidFilterSetting - - c"linear filtering not supported for non-float type";
    INVALID_NORMALISATION = 27, cudaErrorInvalidNormSetting - -
        c"read as normalized float not supported for data type";
    INSUFFICIENT_DRIVER = 35, cudaErrorInsufficientDriver - hipErrorInsufficientDriver
        c"CUDA driver version is insufficient for CUDA runtime version"
        or in HIP c"driver version is insufficient for runtime version";
    DEVICE_UNAVAILABLE = 46, cudaErrorDevicesUnavailable CUDA_ERROR_DEVICE_UNAVAILABLE -
        c"CUDA-capable device(s) is/are busy or unavailable";
    MISSING_CONFIGURATION = 52, cudaErrorMissingConfiguration - hipErrorMissingConfiguration
        c"__global__ function call is not configured";
    INVALID_FUNCTION = 98, cudaErrorInvalidDeviceFunction - hipErrorInvalidDeviceFunction
        c"invalid device function";
    NO_DEVICE = 100, cudaErrorNoDevice CUDA_ERROR_NO_DEVICE hipErrorNoDevice
        c"no CUDA-capable device is detected"
        or in HIP c"no ROCm-capable device is detected";
    INVALID_DEVICE = 101, cudaErrorInvalidDevice CUDA_ERROR_INVALID_DEVICE hipErrorInvalidDevice
        c"invalid device ordinal";
    INVALID_IMAGE = 200, cudaErrorInvalidKernelImage CUDA_ERROR_INVALID_IMAGE hipErrorInvalidImage
        c"device kernel image is invalid";
    INVALID_CONTEXT = 201, cudaErrorDeviceUninitialized CUDA_ERROR_INVALID_CONTEXT hipErrorInvalidContext
        c"invalid device context";
    NO_IMAGE = 209, cudaErrorNoKernelImageForDevice CUDA_ERROR_NO_BINARY_FOR_GPU hipErrorNoBinaryForGpu
        c"no kernel image is available for execution on the device";
    UNSUPPORTED_LIMIT = 215, cudaErrorUnsupportedLimit CUDA_ERROR_UNSUPPORTED_LIMIT hipErrorUnsupportedLimit
        c"limit is not supported on this architecture";
    NO_PEER_ACCESS = 217, cudaErrorPeerAccessUnsupported CUDA_ERROR_PEER_ACCESS_UNSUPPORTED hipErrorPeerAccessUnsupported
        c"peer access is not supported between these two devices";
    INVALID_PTX = 218, cudaErrorInvalidPtx CUDA_ERROR_INVALID_PTX hipErrorInvalidKernelFile
        c"a PTX JIT compilation failed"
        or in HIP c"invalid kernel file";
    FILE_NOT_FOUND = 301, cudaErrorFileNotFound CUDA_ERROR_FILE_NOT_FOUND hipErrorFileNotFound c"file not found";
    INVALID_HANDLE = 400, cudaErrorInvalidResourceHandle CUDA_ERROR_INVALID_HANDLE hipErrorInvalidHandle
        c"invalid resource handle";
    ILLEGAL_STATE = 401, cudaErrorIllegalState CUDA_ERROR_ILLEGAL_STATE hipErrorIllegalState
        c"the operation cannot be performed in the present state";
    NOT_FOUND = 500, cudaErrorSymbolNotFound CUDA_ERROR_NOT_FOUND hipErrorNotFound c"named symbol not found";
    NOT_READY = 600, cudaErrorNotReady CUDA_ERROR_NOT_READY hipErrorNotReady c"device not ready";
    ILLEGAL_ADDRESS = 700, cudaErrorIllegalAddress CUDA_ERROR_ILLEGAL_ADDRESS hipErrorIllegalAddress
        c"an illegal memory access was encountered";
    OUT_OF_RESOURCES = 701, cudaErrorLaunchOutOfResources CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES hipErrorLaunchOutOfResources
        c"too many resources requested for launch";
    TIMEOUT = 702, cudaErrorLaunchTimeout CUDA_ERROR_LAUNCH_TIMEOUT hipErrorLaunchTimeOut
        c"the launch timed out and was terminated";
    PEER_ALREADY_ENABLED = 704, cudaErrorPeerAccessAlreadyEnabled CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED hipErrorPeerAccessAlreadyEnabled
        c"peer access is already enabled";
    PEER_NOT_ENABLED = 705, cudaErrorPeerAccessNotEnabled CUDA_ERROR_PEER_ACCESS_NOT_ENABLED hipErrorPeerAccessNotEnabled
        c"peer access has not been enabled";
    CONTEXT_DESTROYED = 709, cudaErrorContextIsDestroyed CUDA_ERROR_CONTEXT_IS_DESTROYED hipErrorContextIsDestroyed
        c"context is destroyed";
    ASSERT = 710, cudaErrorAssert CUDA_ERROR_ASSERT hipErrorAssert c"device-side assert triggered";
    ALREADY_REGISTERED = 712, cudaErrorHostMemoryAlreadyRegistered CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED hipErrorHostMemoryAlreadyRegistered
        c"part or all of the requested memory range is already mapped";
    NOT_REGISTERED = 713, cudaErrorHostMemoryNotRegistered CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED hipErrorHostMemoryNotRegistered
        c"pointer does not correspond to a registered memory region";
    STACK_ERROR = 714, cudaErrorHardwareStackError CUDA_ERROR_HARDWARE_STACK_ERROR - c"hardware stack error";
    ILLEGAL_INSTRUCTION = 715, cudaErrorIllegalInstruction CUDA_ERROR_ILLEGAL_INSTRUCTION -
        c"an illegal instruction was encountered";
    MISALIGNED_ADDRESS = 716, cudaErrorMisalignedAddress CUDA_ERROR_MISALIGNED_ADDRESS - c"misaligned address";
    INVALID_ADDRESS_SPACE = 717, cudaErrorInvalidAddressSpace CUDA_ERROR_INVALID_ADDRESS_SPACE -
        c"operation not supported on global/shared address space";
    INVALID_PC = 718, cudaErrorInvalidPc CUDA_ERROR_INVALID_PC - c"invalid program counter";
    LAUNCH_FAILURE = 719, cudaErrorLaunchFailure CUDA_ERROR_LAUNCH_FAILED hipErrorLaunchFailure
        c"unspecified launch failure";
    COOPERATIVE_TOO_LARGE = 720, cudaErrorCooperativeLaunchTooLarge CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE hipErrorCooperativeLaunchTooLarge
        c"too many blocks in cooperative launch";
    NOT_PERMITTED = 800, cudaErrorNotPermitted CUDA_ERROR_NOT_PERMITTED - c"operation not permitted";
    NOT_SUPPORTED = 801, cudaErrorNotSupported CUDA_ERROR_NOT_SUPPORTED hipErrorNotSupported
        c"operation not supported";
    CAPTURE_UNSUPPORTED = 900, cudaErrorStreamCaptureUnsupported CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED hipErrorStreamCaptureUnsupported
        c"operation not permitted when stream is capturing";
    CAPTURE_INVALIDATED = 901, cudaErrorStreamCaptureInvalidated CUDA_ERROR_STREAM_CAPTURE_INVALIDATED hipErrorStreamCaptureInvalidated
        c"operation failed due to a previous error during capture";
    CAPTURE_MERGE = 902, cudaErrorStreamCaptureMerge CUDA_ERROR_STREAM_CAPTURE_MERGE hipErrorStreamCaptureMerge
        c"operation would result in a merge of separate capture sequences";
    CAPTURE_UNMATCHED = 903, cudaErrorStreamCaptureUnmatched CUDA_ERROR_STREAM_CAPTURE_UNMATCHED hipErrorStreamCaptureUnmatched
        c"capture was not ended in the same stream as it began";
    CAPTURE_UNJOINED = 904, cudaErrorStreamCaptureUnjoined CUDA_ERROR_STREAM_CAPTURE_UNJOINED hipErrorStreamCaptureUnjoined
        c"capturing stream has unjoined work";
    CAPTURE_ISOLATION = 905, cudaErrorStreamCaptureIsolation CUDA_ERROR_STREAM_CAPTURE_ISOLATION hipErrorStreamCaptureIsolation
        c"dependency created on uncaptured work in another stream";
    CAPTURE_IMPLICIT = 906, cudaErrorStreamCaptureImplicit CUDA_ERROR_STREAM_CAPTURE_IMPLICIT hipErrorStreamCaptureImplicit
        c"operation would make the legacy stream depend on a capturing blocking stream";
    CAPTURED_EVENT = 907, cudaErrorCapturedEvent CUDA_ERROR_CAPTURED_EVENT hipErrorCapturedEvent
        c"operation not permitted on an event last recorded in a capturing stream";
    UPDATE_FAILURE = 910, cudaErrorGraphExecUpdateFailure CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE hipErrorGraphExecUpdateFailure
        c"the graph update was not performed because it included changes which violated \
          constraints specific to instantiated graph update";
    UNKNOWN = 999, cudaErrorUnknown CUDA_ERROR_UNKNOWN hipErrorUnknown c"unknown error";
}
