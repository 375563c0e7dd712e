//! Entry points that are exported so that programs load, and that refuse when they are called.

use super::error::refusal;
use crate::cuda::driver::prelude::Status;

// Graphics: OpenGL, EGL and VDPAU.
not_implemented! {
    cudaEGLStreamConsumerAcquireFrame, cudaEGLStreamConsumerConnect, cudaEGLStreamConsumerConnectWithFlags,
    cudaEGLStreamConsumerDisconnect, cudaEGLStreamConsumerReleaseFrame, cudaEGLStreamProducerConnect,
    cudaEGLStreamProducerDisconnect, cudaEGLStreamProducerPresentFrame, cudaEGLStreamProducerReturnFrame,
    cudaEventCreateFromEGLSync, cudaGLGetDevices, cudaGLMapBufferObject, cudaGLMapBufferObjectAsync,
    cudaGLRegisterBufferObject, cudaGLSetBufferObjectMapFlags, cudaGLSetGLDevice, cudaGLUnmapBufferObject,
    cudaGLUnmapBufferObjectAsync, cudaGLUnregisterBufferObject, cudaGraphicsEGLRegisterImage,
    cudaGraphicsGLRegisterBuffer, cudaGraphicsGLRegisterImage, cudaGraphicsMapResources,
    cudaGraphicsResourceGetMappedEglFrame, cudaGraphicsResourceGetMappedMipmappedArray,
    cudaGraphicsResourceGetMappedPointer, cudaGraphicsResourceSetMapFlags, cudaGraphicsSubResourceGetMappedArray,
    cudaGraphicsUnmapResources, cudaGraphicsUnregisterResource, cudaGraphicsVDPAURegisterOutputSurface,
    cudaGraphicsVDPAURegisterVideoSurface, cudaVDPAUGetDevice, cudaVDPAUSetVDPAUDevice,
}

// Memory and semaphores of other APIs.
not_implemented! {
    cudaDestroyExternalMemory, cudaDestroyExternalSemaphore, cudaDeviceFlushGPUDirectRDMAWrites,
    cudaDeviceGetNvSciSyncAttributes, cudaExternalMemoryGetMappedBuffer, cudaExternalMemoryGetMappedMipmappedArray,
    cudaGraphAddExternalSemaphoresSignalNode, cudaGraphAddExternalSemaphoresWaitNode,
    cudaGraphExecExternalSemaphoresSignalNodeSetParams, cudaGraphExecExternalSemaphoresWaitNodeSetParams,
    cudaGraphExternalSemaphoresSignalNodeGetParams, cudaGraphExternalSemaphoresSignalNodeSetParams,
    cudaGraphExternalSemaphoresWaitNodeGetParams, cudaGraphExternalSemaphoresWaitNodeSetParams,
    cudaImportExternalMemory, cudaImportExternalSemaphore, cudaSignalExternalSemaphoresAsync,
    cudaSignalExternalSemaphoresAsync_ptsz, cudaSignalExternalSemaphoresAsync_v2,
    cudaSignalExternalSemaphoresAsync_v2_ptsz, cudaWaitExternalSemaphoresAsync, cudaWaitExternalSemaphoresAsync_ptsz,
    cudaWaitExternalSemaphoresAsync_v2, cudaWaitExternalSemaphoresAsync_v2_ptsz,
}

// Sharing between processes.
not_implemented! {
    cudaIpcCloseMemHandle, cudaIpcGetEventHandle, cudaIpcGetMemHandle, cudaIpcOpenEventHandle, cudaIpcOpenMemHandle,
    cudaMemPoolExportPointer, cudaMemPoolExportToShareableHandle, cudaMemPoolImportFromShareableHandle,
    cudaMemPoolImportPointer,
}

// Several devices.
not_implemented! {
    cudaDeviceGetP2PAtomicCapabilities, cudaLaunchCooperativeKernelMultiDevice,
}

// Sparse, deferred and planar arrays.
not_implemented! {
    cudaArrayGetMemoryRequirements, cudaArrayGetPlane, cudaArrayGetSparseProperties,
    cudaMipmappedArrayGetMemoryRequirements, cudaMipmappedArrayGetSparseProperties,
}

// Graph nodes that kernels steer.
not_implemented! {
    cudaGraphConditionalHandleCreate,
}

// Logs and notifications.
not_implemented! {
    cudaDeviceRegisterAsyncNotification, cudaDeviceUnregisterAsyncNotification, cudaLogsCurrent, cudaLogsDumpToFile,
    cudaLogsDumpToMemory, cudaLogsRegisterCallback, cudaLogsUnregisterCallback,
}

// Interfaces that no header describes, and function pointers that host and device share.
not_implemented! {
    __cudaGetProcAddress, __cudaRegisterHostVar, __cudaRegisterUnifiedTable, cudaGetDeviceProperties__v12,
    cudaGetExportTable, cudaLibraryGetUnifiedFunction,
}
