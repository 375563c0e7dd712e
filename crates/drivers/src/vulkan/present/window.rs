//! The size of an X11 window. The libraries are the program's own, so the driver links to none of them.

use std::ffi::CStr;
use std::sync::LazyLock;

use crate::vulkan::prelude::*;

pub struct Window {
    /// The address of an `xcb_connection_t`.
    connection: usize,
    id: u32,
}

/// The start of `xcb_get_geometry_reply_t`.
#[repr(C)]
struct Geometry {
    _before: [u32; 4],
    width: u16,
    height: u16,
}

type Connection = *mut c_void;
type Ask = unsafe extern "C" fn(Connection, u32) -> u32;
type Await = unsafe extern "C" fn(Connection, u32, *mut *mut c_void) -> *mut Geometry;

/// # Safety
/// `F` is the function's type.
unsafe fn function<F: Copy>(library: &CStr, name: &CStr) -> Option<F> {
    // SAFETY: the names are terminated, and the library is never closed.
    unsafe {
        let library = std::ptr::NonNull::new(libc::dlopen(library.as_ptr(), libc::RTLD_LAZY))?;
        let address = libc::dlsym(library.as_ptr(), name.as_ptr());
        (!address.is_null()).then(|| std::mem::transmute_copy(&address))
    }
}

impl Window {
    pub fn of_xcb(connection: Connection, id: u32) -> Option<Self> {
        (!connection.is_null()).then_some(Self { connection: connection as usize, id })
    }

    /// Xlib itself would end the program over a window that is gone, so its connection is used instead.
    pub fn of_xlib(display: *mut c_void, id: u32) -> Option<Self> {
        type Unwrap = unsafe extern "C" fn(*mut c_void) -> Connection;
        // SAFETY: the type is the header's, and the program vouches for its display.
        unsafe {
            let unwrap = function::<Unwrap>(c"libX11-xcb.so.1", c"XGetXCBConnection").filter(|_| !display.is_null())?;
            Self::of_xcb(unwrap(display), id)
        }
    }

    pub fn size(&self) -> Result<vk::Extent2D> {
        // SAFETY: the types are the header's.
        static XCB: LazyLock<Option<(Ask, Await)>> = LazyLock::new(|| unsafe {
            function(c"libxcb.so.1", c"xcb_get_geometry").zip(function(c"libxcb.so.1", c"xcb_get_geometry_reply"))
        });
        let lost = |cause| Error::new(Status::ERROR_SURFACE_LOST_KHR, cause);
        let (ask, wait) = XCB.ok_or_else(|| lost("libxcb.so.1 cannot be loaded"))?;
        let (connection, mut error) = (self.connection as Connection, std::ptr::null_mut());
        // SAFETY: the program keeps its connection open while it uses the surface. Replies and errors are ours to free.
        unsafe {
            let reply = wait(connection, ask(connection, self.id), &raw mut error);
            let size = reply.as_ref().map(|it| vk::Extent2D { width: it.width.into(), height: it.height.into() });
            libc::free(reply.cast());
            libc::free(error);
            size.ok_or_else(|| lost("the X server has no such window"))
        }
    }
}
