//! The table through which the loader calls.

use std::mem::offset_of;
use std::sync::LazyLock;

use opencl_sys::cl_icd::cl_icd_dispatch;

use super::context::*;
use super::device::*;
use super::image::*;
use super::kernel::*;
use super::memory::*;
use super::platform::*;
use super::program::*;
use super::queue::*;
use super::unsupported::*;

type Table = [usize; size_of::<cl_icd_dispatch>() / size_of::<usize>()];

macro_rules! table {
    ($($name:ident)*) => {{
        let mut table: Table = [0; _];
        $(table[offset_of!(cl_icd_dispatch, $name) / size_of::<usize>()] = $name as *const () as usize;)*
        table
    }};
}

/// Only the entries for Direct3D, which no loader for Linux exports, are null.
pub fn table() -> &'static Table {
    static TABLE: LazyLock<Table> = LazyLock::new(|| {
        table! {
            clGetPlatformIDs clGetPlatformInfo clUnloadCompiler clUnloadPlatformCompiler
            clGetExtensionFunctionAddress clGetExtensionFunctionAddressForPlatform
            clGetDeviceIDs clGetDeviceInfo clRetainDevice clReleaseDevice clGetDeviceAndHostTimer clGetHostTimer
            clCreateContext clCreateContextFromType clRetainContext clReleaseContext clGetContextInfo
            clSetContextDestructorCallback

            clCreateCommandQueue clCreateCommandQueueWithProperties clRetainCommandQueue clReleaseCommandQueue
            clGetCommandQueueInfo clFlush clFinish
            clEnqueueMarker clEnqueueMarkerWithWaitList clEnqueueBarrier clEnqueueBarrierWithWaitList
            clEnqueueWaitForEvents clWaitForEvents clCreateUserEvent clSetUserEventStatus clSetEventCallback
            clRetainEvent clReleaseEvent clGetEventInfo clGetEventProfilingInfo

            clCreateBuffer clCreateBufferWithProperties clCreateSubBuffer clRetainMemObject clReleaseMemObject
            clGetMemObjectInfo clSetMemObjectDestructorCallback clEnqueueMigrateMemObjects
            clEnqueueReadBuffer clEnqueueWriteBuffer clEnqueueCopyBuffer clEnqueueFillBuffer
            clEnqueueReadBufferRect clEnqueueWriteBufferRect clEnqueueCopyBufferRect
            clEnqueueMapBuffer clEnqueueUnmapMemObject

            clCreateImage clCreateImageWithProperties clCreateImage2D clCreateImage3D clGetSupportedImageFormats
            clGetImageInfo clEnqueueReadImage clEnqueueWriteImage clEnqueueCopyImage clEnqueueFillImage
            clEnqueueCopyImageToBuffer clEnqueueCopyBufferToImage clEnqueueMapImage
            clCreateSampler clCreateSamplerWithProperties clRetainSampler clReleaseSampler clGetSamplerInfo

            clCreateProgramWithSource clCreateProgramWithBinary clCreateProgramWithBuiltInKernels
            clRetainProgram clReleaseProgram clBuildProgram clCompileProgram clLinkProgram
            clGetProgramInfo clGetProgramBuildInfo
            clCreateKernel clCreateKernelsInProgram clCloneKernel clRetainKernel clReleaseKernel clSetKernelArg
            clGetKernelInfo clGetKernelArgInfo clGetKernelWorkGroupInfo clGetKernelSubGroupInfo
            clGetKernelSubGroupInfoKHR clEnqueueNDRangeKernel clEnqueueTask
            clCreateProgramWithIL clSetProgramSpecializationConstant

            clSetCommandQueueProperty clSetDefaultDeviceCommandQueue clSetProgramReleaseCallback clEnqueueNativeKernel
            clCreateSubDevices clCreateSubDevicesEXT clRetainDeviceEXT clReleaseDeviceEXT clCreatePipe clGetPipeInfo
            clSVMAlloc clSVMFree clEnqueueSVMFree clEnqueueSVMMemcpy clEnqueueSVMMemFill clEnqueueSVMMap
            clEnqueueSVMUnmap clEnqueueSVMMigrateMem clSetKernelArgSVMPointer clSetKernelExecInfo
            clCreateFromGLBuffer clCreateFromGLTexture clCreateFromGLTexture2D clCreateFromGLTexture3D
            clCreateFromGLRenderbuffer clCreateEventFromGLsyncKHR clGetGLObjectInfo clGetGLTextureInfo
            clEnqueueAcquireGLObjects clEnqueueReleaseGLObjects clGetGLContextInfoKHR
            clCreateFromEGLImageKHR clCreateEventFromEGLSyncKHR
            clEnqueueAcquireEGLObjectsKHR clEnqueueReleaseEGLObjectsKHR
        }
    });
    &TABLE
}

pub fn extension_function(name: &[u8]) -> Option<*const ()> {
    Some(match name {
        b"clIcdGetPlatformIDsKHR" => clIcdGetPlatformIDsKHR as _,
        // The loader asks for it before it has a platform.
        b"clGetPlatformInfo" => clGetPlatformInfo as _,
        b"clGetKernelSubGroupInfoKHR" => clGetKernelSubGroupInfoKHR as _,
        b"clCreateProgramWithILKHR" => clCreateProgramWithIL as _,
        _ => return None,
    })
}
