//! Calls the driver API as a C program would. Each test has a context of its own.

/// Calls an entry point, and returns its code.
macro_rules! code {
    ($call:expr) => {
        // SAFETY: the tests keep to the header, but for the mistakes that an entry point must refuse.
        unsafe { $call }
    };
}

/// Calls an entry point that must succeed.
macro_rules! ok {
    ($call:expr) => {
        assert_eq!(code!($call), CUresult::SUCCESS, "{}", stringify!($call))
    };
}

/// Calls an entry point that must fail so.
macro_rules! fails {
    ($error:ident, $call:expr) => {
        assert_eq!(code!($call), CUresult::$error, "{}", stringify!($call))
    };
}

/// Calls an entry point that must succeed, and returns what it left in the named place.
macro_rules! get {
    (|$out:ident| $call:expr) => {{
        let mut value = std::mem::MaybeUninit::zeroed();
        let $out = value.as_mut_ptr();
        ok!($call);
        code!(value.assume_init())
    }};
}

mod capture;
mod code;
mod exports;
mod graphs;
mod images;
mod memory;
mod process;
mod streams;
mod support;
