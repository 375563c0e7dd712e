//! How commands are declared and entered. None is exported: the loader asks for each by name.

use ash::vk;

use super::error::{Error, Result, Status, invalid};
use crate::checking;
use crate::ffi::{Argument, BadPointer, catch_panic, fork, message};

/// A file's commands, by name.
pub type Commands = &'static [(&'static str, *const ())];

/// Defines C functions as `entry_points!` does, and lists them in `COMMANDS`. All give a `VkResult`, which the caller
/// of a `void` command never looks at.
macro_rules! commands {
    (@in $list:ident $(
        $(#[doc = $doc:literal])*
        fn $name:ident($($argument:ident: $type:ty),* $(,)?) $body:block
    )*) => {
        $(
            $(#[doc = $doc])*
            unsafe extern "system" fn $name($($argument: <$type as $crate::ffi::Argument>::Raw),*) -> ash::vk::Result {
                $crate::vulkan::boundary::entry::enter(stringify!($name), || {
                    $(
                        // SAFETY: the caller keeps to the header.
                        let $argument = unsafe { <$type as $crate::ffi::Argument>::from_raw($argument) };
                        let $argument = $crate::vulkan::boundary::entry::named($argument, stringify!($argument))?;
                    )*
                    $body
                })
            }
        )*
        pub const $list: $crate::vulkan::boundary::entry::Commands = &[$((stringify!($name), $name as *const ())),*];
    };
    ($($functions:tt)*) => { commands!(@in COMMANDS $($functions)*); };
}

/// The same for `vkCmd…`, listed in `RECORDED`. The first argument is the command buffer's `Recording`, which any
/// failure spoils.
macro_rules! recorded {
    ($(
        $(#[doc = $doc:literal])*
        fn $name:ident($recording:ident: _ $(, $argument:ident: $type:ty)* $(,)?) $body:block
    )*) => {
        commands!(@in RECORDED $(
            $(#[doc = $doc])*
            fn $name(buffer: ash::vk::CommandBuffer $(, $argument: Result<$type, $crate::ffi::BadPointer>)*) {
                $crate::vulkan::command::record(buffer, |$recording| {
                    $(let $argument = $crate::vulkan::boundary::entry::named($argument, stringify!($argument))?;)*
                    $body
                })
            }
        )*);
    };
}

/// An argument whose fault the body deals with.
impl<T: Argument> Argument for Result<T, BadPointer> {
    type Raw = T::Raw;

    unsafe fn from_raw(raw: T::Raw) -> Result<Self, BadPointer> {
        // SAFETY: the contract is the same.
        Ok(unsafe { T::from_raw(raw) })
    }
}

pub fn named<T>(argument: Result<T, BadPointer>, name: &str) -> Result<T> {
    argument.map_err(|_| invalid(format!("`{}` is null or misaligned", name.trim_start_matches('_'))))
}

pub fn enter(name: &'static str, body: impl FnOnce() -> Result) -> vk::Result {
    let outcome = checking::in_named_call(name, || {
        catch_panic(name, || {
            let forked = || Error::new(Status::ERROR_DEVICE_LOST, "a forked process cannot use its parent's device");
            if fork::in_child() { Err(forked()) } else { body() }.map_err(|error| report(name, error))
        })
    });
    outcome.map_or(Status::ERROR_UNKNOWN, |result| result.err().unwrap_or(Status::SUCCESS))
}

#[cold]
fn report(name: &str, Error { status, message }: Error) -> Status {
    if let Some(cause) = message {
        let text = format!("{name}: {cause}");
        match checking::checker() {
            Some(checker) if status == Status::ERROR_VALIDATION_FAILED_EXT => checker.call_misused(&text),
            _ => message::say_once(&text),
        }
    }
    status
}
