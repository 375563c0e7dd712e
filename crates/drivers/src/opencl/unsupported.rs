//! The calls of the optional features that the device lacks. Each says so, and returns what the specification names.

use super::prelude::*;
use crate::ffi::message;

fn say(name: &str) {
    message::say_once(&format!("{name} is not implemented"));
}

/// They read no argument, so one signature serves them all.
macro_rules! refused {
    ($code:expr => $($name:ident)*) => {$(
        pub extern "C" fn $name() -> cl_int {
            say(stringify!($name));
            $code
        }
    )*};
}

/// Those that would make an object. The letters stand for the arguments before the status.
macro_rules! never_made {
    ($code:expr => $($name:ident($($argument:ident)*))*) => {$(
        pub unsafe extern "C" fn $name($($argument: usize,)* status: *mut cl_int) -> usize {
            _ = ($($argument,)*);
            say(stringify!($name));
            // SAFETY: the caller keeps to the header.
            unsafe { super::entry::hand_over(Err($code), status) }
        }
    )*};
}

refused!(CL_INVALID_OPERATION =>
    clSetCommandQueueProperty clSetDefaultDeviceCommandQueue clSetProgramReleaseCallback clEnqueueNativeKernel
    clEnqueueSVMFree clEnqueueSVMMemcpy clEnqueueSVMMemFill clEnqueueSVMMap clEnqueueSVMUnmap
    clEnqueueSVMMigrateMem clSetKernelArgSVMPointer clSetKernelExecInfo clGetGLContextInfoKHR
    clEnqueueAcquireEGLObjectsKHR clEnqueueReleaseEGLObjectsKHR
);
refused!(CL_INVALID_VALUE => clCreateSubDevices clCreateSubDevicesEXT clRetainDeviceEXT clReleaseDeviceEXT);
refused!(CL_INVALID_MEM_OBJECT => clGetPipeInfo);
refused!(CL_INVALID_GL_OBJECT => clGetGLObjectInfo clGetGLTextureInfo);
refused!(CL_INVALID_CONTEXT => clEnqueueAcquireGLObjects clEnqueueReleaseGLObjects);

never_made!(CL_INVALID_OPERATION =>
    clCreatePipe(a b c d e) clCreateFromEGLImageKHR(a b c d e) clCreateEventFromEGLSyncKHR(a b c)
);
never_made!(CL_INVALID_CONTEXT =>
    clCreateFromGLBuffer(a b c) clCreateFromGLRenderbuffer(a b c) clCreateEventFromGLsyncKHR(a b)
    clCreateFromGLTexture(a b c d e) clCreateFromGLTexture2D(a b c d e) clCreateFromGLTexture3D(a b c d e)
);

pub extern "C" fn clSVMAlloc() -> *mut c_void {
    say("clSVMAlloc");
    std::ptr::null_mut()
}

pub extern "C" fn clSVMFree() {
    say("clSVMFree");
}
