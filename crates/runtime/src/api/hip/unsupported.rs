//! The functions of HIP that redden does not serve.

refused! {
    Graphics Hip[
        hipDestroyExternalMemory hipDestroyExternalSemaphore hipExternalMemoryGetMappedBuffer
        hipExternalMemoryGetMappedMipmappedArray hipGLGetDevices hipGraphAddExternalSemaphoresSignalNode
        hipGraphAddExternalSemaphoresWaitNode hipGraphExecExternalSemaphoresSignalNodeSetParams
        hipGraphExecExternalSemaphoresWaitNodeSetParams hipGraphExternalSemaphoresSignalNodeGetParams
        hipGraphExternalSemaphoresSignalNodeSetParams hipGraphExternalSemaphoresWaitNodeGetParams
        hipGraphExternalSemaphoresWaitNodeSetParams hipGraphicsGLRegisterBuffer hipGraphicsGLRegisterImage
        hipGraphicsMapResources hipGraphicsResourceGetMappedPointer hipGraphicsSubResourceGetMappedArray
        hipGraphicsUnmapResources hipGraphicsUnregisterResource hipImportExternalMemory hipImportExternalSemaphore
        hipSignalExternalSemaphoresAsync hipWaitExternalSemaphoresAsync
    ]
    Other Hip[
        hipBindTexture2D hipBindTextureToArray hipBindTextureToMipmappedArray hipConfigureCall
        hipCtxDisablePeerAccess hipCtxEnablePeerAccess hipDeviceGetGraphMemAttribute
        hipDeviceGetTexture1DLinearMaxWidth hipDeviceSetGraphMemAttribute hipDrvGraphAddMemsetNode
        hipDrvGraphExecMemcpyNodeSetParams hipDrvGraphExecMemsetNodeSetParams hipDrvGraphMemcpyNodeGetParams
        hipDrvGraphMemcpyNodeSetParams hipExtGetLinkTypeAndHopCount hipExtLaunchMultiKernelMultiDevice
        hipExtStreamCreateWithCUMask hipExtStreamGetCUMask hipFreeMipmappedArray hipGetDeviceProperties
        hipGetDevicePropertiesR0000 hipGetDriverEntryPoint hipGetDriverEntryPoint_spt hipGetMipmappedArrayLevel
        hipGetTextureAlignmentOffset hipGetTextureObjectResourceDesc hipGetTextureObjectResourceViewDesc
        hipGetTextureObjectTextureDesc hipGetTextureReference hipGraphAddBatchMemOpNode hipGraphAddNode
        hipGraphBatchMemOpNodeGetParams hipGraphBatchMemOpNodeSetParams hipGraphDebugDotPrint
        hipGraphExecBatchMemOpNodeSetParams hipGraphExecMemcpyNodeSetParamsFromSymbol
        hipGraphExecMemcpyNodeSetParamsToSymbol hipGraphExecNodeSetParams hipGraphKernelNodeCopyAttributes
        hipGraphKernelNodeGetAttribute hipGraphKernelNodeSetAttribute hipGraphMemAllocNodeGetParams
        hipGraphMemFreeNodeGetParams hipGraphMemcpyNodeSetParamsFromSymbol hipGraphMemcpyNodeSetParamsToSymbol
        hipGraphNodeSetParams hipGraphReleaseUserObject hipGraphRetainUserObject hipLaunchByPtr
        hipLaunchCooperativeKernelMultiDevice hipLinkAddData hipLinkAddFile hipLinkComplete hipLinkCreate
        hipLinkDestroy hipMallocMipmappedArray hipMemAddressFree hipMemAddressReserve hipMemCreate
        hipMemExportToShareableHandle hipMemGetAccess hipMemGetAllocationGranularity
        hipMemGetAllocationPropertiesFromHandle hipMemGetHandleForAddressRange hipMemImportFromShareableHandle
        hipMemMap hipMemMapArrayAsync hipMemPoolExportPointer hipMemPoolExportToShareableHandle
        hipMemPoolImportFromShareableHandle hipMemPoolImportPointer hipMemRangeGetAttribute hipMemRangeGetAttributes
        hipMemRelease hipMemRetainAllocationHandle hipMemSetAccess hipMemUnmap hipMemcpy3DBatchAsync hipMemcpyAtoA
        hipMemcpyAtoHAsync hipMemcpyBatchAsync hipMemcpyHtoAAsync hipMipmappedArrayCreate hipMipmappedArrayDestroy
        hipMipmappedArrayGetLevel hipModuleGetTexRef hipModuleLaunchCooperativeKernelMultiDevice
        hipPointerSetAttribute hipSetValidDevices hipSetupArgument hipStreamBatchMemOp hipStreamWaitValue32
        hipStreamWaitValue64 hipStreamWriteValue32 hipStreamWriteValue64 hipTexObjectCreate hipTexObjectDestroy
        hipTexObjectGetResourceDesc hipTexObjectGetResourceViewDesc hipTexObjectGetTextureDesc hipTexRefGetAddress
        hipTexRefGetAddressMode hipTexRefGetArray hipTexRefGetBorderColor hipTexRefGetFilterMode hipTexRefGetFlags
        hipTexRefGetFormat hipTexRefGetMaxAnisotropy hipTexRefGetMipMappedArray hipTexRefGetMipmapFilterMode
        hipTexRefGetMipmapLevelBias hipTexRefGetMipmapLevelClamp hipTexRefSetAddress hipTexRefSetAddress2D
        hipTexRefSetAddressMode hipTexRefSetArray hipTexRefSetBorderColor hipTexRefSetFilterMode hipTexRefSetFlags
        hipTexRefSetFormat hipTexRefSetMaxAnisotropy hipTexRefSetMipmapFilterMode hipTexRefSetMipmapLevelBias
        hipTexRefSetMipmapLevelClamp hipTexRefSetMipmappedArray hipUserObjectCreate hipUserObjectRelease
        hipUserObjectRetain
    ]
}
