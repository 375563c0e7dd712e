//! How entry points are declared.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Exports C functions. Each argument is declared in its checked form (see [`Argument`](super::Argument)), while C and
/// Rust callers pass the raw form. `#[also(..)]` gives more names; `#[per_thread(..)]` names the variants whose
/// default stream is the calling thread's.
///
/// The API supplies two names where this is used: `Status`, the type that C receives, and
/// `fn enter(name: &'static str, body: impl FnOnce() -> Result<(), E>) -> Status` with `E: From<BadPointer>`.
macro_rules! entry_points {
    ($(
        $(#[doc = $doc:literal])*
        $(#[also($($alias:ident),+)])?
        $(#[per_thread($($variant:ident),+)])?
        fn $name:ident $arguments:tt $body:block
    )*) => {$(
        entry_points!(@main $(#[doc = $doc])* $name $arguments $body);
        $($(entry_points!(@forward $alias $arguments $name (|call: &dyn Fn() -> Status| call()));)+)?
        $($(entry_points!(@forward $variant $arguments $name ($crate::cuda::default_stream::per_thread));)+)?
    )*};
    (@main $(#[$doc:meta])* $name:ident ($($argument:ident: $type:ty),* $(,)?) $body:block) => {
        $(#[$doc])*
        ///
        /// # Safety
        /// The arguments are as the API's header describes them.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($($argument: <$type as $crate::ffi::Argument>::Raw),*) -> Status {
            enter(stringify!($name), || {
                $(
                    // SAFETY: the caller keeps to the header.
                    let $argument = unsafe { <$type as $crate::ffi::Argument>::from_raw($argument) }?;
                )*
                $body
            })
        }
    };
    (@forward $name:ident ($($argument:ident: $type:ty),* $(,)?) $target:ident ($through:expr)) => {
        /// # Safety
        /// The arguments are as the API's header describes them.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($($argument: <$type as $crate::ffi::Argument>::Raw),*) -> Status {
            // SAFETY: the contract is the same.
            let call = || unsafe { $target($($argument),*) };
            let through = $through;
            through(&call)
        }
    };
}

/// Exports entry points that are not implemented. Each says so once, and returns `refusal()`, which the API supplies
/// with `Status`. They read no argument, so one signature serves them all.
macro_rules! not_implemented {
    ($($name:ident),* $(,)?) => {$(
        #[unsafe(no_mangle)]
        pub extern "C" fn $name() -> Status {
            $crate::ffi::message::say_once(concat!(stringify!($name), " is not implemented"));
            refusal()
        }
    )*};
}

/// Returns `None` after a panic, which has then been reported.
pub fn catch_panic<T>(entry_point: &str, body: impl FnOnce() -> T) -> Option<T> {
    let result = catch_unwind(AssertUnwindSafe(body)).ok();
    if result.is_none() {
        super::message::say(&format!("{entry_point} failed through a fault in warploom itself"));
    }
    result
}
