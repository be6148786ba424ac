//! The functions of CUDA that redden does not serve. They exist so that a program which mentions one still
//! starts.

use redden_abi::Status;

use super::boundary::answer;
use super::entry::Entry;
use crate::context::Call;
use crate::process::unserved;

/// Why a function is not served.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lack {
    /// It serves tools, and programs go on without it.
    Probe,
    Graphics,
    Hardware,
    Other,
}

pub struct Refused {
    pub entry: Entry,
    pub lack: Lack,
}

impl Lack {
    /// The cause and the remedy, unless there is no need for one.
    pub fn explanation(self) -> Option<&'static str> {
        Some(match self {
            Self::Probe => return None,
            Self::Graphics => {
                "redden does not support this function, nor any sharing with graphics or video; \
                 use the program's option to run without a display, if it has one"
            }
            Self::Hardware => {
                "redden does not support this function, which needs hardware that a Radeon lacks; \
                 use the program's build or option for sm_89 or older"
            }
            Self::Other => {
                "redden does not support this function; \
                 if the program cannot do without it, please report that with the log of `redden run --trace FILE`"
            }
        })
    }
}

/// A lookup finds these all the same: `cuda.core`, which Numba is built on, does not start with a driver that lacks any.
pub const ALWAYS_FOUND: [&str; 7] = [
    "cuCtxFromGreenCtx",
    "cuDevResourceGenerateDesc",
    "cuGraphicsUnmapResources",
    "cuGraphicsUnregisterResource",
    "cuGreenCtxCreate",
    "cuGreenCtxDestroy",
    "cuGreenCtxStreamCreate",
];

pub fn refuse(call: &Call, lack: Lack) -> Status {
    answer(*call, &|| {
        crate::process::trace::call(call.name, &[]);
        unserved::refuse_caller()?;
        Err(lack
            .explanation()
            .map_or(Status::NOT_SUPPORTED.into(), |why| Status::NOT_SUPPORTED.because(why).refusal()))
    })
}

macro_rules! refused {
    ($($lack:ident $interface:ident [$($name:ident)+])+) => {
        pub static ENTRIES: &[$crate::api::Refused] = &[$($({
            static CALL: $crate::Call = call!($interface Legacy $name);
            const LACK: $crate::api::Lack = $crate::api::Lack::$lack;
            export!($interface $name: extern "C" fn function() -> redden_abi::Status {
                $crate::api::unsupported::refuse(&CALL, LACK)
            });
            let entry = $crate::api::entry::Entry { call: CALL, release: None, address: function as *const () };
            $crate::api::Refused { entry, lack: LACK }
        },)+)+];
    };
}

refused! {
    Probe Runtime[
        cudaDeviceRegisterAsyncNotification cudaDeviceUnregisterAsyncNotification cudaGetExportTable cudaLogsCurrent
        cudaLogsDumpToFile cudaLogsDumpToMemory cudaLogsRegisterCallback cudaLogsUnregisterCallback
    ]
    Probe Driver[
        cuCoredumpGetAttribute cuCoredumpGetAttributeGlobal cuCoredumpSetAttribute cuCoredumpSetAttributeGlobal
        cuDeviceRegisterAsyncNotification cuDeviceUnregisterAsyncNotification cuGetExportTable cuLogsCurrent
        cuLogsDumpToFile cuLogsDumpToMemory cuLogsRegisterCallback cuLogsUnregisterCallback cudbgApiAttach
        cudbgApiDetach cudbgApiInit cudbgGetAPI cudbgGetAPIVersion cudbgMain cudbgReportDriverApiError
        cudbgReportDriverInternalError
    ]
    Graphics Runtime[
        cudaDestroyExternalMemory cudaDestroyExternalSemaphore cudaDeviceGetNvSciSyncAttributes
        cudaEGLStreamConsumerAcquireFrame cudaEGLStreamConsumerConnect cudaEGLStreamConsumerConnectWithFlags
        cudaEGLStreamConsumerDisconnect cudaEGLStreamConsumerReleaseFrame cudaEGLStreamProducerConnect
        cudaEGLStreamProducerDisconnect cudaEGLStreamProducerPresentFrame cudaEGLStreamProducerReturnFrame
        cudaEventCreateFromEGLSync cudaExternalMemoryGetMappedBuffer cudaExternalMemoryGetMappedMipmappedArray
        cudaGLGetDevices cudaGLMapBufferObject cudaGLMapBufferObjectAsync cudaGLRegisterBufferObject
        cudaGLSetBufferObjectMapFlags cudaGLSetGLDevice cudaGLUnmapBufferObject cudaGLUnmapBufferObjectAsync
        cudaGLUnregisterBufferObject cudaGraphAddExternalSemaphoresSignalNode cudaGraphAddExternalSemaphoresWaitNode
        cudaGraphExecExternalSemaphoresSignalNodeSetParams cudaGraphExecExternalSemaphoresWaitNodeSetParams
        cudaGraphExternalSemaphoresSignalNodeGetParams cudaGraphExternalSemaphoresSignalNodeSetParams
        cudaGraphExternalSemaphoresWaitNodeGetParams cudaGraphExternalSemaphoresWaitNodeSetParams
        cudaGraphicsEGLRegisterImage cudaGraphicsGLRegisterBuffer cudaGraphicsGLRegisterImage
        cudaGraphicsMapResources cudaGraphicsResourceGetMappedEglFrame cudaGraphicsResourceGetMappedMipmappedArray
        cudaGraphicsResourceGetMappedPointer cudaGraphicsResourceSetMapFlags cudaGraphicsSubResourceGetMappedArray
        cudaGraphicsUnmapResources cudaGraphicsUnregisterResource cudaGraphicsVDPAURegisterOutputSurface
        cudaGraphicsVDPAURegisterVideoSurface cudaImportExternalMemory cudaImportExternalSemaphore
        cudaSignalExternalSemaphoresAsync cudaSignalExternalSemaphoresAsync_ptsz
        cudaSignalExternalSemaphoresAsync_v2 cudaSignalExternalSemaphoresAsync_v2_ptsz cudaVDPAUGetDevice
        cudaVDPAUSetVDPAUDevice cudaWaitExternalSemaphoresAsync cudaWaitExternalSemaphoresAsync_ptsz
        cudaWaitExternalSemaphoresAsync_v2 cudaWaitExternalSemaphoresAsync_v2_ptsz
    ]
    Graphics Driver[
        cuDestroyExternalMemory cuDestroyExternalSemaphore cuDeviceGetNvSciSyncAttributes
        cuEGLStreamConsumerAcquireFrame cuEGLStreamConsumerConnect cuEGLStreamConsumerConnectWithFlags
        cuEGLStreamConsumerDisconnect cuEGLStreamConsumerReleaseFrame cuEGLStreamProducerConnect
        cuEGLStreamProducerDisconnect cuEGLStreamProducerPresentFrame cuEGLStreamProducerReturnFrame
        cuExternalMemoryGetMappedBuffer cuExternalMemoryGetMappedMipmappedArray cuGLCtxCreate cuGLCtxCreate_v2
        cuGLGetDevices cuGLGetDevices_v2 cuGLInit cuGLMapBufferObject cuGLMapBufferObjectAsync
        cuGLMapBufferObjectAsync_v2 cuGLMapBufferObjectAsync_v2_ptsz cuGLMapBufferObject_v2
        cuGLMapBufferObject_v2_ptds cuGLRegisterBufferObject cuGLSetBufferObjectMapFlags cuGLUnmapBufferObject
        cuGLUnmapBufferObjectAsync cuGLUnregisterBufferObject cuGraphAddExternalSemaphoresSignalNode
        cuGraphAddExternalSemaphoresWaitNode cuGraphExecExternalSemaphoresSignalNodeSetParams
        cuGraphExecExternalSemaphoresWaitNodeSetParams cuGraphExternalSemaphoresSignalNodeGetParams
        cuGraphExternalSemaphoresSignalNodeSetParams cuGraphExternalSemaphoresWaitNodeGetParams
        cuGraphExternalSemaphoresWaitNodeSetParams cuGraphicsEGLRegisterImage cuGraphicsGLRegisterBuffer
        cuGraphicsGLRegisterImage cuGraphicsMapResources cuGraphicsMapResources_ptsz
        cuGraphicsResourceGetMappedEglFrame cuGraphicsResourceGetMappedMipmappedArray
        cuGraphicsResourceGetMappedPointer cuGraphicsResourceGetMappedPointer_v2 cuGraphicsResourceSetMapFlags
        cuGraphicsResourceSetMapFlags_v2 cuGraphicsSubResourceGetMappedArray cuGraphicsUnmapResources
        cuGraphicsUnmapResources_ptsz cuGraphicsUnregisterResource cuGraphicsVDPAURegisterOutputSurface
        cuGraphicsVDPAURegisterVideoSurface cuImportExternalMemory cuImportExternalSemaphore
        cuSignalExternalSemaphoresAsync cuSignalExternalSemaphoresAsync_ptsz cuVDPAUCtxCreate cuVDPAUCtxCreate_v2
        cuVDPAUGetDevice cuWaitExternalSemaphoresAsync cuWaitExternalSemaphoresAsync_ptsz
    ]
    Hardware Runtime[
        cudaDeviceFlushGPUDirectRDMAWrites cudaOccupancyMaxActiveClusters cudaOccupancyMaxPotentialClusterSize
    ]
    Hardware Driver[
        cuCtxFromGreenCtx cuCtxGetDevResource cuCtxGetExecAffinity cuDevResourceGenerateDesc
        cuDevSmResourceSplitByCount cuDeviceGetDevResource cuDeviceGetExecAffinitySupport cuFlushGPUDirectRDMAWrites
        cuGreenCtxCreate cuGreenCtxDestroy cuGreenCtxGetDevResource cuGreenCtxGetId cuGreenCtxRecordEvent
        cuGreenCtxStreamCreate cuGreenCtxWaitEvent cuMemBatchDecompressAsync cuMulticastAddDevice
        cuMulticastBindAddr cuMulticastBindMem cuMulticastCreate cuMulticastGetGranularity cuMulticastUnbind
        cuOccupancyMaxActiveClusters cuOccupancyMaxPotentialClusterSize cuStreamGetGreenCtx cuTensorMapEncodeIm2col
        cuTensorMapEncodeIm2colWide cuTensorMapEncodeTiled cuTensorMapReplaceAddress
    ]
    Other Runtime[
        __cudaGetProcAddress cudaArrayGetMemoryRequirements cudaArrayGetPlane cudaArrayGetSparseProperties
        cudaDeviceGetHostAtomicCapabilities cudaDeviceGetP2PAtomicCapabilities cudaDeviceGetTexture1DLinearMaxWidth
        cudaGetTextureObjectResourceViewDesc cudaGraphDebugDotPrint cudaGraphExecMemcpyNodeSetParamsFromSymbol
        cudaGraphExecMemcpyNodeSetParamsToSymbol cudaGraphKernelNodeCopyAttributes cudaGraphKernelNodeGetAttribute
        cudaGraphKernelNodeSetAttribute cudaGraphMemAllocNodeGetParams cudaGraphMemFreeNodeGetParams
        cudaGraphMemcpyNodeSetParamsFromSymbol cudaGraphMemcpyNodeSetParamsToSymbol
        cudaLaunchCooperativeKernelMultiDevice cudaLibraryGetUnifiedFunction cudaMemDiscardAndPrefetchBatchAsync
        cudaMemDiscardAndPrefetchBatchAsync_ptsz cudaMemDiscardBatchAsync cudaMemDiscardBatchAsync_ptsz
        cudaMemGetDefaultMemPool cudaMemGetMemPool cudaMemPrefetchBatchAsync cudaMemPrefetchBatchAsync_ptsz
        cudaMemRangeGetAttribute cudaMemRangeGetAttributes cudaMemSetMemPool cudaMemcpy3DBatchAsync
        cudaMemcpy3DBatchAsync_ptsz cudaMemcpyBatchAsync cudaMemcpyBatchAsync_ptsz
        cudaMipmappedArrayGetMemoryRequirements cudaMipmappedArrayGetSparseProperties cudaSetDoubleForDevice
        cudaSetDoubleForHost cudaSetValidDevices
    ]
    Other Driver[
        cuArray3DCreate cuArray3DGetDescriptor cuArrayCreate cuArrayGetDescriptor cuArrayGetMemoryRequirements
        cuArrayGetPlane cuArrayGetSparseProperties cuCheckpointProcessCheckpoint
        cuCheckpointProcessGetRestoreThreadId cuCheckpointProcessGetState cuCheckpointProcessLock
        cuCheckpointProcessRestore cuCheckpointProcessUnlock cuCtxAttach cuCtxCreate cuCtxDestroy cuCtxDetach
        cuCtxPopCurrent cuCtxPushCurrent cuCtxRecordEvent cuCtxWaitEvent cuDeviceGetHostAtomicCapabilities
        cuDeviceGetLuid cuDeviceGetP2PAtomicCapabilities cuDeviceGetProperties cuDeviceGetTexture1DLinearMaxWidth
        cuDeviceTotalMem cuEventDestroy cuFuncIsLoaded cuFuncSetBlockShape cuFuncSetSharedSize
        cuGraphAddBatchMemOpNode cuGraphBatchMemOpNodeGetParams cuGraphBatchMemOpNodeSetParams cuGraphDebugDotPrint
        cuGraphExecBatchMemOpNodeSetParams cuGraphExecMemcpyNodeSetParams cuGraphKernelNodeCopyAttributes
        cuGraphKernelNodeGetAttribute cuGraphKernelNodeGetParams cuGraphKernelNodeGetParams_v2
        cuGraphKernelNodeSetAttribute cuGraphMemAllocNodeGetParams cuGraphMemFreeNodeGetParams
        cuGraphMemcpyNodeGetParams cuGraphMemcpyNodeSetParams cuLaunch cuLaunchCooperativeKernelMultiDevice
        cuLaunchGrid cuLaunchGridAsync cuLibraryGetUnifiedFunction cuMemAlloc cuMemAllocHost cuMemAllocPitch
        cuMemDiscardAndPrefetchBatchAsync cuMemDiscardBatchAsync cuMemFree cuMemGetAddressRange
        cuMemGetDefaultMemPool cuMemGetHandleForAddressRange cuMemGetInfo cuMemGetMemPool cuMemHostGetDevicePointer
        cuMemHostRegister cuMemMapArrayAsync cuMemMapArrayAsync_ptsz cuMemPrefetchBatchAsync cuMemRangeGetAttribute
        cuMemRangeGetAttributes cuMemSetMemPool cuMemcpy2D cuMemcpy2DAsync cuMemcpy2DUnaligned cuMemcpy3D
        cuMemcpy3DAsync cuMemcpy3DBatchAsync_v2 cuMemcpy3DPeer cuMemcpy3DPeerAsync cuMemcpy3DPeerAsync_ptsz
        cuMemcpy3DPeer_ptds cuMemcpyAtoA cuMemcpyAtoA_v2 cuMemcpyAtoA_v2_ptds cuMemcpyAtoD cuMemcpyAtoH
        cuMemcpyAtoHAsync cuMemcpyAtoHAsync_v2 cuMemcpyAtoHAsync_v2_ptsz cuMemcpyBatchAsync_v2 cuMemcpyDtoA
        cuMemcpyDtoD cuMemcpyDtoDAsync cuMemcpyDtoH cuMemcpyDtoHAsync cuMemcpyHtoA cuMemcpyHtoAAsync
        cuMemcpyHtoAAsync_v2 cuMemcpyHtoAAsync_v2_ptsz cuMemcpyHtoD cuMemcpyHtoDAsync cuMemsetD16 cuMemsetD2D16
        cuMemsetD2D32 cuMemsetD2D8 cuMemsetD32 cuMemsetD8 cuMipmappedArrayGetMemoryRequirements
        cuMipmappedArrayGetSparseProperties cuModuleGetGlobal cuParamSetSize cuParamSetTexRef cuParamSetf
        cuParamSeti cuParamSetv cuPointerSetAttribute cuProfilerInitialize cuStreamBatchMemOp
        cuStreamBatchMemOp_ptsz cuStreamBatchMemOp_v2 cuStreamBatchMemOp_v2_ptsz cuStreamBeginCapture
        cuStreamBeginCapture_ptsz cuStreamDestroy cuStreamWaitValue32 cuStreamWaitValue32_ptsz
        cuStreamWaitValue32_v2 cuStreamWaitValue32_v2_ptsz cuStreamWaitValue64 cuStreamWaitValue64_ptsz
        cuStreamWaitValue64_v2 cuStreamWaitValue64_v2_ptsz cuStreamWriteValue64 cuStreamWriteValue64_ptsz
        cuStreamWriteValue64_v2 cuStreamWriteValue64_v2_ptsz cuTexObjectGetResourceViewDesc
        cuTexObjectGetTextureDesc cuTexRefCreate cuTexRefDestroy cuTexRefGetAddress cuTexRefGetBorderColor
        cuTexRefGetMaxAnisotropy cuTexRefGetMipmapFilterMode cuTexRefGetMipmapLevelBias cuTexRefGetMipmapLevelClamp
        cuTexRefGetMipmappedArray cuTexRefSetAddress cuTexRefSetAddress2D cuTexRefSetAddress2D_v2
    ]
}
