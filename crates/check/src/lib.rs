//! Finds bugs in what a device does. It knows nothing of time, of any API, or of how a finding is shown.
//!
//! A [`Checker`] is told of allocations and copies, and gives each launch a [`Watcher`], which the engine shows what
//! the warps do. `shadow` remembers who accessed each byte, `order` what happened before what, and `undefined`
//! follows values that nobody gave.

mod checker;
mod fetches;
mod finding;
mod launch;
mod ledger;
mod library;
mod objects;
mod order;
mod shadow;
mod spots;
mod transfers;
mod undefined;
mod words;

pub use checker::{Checker, Interposer, Reporter};
pub use finding::{Call, Finding, HostFrame, Kind, Place, Scene, Standing, Thread, Trail};
pub use launch::{Subject, Touch, Watcher};
pub use library::is_library_file;
pub use order::{Clock, Invocations, Issue};
pub use transfers::Rows;
pub use words::Words;
