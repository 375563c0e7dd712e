//! How entry points are declared. The loader reaches them through the dispatch table, so none is exported.

use super::prelude::*;
use crate::checking;
use crate::ffi::{catch_panic, fork, message};

/// Each argument is declared in its checked form. A function with a result takes one more, for its status.
macro_rules! calls {
    ($(fn $name:ident $arguments:tt $(-> $result:ty)? $body:block)*) => {
        $(calls!(@one $name $arguments $(-> $result)? $body);)*
    };
    (@one $name:ident ($($argument:ident: $type:ty),* $(,)?) $body:block) => {
        pub unsafe extern "C" fn $name($($argument: <$type as $crate::ffi::Argument>::Raw),*) -> cl_int {
            calls!(@run $name ($($argument: $type),*) $body).err().unwrap_or(CL_SUCCESS)
        }
    };
    (@one $name:ident ($($argument:ident: $type:ty),* $(,)?) -> $result:ty $body:block) => {
        pub unsafe extern "C" fn $name(
            $($argument: <$type as $crate::ffi::Argument>::Raw,)*
            status: *mut cl_int,
        ) -> $result {
            let outcome = calls!(@run $name ($($argument: $type),*) $body);
            // SAFETY: the caller keeps to the header.
            unsafe { $crate::opencl::entry::hand_over(outcome, status) }
        }
    };
    (@run $name:ident ($($argument:ident: $type:ty),*) $body:block) => {
        $crate::opencl::entry::enter(stringify!($name), || {
            $(
                // SAFETY: the caller keeps to the header.
                let $argument = unsafe { <$type as $crate::ffi::Argument>::from_raw($argument) }?;
            )*
            $body
        })
    };
}

/// Declares the calls that retain and release one kind of object.
macro_rules! counted {
    ($kind:ty, $retain:ident, $release:ident) => {
        calls! {
            fn $retain(handle: Handle<$kind>) {
                handle.get()?.retain();
                Ok(())
            }

            fn $release(handle: Handle<$kind>) {
                handle.get()?.release()
            }
        }
    };
}

pub fn enter<T>(name: &'static str, body: impl FnOnce() -> Result<T>) -> Result<T, cl_int> {
    let guarded = || match fork::in_child() {
        true => {
            Err(CL_OUT_OF_RESOURCES.because("a process that was forked after its parent used the GPU cannot use it"))
        }
        false => catch_panic(name, body).unwrap_or(Err(CL_OUT_OF_HOST_MEMORY.into())),
    };
    checking::in_named_call(name, guarded).map_err(|Error { code, message }| {
        message.inspect(|text| message::say_once(&format!("{name}: {text}")));
        code
    })
}

/// # Safety
/// `status` is null or can be written.
pub unsafe fn hand_over<T: Default>(outcome: Result<T, cl_int>, status: *mut cl_int) -> T {
    if !status.is_null() {
        // SAFETY: the caller vouches for it.
        unsafe { status.write_unaligned(outcome.as_ref().err().copied().unwrap_or(CL_SUCCESS)) };
    }
    outcome.unwrap_or_default()
}
