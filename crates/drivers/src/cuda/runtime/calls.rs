//! How the runtime calls the driver.

/// Calls a driver entry point, and gives its code as a `Result`.
macro_rules! driver {
    ($entry_point:ident($($argument:expr),* $(,)?)) => {
        // SAFETY: the runtime passes pointers to its own values, or those that its caller vouched for to the same end.
        unsafe { $crate::cuda::driver::$entry_point($($argument),*) }.into_result()
    };
}

/// As `driver!`, for an entry point whose first argument, left out here, receives the answer.
macro_rules! query {
    ($entry_point:ident($($argument:expr),* $(,)?)) => {{
        let mut answer = Default::default();
        driver!($entry_point(&raw mut answer, $($argument),*)).map(|()| answer)
    }};
}

/// Exports entry points whose arguments, down to their structures and enumerations, are those of a driver entry point.
/// A second name is the variant with a per-thread default stream.
macro_rules! same_as_driver {
    ($($name:ident $(, $variant:ident)? = $target:ident($($argument:ident: $type:ty),* $(,)?);)*) => {
        entry_points!($(
            $(#[per_thread($variant)])?
            fn $name($($argument: $type),*) {
                driver!($target($($argument),*))
            }
        )*);
    };
}
